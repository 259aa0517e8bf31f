"""Turns a case's steps into directives, with the map types and updates that keep the serial results."""

from dataclasses import dataclass, field

from objects.cases import Case, Group, HostUse, Kernel, Mapping, Place, Step
from objects.data import OBJECT
from objects.environment import DEVICE, HOST, Environment
from objects.rules import keeps_rules

Maps = tuple[tuple[str, str], ...]
"""Each map type with what it maps."""


@dataclass(frozen=True)
class Update:
    direction: str
    name: str
    """A member, a variable or the whole object."""
    place: Place


@dataclass(frozen=True)
class Launch:
    kernel: Kernel
    maps: Maps


@dataclass(frozen=True)
class Mapped:
    mapping: Mapping
    entries: list[Maps]
    body: list["Action"]
    exits: list[Maps]


Action = Update | Launch | HostUse | Mapped


@dataclass
class Plan:
    actions: list[Action] = field(default_factory=list)
    device_variables: list[str] = field(default_factory=list)
    """Those whose last values a kernel has to read."""
    updated: set[str] = field(default_factory=set)
    mappings: list[Mapping] = field(default_factory=list)
    arrays_without_object: list[Group] = field(default_factory=list)
    """The directives that name members' arrays while the object is not on the device."""
    maps_object: bool = False
    maps_this: bool = False
    """Whether a member function has a directive for the whole object."""


class UnreachableDataError(Exception):
    """A kernel would follow a pointer that leads to nothing on the device."""


class Planner:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.environment = Environment(case)
        self.plan = Plan()

    def refresh(self, names: list[str], side: str, place: Place) -> list[Action]:
        """The updates after which that side has the current values."""
        case, environment = self.case, self.environment
        updates: list[Action] = []
        for name in names:
            if not environment.stale([name], side):
                continue
            whole = environment.names_in(case.with_mapper((OBJECT,)))
            is_whole = case.updates == "whole" and name in whole and environment.is_present(OBJECT)
            is_whole = is_whole and not environment.stale(whole, HOST if side == DEVICE else DEVICE)
            environment.copy(whole if is_whole else [name], side)
            self.plan.updated.add(name)
            self.plan.maps_this |= is_whole and place.is_member
            updates.append(Update("to" if side == DEVICE else "from", OBJECT if is_whole else name, place))
        return updates

    def note(self, group: Group) -> None:
        if OBJECT in group:
            self.plan.maps_object = True
        elif not self.environment.is_present(OBJECT):
            self.plan.arrays_without_object.append(group)

    def implicit_items(self, kernel: Kernel, arrays: list[str]) -> list[str]:
        """What a kernel without map clauses maps by using the object."""
        case = self.case
        if kernel.access == "capture" or (case.storage in ("heap", "array") and not kernel.place.is_member):
            return []
        items = [OBJECT] if case.mapper == "named" else case.with_mapper((OBJECT,))
        # A pointer that is a member of `*this` counts as a section of length zero.
        if kernel.place.is_member and kernel.access == "direct":
            items += [path for path in arrays if "." not in path and self.environment.is_present(path)]
        return list(dict.fromkeys(items))

    def kernel_maps(self, kernel: Kernel, used: list[str]) -> tuple[Maps, list[str]]:
        """The kernel's clauses, and the items that it maps with or without them."""
        case = self.case
        arrays = [path for path in used if path in case.pointers]

        def typed(paths: list[str]) -> Maps:
            return tuple(("tofrom" if path == kernel.target else "to", path) for path in paths)

        if kernel.copies_addresses:
            return (typed(arrays), arrays) if kernel.maps == "members" else ((), [])
        if not used:
            return (), []
        if kernel.maps == "nothing":
            return (), self.implicit_items(kernel, arrays)
        if kernel.maps == "members":
            return typed(used), [OBJECT, *arrays]
        others = [path for path in arrays if path not in case.mapper_pointers and case.storage != "array"]
        is_written = case.item_of(kernel.target) in case.with_mapper((OBJECT,))
        maps = (("tofrom" if is_written else "to", OBJECT), *typed(others))
        return maps, case.with_mapper((OBJECT, *others))

    def launch(self, kernel: Kernel) -> list[Action]:
        case, environment = self.case, self.environment
        names = [kernel.target, kernel.source]
        used = [name for name in names if name in case.members]
        present = [name for name in names if environment.is_present(case.item_of(name))]
        updates = self.refresh(present, DEVICE, kernel.place)
        maps, items = self.kernel_maps(kernel, used)
        self.plan.maps_object |= OBJECT in items
        self.plan.maps_this |= OBJECT in items and kernel.place.is_member
        environment.enter(items, items)
        for path in used:
            needs_attachment = path in case.pointers and not kernel.copies_addresses
            if not environment.is_present(case.item_of(path)):
                raise UnreachableDataError
            if needs_attachment and path not in environment.attached:
                raise UnreachableDataError
        environment.write(kernel.target, DEVICE)
        environment.leave(items)
        return [*updates, Launch(kernel, maps)]

    def entry(self, mapping: Mapping, group: Group) -> Maps:
        # The object is always copied, so that a later `from` cannot spoil a pointer that is not attached.
        copied = tuple(item for item in group if item == OBJECT or not mapping.allocates)
        self.note(group)
        self.environment.enter(self.case.with_mapper(group), self.case.with_mapper(copied))
        return tuple(("to" if item in copied else "alloc", item) for item in group)

    def exit_type(self, mapping: Mapping, item: str) -> tuple[str, list[Action]]:
        """The map type, and the updates without which `from` would overwrite newer values."""
        environment = self.environment
        items = self.case.with_mapper((item,))
        leaving = environment.names_leaving(items)
        if mapping.ending == "from" or environment.stale(leaving, HOST):
            return "from", self.refresh(leaving, DEVICE, mapping.left_at)
        is_last = all(environment.counts[each] == 1 for each in items)
        return (mapping.ending if is_last else "release"), []

    def mapped(self, mapping: Mapping) -> Mapped:
        self.plan.mappings.append(mapping)
        if any(OBJECT in group for group in mapping.entries):
            self.plan.maps_this |= any(place.is_member for place in mapping.places)
        entries = [self.entry(mapping, group) for group in mapping.entries]
        body = self.actions(mapping.body)
        exits = []
        for group in mapping.exits:
            maps = []
            for item in group:
                map_type, updates = self.exit_type(mapping, item)
                body += updates
                maps.append((map_type, item))
            exits.append(tuple(maps))
            self.note(group)
            self.environment.leave(self.case.with_mapper(group))
        return Mapped(mapping, entries, body, exits)

    def actions(self, steps: tuple[Step, ...]) -> list[Action]:
        actions: list[Action] = []
        for step in steps:
            if isinstance(step, Kernel):
                actions += self.launch(step)
            elif isinstance(step, Mapping):
                actions.append(self.mapped(step))
            else:
                actions += [*self.refresh([step.name], HOST, Place()), step]
                if step.writes:
                    self.environment.write(step.name, HOST)
        return actions

    def whole_plan(self) -> Plan:
        case, environment, plan = self.case, self.environment, self.plan
        values = environment.names_in([OBJECT])
        if case.storage == "global":
            # This also gives the device's pointers values that are harmless to copy back.
            plan.actions.append(Update("to", OBJECT, Place()))
            environment.copy(values, DEVICE)
        plan.actions += self.actions(case.steps)
        plan.actions += self.refresh(values, HOST, Place())
        plan.device_variables = environment.stale(list(case.variable_by_key), HOST)
        return plan


def plan_of(case: Case) -> Plan:
    return Planner(case).whole_plan()


def plan_if_valid(case: Case) -> Plan | None:
    try:
        return plan_of(case) if keeps_rules(case) else None
    except UnreachableDataError:
        return None

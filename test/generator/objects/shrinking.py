"""The cases that are one step simpler than a given one."""

from collections.abc import Iterator
from dataclasses import replace

from shrinking import with_one_simpler, without_one

from objects.cases import Case, Group, Kernel, Linking, Mapping, Place, Step
from objects.data import Member, Struct


def simpler_members(member: Member | Struct) -> Iterator[Member | Struct]:
    if isinstance(member, Struct):
        yield from simpler_structs(member)


def simpler_structs(struct: Struct) -> Iterator[Struct]:
    if struct.base:
        yield Struct(struct.name, struct.base.members + struct.members, struct.base.base)
    yield from (replace(struct, members=members) for members in without_one(struct.members, 1))
    yield from (replace(struct, members=each) for each in with_one_simpler(struct.members, simpler_members))


def without_item(groups: tuple[Group, ...], item: str) -> tuple[Group, ...]:
    remaining = (tuple(other for other in group if other != item) for group in groups)
    return tuple(group for group in remaining if group)


def simpler_mappings(mapping: Mapping) -> Iterator[Mapping]:
    yield from (replace(mapping, body=body) for body in simpler_bodies(mapping.body))
    for item in (item for group in mapping.entries for item in group):
        entries = without_item(mapping.entries, item)
        yield replace(mapping, entries=entries, exits=without_item(mapping.exits, item))
    yield replace(mapping, exits=mapping.entries[::-1])
    yield replace(mapping, form="pair", entered_at=Place(), left_at=Place())
    yield replace(mapping, allocates=False, ending="from")


def simpler_steps(step: Step) -> Iterator[Step]:
    if isinstance(step, Mapping):
        yield from simpler_mappings(step)
    elif isinstance(step, Kernel):
        yield replace(step, place=Place(), again_from="")
        yield replace(step, again_from="")
        yield replace(step, access="direct")
        yield replace(step, maps="nothing")
        yield replace(step, directive="target")


def simpler_bodies(body: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
    yield from without_one(body, 0)
    for index, step in enumerate(body):
        if isinstance(step, Mapping):
            yield (*body[:index], *step.body, *body[index + 1 :])
    yield from with_one_simpler(body, simpler_steps)


def simpler_cases(case: Case) -> Iterator[Case]:
    yield from (replace(case, steps=steps) for steps in simpler_bodies(case.steps))
    yield from (replace(case, variables=variables) for variables in without_one(case.variables, 0))
    yield replace(case, mapper="none")
    yield replace(case, storage="automatic")
    yield replace(case, is_template=False)
    yield replace(case, dereferences=False)
    yield replace(case, updates="members")
    yield from (replace(case, struct=struct) for struct in simpler_structs(case.struct))
    # This comes last, as it needs a program of its own.
    yield replace(case, linking=Linking())

"""What a case consists of.

A case says only what is mapped and used, and from where. The map types and the updates follow from that in
`planning.py`, so a case keeps the results of its serial run whichever steps are drawn or removed.

Steps name a member by its path, and a variable by its key. What they map is an item: the object, or the path
of a pointer for that pointer's array.
"""

from dataclasses import dataclass
from functools import cached_property

from objects.data import MAIN, OBJECT, Member, Struct, Variable, members_of, pointers_of

Group = tuple[str, ...]
"""The items of one directive."""


@dataclass(frozen=True)
class Place:
    form: str = "inline"
    """Or in a static `function`, a function `template`, an inline `member` or an `outlined_member`."""
    file: str = MAIN
    """The file that defines the code, or that calls it if it is in the header."""

    @property
    def is_member(self) -> bool:
        return self.form in ("member", "outlined_member")

    @property
    def is_in_header(self) -> bool:
        return self.form in ("template", "member")


@dataclass(frozen=True)
class Kernel:
    """Each iteration changes its own element of the target, and the source is another member or variable."""

    target: str
    source: str
    place: Place = Place()
    access: str = "direct"
    """Through the object: direct, in a `method`, in an `external` function, or in a lambda's `capture`.
    Or through copies of addresses: in local `pointers`, in a `lambda`, or in a `functor`."""
    maps: str = "nothing"
    """Or the `members` that it uses, or the `object` with the arrays that it uses."""
    directive: str = "target"
    again_from: str = ""
    """Another file that has the same function, and runs it too."""

    @property
    def copies_addresses(self) -> bool:
        return self.access in ("pointers", "lambda", "functor")

    @property
    def files(self) -> tuple[str, ...]:
        return (self.place.file, self.again_from) if self.again_from else (self.place.file,)


@dataclass(frozen=True)
class HostUse:
    """The host compares a member or a variable, and may then change it."""

    name: str
    writes: bool = False


@dataclass(frozen=True)
class Mapping:
    """Keeps items on the device during its body."""

    entries: tuple[Group, ...]
    exits: tuple[Group, ...]
    """The same items, which may be in another order and in other groups."""
    body: tuple["Step", ...] = ()
    form: str = "pair"
    """Or a `target data` `region`, or the object's `constructor` and destructor."""
    entered_at: Place = Place()
    left_at: Place = Place()
    allocates: bool = False
    """Whether arrays enter by `alloc`."""
    ending: str = "from"
    """Or release or delete. It is the map type of each exit where that keeps the results."""

    @property
    def places(self) -> tuple[Place, Place]:
        """Those of the entries and of the exits."""
        if self.form == "pair":
            return self.entered_at, self.left_at
        place = Place("member" if self.form == "constructor" else "inline")
        return place, place


Step = Kernel | HostUse | Mapping


@dataclass(frozen=True)
class Linking:
    """Only cases that agree in this can share a program."""

    hides_symbols: bool = False
    uses_archive: bool = False


@dataclass(frozen=True)
class Case:
    struct: Struct
    steps: tuple[Step, ...] = ()
    variables: tuple[Variable, ...] = ()
    storage: str = "automatic"
    """Or heap, an `array` of objects, or a `global` that is `declare target`."""
    is_template: bool = False
    mapper: str = "none"
    """Or default, named, `inner` for the members that are structs, or `nested` for them and the class."""
    updates: str = "members"
    """Or of the `whole` object where that keeps the results, or by maps that have `always`."""
    dereferences: bool = False
    """Whether a list item is `*this` or `*s`, and not a section of length one."""
    linking: Linking = Linking()

    @cached_property
    def members(self) -> dict[str, Member]:
        return dict(members_of(self.struct))

    @cached_property
    def variable_by_key(self) -> dict[str, Variable]:
        return {variable.key: variable for variable in self.variables}

    @cached_property
    def pointers(self) -> list[str]:
        return pointers_of(self.struct)

    @cached_property
    def mapper_pointers(self) -> list[str]:
        """Those whose arrays a mapper maps with the object."""
        if self.mapper == "inner":
            return [path for path in self.pointers if "." in path]
        return [] if self.mapper == "none" else self.pointers

    def item_of(self, name: str) -> str:
        """What holds the values of a member or a variable."""
        return OBJECT if name in self.members and name not in self.pointers else name

    def with_mapper(self, group: Group) -> list[str]:
        return [*group, *(self.mapper_pointers if OBJECT in group else [])]

    def is_valid(self) -> bool:
        # The planner needs this module's classes.
        from objects.planning import plan_if_valid

        return plan_if_valid(self) is not None

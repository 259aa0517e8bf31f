"""Writes the host's side of a variable: its declaration, its first values and its checksum."""

from dataclasses import dataclass

from fortran.kernels import COMPLEX, INTEGERS, LOGICAL, REALS, SHARED_ROLES, STRING, Kernel, Variable

ROWS = 3


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def in_loop(counter: str, bounds: str, lines: list[str]) -> list[str]:
    return [f"do {counter} = {bounds}", *indented(lines), "end do"]


def from_integer(type: str, value: str) -> str:
    forms = {
        **{name: f"int({value}, {name[-2]})" for name in INTEGERS},
        **{name: f"real({value}, {name[-2]})" for name in REALS},
        COMPLEX: f"cmplx({value}, 1, 8)",
        LOGICAL: f"(mod({value}, 2) == 1)",
        STRING: f"achar(65 + mod({value}, 26)) // 'xy'",
    }
    return forms[type]


def to_integer(type: str, value: str) -> str:
    forms = {
        COMPLEX: f"int(real({value}) + aimag({value}))",
        LOGICAL: f"merge(1, 0, {value})",
        STRING: f"(iachar({value}(1:1)) + iachar({value}(3:3)))",
    }
    return forms.get(type, f"int({value})")


@dataclass(frozen=True)
class Data:
    """A variable in its kernel. The kernel uses its slots, around which an array has a margin."""

    variable: Variable
    number: int
    kernel: Kernel

    @property
    def name(self) -> str:
        return f"v{self.number}"

    @property
    def owner(self) -> str:
        """The variable that has the storage."""
        return f"{self.name}_store" if self.variable.is_view else self.name

    @property
    def type(self) -> str:
        return f"type({self.name}_type)" if self.variable.component else self.variable.type

    @property
    def slots(self) -> int:
        """A shared array has a slot for each iteration."""
        if self.variable.is_scalar:
            return 1
        if self.variable.role in SHARED_ROLES and self.variable.storage != "constant":
            return (self.kernel.count // ROWS + 1) * ROWS
        return ROWS

    @property
    def lower(self) -> int:
        is_section = self.variable.place == "associate" and self.variable.view != "whole"
        return 1 if is_section else self.variable.lower

    @property
    def extents(self) -> list[int]:
        return [[], [self.slots + 2], [ROWS, self.slots // ROWS + 2]][self.variable.rank]

    @property
    def component(self) -> str:
        return {"": "", "nested_component": "%inner%c"}.get(self.variable.component, "%c")

    @property
    def component_bounds(self) -> tuple[int, int]:
        return self.lower, self.lower + 1 + (0 if self.variable.rank else self.slots)

    def element(self, slot: str, name: str = "") -> str:
        name = name or self.name
        first = f"{slot} + ({self.lower + 1})"
        if not self.variable.rank:
            return f"{name}{self.component}({first})" if self.component else name
        if self.variable.rank == 2:
            first = f"mod({slot}, {ROWS}) + ({self.lower}), {slot} / {ROWS} + ({self.lower + 1})"
        inner = f"{self.component}(mod({slot}, 2) + ({self.lower}))" if self.component else ""
        return f"{name}({first}){inner}"

    def shape(self, is_owner: bool = False, is_variable: bool = False) -> str:
        extents = self.extents
        if is_owner and self.variable.view == "strided":
            extents[0] *= 2
        unknown = " + zero" if is_variable else ""
        bounds = [f"{self.lower}:{self.lower + extent - 1}{unknown}" for extent in extents]
        return f"({', '.join(bounds)})" if bounds else ""

    def open_shape(self, bound: str = "") -> str:
        return f"({', '.join([f'{bound}:'] * self.variable.rank)})" if self.variable.rank else ""

    def selector(self) -> str:
        """The part of the owner that the variable names."""
        subscripts = [":"] * self.variable.rank
        if self.variable.view == "strided":
            subscripts[0] = "::2"
        elif self.variable.view == "reversed":
            subscripts[-1] = f"{self.lower + self.extents[-1] - 1}:{self.lower}:-1"
        else:
            return self.owner
        return f"{self.owner}({', '.join(subscripts)})"

    def type_definitions(self) -> list[str]:
        if not self.component:
            return []
        lower, upper = self.component_bounds
        values = ", allocatable :: c(:)" if self.variable.is_deep else f" :: c({lower}:{upper})"
        member = self.variable.type + values
        lines = []
        if self.variable.component == "nested_component":
            lines = [f"type {self.name}_inner", f"  {member}", "end type"]
            member = f"type({self.name}_inner){', allocatable' if self.number % 2 else ''} :: inner"
        return [*lines, f"type {self.name}_type", "  integer :: tag", f"  {member}", "end type"]

    def constant(self) -> str:
        value = from_integer(self.variable.type, "q1 * 7" if self.variable.rank else "17")
        if self.variable.rank:
            count = self.extents[0] * (self.extents[1] if self.variable.rank == 2 else 1)
            value = f"reshape([({value}, q1 = 1, {count})], {self.extents})"
        return f"{self.type}, parameter :: {self.name}{self.shape()} = {value}"

    def declaration(self, name: str, attributes: str) -> str:
        storage = self.variable.storage
        if storage in ("allocatable", "pointer"):
            return f"{self.type}, {storage}{attributes} :: {name}{self.open_shape()}"
        if storage == "assumed":
            shape = self.open_shape("" if self.lower == 1 else str(self.lower))
        else:
            shape = self.shape(name == self.owner, storage == "automatic")
        return f"{self.type}{attributes} :: {name}{shape}"

    def owner_declarations(self) -> list[str]:
        """For a dummy argument, these are the caller's."""
        saved = ", save" if self.variable.place == "saved" else ""
        if self.variable.storage == "constant":
            return [self.constant()]
        if self.variable.storage == "assumed":
            return [f"{self.type} :: {self.owner}{self.shape(True)}"]
        if self.variable.storage == "pointer":
            target = f"{self.type}, target{saved} :: {self.owner}{self.shape(True)}"
            return [target, self.declaration(self.name, saved)]
        return [self.declaration(self.owner, saved)]

    def dummy_declaration(self) -> str:
        is_input = self.variable.role == "read" and self.variable.mapping in ("implicit", "clause", "shared")
        intent = ", intent(in)" if is_input else ""
        return self.declaration(self.name, intent + (", optional" if self.variable.optional else ""))

    def actual_argument(self) -> str:
        return f"{self.name}={self.selector() if self.variable.storage == 'assumed' else self.name}"

    def for_each_element(self, lines: list[str]) -> list[str]:
        """The lines have `@` for the element of the owner."""
        counters = ["q1", "q2"][: self.variable.rank]
        element = self.owner + (f"({', '.join(counters)})" if counters else "")
        lines = [line.replace("@", element) for line in lines]
        for dimension, counter in enumerate(counters, 1):
            lines = in_loop(
                counter, f"lbound({self.owner}, {dimension}), ubound({self.owner}, {dimension})", lines
            )
        return lines

    def set_up(self) -> list[str]:
        variable = self.variable
        if variable.storage == "constant":
            return []
        lower, upper = self.component_bounds
        terms = [*["7 * q1", "3 * q2"][: variable.rank], *(["5 * q3"] if self.component else [])]
        value = from_integer(variable.type, f"1 + modulo({' + '.join([*terms, str(11 * self.number)])}, 90)")
        each = [f"@ = {value}"]
        if self.component:
            each = [f"@%tag = {self.number}"]
            if variable.component == "nested_component" and self.number % 2:
                each.append("allocate(@%inner)")
            if variable.is_deep:
                each.append(f"allocate(@{self.component}({lower}:{upper}))")
            each += in_loop("q3", f"{lower}, {upper}", [f"@{self.component}(q3) = {value}"])
        lines = self.for_each_element(each)
        if variable.storage == "allocatable":
            lines.insert(0, f"allocate({self.owner}{self.shape(True)})")
        if variable.storage == "pointer":
            lines.append(f"{self.name}{self.open_shape(str(self.lower))} => {self.selector()}")
        return lines

    def checksum(self) -> list[str]:
        """A scratch variable is undefined after the loop."""
        if self.variable.storage == "constant" or self.variable.role == "scratch":
            return []
        mix = f"call mix(sums({self.number}), {{}})"
        if not self.component:
            return self.for_each_element([mix.format(to_integer(self.variable.type, "@"))])
        value = to_integer(self.variable.type, f"@{self.component}(q3)")
        values = in_loop("q3", ", ".join(map(str, self.component_bounds)), [mix.format(value)])
        return self.for_each_element([mix.format("@%tag"), *values])

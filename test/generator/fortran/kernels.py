"""What a Fortran kernel consists of, and which combinations are valid."""

import math
from dataclasses import astuple, dataclass

CONCURRENT = "do concurrent"
INTEGERS = ("integer(4)", "integer(8)", "integer(2)", "integer(1)")
REALS = ("real(8)", "real(4)")
COMPLEX = "complex(8)"
LOGICAL = "logical"
STRING = "character(3)"

# The types for which each operator's result is exact in any order.
OPERATORS = {
    "+": (*INTEGERS[:2], *REALS, COMPLEX),
    "*": (*INTEGERS[:3], *REALS),
    **dict.fromkeys(("max", "min"), (*INTEGERS, *REALS)),
    **dict.fromkeys(("iand", "ior", "ieor"), INTEGERS),
    **dict.fromkeys((".and.", ".or.", ".eqv.", ".neqv."), (LOGICAL,)),
}
SHARED_ROLES = ("read", "write", "update")
PRIVATE_ROLES = ("local", "local_init", "scratch")


@dataclass(frozen=True)
class Variable:
    """Each field's default is its simplest value."""

    role: str = "read"
    """A shared or a private role, or `reduce`. A `scratch` variable has no stated locality."""
    type: str = INTEGERS[0]
    component: str = ""
    """If set, the values are in a `plain_component`, `allocatable_component` or `nested_component`."""
    rank: int = 0
    storage: str = "explicit"
    """Or `automatic`, `assumed`, `allocatable`, `pointer` or `constant`."""
    lower: int = 1
    view: str = "whole"
    """The actual argument, target or selector may be a `strided` or `reversed` section."""
    place: str = "procedure"
    """Or `saved`, `dummy`, `module`, `host`, `block` or `associate`."""
    optional: str = ""
    """Or `present` or `absent`."""
    mapping: str = "implicit"
    """Or `clause`, `section`, `shared`, `target_data` or `enter_data`."""
    use: str = "element"
    """Or `array_syntax`, `call`, `inner_loop` or `inquiry`."""
    operator: str = ""

    @property
    def is_view(self) -> bool:
        """Whether it names the storage of another variable."""
        return self.storage in ("assumed", "pointer") or self.place == "associate"

    @property
    def is_deep(self) -> bool:
        return self.component in ("allocatable_component", "nested_component")

    @property
    def is_scalar(self) -> bool:
        return not self.rank and not self.component

    def has_valid_declaration(self) -> bool:
        faults = [
            self.storage in ("automatic", "assumed") and not self.rank,
            self.storage == "automatic" and self.place in ("module", "saved"),
            self.storage == "assumed" and self.place != "dummy",
            self.storage == "pointer" and self.place == "associate",
            self.storage == "constant" and self.place in ("dummy", "saved", "associate"),
            self.storage == "constant" and (self.role != "read" or self.component),
            self.view != "whole" and not (self.is_view and self.rank),
            self.optional and self.place != "dummy",
            self.use == "array_syntax" and (self.is_scalar or self.type not in (*INTEGERS, *REALS)),
            self.use == "inquiry" and self.is_scalar,
        ]
        return not any(faults)

    def has_valid_role(self, is_concurrent: bool) -> bool:
        is_listed = self.role in ("local", "local_init", "reduce")
        faults = [
            bool(self.operator) != (self.role == "reduce"),
            self.operator and (self.component or self.type not in OPERATORS[self.operator]),
            self.role == "scratch" and not is_concurrent,
            self.role not in SHARED_ROLES and (self.optional or self.is_deep or self.storage == "pointer"),
            is_listed and self.place == "associate",
            self.place == "associate" and self.is_scalar and self.role != "read" and not is_concurrent,
            is_listed and is_concurrent and self.role != "reduce" and self.storage == "allocatable",
        ]
        return not any(faults)

    def has_valid_mapping(self, is_concurrent: bool) -> bool:
        if self.mapping == "implicit":
            return True
        faults = [
            self.storage == "constant" or self.place == "associate" or self.role in PRIVATE_ROLES,
            self.mapping in ("clause", "section") and is_concurrent,
            self.mapping == "shared" and (self.role == "reduce" or not is_concurrent),
            self.mapping == "section" and (self.is_scalar or self.view != "whole" or self.optional),
            self.mapping == "section" and (self.role == "reduce" or self.use == "call"),
        ]
        return not any(faults)

    def is_valid(self, is_concurrent: bool) -> bool:
        return (
            self.has_valid_declaration()
            and self.has_valid_role(is_concurrent)
            and self.has_valid_mapping(is_concurrent)
        )

    def words(self) -> list[str]:
        shape = f"array rank{self.rank}" if self.rank else "scalar"
        bounds = "from_one" if self.lower == 1 else "own_bounds"
        groups = {"derived": self.component, "deep": self.is_deep, "optional": self.optional}
        fields = [word for word in astuple(self) if word and isinstance(word, str)]
        return [*shape.split(), bounds, *fields, *(word for word, applies in groups.items() if applies)]


@dataclass(frozen=True)
class Loop:
    count: int = 3
    start: int = 1
    step: int = 1
    kind: int = 4
    has_variable_bounds: bool = False


@dataclass(frozen=True)
class Kernel:
    construct: str = CONCURRENT
    """A bar separates directives that are on lines of their own."""
    loops: tuple[Loop, ...] = (Loop(),)
    variables: tuple[Variable, ...] = ()
    temporaries: str = "listed"
    """The body's own scalars are `listed` in a clause, declared `in_block`, or `unlisted`."""
    has_mask: bool = False
    declares_indices: bool = False

    @property
    def is_concurrent(self) -> bool:
        return self.construct == CONCURRENT

    @property
    def count(self) -> int:
        return math.prod(loop.count for loop in self.loops)

    def is_valid(self) -> bool:
        if not self.is_concurrent and (self.temporaries == "unlisted" or self.declares_indices):
            return False
        return all(variable.is_valid(self.is_concurrent) for variable in self.variables)

    def words(self) -> list[str]:
        family = "concurrent" if self.is_concurrent else "openmp"
        steps = "unit_steps" if all(loop.step == 1 for loop in self.loops) else "steps"
        traits = {
            "mask": self.has_mask,
            "jumps": any(variable.use == "inner_loop" for variable in self.variables),
            "data_region": any(variable.mapping == "target_data" for variable in self.variables),
        }
        return [
            family,
            self.construct,
            steps,
            self.temporaries,
            *(word for word, applies in traits.items() if applies),
        ]

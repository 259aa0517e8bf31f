"""What a generated kernel is made of, and the rules that make it valid OpenMP with one possible result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Integer:
    name: str
    bits: int
    signed: bool

    @property
    def least(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def most(self) -> int:
        return (1 << self.bits - self.signed) - 1


INT = Integer("int", 32, True)
INTEGERS = [
    Integer("signed char", 8, True),
    Integer("unsigned char", 8, False),
    Integer("short", 16, True),
    Integer("unsigned short", 16, False),
    INT,
    Integer("unsigned", 32, False),
    Integer("long", 64, True),
    Integer("unsigned long", 64, False),
]
# A pointer into an array, which counts like an index of it.
POINTER = Integer("const char *", 15, False)
INTEGER_NAMES = [integer.name for integer in INTEGERS]
REAL_NAMES = ["float", "double"]


@dataclass(frozen=True)
class Loop:
    count: int
    counter: Integer = INT
    start: int = 0
    step: int = 1
    test: str = "<"
    """`<`, `<=` or `!=`; a loop that counts down has the mirror image."""
    bounds: str = "constant"
    """constant; argument, for the kernel's arguments; or memory, for values that only the kernel can read"""

    @property
    def end(self) -> int:
        """The counter's value after the loop."""
        return self.start + self.count * self.step

    @property
    def bound(self) -> int:
        return self.end - self.step if self.test == "<=" else self.end

    def is_valid(self) -> bool:
        values_fit = all(
            self.counter.least <= v <= self.counter.most for v in (self.start, self.end, self.bound)
        )
        # OpenMP computes the number of iterations in the counter's own type.
        span_fits = (self.count + 1) * abs(self.step) <= self.counter.most
        return values_fit and span_fits and (self.test != "!=" or abs(self.step) == 1)


@dataclass(frozen=True)
class Level:
    """Directives, and the loops that the last of them has. Without a loop directive, they run in order."""

    directives: tuple[str, ...]
    loops: tuple[Loop, ...]
    clauses: tuple[str, ...] = ()
    """Each goes on the directive that takes it."""

    @property
    def leaves(self) -> list[str]:
        return " ".join(self.directives).split()

    @property
    def count(self) -> int:
        total = 1
        for loop in self.loops:
            total *= loop.count
        return total

    def has(self, *leaves: str) -> bool:
        return any(leaf in self.leaves for leaf in leaves)

    @property
    def shares_loops(self) -> bool:
        return self.has("distribute", "for", "simd", "loop")


CLAUSE_LEAVES = {
    "num_teams": "teams",
    "thread_limit": "teams",
    "dist_schedule": "distribute",
    "num_threads": "parallel",
    "if": "parallel",
    "schedule": "for",
    "order": "for",
    "safelen": "simd",
    "simdlen": "simd",
    "bind": "loop",
}


def leaf_of(clause: str) -> str:
    return CLAUSE_LEAVES[clause.partition("(")[0]]


@dataclass(frozen=True)
class Effect:
    """Something that each iteration of the innermost loop does."""

    kind: str
    """store, firstprivate, reduction, lastprivate, last_counter, linear, atomic, pointers or divide"""
    type: str = "int"
    """A C type, or `bytes` for a struct of `length` bytes with a reduction of its own."""
    operator: str = "+"
    length: int = 0
    """Above 0 for an array."""
    section: bool = False
    per_row: bool = False
    """The variable belongs to one iteration of the outer level, which stores its result."""
    operands: tuple[int, ...] = ()
    """For `pointers`: 1 if the two point into one array, and their offsets. For `divide`: the divisor."""
    mapped: bool = True
    """If not, its own clause, where that is on a combined `target`, is left to map its variable."""


@dataclass(frozen=True)
class Kernel:
    levels: tuple[Level, ...]
    effects: tuple[Effect, ...]

    @property
    def inner(self) -> Level:
        return self.levels[-1]

    @property
    def count(self) -> int:
        return self.levels[0].count * (self.inner.count if len(self.levels) > 1 else 1)

    def has(self, *leaves: str) -> bool:
        return any(level.has(*leaves) for level in self.levels)

    def allows(self, effect: Effect) -> bool:
        if effect.per_row and len(self.levels) == 1:
            return False
        # These take their value from the inner level alone, which only a variable of one row can keep.
        has_one_last = (
            (effect.per_row or len(self.levels) == 1) and self.inner.count > 0 and self.inner.shares_loops
        )
        match effect.kind:
            case "lastprivate":
                return has_one_last and not self.inner.has("loop")
            case "last_counter":
                return has_one_last and len(self.inner.loops) == 1 and self.inner.loops[0].counter != POINTER
            case "linear":
                return (
                    has_one_last and not self.inner.has("distribute", "loop") and len(self.inner.loops) == 1
                )
            case "atomic":
                concurrent = any("order(concurrent)" in level.clauses for level in self.levels)
                return not self.has("loop") and not concurrent
            case "reduction":
                # Clang refuses one on a `loop` of its own that is bound to a league.
                levels = self.levels[-1:] if effect.per_row else self.levels
                return not any(level.has("teams") and level.directives[-1] == "loop" for level in levels)
        return not effect.per_row

    def is_valid(self) -> bool:
        kinds = [effect.kind for effect in self.effects]
        return (
            all(loop.is_valid() for level in self.levels for loop in level.loops)
            and all(level.has(leaf_of(clause)) for level in self.levels for clause in level.clauses)
            and all(self.allows(effect) for effect in self.effects)
            and kinds.count("last_counter") <= 1
        )

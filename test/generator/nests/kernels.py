"""What a kernel with inner loops consists of.

Each outer iteration owns a row of the matrices `a` and `b`, and each inner iteration a part of the cells of
the iteration around it. An iteration writes only its own cells, and reads only those that no concurrent one
writes. So no schedule can change the results, whichever statements are drawn or removed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

LAUNCHES = 3
MOST_WORK = 30_000
"""Also the most contributions to a reduction, so that a sum of zeros and ones fits 16 bits."""

CONCURRENT = "do concurrent"
SEQUENTIAL = "sequential"
TEAM_LOOPS = ("teams loop", "teams distribute")
PARALLEL_LOOPS = ("parallel for", "parallel for simd", "parallel loop")


@dataclass(frozen=True)
class Loop:
    counts: tuple[int, ...]
    """The trip count in each launch, before `bounds` lessens it."""
    bounds: str = "variable"
    """Or constant, from_diagonal, to_diagonal, loaded or computed."""
    start: int = 0
    step: int = 1

    @property
    def most(self) -> int:
        return max(*self.counts, 1)


@dataclass(frozen=True)
class Load:
    source: str = "x"
    """A matrix, the alias `y` of `a`, the row's private array `p`, or the private scalars `t`."""
    place: str = "own"
    """Or first, last, next or mirrored, among the cells that may be read."""


@dataclass(frozen=True)
class Store:
    target: str = "a"
    """As a load's source, or an `atomic` counter, or the nearest `reduction`."""
    loads: tuple[Load, ...] = ()
    updates: bool = True
    """Whether the old value counts, which shows a statement that runs twice."""


@dataclass(frozen=True)
class Reduction:
    operator: str = "+"
    type: str = "int32"
    target: str = "a"
    """Where an inner loop's result is stored."""


@dataclass(frozen=True)
class Nest:
    """One directive with its collapsed loops."""

    directive: str
    loops: tuple[Loop, ...]
    body: tuple["Statement", ...]
    clauses: tuple[str, ...] = ()
    reduction: Reduction | None = None

    @property
    def most(self) -> int:
        return prod(loop.most for loop in self.loops)


@dataclass(frozen=True)
class Repeat:
    """A sequential loop of two iterations, which both use the same cells."""

    body: tuple["Statement", ...]


@dataclass(frozen=True)
class If:
    condition: Load
    body: tuple["Statement", ...]


Statement = Store | Nest | Repeat | If


@dataclass(frozen=True)
class PrivateArray:
    size: str = "fixed"
    """Or small or large, which are known only at run time."""
    directive: str = SEQUENTIAL
    """That of the loops which fill it first and read it last."""


@dataclass(frozen=True)
class Kernel:
    outer: Nest
    storage: str = "plain"
    change: str = "remap"
    """How a launch gets its arrays and bounds: by remap, reallocate, update or kernel."""
    rows_are_contiguous: bool = True
    has_alias: bool = False
    calls: bool = False
    """Whether the outer loop's body is a routine."""
    private_array: PrivateArray | None = None

    @property
    def width(self) -> int:
        return width_of(self.outer.body)

    def is_valid(self) -> bool:
        body = self.outer.body
        if self.private_array:
            body = (*body, Nest(self.private_array.directive, (), ()))
        return work_of((self.outer,)) <= MOST_WORK and is_well_nested(
            body, (self.outer.directive,), self.calls
        )


def walk(body: tuple[Statement, ...]) -> Iterator[Statement]:
    for statement in body:
        yield statement
        if not isinstance(statement, Store):
            yield from walk(statement.body)


def width_of(body: tuple[Statement, ...]) -> int:
    """How many cells an iteration with this body owns."""
    widths = [
        width_of(each.body) * (each.most if isinstance(each, Nest) else 1)
        for each in body
        if not isinstance(each, Store)
    ]
    return max(widths, default=1)


def work_of(body: tuple[Statement, ...]) -> int:
    def work(statement: Statement) -> int:
        if isinstance(statement, Store):
            return 1
        times = statement.most if isinstance(statement, Nest) else 2 if isinstance(statement, Repeat) else 1
        return times * max(work_of(statement.body), 1)

    return sum(map(work, body))


def inner_directives(around: tuple[str, ...], calls: bool) -> list[str]:
    """What OpenMP allows inside these directives, which are given from the outermost."""
    around = tuple(directive for directive in around if directive != SEQUENTIAL)
    allowed = [SEQUENTIAL, CONCURRENT]
    if CONCURRENT in around:
        return allowed
    allowed += ["simd", "loop bind(thread)"]
    # A `loop` that is in no other construct of its routine must say what it binds to.
    if not (calls and len(around) == 1):
        allowed.append("loop")
    if not any("simd" in directive for directive in around):
        allowed += PARALLEL_LOOPS
    if around[-1] in TEAM_LOOPS:
        allowed.append("loop bind(parallel)")
    return allowed


def is_well_nested(body: tuple[Statement, ...], around: tuple[str, ...], calls: bool) -> bool:
    def fits(statement: Statement) -> bool:
        if isinstance(statement, Store):
            return statement.target != "atomic" or CONCURRENT not in around
        if not isinstance(statement, Nest):
            return is_well_nested(statement.body, around, calls)
        return statement.directive in inner_directives(around, calls) and is_well_nested(
            statement.body, (*around, statement.directive), calls
        )

    return all(map(fits, body))

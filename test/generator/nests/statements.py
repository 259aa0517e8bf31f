"""Writes a kernel's loops and statements, as far as C and Fortran agree. Expressions are Fortran's."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

from nests.kernels import LAUNCHES, If, Kernel, Load, Loop, Nest, Repeat, Statement, Store, walk, width_of

LARGE_LENGTH = 5300
"""This many integers take more than 20 KB."""


@dataclass(frozen=True)
class Variable:
    name: str
    type: str = "int32"
    """Or `array`, for the private array."""


@dataclass(frozen=True)
class Head:
    """A loop's counter, with its least and greatest value."""

    counter: str
    least: str
    greatest: str
    step: int = 1


@dataclass(frozen=True)
class Accumulator:
    name: str
    type: str
    operator: str


@dataclass
class Scope:
    """An iteration of a nest."""

    offset: str
    """Of its cells, among those of the scope around it."""
    width: int
    position: str
    written: set[str]
    """The arrays that concurrent iterations write."""
    accumulator: Accumulator | None
    variables: list[Variable] = field(default_factory=list)
    scalar: str = ""
    """The name of its private scalar, once that is used."""


def total(*terms: str) -> str:
    return " + ".join(term for term in terms if term != "0").replace("+ -", "- ") or "0"


def times(factor: str, number: int) -> str:
    if number == 1 or factor == "0":
        return factor
    return f"({factor}) * {number}" if " " in factor else f"{factor} * {number}"


def indented(lines: list[str]) -> list[str]:
    return [line if line.startswith("#") else f"  {line}" for line in lines]


def initial_value(accumulator: Accumulator) -> str:
    return {"*": "3", "min": "120", "iand": "-2"}.get(accumulator.operator, "5")


def contribution(accumulator: Accumulator, value: str) -> str:
    """No order of these overflows or rounds."""
    bits = int(accumulator.type[-2:].lstrip("t"))
    bit = f"ishft(1, mod({value}, {min(bits, 16) - 1}))"
    by_operator = {
        "+": f"iand({value}, {1 if bits == 16 else 255})",
        "*": f"1 - iand({value}, 2)",
        "min": f"mod({value}, 127)" if bits <= 16 else f"{value} - 30000",
        "iand": f"not({bit})",
        "ior": bit,
    }
    return by_operator.get(accumulator.operator, f"iand({value}, {(1 << min(bits - 1, 16)) - 1})")


class StatementWriter(ABC):
    """Writes one version of one kernel, either with its directives or serially."""

    def __init__(self, kernel: Kernel, number: int, offloaded: bool) -> None:
        self.kernel = kernel
        self.offloaded = offloaded
        self.name = f"{'offloaded' if offloaded else 'serial'}{number}"
        self.bounds: dict[str, tuple[int, ...]] = {}
        """The value of each run-time bound in each launch."""
        self.scopes: list[Scope] = []
        self.names = 0
        self.row = ""
        self.in_routine = False
        self.routine: list[str] = []
        is_large = kernel.private_array and kernel.private_array.size == "large"
        self.spread = -(-LARGE_LENGTH // kernel.width) if is_large else 1
        """The distance between the elements of the private array that are used."""

    @abstractmethod
    def reach(self, name: str) -> str:
        """An array or a bound, through the kernel's storage."""

    @abstractmethod
    def element(self, array: str, *indices: str) -> str: ...

    @abstractmethod
    def assign(self, target: str, value: str) -> str: ...

    @abstractmethod
    def convert(self, value: str, type: str) -> str: ...

    @abstractmethod
    def conditional(self, condition: str, body: list[str]) -> list[str]: ...

    @abstractmethod
    def plain_loop(self, head: Head, body: list[str]) -> list[str]: ...

    @abstractmethod
    def construct(self, nest: Nest, heads: list[Head], scope: Scope, body: list[str]) -> list[str]: ...

    @abstractmethod
    def call(self, scope: Scope, body: list[str], row: str) -> list[str]:
        """Makes the body a routine, and returns the call."""

    @abstractmethod
    def omp(self, directive: str) -> list[str]: ...

    def new_name(self, letter: str) -> str:
        self.names += 1
        return f"{letter}{self.names}"

    def new_bound(self, values: tuple[int, ...]) -> str:
        name = f"n{len(self.bounds)}"
        self.bounds[name] = values
        return name if self.in_routine else self.reach(name)

    def storage_of(self, array: str) -> str:
        return {"y": "a", "p": "p" if self.kernel.private_array else "b"}.get(array, array)

    def cell(self, array: str, column: str) -> str:
        if self.storage_of(array) == "p":
            return self.element("p", times(column, self.spread))
        if self.in_routine or not (array == "y" and self.kernel.has_alias):
            array = self.storage_of(array)
        indices = [column, self.row] if self.kernel.rows_are_contiguous else [self.row, column]
        return self.element(array if self.in_routine else self.reach(array), *indices)

    def scalar(self, scope: Scope) -> str:
        if not scope.scalar:
            scope.scalar = self.new_name("t")
            scope.variables.append(Variable(scope.scalar))
        return scope.scalar

    def load(self, load: Load) -> str:
        if load.source == "t":
            return self.scalar(self.scopes[-1 if load.place == "own" else max(len(self.scopes) - 2, 0)])
        array = self.storage_of(load.source)
        depth = max((index for index, scope in enumerate(self.scopes) if array in scope.written), default=0)
        width = self.scopes[depth].width
        base = total(*(scope.offset for scope in self.scopes[: depth + 1]))
        own = total(*(scope.offset for scope in self.scopes[depth + 1 :]))
        places = {"own": own, "first": "0", "last": str(width - 1)}
        if own != "0":
            places |= {"next": f"mod({own} + 1, {width})", "mirrored": f"{width - 1} - ({own})"}
        return self.cell(load.source, total(base, places.get(load.place, str(width // 2))))

    def put(self, target: str, value: str, updates: bool) -> str:
        place = self.load(Load(target))
        return self.assign(place, f"iand({f'{place} * 3 + ' if updates else ''}{value}, 65535)")

    def store(self, store: Store) -> list[str]:
        scope = self.scopes[-1]
        value = total(*map(self.load, store.loads), scope.position, "1")
        if store.target == "atomic":
            counter = self.element("tally", f"mod({scope.position}, 4)")
            return [*self.omp("atomic update"), self.assign(counter, f"{counter} + iand({value}, 255)")]
        if store.target != "reduction":
            return [self.put(store.target, value, store.updates)]
        return [
            self.accumulate(scope.accumulator, value) if scope.accumulator else self.put("t", value, True)
        ]

    def accumulate(self, accumulator: Accumulator, value: str) -> str:
        name, operator = accumulator.name, accumulator.operator
        term = self.convert(contribution(accumulator, value), accumulator.type)
        return self.assign(
            name, f"{name} {operator} {term}" if operator in "+*" else f"{operator}({name}, {term})"
        )

    def head(self, loop: Loop) -> tuple[Head, str]:
        """Also returns the position of an iteration, from 0."""
        first = "0"
        end = str(loop.counts[0]) if loop.bounds == "constant" else self.new_bound(loop.counts)
        if loop.bounds == "from_diagonal":
            first = self.scopes[-1].position
        elif loop.bounds == "to_diagonal":
            end = f"min({end}, {self.scopes[-1].position} + 1)"
        elif loop.bounds in ("loaded", "computed"):
            end = f"mod({self.load(Load('x' if loop.bounds == 'loaded' else 't'))}, {end} + 1)"
        counter, stride = self.new_name("i"), abs(loop.step)
        least = total(times(first, stride), str(loop.start))
        greatest = total(times(end, stride), str(loop.start - stride))
        position = f"({total(counter, str(-loop.start))})" if loop.start else counter
        return Head(
            counter, least, greatest, loop.step
        ), position if stride == 1 else f"({position} / {stride})"

    def heads(self, nest: Nest) -> tuple[list[Head], str]:
        heads, position = [], "0"
        for loop in nest.loops:
            head, own = self.head(loop)
            heads.append(head)
            position = total(times(position, loop.most), own)
        return heads, position

    def scoped(self, scope: Scope, body: tuple[Statement, ...]) -> list[str]:
        self.scopes.append(scope)
        lines = self.statements(body)
        self.scopes.pop()
        return [self.assign(scope.scalar, f"{scope.position} + 7"), *lines] if scope.scalar else lines

    def inner_nest(self, nest: Nest) -> list[str]:
        around = self.scopes[-1]
        heads, position = self.heads(nest)
        targets = [each.target for each in walk(nest.body) if isinstance(each, Store)]
        inner = [each.reduction for each in walk(nest.body) if isinstance(each, Nest)]
        written = {self.storage_of(target) for target in targets + [each.target for each in inner if each]}
        accumulator = around.accumulator if "reduction" in targets else None
        if nest.reduction:
            accumulator = Accumulator(self.new_name("r"), nest.reduction.type, nest.reduction.operator)
        width = width_of(nest.body)
        scope = Scope(times(position, width), width, position, written, accumulator)
        lines = self.construct(nest, heads, scope, self.scoped(scope, nest.body))
        if not (nest.reduction and accumulator):
            return lines
        around.variables.append(Variable(accumulator.name, accumulator.type))
        result = self.put(nest.reduction.target, self.convert(accumulator.name, "int32"), True)
        return [self.assign(accumulator.name, initial_value(accumulator)), *lines, result]

    def statements(self, body: tuple[Statement, ...]) -> list[str]:
        lines = []
        for statement in body:
            if isinstance(statement, Store):
                lines += self.store(statement)
            elif isinstance(statement, If):
                condition = f"mod({self.load(statement.condition)}, 3) > 0"
                lines += self.conditional(condition, self.statements(statement.body))
            elif isinstance(statement, Repeat):
                head = Head(self.new_name("i"), "1", self.new_bound((2,) * LAUNCHES))
                lines += self.plain_loop(head, self.statements(statement.body))
            else:
                lines += self.inner_nest(statement)
        return lines

    def outer_accumulator(self) -> Accumulator | None:
        reduction = self.kernel.outer.reduction
        return Accumulator("total", reduction.type, reduction.operator) if reduction else None

    def outer_nest(self) -> list[str]:
        kernel, outer = self.kernel, self.kernel.outer
        heads, row = self.heads(outer)
        scope = Scope("0", kernel.width, row, set(), self.outer_accumulator())
        body, variables = outer.body, []
        if kernel.private_array:
            fill = Nest(kernel.private_array.directive, (Loop((kernel.width,) * LAUNCHES),), ())
            first, last = Store("p", (Load(),), False), Store("b", (Load("p", "mirrored"),))
            body = (replace(fill, body=(first,)), *body, replace(fill, body=(last,)))
            variables = [Variable("p", "array")]
        if not kernel.calls:
            self.row, scope.variables = row, variables
            return self.construct(outer, heads, scope, self.scoped(scope, body))
        self.row, self.in_routine = "row", True
        callee = Scope("0", kernel.width, "row", set(), None, variables)
        lines = self.call(callee, self.scoped(callee, body), row)
        self.row, self.in_routine = row, False
        if scope.accumulator:
            lines.append(self.accumulate(scope.accumulator, self.cell("a", "0")))
        return self.construct(outer, heads, scope, lines)

    def clauses(self, nest: Nest, scope: Scope, operators: dict[str, str]) -> list[str]:
        clauses = list(nest.clauses)
        if len(nest.loops) > 1:
            clauses.append(f"collapse({len(nest.loops)})")
        if accumulator := scope.accumulator:
            clauses.append(
                f"reduction({operators.get(accumulator.operator, accumulator.operator)}: {accumulator.name})"
            )
        return clauses

    def private_length(self) -> str:
        length = self.kernel.width * self.spread
        is_fixed = self.kernel.private_array and self.kernel.private_array.size == "fixed"
        return str(length) if is_fixed else "length"

    def extents(self) -> tuple[int, int]:
        """The matrices' contiguous extent, and their other one."""
        rows, width = self.kernel.outer.most, self.kernel.width
        return (width, rows) if self.kernel.rows_are_contiguous else (rows, width)

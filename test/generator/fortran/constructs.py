"""Writes a kernel's loop with its clauses and data directives, or the serial loop that means the same."""

from fortran.data import Data, in_loop, indented
from fortran.kernels import Kernel, Loop
from fortran.uses import statements

TEMPORARIES = "it, t, j"
MASK = "mod(i1 + 20, 3) /= 1"


def bounds(loop: Loop) -> list[str]:
    values = [loop.start, loop.start + (loop.count - 1) * loop.step, loop.step]
    unknown = " + zero" if loop.has_variable_bounds else ""
    return [f"{value}{unknown}" for value in values[: 2 if loop.step == 1 else 3]]


def body(kernel: Kernel, variables: list[Data]) -> list[str]:
    """Variables that give values come before those that take them, and each iteration leaves a trace."""
    lines = []
    for depth, loop in enumerate(kernel.loops, 1):
        outer = f"it * {loop.count} + " if depth > 1 else ""
        lines.append(f"it = {outer}int(i{depth} - ({loop.start})) / ({loop.step})")
    lines.append("t = mod(7 * it, 97)")
    for data in sorted(variables, key=lambda data: data.variable.role in ("write", "reduce")):
        lines += statements(data)
    lines.append("trace(it) = t")
    if kernel.temporaries == "in_block":
        return ["block", f"  integer :: {TEMPORARIES}", *indented(lines), "end block"]
    return lines


def nest(kernel: Kernel, lines: list[str]) -> list[str]:
    if kernel.has_mask:
        lines = [f"if ({MASK}) then", *indented(lines), "end if"]
    for depth, loop in reversed(list(enumerate(kernel.loops, 1))):
        lines = in_loop(f"i{depth}", ", ".join(bounds(loop)), lines)
    return lines


def serial_loop(kernel: Kernel, variables: list[Data]) -> list[str]:
    """Each iteration, and the code after the loop, finds a local variable as it was before the loop."""
    local = [data for data in variables if data.variable.role in ("local", "local_init")]
    declarations = [f"{data.type} :: kept_{data.name}{data.shape()}" for data in local]
    keep = [f"kept_{data.name} = {data.name}" for data in local]
    restore = [f"{data.name} = kept_{data.name}" for data in local]
    loop = nest(kernel, body(kernel, variables) + restore)
    return ["block", *indented([*declarations, *keep, *loop]), "end block"]


def sharing_clauses(kernel: Kernel, variables: list[Data]) -> list[str]:
    names = {"local": "private", "local_init": "firstprivate", "reduce": "reduction"}
    if kernel.is_concurrent:
        names = {role: role for role in names}
    clauses = [f"{names['local']}({TEMPORARIES})"] if kernel.temporaries == "listed" else []
    for data in variables:
        variable = data.variable
        if variable.role in names:
            operator = f"{variable.operator}: " if variable.operator else ""
            clauses.append(f"{names[variable.role]}({operator}{data.name})")
        elif variable.mapping == "shared":
            clauses.append(f"shared({data.name})")
    return clauses


def map_clause(data: Data) -> str:
    variable = data.variable
    item = data.name
    if variable.mapping == "section" and variable.rank:
        item += f"({':, ' * (variable.rank - 1)}{data.lower + 1}:{data.lower + data.extents[-1] - 2})"
    elif variable.mapping == "section":
        item += data.component
    return f"map({'to' if variable.role == 'read' else 'tofrom'}: {item})"


def needs_map_clause(data: Data) -> bool:
    """A scalar that a target construct changes would be `firstprivate` without one."""
    variable = data.variable
    if variable.mapping in ("clause", "section"):
        return True
    is_combined = "|" not in data.kernel.construct
    is_changed = variable.role in ("write", "update") or (variable.role == "reduce" and not is_combined)
    return variable.is_scalar and is_changed and variable.storage == "explicit"


def directive(name: str, clauses: list[str]) -> list[str]:
    parts = [f"!$omp {name}", *(f"!$omp   {clause}" for clause in clauses)]
    return [*(f"{part} &" for part in parts[:-1]), parts[-1]]


def target_loop(kernel: Kernel, variables: list[Data]) -> list[str]:
    maps = [map_clause(data) for data in variables if needs_map_clause(data)]
    clauses = sharing_clauses(kernel, variables)
    if len(kernel.loops) > 1:
        clauses.append(f"collapse({len(kernel.loops)})")
    loop = nest(kernel, body(kernel, variables))
    outer, _, inner = kernel.construct.partition("|")
    if inner:
        return [*directive(outer, maps), *directive(inner, clauses), *loop, "!$omp end target"]
    return [*directive(outer, maps + clauses), *loop]


def concurrent_loop(kernel: Kernel, variables: list[Data]) -> list[str]:
    controls = [f"i{depth} = {':'.join(bounds(loop))}" for depth, loop in enumerate(kernel.loops, 1)]
    type = f"integer({kernel.loops[0].kind}) :: " if kernel.declares_indices else ""
    header = f"do concurrent ({type}{', '.join(controls + [MASK] * kernel.has_mask)})"
    parts = [header, *(f"    {clause}" for clause in sharing_clauses(kernel, variables))]
    return [*(f"{part} &" for part in parts[:-1]), parts[-1], *indented(body(kernel, variables)), "end do"]


def with_data_directives(data: Data, lines: list[str]) -> list[str]:
    name = data.name
    if data.variable.mapping == "target_data":
        return [f"!$omp target data {map_clause(data)}", *lines, "!$omp end target data"]
    if data.variable.mapping != "enter_data":
        return lines
    if data.variable.is_deep:
        return [
            f"!$omp target enter data map(to: {name})",
            *lines,
            f"!$omp target exit data map(from: {name})",
        ]
    return [
        f"!$omp target enter data map(alloc: {name})",
        f"!$omp target update to({name})",
        *lines,
        f"!$omp target update from({name})",
        f"!$omp target exit data map({'delete' if data.number % 2 else 'release'}: {name})",
    ]


def offloaded_loop(kernel: Kernel, variables: list[Data]) -> list[str]:
    lines = concurrent_loop(kernel, variables) if kernel.is_concurrent else target_loop(kernel, variables)
    for data in variables:
        lines = with_data_directives(data, lines)
    return lines

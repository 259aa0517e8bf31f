"""Writes what an iteration does with a variable. Its number is `it`, and its running value is `t`."""

from fortran.data import Data, from_integer, in_loop, indented, to_integer
from fortran.kernels import LOGICAL


def absorb(value: str) -> str:
    return f"t = modulo(3 * t + {value}, 97)"


def own_slot(data: Data) -> str:
    return "it" if data.slots >= data.kernel.count else f"mod(it, {data.slots})"


def own_section(data: Data) -> str:
    """A section that no other iteration writes. It has all the slots of a small array."""
    variable = data.variable
    first = data.lower + 1
    if variable.rank and variable.component:
        return data.element(own_slot(data)).rpartition("%c")[0] + "%c"
    if variable.role in ("write", "update"):
        before, _, last = data.element("it")[:-1].rpartition(", " if variable.rank == 2 else "(it")
        return f"{before}, {last}:{last})" if variable.rank == 2 else f"{before}(it{last}:it{last})"
    if variable.rank == 2:
        return f"{data.name}(:, {first})"
    return f"{data.name}{data.component}({first}:{first + 2})"


def procedures(data: Data) -> list[str]:
    """The pure procedures that the kernel calls. The function takes the whole variable."""
    variable = data.variable
    if variable.use != "call":
        return []
    directive = [] if data.kernel.is_concurrent else ["  !$omp declare target"]
    return [
        f"pure integer function get_{data.name}(x, slot)",
        *directive,
        f"  {data.type}, intent(in) :: x{data.open_shape(str(data.lower))}",
        "  integer, intent(in) :: slot",
        f"  get_{data.name} = {to_integer(variable.type, data.element('slot', 'x'))}",
        "end function",
        f"pure subroutine set_{data.name}(x, value)",
        *directive,
        f"  {variable.type}, intent(out) :: x",
        "  integer, intent(in) :: value",
        f"  x = {from_integer(variable.type, 'value')}",
        "end subroutine",
    ]


def read(data: Data, slot: str) -> str:
    if data.variable.use == "call":
        return absorb(f"get_{data.name}({data.name}, {slot})")
    return absorb(to_integer(data.variable.type, data.element(slot)))


def write(data: Data, slot: str, value: str) -> str:
    if data.variable.use == "call":
        return f"call set_{data.name}({data.element(slot)}, {value})"
    return f"{data.element(slot)} = {from_integer(data.variable.type, value)}"


def with_jumps(lines: list[str]) -> list[str]:
    return in_loop("j", "0, 4", ["if (mod(it + j, 3) == 0) cycle", *lines, "if (t > 60) exit"])


def inquiries(data: Data) -> list[str]:
    array = data.name if data.variable.rank else data.name + data.component
    lines = [absorb(f"lbound({array}, 1) + 2 * size({array})")]
    test = {"allocatable": "allocated", "pointer": "associated"}.get(data.variable.storage)
    if test and data.variable.place != "associate":
        lines.append(f"if (.not. {test}({data.name})) t = 0")
    return lines


def reads(data: Data) -> list[str]:
    variable = data.variable
    if variable.use == "array_syntax":
        return [absorb(f"sum(int({own_section(data)}))")]
    if variable.use == "inner_loop":
        return with_jumps([read(data, f"mod(it + j, {data.slots})")])
    lines = [read(data, f"mod(it + 1, {data.slots})")]
    if variable.component and variable.rank == 0 and variable.mapping != "section":
        lines.append(absorb(f"{data.name}%tag"))
    return lines


def writes(data: Data) -> list[str]:
    """Only one iteration uses a scalar."""
    variable = data.variable
    lines = [write(data, "it", "t")]
    if variable.use == "array_syntax":
        lines = [f"{own_section(data)} = {from_integer(variable.type, 't')}"]
    if variable.role == "update":
        lines.insert(0, read(data, "it"))
    if variable.use == "inner_loop":
        lines = with_jumps(lines)
    if variable.is_scalar:
        return [f"if (it == {data.kernel.count // 2}) then", *indented(lines), "end if"]
    return lines


def private_uses(data: Data) -> list[str]:
    """A `firstprivate` copy lasts for several iterations, so it is only read."""
    variable = data.variable
    first = reads(data) if variable.role == "local_init" else []
    if first and not data.kernel.is_concurrent:
        return first
    if variable.use == "array_syntax":
        section = own_section(data)
        return [*first, f"{section} = {from_integer(variable.type, 't')}", absorb(f"sum(int({section}))")]
    fill = in_loop("j", f"0, {data.slots - 1}", [write(data, "j", "t + j")])
    if variable.is_scalar:
        fill = [write(data, "0", "t")]
    last = read(data, f"mod(t, {data.slots})")
    return [*first, *fill, *(with_jumps([last]) if variable.use == "inner_loop" else [last])]


def reduces(data: Data) -> list[str]:
    """Few iterations contribute to a result that would soon overflow or stop changing."""
    variable = data.variable
    operator = variable.operator
    values = {
        "*": "merge(-2, 1, it < 3 .and. t > 30)",
        "iand": "not(merge(t, 0, mod(it, 100) == 2))",
        "ior": "merge(t, 0, mod(it, 100) == 2)",
        ".and.": "t /= 5",
        ".or.": "t == 5",
    }
    value = values.get(operator, "t > 40" if variable.type == LOGICAL else "t")
    value = f"({value})" if variable.type == LOGICAL else from_integer(variable.type, value)
    total = own_section(data) if variable.use == "array_syntax" else data.element(f"mod(it, {data.slots})")
    combined = f"{operator}({total}, {value})" if operator.isalpha() else f"{total} {operator} {value}"
    lines = [f"{total} = {combined}"]
    return with_jumps(lines) if variable.use == "inner_loop" and operator != "*" else lines


def statements(data: Data) -> list[str]:
    variable = data.variable
    writer = {"read": reads, "write": writes, "update": writes, "reduce": reduces}
    lines = writer.get(variable.role, private_uses)(data)
    if variable.use == "inquiry" and variable.role != "reduce":
        lines = inquiries(data) + lines
    if variable.optional:
        return [f"if (present({data.name})) then", *indented(lines), "end if"]
    return lines

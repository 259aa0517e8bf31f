"""The C code of each kind of effect. In a loop's body, `n` is the iteration's number and `h` a hash of it."""

from dataclasses import dataclass, field

from kernels import REAL_NAMES, Effect, Kernel


@dataclass
class Variable:
    type: str
    name: str
    length: int
    """0 for a scalar."""
    initial: str
    """Of each element."""

    @property
    def declaration(self) -> str:
        if self.length == 0:
            return f"{self.type} {self.name} = {self.initial};"
        loop = f"for (int e = 0; e < {self.length}; ++e) {self.name}[e] = {self.initial};"
        return f"{self.type} {self.name}[{self.length}]; {loop}"


@dataclass
class Code:
    variable: Variable
    body: list[str]
    """A line that starts with `omp` is a directive."""
    clause: str = ""
    outputs: list[Variable] = field(default_factory=list)
    """Further arrays that it writes, which live as long as the kernel."""
    definitions: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    """Declarations that follow those of the variables."""


def term(type_name: str, operator: str) -> str:
    """What an iteration contributes. No order of combining these overflows or rounds."""
    is_unsigned = type_name.startswith("unsigned")
    terms = {
        "*": "(h % 3 ? 1 : 3)" if is_unsigned else "(h % 3 ? 1 : -1)",
        "min": "(h % 101 + 3)",
        "max": "(h % 101 + 3)",
        "&": "~(h % 61 ? 0 : 1 << h % 7)",
        "|": "(h % 61 ? 0 : 1 << h % 7)",
        "^": "(h % 127)",
        "&&": "(h % 997 != 1)",
        "||": "(h % 997 == 1)",
    }
    if type_name.startswith("_Complex"):
        return "(h % 7 + 2 * (h % 3) * 1.0fi)"
    return "((__int128)(h % 7) << 62)" if type_name == "__int128" else terms.get(operator, "(h % 7)")


def initial_value(operator: str) -> str:
    return {"min": "100", "&": "-1", "||": "0", "&&": "1"}.get(operator, "1")


def combine(place: str, operator: str, value: str) -> str:
    if operator in ("min", "max"):
        return f"if ({place} {'>' if operator == 'min' else '<'} {value}) {{ {place} = {value}; }}"
    if operator in ("&&", "||"):
        return f"{place} = {place} {operator} {value};"
    return f"{place} {operator}= {value};"


def reduce_bytes(effect: Effect, name: str, tag: str) -> Code:
    struct = f"bytes{tag}"
    add = f"for (int e = 0; e < {effect.length}; ++e) out->b[e] += in->b[e];"
    definitions = [
        f"typedef struct {{ unsigned char b[{effect.length}]; }} {struct};",
        f"static void add{tag}({struct} *out, const {struct} *in) {{ {add} }}",
        f"#pragma omp declare reduction(add : {struct} : add{tag}(&omp_out, &omp_in))"
        + " initializer(omp_priv = {{0}})",
    ]
    body = [f"{name}.b[h % {effect.length}] += h % 7;"]
    return Code(Variable(struct, name, 0, "{{1}}"), body, f"reduction(add : {name})", definitions=definitions)


def reduce(effect: Effect, name: str) -> Code:
    first, count = (1, effect.length - 2) if effect.section else (0, effect.length)
    place = f"{name}[{first} + h / 8 % {count}]" if effect.length else name
    item = f"{name}[{first} : {count}]" if effect.section else name
    return Code(
        Variable(effect.type, name, effect.length, initial_value(effect.operator)),
        [combine(place, effect.operator, term(effect.type, effect.operator))],
        f"reduction({effect.operator} : {item})",
    )


def update_atomically(effect: Effect, name: str, size: int) -> Code:
    if effect.operator == "ticket":
        body = [f"int {name}_drawn;", "omp atomic capture", f"{name}_drawn = {name}++;"]
        body += ["omp atomic", f"{name}_seen[{name}_drawn] += 1;"]
        return Code(Variable("int", name, 0, "0"), body, outputs=[Variable("int", f"{name}_seen", size, "0")])
    variable = Variable(effect.type, name, 0, initial_value(effect.operator))
    if effect.operator == "write":
        return Code(variable, ["omp atomic write", f"{name} = 9;"])
    value = f"{name}_term"
    directive = "omp atomic compare" if effect.operator in ("min", "max") else "omp atomic"
    # Where it may become a loop of compare-and-swap, most iterations skip it, to save time.
    body = [f"const {effect.type} {value} = {term(effect.type, effect.operator)};", directive]
    body.append(combine(name, effect.operator, value))
    is_slow = effect.type in REAL_NAMES or "char" in effect.type or "short" in effect.type
    return Code(variable, ["if (n < 40 || h % 16 == 0) {", *body, "}"] if is_slow else body)


def access_through_pointers(effect: Effect, name: str, size: int) -> Code:
    """An iteration has four elements of each array. Its result shows whether the pointers overlap."""
    overlap, *offsets = effect.operands
    other = Variable(effect.type, f"{name}_other", 4 * size, "e % 5")
    setup = [
        f"{effect.type} *{name}_to = {name} + opaque({offsets[0]});",
        f"const {effect.type} *{name}_from = {name if overlap else other.name} + opaque({offsets[1]});",
    ]
    body = [
        f"{name}_to[4 * n] = h % 7;",
        f"{name}_to[4 * n + 1] = {name}_from[4 * n] + {name}_from[4 * n + 1];",
        f"{name}_to[4 * n + 2] = {name}_from[4 * n + 1] + {name}_from[4 * n + 2];",
    ]
    return Code(Variable(effect.type, name, 4 * size, "e % 3"), body, outputs=[other], setup=setup)


def divide(effect: Effect, name: str, size: int) -> Code:
    # An odd dividend is never the least number, which -1 would not divide.
    body = [
        f"const {effect.type} {name}_dividend = (long)(h * 0x9e3779b97f4a7c15) >> h % 64 | 1;",
        f"{name}[2 * n] = {name}_dividend / {name}_divisor;",
        f"{name}[2 * n + 1] = {name}_dividend % {name}_divisor;",
    ]
    setup = [f"{effect.type} {name}_divisor = opaque({effect.operands[0] % (1 << 64)}ul);"]
    return Code(Variable(effect.type, name, 2 * size, "0"), body, setup=setup)


def write_effect(kernel: Kernel, effect: Effect, name: str, tag: str) -> Code:
    """`tag` makes names at file scope unique."""
    size = max(kernel.count, 1)
    seen = Variable("long", f"{name}_seen", size, "0")
    match effect.kind:
        case "reduction":
            return reduce_bytes(effect, name, tag) if effect.type == "bytes" else reduce(effect, name)
        case "atomic":
            return update_atomically(effect, name, size)
        case "pointers":
            return access_through_pointers(effect, name, size)
        case "divide":
            return divide(effect, name, size)
        case "store":
            return Code(Variable(effect.type, name, size, "1"), [f"{name}[n] += h % 7 + 1;"])
        case "firstprivate":
            place = f"{name}[h % {effect.length}]" if effect.length else name
            variable = Variable(effect.type, name, effect.length, "e + 2" if effect.length else "opaque(42)")
            return Code(variable, [f"{seen.name}[n] = {place};"], f"firstprivate({name})", [seen])
        case "lastprivate":
            return Code(Variable(effect.type, name, 0, "101"), [f"{name} = h % 100;"], f"lastprivate({name})")
        case "linear":
            body = [f"{seen.name}[n] = {name};", f"{name} += {effect.length};"]
            return Code(
                Variable(effect.type, name, 0, "3"), body, f"linear({name} : {effect.length})", [seen]
            )
    assert effect.kind == "last_counter"
    return Code(Variable(kernel.inner.loops[0].counter.name, name, 0, "77"), [], f"lastprivate({name})")

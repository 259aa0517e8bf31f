"""Writes kernels with inner loops as a C program, each with its directives and without."""

from program import MAIN, PRELUDE

from nests.kernels import LAUNCHES, SEQUENTIAL, Kernel, Nest
from nests.statements import Head, Scope, StatementWriter, indented, initial_value

SUPPORT = """\
#include <omp.h>
#include <stdint.h>

#define mod(a, b) ((a) % (b))
#define iand(a, b) ((a) & (b))
#define ior(a, b) ((a) | (b))
#define ieor(a, b) ((a) ^ (b))
#define ishft(a, b) ((a) << (b))
#define not(a) (~(a))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define swap(a, b) { int *other = a; a = b; b = other; }

__attribute__((noinline)) static int *filled(int size, unsigned seed) {
  int *cells = malloc(size * sizeof *cells);
  for (int i = 0; i < size; ++i) cells[i] = (i + seed) * 2654435761u >> 16;
  return cells;
}
__attribute__((noinline)) static int *moved(int *cells, int size) {
  int *copy = memcpy(malloc(size * sizeof *cells), cells, size * sizeof *cells);
  free(cells);
  return copy;
}
static int *on_device(int *cells) { return omp_get_mapped_ptr(cells, omp_get_default_device()); }
"""
OPERATORS = {"iand": "&", "ior": "|", "ieor": "^"}


def c_type(type: str) -> str:
    return {"real32": "float", "real64": "double"}.get(type, f"{type}_t")


class CWriter(StatementWriter):
    def reach(self, name: str) -> str:
        prefixes = {"struct": "s.", "struct_pointer": "s->", "global_struct": f"{self.name}_s."}
        return (prefixes | {"globals": f"{self.name}_"}).get(self.kernel.storage, "") + name

    def element(self, array: str, *indices: str) -> str:
        if len(indices) == 1:
            return f"{array}[{indices[0]}]"
        return (
            f"{array}[({indices[1]}) * {'pitch' if self.in_routine else self.reach('pitch')} + {indices[0]}]"
        )

    def assign(self, target: str, value: str) -> str:
        return f"{target} = {value};"

    def convert(self, value: str, type: str) -> str:
        return f"({c_type(type)})({value})"

    def omp(self, directive: str) -> list[str]:
        return [f"#pragma omp {directive}"] if self.offloaded else []

    def conditional(self, condition: str, body: list[str]) -> list[str]:
        return [f"if ({condition}) {{", *indented(body), "}"]

    def plain_loop(self, head: Head, body: list[str]) -> list[str]:
        i = head.counter
        if head.step > 0:
            control = f"{i} = {head.least}; {i} <= {head.greatest}; {i} += {head.step}"
        else:
            control = f"{i} = {head.greatest}; {i} >= {head.least}; {i} -= {-head.step}"
        return [f"for (int {control}) {{", *indented(body), "}"]

    def declarations(self, scope: Scope) -> list[str]:
        return [
            f"int p[{self.private_length()}];"
            if each.type == "array"
            else f"{c_type(each.type)} {each.name};"
            for each in scope.variables
        ]

    def construct(self, nest: Nest, heads: list[Head], scope: Scope, body: list[str]) -> list[str]:
        lines = self.declarations(scope) + body
        for head in reversed(heads):
            lines = self.plain_loop(head, lines)
        if nest.directive == SEQUENTIAL:
            return lines
        words = [nest.directive, *self.clauses(nest, scope, OPERATORS)]
        return self.omp(" ".join(words if self.scopes else ["target", *words, *self.maps()])) + lines

    def call(self, scope: Scope, body: list[str], row: str) -> list[str]:
        numbers = ["pitch", *self.bounds]
        parameters = ["int *a, int *b, const int *x, int *tally", *(f"int {name}" for name in numbers)]
        self.routine = [
            f"static void {self.name}_row({', '.join(parameters)}, int length, int row) {{",
            *indented(self.declarations(scope) + body),
            "}",
        ]
        arguments = [*map(self.reach, "abx"), "tally", *map(self.reach, numbers), "length", row]
        return [f"{self.name}_row({', '.join(arguments)});"]

    @property
    def is_resident(self) -> bool:
        return self.kernel.change in ("update", "kernel")

    def pointers(self) -> str:
        return "abxy" if self.kernel.has_alias else "abx"

    def holder(self) -> str:
        """The list of what holds the pointers and bounds."""
        whole = {"struct": "s", "struct_pointer": "s[0:1]", "global_struct": f"{self.name}_s"}
        members = ", ".join(map(self.reach, [*self.pointers(), "pitch", *self.bounds]))
        return whole.get(self.kernel.storage, members)

    def maps(self) -> list[str]:
        maps = ["map(tally)"]
        if self.kernel.storage in ("struct", "struct_pointer"):
            maps.append(f"map(to: {self.holder()})")
        if not self.is_resident:
            maps.append(f"map({', '.join(f'{self.reach(name)}[0:size]' for name in self.pointers())})")
        return maps

    def set_up(self) -> tuple[list[str], list[str]]:
        """The declarations at file scope, and the function's first lines."""
        storage = self.kernel.storage
        names = [*(f"*{name}" for name in self.pointers()), "pitch", *self.bounds]
        members = f"int {', '.join(names)};"
        if storage == "globals":
            prefixed = [f"*{self.reach(name[1:])}" if name[0] == "*" else self.reach(name) for name in names]
            return [f"int {', '.join(prefixed)};", *self.omp(f"declare target({self.holder()})")], []
        if storage == "global_struct":
            return [
                f"struct {{ {members} }} {self.name}_s;",
                *self.omp(f"declare target({self.holder()})"),
            ], []
        local = {
            "struct": f"struct {{ {members} }} s = {{0}};",
            "struct_pointer": f"struct {{ {members} }} held = {{0}}, *s = &held;",
        }
        return [], [local.get(storage, members)]

    def changes(self) -> list[str]:
        """Gives a launch its bounds, and swaps `a` and `b` for it."""
        kernel, reach = self.kernel, self.reach
        lines = [f"swap({reach('a')}, {reach('b')})"]
        if kernel.change == "reallocate":
            lines += [f"{reach(name)} = moved({reach(name)}, size);" for name in "abx"]
        if kernel.has_alias:
            lines.append(f"{reach('y')} = {reach('a')};")
        lines += [f"{reach(name)} = counts[{index}][launch];" for index, name in enumerate(self.bounds)]
        if kernel.change == "kernel":
            held = "" if "global" in kernel.storage else f" map(to: {self.holder()})"
            return [*self.omp(f"target{held}"), "{", *indented(lines), "}"]
        if kernel.storage == "globals" and not self.is_resident:
            return lines + self.omp(f"target update to({', '.join(map(reach, ['pitch', *self.bounds]))})")
        if kernel.storage != "plain" and self.is_resident:
            return lines + self.omp(f"target update to({self.holder()})")
        return lines

    def function(self) -> list[str]:
        kernel, nest = self.kernel, self.outer_nest()
        pitch, other = self.extents()
        at_file_scope, lines = self.set_up()
        counts = ", ".join(f"{{{', '.join(map(str, values))}}}" for values in self.bounds.values())
        lines += [
            f"int counts[][{LAUNCHES}] = {{{counts or '{0}'}}}, tally[4] = {{0}};",
            f"int size = {pitch * other}, length = opaque({kernel.width * self.spread});",
            "int *a0 = filled(size, 1), *b0 = filled(size, 50000), *x0 = filled(size, 90000);",
            f"{self.reach('pitch')} = opaque({pitch});",
        ]
        if accumulator := self.outer_accumulator():
            lines.append(f"{c_type(accumulator.type)} total = {initial_value(accumulator)};")
        buffers = "a0[0:size], b0[0:size], x0[0:size]"
        holds_device_addresses = self.is_resident and kernel.storage != "plain"
        address = "on_device({}0)" if holds_device_addresses and self.offloaded else "{}0"
        if self.is_resident:
            lines += self.omp(f"target enter data map(to: {buffers})")
        lines += [f"{self.reach(name)} = {address.format(name)};" for name in "abx"]
        is_entered = holds_device_addresses and "global" not in kernel.storage
        if holds_device_addresses:
            form = "enter data map(to: {})" if is_entered else "update to({})"
            lines += self.omp("target " + form.format(self.holder()))
        lines += self.plain_loop(Head("launch", "0", f"opaque({LAUNCHES - 1})"), self.changes() + nest)
        if is_entered:
            lines += self.omp(f"target exit data map(release: {self.holder()})")
        if self.is_resident:
            lines += self.omp(f"target exit data map(from: {buffers})")
        judge = "compare" if self.offloaded else "keep"
        for name in "abx":
            cells = f"{name}0" if self.is_resident else self.reach(name)
            lines.append(f'{judge}("{name}", {cells}, size * sizeof(int)); free({cells});')
        for name in ["tally", "total"] if accumulator else ["tally"]:
            lines.append(f'{judge}("{name}", &{name}, sizeof {name});')
        return [*at_file_scope, *self.routine, f"static void {self.name}(void) {{", *indented(lines), "}", ""]


def write_program(kernels: list[Kernel]) -> str:
    parts = [PRELUDE, SUPPORT]
    for number, kernel in enumerate(kernels):
        parts += CWriter(kernel, number, True).function() + CWriter(kernel, number, False).function()
    table = ", ".join(f"{{serial{number}, offloaded{number}}}" for number in range(len(kernels)))
    parts.append(
        f"static const struct {{ void (*serial)(void), (*offloaded)(void); }} kernels[] = {{{table}}};\n"
    )
    return "\n".join([*parts, MAIN])

"""Writes kernels as a C program. Each is there with its directives and without, and the two must agree."""

from effects import Code, Variable, write_effect
from kernels import POINTER, Effect, Kernel, Level, Loop, leaf_of

PRELUDE = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma omp begin declare target
static volatile long zero;
static inline long opaque(long value) { return value + zero; }
char text[32768];
#pragma omp end declare target

// The serial run of a kernel keeps its results, and the other compares.
static unsigned char kept[1 << 23];
static size_t kept_size;
static const char *wrong;
static void keep(const char *name, const void *value, size_t size) {
  memcpy(kept + kept_size, value, size);
  kept_size += size;
}
static void compare(const char *name, const void *value, size_t size) {
  if (!wrong && memcmp(kept + kept_size, value, size) != 0) wrong = name;
  kept_size += size;
}
"""

MAIN = """\
// usage: PROGRAM [FIRST-KERNEL [SECONDS-FOR-EACH]]
int main(int argc, char **argv) {
  int failures = 0;
  // Loading the image does not count against the first kernel's time.
#pragma omp target
  ;
  for (size_t k = argc > 1 ? atoi(argv[1]) : 0; k < sizeof kernels / sizeof *kernels; ++k) {
    kept_size = 0, kernels[k].serial();
    alarm(argc > 2 ? atoi(argv[2]) : 10);
    kept_size = 0, wrong = NULL, kernels[k].offloaded();
    printf(wrong ? "kernel %zu: wrong %s\\n" : "kernel %zu: right\\n", k, wrong);
    fflush(stdout);
    failures += wrong != NULL;
  }
  return failures != 0;
}
"""


def literal(value: int) -> str:
    # The least long has no literal of its own.
    if value == -(1 << 63):
        return "(-0x7fffffffffffffff - 1)"
    return f"{value}{'ul' if value >= 1 << 63 else ''}"


def as_counter(loop: Loop, number: str) -> str:
    return f"(text + {number})" if loop.counter == POINTER else f"({loop.counter.name}){number}"


class KernelWriter:
    def __init__(self, kernel: Kernel, tag: str) -> None:
        self.kernel = kernel
        self.effects: list[tuple[Effect, Code]] = [
            (effect, write_effect(kernel, effect, f"v{index}", f"{tag}_{index}"))
            for index, effect in enumerate(kernel.effects)
        ]
        self.row_variables = [code.variable for effect, code in self.effects if effect.per_row]
        self.variables = [code.variable for effect, code in self.effects if not effect.per_row]
        self.variables += [output for _, code in self.effects for output in code.outputs]

    def counter_name(self, depth: int, index: int) -> str:
        """A counter that is lastprivate is that effect's variable."""
        kept = [code.variable.name for effect, code in self.effects if effect.kind == "last_counter"]
        return kept[0] if kept and depth == len(self.kernel.levels) - 1 else f"i{depth}{index}"

    def rows_of(self, variable: Variable) -> str:
        extent = f"[{variable.length}]" if variable.length else ""
        rows = f"{variable.name}_rows"
        count = max(self.kernel.levels[0].count, 1)
        return f"{variable.type} {rows}[{count}]{extent}; memset({rows}, 0, sizeof {rows});"

    def results(self) -> list[str]:
        private = [code.variable.name for effect, code in self.effects if effect.kind == "firstprivate"]
        names = [variable.name for variable in self.variables if variable.name not in private]
        return names + [f"{variable.name}_rows" for variable in self.row_variables]

    def takes(self, effect: Effect, depth: int, position: int) -> bool:
        """Whether the effect's clause goes on that directive."""
        level = self.kernel.levels[depth]
        leaves = level.directives[position].split()
        is_last = position == len(level.directives) - 1
        is_inner = depth == len(self.kernel.levels) - 1
        if effect.kind == "firstprivate":
            # What is private to a team must not be firstprivate on its `distribute`.
            is_teams_own = leaves[0] == "distribute" and "teams" in level.directives[0]
            return "target" in leaves or ("parallel" in leaves and not is_teams_own)
        if effect.kind != "reduction":
            return is_inner and is_last
        if effect.per_row and not is_inner:
            return False
        # A loop reduces for the threads that it is bound to, so their own directive must not.
        if not is_last and level.directives[-1].split()[0] in ("for", "loop"):
            return False
        return any(leaf in leaves for leaf in ("teams", "parallel", "for", "simd", "loop"))

    def directive(self, depth: int, position: int) -> str:
        level = self.kernel.levels[depth]
        leaves = level.directives[position].split()
        clauses = [clause for clause in level.clauses if leaf_of(clause) in leaves]
        if position == len(level.directives) - 1 and len(level.loops) > 1:
            clauses.append(f"collapse({len(level.loops)})")
        if level.directives == ("loop",):
            clauses.append("bind(thread)")
        own = [
            (effect, code)
            for effect, code in self.effects
            if code.clause and self.takes(effect, depth, position)
        ]
        clauses += [code.clause for _, code in own]
        implicit = {code.variable.name for effect, code in own if not effect.mapped}
        if "target" in leaves and (mapped := [name for name in self.results() if name not in implicit]):
            clauses.append(f"map({', '.join(mapped)})")
        return " ".join(["omp", *leaves, *clauses])

    def loop_heads(self, depth: int, level: Level) -> list[str]:
        heads = []
        for index, loop in enumerate(level.loops):
            name = self.counter_name(depth, index)
            declared = f"{loop.counter.name} {name}" if name.startswith("i") else name
            forms = {
                "constant": [literal(loop.start), literal(loop.bound)],
                "argument": [f"start{depth}{index}", f"bound{depth}{index}"],
                "memory": [f"opaque({literal(loop.start)})", f"opaque({literal(loop.bound)})"],
            }
            start, bound = (as_counter(loop, number) for number in forms[loop.bounds])
            test = loop.test if loop.step > 0 else loop.test.replace("<", ">")
            step = {1: f"++{name}", -1: f"--{name}"}.get(
                loop.step, f"{name} {'+' if loop.step > 0 else '-'}= {abs(loop.step)}"
            )
            heads.append(f"for ({declared} = {start}; {name} {test} {bound}; {step})")
        return heads

    def iteration_number(self, depth: int, level: Level) -> str:
        number = ""
        for index, loop in enumerate(level.loops):
            ends = [self.counter_name(depth, index), as_counter(loop, literal(loop.start))]
            own = f"(int)({' - '.join(ends if loop.step > 0 else ends[::-1])}) / {abs(loop.step)}"
            number = f"({number}) * {loop.count} + {own}" if number else own
        return number

    def level(self, depth: int) -> list[str]:
        level = self.kernel.levels[depth]
        lines = [self.directive(depth, position) for position in range(len(level.directives))]
        lines += self.loop_heads(depth, level)
        lines[-1] += " {"
        number = self.iteration_number(depth, level)
        if depth < len(self.kernel.levels) - 1:
            lines += [
                f"const int row = {number};",
                *(variable.declaration for variable in self.row_variables),
            ]
            lines += self.level(depth + 1)
            for variable in self.row_variables:
                name, index = variable.name, "[e]" if variable.length else ""
                each = f"for (int e = 0; e < {variable.length}; ++e) " if variable.length else ""
                lines.append(f"{each}{name}_rows[row]{index} = {name}{index};")
        else:
            lines.append(f"const int n = {f'row * {level.count} + ' if depth else ''}{number};")
            lines.append("const int h = (n + 1) * 2654435761u >> 12;")
            lines += [line for _, code in self.effects for line in code.body]
        return [*lines, "}"]

    def function(self, name: str, offloaded: bool) -> str:
        lines = [variable.declaration for variable in self.variables]
        lines += [self.rows_of(variable) for variable in self.row_variables]
        lines += [line for _, code in self.effects for line in code.setup]
        lines += [
            f"long {end}{depth}{index} = opaque({literal(value)});"
            for depth, level in enumerate(self.kernel.levels)
            for index, loop in enumerate(level.loops)
            for end, value in (("start", loop.start), ("bound", loop.bound))
            if loop.bounds == "argument"
        ]
        lines += self.level(0)
        lines += [
            f'{"compare" if offloaded else "keep"}("{result}", &{result}, sizeof {result});'
            for result in self.results()
        ]
        text, depth = [f"static void {name}(void) {{"], 1
        for line in lines:
            depth -= line == "}"
            if not line.startswith("omp "):
                text.append("  " * depth + line)
            elif offloaded:
                text.append("#pragma " + line)
            depth += line.endswith("{")
        return "\n".join([*text, "}\n"])


def write_program(kernels: list[Kernel]) -> str:
    parts = [PRELUDE]
    for index, kernel in enumerate(kernels):
        writer = KernelWriter(kernel, str(index))
        parts += [line for _, code in writer.effects for line in code.definitions]
        parts += [writer.function(f"offloaded{index}", True), writer.function(f"serial{index}", False)]
    table = ", ".join(f"{{serial{index}, offloaded{index}}}" for index in range(len(kernels)))
    parts.append(
        f"static const struct {{ void (*serial)(void), (*offloaded)(void); }} kernels[] = {{{table}}};\n"
    )
    return "\n".join([*parts, MAIN])

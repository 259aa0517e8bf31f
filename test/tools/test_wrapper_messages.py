"""What a build says about GPU code, with each clang."""

import shutil
import unittest

from harness import CC, CXX, ToolTest, needs_toolkit

MISSING = """#include <algorithm>
namespace solver { double flux(double, int); }
struct Cell { int key; bool operator<(const Cell &) const; };
int main(int argc, char **) {
  double x = argc;
  Cell cells[2] = {};
#pragma omp target map(x, cells)
  {
    x = solver::flux(x, 1);
    x += &std::max(cells[0], cells[1]) == cells;
    x += solver::flux(x, 2);
  }
  return x;
}
"""

SIMD = """
#pragma omp begin declare target device_type(nohost)
int next(int);
void walk(int *values, int n) {
#pragma omp simd
  for (int i = 0; i < n; ++i) values[i] = next(values[i]);
}
#pragma omp end declare target
"""


@needs_toolkit
class Messages(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.env |= {"FERRY_ARCH": "sm_90", "FERRY_CPU_IMAGE": "off"}
        self.clangs = list(filter(shutil.which, ("clang-19", "clang-22")))

    def test_a_missing_function_is_named_with_the_users_lines(self) -> None:
        self.write("missing.cpp", MISSING)
        for clang in self.clangs:
            for flags in (["-O2"], ["-O0", "-fno-offload-lto"]):
                with self.subTest(clang=clang, flags=flags):
                    errors = self.refuse(CXX, *flags, "missing.cpp", FERRY_CLANG=clang)
                    self.assertRegex(
                        errors,
                        r"missing.cpp:9: GPU code needs 'solver::flux\(double, int\)'.*\n.*cpp:11 needs it",
                    )
                    self.assertIn(
                        "missing.cpp:10: GPU code needs 'Cell::operator<(Cell const&) const'", errors
                    )
                    self.assertNotIn("_ZN6solver", errors)

    def test_simd_loops_give_no_warning(self) -> None:
        self.write("simd.c", SIMD)
        for clang in self.clangs:
            for flags in ([], ["-fno-offload-lto"]):
                result = self.attempt(CC, "-O2", *flags, "-c", "simd.c", FERRY_CLANG=clang)
                self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_the_passes_run_in_the_compilation_and_in_the_link(self) -> None:
        for clang in self.clangs:
            printing = {"FERRY_CLANG": clang, "FERRY_PRINT_IR": "on"}
            self.assertIn(
                "IR after ferry-drop-simd-hints", self.attempt(CC, "-c", "main.c", **printing).stderr
            )
            self.assertIn(
                "IR after ferry-attribute-to-user-lines", self.attempt(CC, "main.o", **printing).stderr
            )

    def test_any_file_name_reaches_the_simulators_messages(self) -> None:
        name = 'josé/a "b" \\c.c'
        self.write(name, "int main(void) {\n#pragma omp target\n  *(volatile int *)8 = 1;\n}\n")
        for clang in self.clangs:
            self.succeed(CC, "-O2", name, "-o", "trap", FERRY_CLANG=clang)
            self.assertIn(f"{name}:3: thread", self.attempt("./trap", FERRY_DEVICE="sim").stderr)


if __name__ == "__main__":
    unittest.main()

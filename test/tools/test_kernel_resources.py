"""What kernels take of the GPU, as --report-kernels gives it."""

import math
import re
import shutil
import unittest
from pathlib import Path

from harness import CC, CXX, ToolTest, needs_toolkit

KERNELS = """
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <omp.h>
#define POLYNOMIAL(check) \\
  _Pragma("omp target teams distribute parallel for") \\
  for (int i = 0; i < n; ++i) { \\
    double sum = 0, power = 1; \\
    for (int k = 0; k < n; ++k) sum += a[k] * (power *= a[i]) / (1 + b[k]); \\
    check; \\
    b[i] = sum; \\
  }
extern "C" void plain(int n, double *a, double *b) { POLYNOMIAL(); }
extern "C" void with_guard(int n, double *a, double *b) {
  POLYNOMIAL(if (sum < 0) { fprintf(stderr, "%d: %g\\n", i, sum); exit(1); } assert(sum < 1e9));
}
extern "C" void reducing(int n, double *a, double *b) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) schedule(dynamic)
  for (int i = 0; i < n; ++i) sum += a[i];
  *b = sum;
}
extern "C" void rows(int n, double *a, double *b) {
#pragma omp target teams distribute
  for (int row = 0; row < n; ++row) {
    double sum = 0;
    omp_set_num_threads(row + 1);
#pragma omp parallel for reduction(+ : sum) schedule(runtime)
    for (int i = 0; i < n; ++i) sum += a[row * n + i];
    b[row] = sum;
  }
}
extern "C" void concurrent(int n, double *a, double *) {
#pragma omp target
#pragma omp teams loop
  for (int i = 0; i < n; ++i) a[i] = i;
}
int main() {
  double a[1000], b[1000];
#pragma omp target data map(a)
  concurrent(1000, a, b);
}
"""

SHAPES = """
#include <omp.h>
void triad(int n, double *a, double *b, double *c) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; ++i) a[i] = b[i] + 3 * c[i];
}
void stencil(int n, float *to, float *from) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int y = 1; y < n - 1; ++y)
    for (int x = 1; x < n - 1; ++x)
      to[y * n + x] = from[y * n + x - 1] + from[y * n + x + 1] + from[y * n + x - n] + from[y * n + x + n];
}
double dot(int n, double *a, double *b) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; ++i) sum += a[i] * b[i];
  return sum;
}
void reverse(int teams, int *data) {
#pragma omp target teams num_teams(teams) thread_limit(256)
  {
    int tile[256];
#pragma omp parallel
    {
      const int own = omp_get_thread_num(), first = omp_get_team_num() * omp_get_num_threads();
      tile[own] = data[first + own];
#pragma omp barrier
      data[first + own] = tile[255 - own];
    }
  }
}
void rows(int n, double *a, double *x, double *y) {
#pragma omp target teams distribute
  for (int row = 0; row < n; ++row) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; ++i) sum += a[(long)row * n + i] * x[i];
    y[row] = sum;
  }
}
int main(void) {}
"""
MOST_REGISTERS = {"triad": 32, "stencil": 32, "dot": 32, "reverse": 16, "rows": 32}

SLOW = """\
static void split(int depth, int *a) {
#pragma omp parallel for
  for (int i = 0; i < depth; ++i) ++a[i];
  if (depth > 1) split(depth / 2, a), split(depth / 3, a);
}
void kernels(int *n, int *a) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < *n; ++i) a[i] = i;
#pragma omp target teams distribute parallel for schedule(dynamic)
  for (int i = 0; i < 1000; ++i) a[i] = i;
#pragma omp target
  split(*n, a);
}
int main(void) {}
"""


@needs_toolkit
class Resources(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.env |= {"FERRY_ARCH": "sm_90", "FERRY_CPU_IMAGE": "off"}

    def build(self, *command: str | Path, **env: str) -> str:
        """Returns the report."""
        result = self.attempt(*command, **env)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    def test_a_kernel_pays_only_for_what_it_uses(self) -> None:
        report = self.build(CXX, "-O2", "--report-kernels", self.write("a.cpp", KERNELS))
        registers, shared, _ = read_resources(report, "general")
        self.assertEqual((shared["plain"], shared["with_guard"], shared["concurrent"]), (0, 0, 0))
        self.assertLessEqual(max(shared["reducing"], shared["rows"]), 1024)
        # A thread gets its registers eight at a time.
        self.assertLessEqual(math.ceil(registers["with_guard"] / 8), math.ceil(registers["plain"] / 8))

        log = self.attempt("./a.out", FERRY_DEVICE="sim", LIBOMPTARGET_INFO="16").stderr
        self.assertRegex(log, r"500 blocks of 2 threads")

    def test_typical_kernels_have_nothing_left_of_the_runtime(self) -> None:
        for clang in filter(shutil.which, ("clang-19", "clang-22")):
            with self.subTest(clang):
                report = self.build(
                    CC, "-O3", "--report-kernels", self.write("a.c", SHAPES), FERRY_CLANG=clang
                )
                registers, shared, local = read_resources(report, "specialized")
                for name, most in MOST_REGISTERS.items():
                    self.assertLessEqual(registers[name], most, name)
                    self.assertEqual(local[name], 0, name)
                self.assertEqual((shared["triad"], shared["stencil"], shared["reverse"]), (0, 0, 1024))
                self.assertNotRegex(report, r"note: (?!.*the host waits)")

                program = (self.folder / "a.out").read_bytes()
                ptx = re.findall(rb"// Generated by LLVM[^\0]*", program)[0].decode()
                self.assertNotRegex(ptx, r"\bcall\b")
                stencil = re.findall(r"\.entry \w+_stencil_l\d+_specialized.*?\n}", ptx, re.DOTALL)[0]
                self.assertNotRegex(stencil, r"\b(div|rem)\.")

    def test_the_report_says_what_slows_a_kernel(self) -> None:
        self.write("slow é.c", SLOW)
        self.assertEqual(
            self.build(CC, "-O2", "--report-kernels", "-c", "slow é.c", "-o", "slow.o"),
            "ferry: note: slow é.c:11: the host waits for this kernel "
            "if its function is called from another file, or through a pointer\n",
        )
        self.assertRegex(
            self.build(CC, "-O2", "slow.o"),
            r"(?sm)^slow é.c:7: in 'kernels', for sm_90: SPMD mode\n"
            r".*preloaded: [^\n]*\n *with a 32-bit loop.*"
            r"\nslow é.c:9: .*for a schedule.*"
            r"\nslow é.c:11: [^\n]*generic mode.*unbounded local memory.*main thread",
        )

    def test_the_link_alone_can_ask_for_the_report(self) -> None:
        self.succeed(CC, "-O0", "-g0", "-c", "main.c")
        self.assertEqual(self.build(CC, "main.o"), "")
        self.assertRegex(self.build(CC, "main.o", "--report-kernels"), r"(?s)^line 6: in 'main'.*use -O2")
        self.assertIn("leave out", self.refuse(CC, "main.c", "--report-kernels", "--llvm-device-runtime"))


def read_resources(report: str, version: str) -> list[dict[str, int]]:
    """The registers, shared and local memory of that version, by the kernel's function."""
    found = re.findall(
        rf"in '(\w+)'.*\n(?:  .*\n)*?  {version}: (\d+) registers, (\d+) .*?, (\d+) bytes of local", report
    )
    return [{row[0]: int(row[column]) for row in found} for column in (1, 2, 3)]


if __name__ == "__main__":
    unittest.main()

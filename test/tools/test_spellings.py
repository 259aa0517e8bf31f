"""Each spelling of a nest gets a grid that covers the nest, and keeps its arrays off the heap."""

import re
import shutil
import unittest

from harness import CC, ToolTest, needs_toolkit

SPELLINGS = {
    "combined": ("target teams distribute parallel for collapse(2)", ""),
    "nested loop": ("target teams loop", "loop"),
    "inner simd": ("target teams distribute parallel for", "simd"),
    "inner region": ("target teams distribute", "parallel for"),
}
NEST = """
#pragma omp {outer} map(from : a[0 : n * n])
  for (int j = 0; j < n; ++j)
    {inner}
    for (int i = 0; i < n; ++i)
      a[j * n + i] = i - j;
"""
ARRAY = """
#pragma omp target teams distribute parallel for map(a[0 : n * n])
  for (int j = 0; j < n; ++j) {
    int column[n];
    for (int i = 0; i < n; ++i)
      column[i] = a[i * n + j];
    a[j] = column[j];
  }
"""
MAIN = "static int a[1 << 16];\nint main(int argc, char **argv) {{\n  int n = 255 + argc;\n{}\n}}\n"


@needs_toolkit
class Spellings(ToolTest):
    def launch(self, body, **env):
        self.write("main.c", MAIN.format(body))
        self.succeed(CC, "-O2", "--no-cpu-image", "--offload-arch=sm_90", "main.c", "-o", "main")
        result = self.attempt("./main", FERRY_DEVICE="sim", LIBOMPTARGET_INFO="16", **env)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    @unittest.skipUnless(shutil.which("clang-22"), "needs clang 22")
    def test_with_clang_22(self):
        self.env["FERRY_CLANG"] = "clang-22"
        self.test_the_inner_loop_has_threads_too()

    def test_the_inner_loop_has_threads_too(self):
        nests = [
            NEST.format(outer=outer, inner=f"#pragma omp {inner}" if inner else "")
            for outer, inner in SPELLINGS.values()
        ]
        grids = re.findall(r"(\d+) \w+ of (\d+) threads", self.launch("".join(nests)))
        self.assertEqual(len(grids), len(SPELLINGS))
        for name, (blocks, threads) in zip(SPELLINGS, grids, strict=True):
            self.assertGreaterEqual(int(blocks) * int(threads), 256 * 256 // 4, name)

    def test_an_array_of_run_time_size_needs_no_heap(self):
        # The 256 arrays have 256 KiB.
        self.assertIn("launching", self.launch(ARRAY, LIBOMPTARGET_HEAP_SIZE="512"))


if __name__ == "__main__":
    unittest.main()

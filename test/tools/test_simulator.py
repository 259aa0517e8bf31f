"""How programs get to the simulator, and its cache. The lit suite tests what they do there."""

import shutil
import unittest

from harness import BUILD_DIR, CC, FERRY, SOURCE_DIR, ToolTest, needs_toolkit

FORTRAN = """
program where
  use omp_lib
  logical :: on_host
  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  print '(a)', trim(merge('host  ', 'device', on_host))
end program
"""
LARGE_KERNELS = """
#define TEN(step) step step step step step step step step step step
#pragma omp begin declare target
int increment = 1;
__attribute__((noinline)) int next(int x) { return x + increment; }
#pragma omp end declare target
int main(int argc, char **argv) {
  int x = 0;
#pragma omp target map(x)
  x = next(x);
#pragma omp target map(x) if (argc > 1)
  { TEN(TEN(TEN(x = next(x) + increment; x = next(x);))) }
  return x != 3001;
}
"""


@needs_toolkit
class Simulator(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.env |= {"CUDA_VISIBLE_DEVICES": "-1", "FERRY_DEVICE": "sim"}

    def entries(self, folder: str) -> list[int]:
        return [path.stat().st_ino for path in (self.folder / folder).glob("llvmcache-*")]

    def test_it_runs_an_image_for_any_gpu(self) -> None:
        self.succeed(CC, "-O2", "--offload-arch=sm_75", "--no-cpu-image", "main.c", "-o", "main")
        result = self.attempt("./main")
        self.assertEqual((result.stdout, result.stderr), ("device\n", ""))

    def test_a_translation_is_kept_and_a_damaged_one_is_replaced(self) -> None:
        self.succeed(CC, "-O2", "--offload-arch=sm_90", "--no-cpu-image", "main.c", "-o", "main")
        self.succeed("./main")
        first = self.entries("cache/ferry")
        self.assertEqual(len(first), 1)
        self.succeed("./main")
        self.assertEqual(self.entries("cache/ferry"), first)

        (entry,) = (self.folder / "cache/ferry").glob("llvmcache-*")
        whole = entry.read_bytes()
        entry.write_bytes(whole[:1000])
        self.assertEqual(self.succeed("./main"), "device\n")
        self.assertEqual(len(entry.read_bytes()), len(whole))

        self.succeed("./main", FERRY_SIM_CACHE=f"'{self.folder}/my cache'")
        self.assertEqual(len(self.entries("my cache")), 1)
        for name, mode in (("open to all", 0o777), ("open to the group", 0o770)):
            (self.folder / name).mkdir()
            (self.folder / name).chmod(mode)
        for setting in ("OFF", "main.c", "open to all", "open to the group"):
            self.assertEqual(self.succeed("./main", FERRY_SIM_CACHE=setting), "device\n")
            self.assertEqual(self.entries(setting), [])

    def test_a_large_kernel_is_translated_when_it_is_first_launched(self) -> None:
        self.write("large.c", LARGE_KERNELS)
        self.succeed(CC, "-O1", "--offload-arch=sm_90", "--no-cpu-image", "large.c", "-o", "large")
        for arguments, translations in (((), 1), (("both",), 2)):
            self.succeed("./large", *arguments)
            self.assertEqual(len(self.entries("cache/ferry")), translations)

    def test_the_heat_example_is_correct_and_clean(self) -> None:
        self.succeed(CC, "-O2", "--offload-arch=sm_90", SOURCE_DIR / "examples/heat/heat.c", "-o", "heat")
        result = self.attempt(FERRY, "run", "--check", "./heat", "24")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, r"\Aferry: check: 0 errors, 0 warnings in .*\n\Z")
        self.assertRegex(result.stdout, "(?s)on the GPU.*: correct")

    @unittest.skipUnless(shutil.which("flang-22"), "needs flang 22")
    def test_fortran_uses_it_where_there_is_no_gpu_and_says_so(self) -> None:
        self.write("where.f90", FORTRAN)
        self.succeed(BUILD_DIR / "bin/ferry-fortran", "--offload-arch=sm_90", "where.f90", "-o", "where")
        result = self.attempt("./where", FERRY_DEVICE="auto")
        self.assertEqual(result.stdout, "device\n")
        self.assertRegex(
            result.stderr, r"^ferry: warning: running on the simulator, not on a GPU: .*NVIDIA.*\n$"
        )
        self.assertIn("will run on the simulator", self.attempt(FERRY, "doctor", "./where").stdout)
        self.assertEqual(self.succeed("./where", FERRY_DEVICE="gpu"), "host\n")

    def test_the_library_does_not_need_llvm(self) -> None:
        self.assertNotIn("LLVM", self.succeed("ldd", BUILD_DIR / "lib/libomptarget.so"))


if __name__ == "__main__":
    unittest.main()

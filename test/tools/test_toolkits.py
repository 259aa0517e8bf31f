"""The wrappers with each architecture that they offer, and with a toolkit that is older than Ferry's own."""

import re
import shutil
import unittest

from harness import BUILD_DIR, CC, SOURCE_DIR, ToolTest, needs_toolkit

CLANGS = list(filter(shutil.which, ("clang-19", "clang-22")))
FORTRAN = BUILD_DIR / "bin/ferry-fortran"
# utils/check puts the assembler and linker of CUDA 12.0 here.
OLD_TOOLS = SOURCE_DIR / ".deps/cuda-12.0/bin"
ORDERED = """
int flag;
int main(void) {
  int seen = 0;
#pragma omp target teams distribute parallel for reduction(+ : seen) map(flag)
  for (int i = 0; i < 100; ++i) {
#pragma omp atomic update release
    flag += 1;
#pragma omp flush acquire
    seen += 1;
  }
  return seen != 100 || flag != 100;
}
"""


@needs_toolkit
class Toolkits(ToolTest):
    def offered(self, *flags, **env):
        refusal = self.refuse(CC, "-c", "main.c", "--offload-arch=sm_1", *flags, **env)
        return re.findall(r"sm_\w+", refusal.partition(" have ")[2])

    def test_each_architecture_on_offer_builds(self):
        for clang in CLANGS:
            offered = self.offered(FERRY_CLANG=clang)
            self.assertIn("sm_90a", offered)
            self.succeed(CC, "-O1", "main.c", f"--offload-arch={','.join(offered)}", FERRY_CLANG=clang)
            self.assertEqual(self.images("a.out"), sorted([*offered, "x86-64"]))

    @unittest.skipUnless((BUILD_DIR / "lib/ferry/22/fortran.so").exists(), "needs flang")
    def test_fortran_builds_for_the_newest_architectures(self):
        self.write(
            "a.f90", "integer :: n\n!$omp target map(from: n)\nn = 1\n!$omp end target\nprint *, n\nend\n"
        )
        for architecture in {"sm_90a", "sm_110"} & set(self.offered(FERRY_CLANG="clang-22")):
            self.succeed(FORTRAN, "a.f90", f"--offload-arch={architecture}")
            self.assertEqual(self.images("a.out"), [architecture])

    @unittest.skipUnless(OLD_TOOLS.exists(), "needs CUDA 12.0's assembler")
    def test_an_older_toolkit_has_its_own_architectures_and_takes_the_ptx(self):
        toolkit = self.folder / "toolkit"
        self.write("toolkit/include/cuda.h", "#define CUDA_VERSION 12000\n")
        own = re.search(r"CUDA toolkit: (.*) \(", self.succeed(CC, "--print-offload-config"))[1]
        (toolkit / "nvvm").symlink_to(f"{own}/nvvm")
        (toolkit / "bin").symlink_to(OLD_TOOLS)
        self.write("main.c", ORDERED)
        for clang in CLANGS:
            offered = self.offered(f"--cuda-path={toolkit}", FERRY_CLANG=clang)
            self.assertEqual((offered[0], offered[-1]), ("sm_70", "sm_90a"))
            self.succeed(
                CC, "-O2", "main.c", f"--cuda-path={toolkit}", "--offload-arch=sm_70,sm_90", FERRY_CLANG=clang
            )
            self.succeed("./a.out", FERRY_DEVICE="sim")


if __name__ == "__main__":
    unittest.main()

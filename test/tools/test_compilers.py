"""Every supported compiler builds and links for Ampere and Hopper."""

import shutil
import unittest

from harness import BUILD_DIR, CC, SOURCE_DIR, ToolTest, needs_toolkit

ARCHS = "--offload-arch=sm_80,sm_90"


@needs_toolkit
class Compilers(ToolTest):
    def check_clang(self, clang: str) -> None:
        for flags in (["-O3"], ["-O0", "-g"], ["-O2", "-fno-offload-lto"]):
            with self.subTest(flags):
                self.succeed(
                    CC, ARCHS, *flags, SOURCE_DIR / "examples/heat/heat.c", "-o", "heat", FERRY_CLANG=clang
                )
                self.assertEqual(self.images("heat"), ["sm_80", "sm_90", "x86-64"])
                self.assertIn(b"__ferry_device_runtime_", (self.folder / "heat").read_bytes())
                self.assertIn(": correct\n", self.run_program("heat", "32"))
        self.succeed(CC, ARCHS, "-c", SOURCE_DIR / "examples/heat/heat.c", FERRY_CLANG=clang)
        self.succeed(CC, ARCHS, "-fno-offload-lto", "heat.o", "-o", "mixed", FERRY_CLANG=clang)
        self.assertIn(": correct\n", self.run_program("mixed", "32"))

    @unittest.skipUnless(shutil.which("clang-19"), "needs clang 19")
    def test_clang_19(self) -> None:
        self.check_clang("clang-19")

    @unittest.skipUnless(shutil.which("clang-22"), "needs clang 22")
    def test_clang_22(self) -> None:
        self.check_clang("clang-22")

    @unittest.skipUnless(shutil.which("flang-22"), "needs flang 22")
    def test_flang_22(self) -> None:
        source = SOURCE_DIR / "examples/fortran/jacobi.f90"
        self.succeed(BUILD_DIR / "bin/ferry-fortran", ARCHS, "-O2", source, "-o", "jacobi")
        self.assertEqual(self.images("jacobi"), ["sm_80", "sm_90"])
        self.assert_binds_to_ferry("jacobi")
        self.assertIn(
            "centre is 0.2497, computed on the host", self.succeed("./jacobi", OMP_TARGET_OFFLOAD="disabled")
        )

    def test_a_missing_compiler_is_named(self) -> None:
        self.assertIn("no compiler 'clang-2'", self.refuse(CC, "main.c", FERRY_CLANG="clang-2"))


if __name__ == "__main__":
    unittest.main()

"""`ferry doctor`, with no GPU and with the stand-in for the driver."""

import unittest

from harness import BUILD_DIR, CC, FERRY, ToolTest, needs_toolkit

STAND_IN = {"LD_LIBRARY_PATH": str(BUILD_DIR / "test/fake_cuda/driver")}


class Doctor(ToolTest):
    def test_without_a_gpu_it_gives_the_fix_and_tries_the_cpu_device(self) -> None:
        result = self.attempt(FERRY, "doctor", CUDA_VISIBLE_DEVICES="", FERRY_ARCH="sm_90")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(
            result.stdout, r"(?s)ok +compiler.*FAILED +driver[^\n]*\n +fix: .*ran on the CPU device"
        )

    @needs_toolkit
    def test_without_a_compiler_it_still_runs_a_kernel(self) -> None:
        report = self.attempt(FERRY, "doctor", FERRY_CLANG="clang-2", **STAND_IN).stdout
        self.assertRegex(
            report,
            r"(?s)FAILED +compiler.*'clang-2'.*utils/quickstart.*ok +GPU +Stand-in 0 \(sm_90\) ran a kernel",
        )

    @needs_toolkit
    def test_it_compares_the_driver_with_the_toolkit(self) -> None:
        self.assertRegex(self.attempt(FERRY, "doctor", **STAND_IN).stdout, r"ok +versions")
        self.assertRegex(
            self.attempt(FERRY, "doctor", FAKE_CUDA_VERSION="11080", **STAND_IN).stdout,
            r"slow +versions +the toolkit is CUDA 1\d, and the driver is for CUDA 11.*\n +fix: ",
        )
        report = self.attempt(FERRY, "doctor", FAKE_CUDA_VERSION="11040", **STAND_IN).stdout
        self.assertRegex(report, r"FAILED +driver.*too old.*\n +fix: update")

    @needs_toolkit
    def test_it_says_where_a_binary_will_run(self) -> None:
        self.succeed(CC, "--offload-arch=sm_80", "main.c", "-o", "main")
        report = self.succeed(FERRY, "doctor", "main", FAKE_CUDA_DEVICES="75", **STAND_IN)
        self.assertIn("sm_80: does not run here, as the GPU is sm_75", report)
        self.assertIn("will run on the CPU device.\nfix: build it with --offload-arch=sm_75", report)
        self.assertIn(
            "will run on the GPU", self.succeed(FERRY, "doctor", "main", FAKE_CUDA_DEVICES="86", **STAND_IN)
        )

    def test_other_files_are_named(self) -> None:
        self.assertIn("holds 0 images", self.attempt(FERRY, "doctor", "sh").stdout)
        self.assertIn("'main.c': it is not an executable", self.refuse(FERRY, "doctor", "main.c"))
        self.assertIn("cannot read 'absent'", self.refuse(FERRY, "doctor", "absent"))
        (self.folder / "cut").write_bytes(FERRY.read_bytes()[:5000])
        self.assertIn("'cut': the ELF image is truncated", self.refuse(FERRY, "doctor", "cut"))


if __name__ == "__main__":
    unittest.main()

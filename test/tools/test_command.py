"""The `ferry` command."""

import shutil
import unittest
from pathlib import Path

from harness import BUILD_DIR, CC, FERRY, ToolTest, needs_toolkit


class Command(ToolTest):
    def test_help_and_version(self) -> None:
        self.assertRegex(self.succeed(FERRY, "--help"), r"\n +info +Show")
        self.assertRegex(self.succeed(FERRY, "--version"), r"^ferry \d+\.\d+\.\d+\n$")

    def test_a_missing_or_misspelt_subcommand_is_refused(self) -> None:
        self.assertIn("Usage: ferry", self.refuse(FERRY))
        self.assertIn("inof", self.refuse(FERRY, "inof"))

    def test_info_says_why_there_is_no_gpu(self) -> None:
        self.assertRegex(self.succeed(FERRY, "info", CUDA_VISIBLE_DEVICES=""), r"\nGPU\n  none: \S")

    def test_info_lists_each_cpu_device(self) -> None:
        report = self.succeed(FERRY, "info", FERRY_CPU_DEVICES="3")
        self.assertRegex(report, r"device 2: .*x86-64")
        self.assertNotRegex(report, r"device 3: .*x86-64")

    def test_info_marks_changed_settings_and_names_bad_ones(self) -> None:
        result = self.attempt(FERRY, "info", FERRY_CPU_DEVICES="2", FERRY_DEVICE="tpu")
        self.assertRegex(result.stdout, r"\n\* FERRY_CPU_DEVICES +2\n")
        self.assertRegex(result.stdout, r"\n  FERRY_DEVICE +auto\n")
        self.assertIn("FERRY_DEVICE='tpu'", result.stderr)

    def test_info_shows_the_compiler_from_any_folder(self) -> None:
        self.assertIn(f"library: {BUILD_DIR}/lib\n", self.succeed(FERRY, "info"))
        home = self.folder / "Bob's tools/bin"
        home.mkdir(parents=True)
        shutil.copy(FERRY, home)
        shutil.copy(CC, home)
        (home.parent / "lib").symlink_to(BUILD_DIR / "lib")
        self.assertRegex(self.succeed(home / "ferry", "info"), r"clang: /\S+ \(\d+\.")

    def test_the_manual_holds_the_table_of_settings(self) -> None:
        table = self.succeed(FERRY, "settings")
        self.assertIn("| `FERRY_STAGING_SIZE` | 128 MiB |", table)
        self.assertIn(table, (Path(__file__).parents[2] / "docs/settings.md").read_text())

    @needs_toolkit
    def test_info_shows_what_the_wrappers_would_build(self) -> None:
        self.assertIn("GPU image: sm_86 (FERRY_ARCH)", self.succeed(FERRY, "info", FERRY_ARCH="sm_86"))
        result = self.attempt(FERRY, "info", FERRY_ARCH="sm_1")
        self.assertEqual(result.returncode, 1)
        self.assertIn("cannot build for 'sm_1'", result.stdout)


if __name__ == "__main__":
    unittest.main()

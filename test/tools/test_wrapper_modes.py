"""The compiler wrappers in each role that a build gives a compiler."""

import os
import shutil
import unittest

from harness import BUILD_DIR, CC, CXX, PROJECT, ToolTest, needs_toolkit

# Strings and standard templates on the device are what upsets ptxas under -g.
DEVICE_LIBRARY_CALLS = """
#include <cassert>
#include <complex>
#include <cstdio>
int main() {
  double length = 0;
#pragma omp target map(from : length)
  {
    length = std::abs(std::complex<double>(3, 4));
    assert(length > 0);
    printf("length ");
  }
  printf("%g\\n", length);
}
"""

WIDE_ATOMIC = """
#include <stdio.h>
int main(void) {
  _Complex double sum = 0;
#pragma omp target parallel for map(sum)
  for (int i = 0; i < 10; ++i) {
#pragma omp atomic
    sum += i;
  }
  printf("%g\\n", __real__ sum);
}
"""


class Modes(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.env["FERRY_ARCH"] = "sm_90"

    def test_questions_about_the_compiler_link_nothing(self) -> None:
        self.assertIn("clang version", self.succeed(CC, "--version"))
        verbose = self.attempt(CXX, "-v")
        self.assertEqual(verbose.returncode, 0, verbose.stderr)
        self.assertIn("clang version", verbose.stderr)
        self.assertIn("no input files", self.refuse(CC, "-O2"))
        self.assertFalse((self.folder / "a.out").exists())

    def test_steps_short_of_linking_are_clean_under_werror(self) -> None:
        self.assertEqual(self.succeed(CC, "-Werror", "-E", "main.c").count("int main"), 1)
        self.assertEqual(self.succeed(CC, "-Werror", "-MM", "main.c"), "main.o: main.c\n")
        self.assertIn("__tgt_target_kernel", self.succeed(CC, "-Werror", "-S", "main.c", "-o", "-"))
        self.succeed(CC, "-Werror", "-fcf-protection", "-MMD", "-c", "main.c")
        self.assertEqual((self.folder / "main.d").read_text(), "main.o: main.c\n")

    def test_the_users_own_warnings_still_count(self) -> None:
        self.assertIn("-lm: 'linker' input unused", self.refuse(CC, "-Werror", "-E", "main.c", "-lm"))

    def test_openmp_can_be_switched_off(self) -> None:
        self.assertIn("_OPENMP", self.succeed(CC, "-dM", "-E", "main.c"))
        self.assertNotIn("define _OPENMP ", self.succeed(CC, "-fno-openmp", "-dM", "-E", "main.c"))

    @needs_toolkit
    def test_cxx_builds_for_debugging_and_with_lto(self) -> None:
        self.write("calls.cpp", DEVICE_LIBRARY_CALLS)
        for flags in (["-O0", "-g"], ["-g", "-foffload-lto"]):
            with self.subTest(flags):
                self.succeed(CXX, "-Werror", *flags, "calls.cpp", "-o", "calls")
                self.assertIn("sm_90", self.images("calls"))
                self.assertEqual(self.run_program("calls"), "length 5\n")

    def test_wide_atomics_need_no_library_flag(self) -> None:
        self.write("atomic.c", WIDE_ATOMIC)
        self.succeed(CC, "--no-gpu-image", "atomic.c", "-o", "atomic")
        self.assertEqual(self.run_program("atomic"), "45\n")

    def test_objects_for_different_processors_link_together(self) -> None:
        self.succeed(CC, "--no-gpu-image", "-march=native", "-c", PROJECT / "length.c")
        self.succeed(CC, "--no-gpu-image", "main.c", "length.o", "-o", "main")
        self.assertEqual(self.images("main"), ["x86-64"])

    def test_ferry_wins_over_llvms_folder(self) -> None:
        llvm = os.environ["LLVM_BIN"] + "/../lib"
        self.succeed(CC, "--no-gpu-image", f"-L{llvm}", f"-Wl,-rpath,{llvm}", "main.c", "-o", "main")
        self.assert_binds_to_ferry("main")

    def test_a_wrapper_finds_its_library_through_links_and_spaces(self) -> None:
        home = self.folder / "moved, with spaces"
        (home / "bin").mkdir(parents=True)
        shutil.copy(CC, home / "bin")
        (self.folder / "cc").symlink_to(home / "bin/ferry-cc")
        (self.folder / "main.c").rename(self.folder / "my main.c")
        self.assertIn(f"{home}/lib/ferry is missing", self.refuse("./cc", "my main.c"))

        (home / "lib").symlink_to(BUILD_DIR / "lib")
        self.succeed("./cc", "my main.c", "-o", "my main")
        self.assertIn(f"[{home}/lib:", self.succeed("readelf", "--dynamic", "my main"))
        self.assertEqual(self.run_program("my main"), "device\n")

    def test_a_response_file_may_hold_the_whole_command(self) -> None:
        self.write("compile.rsp", '-Werror -c main.c -o "my main.o"')
        self.write("link.rsp", "my\\ main.o\n-o main\n")
        self.succeed(CC, "--no-gpu-image", "@compile.rsp")
        self.succeed(CC, "--no-gpu-image", "@link.rsp")
        self.assert_binds_to_ferry("main")

    def test_response_files_are_read_as_clang_reads_them(self) -> None:
        self.write("text.c", "GREETING NAME\n")
        text = '--no-gpu-image\r\n"-DGREETING=\\"it\'s $HOME `id`\\""\r\n\'-DNAME=a b\'\t-E -P\r\ntext.c\r\n'
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            (self.folder / "all.rsp").write_bytes(text.encode(encoding))
            self.assertEqual(self.succeed(CC, "@all.rsp").strip(), '"it\'s $HOME `id`" a b', encoding)

    def test_a_response_file_may_be_longer_than_a_command_line(self) -> None:
        self.write("text.c", "LAST\n")
        self.write(
            "long.rsp", " ".join(f"-DM{n}={'x' * 1000}" for n in range(4000)) + ' --no-gpu-image "-DLAST=a b"'
        )
        self.assertEqual(self.succeed(CC, "@long.rsp", "-fsyntax-only", "main.c"), "")
        self.assertEqual(self.succeed(CC, "@long.rsp", "-E", "-P", "text.c").strip(), "a b")

    def test_bad_response_files_are_named(self) -> None:
        self.write("loop.rsp", "@loop.rsp")
        self.assertIn("'loop.rsp' includes itself", self.refuse(CC, "@loop.rsp"))
        self.assertIn("absent.rsp", self.refuse(CC, "@absent.rsp"))


if __name__ == "__main__":
    unittest.main()

"""What a link may be given: instrumented objects, repeated archives, and objects of two compilers."""

import shutil
import unittest

from harness import CC, ToolTest, needs_toolkit

LIBRARY = """
int gain = 7;
#pragma omp declare target(gain)
int amplify(int signal) {
#pragma omp target map(signal)
  signal *= gain;
  return signal;
}
"""

USER = """
int amplify(int);
static int entries;
__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *f, void *s) { ++entries; }
__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void *f, void *s) {}
int main(int argc, char **argv) { return amplify(9) != 63 || (argc > 1 && entries == 0); }
"""

needs_both = unittest.skipUnless(shutil.which("clang-19") and shutil.which("clang-22"), "needs both clangs")


@needs_toolkit
class Links(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.env["FERRY_ARCH"] = "sm_90"
        self.write("library.c", LIBRARY)
        self.write("user.c", USER)

    def test_instrumentation_stays_on_the_host(self) -> None:
        self.succeed(
            CC, "-finstrument-functions", "--coverage", "-fstack-protector-all", "library.c", "user.c"
        )
        self.succeed("./a.out", "counts", FERRY_DEVICE="sim")
        self.assertTrue(list(self.folder.glob("*library.gcda")))

    @needs_both
    def test_an_archive_may_repeat(self) -> None:
        self.env["FERRY_CLANG"] = "clang-22"
        self.succeed(CC, "-c", "library.c")
        self.succeed("ar", "rcs", "libgain.a", "library.o")
        self.succeed(CC, "libgain.a", "user.c", "./libgain.a", "-L.", "-lgain")
        self.run_program("a.out")

    @needs_both
    def test_objects_of_both_versions_link_together(self) -> None:
        for compiling, linking in (("19", "22"), ("22", "19")):
            self.succeed(CC, "-O2", "-c", "library.c", FERRY_CLANG="clang-" + compiling)
            self.succeed(CC, "-O2", "-c", "user.c", FERRY_CLANG="clang-" + linking)
            self.assertEqual(
                self.attempt(CC, "user.o", "library.o", FERRY_CLANG="clang-" + linking).stderr, ""
            )
            for device in ("cpu", "sim"):
                self.succeed("./a.out", FERRY_DEVICE=device, OMP_TARGET_OFFLOAD="mandatory")

    def test_a_probe_for_a_function_gets_a_true_answer(self) -> None:
        self.write(
            "probe.c", "char CHECK_FUNCTION_EXISTS(void);\nint main(void) { return CHECK_FUNCTION_EXISTS(); }"
        )
        self.assertIn("erf", self.refuse(CC, "-w", "-DCHECK_FUNCTION_EXISTS=erf", "probe.c"))
        self.succeed(CC, "-w", "-DCHECK_FUNCTION_EXISTS=__isnan", "probe.c", "-lm")


if __name__ == "__main__":
    unittest.main()

"""The heat example, built as the manual says."""

import unittest

from harness import CC, SOURCE_DIR, ToolTest


class Heat(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        source = SOURCE_DIR / "examples/heat/heat.c"
        self.succeed(CC, "-O2", "-Wall", "-Wextra", "-Werror", source, "-o", "heat", FERRY_ARCH="sm_90")

    def test_it_is_correct_and_says_where_it_ran(self) -> None:
        self.assertRegex(
            self.run_program("heat", "48"), r"(?s)48 x 48 plate on the CPU device\n.*: correct\n"
        )
        on_host = self.succeed("./heat", "48", OMP_TARGET_OFFLOAD="disabled")
        self.assertRegex(on_host, r"(?s)on the host\n.*: correct\n")

    def test_the_checker_has_nothing_to_say(self) -> None:
        result = self.attempt("./heat", "24", FERRY_DEVICE="cpu", FERRY_CHECK="on")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, r"\Aferry: check: 0 errors, 0 warnings in .*\n\Z")

    def test_it_refuses_a_bad_size(self) -> None:
        for size in ("3", "64x", "99999999999"):
            self.assertIn("a whole number from 16", self.refuse("./heat", size))


if __name__ == "__main__":
    unittest.main()

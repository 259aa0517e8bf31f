"""`ferry run`, on programs that plain clang has built."""

import json
import signal
import unittest

from harness import CC, FERRY, LLVM_BIN, PLAIN_CLANG, SOURCE_DIR, ToolTest


class Run(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.env["FERRY_DEVICE"] = "cpu"

    def build_plainly(self, *flags: str) -> None:
        self.succeed(*PLAIN_CLANG, *flags, "main.c", "-o", "main")

    def test_arguments_and_status_pass_through(self) -> None:
        script = ["sh", "-c", 'printf "%s|" "$@"; exit 5', "sh", "--check", "--", "a b", "", "[x,y]"]
        for dashes in (["--"], []):
            result = self.attempt(FERRY, "run", *dashes, *script)
            self.assertEqual((result.returncode, result.stdout), (5, "--check|--|a b||[x,y]|"))
        self.assertEqual(self.attempt(FERRY, "run", "--", "sh", "-c", "kill $$").returncode, -signal.SIGTERM)

    def test_mistakes_are_named(self) -> None:
        self.assertIn("needs a program", self.refuse(FERRY, "run", "--profile"))
        self.assertIn("no option --profil", self.refuse(FERRY, "run", "--profil", "--", "true"))
        self.assertIn(
            "no folder 'absent'", self.refuse(FERRY, "run", "--trace", "absent/t.json", "--", "true")
        )
        result = self.attempt(FERRY, "run", "--", "no-such-program")
        self.assertEqual(result.returncode, 127)
        self.assertIn("cannot run 'no-such-program'", result.stderr)

    def test_a_program_without_names_is_profiled_by_function(self) -> None:
        for flags in ([], [f"-Wl,--disable-new-dtags,-rpath,{LLVM_BIN}/../lib"]):
            self.build_plainly(*flags)
            result = self.attempt(FERRY, "run", "--profile", "./main")
            self.assertEqual((result.returncode, result.stdout), (0, "device\n"))
            self.assertIn("% main, line 6: target\n", result.stderr)

    def test_an_error_without_names_says_which_flag_adds_them(self) -> None:
        self.write("main.c", "int main(void) { int x;\n#pragma omp target update to(present : x)\n}")
        self.build_plainly("-fopenmp-version=51")
        self.assertIn("-gline-tables-only", self.attempt(FERRY, "run", "--", "./main").stderr)

    def test_ranks_get_files_of_their_own(self) -> None:
        self.build_plainly()
        files = ["--trace", "trace.json", "--profile-json", "p-%r-100%%.json"]
        self.succeed(FERRY, "run", *files, "--", "./main", PMI_RANK="3", PMI_SIZE="4")
        self.assertTrue(json.loads((self.folder / "trace.rank3.json").read_text())["traceEvents"])
        self.assertEqual(json.loads((self.folder / "p-3-100%.json").read_text())["rank"], 3)

    def test_the_profile_of_the_naive_solver_points_at_its_sweep(self) -> None:
        source = SOURCE_DIR / "examples/profile/naive.c"
        self.write("naive.c", source.read_text().replace("1 << 22", "1 << 18"))
        self.succeed(CC, "--no-gpu-image", "-O2", "naive.c", "-o", "naive")
        report = self.attempt(FERRY, "run", "--profile", "--profile-json", "p.json", "--", "./naive").stderr
        self.assertLessEqual(max(map(len, report.splitlines())), 80)
        advice = json.loads((self.folder / "p.json").read_text())["advice"]
        self.assertEqual(max(advice, key=lambda one: one["saving"]["bytes"])["place"], "naive.c:12")

        self.succeed(CC, "--no-gpu-image", "-O2", "-DMAP_ONCE", "naive.c", "-o", "fixed")
        self.assertIn(
            "No needless copies", self.attempt(FERRY, "run", "--profile=content", "--", "./fixed").stderr
        )
        for program in ("./naive", "./fixed"):
            result = self.attempt(FERRY, "run", "--check", "--", program)
            self.assertEqual(result.returncode, 0)
            self.assertRegex(result.stderr, r"\Aferry: check: 0 errors, 0 warnings in .*\n\Z")


if __name__ == "__main__":
    unittest.main()

"""C that is valid, but does not do what its author expects, gets a warning."""

import shutil
import unittest

from harness import CC, ToolTest

LOOP = "for (int i = 0; i < 9; ++i) {\nt = i;\nsum += t;\n}\n"


class Traps(ToolTest):
    def list_warnings(self, body):
        self.write("trap.c", f"int f(void) {{\nint sum = 0, t = 0;\n{body}}}\n")
        outputs = set()
        for clang in filter(shutil.which, ("clang-19", "clang-22")):
            result = self.attempt(CC, "--no-gpu-image", "-Werror", "-c", "trap.c", FERRY_CLANG=clang)
            self.assertEqual(result.returncode, 0, result.stderr)
            outputs.add(tuple(line for line in result.stderr.splitlines() if "warning:" in line))
        (warnings,) = outputs
        return warnings

    def test_a_lost_result(self):
        for directives, change in (
            (
                "#pragma omp target\n#pragma omp teams distribute parallel for reduction(+ : sum)\n",
                "reduction into",
            ),
            ("#pragma omp target\n", "assignment to"),
        ):
            (warning,) = self.list_warnings(directives + LOOP + "t = 1;\nreturn sum + t;\n")
            self.assertRegex(warning, f"trap.c:3:1: warning: .*{change} 'sum' is lost.*map.tofrom: sum")

    def test_a_result_that_a_clause_names_or_nobody_reads(self):
        for clause, result in (("map(sum)", "sum"), ("firstprivate(sum)", "sum"), ("", "0")):
            self.assertEqual(self.list_warnings(f"#pragma omp target {clause}\n{LOOP}return {result};\n"), ())

    def test_openacc_alone(self):
        loops = f"#pragma acc kernels\n{LOOP}" * 2
        (warning,) = self.list_warnings(loops + "return sum;\n")
        self.assertIn("trap.c:3:1: warning: OpenACC directives are ignored", warning)
        self.assertEqual(self.list_warnings(loops + "#pragma omp target\n{}\nreturn sum;\n"), ())


if __name__ == "__main__":
    unittest.main()

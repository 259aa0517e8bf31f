"""Each pass has one name: its function's, its file's, and that of a test which runs it."""

import re
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parent
PASSES = TESTS.parents[1] / "compiler/passes"
LISTED = dict(
    (name, kind)
    for kind, name in re.findall(
        r"\{FERRY_(REQUIRED|OPTIONAL)\((\w+)\)", (PASSES / "pipeline.cpp").read_text()
    )
)
# A file with a header of its own is a part that passes use.
FILES = {file.stem: file for file in PASSES.glob("*/*.cpp") if not file.with_suffix(".h").exists()}


class Layout(unittest.TestCase):
    def test_the_pipeline_lists_each_file(self):
        self.assertIn("lower_reductions", LISTED)
        self.assertEqual(sorted(LISTED), sorted(FILES))

    def test_each_pass_has_its_test(self):
        for name, file in FILES.items():
            with self.subTest(name):
                self.assertIn(f"bool {name}(llvm::Module &", file.read_text())
                test = TESTS / file.parent.name / f"{name}.ll"
                self.assertRegex(test.read_text(), "RUN: .*ferry-" + name.replace("_", "-"))

    def test_the_optional_passes_are_those_of_optimize(self):
        self.assertEqual(
            {name for name, kind in LISTED.items() if kind == "OPTIONAL"},
            {name for name, file in FILES.items() if file.parent.name == "optimize"},
        )


if __name__ == "__main__":
    unittest.main()

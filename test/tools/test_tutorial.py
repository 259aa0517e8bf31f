"""Follows docs/tutorial.md: makes its edits, runs its commands, and finds the lines that it shows."""

import re
import shutil
import unittest

from harness import BUILD_DIR, SOURCE_DIR, ToolTest, needs_toolkit

PAGE = (SOURCE_DIR / "docs/tutorial.md").read_text()
BLOCKS = re.findall(r"^```(diff|console)\n(.*?)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def without_spacing(line: str) -> str:
    return " ".join(line.split())


@needs_toolkit
class Tutorial(ToolTest):
    def edit(self, name: str, diff: str) -> None:
        text = (self.folder / name).read_text()
        for hunk in diff.split("@@\n"):
            lines = hunk.splitlines(keepends=True)
            before = "".join(line[1:] for line in lines if line[0] != "+")
            after = "".join(line[1:] for line in lines if line[0] != "-")
            self.assertEqual(text.count(before), 1, before)
            text = text.replace(before, after)
        self.write(name, text)

    def expect(self, command: str, shown: str) -> None:
        """Three dots stand for any text."""
        path = f"{BUILD_DIR}/bin:{self.env['PATH']}"
        result = self.attempt("sh", "-c", command, PATH=path, FERRY_DEVICE="sim")
        output = result.stdout + result.stderr
        self.assertEqual(result.returncode, 1 if "ferry: error" in shown else 0, output)
        lines = [without_spacing(line) for line in output.splitlines()]
        for line in shown.splitlines():
            pattern = ".*".join(map(re.escape, without_spacing(line).split("...")))
            self.assertTrue(any(re.fullmatch(pattern, found) for found in lines), f"{line}\n\n{output}")

    def follow(self, name: str) -> None:
        shutil.copy(SOURCE_DIR / "examples/tutorial" / name, self.folder)
        steps = [(kind, head, body) for kind, head, body in BLOCKS if name in head.split()]
        self.assertEqual(len(steps), 9)
        for kind, head, body in steps:
            if kind == "diff":
                self.edit(name, body)
            else:
                self.expect(head.removeprefix("$ "), body)

    def test_in_c(self) -> None:
        self.follow("plate.c")

    @unittest.skipUnless((BUILD_DIR / "lib/ferry/22/fortran.so").exists(), "needs flang")
    def test_in_fortran(self) -> None:
        self.follow("plate.f90")


if __name__ == "__main__":
    unittest.main()

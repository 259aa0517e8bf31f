"""The manual's links lead somewhere, and its reference is what the commands say."""

import re
import unittest
from pathlib import Path

from harness import BUILD_DIR, SOURCE_DIR, ToolTest

PAGES = [*SOURCE_DIR.glob("*.md"), *SOURCE_DIR.glob("docs/*.md")]


def prose_of(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page: Path) -> list[str]:
    titles = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


class Manual(ToolTest):
    def test_each_link_has_its_file_and_heading(self) -> None:
        for page in PAGES:
            for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose_of(page)):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_readme_lists_each_page(self) -> None:
        readme = (SOURCE_DIR / "README.md").read_text()
        for page in SOURCE_DIR.glob("docs/*.md"):
            self.assertIn(f"(docs/{page.name})", readme)

    @unittest.skipUnless((BUILD_DIR / "lib/ferry/22/fortran.so").exists(), "needs flang")
    def test_the_reference_is_up_to_date(self) -> None:
        """Versions of CLI11 differ in their spacing."""
        made = self.succeed(SOURCE_DIR / "utils/reference", "--build-dir", BUILD_DIR)
        self.assertEqual(made.split(), (SOURCE_DIR / "docs/reference.md").read_text().split())


if __name__ == "__main__":
    unittest.main()

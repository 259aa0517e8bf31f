"""Strided updates in objects that plain clang has compiled."""

import signal
import unittest

from harness import FERRY, PLAIN_CLANG, ToolTest

# An array's type and extents, an update of it, and the elements that the update names.
CERTAIN = [
    ("int", "[4][6]", "from(a[0:2:2][1:2:2]) nowait", [1, 3, 13, 15]),
    ("char", "[4][5][2]", "from(a[1:3][0:1][0:two])", [10, 11, 20, 21, 30, 31]),
    ("char", "[4][5][2]", "from(a[1:2][0:1][0:1]) nowait", [10, 20]),
    ("double", "[3][4][5][2]", "from(a[0:2][1:1][0:1][0:two])", [10, 11, 50, 51]),
    ("int", "[12][8]", "from(a[2:2:2][1:1])", [17, 33]),
    ("int", "[12][8]", "from(a[one ? 4 : 6 : 2][1:1])", [33, 41]),
]
AMBIGUOUS = [
    ("int", "[12][8]", "from(a[2:2:one][1:1])", [17, 25]),
    ("int", "[2][3][4]", "from(a[one - 1][1:2][1:1])", [5, 9]),
]

WITHOUT_STARTS = [("int", "[4][6]", "from(a[0:2:2][1:2]) nowait", [1, 2, 13, 14])]


def program(cases):
    """Its argument chooses a case. It makes that update twice, and prints which elements have come."""
    text = "#include <stdio.h>\n#include <string.h>\nvolatile int one = 1, two = 2;\n"
    text += "int main(int argc, char **argv) {\n"
    for number, (kind, extents, update, _) in enumerate(cases):
        text += f"""if (argv[1][0] == '{number}') {{
            {kind} a{extents};
            memset(a, 1, sizeof a);
            #pragma omp target enter data map(to : a)
            memset(a, 0, sizeof a);
            for (int round = 0; round < 2; ++round) {{
              #pragma omp target update {update}
              #pragma omp taskwait
            }}
            for (int i = 0; i < sizeof a / sizeof({kind}); ++i)
              if ((({kind} *)a)[i] != 0) printf("%d ", i);
          }}\n"""
    return text + "#pragma omp target\n{}\n}\n"


class StrideRecords(ToolTest):
    def update(self, number):
        return self.attempt(FERRY, "run", "--", "./main", str(number), FERRY_DEVICE="cpu")

    def assert_right(self, cases):
        for number, (*_, update, elements) in enumerate(cases):
            result = self.update(number)
            moved = list(map(int, result.stdout.split()))
            self.assertEqual((result.returncode, moved), (0, elements), f"{update}\n{result.stderr}")
            self.assertEqual(result.stderr, "")

    def assert_refused(self, number, text):
        result = self.update(number)
        self.assertEqual((result.returncode, result.stdout), (-signal.SIGABRT, ""))
        self.assertIn(text, result.stderr)

    def test_with_names_only_what_is_ambiguous_is_refused(self):
        self.write("main.c", program(CERTAIN + AMBIGUOUS))
        self.succeed(*PLAIN_CLANG, "-gline-tables-only", "main.c", "-o", "main")
        self.assert_right(CERTAIN)
        self.assert_refused(len(CERTAIN), "at which element to start 'a[2:2:one][1:1]'")
        self.assert_refused(len(CERTAIN) + 1, "the leading index of 'a[one - 1][1:2][1:1]'")

    def test_without_names_the_records_alone_must_tell(self):
        self.write("main.c", program(WITHOUT_STARTS + CERTAIN))
        self.succeed(*PLAIN_CLANG, "main.c", "-o", "main")
        self.assert_right(WITHOUT_STARTS)
        for number in range(len(CERTAIN)):
            self.assert_refused(1 + number, "with -g or -gline-tables-only it says more")


if __name__ == "__main__":
    unittest.main()

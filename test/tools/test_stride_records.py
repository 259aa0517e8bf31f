"""Strided updates in objects that plain clang has compiled, as it did those of the first release."""

import os
import signal
import unittest

from harness import CC, FERRY, ToolTest, needs_toolkit

# The image has the name that the wrappers give it, so that it links with theirs.
TRIPLE = "x86_64-pc-linux-gnu"
CPU_IMAGE = (f"-fopenmp-targets={TRIPLE}", f"-Xopenmp-target={TRIPLE}", "--offload-arch=x86-64")
CLANG = (f"{os.environ['LLVM_BIN']}/clang", "-fopenmp", *CPU_IMAGE)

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
UNIT_STEPS = [case for case in CERTAIN if "[2:2:2]" not in case[2]]
WITHOUT_STARTS = [("int", "[4][6]", "from(a[0:2:2][1:2]) nowait", [1, 2, 13, 14])]

# A library's constructor calls `start` under the loader's lock, while the main thread is in its own update.
CONSTRUCTOR = "void start(void);\n__attribute__((constructor)) static void construct(void) { start(); }\n"
LOADS_DURING_AN_UPDATE = """
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
_Atomic int loading;
volatile int one = 1;
int a[12][8] = {[2][1] = 7, [5][1] = 8};
void start(void) {
  loading = 1;
  usleep(200000);
  #pragma omp target update from(a[2:2:one][1:1])
}
void *load(void *name) { return dlopen(name, RTLD_NOW); }
int main(void) {
  alarm(30);
  #pragma omp target enter data map(to : a)
  #pragma omp target
  {}
  a[2][1] = a[5][1] = 0;
  pthread_t loader;
  pthread_create(&loader, NULL, load, "./library.so");
  while (!loading) usleep(1000);
  #pragma omp target update from(a[4:2:one][1:1])
  pthread_join(loader, NULL);
  printf("%d %d", a[2][1], a[5][1]);
}
"""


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
        """Returns each case's number of warnings."""
        warnings = []
        for number, (*_, update, elements) in enumerate(cases):
            result = self.update(number)
            moved = list(map(int, result.stdout.split()))
            self.assertEqual((result.returncode, moved), (0, elements), f"{update}\n{result.stderr}")
            warnings.append(result.stderr.count("so the wrong elements may move"))
        return warnings

    def assert_refused(self, number, text):
        result = self.update(number)
        self.assertEqual((result.returncode, result.stdout), (-signal.SIGABRT, ""))
        self.assertIn(text, result.stderr)

    def test_with_names_only_what_is_ambiguous_is_refused(self):
        self.write("main.c", program(CERTAIN + AMBIGUOUS))
        self.succeed(*CLANG, "-gline-tables-only", "main.c", "-o", "main")
        self.assertFalse(any(self.assert_right(CERTAIN)))
        self.assert_refused(len(CERTAIN), "at which element to start 'a[2:2:one][1:1]'")
        self.assert_refused(len(CERTAIN) + 1, "the leading index of 'a[one - 1][1:2][1:1]'")

    def test_without_names_the_records_alone_must_tell(self):
        self.write("main.c", program(WITHOUT_STARTS + CERTAIN))
        self.succeed(*CLANG, "main.c", "-o", "main")
        self.assertFalse(any(self.assert_right(WITHOUT_STARTS)))
        for number in range(len(CERTAIN)):
            self.assert_refused(1 + number, "with -g or -gline-tables-only it says more")

    def test_a_program_that_the_wrappers_linked_is_warned_once(self):
        for cases, flag in ((AMBIGUOUS, "-gline-tables-only"), (UNIT_STEPS, "-g0")):
            self.write("main.c", program(cases))
            self.succeed(*CLANG, flag, "-c", "main.c")
            self.succeed(CC, "--no-gpu-image", "main.o", "-o", "main")
            self.assertEqual(self.assert_right(cases), [1] * len(cases))

    def test_a_constructor_can_be_warned_while_another_thread_is(self):
        self.write("library.c", CONSTRUCTOR)
        self.succeed(CLANG[0], "-shared", "-fPIC", "library.c", "-o", "library.so")
        self.write("main.c", LOADS_DURING_AN_UPDATE)
        self.succeed(*CLANG, "-gline-tables-only", "-c", "main.c")
        self.succeed(CC, "--no-gpu-image", "-rdynamic", "main.o", "-o", "main")
        result = self.update(0)
        self.assertEqual((result.returncode, result.stdout), (0, "7 8"), result.stderr)
        self.assertEqual(result.stderr.count("so the wrong elements may move"), 2)

    @needs_toolkit
    def test_such_a_program_is_known_without_its_run_path(self):
        self.write("main.c", program(AMBIGUOUS))
        self.succeed(*CLANG, "-gline-tables-only", "-c", "main.c")
        self.write("kernel.c", "void kernel(void) {\n#pragma omp target\n{}\n}\n")
        self.succeed(CC, "--offload-arch=sm_90", "main.o", "kernel.c", "-o", "main")
        binary = self.folder / "main"
        folder = bytes(CC.parents[1] / "lib")
        binary.write_bytes(binary.read_bytes().replace(folder + b"\0", folder[:-1] + b"_\0"))
        self.assertEqual(self.assert_right(AMBIGUOUS), [1, 1])


if __name__ == "__main__":
    unittest.main()

"""Where the host and the GPU cannot be made to agree on a region's data, the build stops and says why."""

import shutil
import unittest

from harness import CXX, ToolTest, needs_toolkit

BRANCHES = "#ifdef __NVPTX__\n{}\n#else\n{}\n#endif\n"

# What the GPU declares, what the host declares, a region's body, and the cause that is given.
CASES = [
    (
        "using T = float;",
        "using T = double;",
        "T v = 1;",
        "v += 1;",
        "'v' is of type 'double' on the host, but of type 'float'",
    ),
    (
        "using T = int;",
        "using T = float;",
        "T *v = nullptr;",
        "*v = 1;",
        "the data of 'v' is of type 'float' on the host",
    ),
    (
        "enum { n = 2 };",
        "enum { n = 4 };",
        "int v[n];",
        "v[1] = 1;",
        "'v' has 16 bytes on the host, but 8 bytes",
    ),
    (
        "struct T { int a, b; };",
        "struct T { int b, a; };",
        "T v;",
        "v.a = 1;",
        "'a' in 'T' starts after 4 bytes on the host",
    ),
    ("struct T { int a, b; };", "struct T { int a; };", "T v;", "v = {1};", "only the device has 'b' in 'T'"),
    (
        "struct I { short a; }; struct T { I *inner; };",
        "struct I { long a; }; struct T { I *inner; };",
        "T v;",
        "v.inner->a = 1;",
        "'a' in 'I' is of type 'long' on the host",
    ),
]


@needs_toolkit
class Signatures(ToolTest):
    def refuse_with_each_clang(self, source):
        self.write("region.cpp", source)
        for clang in filter(shutil.which, ("clang-19", "clang-22")):
            yield self.refuse(
                CXX, "--offload-arch=sm_90", "--no-cpu-image", "-c", "region.cpp", FERRY_CLANG=clang
            )

    def test_a_type_that_differs_is_explained(self):
        for on_gpu, on_host, variable, body, cause in CASES:
            source = (
                BRANCHES.format(on_gpu, on_host)
                + f"void f() {{\n{variable}\n#pragma omp target\n{body}\n}}\n"
            )
            for message in self.refuse_with_each_clang(source):
                self.assertRegex(message, "region.cpp:8:1: error: the host and the device disagree on 'v'")
                self.assertIn(cause, message)

    def test_a_variable_of_the_device_is_compared_too(self):
        source = BRANCHES.format("int table[2];", "int table[3];") + "#pragma omp declare target(table)\n"
        for message in self.refuse_with_each_clang(source):
            self.assertRegex(message, "region.cpp:2:5: error: .*'table' has 12 bytes on the host, but 8")

    def test_two_files_must_choose_the_same_layout(self):
        record = BRANCHES.format("struct T { int a; };", "struct T { long b; int a; };")
        self.write("maps.cpp", record + "int main() {\nT v;\n#pragma omp target\nv.a = 1;\n}\n")
        self.write(
            "keeps.cpp", record + "void f(int *out) {\n#pragma omp target\n{ T t{}; *out = t.a; }\n}\n"
        )
        message = self.refuse(CXX, "--offload-arch=sm_90", "maps.cpp", "keeps.cpp")
        self.assertIn(
            "'T' has the host's layout in the GPU code of maps.cpp, but its own in that of keeps.cpp", message
        )

    def test_an_argument_that_the_host_would_not_pass_is_named(self):
        body = BRANCHES.format("*out = tile;", "*out = 0;")
        for message in self.refuse_with_each_clang(
            f"void f(int *out, int tile) {{\n#pragma omp target\n{body}}}\n"
        ):
            self.assertRegex(message, "region.cpp:4:8: error: only the device's version .* uses 'tile'")

    def test_a_closure_with_a_capture_for_the_device_alone_is_refused(self):
        body = BRANCHES.format("return tile;", "return other;")
        source = f"void f(int tile, int other) {{\nauto v = [=] {{\n{body}}};\n#pragma omp target\nv();\n}}\n"
        for message in self.refuse_with_each_clang(source):
            self.assertIn("only the device has 'tile' in 'lambda'", message)


if __name__ == "__main__":
    unittest.main()

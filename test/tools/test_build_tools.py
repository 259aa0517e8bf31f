"""The wrappers work with the tools around a compiler, and an edit never leaves a stale kernel."""

import json
import os
import unittest

from harness import CC, CXX, HOST_OR_DEVICE, ToolTest, needs_toolkit

FOR_THE_GPU_ALONE = """
#ifdef __NVPTX__
#include "gpu.h"
#else
#define ANSWER 0
#endif
int main(void) {
  int answer = 0;
#pragma omp target map(from : answer)
  answer = ANSWER;
  return answer;
}
"""
CONFIGURE = """
AC_INIT([demo], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CXX
LT_INIT([disable-static])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
"""
AUTOMAKE = """
lib_LTLIBRARIES = libdemo.la
libdemo_la_SOURCES = demo.cpp
bin_PROGRAMS = demo
demo_SOURCES = start.cpp
demo_LDADD = libdemo.la
"""


class Builders(ToolTest):
    def setUp(self):
        super().setUp()
        self.env |= {"FERRY_ARCH": "sm_90", "CC": str(CC), "CXX": str(CXX)}

    def test_meson(self):
        self.write("meson.build", "project('demo', 'c')\nexecutable('demo', 'main.c')\n")
        self.succeed("meson", "setup", "build")
        self.succeed("ninja", "-C", "build")
        self.assertEqual(self.run_program("build/demo"), "device\n")

    def test_a_library_by_libtool(self):
        self.write("configure.ac", CONFIGURE)
        self.write("Makefile.am", AUTOMAKE)
        self.write("demo.cpp", HOST_OR_DEVICE.replace("int main(void)", "void demo()"))
        self.write("start.cpp", "void demo();\nint main() { demo(); }\n")
        self.succeed("autoreconf", "--install")
        self.succeed("./configure")
        self.succeed("make")
        self.assertEqual(self.run_program("demo"), "device\n")

    def test_linkers_that_drop_unused_sections(self):
        self.env["PATH"] = os.environ["LLVM_BIN"] + ":" + self.env["PATH"]
        self.succeed(CC, "-c", "-ffunction-sections", "-fdata-sections", "main.c")
        for linker in ("gold", "lld"):
            self.succeed(CC, f"-fuse-ld={linker}", "-Wl,--gc-sections", "main.o", "-o", linker)
            self.assertEqual(self.run_program(linker), "device\n")

    def test_a_precompiled_header(self):
        self.write("all.h", "#define main(nothing) main(int argc, char **argv)\n")
        self.succeed(CC, "-x", "c-header", "all.h", "-o", "all.h.pch")
        self.succeed(CC, "-include-pch", "all.h.pch", "main.c", "-o", "main")
        self.assertEqual(self.run_program("main"), "device\n")

    def test_help_lists_the_wrappers_own_options(self):
        self.assertIn("--report-kernels", self.succeed(CC, "--help"))

    def test_clangs_tools_see_openmp_and_ferrys_header(self):
        self.write(
            "tool.cpp", "#ifndef _OPENMP\n#error off\n#endif\n#include <ferry/ferry.h>\n#include <omp.h>\n"
        )
        command = {
            "directory": str(self.folder),
            "file": "tool.cpp",
            "arguments": [str(CXX), "-c", "tool.cpp"],
        }
        self.write("compile_commands.json", json.dumps([command]))
        self.succeed("clang-tidy-19", "-p", ".", "-checks=-*,bugprone-sizeof-*", "tool.cpp")

    def test_cmake_finds_the_systems_libraries(self):
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nfind_library(M m REQUIRED)\n",
        )
        self.succeed("cmake", "-S", ".", "-B", "build", CC=str(CC))

    def test_a_preprocessed_source_is_refused(self):
        self.succeed(CC, "-E", "main.c", "-o", "main.i")
        self.assertIn("preprocessed for the host alone", self.refuse(CC, "-c", "main.i"))


@needs_toolkit
class HeadersOfTheGpu(ToolTest):
    def setUp(self):
        super().setUp()
        self.env |= {"FERRY_ARCH": "sm_90", "CCACHE_DIR": str(self.folder / "ccache")}
        self.write("main.c", FOR_THE_GPU_ALONE)
        self.write("gpu.h", "#define ANSWER 1\n")

    def test_the_dependency_file_lists_them(self):
        self.succeed(CC, "-MD", "-c", "main.c")
        self.assertIn("gpu.h", (self.folder / "main.d").read_text())

    def test_a_file_that_has_device_code_only_for_the_gpu_is_compiled_for_it(self):
        self.write(
            "gpu.h",
            "#pragma omp declare target\nint four(void) { return 4; }\n#pragma omp end declare target\n",
        )
        self.write("answer.c", '#ifdef __NVPTX__\n#include "gpu.h"\n#endif\n')
        self.write(
            "main.c",
            "int four(void);\n" + FOR_THE_GPU_ALONE.replace('#include "gpu.h"', "#define ANSWER four()"),
        )
        self.succeed(CC, "--no-cpu-image", "main.c", "answer.c", "-o", "main")
        self.assertEqual(self.attempt("./main", FERRY_DEVICE="sim").returncode, 4)

    def test_ccache_sees_an_edit(self):
        for answer in (1, 2):
            self.write("gpu.h", f"#define ANSWER {answer}\n")
            self.succeed("ccache", CC, "-c", "main.c", "-o", "main.o")
            self.succeed(CC, "main.o", "-o", "main")
            self.assertEqual(self.attempt("./main", FERRY_DEVICE="sim").returncode, answer)


if __name__ == "__main__":
    unittest.main()

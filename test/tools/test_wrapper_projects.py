"""The compiler wrappers as CC and CXX, in a project that knows nothing of Ferry."""

import shlex
import shutil
import unittest

from harness import CC, CXX, PROJECT, ToolTest


class Projects(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.env["FERRY_ARCH"] = "sm_90"

    def check_program(self) -> None:
        self.assertEqual(self.run_program("app"), "length 13, sum 5050, on the device\n")
        self.assert_binds_to_ferry("app")

    def test_make(self) -> None:
        shutil.copytree(PROJECT, self.folder, dirs_exist_ok=True)
        self.succeed("make", CC=shlex.quote(str(CC)), CXX=shlex.quote(str(CXX)))
        self.check_program()
        self.assertIn("library.h", (self.folder / "app.d").read_text())

    def test_cmake(self) -> None:
        self.env |= {"CC": str(CC), "CXX": str(CXX)}
        log = self.succeed("cmake", "-S", PROJECT, "-B", ".", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Debug")
        self.assertIn("The C compiler identification is Clang", log)
        self.assertIn("Detecting CXX compiler ABI info - done", log)
        self.succeed("cmake", "--build", ".")
        self.check_program()

    def test_a_probe_for_the_hosts_instructions_gets_the_hosts_answer(self) -> None:
        probe = "#include <omp.h>\n#ifndef __AVX__\n#error no AVX\n#endif\nint main() {\n%s\n{}\n}\n"
        self.write("probe.cpp", probe % "#pragma omp parallel")
        result = self.attempt(CXX, "-mavx", "-Werror", "-MD", "-c", "probe.cpp")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn("omp.h", (self.folder / "probe.d").read_text())
        self.succeed(CXX, "probe.o", "-o", "probe")
        self.assertEqual(self.refuse(CXX, "-mno-avx", "-c", "probe.cpp").count("error: no AVX"), 1)
        self.write("kernel.cpp", probe % "#pragma omp target")
        self.succeed(CXX, "-mavx", "-c", "kernel.cpp")


if __name__ == "__main__":
    unittest.main()

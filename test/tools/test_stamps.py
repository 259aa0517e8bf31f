"""A step that has not run, or an object that does not fit, stops the build and is named."""

import shutil
import signal
import unittest

from harness import BUILD_DIR, CC, CXX, FERRY, PLAIN_CLANG, ToolTest, needs_toolkit

FC = BUILD_DIR / "bin/ferry-fortran"
KERNEL = "int kernel(void) {\n int r;\n#pragma omp target map(from : r)\n r = 7;\n return r;\n}\n"
CALLER = "int kernel(void);\nint main(void) { return kernel() != 7; }\n"


@needs_toolkit
class Objects(ToolTest):
    def setUp(self):
        super().setUp()
        self.env["FERRY_ARCH"] = "sm_90"
        self.write("kernel.c", KERNEL)
        self.write("caller.c", CALLER)

    def replace_bytes(self, name, old, new):
        path = self.folder / name
        self.assertIn(old, path.read_bytes())
        path.write_bytes(path.read_bytes().replace(old, new))

    def test_offload_code_without_a_stamp_is_named_wherever_it_is(self):
        self.succeed(*PLAIN_CLANG, "-c", "kernel.c")
        self.succeed("ar", "rc", "libkernel.a", "kernel.o")
        self.succeed("ar", "rcT", "thin.a", "kernel.o")
        self.write("inputs", "kernel.o")
        for inputs in (["kernel.o"], ["libkernel.a"], ["-L.", "-lkernel"], ["thin.a"], ["@inputs"]):
            with self.subTest(inputs):
                message = self.refuse(CC, "caller.c", *inputs)
                self.assertRegex(
                    message, r"kernel\.o\)? has offload code that plain clang or an earlier Ferry"
                )
                self.assertIn("help: rebuild it", message)

    def test_host_code_needs_no_stamp(self):
        self.succeed("cc", "-c", "caller.c")
        self.succeed(CC, "caller.o", "kernel.c")
        self.succeed("./a.out", FERRY_DEVICE="sim")

    def test_an_object_without_device_code_may_be_for_any_gpu(self):
        self.succeed(CC, "--offload-arch=sm_80", "-c", "caller.c")
        self.succeed(CC, "caller.o", "kernel.c")
        self.succeed("./a.out", FERRY_DEVICE="sim")

    def test_a_shared_library_of_an_earlier_release_is_named(self):
        self.write(
            "old.c", "void __ferry_launches_contract_2(void);\nvoid *need = __ferry_launches_contract_2;\n"
        )
        self.succeed("cc", "-shared", "-fPIC", "old.c", "-o", "libold.so")
        self.assertRegex(
            self.refuse(CC, "main.c", "-L.", "-lold"), "another release of Ferry has built .*libold.so"
        )

    def test_an_object_of_another_release_is_named(self):
        self.succeed(CC, "-c", "kernel.c")
        self.replace_bytes("kernel.o", b"__ferry_object_3", b"__ferry_object_4")
        self.assertIn("kernel.o was compiled by another release", self.refuse(CC, "caller.c", "kernel.o"))

    def test_an_object_for_other_images_is_named(self):
        for flag, text in (("--offload-arch=sm_80", "sm_80"), ("--no-gpu-image", "no GPU")):
            self.succeed(CC, flag, "-c", "kernel.c")
            self.assertRegex(self.refuse(CC, "main.c", "kernel.o"), f"kernel.o (is compiled )?for {text}")

    def test_an_object_for_the_other_device_runtime_is_named(self):
        self.succeed(CC, "--llvm-device-runtime", "--no-gpu-image", "-c", "kernel.c")
        message = self.refuse(CC, "--no-gpu-image", "caller.c", "kernel.o")
        self.assertIn("kernel.o and this link differ in --llvm-device-runtime", message)

    def test_a_program_of_another_release_is_refused_as_it_loads(self):
        self.succeed(CC, "caller.c", "kernel.c")
        self.replace_bytes("a.out", b"__ferry_device_runtime_3", b"__ferry_device_runtime_2")
        result = self.attempt("./a.out", FERRY_DEVICE="sim")
        self.assertEqual(result.returncode, -signal.SIGABRT)
        self.assertRegex(
            result.stderr, "the program: another release of Ferry has built it\n.*help: rebuild it"
        )

    def test_a_program_of_plain_clang_runs(self):
        self.succeed(*PLAIN_CLANG, "main.c")
        self.assertEqual(self.succeed(FERRY, "run", "--", "./a.out", FERRY_DEVICE="cpu"), "device\n")

    def test_an_object_is_the_same_in_each_checkout(self):
        objects = []
        for checkout in ("first", "second"):
            source = self.write(f"{checkout}/kernel.c", KERNEL)
            self.succeed(
                "env", "-C", checkout, CXX, "-xc++", f"-ffile-prefix-map={source.parent}=.", "-c", "kernel.c"
            )
            objects.append(source.with_suffix(".o").read_bytes())
        self.assertEqual(*objects)


@needs_toolkit
class Steps(ToolTest):
    def test_a_compilation_without_the_front_end_stops(self):
        plugin = next(
            (BUILD_DIR / "lib/ferry").glob(f"{self.succeed(CC, '-dumpversion').split('.')[0]}/passes.so")
        )
        message = self.refuse(*PLAIN_CLANG, f"-fpass-plugin={plugin}", "-c", "main.c")
        self.assertIn("main.c: this release's front-end plugin has not run on it", message)

    @unittest.skipUnless(shutil.which("flang-22"), "needs flang 22")
    def test_a_flang_that_skips_a_pass_which_the_repairs_follow_stops(self):
        self.write("main.f90", "!$omp target\n!$omp end target\nend\n")
        message = self.refuse(FC, "-mmlir", "--disable-target-rewrite", "-c", "main.f90")
        self.assertRegex(message, "ferry: error: .*main.f90")
        self.assertFalse((self.folder / "main.o").exists())


if __name__ == "__main__":
    unittest.main()

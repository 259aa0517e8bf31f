"""Which images the compiler wrappers build, and for which architectures."""

import re
import shutil
import unittest

from harness import BUILD_DIR, CC, SOURCE_DIR, ToolTest, needs_toolkit

CPU = "x86-64"


@needs_toolkit
class Images(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.env["PATH"] = f"{self.folder}/tools:{self.env['PATH']}"
        self.pretend_gpus()

    def pretend_gpus(self, *capabilities: str) -> None:
        script = [f"echo {capability}" for capability in capabilities] or ["echo No devices", "exit 6"]
        self.write("tools/nvidia-smi", "\n".join(["#!/bin/sh", *script])).chmod(0o755)

    def planned(self, *flags: str, **env: str) -> list[str]:
        """The images that clang would pack; far quicker than compiling them."""
        result = self.attempt(CC, "-###", "-c", "main.c", *flags, **env)
        self.assertEqual(result.returncode, 0, result.stderr)
        return sorted(re.findall(r",arch=([^,]*),kind=openmp", result.stderr))

    def test_without_a_gpu_a_program_carries_the_defaults_and_a_cpu_image(self) -> None:
        self.succeed(CC, "main.c", "-o", "main")
        self.assertEqual(self.images("main"), ["sm_80", "sm_90", CPU])
        self.assertEqual(self.run_program("main"), "device\n")

    def test_the_gpus_present_beat_the_default(self) -> None:
        self.pretend_gpus("8.6", "7.5", "8.6")
        self.assertEqual(self.planned(), ["sm_75", "sm_86", CPU])

    def test_the_variable_beats_the_gpu_present(self) -> None:
        self.pretend_gpus("8.6")
        self.assertEqual(self.planned(FERRY_ARCH="SM_89, sm_90"), ["sm_89", "sm_90", CPU])

    def test_flags_beat_the_variable(self) -> None:
        self.pretend_gpus("8.6")
        flags = ["--offload-arch=sm_75,sm_80", "--offload-arch=native", "--offload-arch=sm_80"]
        self.assertEqual(self.planned(*flags, FERRY_ARCH="sm_90"), ["sm_75", "sm_80", "sm_86", CPU])

    def test_the_flags_of_an_existing_clang_build_are_understood(self) -> None:
        flags = ["-fopenmp", "-fopenmp-targets=nvptx64", "-Xopenmp-target", "-march=sm_86"]
        self.assertEqual(self.planned(*flags), ["sm_86", CPU])
        self.assertEqual(self.planned("-fopenmp-targets=x86_64-unknown-linux-gnu"), [CPU])
        self.assertIn("amdgcn", self.refuse(CC, "-c", "main.c", "-fopenmp-targets=amdgcn-amd-amdhsa"))

    def test_options_count_in_nested_response_files(self) -> None:
        self.write("outer.rsp", "-O2\n'@inner file.rsp'\n")
        self.write("inner file.rsp", '"--offload-arch=sm_86" --no-cpu-image')
        self.assertEqual(self.planned("@outer.rsp"), ["sm_86"])

    def test_a_gpu_too_new_for_the_compiler_gets_a_warning_and_the_default(self) -> None:
        self.pretend_gpus("99.0")
        self.assertEqual(self.planned(), ["sm_80", "sm_90", CPU])
        self.assertIn("this machine's sm_990 GPU", self.attempt(CC, "-E", "main.c").stderr)

    def test_bad_architectures_are_refused_by_name(self) -> None:
        self.assertRegex(self.refuse(CC, "main.c", "--offload-arch=sm_9"), "'sm_9'.*--offload-arch.*sm_90")
        self.assertRegex(self.refuse(CC, "main.c", FERRY_ARCH="hopper"), "'hopper'.*FERRY_ARCH")
        self.assertIn("no NVIDIA GPU", self.refuse(CC, "main.c", "--offload-arch=native"))
        self.assertIn("names no architecture", self.refuse(CC, "main.c", "--offload-arch=,"))

    def test_the_cpu_image_can_be_switched_off(self) -> None:
        self.env["FERRY_ARCH"] = "sm_90"
        self.assertEqual(self.planned("--no-cpu-image", FERRY_CPU_IMAGE="on"), ["sm_90"])
        self.assertEqual(self.planned("--cpu-image", FERRY_CPU_IMAGE="off"), ["sm_90", CPU])
        for value in ("off", "0", "No", " OFF "):
            self.assertEqual(self.planned(FERRY_CPU_IMAGE=value), ["sm_90"], value)
        for value in ("On", "1", "YES", ""):
            self.assertEqual(self.planned(FERRY_CPU_IMAGE=value), ["sm_90", CPU], value)
        self.assertIn("FERRY_CPU_IMAGE is 'maybe'", self.refuse(CC, "main.c", FERRY_CPU_IMAGE="maybe"))

    def test_the_gpu_image_can_be_switched_off_but_not_both(self) -> None:
        self.assertEqual(self.planned("--no-gpu-image", "--offload-arch=sm_90"), [CPU])
        self.assertIn("no image is left", self.refuse(CC, "main.c", "--no-gpu-image", "--no-cpu-image"))


class WithoutToolkit(ToolTest):
    def test_the_cpu_image_is_built_alone(self) -> None:
        self.succeed("cmake", "-S", SOURCE_DIR, "-B", "build", "-G", "Ninja", "-DFERRY_CUDA=OFF")
        library_dir = self.folder / "build/lib"
        for name in (
            "libomptarget.so",
            "libomptarget.so.19.1",
            "ferry/heap-stub.so",
            "ferry/clang19-entries.o",
        ):
            (library_dir / name).symlink_to(BUILD_DIR / "lib" / name)

        for plugins in (BUILD_DIR / "lib/ferry").glob("[0-9]*"):
            shutil.copytree(plugins, library_dir / "ferry" / plugins.name, dirs_exist_ok=True)

        (self.folder / "build/bin").mkdir(exist_ok=True)
        shutil.copy(CC, self.folder / "build/bin")

        result = self.attempt("build/bin/ferry-cc", "--offload-arch=sm_90", "main.c", "-o", "main")
        self.assertRegex(result.stderr, "ignoring .* sm_90: .*without a CUDA toolkit")
        self.assertEqual(self.images("main"), [CPU])
        # This build has no heap, which neither the program nor its image may need.
        self.assertEqual(self.run_program("main"), "device\n")
        self.assertIn("without a CUDA toolkit", self.refuse("build/bin/ferry-cc", "--no-cpu-image", "main.c"))


if __name__ == "__main__":
    unittest.main()

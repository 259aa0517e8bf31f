"""Ferry, installed in each way, builds and runs the example far from the checkout and the build tree."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import BUILD_DIR, SOURCE_DIR, ToolTest

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(Heat C)
find_package(Ferry 0.1 REQUIRED)
add_executable(heat heat.c)
target_link_libraries(heat PRIVATE Ferry::offload)
"""


class Installed(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.env["FERRY_ARCH"] = "sm_90"
        shutil.copy(SOURCE_DIR / "examples/heat/heat.c", self.folder)
        self.write("CMakeLists.txt", PROJECT)

    def check_heat(self, program: str, prefix: Path) -> None:
        self.assertRegex(self.run_program(program, "24"), "(?s)CPU device.*: correct")
        if "sm_90" in self.images(program):
            self.assertRegex(self.succeed(f"./{program}", "24", FERRY_DEVICE="sim"), "(?s)GPU.*: correct")
        self.assertIn(str(prefix), self.succeed("ldd", program))
        self.assertNotIn(str(BUILD_DIR), self.succeed("readelf", "--dynamic", program))

    def check_wrapper(self, prefix: Path) -> None:
        self.succeed(prefix / "bin/ferry-cc", "-O2", "heat.c", "-o", "heat")
        self.check_heat("heat", prefix)
        self.assertIn(
            "offloading", self.attempt(prefix / "bin/ferry", "run", "--profile", "./heat", "24").stderr
        )
        self.assertEqual(list(prefix.glob("lib/libomptarget*")), [])

    def test_a_moved_tree_serves_cmake_and_pkg_config(self) -> None:
        self.succeed("cmake", "--install", BUILD_DIR, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved")

        configure = ["cmake", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Debug"]
        self.assertIn("Ferry needs clang", self.refuse(*configure, "-B", "gcc", CC="gcc"))
        for clang in filter(shutil.which, ("clang-19", "clang-22")):
            self.succeed(*configure, "-B", clang, CC=clang, CFLAGS="-Werror")
            self.assertIn("IR after ferry-", self.succeed("cmake", "--build", clang, FERRY_PRINT_IR="on"))
            self.check_heat(f"{clang}/heat", prefix)

        query = ["pkg-config", "--define-variable=arch=sm_90", "--define-variable=clang=19", "ferry"]
        self.env["PKG_CONFIG_PATH"] = f"{prefix}/lib/pkgconfig"
        self.succeed(
            "clang-19", "-O2", "heat.c", *self.succeed(*query, "--cflags", "--libs").split(), "-o", "heat"
        )
        self.check_heat("heat", prefix)
        self.assertEqual(self.images("heat"), self.images("clang-19/heat"))

    def test_the_packages(self) -> None:
        self.succeed("cpack", "--config", BUILD_DIR / "CPackConfig.cmake", "-B", self.folder)
        self.succeed("dpkg-deb", "--extract", next(self.folder.glob("ferry_*.deb")), "root")
        self.check_wrapper(self.folder / "root/usr")
        (self.folder / "unpacked here").mkdir()
        self.succeed(
            "tar",
            "xf",
            next(self.folder.glob("ferry-*.tar.gz")),
            "--strip-components=1",
            "-C",
            "unpacked here",
        )
        self.check_wrapper(self.folder / "unpacked here")

    @unittest.skipIf(
        os.environ.get("CI") == "true", "CI itself builds a fresh clone, and has no time for two"
    )
    def test_a_clone(self) -> None:
        if subprocess.run(
            ["git", "-C", SOURCE_DIR, "rev-parse", "HEAD"], capture_output=True, check=False
        ).returncode:
            self.skipTest("the sources are not in a git repository")
        self.succeed("git", "clone", "--quiet", "--depth=1", SOURCE_DIR.as_uri(), "clone")
        quick = ["-DFERRY_CUDA=OFF", "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_UNITY_BUILD=ON"]
        # Each further version has a plugin of its own to build.
        quick.append("-DFERRY_SUPPORTED_MAJORS=" + ("19" if shutil.which("clang-19") else "22"))
        self.succeed("cmake", "-S", "clone", "-B", "clone/build", "-G", "Ninja", *quick)
        self.succeed("cmake", "--build", "clone/build")
        self.succeed("cmake", "--install", "clone/build", "--prefix", self.folder / "prefix")
        shutil.rmtree(self.folder / "clone")
        self.check_wrapper(self.folder / "prefix")


if __name__ == "__main__":
    unittest.main()

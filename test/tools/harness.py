"""Runs Ferry's tools in a scratch folder, free of the caller's settings. ctest names the build."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parents[2]
PROJECT = SOURCE_DIR / "test/tools/project"
BUILD_DIR = Path(os.environ["BUILD_DIR"]).resolve()
CC = BUILD_DIR / "bin/ferry-cc"
CXX = BUILD_DIR / "bin/ferry-c++"
FERRY = BUILD_DIR / "bin/ferry"
LLVM_BIN = os.environ["LLVM_BIN"]
# The installed libomp may be another clang's.
LIBOMP = BUILD_DIR / "lib/ferry/libomp"
PLAIN_CLANG = (
    *(f"{LLVM_BIN}/clang", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu"),
    *(f"-idirafter{LIBOMP}", f"-L{LIBOMP}", f"-L{BUILD_DIR}/lib", "-Wno-unused-command-line-argument"),
)

needs_toolkit = unittest.skipUnless(os.environ["HAVE_CUDA"] == "ON", "needs a CUDA toolkit")

HOST_OR_DEVICE = """
#include <omp.h>
#include <stdio.h>
int main(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  puts(on_host ? "host" : "device");
}
"""


class ToolTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        settings = ("FERRY_", "OMP_", "LIBOMPTARGET_", "LD_LIBRARY_PATH", "MAKEFLAGS", "CFLAGS", "CXXFLAGS")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(settings)}
        self.env["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.write("main.c", HOST_OR_DEVICE)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def attempt(self, *command: str | Path, **env: str) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(command, cwd=self.folder, env=self.env | env, capture_output=True, text=True)
        # This note depends on how busy the machine is.
        result.stderr = re.sub("ferry: note: the simulator is translating .*\n", "", result.stderr)
        return result

    def succeed(self, *command: str | Path, **env: str) -> str:
        """Returns the standard output."""
        result = self.attempt(*command, **env)
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def refuse(self, *command: str | Path, **env: str) -> str:
        """Returns the error output."""
        result = self.attempt(*command, **env)
        self.assertGreater(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stderr

    def run_program(self, name: str, *arguments: str) -> str:
        return self.succeed(self.folder / name, *arguments, FERRY_DEVICE="cpu")

    def images(self, name: str) -> list[str]:
        """The architectures of the images in an object or program."""
        listing = self.succeed(Path(os.environ["LLVM_BIN"], "llvm-objdump"), "--offloading", name)
        return sorted(re.findall(r"^arch +(\S+)", listing, re.MULTILINE))

    def assert_binds_to_ferry(self, name: str) -> None:
        found = re.search(r"libomptarget\S* => (.*) \(0x", self.succeed("ldd", name))
        assert found, f"{name} does not find a libomptarget"
        self.assertEqual(Path(found[1]).resolve().parent, BUILD_DIR / "lib")

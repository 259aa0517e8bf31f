"""Builds the benchmark's programs with every compiler that this machine has."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCES = Path(__file__).resolve().parent
SUITES = ("yardstick", "kernels", "sweeps", "startup")
CLANG = "clang++-19"


def commands(ferry_build: Path, arch: str) -> dict[str, list[str]]:
    """The compile command of each program, by its file name: `<suite>.<flavour>`."""
    plain = [CLANG, "-std=c++20", "-O3", "-fopenmp", f"--offload-arch={arch}", "-Wno-unknown-cuda-version"]
    wrapper = [str(ferry_build / "bin/ferry-c++"), "-std=c++20", "-O3", f"--offload-arch={arch}"]
    gcc = ["g++", "-O3", "-fopenmp", "-foffload=nvptx-none", "-foffload-options=-misa=sm_80"]
    gcc += ["-fcf-protection=none", "-fno-stack-protector", "-no-pie"]
    nvcc = ["nvcc", "-O3", f"-arch={arch}", "-Xcompiler", "-fopenmp", str(SOURCES / "floor.cu"), "-lcuda"]
    if nvcc_path := shutil.which("nvcc"):
        nvcc.append(f"-L{Path(nvcc_path).resolve().parents[1] / 'lib64/stubs'}")

    found = {"yardstick.gcc": [*gcc, str(SOURCES / "yardstick.cpp")], "floor.cuda": nvcc}
    for suite in SUITES:
        source = str(SOURCES / f"{suite}.cpp")
        found[f"{suite}.lto"] = [*plain, "-foffload-lto", source]
        if suite in ("yardstick", "kernels"):
            found[f"{suite}.plain"] = [*plain, source]
            found[f"{suite}.ferry"] = [*wrapper, source]
    return found


def build(folder: Path, ferry_build: Path, arch: str) -> None:
    """A peer that cannot be built is left out, and says so. Ferry's own programs must build."""
    folder.mkdir(parents=True, exist_ok=True)
    clang = shutil.which(CLANG)
    if clang is None:
        sys.exit(f"benchmark: error: there is no {CLANG}; on a machine without it, use --no-build")
    # Clang looks here for LLVM's device runtime. GCC would find a libgomp that is not its own.
    for_clang = {**os.environ, "LIBRARY_PATH": str(Path(clang).resolve().parents[1] / "lib")}

    def compile_one(name: str, command: list[str]) -> str | None:
        (folder / name).unlink(missing_ok=True)
        if shutil.which(command[0]) is None:
            return f"there is no {command[0]}"
        environment = for_clang if command[0] == CLANG else None
        done = subprocess.run(
            [*command, "-o", str(folder / name)], env=environment, capture_output=True, text=True, check=False
        )
        return None if done.returncode == 0 else done.stderr.strip()

    wanted = commands(ferry_build, arch)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(compile_one, wanted, wanted.values()))
    for name, failure in zip(wanted, failures, strict=True):
        if failure is None:
            continue
        if name.endswith(".ferry"):
            sys.exit(f"benchmark: error: cannot build {name}: {failure}")
        print(f"benchmark: leaving out {name}: {failure.splitlines()[-1]}", file=sys.stderr)

"""Configures lit: the devices to run on, the tests' environment and their substitutions."""

import hashlib
import os
import platform
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from shlex import quote

from lit import LitConfig, TestingConfig  # type: ignore[import-not-found]
from offload_format import Compiler, OffloadFormat

HARNESS = Path(__file__).resolve().parent
TESTS = HARNESS.parent
DEFAULT_SECONDS = "60"
# Ferry's state is never freed, by design. The programs and libomp are not instrumented, so TSan is told of
# OpenMP's synchronisation by libomp's tool Archer, and looks at Ferry's own accesses only.
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=0:allow_user_poisoning=0:allocator_may_return_null=1",
    "TSAN_OPTIONS": "ignore_noninstrumented_modules=1:allocator_may_return_null=1:die_after_fork=0"
    ":report_thread_leaks=0:atexit_sleep_ms=0",
}
DEVICES = {"cpu", "sim", "gpu"}
SIMULATED_ARCH = "sm_90"


@dataclass(frozen=True)
class Site:
    """Where a build tree or a pack keeps what the tests need."""

    programs: Path
    filecheck: str
    libraries: list[Path]
    wrappers: Path | None
    has_cuda: bool
    tools: Path
    default_clang: str
    features: list[str]


def installed_gpu_arch() -> str | None:
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    try:
        capabilities = subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()
    except (OSError, subprocess.CalledProcessError):
        return None
    return "sm_" + capabilities[0].replace(".", "") if capabilities else None


def hash_inputs(wrappers: Path, params: dict[str, str]) -> bytes:
    """Covers the tests' headers, the wrappers, and all that those load or link statically."""
    digest = hashlib.sha256(params.get("disable-passes", "").encode())
    root = wrappers.parent
    for path in sorted([*TESTS.rglob("*.h"), *wrappers.glob("ferry-*"), *root.glob("lib/ferry/**/*")]):
        if path.is_file():
            digest.update(path.read_bytes())
    return digest.digest()


def choose_compiler(wrappers: Path, arch: str | None, params: dict[str, str]) -> Compiler:
    def command(name: str, wrapper: str) -> str:
        chosen = f"env FERRY_CLANG={quote(params['clang'])} " if "clang" in params else ""
        return params.get(name, chosen + quote(str(wrappers / wrapper)))

    cc, cxx = command("cc", "ferry-cc"), command("cxx", "ferry-c++")
    flags = f"-O2 -Wall {quote(f'-I{TESTS}')} {params.get('flags', '')}"
    images = f"--offload-arch={arch}" if arch else "--no-gpu-image"

    return Compiler(
        substitutions=[
            ("%cc-for-older-gpu", f"{cc} {flags} --offload-arch=sm_75"),
            (
                "%cc-for-newer-gpu",
                f"env FERRY_CLANG=clang-22 {quote(str(wrappers / 'ferry-cc'))} {flags} --offload-arch=sm_120",
            ),
            (
                "%cc-with-clang-19",
                f"env FERRY_CLANG=clang-19 {quote(str(wrappers / 'ferry-cc'))} {flags} {images}",
            ),
            ("%cc-cpu-only", f"{cc} {flags} --no-gpu-image"),
            ("%cc", f"{cc} {flags} {images}"),
            ("%cxx", f"{cxx} {flags} {images}"),
            ("%fc", f"{quote(str(wrappers / 'ferry-fortran'))} -O2 -J %t.modules {images}"),
        ],
        inputs_hash=hash_inputs(wrappers, params),
    )


def configure(config: TestingConfig.TestingConfig, lit_config: LitConfig.LitConfig, site: Site) -> None:
    params = lit_config.params
    if "prefix" in params:
        prefix = Path(params["prefix"])
        libraries = [prefix / "lib", prefix / "lib/ferry/libomp"]
        site = replace(
            site, programs=prefix, libraries=libraries, wrappers=prefix / "bin", tools=prefix / "bin"
        )
    gpu_arch = params.get("arch") or (installed_gpu_arch() if site.has_cuda else None)
    arch = gpu_arch or (SIMULATED_ARCH if site.has_cuda else None)
    usual = "cpu,sim,gpu" if gpu_arch else "cpu,sim" if arch else "cpu"
    devices = params.get("device", usual).replace("both", "cpu,gpu").split(",")
    if not DEVICES.issuperset(devices):
        lit_config.fatal(f"device={params['device']}: expected cpu, sim or gpu, or a list with commas")
    if site.wrappers and "gpu" in devices and not gpu_arch:
        lit_config.fatal("no GPU was found: name its architecture with -D arch=sm_XY")
    if "sim" in devices and not site.has_cuda:
        lit_config.fatal("the simulator needs a build with a CUDA toolkit")

    if "disable-passes" in params:
        os.environ["FERRY_DISABLE_PASSES"] = params["disable-passes"]
        config.available_features.add("unoptimized")

    config.name = "ferry"
    config.suffixes = {".c", ".cpp", ".f90"}
    config.excludes = {HARNESS.name}
    config.test_source_root = str(TESTS)
    config.test_exec_root = params.get("programs", str(site.programs))
    config.test_format = OffloadFormat(
        devices=devices,
        compiler=choose_compiler(site.wrappers, arch, params) if site.wrappers else None,
        build_only="build-only" in params,
    )
    if site.has_cuda:
        config.available_features.add("cuda-toolkit")
    config.available_features.update(site.features)
    if version := re.search(r"clang-\d+", params.get("clang", site.default_clang)):
        config.available_features.add(version[0])

    folders = [params.get("runtime"), *map(str, site.libraries), os.environ.get("LD_LIBRARY_PATH")]
    config.environment["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    config.environment["OMP_TARGET_OFFLOAD"] = "mandatory"
    config.environment["FERRY_SIM_CACHE"] = str(site.programs / "translations")
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        config.environment["CUDA_VISIBLE_DEVICES"] = os.environ["CUDA_VISIBLE_DEVICES"]
    if "remote" in params:
        config.environment["FERRY_REMOTE"] = params["remote"] or f"{quote(str(site.tools / 'ferry'))} serve"
        config.available_features.add("remote")
    if "jitter" in params:
        config.environment["FERRY_CPU_JITTER"] = params["jitter"]

    limited = f"timeout --kill-after=5 {int(params.get('seconds', DEFAULT_SECONDS))}"
    if "emulator" in params:
        limited += f" {params['emulator']}"
    elif platform.machine() == "x86_64":
        config.available_features.add("x86-64")
    if "preload" in params:
        limited += f" env LD_PRELOAD={quote(params['preload'])}"
        config.available_features.add("sanitizer")
        config.environment.update(SANITIZER_OPTIONS)
    checker = quote(str(HARNESS / "check-output"))
    config.substitutions += [
        ("%run", f"{limited} %t"),
        ("%aborts", f"%exits 134 {limited} %t"),
        ("%exits", quote(str(HARNESS / "expect-status"))),
        ("%ferry", quote(str(site.tools / "ferry"))),
        ("%python", quote(sys.executable)),
        # Any diagnostic that a test does not ask for fails it.
        ("%check", f"{checker} {site.filecheck} %s --match-full-lines --implicit-check-not=ferry:"),
        # Lit fills these in afterwards, and the folders may have spaces in their names.
        (r"%([stS])\b", r"'%\1'"),
    ]

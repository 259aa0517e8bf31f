"""Builds and runs kernels, many to a program."""

import os
import re
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kernels import Kernel
from program import write_program

RIGHT = "right"


@dataclass(frozen=True)
class Batch:
    """Consecutive kernels that are in one program, or a single one that does not build."""

    size: int
    program: str = ""
    """Its file name."""
    refusal: str = ""
    jitter: int = 0
    """If set, the seed with which the simulator shuffles threads, unless the environment has one."""


def first_error(output: str) -> str:
    found = re.search(r"(?:error|fatal)\s*: (.*)", output)
    return found[1] if found else "no message"


def build(kernels: list[Kernel], program: Path, compiler: list[str]) -> list[Batch]:
    """Splits the list where the compiler fails, until the kernels that it fails on are alone."""
    source = program.with_suffix(".c")
    source.write_text(write_program(kernels))
    command = [*compiler, "-w", "-fno-crash-diagnostics", str(source), "-latomic", "-o", str(program)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    source.unlink()
    if result.returncode == 0:
        return [Batch(len(kernels), program.name)]
    if len(kernels) == 1:
        return [Batch(1, refusal=f"does not build: {first_error(result.stderr)}")]
    half = len(kernels) // 2
    first, second = (program.with_name(program.name + suffix) for suffix in "ab")
    return build(kernels[:half], first, compiler) + build(kernels[half:], second, compiler)


def run(batch: Batch, folder: Path, device: str, seconds: int) -> Iterator[str]:
    """The outcome of each kernel. After a crash, a new process goes on with the next."""
    if batch.refusal:
        yield batch.refusal
        return
    environment = os.environ | {"FERRY_DEVICE": device, "OMP_TARGET_OFFLOAD": "mandatory"}
    if batch.jitter and device == "sim":
        environment.setdefault("FERRY_CPU_JITTER", str(batch.jitter))
    done = 0
    while done < batch.size:
        command = [str(folder.resolve() / batch.program), str(done), str(seconds)]
        result = subprocess.run(
            command, env=environment, capture_output=True, text=True, errors="replace", check=False
        )
        outcomes = re.findall(r"^kernel \d+: (.*)$", result.stdout, re.MULTILINE)
        if done + len(outcomes) < batch.size:
            hangs = result.returncode == -signal.SIGALRM
            outcomes.append(
                "hangs" if hangs else f"fails: {first_error(result.stderr).rpartition(' failed: ')[2]}"
            )
        done += len(outcomes)
        yield from outcomes

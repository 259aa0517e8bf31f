"""Builds Fortran kernels, many to a program, with gfortran's results written into it."""

import re
import subprocess
import tempfile
from pathlib import Path

from batches import Batch, first_error

from fortran.kernels import Kernel
from fortran.program import write_program, write_reference

REFERENCE_COMPILER = ["gfortran", "-w", "-fcheck=bounds,do,pointer", "-ffree-line-length-none"]
SECONDS_TO_BUILD = 300


def execute(command: list[str], folder: str) -> subprocess.CompletedProcess[str]:
    limited = ["timeout", str(SECONDS_TO_BUILD), *command]
    return subprocess.run(limited, cwd=folder, capture_output=True, text=True, errors="replace", check=False)


def compile_source(source: str, command: list[str]) -> subprocess.CompletedProcess[str]:
    """The module files go into a folder of their own."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernels.f90").write_text(source)
        return execute([*command, "kernels.f90"], folder)


def expected_sums(kernels: list[Kernel]) -> list[list[int]]:
    with tempfile.TemporaryDirectory() as folder:
        program = str(Path(folder, "reference"))
        result = compile_source(write_reference(kernels), [*REFERENCE_COMPILER, "-o", program])
        if result.returncode == 0:
            result = execute([program], folder)
    if result.returncode != 0:
        raise OSError(f"the serial reference failed:\n{result.stderr}")
    return [[int(word) for word in line.split()] for line in result.stdout.splitlines()]


def source_of(kernels: list[Kernel]) -> str:
    return write_program(kernels, expected_sums(kernels))


def suspect(source: str, messages: str) -> int | None:
    """The kernel whose line the first error names."""
    found = re.search(r"^(?=.*error).*?kernels\.f90\"?:(\d+)", messages, re.MULTILINE)
    if not found:
        return None
    before = "\n".join(source.splitlines()[: int(found[1])])
    numbers = re.findall(r"^module kernel(\d+)$", before, re.MULTILINE)
    return int(numbers[-1]) if numbers else None


def refused_batch(messages: str) -> Batch:
    """For a single kernel that the compiler has failed on."""
    reason = first_error(messages.replace("error: Semantic errors", ""))
    return Batch(1, refusal=f"does not build: {reason}")


def split_batch(count: int, named: int | None, program: Path) -> list[tuple[slice, Path]]:
    """The parts around the kernel that an error names, or else the halves, each with its program's name."""
    cuts = [0, count // 2, count] if named is None else [0, named, named + 1, count]
    return [
        (slice(first, end), program.with_name(program.name + suffix))
        for suffix, first, end in zip("abc", cuts, cuts[1:], strict=False)
        if first < end
    ]


def build_parts(
    kernels: list[Kernel], sums: list[list[int]], program: Path, compiler: list[str]
) -> list[Batch]:
    """Splits the list where the compiler fails, until the kernels that it fails on are alone."""
    source = write_program(kernels, sums)
    result = compile_source(source, [*compiler, "-o", str(program.resolve())])
    if result.returncode == 0:
        return [Batch(len(kernels), program.name, jitter=1 + sums[0][0])]
    if len(kernels) == 1:
        return [refused_batch(result.stderr)]
    built = []
    for part, name in split_batch(len(kernels), suspect(source, result.stderr), program):
        built += build_parts(kernels[part], sums[part], name, compiler)
    return built


def build(kernels: list[Kernel], program: Path, compiler: list[str]) -> list[Batch]:
    return build_parts(kernels, expected_sums(kernels), program, compiler)

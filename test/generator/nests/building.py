"""Builds kernels with inner loops, many to a program."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from batches import Batch
from fortran.building import execute, refused_batch, split_batch

from nests.kernels import Kernel


def suspect(source: str, messages: str) -> int | None:
    """The kernel whose line the first error names."""
    found = re.search(r"^(?=.*error).*?kernels\.(?:c|f90)\"?:(\d+)", messages, re.MULTILINE)
    before = "\n".join(source.splitlines()[: int(found[1])]) if found else ""
    numbers = re.findall(r"(?:void|module) (?:offloaded|serial)(\d+)", before)
    return int(numbers[-1]) if numbers else None


def build(
    kernels: list[Kernel], program: Path, write_program: Callable[[list[Kernel]], str], command: list[str]
) -> list[Batch]:
    """The command ends with the source's name. The list is split until the kernels that fail are alone."""
    source = write_program(kernels)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, command[-1]).write_text(source)
        result = execute([*command, "-o", str(program.resolve())], folder)
    if result.returncode == 0:
        return [Batch(len(kernels), program.name, jitter=1)]
    if len(kernels) == 1:
        return [refused_batch(result.stderr)]
    built = []
    for part, name in split_batch(len(kernels), suspect(source, result.stderr), program):
        built += build(kernels[part], name, write_program, command)
    return built

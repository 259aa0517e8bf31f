"""Builds kernels with inner loops, many to a program."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from batches import Batch, first_error
from fortran.building import execute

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
        messages = result.stderr.replace("error: Semantic errors", "")
        return [Batch(1, refusal=f"does not build: {first_error(messages)}")]
    named = suspect(source, result.stderr)
    cuts = [0, len(kernels) // 2, len(kernels)] if named is None else [0, named, named + 1, len(kernels)]
    built = []
    for suffix, first, end in zip("abc", cuts, cuts[1:], strict=False):
        if first < end:
            built += build(
                kernels[first:end], program.with_name(program.name + suffix), write_program, command
            )
    return built

"""Builds cases, many to a program, which finds its shared library beside itself."""

import re
import shlex
import shutil
import tempfile
from itertools import groupby
from pathlib import Path

from batches import Batch
from fortran.building import execute, refused_batch, split_batch

from objects.cases import Case, Linking
from objects.program import write_files


def commands(compiler: list[str], linking: Linking, program: str) -> list[list[str]]:
    compiler = [*compiler, *(["-fvisibility=hidden"] if linking.hides_symbols else [])]
    second = "libsecond.a" if linking.uses_archive else "second.o"
    return [
        [*compiler, "-fPIC", "-shared", "library.cpp", "-o", f"lib{program}.so"],
        [*compiler, "-c", "second.cpp"],
        *([["ar", "rcs", second, "second.o"]] if linking.uses_archive else []),
        [*compiler, "main.cpp", second, "-L.", f"-l{program}", "-Wl,-rpath,$ORIGIN", "-o", program],
    ]


def source_of(cases: list[Case], compiler: list[str]) -> str:
    """A shell script that writes the files into the current folder, and builds them."""
    lines = [f"cat > {name} <<'END'\n{text}\nEND" for name, text in write_files(cases).items()]
    lines += map(shlex.join, commands(compiler, cases[0].linking, "cases"))
    return "\n".join([*lines, ""])


def suspect(files: dict[str, str], messages: str) -> int | None:
    """The case whose line or namespace the first error names, or the report of a crash."""
    found = re.search(r"^(?:.*error:|[1-9]\.\t\S+:\d).*", messages, re.MULTILINE)
    error = found[0] if found else ""
    found = re.search(r"(\w+\.(?:h|cpp)):(\d+)", error)
    if found and found[1] in files:
        error = "\n".join(files[found[1]].splitlines()[: int(found[2])])
    numbers = re.findall(r"(?:offloaded|serial)(\d+)(?: \{|::)", error)
    return int(numbers[-1]) if numbers else None


def build_files(files: dict[str, str], linking: Linking, program: Path, compiler: list[str]) -> str | None:
    """Returns the messages of the command that failed, if one did."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        for command in commands(compiler, linking, program.name):
            result = execute(command, folder)
            if result.returncode != 0:
                return result.stderr
        for name in (program.name, f"lib{program.name}.so"):
            shutil.move(Path(folder, name), program.with_name(name))
    return None


def build_alike(cases: list[Case], program: Path, compiler: list[str]) -> list[Batch]:
    """The list is split until the cases that fail are alone."""
    files = write_files(cases)
    messages = build_files(files, cases[0].linking, program, compiler)
    if messages is None:
        return [Batch(len(cases), program.name, jitter=1)]
    if len(cases) == 1:
        return [refused_batch(messages)]
    built = []
    for part, name in split_batch(len(cases), suspect(files, messages), program):
        built += build_alike(cases[part], name, compiler)
    return built


def build(cases: list[Case], program: Path, compiler: list[str]) -> list[Batch]:
    built = []
    for index, (_, alike) in enumerate(groupby(cases, lambda case: case.linking)):
        built += build_alike(list(alike), program.with_name(f"{program.name}_{index}"), compiler)
    return built

"""What the commands need to know about each language."""

import argparse
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import batches
import choices
import fortran.building
import fortran.choices
import fortran.shrinking
import nests.building
import nests.c_program
import nests.choices
import nests.fortran_program
import nests.shrinking
import objects.building
import objects.choices
import objects.shrinking
import program
import shrinking


@dataclass(frozen=True)
class Language:
    """Each language has its own class of kernels."""

    draw: Callable[[int], Any]
    source_of: Callable[[list[Any]], str]
    build: Callable[[list[Any], Path], list[batches.Batch]]
    simpler: Callable[[Any], Iterator[Any]]


def located(wrapper: str) -> str:
    return str(Path(shutil.which(wrapper) or wrapper).absolute())


def nests_in(options: argparse.Namespace, flags: list[str]) -> Language:
    if options.language == "c":
        write_program = nests.c_program.write_program
        command = [located(options.cc), *flags, "--no-cpu-image", "-w", "-fno-crash-diagnostics", "kernels.c"]
    else:
        write_program = nests.fortran_program.write_program
        command = [located(options.fc), *flags, "-fdo-concurrent-to-openmp=device", "kernels.f90"]
    return Language(
        lambda number: nests.choices.draw_kernel(number, options.language, options.all_forms),
        write_program,
        lambda kernels, path: nests.building.build(kernels, path, write_program, command),
        nests.shrinking.simpler_kernels,
    )


def objects_in_cxx(options: argparse.Namespace, flags: list[str]) -> Language:
    flags = [*flags, "--no-cpu-image", "-w", "-fno-crash-diagnostics"]
    return Language(
        lambda number: objects.choices.draw_case(number, options.all_forms),
        lambda cases: objects.building.source_of(cases, [options.cxx, *flags]),
        lambda cases, path: objects.building.build(cases, path, [located(options.cxx), *flags]),
        objects.shrinking.simpler_cases,
    )


def chosen_language(options: argparse.Namespace) -> Language:
    flags = [f"-O{options.optimisation}", "--offload-arch=sm_90"]
    if options.family == "nests":
        return nests_in(options, flags)
    if options.family == "objects":
        return objects_in_cxx(options, flags)
    if options.language == "c":
        return Language(
            choices.draw_kernel,
            program.write_program,
            lambda kernels, path: batches.build(kernels, path, [options.cc, *flags, "--no-cpu-image"]),
            shrinking.simpler_kernels,
        )
    compiler = [located(options.fc), *flags, "-fdo-concurrent-to-openmp=device"]
    return Language(
        lambda number: fortran.choices.draw_kernel(number, options.all_forms),
        fortran.building.source_of,
        lambda kernels, path: fortran.building.build(kernels, path, compiler),
        fortran.shrinking.simpler_kernels,
    )

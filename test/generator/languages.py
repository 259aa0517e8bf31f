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
import program
import shrinking


@dataclass(frozen=True)
class Language:
    """Each language has its own class of kernels."""

    draw: Callable[[int], Any]
    source_of: Callable[[list[Any]], str]
    build: Callable[[list[Any], Path], list[batches.Batch]]
    simpler: Callable[[Any], Iterator[Any]]


def chosen_language(options: argparse.Namespace) -> Language:
    flags = [f"-O{options.optimisation}", "--offload-arch=sm_90"]
    if options.language == "c":
        return Language(
            choices.draw_kernel,
            program.write_program,
            lambda kernels, path: batches.build(kernels, path, [options.cc, *flags, "--no-cpu-image"]),
            shrinking.simpler_kernels,
        )
    wrapper = Path(shutil.which(options.fc) or options.fc).absolute()
    compiler = [str(wrapper), *flags, "-fdo-concurrent-to-openmp=device"]
    return Language(
        lambda number: fortran.choices.draw_kernel(number, options.all_forms),
        fortran.building.source_of,
        lambda kernels, path: fortran.building.build(kernels, path, compiler),
        fortran.shrinking.simpler_kernels,
    )

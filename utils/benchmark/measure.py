"""Runs the programs under Ferry and its peers."""

import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

# Microseconds by row. None is a wrong result.
Times = dict[str, float | None]

# A row that takes LLVM this long is not tried again in its other configurations.
SLOW_ROW = 1e6


@dataclass(frozen=True)
class Contender:
    name: str
    flavour: str
    libraries: Path | None = None
    variables: dict[str, str] = field(default_factory=dict)


def contenders(ferry: Path, llvm: Path | None, gcc: Path | None) -> list[Contender]:
    """`ferry` and `llvm` run the very same binary; `ferry-c++` is the wrapper's build."""
    found = [
        Contender("ferry", "lto", ferry),
        Contender("ferry-c++", "ferry", ferry),
    ]
    if llvm is not None:
        pooled = {"LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD": str(1 << 30)}
        found += [
            Contender("llvm-pooled", "lto", llvm, pooled),
            Contender("llvm", "lto", llvm),
            Contender("llvm-no-lto", "plain", llvm),
        ]
    return [*found, Contender("gcc", "gcc", gcc)]


def parse_rows(output: str) -> Times:
    times: Times = {}
    for words in map(str.split, output.splitlines()):
        if len(words) == 2 and (words[1] == "WRONG" or words[1].replace(".", "", 1).isdigit()):
            times[words[0]] = None if words[1] == "WRONG" else float(words[1])
    return times


def run_program(program: Path, contender: Contender, arguments: list[str]) -> Times:
    paths = [str(contender.libraries or ""), os.environ.get("LD_LIBRARY_PATH", "")]
    environment = {**os.environ, **contender.variables, "LD_LIBRARY_PATH": ":".join(filter(None, paths))}
    environment["FERRY_DEVICE"] = "gpu"
    print(f"benchmark: {program.name} under {contender.name}", file=sys.stderr)
    done = subprocess.run([program, *arguments], env=environment, capture_output=True, text=True, check=False)
    times = parse_rows(done.stdout)
    if done.returncode != 0 and None not in times.values():
        last_words = (done.stderr or done.stdout).strip().rpartition("\n")[2]
        failure = f"{program.name} under {contender.name} ended with status {done.returncode}: {last_words}"
        if contender.name.startswith("ferry"):
            sys.exit(f"benchmark: error: {failure}")
        print(f"benchmark: {failure}", file=sys.stderr)
    return times


def run_suite(suite: str, folder: Path, field_of: list[Contender], rows: list[str]) -> dict[str, Times]:
    """The times of each contender that has a program for the suite and can run it."""
    results: dict[str, Times] = {}
    for contender in field_of:
        program = folder / f"{suite}.{contender.flavour}"
        if not program.exists() or (suite != "yardstick" and contender.name == "llvm-pooled"):
            continue
        arguments = rows
        if first := results.get("llvm-pooled") if contender.name.startswith("llvm") else None:
            arguments = [row for row, time in first.items() if time is None or time < SLOW_ROW]
            if not arguments:
                continue
        if times := run_program(program, contender, arguments):
            results[contender.name] = times
    return results


def run_floor(folder: Path) -> Times:
    """Hand-written CUDA, under the names of the yardstick's rows."""
    program = folder / "floor.cuda"
    measured = run_program(program, Contender("cuda", "cuda"), []) if program.exists() else {}
    # Where CUDA has no such row, the floor is the time that the pinned copies alone would take.
    sources = {
        "launch_empty": {"launch+sync": 1.0},
        "launch_present": {"launch+sync": 1.0},
        "map_3x4KiB": {"in+kernel+out_pinned_4096B": 1.0},
        "map_3x1MiB": {"to_pinned_1MiB": 4.0},
        "map_3x128MiB": {"to_pinned_256MiB": 1.5, "from_pinned_256MiB": 0.5},
        "update_to_256MiB": {"to_pinned_256MiB": 1.0},
        "update_from_256MiB": {"from_pinned_256MiB": 1.0},
        "rect_face": {"face_pack_kernel": 1.0},
        "host_threads": {"200_maps_64KiB_threads=8": 1.0},
        "nowait_chain": {"500_adds+sync": 1.0},
        "blocking_chain": {"500_adds+sync": 1.0},
        "nowait_pipeline": {"to_pinned_256MiB": 1.0},
        "dot_4Ki": {"dot_4096": 1.0},
        "dot_1Mi": {"dot_1048576": 1.0},
        "dot_64Mi": {"dot_67108864": 1.0},
        "triad_64Mi": {"triad_64Mi": 1.0},
        "gemv_8000": {"gemv_8000": 1.0},
    }
    return {
        row: sum(weight * (measured[part] or 0) for part, weight in parts.items())
        for row, parts in sources.items()
        if parts.keys() <= measured.keys()
    }

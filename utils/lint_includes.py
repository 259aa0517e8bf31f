#!/usr/bin/env python3
"""Checks that the includes of the named files point one way, as docs/architecture.md says."""

import re
import sys
from pathlib import Path

# A part may include those after it. The longest prefix that fits a path names its part.
PARTS = [
    "runtime/abi/",
    "runtime/api/",
    "runtime/tasks/",
    "runtime/devices/",
    "runtime/constructs/",
    "runtime/images/",
    "runtime/observers/",
    "runtime/unified/",
    "runtime/mapping/",
    "plugin/",
    "plugin/drivers/",
    "support/",
]
# Layouts that several programs or parts share. They have no code to link.
SHARED = re.compile(
    r"runtime/abi/(layouts|languages|section_items|libomp)\.h|runtime/device/\w+\.h|heap/heap\.h|include/.*"
)
INCLUDE = re.compile(r'^#include ["<]([^">]+)[">]', re.MULTILINE)


def rank(path: str) -> int | None:
    fitting = [part for part in PARTS if path.startswith(part)]
    return PARTS.index(max(fitting, key=len)) if fitting else None


def objection(file: str, header: str) -> str | None:
    own, other = rank(file), rank(header)
    if own is None:
        return None
    if header == "cuda.h" and not file.startswith("plugin/drivers/cuda/"):
        return "only the CUDA driver knows CUDA"
    if header.startswith(("llvm/", "clang/")) and not file.startswith("plugin/drivers/sim/translator/"):
        return "only the compiler and the simulator's translator use LLVM"
    if SHARED.fullmatch(header) and (file.startswith("runtime/") or header.startswith("include/")):
        return None
    if header.startswith(("compiler/", "utils/", "test/", "heap/", "runtime/device/")) or (
        other is not None and other < own
    ):
        return f"{PARTS[own]} comes after it in the order of the parts"
    return None


def main() -> int:
    findings = [
        f"{file}: error: it includes {header}, but {reason}"
        for file in sys.argv[1:]
        for header in INCLUDE.findall(Path(file).read_text(encoding="utf-8"))
        if (reason := objection(file, header))
    ]
    sys.stdout.writelines(finding + "\n" for finding in findings)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())

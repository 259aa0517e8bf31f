#!/usr/bin/env python3
"""Checks that the includes of the named files point one way, as docs/architecture.md says."""

import re
import sys
from pathlib import Path

COMMON = ["include/", "support/"]
# Each part of the library may include those after it.
LIBRARY = [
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
    "plugin/images/",
]
# The interfaces that a later part of the library needs. They have no code to link.
INTERFACES = {
    "runtime/": ["runtime/abi/libomp.h", "runtime/unified/heap/heap.h"],
    "plugin/images/": ["plugin/drivers/driver.h"],
}
OF_COMPILER = ["compiler/compat/", "compiler/unit.", *COMMON]
OF_ANALYSES = ["compiler/passes/ir.", "compiler/passes/options.", *OF_COMPILER]
OF_PASSES = ["compiler/passes/passes.h", "compiler/passes/analysis/", *OF_ANALYSES]
PASS_FOLDERS = ["host", "lowering", "library", "debug_info", "optimize", "workarounds"]

# What each part may include besides itself. The longest prefix that fits a path names its part.
ALLOWED = {
    "include/": ["support/"],
    "support/": ["include/"],
    **{part: [*LIBRARY[place:], *COMMON] for place, part in enumerate(LIBRARY)},
    "runtime/gpu/": ["include/"],
    "runtime/unified/heap/": COMMON,
    "compiler/unit.": COMMON,
    "compiler/compat/": COMMON,
    "compiler/wrappers/": ["plugin/images/", *OF_COMPILER],
    "compiler/clang/": OF_COMPILER,
    "compiler/flang/": OF_COMPILER,
    "compiler/passes/": ["compiler/passes/workarounds/", *OF_COMPILER],
    "compiler/passes/analysis/": OF_ANALYSES,
    **{f"compiler/passes/{folder}/": OF_PASSES for folder in PASS_FOLDERS},
}
# Texts that only some folders may have.
CONFINED = [
    (r'#include ["<]cuda\.h', ("plugin/drivers/cuda/",), "only the CUDA driver knows CUDA"),
    (
        r'#include ["<](llvm|clang|mlir|flang)/',
        ("compiler/", "plugin/drivers/sim/translator/"),
        "only the compiler and the simulator's translator use LLVM",
    ),
    (
        r"LLVM_VERSION_MAJOR|FERRY_EXPOSE",
        ("compiler/compat/",),
        "only compiler/compat/ tests LLVM's version or touches its private parts",
    ),
]
UNCHECKED_CAST = re.compile(r"\bllvm::cast<")
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


def part_of(path: str) -> str | None:
    return max((part for part in ALLOWED if path.startswith(part)), key=len, default=None)


def may_include(file: str, part: str, header: str) -> bool:
    if header.startswith(("test/", "utils/")):
        return False
    if part_of(header) in (None, part, *ALLOWED[part]):
        return True
    is_interface = any(file.startswith(user) and header in headers for user, headers in INTERFACES.items())
    return is_interface or header.startswith(tuple(name for name in ALLOWED[part] if not name.endswith("/")))


def list_objections(file: str) -> list[str]:
    part = part_of(file)
    if part is None:
        return []
    source = Path(file).read_text(encoding="utf-8")
    objections = [
        f"{part} may not include {header}"
        for header in INCLUDE.findall(source)
        if not may_include(file, part, header)
    ]
    for text, folders, reason in CONFINED:
        if re.search(text, source) and not file.startswith(folders):
            objections.append(reason)
    if (
        part.startswith("compiler/passes/")
        and file != "compiler/passes/ir.h"
        and UNCHECKED_CAST.search(source)
    ):
        objections.append("a pass checks its casts, with expect<> or dyn_cast<>")
    return objections


def main() -> int:
    findings = [f"{file}: error: {reason}\n" for file in sys.argv[1:] for reason in list_objections(file)]
    sys.stdout.writelines(findings)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())

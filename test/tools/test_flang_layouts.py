"""The runtimes have copies of some of flang's layouts. Here flang itself says what they are."""

import re
import shutil
import unittest
from pathlib import Path

from harness import BUILD_DIR, SOURCE_DIR, ToolTest, needs_toolkit

FLANG = shutil.which("flang-22")

OFFSETS = """
use type_info
type(DerivedType) :: table
type(Component) :: part
print *, loc(table%sizeInBytes) - loc(table), loc(table%specialBitSet) - loc(table), storage_size(part) / 8
print *, loc(part%genre) - loc(part), loc(part%rank) - loc(part), loc(part%offset) - loc(part)
print *, loc(part%initialization) - loc(part), Data, Pointer, Allocatable
print *, loc(table%noInitializationNeeded) - loc(table), loc(table%noDestructionNeeded) - loc(table)
print *, loc(table%noFinalizationNeeded) - loc(table), loc(table%noDefinedAssignment) - loc(table)
end
"""
FLAGS = [
    "needs_no_initialization",
    "needs_no_destruction",
    "needs_no_finalization",
    "has_no_defined_assignment",
]
OF_TABLES = [
    "offsetof(FortranType, size)",
    "offsetof(FortranType, special_binding_bits)",
    "sizeof(FortranComponent)",
    *(f"offsetof(FortranComponent, {field})" for field in ("genre", "rank", "offset", "initial_value")),
    *(f"FortranComponent::{code}" for code in ("data", "pointer", "allocatable")),
    *(f"offsetof(FortranType, {flag})" for flag in FLAGS),
]
CATEGORIES = ["integer", "real", "complex", "character", "logical", "derived"]
FIELDS = {
    "data": "base_addr",
    "element_size": "elem_len",
    "rank": "rank",
    "type": "type",
    "attribute": "attribute",
    "extra": "extra",
    "dimensions": "dim",
}
CODES = {
    "pointer": "attribute_pointer",
    "allocatable": "attribute_allocatable",
    "integer_1": "type_int8_t",
    "integer_8": "type_int64_t",
    "logical_1": "type_Bool",
    "logical_2": "type_int_least16_t",
    "logical_8": "type_int_least64_t",
    "real_4": "type_float",
    "real_8": "type_double",
    "complex_4": "type_float_Complex",
    "complex_8": "type_double_Complex",
    "character": "type_char",
    "derived": "type_struct",
    "most_dimensions": "MAX_RANK",
    "flang_version": "VERSION",
}
HEADERS = """
#include <flang/ISO_Fortran_binding.h>
#include "include/contract/fortran_types.h"
#include "runtime/gpu/fortran/descriptor.h"
using namespace ferry::contract;
using namespace ferry::device;
"""


@needs_toolkit
@unittest.skipUnless(FLANG, "needs flang 22")
class Layouts(ToolTest):
    def test_they_are_flangs(self):
        headers = Path(FLANG).resolve().parents[1] / "include"
        # A module's file is Fortran. This copy has no private names.
        module = (headers / "flang/__fortran_type_info.mod").read_text(encoding="utf-8-sig")
        module = re.sub(
            r",private\b|^private.*", "", module.replace("__fortran_type_info", "type_info"), flags=re.M
        )
        self.write("offsets.f90", module + OFFSETS)
        self.succeed(BUILD_DIR / "bin/ferry-fortran", "-w", "offsets.f90")
        numbers = self.succeed("./a.out").split()
        facts = [f"{own} == {its}" for own, its in zip(OF_TABLES, numbers, strict=True)]
        constants = (headers / "flang/Common/Fortran-consts.h").read_text()
        categories = re.findall(r"\w+", constants.partition("TypeCategory,")[2].partition(")")[0].lower())
        facts += [f"FortranComponent::{name} == {categories.index(name)}" for name in CATEGORIES]
        facts += [
            f"offsetof(Descriptor, {own}) == offsetof(CFI_cdesc_t, {its})" for own, its in FIELDS.items()
        ]
        facts += [f"Descriptor::{own} == CFI_{its}" for own, its in CODES.items()]
        facts += [
            "offsetof(Dimension, stride) == offsetof(CFI_dim_t, sm)",
            "sizeof(Dimension) == sizeof(CFI_dim_t)",
        ]
        self.write("facts.cpp", HEADERS + "".join(f"static_assert({fact});\n" for fact in facts))
        includes = [f"-I{SOURCE_DIR}", f"-I{headers}"]
        target = [
            "--target=nvptx64-nvidia-cuda",
            "-march=sm_80",
            "-nogpulib",
            "-Doffsetof=__builtin_offsetof",
        ]
        self.succeed("clang-22", "-std=c++20", "-w", *target, *includes, "-fsyntax-only", "facts.cpp")


if __name__ == "__main__":
    unittest.main()

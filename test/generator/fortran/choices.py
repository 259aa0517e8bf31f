"""Draws Fortran kernels at random. A kernel's number is its seed."""

import random
from dataclasses import replace

from fortran.kernels import (
    COMPLEX,
    CONCURRENT,
    INTEGERS,
    LOGICAL,
    OPERATORS,
    REALS,
    SHARED_ROLES,
    STRING,
    Kernel,
    Loop,
    Variable,
)
from fortran.left_out import is_left_out

TARGET_CONSTRUCTS = [
    *["target teams distribute parallel do"] * 3,
    "target teams distribute parallel do simd",
    "target teams distribute",
    "target teams loop",
    "target parallel do",
    "target|teams distribute parallel do",
    "target|parallel do",
]
TYPES = [*INTEGERS, *INTEGERS[:2], *REALS, REALS[0], COMPLEX, LOGICAL, STRING]
ROLES = [*SHARED_ROLES, *SHARED_ROLES, "local", "local_init", "scratch", "scratch", "reduce", "reduce"]
# The fields are drawn in this order, each among the values that keep the variable valid.
FIELDS: dict[str, list[str] | list[int]] = {
    "rank": [0, 0, 1, 1, 1, 2],
    "component": ["", "", "", "", "plain_component", "allocatable_component", "nested_component"],
    "place": ["procedure", "saved", *["dummy"] * 4, "module", "host", "block", "associate"],
    "storage": ["explicit", "explicit", "automatic", *["assumed"] * 4, "allocatable", "pointer", "constant"],
    "lower": [1, 1, 1, 0, -4, 7],
    "view": ["whole", "whole", "strided", "reversed"],
    "optional": ["", "", "present", "absent"],
    "mapping": ["implicit", "implicit", "clause", "section", "shared", "target_data", "enter_data"],
    "use": ["element", "element", "array_syntax", "call", "inner_loop", "inquiry"],
}
# The trip counts of each loop, by the depth of the nest.
COUNTS = {1: [0, 1, 5, 33, 33, 130, 130, 300, 700], 2: [1, 2, 5, 9, 20], 3: [1, 2, 3, 7]}


def draw_loop(dice: random.Random, depth: int) -> Loop:
    return Loop(
        count=dice.choice(COUNTS[depth]),
        start=dice.choice([1, 1, 0, -5, 12]),
        step=dice.choice([1, 1, 1, -1, 2, -3]),
        kind=dice.choice([4, 4, 4, 8]),
        has_variable_bounds=dice.random() < 0.6,
    )


def draw_variable(dice: random.Random, is_concurrent: bool) -> Variable:
    role = dice.choice([role for role in ROLES if is_concurrent or role != "scratch"])
    operator = dice.choice(["+", "+", *OPERATORS]) if role == "reduce" else ""
    variable = Variable(role, dice.choice(OPERATORS.get(operator, TYPES)), operator=operator)
    for field, values in FIELDS.items():
        others = [Variable(**(vars(variable) | {field: value})) for value in values]
        variable = dice.choice([other for other in others if other.is_valid(is_concurrent)])
    return variable


def draw_kernel(number: int, all_forms: bool = False) -> Kernel:
    dice = random.Random(number)
    is_concurrent = dice.random() < 0.6
    depth = dice.choice([1, 1, 1, 2, 2, 3])
    kernel = Kernel(
        construct=CONCURRENT if is_concurrent else dice.choice(TARGET_CONSTRUCTS),
        loops=tuple(draw_loop(dice, depth) for _ in range(depth)),
        temporaries=dice.choice(["listed", "in_block", "unlisted" if is_concurrent else "listed"]),
        has_mask=dice.random() < 0.3,
        declares_indices=is_concurrent and dice.random() < 0.3,
    )
    for _ in range(dice.randint(2, 4)):
        larger = replace(kernel, variables=(*kernel.variables, draw_variable(dice, is_concurrent)))
        if all_forms or not is_left_out(larger):
            kernel = larger
    return kernel

"""The Fortran kernels that are one step simpler than a given one."""

from collections.abc import Iterator
from dataclasses import replace

from shrinking import with_one_simpler, without_one

from fortran.kernels import Kernel, Loop, Variable


def simpler_variables(variable: Variable) -> Iterator[Variable]:
    yield from (Variable(**(vars(variable) | {field: value})) for field, value in vars(Variable()).items())
    yield replace(variable, rank=min(variable.rank, 1))
    yield replace(variable, storage="explicit", view="whole")


def simpler_kernels(kernel: Kernel) -> Iterator[Kernel]:
    yield from (replace(kernel, variables=(variable,)) for variable in kernel.variables)
    yield Kernel(kernel.construct, (Loop(33),), kernel.variables)
    yield from (replace(kernel, variables=variables) for variables in without_one(kernel.variables, 0))
    yield from (replace(kernel, loops=loops) for loops in without_one(kernel.loops, 1))
    yield replace(kernel, has_mask=False)
    yield replace(kernel, declares_indices=False)
    yield replace(kernel, temporaries="listed")
    for variables in with_one_simpler(kernel.variables, simpler_variables):
        yield replace(kernel, variables=variables)

"""The kernels with inner loops that are one step simpler than a given one."""

from collections.abc import Iterator
from dataclasses import replace

from shrinking import with_one_simpler, without_one

from nests.kernels import SEQUENTIAL, Kernel, Loop, Nest, Statement, Store


def simpler_loops(loop: Loop) -> Iterator[Loop]:
    yield Loop(loop.counts)
    yield replace(loop, counts=tuple(min(count, 3) for count in loop.counts))


def simpler_nests(nest: Nest) -> Iterator[Nest]:
    yield from (replace(nest, body=body) for body in simpler_bodies(nest.body))
    yield replace(nest, reduction=None)
    yield from (replace(nest, clauses=clauses) for clauses in without_one(nest.clauses, 0))
    yield from (replace(nest, loops=loops) for loops in without_one(nest.loops, 1))
    yield from (replace(nest, loops=loops) for loops in with_one_simpler(nest.loops, simpler_loops))


def simpler_statements(statement: Statement) -> Iterator[Statement]:
    if isinstance(statement, Store):
        yield replace(statement, loads=())
    elif isinstance(statement, Nest):
        yield replace(statement, directive=SEQUENTIAL, clauses=())
        yield from simpler_nests(statement)
    else:
        yield from (replace(statement, body=body) for body in simpler_bodies(statement.body))


def simpler_bodies(body: tuple[Statement, ...]) -> Iterator[tuple[Statement, ...]]:
    yield from without_one(body, 1)
    for index, statement in enumerate(body):
        if not isinstance(statement, Store):
            yield (*body[:index], *statement.body, *body[index + 1 :])
    yield from with_one_simpler(body, simpler_statements)


def simpler_kernels(kernel: Kernel) -> Iterator[Kernel]:
    yield Kernel(kernel.outer)
    yield replace(kernel, storage="plain", change="remap", has_alias=False)
    yield replace(kernel, private_array=None)
    yield replace(kernel, calls=False)
    yield replace(kernel, has_alias=False)
    yield from (replace(kernel, outer=outer) for outer in simpler_nests(kernel.outer))

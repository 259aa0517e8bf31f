"""Makes a failing kernel as small as it can be while it still fails."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Protocol, TypeVar

from kernels import INT, Effect, Kernel, Level, Loop


class Checkable(Protocol):
    def is_valid(self) -> bool: ...


T = TypeVar("T")
K = TypeVar("K", bound=Checkable)


def without_one(items: tuple[T, ...], keep: int) -> Iterator[tuple[T, ...]]:
    if len(items) > keep:
        yield from (items[:index] + items[index + 1 :] for index in range(len(items)))


def with_one_simpler(items: tuple[T, ...], simpler: Callable[[T], Iterator[T]]) -> Iterator[tuple[T, ...]]:
    for index, item in enumerate(items):
        yield from ((*items[:index], other, *items[index + 1 :]) for other in simpler(item))


def simpler_loops(loop: Loop) -> Iterator[Loop]:
    yield Loop(loop.count)
    yield from (replace(loop, count=count) for count in (1, 2, 33, loop.count // 2) if 0 < count < loop.count)
    yield replace(loop, start=0, step=abs(loop.step))
    yield replace(loop, step=1 if loop.step > 0 else -1)
    yield replace(loop, counter=INT)
    yield replace(loop, test="<")
    yield replace(loop, bounds="constant")


def simpler_levels(level: Level) -> Iterator[Level]:
    yield replace(level, clauses=())
    yield from (replace(level, clauses=clauses) for clauses in without_one(level.clauses, 0))
    yield from (replace(level, loops=loops) for loops in without_one(level.loops, 1))
    yield replace(level, directives=(" ".join(level.directives),))
    if level.directives[-1].endswith(("for simd", "distribute simd")):
        yield replace(level, directives=(*level.directives[:-1], level.directives[-1].removesuffix(" simd")))
    yield from (replace(level, loops=loops) for loops in with_one_simpler(level.loops, simpler_loops))


def simpler_effects(effect: Effect) -> Iterator[Effect]:
    yield Effect("store")
    if effect.kind in ("reduction", "atomic"):
        yield Effect(effect.kind, per_row=effect.per_row)
        yield replace(effect, operator="+") if effect.type != "_Bool" else effect
    if effect.kind == "reduction" and effect.type != "bytes":
        yield replace(effect, length=0, section=False)
        yield replace(effect, section=False)
    yield replace(effect, mapped=True)
    yield replace(effect, type="int")


def simpler_kernels(kernel: Kernel) -> Iterator[Kernel]:
    yield from (replace(kernel, effects=effects) for effects in without_one(kernel.effects, 1))
    if len(kernel.levels) > 1 and kernel.levels[0].shares_loops:
        yield Kernel(kernel.levels[:1], tuple(replace(effect, per_row=False) for effect in kernel.effects))
    yield from (replace(kernel, levels=levels) for levels in with_one_simpler(kernel.levels, simpler_levels))
    yield from (
        replace(kernel, effects=effects) for effects in with_one_simpler(kernel.effects, simpler_effects)
    )


def shrink(kernel: K, simpler: Callable[[K], Iterator[K]], failing: Callable[[list[K]], list[bool]]) -> K:
    """`failing` tries several kernels at once, which is far quicker than one by one."""
    seen = {kernel}
    while True:
        candidates = [
            other for other in dict.fromkeys(simpler(kernel)) if other not in seen and other.is_valid()
        ]
        smaller = next(
            (other for other, fails in zip(candidates, failing(candidates), strict=True) if fails), None
        )
        if smaller is None:
            return kernel
        kernel = smaller
        seen.add(kernel)

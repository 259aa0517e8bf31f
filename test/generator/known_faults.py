"""The kinds of valid kernel that are known to go wrong on the GPU. Not each kernel of a kind does."""

from collections.abc import Callable

from kernels import Effect, Kernel


def effects(kernel: Kernel, *kinds: str) -> list[Effect]:
    return [effect for effect in kernel.effects if effect.kind in kinds]


def reduced_arrays(kernel: Kernel) -> list[Effect]:
    return [effect for effect in effects(kernel, "reduction") if effect.length > 0]


def separate_teams_loop(kernel: Kernel) -> bool:
    outer = kernel.levels[0]
    return outer.has("teams") and outer.has("loop") and outer.directives[0] == "target"


def narrow_array(kernel: Kernel) -> bool:
    narrow = ("bytes", "char", "short")
    return any(effect.type.endswith(narrow) for effect in reduced_arrays(kernel))


def array_in_simd(kernel: Kernel) -> bool:
    return kernel.inner.directives[-1] in ("simd", "loop") and bool(reduced_arrays(kernel))


def last_value(kernel: Kernel) -> bool:
    return bool(effects(kernel, "lastprivate", "last_counter", "linear"))


def threads_variable(kernel: Kernel) -> bool:
    is_shared = any(effect.per_row for effect in kernel.effects) and kernel.inner.has("parallel")
    return is_shared and kernel.levels[0].has("parallel", "loop")


def atomic_in_simd(kernel: Kernel) -> bool:
    return kernel.has("simd") and bool(effects(kernel, "atomic"))


def wide_but_unaligned(kernel: Kernel) -> bool:
    arrays = [effect.type for effect in reduced_arrays(kernel) if effect.length > 1]
    return any(name in ("int", "unsigned", "float") for name in arrays) or any(
        effect.type == "_Complex float" for effect in kernel.effects
    )


def collapse_with_open_schedule(kernel: Kernel) -> bool:
    schedules = {"schedule(auto)", "schedule(runtime)"}
    return any(len(level.loops) > 1 and schedules.intersection(level.clauses) for level in kernel.levels)


def inner_firstprivate_array(kernel: Kernel) -> bool:
    return len(kernel.levels) > 1 and any(effect.length > 0 for effect in effects(kernel, "firstprivate"))


FAULTS: dict[str, Callable[[Kernel], bool]] = {
    "`target` with a separate `teams loop`": separate_teams_loop,
    "a reduction of an array or struct of chars or shorts": narrow_array,
    "a reduction of an array in a `simd` or `loop` of its own": array_in_simd,
    "a variable of an outer thread or `teams loop` in a parallel region": threads_variable,
    "lastprivate or linear": last_value,
    "an atomic in a `simd` loop": atomic_in_simd,
    "a reduction of 8 bytes or more that is aligned to 4": wide_but_unaligned,
    "collapsed loops with an `auto` or `runtime` schedule": collapse_with_open_schedule,
    "a firstprivate array of an inner parallel region": inner_firstprivate_array,
}


def known_fault(kernel: Kernel) -> str | None:
    return next((name for name, applies in FAULTS.items() if applies(kernel)), None)

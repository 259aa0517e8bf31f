"""The valid forms that Ferry is known to get wrong or to refuse, and that are not drawn by default."""

from nests.kernels import CONCURRENT, Kernel, Nest, walk


def is_refused(directive: str, around: tuple[str, ...], language: str) -> bool:
    """Whether the front end refuses this directive inside those."""
    if language == "fortran":
        return False
    if directive == "loop bind(parallel)":
        return around[0] == "teams loop"
    return directive.startswith("loop") and any("simd" in each for each in around)


def concurrent_loops(around: Nest) -> list[Nest]:
    return [each for each in walk(around.body) if isinstance(each, Nest) and each.directive == CONCURRENT]


def is_left_out(kernel: Kernel) -> bool:
    # In a target construct, flang cannot reduce into what is local to an enclosing `do concurrent`.
    if kernel.calls or kernel.outer.directive == CONCURRENT:
        return False
    return any(
        inner.reduction for outer in concurrent_loops(kernel.outer) for inner in concurrent_loops(outer)
    )

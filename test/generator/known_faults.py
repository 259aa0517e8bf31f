"""The kinds of valid kernel that are known to go wrong, on the GPU and so on the simulator."""

from kernels import Kernel


def known_fault(kernel: Kernel) -> str | None:
    return None

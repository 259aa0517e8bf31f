"""The valid forms that Ferry is known to get wrong or to refuse, and that are not drawn by default."""

from fortran.kernels import Kernel

# A kernel is left out if it and one of its variables together have all the words of one entry.
FORMS_LEFT_OUT: list[set[str]] = [
    # Flang takes `lbound` of such a local array to be 1, so inquiries and open sections are refused.
    *({"concurrent", "jumps", "assumed", "own_bounds", role} for role in ("local", "local_init")),
]


def is_left_out(kernel: Kernel) -> bool:
    forms = [{*variable.words(), *kernel.words()} for variable in kernel.variables]
    return any(entry <= form for entry in FORMS_LEFT_OUT for form in forms)

"""The valid forms that Ferry is known to get wrong or to refuse, and that are not drawn by default."""

from fortran.kernels import Kernel

# A kernel is left out if it and one of its variables together have all the words of one entry.
FORMS_LEFT_OUT: list[set[str]] = [
    # The compiler crashes.
    {"concurrent", "steps", "inner_loop"},
    # The iterations share the array.
    {"concurrent", "scratch", "assumed", "call"},
    # The null address is mapped.
    {"openmp", "absent", "explicit"},
    {"openmp", "absent", "automatic"},
    # Too many elements are mapped.
    {"present", "array", "own_bounds", "explicit", "target_data"},
    # The host does not get the new value.
    {"concurrent", "scalar", "character(3)", "allocatable"},
    # The result is wrong.
    {"concurrent", "jumps", "reduce", "array"},
    {"concurrent", "jumps", "reduce", "allocatable"},
    # The components are looked for in the wrong places.
    {"deep", "rank2", "reversed"},
]


def is_left_out(kernel: Kernel) -> bool:
    forms = [{*variable.words(), *kernel.words()} for variable in kernel.variables]
    return any(entry <= form for entry in FORMS_LEFT_OUT for form in forms)

"""The valid forms that Ferry is known to get wrong or to refuse, and that are not drawn by default."""

from objects.cases import Case
from objects.planning import Plan


def is_refused(case: Case, plan: Plan) -> bool:
    """Clang 19 refuses a section of structs that have a member with a mapper."""
    return case.mapper == "inner" and (case.storage != "automatic" or plan.maps_this)


def is_left_out(case: Case, plan: Plan) -> bool:
    return is_refused(case, plan)

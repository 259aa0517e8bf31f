"""The valid forms that Ferry is known to get wrong or to refuse, and that are not drawn by default."""

import os

from objects.cases import Case
from objects.planning import Plan


def is_refused(case: Case, plan: Plan) -> bool:
    """Clang cannot compile a section of structs that have a member with a mapper."""
    return case.mapper == "inner" and (case.storage != "automatic" or plan.maps_this)


def may_crash_clang_19(case: Case) -> bool:
    """Its parser can fail on a mapper for a class whose members have mappers and bases."""
    return case.mapper in ("inner", "nested") and os.environ.get("FERRY_CLANG", "").endswith("19")


def updates_hidden_instance(case: Case) -> bool:
    """Clang refuses to update a template's static member if that is hidden."""
    return case.linking.hides_symbols and any(
        variable.scope == "template_member" for variable in case.variables
    )


def is_left_out(case: Case, plan: Plan) -> bool:
    return is_refused(case, plan) or may_crash_clang_19(case) or updates_hidden_instance(case)

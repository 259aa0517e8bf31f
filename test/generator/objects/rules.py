"""The rules that a case must keep whatever is on the device: those of C++, of linking and of clauses."""

from objects.cases import Case, Group, HostUse, Kernel, Mapping, Place, Step
from objects.data import LIBRARY, MAIN, OBJECT


def is_valid_place(case: Case, place: Place) -> bool:
    if place.is_member:
        return case.storage != "array" and (place.is_in_header or not case.is_template)
    return place.form != "inline" or place.file == MAIN


def can_use_variable(case: Case, kernel: Kernel, key: str) -> bool:
    variable = case.variable_by_key[key]
    if kernel.access in ("method", "external"):
        return False
    if variable.is_private:
        return kernel.files == (variable.file,) and not kernel.place.is_in_header
    # A shared library has a device image of its own, which is not linked with the program's.
    return all((file == LIBRARY) == (variable.file == LIBRARY) for file in kernel.files)


def is_valid_kernel(case: Case, kernel: Kernel) -> bool:
    names = {kernel.target, kernel.source}
    if len(names) < 2 or not names <= {*case.members, *case.variable_by_key}:
        return False
    if kernel.again_from and kernel.place.form in ("inline", "outlined_member"):
        return False
    if kernel.access == "external" and LIBRARY in kernel.files:
        return False
    if kernel.access in ("capture", "lambda", "functor") and kernel.maps != "nothing":
        return False
    if kernel.copies_addresses and (case.storage == "array" or kernel.maps == "object"):
        return False
    if kernel.maps == "members" and not kernel.copies_addresses:
        # The specification leaves open whether a default mapper then applies to the rest of the object.
        has_default_mapper = case.mapper not in ("none", "named")
        if kernel.access != "direct" or case.storage == "array" or has_default_mapper:
            return False
    variables = names & set(case.variable_by_key)
    return is_valid_place(case, kernel.place) and all(can_use_variable(case, kernel, v) for v in variables)


def is_valid_group(case: Case, group: Group) -> bool:
    items = case.with_mapper(group)
    # The list items of a construct must not name different elements of one array.
    if case.storage == "array" and OBJECT in group and len(group) > 1:
        return False
    return 0 < len(items) == len(set(items)) and set(items) <= {OBJECT, *case.pointers}


def is_valid_mapping(case: Case, mapping: Mapping) -> bool:
    entered = sorted(item for group in mapping.entries for item in group)
    if not entered or entered != sorted(item for group in mapping.exits for item in group):
        return False
    if mapping.form == "region" and mapping.exits != mapping.entries[::-1]:
        return False
    if mapping.form == "constructor":
        is_whole_case = len(case.steps) == 1 and case.steps[0] is mapping
        if not is_whole_case or case.storage not in ("automatic", "heap"):
            return False
    return (
        all(is_valid_group(case, group) for group in (*mapping.entries, *mapping.exits))
        and all(is_valid_place(case, place) for place in (mapping.entered_at, mapping.left_at))
        and all(is_valid_step(case, step) for step in mapping.body)
    )


def is_valid_step(case: Case, step: Step) -> bool:
    if isinstance(step, HostUse):
        return step.name in case.members or step.name in case.variable_by_key
    return is_valid_kernel(case, step) if isinstance(step, Kernel) else is_valid_mapping(case, step)


def keeps_rules(case: Case) -> bool:
    if case.mapper != "none" and (case.storage == "global" or not case.mapper_pointers):
        return False
    has_values = len(case.members) > len(case.pointers)
    return has_values and all(is_valid_step(case, step) for step in case.steps)

"""Writes the types, mappers and variables of a case."""

from objects.data import Member, Struct, Variable, members_of
from objects.files import HEADER, Files
from objects.spelling import block, section


def member_declaration(member: Member | Struct, parameter: str) -> str:
    """In a class template, `T` stands for the type that is given as the parameter."""
    if isinstance(member, Struct):
        return f"{member.name.upper()} {member.name};"
    type = "T" if member.type == parameter else member.type
    declarators = {"pointer": f"*{member.name}", "array": f"{member.name}[{member.length}]"}
    return f"{type} {declarators.get(member.kind, member.name)};"


def definition(struct: Struct, functions: list[str], parameter: str = "") -> list[str]:
    head = f"{'template <class T> ' if parameter else ''}struct {struct.name.upper()}"
    if struct.base:
        head += f" : {struct.base.name.upper()}"
    return block(head, [*(member_declaration(each, parameter) for each in struct.members), *functions], ";")


def mapper(files: Files, struct: Struct, declarator: str, is_deep: bool) -> list[str]:
    """One that is not deep leaves the members that are structs to their own mappers."""
    sections = [
        section(f"o.{path}", member)
        for path, member in members_of(struct)
        if member.kind == "pointer" and (is_deep or "." not in path)
    ]
    return files.omp(f"declare mapper({declarator} o) map({', '.join(['o', *sections])})")


def types_within(files: Files, struct: Struct) -> list[str]:
    lines = []
    if struct.base:
        lines += types_within(files, struct.base) + definition(struct.base, [])
    for member in struct.members:
        if isinstance(member, Struct):
            lines += types_within(files, member) + definition(member, [])
            if files.case.mapper in ("inner", "nested"):
                lines += mapper(files, member, member.name.upper(), False)
    return lines


def types(files: Files) -> list[str]:
    """The member functions must have been collected."""
    case = files.case
    parameter = list(case.members.values())[-1].type if case.is_template else ""
    lines = types_within(files, case.struct) + definition(case.struct, files.member_declarations, parameter)
    lines.append(f"using Object = {case.struct.name.upper()}{f'<{parameter}>' if parameter else ''};")
    if case.mapper not in ("none", "inner"):
        declarator = "deep: Object" if case.mapper == "named" else "Object"
        lines += mapper(files, case.struct, declarator, case.mapper != "nested")
    return lines


def variable_code(variable: Variable, first_value: int) -> tuple[list[str], list[str]]:
    """What the header has of it, and what its file has."""
    name = variable.name
    array = f"{name}[{variable.length}]"
    defined = f"{array} = {{{first_value}}};"
    holder = f"Shared_{name}"
    template = [
        f"template <class T> struct {holder} {{ static T {array}; }};",
        f"template <class T> T {holder}<T>::{defined}",
    ]
    forms: dict[str, tuple[list[str], list[str]]] = {
        "namespace": ([f"extern int {array};"], [f"int {defined}"]),
        "inline": ([f"inline int {defined}"], []),
        "member": ([f"struct {holder} {{ static int {array}; }};"], [f"int {holder}::{defined}"]),
        "template_member": (template, []),
        "static": ([], [f"static int {defined}"]),
        "unnamed_namespace": ([], [f"namespace {{ int {defined} }}"]),
        "function": ([], block(f"static int *{name}()", [f"static int {defined}", f"return {name};"])),
    }
    return forms[variable.scope]


def add_variables(files: Files) -> None:
    for index, variable in enumerate(files.case.variables):
        for file, lines in zip((HEADER, variable.file), variable_code(variable, 7 + index), strict=True):
            if lines:
                files.lines[file] += files.declare_target(lines)

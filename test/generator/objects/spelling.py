"""How code names a case's data, which depends on where the code is."""

from dataclasses import dataclass

from objects.cases import Case, Place
from objects.data import OBJECT, Member, Variable

ELEMENTS = 3
"""The length of an array of objects."""


def indented(lines: list[str]) -> list[str]:
    return [line if line.startswith("#") else f"  {line}" for line in lines]


def block(head: str, body: list[str], tail: str = "") -> list[str]:
    return [f"{head} {{".lstrip(), *indented(body), f"}}{tail}"]


def section(path: str, member: Member) -> str:
    return f"{path}[{member.start}:{member.length}]"


def variable_name(variable: Variable) -> str:
    forms = {"member": "Shared_{0}::{0}", "template_member": "Shared_{0}<int>::{0}", "function": "{}()"}
    return forms.get(variable.scope, "{}").format(variable.name)


@dataclass(frozen=True)
class View:
    """The object is `s`, or `*this`. In an array of objects, `e` is the element at hand."""

    case: Case
    place: Place

    @property
    def is_pointer(self) -> bool:
        if self.case.storage == "array":
            return self.place.form != "inline"
        return self.place.is_member or self.case.storage == "heap"

    @property
    def name(self) -> str:
        return "this" if self.place.is_member else "s"

    @property
    def elements(self) -> list[str]:
        """Directives are repeated for each."""
        return [str(index) for index in range(ELEMENTS if self.case.storage == "array" else 1)]

    def for_each_element(self, lines: list[str]) -> list[str]:
        return block(f"for (int e = 0; e < {ELEMENTS}; ++e)", lines) if len(self.elements) > 1 else lines

    def object(self) -> str:
        if self.case.storage == "array":
            return "s[e]"
        return f"*{self.name}" if self.is_pointer else "s"

    def member(self, path: str, element: str = "e") -> str:
        if self.case.storage == "array":
            return f"s[{element}].{path}"
        return f"{self.name}->{path}" if self.is_pointer else f"s.{path}"

    def list_item(self, name: str, element: str = "0") -> str:
        if name == OBJECT:
            is_section = self.case.storage == "array" or (self.is_pointer and not self.case.dereferences)
            return f"{self.name}[0:{len(self.elements)}]" if is_section else self.object()
        path = self.member(name, element)
        return section(path, self.case.members[name]) if name in self.case.pointers else path

    def clause(self, map_type: str, name: str, element: str = "0") -> str:
        mapper = "mapper(deep), " if name == OBJECT and self.case.mapper == "named" else ""
        return f"map({mapper}{map_type}: {self.list_item(name, element)})"

    def length(self, name: str) -> int:
        return (self.case.members.get(name) or self.case.variable_by_key[name]).length

    def address(self, name: str) -> str:
        """That of the first value that is used."""
        if name in self.case.variable_by_key:
            return variable_name(self.case.variable_by_key[name])
        member = self.case.members[name]
        if member.kind == "scalar":
            return f"&{self.member(name)}"
        return self.member(name) + (f" + {member.start}" if member.start else "")

    def value(self, name: str, index: str) -> str:
        if name in self.case.variable_by_key:
            return f"{self.address(name)}[{index}]"
        member = self.case.members[name]
        path = self.member(name).removeprefix("this->")
        if member.kind == "scalar":
            return path
        return f"{path}[{member.start} + {index}]" if member.start else f"{path}[{index}]"

"""The data of a case: one class, of which there is an object or an array, and a few variables."""

from collections.abc import Iterator
from dataclasses import dataclass

MAIN = "main"
SECOND = "second"
LIBRARY = "library"
FILES = (MAIN, SECOND, LIBRARY)

OBJECT = "object"
"""The object's own bytes, as opposed to the arrays that its pointers lead to."""


@dataclass(frozen=True)
class Member:
    name: str
    kind: str = "scalar"
    """Or array, or pointer."""
    type: str = "int"
    length: int = 1
    start: int = 0
    """Where the section of a pointer's array begins."""


@dataclass(frozen=True)
class Struct:
    name: str
    """As a member. The type's name is this in capitals."""
    members: tuple["Member | Struct", ...]
    base: "Struct | None" = None


@dataclass(frozen=True)
class Variable:
    """An array of `int` that is `declare target`."""

    name: str
    """Two variables that are private to different files may have the same."""
    scope: str = "namespace"
    """Or inline, member, template_member, static, unnamed_namespace or function."""
    file: str = MAIN
    length: int = 4

    @property
    def key(self) -> str:
        return f"{self.name} of {self.file}"

    @property
    def is_private(self) -> bool:
        return self.scope in ("static", "unnamed_namespace", "function")


def members_of(struct: Struct, prefix: str = "") -> Iterator[tuple[str, Member]]:
    """Each scalar, array and pointer at any depth, with its path from the struct."""
    if struct.base:
        yield from members_of(struct.base, prefix)
    for member in struct.members:
        if isinstance(member, Struct):
            yield from members_of(member, f"{prefix}{member.name}.")
        else:
            yield prefix + member.name, member


def pointers_of(struct: Struct) -> list[str]:
    return [path for path, member in members_of(struct) if member.kind == "pointer"]

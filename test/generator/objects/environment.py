"""A model of the device data environment, by the rules of OpenMP 5.1 for the `map` clause."""

from objects.cases import Case
from objects.data import OBJECT

HOST = "host"
DEVICE = "device"
INFINITE = 1000


class Environment:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.counts = dict.fromkeys([OBJECT, *case.pointers], 0)
        self.counts |= dict.fromkeys(case.variable_by_key, INFINITE)
        if case.storage == "global":
            self.counts[OBJECT] = INFINITE
        self.current = {path: {HOST} for path in case.members}
        """The sides on which each member and variable has the value of the serial run."""
        self.current |= {key: {HOST, DEVICE} for key in case.variable_by_key}
        self.attached: set[str] = set()
        """The pointers whose device copies lead to their arrays."""

    def is_present(self, item: str) -> bool:
        return self.counts[item] > 0

    def names_in(self, items: list[str]) -> list[str]:
        return [name for name in self.current if self.case.item_of(name) in items]

    def stale(self, names: list[str], side: str) -> list[str]:
        return [name for name in names if side not in self.current[name]]

    def copy(self, names: list[str], side: str) -> None:
        for name in names:
            self.current[name].add(side)

    def write(self, name: str, side: str) -> None:
        self.current[name] = {side}

    def enter(self, items: list[str], copied: list[str]) -> None:
        """The effect of one construct, whose map type is `to` for the copied items."""
        created = [item for item in items if not self.is_present(item)]
        for item in items:
            self.counts[item] += 1
        self.copy(self.names_in([item for item in created if item in copied]), DEVICE)
        # A construct attaches a pointer only if it creates the pointer or the array.
        if self.is_present(OBJECT):
            self.attached |= {item for item in items if item in created or OBJECT in created} - {OBJECT}

    def names_leaving(self, items: list[str]) -> list[str]:
        """Those that an exit would take off the device."""
        return self.names_in([item for item in items if self.counts[item] == 1])

    def leave(self, items: list[str]) -> None:
        """The caller has chosen map types that leave the host with the current values."""
        for name in self.names_leaving(items):
            self.write(name, HOST)
        for item in items:
            self.counts[item] -= 1
        self.attached = {item for item in self.attached if self.is_present(item) and self.is_present(OBJECT)}

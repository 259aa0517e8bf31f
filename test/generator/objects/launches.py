"""Writes a kernel, in each of the ways in which it may reach its data."""

from dataclasses import replace

from objects.cases import Place
from objects.data import MAIN, SECOND
from objects.files import HEADER, Files
from objects.planning import Launch
from objects.spelling import View, block


class LaunchWriter:
    def __init__(self, files: Files, launch: Launch) -> None:
        self.files = files
        self.case = files.case
        self.kernel = launch.kernel
        self.maps = launch.maps
        self.view = View(self.case, self.kernel.place)
        self.count = self.view.length(self.kernel.target)
        roles = {self.kernel.target: "out", self.kernel.source: "in"}
        self.pointers = {name: role for name, role in roles.items() if name in self.case.members}
        """The local names of the members' addresses, for a kernel that copies those."""

    def statement(self, view: View) -> str:
        def value(name: str, index: str) -> str:
            if self.kernel.copies_addresses and name in self.pointers:
                return f"{self.pointers[name]}[{index}]"
            return view.value(name, index)

        source = value(self.kernel.source, f"i % {view.length(self.kernel.source)}")
        return f"mix({value(self.kernel.target, 'i')}, {source} + i);"

    def clauses(self) -> list[str]:
        clauses = []
        for map_type, name in self.maps:
            if self.kernel.copies_addresses:
                clauses.append(f"map({map_type}: {self.pointers[name]}[0:{self.view.length(name)}])")
                continue
            if self.kernel.maps == "members" and name in self.case.pointers:
                clauses.append(f"map(to: {self.view.member(name)})")
            clauses.append(self.view.clause(map_type, name))
        return clauses

    def loop(self, statement: str, clauses: list[str]) -> list[str]:
        directive = self.files.omp(" ".join([self.kernel.directive, *clauses]))
        return directive + block(f"for (int i = 0; i < {self.count}; ++i)", self.iteration(statement))

    def iteration(self, statement: str) -> list[str]:
        return self.view.for_each_element([statement])

    def by_lambda(self, capture: str) -> list[str]:
        launcher = "on_device" if self.files.is_offloaded else "on_host"
        head = f"{launcher}({self.count}, [{capture}](int i)"
        return block(head, self.iteration(self.statement(self.view)), ");")

    def by_functor(self) -> list[str]:
        members = [f"{self.case.members[name].type} *{role};" for name, role in self.pointers.items()]
        operator = f"void operator()(int i) const {{ {self.statement(self.view)} }}"
        lines = block("struct Functor", [*members, operator], ";")
        lines.append(f"Functor functor{{{', '.join(self.pointers.values())}}};")
        sections = [f"functor.{role}[0:{self.view.length(name)}]" for name, role in self.pointers.items()]
        return lines + self.loop("functor(i);", [f"map(to: {', '.join(['functor', *sections])})"])

    def call_of_method(self) -> str:
        name = self.files.new_name("apply")
        self.files.add_member("void ", f"{name}(int i)", [self.statement(self.view_of_one("member"))])
        return self.view.member(f"{name}(i);")

    def call_of_external_function(self) -> str:
        files = self.files
        name = files.new_name("apply")
        head = f"void {name}(Object &s, int i)"
        files.lines[HEADER] += files.declare_target([f"{head};"])
        body = [self.statement(self.view_of_one("function"))]
        files.lines[SECOND if self.kernel.place.file == MAIN else MAIN] += block(head, body)
        return f"{name}({self.view.object()}, i);"

    def view_of_one(self, form: str) -> View:
        return View(replace(self.case, storage="automatic"), Place(form))

    def with_addresses(self) -> list[str]:
        lines = [f"auto *{role} = {self.view.address(name)};" for name, role in self.pointers.items()]
        if self.kernel.access == "lambda":
            return lines + self.by_lambda("=")
        if self.kernel.access == "functor":
            return lines + self.by_functor()
        return lines + self.loop(self.statement(self.view), self.clauses())

    def body(self) -> list[str]:
        if self.kernel.copies_addresses:
            return block("", self.with_addresses())
        if self.kernel.access == "capture":
            return self.by_lambda("=" if self.view.is_pointer else "&")
        if self.kernel.access == "method":
            return self.loop(self.call_of_method(), self.clauses())
        if self.kernel.access == "external":
            return self.loop(self.call_of_external_function(), self.clauses())
        return self.loop(self.statement(self.view), self.clauses())

    def lines(self) -> list[str]:
        return self.files.placed(self.kernel.place, self.body(), self.kernel.again_from)

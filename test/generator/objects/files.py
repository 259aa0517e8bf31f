"""Collects the code of one version of a case, and puts each piece into its function and file."""

from objects.cases import Case, Place
from objects.data import FILES, MAIN
from objects.spelling import View, block

HEADER = "header"


class Files:
    def __init__(self, case: Case, is_offloaded: bool) -> None:
        self.case = case
        self.is_offloaded = is_offloaded
        self.member_declarations: list[str] = []
        self.lines: dict[str, list[str]] = {file: [] for file in (HEADER, *FILES)}
        self.static_functions = dict.fromkeys(FILES, 0)
        self.names = 0

    def omp(self, directive: str) -> list[str]:
        return [f"#pragma omp {directive}"] if self.is_offloaded else []

    def declare_target(self, lines: list[str]) -> list[str]:
        return [*self.omp("begin declare target"), *lines, *self.omp("end declare target")]

    def new_name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def parameter(self, type: str = "Object") -> str:
        return f"{type} *s" if self.case.storage in ("heap", "array") else f"{type} &s"

    def add_member(self, result: str, signature: str, body: list[str], file: str = HEADER) -> None:
        """It is defined outside the class, where the mappers are already declared."""
        name = self.case.struct.name.upper()
        self.member_declarations.append(f"{'EXPORTED ' if file != HEADER else ''}{result}{signature};")
        if self.case.is_template:
            head = f"template <class T> {result}{name}<T>::{signature}"
        else:
            head = f"{'inline ' if file == HEADER else ''}{result}{name}::{signature}"
        self.lines[file] += block(head, body)

    def add_function(self, place: Place, body: list[str]) -> str:
        """Returns a call of it."""
        if place.form == "function":
            # Each file counts for itself, so that different functions get the same name.
            self.static_functions[place.file] += 1
            name = f"work{self.static_functions[place.file]}"
            self.lines[place.file] += block(f"static void {name}({self.parameter()})", body)
            return f"{name}(s);"
        name = self.new_name("step")
        if place.is_member:
            self.add_member("void ", f"{name}()", body, HEADER if place.is_in_header else place.file)
            return View(self.case, Place()).member(f"{name}();")
        self.lines[HEADER] += block(f"template <class S> void {name}({self.parameter('S')})", body)
        return f"{name}(s);"

    def called_from(self, file: str, call: str) -> str:
        if file == MAIN:
            return call
        name = self.new_name(f"in_{file}")
        self.lines[HEADER].append(f"EXPORTED void {name}({self.parameter()});")
        self.lines[file].append(f"void {name}({self.parameter()}) {{ {call} }}")
        return f"{name}(s);"

    def placed(self, place: Place, body: list[str], again_from: str = "") -> list[str]:
        """The lines by which the case's main function runs that code."""
        if place.form == "inline":
            return body
        call = self.add_function(place, body)
        if place.form == "outlined_member":
            return [call]
        calls = [self.called_from(place.file, call)]
        if again_from:
            if not place.is_in_header:
                call = self.add_function(Place(place.form, again_from), body)
            calls.append(self.called_from(again_from, call))
        return calls

"""Writes one version of a case: its directives, what the host does between them, and its checks."""

from dataclasses import replace

from objects.cases import Case, HostUse, Mapping, Place
from objects.data import MAIN, OBJECT, Variable
from objects.declarations import add_variables, types
from objects.files import HEADER, Files
from objects.launches import LaunchWriter
from objects.planning import Action, Launch, Mapped, Maps, Plan, Update
from objects.spelling import ELEMENTS, View, block, variable_name


class CaseWriter:
    def __init__(self, case: Case, is_offloaded: bool) -> None:
        self.case = case
        self.files = Files(case, is_offloaded)
        self.judge = "compare" if is_offloaded else "keep"

    def directives(self, directive: str, groups: list[Maps], place: Place) -> list[str]:
        view = View(self.case, place)
        lines = []
        for maps in groups:
            has_object = any(item == OBJECT for _, item in maps)
            for element in ["0"] if has_object else view.elements:
                clauses = [view.clause(map_type, item, element) for map_type, item in maps]
                lines += self.files.omp(" ".join([directive, *clauses]))
        return lines

    def beside(self, variable: Variable, lines: list[str]) -> list[str]:
        return self.files.placed(Place("function", variable.file), lines)

    def variable_update(self, direction: str, variable: Variable) -> list[str]:
        name = variable_name(variable)
        if variable.scope != "function":
            return self.beside(variable, self.files.omp(f"target update {direction}({name})"))
        directive = self.files.omp(f"target update {direction}(values[0:{variable.length}])")
        return self.beside(variable, [f"int *values = {name};", *directive])

    def update(self, update: Update) -> list[str]:
        if not self.files.is_offloaded:
            return []
        if update.name in self.case.variable_by_key:
            return self.variable_update(update.direction, self.case.variable_by_key[update.name])
        view = View(self.case, update.place)
        mapper = "mapper(deep): " if update.name == OBJECT and self.case.mapper == "named" else ""
        lines = []
        for element in ["0"] if update.name == OBJECT else view.elements:
            if self.case.updates == "always":
                clause = view.clause(f"always, {update.direction}", update.name, element)
                lines += [*self.files.omp(f"target data {clause}"), "{}"]
            else:
                item = view.list_item(update.name, element)
                lines += self.files.omp(f"target update {update.direction}({mapper}{item})")
        return self.files.placed(update.place, lines)

    def comparison(self, view: View, name: str) -> str:
        return f'{self.judge}("{name}", digest({view.address(name)}, {view.length(name)}));'

    def host_use(self, use: HostUse) -> list[str]:
        view = View(self.case, Place())
        lines = [self.comparison(view, use.name)]
        if use.writes:
            lines.append(f"change({view.address(use.name)}, {view.length(use.name)});")
        if use.name in self.case.variable_by_key:
            return self.beside(self.case.variable_by_key[use.name], lines)
        return view.for_each_element(lines)

    def region(self, mapped: Mapped) -> list[str]:
        returning = {item for maps in mapped.exits for map_type, item in maps if map_type == "from"}
        both = {"to": "tofrom", "alloc": "from"}
        groups = [
            tuple((both[map_type] if item in returning else map_type, item) for map_type, item in maps)
            for maps in mapped.entries
        ]
        return self.directives("target data", groups, Place()) + block("", self.actions(mapped.body))

    def mapped(self, mapped: Mapped) -> list[str]:
        mapping = mapped.mapping
        if mapping.form == "region":
            return self.region(mapped)
        places = mapping.places
        entries = self.directives("target enter data", mapped.entries, places[0])
        exits = self.directives("target exit data", mapped.exits, places[1])
        if mapping.form == "constructor":
            name = self.case.struct.name.upper()
            self.files.add_member("", f"{name}()", ["set_up(0);", *entries])
            self.files.add_member("", f"~{name}()", [*exits, "finish();"])
            return self.actions(mapped.body)
        lines = self.files.placed(places[0], entries) + self.actions(mapped.body)
        return lines + self.files.placed(places[1], exits)

    def actions(self, actions: list[Action]) -> list[str]:
        lines = []
        for action in actions:
            if isinstance(action, Update):
                lines += self.update(action)
            elif isinstance(action, Launch):
                lines += LaunchWriter(self.files, action).lines()
            elif isinstance(action, HostUse):
                lines += self.host_use(action)
            else:
                lines += self.mapped(action)
        return lines

    def add_set_up_and_finish(self) -> None:
        view = View(replace(self.case, storage="automatic"), Place("member"))
        set_up = []
        finish = []
        for index, (path, member) in enumerate(self.case.members.items()):
            if member.kind == "pointer":
                set_up.append(f"{path} = new {member.type}[{member.start + member.length}];")
            set_up.append(f"fill({view.address(path)}, {member.length}, seed + {index});")
            finish.append(self.comparison(view, path))
            if self.files.is_offloaded and (self.case.storage != "global" or member.kind == "pointer"):
                finish.append(f'expect_absent("presence of {path}", {view.address(path)});')
        if self.files.is_offloaded and self.case.storage != "global":
            finish += [f'expect_absent("presence of &{path}", &{path});' for path in self.case.pointers]
        finish += [f"delete[] {path};" for path in self.case.pointers]
        self.files.add_member("void ", "set_up(int seed)", set_up)
        self.files.add_member("void ", "finish()", finish)

    def last_comparison(self, variable: Variable, is_on_device: bool) -> list[str]:
        lines = ["long sum = 0;", *(self.files.omp("target map(from: sum)") if is_on_device else [])]
        lines.append(f"sum = digest({variable_name(variable)}, {variable.length});")
        return self.beside(variable, [*lines, f'{self.judge}("{variable.key}", sum);'])

    def main_function(self, plan: Plan) -> list[str]:
        case = self.case
        view = View(case, Place())
        lines = self.actions(plan.actions)
        for variable in case.variables:
            lines += self.last_comparison(variable, variable.key in plan.device_variables)
        if not any(isinstance(step, Mapping) and step.form == "constructor" for step in case.steps):
            set_up = view.member(f"set_up({'20 * e' if case.storage == 'array' else '0'});")
            lines = (
                view.for_each_element([set_up]) + lines + view.for_each_element([view.member("finish();")])
            )
        if case.storage == "global":
            return self.files.declare_target(["Object s;"]) + block("static void run()", lines)
        if case.storage == "heap":
            return block("static void run()", ["Object *s = new Object;", *lines, "delete s;"])
        declarator = f"s[{ELEMENTS}]" if case.storage == "array" else "s"
        return block("static void run()", [f"Object {declarator};", *lines])

    def lines_by_file(self, plan: Plan) -> dict[str, list[str]]:
        add_variables(self.files)
        self.add_set_up_and_finish()
        main_function = self.main_function(plan)
        lines = self.files.lines
        return lines | {HEADER: types(self.files) + lines[HEADER], MAIN: lines[MAIN] + main_function}

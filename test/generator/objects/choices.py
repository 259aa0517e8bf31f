"""Draws cases at random. A case's number is its seed."""

import random
from dataclasses import replace

from objects.cases import Case, Group, HostUse, Kernel, Linking, Mapping, Place, Step
from objects.data import FILES, OBJECT, Member, Struct, Variable
from objects.left_out import is_left_out
from objects.planning import plan_if_valid

CASES_PER_LINKING = 40
"""Neighbours are linked alike, so that they can share a program."""
LINKINGS = [Linking(False, False), Linking(True, True), Linking(False, True), Linking(True, False)]
ATTEMPTS_PER_STEP = 30

TYPES = ["char", "short", "int", "int", "long", "float", "double"]
SCOPES = ["namespace", "inline", "member", "template_member", "static", "unnamed_namespace", "function"]
STORAGES = ["automatic", "automatic", "automatic", "heap", "heap", "array", "array", "global"]
MAPPERS = ["none", "none", "none", "none", "default", "named", "nested", "inner"]
FORMS = ["inline", "function", "template", "member", "member", "outlined_member"]
ACCESSES = ["direct", "direct", "direct", "method", "external", "capture", "pointers", "lambda", "functor"]
DIRECTIVES = ["target", "target parallel for", "target teams distribute parallel for"]


class Drawer:
    def __init__(self, number: int, all_forms: bool) -> None:
        self.random = random.Random(f"objects {number}")
        self.linking = LINKINGS[number // CASES_PER_LINKING % len(LINKINGS)]
        self.all_forms = all_forms
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self, letter: str) -> str:
        self.names += 1
        return f"{letter}{self.names}"

    def member(self, depth: int) -> Member | Struct:
        if depth < 2 and self.chance(0.2):
            return self.struct("inner", depth + 1)
        kind = self.random.choice(["scalar", "scalar", "array", "pointer", "pointer"])
        length = 1 if kind == "scalar" else self.random.choice([1, 3, 8, 37])
        start = 2 if kind == "pointer" and self.chance(0.15) else 0
        return Member(self.name(kind[0]), kind, self.random.choice(TYPES), length, start)

    def struct(self, role: str, depth: int) -> Struct:
        count = self.random.randint(1, 3) if depth else self.random.randint(2, 5)
        base = self.struct("base", depth + 1) if depth < 2 and self.chance(0.25) else None
        return Struct(self.name(role), tuple(self.member(depth) for _ in range(count)), base)

    def variables(self) -> tuple[Variable, ...]:
        scope = self.random.choice(SCOPES)
        variables = []
        for file in self.random.sample(FILES, self.random.choice([0, 0, 1, 2])):
            variable = Variable("table", scope, file, self.random.choice([1, 4, 9]))
            variables.append(variable if variable.is_private else replace(variable, name=self.name("table")))
        return tuple(variables)

    def place(self, case: Case) -> Place:
        forms = FORMS[:3] if case.storage == "array" else FORMS[:-1] if case.is_template else FORMS
        form = self.random.choice(forms)
        return Place() if form == "inline" else Place(form, self.random.choice(FILES))

    def groups(self, items: list[str]) -> tuple[Group, ...]:
        """The items in any order, in one directive or several."""
        groups: list[Group] = []
        joining = self.random.choice([0, 0.5, 1])
        for item in self.random.sample(items, len(items)):
            if groups and self.chance(joining):
                groups[-1] += (item,)
            else:
                groups.append((item,))
        return tuple(groups)

    def mapping(self, case: Case, form: str) -> Mapping:
        has_object = self.chance(0.75)
        arrays = [path for path in case.pointers if not has_object or path not in case.mapper_pointers]
        items = [OBJECT] * has_object + [path for path in arrays if self.chance(0.8)]
        entries = self.groups(items)
        # Only arrays that do not precede the object are attached, and most kernels need that.
        if self.chance(0.8):
            entries = tuple(sorted(entries, key=lambda group: OBJECT not in group))
        exits = entries[::-1] if form == "region" or self.chance(0.3) else self.groups(items)
        ending = self.random.choice(["from", "release", "delete"])
        return Mapping(entries, exits, (), form, self.place(case), self.place(case), self.chance(0.2), ending)

    def used_names(self, case: Case) -> list[str]:
        return [*case.members, *case.pointers, *case.variable_by_key, *case.variable_by_key]

    def kernel(self, case: Case) -> Kernel:
        target, source = self.random.choices(self.used_names(case), k=2)
        access = self.random.choice(ACCESSES)
        has_clauses = access not in ("capture", "lambda", "functor")
        maps = self.random.choice(["nothing", "members", "object"]) if has_clauses else "nothing"
        place = self.place(case)
        again_from = self.random.choice([file for file in FILES if file != place.file] + [""] * 4)
        return Kernel(target, source, place, access, maps, self.random.choice(DIRECTIVES), again_from)

    def step(self, case: Case, kind: str) -> Step:
        if kind == "kernel":
            return self.kernel(case)
        if kind == "host":
            return HostUse(self.random.choice(self.used_names(case)), self.chance(0.7))
        return self.mapping(case, kind)

    def inserted(self, steps: tuple[Step, ...], step: Step) -> tuple[Step, ...]:
        """Most steps go inside a mapping, where the two sides can differ."""
        mappings = [(index, each) for index, each in enumerate(steps) if isinstance(each, Mapping)]
        if mappings and self.chance(0.75):
            index, mapping = self.random.choice(mappings)
            mapping = replace(mapping, body=self.inserted(mapping.body, step))
            return (*steps[:index], mapping, *steps[index + 1 :])
        index = self.random.randint(0, len(steps))
        return (*steps[:index], step, *steps[index:])

    def allows(self, case: Case) -> bool:
        plan = plan_if_valid(case)
        return plan is not None and (self.all_forms or not is_left_out(case, plan))

    def grown(self, case: Case, kind: str) -> Case:
        """With one more step of that kind, if one is found that fits."""
        for _ in range(ATTEMPTS_PER_STEP):
            larger = replace(case, steps=self.inserted(case.steps, self.step(case, kind)))
            if self.allows(larger):
                return larger
        return case

    def without_steps(self) -> Case:
        while True:
            case = Case(
                self.struct("outer", 0),
                variables=self.variables(),
                storage=self.random.choice(STORAGES),
                is_template=self.chance(0.3),
                mapper=self.random.choice(MAPPERS),
                updates=self.random.choice(["members", "members", "whole", "always"]),
                dereferences=self.chance(0.4),
                linking=self.linking,
            )
            if case.pointers and self.allows(case):
                return case

    def case(self) -> Case:
        case = self.without_steps()
        kinds = ["constructor"] if self.chance(0.4) else []
        kinds += self.random.choices(["pair", "pair", "region"], k=self.random.randint(1, 2))
        kinds += ["kernel"] * self.random.randint(2, 3) + ["host"] * self.random.randint(1, 3)
        for kind in kinds:
            case = self.grown(case, kind)
        return case


def draw_case(number: int, all_forms: bool = False) -> Case:
    return Drawer(number, all_forms).case()

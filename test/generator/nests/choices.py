"""Draws kernels with inner loops at random. A kernel's number is its seed."""

import random

from nests.kernels import (
    CONCURRENT,
    LAUNCHES,
    SEQUENTIAL,
    TEAM_LOOPS,
    If,
    Kernel,
    Load,
    Loop,
    Nest,
    PrivateArray,
    Reduction,
    Repeat,
    Statement,
    Store,
    inner_directives,
)
from nests.left_out import is_left_out, is_refused

COUNTS = [0, 1, 3, 17, 33, 300]
MOST_CELLS = 12_000
OUTER_DIRECTIVES = [*TEAM_LOOPS, *TEAM_LOOPS, "teams loop", "teams distribute parallel for"]
INNER_BOUNDS = [*["variable"] * 7, "constant", "from_diagonal", "to_diagonal", "loaded", "computed"]
# An `s` is a simple statement, and an `n` a nest.
SHAPES = ["n", "n", "n", "sn", "ns", "sns", "nn", "nn", "nsn", "snsns"]

EVERY_CHANGE = ["remap", "reallocate", "update", "kernel"]
CHANGES = {
    "c": {
        "plain": ["remap", "update"],
        "struct": EVERY_CHANGE,
        "struct_pointer": EVERY_CHANGE,
        "global_struct": ["update", "kernel"],
        "globals": EVERY_CHANGE,
    },
    "fortran": {
        "plain": ["remap", "update"],
        "assumed": ["remap", "reallocate", "update"],
        "strided": ["remap", "reallocate", "update"],
        "allocatable": ["remap", "reallocate", "update"],
        "pointer": ["remap", "reallocate", "update", "kernel"],
        "struct": EVERY_CHANGE,
        "globals": EVERY_CHANGE,
    },
}


class Drawer:
    def __init__(self, number: int, language: str, all_forms: bool) -> None:
        self.random = random.Random(f"nests {language} {number}")
        self.language = language
        self.all_forms = all_forms
        self.calls = self.chance(0.2)
        self.has_private_array = self.chance(0.3)
        self.arrays = ["a", "a", "y", "b", "b", *(["p"] * 3 if self.has_private_array else [])]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def loop(self, room: int, bounds: str) -> Loop:
        most = self.random.choice([count for count in COUNTS[2:] if count <= room] or [1])
        counts = [most, *self.random.choices([count for count in COUNTS if count <= most], k=LAUNCHES - 1)]
        self.random.shuffle(counts)
        return Loop(
            (most,) * LAUNCHES if bounds == "constant" else tuple(counts),
            bounds,
            self.random.choice([0, 0, 1, 1, -5]),
            self.random.choice([1, 1, 1, 1, 1, -1, 2, -3]),
        )

    def loops(self, room: int, bounds: list[str]) -> tuple[Loop, ...]:
        loops = []
        for _ in range(self.random.choice([1, 1, 1, 1, 2, 2, 3]) if room >= 27 else 1):
            loops.append(self.loop(room, self.random.choice(bounds)))
            room //= loops[-1].most
        return tuple(loops)

    def load(self) -> Load:
        return Load(
            self.random.choice([*self.arrays, "x", "x", "t", "t"]),
            self.random.choice(["own", "own", "first", "first", "last", "next", "mirrored", "mirrored"]),
        )

    def store(self, target: str) -> Store:
        return Store(target, tuple(self.load() for _ in range(self.random.randint(1, 2))), self.chance(0.7))

    def simple_statement(self, around: tuple[str, ...]) -> Statement:
        targets = [*self.arrays, "t", "t", "reduction", *([] if CONCURRENT in around else ["atomic"])]
        store = self.store(self.random.choice(targets))
        return If(self.load(), (store,)) if self.chance(0.1) else store

    def reduction(self) -> Reduction:
        operator = self.random.choice(["+", "+", "+", "*", "min", "max", "iand", "ior", "ieor"])
        types = ["int16", "int32", "int32", "int64"]
        if not operator.startswith("i"):
            types += ["real32", "real64"]
        if self.language == "c":
            types += ["int8", "uint8", "uint32", "uint64"]
        elif operator != "+":
            types.append("int8")
        return Reduction(operator, self.random.choice(types), self.random.choice([*self.arrays, "t", "t"]))

    def directive(self, around: tuple[str, ...]) -> str:
        allowed = inner_directives(around, self.calls)
        if self.language == "c":
            allowed.remove(CONCURRENT)
        if not self.all_forms:
            allowed = [each for each in allowed if not is_refused(each, around, self.language)]
        weights = {"loop": 5, "simd": 2, "parallel for": 3, CONCURRENT: 8 if CONCURRENT in around else 1}
        return self.random.choices(allowed, [weights.get(each, 1) for each in allowed])[0]

    def clauses(self, directive: str) -> tuple[str, ...]:
        names = ["num_teams", "thread_limit"] if "teams" in directive else []
        if "parallel" in directive.split():
            names.append("num_threads")
        sizes = [1, 4, 32, 33, 100, 256]
        return tuple(f"{name}({self.random.choice(sizes)})" for name in names if self.chance(0.2))

    def nest(self, directive: str, around: tuple[str, ...], room: int, levels: int) -> Nest:
        """`levels` is the most levels that there may be inside it."""
        bounds = INNER_BOUNDS if around else [*["variable"] * 5, "constant"]
        loops = self.loops(min(room // 3**levels, 900), bounds)
        for loop in loops:
            room //= loop.most
        reduction = self.reduction() if self.chance(0.3 if around else 0.2) else None
        body = self.body((*around, directive), room, levels)
        if reduction and (not levels or self.chance(0.6)):
            body = (*body[self.chance(0.5) and not levels :], self.store("reduction"))
        return Nest(directive, loops, body, self.clauses(directive), reduction)

    def inner_nest(self, around: tuple[str, ...], room: int, levels: int) -> Statement:
        nest = self.nest(self.directive(around), around, room, levels)
        if self.chance(0.75):
            return nest
        body = (nest, self.simple_statement(around)) if self.chance(0.4) else (nest,)
        return Repeat(body) if self.chance(0.5) else If(self.load(), body)

    def body(self, around: tuple[str, ...], room: int, levels: int) -> tuple[Statement, ...]:
        if not levels:
            others = [self.simple_statement(around) for _ in range(self.random.choice([0, 0, 1, 2]))]
            return (*others, self.store(self.random.choice(self.arrays)))
        shape = self.random.choice(SHAPES if len(around) == 1 else SHAPES[:7])
        return tuple(
            self.simple_statement(around)
            if letter == "s"
            else self.inner_nest(around, room, levels - 1 if shape == "n" else self.random.randrange(levels))
            for letter in shape
        )

    def kernel(self) -> Kernel:
        directives = OUTER_DIRECTIVES + [CONCURRENT] * (2 if self.language == "fortran" else 0)
        directive = self.random.choice(directives)
        outer = self.nest(directive, (), MOST_CELLS, self.random.choice([1, 1, 1, 2, 2, 3]))
        storage, changes = self.random.choice(list(CHANGES[self.language].items()))
        # The host may evaluate the bounds of a `do concurrent`, so they must not differ on the device.
        changes = [change for change in changes if change != "kernel" or directive != CONCURRENT]
        private_array = None
        if self.has_private_array:
            sizes = ["fixed", "small", *(["large"] if outer.most <= 100 else [])]
            filling = self.directive((directive,)) if self.chance(0.9) else SEQUENTIAL
            private_array = PrivateArray(self.random.choice(sizes), filling)
        has_alias = self.chance(0.4) and (self.language == "c" or storage == "pointer")
        change = self.random.choice(changes)
        return Kernel(outer, storage, change, self.chance(0.6), has_alias, self.calls, private_array)


def draw_kernel(number: int, language: str, all_forms: bool = False) -> Kernel:
    drawer = Drawer(number, language, all_forms)
    while True:
        kernel = drawer.kernel()
        if kernel.is_valid() and (all_forms or not is_left_out(kernel)):
            return kernel

"""Draws kernels at random. A kernel's number is its seed."""

import random
from dataclasses import replace

from kernels import INTEGER_NAMES, INTEGERS, POINTER, REAL_NAMES, Effect, Kernel, Level, Loop

# A bar is a place where a combined directive can be written as two.
WHOLE_NESTS = [
    *["target|teams|distribute parallel for"] * 4,
    "target|teams|distribute parallel for simd",
    "target|teams|distribute",
    "target|teams|distribute simd",
    *["target|teams|loop"] * 2,
    *["target|parallel|for"] * 2,
    "target|parallel|for simd",
    "target|parallel|loop",
    "target|simd",
]
THREAD_NESTS = ["parallel|for", "parallel|for", "parallel|for simd", "parallel|loop"]
# For each outer level, the inner ones that it may hold.
NESTED = {
    "target|teams|distribute": [*THREAD_NESTS, *THREAD_NESTS, "simd", "loop"],
    "target|teams|loop": [*THREAD_NESTS, "simd", "loop", "loop"],
    "target": THREAD_NESTS,
    "target|teams|distribute parallel for": ["simd", "loop", "parallel|for"],
    "target|parallel|for": ["simd", "loop", "parallel|for"],
}
OUTER_NESTS = ["target|teams|distribute"] * 3 + list(NESTED)

TEAM_SIZES = [1, 2, 3, 5, 31, 32, 33, 63, 64, 65, 97, 128, 129, 257, 1000]
TEAM_COUNTS = [1, 2, 3, 7, 33, 133, 300]
COUNTS = [0, 1, 2, 3, 7, 31, 32, 33, 100, 127, 129, 255, 1000, 1025, 4099]
CHUNKS = [1, 2, 3, 32, 33, 128, 1000]
MOST_ITERATIONS = 20_000

INTEGER_OPERATORS = ["+", "+", "*", "min", "max", "&", "|", "^", "&&", "||"]
REAL_OPERATORS = ["+", "+", "*", "min", "max"]


def draw_loop(dice: random.Random, most_count: int) -> Loop:
    while True:
        counter = dice.choice([*INTEGERS, *INTEGERS[4:], POINTER])
        step = dice.choice([1, 1, 1, 1, -1, -1, 2, -2, 3, 7, -7])
        count = dice.choice([count for count in COUNTS[dice.random() < 0.8 :] if count <= max(most_count, 1)])
        span = count * step
        near_limit = counter.most - max(span, 0) if dice.random() < 0.5 else counter.least - min(span, 0)
        start = dice.choice([max(-span, 0), max(-span, 0) + 5, -3, near_limit])
        bounds = dice.choice(["constant", "argument", "argument", "memory"])
        loop = Loop(count, counter, start, step, dice.choice(["<", "<", "<=", "!="]), bounds)
        if loop.is_valid():
            return loop


def draw_clauses(dice: random.Random, level: Level) -> tuple[str, ...]:
    def sized(clause: str, sizes: list[int]) -> str:
        size = dice.choice(sizes)
        return clause.format(size if dice.random() < 0.6 else f"opaque({size})")

    kind = dice.choice(
        ["static", "static, {}", "dynamic", "dynamic, {}", "guided", "guided, {}", "auto", "runtime"]
    )
    options = [
        ("teams", 0.4, sized("num_teams({})", TEAM_COUNTS)),
        ("teams", 0.4, sized("thread_limit({})", TEAM_SIZES)),
        (
            "distribute",
            0.3,
            sized(dice.choice(["dist_schedule(static)", "dist_schedule(static, {})"]), CHUNKS),
        ),
        ("parallel", 0.35, sized("num_threads({})", TEAM_SIZES)),
        ("parallel", 0.1, f"if(parallel: opaque({dice.randrange(2)}))"),
        ("for", 0.5, sized(f"schedule({kind})", CHUNKS)),
        ("for", 0.05, "order(concurrent)"),
        ("simd", 0.2, "simdlen(4)"),
    ]
    return tuple(clause for leaf, chance, clause in options if level.has(leaf) and dice.random() < chance)


def draw_level(dice: random.Random, nest: str, most_count: int) -> Level:
    text = "".join(part + dice.choice(["|", " ", " "]) for part in nest.split("|"))
    level = Level(tuple(directive.strip() for directive in text.strip("| ").split("|")), ())
    for _ in range(dice.choice([1, 1, 1, 1, 2, 2, 3]) if level.shares_loops else 1):
        loop = draw_loop(dice, most_count // max(level.count, 1))
        level = replace(level, loops=(*level.loops, loop))
    return replace(level, clauses=draw_clauses(dice, level))


def draw_reduction(dice: random.Random) -> Effect:
    form = dice.random()
    if form < 0.1:
        return Effect("reduction", "bytes", length=dice.choice([1, 2, 3, 4, 5, 7, 8, 12, 16, 17]))
    if form < 0.2:
        name = dice.choice(["_Bool", "_Complex double", "_Complex float", "__int128"])
        return Effect("reduction", name, dice.choice(["&&", "||"]) if name == "_Bool" else "+")
    name = dice.choice(INTEGER_NAMES + REAL_NAMES * 2)
    operator = dice.choice(REAL_OPERATORS if name in REAL_NAMES else INTEGER_OPERATORS)
    length = dice.choice([1, 2, 3, 5, 8, 13]) if form < 0.45 else 0
    return Effect("reduction", name, operator, length, section=length > 2 and dice.random() < 0.4)


def draw_effect(dice: random.Random) -> Effect:
    name = dice.choice(INTEGER_NAMES + REAL_NAMES)
    kinds = ["store", "firstprivate", *["reduction"] * 4, "lastprivate", "last_counter", "linear", "atomic"]
    match dice.choice([*kinds, "pointers", "pointers", "divide"]):
        case "pointers":
            return Effect("pointers", name, operands=(dice.randrange(2), *dice.choices([0, 0, 1], k=2)))
        case "divide":
            integer = dice.choice(INTEGERS[4:])
            size = max((1 << dice.randrange(integer.bits - integer.signed)) + dice.choice([-1, 0, 1, 5]), 1)
            divisor = dice.choice([size, size, integer.most - size + 1, integer.least or integer.most])
            is_negated = integer.signed and divisor > 0 and dice.random() < 0.3
            return Effect("divide", integer.name, operands=(-divisor if is_negated else divisor or 1,))
        case "reduction":
            return draw_reduction(dice)
        case "atomic":
            operators = ["+", "-", "min", "max", "write"] + ([] if name in REAL_NAMES else ["&", "|", "^"])
            if dice.random() < 0.15:
                return Effect("atomic", "int", "ticket")
            return Effect("atomic", name, dice.choice(operators))
        case "linear":
            return Effect("linear", dice.choice(["int", "long", "unsigned"]), length=dice.choice([1, 2, 5]))
        case "firstprivate":
            return Effect("firstprivate", name, length=dice.choice([0, 3, 17]))
        case kind:
            return Effect(kind, name)


def draw_kernel(number: int) -> Kernel:
    dice = random.Random(number)
    if dice.random() < 0.6:
        levels: tuple[Level, ...] = (draw_level(dice, dice.choice(WHOLE_NESTS), MOST_ITERATIONS),)
    else:
        nest = dice.choice(OUTER_NESTS)
        outer = draw_level(dice, nest, 7 if nest == "target" else 130)
        levels = (outer, draw_level(dice, dice.choice(NESTED[nest]), MOST_ITERATIONS // max(outer.count, 1)))
    kernel = Kernel(levels, ())
    for wanted in range(1, dice.choice([1, 2, 2, 3, 4]) + 1):
        while len(kernel.effects) < wanted:
            effect = replace(draw_effect(dice), per_row=dice.random() < 0.5, mapped=dice.random() < 0.85)
            if (larger := replace(kernel, effects=(*kernel.effects, effect))).is_valid():
                kernel = larger
    return kernel

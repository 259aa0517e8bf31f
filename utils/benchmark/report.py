"""Turns the benchmark's results into tables and a plot."""

import importlib
from pathlib import Path

from measure import Times

Suite = dict[str, Times]

# The rows of the yardstick, and whose time stands for Ferry's. Those that need the compiler plugin take the
# wrapper's build.
ROWS = {
    **dict.fromkeys(("launch_empty", "launch_present", "map_3x4KiB", "map_3x1MiB", "map_3x128MiB"), "ferry"),
    **dict.fromkeys(("update_to_256MiB", "update_from_256MiB", "rect_face", "update_column"), "ferry"),
    **dict.fromkeys(("deep_copy", "host_threads"), "ferry"),
    "blocking_chain": "ferry-c++",
    **dict.fromkeys(("nowait_chain", "nowait_pipeline", "dot_4Ki", "dot_1Mi", "dot_64Mi"), "ferry-c++"),
    **dict.fromkeys(("triad_64Mi", "gemv_8000"), "ferry-c++"),
}


def fastest(suite: Suite, row: str, prefixes: tuple[str, ...]) -> float | None:
    times = [times.get(row) for name, times in suite.items() if name.startswith(prefixes)]
    return min(filter(None, times), default=None)


def show(time: float | None) -> str:
    if time is None:
        return "-"
    return f"{time:,.1f}" if time < 100 else f"{time:,.0f}"


def table(name: str, suite: Suite) -> str:
    """Markdown. The ratio is the fastest peer's time over Ferry's."""
    lines = [[name, "Ferry", "LLVM", "GCC", "CUDA", "Ratio"]]
    for row in suite.get("ferry", {}):
        contender = "ferry-c++" if name == "kernels" else ROWS.get(row, "ferry")
        ferry = suite.get(contender, suite["ferry"]).get(row)
        peer = fastest(suite, row, ("llvm", "gcc"))
        ratio = peer / ferry if peer and ferry else None
        others = [show(fastest(suite, row, (prefix,))) for prefix in ("llvm", "gcc", "cuda")]
        lines.append([row, show(ferry) if ferry else "WRONG", *others, f"{ratio:,.2f}" if ratio else "-"])

    columns = [column for column in zip(*lines, strict=True) if set(column[1:]) != {"-"}]
    padded: list[list[str]] = []
    for column in columns:
        width = max(map(len, column))
        cells = [cell.rjust(width) if padded else cell.ljust(width) for cell in column]
        padded.append([cells[0], "-" * (width - 1) + (":" if padded else "-"), *cells[1:]])
    return "\n".join("| " + " | ".join(cells) + " |" for cells in zip(*padded, strict=True))


def plot_bandwidth(sweeps: Suite, path: Path) -> None:
    # Only this needs matplotlib, which a GPU machine may not have.
    pyplot = importlib.import_module("matplotlib.pyplot")
    figure, axes = pyplot.subplots(figsize=(7.5, 4), layout="constrained")
    for contender, label, colour in (("ferry", "Ferry", "tab:blue"), ("llvm", "LLVM", "tab:gray")):
        for sweep, direction, style in (
            ("copy_to/", "to the device", "-"),
            ("copy_from/", "from the device", "--"),
        ):
            times = sweeps.get(contender, {})
            points = {
                int(row[len(sweep) :]): time for row, time in times.items() if row.startswith(sweep) and time
            }
            rates = [size / time / 1000 for size, time in points.items()]
            axes.plot(list(points), rates, style, color=colour, label=f"{label}, {direction}")
    axes.set_xscale("log", base=2)
    axes.set_xticks(
        [8, 1 << 10, 1 << 15, 1 << 20, 1 << 25, 1 << 30],
        ["8 B", "1 KiB", "32 KiB", "1 MiB", "32 MiB", "1 GiB"],
    )
    axes.set(xlabel="Size of one target update, from or to pageable memory", ylabel="GB/s", ylim=0)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)

"""The plots of docs/plots."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from statistics import median
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from results import (
    ACERO,
    BLOOMLINE,
    BOOST,
    BOOST_32,
    BOOST_BLOCK,
    BOOST_HUGE_PAGES,
    PARQUET_CPP,
    REGISTER_BLOCKED,
    Comparison,
    Json,
    Results,
    format_size,
)

# Returns one coordinate of a row's point, or None if the row lacks it.
Coordinate = Callable[[Json], float | None]

BLUE = "#0072b2"
VERMILION = "#d55e00"

# A subject has one style in every plot. The colors are safe for color-blind readers.
STYLES: dict[str, dict[str, Any]] = {
    BLOOMLINE: {"color": BLUE, "marker": "o", "linewidth": 2.6, "zorder": 3},
    REGISTER_BLOCKED: {"color": "#56b4e9", "marker": "o", "linewidth": 2.6, "zorder": 3},
    BOOST: {"color": VERMILION, "marker": "s"},
    BOOST_HUGE_PAGES: {"color": VERMILION, "marker": "s", "fillstyle": "none", "linestyle": "--"},
    BOOST_32: {"color": "#e69f00", "marker": "^"},
    "Boost fast_multiblock32<16>": {"color": "#e69f00", "marker": "v", "fillstyle": "none"},
    BOOST_BLOCK: {"color": "#cc79a7", "marker": "v"},
    ACERO: {"color": "#009e73", "marker": "D"},
    PARQUET_CPP: {"color": "#555555", "marker": "P"},
    "LevelDB": {"color": "#888888", "marker": "<"},
    "libbloom": {"color": "#888888", "marker": ">"},
    "ClassicFilter": {"color": "#888888", "marker": "x"},
    "memory baseline": {"color": "#000000", "linestyle": ":"},
}
THROUGHPUT_LABEL = "Million keys per second"
PERCENT_FORMATTER = FuncFormatter(lambda fpr, _position: f"{100 * fpr:g}%")


def list_rows(comparisons: Iterable[Comparison]) -> list[Json]:
    return [row | {"size_bytes": c.size_bytes} for c in comparisons for row in c.rows.values()]


def make_throughput_getter(operation: str) -> Coordinate:
    return lambda row: 1000 / row["time"][operation] if operation in row["time"] else None


def draw_series(
    axes: Axes, rows: list[Json], get_x: Coordinate, get_y: Coordinate, **overrides: Any
) -> None:
    for name, style in STYLES.items():
        points = [(get_x(row), get_y(row)) for row in rows if row["name"] == name]
        # This also drops a measured FPR of zero, which a logarithmic axis cannot show.
        points = sorted(point for point in points if all(point))
        if points:
            properties: dict[str, Any] = {"label": name} | style | overrides
            axes.plot(*zip(*points, strict=True), **properties)
    axes.grid(True, color="#e4e4e4")


def add_title_and_legend(figure: Figure, results: Results, title: str) -> Figure:
    figure.suptitle(f"{title}\n{results.data['cpu']}, {results.data['target']}", fontsize=11)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside lower center", ncols=3, frameon=False)
    return figure


def plot_throughput_by_size(results: Results) -> Figure:
    rows = list_rows(results.find_comparisons("By size"))
    figure = Figure(figsize=(11.5, 5.5), layout="constrained")
    for axes, operation in zip(figure.subplots(1, 2, sharey=True), ("check", "add"), strict=True):
        get_throughput = make_throughput_getter(operation)
        draw_series(axes, rows, lambda row: row["size_bytes"], get_throughput, markersize=4)
        axes.set(title=operation.capitalize(), xlabel="Filter size", xscale="log")
        axes.set_xticks([2**exponent for exponent in range(14, 30, 3)])
        axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _position: format_size(size)))
        axes.minorticks_off()
    figure.axes[0].set(ylabel=THROUGHPUT_LABEL, ylim=(0, None))
    # At equal memory the subjects differ in FPR, so the legend states it.
    for line in figure.axes[0].lines:
        fprs = [row["fpr"] for row in rows if row["name"] == line.get_label() and "fpr" in row]
        if fprs:
            line.set_label(f"{line.get_label()} (FPR {median(fprs):.2%})")
    title = "Throughput by filter size: 64-bit keys, 10 bits per key"
    return add_title_and_legend(figure, results, title)


def find_frontier(rows: list[Json], operation: str) -> list[Json]:
    """Returns the rows that are faster than every row with a lower FPR, by ascending FPR."""
    frontier: list[Json] = []
    for row in sorted(rows, key=lambda row: row["fpr"]):
        if not frontier or row["time"][operation] < frontier[-1]["time"][operation]:
            frontier.append(row)
    return frontier


def plot_frontier(results: Results) -> Figure:
    figure = Figure(figsize=(11, 8.5), layout="constrained")
    for axes_pair, bits_per_key in zip(figure.subplots(2, 2, sharey=True), (10, 16), strict=True):
        rows = list_rows([results.get_comparison(f"By accuracy, {bits_per_key} bits")])
        for axes, operation in zip(axes_pair, ("check", "add"), strict=True):
            get_throughput = make_throughput_getter(operation)
            draw_series(
                axes, rows, lambda row: row["fpr"], get_throughput, linestyle="none", markersize=9
            )
            frontier = find_frontier(rows, operation)
            axes.step(
                [row["fpr"] for row in frontier],
                [get_throughput(row) for row in frontier],
                where="post",
                color="#aaaaaa",
                zorder=1,
                label="Frontier",
            )
            title = f"{operation.capitalize()}, {bits_per_key} bits per key"
            axes.set(title=title, xlabel="Measured FPR", xscale="log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
            axes.xaxis.set_major_formatter(PERCENT_FORMATTER)
            axes.xaxis.set_minor_formatter(NullFormatter())
        axes_pair[0].set(ylabel=THROUGHPUT_LABEL)
    figure.axes[0].set(ylim=(0, None))
    title = "Throughput by FPR at equal memory: 64-bit keys, 256 KiB. Up and left is better."
    return add_title_and_legend(figure, results, title)


def plot_fpr_by_memory(results: Results) -> Figure:
    rows = list_rows(results.find_comparisons("By accuracy"))
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    axes = figure.subplots()
    get_bits = itemgetter("bits_per_key")
    draw_series(axes, rows, get_bits, lambda row: row["fpr"], linestyle="none")
    model_style = {"marker": "none", "linewidth": 1.2, "label": None}
    draw_series(axes, rows, get_bits, lambda row: row.get("model_fpr"), **model_style)
    axes.set(xlabel="Bits per key", ylabel="FPR", yscale="log")
    axes.yaxis.set_major_formatter(PERCENT_FORMATTER)
    title = "FPR by memory: points are measured, and lines are models"
    return add_title_and_legend(figure, results, title)


def plot_scalable_growth(results: Results) -> Figure:
    rows = list(results.get_comparison("ScalableFilter, growing").rows.values())
    key_counts = [row["metrics"]["keys"] for row in rows]
    figure = Figure(figsize=(12, 4), layout="constrained")
    memory_axes, time_axes, fpr_axes = figure.subplots(1, 3)

    # The size is constant between growths, while that of a sized filter follows the key count.
    curve = []
    for row, start, end in zip(rows, key_counts, [*key_counts[1:], key_counts[-1]], strict=True):
        for step in range(21):
            key_count = start * (end / start) ** (step / 20)
            curve.append((key_count, row["metrics"]["memory ratio"] * start / key_count))
    memory_axes.plot(*zip(*curve, strict=True), color=BLUE)
    memory_axes.set(title="Memory", ylabel="Multiple of a sized Filter's")

    time_ratios = [row["time"]["check"] / row["time"]["check, sized"] for row in rows]
    time_axes.plot(key_counts, time_ratios, color=BLUE, marker="o")
    time_axes.set(title="Time of check_batch", ylabel="Multiple of a sized Filter's")

    fpr_axes.plot(key_counts, [row["fpr"] for row in rows], color=BLUE, marker="o")
    fpr_axes.axhline(0.01, color="#000000", linestyle=":")
    fpr_axes.set(title="Measured FPR")
    fpr_axes.yaxis.set_major_formatter(PERCENT_FORMATTER)
    for axes in figure.axes:
        axes.set(xlabel="Keys", xscale="log", ylim=(0, 1.05 * axes.get_ylim()[1]))
        axes.grid(True, color="#e4e4e4")
    title = "ScalableFilter for 1% FPR, from 1,000 keys. Points are measured just after a growth."
    return add_title_and_legend(figure, results, title)

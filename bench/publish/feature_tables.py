"""The tables that compare Bloomline's features with one another, and those about the run."""

from collections import defaultdict

from formatting import format_name, format_number, format_percent, format_ratio, format_table
from results import BLOOMLINE, REGISTER_BLOCKED, Comparison, Json, Results, format_size


def make_time_table(caption: str, comparisons: list[Comparison], column: str) -> str:
    """Returns the times in `column`, with a table column for each filter size."""
    rows = [
        [name, *(format_number(c.get_time(name, column)) for c in comparisons)]
        for name in comparisons[0].rows
    ]
    return format_table(caption, ("Call", *(format_size(c.size_bytes) for c in comparisons)), rows)


def make_layout_table(results: Results) -> str:
    by_fpr: dict[str, list[Comparison]] = defaultdict(list)
    for comparison in results.find_comparisons("Layouts at"):
        by_fpr[comparison.data["title"].split()[2]].append(comparison)
    rows = []
    for fpr, comparisons in by_fpr.items():
        largest = comparisons[-1].rows
        bits = [format_number(largest[n]["bits_per_key"]) for n in (BLOOMLINE, REGISTER_BLOCKED)]
        for operation in ("check", "add"):
            speedups = [c.get_speedup(REGISTER_BLOCKED, operation) for c in comparisons]
            rows.append([fpr, *bits, operation.capitalize(), *map(format_ratio, speedups)])
    key_counts = [int(c.data["title"].split()[-2]) for c in next(iter(by_fpr.values()))]
    headings = ["FPR", "Bits per key, default", "Bits per key, register-blocked", "Call"]
    headings += [f"{key_count:,} keys" for key_count in key_counts]
    caption = "The register-blocked layout's speed as a multiple of the default's, at equal FPR."
    return format_table(caption, headings, rows)


def make_column_table(results: Results) -> str:
    prefixes = ["Columns of 64-bit keys, 256", "Timestamps and decimals, 256"]
    prefixes += ["Run-end encoding, 256", "Columns of strings", "Dictionary of"]
    rows = []
    for comparison in (c for prefix in prefixes for c in results.find_comparisons(prefix)):
        group = f"**{comparison.data['title'].split(', ')[0]}**"
        for name, row in comparison.rows.items():
            times = [row["time"].get(column) for column in ("check", "select", "add")]
            rows.append([group, name, *(format_number(time) if time else "" for time in times)])
            group = ""
    caption = "Time in ns per row, or per selected row. Compare rows within one group."
    return format_table(caption, ("Group", "Input", "Check", "Select", "Add"), rows)


def make_index_build_table(results: Results) -> str:
    rows = [
        [
            c.data["title"].split(", ")[1],
            f"{format_number(c.size_bytes / 2**20)} MiB",
            format_ratio(1 / c.get_speedup("from_filters", "time")),
        ]
        for c in results.find_comparisons("Building a FilterIndex")
    ]
    caption = "Time of `FilterIndex::from_filters`, as a multiple of a `memcpy` of the same size."
    return format_table(caption, ("Filters", "Size", "Time"), rows)


def make_builder_table(results: Results) -> str:
    rows = [
        [
            f"{int(c.data['title'].split()[2]):,}",
            name,
            format_number(row["time"]["build"]),
            format_number(row["bits_per_key"]),
            format_percent(row["fpr"]),
            "".join(map(format_number, row.get("metrics", {}).values())),
        ]
        for c in results.find_comparisons("Building from")
        for name, row in c.rows.items()
    ]
    headings = ["Distinct keys", "Built by", "ns per key", "Bits per key", "FPR"]
    headings += ["Temporary bytes per key"]
    table = format_table("Whole builds for 1% FPR, allocation included.", headings, rows)
    group_time = results.get_comparison("Building 100000 groups").get_time("FilterBuilder", "time")
    return f"{table}\n\nA `FilterBuilder` for 3 keys takes {group_time:.0f} ns, with its filter."


def make_threads_table(results: Results) -> str:
    caption = "Elapsed time in ns per added key."
    writers = make_time_table(caption, results.find_comparisons("Threads"), "add")
    comparisons = results.find_comparisons("Two readers")
    rows = [
        [f"`{column}`{suffix}", *(format_number(c.get_time(name, column)) for c in comparisons)]
        for name, suffix in ((BLOOMLINE, ""), (REGISTER_BLOCKED, ", register-blocked"))
        for column in ("check_batch", "check_batch_concurrent")
    ]
    headings = ("Call", *(format_size(c.size_bytes) for c in comparisons))
    caption = "Elapsed time in ns per checked key, on two threads with no writer."
    return f"{writers}\n\n{format_table(caption, headings, rows)}"


def make_whole_filter_table(results: Results) -> str:
    comparisons = results.find_comparisons("Whole filters")
    return make_time_table("Time in ns per KiB of filter.", comparisons, "time")


def make_counting_tables(results: Results) -> str:
    comparisons = results.find_comparisons("Counting, ")
    rows = [
        [
            operation.capitalize(),
            *(format_ratio(1 / c.get_speedup("CountingFilter", operation)) for c in comparisons),
        ]
        for operation in ("check", "add", "remove")
    ]
    ratios = format_table(
        "`CountingFilter`'s time as a multiple of `Filter`'s at equal memory. "
        "A remove is compared with an add. Each key is added six times, "
        "which overflows about 3% of the counters of the smallest filter.",
        ("Call", *(format_size(c.size_bytes) for c in comparisons)),
        rows,
    )
    rows = [
        [
            format_size(c.size_bytes),
            name,
            *(format_number(row["time"][operation]) for operation in ("add", "remove")),
            *(f"{value:.1f}%" for value in row["metrics"].values()),
        ]
        for c in results.find_comparisons("Counter overflow")
        for name, row in c.rows.items()
        if "metrics" in row
    ]
    overflow = format_table(
        "Time in ns per key, and the overflow table's memory as a share of the blocks.",
        ("Filter size", "Keys", "Add", "Remove", "Overflow memory"),
        rows,
    )
    return f"{ratios}\n\n{overflow}"


def describe_goal_unit(goal: Json) -> str:
    if goal["kind"] == "max_value":
        return "Upper bound"
    baseline = goal["baseline_column" if goal["baseline_row"] == goal["row"] else "baseline_row"]
    quantity = "Speed" if goal["kind"] == "min_speedup" else "Time"
    return f"{quantity} relative to {format_name(baseline)}"


def make_missed_goal_table(results: Results) -> str:
    goals = [(c["title"], goal) for c in results.data["comparisons"] for goal in c["goals"]]
    misses: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for title, goal in goals:
        if not goal["is_met"]:
            text = f"{goal['column']} {format_number(goal['measured'])} ({goal['bound']:g})"
            misses[title, goal["row"], describe_goal_unit(goal)].append(text)
    met_count = sum(goal["is_met"] for _, goal in goals)
    return format_table(
        f"This run met {met_count} of {len(goals)} goals, and missed these.",
        ("Comparison", "Row", "Unit", "Measured (goal)"),
        ([*key, ", ".join(texts)] for key, texts in misses.items()),
    )


def make_machine_table(results: Results) -> str:
    data = results.data
    peers = ", ".join(f"{name} {version}" for name, version in data["peers"].items() if version)
    rows = (
        ("CPU", f"{data['cpu']}, {data['caches']}"),
        ("Bloomline", f"{data['bloomline']}, `{data['target']}` kernels"),
        ("Compiler", data["compiler"].replace("GNU", "GCC")),
        ("Peers", peers),
    )
    return format_table("The generated figures come from one run:", ("Part", "Version"), rows)

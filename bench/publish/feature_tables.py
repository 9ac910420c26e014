"""The tables that compare Bloomline's features with one another, and those about the run."""

from collections import defaultdict
from collections.abc import Iterable

from formatting import format_number, format_percent, format_ratio, format_table
from results import BLOOMLINE, OPERATIONS, REGISTER_BLOCKED, Comparison, Results, format_size


def make_time_table(
    caption: str, comparisons: list[Comparison], column: str, row_names: Iterable[str]
) -> str:
    """Returns the times in `column`, with a table column for each filter size."""
    rows = [
        [name, *(format_number(c.get_time(name, column)) for c in comparisons)]
        for name in row_names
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
        speedups = [
            " / ".join(format_ratio(c.get_speedup(REGISTER_BLOCKED, op)) for op in OPERATIONS)
            for c in comparisons
        ]
        rows.append([fpr, *bits, *speedups])
    key_counts = [int(c.data["title"].split()[-2]) for c in next(iter(by_fpr.values()))]
    headings = ["FPR", "Bits per key, default", "Bits per key, register-blocked"]
    headings += [f"{key_count:,} keys" for key_count in key_counts]
    caption = (
        "Register-blocked speed to check / to add, as a multiple of the default's at equal FPR."
    )
    return format_table(caption, headings, rows)


def make_column_table(results: Results) -> str:
    integer_rows = ["plain", "validity, 10% null", "selection of half", "view, not aligned"]
    row_names_by_prefix = {
        "Columns of 64-bit keys, 256": [*integer_rows, "C API"],
        "Columns of strings": [
            "string_view",
            "32-bit offsets",
            "32-bit offsets, selection of half",
            "Arrow views",
            "Arrow views, 10% null",
        ],
        "Timestamps and decimals, 256": [
            "timestamps in microseconds",
            "128-bit decimals, scale 2",
            "128-bit decimals, scale 18",
        ],
        "Run-end encoding, 256": ["runs of 2", "runs of 64"],
        "Dictionary of 204 ": ["dictionary"],
        "Dictionary of 65536 ": ["dictionary"],
    }
    rows = []
    for prefix, row_names in row_names_by_prefix.items():
        comparison = results.get_comparison(prefix)
        for name in row_names:
            times = comparison.get_row(name)["time"]
            rows.append(
                [
                    f"{comparison.data['title'].split(', ')[0]}: {name}",
                    *(format_number(times[op]) if op in times else "" for op in OPERATIONS),
                    format_ratio(1 / comparison.get_speedup(name, "check")),
                ]
            )
    headings = ("Input", "Check", "Add", "Check, relative to the plain form")
    return format_table("Time in ns per row, or per selected row.", headings, rows)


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
        for c in map(results.get_comparison, ("Building from 10000 ", "Building from 10000000 "))
        for name, row in c.rows.items()
    ]
    headings = ["Distinct keys", "Built by", "ns per key", "Bits per key", "FPR"]
    headings += ["Temporary bytes per key"]
    return format_table("Whole builds for 1% FPR, allocation included.", headings, rows)


def make_probe_table(results: Results) -> str:
    rows = [
        [
            c.data["title"].removeprefix("Runtime filter of "),
            format_number(c.get_time("RuntimeFilterProbe", "select")),
            c.data["baseline"],
            format_ratio(c.get_speedup("RuntimeFilterProbe", "select")),
        ]
        for c in results.find_comparisons("Runtime filter of ")
    ]
    caption = "`RuntimeFilterProbe` on rows in random order, unless they are sorted, at 2% FPR."
    return format_table(caption, ("Build keys", "ns per row", "Compared with", "Speed"), rows)


def make_collection_table(results: Results) -> str:
    comparisons = results.find_comparisons("Collecting ")
    rows = [
        [name, *(format_ratio(1 / c.get_speedup("FilterBuilder", column)) for c in comparisons)]
        for name, column in (
            ("Four builders of integer batches, merged and built", "batches"),
            ("A loop of `add` on 24-byte strings, and a build", "strings"),
        )
    ]
    headings = ["Work", *(f"{int(c.data['title'].split()[1]):,} keys" for c in comparisons)]
    caption = "Time as a multiple of that of a growing `std::vector` of hashes plus a sized filter."
    return format_table(caption, headings, rows)


def make_threads_table(results: Results) -> str:
    comparisons = results.find_comparisons("Threads")
    row_names = [
        name
        for name in comparisons[0].rows
        if name.startswith("two threads") or name == comparisons[0].data["baseline"]
    ]
    return make_time_table("Elapsed time in ns per added key.", comparisons, "add", row_names)


def make_whole_filter_table(results: Results) -> str:
    row_names = ("memcpy", "merge", "estimate_count", "serialize into a buffer", "verified open")
    caption = "The calls on a whole filter, in ns per KiB."
    return make_time_table(caption, results.find_comparisons("Whole filters"), "time", row_names)


def make_counting_table(results: Results) -> str:
    comparisons = results.find_comparisons("Counting, ")
    rows = [
        [
            operation.capitalize(),
            *(format_ratio(1 / c.get_speedup("CountingFilter", operation)) for c in comparisons),
        ]
        for operation in ("check", "add", "remove")
    ]
    table = format_table(
        "`CountingFilter`'s time as a multiple of `Filter`'s at equal memory. "
        "A remove is compared with an add. Each key is added six times, "
        "which overflows about 3% of the counters of the smallest filter.",
        ("Call", *(format_size(c.size_bytes) for c in comparisons)),
        rows,
    )
    overflow = results.get_comparison("Counter overflow, 256 KiB")
    (percent,) = overflow.get_row("Zipf stream")["metrics"].values()
    return (
        f"{table}\n\nOn 256 KiB, a Zipf stream takes "
        f"{format_ratio(1 / overflow.get_speedup('Zipf stream', 'add'))} as long to add as "
        f"distinct keys, and its overflow table adds {percent:.0f}% to the memory."
    )


def describe_machine(results: Results) -> str:
    data = results.data
    peers = ", ".join(f"{name} {version}" for name, version in data["peers"].items() if version)
    return (
        f"The machine: {data['cpu']}, {data['caches']}, with the `{data['target']}` kernels and "
        f"{data['compiler'].replace('GNU', 'GCC')}.\nThe peers: {peers}."
    )

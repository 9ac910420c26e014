"""The tables that compare Bloomline with other libraries."""

from itertools import pairwise

from formatting import (
    format_name,
    format_number,
    format_percent,
    format_range,
    format_ratio,
    format_table,
)
from results import (
    ACERO,
    BLOOMLINE,
    BOOST,
    BOOST_BLOCK,
    BOOST_HUGE_PAGES,
    KIB,
    MIB,
    OPERATIONS,
    PARQUET_CPP,
    REGISTER_BLOCKED,
    Comparison,
    MissingResultError,
    Results,
    format_size,
)

SPEEDUP_CAPTION = "Bloomline's speed as a multiple of the peer's, at equal memory."
SPEEDUP_HEADINGS = ("Keys and filter size", "FPR", "Peer", "Peer's FPR", "Check", "Add")


def list_size_bands(results: Results, peer: str) -> list[list[Comparison]]:
    """Splits the sweep of sizes into small, medium and large filters, and omits an empty band."""
    sweep = [c for c in results.find_comparisons("By size") if peer in c.rows]
    if not sweep:
        raise MissingResultError(f"no comparison 'By size' has a row '{peer}'")
    bounds = pairwise((0, 512 * KIB, 16 * MIB, 512 * MIB))
    bands = ([c for c in sweep if low < c.size_bytes <= high] for low, high in bounds)
    return list(filter(None, bands))


def make_band_cells(band: list[Comparison], subject: str, peer: str) -> list[str]:
    """Returns the range of sizes, and the range of speedups for each operation."""
    return [
        f"{format_size(band[0].size_bytes)} to {format_size(band[-1].size_bytes)}",
        *(format_range([c.get_speedup(subject, op, peer) for c in band]) for op in OPERATIONS),
    ]


def make_summary_table(results: Results) -> str:
    rows = [
        [layout, format_name(peer), *make_band_cells(band, subject, peer)]
        for layout, subject, peer in (
            ("Default", BLOOMLINE, BOOST),
            ("Default", BLOOMLINE, BOOST_HUGE_PAGES),
            ("Register-blocked", REGISTER_BLOCKED, BOOST_BLOCK),
            ("Register-blocked", REGISTER_BLOCKED, ACERO),
        )
        for band in list_size_bands(results, peer)
    ]
    caption = f"{SPEEDUP_CAPTION} Each range covers every measured size in its row."
    return format_table(caption, ("Layout", "Peer", "Filter size", "Check", "Add"), rows)


def make_readme_table(results: Results) -> str:
    rows = [["", *make_band_cells(b, BLOOMLINE, BOOST)] for b in list_size_bands(results, BOOST)]
    rows[0][0] = "Default, beside Boost.Bloom at the same FPR"
    acero_cells = make_band_cells(list_size_bands(results, ACERO)[0], REGISTER_BLOCKED, ACERO)
    rows.append(["Register-blocked, beside Arrow Acero's join filter", *acero_cells])
    table = format_table(
        f"For batches of 64-bit keys on {results.data['target'].upper()}, "
        "at equal memory and as a multiple of the peer's speed:",
        ("Layout and peer", "Filter size", "Check", "Add"),
        rows,
    )
    large = list_size_bands(results, BOOST_HUGE_PAGES)[-1]
    speedups = [c.get_speedup(BLOOMLINE, op, BOOST_HUGE_PAGES) for c in large for op in OPERATIONS]
    return (
        f"{table}\n\nOn large filters, from {format_size(large[0].size_bytes)}, "
        f"Boost comes within {format_range(speedups)} if it is given huge pages."
    )


def make_library_table(results: Results) -> str:
    by_size = results.find_comparisons("64-bit keys")
    comparisons = [*by_size, results.get_comparison("All libraries, English")]
    rows = []
    for name, row in results.get_comparison("64-bit keys, 256 KiB").rows.items():
        if name == "scalar reference":
            continue
        operations = [op for op in OPERATIONS if op in row["time"]]
        times = [
            " / ".join(format_number(c.get_time(name, op)) for op in operations if name in c.rows)
            for c in comparisons
        ]
        rows.append([format_name(name), format_percent(row["fpr"]) if "fpr" in row else "", *times])
    headings = ["Filter", "FPR", *(format_size(c.size_bytes) for c in by_size), "English words"]
    return format_table("Time to check / to add, in ns per key.", headings, rows)


def make_speedup_row(
    comparison: Comparison, subject: str = BLOOMLINE, peer: str = "", label: str = ""
) -> list[str]:
    peer = peer or comparison.data["baseline"]
    times = comparison.get_row(subject)["time"]
    return [
        label or comparison.data["title"],
        format_percent(comparison.get_row(subject)["fpr"]),
        format_name(peer),
        format_percent(comparison.get_row(peer)["fpr"]),
        *(
            format_ratio(comparison.get_speedup(subject, op, peer)) if op in times else ""
            for op in OPERATIONS
        ),
    ]


def make_key_type_table(results: Results) -> str:
    prefixes = ["32-bit keys, 256", "Doubles, 256", "16-byte ids", "URLs", "Words, English"]
    prefixes += ["0.1% FPR, 256", "0.01% FPR, 256"]
    rows = [make_speedup_row(c) for prefix in prefixes for c in results.find_comparisons(prefix)]
    return format_table(SPEEDUP_CAPTION, SPEEDUP_HEADINGS, rows)


def make_call_size_table(results: Results) -> str:
    comparison = results.get_comparison("Batches against loops")
    sizes = (1, 4, 8, 16, 64, 1000)

    def format_times(size: int, style: str) -> str:
        times = (comparison.get_time(f"{size} at a time", f"{op} {style}") for op in OPERATIONS)
        return " / ".join(map(format_number, times))

    rows = [
        [label, *(format_times(size, style) for size in sizes)]
        for label, style in (("A batch call", "batch"), ("A loop of single-key calls", "loop"))
    ]
    caption = "Time to check / to add, in ns per 64-bit key, on a filter of 256 KiB."
    table = format_table(caption, ("Keys in a call", *(f"{size:,}" for size in sizes)), rows)

    large = results.get_comparison("One call with 64 Mi keys")
    plain_speedups, scratch_speedups = (
        " / ".join(format_ratio(large.get_speedup(name, op)) for op in OPERATIONS)
        for name in large.rows
        if name != BOOST
    )
    return (
        f"{table}\n\nOne call of 64 Mi keys on {format_size(large.size_bytes)} has "
        f"{plain_speedups} the speed of Boost, and {scratch_speedups} with scratch memory."
    )


def make_filter_list_table(results: Results) -> str:
    prefixes = [f"One string, {count} filters of 3200 " for count in (5, 30)]
    prefixes += ["One string, 30 filters of 2000000 ", "32 strings"]
    prefixes += ["One key, 10000 filters of 8192 ", "64 keys"]
    headings = {
        "Boost, loop": "Boost's loop",
        "loop of check": "Loop of `check`",
        "PreparedKey": "`PreparedKey`",
        "check_compact": "`check_compact`",
        "check_compact, not aligned": "The same, not aligned",
        "check_filters": "`check_filters` or `check_filters_batch`",
        "FilterIndex": "`FilterIndex`",
    }
    rows = []
    for comparison in map(results.get_comparison, prefixes):
        times = {
            name.removesuffix("_batch"): format_number(row["time"]["check"])
            for name, row in comparison.rows.items()
        }
        rows.append([comparison.data["title"], *(times.get(name, "") for name in headings)])
    caption = (
        "Time in ns for each pair of a key and a filter, at about 1% FPR. The strings have "
        "24 bytes, and their rows are built with `-march=native`."
    )
    table = format_table(caption, ["Work", *headings.values()], rows)
    builds = results.find_comparisons("Building a FilterIndex")
    build_ratios = [1 / c.get_speedup("from_filters", "time") for c in builds]
    return (
        f"{table}\n\nBuilding an index of 10,000 filters takes "
        f"{format_range(build_ratios)} the time of a `memcpy` of its size."
    )


def make_check_and_add_table(results: Results) -> str:
    comparisons = results.find_comparisons("Check and add")
    rows = [
        [label, *(format_number(c.get_time(name, column)) for c in comparisons)]
        for label, name, column in (
            ("`add_batch`", BLOOMLINE, "add"),
            ("`check_and_add_batch`", BLOOMLINE, "check and add"),
            ("Boost's `may_contain`, then `insert`", BOOST, "check and add"),
        )
    ]
    caption = "Deduplication, in ns per key, from an empty filter. The stream has every key twice."
    return format_table(caption, ("Call", *(format_size(c.size_bytes) for c in comparisons)), rows)


def make_parquet_table(results: Results) -> str:
    subject = f"ParquetFilter {results.data['target']}"
    rows = [
        make_speedup_row(results.get_comparison(prefix), subject, PARQUET_CPP)
        for prefix in ("Parquet INT64, 256", "Parquet strings")
    ]
    return format_table(SPEEDUP_CAPTION, SPEEDUP_HEADINGS, rows)


def make_single_key_table(results: Results) -> str:
    default = results.get_comparison("One key at a time, 16 KiB")
    register_blocked = results.get_comparison("Register-blocked, one key at a time, 16 KiB")
    rows = [
        make_speedup_row(default),
        make_speedup_row(default, "C API", label="One key at a time in C, 16 KiB"),
        make_speedup_row(register_blocked, REGISTER_BLOCKED),
    ]
    return format_table(f"{SPEEDUP_CAPTION} Below 1x it is slower.", SPEEDUP_HEADINGS, rows)

"""The tables that compare Bloomline with other libraries."""

from formatting import format_name, format_number, format_percent, format_ratio, format_table
from results import (
    ACERO,
    BLOOMLINE,
    BOOST,
    BOOST_BLOCK,
    BOOST_HUGE_PAGES,
    KIB,
    MIB,
    PARQUET_CPP,
    REGISTER_BLOCKED,
    Comparison,
    Results,
    format_size,
)

OPERATIONS = ("check", "add")
SPEEDUP_CAPTION = "Bloomline's speed as a multiple of the peer's, at equal memory."
SPEEDUP_HEADINGS = ("Keys and filter size", "FPR", "Peer", "Peer's FPR", "Check", "Add")


def make_summary_table(results: Results) -> str:
    sweep = results.find_comparisons("By size")
    rows = []
    for layout, subject, peer in (
        ("Default", BLOOMLINE, BOOST),
        ("Default", BLOOMLINE, BOOST_HUGE_PAGES),
        ("Register-blocked", REGISTER_BLOCKED, BOOST_BLOCK),
        ("Register-blocked", REGISTER_BLOCKED, ACERO),
    ):
        for low, high in ((0, 512 * KIB), (512 * KIB, 16 * MIB), (16 * MIB, 512 * MIB)):
            band = [c for c in sweep if low < c.size_bytes <= high and peer in c.rows]
            if not band:
                continue
            sizes = f"{format_size(band[0].size_bytes)} to {format_size(band[-1].size_bytes)}"
            row = [layout, format_name(peer), sizes]
            for operation in OPERATIONS:
                speedups = [c.get_speedup(subject, operation, peer) for c in band]
                row.append(f"{format_ratio(min(speedups))} to {format_ratio(max(speedups))}")
            rows.append(row)
    caption = f"{SPEEDUP_CAPTION} Each range covers every measured size in its row."
    return format_table(caption, ("Layout", "Peer", "Filter size", "Check", "Add"), rows)


def make_library_tables(results: Results) -> str:
    by_size = results.find_comparisons("64-bit keys")
    comparisons = [*by_size, results.get_comparison("All libraries, English")]
    headings = ["Filter", "FPR", *(format_size(c.size_bytes) for c in by_size), "English words"]
    tables = []
    for operation in OPERATIONS:
        rows = []
        for name, row in results.get_comparison("64-bit keys, 256 KiB").rows.items():
            if operation not in row["time"] or name == "scalar reference":
                continue
            times = [
                format_number(c.get_time(name, operation)) if name in c.rows else ""
                for c in comparisons
            ]
            fpr = format_percent(row["fpr"]) if "fpr" in row else ""
            rows.append([format_name(name), fpr, *times])
        tables.append(format_table(f"Time to {operation}, in ns per key.", headings, rows))
    return "\n\n".join(tables)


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
    prefixes = ["32-bit keys, 256", "Doubles, 256", "16-byte ids", "URLs", "Words"]
    prefixes += ["Half of the keys hit, 256", "0.1% FPR, 256", "0.01% FPR, 256"]
    rows = [make_speedup_row(c) for prefix in prefixes for c in results.find_comparisons(prefix)]
    return format_table(SPEEDUP_CAPTION, SPEEDUP_HEADINGS, rows)


def make_call_size_table(results: Results) -> str:
    comparison = results.get_comparison("Batches against loops")
    sizes = (1, 4, 8, 12, 16, 64, 1000)
    rows = [
        [label, *(format_number(comparison.get_time(f"{n} at a time", column)) for n in sizes)]
        for label, column in (
            ("`check_batch`", "check batch"),
            ("A loop of `check`", "check loop"),
            ("`add_batch`", "add batch"),
            ("A loop of `add`", "add loop"),
        )
    ]
    caption = "Time in ns per 64-bit key, on a filter of 256 KiB."
    return format_table(caption, ("Keys in a call", *(f"{n:,}" for n in sizes)), rows)


def make_uncached_call_table(results: Results) -> str:
    short = results.get_comparison("Short batches")
    rows = [
        [
            f"{name}, beside Boost's loop",
            format_size(short.size_bytes),
            *(
                format_ratio(row["time"][f"{op} Boost loop"] / row["time"][f"{op} batch"])
                for op in OPERATIONS
            ),
        ]
        for name, row in short.rows.items()
    ]
    large = results.get_comparison("One call with 64 Mi keys")
    rows += [
        [
            name.replace(BLOOMLINE, "64 Mi at a time"),
            format_size(large.size_bytes),
            *(format_ratio(large.get_speedup(name, op)) for op in OPERATIONS),
        ]
        for name in large.rows
        if name != BOOST
    ]
    caption = "Bloomline's speed as a multiple of Boost's, on filters that exceed the cache."
    return format_table(caption, ("Keys", "Filter size", "Check", "Add"), rows)


def make_filter_list_table(results: Results) -> str:
    rows = []
    for prefix in ("One key, ", "4 keys", "16 keys", "64 keys"):
        for comparison in results.find_comparisons(prefix):
            times = {
                name.removesuffix("_batch"): format_number(row["time"]["check"])
                for name, row in comparison.rows.items()
            }
            names = ("Boost, loop", "Boost, bulk call", "loop of check", "check_filters")
            cells = [times.get(name, "") for name in (*names, "FilterIndex")]
            rows.append([comparison.data["title"], *cells])
    headings = ["Work", "Boost's loop", "Boost's bulk call", "Loop of `check`"]
    headings += ["`check_filters` or `check_filters_batch`", "`FilterIndex`"]
    caption = "Time in ns for each pair of a key and a filter. Every filter is sized for 1% FPR."
    return format_table(caption, headings, rows)


def make_check_and_add_table(results: Results) -> str:
    comparisons = results.find_comparisons("Check and add")
    rows = [
        [label, *(format_number(c.get_time(name, column)) for c in comparisons)]
        for label, name, column in (
            ("`check_and_add_batch`", BLOOMLINE, "check and add"),
            ("`add_batch`", BLOOMLINE, "add"),
            (format_name(BOOST), BOOST, "check and add"),
            ("`check_and_add_batch`, register-blocked", REGISTER_BLOCKED, "check and add"),
            ("`add_batch`, register-blocked", REGISTER_BLOCKED, "add"),
            (format_name(BOOST_BLOCK), BOOST_BLOCK, "check and add"),
        )
    ]
    caption = "Time in ns per key. The filter starts empty, and the stream has every key twice."
    return format_table(caption, ("Call", *(format_size(c.size_bytes) for c in comparisons)), rows)


def make_parquet_table(results: Results) -> str:
    subject = f"ParquetFilter {results.data['target']}"
    rows = [
        make_speedup_row(comparison, subject, PARQUET_CPP)
        for prefix in ("Parquet INT", "Parquet strings")
        for comparison in results.find_comparisons(prefix)
    ]
    return format_table(SPEEDUP_CAPTION, SPEEDUP_HEADINGS, rows)


def make_loss_table(results: Results) -> str:
    """Returns those of the least favorable comparisons in which Bloomline is slower."""
    cases = (
        ("One key at a time, 16 KiB", BLOOMLINE, BOOST, ""),
        ("One key at a time, 16 KiB", "C API", BOOST, "One key at a time in C, 16 KiB"),
        ("Register-blocked, one key at a time, 16 KiB", REGISTER_BLOCKED, BOOST_BLOCK, ""),
        ("uint64, 93 KiB, k = 8, batches of 1,", BLOOMLINE, BOOST, "Batches of 1, 93 KiB"),
        ("uint64, 93 KiB, k = 8, batches of 7,", BLOOMLINE, BOOST, "Batches of 7, 93 KiB"),
        ("URL, 93 KiB, k = 8, batches of 7,", BLOOMLINE, BOOST, "Batches of 7 URLs, 93 KiB"),
        ("One key, 5 filters of 2000 ", "check_filters", "Boost, loop", ""),
        ("One key, 32 filters of 2000 ", "check_filters", "Boost, loop", ""),
        ("By size, 512 MiB", BLOOMLINE, BOOST_HUGE_PAGES, "64-bit keys, 512 MiB"),
        ("64-bit keys, 256 KiB", "Bloomline scalar", BOOST, "The `scalar` target, 256 KiB"),
    )
    rows = []
    for title, subject, peer, label in cases:
        comparison = results.get_comparison(title)
        operations = comparison.get_row(subject)["time"]
        if any(comparison.get_speedup(subject, op, peer) < 1 for op in operations):
            rows.append(make_speedup_row(comparison, subject, peer, label))
    return format_table(f"{SPEEDUP_CAPTION} Below 1x it is slower.", SPEEDUP_HEADINGS, rows)

"""Regenerates the tables and plots of the docs from the JSON of a benchmark run.

A table or plot is replaced only if the run completed its suites. The others stay as they are.
"""

import argparse
import json
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import feature_tables
import peer_tables
import plots
from results import MissingResultError, Results

Output = TypeVar("Output")

# The suites of each marked section of a page, and the function that makes its text.
SECTIONS = {
    "summary": ({"curves"}, peer_tables.make_summary_table),
    "speed": ({"curves"}, peer_tables.make_readme_table),
    "libraries": ({"headline"}, peer_tables.make_library_table),
    "layouts": ({"layouts"}, feature_tables.make_layout_table),
    "key-types": ({"keys"}, peer_tables.make_key_type_table),
    "call-sizes": ({"calls"}, peer_tables.make_call_size_table),
    "single-keys": ({"calls"}, peer_tables.make_single_key_table),
    "columns": ({"features", "encodings"}, feature_tables.make_column_table),
    "filter-lists": ({"multi"}, peer_tables.make_filter_list_table),
    "probes": ({"joins"}, feature_tables.make_probe_table),
    "collection": ({"joins"}, feature_tables.make_collection_table),
    "builder": ({"growth"}, feature_tables.make_builder_table),
    "check-and-add": ({"growth"}, peer_tables.make_check_and_add_table),
    "threads": ({"threads"}, feature_tables.make_threads_table),
    "whole-filters": ({"whole"}, feature_tables.make_whole_filter_table),
    "counting": ({"kinds"}, feature_tables.make_counting_table),
    "parquet": ({"kinds"}, peer_tables.make_parquet_table),
}

PLOTS = {
    "size.png": ({"curves"}, plots.plot_throughput_by_size),
    "frontier.png": ({"curves"}, plots.plot_frontier),
    "accuracy.png": ({"curves"}, plots.plot_fpr_by_memory),
    "scalable.png": ({"growth"}, plots.plot_scalable_growth),
}


def make_outputs(
    generators: Mapping[str, tuple[set[str], Callable[[Results], Output]]],
    results: Results,
    allows_partial: bool,
) -> dict[str, Output]:
    """Runs the generators whose suites are complete, or with `allows_partial` all that succeed."""
    outputs = {}
    for name, (suites, make_output) in generators.items():
        if allows_partial or suites <= results.complete_suites:
            try:
                outputs[name] = make_output(results)
            except MissingResultError:
                if not allows_partial:
                    raise
    return outputs


def replace_section(pages: dict[Path, str], name: str, text: str) -> None:
    start_marker, end_marker = f"<!-- generated: {name} -->", "<!-- end generated -->"
    pattern = re.compile(f"{start_marker}.*?{end_marker}", re.DOTALL)
    paths = [path for path, page in pages.items() for _ in pattern.finditer(page)]
    if len(paths) != 1:
        sys.exit(f"the pages have {len(paths)} sections '{start_marker}', expected 1")
    section = f"{start_marker}\n{text}\n{end_marker}"
    pages[paths[0]] = pattern.sub(lambda _: section, pages[paths[0]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json_path", type=Path, help="written by ./dev bench SUITES --json")
    parser.add_argument("docs_directory", type=Path, help="its parent holds README.md")
    parser.add_argument(
        "--partial",
        action="store_true",
        help="also use incomplete suites, as from --smoke or --only; a table may then lose columns",
    )
    arguments = parser.parse_args()
    page_path = arguments.docs_directory / "performance.md"
    readme_path = arguments.docs_directory.resolve().parent / "README.md"

    # Nothing is written until every table and plot is made, so an error changes no file.
    try:
        results = Results(json.loads(arguments.json_path.read_text(encoding="utf-8")))
        pages = {path: path.read_text(encoding="utf-8") for path in (page_path, readme_path)}
        sections = make_outputs(SECTIONS, results, arguments.partial)
        figures = make_outputs(PLOTS, results, arguments.partial)
    except (OSError, KeyError, json.JSONDecodeError, MissingResultError) as error:
        sys.exit(
            f"{arguments.json_path}: {error}\n"
            "Expected the output of `./dev bench SUITES --json`, with every peer installed."
        )
    if not sections:
        sys.exit(f"{arguments.json_path} completes the suites of no table: run without --only")

    machine = feature_tables.describe_machine(results)
    if sections.keys() == SECTIONS.keys():
        sections["machine"] = machine
    elif machine not in pages[page_path] and not arguments.partial:
        sys.exit(f"{machine}\n{page_path} names another machine or other peers: run all suites")

    for name, text in sections.items():
        replace_section(pages, name, text)
    for path, page in pages.items():
        path.write_text(page, encoding="utf-8")
    for file_name, figure in figures.items():
        plot_path = arguments.docs_directory / "plots" / file_name
        figure.savefig(plot_path, dpi=100, metadata={"Software": None})
    print("Replaced:", ", ".join([*sections, *figures]))


if __name__ == "__main__":
    main()

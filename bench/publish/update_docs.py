"""Regenerates the tables of performance.md and the plots from the JSON of one benchmark run."""

import argparse
import json
import re
import sys
from pathlib import Path

import feature_tables
import peer_tables
import plots
from results import MissingResultError, Results

# The text of each marked section of performance.md.
SECTIONS = {
    "summary": peer_tables.make_summary_table,
    "libraries": peer_tables.make_library_tables,
    "layouts": feature_tables.make_layout_table,
    "key-types": peer_tables.make_key_type_table,
    "call-sizes": peer_tables.make_call_size_table,
    "uncached-calls": peer_tables.make_uncached_call_table,
    "columns": feature_tables.make_column_table,
    "filter-lists": peer_tables.make_filter_list_table,
    "index-build": feature_tables.make_index_build_table,
    "builder": feature_tables.make_builder_table,
    "check-and-add": peer_tables.make_check_and_add_table,
    "threads": feature_tables.make_threads_table,
    "whole-filters": feature_tables.make_whole_filter_table,
    "counting": feature_tables.make_counting_tables,
    "parquet": peer_tables.make_parquet_table,
    "losses": peer_tables.make_loss_table,
    "missed-goals": feature_tables.make_missed_goal_table,
    "machine": feature_tables.make_machine_table,
}

PLOTS = {
    "size.png": plots.plot_throughput_by_size,
    "frontier.png": plots.plot_frontier,
    "accuracy.png": plots.plot_fpr_by_memory,
    "scalable.png": plots.plot_scalable_growth,
}


def replace_section(page: str, name: str, text: str) -> str:
    start_marker, end_marker = f"<!-- generated: {name} -->", "<!-- end generated -->"
    pattern = re.compile(f"{start_marker}.*?{end_marker}", re.DOTALL)
    page, match_count = pattern.subn(lambda _: f"{start_marker}\n{text}\n{end_marker}", page)
    if match_count != 1:
        sys.exit(f"performance.md has {match_count} sections '{start_marker}', expected 1")
    return page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json_path", type=Path, help="written by ./dev bench all --json")
    parser.add_argument("docs_directory", type=Path)
    arguments = parser.parse_args()
    page_path = arguments.docs_directory / "performance.md"

    # Nothing is written until every table and plot is made, so the figures stay those of one run.
    try:
        results = Results(json.loads(arguments.json_path.read_text(encoding="utf-8")))
        page = page_path.read_text(encoding="utf-8")
        for name, make_section in SECTIONS.items():
            page = replace_section(page, name, make_section(results))
        figures = {file_name: plot(results) for file_name, plot in PLOTS.items()}
    except (OSError, json.JSONDecodeError, MissingResultError) as error:
        sys.exit(
            f"{arguments.json_path}: {error}\n"
            "Expected the output of `./dev bench all --json`, with every peer installed."
        )

    page_path.write_text(page, encoding="utf-8")
    for file_name, figure in figures.items():
        plot_path = arguments.docs_directory / "plots" / file_name
        figure.savefig(plot_path, dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()

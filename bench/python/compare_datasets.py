"""Compares lookups in Parquet datasets, through to their rows, with DuckDB and plain pyarrow."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from measurement import measure_medians, print_header, print_row

from bloomline.parquet import prune_dataset

PRUNED, DUCKDB, PYARROW = "`prune_dataset`", "DuckDB", "pyarrow alone"

# The second also keeps the filters and the data pages in memory.
DUCKDB_CACHE_SETTINGS = [
    "SET validate_external_file_cache = 'NO_VALIDATION'",
    "SET validate_external_file_cache = 'NO_VALIDATION'; SET cache_local_files = true",
]

Lookup: TypeAlias = Callable[[], Any]


class Layout(NamedTuple):
    file_count: int
    row_group_count: int  # In each file.
    row_group_size: int
    is_sorted: bool = False


# Each layout has the key counts that are looked up in it.
CASES = {
    Layout(200, 1, 25_000): [1],
    Layout(200, 4, 10_000): [1, 10, 1000],
    Layout(4, 20, 100_000): [1, 10],
    Layout(200, 4, 10_000, is_sorted=True): [1, 100],
}


def write_files(directory: Path, layout: Layout) -> Any:
    """Write rows with unique random ids, unless `directory` exists, and return the ids."""
    row_count = layout.file_count * layout.row_group_count * layout.row_group_size
    ids = np.random.default_rng(1).integers(0, 2**62, row_count)
    if layout.is_sorted:
        ids.sort()
    if directory.exists():
        return ids
    directory.mkdir(parents=True)
    for index, file_ids in enumerate(np.split(ids, layout.file_count)):
        pq.write_table(
            pa.table({"id": file_ids, "store": file_ids % 1000, "amount": file_ids % 9973 / 100}),
            directory / f"{index:04}.parquet",
            layout.row_group_size,
            bloom_filter_options={"id": {"ndv": layout.row_group_size, "fpp": 0.01}},
        )
    return ids


def make_pyarrow_lookup(directory: Path, keys: list[int], is_cached: bool, prunes: bool) -> Lookup:
    """With `is_cached`, the file list and the footers are kept between lookups."""
    cached_dataset = ds.dataset(directory)

    def find_rows() -> Any:
        dataset = cached_dataset if is_cached else ds.dataset(directory)
        if prunes:
            dataset = prune_dataset(dataset, "id", keys)
        return dataset.to_table(filter=ds.field("id").isin(keys))

    return find_rows


def make_duckdb_lookup(directory: Path, keys: list[int], is_cached: bool, settings: str) -> Lookup:
    """With `is_cached`, the footers are cached, and the query is prepared with the file list."""
    connection = duckdb.connect()
    connection.execute(f"SET parquet_metadata_cache = {is_cached}; {settings}")
    source = ds.dataset(directory).files if is_cached else f"{directory}/*.parquet"
    query = f"SELECT * FROM read_parquet({source!r}) WHERE id IN ({', '.join(map(str, keys))})"
    if is_cached:
        connection.execute(f"PREPARE lookup AS {query}")
        query = "EXECUTE lookup"
    return lambda: connection.sql(query).to_arrow_table()


def time_lookups(directory: Path, keys: list[int], is_cached: bool, round_count: int) -> list[str]:
    """Return the cells for prune_dataset, DuckDB's fastest settings, pyarrow, and the speedup."""
    all_settings = (
        DUCKDB_CACHE_SETTINGS if is_cached else ["SET enable_external_file_cache = false"]
    )
    lookups = {each: make_duckdb_lookup(directory, keys, is_cached, each) for each in all_settings}
    lookups[PRUNED] = make_pyarrow_lookup(directory, keys, is_cached, prunes=True)
    for name, lookup in lookups.items():
        if sorted(lookup()["id"].to_pylist()) != sorted(keys):
            sys.exit(f"{name} returned other rows for {directory}")
    seconds = measure_medians(lookups, round_count)
    # A full scan evicts the CPU's caches, so it is not interleaved with the others.
    full_scan = make_pyarrow_lookup(directory, keys, is_cached, prunes=False)
    seconds |= measure_medians({PYARROW: full_scan}, 1)
    seconds[DUCKDB] = min(seconds[each] for each in all_settings)
    cells = [f"{1000 * seconds[name]:.1f} ms" for name in (PRUNED, DUCKDB, PYARROW)]
    return [*cells, f"{seconds[DUCKDB] / seconds[PRUNED]:.2f}"]


def compare_lookups(directory: Path, round_count: int) -> None:
    columns = "Files x row groups x rows", "Keys", "Footers", PRUNED, DUCKDB, PYARROW
    print_header(*columns, "Speedup over DuckDB")
    for layout, key_counts in CASES.items():
        title = " x ".join(map(str, layout[:3])) + ", sorted" * layout.is_sorted
        ids = write_files(directory / title, layout)
        for key_count in key_counts:
            keys = np.random.default_rng(2).choice(ids, key_count, replace=False).tolist()
            for is_cached in True, False:
                cells = time_lookups(directory / title, keys, is_cached, round_count)
                print_row([title, str(key_count), "cached" if is_cached else "read", *cells])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--directory", type=Path, help="keeps the generated files for another run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        compare_lookups(arguments.directory or Path(temporary_directory), arguments.rounds)


if __name__ == "__main__":
    main()

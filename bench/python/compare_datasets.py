"""Times the examples of docs/datasets.md and docs/dataframes.md.

lookups: keys in a Parquet dataset, through to their rows, beside DuckDB and plain pyarrow.
joins: the recipes for semi-joins and anti-joins, beside each engine's plain join.
"""

import argparse
import contextlib
import io
import re
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from measurement import measure_medians, print_header, print_row

from bloomline.parquet import prune_dataset

PRUNED, DUCKDB, PYARROW = "`prune_dataset`", "DuckDB", "pyarrow alone"

# cache_local_files also keeps the filters and the data pages in memory.
DUCKDB_CACHE_SETTINGS = [
    "SET parquet_metadata_cache = true; SET validate_external_file_cache = 'NO_VALIDATION'; "
    f"SET cache_local_files = {caches_data}"
    for caches_data in (False, True)
]

ENGINES = "pandas", "Polars", "DuckDB"

# The rows of the small side, and the share of the large side that matches.
JOIN_CASES = [(10_000, 0.01), (300_000, 0.01), (10_000, 0.5)]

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
        return dataset.to_table(filter=ds.field("id").isin(keys)).to_pylist()

    return find_rows


def make_duckdb_lookup(directory: Path, keys: list[int], settings: str, prepares: bool) -> Lookup:
    connection = duckdb.connect()
    connection.execute(settings)
    condition = f"= {keys[0]}" if len(keys) == 1 else f"IN {tuple(keys)}"
    query = f"FROM '{directory}/*.parquet' WHERE id {condition}"
    if prepares:
        connection.execute(f"PREPARE lookup AS {query}")
        query = "EXECUTE lookup"
    return lambda: connection.execute(query).fetchall()


def time_lookups(directory: Path, keys: list[int], is_cached: bool, round_count: int) -> list[str]:
    """Return the cells for prune_dataset, DuckDB's fastest settings, pyarrow, and the speedup."""
    variants = product(DUCKDB_CACHE_SETTINGS, [False, True]) if is_cached else [("", False)]
    duckdb_lookups = {str(each): make_duckdb_lookup(directory, keys, *each) for each in variants}
    lookups = duckdb_lookups | {PRUNED: make_pyarrow_lookup(directory, keys, is_cached, True)}
    for name, lookup in lookups.items():
        if sorted(row["id" if name == PRUNED else 0] for row in lookup()) != sorted(keys):
            sys.exit(f"{name} returned other rows for {directory}")
    seconds = measure_medians(lookups, round_count)
    # A full scan evicts the CPU's caches, so it is not interleaved with the others.
    seconds |= measure_medians({PYARROW: make_pyarrow_lookup(directory, keys, is_cached, False)}, 1)
    seconds[DUCKDB] = min(seconds[name] for name in duckdb_lookups)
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


def load_recipes() -> dict[str, Any]:
    page = (Path(__file__).parents[2] / "docs/dataframes.md").read_text()
    recipes: dict[str, Any] = {}
    with contextlib.redirect_stdout(io.StringIO()):
        exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), recipes)
    return recipes


def make_joins(large: Any, small: Any, how: str) -> dict[str, tuple[Lookup, Lookup]]:
    """Return each engine's plain join and recipe, over tables in its own memory format."""
    recipes = load_recipes()
    frame, small_keys = large.to_pandas(), small.to_pandas()["key"]
    lazy_large, lazy_small = pl.LazyFrame(large), pl.LazyFrame(small)
    connection = duckdb.connect()
    connection.from_arrow(large).create("events")
    connection.from_arrow(small).create("users")

    def filter_frame(match: Callable[[Any, Any], Any]) -> Any:
        matches = match(frame["key"], small_keys)
        return frame[matches if how == "semi" else ~matches]

    return {
        "pandas": (
            partial(filter_frame, type(small_keys).isin),
            partial(filter_frame, recipes["match_pandas"]),
        ),
        "Polars": (
            lambda: lazy_large.join(lazy_small, on="key", how=cast(Any, how)).collect(),
            lambda: recipes["join_polars"](lazy_large, lazy_small, "key", how).collect(),
        ),
        "DuckDB": (
            lambda: connection.sql(f"FROM events {how} JOIN users USING (key)").to_arrow_table(),
            partial(recipes["join_duckdb"], connection, "events", "users", "key", how),
        ),
    }


def compare_joins(row_count: int, round_count: int) -> None:
    """Print the speedup of each recipe, with the build of its filter."""
    print_header(f"Keys of {row_count} rows", "Small side", "Matches", "Join", *ENGINES)
    random = np.random.default_rng(1)
    for key_type in pa.int64(), pa.string():
        for small_count, match_share in JOIN_CASES:
            small_keys = random.integers(0, 2**62, small_count)
            large_keys = random.integers(0, 2**62, row_count)
            is_match = random.random(row_count) < match_share
            large_keys[is_match] = random.choice(small_keys, is_match.sum())
            large = pa.table({"key": pa.array(large_keys).cast(key_type), "value": large_keys})
            small = pa.table({"key": pa.array(small_keys).cast(key_type)})
            for how in "semi", "anti":
                cells = [str(key_type), str(small_count), f"{match_share:.0%}", how]
                for plain, recipe in make_joins(large, small, how).values():
                    seconds = measure_medians({"plain": plain, "recipe": recipe}, round_count)
                    cells.append(f"{seconds['plain'] / seconds['recipe']:.2f}")
                print_row(cells)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suite", choices=["lookups", "joins"])
    parser.add_argument("--row-count", type=int, default=2_000_000, help="of a join's large side")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--directory", type=Path, help="keeps the generated files for another run")
    arguments = parser.parse_args()
    if arguments.suite == "joins":
        compare_joins(arguments.row_count, arguments.rounds)
        return
    with tempfile.TemporaryDirectory() as temporary_directory:
        compare_lookups(arguments.directory or Path(temporary_directory), arguments.rounds)


if __name__ == "__main__":
    main()

"""RuntimeFilter, and what a builder records for it."""

import copy
import math
import pickle
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bloomline
from bloomline import FilterBuilder, Hashes, KeyNormalization


def build_runtime_filter(keys, method="add_batch", **options):
    builder = FilterBuilder(0.001, **options)
    if method == "add":
        for key in keys:
            builder.add(key)
    else:
        getattr(builder, method)(keys)
    return builder.build_runtime_filter()


INTEGER_FORMATS = {
    "list": list,
    "iterator": iter,
    "numpy": lambda keys: np.ma.array(
        [key or 0 for key in keys], mask=[key is None for key in keys]
    ),
    "numpy scalars": lambda keys: [None if key is None else np.int16(key) for key in keys],
    "arrow scalars": lambda keys: list(pa.array(keys)),
    "chunks": lambda keys: pa.chunked_array([keys[:1], keys[1:]], pa.int32()),
    "dictionary": lambda keys: pa.array(keys).dictionary_encode(),
    "table": lambda keys: pa.table({"id": keys}),
    "pandas": lambda keys: pd.Series(keys, dtype="Int64"),
    "polars": pl.Series,
}


@pytest.mark.parametrize("format_name", INTEGER_FORMATS)
@pytest.mark.parametrize("has_null", [False, True])
def test_integers_have_bounds_in_every_format(format_name, has_null):
    make_batch = INTEGER_FORMATS[format_name]
    keys = [7, -5, 7, 300] + [None] * has_null
    for runtime_filter in build_runtime_filter(make_batch(keys)), build_runtime_filter(keys, "add"):
        assert runtime_filter.get_bounds() == (-5, 300)
        assert (runtime_filter.copy_keys(3), runtime_filter.copy_keys(2)) == ([-5, 7, 300], None)
        assert runtime_filter.is_exact() and runtime_filter.has_null() == has_null
        assert [key in runtime_filter for key in (7, 8, None)] == [True, False, False]
        probes = [-5, 6, None, 300] * 5
        assert (
            runtime_filter.check_batch(make_batch(probes)).tolist()
            == [True, False, False, True] * 5
        )
        selected = runtime_filter.select(make_batch(probes[:4]), nulls="pass")
        assert selected.tolist() == ([0, 2, 3] if has_null else [0, 3])


@pytest.mark.parametrize(
    "key", ["a", b"a", 1.5, 2.0, Decimal(2), date(2024, 1, 1), (1, 2), 2**63, 2**70], ids=repr
)
def test_list_with_a_key_that_is_not_int64_has_no_bounds(key):
    keys = [None, 1, key]
    for batch, method in (keys, "add_batch"), (iter(keys), "add_rows"), (keys, "add"):
        runtime_filter = build_runtime_filter(batch, method)
        assert runtime_filter.get_bounds() is None and runtime_filter.copy_keys(10) is None
        assert runtime_filter.check_batch(keys).tolist() == [False, True, True]


@pytest.mark.parametrize(
    "keys",
    [
        Hashes([None, 1]),
        Hashes(np.array([1, 2], np.uint64)),
        Hashes(pa.array([None] * 9 + [1], pa.uint8()).dictionary_encode()),
        pa.table({"a": [1], "b": [2]}),
        pd.DataFrame({"a": [1], "b": [2]}),
        pa.array(["A"]),
        np.array(["A"]),
    ],
)
def test_hashed_batch_has_no_bounds(keys):
    runtime_filter = build_runtime_filter(keys, key_normalization=KeyNormalization(True))
    assert runtime_filter.get_bounds() is None and runtime_filter.copy_keys(10) is None
    assert runtime_filter.check_batch(keys)[-1]


def test_empty_and_pass_all_filters():
    empty = build_runtime_filter([None])
    assert empty.is_empty() and empty.has_null() and empty.size_bytes() == 0
    assert (empty.get_bounds(), empty.copy_keys(0)) == (None, [])
    assert not empty.check_range(None, None)
    assert empty.check_ranges([1], [2], nulls="pass").tolist() == [True]
    full = build_runtime_filter(np.arange(10_000) * 1000, max_bytes=1000)
    assert full.passes_all() and -1 in full and not full.check_range(-9, -1)
    assert "passes_all=True has_null=False bounds=KeyBounds(min_key=0," in repr(full)
    assert copy.deepcopy(full) is full


ROW_FORMATS = {
    "tuples": list,
    "arrow": lambda rows: pa.concat_tables(make_table(part) for part in (rows[:1], rows[1:])),
    "dictionary": lambda rows: pa.table(
        [column.dictionary_encode() for column in make_table(rows).columns], ["id", "name"]
    ),
    "pandas": lambda rows: make_table(rows).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda rows: pl.from_arrow(make_table(rows)),
}


def make_table(rows):
    ids, names = zip(*rows, strict=True)
    return pa.table({"id": pa.array(ids, pa.uint64()), "name": pa.array(names, pa.string())})


@pytest.mark.parametrize("added_format", ROW_FORMATS)
@pytest.mark.parametrize("checked_format", ROW_FORMATS)
def test_rows_with_nulls(added_format, checked_format):
    rows = [(1, "a"), (bloomline.NULL_HASH, "b"), (None, "c"), (4, None)]
    added = ROW_FORMATS[added_format](rows)
    probes = ROW_FORMATS[checked_format]([*rows, (5, None), (5, "a")])

    sql_filter = build_runtime_filter(added, "add_rows")
    assert sql_filter.has_null()
    assert sql_filter.select(probes).tolist() == [0, 1]
    assert sql_filter.select(probes, nulls="pass").tolist() == [0, 1, 2, 3, 4]

    tuple_filter = build_runtime_filter(added, "add_batch")
    assert not tuple_filter.has_null() and (4, None) in tuple_filter
    for nulls in "miss", "pass":
        assert tuple_filter.select(probes, nulls=nulls).tolist() == [0, 1, 2, 3]


def test_nan_and_many_missing_values_are_never_excluded():
    assert (1, math.nan) in build_runtime_filter([(1, math.nan)], "add_rows")
    assert build_runtime_filter([(1, None)], "add_rows").check_batch([(1, math.nan)], nulls="pass")
    assert (None,) * 9 in build_runtime_filter([(None,) * 9])


@pytest.mark.parametrize("added", [None, math.nan])
@pytest.mark.parametrize("checked", [None, math.nan])
@pytest.mark.parametrize("convert", [list, lambda keys: pa.array(keys, pa.float64())])
def test_null_and_nan_match_each_other_if_nulls_pass(added, checked, convert):
    keys = convert([2.0, checked, 1.0])
    bloom_filter = bloomline.Filter.for_fpr(100, 1e-6)
    bloom_filter.add_batch([1.0, added])
    for subject in bloom_filter, build_runtime_filter([1.0, added]):
        assert subject.check_batch(keys, nulls="pass").tolist() == [False, True, True]
        assert subject.select(keys, nulls="pass").tolist() == [1, 2]
    assert build_runtime_filter([1.0]).select(keys, nulls="pass").tolist() == [2]


def test_key_rules_apply():
    normalization = KeyNormalization(ignore_case=True, trim=True)
    original = build_runtime_filter(["Ann ", " "], key_kind="text", key_normalization=normalization)
    runtime_filter = pickle.loads(pickle.dumps(original))
    assert " ANN" in runtime_filter and runtime_filter.has_null()
    assert runtime_filter.select(pa.array(["eve", "aNN", ""])).tolist() == [1]
    assert runtime_filter.check_ranges(pa.array(["X"]), ["Z"]).tolist() == [True]
    for batch in [1], np.array([1]):
        with pytest.raises(TypeError, match="key_kind is 'text'"):
            runtime_filter.check_batch(batch)
        with pytest.raises(TypeError, match="check_ranges: key_kind is 'text'"):
            runtime_filter.check_ranges(batch, batch)


def test_ranges_are_excluded_only_by_comparable_bounds():
    runtime_filter = build_runtime_filter([10, 1000])
    minima = [0, 0, 11, None, 11, 11.0, 20, 11, -(2**70)]
    maxima = [9, 10, 999, 5, None, 12.0, 11, 2**64 - 1, 0]
    expected = [False, True, False, True, True, True, True, True, True]
    assert runtime_filter.check_ranges(minima, maxima).tolist() == expected
    assert list(map(runtime_filter.check_range, minima, maxima)) == expected
    assert runtime_filter.check_ranges([], np.array([])).tolist() == []

    days = build_runtime_filter([date(2024, 2, 29), date(9999, 12, 31)])
    assert days.check_range(date(2025, 1, 1), date(9999, 12, 31))
    assert days.check_range(date(2024, 2, 28), pd.Timestamp("2024-02-29"))
    assert not days.check_range(datetime(2024, 2, 29, 0, 0, 1), date(2024, 12, 31))


@pytest.mark.parametrize(
    ("minima", "error", "message"),
    [
        ([1, 2], ValueError, "min_keys has 2 rows, but max_keys has 1"),
        (pa.table({"a": [1], "b": [2]}), TypeError, "one column"),
        ([(1, 2)], TypeError, "got tuple"),
        (Hashes([1]), TypeError, "got Hashes"),
    ],
)
def test_invalid_bounds_raise(minima, error, message):
    with pytest.raises(error, match=message):
        build_runtime_filter([1]).check_ranges(minima, [1])


# The lowest and highest count, the key of a count, and the NumPy and Arrow types.
DOMAINS = {
    "int64": (-(2**63), 2**63 - 1, int, "i8", pa.int64()),
    "uint64": (0, 2**64 - 1, int, "u8", pa.uint64()),
    "int8": (-128, 127, int, "i1", pa.int8()),
    "date": (1, date.max.toordinal(), date.fromordinal, "M8[D]", pa.date32()),
    "timestamp": (
        0,
        (datetime.max - datetime.min) // timedelta(microseconds=1),
        lambda count: datetime.min + timedelta(microseconds=count),
        "M8[us]",
        pa.timestamp("us"),
    ),
}


@pytest.mark.parametrize("domain", DOMAINS)
def test_no_matching_row_or_range_is_excluded(domain):
    lowest, highest, make_key, numpy_type, arrow_type = DOMAINS[domain]
    generator = random.Random(domain)

    def make_batch(counts):
        keys = [None if count is None else make_key(count) for count in counts]
        values = [make_key(lowest) if key is None else key for key in keys]
        split = generator.randrange(len(keys))
        return generator.choice(
            [
                keys,
                np.ma.array(values, numpy_type, mask=[key is None for key in keys]),
                pa.chunked_array([keys[:split], keys[split:]], arrow_type),
                pa.array(keys, arrow_type).dictionary_encode(),
            ]
        )

    def draw_near(center, scale):
        distance = 2 ** generator.randrange(scale)
        return min(max(center + generator.randint(-distance, distance), lowest), highest)

    def drop_some(counts):
        return [None if generator.random() < 0.1 else count for count in counts]

    excluded_count = 0
    for _ in range(60):
        center = generator.choice([lowest, highest, (lowest + highest) // 2])
        scale = generator.choice([5, 20, 64])
        counts = [draw_near(center, scale) for _ in range(generator.choice([1, 20, 1500]))]
        max_bytes = generator.choice([None, None, 512])
        original = build_runtime_filter(make_batch(counts), max_bytes=max_bytes)
        runtime_filter = pickle.loads(pickle.dumps(original))
        assert runtime_filter.check_batch(make_batch(counts)).all()

        centers = generator.choices(counts, k=40)
        ranges = [sorted([draw_near(each, 64), draw_near(each, scale)]) for each in centers]
        ranges.append([counts[0], counts[0]])
        minima, maxima = (make_batch(drop_some(bounds)) for bounds in zip(*ranges, strict=True))
        for (low, high), is_present in zip(
            ranges, runtime_filter.check_ranges(minima, maxima), strict=True
        ):
            assert is_present or not any(low <= count <= high for count in counts)
            excluded_count += not is_present
    assert excluded_count > 30


@pytest.mark.parametrize("method", ["add_batch", "add_rows"])
@pytest.mark.parametrize(
    "rows",
    [
        [(1, 2)],
        pa.table({"a": [1], "b": [2]}),
        pd.DataFrame({"a": [1], "b": [2]}),
        np.array([(1, 2)], dtype=[("a", "i8"), ("b", "i8")]),
        Hashes(bloomline.hash_batch([(1, 2)])),
    ],
)
def test_keys_of_several_columns_exclude_no_range(rows, method):
    assert build_runtime_filter(rows, method).check_range(0, 5)
    assert build_runtime_filter([(1, 2)], "add").check_range(0, 5)

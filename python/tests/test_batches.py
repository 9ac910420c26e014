"""Every format of a batch gives the keys of the equal Python objects."""

import sys
import tracemalloc
from datetime import date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bloomline

# More rows than one slice of a NumPy array has.
ROW_COUNT = 40_000
INTEGERS = np.random.default_rng(1).integers(-(2**62), 2**62, ROW_COUNT)
WORDS = ["", "a", None, "a\0b", "grüße", "a string of more than twelve bytes", "€", "😀", "a"]
PRESENT_WORDS = [word for word in WORDS if word is not None]


def check_batch_has_keys(batch, expected_keys):
    """Assert that each batch call treats `batch` as the list `expected_keys`."""
    assert bloomline.hash_batch(batch).tolist() == [bloomline.hash(key) for key in expected_keys]
    actual, expected = (bloomline.Filter.for_fpr(len(expected_keys), 0.001) for _ in range(2))
    for key in expected_keys[::2]:
        expected.add(key)
    hits = [key in expected for key in expected_keys]
    assert expected.check_batch(batch).dtype == np.bool
    assert expected.check_batch(batch).tolist() == hits
    assert expected.select(batch).tolist() == np.flatnonzero(hits).tolist()
    assert expected.check_batch(batch, nulls="pass").tolist() == [
        hit or key is None for hit, key in zip(hits, expected_keys, strict=True)
    ]

    expected.clear()
    repeats = [expected.check_and_add(key) for key in expected_keys]
    assert actual.check_and_add_batch(batch).tolist() == repeats
    actual.clear()
    actual.add_batch(batch)
    assert actual == expected


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLqQefd", ">i4", ">f8", "O"])
@pytest.mark.parametrize("step", [1, 3, -1])
def test_numpy_numbers(dtype, step):
    array = (INTEGERS[:200] % 300 - 100).astype(dtype)[::step]
    check_batch_has_keys(array, array.tolist())


@pytest.mark.parametrize(
    "array",
    [
        INTEGERS[::-2],
        INTEGERS[:20_000].astype("U20"),
        np.ma.array(INTEGERS, mask=INTEGERS % 3 == 0)[1::2],
        np.ma.array(INTEGERS[:10]),
        np.ma.array(PRESENT_WORDS, mask=[word == "a" for word in PRESENT_WORDS]),
        np.frombuffer(INTEGERS.tobytes(), np.int64, count=99, offset=1),
        np.broadcast_to(np.float32(0.1), 20),
        np.array(PRESENT_WORDS),
        np.array(PRESENT_WORDS, ">U40")[::-1],
        np.array([word.encode() for word in PRESENT_WORDS]),
        np.array(WORDS, np.dtypes.StringDType(na_object=None)),
        np.frombuffer(bytes(range(64)) + bytes(16), "V16")[::2],
        np.array(["1969-12-31", "NaT", "2024-02-29"], "M8[D]"),
        np.array(["1969-12", "NaT", "2024-02"], "M8[M]"),
        np.array(["1969-12-31T01", "NaT"], ">M8[h]"),
        np.ma.array([5, "NaT", -7, 9], dtype="m8[ms]", mask=[0, 0, 0, 1]),
        np.array([(1, "a"), (2, "bc")], [("number", "i2"), ("text", "U2")]),
        np.array([], np.int64),
    ],
    ids=lambda array: str(array.dtype),
)
def test_numpy_layouts(array):
    check_batch_has_keys(array, array.tolist())


@pytest.mark.parametrize(
    "array",
    [
        pa.array(WORDS)[1:],
        pa.array(WORDS, pa.large_string()),
        pa.array(WORDS, pa.string_view())[2:],
        pa.array(WORDS).dictionary_encode()[1:],
        pa.RunEndEncodedArray.from_arrays([2, 3, 7], ["a", None, "b"])[1:6],
        pa.chunked_array([WORDS[:3], [], WORDS[3:], WORDS]),
        pa.chunked_array([], pa.int64()),
        pa.array([True, None, False])[1:],
        pa.array([Decimal("1.50"), None, Decimal("-7.25")]),
        pa.nulls(3),
    ],
    ids=lambda array: str(array.type),
)
def test_arrow_arrays(array):
    check_batch_has_keys(array, array.to_pylist())


@pytest.mark.parametrize(
    "keys",
    [
        WORDS,
        [3, None, -9],
        [None, None],
        [date(2024, 1, 1), None],
        [datetime(2024, 1, 1, 5), None],
        [timedelta(seconds=5), None],
        [Decimal("1.5"), None],
        [UUID(int=5), UUID(int=6)],
        [2**100, 1],
    ],
    ids=lambda keys: type(keys[0]).__name__,
)
def test_series(keys):
    check_batch_has_keys(pl.Series(keys), keys)
    check_batch_has_keys(pd.Series(keys, dtype=object), keys)
    check_batch_has_keys(pd.Series(keys, dtype=object).convert_dtypes(), keys)


@pytest.mark.parametrize("has_pyarrow", [True, False])
def test_pandas_extension_types(has_pyarrow, monkeypatch):
    instants = pd.DatetimeIndex(["2024-01-01 00:00:00.000000001", None], tz="Asia/Tokyo")
    categories = pd.Series(WORDS, dtype="category")
    integers = pd.array([2**60 + 1, None], "Int64")
    if not has_pyarrow:
        monkeypatch.delitem(sys.modules, "pyarrow")
    check_batch_has_keys(instants, [instants[0], None])
    check_batch_has_keys(categories, WORDS)
    check_batch_has_keys(integers, [2**60 + 1, None])


@pytest.mark.parametrize(
    "keys",
    [[2**60 + 1, 0, 3], [1.5, 0.0], [1, "a", 2**70], [date(2024, 1, 1), datetime(2024, 1, 1, 5)]],
    ids=repr,
)
def test_pandas_sparse_and_categorical_columns(keys):
    column = pd.Series(keys)
    check_batch_has_keys(pd.Series(pd.arrays.SparseArray(column)), keys)
    check_batch_has_keys(pd.Series([*keys, None], dtype=object).astype("category"), [*keys, None])


def make_lossless_relation(query):
    return duckdb.connect(config={"arrow_lossless_conversion": True}).sql(query)


def test_uuid_and_json_extensions_are_their_storage():
    relation = make_lossless_relation(f"SELECT '{UUID(int=5)}'::UUID, '[1]'::JSON")
    assert bloomline.hash_batch(relation).tolist() == [bloomline.hash((UUID(int=5), "[1]"))]


PERIODS = pd.period_range("2024-01", periods=2, freq="M")


@pytest.mark.parametrize(
    ("make_batch", "name"),
    [
        (lambda: make_lossless_relation("SELECT sum(i) FROM range(3) rows(i)"), "arrow.opaque"),
        (lambda: PERIODS, "pandas.period"),
        (lambda: pd.Categorical(PERIODS), "pandas.period"),
        (lambda: pd.DataFrame({"id": [1, 2], "month": PERIODS}), "pandas.period"),
        (lambda: pd.interval_range(0, 2), "pandas.interval"),
    ],
)
def test_other_extension_types_raise(make_batch, name):
    with pytest.raises(TypeError, match=name):
        bloomline.hash_batch(make_batch())


def test_nan_in_a_pandas_float_column_is_a_key():
    check_batch_has_keys(pd.Series([np.nan, 1.5]), [np.nan, 1.5])


def test_table_rows_are_tuples():
    table = pa.concat_tables([pa.table({"number": range(len(WORDS)), "word": WORDS})] * 2)[1:]
    rows = list(zip(*table.to_pydict().values(), strict=True))
    for batch in table, pl.from_arrow(table), duckdb.from_arrow(table):
        check_batch_has_keys(batch, rows)
    check_batch_has_keys(table.select(["word"]), table["word"].to_pylist())


def test_pandas_index_is_not_part_of_the_key():
    frame = pd.DataFrame({"number": [1, 2, 3], "word": ["a", "b", "c"]}, index=[9, 4, 7])
    check_batch_has_keys(frame, [(1, "a"), (2, "b"), (3, "c")])
    check_batch_has_keys(frame[["word"]], ["a", "b", "c"])


def test_sliced_struct_with_null_rows():
    structs = pa.array([{"a": 0, "b": "w"}, {"a": 1, "b": "x"}, None, {"a": None, "b": "y"}])
    check_batch_has_keys(structs[1:], [(1, "x"), None, (None, "y")])


@pytest.mark.parametrize("make_batch", [list, tuple, iter, dict.fromkeys])
def test_iterables(make_batch):
    keys = [*range(20), None, "a", 2.5, *range(100, 120)]
    bloom_filter = bloomline.Filter.for_fpr(100, 0.001)
    bloom_filter.update(make_batch(keys[:5]), make_batch(keys[5:]))
    assert bloom_filter.check_batch(make_batch(keys)).tolist() == [key is not None for key in keys]


@pytest.mark.parametrize(
    "batch",
    [INTEGERS, INTEGERS[::2], INTEGERS.view("M8[ns]"), pd.Series(INTEGERS), pa.array(INTEGERS)],
    ids=type,
)
def test_arrays_are_not_copied_by_numpy_or_python(batch):
    bloom_filter = bloomline.Filter.for_fpr(ROW_COUNT, 0.01)
    tracemalloc.start()
    bloom_filter.add_batch(batch)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < ROW_COUNT


def test_list_that_shrinks_while_it_is_read():
    class ClearingDecimal(Decimal):
        def as_tuple(self):
            keys.clear()
            return super().as_tuple()

    keys = [1, ClearingDecimal(2), *range(1000, 2000)]
    assert bloomline.hash_batch(keys).tolist() == [1, 2]


def make_failing_stream():
    def yield_batches():
        yield pa.record_batch({"key": [1]})
        raise RuntimeError("the source failed")

    return pa.RecordBatchReader.from_batches(pa.schema({"key": pa.int64()}), yield_batches())


@pytest.mark.parametrize(
    ("batch", "error", "message"),
    [
        ("alice", TypeError, "add_batch: keys must be a batch, got one str"),
        (b"alice", TypeError, "got one bytes"),
        (7, TypeError, "got int"),
        (None, TypeError, "got NoneType"),
        ([1, 2, object()], TypeError, "got object"),
        (np.zeros((2, 2)), ValueError, r"shape \(2, 2\)"),
        (np.array(5), ValueError, r"shape \(\)"),
        (np.zeros(2, complex), TypeError, "dtype complex128"),
        (np.array(["a", "\ud800"]), ValueError, r"keys\[1\]"),
        (pa.array([[1]]), TypeError, "(?i)list"),
        (pd.DataFrame(), ValueError, "at least one column"),
        (make_failing_stream(), OSError, "the source failed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_batch_raises_and_adds_nothing(batch, error, message):
    bloom_filter = bloomline.Filter.for_fpr(10, 0.01)
    with pytest.raises(error, match=message):
        bloom_filter.add_batch(batch)
    assert bloom_filter.estimate_count() == 0


@pytest.mark.parametrize("normalization", [None, bloomline.KeyNormalization(ignore_case=True)])
def test_invalid_later_chunk_changes_nothing(normalization):
    words = pa.array(["a", "b"])
    invalid = pa.DictionaryArray.from_arrays(pa.array([0, 2], pa.int32()), words, safe=False)
    batch = pa.chunked_array([words.dictionary_encode(), invalid])
    counter = bloomline.CountingFilter.for_fpr(10, 0.001, key_normalization=normalization)
    counter.add("a")
    for container, call in [
        (bloomline.Filter.for_fpr(10, 0.001, key_normalization=normalization), "add_batch"),
        (bloomline.ScalableFilter.for_fpr(10, 0.001), "check_and_add_batch"),
        (bloomline.FilterBuilder(0.001), "add_batch"),
        (counter, "remove_batch"),
    ]:
        key_count = container.estimate_count()
        with pytest.raises(ValueError, match="dictionary index 2"):
            getattr(container, call)(batch)
        assert container.estimate_count() == key_count

"""Keys of several columns: missing values and nesting."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bloomline
from bloomline import CountingFilter, Filter, FilterIndex, ScalableFilter

FRAME = pd.DataFrame(
    {
        "name": ["ann", None, "bob", None],
        "id": [1, 2, 3, 4],
        "score": [1.0, 2.0, math.nan, math.nan],
        "group": pd.Categorical([None, "a", "b", None]),
    }
)
FORMS = {
    "frame": FRAME,
    "tuples": list(FRAME.itertuples(index=False)),
    "nullable": FRAME.convert_dtypes(),
    "objects": FRAME.astype(object),
    "arrow": pa.concat_tables(map(pa.Table.from_pandas, [FRAME[:1], FRAME[1:]])),
    "polars": pl.from_pandas(FRAME, nan_to_null=False),
}


@pytest.mark.parametrize("filter_class", [Filter, CountingFilter, ScalableFilter])
@pytest.mark.parametrize("added_form", FORMS)
def test_row_with_missing_values_is_present_in_every_form(filter_class, added_form):
    bloom_filter = filter_class.for_fpr(100, 1e-6)
    bloom_filter.add_batch(FORMS[added_form])
    for batch in FORMS.values():
        assert bloom_filter.check_batch(batch).all()
        assert bloom_filter.select(batch).tolist() == [0, 1, 2, 3]
    assert all(row in bloom_filter for row in FORMS["tuples"])
    assert not bloom_filter.check_batch(FRAME.assign(id=9)).any()


def test_index_selects_every_filter_for_a_row_with_too_many_missing_values():
    index = FilterIndex.from_filters([Filter.for_fpr(100, 1e-6)] * 2)
    row = (None,) * 9
    assert index.select_filters(row) == index.select_filters_any([row]) == [0, 1]
    assert index.select_filters_all([row]) == [0, 1]


def test_index_finds_rows_with_missing_values():
    filters = [Filter.for_fpr(100, 1e-6) for _ in range(3)]
    filters[0].add_batch(FRAME)
    filters[1].add_batch(FRAME[2:].convert_dtypes())
    index = FilterIndex.from_filters(filters)
    assert index.select_filters(FORMS["tuples"][3]) == [0, 1]
    for batch in FORMS.values():
        assert (index.select_filters_any(batch), index.select_filters_all(batch)) == ([0, 1], [0])


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_nan_in_an_arrow_table_matches_null(dtype):
    bloom_filter = Filter.for_fpr(100, 1e-6)
    bloom_filter.add((2, None))
    table = pa.table({"id": [1, 2, 3], "score": np.array([0, math.nan, 0], dtype)})
    assert bloom_filter.select(table).tolist() == [1]


def test_writes_distinguish_null_from_nan():
    rows = [(1, None), (1, math.nan), (2, None), (1, None)]
    assert bloomline.hash(rows[0]) != bloomline.hash(rows[1])
    results = Filter.for_fpr(100, 1e-6).check_and_add_batch(rows)
    assert results.tolist() == [False, False, False, True]
    counter = CountingFilter.for_fpr(100, 1e-6)
    counter.add(rows[0])
    assert not counter.remove(rows[1]) and counter.remove(rows[0])


def test_row_with_over_eight_missing_values_is_present():
    empty = Filter.for_fpr(100, 1e-6)
    assert empty.check_batch([(None,) * 8, (None,) * 9]).tolist() == [False, True]


def test_null_struct_is_absent():
    bloom_filter = Filter.for_fpr(100, 1e-6)
    bloom_filter.add((None, math.nan))
    fields = [pa.nulls(2, pa.int8())] * 2
    structs = pa.StructArray.from_arrays(fields, ["a", "b"], mask=pa.array([True, False]))
    assert bloom_filter.check_batch(structs).tolist() == [False, True]


@pytest.mark.parametrize(
    "batch",
    [
        np.zeros(1, [("user", "i8"), ("item", [("id", "i8"), ("version", "i8")])]),
        pd.DataFrame({"user": [1], "item": [(2, 3)]}),
        pd.DataFrame({"user": [1], "item": pd.Categorical(pd.Series([(2, 3)]))}),
        pa.table({"user": [1], "item": [{"id": 2, "version": 3}]}),
        pa.table({"user": [1], "item": [{"id": 2, "version": 3}]}).to_pandas(
            types_mapper=pd.ArrowDtype
        ),
        pl.DataFrame({"user": pl.Series([1], dtype=pl.Int128), "item": [{"id": 2, "version": 3}]}),
    ],
    ids=type,
)
def test_nested_row_raises(batch):
    with pytest.raises(TypeError, match="flatten|struct"):
        bloomline.hash_batch(batch)

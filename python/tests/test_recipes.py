"""The recipes of docs/dataframes.md return the rows of each engine's plain join."""

import contextlib
import io
import math
import re
from pathlib import Path
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bloomline


@pytest.fixture(scope="module")
def recipes():
    page = (Path(__file__).parents[2] / "docs/dataframes.md").read_text()
    names = {}
    with contextlib.redirect_stdout(io.StringIO()):
        exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    return SimpleNamespace(**names)


CONVERSIONS = {
    "integer": lambda keys: keys,
    "string": lambda keys: keys.cast(pa.string()),
    "float": lambda keys: pa.array(
        [{0: -0.0, 1: 0.0, 2: math.nan}.get(key, key) for key in keys.to_pylist()], pa.float64()
    ),
    "decimal": lambda keys: keys.cast(pa.decimal128(25, 2)),
    "timestamp": lambda keys: keys.cast(pa.timestamp("us", "Asia/Tokyo")),
}

SMALL_KEYS = {
    "nulls": [None, 1, 2, *range(10, 3000, 3), 10],
    "no nulls": [0, *range(10, 3000, 3)],
    "only nulls": [None],
    "empty": [],
}


@pytest.fixture(
    params=[(key_type, small) for key_type in CONVERSIONS for small in SMALL_KEYS], ids=" ".join
)
def tables(request):
    convert = CONVERSIONS[request.param[0]]
    large_keys = convert(pa.array([None, None, 1, 10, *range(6000)], pa.int64()))
    small_keys = convert(pa.array(SMALL_KEYS[request.param[1]], pa.int64()))
    if len(small_keys) > 1:  # The recipes must meet false positives.
        builder = bloomline.FilterBuilder(0.01)
        builder.add_batch(small_keys)
        assert builder.build_filter().check_batch(large_keys[3010:]).any()
    large = pa.table({"key": large_keys, "row_index": np.arange(len(large_keys))})
    return large, pa.table({"key": small_keys})


@pytest.mark.parametrize("dtypes", ["numpy", "nullable", "arrow", "object"])
def test_pandas(recipes, tables, dtypes):
    # One conversion gives both sides the same dtype.
    table = pa.concat_tables([table.select(["key"]) for table in tables])
    keys = table.to_pandas(types_mapper=pd.ArrowDtype if dtypes == "arrow" else None)["key"]
    if dtypes in ("nullable", "object"):
        keys = keys.convert_dtypes() if dtypes == "nullable" else keys.astype(object)
    keys.index = np.zeros(len(keys), int)
    large, small = keys.iloc[: len(tables[0])], keys.iloc[len(tables[0]) :]
    assert recipes.match_pandas(large, small).tolist() == large.isin(small).tolist()


@pytest.mark.parametrize("how", ["semi", "anti"])
def test_polars(recipes, tables, how):
    large, small = map(pl.LazyFrame, tables)
    expected = large.join(small, on="key", how=how).collect().sort("row_index")
    for engine in "in-memory", "streaming":
        actual = recipes.join_polars(large, small, "key", how).collect(engine=engine)
        assert actual.sort("row_index").equals(expected)


@pytest.mark.parametrize("how", ["semi", "anti"])
def test_duckdb(recipes, tables, how):
    connection = recipes.connection.cursor()
    for name, table in zip(["events", "users"], tables, strict=True):
        connection.execute(f"DROP TABLE IF EXISTS {name}")
        connection.from_arrow(table).create(name)
    expected = connection.sql(f"FROM events {how} JOIN users USING (key)").to_arrow_table()
    actual = recipes.join_duckdb(connection, "events", "users", "key", how)
    assert actual.schema == expected.schema
    assert sorted(actual["row_index"].to_pylist()) == sorted(expected["row_index"].to_pylist())


def test_keys_of_different_types_raise(recipes):
    large, small = pd.DataFrame({"key": [7]}), pd.DataFrame({"key": ["07"]})
    connection = duckdb.connect()
    connection.from_df(large).create("events")
    connection.from_df(small).create("users")
    with pytest.raises(TypeError, match="key types differ"):
        recipes.match_pandas(large["key"], small["key"])
    with pytest.raises(TypeError, match="key types differ"):
        recipes.join_polars(pl.LazyFrame(large), pl.LazyFrame(small), "key", "anti")
    with pytest.raises(TypeError, match="key types differ"):
        recipes.join_duckdb(connection, "events", "users", "key", "anti")

import math
import pickle
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from pyspark.sql import functions as sf

import bloomline
from bloomline.spark import build_filter, may_contain


def test_filter_equals_that_of_one_process(spark):
    frame = spark.range(60_000, numPartitions=4).selectExpr(
        "IF(id % 7 = 0, NULL, 'user-' || id % 20000) AS `user.name`"
    )
    expected = bloomline.Filter.for_fpr(20_000, 0.001, seed=5)
    expected.add_batch(f"user-{i}" for i in range(20_000))
    built = build_filter(frame, "user.name", 0.001, seed=5)
    assert built.serialize() == expected.serialize()


def test_several_columns_are_a_tuple_of_python_values(spark):
    frame = spark.sql(
        """SELECT 7 AS a, 1.50 AS b, DATE '2024-02-29' AS c, TIMESTAMP '2024-01-01 00:00' AS d,
                  TIMESTAMP_NTZ '2024-01-01 00:00' AS e, NULL AS f"""
    )
    midnight_in_new_york = datetime(2024, 1, 1, 5, tzinfo=UTC)
    key = (7, Decimal("1.5"), date(2024, 2, 29), midnight_in_new_york, datetime(2024, 1, 1), None)
    built = build_filter(frame, frame.columns, 1e-6)
    assert key in built
    assert (8, *key[1:]) not in built


def test_key_that_equals_the_null_hash_is_added(spark):
    key = int(np.uint64(bloomline.NULL_HASH).astype(np.int64))
    assert key in build_filter(spark.sql(f"SELECT {key}L AS key"), "key")


def test_sharded_filter_is_unpickled():
    sharded = pickle.loads((Path(__file__).parent / "sharded.pickle").read_bytes())
    expected = [True] * 8 + [False] * 8
    assert len(sharded.shards) == 2
    assert [f"user-{i}" in sharded for i in range(16)] == expected
    assert sharded.check_batch([(i, None) for i in range(16)]).tolist() == expected
    assert sharded.check_batch([(i, math.nan) for i in range(16)]).tolist() == expected
    assert sharded.check_batch([]).tolist() == []


def test_empty_frame_gives_an_empty_filter(spark):
    assert build_filter(spark.range(0), ["id"]).estimate_count() == 0


def test_filter_above_16_mib_has_the_same_interface(spark, tmp_path):
    built = build_filter(spark.range(800_000), "id", 1e-12)
    assert type(built) is bloomline.Filter and built.size_bytes() > 16 << 20
    built.save(tmp_path / "ids.bloom")
    loaded = bloomline.Filter.load(tmp_path / "ids.bloom")
    assert loaded.check_batch(np.arange(800_000)).all()
    assert loaded.select([-1, None, 5]).tolist() == [2]
    assert loaded.select([-1, None, 5], nulls="pass").tolist() == [1, 2]


def test_may_contain_keeps_integers_exact_beside_nulls(spark):
    frame = spark.range(9).selectExpr("id", f"IF(id = 0, NULL, {2**62} + id) AS `big.id`")
    builder = bloomline.FilterBuilder(1e-6)
    builder.add_batch([2**62 + 1, 2**62 + 4])
    results = frame.select(
        may_contain(builder.build_filter(), "big.id"),
        may_contain(builder.build_runtime_filter(), sf.col("`big.id`")),
    )
    assert [tuple(row) for row in results.collect()] == [(i in (1, 4),) * 2 for i in range(9)]


def test_may_contain_finds_the_rows_of_build_filter(spark):
    frame = spark.range(200).selectExpr(
        "id",
        "IF(id % 3 = 0, NULL, 'Key' || id) AS name",
        "timestamp_seconds(id) AS time",
        "id * 0.01 AS price",
    )
    folding = bloomline.KeyNormalization(ignore_case=True)
    names = ["name", "time", "price"]
    built = build_filter(frame.where("id < 50"), names, 1e-6, key_normalization=folding)
    is_present = may_contain(built, sf.upper("name"), "time", "price")
    built.clear()
    assert sorted(row.id for row in frame.where(is_present).collect()) == list(range(50))


def test_may_contain_validates_its_arguments(spark):
    with pytest.raises(TypeError, match="filter must be a filter, got FilterBuilder"):
        may_contain(bloomline.FilterBuilder(0.01), "id")
    with pytest.raises(ValueError, match="at least one column"):
        may_contain(bloomline.Filter.for_fpr(1, 0.01))


@pytest.mark.parametrize(
    ("expression", "arguments", "error", "message"),
    [
        ("'a' COLLATE UTF8_LCASE", {}, TypeError, "'key' has the type string collate UTF8_LCASE"),
        ("'a' COLLATE UTF8_BINARY_RTRIM", {}, TypeError, "UTF8_BINARY_RTRIM"),
        ("array(1)", {}, TypeError, "array<int>"),
        ("1", {"fpr": 0}, ValueError, "fpr"),
    ],
)
def test_invalid_argument_raises_on_the_driver(spark, expression, arguments, error, message):
    with pytest.raises(error, match=message):
        build_filter(spark.sql(f"SELECT {expression} AS key"), "key", **arguments)

import math
import pickle
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pytest

import bloomline
from bloomline.spark import ShardedFilter, build_filter


def test_filter_equals_that_of_one_process(spark):
    frame = spark.range(60_000, numPartitions=4).selectExpr(
        "IF(id % 7 = 0, NULL, 'user-' || id % 20000) AS `user.name`"
    )
    builder = bloomline.FilterBuilder(0.001, seed=5)
    builder.add_batch(f"user-{i % 20_000}" for i in range(60_000) if i % 7)
    built = build_filter(frame, "user.name", 0.001, seed=5)
    assert built.serialize() == builder.build_filter().serialize()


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


def test_sharded_filter_applies_the_key_kind():
    sharded = ShardedFilter([bloomline.Filter.for_fpr(10, 0.01, key_kind="text")] * 2)
    assert sharded.check_batch(["a"]).tolist() == [False]
    with pytest.raises(TypeError, match="key_kind is 'text'"):
        sharded.check_batch(np.arange(3))


def test_sharded_filter_finds_rows_with_missing_values(spark):
    frame = spark.range(2000).selectExpr("id", "CAST(NULL AS DOUBLE) AS score")
    sharded = build_filter(frame, ["id", "score"], 1e-6, max_shard_bytes=4096)
    rows = [(row_id, math.nan) for row_id in range(2010)]
    assert sharded.check_batch(rows).tolist() == [True] * 2000 + [False] * 10
    assert all(row in sharded for row in rows[:20]) and (None,) * 9 in sharded


def test_empty_frame_gives_an_empty_filter(spark):
    assert build_filter(spark.range(0), ["id"]).estimate_count() == 0


def test_filter_past_the_threshold_is_sharded(spark):
    frame = spark.range(100_000, numPartitions=3).selectExpr("id * 1024 AS id")
    sharded = pickle.loads(pickle.dumps(build_filter(frame, "id", max_shard_bytes=32_768)))
    assert isinstance(sharded, ShardedFilter) and len(sharded.shards) >= 4
    assert all(16_384 < shard.size_bytes() <= 32_768 for shard in sharded.shards)
    keys = np.arange(100_000) * 1024
    assert sharded.check_batch(keys).all()
    assert all(key in sharded for key in keys[:100]) and None not in sharded
    assert sharded.check_batch(keys + 1).mean() < 0.011
    assert sharded.check_batch([]).tolist() == []
    assert sharded.estimate_count() == pytest.approx(100_000, rel=0.03)


@pytest.mark.parametrize(
    ("expression", "arguments", "error", "message"),
    [
        ("'a' COLLATE UTF8_LCASE", {}, TypeError, "'key' has the type string collate UTF8_LCASE"),
        ("'a' COLLATE UTF8_BINARY_RTRIM", {}, TypeError, "UTF8_BINARY_RTRIM"),
        ("array(1)", {}, TypeError, "array<int>"),
        ("1", {"fpr": 0}, ValueError, "fpr"),
        ("1", {"max_shard_bytes": 1 << 31}, ValueError, "max_shard_bytes.*2147483648"),
    ],
)
def test_invalid_argument_raises_on_the_driver(spark, expression, arguments, error, message):
    with pytest.raises(error, match=message):
        build_filter(spark.sql(f"SELECT {expression} AS key"), "key", **arguments)

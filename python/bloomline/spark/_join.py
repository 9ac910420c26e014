"""Drops the rows of a join's large side that cannot match, before the shuffle.

Spark's analyzer decides how the key columns are converted, and Spark hashes the converted values
with xxhash64. So the filter follows Spark's equality, and Python receives 8 bytes for each row.
"""

import warnings
from collections.abc import Sequence
from functools import reduce
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sf
from pyspark.sql.utils import is_remote

from bloomline.spark._build import DEFAULT_MAX_SHARD_BYTES, build_filter
from bloomline.spark._columns import has_collation, make_column, parse_column_names
from bloomline.spark._determinism import find_nondeterminism
from bloomline.spark._sharded import ShardedFilter


def prefilter_join(
    large: DataFrame,
    small: DataFrame,
    on: str | Sequence[str],
    fpr: float = 0.01,
    *,
    max_shard_bytes: int = DEFAULT_MAX_SHARD_BYTES,
) -> DataFrame:
    """Return the rows of `large` that may match a row of `small` in the columns `on`.

    An inner, left semi or right outer join of the result with `small` has the same rows as that of
    `large`. About `fpr` of the other rows remain. `small` is read now, and must have the same keys
    when the join reads it again.

    A column with a collation is left out of the filter, with a RuntimeWarning. If no column
    remains, or if `small` may have other rows at each evaluation, as after a `limit`, `large`
    is returned unchanged.
    """
    if is_remote():
        raise NotImplementedError("prefilter_join needs a SparkContext, which Spark Connect lacks")
    large_keys, small_keys = [], []
    for name in parse_column_names(on, "prefilter_join", "on"):
        try:
            large_key, small_key = _resolve_join_keys(large, small, name)
        except _UnsupportedComparison as reason:
            _warn(f"column {name!r} filters no rows, because {reason}")
        else:
            large_keys.append(large_key)
            small_keys.append(small_key)
    if not large_keys:
        return large

    if cause := find_nondeterminism(small):
        _warn(
            f"every row passes, because small has {cause} and may have other rows when the join "
            "reads it; use small = small.localCheckpoint() for this call and for the join"
        )
        return large
    small_hashes = _drop_nulls(small, small_keys).select(sf.xxhash64(*small_keys).alias("hash"))
    bloom_filter = build_filter(small_hashes, "hash", fpr, max_shard_bytes=max_shard_bytes)

    # Each shard is its own broadcast, so that no value is larger than max_shard_bytes.
    shards = bloom_filter.shards if isinstance(bloom_filter, ShardedFilter) else [bloom_filter]
    broadcasts = [large.sparkSession.sparkContext.broadcast(shard) for shard in shards]

    def check_hashes(hashes: pa.Array) -> pa.Array:
        filters = [broadcast.value for broadcast in broadcasts]
        checker = filters[0] if len(filters) == 1 else ShardedFilter(filters)
        return pa.array(checker.check_batch(hashes))

    # The stubs of PySpark omit this public function.
    may_match = sf.arrow_udf(check_hashes, "boolean")  # type: ignore[attr-defined]
    return _drop_nulls(large, large_keys).where(may_match(sf.xxhash64(*large_keys)))


class _UnsupportedComparison(Exception):
    """Values that Spark compares as equal may have different hashes."""


def _warn(message: str) -> None:
    warnings.warn(f"prefilter_join: {message}", RuntimeWarning, stacklevel=3)


def _drop_nulls(frame: DataFrame, keys: list[Column]) -> DataFrame:
    return reduce(lambda rows, key: rows.where(key.isNotNull()), keys, frame)


def _resolve_join_keys(large: DataFrame, small: DataFrame, name: str) -> tuple[Column, Column]:
    """Return the two operands that Spark compares when it joins on the column `name`."""
    # Casts depend on both types, ANSI mode and Spark's version. No public call gives them.
    projection = large.join(small, name)._jdf.queryExecution().analyzed()
    equality = projection.children().head().condition().get()
    if equality.nodeName() != "EqualTo":
        raise _UnsupportedComparison(f"Spark compares it by {equality.sql()}")
    return _rebuild_operand(equality.left(), name), _rebuild_operand(equality.right(), name)


def _rebuild_operand(expression: Any, name: str) -> Column:
    """Return a Column that computes the Catalyst `expression` of the column `name`."""
    type_sql = expression.dataType().sql()
    if has_collation(type_sql):
        raise _UnsupportedComparison(f"its type {type_sql} has a collation")
    match expression.nodeName():
        case "AttributeReference":
            return make_column(name)
        case "Cast":
            return _rebuild_operand(expression.child(), name).cast(type_sql)
        case "StringRPad":  # CHAR columns of different lengths are padded to the longer one.
            return sf.rpad(_rebuild_operand(expression.str(), name), expression.len().value(), " ")
    raise _UnsupportedComparison(f"Spark compares it as {expression.sql()}")

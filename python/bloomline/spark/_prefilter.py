"""Drops the rows of a join's large side that cannot match.

Integer and date keys become plain predicates, which Spark pushes into the scan. A Bloom filter then
checks Spark's xxhash64 of all keys, so it follows Spark's equality, at 8 bytes for each row.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sf
from pyspark.sql.types import DateType, IntegralType, StringType

import bloomline
from bloomline.spark._columns import make_column, quote_name
from bloomline.spark._filters import build_filter, may_contain
from bloomline.spark._plans import JoinKey, Operand

_FPR = 0.01

# The driver fetches up to this many 8-byte values in one job, without starting a Python worker.
_MAX_COLLECTED_VALUES = 1 << 24

_MAX_IN_LIST_SIZE = 1024

# Every task deserializes the bitmap, so it has at most 8 MiB, as Spark's own filter does.
_MAX_BITMAP_BITS = 1 << 26

# Parquet compares statistics only with the bounds of a long IN list, but with each range of an OR.
# More ranges could take the generated scan loop past the 8,000 bytes that the JVM compiles.
_MAX_RANGE_COUNT = 32

# A range costs two comparisons per row, so a gap must exclude this fraction of the values.
_MIN_GAP_FRACTION = 1 / 256

# A row's transfer to Python costs about half of its shuffle, so the Bloom filter must drop half.
_MAX_KEY_DENSITY = 0.5

# 1582-10-15. Spark passes earlier dates to a scan in the Julian calendar, which lacks ten of them.
_FIRST_GREGORIAN_DAY = -141_427


def is_ordinal(key: JoinKey) -> bool:
    """Return whether both columns of `key` are integers, or both are dates."""
    return any(all(isinstance(c.data_type, kind) for c in key) for kind in (IntegralType, DateType))


def prefilter_rows(
    large: DataFrame, small: DataFrame, keys: list[JoinKey], null_safe: bool, is_broadcast: bool
) -> DataFrame:
    """Return the rows of `large` that may match. `small` must have the same rows in every job."""
    ordinal_keys = {f"key{i}": key for i, key in enumerate(keys) if is_ordinal(key)}
    values = small.select(
        sf.xxhash64(*(key.small.expression for key in keys)).alias("hash"),
        *(_make_ordinal(key.small).alias(name) for name, key in ordinal_keys.items()),
    )
    row_count, *bounds = values.select(
        sf.count("*"), *(sf.array(sf.min(name), sf.max(name)) for name in ordinal_keys)
    ).collect()[0]
    if row_count == 0:
        return large.where("FALSE")
    is_collected = row_count * (1 + len(ordinal_keys)) <= _MAX_COLLECTED_VALUES
    table = values.toArrow() if is_collected else None

    key_density = 0.0
    for (name, key), (min_key, max_key) in zip(ordinal_keys.items(), bounds, strict=True):
        if min_key is None:
            predicate, key_density = sf.lit(False), 1.0
        elif key.small.data_type == DateType() and min_key < _FIRST_GREGORIAN_DAY:
            continue
        elif table is None:
            predicate = _make_range_predicate(key.large, [(min_key, max_key)])
        else:
            ordinals = np.sort(table[name].unique().drop_null())
            predicate, key_density = _make_predicate(large.sparkSession, key.large, ordinals)
        large = large.where(predicate | key.large.expression.isNull() if null_safe else predicate)
    # A broadcast join has no shuffle to save, and probes its table faster than Python gets a row.
    if is_broadcast or (len(keys) == 1 and key_density >= _MAX_KEY_DENSITY):
        return large

    if table is None:
        bloom_filter = build_filter(values, "hash", _FPR)
    else:
        bloom_filter = bloomline.Filter.for_fpr(row_count, _FPR)
        bloom_filter.add_batch(table["hash"])
    may_match = may_contain(bloom_filter, sf.xxhash64(*(key.large.expression for key in keys)))
    for key in keys:
        # A malformed string goes on to the join, which raises for it in ANSI mode.
        if (
            isinstance(key.large.data_type, StringType)
            and key.small.data_type != key.large.data_type
        ):
            may_match |= key.large.expression.isNull()
    return large.where(may_match)


def _make_ordinal(key: Operand) -> Column:
    """Return the key as an int64: the integer, or the date's days since 1970."""
    column = make_column(key.name)
    return (sf.unix_date(column) if key.data_type == DateType() else column).cast("bigint")


def _make_predicate(
    session: SparkSession, key: Operand, ordinals: NDArray[np.int64]
) -> tuple[Column, float]:
    """Return a predicate that accepts the sorted, distinct `ordinals`, and their density in it."""
    gaps = np.diff(ordinals.view(np.uint64)) - np.uint64(1)
    value_count = span = int(ordinals[-1]) - int(ordinals[0]) + 1
    splits = []
    for index in np.argsort(gaps)[::-1][: _MAX_RANGE_COUNT - 1]:
        if gaps[index] >= value_count * _MIN_GAP_FRACTION:
            value_count -= int(gaps[index])
            splits.append(index + 1)
    runs = np.split(ordinals, sorted(splits))
    in_ranges = _make_range_predicate(key, [(run[0], run[-1]) for run in runs])
    if len(ordinals) < value_count and len(ordinals) <= _MAX_IN_LIST_SIZE:
        in_list = ", ".join(_format_literal(key, ordinal) for ordinal in ordinals)
        return in_ranges & sf.expr(f"{quote_name(key.name)} IN ({in_list})"), 1.0
    if len(ordinals) < value_count and span <= _MAX_BITMAP_BITS:
        return in_ranges & _make_bitmap_predicate(session, key, ordinals), 1.0
    return in_ranges, len(ordinals) / value_count


def _make_range_predicate(key: Operand, ranges: list[tuple[int, int]]) -> Column:
    # SQL is parsed in one call to the JVM, where each Column operator takes several.
    name = quote_name(key.name)
    bounds = ((_format_literal(key, first), _format_literal(key, last)) for first, last in ranges)
    return sf.expr(" OR ".join(f"{name} >= {low} AND {name} <= {high}" for low, high in bounds))


def _make_bitmap_predicate(
    session: SparkSession, key: Operand, ordinals: NDArray[np.int64]
) -> Column:
    first_word, last_word = int(ordinals[0]) >> 6, int(ordinals[-1]) >> 6
    bits = np.zeros((last_word - first_word + 1) * 64, np.bool)
    bits[ordinals - first_word * 64] = True
    words = np.packbits(bits, bitorder="little").view("<i8")
    # As a literal, the bitmap would be printed in every description of the plan.
    bitmap = session.createDataFrame(pa.table({"words": [words]})).scalar()
    ordinal = _make_ordinal(key)
    word = sf.get(bitmap, (sf.shiftright(ordinal, 6) - first_word).try_cast("int"))
    return sf.getbit(word, ordinal.bitwiseAND(63).cast("int")) == 1


def _format_literal(key: Operand, ordinal: int) -> str:
    return f"date_from_unix_date({ordinal})" if key.data_type == DateType() else f"{ordinal}L"

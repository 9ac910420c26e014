"""Builds a filter from a DataFrame of unknown size.

Each partition sends a stored builder for each shard to that shard's task, which merges them and
builds the filter. The builders hold hashes, so the traffic is 8 bytes per key.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Unpack

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sf
from pyspark.sql.types import AtomicType, NullType, StructField, VariantType

import bloomline
from bloomline.spark._columns import has_collation, make_column, parse_column_names
from bloomline.spark._sharded import MAX_SHARD_COUNT, ShardedFilter, group_by_shard

# At 1% FPR a shard of this size has 13 million keys, and its task holds 24 bytes for each.
DEFAULT_MAX_SHARD_BYTES = 16 << 20

# A shard is one value, and Spark limits values to 2 GiB and a job's results to 1 GiB by default.
_SHARD_BYTES_LIMIT = 512 << 20

# A partition's task sends its builders on, and clears them, when they take this much memory.
_MAX_BUFFERED_BYTES = 64 << 20

# Covers four standard errors of approx_count_distinct, and the rounding of a filter's size.
_SIZE_MARGIN = 1.25

_SHARD_SCHEMA = "shard int, payload binary"


def build_filter(
    frame: DataFrame,
    column_names: str | Sequence[str],
    fpr: float = 0.01,
    *,
    max_shard_bytes: int = DEFAULT_MAX_SHARD_BYTES,
    **options: Unpack[bloomline.Options],
) -> bloomline.Filter | ShardedFilter:
    """Return a filter of the keys in the columns `column_names` of `frame`.

    The key of a row is its value, or the tuple of its values for several columns. The result equals
    that of a `FilterBuilder(fpr, **options)` in one process, or is a `ShardedFilter` if that would
    be near or above `max_shard_bytes`. `frame` is read twice: to count its keys, and to hash them.

    Raises TypeError for a column with a collation or a nested type.
    """
    names = parse_column_names(column_names, "build_filter", "column_names")
    # Columns are renamed, because one may be listed twice.
    keys = frame.select([make_column(name).alias(f"key{i}") for i, name in enumerate(names)])
    for name, field in zip(names, keys.schema.fields, strict=True):
        _validate_key_type(name, field)
    empty_builder = bloomline.FilterBuilder(fpr, **options)
    shard_count = _choose_shard_count(keys, fpr, max_shard_bytes, options)

    parts = keys.mapInArrow(partial(_split_partition, shard_count, empty_builder), _SHARD_SCHEMA)
    stored_shards = parts.repartitionById(shard_count, "shard").mapInArrow(
        partial(_build_shards, empty_builder), _SHARD_SCHEMA
    )
    if shard_count > 1:
        # toLocalIterator runs one partition at a time. The shuffle builds all shards in parallel.
        stored_shards = stored_shards.repartitionById(shard_count, "shard")
    shards = [empty_builder.build_filter() for _ in range(shard_count)]
    for row in stored_shards.toLocalIterator(prefetchPartitions=True):
        shards[row.shard] = bloomline.Filter.deserialize(row.payload)
    return shards[0] if shard_count == 1 else ShardedFilter(shards)


def _validate_key_type(name: str, field: StructField) -> None:
    data_type = field.dataType
    description = f"build_filter: column {name!r} has the type {data_type.simpleString()}"
    if not isinstance(data_type, AtomicType | NullType) or isinstance(data_type, VariantType):
        raise TypeError(f"{description}, but a key must be a number, string, binary or time")
    if has_collation(data_type.simpleString()):
        raise TypeError(
            f"{description}, but filters compare strings by their bytes; normalize the column, "
            "and collate it as UTF8_BINARY"
        )


def _choose_shard_count(
    keys: DataFrame, fpr: float, max_shard_bytes: int, options: bloomline.Options
) -> int:
    if not 1 << 10 <= max_shard_bytes <= _SHARD_BYTES_LIMIT:
        raise ValueError(f"max_shard_bytes must be from 1 KiB to 512 MiB, got {max_shard_bytes}")
    sample_count = 1_000_000
    sample_shape = bloomline.Filter.shape_for_fpr(sample_count, fpr, **options)
    key_count = keys.select(sf.approx_count_distinct(sf.xxhash64(*keys.columns))).collect()[0][0]
    size_bytes = _SIZE_MARGIN * sample_shape.size_bytes * key_count / sample_count
    shard_count = max(1, math.ceil(size_bytes / max_shard_bytes))
    if shard_count > MAX_SHARD_COUNT:
        raise ValueError(
            f"max_shard_bytes {max_shard_bytes} needs {shard_count} shards for {key_count} keys, "
            f"but the limit is {MAX_SHARD_COUNT}"
        )
    return shard_count


def _make_shard_batch(shard: int, payload: bytes) -> pa.RecordBatch:
    columns = [pa.array([shard], pa.int32()), pa.array([payload], pa.binary())]
    return pa.record_batch(columns, names=["shard", "payload"])


def _split_partition(
    shard_count: int, empty_builder: bloomline.FilterBuilder, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """Yield stored builders of the keys in `batches`, each for one shard."""
    builders: defaultdict[int, bloomline.FilterBuilder] = defaultdict(empty_builder.copy)
    normalization = empty_builder.get_key_normalization()
    # An integer key may equal NULL_HASH, so a pass-all filter finds the rows that are not null. It
    # also applies the key kind.
    pass_all_builder = empty_builder.copy()
    pass_all_builder.give_up()
    pass_all_filter = pass_all_builder.build_runtime_filter()

    def flush_builders() -> Iterator[pa.RecordBatch]:
        while builders:
            shard, builder = builders.popitem()
            yield _make_shard_batch(shard, builder.serialize())

    for batch in batches:
        is_key = pass_all_filter.check_batch(batch)
        hashes = bloomline.hash_batch(batch, key_normalization=normalization)[is_key]
        for shard, rows in group_by_shard(hashes, shard_count):
            builders[shard].add_batch(bloomline.Hashes(hashes[rows]))
        if sum(builder.get_memory_bytes() for builder in builders.values()) >= _MAX_BUFFERED_BYTES:
            yield from flush_builders()
    yield from flush_builders()


def _build_shards(
    empty_builder: bloomline.FilterBuilder, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """Yield the stored filter of each shard that has builders in `batches`."""
    builders: defaultdict[int, bloomline.FilterBuilder] = defaultdict(empty_builder.copy)
    for batch in batches:
        for shard, payload in zip(batch["shard"].to_pylist(), batch["payload"], strict=True):
            builders[shard].merge(bloomline.FilterBuilder.deserialize(payload.as_buffer()))
    for shard, builder in builders.items():
        yield _make_shard_batch(shard, builder.build_filter().serialize())

"""Builds a filter from a DataFrame, and checks the rows of a DataFrame against a filter."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Unpack

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sf
from pyspark.sql.types import AtomicType, NullType, StructField, VariantType
from pyspark.sql.utils import is_remote

import bloomline
from bloomline import CountingFilter, Filter, RuntimeFilter, ScalableFilter
from bloomline.spark._columns import has_collation, make_column, parse_column_names


def build_filter(
    frame: DataFrame,
    column_names: str | Sequence[str],
    fpr: float = 0.01,
    **options: Unpack[bloomline.Options],
) -> Filter:
    """Return `Filter.for_fpr(n, fpr, **options)` with the n distinct keys of `frame` added.

    The key of a row is its value in `column_names`, or the tuple of its values for several columns.
    `frame` is read once. Raises TypeError for a column with a collation or a nested type.
    """
    names = parse_column_names(column_names, "build_filter", "column_names")
    # Columns are renamed, because one may be listed twice.
    keys = frame.select([make_column(name).alias(f"key{i}") for i, name in enumerate(names)])
    for name, field in zip(names, keys.schema.fields, strict=True):
        _validate_key_type(name, field)
    # An integer key may equal NULL_HASH, so a pass-all filter finds the rows that are not null. It
    # also applies the key kind.
    builder = bloomline.FilterBuilder(fpr, **options)
    builder.give_up()
    pass_all_filter = builder.build_runtime_filter()

    def hash_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            hashes = bloomline.hash_batch(batch, key_normalization=options.get("key_normalization"))
            yield pa.record_batch(
                {"hashes": [hashes[pass_all_filter.check_batch(batch)].tobytes()]}
            )

    # The checkpoint hashes all partitions in parallel, where toLocalIterator runs one at a time.
    chunks = keys.distinct().mapInArrow(hash_batches, "hashes binary").localCheckpoint()
    byte_count = chunks.select(sf.sum(sf.length("hashes"))).collect()[0][0] or 0
    result = Filter.for_fpr(byte_count // 8, fpr, **options)
    for chunk in chunks.toLocalIterator(prefetchPartitions=True):
        result.add_batch(bloomline.Hashes(np.frombuffer(chunk.hashes, np.uint64)))
    return result


def may_contain(
    filter: Filter | CountingFilter | ScalableFilter | RuntimeFilter, *columns: str | Column
) -> Column:
    """Return a boolean Column that is false only where the key in `columns` is not in `filter`.

    The key is that of `build_filter`, and a null key gives false. Strings are compared by their
    bytes, whatever their collation. Later changes to `filter` do not affect the result.
    """
    if not hasattr(filter, "check_batch"):
        raise TypeError(f"may_contain: filter must be a filter, got {type(filter).__name__}")
    if not columns:
        raise ValueError("may_contain: columns must have at least one column, got none")
    if not all(isinstance(column, str | Column) for column in columns):
        raise TypeError(f"may_contain: columns must each be a name or a Column, got {columns!r}")
    # A worker loads a broadcast once, and a closure for each task. Spark Connect has no broadcasts.
    context = None if is_remote() else SparkSession.active().sparkContext
    holder = context.broadcast(filter) if context else SimpleNamespace(value=copy.deepcopy(filter))

    def check_keys(*arrays: pa.Array) -> pa.Array:
        keys = pa.table({str(i): array for i, array in enumerate(arrays)})
        return pa.array(holder.value.check_batch(keys))

    # A pandas UDF would convert integers with nulls to floats. The stubs omit this public function.
    udf = sf.arrow_udf(check_keys, "boolean")  # type: ignore[attr-defined]
    result: Column = udf(*(make_column(c) if isinstance(c, str) else c for c in columns))
    return result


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

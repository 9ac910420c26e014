"""Skips the row groups of a Parquet file by the file's own Bloom filters. It needs pyarrow."""

import json
import os
import warnings
from typing import BinaryIO

import pyarrow.parquet as pq

from bloomline._batches import ArrowValues, NumpyValues, SeparateColumns, prepare_batch
from bloomline._native import ParquetPredicate, get_parquet_stored_size
from bloomline._types import Batch, Hashes

__all__ = ["select_row_groups"]

_TIME_UNITS = {"milliseconds": "ms", "microseconds": "us", "nanoseconds": "ns"}

# Spark sets this in the footer if it converted dates and timestamps to the Julian calendar.
_LEGACY_CALENDAR_KEY = b"org.apache.spark.legacyDateTime"

# A filter's header usually has at most 19 bytes.
_HEADER_READ_BYTES = 4096

# A 12-byte nonce and a 16-byte GCM tag.
_FOOTER_SIGNATURE_BYTES = 28


def select_row_groups(
    path: str | os.PathLike[str] | BinaryIO, column_name: str, values: Batch
) -> list[int]:
    """Return the ascending indices of the row groups where `column_name IN values` may hold.

    `path` is a path, or a seekable binary file. Only the footer and the column's filters are read.
    `column_name` is the dotted path of a leaf column. `values` are compared by value, so a Decimal
    matches at any scale and a datetime in any unit. A UUID may be text. A null matches nothing.

    A row group without a filter is always selected. So is one whose filter is unreadable, with a
    RuntimeWarning. Raises KeyError for an unknown column, and ValueError for values of another
    category than the column's, such as a str for a timestamp.
    """
    if isinstance(path, str | bytes | os.PathLike):
        with open(path, "rb") as file:
            return select_row_groups(file, column_name, values)

    metadata = pq.read_metadata(path)
    column_index = _find_column(metadata.schema, column_name)
    predicate = _make_predicate(metadata, column_index, values)
    row_groups = range(metadata.num_row_groups)
    if predicate.always_matches():
        return list(row_groups)
    # pyarrow aborts the process if it is asked for the metadata of an encrypted column.
    if _has_footer_signature(path, metadata):
        _warn("every row group is selected, because the file is encrypted")
        return list(row_groups)

    file_size = path.seek(0, os.SEEK_END)
    selected = []
    for row_group in row_groups:
        try:
            stored = _read_filter(
                path, file_size, metadata.row_group(row_group).column(column_index)
            )
            if stored is not None and not predicate.check_stored_filter(stored):
                continue
        except ValueError as error:
            _warn(
                f"row group {row_group} is selected, because the filter of column "
                f"{column_name!r} is unreadable: {error}"
            )
        selected.append(row_group)
    return selected


def _warn(message: str) -> None:
    warnings.warn(f"select_row_groups: {message}", RuntimeWarning, stacklevel=3)


def _has_footer_signature(file: BinaryIO, metadata: pq.FileMetaData) -> bool:
    """Return whether `file` is encrypted, with a plaintext footer. Only those are signed."""
    file.seek(-8, os.SEEK_END)
    footer_length = int.from_bytes(file.read(4), "little")
    return bool(footer_length == metadata.serialized_size + _FOOTER_SIGNATURE_BYTES)


def _find_column(schema: pq.ParquetSchema, column_name: str) -> int:
    paths = [schema.column(index).path for index in range(len(schema))]
    if paths.count(column_name) != 1:
        raise KeyError(
            f"select_row_groups: column_name must match exactly one of {paths}, got {column_name!r}"
        )
    return paths.index(column_name)


def _make_predicate(
    metadata: pq.FileMetaData, column_index: int, values: Batch
) -> ParquetPredicate:
    column = metadata.schema.column(column_index)
    # Arrow has already translated a legacy converted type to its logical type.
    has_parameters = column.logical_type.type in ("INT", "DECIMAL", "TIME", "TIMESTAMP")
    parameters = json.loads(column.logical_type.to_json()) if has_parameters else {}
    predicate = ParquetPredicate(
        column.physical_type,
        column.length if column.physical_type == "FIXED_LEN_BYTE_ARRAY" else 0,
        column.logical_type.type,
        parameters.get("isSigned", True),
        parameters.get("scale", 0),
        _TIME_UNITS[parameters.get("timeUnit", "microseconds")],
        _LEGACY_CALENDAR_KEY in (metadata.metadata or {}),
    )

    if isinstance(values, Hashes):
        raise TypeError("select_row_groups: values must not be Hashes: Parquet has its own hash")
    prepared = prepare_batch(values, "select_row_groups")
    try:
        if isinstance(prepared, ArrowValues | NumpyValues | SeparateColumns):
            predicate.add_array(values)
        else:
            for value in prepared:
                predicate.add_value(value)
    except ValueError as error:
        raise ValueError(f"select_row_groups: column {column.path!r}: {error}") from error
    return predicate


def _read_filter(file: BinaryIO, file_size: int, chunk: pq.ColumnChunkMetaData) -> bytes | None:
    """Return the stored filter of `chunk`, or None if `file` has none for it."""
    offset, length = chunk.bloom_filter_offset, chunk.bloom_filter_length
    # In a summary file, such as _metadata, the offset refers to the file at file_path.
    if offset is None or chunk.file_path:
        return None

    def read_range(size: int) -> bytes:
        if not 0 <= offset <= offset + size <= file_size:
            raise ValueError(f"{size} bytes at offset {offset} exceed the file size {file_size}")
        file.seek(offset)
        return file.read(size)

    # Footers from before format version 2.10 have no length, so the filter's header gives it.
    if length is None:
        length = get_parquet_stored_size(read_range(min(_HEADER_READ_BYTES, file_size - offset)))
    return read_range(length)

"""Selects the row groups of one Parquet file, by statistics and then by Bloom filters."""

import re
import struct
import warnings
from collections.abc import Sequence
from itertools import islice
from typing import Any, TypeAlias

import pyarrow.parquet as pq

from bloomline._native import ParquetPredicate, get_parquet_stored_size
from bloomline._types import Batch
from bloomline.parquet._ranges import RangeReader
from bloomline.parquet._values import ColumnType, make_predicate, materialize_values

# The indices of consecutive values of a predicate: the first, and one past the last.
_Candidates: TypeAlias = tuple[int, int]

# A row group, the offset and length of its filter, and the values that its statistics allow.
_FilterCheck: TypeAlias = tuple[int, int, int, _Candidates]

# pyarrow returns the statistics of these types as numbers, and the others in their plain encoding.
_PLAIN_ENCODERS = {
    name: struct.Struct(code).pack
    for name, code in {"INT32": "<i", "INT64": "<q", "FLOAT": "<f", "DOUBLE": "<d"}.items()
}

# With more values within a row group's bounds, one read of the whole filter is cheaper.
_MAX_BLOCK_READ_COUNT = 16

# A filter's header usually has at most 19 bytes.
_HEADER_READ_BYTES = 256

# A 12-byte nonce and a 16-byte GCM tag.
_FOOTER_SIGNATURE_BYTES = 28

# Spark sets this in the footer if it converted dates and timestamps to the Julian calendar.
_LEGACY_CALENDAR_KEY = b"org.apache.spark.legacyDateTime"

# parquet-mr before 1.10 and Arrow before 4 compared the bytes of decimals as signed.
_MISORDERING_WRITERS = re.compile(r"parquet-cpp version|parquet-mr(?! version (1\.\d\d|[2-9]))")

# Other writers may truncate the bounds of fixed-length strings, on which pyarrow aborts.
_NON_TRUNCATING_WRITERS = re.compile(r"parquet-cpp|DuckDB")


class RowGroupSelector:
    """Applies `column_name IN values` to any number of files, from any number of threads."""

    def __init__(self, call: str, column_name: str, values: Batch) -> None:
        if not isinstance(column_name, str):
            raise TypeError(f"{call}: column_name must be one str, got {column_name!r}")
        self.call = call
        self.column_name = column_name
        self._values = materialize_values(values, call)
        self._predicates: dict[ColumnType, ParquetPredicate] = {}
        self._last_column: tuple[Any, int, ColumnType] | None = None
        self._warnings: list[str] = []

    def add_warning(self, message: str) -> None:
        self._warnings.append(f"{self.call}: {message}")

    def emit_warnings(self) -> None:
        """Warn at the caller of the public function, which a worker thread cannot do."""
        for message in self._warnings:
            warnings.warn(message, RuntimeWarning, stacklevel=3)

    def bind_column(self, metadata: pq.FileMetaData) -> tuple[int, ColumnType, ParquetPredicate]:
        """Return the index of the column in `metadata`, its type, and the predicate for that."""
        schema, last_column = metadata.schema, self._last_column
        if last_column is None or not schema.equals(last_column[0]):
            paths = [schema.column(index).path for index in range(len(schema))]
            if paths.count(self.column_name) != 1:
                raise KeyError(
                    f"{self.call}: column_name must match exactly one of {paths}, "
                    f"got {self.column_name!r}"
                )
            index = paths.index(self.column_name)
            last_column = schema, index, ColumnType.from_column(schema.column(index))
            self._last_column = last_column
        _, index, column_type = last_column
        has_dates = column_type.logical_type in ("DATE", "TIMESTAMP")
        if has_dates and _LEGACY_CALENDAR_KEY in (metadata.metadata or {}):
            column_type = column_type._replace(has_legacy_calendar=True)

        if column_type not in self._predicates:
            try:
                self._predicates[column_type] = make_predicate(self._values, column_type)
            except (TypeError, ValueError) as error:
                reason = str(error).removeprefix("select_row_groups: ")
                error_type = TypeError if isinstance(error, TypeError) else ValueError
                raise error_type(f"{self.call}: column {self.column_name!r}: {reason}") from error
        return index, column_type, self._predicates[column_type]

    def select(
        self, metadata: pq.FileMetaData, row_groups: Sequence[int], reader: RangeReader
    ) -> list[int]:
        """Return those of `row_groups` that may hold a value, in ascending order."""
        column_index, column_type, predicate = self.bind_column(metadata)
        if predicate.always_matches():
            return sorted(row_groups)
        file_size = reader.file.size()
        # pyarrow aborts the process if it is asked for the metadata of an encrypted column.
        if _is_encrypted(metadata, reader.read_range(file_size - 8, file_size)):
            self.add_warning(f"every row group of {reader.path} is kept, because it is encrypted")
            return sorted(row_groups)

        has_reliable_statistics = _has_reliable_statistics(metadata, column_type)
        candidates = 0, len(predicate)
        selected, filters = [], []
        for row_group in row_groups:
            chunk = metadata.row_group(row_group).column(column_index)
            if has_reliable_statistics:
                candidates = _find_candidates(predicate, column_type, chunk)
            if candidates[0] == candidates[1]:
                continue
            start = chunk.bloom_filter_offset
            # In a summary file, such as _metadata, the offset refers to the file at file_path.
            if start is None or not reader.path.endswith(chunk.file_path):
                selected.append(row_group)
            else:
                filters.append((row_group, start, chunk.bloom_filter_length, candidates))

        # Footers from before format version 2.10 have no length, so the filter's header gives it.
        headers = reader.read_ranges(
            (start, min(start + _HEADER_READ_BYTES, file_size))
            for _, start, length, _ in filters
            if length is None and 0 <= start < file_size
        )
        checks: list[_FilterCheck] = []
        for row_group, start, length, candidates in filters:
            try:
                if length is None and 0 <= start < file_size:
                    length = get_parquet_stored_size(next(headers))
                if not length or not 0 <= start < start + length <= file_size:
                    raise ValueError(
                        f"{length} bytes at offset {start} exceed the size {file_size}"
                    )
            except ValueError as error:
                self._report_filter(reader, row_group, error)
                selected.append(row_group)
            else:
                checks.append((row_group, start, length, candidates))
        return sorted(selected + self._check_filters(checks, predicate, reader))

    def _check_filters(
        self, checks: list[_FilterCheck], predicate: ParquetPredicate, reader: RangeReader
    ) -> list[int]:
        block_ranges = [
            predicate.locate_blocks((first, end), length)
            if end - first <= _MAX_BLOCK_READ_COUNT
            else []
            for _, _, length, (first, end) in checks
        ]
        # All ranges are requested together, so that a file costs one round trip.
        contents = reader.read_ranges(
            (start + first, start + end)
            for (_, start, length, _), ranges in zip(checks, block_ranges, strict=True)
            for first, end in ranges or [(0, length)]
        )
        selected = []
        for (row_group, start, length, candidates), ranges in zip(
            checks, block_ranges, strict=True
        ):
            stored = b"".join(islice(contents, len(ranges) or 1))
            may_match = predicate.check_blocks(candidates, length, stored) if ranges else None
            if may_match is None:  # The filter is read whole, or has a non-canonical header.
                try:
                    stored = reader.read_range(start, start + length) if ranges else stored
                    may_match = predicate.check_filter(candidates, stored)
                except ValueError as error:
                    self._report_filter(reader, row_group, error)
                    may_match = True
            if may_match:
                selected.append(row_group)
        return selected

    def _report_filter(self, reader: RangeReader, row_group: int, error: ValueError) -> None:
        self.add_warning(
            f"row group {row_group} of {reader.path} is kept, because the filter of column "
            f"{self.column_name!r} is unreadable: {error}"
        )


def _find_candidates(
    predicate: ParquetPredicate, column_type: ColumnType, chunk: pq.ColumnChunkMetaData
) -> _Candidates:
    """Return the values of `predicate` that the statistics of `chunk` allow."""
    statistics = chunk.statistics
    if statistics is None:
        return 0, len(predicate)
    if not statistics.has_min_max:
        return 0, 0 if statistics.null_count == chunk.num_values else len(predicate)
    encode = _PLAIN_ENCODERS.get(column_type.physical_type, bytes)
    return predicate.find_candidates(encode(statistics.min_raw), encode(statistics.max_raw))


def _is_encrypted(metadata: pq.FileMetaData, trailer: bytes) -> bool:
    """Return whether the footer is encrypted or signed, given the file's last eight bytes."""
    signed_size = metadata.serialized_size + _FOOTER_SIGNATURE_BYTES
    return trailer[4:] == b"PARE" or bool(int.from_bytes(trailer[:4], "little") == signed_size)


def _has_reliable_statistics(metadata: pq.FileMetaData, column_type: ColumnType) -> bool:
    """Cover the cases that pyarrow does not, which already hides statistics of unknown order."""
    if not column_type.type_length or column_type.logical_type == "FLOAT16":
        return column_type.physical_type != "INT96"
    if column_type.logical_type == "DECIMAL":
        return not _MISORDERING_WRITERS.match(metadata.created_by)
    return bool(_NON_TRUNCATING_WRITERS.match(metadata.created_by))

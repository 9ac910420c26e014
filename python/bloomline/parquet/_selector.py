"""Selects the row groups of one Parquet file, by statistics and then by Bloom filters."""

import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, TypeAlias

import pyarrow.parquet as pq

from bloomline._native import get_parquet_stored_size
from bloomline._types import Batch
from bloomline.parquet._blocks import BLOCK_BYTES, BlockProbe, compute_xxh64, make_block_probe
from bloomline.parquet._ranges import RangeReader
from bloomline.parquet._values import ColumnType, InList

# A row group, the start and end of its filter, and the probe unless the filter is read whole.
_FilterCheck: TypeAlias = tuple[int, int, int, BlockProbe | None]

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


class ColumnPredicate:
    """An IN list, converted for one column type."""

    def __init__(self, in_list: InList, column_type: ColumnType) -> None:
        self.column_type = column_type
        self.hashed = in_list.hash_values(column_type)
        # This covers a NaN, which statistics omit, and the types whose order is unreliable.
        self.always_matches = self.hashed.always_matches()
        self.stored_values = column_type.convert_values(
            [] if self.always_matches else in_list.exact_values
        )
        self._probes: dict[tuple[range, int], BlockProbe | None] = {}

    def find_candidates(self, chunk: pq.ColumnChunkMetaData) -> range:
        """Return the indices of the `stored_values` that the statistics of `chunk` allow."""
        values, statistics = self.stored_values, chunk.statistics
        if statistics is None:
            return range(len(values))
        if not statistics.has_min_max:
            return range(0 if statistics.null_count == chunk.num_values else len(values))
        lower = self.column_type.decode_statistic(statistics.min_raw)
        upper = self.column_type.decode_statistic(statistics.max_raw)
        if not lower <= upper:  # A NaN, or corrupt bounds.
            return range(len(values))
        # A writer that truncates the maximum should increment it, but a prefix is accepted too.
        key = (lambda value: value[: len(upper)]) if isinstance(upper, bytes) else None
        return range(bisect_left(values, lower), bisect_right(values, upper, key=key))

    def get_block_probe(self, candidates: range, stored_size: int) -> BlockProbe | None:
        """Return the probe for `candidates`, or None if the whole filter is to be read."""
        if len(candidates) > _MAX_BLOCK_READ_COUNT:
            return None
        if (candidates, stored_size) not in self._probes:
            hashes = [
                compute_xxh64(plain)
                for index in candidates
                for plain in self.column_type.encode_plain(self.stored_values[index])
            ]
            self._probes[candidates, stored_size] = make_block_probe(hashes, stored_size)
        return self._probes[candidates, stored_size]


class RowGroupSelector:
    """Applies `column_name IN values` to any number of files, from any number of threads."""

    def __init__(self, call: str, column_name: str, values: Batch) -> None:
        self.call = call
        self.column_name = column_name
        self._in_list = InList(values, call)
        self._predicates: dict[ColumnType, ColumnPredicate] = {}
        self._last_column: tuple[Any, int, ColumnType] | None = None
        self._warnings: list[str] = []

    def add_warning(self, message: str) -> None:
        self._warnings.append(f"{self.call}: {message}")

    def emit_warnings(self) -> None:
        """Warn at the caller of the public function, which a worker thread cannot do."""
        for message in self._warnings:
            warnings.warn(message, RuntimeWarning, stacklevel=3)

    def bind_column(self, metadata: pq.FileMetaData) -> tuple[int, ColumnPredicate]:
        """Return the index of the column in `metadata`, and the predicate for its type."""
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
                self._predicates[column_type] = ColumnPredicate(self._in_list, column_type)
            except (TypeError, ValueError) as error:
                reason = str(error).removeprefix("select_row_groups: ")
                error_type = TypeError if isinstance(error, TypeError) else ValueError
                raise error_type(f"{self.call}: column {self.column_name!r}: {reason}") from error
        return index, self._predicates[column_type]

    def select(
        self, metadata: pq.FileMetaData, row_groups: Sequence[int], reader: RangeReader
    ) -> list[int]:
        """Return those of `row_groups` that may hold a value, in ascending order."""
        column_index, predicate = self.bind_column(metadata)
        if predicate.always_matches:
            return sorted(row_groups)
        file_size = reader.file.size()
        # pyarrow aborts the process if it is asked for the metadata of an encrypted column.
        if _is_encrypted(metadata, reader.read_range(file_size - 8, file_size)):
            self.add_warning(f"every row group of {reader.path} is kept, because it is encrypted")
            return sorted(row_groups)

        has_reliable_statistics = _has_reliable_statistics(metadata, predicate.column_type)
        candidates = range(len(predicate.stored_values))
        selected, filters = [], []
        for row_group in row_groups:
            chunk = metadata.row_group(row_group).column(column_index)
            if has_reliable_statistics:
                candidates = predicate.find_candidates(chunk)
            if not candidates:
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
                probe = predicate.get_block_probe(candidates, length)
                checks.append((row_group, start, start + length, probe))
        return sorted(selected + self._check_filters(checks, predicate, reader))

    def _check_filters(
        self, checks: list[_FilterCheck], predicate: ColumnPredicate, reader: RangeReader
    ) -> list[int]:
        # All ranges are requested together, so that a file costs one round trip.
        ranges = []
        for _, start, end, probe in checks:
            ranges.append((start, start + len(probe.header) if probe else end))
            for offset in probe.offsets if probe else ():
                ranges.append((start + offset, start + offset + BLOCK_BYTES))
        contents = reader.read_ranges(ranges)

        selected = []
        for row_group, start, end, probe in checks:
            stored = next(contents)
            if probe:
                may_match = False
                for mask in probe.masks:
                    may_match |= int.from_bytes(next(contents), "little") & mask == mask
            if not probe or stored != probe.header:
                try:
                    stored = reader.read_range(start, end) if probe else stored
                    may_match = predicate.hashed.check_stored_filter(stored)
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

"""Converts an IN list for the type of a Parquet column, which may differ between files."""

import json
import math
from typing import Any, NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

from bloomline._batches import ArrowValues, NumpyValues, SeparateColumns, prepare_batch
from bloomline._native import ParquetPredicate
from bloomline._types import Batch, Hashes

_PARQUET_UNITS = {"milliseconds": "ms", "microseconds": "us", "nanoseconds": "ns"}


class ColumnType(NamedTuple):
    """The arguments of ParquetPredicate."""

    physical_type: str
    type_length: int
    logical_type: str
    is_signed: bool
    scale: int
    unit: str
    has_legacy_calendar: bool = False

    @classmethod
    def from_column(cls, column: pq.ColumnSchema) -> Self:
        # Arrow has already translated a legacy converted type to its logical type.
        logical_type = column.logical_type
        has_parameters = logical_type.type in ("INT", "DECIMAL", "TIME", "TIMESTAMP")
        parameters = json.loads(logical_type.to_json()) if has_parameters else {}
        return cls(
            column.physical_type,
            column.length if column.physical_type == "FIXED_LEN_BYTE_ARRAY" else 0,
            logical_type.type,
            parameters.get("isSigned", True),
            parameters.get("scale", 0),
            _PARQUET_UNITS[parameters.get("timeUnit", "microseconds")],
        )


def materialize_values(values: Batch, call: str) -> Any:
    """Return `values` as a batch that can be read repeatedly, even if it was a stream."""
    if isinstance(values, Hashes):
        raise TypeError(f"{call}: values must not be Hashes: Parquet has its own hash")
    try:
        prepared = prepare_batch(values, call)
    except TypeError as error:
        raise TypeError(str(error).replace(": keys ", ": values ", 1)) from error
    if isinstance(prepared, ArrowValues):
        return pa.chunked_array(prepared.exporter)
    if isinstance(prepared, NumpyValues | SeparateColumns):
        return values
    # A database cursor returns each value as a row of one column.
    return [each[0] if isinstance(each, tuple) and len(each) == 1 else each for each in prepared]


def make_predicate(values: Any, column_type: ColumnType) -> ParquetPredicate:
    """Convert a result of `materialize_values`. Raises if a value is invalid for the column."""
    predicate = ParquetPredicate(*column_type)
    if isinstance(values, list):
        # pandas marks a missing string with NaN.
        has_strings = column_type.physical_type == "BYTE_ARRAY"
        for value in values:
            if not (has_strings and isinstance(value, float) and math.isnan(value)):
                predicate.add_value(value)
    else:
        predicate.add_array(values)
    predicate.sort_values()
    return predicate

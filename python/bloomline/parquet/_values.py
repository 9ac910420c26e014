"""Converts the values of an IN list to the form in which a Parquet column stores them.

The extension module validates the values and hashes them, but does not return their stored form,
which statistics and single blocks need. Where a conversion is in doubt, all candidates are kept.
"""

import contextlib
import json
import math
import struct
from collections.abc import Iterable
from datetime import date, time, timedelta
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bloomline._batches import ArrowValues, NumpyValues, SeparateColumns, prepare_batch
from bloomline._keys import ScaledInteger, TimeCount, convert_key
from bloomline._native import ParquetPredicate
from bloomline._types import Batch, Hashes

# A number, a time in nanoseconds, or a string.
ExactValue: TypeAlias = int | float | Fraction | bytes

_PARQUET_UNITS = {"milliseconds": "ms", "microseconds": "us", "nanoseconds": "ns"}
_NANOSECONDS = {"D": 86_400 * 10**9, "s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_FLOAT_FORMATS = {"FLOAT16": "<e", "FLOAT": "<f", "DOUBLE": "<d"}
_INTEGER_BYTES = {"INT32": 4, "INT64": 8}
_NUMPY_TYPES = pa.types.is_integer, pa.types.is_floating, pa.types.is_timestamp, pa.types.is_date
_UUID_BYTES = 16

# Beyond this power of ten, a number of 32 bytes overflows or underflows every column type.
_MAX_SCALE = 1000


class ColumnType(NamedTuple):
    """The arguments of ParquetPredicate, with the conversions that depend on them."""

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

    def convert_values(self, values: list[Any]) -> list[Any]:
        """Return the distinct stored values that may equal one of `values`, in ascending order."""
        stored: Iterable[Any]
        if float_format := self._get_float_format():
            stored = _round_numbers(values, float_format)
        elif self.physical_type in _INTEGER_BYTES or self.logical_type == "DECIMAL":
            unit = {"DATE": "D", "TIME": self.unit, "TIMESTAMP": self.unit}.get(self.logical_type)
            stored = _scale_numbers(values, 10**self.scale, _NANOSECONDS[unit or "ns"])
        else:
            stored = _pad_strings(values, self.type_length) if self.type_length else values
        return [value for value, _ in groupby(sorted(stored))]

    def decode_statistic(self, raw: Any) -> Any:
        """Return the stored value of `min_raw` or `max_raw`."""
        if not self.is_signed:
            return raw % (1 << 8 * _INTEGER_BYTES[self.physical_type])
        if self.type_length and self.logical_type == "DECIMAL":
            return int.from_bytes(raw, "big", signed=True)
        return struct.unpack("<e", raw)[0] if self.logical_type == "FLOAT16" else raw

    def encode_plain(self, stored: Any) -> list[bytes]:
        """Return the bytes that a writer hashes for `stored`: two forms for a float zero."""
        if float_format := self._get_float_format():
            return [struct.pack(float_format, each) for each in ([stored] if stored else [0, -0.0])]
        if isinstance(stored, bytes):
            return [stored]
        try:
            if self.type_length:
                return [stored.to_bytes(self.type_length, "big", signed=True)]
            size = _INTEGER_BYTES[self.physical_type]
            return [stored.to_bytes(size, "little", signed=self.is_signed)]
        except OverflowError:
            return []

    def _get_float_format(self) -> str | None:
        return _FLOAT_FORMATS.get(self.logical_type) or _FLOAT_FORMATS.get(self.physical_type)


class InList:
    """A batch of values that can be read again for each column type, even if it was a stream."""

    def __init__(self, values: Batch, call: str) -> None:
        if isinstance(values, Hashes):
            raise TypeError(f"{call}: values must not be Hashes: Parquet has its own hash")
        self._call = call
        self._batch: Any = values
        self._prepared = prepare_batch(values, call)
        if isinstance(self._prepared, ArrowValues):
            self._batch = pa.chunked_array(self._prepared.exporter)
        elif not isinstance(self._prepared, NumpyValues | SeparateColumns):
            self._batch = list(self._prepared)

    def hash_values(self, column_type: ColumnType) -> ParquetPredicate:
        """Return the predicate for whole filters. Raises if a value is invalid for the column."""
        predicate = ParquetPredicate(*column_type)
        if isinstance(self._batch, list):
            for value in self._batch:
                predicate.add_value(value)
        else:
            predicate.add_array(self._batch)
        return predicate

    @cached_property
    def exact_values(self) -> list[ExactValue]:
        """The values that are not null. `hash_values` must have accepted them."""
        values = self._prepared
        if isinstance(values, ArrowValues):
            values = _convert_arrow_column(self._batch, self._call)
        elif not isinstance(values, NumpyValues):
            values = self._batch
        if isinstance(values, NumpyValues):
            array = values.values if values.mask is None else values.values[~values.mask]
            if array.dtype.kind in "iuf":
                # Python's later sort is quick on sorted input.
                numbers: list[Any] = np.sort(array).tolist()
                scale = _NANOSECONDS[values.unit or "ns"]
                return numbers if scale == 1 else [count * scale for count in numbers]
            values = array.tolist()
        converted = (convert_exactly(value, self._call) for value in values)
        return [value for value in converted if value is not None]


def convert_exactly(value: Any, call: str) -> ExactValue | None:
    """Return the key `value` as an ExactValue, or None for a null."""
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, np.integer) and not isinstance(value, np.timedelta64):
        return int(value)
    if not isinstance(value, str | bytes):
        value = convert_key(value, call)
    if isinstance(value, date | time | timedelta):
        # The type of a subclass is inferred as that of its base class.
        value = convert_key(pa.scalar(value), call)

    if isinstance(value, TimeCount):
        return value[0] * _NANOSECONDS[value[1]]
    if isinstance(value, ScaledInteger):
        scale = max(-_MAX_SCALE, min(value[1], _MAX_SCALE))
        return int.from_bytes(value[0], "little", signed=True) / Fraction(10) ** scale
    exact: ExactValue | None = value.encode() if isinstance(value, str) else value
    return exact


def _convert_arrow_column(column: pa.ChunkedArray, call: str) -> Any:
    """Return `column` as NumpyValues, or as an iterable of keys."""
    if pa.types.is_struct(column.type):  # A table of one column.
        (column,) = column.flatten()
    value_type = column.type
    if any(has_type(value_type) for has_type in _NUMPY_TYPES):
        return prepare_batch(column.drop_null().to_numpy(), call)
    while pa.types.is_dictionary(value_type) or pa.types.is_run_end_encoded(value_type):
        value_type = value_type.value_type
    # Iteration yields scalars, which are slower than to_pylist() but keep nanoseconds.
    return column if pa.types.is_temporal(value_type) else column.to_pylist()


def _scale_numbers(values: list[Any], multiplier: int, divisor: int) -> Iterable[int]:
    """Yield each value * multiplier / divisor that is an integer."""
    if multiplier == divisor and set(map(type, values)) == {int}:
        yield from values
        return
    for value in values:
        if not isinstance(value, float):
            numbers = [value]
        elif math.isfinite(value):
            # The double 19.99 also equals the decimal 19.99.
            numbers = [Fraction(value), Fraction(repr(float(value)))]
        else:
            continue
        for number in numbers:
            quotient, remainder = divmod(number * multiplier, divisor)
            if not remainder:
                yield quotient


def _round_numbers(values: list[Any], float_format: str) -> list[float]:
    doubles = []
    for value in values:
        try:
            double = float(value)
        except OverflowError:
            double = math.inf if value > 0 else -math.inf
        doubles.append(double)
        # Rounding twice can differ from rounding once, but then a neighbor gives that result.
        if double != value and float_format != "<d":
            doubles += math.nextafter(double, -math.inf), math.nextafter(double, math.inf)
    with np.errstate(over="ignore", under="ignore"):
        rounded: list[float] = np.array(doubles).astype(float_format).tolist()
    return rounded


def _pad_strings(values: list[bytes], length: int) -> Iterable[bytes]:
    """Undo what sources do to fixed-length strings: strip zero bytes, or print a UUID."""
    for value in values:
        if len(value) <= length:
            yield bytes(value).ljust(length, b"\0")
        elif length == _UUID_BYTES:
            with contextlib.suppress(ValueError):
                yield bytes.fromhex(value.translate(None, b"-{}").decode())

"""Converts the less common keys to forms that the extension module reads."""

import math
import sys
from datetime import date, time, timedelta
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

# The library's units are D, s, ms, us and ns. These are the others of NumPy.
_UNIT_REPLACEMENTS = {
    **dict.fromkeys(["Y", "M", "W", "generic"], "D"),
    **dict.fromkeys(["h", "m"], "s"),
    **dict.fromkeys(["ps", "fs", "as"], "ns"),
}

# Hashing a longer number can take quadratic time. The longest longdouble has 11,514 digits.
_MAX_DIGIT_COUNT = 20_000
_INTEGER_LIMIT = 10**_MAX_DIGIT_COUNT

_EXACT_CONTEXT = Context(prec=MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX, clamp=0)


class ScaledInteger(tuple[bytes, int]):
    """(unscaled, scale) for the number unscaled / 10**scale, in little-endian two's complement."""


class TimeCount(tuple[int, str]):
    """(count, unit) for a time, where `unit` is D, s, ms, us or ns."""


def convert_key(key: Any, call: str) -> object:
    """Return `key` as one of the records above, None, an int, float, str, bytes or time object."""
    if isinstance(key, Decimal):
        return _convert_decimal(key, call)
    if isinstance(key, UUID):
        return key.bytes
    if isinstance(key, int):
        if abs(key) >= _INTEGER_LIMIT:
            raise _make_digit_count_error(call)
        return _encode_number(key, 0)
    if isinstance(key, np.generic):
        return _convert_numpy_scalar(key, call)
    if isinstance(key, bytearray | memoryview):
        return bytes(key)
    if pandas := sys.modules.get("pandas"):
        if key is pandas.NA or key is pandas.NaT:
            return None
        if isinstance(key, pandas.Timestamp | pandas.Timedelta):
            return _convert_numpy_scalar(key.to_numpy(), call)
    if isinstance(key, date | time | timedelta):
        return key
    if (pyarrow := sys.modules.get("pyarrow")) and isinstance(key, pyarrow.Scalar):
        return _convert_arrow_scalar(key, pyarrow, call)
    if key is np.ma.masked:
        return None
    raise _make_type_error(key, call)


def normalize_time_unit(times: NDArray[Any], call: str) -> tuple[NDArray[Any], str]:
    """Return the datetime64 or timedelta64 array `times` in a unit of the library, and the unit."""
    unit, multiple = np.datetime_data(times.dtype)
    library_unit = _UNIT_REPLACEMENTS.get(unit, unit)
    if library_unit == unit and multiple == 1:
        return times, unit
    converted = times.astype(f"{times.dtype.kind}8[{library_unit}]")
    # Durations in months, years or no unit have no length in days.
    has_no_length = times.dtype.kind == "m" and unit in ("Y", "M", "generic")
    is_changed = (converted.astype(times.dtype) != times) | has_no_length
    if np.any(is_changed & ~np.isnat(times)):
        raise ValueError(
            f"{call}: keys of dtype {times.dtype} cannot be converted exactly to {converted.dtype}"
        )
    return converted, library_unit


def _make_type_error(key: object, call: str) -> TypeError:
    return TypeError(
        f"{call}: a key must be a number, str, bytes, date, time, datetime, timedelta, UUID, None "
        f"or a flat tuple of these, got {type(key).__name__}"
    )


def _make_digit_count_error(call: str) -> OverflowError:
    return OverflowError(f"{call}: a number must have at most {_MAX_DIGIT_COUNT} digits")


def _encode_number(unscaled: int, scale: int) -> ScaledInteger:
    byte_count = unscaled.bit_length() // 8 + 1
    return ScaledInteger((unscaled.to_bytes(byte_count, "little", signed=True), scale))


def _convert_decimal(key: Decimal, call: str) -> object:
    _, digits, exponent = key.as_tuple()
    if not isinstance(exponent, int):
        return math.nan if key.is_nan() else float(key)
    if len(digits) > _MAX_DIGIT_COUNT:
        raise _make_digit_count_error(call)
    if abs(exponent) >= 2**31:
        raise OverflowError(f"{call}: the exponent of the key {key!r} must be within ±2**31")
    return _encode_number(int(key.scaleb(-exponent, _EXACT_CONTEXT)), -exponent)


def _convert_arrow_scalar(key: Any, pyarrow: Any, call: str) -> object:
    if not key.is_valid:
        return None
    wrappers = pyarrow.DictionaryScalar, pyarrow.RunEndEncodedScalar
    if isinstance(key, wrappers) or isinstance(key.type, pyarrow.UuidType | pyarrow.JsonType):
        return _convert_arrow_scalar(key.value, pyarrow, call)
    if isinstance(key, pyarrow.ExtensionScalar) or pyarrow.types.is_nested(key.type):
        raise TypeError(f"{call}: a key must not be a pyarrow scalar of type {key.type}")
    # as_py() would drop nanoseconds, and fail outside the years 1 to 9999.
    if pyarrow.types.is_date(key.type):
        return TimeCount((key.value, "D" if pyarrow.types.is_date32(key.type) else "ms"))
    if hasattr(key.type, "unit"):
        return TimeCount((key.value, key.type.unit))
    value = key.as_py()
    return value if isinstance(value, int | float | str | bytes) else convert_key(value, call)


def _convert_numpy_scalar(key: Any, call: str) -> object:
    if key.dtype.kind in "mM":
        if np.isnat(key):
            return None
        times, unit = normalize_time_unit(np.asarray(key), call)
        return TimeCount((int(times.view(np.int64)), unit))
    if key.dtype.kind == "b":
        return bool(key)
    if key.dtype.kind == "V" and key.dtype.names is None:
        return key.tobytes()
    if key.dtype.kind != "f":
        raise _make_type_error(key, call)
    if key.dtype.itemsize <= 8 or not np.isfinite(key):
        return float(key)
    # A longdouble is n / 2**s, which is n * 5**s / 10**s.
    numerator, denominator = key.as_integer_ratio()
    scale = denominator.bit_length() - 1
    return _encode_number(numerator * 5**scale, scale)

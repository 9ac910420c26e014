"""One Python object as a key."""

import enum
import math
import random
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal, localcontext
from fractions import Fraction
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import bloomline

INSTANT = datetime(2024, 2, 29, 12, 30, 15, 250_000)
IDENTIFIER = UUID("12345678-1234-5678-1234-567812345600")


class Level(enum.IntEnum):
    HIGH = 42


class CustomDatetime(datetime):
    pass


EQUAL_KEYS = [
    [42, 42.0, Decimal("42.000"), Decimal("4.2E1"), Level.HIGH, np.int8(42), np.uint64(42)],
    [0, -0.0, False, np.False_, Decimal("-0.00"), np.float16(-0.0)],
    [1, True, np.True_],
    [-1, -1.0, np.int32(-1), Decimal(-1)],
    [0.5, Decimal("0.50"), np.float32(0.5), np.float16(0.5), np.longdouble(0.5)],
    [2**63, float(2**63), np.uint64(2**63), Decimal(2**63)],
    [2**70, float(2**70), Decimal(2**70), np.longdouble(2**70)],
    [-(2**63) - 1, Decimal(-(2**63) - 1)],
    [10**400, Decimal("1E400")],
    [math.nan, -math.nan, Decimal("NaN"), Decimal("sNaN"), np.float32("nan")],
    [-math.inf, Decimal("-Infinity"), np.longdouble("-inf")],
    ["é\0x", "é\0x".encode(), bytearray("é\0x".encode()), np.str_("é\0x")],
    ["", b"", memoryview(b"")],
    [IDENTIFIER, IDENTIFIER.bytes, np.void(IDENTIFIER.bytes)],
    [date(1960, 3, 1), datetime(1960, 3, 1), np.datetime64("1960-03"), pd.Timestamp("1960-03-01")],
    [
        INSTANT,
        INSTANT.replace(tzinfo=UTC),
        INSTANT.replace(tzinfo=UTC).astimezone(timezone(timedelta(hours=-5, minutes=-30))),
        CustomDatetime(2024, 2, 29, 12, 30, 15, 250_000),
        np.datetime64(INSTANT, "ms"),
        np.datetime64(INSTANT, "ns"),
        np.datetime64(INSTANT, "10ms"),
        pd.Timestamp(INSTANT, tz="UTC").tz_convert("Asia/Tokyo"),
    ],
    [pd.Timestamp(3, unit="ns"), np.datetime64(3, "ns"), np.datetime64(3000, "ps")],
    [timedelta(hours=-2), np.timedelta64(-120, "m"), pd.Timedelta(hours=-2)],
    [(1, "a"), (1.0, b"a")],
    [("a", None), ("a", pd.NA)],
    ["a", ("a",)],
]


@pytest.mark.parametrize("keys", EQUAL_KEYS, ids=lambda keys: ascii(keys[0])[:30])
def test_equal_values_are_one_key(keys):
    assert {bloomline.hash(key) for key in keys} == {bloomline.hash(keys[0])}
    bloom_filter = bloomline.Filter.for_fpr(100, 1e-6)
    assert not any(key in bloom_filter for key in keys)
    bloom_filter.add(keys[-1])
    assert all(key in bloom_filter for key in keys)
    assert bloom_filter.check_batch(keys).all()


def test_different_values_are_different_keys():
    keys = [group[0] for group in EQUAL_KEYS] + ["42", ("a", 1), 0.1, 2**70 + 1]
    assert len({bloomline.hash(key) for key in keys}) == len(keys)


@pytest.mark.parametrize(
    ("key", "arrow_type"),
    [
        (True, pa.bool_()),
        (-7, pa.int8()),
        (2**64 - 2, pa.uint64()),
        (2**100, pa.decimal128(38, 0)),
        (-(10**70), pa.decimal256(76, 2)),
        (Decimal("-12.34"), pa.decimal32(9, 4)),
        (1.5, pa.float32()),
        ("日本語", pa.string_view()),
        (IDENTIFIER, pa.uuid()),
        (date(1, 1, 1), pa.date32()),
        (date(9999, 12, 31), pa.date64()),
        (datetime.max, pa.timestamp("us")),
        (INSTANT.replace(tzinfo=UTC), pa.timestamp("ns", "Europe/Paris")),
        (time(23, 59, 1, 5000), pa.time32("ms")),
        (timedelta(days=-3, seconds=5), pa.duration("s")),
    ],
    ids=ascii,
)
def test_key_equals_its_arrow_value(key, arrow_type):
    array = pa.array([key], arrow_type)
    assert bloomline.hash_batch(array).tolist() == [bloomline.hash(key)]
    assert bloomline.hash(array[0]) == bloomline.hash(key)


@pytest.mark.parametrize(
    "array",
    [
        pa.array([5, None], pa.time64("ns")),
        pa.array([2**50], pa.timestamp("s")),
        pa.array([2**30], pa.date32()),
        pa.array(["a", None]).dictionary_encode("encode"),
        pa.RunEndEncodedArray.from_arrays([1, 3], [1.5, None]),
    ],
    ids=lambda array: str(array.type),
)
def test_arrow_scalars_equal_their_rows(array):
    assert bloomline.hash_batch(list(array)).tolist() == bloomline.hash_batch(array).tolist()


def test_number_of_over_20000_digits_raises():
    assert bloomline.hash(10**19_999) == bloomline.hash(Decimal("1E19999"))
    for key in 10**20_000, -(10**400_000), Decimal("1" + "0" * 400_000):
        with pytest.raises(OverflowError, match="at most 20000 digits"):
            bloomline.hash(key)


def test_random_integers_equal_their_decimals_in_any_context():
    generator = random.Random(1)
    with localcontext(prec=3):
        for bit_count in range(1, 250):
            integer = generator.getrandbits(bit_count) * generator.choice([-1, 1])
            assert bloomline.hash(integer) == bloomline.hash(Decimal(f"{integer}.00"))


@pytest.mark.parametrize(
    "null", [None, (None,), pd.NA, pd.NaT, np.datetime64("NaT", "s"), np.ma.masked], ids=repr
)
def test_null_is_never_added_or_present(null):
    bloom_filter = bloomline.Filter.for_fpr(10, 0.01)
    bloom_filter.add(null)
    bloom_filter.add_batch([null])
    assert not bloom_filter.check_and_add(null)
    assert bloom_filter.estimate_count() == 0
    assert null not in bloomline.Filter.pass_all()
    assert bloomline.hash(null) == bloomline.NULL_HASH


@pytest.mark.parametrize(
    ("key", "error", "message"),
    [
        ([1], TypeError, "check: a key must be .* got list"),
        (Fraction(1, 3), TypeError, "got Fraction"),
        (np.complex64(1), TypeError, "got complex64"),
        (((1, 2), 3), TypeError, "flat tuple"),
        (pa.scalar([1]), TypeError, "scalar of type list"),
        (pa.scalar(1, pa.bool8()), TypeError, "arrow.bool8"),
        ((), ValueError, "at least one value"),
        ("\ud800", UnicodeEncodeError, "surrogates"),
        (timedelta.max, OverflowError, "microseconds"),
        (Decimal("1E9999999999"), OverflowError, "exponent"),
        (np.timedelta64(1, "M"), ValueError, "cannot be converted exactly"),
        (np.datetime64(1, "ps"), ValueError, "cannot be converted exactly"),
    ],
    ids=ascii,
)
def test_invalid_key_raises(key, error, message):
    with pytest.raises(error, match=message):
        _ = key in bloomline.Filter.pass_all()

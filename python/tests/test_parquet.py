"""bloomline.parquet, on files that other libraries wrote."""

import io
import math
import os
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as encryption
import pytest

from bloomline.parquet import select_row_groups


def write_file(column, row_group_size=1, filter_path="key", **options):
    """Return a file with `column` as `key`, after a struct column that has two leaves."""
    options.setdefault("write_statistics", False)
    file = io.BytesIO()
    table = pa.table({"point": [{"x": 1, "y": 2}] * len(column), "key": column})
    filter_options = {filter_path: {"ndv": 100, "fpp": 1e-6}}
    pq.write_table(table, file, row_group_size, bloom_filter_options=filter_options, **options)
    return file


DECIMALS = [Decimal("-1.25"), Decimal("7"), Decimal("0.5")]
INSTANTS = [datetime(1960, 1, 1), datetime(2024, 2, 29, 1, 2, 3), datetime(2030, 1, 1)]
TIMES = [time(0), time(12, 30, 1), time(23, 59)]


@pytest.mark.parametrize(
    ("arrow_type", "values", "options"),
    [
        *[(pa.type_for_alias(name), [-128, 5, 127], {}) for name in ["i1", "i2", "i4", "i8"]],
        (pa.uint8(), [0, 255, 7], {}),
        (pa.uint32(), [0, 2**32 - 1, 2**31], {}),
        (pa.uint64(), [0, 2**64 - 1, 2**63], {}),
        *[(pa.type_for_alias(name), [-1.5, 2.0, math.inf], {}) for name in ["f2", "f4", "f8"]],
        (pa.string(), ["a", "é", "c"], {}),
        (pa.json_(), ["1", "{}", "[]"], {}),
        (pa.binary(), [b"\xff", b"\0", b"c"], {}),
        (pa.binary(2), [b"ab", b"cd", b"ef"], {}),
        (pa.uuid(), [UUID(int=1), UUID(int=2**127), UUID(int=3)], {}),
        (pa.decimal128(20, 3), DECIMALS, {}),
        (pa.decimal256(60, 10), DECIMALS, {}),
        (pa.decimal128(9, 2), DECIMALS, {"store_decimal_as_integer": True}),
        (pa.decimal128(18, 4), DECIMALS, {"store_decimal_as_integer": True}),
        (pa.date32(), [date(1960, 1, 1), date(2024, 2, 29), date(9999, 1, 1)], {}),
        *[(pa.timestamp(unit), INSTANTS, {}) for unit in ["s", "ms", "us", "ns"]],
        (pa.timestamp("us", "Asia/Tokyo"), [value.replace(tzinfo=UTC) for value in INSTANTS], {}),
        (pa.time32("s"), TIMES, {}),
        (pa.time64("us"), TIMES, {}),
        (pa.time64("ns"), TIMES, {}),
    ],
    ids=lambda value: str(value) if isinstance(value, pa.DataType) else "",
)
@pytest.mark.parametrize("mechanism", ["blocks", "whole filters", "statistics"])
def test_each_logical_type_prunes_by_value(arrow_type, values, options, mechanism, monkeypatch):
    if mechanism == "whole filters":
        monkeypatch.setattr("bloomline.parquet._selector._MAX_BLOCK_READ_COUNT", 0)
    if mechanism == "statistics":
        options = {**options, "filter_path": "point.x", "write_statistics": True}
    column = pa.array(values, arrow_type)
    file = write_file(column, **options)
    for row_group, value in enumerate(values):
        assert select_row_groups(file, "key", [value, None]) == [row_group]
    assert select_row_groups(file, "key", column[1:]) == [1, 2]
    assert select_row_groups(file, "key", []) == []


def test_blocks_of_strings_of_every_length_match_the_writer():
    random = np.random.default_rng(1)
    values = [random.bytes(length) for length in range(130)]
    file = io.BytesIO()
    table = pa.table({"key": values + [random.bytes(9) for _ in range(2000)]})
    options = {"key": {"ndv": len(table), "fpp": 1e-6}}
    pq.write_table(table, file, write_statistics=False, bloom_filter_options=options)
    for value in values:
        assert select_row_groups(file, "key", [value]) == [0]
        assert select_row_groups(file, "key", [value + b"?"]) == []


@pytest.mark.parametrize(
    "values",
    [
        pa.array([2, None], pa.timestamp("ns", "Asia/Tokyo")),
        pa.array([2, None], pa.timestamp("ns")).dictionary_encode(),
        pa.table({"value": pa.array([2], pa.timestamp("ns"))}),
        [pa.scalar(2, pa.timestamp("ns"))],
        np.ma.array(np.array([2, 3, "NaT"], "M8[ns]"), mask=[False, True, False]),
        pd.Series(np.array([2, "NaT"], "M8[ns]")).dt.tz_localize("UTC"),
        [pd.Timestamp(2), pd.NaT],
        pl.Series([2, None], dtype=pl.Datetime("ns")),
    ],
)
def test_each_kind_of_batch_keeps_nanoseconds(values):
    file = write_file(pa.array([0, 2, 3], pa.timestamp("ns")), write_statistics=True)
    assert select_row_groups(file, "key", values) == [1]


def test_numbers_of_other_types_match_by_value():
    file = write_file(pa.array([-1, 2, 3, 4], pa.int32()))
    values = [2.0, Decimal("3.00"), 2**32 - 1, 2**32 + 4, 4.5, -(2**80)]
    assert select_row_groups(file, "key", iter(values)) == [1, 2]
    assert select_row_groups(file, "key", np.array([4, 0, -1], np.float32)[::2]) == [0, 3]


def test_zeros_nans_and_huge_integers_lose_no_row_group():
    file = write_file(pa.array([-0.0, 0.0, 2.0**400]))
    assert select_row_groups(file, "key", [0]) == [0, 1]
    assert select_row_groups(file, "key", [math.nan]) == [0, 1, 2]
    assert 2 in select_row_groups(file, "key", [2**400])


@pytest.mark.parametrize("write_statistics", [False, True])
def test_floats_are_rounded_once(write_statistics):
    # The double nearest to the first value is a tie between two floats.
    values = [2**60 + 2**36 + 1, Decimal("0.1"), 1e300, Decimal("1e-999999999"), 0.3]
    column = pa.array([2.0**60 + 2**37, 0.1, math.inf, -0.0, 0.3, 5], pa.float32())
    file = write_file(column, write_statistics=write_statistics)
    for row_group, value in enumerate(values):
        assert select_row_groups(file, "key", [value]) == [row_group]


def test_double_matches_the_decimal_that_rounds_to_it():
    file = write_file(pa.array([Decimal("19.99"), Decimal("20")]), write_statistics=True)
    assert select_row_groups(file, "key", np.array([19.99, math.nan, math.inf])) == [0]


def replace_in_footer(file, replacements):
    data = file.getvalue()
    footer_start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    footer = data[footer_start:-8]
    for old, new in replacements.items():
        assert old in footer
        footer = footer.replace(old, new)
    return io.BytesIO(data[:footer_start] + footer + len(footer).to_bytes(4, "little") + b"PAR1")


def replace_writer(file, writer):
    old = pq.read_metadata(file).created_by.encode()
    return replace_in_footer(file, {bytes([len(old)]) + old: bytes([len(writer)]) + writer})


@pytest.mark.parametrize("arrow_type", [pa.binary(), pa.binary(8)], ids=str)
@pytest.mark.parametrize("maximum", [b"\x02yz", b"\x02yy", b"\x01a"])
def test_truncated_or_reversed_bounds_lose_no_row_group(arrow_type, maximum):
    values = [b"b" * 8, b"y" * 8]
    file = write_file(pa.array(values, arrow_type), 2, write_statistics=True)
    file = replace_writer(file, b"parquet-rs version 56.0.0")
    file = replace_in_footer(file, {b"\x08" + values[0]: b"\x02bb", b"\x08" + values[1]: maximum})
    for value in values:
        assert select_row_groups(file, "key", [value]) == [0]


@pytest.mark.parametrize(
    ("writer", "expected"),
    [
        (b"parquet-mr version 1.8.3 (build a)", [0, 1, 2]),
        (b"parquet-cpp version 1.5.1-SNAPSHOT", [0, 1, 2]),
        (b"parquet-mr version 1.15.2 (build a)", [1]),
    ],
)
def test_decimal_statistics_of_old_writers_are_ignored(writer, expected):
    file = write_file(pa.array(DECIMALS), filter_path="point.x", write_statistics=True)
    assert select_row_groups(replace_writer(file, writer), "key", [7]) == expected


def test_row_group_of_nulls_is_skipped():
    file = write_file(pa.array([None, 1]), filter_path="point.x", write_statistics=True)
    assert select_row_groups(file, "key", [0, 1, None]) == [1]


def test_columns_without_usable_filters_select_every_row_group():
    file = write_file(pa.array(INSTANTS), use_deprecated_int96_timestamps=True)
    assert select_row_groups(file, "key", INSTANTS[:1]) == [0, 1, 2]
    assert select_row_groups(file, "point.y", [9]) == [0, 1, 2]


def test_uuid_column_takes_text():
    identifiers = [UUID(int=1), UUID(int=2**127 + 0xAB), UUID(int=3)]
    file = write_file(pa.array(identifiers, pa.uuid()))
    text = str(identifiers[1])
    for values in (
        [text, "not a UUID, and of over 16 bytes", "x" * 32],
        [text.upper()],
        np.array([identifiers[1].hex]),
        pa.array([text, None, str(identifiers[0])]).dictionary_encode()[:2],
        duckdb.sql(f"SELECT '{text}'::UUID"),
    ):
        assert select_row_groups(file, "key", values) == [1]


@pytest.mark.parametrize("arrow_type", [pa.uuid(), pa.binary(16)], ids=str)
def test_fixed_length_column_restores_trailing_zeros(arrow_type):
    values = [b"a" * 16, b"b" * 15 + b"\0", bytes(16)]
    file = write_file(pa.array(values, arrow_type))
    array = np.array(values[1:], "S16")
    for batch in array, array.tolist(), array.astype("S20"), array.view("V16"):
        assert select_row_groups(file, "key", batch) == [1, 2]


@pytest.mark.parametrize("arrow_type", [pa.date32(), pa.timestamp("us")], ids=str)
def test_legacy_spark_calendar_matches_every_value_before_1900(arrow_type):
    # In the Julian calendar, 0001-01-01 is two days earlier than in the Gregorian one.
    days = pa.array([-719_164, -25_567, 0], pa.date32())
    table = pa.table({"key": days.cast(arrow_type)})
    table = table.replace_schema_metadata({"org.apache.spark.legacyDateTime": ""})
    file = io.BytesIO()
    pq.write_table(table, file, 1, bloom_filter_options={"key": {"ndv": 100, "fpp": 1e-6}})
    for values in [date(1, 1, 1)], pa.array([date(1, 1, 1)]), np.array(["1899-12-31T23"], "M8[h]"):
        assert select_row_groups(file, "key", values) == [0, 1, 2]
    assert select_row_groups(file, "key", np.array(["1900-01-01", "NaT"], "M8[ns]")) == [1]
    assert select_row_groups(write_file(days), "key", [date(1, 1, 1)]) == []


def test_list_elements():
    file = write_file(pa.array([[1, 2], [3]]), filter_path="key.list.element")
    assert select_row_groups(file, "key.list.element", [3]) == [1]


def test_file_from_duckdb(tmp_path):
    path = tmp_path / "orders.parquet"
    duckdb.sql(
        f"""COPY (SELECT (i // 1000)::UINTEGER AS id, (i // 1000 / 4)::DECIMAL(12, 2) AS price
                  FROM range(8192) AS rows(i)) TO '{path}' (ROW_GROUP_SIZE 2048)"""
    )
    assert select_row_groups(path, "id", [3]) == [1]
    assert select_row_groups(str(path), "price", [Decimal("1.75")]) == [3]


@pytest.mark.skipif("BLOOMLINE_PARQUET_FILES" not in os.environ, reason="needs parquet-testing")
@pytest.mark.parametrize("suffix", ["stats", "with_length"])
def test_files_from_parquet_testing(suffix):
    path = Path(
        os.environ["BLOOMLINE_PARQUET_FILES"], f"data_index_bloom_encoding_{suffix}.parquet"
    )
    assert select_row_groups(path, "String", ["doing "]) == [0]
    assert select_row_groups(path, "String", ["NOT_EXISTS"]) == []


def test_only_the_footer_and_the_filters_are_read():
    class CountingFile(io.BytesIO):
        read_bytes = 0

        def read(self, size=-1):
            data = super().read(size)
            self.read_bytes += len(data)
            return data

    keys = np.random.default_rng(1).integers(0, 2**62, 200_000)
    file = CountingFile(write_file(keys, row_group_size=100_000).getvalue())
    assert 1 in select_row_groups(file, "key", keys[-1:])
    # Arrow looks for the footer in the last 64 KiB.
    assert file.read_bytes < 70_000 < len(file.getvalue()) / 20


def test_row_group_with_a_corrupt_filter_is_selected():
    file = write_file(pa.array([1, 2, 3]))
    file.seek(pq.read_metadata(file).row_group(2).column(2).bloom_filter_offset)
    file.write(b"\xff" * 8)
    with pytest.warns(RuntimeWarning, match="row group 2"):
        assert select_row_groups(file, "key", [1]) == [0, 2]


def encode_thrift_integer(value):
    zigzag = 2 * value
    digits = [zigzag >> shift & 0x7F for shift in range(0, zigzag.bit_length(), 7)]
    return bytes([digit | 0x80 for digit in digits[:-1]] + digits[-1:])


@pytest.mark.parametrize("length_change", [None, -32, 32, 2**20])
def test_missing_or_wrong_filter_length_loses_no_row_group(length_change):
    file = write_file(pa.array([1, 2, 3]))
    length = pq.read_metadata(file).row_group(0).column(2).bloom_filter_length
    old = b"\x15" + encode_thrift_integer(length)
    if length_change is None:
        # Thrift stores the difference of field numbers, so the next field's grows from 1 to 2.
        file = replace_in_footer(file, {old + b"\x1c": b"\x2c"})
        assert pq.read_metadata(file).row_group(0).column(2).bloom_filter_length is None
        assert select_row_groups(file, "key", [2]) == [1]
    else:
        file = replace_in_footer(
            file, {old: b"\x15" + encode_thrift_integer(length + length_change)}
        )
        with pytest.warns(RuntimeWarning, match="unreadable"):
            assert select_row_groups(file, "key", [2]) == [0, 1, 2]


def test_encrypted_column_selects_every_row_group():
    class PlaintextKms(encryption.KmsClient):
        def wrap_key(self, key_bytes, master_key_identifier):
            return key_bytes.hex()

    properties = encryption.CryptoFactory(lambda _: PlaintextKms()).file_encryption_properties(
        encryption.KmsConnectionConfig(),
        encryption.EncryptionConfiguration(
            footer_key="footer", column_keys={"column": ["key"]}, plaintext_footer=True
        ),
    )
    file = io.BytesIO()
    pq.write_table(pa.table({"key": [1, 2]}), file, 1, encryption_properties=properties)
    with pytest.warns(RuntimeWarning, match="encrypted"):
        assert select_row_groups(file, "key", [1]) == [0, 1]


@pytest.mark.parametrize(
    ("column_name", "values", "error", "message"),
    [
        ("missing", [1], KeyError, "point.x.*'missing'"),
        ("key", ["2024-02-29"], ValueError, "column 'key'"),
        ("key", "alice", TypeError, "one str"),
        ("key", [(1, 2)], TypeError, "got tuple"),
        ("key", pa.table({"a": [1], "b": [2]}), TypeError, "one column"),
    ],
)
def test_invalid_argument_raises(column_name, values, error, message):
    with pytest.raises(error, match=message):
        select_row_groups(write_file(pa.array(INSTANTS)), column_name, values)

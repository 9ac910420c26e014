"""Writes Parquet files with pyarrow and DuckDB, with a column and a filter for each logical type.

Usage: write_files.py OUTPUT_DIRECTORY

Beside each NAME.parquet is NAME.arrow, with the keys in the writer's own in-memory types. The
Parquet file holds only the first half of them. A column whose name starts with "maybe" has a type
whose filters exclude nothing. files.cpp reads both files.
"""

import sys
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

KEY_COUNT = 200
# Consecutive keys alternate in sign.
SIGNED = [(i + 1) // 2 * (-1) ** i for i in range(KEY_COUNT)]


def make_array(type_, convert):
    return pa.array([convert(value) for value in SIGNED], type_)


def make_decimals(type_):
    step = 10 ** (type_.precision - 2) - 1
    return make_array(type_, lambda value: Decimal(f"{value * step}e{-type_.scale}"))


def make_arrow_columns():
    columns = {}
    for bit_count in 8, 16, 32, 64:
        step = 2 ** (bit_count - 1) // 101
        signed = np.array(SIGNED, f"int{bit_count}") * step
        columns[f"int{bit_count}"] = pa.array(signed)
        columns[f"uint{bit_count}"] = pa.array(signed.view(f"uint{bit_count}"))
    for name in "float16", "float32", "float64":
        columns[name] = pa.array(-np.array(SIGNED, name) / 7)
    for name in "string", "large_string", "string_view", "binary", "large_binary", "binary_view":
        columns[name] = make_array(pa.type_for_alias(name), lambda value: "é" * (value + 100))
    columns["dictionary"] = columns["string"].dictionary_encode()
    columns["fixed"] = make_array(pa.binary(5), lambda value: value.to_bytes(5, "big", signed=True))
    columns["uuid"] = make_array(pa.uuid(), lambda value: uuid.UUID(int=(value + 100) ** 16).bytes)
    columns["json"] = make_array(pa.json_(), lambda value: f"[{value}]")
    for name, type_ in {
        "decimal32": pa.decimal32(9, 2),
        "decimal64": pa.decimal64(18, 0),
        "decimal128_short": pa.decimal128(4, 4),
        "decimal128_nine_bytes": pa.decimal128(20, 2),
        "decimal128": pa.decimal128(38, 10),
        "decimal256": pa.decimal256(76, 40),
    }.items():
        columns[name] = make_decimals(type_)
    columns["date32"] = make_array(pa.date32(), lambda value: value * 300)
    columns["date64"] = make_array(pa.date64(), lambda value: value * 86_400_000)
    for unit in "s", "ms", "us", "ns":
        time_type = pa.time32(unit) if unit in ("s", "ms") else pa.time64(unit)
        columns[f"time_{unit}"] = make_array(time_type, lambda value: (value + 100) * 401)
        columns[f"timestamp_{unit}"] = make_array(pa.timestamp(unit), lambda value: value * 10**7)
    columns["timestamp_zone"] = columns["timestamp_us"].cast(pa.timestamp("us", "Asia/Tokyo"))
    return columns


def write_keys(path, keys):
    with pa.ipc.new_file(path.with_suffix(".arrow"), keys.schema) as writer:
        writer.write_table(keys.combine_chunks())


def write_with_pyarrow(path, columns, **options):
    keys = pa.table(columns)
    filters = {name: {"ndv": KEY_COUNT, "fpp": 0.001} for name in columns}
    pq.write_table(keys.slice(0, KEY_COUNT // 2), path, bloom_filter_options=filters, **options)
    write_keys(path, keys)


# `i` counts from 0, and `n` is SIGNED[i]. DuckDB writes no filter for a BOOLEAN, an ENUM or a
# DECIMAL of more than 18 digits.
DUCKDB_COLUMNS = {
    "tinyint": "n::TINYINT",
    "smallint": "(n * 300)::SMALLINT",
    "integer": "(n * 20000001)::INTEGER",
    "bigint": "n * 90000000000000001",
    "utinyint": "(255 - i)::UTINYINT",
    "usmallint": "(65535 - i * 300)::USMALLINT",
    "uinteger": "(4294967295 - i * 20000001)::UINTEGER",
    "ubigint": "(18446744073709551615 - i::HUGEINT * 90000000000000001)::UBIGINT",
    "float": "(n / 7)::FLOAT",
    "double": "n / 7",
    "varchar": "repeat('é', i)",
    "blob": "encode(repeat('x', i))",
    "json": "to_json([n])",
    "uuid": "md5(i::VARCHAR)::UUID",
    "decimal_4": "(n * 0.37)::DECIMAL(4, 2)",
    "decimal_9": "(n * 1234.567)::DECIMAL(9, 3)",
    "decimal_18": "(n * 123456789012.3456)::DECIMAL(18, 4)",
    "date": "DATE '1970-01-01' + (n * 300)::INTEGER",
    "time": "TIME '00:00:00' + to_microseconds(i * 400000001)",
    "timestamp": "make_timestamp(n * 10000000000001)",
    "timestamp_s": "make_timestamp(n * 10000000000000)::TIMESTAMP_S",
    "timestamp_ms": "make_timestamp(n * 10000000001000)::TIMESTAMP_MS",
    "timestamp_ns": "make_timestamp_ns(n * 10000000000000001)",
    "timestamptz": "make_timestamp(n * 10000000000001)::TIMESTAMPTZ",
}


def write_with_duckdb(path):
    # Without the setting, DuckDB exports a UUID as its text.
    database = duckdb.connect(config={"arrow_lossless_conversion": True, "threads": 1})
    database.register("numbers", pa.table({"i": range(KEY_COUNT), "n": SIGNED}))
    columns = ", ".join(f'{value} AS "{name}"' for name, value in DUCKDB_COLUMNS.items())
    # DuckDB writes a filter only for a column with a dictionary, which requires repeated values.
    rows = f"SELECT {columns} FROM numbers, range(50) WHERE i < {KEY_COUNT // 2}"
    database.sql(rows).write_parquet(str(path))
    write_keys(path, database.sql(f"SELECT {columns} FROM numbers ORDER BY i").to_arrow_table())


def main():
    directory = Path(sys.argv[1])
    directory.mkdir(parents=True, exist_ok=True)
    columns = make_arrow_columns()
    decimals = {name: keys for name, keys in columns.items() if name.startswith("decimal")}
    timestamps = {name: keys for name, keys in columns.items() if name.startswith("timestamp")}
    write_with_pyarrow(directory / "pyarrow.parquet", columns)
    write_with_pyarrow(
        directory / "pyarrow_integer_decimals.parquet", decimals, store_decimal_as_integer=True
    )
    write_with_pyarrow(directory / "pyarrow_micros.parquet", timestamps, coerce_timestamps="us")
    write_with_pyarrow(
        directory / "pyarrow_int96.parquet",
        {"maybe_int96": columns["timestamp_ns"]},
        use_deprecated_int96_timestamps=True,
    )
    write_with_duckdb(directory / "duckdb.parquet")


if __name__ == "__main__":
    main()

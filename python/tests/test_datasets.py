"""bloomline.parquet.prune_dataset."""

import gc
import io
import math
import pickle
import random
import threading
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as encryption
import pytest

from bloomline.parquet import prune_dataset

pytestmark = pytest.mark.filterwarnings("error")

FILTER_OPTIONS = {"ndv": 100, "fpp": 1e-6}


def write_file(path, keys, row_group_size=1, filter_path="key", **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    options.setdefault("bloom_filter_options", {filter_path: FILTER_OPTIONS})
    table = keys if isinstance(keys, pa.Table) else pa.table({"key": keys})
    pq.write_table(table, path, row_group_size, **options)


def read_keys(dataset, name="key"):
    return dataset.to_table()[name].to_pylist()


EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
INSTANTS = [EPOCH + timedelta(seconds=n) for n in (-(2**32), -1, 0, 1, 3600, 86_400, 2**32)]
FLOATS = [-math.inf, -1.5, -0.0, 0.0, 2.0**-24, 1.0, 2048.0, math.inf, math.nan]
DECIMALS = [Decimal(text) for text in "-9999.99 -1.28 -0.01 0 1.27 1.28 2.55 7 9999.99".split()]
STRINGS = ["", "\0", "a", "ab", "z", "é", "\U0010ffff", "a" * 5000, "a" * 5000 + "b"]

# The dataset's type, the types of its files, and the values that all of these represent.
DOMAINS = [
    (pa.int64(), [pa.int8(), pa.int32(), pa.int64()], [-128, -1, 0, 1, 2, 100, 127]),
    (pa.int64(), [pa.int64()], [-(2**63), -1, 0, 2**53, 2**53 + 1, 2**63 - 1]),
    (pa.uint64(), [pa.uint32(), pa.uint64()], [0, 1, 2**31 - 1, 2**31, 2**32 - 1]),
    (pa.uint64(), [pa.uint64()], [0, 1, 2**63 - 1, 2**63, 2**64 - 1]),
    (pa.float64(), [pa.float16(), pa.float32(), pa.float64()], FLOATS),
    (pa.decimal128(30, 4), [pa.decimal128(p, s) for p, s in [(6, 2), (12, 3), (30, 4)]], DECIMALS),
    (pa.string(), [pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.utf8())], STRINGS),
    (pa.binary(2), [pa.binary(2)], [b"\0\0", b"a\0", b"ab", b"\x7f\xff", b"\x80\0", b"\xff\xff"]),
    (pa.date32(), [pa.date32(), pa.date64()], [value.date() for value in INSTANTS]),
    (
        pa.timestamp("us", "UTC"),
        [pa.timestamp("s", "UTC"), pa.timestamp("ns", "Asia/Tokyo"), pa.timestamp("us")],
        INSTANTS,
    ),
]


def respell_value(value, generator):
    """Return an equal value of another type, at random."""
    spellings = [value]
    if isinstance(value, datetime):
        zone = timezone(timedelta(hours=-7))
        spellings += value.astimezone(zone), np.datetime64(value.replace(tzinfo=None), "ns")
    elif isinstance(value, int | float | Decimal) and value == value:
        spellings += [each for each in (Decimal(value), float(value)) if each == value]
    elif isinstance(value, str):
        spellings.append(value.encode())
    return generator.choice(spellings)


@pytest.mark.parametrize(("key_type", "file_types", "domain"), DOMAINS, ids=range(len(DOMAINS)))
@pytest.mark.parametrize("seed", range(2))
def test_pruned_dataset_has_every_matching_row(tmp_path, key_type, file_types, domain, seed):
    generator = random.Random(f"{seed} {key_type}")
    for index in range(8):
        keys = pa.array(generator.choices([*domain, None], k=9), key_type)
        table = pa.table({"key": keys.cast(generator.choice(file_types)), "row": range(9)})
        write_file(
            tmp_path / f"file={index}" / "part.parquet",
            table,
            generator.choice([1, 2, 4]),
            write_statistics=index % 4 != 0,
            bloom_filter_options={"key": FILTER_OPTIONS} if index % 3 else None,
            store_decimal_as_integer=generator.random() < 0.5,
            use_deprecated_int96_timestamps=index == 7,
        )
    schema = pa.schema({"key": key_type, "row": pa.int64(), "file": pa.int32()})
    dataset = ds.dataset(tmp_path, schema, partitioning="hive")
    # pyarrow's own filters are no reference: is_in distinguishes the two zeros.
    rows = dataset.to_table().to_pylist()

    skipped_count = 0
    for _ in range(12):
        values = generator.sample(domain, generator.randint(1, 3))
        batch = [respell_value(value, generator) for value in values] + [None]
        if generator.random() < 0.3:
            batch = pa.array([*values, None], key_type)
        pruned = prune_dataset(dataset, "key", batch).to_table().to_pylist()
        kept = {(row["file"], row["row"]) for row in pruned}
        has_nan = any(value != value for value in values)
        for row in rows:
            if row["key"] in values or (has_nan and row["key"] != row["key"]):
                assert (row["file"], row["row"]) in kept, (row, batch)
        skipped_count += len(rows) - len(kept)
    assert skipped_count > len(rows)


@pytest.mark.parametrize(
    ("stored", "key_type", "value"),
    [
        (pa.array([0.1]), pa.float32(), np.float32(0.1)),
        (pa.array([7]), pa.string(), "7"),
        (pa.array(["07"]), pa.int64(), 7),
        (pa.array([7]), pa.bool_(), True),
        (pa.array([7]), pa.timestamp("s"), datetime(1970, 1, 1, 0, 0, 7)),
        (pa.array([datetime(2024, 2, 29, 12)]), pa.date32(), date(2024, 2, 29)),
        (pa.array([7], pa.duration("s")), pa.duration("ms"), 7000),
        (pa.array([b"a\0"]), pa.binary(2), b"a"),
    ],
    ids=str,
)
def test_file_is_kept_if_the_scan_changes_its_values(tmp_path, stored, key_type, value):
    write_file(tmp_path / "a.parquet", stored)
    dataset = ds.dataset(tmp_path, pa.schema({"key": key_type}))
    assert prune_dataset(dataset, "key", [value]).to_table().num_rows == 1


@pytest.mark.parametrize("writer", ["DuckDB", "Polars"])
@pytest.mark.parametrize(
    "expression",
    [
        "(n * 3689348814741910323::HUGEINT)::UBIGINT",
        "(n * 858993459)::UINTEGER",
        "((n - 2) * 1.28)::DECIMAL(30, 2)",
        "((n - 2) / 10)::FLOAT",
        "repeat('é', 300) || n",
        "(repeat(to_hex(n * 3), 32))::UUID",
        "make_timestamp_ns(n - 2)",
    ],
)
def test_files_of_other_writers(tmp_path, writer, expression):
    path = tmp_path / "a.parquet"
    rows = duckdb.sql(
        f"SELECT {expression} AS key FROM (SELECT range // 2048 FROM range(12288)) t(n)"
    )
    if writer == "DuckDB":
        rows.write_parquet(str(path), row_group_size=2048)
    else:
        pl.DataFrame(rows.to_arrow_table()).write_parquet(path, row_group_size=2048)
    dataset = ds.dataset(path)
    keys = dataset.to_table()["key"]
    for start in range(0, len(keys), 2048):
        expected = keys[start : start + 2048]
        pruned = prune_dataset(dataset, "key", expected[:1]).to_table()["key"]
        # Polars writes no filters, and truncates the long strings to equal bounds.
        assert pruned == expected or (writer == "Polars" and "é" in expression and pruned == keys)


def test_file_without_the_column_is_kept(tmp_path):
    write_file(tmp_path / "a.parquet", [1, 2])
    write_file(tmp_path / "b.parquet", pa.table({"other": [1]}), filter_path="other")
    assert read_keys(prune_dataset(ds.dataset(tmp_path), "key", [2])) == [2, None]


def test_values_that_the_column_cannot_represent_match_nothing(tmp_path):
    write_file(tmp_path / "a.parquet", pa.array([0, 1, 255], pa.uint8()))
    values = [-1, 256, 0.5, 2**64 + 1, math.nan, Decimal("1e999999999"), None]
    pruned = prune_dataset(ds.dataset(tmp_path), "key", values)
    assert pruned.to_table() == pa.schema({"key": pa.uint8()}).empty_table()
    assert pickle.loads(pickle.dumps(pruned)).files == []
    assert prune_dataset(pruned, "key", [1]).files == []


def test_stream_of_values_serves_files_of_two_types(tmp_path):
    write_file(tmp_path / "a.parquet", pa.array([1, 2], pa.int64()))
    write_file(tmp_path / "b.parquet", pa.array([3, 4], pa.int32()))
    for values in iter([2, 3]), pa.table({"value": [2, 3]}).to_reader(1):
        assert read_keys(prune_dataset(ds.dataset(tmp_path), "key", values)) == [2, 3]


def test_nested_and_dotted_column_names(tmp_path):
    table = pa.table({"user": [{"id": 1}, {"id": 2}], "a.b": [3, 4], "tags": [[5, 6], [7]]})
    write_file(tmp_path / "a.parquet", table, filter_path="user.id")
    user_type = pa.struct({"name": pa.string(), "id": pa.int64()})
    dataset = ds.dataset(tmp_path, table.schema.set(0, pa.field("user", user_type)))
    for name, value in ("user.id", 2), ("a.b", 4), ("tags.list.element", 7):
        assert read_keys(prune_dataset(dataset, name, [value]), "a.b") == [4]
    for name in "user", "user.age", "tags", "missing":
        with pytest.raises(KeyError, match=f"prune_dataset: column_name.*'{name}'"):
            prune_dataset(dataset, name, [1])


@pytest.mark.parametrize("file_format", ["parquet", "csv"])
@pytest.mark.parametrize(
    ("keys", "values"),
    [
        (pa.array([1, 2, None], pa.int32()), [2.0, 2**40, None]),
        (pa.array(["a", "b/c", None]), [b"b/c"]),
        (pa.array([date(2024, 1, 1), date(2024, 1, 2), None]), [datetime(2024, 1, 2)]),
        (pa.array([0.5, 0.1, None], pa.float32()), [0.1]),
        (pa.array([1, 2, None], pa.timestamp("ns", "UTC")), np.array([2], "M8[ns]")),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_partition_column_as_the_key(tmp_path, file_format, keys, values):
    table = pa.table({"key": keys, "row": range(3)})
    partitioning = ds.partitioning(pa.schema({"key": keys.type}), flavor="hive")
    ds.write_dataset(table, tmp_path, format=file_format, partitioning=partitioning)
    dataset = ds.dataset(tmp_path, format=file_format, partitioning=partitioning)
    assert read_keys(prune_dataset(dataset, "key", values), "row") == [1]


def test_partition_value_overrides_the_stored_column(tmp_path):
    write_file(tmp_path / "key=1" / "a.parquet", pa.array([5], pa.int32()))
    dataset = ds.dataset(tmp_path, partitioning="hive")
    assert read_keys(prune_dataset(dataset, "key", [1])) == read_keys(dataset) == [1]


def test_dictionary_partitions_are_pruned_without_opening_files(tmp_path):
    for key in "ab":
        write_file(tmp_path / f"name={key}" / "a.parquet", [1])
    partitioning = ds.HivePartitioning.discover(infer_dictionary=True)
    dataset = ds.dataset(tmp_path, partitioning=partitioning)
    for path in tmp_path.rglob("*.parquet"):
        path.unlink()
    assert prune_dataset(dataset, "name", ["b"]).files == dataset.files[1:]


def test_existing_filter_and_row_group_subset_are_preserved(tmp_path):
    write_file(tmp_path / "a.parquet", [1, 2, 3, 4])
    dataset = ds.dataset(tmp_path)
    assert read_keys(prune_dataset(dataset.filter(ds.field("key") > 2), "key", [2, 3])) == [3]
    subset = prune_dataset(dataset, "key", [2, 4])
    assert read_keys(prune_dataset(subset, "key", [1, 4])) == [4]
    assert read_keys(pickle.loads(pickle.dumps(subset))) == [2, 4]
    assert read_keys(dataset) == [1, 2, 3, 4]


def test_union_prunes_its_parquet_children(tmp_path):
    write_file(tmp_path / "parquet" / "a.parquet", [1, 2, 3])
    ds.write_dataset(pa.table({"key": [4]}), tmp_path / "ipc", format="ipc")
    children = [
        ds.dataset(tmp_path / "parquet").filter(ds.field("key") > 1),
        ds.dataset(tmp_path / "ipc", format="ipc"),
        ds.dataset(pa.table({"key": [5]})),
    ]
    assert read_keys(prune_dataset(ds.dataset(children), "key", [1, 2])) == [2, 4, 5]


def test_dataset_of_buffers():
    file = pa.BufferOutputStream()
    pq.write_table(pa.table({"key": [1, 2]}), file, 1)
    file_format = ds.ParquetFileFormat()
    fragment = file_format.make_fragment(file.getvalue())
    dataset = ds.FileSystemDataset([fragment], fragment.physical_schema, file_format)
    assert read_keys(prune_dataset(dataset, "key", [2])) == [2]


def test_dataset_from_a_summary_file_uses_the_filters_of_its_data_files(tmp_path):
    footers = []
    for name, keys in {"a.parquet": [1, 2], "b.parquet": [3, 4]}.items():
        write_file(tmp_path / name, keys, write_statistics=False, metadata_collector=footers)
        footers[-1].set_file_path(name)
    pq.write_metadata(pa.schema({"key": pa.int64()}), tmp_path / "_metadata", footers)
    pruned = prune_dataset(ds.parquet_dataset(tmp_path / "_metadata"), "key", [3, 4])
    gc.collect()
    assert read_keys(prune_dataset(pruned, "key", [4])) == [4]


def test_legacy_spark_calendar_applies_to_its_own_file(tmp_path):
    table = pa.table({"key": pa.array([-719_164], pa.date32())})
    write_file(tmp_path / "a.parquet", table)
    legacy = table.replace_schema_metadata({"org.apache.spark.legacyDateTime": ""})
    write_file(tmp_path / "b.parquet", legacy)
    dataset = ds.dataset(tmp_path)
    assert prune_dataset(dataset, "key", [date(1, 1, 1)]).files == dataset.files[1:]


class PlaintextKms(encryption.KmsClient):
    def wrap_key(self, key_bytes, master_key_identifier):
        return key_bytes.hex()

    def unwrap_key(self, wrapped_key, master_key_identifier):
        return bytes.fromhex(wrapped_key)


@pytest.mark.parametrize("plaintext_footer", [False, True])
def test_encrypted_dataset_stays_readable_with_its_keys(tmp_path, plaintext_footer):
    factory = encryption.CryptoFactory(lambda _: PlaintextKms())
    connection = encryption.KmsConnectionConfig()
    configuration = encryption.EncryptionConfiguration(
        footer_key="footer", column_keys={"column": ["key"]}, plaintext_footer=plaintext_footer
    )
    for name in "a.parquet", "b.parquet":
        properties = factory.file_encryption_properties(connection, configuration)
        pq.write_table(pa.table({"key": [1]}), tmp_path / name, encryption_properties=properties)
    decryption = ds.ParquetDecryptionConfig(
        factory, connection, encryption.DecryptionConfiguration()
    )
    dataset = ds.dataset(tmp_path, format=ds.ParquetFileFormat(decryption_config=decryption))
    with pytest.warns(RuntimeWarning, match="encrypted"):
        assert read_keys(prune_dataset(dataset, "key", [1])) == [1, 1]


@pytest.mark.parametrize("problem", ["encrypted column", "encrypted footer", "corrupt", "deleted"])
def test_unreadable_file_is_kept_with_a_warning(tmp_path, problem):
    write_file(tmp_path / "a.parquet", [1])
    path = tmp_path / "b.parquet"
    path.write_bytes(b"not a Parquet file")
    dataset = ds.dataset(tmp_path)
    if problem == "deleted":
        path.unlink()
    elif problem != "corrupt":
        configuration = encryption.EncryptionConfiguration(
            footer_key="footer",
            column_keys={"column": ["key"]},
            plaintext_footer=problem == "encrypted column",
        )
        properties = encryption.CryptoFactory(lambda _: PlaintextKms()).file_encryption_properties(
            encryption.KmsConnectionConfig(), configuration
        )
        pq.write_table(pa.table({"key": [1]}), path, encryption_properties=properties)
    with pytest.warns(RuntimeWarning, match="b.parquet is kept") as caught:
        assert prune_dataset(dataset, "key", [2]).files == [path.as_posix()]
    assert caught[0].filename == __file__


def test_filter_with_an_unknown_hash_keeps_its_row_group(tmp_path):
    path = tmp_path / "a.parquet"
    write_file(path, [1, 2], write_statistics=False)
    known, unknown = b"\x1c\x1c\0\0" * 3, b"\x1c\x1c\0\0\x1c\x2c\0\0\x1c\x1c\0\0"
    path.write_bytes(path.read_bytes().replace(known, unknown, 1))
    with pytest.warns(RuntimeWarning, match="row group 0 of .*a.parquet.*unreadable"):
        assert read_keys(prune_dataset(ds.dataset(tmp_path), "key", [3])) == [1]


def test_invalid_arguments_raise_before_any_file_is_opened():
    dataset = ds.dataset([], pa.schema({"key": pa.int64()}))
    with pytest.raises(ValueError, match="prune_dataset: column 'key'.*strings"):
        prune_dataset(dataset, "key", ["1"])
    with pytest.raises(TypeError, match="prune_dataset: column 'key': a key must be"):
        prune_dataset(dataset, "key", [object()])
    with pytest.raises(TypeError, match="dataset must be.*got str"):
        prune_dataset("orders/", "key", [1])


class CountingHandler(pyarrow.fs.FSSpecHandler):
    """Serves files from memory, and records the size of each read."""

    def __init__(self, contents):
        self.contents = contents
        self.read_sizes = []
        self.barrier = None

    def get_type_name(self):
        return "counting"

    def open_input_file(self, path):
        handler = self

        class CountingFile(io.BytesIO):
            def read(self, size=-1):
                data = super().read(size)
                handler.read_sizes.append(len(data))
                return data

        if self.barrier:
            self.barrier.wait(timeout=60)
        return pa.PythonFile(CountingFile(self.contents[path]), "r")


FILTER_BYTES = 2**17 + 17


@pytest.fixture(scope="module")
def large_files():
    """Three files of two row groups, with the keys 0, 2, 4 and so on dealt out to all six."""
    contents = {}
    for index, keys in enumerate(np.arange(0, 600_000, 2).reshape(-1, 6).T.reshape(3, -1)):
        file = io.BytesIO()
        options = {"key": {"ndv": 50_000, "fpp": 0.001}}
        pq.write_table(pa.table({"key": keys}), file, 50_000, bloom_filter_options=options)
        assert pq.read_metadata(file).row_group(0).column(0).bloom_filter_length == FILTER_BYTES
        contents[f"{index}.parquet"] = file.getvalue()
    return contents


def open_counted_dataset(contents, hole_size_limit=8192):
    handler = CountingHandler(contents)
    cache_options = pa.CacheOptions(hole_size_limit=hole_size_limit)
    dataset = ds.FileSystemDataset.from_paths(
        list(contents),
        pa.schema({"key": pa.int64()}),
        ds.ParquetFileFormat(cache_options=cache_options),
        pyarrow.fs.PyFileSystem(handler),
    )
    return dataset, handler


def test_one_key_reads_one_header_and_one_block_of_each_filter(large_files):
    dataset, handler = open_counted_dataset(large_files, hole_size_limit=0)
    pruned = prune_dataset(dataset, "key", [1000])
    # Arrow looks for a footer in the last 64 KiB, and the last 8 bytes show encryption.
    assert sorted(handler.read_sizes) == [8] * 3 + [17] * 6 + [32] * 6 + [65_536] * 3
    assert pruned.to_table().num_rows == 50_000
    assert read_keys(pruned.filter(ds.field("key") == 1000)) == [1000]

    handler.read_sizes.clear()
    assert prune_dataset(dataset, "key", [1001]).files == []
    assert sum(handler.read_sizes) == 3 * 8 + 6 * (17 + 32)


@pytest.mark.parametrize(
    ("values", "hole_size_limit", "max_bytes", "max_read_count"),
    [
        ([-1, 600_000], 8192, 0, 0),
        ([1001, 2001, 3001], 8192, 6 * FILTER_BYTES // 8, 6 * 4),
        ([1001, 2001, 3001], 2**20, 6 * FILTER_BYTES, 3),
        (range(1001, 1041, 2), 8192, 6 * FILTER_BYTES, 3),
    ],
    ids=["statistics", "few keys", "few keys and high latency", "many keys"],
)
def test_reads_are_coalesced(large_files, values, hole_size_limit, max_bytes, max_read_count):
    dataset, handler = open_counted_dataset(large_files, hole_size_limit)
    dataset.count_rows()  # Caches the footers.
    handler.read_sizes.clear()
    assert prune_dataset(dataset, "key", values).files == []
    filter_reads = [size for size in handler.read_sizes if size != 8]
    assert sum(filter_reads) <= max_bytes
    assert len(filter_reads) <= max_read_count


def test_remote_files_are_opened_concurrently(large_files):
    dataset, handler = open_counted_dataset(large_files)
    handler.barrier = threading.Barrier(len(large_files))
    assert prune_dataset(dataset, "key", [1000]).files == ["1.parquet"]


def test_rows_of_a_cursor_and_missing_pandas_strings_are_values(tmp_path):
    write_file(tmp_path / "keys.parquet", ["a", "b", "c"])
    dataset = ds.dataset(tmp_path)
    assert read_keys(prune_dataset(dataset, "key", [("a",), math.nan, "c"])) == ["a", "c"]
    with pytest.raises(TypeError, match="column_name must be one str"):
        prune_dataset(dataset, ["key"], ["a"])
    with pytest.raises(TypeError, match="values must be an iterable"):
        prune_dataset(dataset, "key", 5)

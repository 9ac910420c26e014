"""Writes the TPC-H files that the join example reads, unless the output directory exists."""

import argparse
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

SOURCE_TABLES = ["lineitem", "orders", "part", "partsupp"]
# The key columns of the probe tables. They get Bloom filters, which tpchgen-cli does not write.
PROBE_KEYS = {"lineitem": ["l_orderkey", "l_partkey", "l_suppkey"], "orders": ["o_clerk"]}
# DuckDB's default, and close to that of tpchgen-cli.
ROWS_PER_GROUP = 122_880

# The build sides of the joins in main.cpp. Their keys are the first columns.
BUILD_QUERIES = {
    "one_part": "SELECT p_partkey, p_size FROM part WHERE p_partkey = 1000",
    "q18_orders": """
        SELECT o_orderkey, o_custkey FROM orders WHERE o_orderkey IN
        (SELECT l_orderkey FROM lineitem GROUP BY l_orderkey HAVING sum(l_quantity) > 300)""",
    "q17_parts": """
        SELECT p_partkey, p_size FROM part
        WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX'""",
    "last_orders": """
        SELECT o_orderkey, o_custkey FROM orders
        WHERE o_orderkey > 0.99 * (SELECT max(o_orderkey) FROM orders)""",
    "q20_partsupp": """
        SELECT ps_partkey, ps_suppkey, ps_availqty FROM partsupp
        WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE 'forest%')""",
    "top_clerks": """
        SELECT o_clerk AS clerk, count(*) AS order_count FROM orders GROUP BY clerk
        ORDER BY order_count DESC, clerk LIMIT 20""",
    "q5_orders": "SELECT o_orderkey, o_custkey FROM orders WHERE year(o_orderdate) = 1994",
    "all_orders": "SELECT o_orderkey, o_custkey FROM orders",
}


def generate_tables(scale: float, directory: Path) -> None:
    generator = Path(sysconfig.get_path("scripts"), "tpchgen-cli")
    options = [f"--scale-factor={scale}", f"--tables={','.join(SOURCE_TABLES)}", "--quiet"]
    subprocess.run([generator, "parquet", *options, f"--output-dir={directory}"], check=True)


def write_probe_table(source_path: Path, output_path: Path, compression: str) -> None:
    source = pq.ParquetFile(source_path)
    # A row group is pruned only if all build keys miss, so the FPR must be well below 1 / keys.
    filter_options = {"ndv": ROWS_PER_GROUP, "fpp": 0.001}
    with pq.ParquetWriter(
        output_path,
        source.schema_arrow,
        compression=compression,
        store_decimal_as_integer=True,
        store_schema=False,  # It has string views, which Acero cannot join.
        bloom_filter_options=dict.fromkeys(PROBE_KEYS[source_path.stem], filter_options),
    ) as writer:
        for batch in source.iter_batches(ROWS_PER_GROUP):
            writer.write_batch(batch)


def write_files(source_directory: Path, output_directory: Path) -> None:
    for table in PROBE_KEYS:
        for compression in ["snappy", "none"]:
            output_path = output_directory / f"{table}.{compression}.parquet"
            write_probe_table(source_directory / f"{table}.parquet", output_path, compression)
    for table in SOURCE_TABLES:
        duckdb.read_parquet(str(source_directory / f"{table}.parquet")).create_view(table)
    for name, query in BUILD_QUERIES.items():
        duckdb.execute(f"COPY ({query}) TO ?", [str(output_directory / f"{name}.parquet")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scale", type=float, help="TPC-H's scale factor")
    parser.add_argument("output_directory", type=Path)
    arguments = parser.parse_args()
    if arguments.output_directory.exists():
        return
    # The final rename keeps an interrupted run from leaving an incomplete output directory.
    with tempfile.TemporaryDirectory(dir=arguments.output_directory.parent) as name:
        source_directory, staging_directory = Path(name, "source"), Path(name, "staging")
        staging_directory.mkdir()
        generate_tables(arguments.scale, source_directory)
        write_files(source_directory, staging_directory)
        staging_directory.rename(arguments.output_directory)


if __name__ == "__main__":
    main()

"""Compares bloomline.spark.join with the plain Spark join and with Spark's runtime Bloom filter."""

import argparse
import os
import sys
import tempfile
from functools import partial

from measurement import measure_medians, print_header, print_row
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sf

import bloomline.spark

PLAIN, RUNTIME_FILTER, BLOOMLINE = "Plain join", "Spark's runtime filter", "Bloomline"
RUNTIME_FILTER_OPTION = "spark.sql.optimizer.runtime.bloomFilter"
KEY_TITLES = {
    "event_id": "Integer, clustered",
    "user_id": "Integer, in random order",
    "user_name": "String, in random order",
}


def start_spark(master: str) -> SparkSession:
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    return (
        SparkSession.builder.master(master)
        .config("spark.driver.memory", "4g")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", "4")
        # As if the small side were too large to broadcast.
        .config("spark.sql.autoBroadcastJoinThreshold", "-1")
        # By default Spark adds its filter only to scans of 10 GB, from a side of up to 10 MB.
        .config(f"{RUNTIME_FILTER_OPTION}.applicationSideScanSizeThreshold", "0")
        .config(f"{RUNTIME_FILTER_OPTION}.creationSideThreshold", "10GB")
        .getOrCreate()
    )


def write_tables(spark: SparkSession, directory: str, row_count: int) -> None:
    """Write events of about 100 bytes each, and keys whose segment 0 matches 2% of them."""
    user_count = row_count // 2
    spark.range(row_count, numPartitions=4).selectExpr(
        "id AS event_id",
        f"pmod(xxhash64(id), {user_count}) AS user_id",
        "'user-' || user_id AS user_name",
        *(f"xxhash64(id, {i}) AS value{i}" for i in range(9)),
    ).write.parquet(f"{directory}/events")
    # The event IDs lie in a tenth of the table, and the users are spread over all of it.
    spark.range(row_count // 10, numPartitions=2).selectExpr(
        f"{row_count // 2} + id AS event_id",
        "id * 10 AS user_id",
        "'user-' || user_id AS user_name",
        "id % 5 AS segment",
    ).write.parquet(f"{directory}/keys")


def read_tables(spark: SparkSession, directory: str, key_name: str) -> tuple[DataFrame, DataFrame]:
    # Spark's filter also requires a selective predicate on the small side.
    keys = spark.read.parquet(f"{directory}/keys").where("segment = 0")
    return spark.read.parquet(f"{directory}/events"), keys.select(key_name, "segment")


def run_join(method: str, events: DataFrame, keys: DataFrame, results: set[object]) -> None:
    """Run one join, with the build of its filter, and add a checksum of its rows to `results`."""
    events.sparkSession.conf.set(f"{RUNTIME_FILTER_OPTION}.enabled", method == RUNTIME_FILTER)
    join = bloomline.spark.join if method == BLOOMLINE else type(events).join
    joined = join(events, keys, keys.columns[0])
    summary = joined.select(sf.count("*"), sf.bit_xor(sf.xxhash64("*")))
    results.add(tuple(summary.collect()[0]))
    plan = summary._jdf.queryExecution().optimizedPlan().toString()
    if ("might_contain" in plan) != (method == RUNTIME_FILTER):
        sys.exit(f"{method}: unexpected plan:\n{plan}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--row-count", type=int, default=5_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--master", default="local[2]")
    arguments = parser.parse_args()

    spark = start_spark(arguments.master)
    methods = (PLAIN, RUNTIME_FILTER, BLOOMLINE)
    with tempfile.TemporaryDirectory() as directory:
        write_tables(spark, directory, arguments.row_count)
        print_header(f"Key, in seconds for {arguments.row_count} rows", *methods)
        for key_name, title in KEY_TITLES.items():
            events, keys = read_tables(spark, directory, key_name)
            results: set[object] = set()
            tasks = {method: partial(run_join, method, events, keys, results) for method in methods}
            seconds = measure_medians(tasks, arguments.rounds)
            if len(results) != 1:
                sys.exit(f"the joins on {key_name} differ: {results}")
            print_row([title, *(f"{seconds[method]:.2f}" for method in methods)])
    spark.stop()


if __name__ == "__main__":
    main()

"""Compares prefilter_join with the plain Spark join and with Spark's runtime Bloom filter."""

import argparse
import os
import sys
import tempfile
from functools import partial

from measurement import measure_medians, print_header, print_row
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sf

import bloomline.spark

PLAIN, RUNTIME_FILTER, PREFILTER = "Plain join", "Spark's runtime filter", "`prefilter_join`"
RUNTIME_FILTER_OPTION = "spark.sql.optimizer.runtime.bloomFilter"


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


def write_tables(
    spark: SparkSession, directory: str, row_count: int
) -> tuple[DataFrame, DataFrame]:
    """Return events of about 100 bytes each, and the 2% of their users that the join keeps."""
    user_count = row_count // 2
    spark.range(row_count, numPartitions=4).selectExpr(
        f"'user-' || pmod(xxhash64(id), {user_count}) AS user",
        *(f"xxhash64(id, {i}) AS value{i}" for i in range(10)),
    ).write.parquet(f"{directory}/events")
    spark.range(user_count // 10, numPartitions=2).selectExpr(
        "'user-' || id * 10 AS user", "id % 5 AS segment"
    ).write.parquet(f"{directory}/users")
    # Spark's filter also requires a selective predicate on the small side.
    users = spark.read.parquet(f"{directory}/users").where("segment = 0")
    return spark.read.parquet(f"{directory}/events"), users


def run_join(method: str, events: DataFrame, users: DataFrame, results: set[object]) -> None:
    """Run one join, with the build of its filter, and add a checksum of its rows to `results`."""
    events.sparkSession.conf.set(f"{RUNTIME_FILTER_OPTION}.enabled", method == RUNTIME_FILTER)
    if method == PREFILTER:
        events = bloomline.spark.prefilter_join(events, users, "user")
    summary = events.join(users, "user").select(sf.count("*"), sf.bit_xor(sf.xxhash64("*")))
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
    with tempfile.TemporaryDirectory() as directory:
        events, users = write_tables(spark, directory, arguments.row_count)
        results: set[object] = set()
        methods = (PLAIN, RUNTIME_FILTER, PREFILTER)
        tasks = {method: partial(run_join, method, events, users, results) for method in methods}
        seconds = measure_medians(tasks, arguments.rounds)
    if len(results) != 1:
        sys.exit(f"the joins differ: {results}")
    print_header(f"{arguments.row_count} rows", "Seconds", "Speedup")
    for method in methods:
        print_row([method, f"{seconds[method]:.1f}", f"{seconds[PLAIN] / seconds[method]:.2f}"])
    spark.stop()


if __name__ == "__main__":
    main()

"""Joins two Spark tables behind a filter, and compares the rows with the plain join's."""

import os
import sys

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sf

import bloomline.spark


def make_table(spark: SparkSession, column_name: str, row_count: int, stride: int) -> DataFrame:
    """Return a table with the columns `user` and `column_name`. One user in 50 is null."""
    row_id = sf.col("id")
    user = sf.when(row_id % 50 != 7, sf.concat(sf.lit("user-"), row_id * stride))
    return spark.range(row_count).select(user.alias("user"), row_id.alias(column_name))


def main() -> None:
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    spark = (
        SparkSession.builder.master("local[2]")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", "4")
        # As if the small side were too large to broadcast.
        .config("spark.sql.autoBroadcastJoinThreshold", "-1")
        .getOrCreate()
    )
    event_count = 1_000_000
    events = make_table(spark, "event", event_count, stride=1)
    users = make_table(spark, "rank", 50_000, stride=97)

    rows = sorted(bloomline.spark.join(events, users, on="user").collect())
    if not rows or rows != sorted(events.join(users, "user").collect()):
        sys.exit("bloomline.spark.join differs from the plain join")
    print(f"Both joins give the same {len(rows)} rows")

    known_users = bloomline.spark.build_filter(users, "user")
    candidates = events.where(bloomline.spark.may_contain(known_users, "user"))
    print(f"{candidates.count()} of {event_count} events pass a filter of the users")
    spark.stop()


if __name__ == "__main__":
    main()

import random
from collections import Counter
from functools import reduce
from operator import and_

import pytest
from pyspark.errors import AnalysisException, NumberFormatException
from pyspark.sql import functions as sf

from bloomline.spark import _prefilter, join

ANSI_OPTION = "spark.sql.ansi.enabled"


def count_rows(frame):
    """Count the rows by their text, in which NaN equals itself and -0.0 differs from 0.0."""
    return Counter(map(repr, frame.collect()))


def assert_same_result(actual, expected, row_count=None):
    assert actual.dtypes == expected.dtypes
    expected_rows = count_rows(expected)
    assert count_rows(actual) == expected_rows
    assert row_count in (None, expected_rows.total())


def check_join(large, small, on, row_count, how="inner"):
    joined = join(large, small, on, how)
    assert_same_result(joined, large.join(small, on, how), row_count)
    return joined


def get_plan(frame):
    return frame._jdf.queryExecution().executedPlan().toString()


def get_output_row_counts(frame, node_name):
    """Return the rows that each operator `node_name` produced. Adaptive execution must be off."""
    row_counts, plans = [], [frame._jdf.queryExecution().executedPlan()]
    while plans:
        plan = plans.pop()
        if plan.nodeName().startswith(node_name):
            metric = "shuffleRecordsWritten" if node_name == "Exchange" else "numOutputRows"
            row_counts.append(plan.metrics().apply(metric).value())
        plans.extend(plan.children().apply(i) for i in range(plan.children().size()))
    return row_counts


def make_frame(spark, row_count, expressions):
    columns = [f"{expression} AS key{i}" for i, expression in enumerate(expressions)]
    return spark.range(row_count, numPartitions=2).selectExpr("id", *columns)


# Each pair is one key column of the large side and the small side, equal where `id` is. One join
# takes them all, because a row is lost if any of its columns is mishandled.
EQUAL_IN_BOTH_MODES = [
    ("'00' || id", "id"),
    ("int(id)", "' ' || id"),
    ("decimal(id)", "id + 0.000"),
    ("CAST(id AS DECIMAL(38, 0))", "CAST(id + 0.25 AS DECIMAL(38, 20))"),
    ("float(id / 2)", "id * 0.5"),
    ("double('-0.0') * id", "0.0D * id"),
    ("double('inf') - double('inf') * id", "float('nan')"),
    ("DATE '2024-03-01' + int(id)", "timestamp(DATE '2024-03-01' + int(id))"),
    ("TIMESTAMP_NTZ '2024-03-10 02:30'", "TIMESTAMP '2024-03-10 03:30'"),
    ("'2024-3-1'", "DATE '2024-03-01'"),
    ("'é' || id", "binary('é' || id)"),
    ("string(X'ff') || id", "string(X'ff') || id"),
    ("array(int(id), NULL)", "array(id, NULL)"),
    ("named_struct('a', id, 'b', -0.0D)", "named_struct('a', id, 'b', 0.0D)"),
    ("INTERVAL 1 DAY", "INTERVAL 24 HOURS"),
]
EQUAL_WITHOUT_ANSI_MODE = [
    ("id || '.9'", "int(id)"),
    ("true", "1"),
    ("16777217", "float(16777216)"),
]


# Each maps the integer {0} to a key. Any two of one group can be compared.
KEY_GROUPS = [
    ["tinyint({0})", "int({0})", "bigint({0})"],
    ["{0} * 1000003L", "int({0} * 1000003)", "decimal({0} * 1000003)", "string({0} * 1000003)"],
    ["DATE '2024-03-01' + int({0})", "timestamp(DATE '2024-03-01' + int({0}))"],
    ["DATE '1582-10-10' + int({0})"],
    ["'k' || {0}", "collate(IF(id % 2 = 0, 'k', 'K') || {0}, 'UTF8_LCASE')"],
    ["IF({0} = 1, double('nan'), {0} * IF(id % 2 = 0, 1D, -1D))", "float({0})"],
]


@pytest.mark.parametrize("seed", range(18))
def test_join_equals_the_plain_join(spark, set_option, seed):
    generator = random.Random(seed)
    how = ["inner", "semi", "inner", "anti", "inner", "semi"][seed % 6]
    null_safe, has_equal_names = generator.random() < 0.5, generator.random() < 0.5
    set_option(ANSI_OPTION, generator.random() < 0.5)
    groups = [KEY_GROUPS[seed // 3], *generator.sample(KEY_GROUPS, generator.randrange(2))]

    def make_side(row_count, prefix):
        columns = []
        for i, group in enumerate(groups):
            value = f"nullif(pmod(xxhash64(id, {generator.randrange(99)}), 13) - 6, 2)"
            # Collations that differ cannot be compared.
            key = group[seed % 2] if "collate" in group[-1] else generator.choice(group)
            columns.append(f"{key.format(value)} AS {prefix}{i}")
        return spark.range(row_count, numPartitions=2).selectExpr("id", *columns)

    small_prefix = "key" if has_equal_names else "other"
    large, small = make_side(400, "key"), make_side(8 * len(groups) ** 2, small_prefix)
    pairs = {f"key{i}": f"{small_prefix}{i}" for i in reversed(range(len(groups)))}
    comparisons = (
        large[a].eqNullSafe(small[b]) if null_safe else large[a] == small[b]
        for a, b in pairs.items()
    )
    expected = large.join(small, reduce(and_, comparisons), how)
    if has_equal_names:
        other_columns = [large.id, small.id] if how == "inner" else [large.id]
        expected = expected.select(*(large[name] for name in pairs), *other_columns)
    on = list(pairs) if has_equal_names else pairs
    assert_same_result(join(large, small, on, how, null_safe), expected)


@pytest.mark.parametrize(
    ("is_ansi_mode", "pairs"),
    [
        (True, EQUAL_IN_BOTH_MODES[:8]),
        (True, EQUAL_IN_BOTH_MODES[8:]),
        (False, EQUAL_IN_BOTH_MODES[:8]),
        (False, EQUAL_IN_BOTH_MODES[8:]),
        # Only the first keys are filtered. With all of them, planning would take minutes.
        (False, EQUAL_WITHOUT_ANSI_MODE + EQUAL_IN_BOTH_MODES),
    ],
)
def test_keys_are_cast_as_spark_casts_them(spark, set_option, is_ansi_mode, pairs):
    set_option(ANSI_OPTION, is_ansi_mode)
    set_option("spark.sql.adaptive.enabled", False)
    large = make_frame(spark, 1000, [pair[0] for pair in pairs])
    small = make_frame(spark, 100, [pair[1] for pair in pairs]).drop("id")
    joined = join(large, small, small.columns).select("id")
    assert_same_result(joined, large.join(small, small.columns).select("id"), 100)
    assert max(get_output_row_counts(joined, "Exchange")) < 120


def test_char_columns_are_padded(spark):
    for table, row_count, width in ("narrow", 1000, 3), ("wide", 100, 6):
        spark.sql(f"CREATE TABLE {table} (id BIGINT, key CHAR({width})) USING parquet")
        spark.sql(f"INSERT INTO {table} SELECT id, string(id) FROM range({row_count})")
    large, small = spark.table("narrow"), spark.table("wide")
    check_join(large, small, "KEY", 100)
    assert_same_result(join(large, small, "KEY", null_safe=True), large.join(small, "KEY"))


def test_null_safe_join_matches_nulls(spark):
    large = make_frame(spark, 20, ["IF(id < 7, NULL, id)"])
    small = make_frame(spark, 6, ["IF(id < 2, NULL, id + 10)"])
    expected = large.join(small, large.key0.eqNullSafe(small.key0))
    assert_same_result(join(large, small, {"key0": "key0"}, null_safe=True), expected, 18)


def test_small_side_that_reads_the_clock_is_evaluated_once(spark):
    small = spark.range(100).selectExpr("id * 10 + unix_micros(to_timestamp('now')) % 997 AS id")
    ids = sorted(row.id for row in join(spark.range(2000), small, "id").collect())
    assert ids == list(range(ids[0], ids[0] + 1000, 10))


@pytest.mark.parametrize("is_reliable", [False, True])
def test_source_may_change_after_the_call(spark, tmp_path, is_reliable):
    source = tmp_path / "ids.csv"
    source.write_text("1\n5\n")
    context = spark.sparkContext
    if is_reliable:
        context.setCheckpointDir(str(tmp_path / "checkpoints"))
    try:
        joined = join(spark.range(10), spark.read.csv(str(source), "id long"), "id")
    finally:
        context._jsc.sc().setCheckpointDir(None)
    source.write_text("5\n7\n")
    assert sorted(row.id for row in joined.collect()) == [1, 5]
    assert any(tmp_path.glob("checkpoints/*/rdd-*")) == is_reliable


@pytest.mark.parametrize("malformed_side", ["large", "small"])
def test_malformed_key_raises_only_if_it_reaches_the_join(spark, malformed_side):
    numbers = make_frame(spark, 10, ["id"]).drop("id")
    strings = make_frame(spark, 10, ["IF(id = 3, 'three', string(id))"])
    large, small = (strings, numbers) if malformed_side == "large" else (numbers, strings)
    joined = join(large, small, "key0")
    assert_same_result(joined.where("id != 3"), large.join(small, "key0").where("id != 3"), 9)
    with pytest.raises(NumberFormatException, match="three"):
        joined.collect()


@pytest.mark.parametrize("null_safe", [False, True])
def test_columns_may_share_a_name(spark, null_safe):
    large = spark.range(50).selectExpr("1 AS x", "id AS `a.b`", "-id AS `A.B`", "2 AS x")
    small = spark.range(5).selectExpr("id * 3 AS `a.b`", "id AS `a.b`", "3 AS x")
    joined = join(large, small, "a.b", null_safe=null_safe)
    assert_same_result(joined, large.join(small, "a.b"), 5)


def test_self_join_resolves_columns_as_the_plain_join_does(spark):
    people = spark.range(100).selectExpr("id", "id % 7 AS manager_id")
    managers = people.where("id < 3")
    joined = join(people.alias("p"), managers.alias("m"), {"manager_id": "id"})
    expected = people.alias("p").join(managers.alias("m"), sf.expr("p.manager_id = m.id"))
    assert_same_result(joined.select("p.id", "m.*"), expected.select("p.id", "m.*"), 44)
    with pytest.raises(AnalysisException, match="ambiguous"):
        join(people, managers, {"manager_id": "id"}).select(managers["id"])


def test_empty_sides(spark):
    check_join(spark.range(100), spark.range(0), "id", 0)
    check_join(spark.range(0), spark.range(100), "id", 0)
    check_join(spark.range(100), spark.sql("SELECT bigint(NULL) AS id"), "id", 0)


def test_extreme_integers(spark):
    keys = [-(2**63), -1, 0, 2**63 - 1]
    small = spark.sql(f"SELECT explode(array({', '.join(f'{key}L' for key in keys)})) AS id")
    check_join(small.union(spark.range(5, 9)), small, "id", 4)
    check_join(spark.range(-5, 5).selectExpr("tinyint(id) AS id"), small, "id", 2)


@pytest.mark.parametrize("first_key", [-(2**63), -3000, 2**63 - 6000])
def test_bitmap_accepts_exactly_the_keys(spark, set_option, first_key):
    set_option("spark.sql.adaptive.enabled", False)
    large = spark.range(6000).selectExpr(f"IF(id = 1, NULL, {first_key}L + id) AS id")
    small = large.where("id IS NULL OR xxhash64(id) % 3 = 0")
    joined = join(large.union(spark.range(2**40, 2**40 + 9)), small, "id", "semi", null_safe=True)
    assert_same_result(joined, small)
    assert max(get_output_row_counts(joined, "Exchange")) == small.count()
    assert "getbit" in get_plan(joined)


@pytest.fixture(scope="module")
def clustered(spark, tmp_path_factory):
    """100,000 rows in order of `id` and `day`, in row groups of 1,000."""
    path = str(tmp_path_factory.mktemp("clustered") / "table")
    rows = spark.range(100_000, numPartitions=2).selectExpr(
        "int(id) AS id", "DATE '2000-01-01' + int(id / 100) AS day"
    )
    rows.write.option("parquet.block.row.count.limit", 1000).parquet(path)
    return spark.read.parquet(path)


@pytest.mark.parametrize(
    ("key", "key_count", "row_count", "max_scanned_rows", "uses_python"),
    [
        ("id + 5000 AS id", 2000, 2000, 2000, False),  # The bounds are exact.
        ("id % 2 * 90000 + id * 7 AS id", 100, 100, 2000, False),  # So is an IN list.
        ("id % 3 * 40000 + id * 5 AS id", 1200, 1200, 18_000, False),  # So is a bitmap.
        ("IF(id = 0, -1000000000, id * 5) AS id", 1200, 1199, 6000, True),
        ("DATE '2000-01-01' + int(id * 2 - 2390) AS day", 1200, 500, 1000, False),
        ("DATE '2000-01-01' + int(id * 300) AS day", 3, 300, 3000, False),
    ],
)
def test_predicates_reach_the_parquet_scan(
    spark, set_option, clustered, key, key_count, row_count, max_scanned_rows, uses_python
):
    set_option("spark.sql.adaptive.enabled", False)
    small = spark.range(key_count).selectExpr(key)
    joined = check_join(clustered, small, small.columns, row_count, "semi")
    assert row_count <= sum(get_output_row_counts(joined, "Scan parquet")) <= max_scanned_rows
    assert max(get_output_row_counts(joined, "Exchange")) <= max(key_count, row_count) * 1.2
    assert ("ArrowEvalPython" in get_plan(joined)) == uses_python


def test_small_side_past_the_driver_limit(spark, set_option, monkeypatch, clustered):
    monkeypatch.setattr(_prefilter, "_MAX_COLLECTED_VALUES", 10)
    set_option("spark.sql.adaptive.enabled", False)
    joined = check_join(clustered, spark.range(3000, 5000, 10), "id", 200)
    assert get_output_row_counts(joined, "Scan parquet") == [2000]
    assert max(get_output_row_counts(joined, "Exchange")) < 260


@pytest.mark.parametrize("is_hinted", [False, True])
def test_broadcast_join_stays_one_and_skips_python(spark, set_option, clustered, is_hinted):
    set_option("spark.sql.adaptive.enabled", False)
    small = spark.range(0, 20_000, 10)
    if is_hinted:
        small = sf.broadcast(small)
    else:
        set_option("spark.sql.autoBroadcastJoinThreshold", "50KB")
    joined = check_join(clustered, small, "id", 2000)
    assert "BroadcastHashJoin" in get_plan(joined) and "Python" not in get_plan(joined)
    assert get_output_row_counts(joined, "Scan parquet") == [20_000]


def test_stream_is_joined_without_a_filter(spark):
    stream = spark.readStream.format("rate").load()
    assert join(stream, spark.range(3), {"value": "id"}).columns == ["timestamp", "value", "id"]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ([[]], ValueError, "join: on must name at least one column"),
        ([{}], ValueError, "join: on must name at least one column"),
        ([5], TypeError, "join: on must be a column name"),
        (["id", "left"], ValueError, "join: how must be 'inner', 'semi' or 'anti', got 'left'"),
        (["missing"], AnalysisException, "missing"),
        ([{"id": "missing"}], AnalysisException, "missing"),
    ],
)
def test_invalid_argument_raises(spark, arguments, error, message):
    with pytest.raises(error, match=message):
        join(spark.range(1), spark.range(1), *arguments)

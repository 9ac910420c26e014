"""A join that reads its small side once, and filters the large side by those rows."""

from collections.abc import Mapping, Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sf
from pyspark.sql.utils import is_remote

from bloomline.spark._columns import make_column, parse_column_names
from bloomline.spark._plans import get_broadcast_side, resolve_join_key
from bloomline.spark._prefilter import is_ordinal, prefilter_rows

_JOIN_TYPES = ("inner", "semi", "left_semi", "leftsemi", "anti", "left_anti", "leftanti")

# Spark's constraint inference takes 2^n steps for a predicate on n aliased columns.
_MAX_FILTERED_KEY_COUNT = 8


def join(
    large: DataFrame,
    small: DataFrame,
    on: str | Sequence[str] | Mapping[str, str],
    how: str = "inner",
    null_safe: bool = False,
) -> DataFrame:
    """Return the rows and columns of `large.join(small, on, how)`, reading less of `large`.

    `on` has the names of key columns that both sides share, or maps names in `large` to names in
    `small`. With a mapping, an inner join keeps the key columns of both sides. `how` is "inner",
    "semi" or "anti". With `null_safe`, keys are compared by `<=>`.

    The call may evaluate `small` and checkpoint its rows. `large` is read once for each action.
    """
    if is_remote():
        raise NotImplementedError(
            "join needs Spark's analyzer, which Spark Connect does not expose"
        )
    if how not in _JOIN_TYPES:
        raise ValueError(f"join: how must be 'inner', 'semi' or 'anti', got {how!r}")
    if isinstance(on, Column):
        raise TypeError("join: on must be names, or a dict from names in large to names in small")
    original_names: dict[str, str] = {}
    if isinstance(on, Mapping):
        large_names = parse_column_names(list(on), "join", "on")
        small_names = parse_column_names(list(on.values()), "join", "on")
    else:
        large_names = small_names = parse_column_names(on, "join", "on")
        large = _rename_duplicate_keys(large, large_names, original_names)
        small = _rename_duplicate_keys(small, small_names, original_names)
    name_pairs = list(zip(large_names, small_names, strict=True))
    if how != "inner":
        small = small.select([make_column(name) for name in dict.fromkeys(small_names)])

    def join_frames(left: DataFrame, right: DataFrame) -> DataFrame:
        if isinstance(on, Mapping):
            return _join_on_pairs(left, right, name_pairs, how, null_safe)
        joined = left.join(right, large_names, how)
        if null_safe:
            # As in Spark's join on names, the keys come first, and those of `right` are dropped.
            key_columns = [make_column(name) for name in joined.columns[: len(large_names)]]
            left = left.select(*key_columns, left.drop(*large_names)["*"])
            joined = _join_on_pairs(left, right, name_pairs, how, null_safe, small_names)
        return joined.withColumnsRenamed(original_names)

    plain_join = join_frames(large, small)
    # An anti join keeps the rejected rows. Sending them past the join would read `large` twice, and
    # the two reads may differ. A stream reads its other side again for each batch.
    if how.endswith("anti") or plain_join.isStreaming:
        return plain_join
    keys = [key for pair in name_pairs if (key := resolve_join_key(large, small, *pair))]
    broadcast_side = get_broadcast_side(plain_join)
    is_broadcast = broadcast_side == "BuildRight"
    if (
        not keys
        or broadcast_side == "BuildLeft"
        or (is_broadcast and not any(map(is_ordinal, keys)))
    ):
        return plain_join

    snapshot = _checkpoint(small)
    candidates = prefilter_rows(
        large, snapshot, keys[:_MAX_FILTERED_KEY_COUNT], null_safe, is_broadcast
    )
    # The optimizer removes the empty branch. Until then it lets the analyzer reject an ambiguous
    # `small[name]` on a self-join's result, which would otherwise resolve to the column of `large`.
    small = small.limit(0).union(snapshot)
    # A checkpoint keeps the size estimate of `small`, but not its hints.
    return join_frames(candidates, sf.broadcast(small) if is_broadcast else small)


def _checkpoint(frame: DataFrame) -> DataFrame:
    # A DataFrame caches its plan, with the time and the shuffles of its first action.
    frame = frame.select("*")
    has_directory = frame.sparkSession.sparkContext.getCheckpointDir() is not None
    return frame.checkpoint() if has_directory else frame.localCheckpoint()


def _rename_duplicate_keys(
    frame: DataFrame, key_names: list[str], original_names: dict[str, str]
) -> DataFrame:
    """Leave each key name to its first column, on which Spark joins. Extend `original_names`."""
    is_case_sensitive = (
        str(frame.sparkSession.conf.get("spark.sql.caseSensitive")).lower() == "true"
    )
    normalize = str if is_case_sensitive else str.lower
    names = frame.columns.copy()
    for key_name in key_names:
        indices = [i for i, name in enumerate(names) if normalize(name) == normalize(key_name)]
        for index in indices[1:]:
            unique_name = f"__bloomline_duplicate{len(original_names)}"
            original_names[unique_name], names[index] = names[index], unique_name
    return frame if names == frame.columns else frame.toDF(*names)


def _join_on_pairs(
    left: DataFrame,
    right: DataFrame,
    name_pairs: list[tuple[str, str]],
    how: str,
    null_safe: bool,
    dropped_right_names: Sequence[str] = (),
) -> DataFrame:
    # The condition uses copies of the keys, whose names are unambiguous even in a self-join.
    left_keys = {f"__bloomline_left{i}": make_column(p[0]) for i, p in enumerate(name_pairs)}
    right_keys = {f"__bloomline_right{i}": make_column(p[1]) for i, p in enumerate(name_pairs)}
    operator = "<=>" if null_safe else "="
    comparisons = (f"{a} {operator} {b}" for a, b in zip(left_keys, right_keys, strict=True))
    condition = sf.expr(" AND ".join(comparisons))
    right = right.withColumns(right_keys).drop(*dropped_right_names)
    return left.withColumns(left_keys).join(right, condition, how).drop(*left_keys, *right_keys)

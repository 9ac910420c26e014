"""Reads from Spark's plans what no public call gives. These are the only uses of its internals."""

from typing import Any, NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sf
from pyspark.sql.types import DataType

from bloomline.spark._columns import has_collation, make_column


class Operand(NamedTuple):
    """A key column of one side, and the expression of it that the join compares."""

    name: str
    data_type: DataType
    expression: Column


class JoinKey(NamedTuple):
    large: Operand
    small: Operand


def get_broadcast_side(joined: DataFrame) -> str | None:
    """Return 'BuildLeft' or 'BuildRight' if the last join of `joined` broadcasts a side."""
    plan = joined._jdf.queryExecution().sparkPlan()
    while plan.children().size() == 1:
        plan = plan.children().head()
    return plan.buildSide().toString() if plan.nodeName() == "BroadcastHashJoin" else None


def resolve_join_key(
    large: DataFrame, small: DataFrame, large_name: str, small_name: str
) -> JoinKey | None:
    """Return the key, or None if values that Spark compares as equal may have different hashes."""
    # The implicit casts depend on both types, ANSI mode and Spark's version.
    large = large.select(make_column(large_name).alias("key"))
    small = small.select(make_column(small_name).alias("key"))
    projection = large.join(small, "key")._jdf.queryExecution().analyzed()
    equality = projection.children().head().condition().get()
    if equality.nodeName() != "EqualTo":
        return None
    large_operand = _rebuild_operand(equality.left(), large_name)
    small_operand = _rebuild_operand(equality.right(), small_name)
    if large_operand is None or small_operand is None:
        return None
    return JoinKey(
        Operand(large_name, large.schema[0].dataType, large_operand),
        Operand(small_name, small.schema[0].dataType, small_operand),
    )


def _rebuild_operand(expression: Any, name: str) -> Column | None:
    """Return a Column that computes the Catalyst `expression` of the column `name`, if possible."""
    node_name, type_sql = expression.nodeName(), expression.dataType().sql()
    if has_collation(type_sql) or node_name not in ("AttributeReference", "Cast", "StringRPad"):
        return None
    if node_name == "AttributeReference":
        return make_column(name)
    source = expression.children().head()
    child = _rebuild_operand(source, name)
    if child is None:
        return None
    if node_name == "StringRPad":  # CHAR columns of different lengths are padded to the longer one.
        return sf.rpad(child, expression.len().value(), " ")
    # Only the join may raise for a malformed string, because a later `where` may remove its row.
    can_raise = expression.ansiEnabled() and source.dataType().sql() == "STRING"
    return child.try_cast(type_sql) if can_raise else child.cast(type_sql)

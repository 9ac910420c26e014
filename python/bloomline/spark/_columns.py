"""Column names and types, for both the build and the join."""

import re
from collections.abc import Sequence

from pyspark.sql import Column
from pyspark.sql import functions as sf

_NON_BINARY_COLLATION = re.compile(r"\bcollate (?!utf8_binary\b)", re.IGNORECASE)


def parse_column_names(names: str | Sequence[str], call: str, parameter: str) -> list[str]:
    """Return `names` as a list of at least one name."""
    if isinstance(names, str):
        return [names]
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise TypeError(
            f"{call}: {parameter} must be a column name or a list of them, got {names!r}"
        )
    if not names:
        raise ValueError(f"{call}: {parameter} must name at least one column, got {names!r}")
    return list(names)


def quote_name(name: str) -> str:
    """Return SQL for the top-level column `name`. As in a join's `on`, a dot is part of it."""
    return "`" + name.replace("`", "``") + "`"


def make_column(name: str) -> Column:
    return sf.col(quote_name(name))


def has_collation(type_sql: str) -> bool:
    """Return whether strings with different bytes can be equal, anywhere in the SQL type."""
    return _NON_BINARY_COLLATION.search(type_sql) is not None

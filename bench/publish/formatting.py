"""Markdown tables, and the number formats of their cells."""

import math
from collections.abc import Iterable, Sequence


def format_table(caption: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Returns a table below `caption`, which states its unit."""
    lines = [headings, ["---"] * len(headings), *rows]
    return f"{caption}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def format_number(value: float, digit_count: int = 3) -> str:
    """Rounds to `digit_count` significant digits, but keeps every digit before the point."""
    magnitude = math.floor(math.log10(value)) if value > 0 else 0
    return f"{value:,.{max(0, digit_count - 1 - magnitude)}f}"


def format_ratio(value: float) -> str:
    return f"{format_number(value, 2)}x"


def format_range(ratios: Sequence[float]) -> str:
    return f"{format_ratio(min(ratios))} to {format_ratio(max(ratios))}"


def format_percent(fraction: float) -> str:
    return f"{format_number(100 * fraction)}%"


def format_name(name: str) -> str:
    """Escapes a row name, in which Markdown would read <8> as an HTML tag."""
    return name.replace("<", "\\<")

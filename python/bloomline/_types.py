"""The types of the package's arguments and results."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from typing import (
    IO,
    TYPE_CHECKING,
    Any,
    Literal,
    NamedTuple,
    Protocol,
    TypeAlias,
    TypedDict,
    final,
)
from uuid import UUID

import numpy as np

if TYPE_CHECKING:
    from bloomline._native import CountingFilter, Filter, ScalableFilter


class CorruptFilterError(ValueError):
    """Stored bytes are truncated or corrupt, or are not a filter."""

    __module__ = "bloomline"


class IncompatibleFilterError(ValueError):
    """Filters or builders cannot be combined, because their sizes or options differ."""

    __module__ = "bloomline"


class ArrowArrayExporter(Protocol):
    def __arrow_c_array__(self) -> Any: ...


class ArrowStreamExporter(Protocol):
    def __arrow_c_stream__(self) -> Any: ...


@final
@dataclass(frozen=True, eq=False)
class Hashes:
    """A batch of results of `hash` or `hash_batch`, which a filter of any key kind accepts.

    They must have been computed with the filter's `key_normalization`.
    """

    values: Iterable[int | np.integer[Any] | None] | ArrowArrayExporter | ArrowStreamExporter


Value: TypeAlias = (
    int | float | str | bytes | Decimal | date | time | timedelta | UUID | np.generic | None
)
Key: TypeAlias = Value | tuple[Value, ...]
Batch: TypeAlias = Iterable[Key] | ArrowArrayExporter | ArrowStreamExporter | Hashes

Count: TypeAlias = int | float  # A float must be a whole number, such as 1e6.
PathOrFile: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes] | IO[bytes] | io.IOBase

Layout: TypeAlias = Literal["cache_line", "register_blocked"]
KeyKind: TypeAlias = Literal["unspecified", "text", "numbers"]
Nulls: TypeAlias = Literal["miss", "pass"]


class KeyNormalization(NamedTuple):
    """What every call does to a text key before it hashes it: trimming, and then case folding."""

    ignore_case: bool = False
    trim: bool = False


class KeyBounds(NamedTuple):
    """The smallest and the largest key of a `RuntimeFilter`."""

    min_key: int
    max_key: int


class SizingTarget(NamedTuple):
    """The number of distinct keys that a filter was sized for, and its FPR with them."""

    key_count: int
    fpr: float


class Shape(NamedTuple):
    """What a sizing call chooses."""

    size_bytes: int
    k: int
    layout: Layout


class Options(TypedDict, total=False):
    """The optional keyword arguments of a sizing call."""

    seed: int
    """Changes which absent keys check present. Filters combine only if their seeds are equal."""
    k: int | None
    """The number of probes per key: 4, 8, 12 or 16. By default the sizing call chooses it."""
    mergeable: bool
    """Makes filters with one seed and layout combine, whatever their key counts and FPRs."""
    layout: Layout
    """'register_blocked' is faster than the default, for FPRs of 0.1% or more."""
    key_kind: KeyKind
    """Stored with the filter. A key of another kind raises TypeError."""
    key_normalization: KeyNormalization
    """Stored with the filter, and applied to text keys. Filters combine only if it is equal."""


def describe_filter(bloom_filter: "Filter | CountingFilter | ScalableFilter") -> str:
    """Return the repr of `bloom_filter`, in constant time."""
    fields: dict[str, object] = {"size_bytes": bloom_filter.size_bytes()}
    if target := bloom_filter.get_sizing_target():
        fields |= {"sized_for": target.key_count, "fpr": target.fpr}
    if hasattr(bloom_filter, "k"):
        fields["k"] = bloom_filter.k()
    else:
        fields["stage_count"] = bloom_filter.get_stage_count()
    fields |= {"layout": bloom_filter.get_layout(), "seed": bloom_filter.seed()}
    normalization = bloom_filter.get_key_normalization()
    if any(normalization):
        fields |= normalization._asdict()
    text = " ".join(f"{name}={value!r}" for name, value in fields.items())
    return f"<bloomline.{type(bloom_filter).__name__} {text}>"

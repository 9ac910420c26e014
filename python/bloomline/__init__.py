"""Cache-line-blocked Bloom filters with SIMD batch kernels.

A key is an int, float, bool, str, bytes, Decimal, date, time, datetime, timedelta, UUID, NumPy
or pyarrow scalar, or a tuple of these. None is a null. A batch of keys is any iterable, a NumPy
array, or an object with the Arrow PyCapsule interface. Every object may be shared between threads.

The modules `bloomline.parquet` and `bloomline.spark` are imported separately.
"""

from bloomline._loading import load
from bloomline._native import (
    NULL_HASH,
    CountingFilter,
    Filter,
    FilterBuilder,
    FilterIndex,
    RuntimeFilter,
    ScalableFilter,
    __version__,
    active_target,
    hash_batch,
)
from bloomline._native import hash as hash  # Not in __all__, so that `import *` keeps the builtin.
from bloomline._threads import set_thread_count
from bloomline._types import (
    Batch,
    CorruptFilterError,
    Hashes,
    IncompatibleFilterError,
    Key,
    KeyBounds,
    KeyNormalization,
    Options,
    Shape,
    SizingTarget,
)

__all__ = [
    "NULL_HASH",
    "Batch",
    "CorruptFilterError",
    "CountingFilter",
    "Filter",
    "FilterBuilder",
    "FilterIndex",
    "Hashes",
    "IncompatibleFilterError",
    "Key",
    "KeyBounds",
    "KeyNormalization",
    "Options",
    "RuntimeFilter",
    "ScalableFilter",
    "Shape",
    "SizingTarget",
    "__version__",
    "active_target",
    "hash_batch",
    "load",
    "set_thread_count",
]

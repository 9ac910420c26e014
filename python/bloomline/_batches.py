"""Decides how the extension module reads a batch of keys."""

import itertools
import sys
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bloomline._keys import normalize_time_unit


class SeparateColumns(NamedTuple):
    """Rows of several values, as two or more batches of equal length."""

    columns: list[Any]


class NumpyValues(NamedTuple):
    """An array of one dimension in native byte order."""

    values: NDArray[Any]
    mask: NDArray[np.bool] | None  # True where a row is null.
    unit: str | None = None  # If set, `values` are int64 counts of this unit of time.


class ArrowValues(NamedTuple):
    """An object with the Arrow PyCapsule interface."""

    exporter: Any
    is_stream: bool = False  # Its arrays may not all be in memory.


class _ArrayObjects:
    """The elements of a NumPy array, which are converted to objects a few thousand at a time."""

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array

    def __iter__(self) -> Iterator[Any]:
        starts = range(0, len(self.array), 4096)
        return itertools.chain.from_iterable(self.array[i : i + 4096].tolist() for i in starts)


def prepare_batch(keys: Any, call: str) -> Any:
    """Return `keys` as one of the records above, or as an iterable of keys.

    That is an iterator unless all the keys are in memory.
    """
    if isinstance(keys, list | tuple):
        return keys
    pyarrow = sys.modules.get("pyarrow")
    if pyarrow and isinstance(
        keys, (pyarrow.Array, pyarrow.Table, pyarrow.RecordBatch, pyarrow.ChunkedArray)
    ):
        return ArrowValues(keys)
    if isinstance(keys, np.ndarray):
        return _prepare_numpy(keys, call)
    if isinstance(keys, str | bytes | bytearray | memoryview):
        raise TypeError(
            f"{call}: keys must be a batch, got one {type(keys).__name__}; put it in a list"
        )
    if (pandas := sys.modules.get("pandas")) and isinstance(keys, pandas.DataFrame):
        # The Arrow export would make the index one more column of the key.
        return _prepare_columns([column for _, column in keys.items()], call)
    if pandas and isinstance(
        keys, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray
    ):
        return _prepare_pandas_column(keys, pandas, call)
    if polars := sys.modules.get("polars"):
        # Polars exports Object values as their addresses, and 128-bit integers in a private format.
        unexportable = (polars.Object, polars.Int128, polars.UInt128)
        if isinstance(keys, polars.Series) and keys.dtype in unexportable:
            return keys.to_list()
        if isinstance(keys, polars.DataFrame) and any(each in unexportable for each in keys.dtypes):
            return _prepare_columns(keys.get_columns(), call)
        if isinstance(keys, polars.LazyFrame):
            raise TypeError(f"{call}: keys is a LazyFrame; pass the result of its collect()")
        if isinstance(keys, polars.Series | polars.DataFrame):
            return ArrowValues(keys)
    # The type is inspected because data frames treat unknown attributes as column names.
    if hasattr(type(keys), "__arrow_c_array__") or hasattr(type(keys), "__arrow_c_stream__"):
        return ArrowValues(keys, is_stream=True)
    if isinstance(keys, Set | Mapping | MappingView | Sequence) and not isinstance(keys, range):
        return keys
    try:
        return iter(keys)
    except TypeError as error:
        raise TypeError(
            f"{call}: keys must be an iterable, a NumPy array or an Arrow array, "
            f"got {type(keys).__name__}"
        ) from error


def _prepare_columns(columns: list[Any], call: str) -> Any:
    if not columns:
        raise ValueError(f"{call}: keys must have at least one column, got 0")
    if len(columns) == 1:
        return prepare_batch(columns[0], call)
    return SeparateColumns(columns)


def _prepare_numpy(array: NDArray[Any], call: str) -> Any:
    if array.ndim != 1:
        raise ValueError(f"{call}: keys must have one dimension, got shape {array.shape}")
    dtype = array.dtype
    if dtype.names is not None:
        return _prepare_columns([array[name] for name in dtype.names], call)
    if dtype.kind in "OT" or dtype.type is np.longdouble:
        return _ArrayObjects(array)

    mask = None
    # Importing numpy.ma is slow, and without it there is no masked array.
    if "numpy.ma" in sys.modules and np.ma.is_masked(array):
        mask = np.ma.getmaskarray(array)
    values = np.asarray(array).astype(dtype.newbyteorder("="), copy=False)
    if dtype.kind not in "mM":
        return NumpyValues(values, mask)
    values, unit = normalize_time_unit(values, call)
    return NumpyValues(values.view(np.int64), mask, unit)


def _prepare_pandas_column(keys: Any, pandas: Any, call: str) -> Any:
    # The Arrow export would turn NaN into null, and reject objects of mixed types.
    if isinstance(keys.dtype, np.dtype):
        return _prepare_numpy(keys.to_numpy(), call)
    # pandas imports pyarrow if it is installed, and needs it for the export.
    if "pyarrow" in sys.modules and _has_exact_arrow_export(keys.dtype, pandas):
        return ArrowValues(pandas.Series(keys, copy=False))
    objects = np.asarray(keys.astype(object))
    # As in its dense form, a NaN in a sparse column is a key.
    if isinstance(keys.dtype, pandas.SparseDtype):
        return _prepare_numpy(objects, call)
    return _prepare_numpy(np.where(pandas.isna(objects), np.array(None), objects), call)


def _has_exact_arrow_export(dtype: Any, pandas: Any) -> bool:
    # pyarrow converts categories that are objects to one type, which may fail or truncate them.
    if isinstance(dtype, pandas.CategoricalDtype):
        return bool(dtype.categories.dtype != object or dtype.categories.inferred_type == "string")
    return not isinstance(dtype, pandas.SparseDtype)

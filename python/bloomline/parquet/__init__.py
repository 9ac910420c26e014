"""Skips the row groups of Parquet files by their statistics and Bloom filters. It needs pyarrow."""

import os
from typing import BinaryIO

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from bloomline._types import Batch
from bloomline.parquet._datasets import DatasetPruner
from bloomline.parquet._ranges import RangeReader
from bloomline.parquet._selector import RowGroupSelector

__all__ = ["prune_dataset", "select_row_groups"]


def select_row_groups(
    path: str | os.PathLike[str] | BinaryIO, column_name: str, values: Batch
) -> list[int]:
    """Return the ascending indices of the row groups where `column_name IN values` may hold.

    `path` is a path, or a seekable binary file. Only the footer and the column's filters are read.
    `column_name` is the dotted path of a leaf column. `values` are compared by value, so a Decimal
    matches at any scale and a datetime in any unit. A UUID may be text. A null matches nothing.

    A row group is selected unless its statistics or its filter exclude every value. An unreadable
    filter causes a RuntimeWarning. Raises KeyError for an unknown column, and ValueError for values
    of another category than the column's, such as a str for a timestamp.
    """
    if isinstance(path, str | bytes | os.PathLike):
        with open(path, "rb") as file:
            return select_row_groups(file, column_name, values)

    selector = RowGroupSelector("select_row_groups", column_name, values)
    metadata = pq.read_metadata(path)
    reader = RangeReader(pa.PythonFile(path, "r"), str(getattr(path, "name", "the file")))
    selected = selector.select(metadata, range(metadata.num_row_groups), reader)
    selector.emit_warnings()
    return selected


def prune_dataset(dataset: ds.Dataset, column_name: str, values: Batch) -> ds.Dataset:
    """Return a dataset of only the row groups of `dataset` where `column_name IN values` may hold.

    It has every matching row, and other rows too, so filter or join it as you would `dataset`.
    Partitions, statistics and Bloom filters are used in that order. The arguments and errors are
    those of `select_row_groups`, and `column_name` may also be a partition column.

    A file that cannot be pruned is kept, with a RuntimeWarning if it is unreadable or encrypted.
    `dataset` caches the footers, so reuse it for further lookups.
    """
    if not isinstance(dataset, ds.Dataset):
        raise TypeError(
            "prune_dataset: dataset must be a result of pyarrow.dataset.dataset(), "
            f"got {type(dataset).__name__}"
        )
    selector = RowGroupSelector("prune_dataset", column_name, values)
    pruned = DatasetPruner(selector, dataset.schema).prune(dataset)
    selector.emit_warnings()
    return pruned

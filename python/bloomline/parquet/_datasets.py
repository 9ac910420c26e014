"""Applies a RowGroupSelector to the partitions and files of a pyarrow dataset."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs
import pyarrow.parquet as pq

from bloomline.parquet._ranges import MapFunction, RangeReader
from bloomline.parquet._selector import RowGroupSelector
from bloomline.parquet._values import make_predicate

# The reads are tiny, so their latency limits the speed, and not the bandwidth.
_MIN_IO_THREAD_COUNT = 32

_READ_ERRORS = OSError, ValueError, pa.ArrowException

# Within each group, a scan's cast from the file's type keeps the value, or fails.
_COMPATIBLE_TYPES = [
    (pa.types.is_integer, pa.types.is_decimal),
    (pa.types.is_timestamp,),
    (pa.types.is_date,),
    (pa.types.is_time,),
    (
        *(pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view),
        *(pa.types.is_binary, pa.types.is_large_binary, pa.types.is_binary_view),
    ),
]


class DatasetPruner:
    """Prunes datasets that have one schema."""

    def __init__(self, selector: RowGroupSelector, schema: pa.Schema) -> None:
        self._selector = selector
        self._schema = schema
        self._key_type = _find_type(schema, selector.column_name)
        if self._key_type is None:
            raise KeyError(
                f"{selector.call}: column_name must be a column of {schema.names}, or a dotted "
                f"path in one, got {selector.column_name!r}"
            )
        # The footer of an empty file gives the key a Parquet type. That validates the values even
        # if no file is opened, and converts them for partitions.
        name = selector.column_name
        fields = [field for field in schema if f"{name}.".startswith(f"{field.name}.")]
        footer = pa.BufferOutputStream()
        pq.write_metadata(pa.schema(fields), footer)
        metadata = pq.read_metadata(footer.getvalue())
        _, self._column_type, self._predicate = selector.bind_column(metadata)

    def prune(self, dataset: ds.Dataset) -> ds.Dataset:
        # pyarrow has no public access to the expression of Dataset.filter().
        row_filter = dataset._scan_options.get("filter")
        if isinstance(dataset, ds.FileSystemDataset):
            fragments = list(dataset._get_fragments(row_filter))
            if not fragments:
                return dataset
            pruned = self._prune_files(dataset, fragments)
        elif isinstance(dataset, ds.UnionDataset):
            pruned = ds.UnionDataset(dataset.schema, map(self.prune, dataset.children))
        elif hasattr(dataset, "filter_expression"):  # A filtered child of a union.
            pruned = self.prune(dataset.child.filter(dataset.filter_expression))
        else:
            return dataset
        return pruned if row_filter is None else pruned.filter(row_filter)

    def _prune_files(self, dataset: ds.FileSystemDataset, fragments: list[Any]) -> ds.Dataset:
        name = self._selector.column_name
        # By index in `fragments`: the fragment, a subset of its row groups, or None.
        results = dict(enumerate(fragments))
        unresolved = {}
        for index, fragment in enumerate(fragments):
            # Without pandas, pyarrow cannot return a partition value that has nanoseconds.
            with suppress(ValueError):
                # A scan takes a partition's value even if the file has a column of that name.
                partition = ds.get_partition_keys(fragment.partition_expression)
                if name in partition:
                    results[index] = fragment if self._check_partition(partition[name]) else None
                elif isinstance(fragment, ds.ParquetFileFragment):
                    unresolved[index] = fragment
        if unresolved:
            pruned = self._prune_fragments(list(unresolved.values()))
            results.update(zip(unresolved, pruned, strict=True))
        return ds.FileSystemDataset(
            [fragment for fragment in results.values() if fragment is not None],
            dataset.schema,
            dataset.format,
            fragments[0].filesystem,  # pyarrow crashes on dataset.filesystem if there is none.
            dataset.partition_expression,
        )

    def _prune_fragments(self, fragments: list[Any]) -> list[Any]:
        options = fragments[0].format.default_fragment_scan_options.cache_options
        prune_fragment = partial(self._prune_fragment, options.hole_size_limit)
        # A local read takes less time than passing the GIL to another thread.
        if _is_local(fragments[0].filesystem):
            with _prefetch_footers(fragments[1:]):
                return [prune_fragment(map, fragment) for fragment in fragments]
        # A file's task waits for its requests, so the two must not share a pool.
        thread_count = max(_MIN_IO_THREAD_COUNT, pa.io_thread_count())
        with ThreadPoolExecutor(thread_count) as request_pool:
            with ThreadPoolExecutor(thread_count) as file_pool:
                return list(file_pool.map(partial(prune_fragment, request_pool.map), fragments))

    def _prune_fragment(self, max_gap_bytes: int, map_requests: MapFunction, fragment: Any) -> Any:
        """Return `fragment`, a subset of its row groups, or None."""
        try:
            metadata = fragment.metadata
            file_type = _find_type(fragment.physical_schema, self._selector.column_name)
            if not _is_cast_exact(file_type, self._key_type):
                return fragment
            row_groups: Any = range(metadata.num_row_groups)
            if fragment.num_row_groups != len(row_groups):
                row_groups = [row_group.id for row_group in fragment.row_groups]
            with fragment.open() as file:
                reader = RangeReader(file, fragment.path, max_gap_bytes, map_requests)
                selected = self._selector.select(metadata, row_groups, reader)
        except KeyError:  # Writers name the elements of a list differently.
            return fragment
        except _READ_ERRORS as error:
            self._selector.add_warning(f"{fragment.path} is kept, because of this error: {error}")
            return fragment
        return fragment.subset(row_group_ids=selected) if selected else None

    def _check_partition(self, value: Any) -> bool:
        if value is None:
            return False
        # A duration column takes counts, and `value` has lost the nanoseconds of a time of day.
        is_lossy = pa.types.is_duration(self._key_type) or self._key_type == pa.time64("ns")
        if self._predicate.always_matches() or is_lossy:
            return True
        try:
            partition = make_predicate([pa.scalar(value, self._key_type)], self._column_type)
        except (pa.ArrowException, OverflowError):
            return True
        return self._predicate.intersects(partition)


def _is_local(filesystem: pyarrow.fs.FileSystem | None) -> bool:
    while isinstance(filesystem, pyarrow.fs.SubTreeFileSystem):
        filesystem = filesystem.base_fs
    return filesystem is None or isinstance(filesystem, pyarrow.fs.LocalFileSystem)


@contextmanager
def _prefetch_footers(fragments: list[Any]) -> Iterator[None]:
    """Parse footers on a second thread, which needs no GIL for it. Empties `fragments` on exit."""

    def load_footers() -> None:
        for fragment in fragments:
            with suppress(*_READ_ERRORS):  # The caller gets the same exception, and reports it.
                fragment.ensure_complete_metadata()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(load_footers)
        try:
            yield
        finally:
            fragments.clear()


def _find_type(parent: pa.Schema | pa.StructType, path: str) -> pa.DataType | None:
    """Return the type of the leaf at the dotted `path`, or of the list or map that contains it."""
    # A field's own name may contain dots.
    name = path
    while (index := parent.get_field_index(name)) < 0:
        name, separator, _ = name.rpartition(".")
        if not separator:
            return None
    field_type = parent.field(index).type
    if name != path and pa.types.is_struct(field_type):
        return _find_type(field_type, path[len(name) + 1 :])
    return field_type.value_type if pa.types.is_dictionary(field_type) else field_type


def _is_cast_exact(source: pa.DataType | None, target: pa.DataType) -> bool:
    """Return whether a scan's values of type `target` equal the file's values of type `source`."""
    if source is None or source == target:
        return source is not None
    if pa.types.is_floating(source) and pa.types.is_floating(target):
        return bool(source.bit_width < target.bit_width)
    return any(
        any(has_type(source) for has_type in group) and any(has_type(target) for has_type in group)
        for group in _COMPATIBLE_TYPES
    )

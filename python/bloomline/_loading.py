"""The file handling of `load`."""

import contextlib
import io
import mmap as mmap_module
import os
import stat
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bloomline._native import (
    CountingFilter,
    Filter,
    FilterBuilder,
    FilterIndex,
    RuntimeFilter,
    ScalableFilter,
)
from bloomline._types import PathOrFile

_CHUNK_BYTES = 1 << 20
_COMPRESSION_HINT = "; for a compressed file, pass gzip.open(path) or the like, without mmap"

# The length of a header, the offset of its kind, and the kinds. See docs/format.md.
_HEADER_BYTES = 64
_KIND_OFFSET = 10
_CLASSES = {
    b"\1": Filter,
    b"\2": CountingFilter,
    b"\4": ScalableFilter,
    b"\6": FilterBuilder,
    b"\7": RuntimeFilter,
    b"\10": FilterIndex,
}


def load(path: PathOrFile, mmap: bool = False) -> Any:
    """Return the filter, builder or index at `path`, which may be a binary file object.

    With `mmap` it is read-only. A Filter, CountingFilter or FilterIndex then reads the file in
    place, and all processes that map the file share its memory.
    """
    return load_object(None, path, mmap=mmap)


def load_object(cls: Any, path: Any, *, mmap: bool = False, **keywords: Any) -> Any:
    """Do what `load` does. `cls` is the expected class or None, and `keywords` are its own."""
    if isinstance(path, bytes | bytearray | memoryview) and 0 in path:
        raise ValueError(
            "load: path is bytes that are not a path; pass a stored form to deserialize"
        )
    is_file = hasattr(path, "read") and not isinstance(path, os.PathLike)
    name = getattr(path, "name", "the file object") if is_file else os.fsdecode(path)
    with contextlib.nullcontext(path) if is_file else Path(name).open("rb") as file:
        if isinstance(file, io.TextIOBase):
            raise TypeError(f"load: {name} must be open in binary mode")
        try:
            return (_map_object if mmap else _read_object)(cls, file, keywords)
        except ValueError as error:
            hint = _COMPRESSION_HINT if "magic number" in str(error) else ""
            error.args = (f"load: {name}: {error}{hint}",)
            raise


def _find_class(stored: bytes | memoryview) -> Any:
    # For any other bytes, Filter raises the error that names the cause.
    return _CLASSES.get(bytes(stored[_KIND_OFFSET : _KIND_OFFSET + 1]), Filter)


def _read_chunk(file: Any, size: int) -> bytes:
    """Return the next `size` bytes, or fewer at the end. A pipe may return only a few at once."""
    chunks = []
    while size > 0 and (chunk := file.read(size)):
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)


def _read_object(cls: Any, file: Any, keywords: dict[str, Any]) -> Any:
    header = _read_chunk(file, _HEADER_BYTES)
    cls = cls or _find_class(header)
    if hasattr(cls, "_read"):
        return cls._read(header, partial(_read_chunk, file), **keywords)
    if hasattr(cls, "_open"):
        return cls._open(_read_aligned(header, file, cls._get_stored_size(header)), **keywords)
    stored = bytearray(header)
    while chunk := file.read(_CHUNK_BYTES):
        stored += chunk
    return cls.deserialize(memoryview(stored).toreadonly(), **keywords)


def _read_aligned(header: bytes, file: Any, size: int) -> memoryview:
    """Return `header` and the rest of `file` at a multiple of 64, up to one byte past `size`."""
    array = np.empty(size + 64, np.uint8)
    buffer = array[-array.ctypes.data % 64 :].data
    end, chunk = 0, header
    while chunk:
        buffer[end : end + len(chunk)] = chunk
        end += len(chunk)
        chunk = file.read(min(_CHUNK_BYTES, size + 1 - end))
    return buffer[:end].toreadonly()


def _map_object(cls: Any, file: Any, keywords: dict[str, Any]) -> Any:
    try:
        status = os.fstat(file.fileno())
    except (AttributeError, io.UnsupportedOperation):
        status = None
    if status is None or not stat.S_ISREG(status.st_mode):
        raise ValueError("mmap=True requires a regular file of the operating system")
    # An empty file cannot be mapped.
    mapping = status.st_size and mmap_module.mmap(file.fileno(), 0, access=mmap_module.ACCESS_READ)
    stored = memoryview(mapping or b"")[file.tell() :]
    cls = cls or _find_class(stored)
    loaded = getattr(cls, "_open", cls.deserialize)(stored, **keywords)
    loaded._set_read_only()
    return loaded

"""The file handling of `save` and `load`."""

import contextlib
import errno
import io
import mmap as mmap_module
import os
import stat
import sys
import threading
import uuid
from collections.abc import Callable, Iterator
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
from bloomline._threads import call_interruptibly
from bloomline._types import PathOrFile

if sys.platform != "win32":
    import fcntl

_ACL_ATTRIBUTE = "system.posix_acl_access"
_PIECE_BYTES = 1 << 20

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

_held_locks: set[tuple[int, int, bytes]] = set()  # The process, the thread and the lock file.


def load(path: PathOrFile, mmap: bool = False) -> Any:
    """Return the filter, builder or index at `path`, which may be a binary file object.

    With `mmap` it is read-only. A Filter, CountingFilter or FilterIndex then reads the file in
    place, and all processes that map the file share its memory.
    """
    return load_object(None, path, mmap=mmap)


def load_object(cls: Any, path: Any, *, mmap: bool = False, **keywords: Any) -> Any:
    """Do what `load` does. `cls` is the expected class or None, and `keywords` are its own."""
    is_file = hasattr(path, "read") and not isinstance(path, os.PathLike)
    name = getattr(path, "name", "the file object") if is_file else os.fsdecode(path)
    with contextlib.nullcontext(path) if is_file else Path(name).open("rb") as file:
        if isinstance(file, io.TextIOBase):
            raise TypeError(f"load: {name} must be open in binary mode")
        try:
            return (_map_object if mmap else _read_object)(cls, file, keywords)
        except ValueError as error:
            error.args = (f"load: {name}: {error}",)
            raise


def _find_class(stored: bytes | memoryview) -> Any:
    # For any other bytes, Filter raises the error that names the cause.
    return _CLASSES.get(bytes(stored[_KIND_OFFSET : _KIND_OFFSET + 1]), Filter)


def _read_piece(file: Any, size: int) -> bytes:
    """Return the next `size` bytes, or fewer at the end. A pipe may return only a few at once."""
    pieces = []
    while size > 0 and (piece := file.read(size)):
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)


def _read_object(cls: Any, file: Any, keywords: dict[str, Any]) -> Any:
    header = _read_piece(file, _HEADER_BYTES)
    cls = cls or _find_class(header)
    if hasattr(cls, "_read"):
        return cls._read(header, partial(_read_piece, file), **keywords)
    if hasattr(cls, "_open"):
        return cls._open(_read_aligned(header, file, cls._get_stored_size(header)), **keywords)
    stored = bytearray(header)
    while piece := file.read(_PIECE_BYTES):
        stored += piece
    return cls.deserialize(memoryview(stored).toreadonly(), **keywords)


def _read_aligned(header: bytes, file: Any, size: int) -> memoryview:
    """Return `header` and the rest of `file` at a multiple of 64, up to one byte past `size`."""
    array = np.empty(size + 64, np.uint8)
    buffer = array[-array.ctypes.data % 64 :].data
    end, piece = 0, header
    while piece:
        buffer[end : end + len(piece)] = piece
        end += len(piece)
        piece = file.read(min(_PIECE_BYTES, size + 1 - end))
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


def save_object(stored_object: Any, path: Any) -> None:
    """Write `stored_object` to the binary file object `path`, or replace that path atomically."""
    if hasattr(path, "write") and not isinstance(path, os.PathLike):
        # It is a copy, because `write` could run any Python code while the object is locked.
        _write_bytes(path, stored_object.serialize())
        return
    name = os.fsdecode(path)
    try:
        # A symbolic link stays, and its target is replaced.
        target = Path(os.path.realpath(name))
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise ValueError(f"save: path must be a regular file, got {target}; open it first")
        with _hold_lock(target):
            _write_and_rename(target, stored_object._write_file)
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None


def _write_bytes(file: Any, data: bytes) -> None:
    offset = 0
    while piece := data[offset : offset + _PIECE_BYTES]:
        # A raw file may take only a part, and some other file objects return no count.
        byte_count = file.write(piece)
        if byte_count is None and isinstance(file, io.RawIOBase):
            raise BlockingIOError(errno.EAGAIN, "save: the file object must be in blocking mode")
        offset += len(piece) if byte_count is None else byte_count


@contextlib.contextmanager
def _hold_lock(target: Path) -> Iterator[None]:
    """Hold the lock on `target` that the command takes, in tools/system/file_lock.cpp."""
    directory, name = os.path.split(os.fsencode(target))
    path = os.path.join(directory, b".bloomline-lock-" + name[:200])
    holder = (os.getpid(), threading.get_ident(), path)
    # A signal handler may save while the `save` that it interrupted holds the lock.
    if sys.platform == "win32" or holder in _held_locks:
        yield
        return
    while True:
        # NFS locks need write access, which the lock file of another user may not grant.
        try:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        except PermissionError:
            descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        with contextlib.ExitStack() as stack:
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            # Closing would not unlock the file if a forked child has the descriptor too.
            stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
            # The previous holder unlinks the file. A lock on an unlinked file excludes nobody.
            try:
                if not os.path.samestat(os.stat(path), os.fstat(descriptor)):
                    continue
            except FileNotFoundError:
                continue
            _held_locks.add(holder)
            stack.callback(_held_locks.discard, holder)
            try:
                yield
            finally:
                # In a sticky directory, only its owner can remove the file.
                with contextlib.suppress(PermissionError):
                    os.unlink(path)
            return


def _write_and_rename(target: Path, write_file: Callable[[Path], None]) -> None:
    is_replacement = target.exists()
    temporary = target.parent / f".bloomline-{uuid.uuid4().hex}.tmp"

    def write_and_sync() -> None:
        write_file(temporary)
        with temporary.open("r+b") as file:
            if is_replacement:
                _copy_permissions(target, temporary)
            os.fsync(file)

    try:
        # A replacement is private until it has the permissions of the old file.
        temporary.touch(0o600 if is_replacement else 0o666, exist_ok=False)
        call_interruptibly(write_and_sync)
        temporary.replace(target)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    _sync_directory(target.parent)


def _copy_permissions(source: Path, destination: Path) -> None:
    """Give `destination` the ACL and mode of `source` and, where allowed, its owner and group."""
    status = source.stat()
    if hasattr(os, "chown"):
        for owner, group in (-1, status.st_gid), (status.st_uid, -1):
            with contextlib.suppress(OSError):
                os.chown(destination, owner, group)
    # With an ACL, the group bits of the mode are its mask, so the mode alone could grant more.
    if (acl := _read_acl(source)) is not None:
        os.setxattr(destination, _ACL_ATTRIBUTE, acl)
    elif _read_acl(destination) is not None:  # It inherited the directory's default ACL.
        os.removexattr(destination, _ACL_ATTRIBUTE)
    destination.chmod(stat.S_IMODE(status.st_mode))


def _read_acl(path: Path) -> bytes | None:
    try:
        return os.getxattr(path, _ACL_ATTRIBUTE) if hasattr(os, "getxattr") else None
    except OSError as error:
        if error.errno not in (errno.ENODATA, errno.ENOTSUP):
            raise
        return None


def _sync_directory(directory: Path) -> None:
    # The file is already replaced, and some systems cannot open or sync a directory.
    with contextlib.suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

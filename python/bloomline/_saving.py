"""The file handling of `save`: the command's lock, and an atomic replacement."""

import contextlib
import errno
import io
import os
import stat
import sys
import threading
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bloomline._threads import call_interruptibly

if sys.platform != "win32":
    import fcntl

_ACL_ATTRIBUTE = "system.posix_acl_access"
_CHUNK_BYTES = 1 << 20


@dataclass
class _FileLock:
    descriptor: int
    is_reentered: bool = False  # A signal handler has saved since this was last cleared.


_locks: dict[tuple[int, int, bytes], _FileLock] = {}  # By process, thread and lock file.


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
        with _hold_lock(target) as lock:
            _write_and_rename(target, stored_object._write_file)
            # That rename may have replaced a later state, which a signal handler saved.
            while lock.is_reentered:
                lock.is_reentered = False
                _write_and_rename(target, stored_object._write_file)
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None


def _write_bytes(file: Any, data: bytes) -> None:
    offset = 0
    while chunk := data[offset : offset + _CHUNK_BYTES]:
        # A raw file may take only a part, and some other file objects return no count.
        byte_count = file.write(chunk)
        if byte_count is None and isinstance(file, io.RawIOBase):
            raise BlockingIOError(errno.EAGAIN, "save: the file object must be in blocking mode")
        offset += len(chunk) if byte_count is None else byte_count


@contextlib.contextmanager
def _hold_lock(target: Path) -> Iterator[_FileLock]:
    """Hold the lock on `target` that the command takes, in tools/system/file_lock.cpp."""
    directory, name = os.path.split(os.fsencode(target))
    path = os.path.join(directory, b".bloomline-lock-" + name[:200])
    holder = (os.getpid(), threading.get_ident(), path)
    if sys.platform == "win32":
        yield _FileLock(-1)
        return
    # A signal handler may save while the `save` that it interrupted holds or awaits the lock.
    if outer_lock := _locks.get(holder):
        fcntl.flock(outer_lock.descriptor, fcntl.LOCK_EX)
        outer_lock.is_reentered = True
        yield _FileLock(outer_lock.descriptor)
        return
    while True:
        # NFS locks need write access, which the lock file of another user may not grant.
        try:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        except PermissionError:
            descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        with contextlib.ExitStack() as stack:
            stack.callback(os.close, descriptor)
            lock = _locks[holder] = _FileLock(descriptor)
            stack.callback(_locks.pop, holder)
            # Closing would not unlock the file if a forked child has the descriptor too.
            stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            # The previous holder unlinks the file. A lock on an unlinked file excludes nobody.
            try:
                if not os.path.samestat(os.stat(path), os.fstat(descriptor)):
                    continue
            except FileNotFoundError:
                continue
            try:
                yield lock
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

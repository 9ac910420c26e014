"""The file handling of `save` and `load`."""

import contextlib
import errno
import os
import stat
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

_ACL_ATTRIBUTE = "system.posix_acl_access"


def load_file(path: Any, deserialize: Callable[..., object], keywords: dict[str, Any]) -> object:
    """Return deserialize(the bytes at `path`, **keywords), with `path` in any ValueError."""
    name = os.fsdecode(path)
    try:
        return deserialize(Path(name).read_bytes(), **keywords)
    except ValueError as error:
        raise ValueError(f"load: {name}: {error}") from None


def replace_file(path: Any, write_file: Callable[[Path], None]) -> None:
    """Replace the file at `path` atomically by what write_file(temporary_path) writes."""
    name = os.fsdecode(path)
    try:
        # A symbolic link stays, and its target is replaced.
        _write_and_rename(Path(os.path.realpath(name)), write_file)
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None


def _write_and_rename(target: Path, write_file: Callable[[Path], None]) -> None:
    old_mode = target.stat().st_mode if target.exists() else None
    if old_mode is not None and not (stat.S_ISREG(old_mode) or stat.S_ISDIR(old_mode)):
        raise ValueError(f"save: path must be a regular file, got {target}; use serialize()")

    temporary = target.parent / f".bloomline-{uuid.uuid4().hex}.tmp"
    # A replacement is private until it has the permissions of the old file.
    mode = 0o666 if old_mode is None else 0o600
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with os.fdopen(descriptor, "wb") as file:
            write_file(temporary)
            if old_mode is not None:
                _copy_permissions(target, temporary)
            os.fsync(file)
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

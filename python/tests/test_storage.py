"""Serialization and files."""

import errno
import os
import pickle
import resource
import struct
import subprocess
from pathlib import Path

import pytest

from bloomline import (
    CountingFilter,
    Filter,
    FilterBuilder,
    FilterIndex,
    KeyNormalization,
    RuntimeFilter,
    ScalableFilter,
)

GOLDEN_DIRECTORY = Path(__file__).parents[2] / "tests/format/golden"


def make_filter(filter_class=Filter):
    bloom_filter = filter_class.for_fpr(10_000, 0.01)
    bloom_filter.add_batch(range(10_000))
    return bloom_filter


@pytest.mark.parametrize("filter_class", [Filter, CountingFilter, ScalableFilter])
def test_round_trip(filter_class, tmp_path):
    original = make_filter(filter_class)
    stored = original.serialize()
    assert len(stored) == original.serialized_size()
    for data in stored, bytearray(stored), memoryview(b"x" + stored)[1:]:
        assert filter_class.deserialize(data) == original
    path = tmp_path / "ключи.bloom"
    original.save(path)
    assert path.read_bytes() == stored
    assert filter_class.load(str(path)) == original
    assert os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize(
    "normalization", [(False, False), (True, False), (False, True), (True, True)]
)
@pytest.mark.parametrize("cls", [FilterBuilder, RuntimeFilter, FilterIndex])
def test_builder_runtime_filter_and_index_round_trip(cls, normalization, tmp_path):
    builder = FilterBuilder(
        0.01, key_kind="text", key_normalization=KeyNormalization(*normalization)
    )
    builder.add_batch(["Ann", " Bob"])
    original = {
        FilterBuilder: builder,
        RuntimeFilter: builder.build_runtime_filter(),
        FilterIndex: FilterIndex.from_filters([builder.build_filter()]),
    }[cls]
    stored = original.serialize()
    original.save(tmp_path / "stored")
    for restored in (
        cls.deserialize(stored),
        cls.load(tmp_path / "stored"),
        pickle.loads(pickle.dumps(original)),
    ):
        assert restored.serialize() == stored
        assert (restored.key_kind(), restored.get_key_normalization()) == ("text", normalization)
    for invalid in (
        b"",
        stored[:15],
        stored[:-1],
        stored[:-1] + bytes([stored[-1] ^ 1]),
        make_filter().serialize(),
    ):
        with pytest.raises(ValueError):
            cls.deserialize(invalid)


def test_golden_file_of_version_1_loads():
    bloom_filter = Filter.load(GOLDEN_DIRECTORY / "v1-filter-k12.bloom")
    assert (bloom_filter.k(), bloom_filter.get_sizing_target()) == (12, None)


@pytest.mark.skipif("BLOOMLINE_COMMAND" not in os.environ, reason="the command is not built")
@pytest.mark.parametrize(
    ("key_kind", "keys"), [("text", ["alice", "grüße", "x" * 99]), ("numbers", [-5, 2**63, 0.25])]
)
def test_bytes_equal_those_of_the_command(key_kind, keys):
    arguments = ["build", "--keys", key_kind, "--count", "3", "--fpr", "0.01", "-o", "-"]
    stored = subprocess.run(
        [os.environ["BLOOMLINE_COMMAND"], *arguments],
        input="\n".join(map(str, keys)).encode(),
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    bloom_filter = Filter.for_fpr(3, 0.01, key_kind=key_kind)
    bloom_filter.add_batch(keys)
    assert bloom_filter.serialize() == stored


def test_corrupt_or_missing_file_raises(tmp_path):
    path = tmp_path / "keys.bloom"
    with pytest.raises(FileNotFoundError):
        Filter.load(path)
    stored = make_filter().serialize()
    for corrupt in b"", stored[:-1], stored[:-1] + bytes([stored[-1] ^ 1]):
        path.write_bytes(corrupt)
        with pytest.raises(ValueError, match="load: .*keys.bloom"):
            Filter.load(path)
    with pytest.raises(ValueError, match="(?i)counting"):
        Filter.deserialize(make_filter(CountingFilter).serialize())


def test_failed_save_keeps_the_old_file(tmp_path):
    path = tmp_path / "keys.bloom"
    path.write_bytes(b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        with pytest.raises(OSError, match="keys.bloom") as error:
            make_filter().save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert error.value.errno == errno.EFBIG
    assert path.read_bytes() == b"old"
    assert os.listdir(tmp_path) == [path.name]


def test_save_keeps_a_link_and_the_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_bytes(b"old")
    target.chmod(0o640)
    link.symlink_to(target)
    make_filter().save(link)
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o640
    assert Filter.load(target) == make_filter()


def encode_acl(user_permissions):
    """Return Linux's form of the ACL u::rw,u:12345:PERMISSIONS,g::-,m::rw,o::-."""
    entries = [(1, 6, -1), (2, user_permissions, 12345), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def test_save_keeps_the_acl_or_its_absence(tmp_path):
    with_acl, without_acl = tmp_path / "with", tmp_path / "without"
    with_acl.touch()
    without_acl.touch()
    try:
        os.setxattr(with_acl, "system.posix_acl_access", encode_acl(6))
    except (AttributeError, OSError):
        pytest.skip("the file system has no POSIX ACLs")
    os.setxattr(tmp_path, "system.posix_acl_default", encode_acl(4))
    make_filter().save(with_acl)
    make_filter().save(without_acl)
    assert os.getxattr(with_acl, "system.posix_acl_access") == encode_acl(6)
    assert "system.posix_acl_access" not in os.listxattr(without_acl)


def test_save_raises_unless_path_is_a_regular_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="regular file"):
        make_filter().save(tmp_path / "pipe")
    with pytest.raises(FileNotFoundError, match="missing/keys.bloom"):
        make_filter().save(tmp_path / "missing/keys.bloom")

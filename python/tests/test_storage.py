"""Serialization and files."""

import errno
import fcntl
import gzip
import io
import itertools
import os
import pickle
import resource
import struct
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import bloomline
from bloomline import (
    CorruptFilterError,
    CountingFilter,
    Filter,
    FilterBuilder,
    FilterIndex,
    KeyNormalization,
    RuntimeFilter,
    ScalableFilter,
    _saving,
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
        for mmap in False, True:
            with pytest.raises(CorruptFilterError, match="load: .*keys.bloom"):
                Filter.load(path, mmap=mmap)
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


CLASSES = [Filter, CountingFilter, ScalableFilter, FilterBuilder, RuntimeFilter, FilterIndex]


def make_object(cls):
    """Return an object of `cls` with the keys "ann" and "bob", which ignores case."""
    options = {"seed": 3, "key_normalization": KeyNormalization(ignore_case=True)}
    if cls is FilterIndex:
        return FilterIndex.from_filters([make_object(Filter)])
    if cls is RuntimeFilter:
        return make_object(FilterBuilder).build_runtime_filter()
    container = cls(0.001, **options) if cls is FilterBuilder else cls.for_fpr(99, 0.001, **options)
    container.add_batch(["Ann"] * 20 + ["Bob"])  # A CountingFilter then has overflow entries.
    return container


class ShortTransferFile(io.BytesIO):
    """Transfers a few bytes in each call, as a pipe or a socket may."""

    def read(self, size):
        return super().read(min(size, 7))

    def write(self, data):
        return super().write(data[:7])


@pytest.mark.parametrize("cls", CLASSES)
def test_load_opens_every_kind_from_a_path_or_a_file_object(cls, tmp_path):
    original, path, short_file = make_object(cls), tmp_path / "stored", ShortTransferFile()
    original.save(path)
    original.save(short_file)
    short_file.seek(0)
    with gzip.open(tmp_path / "stored.gz", "wb") as file:
        original.save(file)
    with (tmp_path / "offset").open("w+b") as file, gzip.open(tmp_path / "stored.gz") as gzip_file:
        file.write(b"abc")
        original.save(file)
        file.seek(3)
        loaded = [bloomline.load(file, mmap=True), bloomline.load(gzip_file)]
    loaded += [bloomline.load(path), bloomline.load(path, mmap=True), cls.load(short_file)]
    for restored in loaded:
        assert type(restored) is cls
        assert restored.serialize() == original.serialize()


@pytest.mark.parametrize("mmap", [False, True])
@pytest.mark.parametrize("cls", CLASSES)
def test_load_raises_for_each_truncation_and_changed_byte(cls, mmap, tmp_path):
    stored, path = make_object(cls).serialize(), tmp_path / "stored"
    for index in {0, 5, 20, len(stored) // 2, len(stored) - 1}:
        changed = stored[:index] + bytes([stored[index] ^ 1]) + stored[index + 1 :]
        for corrupt in stored[:index], changed, stored + b"x" * (index + 1):
            path.write_bytes(corrupt)
            with pytest.raises(CorruptFilterError, match="load: .*stored"):
                bloomline.load(path, mmap=mmap)


def test_load_raises_for_an_unsuitable_file_or_class(tmp_path):
    path = tmp_path / "stored"
    make_filter().save(path)
    with path.open() as file, pytest.raises(TypeError, match="binary mode"):
        bloomline.load(file)
    with pytest.raises(ValueError, match="mmap=True requires a regular file"):
        bloomline.load(io.BytesIO(path.read_bytes()), mmap=True)
    for cls in CLASSES[1:]:
        with pytest.raises(ValueError, match=f"hold a Filter: expected a {cls.__name__}"):
            cls.load(path)


@pytest.mark.parametrize("cls", [Filter, CountingFilter, ScalableFilter, FilterBuilder])
def test_mapped_object_is_read_only_and_its_copy_is_not(cls, tmp_path):
    original = make_object(cls)
    original.save(tmp_path / "stored")
    mapped = bloomline.load(tmp_path / "stored", mmap=True)
    writes = {"add": [1], "add_batch": [[1]], "update": [[1]], "clear": [], "add_rows": [[1]]}
    writes |= {"check_and_add": [1], "check_and_add_batch": [[1]], "fold_to_fpr": [0.5]}
    writes |= {"remove": ["ann"], "remove_batch": [["ann"]]}
    writes |= dict.fromkeys(["merge", "__ior__", "intersect", "__iand__"], (original,))
    for name in writes.keys() & dir(cls):
        with pytest.raises(ValueError, match="read-only.*mmap=True"):
            getattr(mapped, name)(*writes[name])
    assert mapped.serialize() == original.serialize()
    original.add(1)
    for duplicate in mapped.copy(), pickle.loads(pickle.dumps(mapped)):
        duplicate.add(1)
        assert duplicate.serialize() == original.serialize()


@pytest.mark.parametrize("cls", [Filter, CountingFilter])
def test_mapped_filter_keeps_its_keys_when_the_file_is_replaced(cls, tmp_path):
    original, path = make_object(cls), tmp_path / "stored"
    original.save(path)
    mapped = bloomline.load(path, mmap=True)
    mapped.save(path)
    make_filter().save(path)
    assert mapped == original and repr(mapped) == repr(original)
    assert "ANN" in mapped and "eve" not in mapped and mapped.check("ann")
    assert mapped.select(["eve", "BOB"]).tolist() == [1]
    assert mapped | mapped == original | original
    if cls is Filter:
        assert FilterIndex.from_filters([mapped]).select_filters("BOB") == [0]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize(
    ("cls", "mmap"),
    [
        *itertools.product([Filter, CountingFilter, FilterIndex], [False, True]),
        (ScalableFilter, False),
    ],
)
def test_load_holds_one_copy_and_a_mapping_none(cls, mmap, tmp_path):
    size_bytes = 1 << 25
    if cls is FilterIndex:
        FilterIndex.from_filters([Filter.with_bytes(size_bytes // 64)]).save(tmp_path / "stored")
    elif cls is ScalableFilter:
        scalable_filter = cls.for_fpr(5_000_000, 0.01)
        scalable_filter.add_batch(np.arange(6_000_000))
        assert scalable_filter.get_stage_count() == 2
        scalable_filter.save(tmp_path / "stored")
        size_bytes = scalable_filter.size_bytes()
    else:
        cls.with_bytes(size_bytes).save(tmp_path / "stored")
    script = f"""
import re, bloomline
def read_bytes(field):
    return 1024 * int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
field = "RssAnon" if {mmap} else "VmHWM"
start_bytes = read_bytes(field)
loaded = bloomline.load("stored", mmap={mmap})
print(read_bytes(field) - start_bytes)
"""
    growth_bytes = int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    assert growth_bytes < (0.25 if mmap else 1.25) * size_bytes


def test_save_waits_for_the_lock(tmp_path, monkeypatch):
    lock_path, is_waiting = tmp_path / ".bloomline-lock-stored", threading.Event()
    thread = threading.Thread(target=make_filter().save, args=[tmp_path / "stored"])
    flock = fcntl.flock
    with lock_path.open("wb") as lock_file:
        flock(lock_file, fcntl.LOCK_EX)
        monkeypatch.setattr(
            fcntl, "flock", lambda *arguments: is_waiting.set() or flock(*arguments)
        )
        thread.start()
        assert is_waiting.wait(300)
        assert os.listdir(tmp_path) == [lock_path.name]
        lock_path.unlink()
    thread.join()
    assert os.listdir(tmp_path) == ["stored"]


@pytest.mark.skipif("BLOOMLINE_COMMAND" not in os.environ, reason="the command is not built")
@pytest.mark.parametrize("cls", [Filter, CountingFilter])
def test_add_of_the_command_shares_the_lock_and_leaves_a_mapping(cls, tmp_path):
    path = tmp_path / "stored"
    cls.for_fpr(99, 0.001).save(path)
    mapped = bloomline.load(path, mmap=True)
    with _saving._hold_lock(path):
        arguments = [os.environ["BLOOMLINE_COMMAND"], "add", "--keys", "text", path]
        process = subprocess.Popen(arguments, stdin=subprocess.PIPE)
        with pytest.raises(subprocess.TimeoutExpired):
            process.communicate(b"eve\n", timeout=0.3)
        expected = cls.for_fpr(99, 0.001)
        expected.add_batch(["ann"] * 20)
        expected.save(path)
    assert process.wait() == 0
    expected.add("eve")
    assert bloomline.load(path) == expected
    assert "eve" not in mapped


def test_save_from_a_signal_handler_is_not_replaced_by_an_older_state(tmp_path, monkeypatch):
    path, bloom_filter = tmp_path / "keys.bloom", bloomline.Filter.with_bytes(4096)
    call_interruptibly = _saving.call_interruptibly

    def write_and_run_handler(write):
        call_interruptibly(write)
        if "late" not in bloom_filter:
            bloom_filter.add("late")
            bloom_filter.save(path)

    monkeypatch.setattr(_saving, "call_interruptibly", write_and_run_handler)
    bloom_filter.save(path)
    assert "late" in bloomline.load(path)
    assert list(tmp_path.iterdir()) == [path]


def test_load_names_the_call_for_stored_bytes_and_compressed_files(tmp_path):
    stored = bloomline.Filter.with_bytes(4096).serialize()
    with pytest.raises(ValueError, match="deserialize"):
        bloomline.load(stored)
    (tmp_path / "keys.gz").write_bytes(gzip.compress(stored, compresslevel=0))
    with pytest.raises(bloomline.CorruptFilterError, match="compressed file"):
        bloomline.load(tmp_path / "keys.gz")

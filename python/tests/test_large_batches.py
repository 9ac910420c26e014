"""Batches of many slices: streams, threads, interruption and the capacity warning."""

import os
import signal
import subprocess
import sys
import threading
import tracemalloc
import types
import warnings

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import bloomline
from bloomline import CountingFilter, Filter, FilterBuilder, FilterIndex, ScalableFilter
from bloomline._threads import get_thread_count

PART_ROW_COUNT = 65_536
ROW_COUNT = 1_000_003  # Enough for several threads.
INTEGERS = np.random.default_rng(1).integers(0, 5000, ROW_COUNT)
NULLABLE = pa.array(INTEGERS, mask=INTEGERS % 7 == 0)
STRINGS = NULLABLE.cast(pa.string())
FOLDING = bloomline.KeyNormalization(ignore_case=True, trim=True)


@pytest.fixture(autouse=True)
def use_three_threads():
    bloomline.set_thread_count(3)
    yield
    bloomline.set_thread_count(None)


def split_batch(batch):
    """Return parts of `batch` that are each one slice, and that start at odd rows."""
    return [batch[start : start + 7001] for start in range(0, len(batch), 7001)]


BATCH_FACTORIES = {
    "numpy": lambda: INTEGERS,
    "masked": lambda: np.ma.array(INTEGERS, mask=INTEGERS % 7 == 0)[::-1],
    "unicode": lambda: INTEGERS.astype("U4"),
    "objects": lambda: INTEGERS.astype(object),
    "nullable": lambda: NULLABLE[3:],
    "boolean": lambda: NULLABLE.cast(pa.bool_())[3:],
    "decimal": lambda: NULLABLE.cast(pa.decimal128(22, 2)),
    "string": lambda: STRINGS[3:],
    "large_string": lambda: STRINGS.cast(pa.large_string()),
    "string_view": lambda: STRINGS.cast(pa.string_view()),
    "fixed_width": lambda: pa.array(INTEGERS).view(pa.binary(8)),
    "dictionary": lambda: STRINGS.dictionary_encode()[3:],
    "runs": lambda: pa.RunEndEncodedArray.from_arrays(
        np.arange(3, ROW_COUNT + 9, 3), STRINGS[: (ROW_COUNT + 8) // 3]
    )[2:],
    "table": lambda: pa.table(
        {"a": pa.chunked_array([NULLABLE[:99], NULLABLE[99:]]), "b": STRINGS}
    ),
    "struct": lambda: pa.StructArray.from_arrays(
        [NULLABLE, STRINGS], ["a", "b"], mask=pa.array(INTEGERS % 5 == 0)
    )[3:],
    "frame": lambda: pd.DataFrame({"a": NULLABLE.to_pandas(), "b": STRINGS.to_pandas()}),
}


@pytest.mark.parametrize("name", BATCH_FACTORIES)
def test_results_do_not_depend_on_slices_or_threads(name):
    batch = BATCH_FACTORIES[name]()
    parts = split_batch(batch)
    options = {"key_normalization": FOLDING} if name in ("dictionary", "runs", "table") else {}
    expected, actual = (Filter.for_fpr(10_000, 0.001, **options) for _ in range(2))
    expected.add_batch(batch[:2000])
    for nulls in "miss", "pass":
        hits = np.concatenate([expected.check_batch(part, nulls=nulls) for part in parts])
        assert np.array_equal(expected.check_batch(batch, nulls=nulls), hits)
        assert np.array_equal(expected.select(batch, nulls=nulls), np.flatnonzero(hits))
    hashes = np.concatenate([bloomline.hash_batch(part) for part in parts])
    assert np.array_equal(bloomline.hash_batch(batch), hashes)
    expected.update(*parts)
    actual.add_batch(batch)
    assert actual == expected


@pytest.mark.parametrize("size_bytes", [1 << 16, 1 << 26])
def test_parallel_add_gives_the_bytes_of_one_thread(size_bytes):
    keys = np.arange(2 * ROW_COUNT) if size_bytes > 1 << 16 else INTEGERS
    actual, expected = (Filter.with_bytes(size_bytes) for _ in range(2))
    for batch in keys, pa.array(keys).cast(pa.string()):
        bloomline.set_thread_count(3)
        actual.add_batch(batch)
        bloomline.set_thread_count(1)
        expected.add_batch(batch)
        assert actual == expected


def test_incomplete_tuples_are_found_in_every_slice_and_part():
    bloom_filter = Filter.for_fpr(10, 1e-9)
    bloom_filter.add((1, None))
    rows = [(1, 2), (1, np.nan), (2, None)] * 30_000
    for batch in rows, iter(rows):
        assert bloom_filter.select(batch).tolist() == list(range(1, len(rows), 3))


def test_index_combines_slices_and_parts():
    filters = [Filter.for_fpr(10_000, 1e-9) for _ in range(3)]
    filters[0].add_batch(INTEGERS)
    filters[1].add(-1)
    index = FilterIndex.from_filters(filters)
    keys = np.append(INTEGERS, -1)
    assert index.select_filters_any(keys) == [0, 1]
    assert index.select_filters_any(iter(keys[-100_000:].tolist())) == [0, 1]
    assert (index.select_filters_all(INTEGERS), index.select_filters_all(keys)) == ([0], [])


@pytest.mark.parametrize(
    "make_batch",
    [
        lambda: np.append(INTEGERS.astype("U4"), "\ud800"),
        lambda: pa.DictionaryArray.from_arrays(np.append(INTEGERS % 2, 2), ["a", "b"], safe=False),
        lambda: [*range(100_000), object()],
        lambda: dict.fromkeys([*range(100_000), object()]),
    ],
)
def test_invalid_last_key_in_memory_changes_nothing(make_batch):
    bloom_filter, batch = Filter.for_fpr(100_000, 0.01), make_batch()
    for call in bloom_filter.add_batch, bloom_filter.check_and_add_batch, bloom_filter.check_batch:
        with pytest.raises((TypeError, ValueError), match="UTF-8|dictionary index 2|got object"):
            call(batch)
    assert bloom_filter.estimate_count() == 0


def make_reader(arrays):
    schema = pa.schema({"key": pa.int64()})
    return pa.RecordBatchReader.from_batches(schema, (pa.record_batch([a], schema) for a in arrays))


STREAM_FACTORIES = {
    "generator": lambda keys: (key for key in keys.tolist()),
    "reader": lambda keys: make_reader([[], *split_batch(keys), []]),
    "duckdb": lambda keys: duckdb.from_arrow(pa.table({"key": keys})),
}


@pytest.mark.parametrize("row_count", [0, 2 * PART_ROW_COUNT, 150_000])
@pytest.mark.parametrize("name", STREAM_FACTORIES)
def test_stream_gives_the_results_of_an_array(name, row_count):
    keys = np.random.default_rng(2).integers(0, 100_000, row_count)

    def call_each(make_batch):
        seen, builder = ScalableFilter.for_fpr(1000, 0.01), FilterBuilder(0.01)
        counter = CountingFilter.for_fpr(100_000, 0.01)
        builder.add_batch(make_batch(keys))
        counter.add_batch(make_batch(keys[::2]))
        runtime_filter = builder.build_runtime_filter()
        return [
            seen.check_and_add_batch(make_batch(keys)).tolist(),
            counter.check_batch(make_batch(keys)).tolist(),
            counter.select(make_batch(keys)).tolist(),
            counter.remove_batch(make_batch(keys[::2])),
            bloomline.hash_batch(make_batch(keys)).tolist(),
            runtime_filter.serialize(),
            runtime_filter.check_ranges(make_batch(keys + 1), keys + 1).tolist(),
        ]

    assert call_each(STREAM_FACTORIES[name]) == call_each(np.asarray)


def test_stream_releases_each_part_before_the_next():
    bloom_filter = Filter.for_fpr(20 * PART_ROW_COUNT, 0.01)
    tracemalloc.start()
    bloom_filter.add_batch(make_reader(np.arange(PART_ROW_COUNT) + i for i in range(20)))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 4 * 8 * PART_ROW_COUNT
    assert PART_ROW_COUNT + 18 in bloom_filter


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
@pytest.mark.parametrize("is_arrow", [False, True])
def test_failed_stream_leaves_its_complete_parts(is_arrow, error):
    def yield_keys():
        yield from [range(PART_ROW_COUNT), [-1]] if is_arrow else [*range(PART_ROW_COUNT), -1]
        raise error

    bloom_filter, expected = (Filter.for_fpr(PART_ROW_COUNT, 0.01) for _ in range(2))
    with pytest.raises(error):
        bloom_filter.add_batch(make_reader(yield_keys()) if is_arrow else yield_keys())
    expected.add_batch(np.arange(PART_ROW_COUNT))
    assert bloom_filter == expected


def run_script(script):
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=300)
    assert (result.returncode, result.stderr.decode()) == (0, "")


# Each call would take hours, so the test ends only if the signal interrupts it.
@pytest.mark.parametrize(
    "call",
    [
        "Filter.with_bytes(4096).add_batch(keys)",
        "CountingFilter.with_bytes(4096).remove_batch(keys)",
        "FilterBuilder(0.01).add_batch(keys)",
        "FilterBuilder(0.01).add_batch(itertools.repeat(1))",
        "FilterIndex.from_filters([Filter.with_bytes(64)]).select_filters_any(keys)",
    ],
)
def test_sigint_interrupts_a_call(call):
    run_script(f"""
import itertools, os, signal, numpy
from bloomline import *
keys = numpy.broadcast_to(1, 2**45)
signal.signal(signal.SIGINT, signal.default_int_handler)
if os.fork() == 0:
    __import__("time").sleep(0.3)
    os.kill(os.getppid(), signal.SIGINT)
    os._exit(0)
try:
    {call}
    raise SystemExit("the call ended")
except KeyboardInterrupt:
    pass
""")


def test_sigint_handler_may_use_the_filter_and_the_call_continues():
    bloom_filter, handled_keys = Filter.with_bytes(4096), []

    def handle_signal(*_):
        handled_keys.append(len(handled_keys) + 2)
        if len(handled_keys) == 3:
            raise KeyboardInterrupt
        bloom_filter.add(handled_keys[-1])
        start_timer()

    def start_timer():
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()

    keys = np.broadcast_to(1, 2**45)
    previous_handler = signal.signal(signal.SIGINT, handle_signal)
    try:
        with pytest.raises(KeyboardInterrupt):
            start_timer()
            bloom_filter.add_batch(keys)
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    assert bloom_filter.check_batch([2, 3, 4]).tolist() == [True, True, False]


def test_long_call_on_a_whole_object_returns_its_result_or_its_error():
    large = Filter.with_bytes(1 << 24)
    large.add("a")
    stored = large.copy().serialize()
    assert Filter.deserialize(stored) == large and large.estimate_count() == 1
    with pytest.raises(bloomline.CorruptFilterError):
        Filter.deserialize(stored[:-1])


def test_forked_child_checks_on_several_threads():
    run_script("""
import os, numpy, bloomline
bloomline.set_thread_count(3)
keys, bloom_filter = numpy.arange(2_000_000), bloomline.Filter.for_fpr(2_000_000, 0.01)
bloom_filter.add_batch(keys)
if os.fork() == 0:
    os._exit(not bloom_filter.check_batch(keys).all())
assert os.wait()[1] == 0
""")


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="the system has no CPU affinity")
def test_default_thread_count_follows_affinity_and_spark(monkeypatch):
    bloomline.set_thread_count(None)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 2, 5, 7})
    task_context = types.SimpleNamespace(get=lambda: None)
    module = types.SimpleNamespace(TaskContext=task_context)
    monkeypatch.setitem(sys.modules, "pyspark.taskcontext", module)
    assert get_thread_count() == 4
    task_context.get = object
    assert get_thread_count() == 1
    bloomline.set_thread_count(2)
    assert get_thread_count() == 2
    with pytest.raises(ValueError, match="count must be at least 1 or None, got 0"):
        bloomline.set_thread_count(0)


@pytest.mark.parametrize(
    ("filter_class", "call"),
    [(Filter, "add_batch"), (Filter, "check_and_add_batch"), (CountingFilter, "update")],
)
@pytest.mark.parametrize("capacity", [100, 10_000])
def test_batch_past_the_capacity_warns_once(filter_class, call, capacity):
    bloom_filter = filter_class.for_fpr(capacity, 0.01)
    for _ in range(2):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for _ in range(3):
                getattr(bloom_filter, call)(range(capacity))
            assert not caught
            for start in range(0, 5 * capacity, 10):
                getattr(bloom_filter, call)(range(start, start + 10))
        assert [(item.category, item.filename) for item in caught] == [(RuntimeWarning, __file__)]
        assert f"{call}: the filter was sized for {capacity} keys" in str(caught[0].message)
        bloom_filter.clear()


def test_iterator_whose_iter_restarts_it_is_read_once():
    class Numbers:
        restart_count = 0

        def __iter__(self):
            self.restart_count += 1
            assert self.restart_count == 1
            self.numbers = iter(range(2 * PART_ROW_COUNT + 5))
            return self

        def __next__(self):
            return next(self.numbers)

    assert bloomline.hash_batch(Numbers()).tolist() == list(range(2 * PART_ROW_COUNT + 5))


@pytest.mark.parametrize("is_stream", [False, True])
def test_key_rules_apply_after_a_chunk_with_an_empty_dictionary(is_stream):
    def make_keys(values):
        values = pa.array(values)
        chunks = [pa.nulls(PART_ROW_COUNT, values.type), values]
        table = pa.table({"key": pa.chunked_array([each.dictionary_encode() for each in chunks])})
        return table.to_reader() if is_stream else table["key"]

    with pytest.raises(TypeError, match="key_kind is 'text'"):
        Filter.with_bytes(64, key_kind="text").check_batch(make_keys([1]))
    builder = FilterBuilder(0.01, key_normalization=bloomline.KeyNormalization(ignore_case=True))
    builder.add_batch(make_keys(["A"]))
    runtime_filter = builder.build_runtime_filter()
    assert "a" in runtime_filter
    assert runtime_filter.get_bounds() is None


def test_sigint_reaches_the_wakeup_descriptor_once():
    reader, writer = os.pipe2(os.O_NONBLOCK)
    previous_descriptor = signal.set_wakeup_fd(writer)
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            Filter.with_bytes(4096).add_batch(np.broadcast_to(1, 2**45))
        assert os.read(reader, 8) == bytes([signal.SIGINT])
    finally:
        signal.signal(signal.SIGINT, previous_handler)
        signal.set_wakeup_fd(previous_descriptor)
        os.close(reader)
        os.close(writer)

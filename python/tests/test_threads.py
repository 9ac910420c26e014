"""Objects that are shared between threads."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bloomline import CountingFilter, Filter, FilterBuilder, FilterIndex, ScalableFilter


def run_in_threads(*tasks):
    with ThreadPoolExecutor(len(tasks)) as executor:
        for future in [executor.submit(task) for task in tasks]:
            future.result()


def make_writer(container, keys, batch_size):
    def add_keys():
        for start in range(0, len(keys), batch_size):
            container.add_batch(keys[start : start + batch_size])

    return add_keys


@pytest.mark.parametrize(
    "make_container",
    [
        lambda: Filter.for_fpr(300_000, 0.001),
        lambda: CountingFilter.for_fpr(300_000, 0.001),
        lambda: ScalableFilter.for_fpr(64, 0.001),
        lambda: FilterBuilder(0.001),
    ],
    ids=["Filter", "CountingFilter", "ScalableFilter", "FilterBuilder"],
)
def test_concurrent_writers_lose_no_key(make_container):
    container = make_container()
    keys = np.arange(300_000)

    def add_single_keys():
        for key in range(-5000, 0):
            container.add(key)

    def copy_repeatedly():
        for _ in range(20):
            container.copy()

    run_in_threads(
        make_writer(container, keys[0::3], 10_000),
        make_writer(container, keys[1::3], 20_000),
        make_writer(container, keys[2::3], 100),
        add_single_keys,
        copy_repeatedly,
    )
    if isinstance(container, FilterBuilder):
        container = container.build_filter()
    assert container.check_batch(np.arange(-5000, 300_000)).all()


def test_readers_see_their_keys_while_the_filter_is_resized():
    keys = np.arange(10_000)
    shared = Filter.for_fpr(10_000, 0.01, mergeable=True)
    large = Filter.for_fpr(200_000, 0.01, mergeable=True)
    shared.add_batch(keys)

    def resize_repeatedly():
        for _ in range(30):
            shared.merge(large)
            shared.fold_to_fpr(0.01)

    def read_repeatedly():
        for key in range(30):
            assert shared.check_batch(keys).all()
            assert key in shared
            assert key in Filter.deserialize(shared.serialize())
            if key % 10 == 0:
                assert FilterIndex.from_filters([shared, shared]).select_filters(key) == [0, 1]

    run_in_threads(resize_repeatedly, read_repeatedly, read_repeatedly)


def test_merges_in_opposite_directions_do_not_deadlock():
    left, right = (Filter.with_bytes(1 << 19) for _ in range(2))
    left.add("left")
    right.add("right")
    run_in_threads(
        lambda: [left.merge(right) for _ in range(200)],
        lambda: [right.merge(left) for _ in range(200)],
    )
    assert left == right and "left" in right and "right" in left


def test_large_call_releases_the_gil():
    bloom_filter, keys = Filter.with_bytes(1024), np.arange(1_000_000)
    start_gate, has_run = threading.Lock(), threading.Event()
    start_gate.acquire()
    thread = threading.Thread(target=lambda: start_gate.acquire() and has_run.set())
    switch_interval = sys.getswitchinterval()
    # With this interval, the other thread runs only when this one releases the GIL.
    sys.setswitchinterval(1000)
    try:
        thread.start()
        start_gate.release()
        assert any(bloom_filter.add_batch(keys) or has_run.is_set() for _ in range(5000))
    finally:
        sys.setswitchinterval(switch_interval)
        thread.join()


def test_exit_while_a_daemon_thread_is_in_a_call():
    program = """
import threading, numpy, bloomline
bloom_filter, keys = bloomline.Filter.with_bytes(1024), numpy.arange(20_000)
def add_forever():
    while True:
        bloom_filter.add_batch(keys)
threading.Thread(target=add_forever, daemon=True).start()
while 5 not in bloom_filter:
    pass
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=300)
    assert (result.returncode, result.stderr) == (0, b"")

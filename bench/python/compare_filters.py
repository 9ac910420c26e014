"""Compares the Python package with the C++ library, abloom and rbloom. It prints Markdown."""

import argparse
import ctypes
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import abloom
import numpy as np
import pyarrow as pa
import rbloom
from measurement import measure_medians, print_header, print_row

import bloomline

FPR = 0.01
PEERS = ("abloom", "rbloom")
# By default both peers use hash(), which differs between processes, so they cannot be stored.
STORABLE_ABLOOM = "abloom, serializable"


class CppFilter:
    """A bloomline::Filter in baseline.cpp, which writes to a result array that it reuses."""

    def __init__(self, key_count: int) -> None:
        self.library = ctypes.CDLL(str(Path(bloomline.__file__).parents[1] / "baseline.so"))
        self.library.make_filter.restype = ctypes.c_void_p
        self.handle = ctypes.c_void_p(
            self.library.make_filter(ctypes.c_uint64(key_count), ctypes.c_double(FPR))
        )
        self.results = np.empty(key_count, np.bool)

    def __del__(self) -> None:
        self.library.free_filter(self.handle)

    def bind_call(self, operation: str, keys: Any) -> Callable[[], object]:
        """Return the call of `operation` on an int64 NumPy array or an Arrow string array."""
        if isinstance(keys, np.ndarray):
            name, addresses = f"{operation}_integers", [keys.ctypes.data]
        else:
            name, addresses = f"{operation}_strings", [data.address for data in keys.buffers()[1:]]
        arguments = [self.handle, *map(ctypes.c_void_p, addresses), ctypes.c_size_t(len(keys))]
        if operation == "check":
            arguments.append(ctypes.c_void_p(self.results.ctypes.data))
        return partial(getattr(self.library, name), *arguments)


def make_filters(key_count: int) -> dict[str, Any]:
    return {
        "Bloomline": bloomline.Filter.for_fpr(key_count, FPR),
        "abloom": abloom.BloomFilter(key_count, FPR),
        "rbloom": rbloom.Bloom(key_count, FPR),
        STORABLE_ABLOOM: abloom.BloomFilter(key_count, FPR, serializable=True),
    }


def get_size_bytes(bloom_filter: Any) -> int:
    if isinstance(bloom_filter, bloomline.Filter):
        return bloom_filter.size_bytes()
    if isinstance(bloom_filter, abloom.BloomFilter):
        return bloom_filter.byte_count
    return int(bloom_filter.size_in_bits) // 8


def convert_to_list(keys: Any) -> Any:
    """The peers take only objects, and a list of them is faster than iterating over an array."""
    return keys if isinstance(keys, list) else keys.tolist()


def add_batch(bloom_filter: Any, keys: Any) -> None:
    bloom_filter.update(
        keys if isinstance(bloom_filter, bloomline.Filter) else convert_to_list(keys)
    )


def check_batch(bloom_filter: Any, keys: Any) -> Any:
    if isinstance(bloom_filter, bloomline.Filter):
        return bloom_filter.check_batch(keys)
    return [key in bloom_filter for key in convert_to_list(keys)]


def add_each(bloom_filter: Any, keys: Sequence[object]) -> None:
    for key in keys:
        bloom_filter.add(key)


def check_each(bloom_filter: Any, keys: Sequence[object]) -> None:
    for key in keys:
        key in bloom_filter  # noqa: B015


def check_each_new_string(bloom_filter: Any, lines: Sequence[bytes]) -> None:
    """Check strings that have no cached hash, like those just read from a file."""
    for line in lines:
        line.decode() in bloom_filter  # noqa: B015


def compare_key_type(title: str, arrays: Sequence[Any], round_count: int) -> None:
    """Print one table. `arrays` are the keys to add, and as many absent keys."""
    inserted, absent = arrays
    key_count = len(inserted)
    # Half of the checked keys are present, in random order.
    is_present = np.random.default_rng(2).random(key_count) < 0.5
    probes = np.where(is_present, inserted, absent)
    if probes.dtype.kind == "U":
        inserted, absent, probes = (pa.array(keys.tolist()) for keys in (inserted, absent, probes))
    inserted_list, probe_list = inserted.tolist(), probes.tolist()
    cases: list[tuple[str, Callable[[Any, Any], object], Any]] = [
        ("Add an array", add_batch, inserted),
        ("Check an array", check_batch, probes),
        ("Add a list", add_batch, inserted_list),
        ("Check a list", check_batch, probe_list),
        ("`add` in a loop", add_each, inserted_list),
        ("`in` in a loop", check_each, probe_list),
    ]
    if isinstance(probe_list[0], str):
        lines = [key.encode() for key in probe_list]
        cases.append(("`in`, each a new `str`", check_each_new_string, lines))

    filters, cpp_filter = make_filters(key_count), CppFilter(key_count)
    print_header(f"{title}, ns per key", *filters, "Faster peer / Bloomline", "Bloomline / C++")
    for case_title, operation, keys in cases:
        tasks = {name: partial(operation, subject, keys) for name, subject in filters.items()}
        seconds = measure_medians(tasks, round_count)
        speedup = min(seconds[peer] for peer in PEERS) / seconds["Bloomline"]
        cpp_ratio = ""
        if not isinstance(keys, list):
            # Paired on their own, so that neither side starts with the cache that the peers left.
            cpp_task = cpp_filter.bind_call("add" if operation is add_batch else "check", keys)
            pair = measure_medians({"C++": cpp_task, "Python": tasks["Bloomline"]}, 5 * round_count)
            cpp_ratio = f"{pair['Python'] / pair['C++']:.2f}"
        times = [f"{1e9 * seconds[name] / key_count:.1f}" for name in filters]
        print_row([case_title, *times, f"{speedup:.2f}", cpp_ratio])

    subjects = filters.values()
    print_row(["FPR", *(f"{np.mean(check_batch(item, absent)):.2%}" for item in subjects), "", ""])
    bits = (f"{8 * get_size_bytes(subject) / key_count:.1f}" for subject in subjects)
    print_row(["Bits per key", *bits, "", ""])


def call_with_threads(thread_count: int | None, call: Callable[[Any], object], keys: Any) -> None:
    bloomline.set_thread_count(thread_count)
    call(keys)


def compare_thread_counts(key_counts: Sequence[int], round_count: int) -> None:
    """Print the time of large batches on one thread, and with the default of one for each CPU."""
    print_header("Large batches, ns per key", "Call", "One thread", "All CPUs", "Speedup")
    for key_count in key_counts:
        integers = np.random.default_rng(3).integers(0, 2**40, key_count)
        for title, keys in ("integers", integers), ("strings", pa.array(integers).cast("string")):
            bloom_filter = bloomline.Filter.for_fpr(key_count, FPR)
            bloom_filter.add_batch(keys[: key_count // 2])
            for call in bloom_filter.check_batch, bloom_filter.select, bloom_filter.add_batch:
                tasks = {
                    "one": partial(call_with_threads, 1, call, keys),
                    "all": partial(call_with_threads, None, call, keys),
                }
                seconds = measure_medians(tasks, 3 * round_count)
                times = [f"{1e9 * value / key_count:.1f}" for value in seconds.values()]
                speedup = f"{seconds['one'] / seconds['all']:.2f}"
                print_row([f"{key_count:,} {title}", f"`{call.__name__}`", *times, speedup])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--key-count", type=int, default=500_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    bloomline.set_thread_count(1)  # As the peers have.
    integers = np.random.default_rng(1).integers(0, 2**60, (2, arguments.key_count))
    print(f"{arguments.key_count} keys, requested FPR {FPR}, target {bloomline.active_target()}")
    compare_key_type("Integers", list(integers), arguments.rounds)
    strings = np.strings.add("user-", (integers >> 20).astype("U13"))
    compare_key_type("Strings", list(strings), arguments.rounds)
    compare_thread_counts([1_000_000, 10_000_000], arguments.rounds)


if __name__ == "__main__":
    main()

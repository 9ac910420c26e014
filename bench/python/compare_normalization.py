"""Compares check_batch on ASCII keys with and without ignore_case. It prints Markdown."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from measurement import measure_medians, print_header, print_row

import bloomline

KEY_COUNT = 500_000
ROUND_COUNT = 9
FORMATS: dict[str, Callable[[list[str]], Any]] = {
    "Arrow string": pa.array,
    "Arrow string, 10% null": lambda keys: pa.array(
        keys, mask=np.random.default_rng(2).random(len(keys)) < 0.1
    ),
    "Arrow string_view": partial(pa.array, type=pa.string_view()),
    "Arrow string_view, 10% null": lambda keys: FORMATS["Arrow string, 10% null"](keys).cast(
        pa.string_view()
    ),
    "NumPy S": partial(np.array, dtype="S"),
    "list": list,
}


def generate_keys(min_length: int, max_length: int) -> list[str]:
    generator = np.random.default_rng(1)
    ends = np.cumsum(generator.integers(min_length, max_length + 1, KEY_COUNT)).tolist()
    text = generator.integers(ord("A"), ord("z") + 1, ends[-1], np.uint8).tobytes().decode()
    return [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def main() -> None:
    filters = {
        name: bloomline.Filter.for_fpr(
            KEY_COUNT, 0.01, key_normalization=bloomline.KeyNormalization(ignore_case)
        )
        for name, ignore_case in [("plain", False), ("folded", True)]
    }
    print_header("Key bytes", "Format", "Plain, ns per key", "ignore_case", "Ratio")
    for min_length, max_length in (4, 15), (16, 16), (30, 100):
        keys = generate_keys(min_length, max_length)
        for format_name, make_batch in FORMATS.items():
            batch = make_batch(keys)
            tasks = {name: partial(each.check_batch, batch) for name, each in filters.items()}
            plain, folded = measure_medians(tasks, ROUND_COUNT).values()
            times = [f"{seconds * 1e9 / KEY_COUNT:.1f}" for seconds in (plain, folded)]
            print_row(
                [f"{min_length} to {max_length}", format_name, *times, f"{folded / plain:.2f}"]
            )


if __name__ == "__main__":
    main()

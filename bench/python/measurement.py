"""Timing and output for the Python benchmarks."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping


def measure_medians(
    tasks: Mapping[str, Callable[[], object]], round_count: int
) -> dict[str, float]:
    """Return the median seconds of each task, over interleaved rounds after one warm-up round."""
    seconds: dict[str, list[float]] = {name: [] for name in tasks}
    for _ in range(1 + round_count):
        for name, task in tasks.items():
            start = time.perf_counter()
            task()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(samples[1:]) for name, samples in seconds.items()}


def print_row(cells: Iterable[str]) -> None:
    """Print one row of a Markdown table."""
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(titles)
    print_row("---" for _ in titles)

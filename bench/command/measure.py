"""Measures the command's speed and memory against DCSO's bloom, awk and gzip.

It prints a Markdown table. Times are medians of interleaved runs, with the input in the page cache
and the output in a pipe. It needs about 3 GB in the temporary directory, and awk needs 2 GB of RAM.
"""

import argparse
import json
import random
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

WORD_LIST = Path("/usr/share/dict/american-english-insane")
BLOCK_LINE_COUNT = 10_000
MIB = 2**20


@dataclass
class Measurement:
    seconds: float
    peak_bytes: float


@dataclass
class Row:
    workload: str
    bloomline: str
    reference: str
    result: str


@cache
def load_words() -> list[bytes]:
    return random.Random(1).sample(WORD_LIST.read_bytes().split(), 3 * BLOCK_LINE_COUNT)


def generate_words(line_count: int, first_number: int = 0) -> Iterator[bytes]:
    """Yields blocks of distinct lines: a word, and the number of the block."""
    template = b"".join(word + b"#\n" for word in load_words()[:BLOCK_LINE_COUNT])
    for number in range(line_count // BLOCK_LINE_COUNT):
        yield template.replace(b"#", b"%d" % (first_number + number))


def generate_urls(line_count: int) -> Iterator[bytes]:
    """Yields blocks of URLs of about 60 bytes. A random quarter repeats an earlier line."""
    generator = random.Random(1)
    words = load_words()
    new_count = BLOCK_LINE_COUNT * 3 // 4
    urls = [
        b"https://www.%s.com/%s/%s?id=#\n" % tuple(words[3 * i : 3 * i + 3])
        for i in range(new_count)
    ]
    urls += [url.replace(b"#", b"@") for url in urls[: BLOCK_LINE_COUNT - new_count]]
    generator.shuffle(urls)
    template = b"".join(urls)
    for number in range(line_count // BLOCK_LINE_COUNT):
        earlier_number = generator.randint(0, number)
        yield template.replace(b"#", b"%07d" % number).replace(b"@", b"%07d" % earlier_number)


class Benchmark:
    def __init__(self, program: Path, directory: Path, scale: float, round_count: int) -> None:
        self.program = shlex.quote(str(program.resolve()))
        self.directory = directory
        self.scale = scale
        self.round_count = round_count

    def scale_count(self, line_count: int) -> int:
        return max(1, round(line_count * self.scale / BLOCK_LINE_COUNT)) * BLOCK_LINE_COUNT

    def write_input(self, name: str, blocks: Iterable[bytes]) -> None:
        """Keeps an existing file, so that a --directory can be reused at the same --scale."""
        if not (self.directory / name).exists():
            with (self.directory / name).open("wb") as file:
                file.writelines(blocks)

    def run_command(self, command: str, blocks: Iterable[bytes] = ()) -> Measurement:
        # GNU time reports the peak of the command alone. A child of Python inherits Python's.
        script = f"set -o pipefail; command time -f %M -o peak {command} | cat >/dev/null"
        start = time.perf_counter()
        with subprocess.Popen(
            ["bash", "-c", script], cwd=self.directory, stdin=subprocess.PIPE
        ) as process:
            assert process.stdin is not None
            process.stdin.writelines(blocks)
        seconds = time.perf_counter() - start
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Measurement(seconds, 1024 * int((self.directory / "peak").read_text()))

    def compare_commands(self, *commands: str) -> list[Measurement]:
        rounds = [[self.run_command(each) for each in commands] for _ in range(self.round_count)]
        return [
            Measurement(
                statistics.median(run.seconds for run in runs),
                statistics.median(run.peak_bytes for run in runs),
            )
            for runs in zip(*rounds, strict=True)
        ]

    def measure_check(self) -> Iterator[Row]:
        key_count, query_count = self.scale_count(2_000_000), self.scale_count(10_000_000)
        self.write_input("keys", generate_words(key_count))
        self.write_input("queries", generate_words(query_count, key_count // BLOCK_LINE_COUNT))
        build, peer_build, check, peer_check = self.compare_commands(
            f"{self.program} build --fpr 0.01 -o keys.bloom keys",
            f"bloom create -p 0.01 -n {key_count} keys.dcso <keys",
            f"{self.program} check keys.bloom queries",
            "bloom check keys.dcso <queries",
        )
        for workload, seconds, peer_seconds in (
            (f"`build` from {key_count:,} words", build.seconds, peer_build.seconds),
            (f"`check` of {query_count:,}, 1% printed", check.seconds, peer_check.seconds),
            ("Both", build.seconds + check.seconds, peer_build.seconds + peer_check.seconds),
        ):
            yield make_speed_row(workload, seconds, "DCSO `bloom`", peer_seconds)

    def measure_dedup(self) -> Iterator[Row]:
        line_count = self.scale_count(20_000_000)
        self.write_input("urls", generate_urls(line_count))
        dedup, awk = self.compare_commands(f"{self.program} dedup urls", "awk '!seen[$0]++' urls")
        yield make_speed_row(f"`dedup` of {line_count:,} URLs", dedup.seconds, "awk", awk.seconds)
        yield make_memory_row("Its peak memory", dedup, "awk", awk.peak_bytes)

    def measure_gzip(self) -> Iterator[Row]:
        line_count = self.scale_count(10_000_000)
        self.write_input("list", generate_words(line_count))
        if not (self.directory / "list.gz").exists():
            subprocess.run(["gzip", "--keep", "list"], cwd=self.directory, check=True)
        build, check, gzip = self.compare_commands(
            f"{self.program} build -o list.bloom list.gz",
            f"{self.program} check -c list.bloom list.gz",
            "gzip -t list.gz",
        )
        for name, measurement in (("build", build), ("check -c", check)):
            workload = f"`{name}` of {line_count:,} words in gzip"
            yield make_speed_row(workload, measurement.seconds, "`gzip -t`", gzip.seconds)

    def measure_memory(self) -> Iterator[Row]:
        """Pipes ten times the input of the other measurements."""
        for arguments, generate, unscaled_count in (
            ("build -o words.bloom", generate_words, 20_000_000),
            ("check words.bloom", generate_words, 100_000_000),
            ("add words.bloom", generate_words, 20_000_000),
            ("dedup --state urls.bloom", generate_urls, 200_000_000),
        ):
            line_count = self.scale_count(unscaled_count)
            (self.directory / "urls.bloom").unlink(missing_ok=True)
            measurement = self.run_command(f"{self.program} {arguments}", generate(line_count))
            subcommand, *_, filter_name = arguments.split()
            filter_bytes = (self.directory / filter_name).stat().st_size
            workload = f"Peak memory of `{subcommand}`, {line_count:,} lines"
            yield make_memory_row(workload, measurement, "The filter", filter_bytes)


def make_speed_row(workload: str, seconds: float, peer: str, peer_seconds: float) -> Row:
    ratio = f"{peer_seconds / seconds:.1f}x the speed"
    return Row(workload, f"{seconds:.3f} s", f"{peer}: {peer_seconds:.3f} s", ratio)


def make_memory_row(workload: str, measurement: Measurement, name: str, byte_count: float) -> Row:
    peak = f"{measurement.peak_bytes / MIB:.0f} MiB"
    ratio = f"{measurement.peak_bytes / byte_count:.2f}x the memory"
    return Row(workload, peak, f"{name}: {byte_count / MIB:.0f} MiB", ratio)


SUITES: dict[str, Callable[[Benchmark], Iterator[Row]]] = {
    "check": Benchmark.measure_check,
    "dedup": Benchmark.measure_dedup,
    "gzip": Benchmark.measure_gzip,
    "memory": Benchmark.measure_memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the bloomline executable")
    parser.add_argument("--only", choices=SUITES, nargs="+", default=list(SUITES))
    parser.add_argument("--scale", type=float, default=1, help="multiplies every line count")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--directory", type=Path, help="keep the inputs in this directory")
    parser.add_argument("--json", type=Path, help="also write the rows to this file")
    arguments = parser.parse_args()

    rows = []
    print("| Workload | `bloomline` | Reference | Result |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = arguments.directory or Path(temporary_directory)
        directory.mkdir(parents=True, exist_ok=True)
        benchmark = Benchmark(arguments.program, directory, arguments.scale, arguments.rounds)
        for name in arguments.only:
            for row in SUITES[name](benchmark):
                rows.append(asdict(row))
                print("|", " | ".join(rows[-1].values()), "|", flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps(rows, indent=2) + "\n")


if __name__ == "__main__":
    main()

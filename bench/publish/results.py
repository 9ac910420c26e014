"""The JSON that `bloomline-bench --json` writes."""

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

BLOOMLINE = "Bloomline"
REGISTER_BLOCKED = "Bloomline register-blocked"
BOOST = "Boost fast_multiblock64<8>"
BOOST_HUGE_PAGES = f"{BOOST}, huge pages"
BOOST_32 = "Boost fast_multiblock32<8>"
BOOST_BLOCK = "Boost block<uint64_t, 4>"
ACERO = "Arrow Acero, given hashes"
PARQUET_CPP = "Parquet C++"

OPERATIONS = ("check", "add")

KIB = 2**10
MIB = 2**20


class MissingResultError(Exception):
    """The JSON lacks a comparison or a row."""


@dataclass
class Comparison:
    data: Json

    @property
    def rows(self) -> dict[str, Json]:
        return {row["name"]: row for row in self.data["rows"]}

    @property
    def size_bytes(self) -> int:
        return int(self.data["working_set_bytes"])

    def get_row(self, name: str) -> Json:
        if name not in self.rows:
            raise MissingResultError(f"'{self.data['title']}' has no row '{name}'")
        return self.rows[name]

    def get_time(self, row: str, column: str) -> float:
        return float(self.get_row(row)["time"][column])

    def get_speedup(self, row: str, column: str, baseline_row: str = "") -> float:
        """Returns the speed of `row` as a multiple of the baseline's."""
        baseline_time = self.get_time(baseline_row or self.data["baseline"], column)
        return baseline_time / self.get_time(row, column)


@dataclass
class Results:
    data: Json

    @property
    def complete_suites(self) -> set[str]:
        return set(self.data["complete_suites"])

    def find_comparisons(self, title_prefix: str) -> list[Comparison]:
        """Returns the comparisons whose title starts with `title_prefix`. There is at least one."""
        matches = [c for c in self.data["comparisons"] if c["title"].startswith(title_prefix)]
        if not matches:
            raise MissingResultError(f"no title starts with '{title_prefix}'")
        return [Comparison(match) for match in matches]

    def get_comparison(self, title_prefix: str) -> Comparison:
        return self.find_comparisons(title_prefix)[0]


def format_size(size_bytes: float) -> str:
    return f"{size_bytes / MIB:g} MiB" if size_bytes >= MIB else f"{size_bytes / KIB:g} KiB"

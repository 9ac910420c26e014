"""Runs clang-tidy on every C and C++ source in the repository.

Usage: run_clang_tidy.py BUILD_DIRECTORY

The build directory is a unity build, so the headers are parsed once for many sources. The static
analyzer examines only the main file, so it runs separately on ANALYZED_SOURCES.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The code that parses untrusted bytes.
ANALYZED_SOURCES = ("lib/format/*.cpp", "lib/parquet/header.cpp", "lib/column/arrow_import.cpp")
# Debian's doctest uses __COUNTER__ and <ciso646>.
EXTRA_FLAGS = ("-Wno-c2y-extensions", "-Wno-cpp", "-Wno-unknown-warning-option")


def list_tracked_files(*patterns: str) -> set[Path]:
    output = subprocess.check_output(["git", "ls-files", *patterns], cwd=ROOT, text=True)
    return {ROOT / line for line in output.splitlines()}


def list_included_sources(unit: Path) -> list[Path]:
    """Returns the sources in a unity file, or else `unit` itself."""
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(path) for path in re.findall(r'#include "(.+)"', unit.read_text())]


def make_command(unit: Path, source: Path, flags: list[str], *options: str) -> list[str]:
    """Returns the command that checks `unit` with the configuration nearest to `source`."""
    config = next(
        path / ".clang-tidy" for path in source.parents if (path / ".clang-tidy").exists()
    )
    # Sources in a unity file count as headers, so these filters must match any checkout path.
    header_options = (f"--header-filter=^{ROOT}/", f"--exclude-header-filter=^{ROOT}/build/")
    options = ("--quiet", f"--config-file={config}", *header_options, *options)
    return ["clang-tidy-22", *options, str(unit), "--", *flags, *EXTRA_FLAGS]


def list_commands(build_directory: Path) -> list[list[str]]:
    # dangling.cpp consists of mistakes that the compiler must diagnose. cpp17.cpp is only C++17.
    unchecked_sources = list_tracked_files("*.c", "*.cpp", ":!*/dangling.cpp", ":!*/cpp17.cpp")
    analyzed_sources = list_tracked_files(*ANALYZED_SOURCES)
    commands = []
    for entry in json.loads((build_directory / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        sources = [path for path in list_included_sources(unit) if path in unchecked_sources]
        if not sources:
            continue
        unchecked_sources.difference_update(sources)
        arguments = shlex.split(entry["command"])
        flags = arguments[1 : arguments.index("-o")]
        commands.append(make_command(unit, sources[0], flags))
        commands += [
            make_command(source, source, flags, "--checks=-*,clang-analyzer-*")
            for source in analyzed_sources.intersection(sources)
        ]
    # The rest belong to no target, such as the programs in tests/linking.
    for source in sorted(unchecked_sources):
        standard = "-std=c23" if source.suffix == ".c" else "-std=c++23"
        flags = [
            standard,
            f"-I{ROOT}/include",
            f"-I{ROOT}/lib",
            f"-isystem{build_directory}/pinned",
        ]
        commands.append(make_command(source, source, flags))
    return commands


def run_command(command: list[str]) -> bool:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(shlex.join(command), result.stdout, result.stderr, sep="\n", flush=True)
    return result.returncode == 0


def main() -> int:
    commands = list_commands(Path(sys.argv[1]).resolve())
    with ThreadPoolExecutor(os.cpu_count()) as executor:
        failure_count = list(executor.map(run_command, commands)).count(False)
    print(f"clang-tidy: {failure_count} of {len(commands)} translation units have findings")
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())

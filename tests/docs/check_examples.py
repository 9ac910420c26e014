"""Runs the examples of Markdown pages in order, and compares their stated output.

Each page has one empty working directory. These fenced blocks are run, and must succeed:

  c, cpp    With `int main`: a whole program, compiled as C99 or C++20.
  cpp       Otherwise: statements. They see the variables of the page's earlier statements, and
            have `using namespace bloomline`.
  python    A page's blocks share one interpreter.
  sh        Run by `bash -euo pipefail`, with the command on PATH.
  console   Each `$ ` line is a command, which may fail. Its stdout and stderr follow it.

A `text` block directly after an example is its stdout, in which `...` matches anything. A block
inside an HTML comment is run too, as hidden setup. The line `<!-- not run: REASON -->` directly
above a block skips it.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from pages import LANGUAGES, ROOT, Example, list_pages, parse_examples

END_MARKER = "<end of example>"
WARNING_FLAGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
STATEMENT_HEADERS = (
    "bloomline/bloomline.hpp bloomline/parquet.hpp algorithm array cstdio fstream iostream numeric "
    "sstream string thread vector"
).split()


class ExampleError(Exception):
    pass


@dataclass
class Settings:
    c_compiler: list[str]
    cpp_compiler: list[str]
    link_flags: list[str]
    python: str
    languages: list[str]
    environment: dict[str, str]


def make_line_directive(example: Example) -> str:
    page, line_number = example.location.rsplit(":", 1)
    return f'#line {int(line_number) + 1} "{page}"\n'


def make_cpp_driver(examples: list[Example]) -> str:
    """Returns a program that runs one example for each line of stdin, in nested scopes."""
    includes = "".join(f"#include <{header}>\n" for header in STATEMENT_HEADERS)
    body = "".join(
        f"{{ if (std::getchar() == EOF) return 0;\n{make_line_directive(example)}{example.source}"
        f'std::cout << "{END_MARKER}" << std::endl;\n'
        for example in examples
    )
    return (
        f'{includes}#pragma GCC diagnostic ignored "-Wunused-variable"\n'
        f'#pragma GCC diagnostic ignored "-Wunused-but-set-variable"\n'
        f"using namespace bloomline;\nint main() {{\n{body}{'}' * len(examples)}}}\n"
    )


def make_python_driver(examples: list[Example]) -> str:
    """Returns a script that runs one example for each line of stdin."""
    return "import sys as _sys\n" + "".join(
        f"if not _sys.stdin.readline(): _sys.exit()\n"
        f"exec(compile({example.source!r}, {example.location!r}, 'exec'))\n"
        f"print({END_MARKER!r}, flush=True)\n"
        for example in examples
    )


class PageRunner:
    def __init__(self, examples: list[Example], settings: Settings, cleanup: ExitStack) -> None:
        self.examples = examples
        self.settings = settings
        self.cleanup = cleanup
        self.build_directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.working_directory = self.build_directory / "work"
        self.working_directory.mkdir()
        self.drivers: dict[str, subprocess.Popen[str]] = {}

    def run_command(self, command: list[str], *, may_fail: bool = False) -> str:
        result = subprocess.run(
            command,
            cwd=self.working_directory,
            env=self.settings.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if may_fail else subprocess.PIPE,
            text=True,
        )
        if result.returncode != 0 and not may_fail:
            raise ExampleError(f"{command[0]} exited with {result.returncode}:\n{result.stderr}")
        return result.stdout

    def compile_program(self, language: str, source: str) -> str:
        settings = self.settings
        stem = Path(tempfile.mkdtemp(dir=self.build_directory)) / "example"
        Path(f"{stem}.{language}").write_text(source)
        compiler = (
            [*settings.c_compiler, "-std=c99"]
            if language == "c"
            else [*settings.cpp_compiler, "-std=c++20"]
        )
        inputs = [f"-I{ROOT / 'include'}", f"{stem}.{language}"]
        self.run_command([*compiler, *WARNING_FLAGS, *inputs, "-c", "-o", f"{stem}.o"])
        self.run_command(
            [*settings.cpp_compiler, f"{stem}.o", *settings.link_flags, "-o", str(stem)]
        )
        return str(stem)

    def start_driver(self, language: str) -> subprocess.Popen[str]:
        examples = [e for e in self.examples if e.language == language and not e.is_program]
        if language == "cpp":
            command = [self.compile_program(language, make_cpp_driver(examples))]
        else:
            script = self.build_directory / "driver.py"
            script.write_text(make_python_driver(examples))
            command = [self.settings.python, str(script)]
        driver = subprocess.Popen(
            command,
            cwd=self.working_directory,
            env=self.settings.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.cleanup.callback(driver.communicate)
        return driver

    def run_in_driver(self, language: str) -> str:
        if language not in self.drivers:
            self.drivers[language] = self.start_driver(language)
        driver = self.drivers[language]
        assert driver.stdin is not None and driver.stdout is not None
        print(file=driver.stdin, flush=True)
        output = ""
        while line := driver.stdout.readline():
            output += line
            if line.endswith(f"{END_MARKER}\n"):
                return output.removesuffix(f"{END_MARKER}\n")
        raise ExampleError(f"the example exited with {driver.wait()}, after this output:\n{output}")

    def run_example(self, example: Example) -> str:
        if example.is_program:
            source = make_line_directive(example) + example.source
            return self.run_command([self.compile_program(example.language, source)])
        if example.language == "sh":
            return self.run_command(["bash", "-euo", "pipefail", "-c", example.source])
        if example.language == "console":
            return self.run_command(["bash", "-c", example.source], may_fail=True)
        return self.run_in_driver(example.language)


def check_output(example: Example, output: str) -> None:
    expected = example.expected_output
    if expected is None:
        return
    pattern = ".*".join(re.escape(part) for part in expected.split("..."))
    if not re.fullmatch(pattern, output, re.DOTALL):
        raise ExampleError(f"expected this output:\n{expected}but got:\n{output}")


def check_page(page: Path, settings: Settings) -> bool:
    """Returns whether all examples pass. It stops at a failure, on which later ones may depend."""
    examples = [e for e in parse_examples(page) if e.language in settings.languages]
    with ExitStack() as cleanup:
        runner = PageRunner(examples, settings, cleanup)
        for example in examples:
            try:
                check_output(example, runner.run_example(example))
            except ExampleError as error:
                print(f"{example.location}: {error}")
                return False
    print(f"{page}: {len(examples)} examples passed")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pages", nargs="*", type=Path, help="default: the README and docs/")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--cc", default="cc", help="the C compiler and its flags")
    parser.add_argument("--cxx", default="c++", help="the C++ compiler and its flags")
    parser.add_argument("--link-flags", default="-lbloomline -lhwy", help="default: %(default)s")
    parser.add_argument("--command-directory", type=Path, help="the directory of `bloomline`")
    parser.add_argument("--python", default=sys.executable, help="it must find `bloomline`")
    arguments = parser.parse_args()

    environment = dict(os.environ)
    if arguments.command_directory:
        environment["PATH"] = f"{arguments.command_directory.resolve()}:{environment['PATH']}"
    settings = Settings(
        c_compiler=shlex.split(arguments.cc),
        cpp_compiler=shlex.split(arguments.cxx),
        link_flags=shlex.split(arguments.link_flags),
        python=arguments.python,
        languages=arguments.languages,
        environment=environment,
    )
    pages = arguments.pages or list_pages()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda page: check_page(page, settings), pages))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

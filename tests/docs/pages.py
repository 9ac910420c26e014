"""Finds the manual's pages, and parses the examples out of their Markdown."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LANGUAGES = ("c", "cpp", "python", "sh", "console")
FENCED_BLOCK = re.compile(
    r"^(?P<not_run> *<!-- not run: .+ -->\n)?(?P<indent> *)```(?P<language>\w*)\n"
    r"(?P<text>(?s:.*?))^(?P=indent)```$",
    re.MULTILINE,
)


@dataclass
class Example:
    location: str
    language: str
    source: str
    expected_output: str | None = None

    @property
    def is_program(self) -> bool:
        return self.language == "c" or (self.language == "cpp" and "int main(" in self.source)


def list_pages() -> list[Path]:
    return [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def split_console_block(location: str, text: str) -> list[Example]:
    """Returns one example for each `$ ` command, which a trailing backslash continues."""
    preamble, *parts = re.split(r"^\$ ((?:.*\\\n)*.*\n)", text, flags=re.MULTILINE)
    if preamble or not parts:
        raise ValueError(f"{location}: a console block must start with '$ '")
    return [
        Example(location, "console", command, output)
        for command, output in zip(parts[::2], parts[1::2], strict=True)
    ]


def parse_examples(page: Path) -> list[Example]:
    markdown = page.read_text()
    examples: list[Example] = []
    previous_example_end = None
    for block in FENCED_BLOCK.finditer(markdown):
        language, text = block["language"], textwrap.dedent(block["text"])
        line_number = markdown.count("\n", 0, block.start("text"))
        location = f"{page}:{line_number}"
        if language == "text" and previous_example_end is not None:
            if not markdown[previous_example_end : block.start()].strip():
                examples[-1].expected_output = text
        previous_example_end = None
        if block["not_run"] or language not in LANGUAGES:
            continue
        if language == "console":
            examples += split_console_block(location, text)
        else:
            examples.append(Example(location, language, text))
            previous_example_end = block.end()
    return examples

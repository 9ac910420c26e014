"""Generates docs/reference.md and docs/c-reference.md from the contracts in the public headers.

A contract is the `///` comment above a declaration, or the `///<` comment after it. A public name
without one is an error. A class also lists the members of its bases in namespace `detail`.

It needs libclang's Python bindings, such as Debian's python3-clang-22.
"""

import argparse
import re
import sys
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import groupby, takewhile
from pathlib import Path

from clang.cindex import AccessSpecifier, Cursor, CursorKind, Diagnostic, Index, TranslationUnit

DOCS_DIRECTORY = Path(__file__).resolve().parent
INCLUDE_DIRECTORY = DOCS_DIRECTORY.parent / "include"
CPP_HEADERS = """filter.hpp options.hpp key.hpp column.hpp bytes.hpp builder.hpp
    runtime_filter.hpp runtime_filter_probe.hpp scalable.hpp prepared_key.hpp
    counting.hpp multi_filter.hpp filter_index.hpp parquet_type.hpp parquet_column.hpp parquet.hpp
    classic.hpp stored_info.hpp error.hpp target.hpp""".split()
C_HEADERS = """bloomline.h c/status.h c/options.h c/filter.h c/column.h c/keys.h c/storage.h
    c/builder.h c/runtime_filter.h c/multi_filter.h c/filter_index.h
    c/prepared_key.h c/parquet.h""".split()
# An umbrella header, and the declarations that Arrow's specification documents.
UNLISTED_HEADERS = ["bloomline.hpp", "arrow_abi.h"]

RECORD_KINDS = (CursorKind.CLASS_DECL, CursorKind.STRUCT_DECL, CursorKind.CLASS_TEMPLATE)
IGNORED_KINDS = (
    CursorKind.CXX_ACCESS_SPEC_DECL,
    CursorKind.DESTRUCTOR,
    CursorKind.TEMPLATE_NON_TYPE_PARAMETER,
    CursorKind.TEMPLATE_TYPE_PARAMETER,
    CursorKind.USING_DECLARATION,
)
HIDDEN_ACCESS = (AccessSpecifier.PRIVATE, AccessSpecifier.PROTECTED)
INTERNAL_MARKER = "// For the library's own use."


@cache
def read_lines(path: str) -> list[str]:
    return [line.strip() for line in Path(path).read_text().splitlines()]


def get_lines_above(cursor: Cursor) -> list[str]:
    """Returns the lines above a declaration, nearest first, without the linter's comments."""
    lines = read_lines(cursor.location.file.name)[: cursor.extent.start.line - 1]
    return [line for line in reversed(lines) if not line.startswith("// NOLINT")]


def get_contract(cursor: Cursor) -> str:
    above = takewhile(lambda line: re.match(r"///(?!<)", line), get_lines_above(cursor))
    lines = [line.removeprefix("///").strip() for line in above][::-1]
    if not lines and (cursor.raw_comment or "").startswith("///<"):
        lines = [part.strip() for part in cursor.raw_comment.split("///<")[1:]]
    return "\n".join(lines)


def get_signature(cursor: Cursor) -> str:
    """Returns a declaration's source text, without its body, attributes or base classes."""
    source = Path(cursor.location.file.name).read_bytes()
    text = source[cursor.extent.start.offset : cursor.extent.end.offset].decode()
    text = re.sub(r"//.*|\[\[\w+\]\]|BLOOMLINE_(\w*API|LIFETIME_BOUND|HOST_INLINE)\b", "", text)
    text = re.sub(r"\b(friend|inline) ", "", text)
    if cursor.kind in (*RECORD_KINDS, CursorKind.ENUM_DECL):
        text = re.split(r"\s: public detail::|\{", text)[0]
    elif cursor.kind == CursorKind.CONCEPT_DECL:
        text = text.split(" =")[0]
    return re.sub(r"(?<=\() | (?=[,)])", "", " ".join(text.split()))


def is_public(cursor: Cursor) -> bool:
    if not cursor.kind.is_declaration() and cursor.kind != CursorKind.CONCEPT_DECL:
        return False
    if cursor.kind in IGNORED_KINDS or cursor.access_specifier in HIDDEN_ACCESS:
        return False
    if INTERNAL_MARKER in takewhile(bool, get_lines_above(cursor)):
        return False
    if cursor.kind == CursorKind.CONSTRUCTOR and cursor.is_move_constructor():
        return False
    last_line = read_lines(cursor.location.file.name)[cursor.extent.end.line - 1]
    return cursor.spelling != "operator=" and not last_line.endswith("= delete;")


def list_members(scope: Cursor) -> Iterator[Cursor]:
    """Yields the public declarations in `scope`, through namespaces and friend declarations."""
    for cursor in scope.get_children():
        if cursor.kind == CursorKind.NAMESPACE:
            if cursor.spelling == "bloomline":
                yield from list_members(cursor)
        elif cursor.kind == CursorKind.MACRO_DEFINITION:
            if cursor.location.file and not cursor.spelling.endswith("_H"):
                yield cursor
        elif cursor.kind == CursorKind.FRIEND_DECL:
            yield from (c for c in cursor.get_children() if c.kind == CursorKind.FUNCTION_DECL)
        elif cursor.kind == CursorKind.TYPEDEF_DECL:
            # The struct or enum that it names is listed, unless it is an opaque handle.
            if not cursor.underlying_typedef_type.get_declaration().is_definition():
                yield cursor
        elif cursor.kind in RECORD_KINDS:
            if cursor.is_definition() and is_public(cursor):
                yield cursor
        elif is_public(cursor):
            is_out_of_line = cursor.semantic_parent != cursor.lexical_parent
            if not is_out_of_line:
                yield cursor


def list_detail_bases(cursor: Cursor) -> Iterator[Cursor]:
    """Yields the class templates in namespace `detail` that a class derives from, nearest first."""
    for child in cursor.get_children():
        if child.kind == CursorKind.CXX_BASE_SPECIFIER:
            names = [c for c in child.get_children() if c.kind == CursorKind.TEMPLATE_REF]
            if names and names[0].referenced.semantic_parent.spelling == "detail":
                base = names[0].referenced.get_definition()
                yield base
                yield from list_detail_bases(base)


class PageWriter:
    def __init__(self) -> None:
        self.blocks: list[str] = []
        self.first_subclass_names: dict[str, str] = {}  # By the name of their base.
        self.undocumented_names: list[str] = []

    def require_contract(self, cursor: Cursor) -> str:
        contract = get_contract(cursor)
        if not contract:
            location = f"{cursor.location.file.name}:{cursor.location.line}"
            self.undocumented_names.append(f"{location}: {cursor.spelling} has no /// comment")
        return contract

    def format_item(self, cursor: Cursor) -> str:
        contract = re.sub(r"\n(?=.)", "\n  ", self.require_contract(cursor))
        if cursor.kind in (CursorKind.FIELD_DECL, CursorKind.ENUM_CONSTANT_DECL):
            return f"- `{get_signature(cursor)}`: {contract}"
        return f"- `{get_signature(cursor)}`\\\n  {contract}"

    def write_base_members(self, base: Cursor, class_name: str) -> None:
        """Lists the members of `base` in full, as members of the class `class_name`."""
        items = "\n".join(map(self.format_item, list_members(base)))
        self.blocks.append(re.sub(r"\bSelf", class_name, items))
        self.first_subclass_names[base.spelling] = class_name

    def write_base_summaries(self, bases: list[Cursor]) -> None:
        """Lists members that an earlier class has in full, with the first sentence of each."""
        for other, group in groupby(bases, lambda base: self.first_subclass_names[base.spelling]):
            items: dict[str, str] = {}
            for member in (member for base in group for member in list_members(base)):
                sentence = re.split(r"(?<=\.)\s", get_contract(member))[0].replace("\n", " ")
                items.setdefault(member.spelling, f"- `{member.spelling}`: {sentence}")
            self.blocks += [
                f"With the signatures and contracts of [`{other}`](#{other.lower()})'s members:",
                "\n".join(items.values()),
            ]

    def write_declarations(self, cursors: list[Cursor]) -> None:
        """Writes one list of the members and functions, and then a section for each type."""
        types = [c for c in cursors if c.kind in (*RECORD_KINDS, CursorKind.ENUM_DECL)]
        if items := [c for c in cursors if c not in types]:
            self.blocks.append("\n".join(map(self.format_item, items)))
        # A header's main class follows its view, which it needs, but is read first.
        for cursor in sorted(types, key=lambda c: c.spelling.endswith("View")):
            self.write_type(cursor)

    def write_type(self, cursor: Cursor) -> None:
        contract = self.require_contract(cursor)
        if cursor.is_anonymous():
            title, _, contract = re.sub(r"^([^.:]*)[.:]\s*", r"\1|", contract).partition("|")
            self.blocks += [f"### {title}", contract[:1].upper() + contract[1:]]
        elif cursor.kind == CursorKind.CLASS_TEMPLATE:
            self.blocks += [f"### {cursor.spelling}", f"`{get_signature(cursor)}`", contract]
        else:
            is_nested = cursor.semantic_parent.kind in RECORD_KINDS
            scope = f"{cursor.semantic_parent.spelling}::" if is_nested else ""
            self.blocks += [f"### {scope}{cursor.spelling}", contract]
        bases = list(list_detail_bases(cursor))
        listed_bases = [base for base in bases if base.spelling in self.first_subclass_names]
        for base in bases:
            if base not in listed_bases:
                self.write_base_members(base, cursor.spelling)
        self.write_declarations(list(list_members(cursor)))
        self.write_base_summaries(listed_bases)

    def write_page(self, title: str, headers: list[str], arguments: list[str]) -> str:
        unit = Index.create().parse(
            "reference",
            [*arguments, f"-I{INCLUDE_DIRECTORY}"],
            [("reference", "".join(f"#include <bloomline/{name}>\n" for name in headers))],
            TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
            | TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
        )
        if errors := [str(d) for d in unit.diagnostics if d.severity >= Diagnostic.Error]:
            sys.exit("\n".join(errors))
        declarations = list(list_members(unit.cursor))
        links = [f"[{name}](#{re.sub(r'[./]', '', name)})" for name in headers]
        self.blocks = [
            f"<!-- Generated from the headers by docs/{Path(__file__).name}. Do not edit. -->",
            title,
            textwrap.fill(", ".join(links), 100),
        ]
        for name in headers:
            path = str(INCLUDE_DIRECTORY / "bloomline" / name)
            summary = takewhile(lambda line: line.startswith("//"), read_lines(path))
            self.blocks += [f"## {name}", "\n".join(line[2:].strip() for line in summary)]
            self.write_declarations([c for c in declarations if c.location.file.name == path])
        return "\n\n".join(filter(None, self.blocks)) + "\n"


def find_unlisted_headers() -> list[str]:
    directory = INCLUDE_DIRECTORY / "bloomline"
    names = {str(path.relative_to(directory)) for path in directory.rglob("*.h*")}
    names -= {*CPP_HEADERS, *C_HEADERS, *UNLISTED_HEADERS}
    return [f"{name} is not listed in {__file__}" for name in names if "detail/" not in name]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if a page is out of date")
    arguments = parser.parse_args()

    writer = PageWriter()
    cpp_title = (
        "# C++ reference\n\nEverything is in namespace `bloomline`. Include "
        "`<bloomline/bloomline.hpp>`, and for Parquet\n`<bloomline/parquet.hpp>`. "
        '"Throws" alone means an [`Error`](#error) with the code `invalid_argument`.'
    )
    c_title = (
        "# C reference\n\nInclude `<bloomline/bloomline.h>`. [The C API](c-api.md) has examples."
    )
    pages = {
        "reference.md": writer.write_page(cpp_title, CPP_HEADERS, ["-xc++", "-std=c++20"]),
        "c-reference.md": writer.write_page(c_title, C_HEADERS, ["-xc", "-std=c99"]),
    }
    errors = writer.undocumented_names + find_unlisted_headers()
    for name, text in pages.items():
        path = DOCS_DIRECTORY / name
        if not arguments.check:
            path.write_text(text)
        elif path.read_text() != text:
            errors.append(f"{path} is out of date: run {__file__}")
    sys.exit("\n".join(errors) or 0)


if __name__ == "__main__":
    main()

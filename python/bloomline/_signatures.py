"""Describes the extension module's functions for `help` and `inspect`, from its type stub."""

import ast
import functools
import inspect
from pathlib import Path
from typing import Any


class _Annotation(str):
    """Source text that a signature shows without quotes."""

    def __repr__(self) -> str:
        return str(self)


def get_attribute(function: Any, name: str) -> object:
    """Return the attribute `name` of the wrapper of the nanobind function `function`."""
    if name == "__signature__":
        return _make_signature(_find_definition(function.__qualname__))
    if name == "__doc__":
        # nanobind's own signature, in which most types are `object`, is the first paragraph.
        return function.__doc__.partition("\n\n")[2].rstrip()
    return getattr(function, name)


@functools.cache
def _parse_stub() -> dict[str, Any]:
    stub = ast.parse(Path(__file__).with_name("_native.pyi").read_text())
    return {node.name: node for node in stub.body if hasattr(node, "name")}


def _find_definition(qualified_name: str) -> ast.FunctionDef:
    definitions = _parse_stub()
    first_name, _, method_name = qualified_name.partition(".")
    nodes = [definitions[first_name]]
    for node in nodes:
        if isinstance(node, ast.ClassDef):
            nodes += [item for item in node.body if getattr(item, "name", "") == method_name]
            nodes += [definitions[ast.unparse(base)] for base in node.bases]
    return next(node for node in nodes if isinstance(node, ast.FunctionDef))


def _make_signature(definition: ast.FunctionDef) -> inspect.Signature:
    # Python builds the signature, from a copy of the definition whose annotations stay text.
    header = ast.unparse(definition).replace("(cls, ", "(").removeprefix("@classmethod")
    namespace: dict[str, Any] = {}
    exec(f"from __future__ import annotations\n{header}", namespace)
    signature = inspect.signature(namespace[definition.name])
    parameters = [
        item
        if item.annotation is item.empty
        else item.replace(annotation=_Annotation(item.annotation))
        for item in signature.parameters.values()
    ]
    return inspect.Signature(parameters, return_annotation=_Annotation(signature.return_annotation))

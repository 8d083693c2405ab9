"""The rule reference, from the docstrings in the Starlark sources.

Starlark parses as Python, so this needs no Stardoc, and works while a generated file is broken.
"""

import ast
import inspect
import re
from collections.abc import Iterator
from pathlib import Path

from generator.markdown import table

_PUBLIC_FILES = (
    "defs.bzl",
    "hip.bzl",
    "embed.bzl",
    "providers.bzl",
    "toolchain.bzl",
    "extensions.bzl",
)
_EMPTY = {"int_list": "[]", "string": '""', "int": "0", "string_list": "[]", "label_list": "[]"}


def _parse(path: Path) -> tuple[dict[str, ast.stmt], dict[str, tuple[str, str]]]:
    """A file's definitions, and for each name that it loads the label and the name there."""
    defined: dict[str, ast.stmt] = {}
    loaded: dict[str, tuple[str, str]] = {}
    for node in ast.parse(path.read_bytes()).body:
        match node:
            case ast.FunctionDef(name) | ast.Assign(
                [ast.Name(name) | ast.Tuple([ast.Name(name), _])]
            ):
                defined[name] = node
            case ast.Expr(ast.Call(ast.Name("load"), [ast.Constant(str(label)), *_], renamed)):
                loaded |= {str(k.arg): (label, ast.literal_eval(k.value)) for k in renamed}
    return defined, loaded


def _keywords(call: ast.expr) -> dict[str, ast.expr]:
    assert isinstance(call, ast.Call), ast.unparse(call)
    return {str(keyword.arg): keyword.value for keyword in call.keywords}


def _items(node: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    assert isinstance(node, ast.Dict), ast.unparse(node)
    return zip((ast.literal_eval(key) for key in node.keys if key), node.values, strict=True)


def _text(node: ast.expr) -> str:
    return inspect.cleandoc(ast.literal_eval(node))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _macro(function: ast.FunctionDef) -> str:
    prose, _, args = (ast.get_docstring(function) or "").partition("\nArgs:\n")
    docs = dict(re.findall(r"^  ([*\w]+): (.*(?:\n    .*)*)", args, re.MULTILINE))
    defaults = {
        arg.arg: f"`{ast.unparse(value)}`".replace("'", '"') if value else "required"
        for arg, value in zip(function.args.kwonlyargs, function.args.kw_defaults, strict=True)
    }
    rows = ([f"`{name}`", defaults.get(name, ""), _one_line(doc)] for name, doc in docs.items())
    return f"{prose}\n{table(['Attribute', 'Default', 'Meaning'], rows)}"


def _attributes(attrs: ast.expr) -> Iterator[list[str]]:
    for name, call in _items(attrs):
        options = _keywords(call)
        if not name.startswith("_"):
            default = "required"
            if "default" in options:
                default = f"`{ast.unparse(options['default'])}`".replace("'", '"')
            elif "mandatory" not in options:
                default = f"`{_EMPTY[ast.unparse(call).partition('(')[0].removeprefix('attr.')]}`"
            yield [f"`{name}`", default, _one_line(_text(options["doc"]))]


def _definition(node: ast.stmt, siblings: dict[str, ast.stmt]) -> str:
    if isinstance(node, ast.FunctionDef):
        return _macro(node)
    assert isinstance(node, ast.Assign)
    options = _keywords(node.value)
    parts = [_text(options["doc"]) + "\n"]
    if "attrs" in options:
        parts.append(table(["Attribute", "Default", "Meaning"], _attributes(options["attrs"])))
    if "fields" in options:
        fields = ([f"`{name}`", _one_line(_text(doc))] for name, doc in _items(options["fields"]))
        parts.append(table(["Field", "Meaning"], fields))
    if "tag_classes" in options:
        for tag, variable in _items(options["tag_classes"]):
            parts.append(f"### {tag}\n\n{_definition(siblings[ast.unparse(variable)], siblings)}")
    return "\n".join(parts)


def render(root: Path) -> str:
    sections = ["# Rule reference\n\nFlags and conditions are in [selection.md](selection.md).\n"]
    for public in _PUBLIC_FILES:
        exported, loaded = _parse(root / "amdgpu" / public)
        for label, name in (loaded[f"_{export}"] for export in exported):
            defined, _ = _parse(root / label.removeprefix("//").replace(":", "/"))
            origin = f"From `@amdgpu_targets//amdgpu:{public}`."
            sections.append(f"## {name}\n\n{origin}\n\n{_definition(defined[name], defined)}")
    return "\n".join(sections)

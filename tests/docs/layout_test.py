"""No two parts of the package need each other."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import amdgpu_targets

PACKAGE = Path(amdgpu_targets.__file__).parent
# Each may import only those before it. docs/development.md says what they hold.
ORDER = [
    *("_errors", "_console", "_clang", "_formats", "_build", "_simulator"),
    *("_table", "_names", "_ids", "_planning"),
    *("_audit", "_detect", "_editor", "_shipped", "_run"),
    *("_api", "_cli", "__init__", "__main__"),
]
FILES = {path: path.relative_to(PACKAGE).with_suffix("").parts for path in PACKAGE.rglob("*.py")}


def imported_parts(path):
    """Also from inside functions."""
    package = ".".join([PACKAGE.name, *FILES[path][:-1]])
    names = []
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    parts = {name.split(".")[1] for name in names if name.startswith(f"{PACKAGE.name}.")}
    return {part if part in ORDER else "__init__" for part in parts}


def test_every_part_has_its_place():
    assert {parts[0] for parts in FILES.values()} == set(ORDER)


def test_imports_go_one_way():
    assert "_names" in imported_parts(PACKAGE / "_planning/selection.py")
    upward = [
        f"{'/'.join(parts)} imports {other}"
        for path, parts in FILES.items()
        for other in imported_parts(path)
        if ORDER.index(other) > ORDER.index(parts[0])
    ]
    assert upward == []

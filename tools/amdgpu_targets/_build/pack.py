"""Packs the build tool into one zip file, with bytecode for it and for the modules that it imports.

rules_python's interpreters have no bytecode for their standard library, and an action cannot leave
any behind. Compiling it at every start would more than double the time that a start takes.
"""

from __future__ import annotations

import marshal
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from .requests import Pack


def _standard_sources(modules: list[Any]) -> Iterator[tuple[str, str]]:
    """The name in the zip file and the path of each. A package must be taken whole."""
    from pathlib import Path

    for module in modules:
        spec = module.__spec__
        if spec and str(spec.origin).endswith(".py") and "." not in spec.name:
            file = Path(spec.origin)
            if not spec.submodule_search_locations:
                yield file.name, str(file)
            elif spec.name not in ("amdgpu_targets", "encodings"):
                for path in file.parent.rglob("*.py"):
                    yield path.relative_to(file.parents[1]).as_posix(), str(path)


def run(request: Pack) -> int:
    own = request.sources
    for name in own:
        import_module(name.removesuffix(".py").removesuffix("/__init__").replace("/", "."))
    modules = [module for module in sys.modules.values() if hasattr(module, "__spec__")]

    # Imported only now, so that they are not packed.
    from importlib.util import MAGIC_NUMBER
    from zipfile import ZipFile, ZipInfo

    with ZipFile(request.output, "w") as packed:
        for name, path in sorted({**dict(_standard_sources(modules)), **own}.items()):
            with open(path, "rb") as file:
                source = file.read()
            code = marshal.dumps(compile(source, name, "exec", dont_inherit=True))
            # The zeros stand for a source's time and size. Another Python finds only the sources.
            packed.writestr(ZipInfo(f"{sys.hexversion}/{name}c"), MAGIC_NUMBER + bytes(12) + code)
            if name in own:
                packed.writestr(ZipInfo(name), source)
    return 0

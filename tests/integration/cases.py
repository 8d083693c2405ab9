"""Builds many small libraries at once, each in its own package, and sorts what Bazel prints."""

import itertools
import re
from collections import defaultdict
from typing import NamedTuple

from tests.integration.workspace import LOAD, ROOT
from tests.support import code_objects

SOURCES = ROOT / "tests/checks/sources"
KERNEL = "__attribute__((amdgpu_kernel)) void"
GLOBAL = "__attribute__((global)) void"
PLAIN = {"k.c": f"{KERNEL} k(int* p) {{ *p = 1; }}"}
_SOURCE = re.compile(r".*\.(c|cc|cpp|cl|hip|s|S|ll|o)")
_GROUPS = itertools.count()


def _call(rule, attrs):
    return f"{rule}({', '.join(f'{key} = {value!r}' for key, value in attrs.items())})"


class Starlark(str):
    """An expression, which goes into a BUILD file as it is."""

    __repr__ = str.__str__


class Select(NamedTuple):
    """A `select()` on `//amdgpu/compiling`."""

    branches: dict
    default: list

    def __repr__(self):
        keys = {f"@amdgpu_targets//amdgpu/compiling:{k}": v for k, v in self.branches.items()}
        return f"select({keys | {'//conditions:default': self.default}})"


def by_package(printed, pattern):
    """Sorts Bazel's messages by the first group of a pattern's first match in each."""
    found = defaultdict(str)
    for message in re.split(r"(?m)^(?=(?:ERROR|INFO|WARNING|DEBUG): )", printed):
        if (place := re.search(pattern, message)) and not message.startswith("INFO: Analyzed"):
            found[place[1]] += message
    return found


class Case(NamedTuple):
    """`files` that are not in `dep` or `hdrs`, and have a source's extension, are `srcs`."""

    kind: str
    words: tuple[str, ...]
    files: dict[str, str | bytes]
    attrs: dict

    def build_file(self):
        attrs = {"families": ["gfx90a"]} | self.attrs
        lines = [LOAD, 'load("@rules_cc//cc:cc_library.bzl", "cc_library")', attrs.pop("more", "")]
        dep = attrs.pop("dep", {})
        if dep:
            lines.append(_call("amdgpu_library", {"name": "dep"} | dep))
            attrs["deps"] = [":dep"]
        elsewhere = dep.get("srcs", []) + attrs.get("hip_srcs", [])
        srcs = [name for name in self.files if _SOURCE.fullmatch(name) and name not in elsewhere]
        lines.append(_call("amdgpu_device_library", {"name": "k", "srcs": srcs} | attrs))
        return "\n".join(lines)


def sources(*names):
    return {name: (SOURCES / name).read_text() for name in names}


def silent(files, **attrs):
    return Case("silent", (), files, attrs)


def warns(words, files, **attrs):
    return Case("warns", (words,) if isinstance(words, str) else words, files, attrs)


def fails(words, files, **attrs):
    return warns(words, files, **attrs)._replace(kind="fails")


class Results:
    def __init__(self, ws, cases, *flags):
        self.cases = cases
        # A fresh folder, because Bazel does not repeat the warnings of an action that it skips.
        group = f"cases{next(_GROUPS)}"
        for name, case in cases.items():
            ws.write(f"{group}/{name}/BUILD.bazel", case.build_file())
            for file, content in case.files.items():
                ws.write(f"{group}/{name}/{file}", content)
        targets = [f"//{group}/{name}:k" for name in cases]
        out = ws.bazel("build", "--keep_going", "--show_result=0", *flags, *targets, status=None)
        self.folder = (ws.path / "bazel-bin" / group).resolve()
        self.printed = by_package(out, rf"\b{group}/(\w+)")
        assert re.search(r"INFO: \d+ process", out), out

    def check(self, name):
        case, printed = self.cases[name], self.printed[name]
        kind = "fails" if "ERROR: " in printed else "warns" if printed else "silent"
        assert kind == case.kind, printed
        assert "Traceback (most recent call last):\n  File" not in printed
        for words in case.words:
            assert words in printed, printed
        assert kind == "fails" or self.built(name)

    def built(self, name):
        return code_objects(self.folder / name, "k")

    def only(self, name):
        (built,) = self.built(name).values()
        return built

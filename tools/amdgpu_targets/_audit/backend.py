"""Finds the features that LLVM's back end gives each processor, which clang never prints."""

import re
from collections.abc import Callable, Sequence

from .._clang import TRIPLE, Clang
from .._errors import TargetError

_CC1 = ("-cc1", "-triple", TRIPLE, "-x", "ir", "-o", "-", "-")
_CALLER = re.compile(r'^define [^@]*@"?on\.([\w-]+)(.*?)^}', re.MULTILINE | re.DOTALL)


def _feature_names(listing: str) -> list[str]:
    names = re.findall(r"^  (\S+) +- ", listing.partition("Available features")[2], re.MULTILINE)
    return [name for name in dict.fromkeys(names) if not name.startswith("wavefrontsize")]


def _function(name: str, processor: str, features: str, body: str) -> str:
    # One wave size for all, so that it never stands in the inliner's way.
    features += ",+wavefrontsize64,-wavefrontsize32"
    attributes = f'"target-cpu"="{processor}" "target-features"="{features.lstrip(",")}"'
    return f"define {name}() {attributes} {{\n{body}ret void\n}}\n"


def features_by_inlining(
    listing: str, optimize: Callable[[str], str], processors: Sequence[str]
) -> dict[str, frozenset[str]]:
    """The inliner takes a function only into a caller that has all of its features.

    It ignores a few, such as support for xnack, and every processor seems to have those.
    `listing` is what LLVM prints for the feature `+help`, and `optimize` turns IR into IR.
    """
    names = _feature_names(listing)
    source = "declare void @mark(i32)\n"
    for i, name in enumerate(names):
        # In LLVM 19, the processor `generic` has GDS and GWS.
        body = f"call void @mark(i32 {i})\n"
        source += _function(f"internal void @f{i}", "generic", f"-gds,-gws,+{name}", body)
    calls = "".join(f"call void @f{i}()\n" for i in range(len(names)))
    source += "".join(_function(f'void @"on.{name}"', name, "", calls) for name in processors)
    return {
        processor: frozenset(names[int(i)] for i in re.findall(r"@mark\(i32 (\d+)", body))
        for processor, body in _CALLER.findall(optimize(source))
    }


def backend_features(clang: Clang, processors: Sequence[str]) -> dict[str, frozenset[str]]:
    def optimize(source: str) -> str:
        result = clang.run(*_CC1, "-O1", "-emit-llvm", source=source)
        if not result.ok:
            raise TargetError(f"{clang.path} cannot optimize IR: {result.errors}")
        return result.text

    listing = clang.run(*_CC1, "-S", "-target-feature", "+help").errors
    found = features_by_inlining(listing, optimize, processors)
    if unknown := [name for name in processors if not found.get(name)]:
        raise TargetError(f"{clang.path} shows no features of {unknown[0]}")
    return found

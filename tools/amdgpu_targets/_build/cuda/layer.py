"""The headers of amdgpu/private/cuda, as text to put into a converted file.

A converted file holds them itself, so it works wherever it is included from. As files of their own
they would have to be in `hdrs`, where `strip_include_prefix` refuses them.
"""

from __future__ import annotations

import json
import re
from pathlib import Path

from .names import replaced_by

_OWN_INCLUDE = re.compile(r'#include "(\w+\.h)"')
_QUIET = """\
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"
#endif
{}#ifdef __clang__
#pragma clang diagnostic pop
#endif
"""


def line_mark(line: int, path: str) -> str:
    """Makes messages, `__LINE__` and `__FILE__` name that place for the next line."""
    return f"#line {line} {json.dumps(path, ensure_ascii=False)}\n"


class Layer:
    def __init__(self, paths: list[str]) -> None:
        self._paths = {Path(path).name: path for path in paths}
        self._texts = {name: Path(path).read_text("utf-8") for name, path in self._paths.items()}
        self.names = replaced_by("".join(self._texts.values()))

    def _with_includes(self, name: str, seen: set[str]) -> str:
        if name in seen:
            return ""
        seen.add(name)
        lines = [line_mark(1, self._paths[name])]
        for number, line in enumerate(self._texts[name].splitlines(keepends=True), 1):
            if included := _OWN_INCLUDE.match(line):
                lines.append(self._with_includes(included[1], seen))
                lines.append(line_mark(number + 1, self._paths[name]))
            else:
                lines.append(line)
        return "".join(lines)

    def text(self, name: str) -> str:
        """One header with all that it includes. The user's warning options do not apply to it."""
        return _QUIET.format(self._with_includes(name, set()))

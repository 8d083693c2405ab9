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
# Named one by one, because GPUs share no work on a file that turns off all of clang's warnings.
_WARNINGS = """all cast-align conditional-uninitialized conversion deprecated double-promotion extra
float-equal gcc-compat keyword-macro old-style-cast padded pedantic reserved-identifier shadow-all
unsafe-buffer-usage unused-macros zero-as-null-pointer-constant"""
_QUIET = "#ifdef __clang__\n#pragma clang diagnostic push\n{}#endif\n".format(
    "".join(f'#pragma clang diagnostic ignored "-W{name}"\n' for name in _WARNINGS.split())
)
_AS_BEFORE = "#ifdef __clang__\n#pragma clang diagnostic pop\n#endif\n"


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
        return _QUIET + self._with_includes(name, set()) + _AS_BEFORE

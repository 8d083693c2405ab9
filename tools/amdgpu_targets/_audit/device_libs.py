"""Finds the functions of ROCm's device libraries that tell two ISA versions apart."""

import operator
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from .._clang import TRIPLE, Clang
from .._errors import TargetError

_VERSION = "@__oclc_ISA_version"
_FUNCTION = re.compile(r"^define [^@]*@([\w.]+)(.*?)^}", re.MULTILINE | re.DOTALL)
# An operation on a register and at most one constant, such as `%2 = add nsw i32 %1, -9400`.
_STEP = re.compile(r"(%[\w.]+) = ([a-z ]+) i32 (%[\w.]+)(?:, (-?\d+))?")
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "freeze": operator.add,
    "add": operator.add,
    "and": operator.and_,
    "or": operator.or_,
}


def _outcome(line: str, value: int) -> object:
    """What an instruction decides by a value. Any other use may depend on all of the value."""
    if line.startswith("switch"):
        cases = dict(re.findall(r"i32 (-?\d+), label (\S+)", line))
        return cases.get(str(value))
    if compared := re.search(r"icmp (?:samesign )?([su]?)(\w\w) i32 \S+, (-?\d+)", line):
        sign, relation, other = compared.groups()
        mask = 0xFFFFFFFF if sign == "u" else -1
        return getattr(operator, relation)(value & mask, int(other) & mask)
    return value


def _outcomes(body: str, version: int) -> Iterator[object]:
    values: dict[str, int] = {}
    # The cases of a switch are on lines of their own.
    for line in map(str.strip, re.sub(r"\n {4}", " ", body).splitlines()):
        step = _STEP.fullmatch(line)
        if _VERSION in line and " = load " in line:
            values[line.split()[0]] = version
        elif _VERSION in line:
            yield version
        elif step and step[3] in values and (apply := _ARITHMETIC.get(step[2].split()[0])):
            values[step[1]] = apply(values[step[3]], int(step[4] or 0))
        else:
            used = (name for name in re.findall(r"%[\w.]+", line) if name in values)
            yield from (_outcome(line, values[name]) for name in used)


class DeviceLibs:
    """The functions, in a folder of bitcode files, that read the ISA version."""

    def __init__(self, clang: Clang, folder: Path) -> None:
        self.functions: dict[str, str] = {}
        for path in sorted(folder.glob("*.bc")):
            if not path.name.startswith("oclc_"):  # those only define constants
                args = ("-triple", TRIPLE, "-emit-llvm", "-disable-llvm-passes", "-o", "-")
                result = clang.run("-cc1", *args, "-x", "ir", str(path))
                if not result.ok:
                    raise TargetError(f"{clang.path} cannot read {path}: {result.errors}")
                found = _FUNCTION.findall(result.text)
                self.functions |= {name: body for name, body in found if _VERSION in body}
        if not self.functions:
            raise TargetError(f"{folder} has no device libraries; give the folder of ockl.bc")

    def telling_apart(self, first: str, second: str) -> list[str]:
        """The functions that behave differently for two ISA versions, such as `9.0.12`."""

        def outcomes(body: str, version: str) -> list[object]:
            major, minor, stepping = map(int, version.split("."))
            return list(_outcomes(body, major * 1000 + minor * 100 + stepping))

        return [
            name
            for name, body in self.functions.items()
            if outcomes(body, first) != outcomes(body, second)
        ]

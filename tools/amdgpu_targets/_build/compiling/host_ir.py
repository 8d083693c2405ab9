"""Reads what a host half registers from its unoptimized IR, which is alike for every CPU."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..._formats.registered import HostNames
from .type_sizes import Types

_NAME = r'@("[^"]+"|[\w.$-]+)'
_GLOBAL = re.compile(rf"\n{_NAME} = (.*)")
_FUNCTION = re.compile(rf"\n(define|declare) ([^@\n]*){_NAME}\(")
_CALL = re.compile(r"call \w+ @__hipRegister(Function|Var|ManagedVar|Surface|Texture)\((.*)")
# llvm::offloading::EntryTy, which clang's new driver writes in place of calls. 4 is HIP.
_ENTRY = re.compile(
    rf"\{{ i64 0, i16 \d+, i16 4, i32 (\d+), ptr {_NAME}, ptr {_NAME}, i64 (\d+),"
    r".*llvm_offload_entries"
)
_ENTRY_KIND, _ENTRY_IS_MANAGED, _ENTRY_IS_EXTERN = 7, 1, 8
# These mention a variable whether or not the program uses it.
_NOT_USES = ("__hip_register_globals", "__cxx_global_var_init", "_GLOBAL__sub_I_", "llvm.")
_SHARED = re.compile(r"(linkonce|weak)(_odr)? ")


class _Registered(NamedTuple):
    kind: str
    symbol: str
    """Of the host's stand-in for it."""
    name: str


class Symbol(NamedTuple):
    name: str
    is_function: bool
    start: str
    """What its line starts with, such as its linkage."""


def _unescaped(text: str) -> str:
    data = re.sub(rb"\\(\w\w|\\)", _byte, os.fsencode(text.strip('"')))
    return os.fsdecode(data)


def _byte(escape: re.Match[bytes]) -> bytes:
    return escape[1] if escape[1] == b"\\" else bytes.fromhex(escape[1].decode())


class HostIr:
    def __init__(self, data: bytes) -> None:
        self._text = os.fsdecode(data)
        self._globals: dict[str, str] = dict(_GLOBAL.findall(self._text))
        self._functions = {found[3]: found for found in _FUNCTION.finditer(self._text)}

    def symbols(self) -> list[Symbol]:
        """In the order in which clang made them."""
        found = [Symbol(_unescaped(name), False, line) for name, line in self._globals.items()]
        return found + [Symbol(_unescaped(name), True, f[2]) for name, f in self._functions.items()]

    def _body(self, name: str) -> str:
        found = self._functions.get(name)
        if not found or found[1] != "define":
            return ""
        return self._text[found.start() : self._text.index("\n}", found.end())]

    def _string(self, name: str) -> str:
        return _unescaped(self._globals[name].split('"')[1].removesuffix("\\00"))

    @cached_property
    def _registered(self) -> list[_Registered]:
        found = []
        for kind, arguments in _CALL.findall(self._body("__hip_register_globals")):
            symbol, *_, name = re.findall(_NAME, arguments)
            found.append(_Registered(kind, symbol, self._string(name)))
        for entry in filter(None, map(_ENTRY.search, self._globals.values())):
            flags = int(entry[1])
            is_managed = flags & _ENTRY_KIND == _ENTRY_IS_MANAGED
            kind = "Function" if entry[4] == "0" else "ManagedVar" if is_managed else "Var"
            if not flags & _ENTRY_IS_EXTERN:
                found.append(_Registered(kind, entry[2], self._string(entry[3])))
        return found

    def _mentioned(self) -> set[str]:
        """The globals that a function or another variable refers to."""
        texts = [self._body(name) for name in self._functions if not name.startswith(_NOT_USES)]
        texts += [
            line
            for name, line in self._globals.items()
            if not name.startswith(_NOT_USES) and not _ENTRY.search(line)
        ]
        return set(re.findall(_NAME, "\n".join(texts)))

    def _used_variables(self) -> Iterator[_Registered]:
        variables = [each for each in self._registered if each.kind != "Function"]
        mentioned = self._mentioned() if variables else set()
        for each in variables:
            is_constant = re.match(r"(\w+ )*?constant ", self._globals[each.symbol])
            if each.kind == "ManagedVar" or (each.symbol in mentioned and not is_constant):
                yield each

    def _stub(self, kernel: _Registered) -> str:
        """The function that launches it. The kernel's symbol is a pointer to that."""
        return self._body(re.findall(_NAME, self._globals[kernel.symbol])[0])

    def _passed_sizes(self, kernel: _Registered, types: Types) -> list[int] | None:
        """None if the stub does not show the type of each argument."""
        stub = self._stub(kernel)
        places = dict(re.findall(r"\n  (%\S+) = alloca (.*?), align ", stub))
        in_memory = re.findall(r"byval\((.*?)\) align \d+ (%[\w.$-]+)", stub)
        places |= {name: kind for kind, name in in_memory}
        stored = r"\n  (%\S+) = getelementptr ptr, ptr %\S+, i32 \d+.*\n  store ptr (%\S+), ptr \1,"
        passed = [places.get(name) for _, name in re.findall(stored, stub)]
        sizes = [kind and types.size_of(kind) for kind in passed]
        is_known = "hipLaunchKernel" in stub and all(isinstance(size, int) for size in sizes)
        return [int(size or 0) for size in sizes] if is_known else None

    def _stated_sizes(self) -> dict[str, list[int]]:
        """With -fno-hip-new-launch-api, a stub states them, and a kernel's symbol is as before."""
        stated = r"@hipSetupArgument\(ptr [^,]*, i64 (\d+)"
        return {
            each.name: list(map(int, re.findall(stated, self._stub(each))))
            for each in self._registered
            if each.kind == "Function"
        }

    def names(self, compile_with: Callable[[str], HostIr]) -> HostNames:
        """`compile_with` runs the front end again, with one more option. Few sources need that."""
        types = Types(self._text)
        kernels = [each for each in self._registered if each.kind == "Function"]
        shown = {each.name: self._passed_sizes(each, types) for each in kernels}
        sizes = {name: found for name, found in shown.items() if found is not None}
        if len(sizes) < len(shown):
            sizes = compile_with("-fno-hip-new-launch-api")._stated_sizes()
        return HostNames(
            kernels=sizes,
            variables=[each.name for each in self._used_variables()],
            shared_kernels=[k.name for k in kernels if _SHARED.match(self._globals[k.symbol])],
            inline_variables=[
                each.name
                for each in self._registered
                if re.match(r"internal .*, comdat\b", self._globals[each.symbol])
                and each.kind != "Function"
            ],
        )

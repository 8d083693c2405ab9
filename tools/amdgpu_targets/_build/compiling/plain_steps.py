"""The two commands that plain clang runs for a GPU, and whether they may be taken apart.

IR keeps no language options, and a twin is a copy. So work is shared only if each option is known
to survive both. The list is of `clang -cc1`, so it does not matter how the user spelled an option.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..clang import driver_jobs
from ..requests import Member

_FOLDERS = {
    "-I", "-cxx-isystem", "-idirafter", "-internal-externc-isystem", "-internal-isystem", "-iquote",
    "-isystem",
}  # fmt: skip
_FOR_THE_TEXT = _FOLDERS | {"-D", "-U", "-imacros", "-include", "-isysroot", "-resource-dir"}
_LIBRARY = "-mlink-builtin-bitcode"
_WITH_A_VALUE = _FOR_THE_TEXT | {
    _LIBRARY, "-aux-target-cpu", "-aux-target-feature", "-aux-triple", "-ferror-limit",
    "-main-file-name", "-mllvm", "-mrelocation-model", "-pic-level", "-target-cpu",
    "-target-feature", "-triple",
}  # fmt: skip
_COMPILER_SWITCHES = re.compile(
    r"""-(
      cc1 | O[0-3sz] | W.* | w | pedantic.* | std=.* | pthread | cuid=.* | relaxed-aliasing
    | disable-free | clear-ast-before-backend | disable-llvm-verifier | discard-value-names
    | no(builtin|std|stdsystem)inc(\+\+)? | vectorize-(loops|slp) | -offload-new-driver
    | debug-info-kind=.* | dwarf-version=.* | debugger-tuning=.* | gkey-instructions
    | -gpu-max-threads-per-block=.*
    | m(code-object-version=.* | constructor-aliases | frame-pointer=.* | printf-kind=.*)
    | f(no-)?(
        addrsig | aligned-allocation | apply-global-visibility-to-externs | atomic-.* | autolink
      | bracket-depth=.* | char8_t | clang-abi-compat=.* | color-diagnostics | constexpr-.*
      | (coverage|debug)-(compilation-dir|prefix-map)=.* | cuda-allow-variadic-functions
      | cuda-is-device | (cxx-)?exceptions | (data|function)-sections | denormal-fp-math-f32=.*
      | deprecated-macro | diagnostics-.* | dwarf2-cfi-asm | fp-contract=(on|off|fast-honor-pragmas)
      | gnuc-version=.* | gpu-approx-transcendentals | gpu-default-stream=.*
      | half-no-semantic-interposition | hip-fp32-correctly-rounded-divide-sqrt | hip-new-launch-api
      | implicit-modules | macro-prefix-map=.* | message-length=.* | ms-extensions | pack-struct=.*
      | rtti | short-enums | signed-char | sized-deallocation | skip-odr-check-in-gmf
      | template-(depth|backtrace-limit)=.* | threadsafe-statics | unroll-loops | unwind-tables=.*
      | visibility(=.*|-inlines-hidden) | wrapv(-pointer)?)
    | fno-rounding-math
    )""",
    re.VERBOSE,
)
_LINKER_SWITCHES = re.compile(
    r"-flavor|gnu|-m|elf64_amdgpu|-shared|--no-undefined|--(no-)?whole-archive|--lto-.*"
    r"|-plugin-opt=.*"
)
_TEXT_PATH = re.compile(r"(\S* )?-(B|I|iquote|isystem|idirafter|include|imacros) ?bazel-out/")
OBJECT, OUTPUT = "<object>", "<output>"


class Steps(NamedTuple):
    member: Member
    compiler: list[str]
    """`clang -cc1` and its options, without its action and its files."""
    linker: list[str]
    """The options of lld, with `OBJECT` and `OUTPUT` for its files."""

    @property
    def processor(self) -> str:
        return self.member.id.partition(":")[0]

    def values_of(self, names: set[str]) -> list[str]:
        return [option[-1] for option in _options(self.compiler) if option[0] in names]

    @property
    def folders(self) -> list[str]:
        return self.values_of(_FOLDERS)

    def halves(self) -> tuple[list[str], list[str]]:
        """The front end's command, and the back end's options.

        A device library gets its attributes from the language options, so the front end links all
        but those that start with the one that names the GPU. They are only constants.
        """
        front, back, is_late = [self.compiler[0]], [], False
        for option in _options(self.compiler):
            is_library = option[0] == _LIBRARY
            is_late = is_late or (is_library and "oclc_isa_version" in option[1])
            if not (is_library and is_late):
                front += option
            if is_late if is_library else option[0] not in _FOR_THE_TEXT:
                back += option
        # Clang cannot read IR as text while it discards names.
        return front, [word for word in back if word != "-discard-value-names"]


def _options(command: list[str]) -> Iterator[list[str]]:
    words = iter(command[1:])
    for word in words:
        yield [word, next(words, "")] if word in _WITH_A_VALUE else [word]


def _steps(member: Member, compiler: list[str], linker: list[str]) -> Steps:
    output = linker[linker.index("-o") + 1] if linker else ""
    files = {compiler[-4]: OBJECT, output: OUTPUT}
    options = [word for word in compiler[:-5] if word != "-emit-obj"]
    return Steps(member, options, [files.get(word, word) for word in linker[1:]])


def _is_usual(compiler: list[str]) -> bool:
    return "-emit-obj" in compiler and compiler[-5:-1:2] == ["-o", "-x"]


def _unknown_option(steps: Steps) -> str | None:
    switches = (option[0] for option in _options(steps.compiler) if len(option) == 1)
    for word in switches:
        if not _COMPILER_SWITCHES.fullmatch(word):
            return word
    # A back end has no file but ROCm's device libraries.
    if len({os.path.dirname(path) for path in steps.values_of({_LIBRARY})}) > 1:
        return _LIBRARY
    if any("/" in value for value in steps.values_of({"-mllvm"})):
        return "a file for -mllvm"
    own = (word for word in steps.linker if word not in ("-o", OBJECT, OUTPUT))
    return next((word for word in own if not _LINKER_SWITCHES.fullmatch(word)), None)


def alike(members: list[Member]) -> list[list[Member]]:
    """Groups the members whose commands differ only in the GPU and its folder."""
    groups: dict[tuple[str, ...], list[Member]] = {}
    for member in members:
        words = [*member.arguments, "-include", member.source]
        key = tuple(
            # Any other generated file, such as one of options, may differ in a way that no text shows.
            word.replace(member.bin_dir, "\0") if _TEXT_PATH.match(f"{before} {word}") else word
            for before, word in zip(["", *words], words)
        )
        groups.setdefault(key, []).append(member)
    return list(groups.values())


def plain_command(member: Member) -> list[str]:
    return [*member.arguments, f"--offload-arch={member.id}", "-c", "-x", "hip", member.source]


def ask_driver(members: list[Member]) -> tuple[list[list[Steps]], dict[str, str], bytes]:
    """Takes plain clang's work apart, for one group of `alike`.

    Returns:
        The steps, grouped where only the GPU differs; why each other member cannot be taken apart;
        and the driver's warnings.
    """
    first = members[0]
    others = [f"--offload-arch={member.id}" for member in members[1:]]
    jobs, warnings = driver_jobs([*plain_command(first), *others])
    pairs = {
        compiler[compiler.index("-target-cpu") + 1]: (compiler, linker)
        for compiler, linker in zip(jobs[::2], jobs[1::2])
        if _is_usual(compiler) and "-target-cpu" in compiler and "-o" in linker
    }
    if len(pairs) != len(members) or len(jobs) != 2 * len(members):
        return [], dict.fromkeys((m.id for m in members), "clang takes other steps than usual"), b""

    groups: dict[tuple[str, ...], list[Steps]] = {}
    refused = {}
    for member in members:
        name = member.id.partition(":")[0]
        steps = _steps(member, *pairs[name])
        if option := _unknown_option(steps):
            refused[member.id] = f"clang runs with {option}"
            continue
        # An option such as -Xarch_gfx1100 shows only here.
        named = (name, f"oclc_isa_version_{name.removeprefix('gfx')}.bc")
        key = tuple("" if word.endswith(named) and "=" not in word else word for word in steps.compiler)
        own = [word.replace(first.bin_dir, member.bin_dir) for word in steps.compiler]
        groups.setdefault(key, []).append(steps._replace(compiler=own))
    return list(groups.values()), refused, warnings


def host_steps(member: Member) -> Steps | None:
    jobs, _ = driver_jobs([*member.arguments, "-c", "-x", "hip", member.source])
    return _steps(member, jobs[0], []) if jobs and _is_usual(jobs[0]) else None

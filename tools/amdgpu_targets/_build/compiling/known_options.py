"""The options under which work may be shared. With any other, clang runs plainly for each GPU.

These are options of `clang -cc1`, so it does not matter how the user spelled one. Before you add
one, add it to the oracle, which compares the result with plain clang's.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

LIBRARY = "-mlink-builtin-bitcode"
OBJECT, OUTPUT = "<object>", "<output>"

_FOR_THE_TEXT = {
    "-D", "-I", "-U", "-cxx-isystem", "-c-isystem", "-idirafter", "-imacros", "-include",
    "-internal-externc-isystem", "-internal-isystem", "-iquote", "-isysroot", "-isystem",
    "-objc-isystem", "-objcxx-isystem", "-resource-dir",
}  # fmt: skip
_WITH_A_VALUE = _FOR_THE_TEXT | {
    LIBRARY, "-aux-target-cpu", "-aux-target-feature", "-aux-triple", "-ferror-limit",
    "-main-file-name", "-mllvm", "-mrelocation-model", "-pic-level", "-target-cpu",
    "-target-feature", "-triple",
}  # fmt: skip

# IR keeps no language options. Code generation needs none of these, or gets it from the IR.
_IN_TWO_STAGES = re.compile(
    r"""-(
      cc1 | O[0-3sz] | W.* | w | pedantic.* | std=.* | pthread | cuid=.* | relaxed-aliasing
    | disable-free | clear-ast-before-backend | disable-llvm-verifier | discard-value-names
    | no(builtin|std|stdsystem)inc(\+\+)? | vectorize-(loops|slp) | -offload-new-driver
    | debug-info-kind=.* | dwarf-version=.* | debugger-tuning=.* | gkey-instructions
    | -gpu-max-threads-per-block=.*
    | m(code-object-version=.* | constructor-aliases | frame-pointer=.* | printf-kind=.*
      | enable-no-(infs|nans) | reassociate | noexecstack)
    | f(no-)?(
        addrsig | aligned-allocation | apply-global-visibility-to-externs | approx-func | atomic-.*
      | autolink | bracket-depth=.* | char8_t | clang-abi-compat=.* | color-diagnostics
      | complex-range=.* | constexpr-.* | (coverage|debug)-(compilation-dir|prefix-map)=.*
      | cuda-allow-variadic-functions | cuda-is-device | (cxx-)?exceptions
      | (data|function)-sections | delete-null-pointer-checks | denormal-fp-math-f32=.*
      | deprecated-macro | diagnostics-.* | dwarf2-cfi-asm | fast-math | file-reproducible
      | finite-math-only | fp-contract=(on|off|fast-honor-pragmas) | gnuc-version=.*
      | gpu-approx-transcendentals | gpu-default-stream=.* | half-no-semantic-interposition
      | hip-fp32-correctly-rounded-divide-sqrt | hip-new-launch-api | implicit-modules
      | macro-prefix-map=.* | merge-all-constants | message-length=.* | ms-extensions
      | offload-uniform-block | pack-struct=.* | plt | reciprocal-math | rtti | short-enums
      | signed-char | signed-zeros | sized-deallocation | skip-odr-check-in-gmf
      | template-(depth|backtrace-limit)=.* | threadsafe-statics | trivial-auto-var-init=.*
      | unroll-loops | unsafe-math-optimizations | unwind-tables=.*
      | visibility(=.*|-inlines-hidden) | wrapv(-pointer)?)
    | fno-rounding-math | complex-range=.*
    )""",
    re.VERBOSE,
)
# These need one stage, and name neither a GPU nor a file.
_ALSO_FOR_TWINS = re.compile(r"-ffp-contract=fast|-gheterogeneous-dwarf(=\w+)?")
_OF_THE_LINKER = re.compile(
    r"-flavor|gnu|-m|elf64_amdgpu|-shared|--no-undefined|--(no-)?whole-archive|--lto-.*"
    rf"|-plugin-opt=[^/]*|-o|{OBJECT}|{OUTPUT}"
)


def options_of(command: list[str]) -> Iterator[list[str]]:
    """Each option of `clang -cc1`, with its value if that is the next word."""
    words = iter(command[1:])
    for word in words:
        yield [word, next(words, "")] if word in _WITH_A_VALUE else [word]


def is_for_the_text(option: list[str]) -> bool:
    return option[0] in _FOR_THE_TEXT or option[0].startswith(("-D", "-I", "-U"))


def against_two_stages(compiler: list[str], linker: list[str]) -> list[str]:
    """The options that are not known to survive the cut between the stages."""
    options = [option for option in options_of(compiler) if not is_for_the_text(option)]
    found = [name for name, *value in options if not value and not _IN_TWO_STAGES.fullmatch(name)]
    # A back end has no file but ROCm's device libraries.
    if len({os.path.dirname(option[1]) for option in options if option[0] == LIBRARY}) > 1:
        found.append(LIBRARY)
    found += [" ".join(option) for option in options if option[0] == "-mllvm" and "/" in option[1]]
    return found + [word for word in linker if not _OF_THE_LINKER.fullmatch(word)]


def against_twins(unknown: list[str]) -> list[str]:
    """Those of `against_two_stages` under which a twin may be no copy."""
    return [option for option in unknown if not _ALSO_FOR_TWINS.fullmatch(option)]

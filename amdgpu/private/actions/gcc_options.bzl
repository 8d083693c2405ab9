"""Knows which options of the `cc` toolchain are for its own compiler alone, which may be GCC."""

visibility("//...")

# Clang refuses the `-f` options, or warns that it ignores them.
_OTHER_COMPILERS_OWN = [
    # They say where that compiler is installed, or how its driver ends.
    "-fcanonical-system-headers",
    "-fno-canonical-system-headers",
    "-no-canonical-prefixes",
    "-pass-exit-codes",
    "-resource-dir*",
] + ["-f" + no + name for no in ["", "no-"] for name in [
    # They steer GCC's own messages and passes, and change nothing that a valid program does.
    "aggressive-loop-optimizations",
    "align-jumps*",
    "align-labels*",
    "analyzer*",
    "caller-saves",
    "code-hoisting",
    "concepts-diagnostics-depth=*",
    "conserve-stack",
    "crossjumping",
    "defer-pop",
    "devirtualize",
    "devirtualize-at-ltrans",
    "diagnostics-plain-output",
    "diagnostics-show-caret",
    "diagnostics-urls=*",
    "expensive-optimizations",
    "gcse*",
    "gnu-unique",
    "graphite*",
    "guess-branch-probability",
    "inline-functions-called-once",
    "inline-limit=*",
    "inline-small-functions",
    "ipa-*",
    "ira-*",
    "ivopts",
    "lifetime-dse=*",
    "loop-nest-optimize",
    "lto-*",
    "modulo-sched*",
    "opt-info*",
    "partial-inlining",
    "peel-loops",
    "predictive-commoning",
    "prefetch-loop-arrays",
    "rename-registers",
    "reorder-*",
    "sched*",
    "shrink-wrap*",
    "split-loops",
    "split-paths",
    "tracer",
    "track-macro-expansion*",
    "tree-*",
    "unroll-all-loops",
    "unswitch-loops",
    "use-linker-plugin",
    "var-tracking*",
    "vect-cost-model*",
    "web",
]]

# Options that clang shares with GCC, and the release that added each.
_CLANG_HAS = {"-f" + no + name: release for no in ["", "no-"] for name, release in {"lifetime-dse": 23, "tree-slp-vectorize": 0, "tree-vectorize": 0}.items()}

def option_patterns(texts):
    """Prepares options for `is_among`. A `*` at the end of one stands for any text."""
    return struct(whole = {text: None for text in texts}, starts = tuple([text[:-1] for text in texts if text.endswith("*")]))

def is_among(option, patterns):
    """Returns whether an option is one of `option_patterns`."""
    return option in patterns.whole or option.startswith(patterns.starts)

_NOT_FOR_CLANG = option_patterns(_OTHER_COMPILERS_OWN)

def is_foreign(option, llvm_version):
    """Returns whether a release of clang has no use for an option."""
    return llvm_version < _CLANG_HAS[option] if option in _CLANG_HAS else is_among(option, _NOT_FOR_CLANG)

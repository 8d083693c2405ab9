"""What a HIP target's options mean for its host half: the libraries that it calls, and whether it is counted."""

load("//amdgpu/private:providers.bzl", "CcOptionsInfo")
load("//amdgpu/private/actions:cc_options.bzl", "clang_release")
load("//amdgpu/private/actions:command.bzl", "flat")
load("//amdgpu/private/actions:compile.bzl", "WRITE_NOTES")
load("//amdgpu/private/actions:options.bzl", "applied_options", "is_on")

visibility("//...")

HOST_HALF_ATTRS = {"counts_sources": attr.bool(default = True)} | {
    "_" + name: attr.label(default = "//amdgpu/private/rules:" + name)
    for name in ["conversions", "gcov_counts", "openmp", "profile", "tsan_memory"]
}

_GCOV = ["--coverage", "-coverage", "-fprofile-arcs"]

# Checks that `undefined` and `bounds` include only in clang, and the clang whose runtime first reports each.
_NEW_CHECKS = {"function": 17, "local-bounds": 20}

def _is_counted(ctx, sources):
    """As in `cc_library`, a target is also instrumented for the inline functions of its deps."""
    return ctx.coverage_instrumented() or any([dep[InstrumentedFilesInfo].instrumented_files for dep in sources.deps if InstrumentedFilesInfo in dep])

def _has_openmp(options):
    return is_on(options, ["-fopenmp", "-fopenmp=libomp"], ["-fno-openmp"])

def _runtimes(ctx, options, sanitizers, is_clang):
    is_needed = {"_conversions": True, "_openmp": _has_openmp(options)} | ({} if is_clang else {
        "_gcov_counts": any([option in _GCOV for option in options]),
        "_profile": any([option.startswith(("-fprofile-generate", "-fprofile-instr-generate")) for option in options]),
        "_tsan_memory": "thread" in sanitizers,
    })
    return [getattr(ctx.attr, name) for name in is_needed if is_needed[name]]

def host_half(ctx, context, sources, cc_toolchain):
    """Fits the host half to the toolchain that links it.

    Args:
      ctx: The context of a rule with `HOST_HALF_ATTRS` and `source_attrs`.
      context: See `amdgpu_context`.
      sources: What `read_sources` returned.
      cc_toolchain: `CcToolchainInfo`.

    Returns:
      A struct of the `cc` options to compile it with, the `runtimes` to link it with, and whether it `has_notes` for gcov.
    """
    cc, is_measuring = ctx.attr.cc_options[CcOptionsInfo], ctx.configuration.coverage_enabled
    first, middle, last = cc.host
    if is_measuring and not _is_counted(ctx, sources):
        first, middle, last = [tuple([option for option in part if option not in _GCOV + [WRITE_NOTES]]) for part in cc.host]
    options = applied_options(flat([first, middle, context.flags.copts, context.flags.cxxopts, sources.copts, last]), "", is_hip = False)
    sanitizers = [name for option in options if option.startswith("-fsanitize=") for name in option.partition("=")[2].split(",")]

    # A check that the runtime cannot report is left out, as in the toolchain's own compiles. One that is asked for by name traps.
    lacking = [name for name, since in _NEW_CHECKS.items() if sanitizers and clang_release(cc_toolchain) < since]
    more = [("-fsanitize-trap=" if name in sanitizers else "-fno-sanitize=") + name for name in lacking]
    more += ["-pthread"] if _has_openmp(options) and not cc.is_clang else []  # as GCC's -fopenmp implies
    has_notes = is_measuring and any([option in _GCOV for option in options])
    more += [WRITE_NOTES] if has_notes else []
    return struct(
        cc = CcOptionsInfo(host = (first, middle, last + tuple(more) if more else last), files = cc.files, is_local = cc.is_local),
        has_notes = has_notes,
        runtimes = _runtimes(ctx, options, sanitizers, cc.is_clang),
    )

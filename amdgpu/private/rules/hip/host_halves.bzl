"""Compiles the host halves of a HIP target so that they fit the toolchain that links them."""

load("@bazel_skylib//lib:structs.bzl", "structs")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private:providers.bzl", "CcLibraryInfo")
load("//amdgpu/private/actions:cc_toolchain.bzl", "is_clang")
load("//amdgpu/private/actions:command.bzl", "host_command")
load("//amdgpu/private/actions:compile.bzl", "compile_host_half", "object_stem")
load("//amdgpu/private/actions:host_library.bzl", "archives_of")
load("//amdgpu/private/actions:options.bzl", "applied_options", "is_on")
load("//amdgpu/private/actions:run.bzl", "run_build_tool")

visibility("//...")

HOST_HALVES_ATTRS = {
    "_" + name: attr.label(default = "//amdgpu/private/rules:" + name)
    for name in ["conversions", "gcov_counts", "openmp", "profile", "tsan_memory"]
}

_GCOV = ["--coverage", "-coverage", "-fprofile-arcs"]

# Checks that `undefined` and `bounds` include only in clang, and the clang whose runtime first reports each.
_NEW_CHECKS = {"function": 17, "local-bounds": 20}

# Where the GPUs disagree, host code sees what clang once gave it. The checks refuse code that depends on that.
_WAVE_OF_A_MIX = 64

def _with(options, **parts):
    return struct(**(structs.to_dict(options) | parts))

def _uncounted(options):
    """Some toolchains instrument every compile under `bazel coverage`, and no notes would fit these counts."""
    before, after = [tuple([word for word in part if word not in _GCOV + ["-ftest-coverage"]]) for part in [options.before, options.after]]
    return _with(options, before = before, after = after)

def _needs_of(options):
    """Returns what some options of a host half ask of the link."""
    words = applied_options(list(options.before + options.after), "", is_hip = False)
    return struct(
        chooses_an_abi = any([word.startswith("-fclang-abi-compat=") for word in words]),
        gcov = any([word in _GCOV for word in words]),
        openmp = is_on(words, ["-fopenmp", "-fopenmp=libomp"], ["-fno-openmp"]),
        profile = any([word.startswith(("-fprofile-generate", "-fprofile-instr-generate")) for word in words]),
        sanitizers = [name for word in words if word.startswith("-fsanitize=") for name in word.partition("=")[2].split(",")],
    )

def _runtimes(needs, links_with_clang):
    """Returns the attributes that hold the libraries which the toolchain's link would lack."""
    is_needed = {"_conversions": True, "_openmp": needs.openmp}
    if not links_with_clang:
        is_needed |= {"_gcov_counts": needs.gcov, "_profile": needs.profile, "_tsan_memory": "thread" in needs.sanitizers}
    return [name for name in is_needed if is_needed[name]]

def _fitted(options, needs, links_with_clang, release):
    # A check that the runtime cannot report is left out, as in the toolchain's own compiles. One that is asked for by name traps.
    lacking = [name for name, since in _NEW_CHECKS.items() if needs.sanitizers and release < since]
    more = [("-fsanitize-trap=" if name in needs.sanitizers else "-fno-sanitize=") + name for name in lacking]
    if needs.openmp and not links_with_clang:
        more.append("-pthread")  # as GCC's -fopenmp implies
    return _with(options, after = options.after + tuple(more)) if more else options

def _notes_request(request):
    label, notes, runtime, output = request
    return json.encode({"label": label, "notes": notes.path, "output": output.path, "runtime": runtime.path})

def _notes_for_gcov(ctx, context, unit):
    """Returns a host half's notes for the `cc` toolchain's gcov, under the name that its counts get."""
    output = ctx.actions.declare_file(unit.output.basename.removesuffix(".o") + ".gcno", sibling = unit.output)
    runtime = archives_of(ctx.attr._gcov_counts[CcInfo].linking_context.linker_inputs.to_list())[0]
    request = (context.label, unit.notes, runtime, output)
    run_build_tool(context, "compiling.gcov_notes", _notes_request, request, inputs = [unit.notes, runtime], outputs = [output], mnemonic = "HipCoverageNotes")
    return output

def compile_host_halves(ctx, context, cc_toolchain, halves, gpus):
    """Declares their compiles.

    Args:
      ctx: The context of a rule with `HOST_HALVES_ATTRS`.
      context: See `amdgpu_context`.
      cc_toolchain: `CcToolchainInfo`.
      halves: What `read_halves` returned.
      gpus: Structs with the `build` of each GPU.

    Returns:
      A struct of the `batches` of `UnitInfo`, all of those `units`, one `command`, the `runtimes` to link, and the `notes` for gcov.
    """
    waves = {gpu.build.target.wave: None for gpu in gpus}.keys()
    wave = waves[0] if len(waves) == 1 else _WAVE_OF_A_MIX

    # With `rdc`, a later link may choose other GPUs.
    other_wave = {32: 64, 64: 32}[wave] if len(waves) > 1 or ctx.attr.rdc else None
    links_with_clang = is_clang(cc_toolchain) or halves.clang_release > 0
    release = (halves.clang_release or context.toolchain.llvm_version) if links_with_clang else 0

    is_measuring = ctx.configuration.coverage_enabled
    batches, runtimes, commands = [], {}, []
    for batch in halves.host.batches:
        options = _uncounted(batch.options) if is_measuring and not ctx.attr.deps[0][CcLibraryInfo].is_counted else batch.options
        needs = _needs_of(options)
        commands.append(host_command(context, halves.host, _fitted(options, needs, links_with_clang, release), wave))
        settings = {
            "has_gcc_mangling": not links_with_clang and not needs.chooses_an_abi,
            "has_notes": is_measuring and needs.gcov,
            "other_wave": other_wave,
            "wave": wave,
        }
        batches.append([compile_host_half(context, commands[-1], source, object_stem(ctx.label.name, source), **settings) for source in batch.sources])
        if batch.sources:
            runtimes |= {name: getattr(ctx.attr, name) for name in _runtimes(needs, links_with_clang)}

    units = [unit for batch in batches for unit in batch]
    notes = [_notes_for_gcov(ctx, context, unit) for unit in units if unit.notes]
    return struct(batches = batches, command = commands[0], notes = notes, runtimes = runtimes.values(), units = units)

"""Rules of a user's own, over the public providers."""

load("@amdgpu_targets//amdgpu:providers.bzl", "AmdgpuLibraryInfo")

_TOOLCHAIN_TYPE = "@amdgpu_targets//amdgpu:toolchain_type"

def _signed_impl(ctx):
    library, files = ctx.attr.library[AmdgpuLibraryInfo], {}
    for target_id, file in library.files.items():
        files[target_id] = ctx.actions.declare_file("%s/%s" % (ctx.label.name, file.basename))
        ctx.actions.run_shell(
            command = '{ cat "$1"; printf "signed for %s" "$2"; } > "$3"',
            arguments = [file.path, target_id, files[target_id].path],
            inputs = [file],
            outputs = [files[target_id]],
        )
    return [DefaultInfo(files = depset(files.values())), AmdgpuLibraryInfo(files = files, skipped = library.skipped)]

signed = rule(
    implementation = _signed_impl,
    doc = "Appends a signature to each code object of a library.",
    attrs = {"library": attr.label(providers = [AmdgpuLibraryInfo])},
    provides = [AmdgpuLibraryInfo],
)

def _machine_code_impl(ctx):
    toolchain = ctx.toolchains[_TOOLCHAIN_TYPE].amdgpu
    compiled, linked = [ctx.actions.declare_file(ctx.label.name + end) for end in [".o", ".hsaco"]]
    result = [DefaultInfo(files = depset([linked if ctx.attr.link else compiled]))]
    if toolchain.problem:
        ctx.actions.run_shell(command = 'echo "$1" >&2; exit 1', arguments = [toolchain.problem], outputs = [compiled, linked])
        return result

    shared = {"execution_requirements": toolchain.execution_requirements, "toolchain": _TOOLCHAIN_TYPE}
    ctx.actions.run(
        executable = toolchain.clang,
        arguments = toolchain.copts + [
            "--target=amdgcn-amd-amdhsa",
            "-mcpu=" + ctx.var["AMDGPU_TARGET_ID"],
            "-mcode-object-version=" + ctx.var["AMDGPU_CODE_OBJECT_VERSION"],
            "-nogpulib",
            "-fvisibility=protected",
            "-O2",
            "-c",
            ctx.file.src.path,
            "-o",
            compiled.path,
        ],
        inputs = [ctx.file.src],
        outputs = [compiled],
        tools = [toolchain.compiler_files],
        **shared
    )
    ctx.actions.run(
        executable = toolchain.lld,
        arguments = ["-flavor", "gnu", "-shared", compiled.path, "-o", linked.path],
        inputs = [compiled],
        outputs = [linked],
        tools = [toolchain.files],
        **shared
    )
    return result

machine_code = rule(
    implementation = _machine_code_impl,
    doc = "Stands for another compiler. It needs `//amdgpu/compiling:target` in `toolchains`.",
    attrs = {"link": attr.bool(), "src": attr.label(allow_single_file = True)},
    toolchains = [_TOOLCHAIN_TYPE],
)

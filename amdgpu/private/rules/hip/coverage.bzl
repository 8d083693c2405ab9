"""Gives `bazel coverage` the sources of a HIP target, and the notes in which gcov finds their lines."""

load("@rules_cc//cc:action_names.bzl", "C_COMPILE_ACTION_NAME")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//amdgpu/private/actions:host_library.bzl", "NEED_BAZELS_ACTIONS", "archives_of", "host_tools")
load("//amdgpu/private/actions:run.bzl", "run_build_tool")
load("//amdgpu/private/rules:attributes.bzl", "object_stem", "read_defines")

visibility("//...")

def _request(request):
    label, notes, runtime, output = request
    return json.encode({"label": label, "notes": notes.path, "output": output.path, "runtime": runtime.path})

def host_half_notes(ctx, context, unit):
    """Returns a host half's notes for the `cc` toolchain's gcov, under the name that its counts get.

    Args:
      ctx: The context of a rule with `HOST_HALF_ATTRS`.
      context: See `amdgpu_context`.
      unit: A `UnitInfo` with `notes`.

    Returns:
      The file.
    """
    output = ctx.actions.declare_file(unit.output.basename.removesuffix(".o") + ".gcno", sibling = unit.output)
    runtime = archives_of(ctx.attr._gcov_counts[CcInfo].linking_context.linker_inputs.to_list())[0]
    request = (context.label, unit.notes, runtime, output)
    run_build_tool(context, "compiling.gcov_notes", _request, request, inputs = [unit.notes, runtime], outputs = [output], mnemonic = "HipCoverageNotes")
    return output

def compile_counted_c(ctx, sources, source, copts):
    """Compiles a C source with the `cc` toolchain, and keeps its notes, which `cc_common.compile` does only for Bazel's own rules.

    Args:
      ctx: The rule's context.
      sources: What `read_sources` returned.
      source: The file.
      copts: The target's options for C.

    Returns:
      The object file and the notes.
    """
    host, headers = host_tools(ctx, NEED_BAZELS_ACTIONS), sources.headers
    output, notes = [ctx.actions.declare_file(object_stem(ctx.label.name, source) + end) for end in [".o", ".gcno"]]
    action = {"action_name": C_COMPILE_ACTION_NAME, "feature_configuration": host["feature_configuration"]}
    variables = cc_common.create_compile_variables(
        cc_toolchain = host["cc_toolchain"],
        feature_configuration = host["feature_configuration"],
        source_file = source.path,
        output_file = output.path,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.conlyopts + copts,
        include_directories = depset(headers.includes.to_list()),
        quote_include_directories = depset(headers.quote_includes.to_list()),
        system_include_directories = depset(headers.system_includes.to_list()),
        preprocessor_defines = depset(headers.defines.to_list() + read_defines(ctx, "local_defines")),
        use_pic = True,
        variables_extension = {"gcov_gcno_file": notes.path},
    )
    ctx.actions.run(
        executable = cc_common.get_tool_for_action(**action),
        arguments = cc_common.get_memory_inefficient_command_line(variables = variables, **action),
        env = cc_common.get_environment_variables(variables = variables, **action) | {"PWD": "/proc/self/cwd"},
        use_default_shell_env = True,
        inputs = depset([source], transitive = [headers.headers, host["cc_toolchain"].all_files]),
        outputs = [output, notes],
        mnemonic = "HipCompileC",
        progress_message = "Compiling %{output}",
    )
    return output, notes

def instrumented_files(ctx, notes):
    """Returns `InstrumentedFilesInfo`."""
    return coverage_common.instrumented_files_info(
        ctx,
        source_attributes = ["pch", "srcs"] if ctx.attr.counts_sources else [],
        dependency_attributes = ["data", "implementation_deps", "interface"],
        metadata_files = notes,
    )

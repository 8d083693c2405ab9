"""Links bitcode and object files into one code object."""

load("//amdgpu/private:providers.bzl", "CodeObjectInfo", "LinkInfo")
load(":command.bzl", "arguments", "device_options", "inputs_of", "target_option")
load(":hints.bzl", "link_hints")
load(":options.bzl", "code_generation_options", "fatal_warnings", "linker_options")
load(":run.bzl", "path_of", "paths_of", "run", "run_build_tool")

visibility("//...")

_LINK_OPTIONS = ["-flavor", "gnu", "-m", "elf64_amdgpu", "-shared", "--no-undefined", "--gc-sections", "--threads=1"]

# Debug builds still run LTO, which leaves their optnone functions alone. Below level 2 it keeps the
# device libraries' branches for other GPUs, which cannot be compiled.
_LEVELS = {
    "-O0": ["--lto-O2", "--lto-CGO0"],
    "-O1": ["--lto-O2", "--lto-CGO1"],
    "-O2": ["--lto-O2", "--lto-CGO2"],
    "-O3": ["--lto-O3", "--lto-CGO3"],
    "-Os": ["--lto-O2", "--lto-CGO2"],
    "-Oz": ["--lto-O2", "--lto-CGO2"],
}

# The runtime reads the symbol table, so --strip-all would lose every kernel.
_STRIP = ["--strip-debug", "--discard-all"]

def code_object_info(target, *, file = None, units = depset(), link = None, generated = None, problem = None, missing = None):
    """Returns `CodeObjectInfo`, whose fields these are."""
    return CodeObjectInfo(target = target, file = file, units = units, link = link, generated = generated, problem = problem, missing = missing)

def _split_version_scripts(options):
    scripts, others = [], []
    for before, option in zip([""] + options, options):
        is_script = before.lstrip("-") == "version-script" or option.lstrip("-").startswith("version-script")
        (scripts if is_script else others).append(option)
    return scripts, others

def _library_arguments(pair):
    link, internal = pair
    build, target = link.build, link.build.target

    # IR that was written by hand has no attributes, so the link repeats all of the target.
    features = [sign + name for name, sign in target.settings.items() if not build.settings_module] + ["+wavefrontsize%d" % target.wave]
    return _LINK_OPTIONS + _LEVELS[link.level] + [
        "--plugin-opt=mcpu=" + target.processor.name,
        "--plugin-opt=-mattr=" + ",".join(features),
        "--plugin-opt=--amdhsa-code-object-version=%d" % target.version,
    ] + paths_of(link.objects) + paths_of(build.settings_module) + ["--start-lib"] + paths_of(build.link_libraries) + ["--end-lib", "--version-script=" + internal.path] + list(link.options)

def _request(request):
    label, link, before, after, output, generated = request
    command = link.driver
    return json.encode({
        "after": paths_of(link.objects) + list(link.options) + after,
        "archives": paths_of(link.archives),
        "before": before,
        "driver": arguments(command, command.clang) + [target_option(command) + command.target.id, "-fno-gpu-rdc", "-c", "-xhip", "/dev/null"],
        "generated": path_of(generated),
        "label": label,
        "output": path_of(output),
        "target_id": command.target.id,
    })

def run_link(context, link, script, before, after, *, inputs = [], tools = [], open_link = (None, None), **kwargs):
    """Declares a run of ld.lld on a link.

    Args:
      context: See `amdgpu_context`.
      link: `LinkInfo`.
      script: The name of the script that runs ld.lld, or None.
      before: The script's own arguments.
      after: The last arguments.
      inputs: What those name.
      tools: What else the script runs.
      open_link: The output and LTO's folder, if a later link may define what this one lacks.
      **kwargs: For `run`.
    """
    toolchain = context.toolchain
    program = context.flags.scripts[script] if script else toolchain.lld
    kwargs |= {"inputs": depset(inputs, transitive = [link.inputs]), "tools": tools + [program, toolchain.lld, toolchain.files]}
    if link.driver:
        first = [getattr(program, "executable", program).path] + before
        run_build_tool(context, "linking.device_link", _request, (context.label, link, first, after) + open_link, **kwargs)
    else:
        args = context.actions.args().add_all([(link, context.flags.scripts["internal.map"])], map_each = _library_arguments)
        run(context, program, before + [args] + after, **kwargs)

def link_code_object(context, build, stem, *, units, objects, copts = [], linkopts = [], inputs = [], strip = False, driver = None, archives = [], is_open = False):
    """Declares the link of a device library, or with `driver` the device link of a HIP target.

    Args:
      context: See `amdgpu_context`.
      build: `DeviceBuildInfo`.
      stem: The outputs' name, without extension.
      units: A depset of the `UnitInfo` of the target's sources and of its deps'.
      objects: A depset of their outputs and of prebuilt files.
      copts: Compiler options, of which the last `-O` counts.
      linkopts: Options for ld.lld.
      inputs: Depsets of the files that `linkopts` name.
      strip: Whether to remove all that no runtime reads.
      driver: As in `LinkInfo`.
      archives: As in `LinkInfo`.
      is_open: Whether a later link may define what this one lacks.

    Returns:
      `CodeObjectInfo`.
    """
    output, generated = context.actions.declare_file(stem + ".hsaco"), context.actions.declare_directory(stem + ".lto")

    # Code is generated here, so the options for that, and -Werror, have to come along from the compiles.
    commands = {unit.command: None for unit in units.to_list() if not unit.command.language.startswith("assembler")}
    applied = {command: device_options(command) for command in commands}
    late = {option: None for options in applied.values() for option in code_generation_options(options)}
    own = [options for command, options in applied.items() if command.owner == (driver.owner if driver else output.owner)]
    fatal = fatal_warnings(own or applied.values())

    scripts, options = _split_version_scripts(linker_options(context.flags.linkopts) + list(late) + linkopts)
    link = LinkInfo(
        archives = archives,
        build = build,
        driver = driver,
        inputs = depset(archives, transitive = [objects] + inputs + (inputs_of(driver) if driver else [build.link_inputs])),
        level = (["-O0" if build.mode == "dbg" else "-O3"] + [option for option in copts if option in _LEVELS])[-1],
        objects = objects,
        options = tuple(options),
    )
    after = ["--lto-obj-path=%s/lto.o" % generated.path]
    if scripts:
        # No code is generated in the second link.
        machine_code = [file for file in objects.to_list() if file.extension == "o"]
        after += ["--then"] + _LINK_OPTIONS + paths_of(machine_code) + [option for option in options if option not in late] + scripts
    stripper = context.flags.scripts["strip.ld"]
    is_simple = not (scripts or fatal or late)
    run_link(
        context,
        link,
        None if is_simple else "link.sh",
        [] if is_simple else [context.toolchain.lld.executable.path, generated.path, fatal],
        after + (_STRIP + ["--script=" + stripper.path] if strip else []) + ["-o", output.path],
        inputs = [stripper] if strip else [],
        outputs = [output, generated],
        tools = [context.toolchain.clang] if driver else [],
        open_link = (output, generated) if is_open else (None, None),
        hints = link_hints(link, has_hip = "hip" in [command.language for command in commands]),
        mnemonic = "HipDeviceLink" if driver else "AmdgpuLink",
        progress_message = "Linking %{output}",
    )
    return code_object_info(build.target, file = output, units = units, link = link, generated = generated)

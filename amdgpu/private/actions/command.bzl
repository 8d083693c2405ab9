"""Puts clang's commands together. Compiles, checks, listings and editors all get theirs from here."""

load("//amdgpu/private:providers.bzl", "CommandInfo")
load(":device_libs.bzl", "NO_LIBRARIES", "compile_libraries")
load(":languages.bzl", "host_half_options")
load(":options.bzl", "applied_options", "linker_options")

visibility("//...")

# Before this, a C function with the amdgpu_kernel attribute is hidden, and the link drops it.
_LLVM_EXPORTING_KERNELS = 22

# From this release on, clang has only its new offload driver.
_LLVM_WITHOUT_OLD_DRIVER = 24

def library_command(context, build, owner, language, headers, copts):
    """Describes the compiles of a device library's sources in one language.

    Args:
      context: See `amdgpu_context`.
      build: `DeviceBuildInfo`.
      owner: The target's label.
      language: A value of `LANGUAGES`.
      headers: The headers, defines and include folders.
      copts: The user's options.

    Returns:
      `CommandInfo`.
    """
    toolchain, is_hip = context.toolchain, language == "hip"
    if language in ["c", "c++"] and toolchain.llvm_version < _LLVM_EXPORTING_KERNELS:
        copts = copts + ["-fvisibility=protected"]
    leading = (build.language_options[language],) + ((("-fgpu-rdc",), tuple(toolchain.hip_copts)) if is_hip else ())
    applied = applied_options(toolchain.copts + copts, build.target.processor.name, is_hip)
    return CommandInfo(
        clang = toolchain.clang.executable,
        env = None,
        headers = headers,
        inputs = toolchain.hip_headers if is_hip else depset(),
        is_local = is_hip and not [option for option in toolchain.hip_copts if option.startswith("--sysroot")],
        kind = "library",
        language = language,
        leading = leading,
        libraries = build.hip_libraries if is_hip else compile_libraries(toolchain, build, language, applied),
        owner = owner,
        target = build.target,
        trailing = (tuple(copts),),
        trusted = leading,
    )

def _hip_command(context, half, options, *, leading, more = (), **fields):
    toolchain = context.toolchain
    driver = ("--no-offload-new-driver",) if toolchain.llvm_version < _LLVM_WITHOUT_OLD_DRIVER else ()
    own = (leading, driver, ("-fgpu-rdc",) if half.rdc else (), more)
    return CommandInfo(
        clang = toolchain.clang.executable,
        env = options.env,
        headers = None,
        inputs = half.inputs,
        is_local = options.is_local,
        language = "hip",
        leading = own + (options.before,),
        owner = half.owner,
        search = options.search,
        trailing = (options.after,),
        trusted = own + (options.trusted,),
        **fields
    )

def host_command(context, half, options, wave):
    """Describes the compiles of some host halves.

    Args:
      context: See `amdgpu_context`.
      half: `HalfInfo`.
      options: Those of one of its batches.
      wave: The wave size that host code sees.

    Returns:
      `CommandInfo`.
    """
    leading = host_half_options(context.toolchain, wave)
    return _hip_command(context, half, options, leading = leading, kind = "host", libraries = NO_LIBRARIES, target = None)

def device_command(context, half, options, build):
    """Returns the same for their device halves on one GPU, given its `DeviceBuildInfo`."""
    linkopts = [word for option in linker_options(context.flags.linkopts) for word in ["-Xoffload-linker", option]]
    return _hip_command(
        context,
        half,
        options,
        leading = build.language_options["hip"],
        more = () if half.rdc else tuple(["-B" + build.lld.dirname] + linkopts),
        kind = "rdc" if half.rdc else "hip",
        libraries = build.hip_libraries,
        target = build.target,
    )

def environment_of(command):
    """Returns the arguments of `actions.run` that give an action a command's environment."""
    return {} if command.env == None else {"env": dict(command.env), "use_default_shell_env": True}

def search_options(headers):
    """Returns the defines and include folders of `merged_headers`, each as a tuple of words."""
    defines = [("-D" + define,) for define in headers.defines.to_list()]
    folders = {"-iquote": headers.quote_includes, "-I": headers.includes, "-isystem": headers.system_includes}
    return defines + [(option, folder) for option in folders for folder in folders[option].to_list()]

def only_lists_names(toolchain, command):
    """Returns whether a command writes a host half that lists its kernels, and does not register them."""
    return command.kind == "host" and toolchain.llvm_version >= _LLVM_WITHOUT_OLD_DRIVER and "-fgpu-rdc" in flat(command.leading)

def flat(parts):
    """Returns the options of a field of `CommandInfo` as one list."""
    return [word for part in parts for word in part]

def source_name(owner, source):
    """Returns a name that no other source of a program has."""
    return "%s:%s" % (owner, source.short_path)

def arguments(command, source, with_libraries = True):
    """Returns clang and its options, without the target and the files. Only a real compile needs the libraries."""
    return (
        [command.clang.path] +
        flat(command.leading) +
        # By default this is a hash of absolute paths. Both halves of a source must have the same.
        (["-cuid=" + source_name(command.owner, source)] if command.language == "hip" else []) +
        list((command.libraries if with_libraries else NO_LIBRARIES).options) +
        (flat(search_options(command.headers)) if command.headers else list(command.search)) +
        flat(command.trailing)
    )

def target_option(command):
    """Returns the option that a target ID follows."""
    return "--offload-arch=" if command.language == "hip" else "-mcpu="

def whole_command(command, source, options, with_libraries = True):
    """Puts together the command that reads a source.

    Args:
      command: `CommandInfo`.
      source: The file.
      options: They say what it writes.
      with_libraries: As for `arguments`.

    Returns:
      Clang and all of its arguments.
    """
    target = [target_option(command) + command.target.id] if command.target else []
    words = arguments(command, source, with_libraries)

    # Before the user's options, so that the checks report one that names another target.
    return words[:1] + target + words[1:] + options + ["-x", command.language, source.path]

def device_options(command):
    """Returns the options that apply to a command's GPU, with each `-Xarch_` resolved."""
    return applied_options(flat(command.leading + command.trailing), command.target.processor.name, command.language == "hip")

def inputs_of(command):
    """Returns depsets of what a command reads, besides its source and the toolchain's `compiler_files`."""
    return ([command.headers.headers] if command.headers else []) + [command.inputs, command.libraries.files]

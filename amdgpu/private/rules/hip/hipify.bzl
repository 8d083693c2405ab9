"""`hipify`.

A converted file has its original's path, among the generated files. So `includes`, `strip_include_prefix` and
paths from the root of the repository mean what they did, and converted neighbours find each other.
"""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("//amdgpu/private:context.bzl", "amdgpu_context")
load("//amdgpu/private/actions:run.bzl", "paths_of", "refuse", "run_build_tool")
load("//amdgpu/private/config:device_only.bzl", "hidden_attributes")
load("//amdgpu/private/config:needs_hip.bzl", "NEEDS_HIP")
load("//amdgpu/private/config:switch.bzl", "UNLESS_OFF")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE")

visibility("//...")

# Ends the name of the target that owns the files, by which the HIP rules know them.
_OWNER = ".hipified"

# Holds those whose own path cannot be declared here: other packages' files, and generated ones.
_ELSEWHERE = "_hipified/"

_NO_HIPIFY = "the AMDGPU toolchain has no hipify-perl. Install ROCm's package hipify-clang, or Debian's hipify-perl. For amdgpu_toolchain, set `hipify`"
_NO_ARCH = -1

def _in_repository(file):
    return file.short_path.split("/", 2)[2] if file.short_path.startswith("../") else file.short_path

def _place(label, source):
    is_here = source.is_source and (source.owner.workspace_name, source.owner.package) == (label.workspace_name, label.package)
    return source.owner.name if is_here else _ELSEWHERE + _in_repository(source)

def _read_arch(arch):
    if arch == _NO_ARCH:
        return None
    if arch != 0 and (arch < 200 or arch % 10 != 0):
        fail("`cuda_arch` is %d, which is no value of __CUDA_ARCH__. Write 800 for sm_80, or 0 to leave it undefined" % arch)
    return arch

def _read_version(text):
    """Returns the major, minor and build numbers, or None."""
    if not text:
        return None
    parts = text.strip().split(".")
    is_numbers = all([part.isdigit() for part in parts])
    if not is_numbers or len(parts) > 3 or len(parts[0]) > 2:
        fail('`cuda_version` is %r, which is no release of CUDA. Write one such as "12.6", or "0" to leave its macros undefined' % text)
    return [int(part) for part in (parts + ["0", "0"])[:3]]

def _read_names(names):
    for name, replacement in names.items():
        is_identifier = name.replace("_", "a").isalnum() and not name[0].isdigit()
        is_header = ("." in name or "/" in name) and not any([sign in name + replacement for sign in ["<", ">", '"', " "]])
        if not (is_identifier or is_header) or "\n" in replacement or "\r" in replacement:
            fail("`names` maps %r to %r. Map one identifier to one line of code, or a header to a header, without quotes or brackets" % (name, replacement))
    return names

def _to_json(request):
    return json.encode({
        "cuda_arch": request.settings.arch,
        "cuda_version": request.settings.version,
        "hipify_perl": request.script.path,
        "is_verbatim": request.is_verbatim,
        "label": request.source.short_path,
        "layer": paths_of(request.layer),
        "names": request.settings.names,
        "output": request.output.path,
        "source": request.source.path,
    })

def _convert(context, request):
    if not request.script:
        refuse(context.actions, [request.output], context.toolchain.problem or _NO_HIPIFY)
        return
    run_build_tool(
        context,
        "cuda.convert",
        _to_json,
        request,
        inputs = depset([request.script, request.source], transitive = [request.layer]),
        outputs = [request.output],
        mnemonic = "Hipify",
        progress_message = "Converting %s to HIP" % request.source.short_path,
        use_default_shell_env = True,  # to find perl
    )

def _hipify_impl(ctx):
    context = amdgpu_context(ctx)
    settings = struct(arch = _read_arch(ctx.attr.cuda_arch), version = _read_version(ctx.attr.cuda_version), names = _read_names(ctx.attr.names))
    verbatim = {file: None for file in ctx.files.verbatim}
    outputs = []
    for source in depset(ctx.files.srcs + ctx.files.verbatim).to_list():
        if source.is_directory:
            fail("%s is a folder in `srcs`; list its files one by one, as `outs` of their rule" % source.short_path)
        output = ctx.actions.declare_file(_place(ctx.label, source))
        outputs.append(output)
        _convert(context, struct(
            is_verbatim = source in verbatim,
            layer = ctx.attr._layer[DefaultInfo].files,
            output = output,
            script = context.toolchain.hipify,
            settings = settings,
            source = source,
        ))
    return [DefaultInfo(files = depset(outputs))]

_hipify = rule(
    implementation = _hipify_impl,
    attrs = {
        "cuda_arch": attr.int(default = _NO_ARCH),
        "cuda_version": attr.string(),
        "names": attr.string_dict(),
        "srcs": attr.label_list(allow_files = True),
        "verbatim": attr.label_list(allow_files = True),
        "_flags": attr.label(default = "//amdgpu/private:flags_for_hip"),
        "_layer": attr.label(default = "//amdgpu/private/cuda:layer"),
    },
    toolchains = [TOOLCHAIN_TYPE],
)

def _is_converted(file):
    return not file.is_source and file.owner.name.endswith(_OWNER)

def _original_folder(file):
    """Where a file stood before it was converted, or still stands."""
    path = _in_repository(file)
    path = path.partition(_ELSEWHERE)[2] or path
    return paths.normalize(paths.join(file.owner.workspace_root, paths.dirname(path)))

def _folders_above(file):
    """Any folder above a file that could not keep its path may be one that `includes` names."""
    root, found, below = file.dirname.partition("/" + _ELSEWHERE)
    parts = below.split("/") if found else []
    return [paths.join(root, _ELSEWHERE, *parts[:count]) for count in range(len(parts) - 1, 0, -1)]

def folders_of_converted(files):
    """Lists the folders in which converted files and their unconverted neighbours find each other.

    Args:
      files: A HIP target's own sources and headers.

    Returns:
      Folders for `-iquote`, or none if no file is converted.
    """
    converted = [file for file in files if _is_converted(file)]
    originals = {_original_folder(file): None for file in converted}
    near = [file for file in files if _original_folder(file) in originals] if len(originals) > 1 else []
    plain, by_name = [file for file in near if not _is_converted(file)], {}
    for file in near if plain else []:
        other = by_name.setdefault(file.basename, file)
        if other.short_path != file.short_path:
            fail("#include \"%s\" could mean %s or %s, because only some of their neighbours are converted. Put %s into `hipify` too" %
                 (file.basename, other.short_path, file.short_path, ", ".join([each.short_path for each in plain])))

    # Without a sandbox the originals are there too, so the converted ones come first.
    roots = [file.path.removesuffix("/" + (_in_repository(file).partition(_ELSEWHERE)[2] or _in_repository(file))) for file in converted]
    above = [folder for file in converted for folder in _folders_above(file)]
    return depset([file.dirname for file in converted] + roots + originals.keys() + above).to_list()

def hipify(*, name, srcs, cuda_arch = None, cuda_version = None, names = {}, verbatim = [], **kwargs):
    """Converts [CUDA sources and headers](cuda.md) to HIP. Put it into a HIP target's `srcs` or `hdrs`.

    ```starlark
    hipify(name = "converted", srcs = ["scale.cu", "scale.cuh"], cuda_arch = 800)
    hip_binary(name = "scale", srcs = [":converted"])
    ```

    Args:
      name: The target's name.
      srcs: (list of labels) The files to convert. They keep their names.
      cuda_arch: (int) The value of `__CUDA_ARCH__` in the device half. 0 leaves it undefined.
      cuda_version: (string) The release, such as `"12.6"`, that `CUDA_VERSION`, `CUDART_VERSION` and `__CUDACC_VER_*` give. `"0"` leaves them undefined.
      names: (dict of strings) More identifiers and headers to replace. These come first, so one that maps to itself stays.
      verbatim: (list of labels) Files to pass on unconverted, even if `srcs` has them.
      **kwargs: Common attributes, such as `visibility`.
    """
    _hipify(
        name = name + _OWNER,
        srcs = srcs,
        cuda_arch = cuda_arch,
        cuda_version = cuda_version,
        names = names,
        verbatim = verbatim,
        target_compatible_with = UNLESS_OFF + NEEDS_HIP,
        visibility = ["//visibility:private"],
        **hidden_attributes(kwargs)
    )
    native.filegroup(name = name, srcs = [name + _OWNER], **kwargs)

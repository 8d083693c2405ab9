"""`hipify`.

A converted file has its original's path, among the generated files. So `includes`, `strip_include_prefix` and
paths from the root of the repository mean what they did, and converted neighbours find each other.
"""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("//amdgpu/private/actions:run.bzl", "refuse")
load("//amdgpu/private/config:device_only.bzl", "hidden_attributes")
load("//amdgpu/private/config:needs_hip.bzl", "NEEDS_HIP")
load("//amdgpu/private/config:switch.bzl", "UNLESS_OFF")
load("//amdgpu/private/toolchain:settings.bzl", "to_host")
load("//amdgpu/private/toolchain:type.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

visibility("//...")

# Ends the name of the target that owns the files, by which the HIP rules know them.
_OWNER = ".hipified"

# Holds those whose own path cannot be declared here: other packages' files, and generated ones.
_ELSEWHERE = "_hipified/"

_NO_HIPIFY = "the AMDGPU toolchain has no hipify-perl. Install ROCm's package hipify-clang, or Debian's hipify-perl. For amdgpu_toolchain, set `hipify`"

# Its warnings take a hundred times as long as the conversion, and the compiler names what it left. It may put an
# #include before the first line, which moves the others, and a byte-order mark with them.
_CONVERT = r"""
set -e
perl "$1" -quiet-warnings -o="$3.raw" -- "$2"
added=$(($(wc -l <"$3.raw") - $(wc -l <"$2")))
{
  head -n "$added" "$3.raw"
  printf '%s\n' "$4"
  tail -n "+$((added + 1))" "$3.raw" | LC_ALL=C sed '1s/^\xef\xbb\xbf//'
} >"$3"
rm "$3.raw"
"""

_ConvertedInfo = provider(doc = "What hipify-perl wrote.", fields = {"files": "A dict from a path in the package to a file."})

def _in_repository(file):
    return file.short_path.split("/", 2)[2] if file.short_path.startswith("../") else file.short_path

def _place(label, source):
    is_here = source.is_source and (source.owner.workspace_name, source.owner.package) == (label.workspace_name, label.package)
    return source.owner.name if is_here else _ELSEWHERE + _in_repository(source)

def _convert_impl(ctx):
    toolchain, files = find_toolchain(ctx), {}
    for source in depset(ctx.files.srcs).to_list():
        if source.is_directory:
            fail("%s is a folder in `srcs`; list its files one by one, as `outs` of their rule" % source.short_path)
        place = _place(ctx.label, source)
        files[place] = ctx.actions.declare_file("_hipify/" + place)
        if not toolchain.hipify:
            refuse(ctx.actions, [files[place]], toolchain.problem or _NO_HIPIFY)
            continue

        # nvcc puts its runtime's header before each .cu file. Messages and __FILE__ name the original.
        prelude = ["#include <hip/hip_runtime.h>"] * int(source.extension == "cu") + ["#line 1 %s" % json.encode(source.path)]
        ctx.actions.run_shell(
            command = _CONVERT,
            arguments = [toolchain.hipify.path, source.path, files[place].path, "\n".join(prelude)],
            inputs = [toolchain.hipify, source],
            outputs = [files[place]],
            execution_requirements = toolchain.execution_requirements,
            mnemonic = "Hipify",
            progress_message = "Converting %s to HIP" % source.short_path,
            toolchain = TOOLCHAIN_TYPE,
            use_default_shell_env = True,
        )
    return [_ConvertedInfo(files = files)]

# In the host's configuration, so that a file is converted once for all GPUs.
_convert = rule(implementation = _convert_impl, attrs = {"srcs": attr.label_list(allow_files = True)}, cfg = to_host, toolchains = [TOOLCHAIN_TYPE])

def _place_impl(ctx):
    links = []
    for place, file in ctx.attr.converted[_ConvertedInfo].files.items():
        links.append(ctx.actions.declare_file(place))
        ctx.actions.symlink(output = links[-1], target_file = file)
    return [DefaultInfo(files = depset(links))]

_placed = rule(implementation = _place_impl, attrs = {"converted": attr.label(providers = [_ConvertedInfo])})

def _is_converted(file):
    return not file.is_source and file.owner.name.endswith(_OWNER)

def _original_folder(file):
    """Where a file stood before it was converted, or still stands."""
    path = _in_repository(file)
    path = path.partition(_ELSEWHERE)[2] or path
    return paths.normalize(paths.join(file.owner.workspace_root, paths.dirname(path)))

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
    return depset([file.dirname for file in converted] + roots + originals.keys()).to_list()

def hipify(*, name, srcs, **kwargs):
    """Converts CUDA sources and headers to HIP, with the toolchain's `hipify-perl`.

    ```starlark
    hipify(name = "converted", srcs = ["scale.cu", "scale.cuh"])
    hip_binary(name = "scale", srcs = [":converted"])
    ```

    Put it into a HIP target's `srcs` or `hdrs`. The files keep their names, and their `#include` lines still resolve.

    Args:
      name: The target's name.
      srcs: (list of labels) The files to convert.
      **kwargs: Common attributes, such as `visibility`.
    """
    hidden = hidden_attributes(kwargs) | {"visibility": ["//visibility:private"]}
    _convert(name = name + ".convert", srcs = srcs, target_compatible_with = UNLESS_OFF + NEEDS_HIP, **hidden)
    _placed(name = name + _OWNER, converted = name + ".convert", **hidden)
    native.filegroup(name = name, srcs = [name + _OWNER], **kwargs)

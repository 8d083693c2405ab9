"""The repositories that hold a toolchain. Each is fetched only when device code needs it."""

load(":kernel_layout.bzl", "kernel_folders", "kernel_patterns", "link_packs", "link_plain_names")
load(":llvm_layout.bzl", "ask_clang", "bin_folders", "find_clangs", "find_hip", "find_parts", "launched_programs", "lld_version", "rocm_path_problem", "rocm_prefixes", "shared_libraries")
load(":wrappers.bzl", "describe_clang", "describe_tool", "link_tool")

visibility("//...")

# The first of `AUDITED_LLVM`. The module extension loads this file, so it cannot load the table.
_OLDEST_LLVM = 19

_FIX = """\
Device code needs clang and ld.lld, version 19 or later. Do one of these:
  install them on PATH:   apt install clang-22 lld-22
  name their prefix:      --repo_env=AMDGPU_LLVM_PATH=/opt/rocm
  pin them in MODULE.bazel:
    amdgpu = use_extension("@amdgpu_targets//amdgpu:extensions.bzl", "amdgpu")
    amdgpu.rocm(version = "10.0.0"), or amdgpu.archive(urls = ["..."], sha256 = "...")"""

def _write_build_file(rctx, values, expressions = {}):
    attrs = {key: repr(value) for key, value in values.items()} | expressions
    rctx.file("BUILD.bazel", "\n".join([
        'load("%s", "amdgpu_tools")' % Label(":toolchain.bzl"),
        'amdgpu_tools(\n    name = "tools",\n    visibility = ["//visibility:public"],',
    ] + ["    %s = %s," % item for item in attrs.items()] + [")\n"]))

def _glob(patterns):
    return "glob(%r, allow_empty = True)" % patterns

def _kernel_glob(folder):
    """One file whose name cannot be a label's would break the whole toolchain."""
    return 'glob(%r, exclude = ["**/*:*/**"], allow_empty = True)' % kernel_patterns(folder)

def _host_header_options(parts, spell):
    options = ["--sysroot=" + spell(parts.sysroot)] if parts.sysroot else []
    return options + ["-stdlib++-isystem" + spell(folder) for folder in parts.cxx_includes]

def _user_path(rctx, text):
    return rctx.path(text) if text.startswith("/") else rctx.workspace_root.get_child(text)

def _bin_folders_in(rctx, text):
    """Returns a group of folders for each installation in a prefix."""
    return [bin_folders(prefix) for prefix in rocm_prefixes(rctx, _user_path(rctx, text))] if text else []

def _search_folders(rctx):
    """Returns groups of folders in order of preference, and words for where they are."""
    for source, prefix in [("amdgpu.local", rctx.attr.path), ("AMDGPU_LLVM_PATH", rctx.getenv("AMDGPU_LLVM_PATH"))]:
        if prefix:
            return _bin_folders_in(rctx, prefix), "in %s/bin, which %s names" % (prefix, source)
    on_path = [rctx.path(folder) for folder in rctx.getenv("PATH", "").split(":") if folder.startswith("/")]
    groups = _bin_folders_in(rctx, rctx.getenv("ROCM_PATH")) + [on_path] + _bin_folders_in(rctx, "/opt/rocm")
    return groups, "under $ROCM_PATH, on PATH or in /opt/rocm"

def _find_lld(rctx, parts, version):
    for path in parts.linkers:
        lld = describe_tool(rctx, path)
        if lld_version(rctx, lld.command) >= version:
            return lld
    return None

def _rocm_with_hip(rctx, places):
    prefixes = [prefix for place in places if place for prefix in rocm_prefixes(rctx, _user_path(rctx, place))]
    hip = find_hip(rctx, prefixes, watch = True)
    return hip and hip.dirname.dirname

def _examine(rctx, path, rocm):
    clang, compiler = describe_clang(rctx, path)
    version, processors = ask_clang(rctx, clang.command)
    wrapper = None if clang.path == compiler else clang.path
    parts = find_parts(rctx, compiler, version, rocm, watch = True, wrapper = wrapper)
    installed = not rocm and not parts.hip and _rocm_with_hip(rctx, [rctx.getenv("ROCM_PATH"), "/opt/rocm"])
    if installed:
        parts = find_parts(rctx, compiler, version, installed, watch = True, wrapper = wrapper)
    lld = _find_lld(rctx, parts, version)
    problem = None
    if not version:
        problem = "%s does not run." % path
    elif version < _OLDEST_LLVM:
        problem, processors = "%s is LLVM %d, which is too old." % (path, version), []
    elif not processors:
        problem = "%s was built without the AMDGPU back end." % path
    elif not lld:
        problem = "%s has no ld.lld of version %d beside it." % (path, version)
    return struct(clang = clang, compiler = compiler, lld = lld, parts = parts, problem = problem, processors = processors, version = version)

def _choose_clang(rctx, rocm):
    """Returns the first clang that can build, else the first that was found; and where it looked."""
    groups, where = _search_folders(rctx)
    first = None
    for folders in groups:
        for clang in find_clangs(rctx, folders, watch = True):
            found = _examine(rctx, clang, rocm)
            if not found.problem:
                return found, where
            first = first or found
    return first, where

def _clang_file(path):
    """Follows links, unless to a program that is many tools in one and goes by its name, as `llvm` does."""
    return path.realpath if path.realpath.basename.startswith("clang") else path

def _identity(rctx, tools, compiler, version):
    """Returns the other files that decide what the tools do, by the names to link them under."""
    paths = [tool.path for tool in tools]
    programs = [] if compiler in paths else [compiler]
    programs += [program for path in paths + programs for program in launched_programs(rctx, path, version, watch = True)]
    behind = [file for tool in tools for file in tool.files] + programs
    files = {"%d-%s" % (index, file.basename): file for index, file in enumerate(behind)}
    for program in paths + programs:
        files |= {file.basename: file for file in shared_libraries(rctx, program) if file.basename.startswith(("libLLVM", "libclang", "liblld"))}
    return files

def _installed_needs(rctx, libraries):
    """Returns, by file name, the others of ROCm's libraries that each loads."""
    names = {path.basename: None for path in libraries}
    loaded = {real: shared_libraries(rctx, real) for real in {path.realpath: None for path in libraries}}
    return {path.basename: [need.basename for need in loaded[path.realpath] if need.basename in names] for path in libraries}

def _local_llvm_impl(rctx):
    named = rctx.attr.rocm_path
    rocm = (_rocm_with_hip(rctx, [named]) or _user_path(rctx, named)) if named else None
    found, where = _choose_clang(rctx, rocm)
    values = {"llvm_version": found.version, "processors": found.processors} if found and found.processors else {}
    if not found or found.problem:
        _write_build_file(rctx, values | {"problem": "%s\n%s" % (found.problem if found else "There is no clang %s." % where, _FIX)})
        return
    problem = rocm and rocm_path_problem(rctx, rocm, found.version)
    if problem:
        fail("amdgpu.local: rocm_path is %s, which %s. Name ROCm's prefix, such as /opt/rocm, or leave rocm_path out" % (rocm, problem))

    # Through these links the tools' own bytes become inputs, and so part of every cache key.
    parts = found.parts
    links = {"bin/hipify-perl": parts.hipify, "bitcode": parts.device_libs}
    links |= {"host/" + name: path for name, path in parts.host_runtimes.items()}
    links |= {"share/" + path.basename: path for path in parts.ignore_lists}
    links |= {"include/" + path.basename: path for path in parts.rocm_headers}
    links |= {"lib/" + path.basename: path for path in parts.rocm_libraries}
    kernels = kernel_folders(rctx, parts)
    links |= kernels
    values["rocm_packs"] = link_packs(rctx, parts, watch = True)
    if kernels or values["rocm_packs"]:
        values["rocm_needs"] = _installed_needs(rctx, parts.rocm_libraries)
    if parts.hipify:
        values["hipify"] = "bin/hipify-perl"
    if parts.rocm_libraries:
        values["rocm_library_path"] = str(parts.rocm_libraries[0].dirname)
    tools = {"clang": found.clang, "lld": found.lld} | ({"bundler": describe_tool(rctx, parts.bundler)} if parts.bundler else {})
    for role, tool in tools.items():
        values[role] = "bin/" + (_clang_file(tool.path) if role == "clang" else tool.path).basename
        link_tool(rctx, tool, values[role])
    links |= {"identity/" + name: file for name, file in _identity(rctx, tools.values(), found.compiler, found.version).items()}
    for link, path in links.items():
        if path:
            rctx.symlink(path, link)
    _write_build_file(rctx, values | {"hip_copts": _host_header_options(parts, str), "hip_version": parts.hip_version, "is_local": True}, {
        "builtin_headers": _glob(["share/*"]),
        "data": _glob(["identity/*"]),
        "device_libs": _glob(["bitcode/*.bc"]),
        "hip_headers": _glob(["include/hip/**"]),
        "host_runtimes": _glob(["host/*"]),
        "rocm_headers": _glob(["include/**"]),
        "rocm_kernels": _kernel_glob("lib"),
        "rocm_libraries": _glob(["lib/*"]),
    })

local_llvm = repository_rule(
    implementation = _local_llvm_impl,
    attrs = {"path": attr.string(), "rocm_path": attr.string()},
    configure = True,
)

def _unpack(rctx):
    """Returns the archive's clang, that clang's version and processors, and what belongs to it."""
    url = rctx.attr.urls[0]
    kind = "zip" if url.partition("?")[0].endswith(".whl") else ""
    rctx.download_and_extract(rctx.attr.urls, "archive", sha256 = rctx.attr.sha256, stripPrefix = rctx.attr.strip_prefix, type = kind)
    clangs = find_clangs(rctx, bin_folders(rctx.path("archive")), watch = False)
    if not clangs:
        fail("%s: %s has no bin/clang; set strip_prefix of amdgpu.archive to the folder that holds bin/" % (rctx.attr.tag, url))
    version, processors = ask_clang(rctx, clangs[:1])
    if version and not processors:
        fail("%s: the clang in %s has no AMDGPU back end; use another build" % (rctx.attr.tag, url))
    version = version or rctx.attr.llvm_version
    if not version:
        fail("%s: the clang in %s does not run here; if it is for a remote executor, set llvm_version of amdgpu.archive" % (rctx.attr.tag, url))
    parts = find_parts(rctx, clangs[0], version, None, watch = False)
    if not parts.linkers:
        fail("%s: %s has no ld.lld beside its clang; use a build with lld" % (rctx.attr.tag, url))
    return clangs[0], version, processors, parts

def _archive_llvm_impl(rctx):
    clang, version, processors, parts = _unpack(rctx)

    def relative(path):
        return str(path).removeprefix("%s/" % rctx.path(".").realpath)

    def inside(paths):
        return [relative(path) for path in paths if relative(path).startswith("archive/")]

    def tree(*folders):
        return _glob([relative(folder) + "/**" for folder in folders if folder])

    tools = {"clang": _clang_file(clang), "lld": parts.linkers[0]} | ({"bundler": parts.bundler} if parts.bundler else {})
    launched = [program for tool in tools.values() for program in launched_programs(rctx, tool, version, watch = False)]
    loaded = [library for program in tools.values() + launched for library in shared_libraries(rctx, program)]

    # For programs that do not run here. TheRock keeps its zlib and libdrm in rocm_sysdeps.
    sysdeps = [parts.prefix.dirname.get_child("rocm_sysdeps/lib/*.so.*")]
    libraries = parts.rocm_libraries + link_plain_names(rctx, parts)
    needs = {path.basename: inside(shared_libraries(rctx, path)) for path in parts.rocm_libraries}
    values = {role: relative(path) for role, path in (tools | {"hipify": parts.hipify}).items() if path}
    _write_build_file(rctx, values | {
        "hip_copts": _host_header_options(parts, lambda path: "external/%s/%s" % (rctx.name, relative(path))),
        "hip_version": parts.hip_version,
        "llvm_version": version,
        "processors": processors,
        "rocm_needs": {name: [path.rpartition("/")[2] for path in paths] for name, paths in needs.items() if paths},
        "rocm_packs": link_packs(rctx, parts, watch = False),
    }, {
        "builtin_headers": _glob([relative(parts.resources) + "/include/**"] + inside(parts.ignore_lists)),
        "data": _glob(inside(launched + loaded + sysdeps + [parts.prefix.get_child("lib/*.so*")])),
        "device_libs": tree(parts.device_libs),
        "hip_headers": tree(parts.hip, parts.sysroot and parts.sysroot.get_child("usr/include"), *parts.cxx_includes[:1]),
        "host_runtimes": _glob(inside(parts.host_runtimes.values())),
        "rocm_headers": _glob([relative(path) + ("/**" if path.is_dir else "") for path in parts.rocm_headers]),
        "rocm_kernels": _kernel_glob(relative(parts.rocm_folder)) if parts.rocm_folder else "[]",
        "rocm_libraries": _glob(inside(libraries + sysdeps) + sorted({path: None for paths in needs.values() for path in paths})),
    })

archive_llvm = repository_rule(
    implementation = _archive_llvm_impl,
    attrs = {
        "llvm_version": attr.int(),
        "sha256": attr.string(),
        "strip_prefix": attr.string(),
        "tag": attr.string(),
        "urls": attr.string_list(),
    },
)

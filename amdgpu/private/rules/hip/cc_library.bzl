"""`<name>.host`: a real `cc_library` with a HIP target's attributes, and the aspect that reads what it would do.

It gives the headers, compiles the C and assembly, and takes the prebuilt libraries. Its actions for the HIP sources
never run, and only show the command that C++ would get. It refuses a `.hip` file, so an empty one stands in for that.
"""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//amdgpu/private:providers.bzl", "CcLibraryInfo")
load("//amdgpu/private/actions:cc_options.bzl", "COPTS_END", "COPTS_START")
load("//amdgpu/private/config:branches.bzl", "strings_in")
load(":file_types.bzl", "CC_HEADER_EXTENSIONS", "CXX_EXTENSIONS", "HIP_EXTENSIONS", "HOST_ONLY_EXTENSIONS", "files_of_kind")

visibility("//...")

# Their options name files that a HIP compile neither gets nor writes. GCC cannot parse a HIP header.
_NOT_FOR_HIP = [
    "autofdo",
    "compiler_param_file",
    "cs_fdo_instrument",
    "cs_fdo_optimize",
    "fdo_instrument",
    "fdo_optimize",
    "fdo_prefetch_hints",
    "header_modules",
    "parse_headers",
    "per_object_debug_info",
    "propeller_optimize",
    "serialized_diagnostics_file",
    "thin_lto",
    "use_header_modules",
    "xbinaryfdo",
]

# An extension of C++ that a pattern of --per_file_copt is unlikely to mean.
_STAND_IN = ".C"

# Stands for no source, so that there is a command even if only a GPU has sources, or none has.
_NO_SOURCE = "_"
_NOWHERE = "<output>"

_StandInsInfo = provider(doc = "Stand-ins for HIP sources.", fields = {"sources": "A dict from each one's path to its source's short path."})

def _stand_ins_impl(ctx):
    named = {short_path: None for short_path in ctx.attr.named}
    sources = [file.short_path for file in files_of_kind(ctx.files.srcs, "hip") if file.short_path not in named]
    sources += [_NO_SOURCE] if ctx.attr.is_the_rest else named.keys()
    files, originals = [], {}
    for short_path in sources:
        # --per_file_copt matches a part of the path, so the source's own is in it.
        ending = "" if short_path.rpartition(".")[2] in CXX_EXTENSIONS else _STAND_IN
        files.append(ctx.actions.declare_file("_stand_ins/%s/%s%s" % (ctx.label.name, short_path.replace("../", "external/", 1), ending)))
        ctx.actions.write(files[-1], "")
        originals[files[-1].path] = short_path
    files += files_of_kind(ctx.files.srcs, "host") + [file for file in ctx.files.srcs if file.extension in CC_HEADER_EXTENSIONS]
    return [DefaultInfo(files = depset(files)), _StandInsInfo(sources = originals)]

_stand_ins = rule(
    implementation = _stand_ins_impl,
    attrs = {
        "is_the_rest": attr.bool(),
        "named": attr.string_list(doc = "For a source behind a `select()`, its short path; or for the rest, those of all such."),
        "srcs": attr.label_list(allow_files = True),
    },
)

def _has_extension(label, extensions):
    return "." in label.name and label.name.rpartition(".")[2] in extensions

def _is_own_hip(label):
    return _has_extension(label, HIP_EXTENSIONS) and label == native.package_relative_label(":" + label.name)

def _short_path(label):
    return paths.join("../" + label.workspace_name if label.workspace_name else "", label.package, label.name)

def _stand_in_name(name, label, is_symbolic):
    """It ends as its source's label does, and if it may, starts as that too."""
    return "%s.%s" % (name, label.name) if is_symbolic else "%s.%s.%s" % (label.name, name, label.name.rpartition("/")[2])

def _may_be_symbolic(srcs):
    """A symbolic macro passes its sources as `Label`s, and the names of its targets must start with its own."""
    text = str(srcs)
    return any(['.%s")' % extension in text for extension in HIP_EXTENSIONS])

def _selected_sources_for_cc(name, srcs, hidden):
    """Each source that a `select()` may choose gets a stand-in, which only shows a command."""
    labels = {native.package_relative_label(text): None for text in strings_in(srcs) if "\\" not in text}
    own = [label for label in labels if _is_own_hip(label)]
    _stand_ins(name = name + ".srcs", srcs = srcs, is_the_rest = True, named = [_short_path(label) for label in own], **hidden)
    taken, is_symbolic = [name + ".srcs"], _may_be_symbolic(srcs)
    for label in own:
        taken.append(_stand_in_name(name, label, is_symbolic))
        _stand_ins(name = taken[-1], named = [_short_path(label)], **hidden)
    return taken

def _sources_for_cc(name, srcs, hidden):
    """Declares the stand-ins. --per_file_copt also matches a source's label, so each keeps as much of that as it can."""
    if type(srcs) != "list":
        return _selected_sources_for_cc(name, srcs, hidden)
    taken, rest, has_hip, is_symbolic = [], [], False, _may_be_symbolic(srcs)
    for entry in srcs:
        label = native.package_relative_label(entry)
        if _has_extension(label, CXX_EXTENSIONS + CC_HEADER_EXTENSIONS + HOST_ONLY_EXTENSIONS):
            taken.append(entry)
            has_hip = has_hip or _has_extension(label, CXX_EXTENSIONS)
        elif _is_own_hip(label):
            taken.append(_stand_in_name(name, label, is_symbolic))
            _stand_ins(name = taken[-1], srcs = [entry], **hidden)
            has_hip = True
        else:
            rest.append(entry)
    if has_hip and not rest:
        return taken
    _stand_ins(name = name + ".srcs", srcs = rest, is_the_rest = True, **hidden)
    return taken + [name + ".srcs"]

def declare_cc_library(name, attrs, hidden):
    """Declares one.

    Args:
      name: Its name.
      attrs: Those of the HIP target that `cc_library` has too.
      hidden: Common attributes.
    """
    last = "cxxopts" if attrs.get("cxxopts") else "copts"
    marked = attrs | {"copts": [COPTS_START] + (attrs.get("copts") or [])}
    marked[last] = marked[last] + [COPTS_END]
    cc_library(name = name, **(marked | hidden | {
        "features": (attrs.get("features") or []) + ["-" + feature for feature in _NOT_FOR_HIP],
        "linkstatic": True,
        "srcs": _sources_for_cc(name, attrs.get("srcs") or [], hidden),
    }))

def _hip_sources(ctx):
    """Returns a dict from the path of each file that the library takes for C++ to the short path of the HIP source."""
    sources = {file.path: file.short_path for file in ctx.rule.files.srcs if file.extension in HIP_EXTENSIONS}
    for target in ctx.rule.attr.srcs:
        sources.update(target[_StandInsInfo].sources if _StandInsInfo in target else {})
    return sources

def _source_of(argv, sources):
    for word in argv[argv.index("-c") + 1:][:1] if "-c" in argv else reversed(argv):
        if word in sources:
            return word
    return None

def _without_files(text):
    """Returns the words of a command, without its compiler and without what only says which files to read and write."""
    words = []
    for word in text.split("\0")[1:]:
        if _NOWHERE in word and words[-1:] in [["-MF"], ["-o"]]:
            words.pop()
        elif _NOWHERE not in word and word not in ["-MD", "-MMD", "-c"]:
            words.append(word)
    return words

def _read_cc_library_impl(target, ctx):
    sources, texts, hip_objects, notes, is_counted = _hip_sources(ctx), {}, {}, [], False
    for action in [action for action in target.actions if action.mnemonic == "CppCompile"]:
        argv, outputs = action.argv, action.outputs.to_list()
        source = _source_of(argv, sources)
        own_notes = [file for file in outputs if file.extension == "gcno"]
        is_counted = is_counted or bool(own_notes)
        if not source:
            notes += own_notes
            continue
        hip_objects[outputs[0]] = None

        # A command may have thousands of words, so equal ones are found before any is taken apart.
        is_pic = outputs[0].path.endswith(".pic.o")
        if is_pic or sources[source] not in texts:
            stem = outputs[0].path.removesuffix(".o")
            text = "\0".join(argv + [""]).replace(stem + ".", _NOWHERE).replace("\0%s\0" % source, "\0%s\0" % _NOWHERE)
            texts[sources[source]] = (text.removesuffix("\0"), tuple(action.env.items()))

    batches = {}
    for source, key in texts.items():
        batches.setdefault(key, []).append(source)
    return [CcLibraryInfo(
        bin_dir = ctx.bin_dir.path,
        commands = [struct(words = _without_files(text), env = dict(env), sources = own) for (text, env), own in batches.items()],
        deps = ctx.rule.attr.deps + ctx.rule.attr.implementation_deps,
        hip_objects = hip_objects,
        is_counted = is_counted,
        notes = notes,
        usual = batches.keys().index(texts[_NO_SOURCE]) if _NO_SOURCE in texts else 0,
    )]

read_cc_library = aspect(implementation = _read_cc_library_impl, provides = [CcLibraryInfo])

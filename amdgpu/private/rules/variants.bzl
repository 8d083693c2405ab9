"""`amdgpu_variants`."""

load("//amdgpu/private:context.bzl", "short_label", "targets_of")
load("//amdgpu/private:providers.bzl", "HipLibraryInfo")
load("//amdgpu/private/config:switch.bzl", "FAMILIES")
load("//amdgpu/private/model:selection.bzl", "is_none", "named_gpus", "parse_selection", "selected_gpus")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load("//amdgpu/private/rules/hip:graph.bzl", "linked_modules")
load("//amdgpu/private/rules/hip:selection.bzl", "first_uncovered")
load("//amdgpu/private/rules/testing:shipped.bzl", "SHIPPED_ASPECTS", "shipped_code", "why_not_served")

visibility("//...")

_OWN_GPUS = "families[%r]: %s has no code for %s, because it names its own GPUs. Take `families` off that target"
_MORE_GPUS = "warning: %s: families[%r] also holds the code of %s for %s, because it names its own GPUs. Take `families` off that target"

# The attributes by which a target's files take in another's. A tool's do not.
_HOLDING = ["data", "deps", "dynamic_deps", "implementation_deps", "src", "srcs"]

def _split_impl(settings, attr):
    # While AMDGPU is off the rule is skipped, and no variant may ask for a compiler.
    is_off = is_none(settings[FAMILIES])
    valid = {key: selection for key, selection in attr.families.items() if parse_selection(selection)[0] and not is_off}
    return {key: {FAMILIES: valid.get(key, settings[FAMILIES])} for key in attr.families or [""]}

_split = transition(implementation = _split_impl, inputs = [FAMILIES], outputs = [FAMILIES])

_HeldInfo = provider(doc = "The HIP code in a target's files, such as a wheel's.", fields = {"libraries": "depset of `HipLibraryInfo`, a program before the deps that take its GPUs."})

def _held_impl(target, ctx):
    own = [target[HipLibraryInfo]] if HipLibraryInfo in target else []
    inherited = [each[_HeldInfo].libraries for each in targets_of(ctx.rule.attr, _HOLDING) if _HeldInfo in each]
    return [_HeldInfo(libraries = depset(own, transitive = inherited, order = "topological"))]

_held = aspect(implementation = _held_impl, attr_aspects = _HOLDING)

def _check_follows_flag(key, target, selectors):
    """Otherwise a folder would have a family's name, and no code for it."""
    uncovered = _HeldInfo in target and first_uncovered(target[_HeldInfo].libraries.to_list(), named_gpus(selectors).keys())
    if uncovered:
        fail(_OWN_GPUS % (key, uncovered.label, uncovered.gpus))
    libraries = [each for each in shipped_code(target, may_be_empty = True) if not getattr(each, "partial", False)]
    for gpu_id in selected_gpus(selectors) if libraries else []:
        gpu = target_id.split(gpu_id)[0]
        if all([gpu not in library.skipped and why_not_served(target.label, [library], gpu_id) for library in libraries]):
            fail(_OWN_GPUS % (key, target.label, gpu_id))

def _warn_of_other_gpus(ctx, key, target, selectors):
    """The variant works, but is as large as if there were none."""
    wanted = selected_gpus(selectors).values()
    for module in linked_modules(target[_HeldInfo].libraries.to_list()) if _HeldInfo in target else []:
        processors = [TABLE.processors[target_id.split(name)[0]] for name in module.files]
        others = [p.name for p in processors if not p.is_generic and p.name not in wanted]
        if others and not module.partial:
            label = short_label(module.label).removesuffix(".library")
            print(_MORE_GPUS % (short_label(ctx.label), key, label, ", ".join(others)))  # buildifier: disable=print
            return

def _variant(ctx, key, target):
    if not key.strip(".") or "/" in key:
        fail("families: %r cannot be a folder's name; use a word, such as \"rdna3\"" % key)
    selectors, error = parse_selection(ctx.attr.families[key])
    if error:
        fail("families[%r]: %s" % (key, error))
    _check_follows_flag(key, target, selectors)
    _warn_of_other_gpus(ctx, key, target, selectors)

    originals, links = {}, []
    for file in target[DefaultInfo].files.to_list():
        if originals.setdefault(file.basename, file) != file:
            fail("target: %s and %s would both be %s/%s; make one amdgpu_variants for each" % (originals[file.basename].short_path, file.short_path, key, file.basename))
        declare = ctx.actions.declare_directory if file.is_directory else ctx.actions.declare_file
        links.append(declare("%s/%s/%s" % (ctx.label.name, key, file.basename)))
        ctx.actions.symlink(output = links[-1], target_file = file)
    return links

def _variants_impl(ctx):
    if not ctx.attr.families:
        fail("families: there is no entry; write one for each variant, such as {\"rdna3\": [\"gfx110X-all\"]}")
    files = [file for key in ctx.attr.families for file in _variant(ctx, key, ctx.split_attr.target[key])]
    return [DefaultInfo(files = depset(files), runfiles = ctx.runfiles(files))]

amdgpu_variants = rule(
    implementation = _variants_impl,
    doc = """Builds any target once for each entry of `families`, with that value of `--@amdgpu_targets//:families`.

    ```starlark
    amdgpu_variants(name = "release", target = ":app", families = {"rdna3": ["gfx110X-all"], "mi300": ["gfx942"]})
    ```

    Its files are `<name>/<key>/<the file's own name>`, here `release/rdna3/app` and `release/mi300/app`. They do
    not include the target's runfiles.""",
    attrs = {
        "target": attr.label(mandatory = True, cfg = _split, aspects = SHIPPED_ASPECTS + [_held], doc = "What to build, such as a program or a wheel."),
        "families": attr.string_list_dict(mandatory = True, doc = "From a folder's name to its selection."),
        "_unless_off": attr.label(default = "//amdgpu/private:unless_off"),
    },
)

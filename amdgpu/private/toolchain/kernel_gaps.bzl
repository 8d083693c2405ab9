"""Says which of the selected GPUs a library of ROCm has no kernels for, and which pin has them."""

load("//amdgpu/private/model:rocm_releases.bzl", "KERNEL_FILES")
load("//amdgpu/private/model:selection.bzl", "selected_gpus")
load(":kernel_files.bzl", "names_for")
load(":rocm_downloads.bzl", "NEWEST_OF_VARIANT")

visibility("//...")

_ALL_VARIANTS = "multiarch"
_MOST_VARIANTS = 3
_OTHERWISE = "If host code never calls it there, depend on a rocm_library with `partial = True`."

def _pin(variant):
    return 'amdgpu.rocm(version = "%s", variant = "%s")' % (NEWEST_OF_VARIANT[variant], variant)

def _pins_for(gpus, facts):
    """Returns sentences on the tarballs that have the library's kernels for some GPUs."""
    built_for = selected_gpus(facts.get("pinned_for") or ["all"])
    variant_of = {gpu: variant for variant in NEWEST_OF_VARIANT if variant != _ALL_VARIANTS for gpu in selected_gpus([variant])}
    by_variant = {}
    for gpu in gpus:
        by_variant.setdefault(variant_of.get(gpu) if gpu in built_for else None, []).append(gpu)
    nowhere = by_variant.pop(None, [])

    sentences = []
    if len(by_variant) <= _MOST_VARIANTS:
        sentences += ["%s is for %s." % (_pin(variant), ", ".join(own)) for variant, own in by_variant.items()]
    if by_variant:
        sentences.append("%s is for all of AMD's variants at once." % _pin(_ALL_VARIANTS))
    if nowhere:
        sentences.append("No pinned variant is known to have them for %s." % ", ".join(nowhere))
    return sentences

def _gap(toolchain, library, gpus, named_gpus):
    facts, kernels = KERNEL_FILES.get(library, {}), toolchain.rocm_kernels.get(library)
    served = kernels.served if kernels else []
    lacking = [gpu for gpu in gpus if not any([name in served for name in names_for(gpu)])]
    if not lacking or not (served or facts.get("tensile") or facts.get("compiles")):
        return None

    # With no file at all, the library may have been built without Tensile, or keep its files elsewhere.
    fatal = [gpu for gpu in lacking if gpu in named_gpus] if served and not facts.get("compiles") else []
    start = "the toolchain's %s has no kernel files for %s" % (facts.get("title", library), ", ".join(fatal or lacking))
    if facts.get("compiles"):
        sentences = [start + ", so it compiles and tunes its kernels there as it runs."]
    elif served:
        sentences = [start + ", so a call to it fails there. It has them for %s." % ", ".join(sorted(served))]
        sentences += _pins_for(fatal or lacking, facts) + ["Change the ROCm, or select fewer GPUs.", _OTHERWISE]
    else:
        sentences = [start + ", or for any other GPU, where it looks for them by default."] + _pins_for(lacking, facts)
    return struct(is_fatal = bool(fatal), text = " ".join(sentences))

def kernel_gaps(toolchain, linked, loaded, gpus, selectors):
    """Checks the libraries of one `rocm_library`.

    Args:
      toolchain: `AmdgpuToolchainInfo`.
      linked: The libraries that it names, as `-l` spells them.
      loaded: Those, and the ones that they load.
      gpus: The names of the selected GPUs.
      selectors: The selection. A GPU that only `all` selects may be lacking, since nobody named it.

    Returns:
      A struct of `text` and `is_fatal` for each library that lacks a GPU.
    """
    named_gpus = selected_gpus([selector for selector in selectors if selector != "all"]).values()
    called = [name for name in loaded if name in linked or not KERNEL_FILES.get(name, {}).get("on_demand")]
    gaps = [_gap(toolchain, library, gpus, named_gpus) for library in called]
    return [gap for gap in gaps if gap]

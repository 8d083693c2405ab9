"""The generated table with the modules' additions, indexed for the planner."""

load("@amdgpu_hub//:additions.bzl", "FAMILY_TAGS", "GPU_TAGS")
load("//amdgpu:target_map.bzl", "FAMILIES", "PROCESSORS")
load(":additions.bzl", "add_to_table")
load(":rocm_releases.bzl", "MISSED_BY_HIP", "RELEASES")
load(":target_id.bzl", "SETTINGS", "target_id")

visibility("//...")

def _processor(name, facts, everything):
    features = [f for f in facts["features"] + facts["backend_features"] if not f.startswith("wavefrontsize")]
    loading = [release for release in RELEASES if name in RELEASES[release]["generics"]]
    return struct(
        name = name,
        is_generic = facts["kind"] == "generic",
        capabilities = {f: None for f in features + ["wavefrontsize%d" % size for size in facts["wave_sizes"]]},
        members = [gpu for gpu in everything if everything[gpu]["generic"] == name],
        # HIP has its own table of generics, and a GPU from a tag is too new for it.
        missed_by_hip = bool(facts["generic"]) and (name in MISSED_BY_HIP or not facts["llvm_since"]),
        # For a generic, the oldest ROCm release that loads it, if any does.
        rocm_since = loading[0] if loading else None,
        settings = [setting for setting in SETTINGS if facts[setting] == "selectable"],
        **facts
    )

def _table():
    facts, families, error = add_to_table(PROCESSORS, FAMILIES, GPU_TAGS, FAMILY_TAGS)
    if error:
        fail(error)
    processors = {name: _processor(name, facts[name], facts) for name in facts if not facts[name]["replaced_by"]}
    code_objects = [
        variant
        for p in processors.values()
        for variant in target_id.variants(p.name, p.settings, ["", "-", "+"])
    ]
    return struct(
        added = [p for p in processors.values() if p.name not in PROCESSORS],
        by_name = {name: p for p in processors.values() for name in [p.name] + p.aliases},
        # Every code object that a plan can hold, and so every processor, to its place in table order.
        code_objects = {name: index for index, name in enumerate(code_objects)},
        families = families,
        family_spelling = {name.lower(): name for name in families},
        features = {name: None for name in sorted([f for p in processors.values() for f in p.capabilities])},
        processors = processors,
    )

TABLE = _table()

"""`select()` conditions that a rule computes, which a plain `config_setting` cannot."""

load("//amdgpu/private:providers.bzl", "ConditionsInfo")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")

visibility("//...")

def _probe_impl(ctx):
    source = ctx.attr.source[ConditionsInfo]
    if hasattr(source, "refusal"):
        fail(source.refusal)
    return [config_common.FeatureFlagInfo(value = str(ctx.attr.key in source.keys))]

_probe = rule(
    implementation = _probe_impl,
    attrs = {
        "key": attr.string(),
        "source": attr.label(providers = [ConditionsInfo]),
    },
)

def conditions(name, source, keys):
    """Declares public conditions.

    Args:
      name: Starts the names of the private targets.
      source: The target that provides `ConditionsInfo`.
      keys: A dict from each condition to the keys that must all hold. Where one list holds
        another, `select()` prefers the longer.
    """
    probes = {key: "_%s.%s" % (name, target_id.in_label(key)) for needed in keys.values() for key in needed}
    for key, probe in probes.items():
        _probe(name = probe, key = key, source = source, tags = ["manual"], visibility = ["//visibility:private"])
    for condition, needed in keys.items():
        native.config_setting(
            name = condition,
            flag_values = {probes[key]: "True" for key in needed},
            visibility = ["//visibility:public"],
        )

CODE_OBJECT_KEYS = {target_id.in_label(text): target_id.implied(text) for text in TABLE.code_objects}

"""The one value that every function of actions/ takes first."""

load("//amdgpu/private/toolchain:type.bzl", "find_toolchain")
load(":providers.bzl", "FlagsInfo")

visibility("//...")

def short_label(label):
    """Returns a label as its own module spells it, for a message."""
    return str(label) if label.repo_name else "//%s:%s" % (label.package, label.name)

def amdgpu_context(ctx, name = None, has_toolchain = True):
    """Gathers what a rule declares actions with.

    Args:
      ctx: The context of a rule whose attribute `_flags` gives `FlagsInfo`.
      name: The user's target, if a macro has declared this one for it.
      has_toolchain: Whether the rule has `TOOLCHAIN_TYPE`.

    Returns:
      A struct of `actions`, `toolchain`, `flags`, and the `label` for messages.
    """
    return struct(
        actions = ctx.actions,
        flags = ctx.attr._flags[FlagsInfo],
        label = short_label(ctx.label.same_package_label(name or ctx.label.name)),
        toolchain = find_toolchain(ctx) if has_toolchain else None,
    )

def targets_of(attr, names):
    """Returns the targets in those of some attributes that a rule has."""
    values = [getattr(attr, name, None) for name in names]
    return [each for value in values for each in (value if type(value) == "list" else [value]) if type(each) == "Target"]

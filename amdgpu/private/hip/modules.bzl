"""Decides what goes into each bundle of a HIP target. A bundle with its host halves is a module."""

load("//amdgpu/private/actions:device_libs.bzl", "shipped_isa_library")
load("//amdgpu/private/config:device_target.bzl", "device_target_info")
load("//amdgpu/private/model:table.bzl", "TABLE")
load("//amdgpu/private/model:target_id.bzl", "target_id")
load(":device_actions.bzl", "compile_for_one_gpu", "compile_shared")
load(":host_actions.bzl", "device_code")
load(":precompiled.bzl", "precompile_wrapper")

visibility("//...")

def sharing_groups(toolchain, folded_plan, halves):
    """Finds the GPUs that may share compiles.

    Args:
      toolchain: `AmdgpuToolchainInfo`.
      folded_plan: The plan that a device library would have, or None under the policy `exact`.
      halves: A dict from each GPU's target ID to its `HipDeviceInfo`.

    Returns:
      Pairs of a generic's `DeviceTargetInfo` and the target IDs of two or more GPUs.
    """
    groups, taken = [], {}
    for code_object, names in folded_plan.serves.items() if folded_plan else []:
        name, settings = target_id.split(code_object)
        generic = TABLE.processors[name]
        gpus = [target_id.join(gpu, settings) for gpu in names]
        gpus = [gpu for gpu in gpus if gpu in halves and gpu not in taken]

        # Sharing must never cost a GPU its program, so it needs a generic that a released ROCm loads.
        if len(gpus) > 1 and generic.rocm_since and shipped_isa_library(toolchain, generic):
            first = halves[gpus[0]].build.target
            groups.append((device_target_info(code_object, first.wave, first.version), gpus))
            taken |= {gpu: None for gpu in gpus}
    return groups

def _members(toolchain, halves, groups, source):
    generics = {gpu: generic for generic, gpus in groups for gpu in gpus}
    return {
        gpu: struct(
            id = gpu,
            unit = half.compiles[source.short_path].unit,
            bin_dir = half.bin_dir,
            isa = half.build.isa_library,
            generic = generics[gpu].id if gpu in generics else None,
            generic_isa = shipped_isa_library(toolchain, generics[gpu].processor) if gpu in generics else None,
        )
        for gpu, half in halves.items()
    }

def precompile_for_gpus(actions, *, toolchain, support, label, halves, groups, with_others, source, stem):
    """Declares a wrapper header for the first GPU of each group.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      label: The library, for messages.
      halves: A dict from each GPU's target ID to its `HipDeviceInfo`.
      groups: What `sharing_groups` returned.
      with_others: Whether each GPU that is in no group gets one too.
      source: Any source of the library.
      stem: Starts the names of the outputs.

    Returns:
      A dict from those GPUs to the files.
    """
    members = _members(toolchain, halves, groups, source)
    common = {"label": label, "support": support, "toolchain": toolchain}
    leaders = [members[gpus[0]] for _, gpus in groups] + [each for each in members.values() if with_others and not each.generic]
    return {
        leader.id: precompile_wrapper(actions, unit = leader.unit, member = leader, stem = "%s.%s" % (stem, target_id.in_label(leader.id)), **common)
        for leader in leaders
    }

def code_of_source(actions, *, toolchain, support, label, halves, groups, precompiled, source, stem):
    """Declares the shared compiles of a source without `rdc`, and picks the others from the GPUs' own.

    Args:
      actions: `ctx.actions`.
      toolchain: `AmdgpuToolchainInfo`.
      support: `HipSupportInfo`.
      label: The library, for messages.
      halves: A dict from each GPU's target ID to its `HipDeviceInfo`.
      groups: What `sharing_groups` returned.
      precompiled: What `precompile_for_gpus` returned, or an empty dict.
      source: The file.
      stem: Starts the names of the outputs.

    Returns:
      What `device_code` returns.
    """
    compiles = {gpu: half.compiles[source.short_path] for gpu, half in halves.items()}
    members = _members(toolchain, halves, groups, source)
    common = {"support": support, "toolchain": toolchain}
    for gpu, header in precompiled.items():
        if not members[gpu].generic:
            own_stem = "%s.%s.own" % (stem, target_id.in_label(gpu))
            compiles[gpu] = compile_for_one_gpu(actions, target = halves[gpu].build.target, unit = members[gpu].unit, precompiled = header, stem = own_stem, **common)
    shared = []
    for _, gpus in groups:
        shared += compile_shared(actions, label = label, members = [members[gpu] for gpu in gpus], precompiled = precompiled.get(gpus[0]), stem = stem, **common)
    return device_code(
        gpus = halves.keys(),
        targets = {gpu: half.build.target for gpu, half in halves.items()} | {generic.id: generic for generic, _ in groups},
        own = {gpu: (each.output, each.depfile) for gpu, each in compiles.items() if not members[gpu].generic},
        members = members.values(),
        shared = shared,
        compiles = {gpu: [struct(unit = each.unit, output = None, depfile = None)] for gpu, each in compiles.items()},
    )

def code_of_device_link(halves):
    """Returns the `device_code` of a target with `rdc`, given each GPU's `HipDeviceInfo`."""
    linked = {gpu: half.linked for gpu, half in halves.items() if half.linked}
    return device_code(
        gpus = linked.keys(),
        targets = {gpu: halves[gpu].build.target for gpu in linked},
        own = {gpu: (link.file, None) for gpu, link in linked.items()},
        compiles = {gpu: link.compiles for gpu, link in linked.items()},
        links = linked,
    )

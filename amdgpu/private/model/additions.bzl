"""Adds every module's `gpu` and `family` tags to the table. Their order decides only table order."""

load("//amdgpu:target_map.bzl", "AUDITED_LLVM")
load(":target_id.bzl", "SETTINGS")

visibility("//...")

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789-_"
_DEFAULTS = {"aliases": [], "by_name_only": False, "llvm_since": 0, "llvm_until": None, "replaced_by": None, "sramecc_since": 0, "twin_of": None}
_NO_FOLD = ["no_fold_reason", "no_fold_source", "fold_hazard"]

def _is_plain(name):
    """Names reach labels, C and command lines as they are."""
    return name[:1].isalnum() and len(name) <= 64 and not name.lower().strip(_NAME_CHARACTERS)

def _is_audited(facts):
    """Such an entry of the table keeps its facts, whatever a tag says."""
    return facts and facts["llvm_since"] <= max(AUDITED_LLVM)

def _module(tag):
    return "module " + tag["module"] if tag["module"] else "the root module"

def _fault(kind, tag, cause):
    return "in %s, amdgpu.%s(name = %r): %s" % (_module(tag), kind, tag["name"], cause)

def _content(tag):
    """What two modules must agree on."""
    return tag | {
        "families": sorted([family.lower() for family in tag["families"]]),
        "features": sorted([edit.removeprefix("+") for edit in tag["features"]]),
        "module": None,
    }

def _settle(gpu_tags, table_families):
    """Returns the one tag that counts for each name, and an error. The root's tags come first."""
    built_in = [name.lower() for name in table_families]
    settled, seen = {}, {}
    for tag in gpu_tags:
        name = tag["name"]
        if (tag["module"], name) in seen:
            return None, _fault("gpu", tag, "it is declared twice")
        seen[(tag["module"], name)] = None
        first = settled.setdefault(name, tag)
        if not first["module"]:
            # The root wins, but a family that a module made for itself keeps the GPU.
            kept = [family for family in tag["families"] if family.lower() not in built_in]
            settled[name] = first | {"families": first["families"] + kept}
        elif _content(first) != _content(tag):
            keys = ["`%s`" % key for key, value in _content(tag).items() if value != _content(first)[key]]
            cause = "%s declares it with another %s; the root module can settle this by declaring it too"
            return None, _fault("gpu", tag, cause % (_module(first), " and ".join(keys)))
    return settled, None

def _bases_first(tags, processors):
    """Returns the tags so that each follows those that it builds on, and an error."""
    ordered, waiting = [], dict(tags)
    for _ in tags:
        for name, tag in waiting.items():
            bases = [tag["like"], tag["generic"]]
            if _is_audited(processors.get(name)) or not [base for base in bases if base in waiting and base != name]:
                ordered.append(waiting.pop(name))
    if waiting:
        cause = "`like` and `generic` go in a circle among %s; start from a processor of the table"
        return None, _fault("gpu", waiting.values()[0], cause % ", ".join(waiting))
    return ordered, None

def _gpu(tag, processors):
    """Returns the facts of a new processor, and an error."""
    like = processors.get(tag["like"])
    if not like:
        return None, "`like` is %r, which is no processor; name one such as gfx1201" % tag["like"]
    facts = like | _DEFAULTS | {"generic": tag["generic"] or None}

    # What makes a generic's code wrong for `like` is taken to hold for this GPU too.
    if not tag["generic"]:
        facts |= {key: None for key in _NO_FOLD}
    facts |= {key: tag[key] for key in ["isa_version", "wave_sizes"] + SETTINGS if tag[key]}
    if facts["wave_sizes"] not in [[32], [64], [32, 64]]:
        return None, "`wave_sizes` must be [32], [64] or [32, 64]"
    if [part.isdigit() for part in facts["isa_version"].split(".")] != [True] * 3:
        return None, "`isa_version` must be three numbers, such as 12.5.0"

    features = like["features"] + like["backend_features"]
    for edit in tag["features"]:
        if edit.startswith("-") and edit[1:] not in features:
            return None, "it removes %s, which %s does not have" % (edit[1:], tag["like"])
    features = [name for name in features if "-" + name not in tag["features"]]
    facts |= {"backend_features": [], "features": features}

    if tag["generic"]:
        generic = processors.get(tag["generic"])
        if not generic or generic["kind"] != "generic" or like["kind"] == "generic":
            return None, "only a GPU has a `generic`, and %r must be one" % tag["generic"]
        has = features + [edit.removeprefix("+") for edit in tag["features"]]
        lacking = [name for name in generic["features"] + generic["backend_features"] if name not in has]
        lacking += ["wave%d" % size for size in generic["wave_sizes"] if size not in facts["wave_sizes"]]
        lacking += [name for name in SETTINGS if generic[name] == "selectable" and facts[name] != "selectable"]
        if lacking:
            return None, "its generic %s has %s; it does not" % (tag["generic"], ", ".join(lacking))
    return facts, None

def _add_gpu(tag, processors, families, spelling):
    name = tag["name"]
    if not _is_plain(name) or not name.startswith("gfx") or name != name.lower() or "_" in name:
        return "a name is gfx, then lower-case letters, digits and hyphens"
    if name in spelling:
        return "that is the name of a family"
    for edit in tag["features"]:
        if not _is_plain(edit[1:] if edit[:1] in "+-" else edit):
            return "%r is no feature name; write one such as +fp8-insts" % edit

    # Once a release has the GPU, its audited facts win. Features that the tag adds stay, because
    # BUILD files may require them.
    listed = processors.get(name)
    if not _is_audited(listed):
        facts, error = _gpu(tag, processors)
        if error:
            return error
        if listed:
            facts["elf_mach"] = listed["elf_mach"]
            if listed["no_fold_reason"] and facts["generic"]:
                facts |= {key: listed[key] for key in _NO_FOLD}
        processors[name] = facts
    added = [edit.removeprefix("+") for edit in tag["features"] if not edit.startswith("-")]
    processors[name] = processors[name] | {"features": processors[name]["features"] + added}

    if processors[name]["kind"] != "generic" and not processors[name]["replaced_by"]:
        for family in tag["families"] + ([] if processors[name]["by_name_only"] else ["all"]):
            if family.lower() not in spelling:
                return "%r is no family; declare it with amdgpu.family" % family
            families[spelling[family.lower()]].append(name)
    return None

def _add_family(tag, processors, families, spelling, primary, includes):
    if not _is_plain(tag["name"]):
        return "a name has only letters, digits, hyphens and underscores"
    if tag["name"].lower() == "none":
        return "that is the selection of no GPU; choose another name"
    if tag["name"].lower() in primary:
        return "that is the name of a processor"
    name = spelling[tag["name"].lower()]
    for member in tag["members"]:
        facts = processors.get(primary.get(member.lower()))
        if facts and facts["kind"] != "generic":
            families[name].append(facts["replaced_by"] or primary[member.lower()])
        elif member.lower() in spelling:
            includes[name].append(spelling[member.lower()])
        else:
            return "%r is neither a GPU nor a family; give one name an item" % member
    return None

def _all_members(name, families, includes):
    """The GPUs of a family and of all that it includes, however deep."""
    reached = [name]
    for index in range(len(families)):
        if index == len(reached):
            break
        reached += {other: None for other in includes[reached[index]] if other not in reached}.keys()
    return {gpu: None for family in reached for gpu in families[family]}

def add_to_table(processors, families, gpu_tags, family_tags):
    """Merges tags into the table.

    Args:
      processors: As in target_map.bzl.
      families: As in target_map.bzl.
      gpu_tags: The attributes of each `gpu` tag, and its `module`. The root's is "", and comes first.
      family_tags: The same for each `family` tag.

    Returns:
      New processors, new families, and an error or None.
    """
    settled, error = _settle(gpu_tags, families)
    if not error:
        gpu_tags, error = _bases_first(settled, processors)
    if error:
        return None, None, error

    order = (processors | settled).keys()
    processors = dict(processors)
    families = {name: list(gpus) for name, gpus in families.items()}
    spelling = {name.lower(): name for name in families}
    for tag in family_tags:
        families.setdefault(spelling.setdefault(tag["name"].lower(), tag["name"]), [])

    for tag in gpu_tags:
        error = _add_gpu(tag, processors, families, spelling)
        if error:
            return None, None, _fault("gpu", tag, error)

    primary = {alias: name for name, facts in processors.items() for alias in [name] + facts["aliases"]}
    includes = {name: [] for name in families}
    for tag in family_tags:
        error = _add_family(tag, processors, families, spelling, primary, includes)
        if error:
            return None, None, _fault("family", tag, error)

    members = {name: _all_members(name, families, includes) for name in families}
    for tag in family_tags:
        if not members[spelling[tag["name"].lower()]]:
            return None, None, _fault("family", tag, "it has no members")

    return (
        {name: processors[name] for name in order},
        {name: [gpu for gpu in order if gpu in gpus] for name, gpus in members.items()},
        None,
    )

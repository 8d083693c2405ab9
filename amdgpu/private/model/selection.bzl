"""Turns what people type into canonical selectors. tools/amdgpu_targets/_planning/selection.py does the same.

Functions return a value and an error, one of them None.
"""

load("@amdgpu_machine//:gpus.bzl", "GPUS", "TOPOLOGY", "UNNAMED_NODES")
load(":diagnose.bzl", "diagnose", "quote", "suggest")
load(":table.bzl", "TABLE")
load(":target_id.bzl", "SETTINGS", "target_id")

visibility("//...")

_MAX_CHARACTERS = 100000
_MAX_ITEM = 200

# A bundle's kind may stand before the triple, whose empty environment clang 23 spells `unknown`.
_PREFIXES = ["--offload-arch="] + [
    "%samdgcn-amd-amdhsa-%s-" % (kind, environment)
    for kind in ["hipv4-", "hip-", ""]
    for environment in ["", "unknown"]
]
_CPU = "gfx000"
_NONE = "none"

# Quotes and square brackets count as separators. Then come a no-break space, a byte-order mark and
# curly quotes, in UTF-8.
_SEPARATORS = list("; \t\r\n\"'[]".elems()) + ["\302\240", "\357\273\277"] + ["\342\200" + c for c in "\230\231\234\235".elems()]

def _split_list(texts):
    text = ",".join(texts)
    if len(text) > _MAX_CHARACTERS:
        return None, "the list is longer than %d characters; shorten it" % _MAX_CHARACTERS
    for separator in _SEPARATORS:
        text = text.replace(separator, ",")
    text = text.strip(",")

    # Python prints a tuple or a set with these around it.
    if text[:1] + text[-1:] in ["()", "{}"]:
        text = text[1:-1]
    items = [item for item in text.split(",") if item]
    for item in items:
        if len(item) > _MAX_ITEM:
            return None, quote(item) + " is too long for a name; separate names with commas"
    return items, None

def _without_prefix(word):
    for prefix in _PREFIXES:
        if word.lower().startswith(prefix):
            word = word[len(prefix):]
    return word

def _settings(text, allowed):
    parts = text.split(":")
    found = {}
    for part in parts[1:]:
        name, sign = part[:-1], part[-1:]
        if part in SETTINGS:
            cause = "needs a sign after {1}: {0}:{1}+ or {0}:{1}-".format(parts[0], part)
        elif name not in SETTINGS or sign not in "+-":
            cause = "has an unknown setting %s; there are :sramecc+, :xnack+ and their -" % quote(part)
        elif name in found:
            cause = "sets %s twice; keep one, or list the two IDs apart" % name
        elif name not in allowed:
            cause = "sets %s, which cannot be chosen on %s; drop :%s" % (name, parts[0], part)
        else:
            found[name] = sign
            continue
        return None, quote(text) + " " + cause
    return found, None

def _selector(text):
    """Both results are None for an unknown name."""
    if text == _NONE:
        return text, None
    name, colon, rest = text.partition(":")
    family = TABLE.family_spelling.get(name)
    if family and colon:
        return None, "%s gives settings to a family; give them to each GPU, such as %s" % (quote(text), TABLE.families[family][0])
    if family:
        return family, None
    found = TABLE.by_name.get(name)
    if not found or "gfx" in rest:
        return None, None

    # A generic that lacks a setting of all its members stands for them, so it may be given one.
    gpus = [TABLE.processors[gpu] for gpu in found.members] or [found]
    settings, error = _settings(text, [s for s in SETTINGS if all([s in gpu.settings for gpu in gpus])])
    return (None, error) if error else (target_id.join(found.name, settings), None)

def _words(texts):
    """Returns the items of typed lists that should each be a selector, and an error."""
    items, error = _split_list(texts)
    if error:
        return None, error
    words = [word for word in [_without_prefix(item) for item in items] if word]
    return [word for word in words if word.lower() != _CPU] or words, None

def is_none(texts):
    """Returns whether typed lists are the selection `none`."""
    words, _ = _words(texts)
    return bool(words) and all([word.lower() == _NONE for word in words])

def _native():
    """Returns this machine's GPUs, and an error."""
    if UNNAMED_NODES:
        return None, "'native' is this machine's GPUs, and node %s of %s does not say which it is; name the GPUs to build for, such as gfx942" % (UNNAMED_NODES[0], TOPOLOGY)
    if not GPUS:
        return None, "'native' is this machine's GPUs, and %s lists no GPU; name the GPUs to build for, such as gfx942" % TOPOLOGY
    unknown = [gpu for gpu in GPUS if gpu not in TABLE.processors]
    return (None, "native: " + diagnose(unknown[:1])) if unknown else (GPUS, None)

def parse_selection(texts):
    """Reads typed lists. In place of `native` it puts this machine's GPUs, which Python leaves to `expand`.

    Args:
      texts: A list of strings, each with any number of items.

    Returns:
      The canonical selectors in the order given, each once; and an error.
    """
    words, error = _words(texts)
    if error:
        return None, error
    if not words:
        return None, "no target is selected; name a GPU (gfx942), a family (gfx110X-all) or all"
    selectors = {}
    for index, word in enumerate(words):
        if word.lower() == "native":
            found, error = _native()
        else:
            selector, error = _selector(word.lower())
            found = selector and [selector]
        if not found:
            return None, error or diagnose(words[index:])
        selectors.update({name: None for name in found})
    if _NONE in selectors and len(selectors) > 1:
        return None, "'none' selects nothing, so it stands alone; drop it, or the other names"
    return selectors.keys(), None

def named_gpus(selectors):
    """Returns `selected_gpus` without those that only `all` gives, which names no GPU."""
    return selected_gpus([selector for selector in selectors if target_id.split(selector)[0] != "all"])

def selected_gpus(selectors):
    """Expands families and generics. A generic without members stands for itself.

    Args:
      selectors: Canonical selectors.

    Returns:
      A dict from each GPU's target ID, with its selector's settings, to the GPU's name.
    """
    gpus = {}
    for selector in selectors:
        name, settings = target_id.split(selector)
        if name != _NONE:
            for gpu in TABLE.families.get(name) or TABLE.processors[name].members or [name]:
                gpus[target_id.join(gpu, settings)] = gpu
    return gpus

def parse_exact(texts):
    """Reads the GPUs that never fold. Settings make no difference, and the list may be empty.

    Args:
      texts: A list of strings, each with any number of items.

    Returns:
      A dict whose keys are names of GPUs; and an error.
    """
    if not texts or _words(texts)[0] == []:
        return {}, None
    selectors, error = parse_selection(texts)
    if error:
        return None, "exact: " + error
    return {gpu: None for gpu in selected_gpus(selectors).values()}, None

def parse_requires(texts):
    """Reads feature names.

    Args:
      texts: A list of strings, each with any number of items.

    Returns:
      The names, sorted; and an error.
    """
    items, error = _split_list(texts)
    if error:
        return None, error
    names = sorted({item.lower().removeprefix("+"): None for item in items})
    for name in names:
        if name not in TABLE.features:
            advice = suggest(name, TABLE.features.keys()) or "`amdgpu-targets list features` shows them"
            if name in SETTINGS:
                advice = "set it in the selection, as in gfx942:%s+" % name
            return None, "%s is no feature of a GPU; %s" % (quote(name), advice)
    if "wavefrontsize32" in names and "wavefrontsize64" in names:
        return None, "a library has one wave size; ask for 32 or for 64"
    return names, None

def parse_code_object(text):
    """Reads the target ID of one code object.

    Args:
      text: As people type it.

    Returns:
      Its canonical form, and an error.
    """
    if text in TABLE.code_objects:
        return text, None
    selectors, error = parse_selection([text])
    if error:
        return None, error
    if len(selectors) != 1 or selectors[0] not in TABLE.code_objects:
        return None, quote(text) + " is not the target ID of one code object, such as gfx90a:xnack+ or gfx11-generic"
    return selectors[0], None

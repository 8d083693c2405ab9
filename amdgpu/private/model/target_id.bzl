"""Canonical target IDs, such as `gfx90a:sramecc+:xnack-`.

Settings are a dict from `sramecc` or `xnack` to `+` or `-`. One that is left out is "any".
"""

visibility("//...")

# In canonical order.
SETTINGS = ["sramecc", "xnack"]

def _join(processor, settings):
    return processor + "".join([":" + name + settings[name] for name in SETTINGS if name in settings])

def _split(text):
    parts = text.split(":")
    return parts[0], {part[:-1]: part[-1] for part in parts[1:]}

def _variants(processor, names, signs):
    """Every ID that gives each of `names` one of `signs`, where the empty sign leaves it out."""
    result = [processor]
    for name in names:
        result = [done + (":" + name + sign if sign else "") for done in result for sign in signs]
    return result

def _implied(text):
    """An ID, and those that leave out some of its settings."""
    implied = text.split(":")[:1]
    for part in text.split(":")[1:]:
        implied += [done + ":" + part for done in implied]
    return implied

def _in_label(text):
    """The spelling in target and file names, which cannot hold a colon."""
    return text.replace(":", "-")

target_id = struct(
    implied = _implied,
    in_label = _in_label,
    join = _join,
    split = _split,
    variants = _variants,
)

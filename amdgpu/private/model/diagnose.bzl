"""Says what is wrong with a name. tools/amdgpu_targets/_names/diagnose.py gives the same words."""

load(":hints.bzl", "HINTS", "NOISE", "NVIDIA")
load(":table.bzl", "TABLE")
load(":target_id.bzl", "SETTINGS")

visibility("//...")

_LONGEST_PRODUCT = 6  # words
_LONGEST_QUOTE = 60
_MOST_SUGGESTIONS = 3
_MOST_EDITS_IN_KIN = 8
_JOINERS = "/|:&._-+"
_KEY_CHARACTERS = ".0123456789abcdefghijklmnopqrstuvwxyz"

# Starlark has no ord().
_ASCII = " !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~"

def quote(text):
    """Returns `text` in quotes, cut short, with control characters made visible."""
    shown = text[:_LONGEST_QUOTE] + ("..." if len(text) > _LONGEST_QUOTE else "")
    return "'" + "".join(["?" if c < " " or c == "\177" else c for c in shown.elems()]) + "'"

def _squash(text):
    text = "".join([c for c in text.lower().elems() if c in _KEY_CHARACTERS])
    for word in NOISE:
        text = text.replace(word, "")
    return text

def _distance(a, b):
    """Edits from `a` to `b`, where swapping neighbours is one edit."""
    rows = [list(range(len(b) + 1))]
    for i in range(len(a)):
        row = [i + 1]
        for j in range(len(b)):
            best = min(rows[i][j + 1] + 1, row[j] + 1, rows[i][j] + int(a[i] != b[j]))
            if i and j and a[i] == b[j - 1] and a[i - 1] == b[j]:
                best = min(best, rows[i - 1][j - 1] + 1)
            row.append(best)
        rows.append(row)
    return rows[-1][-1]

def _nearest(text, names, limit):
    scored = []
    for name in names:
        low = name.lower()
        edits = _distance(text, low) if abs(len(low) - len(text)) <= limit else limit + 1
        if edits <= limit:
            same = max([n for n in range(min(len(text), len(low)) + 1) if text[:n] == low[:n]])
            gap = abs(_ASCII.find(text[same]) - _ASCII.find(low[same])) if text[same:] and low[same:] else 0
            scored.append((edits, -same, gap, name))
    scored = sorted(scored)
    return [score[-1] for score in scored if score[0] == scored[0][0]]

def suggest(text, names):
    """Finds the names that lower-case `text` may stand for.

    Args:
      text: What was typed.
      names: What may be typed.

    Returns:
      `did you mean ...?`, or nothing.
    """
    stem = text.rstrip("x*?")
    kin = [name for name in names if name.lower().partition("-")[0] == text.partition("-")[0]]
    found = (
        [name for name in names if name.lower().startswith((stem + "-", stem + "x-"))] or
        _nearest(text, kin, _MOST_EDITS_IN_KIN) or
        _nearest(text, names, min(3, max(1, len(text) // 3))) or
        [name for name in names if len(text) > 3 and text in name.lower()]
    )
    return "did you mean %s?" % " or ".join(found[:_MOST_SUGGESTIONS]) if found else ""

def _is_well_formed(name):
    """Whether it is gfx, a major version from 6 to 19, a digit and a hexadecimal digit."""
    return (
        name[:-2] in ["gfx%d" % major for major in range(6, 20)] and
        name[-2].isdigit() and
        name[-1] in "0123456789abcdef"
    )

def _cause(text):
    parts = text.split("gfx")
    pieces = ["gfx" + (t if ":" in t[:-1] else t.rstrip(_JOINERS)) for t in parts[1:] if t]
    if len(pieces) > 1:
        return "lacks a separator; write " + ",".join(pieces)

    name = text.partition(":")[0]
    key = _squash(name)
    if key and key in HINTS:
        return HINTS[key]
    if text.endswith("-notfound"):
        return HINTS["notfound"]
    for prefix in ["sm", "compute"]:
        if key.startswith(prefix) and key[len(prefix):][:1].isdigit():
            return NVIDIA

    names = TABLE.families.keys() + TABLE.processors.keys()
    known = {name.lower(): name for name in names}
    if pieces and (parts[0] or not parts[1]) and pieces[0].partition(":")[0] in known:
        return "has text in front of the name; use " + known.get(pieces[0], pieces[0])
    for setting in SETTINGS:
        before = name.partition(setting[:4])[0]
        if before != name and before.rstrip(_JOINERS) in known:
            return "needs a colon and a sign: {0}:{1}+ or {0}:{1}-".format(before.rstrip(_JOINERS), setting)

    # Such a name may be a real GPU, on which the code of a similar name would not run.
    if _is_well_formed(name):
        return "is not in the table; see `amdgpu-targets list`, or add it with an amdgpu.gpu tag"
    if name.startswith("gfx"):
        name = name.replace("o", "0")
    names += [alias for p in TABLE.processors.values() for alias in p.aliases]
    return "is no GPU or family; " + (suggest(name, names) or "`amdgpu-targets list` shows them")

def diagnose(words):
    """Explains why `words[0]` is no selector.

    Args:
      words: That word and those after it, which may be the rest of a product name.

    Returns:
      The message.
    """
    word = words[0]
    if not [c for c in word.lower().elems() if c in _KEY_CHARACTERS[1:]]:
        return quote(word) + " is not a name; separate the names with commas"
    for count in range(min(len(words), _LONGEST_PRODUCT), 0, -1):
        phrase = " ".join(words[:count])
        key = _squash(phrase.rpartition("=")[2])
        if key in HINTS:
            return quote(phrase) + " " + HINTS[key]
    return quote(word) + " " + _cause(word.lower())

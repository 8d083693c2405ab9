"""Splits a list of names, as people type or paste it."""

import re
from collections.abc import Iterable

from .._errors import TargetError, quote

MAX_CHARACTERS = 100_000
MAX_ITEM = 200
# Quotes and square brackets count as separators. The last six come with text pasted from a web
# page or a document.
SEPARATORS = ",; \t\r\n\"'[]\u00a0\ufeff\u2018\u2019\u201c\u201d"


def split_list(texts: str | Iterable[str]) -> list[str]:
    """The items of a typed list, or of several."""
    text = texts if isinstance(texts, str) else ",".join(texts)
    if len(text) > MAX_CHARACTERS:
        raise TargetError(f"the list is longer than {MAX_CHARACTERS} characters; shorten it")
    text = text.strip(SEPARATORS)
    # Python prints a tuple or a set with these around it.
    if text[:1] + text[-1:] in ("()", "{}"):
        text = text[1:-1]
    items = re.findall(f"[^{re.escape(SEPARATORS)}]+", text)
    for item in items:
        if len(item) > MAX_ITEM:
            raise TargetError(f"{quote(item)} is too long for a name; separate names with commas")
    return items

"""Checks that values read from TOML have the form that the code expects.

A form is a type, a pattern for a string, a list of one form, a `Section` or an `Each`.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple


class Section(NamedTuple):
    """A table with fixed keys."""

    required: Mapping[str, Any]
    optional: Mapping[str, Any] = {}


class Each(NamedTuple):
    """A table whose keys are names, and whose values all have one form."""

    key: re.Pattern[str]
    value: Any


def fits(value: object, form: Any) -> bool:
    """Whether a value has a form that is no table."""
    if isinstance(form, list):
        return isinstance(value, list) and all(fits(item, form[0]) for item in value)
    if isinstance(form, type):
        return type(value) is form
    return isinstance(value, str) and bool(form.fullmatch(value))


def describe(form: Any) -> str:
    if isinstance(form, list):
        return f"a list, each item {describe(form[0])}"
    return f"of type {form.__name__}" if isinstance(form, type) else f"text like {form.pattern}"


def misfits(value: object, form: Any, path: str = "") -> Iterator[str]:
    """Each way in which a value differs from its form. `path` is its dotted key."""
    inside = f"{path}." if path else ""
    if not isinstance(form, Section | Each):
        if not fits(value, form):
            yield f"`{path}` is {value!r}, and must be {describe(form)}"
    elif not isinstance(value, dict):
        yield f"`{path}` is {value!r}, and must be a section, [{path}]"
    elif isinstance(form, Each):
        for key, item in value.items():
            if not fits(key, form.key):
                yield f"in `{inside}{key}`, the name must be {describe(form.key)}"
            yield from misfits(item, form.value, inside + key)
    else:
        known = {**form.required, **form.optional}
        for key, item in value.items():
            if key in known:
                yield from misfits(item, known[key], inside + key)
            else:
                yield f"unknown key `{inside}{key}`; there are {', '.join(known)}"
        yield from (f"`{inside}{key}` is missing" for key in form.required if key not in value)

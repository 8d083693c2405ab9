"""Reads the data files. `regen` checks them, so nothing here does."""

import os
import tomllib
from typing import Any

from .._errors import TargetError

_DATA = os.path.join(os.path.dirname(os.path.dirname(__file__)), "data")


def read_data(name: str) -> dict[str, Any]:
    try:
        with open(os.path.join(_DATA, name), encoding="utf-8-sig") as file:
            return tomllib.loads(file.read())
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TargetError(f"{name}: {error}") from None

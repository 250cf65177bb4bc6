"""The data of a config or a manifest."""

from __future__ import annotations

import tomllib
from typing import Any

from truename.text import jsonc


def loads(name: str, text: str) -> Any:
    """Return a file's data: TOML if its name says so, and else JSON with comments. Raises `ValueError`."""
    return tomllib.loads(text) if name.endswith(".toml") else jsonc.loads(text)

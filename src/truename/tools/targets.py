"""A TARGET as one string: NAME, PATH::NAME or PATH:LINE[:COL]."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

_POSITION = re.compile(r"(.+?):([0-9]{1,9})(?::([0-9]{1,9}))?:?", re.DOTALL)
# `shop/cart.py:Cart.total`, as entry points are written.
_AFTER_A_FILE = re.compile(r"(.+?\.\w+):([^:].*)")


def parse(text: str, existing: Callable[[str], str | None]) -> dict[str, Any]:
    """Return the tool arguments that a TARGET stands for.

    `existing` gives the path that a string names, or None if there is no such file or folder: the part
    before `::` is a path only if it exists, as `::` also joins the names of C++ and Rust.
    """
    head, separator, name = text.partition("::")
    if separator and head and (path := existing(head)) is not None:
        return {"file_path": path, "symbol_name": name}
    if (found := _POSITION.fullmatch(text)) and not separator:
        position = {"file_path": existing(found[1]) or found[1], "line": int(found[2])}
        return position | ({"character": int(found[3])} if found[3] else {})
    if (found := _AFTER_A_FILE.fullmatch(text)) and (path := existing(found[1])) is not None:
        return {"file_path": path, "symbol_name": found[2]}
    return {"symbol_name": text}

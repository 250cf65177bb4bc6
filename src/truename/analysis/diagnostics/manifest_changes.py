"""Whether a change of a manifest can alter what servers make of the sources."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from truename.analysis.diagnostics.versions import Sides
from truename.languages.spec import Language
from truename.text import tables
from truename.text.paths import name_of


def may_matter(language: Language, path: str, sides: Sides) -> bool:
    """Return whether a changed file is a manifest that differs in a key which a server may read."""
    unread = language.unread_keys.get(name_of(path))
    if not (unread and sides.old and sides.new):
        return language.is_manifest(path)
    try:
        old, new = (_without(tables.loads(path, one.text), unread) for one in (sides.old, sides.new))
        return bool(old != new)
    except (ValueError, RecursionError):
        return True


def _without(value: Any, unread: Collection[str], prefix: str = "") -> Any:
    """Return a value without some dotted keys. Tables become lists, as the order of `exports` counts."""
    if not isinstance(value, dict):
        return value
    read = ((key, inner) for key, inner in value.items() if prefix + key not in unread)
    pairs = ((key, _without(inner, unread, f"{prefix}{key}.")) for key, inner in read)
    # The table `tool` comes and goes with its only member.
    return [(key, inner) for key, inner in pairs if inner != [] or not value[key]]

"""The strings that Python code uses as the keys of a mapping."""

from __future__ import annotations

import re

from truename.languages.semantics.formats import KeyUse
from truename.syntax import readings
from truename.syntax.dialect import words
from truename.syntax.trail import Trail, field
from truename.text.document import Document

_ASKING = re.compile(r"\.(?:get|pop)\(\s*\Z")
_SEARCHING = re.compile(r" (?:not )?in \w[\w.]*(?![\w.(\[])")
# The nodes through which a value is converted, or given a default, on its way to a keyword or a target.
_CONVERTING = words("call argument_list boolean_operator conditional_expression parenthesized_expression")
_REACH = 40


def use_at(document: Document, offset: int) -> KeyUse | None:
    """Return how the string whose text starts at an offset is used as a key, if it is."""
    trail, text = readings.trail_at(document, offset), document.text
    if trail.type(1) != "string":
        return None
    start, end = trail[1].byte_range
    if trail.type(2) == "pair" and trail.fills(1, "key"):
        return KeyUse(True, (end, trail[2].end_byte))
    if trail.type(2) == "subscript" and trail.fills(1, "subscript"):
        is_assigned = trail.type(3) == "assignment" and trail.fills(2, "left")
        return KeyUse(True, (trail[2].end_byte, trail[3].end_byte)) if is_assigned else _read(trail, 2)
    if trail.type(3) == "call" and _ASKING.search(text, max(0, start - _REACH), start):
        return _read(trail, 3)
    return KeyUse(False) if trail.type(2) == "comparison_operator" and _SEARCHING.match(text, end) else None


def _read(trail: Trail, level: int) -> KeyUse:
    """Return the use of a key whose value is the node at a level."""
    taker = trail[trail.climb(level, _CONVERTING) + 1]
    target = field(taker, "name" if taker.type == "keyword_argument" else "left")
    is_taken = target and taker.type in ("keyword_argument", "assignment")
    return KeyUse(False, target.byte_range) if target and is_taken else KeyUse(False)

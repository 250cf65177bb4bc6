"""The other members that code uses on an object, and that the object must therefore have."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from truename.analysis.symbols import places
from truename.languages.semantics.inference import Argument, Inference, Member, Name, Value
from truename.languages.semantics.uses import Uses
from truename.syntax import readings
from truename.syntax.trail import Trail
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

_EXIT = re.compile(r"\b(?:return|continue|break|raise|throw)\b")


class Witness(NamedTuple):
    word: str
    offset: int
    # It runs on the same object whenever the site in question does.
    is_certain: bool


def of(document: Document, member: Member) -> list[Witness]:
    """Return one use of each other member on the variable, or the field, that holds a member. Blocks."""
    inference, text, path = Inference.of(document.kind), document.text, _path_of(member.holder)
    if not path or member.offset < 0:
        return []
    trail = readings.trail_at(document, member.offset)
    function = next((node for node in trail.nodes if node.type in inference.functions), None)
    if function is None:
        return []
    start, end = function.byte_range
    local = inference.local_values(document, member.holder) if isinstance(member.holder, Name) else None
    given = local.values if local else ()
    is_tested = re.search(inference.type_test.replace("NAME", re.escape(path)), text[start:end])
    access = re.compile(rf"(?<![\w.$]){re.escape(path)}\.(\w+)")
    found: dict[str, Witness] = {}
    for use in access.finditer(text, start, end):
        trail.seek(*use.span(1))
        if inference.holder(text, trail) is None or inference.bound(text, trail, 1) is not None:
            continue
        branch = _branch(trail, inference) or function
        is_certain = (
            not (is_tested or len(given) > 1)
            and branch.start_byte <= member.offset < branch.end_byte
            and not _EXIT.search(text, text.rfind("\n", 0, member.offset) + 1, use.start())
        )
        if is_certain or use[1] not in found:
            found[use[1]] = Witness(use[1], use.start(1), is_certain)
    if any(isinstance(value, Argument) for value in given):
        for use in (use for span in _peers(document, member.offset) for use in access.finditer(text, *span)):
            found.setdefault(use[1], Witness(use[1], use.start(1), is_certain=False))
    return [witness for word, witness in found.items() if word != member.word]


def _branch(trail: Trail, inference: Inference) -> Node | None:
    """Return the smallest node around the trail's end that may be skipped while the code around it runs."""
    choosing = inference.choosing | inference.functions
    levels = (level for level in range(len(trail.nodes)) if trail.type(level + 1) in choosing)
    return next((trail[level] for level in levels if not trail.fills(level, "condition")), None)


def _peers(document: Document, offset: int) -> Iterator[tuple[int, int]]:
    """Yield the spans of the functions that get the same kind of arguments as the one around an offset.

    They are the methods of its name in its file, and the functions that one of its decorators registers too.
    """
    function, marks = places.enclosing_callable(document, offset), Uses.of(document.kind).marks
    for other in places.declarations(document) if function else ():
        assert function
        is_namesake = other.kind == "method" and other.name == function.name
        if other is not function and (is_namesake or {*marks(other)} & {*marks(function)}):
            yield other.signature[1], other.end


def _path_of(value: Value) -> str:
    """Return the text of a variable or of a chain of members, such as `self.cart`, or else ""."""
    if isinstance(value, Member):
        return f"{holder}.{value.word}" if (holder := _path_of(value.holder)) else ""
    return value.word if isinstance(value, Name) else ""

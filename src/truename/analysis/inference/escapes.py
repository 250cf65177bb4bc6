"""Whether a collection escapes: code that inference does not follow gets hold of it, and may add to it.

Its functions block.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from itertools import islice

from truename.analysis.inference.objects import Objects
from truename.analysis.symbols import name_lookup
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference, Name
from truename.syntax import readings, textual
from truename.syntax.trail import Trail
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.workspace.call import Call

_ESCAPES = CacheKey[bool]()
# A name that more files hold is taken to escape in one of them.
_MOST_FILES = 20


def from_local(document: Document, name: Name) -> bool:
    """Return whether the collection in a local variable or a parameter escapes, other than by a return."""
    inference, text = Inference.of(document.kind), document.text
    nodes = readings.trail_at(document, name.offset).nodes
    start, end = next(node for node in nodes if node.type in inference.functions).byte_range
    return not all(
        trail.type(1) in inference.returning
        or inference.only_reads(text, trail, 0)
        or _is_followed(document, trail)
        for trail in _uses(document, name.word, start, end)
        if inference.holder(text, trail) is None
    )


def from_global(call: Call, variable: Place) -> bool:
    """Return whether the collection in a module's variable escapes, or another file adds to it."""

    def escapes_in(document: Document) -> bool:
        inference, text = Inference.of(document.kind), document.text
        for trail in _uses(document, variable.name, 0, len(text)):
            level = int(inference.holder(text, trail) is not None)
            is_followed = document.path == variable.path and not level and _is_followed(document, trail)
            if not (is_followed or inference.only_reads(text, trail, level)):
                return True
        return False

    def search() -> bool:
        documents = _holding(call, variable.name, variable.document.kind.family)
        return documents is None or any(map(escapes_in, documents))

    return not call.snapshot.is_project(variable.path) or call.cache.compute(_ESCAPES, search, variable)


def from_member(call: Call, word: str, family: str) -> bool:
    """Return whether the collection in any member of this name escapes."""

    def escapes_in(document: Document) -> bool:
        inference, text = Inference.of(document.kind), document.text
        followed = {write.offset for write in inference.writes(document, word)}
        return not all(
            (trail[0].start_byte in followed and not inference.is_chained(trail, 1))
            or inference.only_reads(text, trail, 1)
            for trail in _uses(document, word, 0, len(text))
            if inference.holder(text, trail)
        )

    def search() -> bool:
        documents = _holding(call, word, family)
        return documents is None or any(map(escapes_in, documents))

    return call.cache.compute(_ESCAPES, search, word, family)


def _is_followed(document: Document, trail: Trail) -> bool:
    """Return whether the variable at a trail's end is given a value there that no other name gets."""
    inference = Inference.of(document.kind)
    return bool(inference.bound(document.text, trail, 0)) and not inference.is_chained(trail, 0)


def _holding(call: Call, word: str, family: str) -> list[Document] | None:
    """Return the files of a family of languages that hold a word, or None if they are too many."""
    documents = [*islice(name_lookup.documents_holding(call, word, family), _MOST_FILES + 1)]
    return documents if len(documents) <= _MOST_FILES else None


def _uses(document: Document, word: str, start: int, end: int) -> Iterator[Trail]:
    """Yield the way to each identifier that spells a word between two offsets."""
    for offset in textual.whole_words(document.text[start:end], word):
        trail = readings.trail_at(document, start + offset)
        if "identifier" in trail.type(0):
            yield trail


async def unless_it_does(held: Objects, is_escaping: Callable[[], bool]) -> Objects:
    """Return what a variable holds, with no claim to know all the elements of a collection that escapes."""
    return held.escaped() if held.may_grow and await asyncio.to_thread(is_escaping) else held

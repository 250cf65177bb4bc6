"""Keeping a server's answers about positions across edits that no other file can notice.

An audit of a common method asks about hundreds of positions. Most edits stay inside the bodies of functions,
and then each of those positions means what it meant before.
"""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Mapping
from functools import partial

from truename import syntax
from truename.analysis.diagnostics import known_faults
from truename.analysis.diagnostics.inferred_types import Inference, outermost_function
from truename.analysis.diagnostics.versions import line_map
from truename.analysis.symbols import resolve
from truename.analysis.symbols.places import Place
from truename.analysis.symbols.subject import Subject
from truename.errors import InputError, ServerError, Stale
from truename.languages.semantics.checks import Checks
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.workspace.call import Call
from truename.workspace.files.snapshot import Snapshot
from truename.workspace.files.word_index import whole_word
from truename.workspace.servers.session import Spot

# It is kept in the cache of the layout, so the two snapshots differ only in the text of source files.
_LAST_ASKED = CacheKey[Snapshot]()
# Past this many files, reading their edits takes as long as asking again.
_MOST_FILES = 10


async def from_last_question(call: Call, member: Subject) -> None:
    """Take over what a member's server has said since the last such call, if no edit can have changed it."""
    snapshot, document = call.snapshot, member.place.document
    earlier = snapshot.layout_cache.get(_LAST_ASKED)
    if earlier and earlier.generation >= snapshot.generation:
        return
    snapshot.layout_cache.put(_LAST_ASKED, snapshot)
    changes = earlier and snapshot.changes_since(earlier.generation)
    if not (earlier and changes and len(changes.files) <= _MOST_FILES):
        return
    if Checks.of(document.kind).reaches_out_of_a_body is None:
        return
    try:
        edits = {path: (earlier.document(path), call.document(path)) for path in changes.files}
        session = await call.server(document.path)
    except (InputError, ServerError, Stale):  # The old text has left memory, or there is no server.
        return
    inference = Inference(written_results={document.kind.language})
    bodies = await asyncio.to_thread(lambda: [_edited_bodies(inference, *one) for one in edits.values()])
    if None in bodies:
        return
    if Checks.of(document.kind).inference_fault and await known_faults.infers_results(call, document):
        return
    texts = [text for some in bodies for text in some or ()]
    untouched = [place.key for place in member.places if not _may_be_used_in(texts, place)]
    resolve.carry_over(call, session, earlier, edits, partial(_moved, edits), untouched)


def _may_be_used_in(texts: Iterable[str], member: Place) -> bool:
    """Return whether some code spells a member's name, or could use it without doing so."""
    is_implicit = member.kind == "constructor" or member.declaration is None or member.declaration.implicit
    return is_implicit or any(map(whole_word(member.name).search, texts))


def _moved(edits: Mapping[str, tuple[Document, Document]], spot: Spot) -> Spot | None:
    """Return where a span of an edited file is now, or None if its line has changed."""
    if spot.path not in edits:  # It is another name of an edited file.
        return None
    old, new = edits[spot.path]
    line = old.line_of(spot.start)
    if (now := line_map(old, new).forward(line)) is None or old.line_of(spot.end) != line:
        return None
    shift = new.line_span(now)[0] - old.line_span(line)[0]
    return Spot(spot.path, spot.start + shift, spot.end + shift)


def _edited_bodies(inference: Inference, old: Document, new: Document) -> list[str] | None:
    """Return the old and new texts of the edited functions, or None if the edits can show outside. Blocks."""
    reaches_out = Checks.of(new.kind).reaches_out_of_a_body
    if reaches_out is None or new.kind.host or syntax.has_errors(old) or syntax.has_errors(new):
        return None
    functions = []
    for each in line_map(old, new).differences:
        for document, first, last in (old, *each[:2]), (new, *each[2:]):
            if first == last:
                continue
            start, end = document.line_span(first + 1)[0], document.line_span(last)[1]
            function = outermost_function(document, start)
            if not (function and inference.hides(document, start, end)):
                return None
            if reaches_out.search(document.text, function.start, function.end):
                return None
            functions.append(document.text[function.start : function.end])
    # A line that is indented anew may have left its class for a function's body.
    return functions if _names(old) == _names(new) else None


def _names(document: Document) -> list[str]:
    return [one.qualified for one in syntax.declarations(document) if not one.local]

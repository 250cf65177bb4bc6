"""Outlining files while nothing is asked. Parsing is most of our own time for a first question about one."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable
from itertools import islice

from truename import syntax
from truename.analysis.symbols import resolve
from truename.analysis.symbols.inheritance import Lineage, extended_words
from truename.errors import InputError, Stale
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.workspace.call import Call
from truename.workspace.files.snapshot import Snapshot

# Some 150,000 lines, whose texts and outlines take 25 MB.
_BUDGET_BYTES = 6_000_000
# A call that comes meanwhile shares the processor with the file in hand.
_LARGEST_BYTES = 200_000
_FILES_TRIED = 20
_READ = CacheKey[bool]()
_BUILT_INS_READ = CacheKey[bool]()


def read(snapshot: Snapshot, near: str, wanted: Callable[[], bool]) -> None:
    """Outline the files of one file's language, the nearest first, for as long as is wanted. Blocks."""
    snapshot.speed_up_search(wanted)
    if near not in snapshot.files or not syntax.supports(snapshot.kind(near)):
        return
    folders = [near[: at + 1] for at, character in enumerate(near) if character == "/"]
    language, left = snapshot.files[near].language, _BUDGET_BYTES
    if snapshot.cache.get(_READ, language, *folders):
        return
    for path in sorted(
        snapshot.by_language.get(language, ()), key=lambda path: -sum(map(path.startswith, folders))
    ):
        if not wanted():
            return
        if left < 0:
            break
        if (size := snapshot.files[path].size) <= _LARGEST_BYTES:
            left -= size
            with contextlib.suppress(InputError, Stale):
                syntax.read_ahead(document := snapshot.document(path))
                Uses.of(document.kind).computed_lookups(document)
                extended_words(snapshot, path)
    snapshot.cache.put(_READ, True, language, *folders)


def lacks_built_ins(snapshot: Snapshot, near: str) -> bool:
    """Return whether `read_built_ins` has work to do for a file's language."""
    word = Symbols.of(snapshot.kind(near)).common_type if near in snapshot.files else ""
    return bool(word) and not snapshot.layout_cache.get(_BUILT_INS_READ, word)


async def read_built_ins(call: Call, near: str) -> None:
    """Outline the files of a language's built-in types, if its server runs and can say where they are."""
    word = Symbols.of(call.kind(near)).common_type
    if not (lacks_built_ins(call.snapshot, near) and call.pool.runs(call, near)):
        return

    def first_use() -> tuple[Document, int] | None:
        documents = (
            call.document(p) for p in call.snapshot.containing(word) if call.kind(p) == call.kind(near)
        )
        sites = ((d, site) for d in islice(documents, _FILES_TRIED) for site in syntax.sites(d, word))
        return next(((d, s.offset) for d, s in sites if s.role in ("use", "call") and not s.receiver), None)

    if use := await asyncio.to_thread(first_use):
        await resolve.each(await resolve.definitions(call, *use), Lineage(call).ancestors)
    call.snapshot.layout_cache.put(_BUILT_INS_READ, True, word)

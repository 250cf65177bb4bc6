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
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.workspace.call import Call
from truename.workspace.files.snapshot import Snapshot

# Some 150,000 lines, whose texts and outlines take 25 MB.
_BUDGET_BYTES = 6_000_000
# A call that comes meanwhile shares the processor with the file in hand.
_LARGEST_BYTES = 200_000
_FILES_TRIED = 20
_BUILT_INS_READ = CacheKey[bool]()


def read(snapshot: Snapshot, near: str, wanted: Callable[[], bool]) -> None:
    """Outline the files of one file's language, the nearest first, for as long as is wanted. Blocks."""
    snapshot.speed_up_search(wanted)
    if near not in snapshot.files or not syntax.supports(snapshot.kind(near)):
        return
    folders = [near[: at + 1] for at, character in enumerate(near) if character == "/"]
    paths = snapshot.by_language.get(snapshot.files[near].language, ())
    left = _BUDGET_BYTES
    for path in sorted(paths, key=lambda path: -sum(map(path.startswith, folders))):
        if left < 0 or not wanted():
            return
        if (size := snapshot.files[path].size) <= _LARGEST_BYTES:
            left -= size
            with contextlib.suppress(InputError, Stale):
                syntax.read_ahead(snapshot.document(path))
                extended_words(snapshot, path)


async def read_built_ins(call: Call, near: str) -> None:
    """Outline the files of a language's built-in types, if its server runs and can say where they are."""
    word = Symbols.of(call.kind(near)).common_type
    if not word or call.snapshot.layout_cache.get(_BUILT_INS_READ, word) or not call.pool.runs(call, near):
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

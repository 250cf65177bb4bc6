"""The references that the server itself lists, checked against the text."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Sequence
from dataclasses import replace

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Use
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Key, Place
from truename.errors import InputError, Stale, Unavailable
from truename.syntax import Site
from truename.syntax.spelling import conventions
from truename.workspace.call import Call
from truename.workspace.files.contents import stamp_at
from truename.workspace.files.word_index import whole_word
from truename.workspace.servers.session import Session, Spot


async def find(found: Findings) -> list[Use]:
    """Return the server's own references, and record them as listed."""
    subject, main = found.subject, found.main
    starts = [Use(place.document, Site(place.name, place.offset, "declaration")) for place in subject.places]
    if subject.use and (main.is_module or not found.call.snapshot.is_project(main.path)):
        starts = [Use(*subject.use)]
    with found.surviving():
        try:
            found.listed = await _listed(found.call, subject.places, starts)
        except Unavailable as error:
            found.no_server = error
    return list(found.listed.values())


async def _listed(call: Call, own: Sequence[Place], starts: Sequence[Use]) -> dict[Key, Use]:
    """Return the project's sites among the server's references from each start. Raises `ServerError`.

    A range that spells no name shows a server whose picture is not the disk's. Its file is sent again, once.
    """
    found: dict[Key, Use] = {}
    for document, site in starts:
        session = await call.server(document.path)
        if (document.path, site.offset) in found or not session.offers("references"):
            continue
        for last_try in (False, True):
            spots = await resolve.spots(call, document, site.offset, "references", again=last_try)
            uses, mismatched = await asyncio.to_thread(_checked, call, own[0], spots)
            if not mismatched:
                break
            if last_try:
                names = ", ".join(mismatched[:3])
                call.gap("stale", f"The server's positions do not match the text of {names}; restart it.")
            else:
                await _resend(call, session, mismatched)
        found |= uses
    return found


def _checked(call: Call, place: Place, spots: list[Spot]) -> tuple[dict[Key, Use], list[str]]:
    uses: dict[Key, Use] = {}
    mismatched: dict[str, None] = {}
    # An operator or a module is used by text that is no name at all.
    nameless = place.is_module or bool(place.declaration and place.declaration.implicit)
    for spot in spots:
        path = call.snapshot.real(spot.path)
        if spot.start < 0 or not call.snapshot.is_project(path):
            continue
        try:
            document = call.document(path)
        except InputError:
            continue  # The note on files that were not searched names it.
        text = document.text
        spot = replace(spot, start=place.symbols.after_sigil(text, spot.start))
        # Markup writes `itemCount` as `item-count`.
        if (
            document.kind.host
            and (written := text[spot.start : spot.end]) in conventions(place.name)
            and written != place.name
        ):
            uses[path, spot.start] = Use(document, Site(written, spot.start, "use"))
            continue
        word = places.word_at(document, spot.start)
        if word == place.name and (site := places.site_at(document, spot.start, word)):
            uses[path, spot.start] = Use(document, site)
            continue
        named = whole_word(place.name).search(
            text, spot.start, max(spot.end, spot.start + len(place.name)) + 1
        )
        whole = (
            bool(word) and spot.end >= spot.start + len(word) and not places.word_at(document, spot.start - 1)
        )
        whole = whole or (bool(word) and spot.start == 0)
        if named or whole:
            offset = named.start() if named else spot.start
            word = place.name if named else word
            uses[path, offset] = Use(
                document, places.site_at(document, offset, word) or Site(word, offset, "use")
            )
            continue
        if nameless or place.kind == "constructor":
            uses[path, spot.start] = Use(document, Site("", spot.start, "use" if place.is_module else "call"))
        elif document.encoding.codec == "utf-8":
            # In any other encoding the server has misread the file, and the audit asks about it itself.
            mismatched[path] = None
    return uses, list(mismatched)


async def _resend(call: Call, session: Session, paths: list[str]) -> None:
    for path in paths:
        if stamp_at(os.path.join(call.root, path)) != call.snapshot.files[path].stamp:
            raise Stale(path)
        await session.outline(call.document(path))

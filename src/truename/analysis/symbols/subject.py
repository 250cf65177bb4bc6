"""A symbol as the set of its declarations, found from a name or from one identifier."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from truename.analysis.symbols import name_lookup, places, resolve, server_outline
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.name_lookup import Name
from truename.analysis.symbols.places import Place
from truename.errors import ServerError, Unavailable
from truename.languages.semantics.editing import Editing
from truename.model import Symbol, count
from truename.syntax import CALLABLE_KINDS, TYPE_KINDS, Declaration, Site
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.text.paths import folder_of, folders_above, is_under, join
from truename.workspace.call import Call

_UNSEARCHED = CacheKey[dict[str, str]]()


@dataclass(frozen=True, slots=True)
class Subject:
    """A symbol: its declarations, the main one first."""

    places: tuple[Place, ...]
    # The use that led here, if the target was no declaration. A server knows that file for sure.
    use: tuple[Document, Site] | None = None

    @property
    def place(self) -> Place:
        return self.places[0]

    @property
    def name(self) -> str:
        return self.place.name

    @property
    def document(self) -> Document:
        return self.place.document

    @property
    def declaration(self) -> Declaration | None:
        return self.place.declaration

    @property
    def symbol(self) -> Symbol:
        return places.symbol_of(self.place)

    @property
    def asked_at(self) -> tuple[Document, int]:
        return (self.use[0], self.use[1].offset) if self.use else (self.document, self.place.offset)


async def by_name(call: Call, name: Name, under: str) -> list[list[Place]]:
    """Return the symbols of a name that are declared in a file or below a folder."""
    if under and call.snapshot.exists(under):
        paths = [call.snapshot.real(under)]
        call.document(paths[0])
    else:
        paths = await asyncio.to_thread(_files_for, call, name, under)
    await server_outline.outlines(call, paths)
    return await asyncio.to_thread(
        lambda: name_lookup.best(call, name, name_lookup.declared(call, paths, name.word))
    )


def _files_for(call: Call, name: Name, under: str) -> list[str]:
    note_unsearched(call, name.word, under, only_sources=True)
    return [path for path in name_lookup.files_for(call, name) if is_under(path, under)]


def note_unsearched(call: Call, word: str, under: str = "", *, only_sources: bool = False) -> None:
    """Name the files that could hold a word and were not searched. Blocks."""
    skipped = call.snapshot.cache.compute(
        _UNSEARCHED, lambda: call.snapshot.unsearched(word, only_sources=only_sources), word, only_sources
    )
    reasons = [why for path, why in sorted(skipped.items()) if is_under(path, under)]
    if reasons:
        more = f" So for {count(len(reasons) - 3, 'more path')}." if len(reasons) > 3 else ""
        call.gap("skipped_file", f"Not searched: {' '.join(reasons[:3])}{more} `exclude` silences this.")


def note_no_server(call: Call, error: Unavailable) -> None:
    call.gap("no_server", f"From syntax alone. {error.message}")


def note_if_serverless(call: Call, path: str) -> None:
    """Record a gap if a file has no server, as nothing could then confirm an answer from its syntax."""
    if error := call.pool.lacks(call, path):
        note_no_server(call, error)


async def subjects_at(call: Call, document: Document, site: Site) -> list[Subject]:
    """Return the symbols that one identifier can mean."""
    here = Place.at(document, site.offset)
    if here.declaration and here.kind != "impl":
        return [await completed(call, [here])]
    try:
        found = await resolve.definitions(call, document, site.offset)
    except Unavailable as error:
        note_no_server(call, error)
        return await _guessed(call, document, site)
    # `{ total }` in a pattern binds a variable too, whatever it is taken from.
    if not found and (
        site.role == "binding" or Editing.of(document.kind).is_shorthand_pattern(document, site.offset)
    ):
        found = [here]
    await server_outline.outlines(
        call, {place.path for place in found if call.snapshot.is_project(place.path)}
    )
    found = [Place.at(place.document, place.offset) for place in found if not resolve.is_dead_end(place)]
    # `Cart()` leads to the class and to its constructor; `total()` to a local and to what it holds.
    found = [place for place in found if place.name == site.word] or found
    found = [place for place in found if place.kind in TYPE_KINDS] or found
    if found and all(place.kind == "constructor" and place.name != site.word for place in found):
        found = [owner for owner in await resolve.each(found, Lineage(call).owner) if owner] or found
    declared = [place for place in found if place.declaration]
    groups = name_lookup.grouped(declared) if declared or not found else [found]
    return [Subject((await completed(call, group)).places, (document, site)) for group in groups]


async def _guessed(call: Call, document: Document, site: Site) -> list[Subject]:
    """Return a guess with no server: a local of the function, else this file's declaration, else any."""
    around = places.enclosing_callable(document, site.offset)
    if around and not site.receiver:
        for other in places.sites(document, site.word):
            if other.role == "binding" and around.start <= other.offset <= site.offset:
                return [Subject((Place(document, other.offset, None),), (document, site))]
    groups = await by_name(call, Name((), site.word), "")
    owner = Name(tuple(site.receiver.replace("::", ".").split(".")[-1:]), site.word)
    for likelier in (
        lambda place: bool(site.receiver) and owner.fit(place) > 0,
        lambda place: place.is_member == bool(site.receiver),
        lambda place: place.path == document.path,
    ):
        groups = [group for group in groups if any(map(likelier, group))] or groups
    return [Subject(tuple(group), (document, site)) for group in groups]


async def completed(call: Call, group: Sequence[Place]) -> Subject:
    """Return a symbol with all its declarations: a stub, a setter, a prototype, another platform's body."""
    first = group[0]
    symbols = first.symbols
    if first.declaration is None:
        return Subject(tuple(group))
    if symbols.overloads and (first.kind in CALLABLE_KINDS or first.is_prototype):
        return Subject(tuple(await _linked(call, group)))

    def siblings() -> list[Place]:
        near = (
            first.path[: first.path.rfind("/") + 1]
            if symbols.unit == "folder"
            else symbols.stem(first.path) + "."
        )
        beside = call.snapshot.starting_with(first.document.kind.language, near)
        others = [path for path in beside if path != first.path]
        holding = call.snapshot.containing(first.name) if others else []
        paths = [
            first.path,
            *(path for path in others if path in holding and folder_of(path) == folder_of(first.path)),
        ]
        found = dict.fromkeys((*group, *name_lookup.declared(call, paths, first.name)))
        if first.declaration and first.declaration.local:
            return [p for p in found if p.declaration and p.declaration.parent is first.declaration.parent]
        return next((others for others in name_lookup.grouped(found) if first in others), list(group))

    return Subject(tuple(await asyncio.to_thread(lambda: _with_published_type(call, siblings()))))


def _with_published_type(call: Call, group: list[Place]) -> list[Place]:
    """Return a symbol's declarations, with those in its package's hand-written file of types. Blocks."""
    first, symbols, snapshot = group[0], group[0].symbols, call.snapshot
    manifests = (join(folder, symbols.stub_manifest) for folder in folders_above(first.path))
    manifest = next((one for one in manifests if one in snapshot.files), "") if symbols.stub_manifest else ""
    written = manifest and symbols.published_stub(call.document(manifest).text)
    stub = join(folder_of(manifest), written) if written else ""
    holding = snapshot.containing(first.name) if stub and snapshot.is_project(stub) else []
    if (
        stub not in holding
        or not (first.declaration and snapshot.is_project(first.path))
        or first.declaration.local
    ):
        return group
    near = (path for path in holding if is_under(path, folder_of(manifest)))
    alike = [one for one in name_lookup.declared(call, near, first.name) if one.qualified == first.qualified]
    bodies = {one.path for one in alike if not symbols.is_stub(one.path)}
    tied = [one for one in alike if one.path == stub or one.path in bodies]
    return (
        sorted({*group, *tied}, key=lambda one: (one.path == stub, one.key))
        if len(bodies) == 1 and first in tied
        else group
    )


async def _linked(call: Call, group: Sequence[Place]) -> list[Place]:
    """Return a function with the prototype or body that the server links to it, and its twins."""
    first = group[0]
    try:
        is_linked = first.symbols.unit == "project"
        found = await resolve.definitions(call, first.document, first.offset) if is_linked else []
    except ServerError:
        found = []  # The feature that needs the server reports it.
    twins = (
        one
        for one in name_lookup.declared(call, [first.path], first.name)
        if name_lookup.are_twins(one, first)
    )
    linked = dict.fromkeys((*group, *(one for one in (*found, *twins) if one.qualified == first.qualified)))
    return sorted(linked, key=lambda place: place.is_prototype)

"""What a name at a position means, by the server's word. Each position is asked once per generation."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Collection, Hashable, Iterable
from dataclasses import replace
from typing import TypeVar

from truename import syntax
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Key, Place
from truename.errors import InputError, ServerError
from truename.languages.semantics.symbols import Symbols
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.workspace.call import Call
from truename.workspace.files.snapshot import Snapshot
from truename.workspace.files.word_index import whole_word
from truename.workspace.servers.session import Lookup, Session, Spot

T = TypeVar("T")
R = TypeVar("R")
_Spots = dict[tuple[Lookup, str, int, Hashable], list[Spot]]
_SPOTS = CacheKey[_Spots]()
_HOVERS = CacheKey[dict[tuple[str, int], str]]()
_PLACES = CacheKey[list[Place]]()
# The files whose outlines are most likely at hand, so that reading them needs no thread.
_PARSED = CacheKey[set[str]]()
# The answers to which code anywhere can add.
_LISTS = ("references", "implementation")
_AT_ONCE = 32
_KEPT = 20_000


async def spots(
    call: Call, document: Document, offset: int, what: Lookup = "definition", *, again: bool = False
) -> list[Spot]:
    """Return the server's answer about a position, which is kept. Raises `ServerError`."""
    session = await call.server(document.path)
    kept = _kept_spots(call.snapshot, session)
    # By its text too if it is a dependency's, which can change within a generation.
    version = document.path in call.snapshot.files or hash(document.text)
    key = (what, document.path, offset, version)
    if again or key not in kept:
        found = await session.look_up(what, document, offset)
        # What the server said that it lacks must be said again to the next caller.
        if not call.whole:
            return found
        if len(kept) >= _KEPT:
            kept.clear()
        kept[key] = found
    return kept[key]


def _kept_spots(snapshot: Snapshot, session: Session) -> _Spots:
    return snapshot.cache.compute(_SPOTS, dict, session.key, repr(session.scope.stamp))


def carry_over(
    call: Call,
    session: Session,
    earlier: Snapshot,
    edited: Collection[str],
    move: Callable[[Spot], Spot | None],
    untouched: Collection[Key],
) -> None:
    """Keep the definitions and hovers of an earlier generation, but for those asked in an edited file.

    The caller has shown that the edits change what no name means. `move` says where a span is now, if it can.
    The symbols at the `untouched` positions have gained and lost no use, so their lists are kept too.
    """
    kept, before = _kept_spots(call.snapshot, session), _kept_spots(earlier, session)
    paths = {spot.path for found in before.values() for spot in found}
    shifted = {path for path in paths if call.snapshot.real(path) in edited or path in edited}
    for key, found in before.items():
        if key[1] not in edited and (key[0] not in _LISTS or key[1:3] in untouched):
            moved = [move(spot) if spot.path in shifted else spot for spot in found]
            if all(moved):
                kept.setdefault(key, [*filter(None, moved)])
    hovers = earlier.cache.compute(_HOVERS, dict, session.key)
    unedited = {key: head for key, head in hovers.items() if key[0] not in edited}
    call.snapshot.cache.compute(_HOVERS, dict, session.key).update(unedited)


async def definitions(
    call: Call, document: Document, offset: int, what: Lookup = "definition"
) -> list[Place]:
    """Return the readable places that a position leads to. Raises `ServerError`."""
    reached, word = await spots(call, document, offset, what), places.word_at(document, offset)
    # Hundreds of sites may lead to the same few definitions.
    if (found := call.cache.get(_PLACES, word, *reached)) is None:
        found = call.cache.put(_PLACES, await places_of(call, reached, word), word, *reached)
    return [*dict.fromkeys(map(_outer_name, found))] if document.text.endswith(".", 0, offset) else [*found]


def _outer_name(place: Place) -> Place:
    """Return the member for the second name in `Cart.prototype.total = function total() {}`."""
    around = None if place.declaration else places.enclosing(place.document, place.offset)
    named = (
        around
        and around.name == place.name
        and place.document.text.startswith("(", place.offset + len(place.name))
    )
    return (
        Place.of(place.document, around) if around and named and place.offset < around.signature[1] else place
    )


async def hover_head(call: Call, document: Document, offset: int) -> str:
    """Return the first line of the hover at a position that is no code fence. Raises `ServerError`."""
    session = await call.server(document.path)
    kept = call.snapshot.cache.compute(_HOVERS, dict, session.key)
    if (document.path, offset) not in kept:
        contents = await session.hover(document, offset)
        text = str((contents.get("value") if isinstance(contents, dict) else contents) or "")
        lines = (line for line in text.split("\n") if line and not line.startswith("```"))
        kept[document.path, offset] = next(lines, "")[:1000]
    return kept[document.path, offset]


async def places_of(call: Call, found: list[Spot], word: str = "") -> list[Place]:
    def convert() -> list[Place]:
        return list(dict.fromkeys(place for spot in found if (place := _place(call, spot, word))))

    parsed = call.snapshot.layout_cache.compute(_PARSED, set)
    paths = {spot.path for spot in found}
    if paths <= parsed:
        return convert()
    converted = await asyncio.to_thread(convert)
    parsed |= paths
    return converted


def _place(call: Call, spot: Spot, word: str) -> Place | None:
    if spot.start < 0:
        return None
    try:
        document = call.document(call.snapshot.real(spot.path))
    except InputError:
        return None
    spot = replace(spot, start=Symbols.of(document.kind).after_sigil(document.text, spot.start))
    if _is_generated(document, spot):
        declared = (one for one in syntax.outline(document) if one.name == word)
        return next((Place.of(document, one) for one in declared), Place(document, 0, None))
    place = Place.at(document, spot.start)
    # A module's place is the start of its file, where a variable may be declared too.
    if spot.start == 0 and place.declaration and place.name != word == place.module_name:
        return Place(document, 0, None)
    whole_file = spot.start == 0 and spot.end >= len(document.text.rstrip())
    if place.declaration or whole_file or spot.end - spot.start <= len(places.word_at(document, spot.start)):
        return place
    # The range is a whole declaration, or a qualified name: find the name in it.
    inside = [d for d in places.declarations(document) if spot.start <= d.offset < spot.end]
    # A range that only holds others, as `export default { data() {} }` does, is none of them.
    whole = next((d for d in inside[:1] if "{" not in document.text[spot.start : d.start]), None)
    if named := next((d for d in inside if d.name == word), whole):
        return Place.of(document, named)
    name = whole_word(word).search(document.text, spot.start, spot.end) if word else None
    return Place.at(document, name.start()) if name else place


def _is_generated(document: Document, spot: Spot) -> bool:
    """Return whether a spot is where a server puts the code that it generates for a component."""
    code = syntax.embedded(document)
    is_at_a_start = spot.start == 1 or document.text.startswith("<script", spot.start - 1)
    return bool(code and is_at_a_start and not code.holds(spot.start))


def is_dead_end(place: Place) -> bool:
    """Return whether a definition is only the import or the attribute itself: the server got no further."""
    if place.declaration or not syntax.supports(place.document.kind):
        return False
    site = places.site_at(place.document, place.offset)
    return site is not None and place.offset > 0 and (site.role == "import" or bool(site.receiver))


async def each(items: Iterable[T], work: Callable[[T], Awaitable[R]]) -> list[R]:
    """Work on several items at a time, in order. The first error ends the rest, and is raised.

    An error that came meanwhile and calls for more than a note, such as a stale snapshot, goes first.
    """
    numbered = list(enumerate(items))
    results: dict[int, R] = {}
    pending = iter(numbered)

    async def worker() -> None:
        for number, item in pending:
            results[number] = await work(item)

    if len(numbered) <= 1:
        await worker()
    else:
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(_AT_ONCE, len(numbered))):
                    group.create_task(worker())
        except ExceptionGroup as errors:
            raise min(errors.exceptions, key=lambda error: isinstance(error, ServerError)) from None
    return [results[number] for number, _ in numbered]

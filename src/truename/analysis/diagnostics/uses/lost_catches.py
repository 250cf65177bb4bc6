"""The handlers that no longer catch an exception, as it has lost a base or a function raises another one."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from truename.analysis.audit.run import audit
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.overlaid_call import overlaid
from truename.analysis.diagnostics.uses.broken_declarations import Checked
from truename.analysis.diagnostics.uses.changed_declarations import ChangedDeclaration, raised_by
from truename.analysis.diagnostics.uses.use_sites import is_edited, reported_among
from truename.analysis.symbols import name_lookup, places, resolve
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place
from truename.analysis.symbols.subject import Subject
from truename.languages.semantics.checks import Checks
from truename.syntax import TYPE_KINDS
from truename.workspace.call import Call

_EXCEPTION = re.compile(r"Exception|Error|Throwable")
# How many calls up an exception is followed, and through how many functions at each level.
_DEPTH = 3
_MOST_FUNCTIONS = 30
# In characters.
_REACH = 200


async def find(call: Call, checked: Checked, changed: Sequence[ChangedDeclaration]) -> list[Hit]:
    """Return the untouched handlers that miss what some classes or functions give. Raises `ServerError`."""
    async with overlaid(call, checked.change.before) as earlier:
        olds = [await _in(earlier, one.old) for one in changed]
        lines = [await _line_of(earlier, old) if old.kind in TYPE_KINDS else [] for old in olds]
        raised = [await _raised(earlier, old) for old in olds]
    hits: list[Hit] = []
    async with overlaid(call, checked.change.after) as later:
        for one, line, had in zip(changed, lines, raised, strict=True):
            assert one.new
            new = await _in(later, one.new)
            hits += await (_of_class(later, new, line) if line else _of_function(later, checked, new, had))
    reported = await asyncio.to_thread(reported_among, hits, checked.added)
    left = (hit for hit in hits if checked.within(hit.document.path) and hit.key not in reported)
    return [replace(hit, reason="uncaught") for hit in left if not is_edited(checked.change, hit)]


async def _of_class(call: Call, kind: Place, had: list[Place]) -> list[Hit]:
    """Return the handlers of those among a class's old ancestors that it has lost, if it was an exception."""
    if not any(_EXCEPTION.fullmatch(base.name) for base in had):
        return []
    has = {base.name for base in await _line_of(call, kind)}
    lost = [base for base in had if base.name not in has]
    # The project's own base is often caught far away, around all that the program does.
    own = {base.name for base in lost if call.snapshot.is_project(base.path)}
    anywhere = await asyncio.to_thread(_handlers, call, kind, own, has)
    return anywhere + await _above(call, kind, {base.name for base in lost} - own, has)


async def _of_function(call: Call, checked: Checked, function: Place, had: dict[str, set[str]]) -> list[Hit]:
    """Return the handlers, in a function's callers, of what it had raised and no longer does."""
    raised = await _raised(call, function)
    gone = [name for name in had if name not in raised and not _is_moved(checked, name)]
    fresh = {name for one, line in raised.items() if one not in had for name in line}
    has = {name for line in raised.values() for name in line}
    # With nothing in its place, a handler of a base has other exceptions to catch.
    lost = {name for one in gone for name in (had[one] if fresh else [one])} - has
    return await _above(call, function, lost, fresh)


async def _in(call: Call, place: Place) -> Place:
    """Return a place in the documents of an overlay, which has its own."""
    return Place.at(await asyncio.to_thread(call.document, place.path), place.offset)


async def _line_of(call: Call, kind: Place) -> list[Place]:
    return [kind, *await Lineage(call).ancestors(kind)]


async def _raised(call: Call, function: Place) -> dict[str, set[str]]:
    """Return for each class that a function raises the names by which it can be caught."""
    found = {}
    for name, offset in raised_by(function).items():
        kinds = await resolve.definitions(call, function.document, offset)
        lines = [await _line_of(call, kind) for kind in kinds if kind.kind in TYPE_KINDS]
        found[name] = {name, *(base.name for line in lines for base in line)}
    return found


def _is_moved(checked: Checked, name: str) -> bool:
    """Return whether the changed files raise a class as often as before, as when a helper is split off."""
    before, after = (
        sum(Checks.of(one.kind).raising.findall(one.text).count(name) for one in side if one)
        for side in zip(*checked.change.pairs(), strict=True)
    )
    return after >= before


async def _above(call: Call, start: Place, lost: Collection[str], caught: Collection[str]) -> list[Hit]:
    """Return the handlers of some classes in the functions that use a symbol, and in those that call them."""
    waiting: dict[Place, list[Hit]] = {}
    for hit in await asyncio.to_thread(_handlers, call, start, lost, caught):
        waiting.setdefault(_function_around(hit), []).append(hit)
    found: list[Hit] = []
    level, seen = [start], {start}
    for _ in range(_DEPTH + (start.kind in TYPE_KINDS)):
        what = f"functions were searched for handlers that no longer fit {start.name}."
        asked = call.capped(level, _MOST_FUNCTIONS, what) if waiting else []
        usages = [(await audit(call, Subject((place,)))).for_a_question() for place in asked]
        uses = (hit for usage in usages for hit in usage.hits if hit.site.role in ("call", "use"))
        level = []
        for caller in dict.fromkeys(map(_function_around, uses)):
            if caller in waiting:
                found += waiting.pop(caller)
            elif caller.declaration and caller not in seen:
                level.append(caller)
            seen.add(caller)
    return found


def _handlers(call: Call, start: Place, lost: Collection[str], caught: Collection[str]) -> list[Hit]:
    """Return the handlers of the lost classes, unless their function also names one that is right. Blocks."""
    family = start.document.kind.family
    documents = {d.path: d for name in lost for d in name_lookup.documents_holding(call, name, family)}

    def catching(path: str, names: Collection[str]) -> Iterator[Hit]:
        document, pattern = documents[path], Checks.of(documents[path].kind).before_a_caught_type
        sites = (
            site for name in sorted(names) for site in places.sites(document, name) if site.role == "use"
        )
        starts = ((site, max(0, site.offset - _REACH)) for site in sites)
        return (Hit(document, site) for site, at in starts if pattern.search(document.text, at, site.offset))

    found: list[Hit] = []
    for path in documents:
        # To catch everything is a last resort, and seldom does what the handler before it did.
        ready = {*map(_function_around, catching(path, [n for n in caught if not _EXCEPTION.fullmatch(n)]))}
        found += (hit for hit in catching(path, lost) if _function_around(hit) not in ready)
    return found


def _function_around(hit: Hit) -> Place:
    """Return the function that holds a site, or else its module."""
    function = places.enclosing_callable(hit.document, hit.site.offset)
    return Place.of(hit.document, function) if function else Place(hit.document, 0, None)

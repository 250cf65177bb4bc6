"""Follows objects forwards through the project's variables, fields, arguments and results, outside its tests.

What it finds may happen. It proves no absence, except where it reports that it has lost nothing.
"""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import compress

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Use
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Key, Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.uses import Uses
from truename.syntax import destinations, spelling
from truename.syntax.destinations import ELEMENT, Destination, Library, Path
from truename.text.document import Document

# Only the sites that pass a value on count. Most others take some member of it.
_MOST_VALUES = 1000
# An edit is stopped by a search that is cut short, so it searches further.
_MOST_FOR_AN_EDIT = 3000

_Ending = Callable[[Document, int], bool]


@dataclass
class Flow:
    # The sites that have an object, each with the path to it.
    values: dict[Key, Path] = field(default_factory=dict)
    # The variables, parameters and functions that hold or return one, each with the path to it.
    holders: dict[Key, Path] = field(default_factory=dict)
    # The variables that have one, where they are called.
    calls: list[Use] = field(default_factory=list)
    # The callees that are given one, and into which it could not be followed.
    takers: list[Use] = field(default_factory=list)
    # The first site from which one may go to code that was not seen.
    lost: Use | None = None
    # Somewhere code takes a member of one, or tests it, and does not pass it on.
    is_looked_into: bool = False
    # No server failed before all had been followed.
    is_finished: bool = False


async def follow(
    found: Findings,
    made: Iterable[Use],
    *,
    typed: Iterable[Use] = (),
    path: Path = (),
    ends_at: _Ending | None = None,
) -> Flow:
    """Return where the objects go that some literals or calls make, or whose type some annotations name.

    `path` leads from what is made to the object. `ends_at` tells the callees, and the functions that return
    one, at which an object is used up.
    """
    library = Formats.of(found.main.document.kind).library
    if library is None:
        return Flow()
    follower = _Follower(found, library, ends_at)
    with found.surviving():
        await follower.run([(use, path) for use in made], typed)
        follower.flow.is_finished = True
    return follower.flow


class _Follower:
    """Its plain methods block."""

    def __init__(self, found: Findings, library: Library, ends_at: _Ending | None) -> None:
        self.flow = Flow()
        self._ends_at = ends_at
        self._formats, self._library = Formats.of(found.main.document.kind), library
        self._found = found
        self._pending: deque[tuple[Use, Path]] = deque()

    async def run(self, made: list[tuple[Use, Path]], typed: Iterable[Use]) -> None:
        for use, path in made:
            self._add([use], path)
        for document, site in typed:
            if goal := await asyncio.to_thread(destinations.annotated, document, site.offset, self._library):
                await self._hold(document, goal)
        passed, most = 0, _MOST_FOR_AN_EDIT if self._found.mode == "full" else _MOST_VALUES
        while self._pending and passed < most:
            value, goals = await asyncio.to_thread(self._next_passed_on)
            passed += bool(goals)
            for goal in goals:
                if not await self._reach(value, goal):
                    self.flow.lost = self.flow.lost or value
        if self._pending:
            self.flow.lost = self.flow.lost or self._pending[0][0]
            what = f"sites were followed for {self._found.main.name}; others may make data of its name."
            self._found.call.capped([*self.flow.values], most, what)

    def _next_passed_on(self) -> tuple[Use, list[Destination]]:
        """Take pending sites until the value goes on from one. Return the last, with its destinations."""
        while True:
            value, path = self._pending.popleft()
            where = value.document, value.site.offset, path
            goals = destinations.of(*where, self._library, self._formats.conversions)
            self.flow.is_looked_into |= not goals
            if goals or not self._pending:
                return value, goals

    def _add(self, uses: list[Use], path: Path) -> bool:
        """Note that some sites have the object. Return whether there are any."""
        self._pending += ((use, path) for use in uses if use.key not in self.flow.values)
        self.flow.values |= {use.key: path for use in uses if use.key not in self.flow.values}
        return bool(uses)

    async def _reach(self, value: Use, goal: Destination) -> bool:
        """Follow a value to one of its destinations. Return whether all that becomes of it there is seen."""
        if goal.kind == "argument" and self._ends_at and self._ends_at(value.document, goal.name):
            return True
        if goal.kind not in ("argument", "callback"):
            return goal.kind != "unknown" and await self._hold(value.document, goal)
        call, document = self._found.call, value.document
        site = await asyncio.to_thread(places.site_at, document, goal.name)
        if site is None:
            return False
        callee = Use(document, site)
        if goal.kind == "argument" and f"{site.receiver}.{site.word}" in self._library.pairing_functions:
            self._add([callee], (ELEMENT, "1", *goal.path))
        if goal.kind == "argument" and await asyncio.to_thread(self._passes_through, callee, goal.path):
            return True
        reached = await resolve.definitions(call, document, site.offset) if self._found.can_ask else []
        targets = [one for one in reached if not resolve.is_dead_end(one)]
        own = [one for one in targets if call.snapshot.is_project(one.path)]
        given = None if goal.kind == "callback" else value
        parameter = await asyncio.to_thread(_parameter, own[-1], callee, given) if own else None
        if parameter is not None:
            taken = Destination("variable", parameter, goal.path)
            await self._hold(own[-1].document, taken)
            return True
        if goal.kind == "callback":
            return False
        collection = await asyncio.to_thread(_collection, self._library, callee, goal.path)
        if collection and await self._hold(document, collection):
            return True
        self.flow.takers.append(callee)
        plain = Uses.of(document.kind).plain_modules
        return bool(targets) and not own and not (plain and plain.search(targets[0].path))

    def _passes_through(self, callee: Use, path: Path) -> bool:
        """Follow a value to the result of a function that gives its argument's fields again, if it is one."""
        document, site = callee
        formats, name = self._formats, ".".join(filter(None, (site.receiver, site.word)))
        first = places.word_at(document, site.offset + len(site.word) + 1) if name == "map" else site.word
        is_one = first in formats.conversions or formats.gives_back_its_argument(name)
        return is_one and self._add([callee], path)

    async def _hold(self, document: Document, goal: Destination) -> bool:
        """Follow a value to the reads of a variable or the calls of a function. Return whether there are any.

        What the project never takes, or a function that it hands on, is there for other code.
        """
        if self._found.main.name in goal.without:
            return True
        self.flow.holders.setdefault((document.path, goal.name), goal.path)
        site = await asyncio.to_thread(places.site_at, document, goal.name)
        if site is None:
            return False
        name = Use(document, site)
        search = self._reads if goal.kind == "variable" else self._named_like
        uses = [use for use in await asyncio.to_thread(search, name) if use.site.role in ("use", "call")]
        uses = list(compress(uses, await resolve.each(uses, partial(self._may_mean, name))))
        if goal.kind == "variable":
            self.flow.calls += (use for use in uses if use.site.role == "call" and not goal.path)
            return self._add([use for use in uses if use.site.role == "use"], goal.path)
        is_called = self._add([use for use in uses if use.site.role == "call"], goal.path)
        handed = [use for use in uses if use.site.role == "use"]
        for use in handed:
            await asyncio.to_thread(self._add_results, use, goal.path)
        is_used_up = self._ends_at is not None and self._ends_at(document, goal.name)
        return (is_called or is_used_up) and not handed

    def _add_results(self, function: Use, path: Path) -> None:
        """Follow a function's results out of a call such as `rows.map(function)`."""
        document, library = function.document, self._library
        offset = destinations.caller_back(document, function.site.offset)
        method = None if offset is None else places.site_at(document, offset)
        if method and method.word in library.mapping | library.chaining:
            self._add([Use(document, method)], (ELEMENT, *path) if method.word in library.mapping else path)

    async def _may_mean(self, name: Use, use: Use) -> bool:
        """Return False for a member, or a name of another file, that is known to be a namesake."""
        is_local = use.document == name.document and not use.site.receiver
        if is_local or use.site.receiver == name.site.receiver != "" or not self._found.can_ask:
            return True
        reached = await resolve.definitions(self._found.call, use.document, use.site.offset)
        targets = [one for one in reached if not resolve.is_dead_end(one)]
        if targets:
            return any(one.key == name.key or one.is_abstract for one in targets)
        libraries = Libraries(self._found.call, use.document.path)
        return not await asyncio.to_thread(libraries.provides, use.site.receiver.partition(".")[0])

    def _reads(self, target: Use) -> list[Use]:
        """Return the reads of a variable, or of a field of the object that assigns it."""
        document, site = target
        place = Place.at(document, site.offset)
        is_a_field = place.is_member or site.receiver in place.symbols.self_names
        if site.receiver and not is_a_field:
            return []
        if not is_a_field and (scope := destinations.scope_around(document, site.offset)):
            uses = [
                Use(document, s) for s in places.sites(document, site.word) if scope[0] <= s.offset < scope[1]
            ]
        else:
            uses = self._named_like(target)
        reads = (use for use in uses if not use.site.write)
        if is_a_field:
            return [use for use in reads if use.site.receiver and use.document == document]
        return [use for use in reads if not use.site.receiver or use.document != document]

    def _named_like(self, name: Use) -> list[Use]:
        """Return the sites of a name in its own file, and in those that name its module or its class."""
        call, place = self._found.call, Place.at(name.document, name.site.offset)
        owners = {place.module_name, *(place.declaration.scope[:1] if place.declaration else ())}
        knowing = {path for word in owners for path in call.snapshot.containing(word)}
        paths = (one for one in text_sites.files_outside_tests(call, place, name.site.word) if one in knowing)
        return text_sites.code_sites(call, dict.fromkeys((place.path, *paths)), name.site.word)


def _collection(library: Library, method: Use, path: Path) -> Destination | None:
    """Return the variable or the field of its file into which a method puts its argument, if any. Blocks."""
    document, site = method
    word = spelling.last_name(site.receiver) if site.word in library.adding | library.merging else ""
    earlier = (one for one in places.sites(document, word) if one.offset < site.offset) if word else ()
    made = [one for one in earlier if one.role in ("binding", "declaration") or one.write]
    within = path if site.word in library.merging else (ELEMENT, *path)
    return Destination("variable", made[-1].offset, within) if made else None


def _parameter(function: Place, callee: Use, argument: Use | None) -> int | None:
    """Return the offset of the parameter, of a function or a constructor, that takes a value. Blocks.

    With no `argument` the function is called back, and gets the value first.
    """
    document, declared = function.document, function.declaration
    if declared and declared.kind == "class":
        declared = next((one for one in declared.children if one.kind == "constructor"), None)
    listed = declared and Signatures.of(document.kind).parameters(document, declared)
    if not (listed and listed.has_body):
        return None
    names = [one.name for one in listed.parameters if one.has_position]
    name = _name_for(argument, callee, names) if argument else "".join(names[:1])
    sites = places.sites(document, name) if name.isidentifier() else ()
    return next((site.offset for site in sites if listed.span[0] <= site.offset <= listed.span[1]), None)


def _name_for(argument: Use, callee: Use, positional: list[str]) -> str:
    """Return the name of the parameter that an argument fills, or "" if that is not known. Blocks."""
    given = Signatures.of(callee.document.kind).arguments(*callee)
    if not given or any(one.spread for one in given.arguments):
        return ""
    for position, one in enumerate(given.arguments[given.skipped :]):
        if one.span[0] <= argument.site.offset < one.span[1]:
            return one.keyword or "".join(positional[position : position + 1])
    return ""

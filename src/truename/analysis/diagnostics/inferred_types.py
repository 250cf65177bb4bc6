"""Which edited functions give the rest of the project the same types as before."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from truename import syntax
from truename.analysis.diagnostics import known_faults
from truename.analysis.diagnostics.overlaid_call import overlaid
from truename.analysis.diagnostics.versions import Change, Texts, line_map
from truename.analysis.symbols import resolve
from truename.analysis.symbols.places import Key, Place
from truename.errors import ServerError
from truename.languages.semantics.checks import Checks
from truename.languages.semantics.symbols import Symbols
from truename.syntax import CALLABLE_KINDS, Declaration
from truename.text.document import Document
from truename.workspace.call import Call

# Past this many, asking about each takes as long as checking what depends on them.
_MOST_FUNCTIONS = 40


@dataclass
class Inference:
    """What is known about the types that bodies decide."""

    # The languages whose server never infers a function's result from its body.
    written_results: set[str] = field(default_factory=set)
    # For edited functions, by path and qualified name: the names to which their bodies give other types.
    retyped: dict[tuple[str, str], set[str]] = field(default_factory=dict)

    def hides(self, document: Document, start: int, end: int, *, edited: bool = False) -> bool:
        """Return whether a span lies in a function's body, and no other file can see a type from there.

        `edited`: the question is about the change's own edit of that span.
        """
        function = outermost_function(document, start)
        if (
            function is None
            or function.kind == "macro"
            or not function.signature[1] < start <= end <= function.end
        ):
            return False
        if edited and self.retyped.get((document.path, function.qualified)) == set():
            return True
        return not self.open_types(document, function)

    def decided_by(self, function: Place) -> set[str]:
        """Return the names of `open_types`."""
        found = self.open_types(function.document, function.declaration) if function.declaration else ()
        return {name for name, _ in found}

    def open_types(self, document: Document, function: Declaration) -> list[tuple[str, int]]:
        """Return the names, with their offsets, whose types a function's body may decide for other files."""
        checks, found = Checks.of(document.kind), []
        if document.kind.language not in self.written_results and checks.infers_result(document, function):
            found.append((function.name, function.offset))
        receivers = "|".join(Symbols.of(document.kind).self_names)
        if not (checks.infers_fields and receivers):
            return found
        # Parsing is slow, so it only confirms what looks like the target of an assignment.
        target = re.compile(rf"\b(?:{receivers})\.(#?\w+)(?=\s*(?:[,:)\]]|\W{{0,2}}=(?!=)))")
        for name in target.finditer(document.text, function.signature[1], function.end):
            sites = syntax.identifiers(document, *name.span(1))
            found += ((site.word, site.offset) for site in sites if site.write or site.role == "declaration")
        return found


def outermost_function(document: Document, offset: int) -> Declaration | None:
    """Return the function around an offset that is in no other function."""
    function, around = None, syntax.enclosing(document, offset)
    while around is not None:
        function = around if around.kind in CALLABLE_KINDS else function
        around = around.parent
    return function


async def compare(call: Call, change: Change) -> Inference:
    """Return what the servers show of the types that the edited bodies decide, before and after."""
    inference = Inference()
    edited = [(old, new) for old, new in change.pairs() if old and new and old.path == new.path]
    for language, sample in {new.kind.language: new for _, new in edited if new.kind.language}.items():
        if not await known_faults.infers_results(call, sample):
            inference.written_results.add(language)
    pairs = await asyncio.to_thread(
        lambda: [pair for each in edited for pair in _open_pairs(inference, *each)]
    )
    if not pairs or len(pairs) > _MOST_FUNCTIONS:
        return inference
    try:
        before = await _types(call, inference, change.before, [old for old, _ in pairs])
        after = await _types(call, inference, change.after, [new for _, new in pairs])
    except ServerError:
        return inference
    for old, new in pairs:
        was, now = before[old.key], after[new.key]
        if was is not None and now is not None:
            inference.retyped[new.path, new.qualified] = {name for name, _ in was ^ now}
    return inference


def _open_pairs(inference: Inference, old: Document, new: Document) -> Iterator[tuple[Place, Place]]:
    """Yield both versions of each edited function whose body decides a type."""
    if not new.kind.language or not Checks.of(new.kind).shows_whole_type(""):
        return
    names: set[str] = set()
    for each in line_map(old, new).differences:
        for document, lines in (old, range(*each[:2])), (new, range(*each[2:])):
            functions = (outermost_function(document, document.line_span(line + 1)[1] - 1) for line in lines)
            names.update(function.qualified for function in functions if function)
    for name in sorted(names):
        olds, news = (
            [Place.of(d, one) for one in syntax.declarations(d) if one.qualified == name] for d in (old, new)
        )
        if len(olds) != 1 or len(news) != 1:
            continue
        if inference.decided_by(olds[0]) or inference.decided_by(news[0]):
            yield olds[0], news[0]


async def _types(
    call: Call, inference: Inference, texts: Texts, functions: Sequence[Place]
) -> dict[Key, set[tuple[str, str]] | None]:
    """Return the names and hovers of the types that each function decides. None where one is not shown."""
    async with overlaid(call, texts) as seen:

        async def shown(function: Place) -> set[tuple[str, str]] | None:
            document, session = function.document, await seen.server(function.path)
            assert function.declaration
            found = set()
            for name, offset in await asyncio.to_thread(inference.open_types, document, function.declaration):
                hover = await session.hover(document, offset)
                text = json.dumps(hover)
                if not hover or not Checks.of(document.kind).shows_whole_type(text):
                    return None
                found.add((name, text))
            return found

        return dict(zip((one.key for one in functions), await resolve.each(functions, shown), strict=True))

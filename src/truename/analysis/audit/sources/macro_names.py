"""The macros that make a string of a symbol's name, or paste that name together from pieces."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from functools import cache, partial

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import name_lookup
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.syntax import Declaration, Site, spelling, textual
from truename.text.document import Document
from truename.workspace.call import Call

# What stands before a whole argument of a call: the name that is called, and the earlier arguments.
_CALL_BEFORE = re.compile(r"(\w+) ?\(((?:(?:[^(),;]|\([^()]*\))*,)*)\s*\Z")
_ARGUMENT_END = re.compile(r"\s*[,)]")
_REACH = 400


async def find(found: Findings) -> list[Hit]:
    """Return the macros that quote or paste the name. It needs the verdicts on the other sites."""
    main = found.main
    if not (main.symbols.preprocessed and main.declaration and found.call.snapshot.is_project(main.path)):
        return []
    return await asyncio.to_thread(lambda: [*_quoting(found), *_pasting(found.call, main)])


def _quoting(found: Findings) -> Iterator[Hit]:
    """Yield the calls of macros that get the symbol, and keep its name as data."""
    formats, macros_named = Formats.of(found.main.document.kind), cache(partial(_macros, found.call))
    for hit in found.verdicts.values():
        given = None if hit.reason else _call_around(hit.document.text, hit.site.offset, hit.site.word)
        if given is None:
            continue
        macros, position = macros_named(given[1]), re.sub(r"\([^()]*\)", "", given[2]).count(",")
        is_known = not macros and formats.keying_macro and formats.keying_macro.fullmatch(given[1])
        if is_known or any(formats.quotes_argument(*macro, position) for macro in macros):
            yield Hit(hit.document, Site("", given.start(), "string"), reason="computed")


def _macros(call: Call, name: str) -> list[tuple[Document, Declaration]]:
    """Return the project's macros of a name. Only the files that define one are parsed."""
    defining = re.compile(rf"\bdefine\s+{name}\b")
    paths = set(call.snapshot.containing(name)).intersection(call.snapshot.containing("define"))
    declared = name_lookup.declared(call, (p for p in paths if defining.search(call.document(p).text)), name)
    return [(one.document, one.declaration) for one in declared if one.declaration and one.kind == "macro"]


def _pasting(call: Call, main: Place) -> Iterator[Hit]:
    """Yield the pastes that give the name, such as `do_##name`, if some call supplies the missing piece."""
    formats = Formats.of(main.document.kind)
    for affix in spelling.affixes(main.name):
        for document in map(call.document, text_sites.files_of_family(call, main, affix)):
            for paste in formats.pastes(document):
                if (piece := paste.hole(main.name)) and _is_an_argument(call, piece):
                    yield Hit(document, Site("", paste.offset, "string"), reason="computed")


def _is_an_argument(call: Call, word: str) -> bool:
    """Return whether any file gives a word to a call, as a table that is included for its macros may."""
    texts = (call.document(path).text for path in call.snapshot.mentioning(word))
    return any(_call_around(text, at, word) for text in texts for at in textual.whole_words(text, word))


def _call_around(text: str, offset: int, word: str) -> re.Match[str] | None:
    """Return the start of the call that has a word as one whole argument, if there is such a call."""
    if not _ARGUMENT_END.match(text, offset + len(word)):
        return None
    calls = (
        _CALL_BEFORE.match(text, at, offset) for at, _ in textual.words_in(text, offset - _REACH, offset)
    )
    return next(filter(None, calls), None)

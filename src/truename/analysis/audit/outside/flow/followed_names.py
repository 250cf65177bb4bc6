"""The project's code that takes the name of a function, a class or an enum's member which it is handed."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from dataclasses import replace

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import takers
from truename.analysis.audit.outside.flow import value_flow
from truename.analysis.audit.outside.flow.value_flow import Flow
from truename.analysis.audit.usage import HiddenCaller, Use
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.uses import Uses
from truename.syntax import arguments
from truename.text.document import Document

# What precedes a value that only fills a message, and what follows one.
_BEFORE_A_MESSAGE = re.compile(
    r"(?:(?i:\b(?:\w*(?:error|exception|logger)|raise [\w.]+|print|warn\w*|(?:_?log\w*|console)\.\w+))\("
    r"""|\.format\(|["'] % \(?)(?:[^()]|\([^()]*\))*\Z"""
)
_AFTER_A_MESSAGE = re.compile(r"""(?:![rs])?\}[^\n]*["'`]| [+.] ["']""")
_SPREAD_LITERAL = re.compile(r"\b(\w+)(?:: [^=\n]+)? = (?:\{|dict\()[\s\S]*\*\*\1\b")
_REACH = 400


async def of_class(found: Findings) -> HiddenCaller | None:
    """Return why a class's name may become data, as code takes it from the class or from an object of it."""
    formats = Formats.of(found.main.document.kind)
    named = await asyncio.to_thread(takers.naming, found, found.main)
    classes = await value_flow.follow(found, (use for use in named if use.site.role == "use"))
    if caller := await of_value(found, classes, formats.name_member):
        return caller
    objects = await value_flow.follow(found, (use for use in named if use.site.role == "call"))

    def readings() -> Iterator[tuple[Document, int, int]]:
        whole = {key for key, path in objects.values.items() if not path}
        for document in map(found.call.document, sorted({path for path, _ in whole})):
            for one in formats.type_names(document):
                if (document.path, one.start(one.lastindex or 0)) in whole:
                    yield document, *one.span()

    return await asyncio.to_thread(_first_outside_a_message, readings()) or await _of_caught(found)


async def _of_caught(found: Findings) -> HiddenCaller | None:
    """Return why the name of an exception's class may become data, where it is caught among others."""
    main, formats = found.main, Formats.of(found.main.document.kind)
    types = [main.name]
    with found.surviving():
        types += (base.name for base in (await found.lineage.ancestors(main) if found.can_ask else ()))

    def readings() -> Iterator[tuple[Document, int, int]]:
        for document in text_sites.program_documents(found.call, main) if types[1:] else ():
            names = (
                one for one in formats.type_names(document) if formats.reports_caught(document, one, types)
            )
            yield from ((document, *one.span()) for one in names)

    return await asyncio.to_thread(_first_outside_a_message, readings())


async def of_enum_member(found: Findings) -> HiddenCaller | None:
    """Return why the name of an enum's member may become data, or be chosen by data."""
    main, formats = found.main, Formats.of(found.main.document.kind)
    enum = main.declaration and main.declaration.parent
    named = await asyncio.to_thread(takers.naming, found, Place.of(main.document, enum)) if enum else []
    enums = await value_flow.follow(found, named)

    def lookups() -> Iterator[tuple[Document, int, int]]:
        for document, start, end in _whole_values(found, enums):
            word = re.escape(document.text[start:end])
            if lookup := re.compile(formats.enum_lookup.replace("OWNER", word)).match(document.text, start):
                yield document, start, lookup.end()

    if formats.enum_lookup and (caller := await asyncio.to_thread(_first_outside_a_message, lookups())):
        return caller
    members = await value_flow.follow(found, named if formats.enum_name else (), path=(main.name,))
    return await of_value(found, members, formats.enum_name)


def of_function(function: Place) -> HiddenCaller | None:
    """Return why a function's name may become data, as its own body takes it. Blocks."""
    document, declared = function.document, function.declaration
    pattern = Formats.of(document.kind).own_name
    taken = pattern.finditer(document.text, declared.start, declared.end) if pattern and declared else ()
    return _first_outside_a_message((document, *one.span()) for one in taken)


async def of_value(found: Findings, flow: Flow, member: str) -> HiddenCaller | None:
    """Return why a value's name may become data, if code takes the member that holds the name from it."""
    taking = re.compile(rf"(?:\(\))?\.{member}\b")
    readings = (
        (document, start, taken.end())
        for document, start, end in _whole_values(found, flow)
        if (taken := taking.match(document.text, end))
    )
    return await asyncio.to_thread(_first_outside_a_message, readings) if member else None


async def filling(found: Findings, kind: Place) -> Use | None:
    """Return a call that fills an object from a mapping, and has its class as a value: `cls(**data)`."""
    named = await asyncio.to_thread(takers.naming, found, kind)
    flow = await value_flow.follow(found, (use for use in named if use.site.role == "use"))
    filled = (
        use
        for use in flow.calls
        if Formats.of(use.document.kind).takes_data(*use) and not _spells_its_keys(use)
    )
    call = await asyncio.to_thread(next, filled, None)
    return call and Use(call.document, replace(call.site, word=kind.name))


def _spells_its_keys(call: Use) -> bool:
    """Return whether a call spreads a variable that its function has made from a literal. Blocks."""
    document, site = call
    function = places.enclosing_callable(document, site.offset)
    _, end = arguments.span_after(document, site.offset + len(site.word))
    return bool(_SPREAD_LITERAL.search(document.text, function.start if function else 0, end))


def _whole_values(found: Findings, flow: Flow) -> Iterator[tuple[Document, int, int]]:
    """Yield the spans of the names that stand for the followed value itself. Blocks."""
    for path, offset in (key for key, within in flow.values.items() if not within):
        document = found.call.document(path)
        yield document, offset, offset + len(places.word_at(document, offset))


def is_only_shown(document: Document, start: int, end: int) -> bool:
    """Return whether the value in a span only fills a message, or the description of an object. Blocks."""
    text, function = document.text, places.enclosing_callable(document, start)
    is_described = function is not None and function.name in Uses.of(document.kind).describing_methods
    is_a_message = _BEFORE_A_MESSAGE.search(text, max(0, start - _REACH), start)
    return bool(is_described or is_a_message or _AFTER_A_MESSAGE.match(text, end))


def _first_outside_a_message(readings: Iterator[tuple[Document, int, int]]) -> HiddenCaller | None:
    """Return the first of some readings of a name that does more than show it, as a reason. Blocks."""
    for document, start, end in readings:
        if not is_only_shown(document, start, end):
            where = f"{document.path}:{document.line_of(start)}"
            return HiddenCaller(f"It reaches {where}, where its name meets data.", ("rename",))
    return None

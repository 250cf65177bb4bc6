"""The entries of a table whose names are data, as code lists them or looks one up by a computed name.

A table is a literal, an enum, a namespace, or a class whose members are read from the class itself.
"""

from __future__ import annotations

import asyncio
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import takers
from truename.analysis.audit.outside.flow import followed_names, value_flow
from truename.analysis.audit.outside.flow.value_flow import Flow
from truename.analysis.audit.usage import CALLED, HiddenCaller, Use
from truename.analysis.symbols import module_uses, places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import destinations
from truename.text.document import Document


async def of_entry(found: Findings) -> HiddenCaller | None:
    """Return why an entry's name may become data or be chosen by data, even if code also reads it by name."""
    main, formats = found.main, Formats.of(found.main.document.kind)
    if formats.library is None or found.mode != "full":
        return None
    tables, name = await asyncio.to_thread(_tables, found)
    flow = await value_flow.follow(found, tables)

    def readings() -> Iterator[str]:
        for document, start, end in _spans(found, flow):
            # Under another name it is mostly a helper's argument, whose callers spell the keys.
            key = formats.computed_key(document, start, end) if document.text[start:end] == name else ""
            is_chosen = key and not _is_always_a_constant(found, document, start, key)
            if is_chosen or (formats.lists_table(document, start, end) and not _is_reported(document, start)):
                yield f"{document.path}:{document.line_of(start)}"

    where = await asyncio.to_thread(next, readings(), "")
    message = f"{where} lists the names in its table, or looks one up, and data may hold {main.name}."
    return HiddenCaller(message, ("rename",)) if where else None


async def of_top_level(found: Findings) -> HiddenCaller | None:
    """Return why a module's name may become data, or its value be used, as code lists the whole module."""
    call, main = found.call, found.main
    formats, uses = Formats.of(main.document.kind), Uses.of(main.document.kind)
    is_open = main.declaration and uses.modules_are_values and uses.is_public(main.document, main.declaration)
    if not (is_open and formats.library and found.mode == "full"):
        return None
    holders = (await module_uses.of(call, main.path)).holders

    def listings() -> Iterator[HiddenCaller]:
        program = (one for one in holders if not Testing.of(call.kind(one[0])).is_test_code(one[0]))
        for document, word in ((call.document(path), word) for path, word in program):
            for site in (site for site in places.sites(document, word) if site.role == "use"):
                span = site.offset, site.offset + len(word)
                if formats.lists_table(document, *span) and not _is_reported(document, site.offset):
                    where = Use(document, site).where
                    yield HiddenCaller(
                        f"{where} lists the names of {main.path}, and data may hold {main.name}.", CALLED
                    )

    return await asyncio.to_thread(next, listings(), None)


def _spans(found: Findings, flow: Flow) -> Iterator[tuple[Document, int, int]]:
    """Yield the spans of the names that stand for a table, also as the member of another object. Blocks."""
    for (path, offset), keys in flow.values.items():
        document = found.call.document(path)
        names = (places.word_at(document, offset), *keys)
        if document.text.startswith(written := ".".join(names), offset):
            end = offset + len(written)
            yield document, end - len(names[-1]), end


def _is_always_a_constant(found: Findings, document: Document, offset: int, key: str) -> bool:
    """Return whether a key is a parameter for which every call in the program passes a constant. Blocks."""
    function, signatures = places.enclosing_callable(document, offset), Signatures.of(document.kind)
    listed = function and function.kind == "function" and signatures.parameters(document, function)
    if not (function and listed):
        return False
    position = next((at for at, one in enumerate(listed.parameters) if one.name == key), None)
    body = syntax.identifiers(document, listed.span[1], function.end)
    if position is None or any(one.word == key and (one.write or one.role == "binding") for one in body):
        return False

    def passes_a_constant(use: Use) -> bool:
        call = None if use.site.alias else Signatures.of(use.document.kind).arguments(*use)
        given = call.arguments[: position + 1] if call and not call.skipped else ()
        if len(given) <= position or any(one.spread for one in given):
            return False
        return not (given[position].variables or given[position].has_effect)

    named = takers.naming(found, Place.of(document, function))
    uses = [
        use
        for use in named
        if use.site.alias or not (use.site.role == "import" or Uses.of(use.document.kind).only_exports(*use))
    ]
    return bool(uses) and all(map(passes_a_constant, uses))


def _is_reported(document: Document, table: int) -> bool:
    """Return whether the call that lists a table only fills a message."""
    listing = max(document.text.rfind("(", 0, table), 0)
    return followed_names.is_only_shown(document, listing, listing)


def _tables(found: Findings) -> tuple[list[Use], str]:
    """Return the sites whose value is the table that has our entry, and that table's own name. Blocks."""
    main, formats = found.main, Formats.of(found.main.document.kind)
    if destinations.is_a_key(main.document, main.offset):
        holders = formats.holders_of_key(main.document, main.offset)
        return [Use(main.document, syntax.Site(main.name, main.offset, "keyword"))], "".join(holders[:1])
    owner = main.declaration and main.declaration.parent
    if not (main.declaration and owner and formats.is_in_a_table(main.document, main.declaration)):
        return [], ""
    named = takers.naming(found, Place.of(main.document, owner))
    return [use for use in named if use.site.role == "use"], owner.name

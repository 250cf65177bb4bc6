"""Fields whose names are part of an outside format, as a value of their type is encoded or decoded."""

from __future__ import annotations

import re

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import HiddenCaller
from truename.analysis.symbols import places
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Site
from truename.text.document import Document


def reader_of(found: Findings, uses: Uses) -> HiddenCaller | None:
    """Return why an encoder may use a field's name, if one is seen to get a value of its type. Blocks."""
    main, pattern = found.main, uses.encoder_call
    owner = main.declaration and main.declaration.parent
    if not (
        pattern and owner and main.declaration and uses.is_encoded_by_name(main.document, main.declaration)
    ):
        return None
    for document in map(found.call.document, found.call.snapshot.containing(owner.name)):
        for call in pattern.finditer(document.text):
            if _is_given(document, call.start(), owner.name):
                where = f"{document.path}:{document.line_of(call.start())}"
                message = f"{owner.name} may be encoded at {where}, with {main.name} as a key."
                return HiddenCaller(f"{message} Give the field a tag first.", ("rename", "delete"))
    return None


def writer_of(found: Findings, uses: Uses) -> HiddenCaller | None:
    """Return why outside data may hold a field's name, if its type is claimed for such data. Blocks.

    `await response.json() as User` checks nothing, so after a rename the field is simply missing.
    """
    main, pattern = found.main, uses.decoder_call
    owner = main.declaration and main.declaration.parent
    if not (pattern and owner and main.kind == "field" and owner.kind in ("interface", "type")):
        return None
    # It grows by each type that holds one of these, as such a type's data has the field too.
    names = [owner.name]
    for name in names:
        paths = text_sites.files_of_family(found.call, main, name)
        own = (path for path in paths if not Testing.of(found.call.kind(path)).is_test_code(path))
        for document, site in text_sites.code_sites(found.call, own, name):
            around = syntax.enclosing(document, site.offset) if site.role == "use" else None
            holder = around.parent if around and around.kind == "field" else around
            if holder and holder.kind in ("interface", "type"):
                names += [holder.name] if holder.name not in names else []
            elif site.role == "use" and _is_decoded(document, site, pattern):
                where = f"{document.path}:{document.line_of(site.offset)}"
                message = f"Outside data is taken for {name} at {where}, and would keep the key {main.name}."
                return HiddenCaller(message, ("rename",))
    return None


def _is_decoded(document: Document, kind: Site, decoder: re.Pattern[str]) -> bool:
    """Return whether a type stands beside a decoder's call, or as the type under which one is returned."""
    text, function = document.text, places.enclosing_callable(document, kind.offset)
    if function is None or not function.signature[0] <= kind.offset < function.signature[1]:
        return bool(decoder.search(text, *document.line_span(document.line_of(kind.offset))))
    is_result = ")" not in text[kind.offset : function.signature[1]]
    returned = re.findall(r"\breturn\b.*|\A\s*(?:=>)?[^{\n]*", text[function.signature[1] : function.end])
    return is_result and any(map(decoder.search, returned))


def _is_given(document: Document, offset: int, kind: str) -> bool:
    """Return whether a call's line names a type, or a variable that its function declares beside the type."""
    given = {site.word for site in _on_the_line(document, offset)}
    function = places.enclosing_callable(document, offset)
    naming = (
        site for site in places.sites(document, kind) if function and function.start <= site.offset < offset
    )
    beside = (other for site in naming for other in _on_the_line(document, site.offset))
    return kind in given or any(other.role == "binding" and other.word in given for other in beside)


def _on_the_line(document: Document, offset: int) -> list[Site]:
    return syntax.identifiers(document, *document.line_span(document.line_of(offset)))

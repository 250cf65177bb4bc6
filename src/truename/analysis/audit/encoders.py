"""Fields whose names are part of an outside format, as a value of their type is given to an encoder."""

from __future__ import annotations

from truename import syntax
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import HiddenCaller
from truename.analysis.symbols import places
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

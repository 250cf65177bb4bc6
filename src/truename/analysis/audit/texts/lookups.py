"""Whether the code around a string looks up a symbol by that string, or by names that it computes."""

from __future__ import annotations

import re

from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.usage import Use
from truename.analysis.symbols.places import Place
from truename.languages.semantics.uses import Uses
from truename.text.document import Document

STATEMENT_REACH = 400
_OPEN_CALL = re.compile(r"""(?<![\w.])[\w.]+\(\s*(?:[\w.]+,\s*)?["'][\w.]*\Z""")


def looks_up(exposed: Exposure, use: Use) -> bool:
    """Return whether a string stands in a call that finds a symbol by its name."""
    (document, site), main, uses = use, exposed.found.main, exposed.uses
    lookup = Uses.of(document.kind).lookup if document.kind.family else None
    owner = site.receiver.rpartition(":")[2]
    is_anothers = main.is_member and owner and not main.qualified.endswith(f"{owner}.{site.word}")
    if lookup is None or is_anothers or site.form in ("field", "template"):
        return False
    is_foreign = document.kind.family != main.document.kind.family
    if is_foreign and main.is_member and not exposed.is_reflected:
        return False
    start, end = document.line_span(document.line_of(site.offset))
    start, end = max(start, site.offset - STATEMENT_REACH), min(end, site.offset + STATEMENT_REACH)
    # A formatter puts a long call's arguments on the lines that follow it.
    opening = _OPEN_CALL.search(document.text, max(0, site.offset - STATEMENT_REACH), site.offset)
    start = min(start, opening.start()) if opening else start
    if site.receiver and uses.modules_are_values:
        return False
    # In `patch(reverse("name"))` the string is another call's.
    between = (document.text[one.end() : site.offset] for one in lookup.finditer(document.text, start, end))
    return any(text.count("(") - text.count(")") < 2 for text in between)


def reaches_private(use: Use) -> bool:
    """Return whether a string is given to a call that finds any name of a module, exported or not."""
    (document, site), pattern = use, Uses.of(use.document.kind).private_lookup
    return bool(pattern and pattern.search(document.text, max(0, site.offset - 40), site.offset))


def computes_names(main: Place, document: Document) -> bool:
    """Return whether a file has code that may find a symbol by a name which it computes."""
    uses = Uses.of(main.document.kind)
    same = document.kind.family == main.document.kind.family
    lookups = uses.computed_lookups(document) if same else ()
    holders = [found.groupdict().get("holder") for found in lookups]
    if main.is_member or not all(holders):
        return bool(holders)
    # Where an import of our module leads to a lookup, the module counts as handed on.
    ways = [way for way in (uses.computed_import, uses.unimported_module) if way]
    if not holders or (ways and not any(way.search(document.text) for way in ways)):
        return False
    return any(holder not in main.symbols.self_names for holder in holders)


def is_left_open(use: Use) -> bool:
    """Return False for a placeholder whose value is given by name in the same statement."""
    if use.site.form != "field":
        return True
    name, end = re.escape(use.site.word), use.site.offset + len(use.site.word)
    return not re.search(
        rf"""[(,]\s*{name}=|["']{name}["']:""", use.document.text[end : end + STATEMENT_REACH]
    )

"""The options, fields, keys of configs and calls in text that may give a function its keyword arguments.

`main(**vars(arguments))` passes `--dry-run` as `dry_run`, `run(**asdict(job))` each field of the job, and
`Model(**settings)` any key of a file.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.sources import names_as_data
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.symbols import name_lookup, places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.uses import Uses
from truename.syntax import CODE_ROLES, Site, readings
from truename.text.document import Document
from truename.workspace.call import Call

_IS_GIVEN = re.compile(r"""["']?\s*(?:=(?!=)|:(?!:))""")
_CALL_REACH = 400


def find(call: Call, parameter: Place, function: Place, *, spreads: bool) -> list[Hit]:
    """Return those of a parameter. `spreads`: some call of its function spreads a mapping. Blocks."""
    return [
        *(names_as_data.options(call, parameter, parameter.name) if spreads else ()),
        *_keys(call, parameter, function, spreads),
        *_in_calls_in_text(call, parameter, function),
    ]


def spread_names(call: Call, parameter: Place, function: Place, spreading: Use) -> Iterator[Hit]:
    """Yield the fields and the variables that a call which spreads a mapping may pass for it. Blocks."""
    document, site = spreading
    start, end = places.span_around(document, site.offset)
    handed, conversions = Uses.of(document.kind).handed_scope, Formats.of(document.kind).conversions
    if handed and handed.search(document.text, start, end):
        bound = (one for one in places.sites(document, parameter.name) if one.role == "binding")
        yield from (Hit(document, one, reason="key") for one in bound if start <= one.offset < end)
    # The type `dict` is called like one such method.
    words = (one for one in syntax.identifiers(document, start, end) if one.word != "dict" or one.receiver)
    if any(one.word in conversions for one in words):
        own_class = (
            function.declaration.parent if function.declaration and document != function.document else None
        )
        for field in name_lookup.declared(
            call, text_sites.files_of_family(call, parameter, parameter.name), parameter.name
        ):
            if field.declaration and field.kind == "field" and field.declaration.parent is not own_class:
                yield Hit(field.document, Site(field.name, field.offset, "use"), reason="key")


def _keys(call: Call, parameter: Place, function: Place, spreads: bool) -> Iterator[Hit]:
    """Yield the keys in the project's configs. If no call spreads one, they must name the function."""
    callee = _callee(function)
    for path in call.snapshot.mentioning(parameter.name):
        if call.kind(path).family or text_sites.is_for_a_tool(call, path):
            continue
        document = call.document(path)
        if spreads or any(site.receiver for site in readings.text_sites(document, callee)):
            is_config = document.kind.role == "config"
            keys = (
                site
                for site in readings.text_sites(document, parameter.name)
                if site.form == "setting" or (is_config and _is_given(document, site))
            )
            yield from (Hit(document, replace(site, role="string"), reason="other_language") for site in keys)


def _in_calls_in_text(call: Call, parameter: Place, function: Place) -> Iterator[Hit]:
    """Yield the keywords of the calls in templates, examples that are run, and strings of code."""
    callee = _callee(function)
    opening = re.compile(rf"\b{re.escape(callee)}\((?:[^()]|\([^()]*\))*\Z")
    for path in sorted({*call.snapshot.mentioning(parameter.name)} & {*call.snapshot.mentioning(callee)}):
        document = call.document(path)
        for site in readings.text_sites(document, parameter.name):
            is_keyword = site.role not in CODE_ROLES and _is_given(document, site)
            start = max(0, site.offset - _CALL_REACH)
            called = opening.search(document.text, start, site.offset) if is_keyword else None
            if called and readings.reads_as_code(document, called.start(), called.start() + len(callee)):
                reason = "string" if document.kind.family else "other_language"
                yield Hit(document, replace(site, role="string"), reason=reason)


def _callee(function: Place) -> str:
    """Return the name by which a function is called, which for a constructor is its class's."""
    assert function.declaration
    return function.declaration.scope[-1] if function.kind == "constructor" else function.name


def _is_given(document: Document, site: Site) -> bool:
    """Return whether a value follows a name."""
    return bool(_IS_GIVEN.match(document.text, site.offset + len(site.word)))

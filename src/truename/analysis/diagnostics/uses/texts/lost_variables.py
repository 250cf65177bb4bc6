"""The variables of a template that the code which renders it no longer gives."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.versions import Change, changed_spans, touches
from truename.languages.semantics.testing import Testing
from truename.syntax import readings
from truename.text.document import Document
from truename.workspace.call import Call

_FILE_NAME = re.compile(r"""["']([\w./-]+\.\w+)["']""")
# A key of a literal, a key that is assigned to, or a keyword argument.
_GIVEN = re.compile(r"""["'](\w+)["'](?::|\] = | =>)|[(,{]\s*(\w+)(?:=(?!=)|: )""")
# A tag by which a template sets the variable NAME itself.
_SET = r"\b(?:for|as|set|with) (?:\w+, ?)*NAME\b|\bNAME ?=(?!=)"

# A tag by which a template takes in another, which then sees the same variables.
_TAKES_IN = re.compile(r"""\b(?:include|extends|embed)[ (]+["'][\w./-]+["'](?![^%\n]* only\b)""")


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield the uses of those variables, in the texts after the change. Blocks."""
    newly_given = cache(partial(_newly_given, change))
    for old, new in change.pairs():
        if not (old and new) or Testing.of(new.kind).is_test_code(new.path):
            continue
        later = {one.qualified: one for one in syntax.outline(new)}
        for before in syntax.outline(old):
            after = later.get(before.qualified)
            if not (after and touches(old, new, before.start, before.end)):
                continue
            lost = _given(old, before.start, before.end) - _given(new, after.start, after.end)
            rendered = _named_templates(call, change, new.text[after.start : after.end]) if lost else []
            for name in sorted(lost - newly_given()) if rendered else ():
                yield from _uses(call, change, rendered, name)


def _given(document: Document, start: int, end: int) -> set[str]:
    return {one[1] or one[2] for one in _GIVEN.finditer(document.text, start, end)}


def _newly_given(change: Change) -> set[str]:
    """Return the names that the change gives anywhere. One may have moved into a helper."""
    spans = ((new, span) for old, new in change.pairs() if new for span in changed_spans(old, new))
    return {name for new, span in spans if new.kind.family for name in _given(new, *span)}


def _named_templates(call: Call, change: Change, text: str) -> list[Document]:
    """Return the templates whose names stand in the strings of some text."""
    names = _FILE_NAME.findall(text)
    endings = tuple(f"/{name}" for name in names if call.kind(name).role == "template")
    paths = (path for path in call.snapshot.files if f"/{path}".endswith(endings)) if endings else ()
    return [template for template in map(change.new, sorted(paths)) if template]


def _uses(call: Call, change: Change, rendered: list[Document], name: str) -> Iterator[Hit]:
    """Yield a variable's uses in some templates and in those that they take in, unless one sets it itself."""
    templates = [*rendered]
    for template in templates:
        if re.search(_SET.replace("NAME", re.escape(name)), template.text):
            continue
        sites = (site for site in readings.text_sites(template, name) if site.form == "template")
        yield from (Hit(template, site, reason="other_language") for site in sites if not site.receiver)
        inner = _named_templates(call, change, "\n".join(_TAKES_IN.findall(template.text)))
        templates += [one for one in inner if all(one.path != known.path for known in templates)]

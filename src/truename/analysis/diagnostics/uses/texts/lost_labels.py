"""The uses that are left of a label: a name that only a string declares, such as a route's or an event's.

No checker ties `reverse("home")` to `name="home"`, so a change to the second breaks the first in silence.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.analysis.audit import text_sites
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.uses.texts import program_files
from truename.analysis.diagnostics.versions import Change, changed_spans
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import CODE_ROLES, Site, readings, spelling
from truename.text.document import Document
from truename.workspace.call import Call

_MOST_LABELS = 100
_LONGEST_LINE = 400
# What declares a label: an option or an attribute that gives a name, or a call that raises an event.
_DECLARATION = re.compile(
    r"""(?<![\w.:-])(?P<key>(?:[a-z]+_)*name|namespace|endpoint|dest|backref|id)(?: ?= ?|: )["']"""
    r"""(?P<label>[a-z][\w.-]+)["']|\b(?P<call>emit|dispatch|CustomEvent)\(["'](?P<event>[A-Za-z][\w.:-]+)["']"""
)
# Such a name is shown to people, or is of something outside the program.
_NO_LABEL = re.compile(r"(?:verbose|display|first|last|full|user|file|host|class|model|old|new)_?name")
# A label of such an option may become a member of some object, or a template's variable.
_NAMES_A_MEMBER = re.compile(r"\w+_name|dest|backref")
# Patterns in which LABEL stands for one. In a string it may have a namespace, be one, or be a selector.
_IN_A_STRING = r"""(?<=["'])(?:[\w-]+[:.]|#)?(LABEL)(?::[\w:-]+|__\w+)?(?=["'])"""
_AS_AN_ATTRIBUTE = r"(?<=\s)(?:@|#|v-on:|v-slot:|on:)(LABEL)(?=[\s=.>|])"


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield those uses, in the texts after the change. Blocks."""
    lost = dict(_dropped(change))
    what = "names that strings declare were searched for uses; check a smaller change."
    for label, key in call.capped([*lost.items()], _MOST_LABELS, what):
        holding = program_files.holding(
            call, change, label, within_words=bool(_NAMES_A_MEMBER.fullmatch(key))
        )
        documents = [one for one in holding if not text_sites.is_for_a_tool(call, one.path)]
        left = (found for one in documents if _may_declare(one) for found in _labels(one, 0, len(one.text)))
        if (label, key) not in map(_label_and_key, left):
            yield from (hit for document in documents for hit in _in_strings(document, label))
            if _NAMES_A_MEMBER.fullmatch(key):
                yield from _as_a_member(documents, label)


def _dropped(change: Change) -> Iterator[tuple[str, str]]:
    """Yield the labels that a change has taken away, each with the word that declared it.

    Either another label has taken its place on the same line, or it has several words and no new line has it.
    """
    added = "\n".join(
        new.text[start:end] for old, new in change.pairs() if new for start, end in changed_spans(old, new)
    )
    for old, new in change.pairs():
        if old and new and _may_declare(old):
            fresh = [one for span in changed_spans(old, new) for one in _labels(new, *span)]
            replacing = {_line_around(one) for one in fresh}
            # A component's event is the same in any spelling.
            respelled = [spelling.parts(_label_and_key(one)[0]) for one in fresh if new.kind.host]
            for found in (one for span in changed_spans(new, old) for one in _labels(old, *span)):
                label, key = _label_and_key(found)
                if spelling.parts(label) in respelled:
                    continue
                if _line_around(found) in replacing or (
                    len(spelling.parts(label)) > 1 and label not in added
                ):
                    yield label, key


def _labels(document: Document, start: int, end: int) -> Iterator[re.Match[str]]:
    """Yield the declarations of labels between two offsets."""
    for found in _DECLARATION.finditer(document.text, start, end):
        if not (
            _NO_LABEL.fullmatch(found["key"] or "") or program_files.is_in_a_comment(document, found.start())
        ):
            yield found


def _label_and_key(declaration: re.Match[str]) -> tuple[str, str]:
    return declaration["label"] or declaration["event"], declaration["key"] or declaration["call"]


def _line_around(declaration: re.Match[str]) -> str:
    """Return the line of a label's declaration, without the label."""
    text = declaration.string
    before = text[text.rfind("\n", 0, declaration.start()) + 1 : declaration.start()]
    after = text[declaration.end() : declaration.end() + _LONGEST_LINE].partition("\n")[0]
    label = re.escape(_label_and_key(declaration)[0])
    return re.sub(rf"""["']{label}["']""", "", f"{before}{declaration[0]}{after}").strip()


def _may_declare(document: Document) -> bool:
    """Return whether a file is of the program itself. A test's names and a config's are only its data."""
    is_aside = Testing.of(document.kind).is_test_code(document.path) or not program_files.is_one(document)
    return not is_aside and (bool(document.kind.family) or document.kind.role == "template")


def _in_strings(document: Document, label: str) -> Iterator[Hit]:
    """Yield the strings that are a label, and the attributes that listen to it or fill it."""
    patterns = (_IN_A_STRING, *([_AS_AN_ATTRIBUTE] if document.kind.host else ()))
    declaring = {at for one in _DECLARATION.finditer(document.text) for at in range(*one.span("label"))}
    for found in re.finditer("|".join(patterns).replace("LABEL", re.escape(label)), document.text):
        start = found.start(found.lastindex or 0)
        if start not in declaring and not program_files.is_in_a_comment(document, start):
            reason = "string" if document.kind.family else "other_language"
            yield Hit(document, Site(label, start, "string"), reason=reason)


def _as_a_member(documents: list[Document], label: str) -> Iterator[Hit]:
    """Yield the members, lookups and templates' variables of a label's name, if nothing declares that."""
    sites = [(document, site) for document in documents for site in readings.text_sites(document, label)]
    for document, site in sites:
        is_built_in = label in Inference.of(document.kind).builtin_members
        if is_built_in or site.role == "declaration" or (site.write and site.receiver):
            return
    for document in documents:
        joiner = Uses.of(document.kind).field_joiner
        keywords = (
            re.finditer(rf"(?<=[(,\s]){re.escape(label + joiner)}\w+=(?!=)", document.text) if joiner else ()
        )
        yield from (Hit(document, Site(label, one.start(), "keyword"), reason="compound") for one in keywords)
    for document, site in sites:
        if site.role in CODE_ROLES and site.receiver:
            yield Hit(document, site, reason="untyped")
        elif site.form == "template":
            yield Hit(document, site, reason="other_language")

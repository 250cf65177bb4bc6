"""The code that fills a format string, a query or a message which now has other placeholders."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.uses.texts import program_files
from truename.analysis.diagnostics.versions import Change, changed_spans
from truename.analysis.symbols import places
from truename.syntax import FIELD_KINDS, Declaration, Site, spelling
from truename.text.document import Document
from truename.workspace.call import Call


class _Notation(NamedTuple):
    # Matches code that fills the string NAME, up to where its values start.
    filling: str
    # A placeholder with a name, which is its last group.
    named: re.Pattern[str]
    positional: re.Pattern[str]
    # More values than placeholders are an error too.
    is_strict: bool = True


_PERCENT = re.compile(r"(?<!%)%\((\w+)\)"), re.compile(r"(?<!%)%[-+#\d.]*[sdifrvqxw]")
_NOTATIONS = (
    _Notation(
        r"\b(NAME)\.format(?:_map)?\(",
        re.compile(r"(?<!\{)\{([A-Za-z_]\w*)[.\[!:}]"),
        re.compile(r"(?<!\{)\{(?:[!:][^{}]*)?\}"),
        is_strict=False,
    ),
    _Notation(r"\b(NAME)(?: % |\.formatted\()", *_PERCENT),
    _Notation(r"(?i:format|printf|errorf|\.(?:debug|info|warn\w*|error))\(\s*[\w.:]*\b(NAME),", *_PERCENT),
    _Notation(
        r"(?i:\b(?:exec|query)\w*)\(\s*(?:ctx, )?[\w.:]*\b(NAME)[,)]",
        re.compile(r"%\((\w+)\)|(?<=[ (,=]):([a-z]\w*)"),
        re.compile(r"(?<=[ (,=])(?:\?|%s)"),
    ),
)
# A declaration's value that is a plain string, perhaps a translated one. Its quote is the last character.
_PLAIN_STRING = re.compile(r"""[^=\n]*=\s*(?:\w*\(\s*)?[rRuU]?["'`]""")
_IN_A_MESSAGE = re.compile(r"\{\{? ?([A-Za-z_]\w*) ?[,}]")


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield the uses of such a constant that the change has not made to fit. Blocks."""
    for old, new in change.pairs():
        if not (old and new and new.kind.family):
            continue
        before = {one.qualified: text for one, text in _strings(old)}
        for constant, text in _strings(new):
            if before.get(constant.qualified, text) != text:
                yield from _of_constant(call, change, new, constant, before[constant.qualified], text)


def new_in_message(before: str, after: str) -> set[str]:
    """Return the names of the placeholders that a message of a catalog has gained."""
    return {*_IN_A_MESSAGE.findall(after)} - {*_IN_A_MESSAGE.findall(before)}


def first_lacking(user: Document, offset: int, names: set[str]) -> str:
    """Return one of some names that the function around an offset does not spell, or "". Blocks."""
    around = places.enclosing_callable(user, offset)
    spelled = {*re.findall(r"\w+", user.text[around.start : around.end] if around else user.text[offset:])}
    return min(names - spelled, default="")


def _strings(document: Document) -> Iterator[tuple[Declaration, str]]:
    """Yield the variables and fields that are declared with a string, each with that string's source."""
    for one in (one for one in syntax.declarations(document) if one.kind in FIELD_KINDS):
        if opening := _PLAIN_STRING.match(document.text, one.offset, one.end):
            yield one, document.text[opening.end() : one.end]


def _of_constant(
    call: Call, change: Change, document: Document, constant: Declaration, before: str, after: str
) -> Iterator[Hit]:
    for notation in _NOTATIONS:
        gained = _names(notation, after) - _names(notation, before)
        more = len(notation.positional.findall(after)) - len(notation.positional.findall(before))
        is_shifted = more > 0 or (more < 0 and notation.is_strict)
        filling = re.compile(notation.filling.replace("NAME", re.escape(constant.name)))
        for user in _users(call, change, document, constant) if gained or is_shifted else ():
            for found in filling.finditer(user.text):
                is_left = is_shifted and not _has_new_values(change, user, found)
                lacking = first_lacking(user, found.start(1), gained)
                if (is_left or lacking) and not program_files.is_in_a_comment(user, found.start(1)):
                    yield Hit(user, Site(found[1], found.start(1), "use"), reason="unfilled", via=lacking)


def _names(notation: _Notation, text: str) -> set[str]:
    return {found[found.lastindex or 0] for found in notation.named.finditer(text)}


def _users(call: Call, change: Change, document: Document, constant: Declaration) -> Iterator[Document]:
    """Yield the files in which a constant's name means it, as far as their text shows."""
    name = constant.name
    is_telling = name.isupper() or len(spelling.parts(name)) > 1
    for user in program_files.holding(call, change, name):
        declaring = [one for one in syntax.declarations(user) if one.name == name]
        if user.path == document.path:
            yield from [user] if len(declaring) == 1 else ()
        elif is_telling and user.kind.family == document.kind.family and not declaring:
            yield user


def _has_new_values(change: Change, user: Document, filling: re.Match[str]) -> bool:
    """Return whether a change has touched the expression that fills a string."""
    around = syntax.ranges(user, filling.start(1))
    end = next((stop for _, _, stop in around if stop >= filling.end()), filling.end())
    edited = changed_spans(change.old(change.origins.get(user.path, user.path)), user)
    return any(start < end and filling.start(1) < stop for start, stop in edited)

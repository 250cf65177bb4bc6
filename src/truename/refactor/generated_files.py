"""The files that a generator writes, whose next run undoes what an edit did to them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from truename.analysis.audit.usage import Usage
from truename.analysis.symbols.subject import Subject
from truename.errors import InputError
from truename.languages.semantics.moves import Moves
from truename.refactor.changeset import ChangeSet
from truename.text.document import Document
from truename.text.paths import name_of
from truename.text.wording import listed
from truename.workspace.call import Call

# How much of a file's start may be its header. A licence often comes first.
_HEADER = 3000
# A line or a sentence that says of its own file that it is generated.
_CLAIM = re.compile(
    r"(?im)(?:^[^\w@]*|[.!:-] +)"
    r"(?:(?:this (?:\w+ ){0,2}?(?:file|code|module|class|client|source)|code|file) )?"
    r"(?:(?:is|was|has been) )?(?P<surely>@|auto(?:matically)?[- ]?)?generated"
    r"(?P<rest>(?: (?:by|from|using|with|via|code|file|on|at)\b|\s*(?:[^\w\s]|$)).*)"
)
_FORBIDS = re.compile(
    r"(?i)\b(?:do not|don't|never|(?:should|must) not be) (?:\w+ )?(?:edit|modif|change|make direct)"
    r"|will be (?:lost|overwritten)"
)
# A scaffold is generated once, and then meant to be edited.
_INVITES = re.compile(r"(?i)please (?:modify|adjust|edit)|feel free|you(?: can| may|'ll have| need)")
_PATH = re.compile(r"[\w.-]*\w[./][\w./-]*\w")
# The code that may precede a header: a shebang, a tag that opens a script, or the name of the package.
_OPENING = re.compile(r"#!|<\?\w+|<script\b|package [\w.]+;?\s*$")
_LINE = re.compile(r"\S.*")


def declaring(subject: Subject, usage: Usage | None = None) -> list[str]:
    """Return the files that give a symbol its name: its own, and those of the members that it overrides."""
    return [place.path for place in (*subject.places, *(usage.bases if usage else ()))]


def review(call: Call, changes: ChangeSet, origins: Collection[str]) -> list[str]:
    """Return why an edit would not last, if a generator writes a file in which it originates. Blocks.

    A generated file that merely follows the edit gets a note, as its generator is likely to follow too.
    """
    on_disk = {changes.origin(path) for path in changes.texts()} | changes.moves.keys()
    claims = {one.path: claim for one in _sources(call, sorted(on_disk)) if (claim := _claim(call, one))}
    for path in (path for path in claims if path in origins):
        advice = "Change what it is generated from, and run the generator."
        return [f'{path} is generated ("{claims[path]}"), so this edit would not last. {advice}']
    if claims:
        call.remark(
            f"Generated files are changed too: {listed(claims)}. Run their generator after this edit."
        )
    return []


def _sources(call: Call, paths: Iterable[str]) -> Iterator[Document]:
    """Yield the source files among some. One that cannot be read can only move, and the move names it."""
    for path in (path for path in paths if path in call.snapshot.files and call.kind(path).dialect):
        with suppress(InputError):
            yield call.document(path)


def _claim(call: Call, document: Document) -> str:
    """Return the words by which a file's header says that a generator keeps it, or ""."""
    if "generated" not in document.text[:_HEADER].lower():
        return ""
    header = "\n".join(_header_lines(document))
    for claim in _CLAIM.finditer(header):
        is_kept = claim["surely"] or _names_a_file(call, _PATH.findall(claim["rest"]))
        if _FORBIDS.search(header) or (is_kept and not _INVITES.search(header)):
            return re.sub(r"^[^\w@]+|[\s\"'*/>]+$", "", claim[0])[:80]
    return ""


def _header_lines(document: Document) -> Iterator[str]:
    """Yield the lines of the comments, directives and docstring that precede all code."""
    context = Moves.of(document.kind).context
    for line in _LINE.finditer(document.text, 0, _HEADER):
        if context(document, line.start()) != "code":
            yield line[0].rstrip()
        elif not _OPENING.match(line[0]):
            return


def _names_a_file(call: Call, words: Iterable[str]) -> bool:
    """Return whether one of some words is the name of a file of the project, such as a script or a schema."""
    names = set(map(name_of, words))
    return bool(names) and not names.isdisjoint(map(name_of, call.snapshot.files))

"""The files that a program reads, and in which it may therefore use a name that only strings hold."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.analysis.diagnostics.versions import Change
from truename.analysis.symbols.subject import note_unsearched
from truename.languages.semantics.moves import Moves
from truename.text.document import Document
from truename.workspace.call import Call

_MIGRATIONS = re.compile(r"(?:\A|/)(?:[mM]igrations|db/migration|db/migrate|alembic/versions)/")


def holding(call: Call, change: Change, text: str, *, within_words: bool = False) -> Iterator[Document]:
    """Yield those that have some text after a change, as whole words unless `within_words`. Blocks."""
    return filter(is_one, texts_holding(call, change, text, within_words=within_words))


def texts_holding(call: Call, change: Change, text: str, *, within_words: bool = False) -> Iterator[Document]:
    """Yield the same among the project's files of any kind. Blocks."""
    word = max(re.findall(r"\w+", text), key=len, default="")
    if not word:
        return
    note_unsearched(call, word)
    search = call.snapshot.spelling if within_words else call.snapshot.mentioning
    paths = sorted({*filter(call.snapshot.is_project, search(word)), *change.versions})
    yield from (one for one in map(change.new, paths) if one and text in one.text)


def is_one(document: Document) -> bool:
    """Return False for prose and data, and for a migration, which keeps the names of an earlier state."""
    return document.kind.role not in ("prose", "data") and not is_a_migration(document)


def is_a_migration(document: Document) -> bool:
    """Return whether a file is one of the steps that build a database's schema."""
    return bool(_MIGRATIONS.search(document.path))


def is_in_a_comment(document: Document, offset: int) -> bool:
    """Return whether an offset is in a part of a file that the program does not read. Blocks."""
    return Moves.of(document.kind).context(document, offset) == "comment"

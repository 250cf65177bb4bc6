"""The new fields of stored classes to which no migration gives a column."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.uses.texts import program_files
from truename.analysis.diagnostics.versions import Change, changed_spans
from truename.languages.semantics.formats import Formats
from truename.syntax import Declaration, Site, spelling
from truename.text.document import Document
from truename.workspace.call import Call

# The name that a field's declaration gives its column, or a class's its table.
_COLUMN = re.compile(r"""(?:[cC]olumn\(\s*|\b(?:db_column|name)\s*[=:]\s*)["'`](\w+)["'`]""")
_TABLE = re.compile(r"""(?i:table\w*|entity)\s*[=(:]\s*\{?\s*(?:name\s*[=:]\s*)?["'`](\w+)["'`]""")


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield each such field, if the migrations have all the older ones of its class. Blocks."""
    for old, new in change.pairs():
        column = new and Formats.of(new.kind).column
        if not (old and new and column and any(column.search(new.text, *s) for s in changed_spans(old, new))):
            continue
        before = {one.qualified for one in syntax.declarations(old)}
        for kind in (one for one in syntax.declarations(new) if one.kind == "class"):
            fields = [one for one in kind.children if _is_a_column(new, one, column)]
            added = [one for one in fields if one.qualified not in before]
            kept = (
                [_migrations(call, change, new, one) for one in fields if one not in added] if added else []
            )
            for field in added if kept and all(kept) else ():
                if not _is_migrated(new, kind, _migrations(call, change, new, field), kept):
                    yield Hit(new, Site(field.name, field.offset, "declaration"), reason="unmigrated")


def _is_a_column(document: Document, member: Declaration, column: re.Pattern[str]) -> bool:
    return member.kind == "field" and bool(column.search(document.text, member.start, member.end))


def _migrations(call: Call, change: Change, document: Document, field: Declaration) -> list[Document]:
    """Return the migrations that spell a field's name, as it is or as that of a column."""
    snake = "_".join(spelling.parts(field.name))
    names = {field.name, snake, *_COLUMN.findall(document.text, field.start, field.end)}
    return [
        one
        for name in sorted(names)
        for one in program_files.texts_holding(call, change, name)
        if program_files.is_a_migration(one) and re.search(rf"\b{name}\b", one.text)
    ]


def _is_migrated(
    document: Document, kind: Declaration, own: list[Document], siblings: list[list[Document]]
) -> bool:
    """Return whether one of a field's migrations is for its class. Any is, if they call it something else."""
    words = spelling.parts(kind.name)
    names = ("_?".join(words), *_TABLE.findall(document.text, kind.start, kind.end))
    table = re.compile("|".join(names), re.IGNORECASE)
    is_named = all(any(table.search(one.text) for one in some) for some in siblings)
    return any(table.search(one.text) or not is_named for one in own)

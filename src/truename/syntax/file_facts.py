"""Facts about a file as a whole, and its raw nodes."""

from __future__ import annotations

from truename.syntax.dialect import Dialect
from truename.syntax.facts import Import
from truename.syntax.host import aligned, code_text
from truename.syntax.loading import dialect_of
from truename.syntax.outlines import outline_of
from truename.syntax.source import HAS_ERRORS, Source, parse
from truename.syntax.trail import Trail
from truename.text.cache import CacheKey
from truename.text.document import Document

_IMPORTS = CacheKey[tuple[Import, ...]]()
_PATHS = CacheKey[tuple[Import, ...]]()
_PACKAGE = CacheKey[str]()


def imports(document: Document) -> list[Import]:
    """Return every import, in order."""
    dialect = dialect_of(document.kind)
    if dialect is None:
        return []
    return list(document.cache.compute(_IMPORTS, lambda: tuple(dialect.imports(_head(document, dialect)))))


def read_ahead(document: Document) -> None:
    """Compute and keep a file's outline, imports and line starts, without keeping its tree."""
    dialect = dialect_of(document.kind)
    if dialect and document.cache.get(_IMPORTS) is None:
        source = parse(document, dialect, keep=False)
        outline_of(document, source=source)
        document.cache.put(_IMPORTS, tuple(dialect.imports(source)))
        document.line_of(0)


def _head(document: Document, dialect: Dialect) -> Source:
    """Return the tree of the file up to its last import, or the whole tree if that cut causes an error."""
    end = dialect.imports_end(document.text)
    if end < len(document.text) // 2 and not document.kind.host:
        head = Source(document.with_text(document.text[:end]), dialect)
        if not head.root.has_error:
            return head
    return parse(document, dialect)


def extended_words(document: Document) -> tuple[set[str], set[str]] | None:
    """Return at least the words that are bases, and those that get an alias. None: only a parse can tell."""
    dialect = dialect_of(document.kind)
    return dialect.extended_words(code_text(document, 0, len(document.text))) if dialect else None


def module_paths(document: Document) -> list[Import]:
    """Return the distinct paths in code that may reach another file with no import, as `crate::a::f` does."""
    dialect = dialect_of(document.kind)
    if dialect is None:
        return []
    return list(document.cache.compute(_PATHS, lambda: tuple(dialect.paths(parse(document, dialect)))))


def package(document: Document) -> str:
    """Return the name in the file's `package` clause, or ""."""
    dialect = dialect_of(document.kind)
    if dialect is None or "package" not in document.text:
        return ""
    return document.cache.compute(_PACKAGE, lambda: dialect.package(parse(document, dialect)))


def has_errors(document: Document) -> bool:
    """Return whether the grammar met text that it could not parse. Macros and very new syntax count too."""
    document = aligned(document)
    if document.cache.get(HAS_ERRORS) is None and (dialect := dialect_of(document.kind)):
        parse(document, dialect)
    return bool(document.cache.get(HAS_ERRORS))


def ranges(document: Document, offset: int) -> list[tuple[str, int, int]]:
    """Return the type, start and end of the named nodes around an offset, innermost first."""
    dialect = dialect_of(document.kind)
    if dialect is None:
        return []
    trail = Trail(parse(document, dialect).root)
    offset = max(0, min(offset, len(document.text) - 1))
    trail.seek(offset, offset + 1)
    return [(node.type, *node.byte_range) for node in reversed(trail.nodes) if node.is_named]

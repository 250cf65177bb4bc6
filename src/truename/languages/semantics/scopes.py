"""Which occurrences of a name mean what the top level of the file binds, and which mean a local."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from truename.languages.facet import Facet
from truename.languages.resolver import ProjectView
from truename.syntax.loading import dialect_of
from truename.syntax.source import Source, parse
from truename.syntax.textual import whole_words
from truename.syntax.trail import Trail
from truename.text.cache import CacheKey
from truename.text.document import Document

TOP_LEVEL = -1


@dataclass(frozen=True, slots=True)
class Reference:
    """A use of a plain name: no member, no key, and no part of an import."""

    name: str
    offset: int
    # It is assigned to.
    write: bool = False
    # It is unbound here, which counts as a write too.
    deleted: bool = False
    # It is evaluated while the file loads, and not only when a function is called.
    at_load: bool = False
    # Only a type checker reads it.
    types_only: bool = False
    # It stands in an export list.
    export: bool = False
    # Where the local that it means is bound, or `TOP_LEVEL`.
    binder: int = TOP_LEVEL

    @property
    def end(self) -> int:
        return self.offset + len(self.name)


@dataclass(frozen=True, slots=True)
class Local:
    """A binding below the top level, with the span in which it hides the outer ones."""

    offset: int
    start: int
    end: int


class Uncertain(NamedTuple):
    """The names of a module that a checker sees, and that the running program may not have."""

    # It never has these.
    for_checker: Collection[str] = ()
    # It has these only under some condition.
    conditional: Collection[str] = ()


_OCCURRENCES = CacheKey[tuple[list[Reference], list[Local]]]()


def parsed(document: Document) -> Source:
    """Return the syntax tree of a document whose kind has a grammar."""
    dialect = dialect_of(document.kind)
    assert dialect is not None
    return parse(document, dialect)


class Scopes(Facet):
    """A language without a subclass finds no reference, so only those with one may rely on the answer."""

    module = "scopes"
    # The word by which a file binds names for a checker alone, which then accepts any use of them.
    checkers_flag = ""

    def read(self, source: Source, trail: Trail, name: str, offset: int) -> Reference | Local | None:
        """Return what the word at the end of the trail is, or None if it neither uses nor hides a name."""
        return None

    def uncertain_names(self, document: Document) -> Uncertain:
        """Return the names of a module that the running program may not have."""
        return Uncertain()

    def names_for_checker(self, document: Document) -> Collection[str]:
        """Return those of them that it never has. Most files need no parse."""
        may_have_some = self.checkers_flag and self.checkers_flag in document.text
        return self.uncertain_names(document).for_checker if may_have_some else ()

    def unbound_uses(self, project: ProjectView, document: Document) -> list[Reference]:
        """Return the uses that run, of the names that a document binds only for a checker."""
        return []

    def references(
        self, document: Document, names: Iterable[str], binder: int = TOP_LEVEL
    ) -> list[Reference]:
        """Return, in order, the uses of some names that mean the top level's binding or one local's."""
        found = (each for name in set(names) for each in self._occurrences(document, name)[0])
        return sorted((each for each in found if each.binder == binder), key=lambda each: each.offset)

    def offsets_of_local(self, document: Document, name: str, binder: int) -> set[int]:
        """Return where the local that is first bound at an offset is bound or used."""
        uses, bound = self._occurrences(document, name)
        spans = {(local.start, local.end) for local in bound if local.offset == binder}
        rebound = (local.offset for local in bound if (local.start, local.end) in spans)
        return {binder, *rebound, *(use.offset for use in uses if use.binder == binder)}

    def is_hidden(self, document: Document, name: str, offset: int) -> bool:
        """Return whether a local would capture a name that is written at an offset."""
        return any(local.start <= offset < local.end for local in self._occurrences(document, name)[1])

    def _occurrences(self, document: Document, name: str) -> tuple[list[Reference], list[Local]]:
        def find() -> tuple[list[Reference], list[Local]]:
            offsets = list(whole_words(document.text, name)) if name else []
            if not offsets:
                return [], []
            source = parsed(document)
            trail = Trail(source.root)
            uses, bound = [], []
            for offset in offsets:
                trail.seek(offset, offset + len(name))
                found = self.read(source, trail, name, offset)
                if isinstance(found, Local):
                    bound.append(found)
                elif found:
                    uses.append(found)
            return [_resolved(use, bound) for use in uses], bound

        return document.cache.compute(_OCCURRENCES, find, name)


def _resolved(use: Reference, bound: list[Local]) -> Reference:
    around = [local for local in bound if local.start <= use.offset < local.end]
    if not around:
        return use
    return replace(use, binder=max(around, key=lambda local: (local.start, -local.offset)).offset)

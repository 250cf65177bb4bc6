"""What a file that was moved by hand has lost with its place, though no import or path leads nowhere."""

from __future__ import annotations

from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.uses.texts import program_files
from truename.analysis.diagnostics.uses.use_sites import is_edited
from truename.analysis.diagnostics.versions import Change
from truename.analysis.paths.patterns import Patterns
from truename.analysis.paths.text_references import PathReferences
from truename.languages.semantics.moves import Moves, PathMap
from truename.languages.semantics.testing import Testing
from truename.syntax import Site
from truename.text.document import Document
from truename.text.paths import folder_of, folders_above, name_of
from truename.workspace.call import Call

_MOST_MOVES = 30


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield the globs that miss it, its code that starts from its place, and its lost tests. Blocks."""
    if not change.moves:
        return
    present = {*call.snapshot.files, *change.origins} - (change.moves.keys() - change.origins.keys())
    folders = {folder for path in present for folder in folders_above(path)}
    for old, new in change.pairs():
        if old and new and old.path != new.path:
            yield from (hit for hit in _own_places(old.path, new, folders) if not is_edited(change, hit))
            yield from _lost_tests(old, new)
    alike: dict[tuple[str, ...], dict[str, str]] = {}
    for source, target in sorted(change.moves.items()):
        alike.setdefault(_kind_of_move(source, target), {})[source] = target
    what = "moved files were compared with the project's globs; check a smaller change."
    for files in call.capped([*alike.values()], _MOST_MOVES, what):
        yield from _patterns(call, change, PathMap(*max(files.items()), files))


def _kind_of_move(old: str, new: str) -> tuple[str, ...]:
    """Return what the moves have in common that one search for globs serves: folders and extensions."""
    keeps_its_name = name_of(old) == name_of(new)
    return (folder_of(old), folder_of(new), name_of(old).partition(".")[2]) if keeps_its_name else (old,)


def _own_places(origin: str, moved: Document, folders: set[str]) -> Iterator[Hit]:
    """Yield the code that found a folder by its file's place, if that folder has stayed behind."""
    old, new = (list(folders_above(path)) for path in (origin, moved.path))
    for place in Moves.of(moved.kind).own_places(moved):
        level = slice(max(place.levels, 1) - 1, max(place.levels, 1))
        if old[level] != new[level] and folders.issuperset(old[level]):
            yield Hit(moved, Site(place.word, place.offset, "use"), reason="computed")


def _lost_tests(old: Document, new: Document) -> Iterator[Hit]:
    """Yield the first line of a file whose tests a runner found under its old name only."""
    before, after = (Testing.of(one.kind).tests(one, syntax.declarations(one)) for one in (old, new))
    if before and not after:
        yield Hit(new, Site("", 0, "declaration"), reason="unseen", via=old.path)


def _patterns(call: Call, change: Change, move: PathMap) -> Iterator[Hit]:
    patterns = Patterns(call, move, PathReferences(call, move))
    folders = folder_of(move.source).split("/")
    # A package's name stands in most of its files, but only in imports.
    holding = (
        one
        for word in sorted(patterns.words)
        for one in program_files.holding(call, change, word)
        if word not in folders or any(word + end in one.text for end in "/\"'`")
    )
    for document in {one.path: one for one in holding}.values():
        for found in patterns.find(document):
            if found.in_expression or Moves.of(document.kind).context(document, found.offset) == "string":
                yield Hit(document, Site(found.old, found.offset, "string"), reason="template")

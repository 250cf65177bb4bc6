"""One move of declarations: which ones, where to, and what the steps of the move have in common."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from truename.analysis import imports
from truename.analysis.audit.usage import Hit
from truename.errors import InputError
from truename.languages.resolver import Resolver
from truename.languages.semantics.import_edits import ImportChanges, ImportEdits
from truename.languages.semantics.moves import Doubt, Moves
from truename.languages.semantics.scopes import Reference, Scopes
from truename.languages.semantics.symbol_moves import SymbolMoves, Unit
from truename.refactor.code import Code
from truename.refactor.pending_project import site_at, site_of, write_code
from truename.refactor.proposal import Proposal
from truename.text.document import Document
from truename.text.paths import folder_of
from truename.text.splice import Edit, Overlap
from truename.text.wording import listed
from truename.workspace.call import Call

_WORD = re.compile(r"(?:[^\W\d]|\$)[\w$]*")


@dataclass(eq=False)
class Source:
    """A file that gives up some of its top-level statements."""

    document: Document
    units: list[Unit]
    # Statements that the target gets a copy of.
    copied: list[Unit] = field(default_factory=list)
    # The names among those that move which were not asked for.
    helpers: set[str] = field(default_factory=set)
    # Edits of the statements that move, which are made on the way.
    edits: list[Edit] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def names(self) -> list[str]:
        """The names that leave the file."""
        return list(dict.fromkeys(name for unit in self.units for name in unit.names))

    @property
    def has_state(self) -> bool:
        """Whether the code that leaves runs as the file loads, or holds or reads one of its variables."""
        free = self.free_names()
        units = SymbolMoves.of(self.document.kind).units(self.document)
        variables = {name for unit in units if unit.is_variable for name in unit.names}
        runs = any(use.at_load and not use.types_only for uses in free.values() for use in uses)
        return runs or not variables.isdisjoint((*self.names, *free))

    def moves(self, offset: int) -> bool:
        """Return whether the text at an offset leaves the file."""
        return any(unit.holds(offset) for unit in self.units)

    def free_names(self, units: Sequence[Unit] | None = None) -> dict[str, list[Reference]]:
        """Return the top-level names, built-in ones too, that the target's new code uses, with their uses."""
        units = [*self.units, *self.copied] if units is None else units
        words = {word for unit in units for word in _WORD.findall(self.document.text, unit.start, unit.end)}
        found: dict[str, list[Reference]] = {}
        for use in Scopes.of(self.document.kind).references(self.document, words):
            if any(unit.holds(use.offset) for unit in units):
                found.setdefault(use.name, []).append(use)
        return found

    def staying_uses(self, names: Iterable[str]) -> list[Reference]:
        """Return the uses of some names in the code that stays, apart from export lists."""
        uses = Scopes.of(self.document.kind).references(self.document, names)
        return [use for use in uses if not use.export and not self.moves(use.offset)]


@dataclass
class Transfer:
    """What the steps of one move share. They all block."""

    call: Call
    graph: imports.Graph
    # For the texts on disk, with the target among the paths.
    resolver: Resolver
    proposal: Proposal
    sources: list[Source]
    # As it is before the move. A new file has only its header.
    target: Document
    keep_export: bool = False
    # The one source goes altogether.
    whole: bool = False
    # The names that the moving code needs and that stay, for advice on a cycle.
    left_behind: list[str] = field(default_factory=list)
    # Edits of strings, as offsets into files on disk. They are made last.
    later: list[tuple[Document, Edit]] = field(default_factory=list)
    # The open sites that hand a source on as a whole. To accept one is to ask for `keep_export`.
    handed_on: list[Hit] = field(default_factory=list)
    # The sites in text that have been dealt with, by path and offset.
    judged: set[tuple[str, int]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.facet = SymbolMoves.of(self.target.kind)
        self.editor = ImportEdits.of(self.target.kind)
        self.scopes = Scopes.of(self.target.kind)

    def code(self, path: str) -> Document:
        """Return a file's code as the steps so far have left it."""
        return Code(self.proposal.changes.document(path)).document

    def write(self, path: str, text: str) -> None:
        changes = self.proposal.changes
        if text != self.code(path).text and not write_code(changes, changes.document(path), text):
            self.proposal.blockers.append(f"The imports of {path} cannot be rewritten.")

    def rewrite(self, document: Document, edits: Iterable[Edit], changes: ImportChanges) -> Document:
        """Write a file with edits of its code and changes of its imports, and return it as it then is."""
        if (edits := list(edits)) or changes:
            style = self.editor.style(document, self.resolver.project, self.sources[0].document)
            style = replace(
                style, is_own=lambda module: self.facet.is_own(self.resolver, document.path, module)
            )
            self.write(document.path, self.editor.rewrite_with(document, edits, changes, style))
        return self.code(document.path)

    def drop_unused_imports(self, before: Document, keep: Collection[str] = ()) -> None:
        """Remove the imports that a file used before the move, and no longer does."""
        after = self.code(before.path)
        unused = [each for each in self.editor.unused(before, after) if each.local not in keep]
        self.rewrite(after, (), ImportChanges(unused))

    def doubt(
        self, document: Document, offset: int, word: str, reason: str, edits: Sequence[Edit] | None = None
    ) -> None:
        self.proposal.undecided.append(site_of(self.call, Doubt(document, offset, word, reason, edits)))

    def doubt_module(self, document: Document, offset: int, word: str) -> None:
        """Record a site that hands a source on as a whole, to code that may take a moved name from it."""
        if not self.keep_export:
            self.doubt(document, offset, word, "value")
            self.handed_on.append(self.proposal.undecided[-1].hit)

    def finish(self) -> None:
        """Make the edits that were left until last."""
        for document, edit in self.later:
            try:
                self.proposal.changes.edit(document, [edit])
            except (Overlap, InputError):
                self.proposal.undecided.append(site_at(document, edit.start, edit.text, "string"))

    def with_attached(self, document: Document, names: Collection[str]) -> list[Unit]:
        """Return the statements of a file that declare some names, or belong to them. Raises `InputError`."""
        units = self.facet.units(document)
        together = (unit.names for unit in units if not set(names).isdisjoint(unit.names))
        names = set(names).union(*together)
        found = [unit for unit in units if unit.owner in names or not names.isdisjoint(unit.names)]
        for unit in (unit for unit in found if unit.problem):
            line = document.line_of(unit.head)
            raise InputError(
                "refused", f"The statement at {document.path}:{line} {unit.problem}; give it its own."
            )
        return found

    def holders(self, documents: Iterable[Document], names: Collection[str]) -> dict[str, set[str]]:
        """Return, by name, the names of the declarations that use it. "" stands for other code."""
        found: dict[str, set[str]] = {name: set() for name in names}
        for document in documents:
            for use in self.scopes.references(document, names):
                unit = next((unit for unit in self.facet.units(document) if unit.holds(use.offset)), None)
                found[use.name].add(unit.owner or next(iter(unit.names), "") if unit else "")
        return found

    def is_cyclic(self, source: Source) -> bool:
        """Return whether a source loads the target afterwards, so that the target had better not load it."""
        used = any(not use.types_only for use in source.staying_uses(source.names))
        return used or self.keep_export or self.target.path in self.graph.dependencies([source.path])

    def remark_along(self, names: Sequence[str], why: str) -> None:
        if names:
            self.call.remark(f"Moved along, {why}: {listed(names, 6)}.")

    def check_hazards(self) -> None:
        """Record what the moved code would do differently in its new file."""
        for source in self.sources:
            document = source.document
            self.proposal.blockers += self.facet.hazards(
                document, source.units, self.target, self.resolver.paths
            )
            places = (
                each for each in Moves.of(document.kind).own_places(document) if source.moves(each.offset)
            )
            for place in places:
                if not _same_folder(source.path, self.target.path, place.levels):
                    self.doubt(document, place.offset, place.word, "computed")
            for found in self.facet.reflection.finditer(document.text) if not self.whole else ():
                line = document.line_text(document.line_of(found.start()))
                if source.moves(found.start()) or _may_reach(found[0], line, source.names):
                    self.doubt(document, found.start(), found[0], "computed")


def unshared_helpers(
    needs: Callable[[set[str]], set[str]], users: Mapping[str, set[str]], moving: set[str]
) -> set[str]:
    """Return the names that moving code needs, however indirectly, and that nothing which stays uses.

    `needs` gives the names that the declarations of some names use. `users` has, for each name that could
    move, the names whose declarations use it, with "" for any other use.
    """
    found: set[str] = set()
    while more := (needs(moving | found) & users.keys()) - moving - found:
        found |= more
    while shared := {name for name in found if not users[name] <= moving | found or not users[name] - {name}}:
        found -= shared
    return found


def _may_reach(lookup: str, line: str, names: Sequence[str]) -> bool:
    """Return whether a line's look-up in its own module may find one of some names."""
    member = re.search(r"\.([\w$]+)$", lookup)
    if member:
        return member[1] in names
    # A key that is put together has a part that is written out, as in `"on_" + event`.
    parts = re.findall(r"[\"'`](\w+)|\}(\w+)[\"'`]", line.partition(lookup)[2])
    return not parts or any(start + end in name for start, end in parts for name in names)


def _same_folder(old: str, new: str, levels: int) -> bool:
    for _ in range(levels):
        old, new = folder_of(old), folder_of(new)
    return old == new

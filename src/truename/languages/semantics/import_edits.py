"""Adding, retargeting and removing imports, so that the result reads as the file's own code."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from truename.languages.facet import Facet
from truename.languages.resolver import ProjectView
from truename.languages.semantics.import_statements import (
    Binding,
    Entry,
    Group,
    Run,
    Statement,
    Style,
    runs_of,
)
from truename.languages.semantics.scopes import TOP_LEVEL, Reference, Scopes
from truename.text.cache import CacheKey
from truename.text.comma_list import CommaList, sorted_place
from truename.text.document import Document
from truename.text.splice import Edit, splice

_STATEMENTS = CacheKey[list[Statement]]()
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*)")


@dataclass
class ImportChanges:
    """What is to change among the imports of one document."""

    removed: list[Binding] = field(default_factory=list)
    # Each new binding, with the binding of the document in whose block it belongs, if not at the top.
    added: list[tuple[Binding, Binding | None]] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.removed or self.added)

    def add(self, binding: Binding, beside: Binding | None = None) -> None:
        self.added.append((replace(binding, offset=-1), beside))

    def retarget(self, old: Binding, **changed: Any) -> None:
        """Replace a binding by one that differs in some fields."""
        self.removed.append(old)
        self.add(replace(old, **changed), old)

    def carried(self, edits: Sequence[Edit]) -> ImportChanges:
        """Return the changes for the document after some edits. Imports that those delete are left out."""

        def moved(binding: Binding | None) -> Binding | None:
            if binding is None or any(edit.start <= binding.offset < edit.end for edit in edits):
                return None
            earlier = (edit for edit in edits if edit.end <= binding.offset)
            return replace(
                binding, offset=binding.offset + sum(len(e.text) - (e.end - e.start) for e in earlier)
            )

        removed = list(filter(None, map(moved, self.removed)))
        return ImportChanges(removed, [(binding, moved(beside)) for binding, beside in self.added])


class ImportEdits(Facet):
    """A language without a subclass has no bindings, so nothing of its imports is changed."""

    module = "import_edits"
    # The orders in which projects sort statements and the names in a list, the commonest first.
    statement_orders: Sequence[Callable[[Binding], Any]] = (lambda binding: binding.module,)
    name_orders: Sequence[Callable[[str], Any]] = (str.lower, str)

    def read(self, document: Document) -> list[Statement]:
        """Return a document's import statements, in order."""
        return []

    def style(
        self, document: Document, project: ProjectView | None = None, like: Document | None = None
    ) -> Style:
        """Return how a document writes imports. What it does not show is taken from the document `like`."""
        return Style(newline=document.newline)

    def render(self, bindings: Sequence[Binding], style: Style, indent: str | None = None) -> str:
        """Return a statement for bindings of one module. Given its indent, it has one name a line."""
        raise NotImplementedError

    def item(self, binding: Binding, others: Sequence[Binding]) -> str:
        """Return a binding as an item of the list in a statement of others, or "" if it is in no list."""
        return ""

    def joins(self, binding: Binding, others: Sequence[Binding], style: Style) -> bool:
        """Return whether a binding may be added to the statement of others from the same module."""
        return False

    def section(self, binding: Binding, style: Style) -> int:
        """Return the rank of the section that an import belongs to."""
        return 0

    def first_import(self, document: Document, text: str) -> Edit:
        """Return the edit that gives a document without imports these lines of imports."""
        raise NotImplementedError

    def emptied(self, document: Document, run: Run) -> Edit:
        """Return the edit that removes a run whose statements have all gone."""
        return run.edit(document)

    def is_passed_on(self, document: Document, binding: Binding) -> bool:
        """Return whether an import is there for other files to import, whether or not this one uses it."""
        return binding.reexport

    def statements(self, document: Document) -> list[Statement]:
        return document.cache.compute(_STATEMENTS, lambda: self.read(document))

    def bindings(self, document: Document) -> list[Binding]:
        """Return all that a document imports or re-exports, in order."""
        return [binding for statement in self.statements(document) for binding in statement.bindings]

    def uses(self, document: Document, binding: Binding) -> list[Reference]:
        """Return the uses of what an import binds. A dotted name is used where all of it is written."""
        scopes = Scopes.of(document.kind)
        local = binding.nested and scopes.is_hidden(document, binding.root, binding.offset)
        found = scopes.references(document, [binding.root], binding.offset if local else TOP_LEVEL)
        return [use for use in found if document.text.startswith(binding.local, use.offset)]

    def unused(self, before: Document, after: Document) -> list[Binding]:
        """Return the imports of a document that were used before an edit, and are not after it."""
        earlier = {binding: binding for binding in self.bindings(before) if not binding.nested}
        return [
            binding
            for binding in self.bindings(after)
            if binding in earlier and binding.root and not binding.nested
            if before.text.count(binding.local) != after.text.count(binding.local)
            if not self.is_passed_on(after, binding)
            if not self.uses(after, binding) and self.uses(before, earlier[binding])
            if not self._brings_a_package(after, binding)
        ]

    def _brings_a_package(self, document: Document, binding: Binding) -> bool:
        """Return whether code uses a package on the way to a dotted name, and no other import loads that."""
        others = [f"{one.local}." for one in self.bindings(document) if one != binding and not one.nested]
        packages = (binding.local[: dot.end()] for dot in re.finditer(r"\.", binding.local))
        own = tuple(package for package in packages if not any(one.startswith(package) for one in others))
        uses = Scopes.of(document.kind).references(document, [binding.root]) if own else ()
        return any(document.text.startswith(own, use.offset) for use in uses)

    def without_unused(self, before: Document, after: Document, keep: Collection[str] = ()) -> str:
        """Return the text after an edit, less the imports that it left unused. Those named in `keep` stay."""
        if before.kind.host:
            # A component's markup may use an import in ways that its code does not show.
            return after.text
        unused = [binding for binding in self.unused(before, after) if binding.local not in keep]
        return self.rewrite(after, ImportChanges(unused), self.style(after)) if unused else after.text

    def rewrite(self, document: Document, changes: ImportChanges, style: Style) -> str:
        """Return a document's text with its imports changed. What it imports already is not added again."""
        runs = list(runs_of(document, self.statements(document)))
        homes = {b.offset: (run, entry) for run in runs for entry in run.entries for b in entry.bindings}
        top = next((run for run in runs if self.is_head(document, run)), None) or Run(0, 0, [])
        gone = {binding.offset for binding in changes.removed}
        for run, entry in dict.fromkeys(homes[offset] for offset in gone):
            entry.bindings = [binding for binding in entry.bindings if binding.offset not in gone]
            run.changed = True
        for binding, beside in changes.added:
            run, origin = homes[beside.offset] if beside else (top, None)
            self._add(binding, run, origin, [*runs, top], style)
        edits = []
        for run in (run for run in runs if run.changed):
            self._write(run, style)
            edits.append(run.edit(document) if run.entries else self.emptied(document, run))
        if top not in runs and top.entries:
            self._write(top, style)
            edits.append(self.first_import(document, top.edit(document).text))
        return splice(document.text, edits)

    def rewrite_with(
        self, document: Document, edits: Iterable[Edit], changes: ImportChanges, style: Style
    ) -> str:
        """Return a document's text with its imports changed, and with edits of the rest of its code."""
        edits = list(edits)
        if not edits:
            return self.rewrite(document, changes, style) if changes else document.text
        edited = document.with_text(splice(document.text, edits))
        return self.rewrite(edited, changes.carried(edits), style) if changes else edited.text

    def is_head(self, document: Document, run: Run) -> bool:
        """Return whether new imports belong in a run, if they belong in no earlier one."""
        return run.block == TOP_LEVEL and not run.inline

    def _add(self, binding: Binding, run: Run, origin: Entry | None, runs: list[Run], style: Style) -> None:
        wanted = (binding.module, binding.name, binding.local, binding.reexport)
        earlier = (other for other in runs if other.block == run.block and other.start <= run.start)
        for home, entry in ((other, entry) for other in earlier for entry in other.entries):
            for had in entry.bindings:
                if (had.module, had.name, had.local, had.reexport) == wanted:
                    if binding.types_only or not had.types_only:
                        return
                    entry.bindings.remove(had)
                    home.changed = True
                    break
        run.changed = True
        same = (
            entry for entry in run.entries if entry.bindings and entry.bindings[0].module == binding.module
        )
        if joined := next((entry for entry in same if self.joins(binding, entry.bindings, style)), None):
            joined.bindings.append(binding)
        elif origin and origin in run.entries and not origin.bindings:
            # The statement is reused, with its comments. It keeps its place unless the run is sorted.
            origin.bindings.append(binding)
            self._place(run, origin, origin, style)
        else:
            pragma = origin.after if origin and re.search(r"noqa|ignore|disable", origin.after) else ""
            self._place(run, Entry([binding], "", after=pragma), origin, style)

    def _place(self, run: Run, entry: Entry, origin: Entry | None, style: Style) -> None:
        """Put a statement in the group and at the place where the file's own order has it."""

        def lead(other: Entry) -> Binding:
            moving = other is entry or not other.bindings
            return other.statement.bindings[0] if moving and other.statement else other.bindings[0]

        if style.in_place and origin and origin in run.entries:
            if entry is not origin:
                _insert(run, entry, origin, after=True)
            return
        new = entry.bindings[0]
        rank = self.section(new, style)
        peers = [other for other in run.entries if self.section(lead(other), style) == rank]
        if not peers:
            if entry is not origin or len(run.entries) > 1:
                lower = [other for other in run.entries if self.section(lead(other), style) < rank]
                _insert(
                    run,
                    entry,
                    lower[-1] if lower else None,
                    after=True,
                    apart=style.sections and not run.inline,
                )
            return
        closest = max(peers, key=lambda e: (_shared(lead(e).module, new.module), e is origin))
        group = next(group for group in run.groups if closest in group.entries)
        peers = [other for other in peers if other in group.entries]
        index = sorted_place(
            [lead(other) for other in peers], new, self.statement_orders[style.skipped_orders :]
        )
        if index is None:
            _insert(run, entry, origin if origin and origin in peers else peers[-1], after=True)
        else:
            _insert(run, entry, peers[max(index - 1, 0)], after=index > 0)

    def _write(self, run: Run, style: Style) -> None:
        """Bring the text of each statement of a run into line with its bindings."""
        for entry in run.entries:
            if not entry.bindings:
                run.remove(entry)
            elif entry.statement is None or tuple(entry.bindings) != entry.statement.bindings:
                entry.text = self._text(entry, style, run.indent)

    def _text(self, entry: Entry, style: Style, indent: str) -> str:
        def fits(bindings: Sequence[Binding]) -> bool:
            return len((indent + self.render(bindings, style)).expandtabs(4)) <= style.width

        old, bindings = entry.statement, entry.bindings
        edited, bindings = self._edited(entry, old, style) if old else (None, self._sorted(bindings, style))
        if old and edited is not None:
            broken = "\n" in edited
            # A formatter breaks a statement exactly when it is too long, so its result is kept that way.
            formatted = fits(old.bindings) != ("\n" in entry.text)
            if _COMMENT.search(edited) or not formatted or fits(bindings) != broken:
                return edited
        return self.render(bindings, style, None if fits(bindings) else indent)

    def _sorted(self, bindings: Sequence[Binding], style: Style) -> list[Binding]:
        return sorted(
            bindings,
            key=lambda b: (bool(self.item(b, bindings)), self.name_orders[style.skipped_orders](b.name)),
        )

    def _reordered(self, bindings: Sequence[Binding], had: Sequence[Binding], style: Style) -> list[Binding]:
        """Return a statement's bindings in the order that they had, or sorted if any is new."""
        return (
            [each for each in had if each in bindings]
            if all(each in had for each in bindings)
            else self._sorted(bindings, style)
        )

    def _edited(self, entry: Entry, old: Statement, style: Style) -> tuple[str | None, list[Binding]]:
        """Return a statement's text with its list and module changed, and its bindings in their order.

        There is no text if more than that has changed, so that the statement must be written anew.
        """
        module = entry.bindings[0].module
        had = [replace(binding, module=module) for binding in old.bindings]
        head, listed = had[: len(had) - len(old.items)], had[len(had) - len(old.items) :]
        wanted = [binding for binding in entry.bindings if binding not in head]
        # An import that is named by its module needs an alias to keep that name.
        is_renamed = any(one.local == one.module != module and not one.name for one in old.bindings)
        if is_renamed or any(one not in entry.bindings for one in head) or bool(wanted) != bool(listed):
            return None, self._reordered(entry.bindings, had, style)
        if any(
            not self.item(b, had) or (b not in had and not self.joins(b, had, Style(inline_types=True)))
            for b in wanted
        ):
            return None, self._reordered(entry.bindings, had, style)
        start, end = (offset - old.start for offset in old.module_span)
        shift = len(module) - (end - start)
        spans = [(a - old.start, b - old.start) for a, b in old.items]
        spans = [(a + shift, b + shift) if a >= end else (a, b) for a, b in spans]
        names = CommaList(entry.text[:start] + module + entry.text[end:], spans)
        for binding in (binding for binding in wanted if binding not in listed):
            index = sorted_place(
                [each.name for each in listed], binding.name, self.name_orders[style.skipped_orders :]
            )
            index = len(listed) if index is None else index
            names.insert(index, self.item(binding, had))
            listed.insert(index, binding)
        for index in reversed(range(len(listed))):
            if listed[index] not in wanted:
                names.remove(index)
                del listed[index]
        return names.text, [*head, *listed]


def _shared(one: str, other: str) -> int:
    """Return how many characters two modules' names have in common at their start."""
    return next(
        (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
    )


def _insert(run: Run, entry: Entry, neighbour: Entry | None, *, after: bool, apart: bool = False) -> None:
    """Put an entry beside another, or first if there is none. With `apart` it gets a group of its own."""
    if neighbour is entry:
        return
    if entry in run.entries:
        run.remove(entry)
    at = next((at for at, group in enumerate(run.groups) if neighbour in group.entries), -1)
    if not run.groups or (apart and (neighbour is None or run.groups[at].entries[-1] is neighbour)):
        run.groups.insert(at + 1, Group([entry]))
    elif neighbour is None:
        run.groups[0].entries.insert(0, entry)
    else:
        entries = run.groups[at].entries
        entries.insert(entries.index(neighbour) + after, entry)

"""Rewriting all that is known to refer to the files that move, and listing what only may."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from truename.analysis import imports
from truename.analysis.imports.project_view import SnapshotView
from truename.analysis.paths.patterns import Patterns
from truename.analysis.paths.text_references import (
    PathReferences,
    TextReference,
    from_folder,
    import_spans,
    qualified_names,
)
from truename.errors import InputError
from truename.languages.semantics.moves import Moves, PathMap, Relocation
from truename.languages.semantics.testing import Testing
from truename.refactor import load_effects
from truename.refactor.changeset import ChangeSet
from truename.refactor.code import Code
from truename.refactor.move_file import broken_imports, resource_names, ties
from truename.refactor.pending_project import (
    PendingView,
    files_holding,
    resolver_for,
    site_at,
    site_of,
    write_code,
)
from truename.refactor.proposal import Proposal, Undecided
from truename.text.document import Document
from truename.text.splice import Overlap
from truename.text.wording import listed
from truename.workspace.call import Call

# What precedes the value that a program takes where an environment variable is not set.
_DEFAULT_OF = re.compile(r"""(?i:env\w*(?:\.setdefault|\.get)?)\(\s*["']([A-Z_]+)["'],\s*["']\Z""")


@dataclass
class Rewriting:
    """Fills in the proposal of one move. Its methods block."""

    call: Call
    graph: imports.Graph
    move: PathMap
    proposal: Proposal
    # The file's code joins that of the target, which sees to the imports of those two.
    merging: bool = False
    # Whether a path or a name in some text leads to what moves, which shows how that is loaded.
    is_named: bool = False
    # Whether code gives its whole path.
    _is_loaded: bool = False
    # The spans of each file that a reference has been found in, so that each is dealt with once.
    _seen: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    # The lines of each file on which a path has been rewritten or listed.
    _lines: dict[str, set[int]] = field(default_factory=dict)

    @property
    def _changes(self) -> ChangeSet:
        return self.proposal.changes

    def follow_paths(self) -> None:
        """Rewrite the paths in text. This comes first, as a config's paths decide how imports resolve."""
        paths = PathReferences(self.call, self.move)
        patterns = Patterns(self.call, self.move, paths)
        for finder in (patterns, paths):
            holding = (each for word in sorted(finder.words) for each in files_holding(self.call, word))
            for document in {each.path: each for each in (*holding, *self._moving_texts)}.values():
                self._take(document, finder.find(document))
        if patterns.of_checkers:
            where = listed([*dict.fromkeys(patterns.of_checkers)])
            self.call.remark(f"What moves leaves the glob of a linter or a formatter: {where}.")

    def follow_imports(self, *, in_place: bool = False) -> None:
        """Have each family of languages rewrite its imports, and the names that it knows the files by.

        With `in_place`, no import is sorted anew.
        """
        involved = broken_imports.involved(self.graph, self.move)
        self.proposal.reads.update(path for path in involved if path not in self.move.files)
        kinds = {kind.family: kind for kind in map(self.call.kind, involved)}
        before = SnapshotView(self.call.snapshot)
        after = PendingView(self.call, self._changes, gone=self.move.source if self.merging else "")
        for family, kind in sorted(kinds.items()):
            facet, resolvers = Moves.of(kind), (resolver_for(family, before), resolver_for(family, after))
            if facet.rewrites and resolvers[0] and resolvers[1]:
                own = [path for path in involved if self.call.kind(path).family == family]
                holding = _Holding(self.call, family)
                relocation = Relocation(self.move, resolvers[0], resolvers[1], own, self._code, holding)
                moving = (Code(one).document for one in self._moving_texts if one.kind.family == family)
                relocation.in_place = in_place or any(map(load_effects.set_ups, moving))
                facet.rewrite(relocation)
                self._take_relocation(facet, relocation)

    def list_the_rest(self) -> None:
        """List what is still broken or tied to the old place, and put each list in order."""
        for document, references in resource_names.find(
            self.call, self.graph, self.move, named=self.is_named
        ):
            self._take(document, references)
        found = [*broken_imports.find(self.call, self.graph, self._changes, self.move)]
        for document in self._moving_texts if not self.merging else ():
            found += ties.own_places(document, self.move, self._lines.get(document.path, ()))
        found += filter(self._is_new, ties.relative_names(self.call, self.move))
        found += filter(
            self._is_new, ties.bare_names(self.call, self.graph, self.move, named=self._is_loaded)
        )
        found += filter(self._is_new, ties.shortened_names(self.call, self.move))
        self.is_named |= any(each.hit.reason == "string" for each in found)
        # Where a string gives the module's name, that string is what must change.
        found += () if self.is_named else ties.open_paths(self.call, self.graph, self.move)
        found += ties.inner_names(self.call, self.move)
        by_line: dict[tuple[str, int], Undecided] = {}
        known = {_line_of(each) for each in self.proposal.undecided}
        by_line |= {_line_of(each): each for each in found if _line_of(each) not in known or each.edits}
        self.proposal.undecided += by_line.values()
        self.proposal.undecided.sort(key=lambda each: (each.hit.reason != "importer", each.hit.key))
        self.proposal.mentions.sort(key=lambda each: each.hit.key)

    def _code(self, path: str) -> Document:
        return Code(self.call.document(path)).document

    @cached_property
    def _moving_texts(self) -> list[Document]:
        documents = []
        for path in filter(self.call.snapshot.is_project, self.move.files):
            try:
                documents.append(self.call.document(path))
            except InputError as error:
                # A binary file holds no path. One of code that cannot be read may.
                if self.call.kind(path).role in ("source", "host"):
                    self.call.gap("skipped_file", error.message)
        return documents

    def _take_relocation(self, facet: Moves, relocation: Relocation) -> None:
        # A style sheet or a picture is named by the code that imports it.
        is_resource = not self.call.kind(self.move.source).family and self.move.source in self.move.files
        self.is_named |= is_resource and bool(relocation.texts)
        for path, text in relocation.texts.items():
            if not (self.merging and path in (self.move.source, self.move.target)):
                write_code(self._changes, self.call.document(path), text)
        for path, text in relocation.created.items():
            self._changes.create(path, text)
        self.proposal.blockers += relocation.blockers
        self.proposal.undecided += (site_of(self.call, doubt) for doubt in relocation.doubts)
        documents = {each.path: each for name in relocation.names for each in files_holding(self.call, name)}
        for document in documents.values():
            self._take(document, qualified_names(document, facet, relocation))

    def _take(self, document: Document, references: Iterable[TextReference]) -> None:
        """Rewrite the exact references of a file. The others are possible sites, or mentions in prose."""
        facet = Moves.of(document.kind)
        for reference in references:
            if document.path not in self._seen:
                self._seen[document.path] = import_spans(document) if facet.rewrites else []
            is_run = reference.in_expression and document.kind.role != "prose"
            context = "string" if is_run else facet.context(document, reference.offset)
            is_inert = document.kind.role == "data" and not facet.is_in_a_link(document, reference.offset)
            mention = context == "comment" or (is_inert and not reference.exact)
            reason = "" if mention else "string" if document.kind.role == "source" else "template"
            site = site_at(document, reference.offset, reference.old, reason, reference.edits)
            if context == "code" or not self._is_new(site):
                continue
            self._lines.setdefault(document.path, set()).add(document.line_of(reference.offset))
            self.is_named |= not mention and self._shows_how_it_is_loaded(document)
            is_code = document.kind.role == "source" and not Testing.of(document.kind).is_test_code(
                document.path
            )
            self._is_loaded |= (
                is_code and reference.exact and not mention and document.path not in self.move.files
            )
            if mention:
                self.proposal.mentions.append(site)
            elif not (reference.exact and self._rewrite(document, reference)):
                self.proposal.undecided.append(site)
            elif variable := _DEFAULT_OF.search(
                document.text, max(0, reference.offset - 120), reference.offset
            ):
                self.call.remark(f"An environment that sets {variable[1]} must be given the new name too.")

    def _shows_how_it_is_loaded(self, document: Document) -> bool:
        """Return False for a file that moves too, and for a test that names a template of the program."""
        is_test = Testing.of(document.kind).is_test_code
        only_expects = is_test(document.path) and not is_test(self.move.source)
        return document.path not in self.move.files and not (
            only_expects and from_folder(self.move.source, "template")
        )

    def _rewrite(self, document: Document, reference: TextReference) -> bool:
        try:
            self._changes.edit(document, reference.edits or ())
        except (Overlap, InputError):
            return False
        return True

    def _is_new(self, site: Undecided) -> bool:
        """Return whether no reference has been found at a site yet, and record it."""
        path, start = site.hit.key
        end, spans = start + max(len(site.hit.site.word), 1), self._seen.setdefault(path, [])
        if any(first < end and start < last for first, last in spans):
            return False
        spans.append((start, end))
        return True


@dataclass
class _Holding:
    """Finds the files of one family that hold a word."""

    call: Call
    family: str

    def __call__(self, word: str) -> list[str]:
        return [
            each.path
            for each in files_holding(self.call, word)
            if each.kind.family == self.family and each.kind.dialect
        ]


def _line_of(site: Undecided) -> tuple[str, int]:
    return site.hit.document.path, site.hit.document.line_of(site.hit.site.offset)

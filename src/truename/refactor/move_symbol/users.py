"""The files that import moved declarations: by name, through `*`, or as members of their module."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from truename.languages.semantics.import_statements import Binding
from truename.languages.semantics.symbol_moves import MemberUse, Origin, SymbolMoves
from truename.refactor.code import Code
from truename.refactor.move_symbol.transfer import Source, Transfer
from truename.refactor.pending_project import files_holding
from truename.syntax import Import
from truename.text.document import Document

_MEMBER_ARGUMENT = re.compile(r"\s*,\s*[\"'`]([\w$]+)[\"'`]")
_ASSIGNMENT = re.compile(r"\s*[-+|]?=(?!=)")


def true_origin(transfer: Transfer, path: str, binding: Binding) -> Origin | None:
    """Return the declaration or the module that an import leads to through re-exports, on disk."""
    origin = transfer.facet.origin(transfer.resolver, path, binding)
    return origin and (_declaration(transfer, origin, set()) or origin)


def _declaration(transfer: Transfer, origin: Origin, seen: set[Origin]) -> Origin | None:
    """Return where a module's export is declared, or None if the module is not seen to have it."""
    facet, call, (path, name) = transfer.facet, transfer.call, origin
    readable = call.snapshot.is_project(path) and call.kind(path).family == transfer.target.kind.family
    if not name or not readable or origin in seen:
        return None
    seen.add(origin)
    document = Code(call.document(path)).document
    if name in document.text or name == "default":
        name = local_name(facet, document, name)
        if name in facet.bound_names(document):
            return Origin(path, name)
    bindings = [each for each in transfer.editor.bindings(document) if not each.nested]
    if named := next((each for each in bindings if each.local == name), None):
        onward = facet.origin(transfer.resolver, path, named)
        return onward and (_declaration(transfer, onward, seen) or onward)
    starred = (facet.origin(transfer.resolver, path, each) for each in bindings if each.name == "*")
    found = (_declaration(transfer, Origin(each.path, name), seen) for each in starred if each)
    return next(filter(None, found), None)


def local_name(facet: SymbolMoves, document: Document, public: str) -> str:
    """Return what a module itself calls one of its exports."""
    exports = (*facet.exports(document), *(each for unit in facet.units(document) for each in unit.exports))
    return next((each.local for each in exports if each.public == public), public)


class Users:
    """Finds the users of the sources of one transfer."""

    def __init__(self, transfer: Transfer) -> None:
        self._transfer, self._facet, self._editor = transfer, transfer.facet, transfer.editor
        # For each source: the name that each moved export has in the target, by the name that it had.
        self.publics: dict[str, dict[str, str]] = {}
        # Whether what a file assigns to, or names in a string, follows to the target: by file and name.
        self.follows: dict[tuple[str, str], bool] = {}
        self._qualifying: dict[str, list[Document]] = {}

    def qualifying(self, source: Source) -> list[Document]:
        """Return the code, on disk, of the files that may use a source as a whole module, or through `*`."""
        if source.path not in self._qualifying:
            transfer = self._transfer
            whole = ("*", transfer.facet.module_word(source.path), "default")
            paths = {
                path
                for path, found in self._imports(source)
                if not found.names or any(name in whole for name, _ in found.names)
            }
            if packages := transfer.facet.loaded_first(transfer.resolver, source.path):
                indirect = {path for package in packages for path in transfer.graph.importers[package]}
                texts = (each for name in source.names for each in files_holding(transfer.call, name))
                paths |= {
                    each.path
                    for each in texts
                    if each.path in indirect and re.search(rf"\b{whole[1]}\s*\.", each.text)
                }
            documents = (
                Code(transfer.call.document(path)).document for path in sorted(paths - {source.path})
            )
            self._qualifying[source.path] = list(documents)
        return self._qualifying[source.path]

    def importers(self, source: Source, names: Collection[str], *, late: bool = False) -> set[str]:
        """Return the files that import one of some names. With `late`, only in a function."""
        return {
            path
            for path, found in self._imports(source)
            if found.deferred >= late and any(name in names for name, _ in found.names)
        }

    def taking_members(self, source: Source) -> set[str]:
        """Return the files that take a moving name from a source's module, or may, through `*`."""
        return {
            document.path
            for document in self.qualifying(source)
            if any(use.member in source.names for _, use in self.member_uses(document, source.path))
            or any(each.name == each.local == "*" for each in self._editor.bindings(document))
        }

    def _imports(self, source: Source) -> Iterator[tuple[str, Import]]:
        graph = self._transfer.graph
        for path in graph.importers[source.path] - {source.path}:
            yield from ((path, link.source) for link in graph.links[path] if source.path in link.targets)

    def member_uses(self, document: Document, path: str) -> Iterator[tuple[Binding, MemberUse]]:
        """Yield a file's uses of another's module as an object, each with its import."""
        seen = set()
        for binding in sorted(self._editor.bindings(document), key=lambda each: -len(each.local)):
            for use in self._facet.member_uses(self._transfer.resolver, document, binding, path):
                if use.start not in seen:
                    seen.add(use.start)
                    yield binding, use

    def taken_from(self, source: Source) -> set[str]:
        """Return the names that other files take from a source, which may be ones that it only imports."""
        taken = {name for _, found in self._imports(source) for name, _ in found.names}
        for document in self.qualifying(source):
            taken |= {
                use.member or named_member(document, use)
                for _, use in self.member_uses(document, source.path)
            }
            if any(each.name == "*" for each in self._editor.bindings(document)):
                names = {
                    each.root for each in self._editor.bindings(source.document)
                } | self._facet.bound_names(source.document)
                taken |= {use.name for use in self._transfer.scopes.references(document, names)}
        return taken


def named_member(document: Document, use: MemberUse) -> str:
    """Return the name in a call such as `patch.object(module, "name")`, where a use is that module."""
    found = _MEMBER_ARGUMENT.match(document.text, use.end) if not use.member else None
    return found[1] if found else ""


def replaces_member(document: Document, use: MemberUse) -> bool:
    """Return whether a use of a module assigns to a member of it, or names one in a string."""
    return not use.member or bool(_ASSIGNMENT.match(document.text, use.end + len(use.member)))

"""The types that only comments name, and that a move parts from their declarations or imports."""

from __future__ import annotations

from dataclasses import replace

from truename.languages.semantics.import_statements import Binding
from truename.refactor.move_symbol.transfer import Source, Transfer
from truename.text.document import Document


def keep_in_reach(transfer: Transfer, source: Source) -> None:
    """Have the source and the target import the types that their comments had from the source. Blocks."""
    facet, paths = transfer.facet, (source.path, transfer.target.path)
    for path, other in (paths, paths[::-1]) if not transfer.whole else ():
        document = transfer.code(path)
        lacking = sorted({*facet.comment_types(document).used} - _bound(transfer, document))
        found = (_binding(transfer, source, document, transfer.code(other), name) for name in lacking)
        if bindings := [*filter(None, found)]:
            transfer.write(path, facet.with_comment_imports(document, bindings, source.document))


def _bound(transfer: Transfer, document: Document) -> set[str]:
    imported = {one.root for one in _imports(transfer, document)}
    return {
        *transfer.facet.bound_names(document),
        *transfer.facet.comment_types(document).declared,
        *imported,
    }


def _imports(transfer: Transfer, document: Document) -> list[Binding]:
    return [*transfer.editor.bindings(document), *transfer.facet.comment_types(document).imported]


def _binding(
    transfer: Transfer, source: Source, user: Document, other: Document, name: str
) -> Binding | None:
    """Return the import by which a file gets what a name meant in the source, if it meant anything there."""
    facet, resolver = transfer.facet, transfer.resolver
    if name not in _bound(transfer, source.document):
        return None
    if imported := next((one for one in _imports(transfer, source.document) if one.root == name), None):
        return replace(
            imported, module=facet.respecified(resolver, source.document, imported.module, user.path)
        )
    exports = (*facet.exports(other), *(one for unit in facet.units(other) for one in unit.exports))
    publics = [one.public for one in exports if one.local == name]
    publics += [name] if name in facet.comment_types(other).declared else []
    module = facet.specifier(resolver, user.path, other.path, (source.document, ""))
    return Binding(module, publics[0], name, types_only=True) if publics else None

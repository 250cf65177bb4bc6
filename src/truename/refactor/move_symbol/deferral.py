"""Breaking an import cycle, by making one of its imports only when a function needs it."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from truename import syntax
from truename.analysis.symbols import places
from truename.languages.semantics.import_statements import Binding
from truename.refactor.changeset import ChangeSet
from truename.refactor.move_symbol.transfer import Transfer
from truename.refactor.pending_project import files_holding
from truename.text.document import Document

# If a function leads back through more functions than this, it may well run while modules load.
_MOST_CALLERS = 200


def defer(
    transfer: Transfer, changes: ChangeSet, importer: str, imported: str, loading: Collection[str]
) -> bool:
    """Defer the imports of one file by another that the move has added, and return whether that can be done.

    `loading` are the files that may be half loaded in the cycle. Blocks.
    """
    call, facet, editor = transfer.call, transfer.facet, transfer.editor
    document = changes.document(importer)
    if document.kind.host or not changes.is_changed(importer):
        return False
    had = editor.bindings(call.document(importer)) if call.snapshot.exists(importer) else []

    def is_new(binding: Binding) -> bool:
        origin = facet.origin(transfer.resolver, importer, binding)
        return origin is not None and origin.path == imported and binding not in had

    at_top = (one for one in editor.bindings(document) if not (one.nested or one.types_only))
    bindings = list(filter(is_new, at_top))
    if not bindings or any(_is_passed_on(transfer, changes, document, one) for one in bindings):
        return False
    uses = [use.offset for one in bindings for use in editor.uses(document, one) if not use.types_only]
    if _may_run_while_loading(_functions_at(document, uses), [changes.document(path) for path in loading]):
        return False
    text = facet.with_local_imports(document, bindings, editor.style(document, transfer.resolver.project))
    if text is not None:
        changes.write(importer, text)
    return text is not None


def _is_passed_on(transfer: Transfer, changes: ChangeSet, document: Document, binding: Binding) -> bool:
    """Return whether other code takes an imported name from this file, be it only to replace it in a test."""
    if transfer.editor.is_passed_on(document, binding):
        return True
    module = transfer.facet.module_word(document.path)
    holders = (
        changes.document(each.path)
        for each in files_holding(transfer.call, binding.root)
        if each.path != document.path and changes.exists(each.path)
    )
    for other in holders:
        if any(site.receiver.endswith(module) for site in syntax.sites(other, binding.root)):
            return True
        taken = other.kind.family == document.kind.family and transfer.editor.bindings(other)
        origins = (transfer.facet.origin(transfer.resolver, other.path, one) for one in taken or ())
        if any(one and one.path == document.path and one.name in (binding.root, "*") for one in origins):
            return True
    return False


def _functions_at(document: Document, offsets: Iterable[int]) -> set[str]:
    """Return the names by which the functions around some offsets are called, a class's for its own."""
    names = set()
    for offset in offsets:
        function = places.enclosing_callable(document, offset)
        while function:
            is_unnamed = function.implicit or function.kind == "constructor"
            names.add(function.parent.name if is_unnamed and function.parent else function.name)
            function = function.parent if function.local else None
    return names


def _may_run_while_loading(functions: set[str], documents: Collection[Document]) -> bool:
    """Return whether the top level of a document may call one of some functions, however indirectly."""
    pending, seen = list(functions), set(functions)
    while pending and len(seen) <= _MOST_CALLERS:
        name = pending.pop()
        for document in (each for each in documents if name in each.text):
            for site in (one for one in syntax.sites(document, name) if one.role in ("call", "use")):
                around = places.enclosing_callable(document, site.offset)
                in_body = around is not None and (around.local or site.offset > around.signature[1])
                if site.role == "call" and not in_body:
                    return True
                callers = _functions_at(document, [site.offset]) - seen if in_body else set()
                seen |= callers
                pending += callers
    return bool(pending)

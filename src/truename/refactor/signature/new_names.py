"""The imports that new parameters and values need, and those that removed ones leave unused."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from truename import syntax
from truename.analysis.imports.project_view import SnapshotView
from truename.languages.semantics.import_edits import ImportChanges, ImportEdits
from truename.languages.semantics.import_statements import Binding
from truename.languages.semantics.scopes import Scopes
from truename.languages.semantics.signatures import Signatures
from truename.refactor import new_cycles
from truename.refactor.changeset import ChangeSet
from truename.refactor.code import Code, drop_unused_imports, rewrite_code
from truename.refactor.signature.call_sites import CallSite
from truename.refactor.signature.members import Member
from truename.text.document import Document
from truename.text.paths import folder_of
from truename.text.wording import listed
from truename.workspace.call import Call

# How many files are read to see how the project imports a name.
_EXAMPLES = 20


def bring_into_scope(
    call: Call, changes: ChangeSet, family: Sequence[Member], sites: Sequence[CallSite]
) -> list[str]:
    """Edit the imports of the changed files. Return a sentence if one fails, or a name stays undefined."""
    main = family[0]
    # The names that each file newly uses.
    wanted: dict[str, set[str]] = defaultdict(set)
    for member in family:
        texts = [text for one in member.change.added for text in (one.type, one.default)]
        _add_names(wanted, member.code.document, texts, member.listing.span[1])
    for site in sites:
        own = {one.name for m in family for one in m.change.added if m.encloses(*_position(site))}
        texts = [text for text in site.new.values if text not in own] if site.new else []
        _add_names(wanted, site.code.document, texts, _position(site)[1])
    undefined, importing = [], []
    for path in list(changes.texts()):
        before = Code(call.document(path)).document
        facet, needed = ImportEdits.of(before.kind), ImportChanges()
        for name in sorted(wanted[path]):
            if binding := _import_for(call, main, before, name):
                needed.add(binding)
            elif Signatures.of(before.kind).misses_undefined(before, name):
                undefined.append(f"{name} in {path}")
        if needed:
            importing.append(path)
            after = Code(changes.document(path)).document
            rewrite_code(
                changes, path, facet.rewrite(after, needed, facet.style(after, SnapshotView(call.snapshot)))
            )
        drop_unused_imports(changes, call.document(path))
    found = [f"A value uses a name that is not defined there ({listed(undefined, 2)})."] if undefined else []
    return found + new_cycles.objections(call, changes, importing)


def _position(site: CallSite) -> tuple[str, int]:
    return site.hit.document.path, site.code.offset(site.hit.site.offset)


def _add_names(wanted: dict[str, set[str]], document: Document, texts: Sequence[str], offset: int) -> None:
    """Record the names in some code that nothing in a document binds at an offset."""
    for text in filter(None, texts):
        for name in Signatures.of(document.kind).free_names(document.kind, text):
            declared = any(one.name == name and not one.parent for one in syntax.declarations(document))
            imported = any(one.root == name for one in ImportEdits.of(document.kind).bindings(document))
            if not (declared or imported or Scopes.of(document.kind).is_hidden(document, name, offset)):
                wanted[document.path].add(name)


def _import_for(call: Call, main: Member, document: Document, name: str) -> Binding | None:
    """Return how a document can import what the function's file, or else the whole project, calls so."""
    facet, home = ImportEdits.of(document.kind), main.code.document
    if any(one.name == name and not one.parent for one in syntax.declarations(home)):
        owner = main.declaration.qualified.partition(".")[0]
        beside = next((one for one in facet.bindings(document) if one.name == owner and one.root), None)
        return beside and replace(beside, name=name, local=name)
    if found := _bindings(home, document, name):
        return found.pop()
    paths = [
        path for path in call.snapshot.containing(name) if call.kind(path).family == document.kind.family
    ]
    others = (Code(call.document(path)).document for path in paths[:_EXAMPLES])
    found = {one for other in others for one in _bindings(other, document, name)}
    if found:
        return found.pop() if len({(one.module, one.name) for one in found}) == 1 else None
    is_standard = name in Signatures.of(document.kind).standard_modules
    return Binding(name, "", name) if is_standard else None


def _bindings(source: Document, target: Document, name: str) -> set[Binding]:
    """Return the imports of a name in one file that would mean the same in another."""
    beside = folder_of(source.path) == folder_of(target.path)
    return {
        one
        for one in ImportEdits.of(source.kind).bindings(source)
        if one.root == name and (beside or not one.module.startswith("."))
    }

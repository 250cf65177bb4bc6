"""Deleting a symbol: all its declarations, its exports, and the imports that only it needed."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from truename import syntax
from truename.analysis import imports
from truename.analysis.audit.run import audit
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols.places import Place
from truename.analysis.symbols.subject import Subject
from truename.languages.semantics.editing import Editing
from truename.languages.semantics.import_edits import ImportChanges, ImportEdits
from truename.languages.semantics.symbol_moves import SymbolMoves
from truename.refactor import generated_files, load_effects, placement
from truename.refactor.changeset import ChangeSet
from truename.refactor.code import Code, drop_unused_imports, rewrite_code
from truename.refactor.proposal import Proposal, Undecided, site_blockers
from truename.text.rebase import edits_between
from truename.text.splice import splice
from truename.workspace.call import Call


async def propose(call: Call, subject: Subject) -> tuple[Proposal, list[Hit]]:
    """Return the deletion of a symbol, and the uses that it would leave behind."""
    usage = await audit(call, subject, "full")
    own = [place for place in subject.places if place.declaration and call.snapshot.is_project(place.path)]

    def outside(hits: Sequence[Hit]) -> list[Hit]:
        return [hit for hit in hits if not any(_holds(place, hit) for place in own)]

    changes = ChangeSet(call)
    hits = [hit for hit in outside(usage.hits) if hit.site.role != "prose"]
    possible = outside(usage.possible)
    reaching = {hit.document.path for hit in usage.hits}
    exports = [hit for hit in possible if hit.site.role == "export" and hit.document.path in reaching]
    removed = await asyncio.to_thread(_remove_listings, changes, [*hits, *exports])
    uses = [hit for hit in hits if hit not in removed]
    blockers = site_blockers(uses, "use", "of it would be left") + usage.blockers("delete")
    for path in sorted({place.path for place in own}):
        here = [place for place in own if place.path == path]
        blockers += await asyncio.to_thread(_remove_declarations, call, changes, here)
    if imports.traces(subject.document.kind):
        blockers += await asyncio.to_thread(load_effects.lost, call, await imports.graph(call), changes)
    proposal = Proposal(
        f"delete {subject.place.qualified}",
        changes,
        [Undecided(hit, blocks=not hit.harmless) for hit in possible if hit not in removed],
        [Undecided(hit) for hit in outside(usage.mentions)],
        blockers,
        origins=generated_files.declaring(subject),
        word=subject.name,
        trial="none" if uses else "required",
        audited=True,
        doubt=("possible use", "of it would be left"),
    )
    return proposal, uses


def _holds(place: Place, hit: Hit) -> bool:
    """Return whether a site goes with a declaration: it stands in it, or in its comment."""
    assert place.declaration
    start, end = placement.extent(place.declaration)
    return place.path == hit.document.path and start <= hit.site.offset < end


def _remove_listings(changes: ChangeSet, hits: Sequence[Hit]) -> list[Hit]:
    """Remove the sites that only export or import the symbol, and return them.

    Imports stay if there is any other use, so that a forced deletion fails where the name is imported.
    """
    removed = [hit for hit in hits if _remove_export(changes, hit)]
    others = [hit for hit in hits if hit not in removed]
    if all(hit.site.role == "import" for hit in others):
        removed += [hit for hit in others if _remove_import(changes, hit)]
    return removed


def _remove_export(changes: ChangeSet, hit: Hit) -> bool:
    """Remove the entry of an export list at a site, and return whether there is one."""
    code, site = Code(hit.document), hit.site
    kind = code.document.kind
    if not (site.role == "export" or Editing.of(kind).is_exported(code.document, code.offset(site.offset))):
        return False
    facet = SymbolMoves.of(kind)
    names = {one.local for one in facet.exports(code.document) if site.word in (one.local, one.public)}
    if names:
        now = Code(changes.document(hit.document.path)).document
        rewrite_code(changes, hit.document.path, facet.without_exports(now, names))
    return bool(names)


def _remove_import(changes: ChangeSet, hit: Hit) -> bool:
    """Remove the import at a site, and return whether the language's imports can be edited."""
    before, now = Code(hit.document), Code(changes.document(hit.document.path)).document
    facet = ImportEdits.of(now.kind)
    offset = before.offset(hit.site.offset)
    statements = (one for one in facet.statements(before.document) if one.start <= offset < one.end)
    named = [one for statement in statements for one in statement.bindings if one.name == hit.site.word]
    gone = [one for one in facet.bindings(now) if one in named]
    if not named or any(one.nested for one in named):
        return False
    rewrite_code(changes, hit.document.path, facet.rewrite(now, ImportChanges(gone), facet.style(now)))
    return True


def _remove_declarations(call: Call, changes: ChangeSet, own: list[Place]) -> list[str]:
    """Remove the declarations of one file, and return why the values of others would change, if they would.

    They go last first and one at a time, so that each sees the blank lines that the others left.
    """
    file, code = own[0].document, Code(own[0].document)
    document, facet = code.document, Editing.of(code.document.kind)
    blockers = []
    for place in sorted(own, key=lambda place: -place.offset):
        declaration = syntax.declaration_at(document, code.offset(place.offset)) or place.declaration
        assert declaration
        counted = facet.gives_position(document, declaration)
        edit = facet.placeholder(document, declaration) if counted else None
        if edit:
            call.remark(f"{edit.text} takes its place, so that what follows keeps its value.")
        elif counted:
            blockers.append(f"What follows {place.qualified} is known by its position, which would change.")
        document = document.with_text(
            splice(document.text, [edit or placement.delete(document, declaration)])
        )
    changes.edit(file, code.lifted(edits_between(code.document.text, document.text)))
    drop_unused_imports(changes, file)
    return blockers

"""Moving declarations where each file is a module: what the target must import, and what the source must."""

from __future__ import annotations

from truename.languages.semantics.import_edits import ImportChanges
from truename.languages.semantics.import_statements import Binding
from truename.languages.semantics.symbol_moves import Export
from truename.refactor.move_symbol import comment_types, loggers, side_effects
from truename.refactor.move_symbol.layout import cut
from truename.refactor.move_symbol.named_members import follow_named_members
from truename.refactor.move_symbol.target import Target
from truename.refactor.move_symbol.transfer import Source, Transfer, unshared_helpers
from truename.refactor.move_symbol.user_edits import rewrite_users
from truename.refactor.move_symbol.users import Users
from truename.text.wording import listed


def move(transfer: Transfer) -> None:
    """Fill in the proposal of a transfer. Raises `InputError` if a name would clash in the target."""
    users = Users(transfer)
    for source in transfer.sources if not transfer.whole else ():
        _take_helpers(transfer, source, users)
    # A file whose moving code imports another's comes after that one.
    paths = {source.path for source in transfer.sources}
    transfer.sources.sort(key=lambda source: len(paths & transfer.graph.dependencies([source.path]).keys()))
    target = Target(transfer)
    for source in transfer.sources:
        users.publics[source.path] = target.receive(source)
    transfer.check_hazards()
    target.write()
    for source in transfer.sources:
        if transfer.whole:
            transfer.proposal.changes.delete(source.path)
            continue
        kept = follow_named_members(transfer, source, users)
        loggers.doubt_their_names(transfer, source)
        side_effects.check(transfer, source, users)
        _leave(transfer, source, users.publics[source.path], target.needed[source.path], kept)
    rewrite_users(transfer, users)
    for source in transfer.sources:
        comment_types.keep_in_reach(transfer, source)


def _take_helpers(transfer: Transfer, source: Source, users: Users) -> None:
    """Avoid a cycle: copy what each file has its own of, and take along what only the moving code uses."""
    facet, document = transfer.facet, source.document
    units = facet.units(document)
    cyclic = transfer.is_cyclic(source)
    if cyclic and not source.free_names().keys().isdisjoint(facet.bound_names(document) - set(source.names)):
        outside = users.taken_from(source) | {each.local for each in facet.exports(document)}
        movable = {
            name
            for unit in units
            if not (unit.public or unit.registrars or unit.problem)
            for name in unit.names
        }
        holders = transfer.holders([document], movable - outside)

        def needs(names: set[str]) -> set[str]:
            return set(source.free_names(transfer.with_attached(document, names)))

        helpers = source.helpers = unshared_helpers(needs, holders, set(source.names))
        source.units = transfer.with_attached(document, {*source.names, *helpers})
        transfer.remark_along(sorted(helpers), "as nothing else uses them and an import would make a cycle")
    needed, there = source.free_names().keys() - set(source.names), facet.bound_names(transfer.target)
    repeatable = (unit for unit in units if unit.per_file or (unit.chosen and there.isdisjoint(unit.chosen)))
    unimportable = (
        needed if cyclic else needed.intersection(transfer.scopes.uncertain_names(document).conditional)
    )
    source.copied = [unit for unit in repeatable if unimportable & {*unit.names, *unit.chosen} - there]
    if copied := [name for unit in source.copied for name in (*unit.names, *unit.chosen)]:
        why = "would make a cycle" if cyclic else "may fail"
        transfer.call.remark(f"{transfer.target.path} gets its own {listed(copied)}, as an import {why}.")


def _leave(
    transfer: Transfer, source: Source, publics: dict[str, str], needed: list[str], kept: set[str]
) -> None:
    """Take the code out of a source, and bring its imports and exports into line.

    `needed` are the names that the target imports from it, and `kept` those that other files take from it.
    """
    facet, document, changes = transfer.facet, source.document, ImportChanges()
    cyclic = bool(needed) or source.path in transfer.graph.dependencies([transfer.target.path])
    still_listed = [
        each
        for name in source.names
        for each in _import_back(transfer, source, name, publics, changes, cyclic)
    ]
    copied = (unit for unit in source.copied if unit.names and kept.isdisjoint(unit.names))
    unused = [unit for unit in copied if not source.staying_uses(unit.names)]
    left = transfer.rewrite(document, cut(document, [*source.units, *unused]), changes)
    left = left.with_text(
        facet.without_exports(left, set(source.names) - {each.local for each in still_listed})
    )
    exports = [*(Export(name, name) for name in needed), *still_listed]
    transfer.write(source.path, facet.with_exports(left, exports, document))
    transfer.drop_unused_imports(document, kept)
    left = transfer.code(source.path)
    transfer.write(source.path, facet.tidied(document, left.text))
    if not facet.units(left) and not transfer.editor.bindings(left):
        transfer.call.remark(f"{source.path} is left with no code.")


def _import_back(
    transfer: Transfer,
    source: Source,
    name: str,
    publics: dict[str, str],
    changes: ImportChanges,
    cyclic: bool,
) -> list[Export]:
    """Have a source import a moved name if it uses it or passes it on. Return what it must still list."""
    facet, document = transfer.facet, source.document
    exports = [*facet.exports(document), *(export for unit in source.units for export in unit.exports)]
    own = [name] if facet.exports_everything else [each.public for each in exports if each.local == name]
    is_type = any(unit.is_type for unit in source.units if name in unit.names)
    module = facet.specifier(transfer.resolver, source.path, transfer.target.path, (document, ""))
    still_listed = []
    for public in dict.fromkeys(own) if transfer.keep_export and name not in source.helpers else ():
        plain = Binding(module, publics[public], name, is_type)
        forward = facet.forwarded(document, plain, public)
        changes.add(forward or plain)
        still_listed += [] if forward else [Export(name, public)]
    if uses := source.staying_uses([name]):
        as_type = cyclic or facet.prefers_type_import(document, is_type)
        changes.add(
            Binding(
                module,
                publics[own[0]] if own else name,
                name,
                as_type and all(use.types_only for use in uses),
            )
        )
    return still_listed

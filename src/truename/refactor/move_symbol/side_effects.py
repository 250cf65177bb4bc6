"""State and effects that tie moving code to its old module, though every name would still resolve."""

from __future__ import annotations

import re

from truename import frameworks, syntax
from truename.analysis.audit.outside import subclass_registries
from truename.frameworks.base import Declared
from truename.languages.semantics.testing import Testing
from truename.refactor import load_effects
from truename.refactor.move_symbol import load_order, runners
from truename.refactor.move_symbol.transfer import Source, Transfer
from truename.refactor.move_symbol.users import Users
from truename.refactor.pending_project import files_holding

# A use that may depend on the state of the process.
_COMPUTES = re.compile(r"[\w$.]+\(|[\w.]*\benv(?:iron)?\b")


def check(transfer: Transfer, source: Source, users: Users) -> None:
    """Record why the program may behave differently once some code is in another module."""
    _check_variables(transfer, source)
    _check_registration(transfer, source, users)
    _check_loading(transfer, source, users)
    _check_set_up(transfer, source)
    _check_annotations(transfer, source)
    transfer.proposal.blockers += load_order.blockers(transfer, source)
    transfer.proposal.blockers += runners.blockers(transfer, source)


def _check_variables(transfer: Transfer, source: Source) -> None:
    """An importer cannot assign to a variable of another module, and may not see what is assigned there."""
    document, facet = source.document, transfer.facet
    crossing = {use.name for use in source.staying_uses(source.names)}
    crossing |= (source.free_names().keys() & facet.bound_names(document)) - set(source.names)
    for use in transfer.scopes.references(document, crossing):
        declaring = (unit for unit in facet.units(document) if unit.holds(use.offset))
        if not use.write or any(use.name in unit.names for unit in declaring):
            continue
        at_home = source.moves(use.offset) == (use.name in source.names)
        # Code that assigns while its module loads has finished before anything imports the name.
        in_function = any(unit.holds(use.offset) and unit.names for unit in facet.units(document))
        if use.deleted or not at_home or (in_function and not facet.live_bindings):
            what = (
                f"{'deleted' if use.deleted else 'assigned'} at {source.path}:{document.line_of(use.offset)}"
            )
            transfer.proposal.blockers.append(
                f"{use.name} is {what}, and both modules use it; move all its users together."
            )
            return


def _check_registration(transfer: Transfer, source: Source, users: Users) -> None:
    """What a decorator registers, or a test runner finds, must still be in a file that is loaded."""
    testing, target = Testing.of(source.document.kind), transfer.target.path
    importers = users.importers(source, source.names) | users.taking_members(source)
    uses = source.staying_uses(source.names)
    if testing.is_test_code(source.path) and not (testing.is_test_code(target) or importers or uses):
        transfer.proposal.blockers.append(
            f"A test runner finds what is in {source.path}, and may not in {target}."
        )
    loads = transfer.keep_export or any(not use.types_only for use in uses)
    loads = loads or target in transfer.graph.dependencies([source.path])
    moving = (
        Declared(source.document, one) for one in syntax.outline(source.document) if source.moves(one.offset)
    )
    reasons = (
        frameworks.misplaced(transfer.call.snapshot, one, target, stays_loaded=loads) for one in moving
    )
    transfer.proposal.blockers += filter(None, reasons)
    if loads or testing.is_test_code(source.path):
        return
    variables = {
        name for unit in transfer.facet.units(source.document) if unit.is_variable for name in unit.names
    }
    variables |= {each.root for each in transfer.editor.bindings(source.document) if each.name}
    used = any(not testing.is_test_code(path) for path in importers)
    for unit in source.units:
        # What the program imports anyway is at risk only from a decorator that belongs to a registry.
        marks = [
            mark
            for mark in unit.registrars
            if not used or mark.rpartition(".")[0] in variables - set(source.names)
        ]
        classes = (one for one in syntax.outline(source.document) if unit.holds(one.offset) and not used)
        base = subclass_registries.above(transfer.call, source.document, classes)
        if registrar := f"@{marks[0]}" if marks else base:
            message = f"{registrar} may register {unit.names[0]} as {source.path} loads"
            transfer.proposal.blockers.append(f"{message}, which would not load {target}. Give keep_export.")
            return


def _check_loading(transfer: Transfer, source: Source, users: Users) -> None:
    """A user that no longer loads the source misses what the source does to the moved names as it loads."""
    if users.taken_from(source).isdisjoint(source.names):
        return
    document = source.document
    variables = {name for unit in source.units if unit.is_variable for name in unit.names}
    for use in source.staying_uses(source.names):
        unit = next((unit for unit in transfer.facet.units(document) if unit.holds(use.offset)), None)
        if not use.at_load or unit is None or unit.closes_file:
            continue
        decorates = any(mark.partition(".")[0] == use.name for mark in unit.registrars)
        fills = decorates and (
            use.name in variables
            or document.text.startswith(".", use.end)
            or not variables.isdisjoint(source.free_names())
        )
        if fills or not unit.names:
            transfer.doubt(document, use.offset, use.name, "value")


def _check_set_up(transfer: Transfer, source: Source) -> None:
    """Code that runs as it loads, and a late import, may rely on a statement above them that stays behind."""
    document, text, target = source.document, source.document.text, transfer.target
    if transfer.left_behind or source.path in transfer.graph.dependencies([target.path]):
        return  # The target loads the source first.
    needed = source.free_names()
    uses = (use for uses in needed.values() for use in uses if use.at_load and not use.types_only)
    computing = (use for use in uses if use.name not in source.names and _COMPUTES.match(text, use.offset))
    running = [use for use in computing if not transfer.facet.pure_call.match(text, use.offset)]
    had = {each.module for each in transfer.editor.bindings(target)}
    late = [one for one in transfer.editor.bindings(document) if one.root in needed and one.module not in had]
    set_ups = load_effects.set_ups(document)
    for effect in load_effects.effects(document):
        statement = text[effect.head : effect.end].strip()
        relying = [one.offset for one in late if not (one.nested or one.types_only)]
        relying += (use.offset for use in running if effect in set_ups)
        after = [offset for offset in relying if offset >= effect.end]
        if after and not (source.moves(effect.head) or statement in target.text):
            first, then = (document.line_of(offset) for offset in (effect.head, min(after)))
            message = f"Line {then} of {source.path} runs after line {first}, which may prepare for it"
            transfer.proposal.blockers.append(f"{message}. In {target.path} it may run before.")
            return


def _check_annotations(transfer: Transfer, source: Source) -> None:
    """Code that reads annotations as types would get strings, if only one of the two modules defers them."""
    facet, target = transfer.facet, transfer.target
    if not facet.defers_annotations(source.document, source.units, target):
        return
    is_test = Testing.of(target.kind).is_test_code
    for word, reader in facet.annotation_readers.items():
        for document in files_holding(transfer.call, word):
            is_program = document.kind.family == target.kind.family and not is_test(document.path)
            if found := is_program and reader.search(document.text):
                where = f"{document.path}:{document.line_of(found.start())}"
                transfer.proposal.blockers.append(
                    f"Only one of {source.path} and {target.path} defers its annotations, "
                    f"and {where} may then read a string for a type."
                )
                return

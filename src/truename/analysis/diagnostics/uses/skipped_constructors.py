"""The constructors that do not run their base's, in a language that lets them."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.overlaid_call import overlaid
from truename.analysis.diagnostics.uses.broken_declarations import Checked
from truename.analysis.diagnostics.versions import Change
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place
from truename.languages.semantics.checks import Checks
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration, Site, readings
from truename.text.document import Document
from truename.workspace.call import Call


async def find(call: Call, checked: Checked) -> list[Hit]:
    """Return those that are new or have lost that call, and so leave a field unset. Raises `ServerError`."""
    skipping = await asyncio.to_thread(list, _skipping(checked.change))
    skipping = [(one, had) for one, had in skipping if checked.within(one.path)]
    hits: list[Hit] = []
    if not skipping:
        return hits
    async with overlaid(call, checked.change.after) as later:
        for constructor, had_the_call in skipping:
            # An overlay has documents of its own.
            own = Place.at(await asyncio.to_thread(later.document, constructor.path), constructor.offset)
            unset = await _first_unset(later, own, is_meant_to_run=had_the_call)
            if unset is not None:
                site = Site(constructor.name, constructor.offset, "declaration")
                hits.append(Hit(constructor.document, site, reason="skipped", via=unset))
    return hits


def _skipping(change: Change) -> Iterator[tuple[Place, bool]]:
    """Yield the constructors that have come to skip their base's, each with whether it used to run that."""
    pairs = [(old, new) for old, new in change.pairs() if _may_skip(old or new)]
    # One whose class has only been moved or renamed is as it was.
    written = {old.text[one.offset : one.end] for old, _ in pairs if old for one in _constructors(old)}
    for old, new in ((old, new) for old, new in pairs if new):
        before = {one.qualified: _runs_another(old, one) for one in _constructors(old)} if old else {}
        # A fake skips its base's on purpose.
        is_a_test = Testing.of(new.kind).is_test_code(new.path)
        for one in _constructors(new):
            is_new = not is_a_test and new.text[one.offset : one.end] not in written
            if before.get(one.qualified, is_new) and not _runs_another(new, one):
                yield Place.of(new, one), one.qualified in before


def _may_skip(document: Document | None) -> bool:
    return document is not None and Checks.of(document.kind).may_skip_base_constructor


def _constructors(document: Document) -> list[Declaration]:
    every = (one for one in syntax.declarations(document) if one.kind == "constructor" and not one.prototype)
    return [one for one in every if one.parent and one.parent.bases]


def _runs_another(document: Document, constructor: Declaration) -> bool:
    return constructor.name in readings.without_comments(document, constructor.signature[1], constructor.end)


async def _first_unset(call: Call, constructor: Place, *, is_meant_to_run: bool) -> str | None:
    """Return a field that only a skipped constructor sets, "" for one of a library, or None if none is."""
    lineage = Lineage(call)
    kind = await lineage.owner(constructor)
    if not (kind and kind.declaration):
        return None
    is_project, plain = call.snapshot.is_project, Uses.of(kind.document.kind).plain_modules
    declared = {child.name for child in kind.declaration.children}
    for base in await lineage.ancestors(kind):
        children = base.declaration.children if base.declaration else ()
        skipped = next((one for one in children if one.name == constructor.name), None)
        if skipped and not is_project(base.path):
            return "" if is_meant_to_run and not (plain and plain.search(base.path)) else None
        for field in (one for one in children if one.kind == "field" and one.name not in declared):
            if (
                skipped
                and _is_set_only_by(base.document, skipped, field)
                and not _assignments(kind, field.name)
            ):
                return field.name
        declared.update(one.name for one in children)
    return None


def _is_set_only_by(document: Document, constructor: Declaration, field: Declaration) -> bool:
    """Return whether a field has no default, and no other method of its class may set it instead."""
    assert field.parent
    offsets = _assignments(Place.of(document, field.parent), field.name)
    is_declared_there = constructor.start < field.offset < constructor.end
    has_no_value = is_declared_there or (bool(offsets) and "=" not in document.text[field.offset : field.end])
    return has_no_value and all(constructor.start < at < constructor.end for at in offsets)


def _assignments(kind: Place, name: str) -> list[int]:
    """Return where a class's code assigns to a member of a name."""
    assert kind.declaration
    assigning = re.compile(rf"[.>]{re.escape(name)}(?:: [^=\n]+)? = ")
    return [
        one.start()
        for one in assigning.finditer(kind.document.text, kind.declaration.start, kind.declaration.end)
    ]

"""The bases of a symbol's types that lie outside the project or are not known, and may use its name."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from truename import syntax
from truename.analysis.audit.findings import Findings
from truename.analysis.imports.graphs import resolver_for
from truename.analysis.symbols import name_lookup, resolve
from truename.analysis.symbols.inheritance import is_a_parameter
from truename.analysis.symbols.places import Place
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import TYPE_KINDS, Base


@dataclass
class OuterBases:
    """Those of the types themselves, and for a member those of the heirs that mix its type in."""

    # The classes of dependencies, but for those that are known to look nothing up.
    foreign: list[Place] = field(default_factory=list)
    # Whether all of those are an heir's.
    is_only_mixed: bool = False
    # The names of the bases that the server cannot resolve.
    unknown: list[str] = field(default_factory=list)
    # For those of the nearest type that a library builds while it runs, as `db.Model`: the variables there.
    built: dict[str, list[Place]] = field(default_factory=dict)
    # What the project makes further bases of, such as the `Readable` of `mixin(Readable)`.
    computed: list[str] = field(default_factory=list)


async def of(found: Findings, owners: Sequence[Place]) -> OuterBases:
    """Return the outer bases of the types around a symbol, which are given with the nearest first."""
    bases, main = OuterBases(), found.main
    if not (owners and found.can_ask):
        return bases
    for owner in owners:
        with found.surviving():
            await _add(found, bases, owner)
    with found.surviving():
        nearest = owners[0].declaration
        for base in (base for base in nearest.bases if base.name in bases.unknown) if nearest else ():
            holders = await resolve.definitions(found.call, main.document, base.offset)
            if holders and not any(found.call.snapshot.is_project(one.path) for one in holders):
                bases.built[base.name] = holders
        bases.is_only_mixed = not bases.foreign
        if main.is_member and main.symbols.mixins:
            for heir in await _mixing_in(found, owners[0], may_be_a_mixin=not bases.foreign):
                await _add(found, bases, heir)
    return bases


async def _add(found: Findings, bases: OuterBases, kind: Place) -> None:
    """Add the outer bases of one type. Raises `ServerError`."""
    uses, is_project = Uses.of(found.main.document.kind), found.call.snapshot.is_project
    line, plain = (kind, *await found.lineage.ancestors(kind)), uses.plain_modules
    claimed = {
        name for one in line if one.declaration for name in uses.implemented(one.document, one.declaration)
    }
    outside = (one for one in line[1:] if not (is_project(one.path) or one.name in claimed))
    bases.foreign += [
        one for one in outside if not (one in bases.foreign or (plain and plain.search(one.path)))
    ]
    inherited = await found.lineage.inherited_bases(kind)
    names = [base.name for some in inherited if not some.computed for base in some.unknown]
    bases.unknown += await asyncio.to_thread(_undeclared, found, kind, names) if names else ()
    for own in (one for one in line if is_project(one.path)):
        direct = await found.lineage.bases(own)
        held = [base for base in direct.unknown if base.name not in bases.unknown]
        if held and not direct.only_records:
            bases.computed += await asyncio.to_thread(_from_a_library, found, own, held)


async def _mixing_in(found: Findings, kind: Place, *, may_be_a_mixin: bool) -> list[Place]:
    """Return the heirs of a type that have a further base. Raises `ServerError`.

    A quick audit looks only below a type that may be a mixin, and that has few heirs.
    """
    lineage, is_test = found.lineage, Testing.of(kind.document.kind).is_test_code
    if found.mode != "full" and (not may_be_a_mixin or await lineage.is_widely_extended(kind)):
        return []
    is_wide = await lineage.is_widely_extended(kind)
    heirs = (await lineage.subtypes(kind)).found if is_wide else await lineage.descendants(kind)
    mixing = (one for one in heirs if one.declaration and len(one.declaration.bases) > 1)
    return [one for one in mixing if is_test(kind.path) or not is_test(one.path)]


def _undeclared(found: Findings, owner: Place, names: list[str]) -> list[str]:
    """Return those of a type's bases that are no other type of the project, nor markers of typing."""
    call, markers = found.call, Uses.of(found.main.document.kind).plain_bases

    def is_declared(name: str) -> bool:
        return any(one != owner for one in name_lookup.declared_for(call, owner.document, name))

    return [name for name in names if name not in markers and not is_declared(name)]


def _from_a_library(found: Findings, kind: Place, bases: Sequence[Base]) -> list[str]:
    """Return the names from outside the project that some bases spell, or their variables do. Blocks."""
    document = kind.document
    resolver = resolver_for(found.call.snapshot, document.kind)
    if resolver is None or kind.declaration is None:
        return []
    if any(is_a_parameter(kind, base) for base in bases):
        return ["a parameter"]

    def spelled(spans: list[tuple[int, int]]) -> set[str]:
        return {site.word for span in spans for site in syntax.identifiers(document, *span)}

    spans = [(bases[0].offset, kind.declaration.signature[1])]
    in_the_head = spelled(spans)
    variables = (one for one in syntax.outline(document) if one.kind not in TYPE_KINDS)
    spans += ((one.start, one.end) for one in variables if one.name in in_the_head)
    used, found_names = spelled(spans) - Uses.of(document.kind).plain_bases, set[str]()
    for one in (one for one in syntax.imports(document) if not resolver.resolve(document.path, one)):
        names = {local for _, local in one.names} or {one.module.partition(".")[0]}
        found_names |= names if any(start <= one.offset < end for start, end in spans) else names & used
    return sorted(found_names)

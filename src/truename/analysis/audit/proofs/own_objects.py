"""The members that a method takes from its own object, where that cannot be an object of our class."""

from __future__ import annotations

import asyncio
import re

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.audit.verdict import Resolution
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.signatures import Signatures
from truename.syntax import readings

# The name of a base whose objects may hand the lookup of a member on to another object.
_FORWARDING = re.compile(r"Proxy|Wrapper|Lazy|Mock")


async def of_abstract(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the uses of an unrelated abstract member on `self`, which is never an object of our class."""
    main = found.main
    if main.is_abstract or not main.symbols.mixins:
        return []

    def is_apart(hit: Hit) -> bool:
        targets = found.resolutions.get(hit.key, Resolution()).targets
        is_own = hit.site.receiver in main.symbols.self_names and hit.key not in found.judge.crossing
        return (
            is_own and bool(targets) and all(found.judge.relations.get(one) == "protocol" for one in targets)
        )

    return [hit for hit in hits if hit.reason == "protocol" and is_apart(hit)]


async def under_unknown_bases(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the members of `self` in classes with an unresolved base, if nothing can inherit from ours."""
    main = found.main
    owner = main.declaration and main.declaration.parent
    is_alone = not {*found.judge.relations.values()} & {"base", "override", "mixin"}
    if not (owner and owner.kind == "class" and main.symbols.mixins and is_alone and found.can_ask):
        return []
    receivers = (hit for hit in hits if hit.reason == "untyped" and not (hit.shared or hit.evidence > 0))
    own = [
        hit
        for hit in receivers
        if hit.site.receiver == main.symbols.self_names[0] or main.symbols.is_super(hit.site.receiver)
    ]
    kind, apart = Place.of(main.document, owner), []
    is_final = bool(own) and await asyncio.to_thread(_has_no_heirs, found, kind)
    if is_final:
        with found.surviving():
            apart = [hit for hit in own if await _is_in_another_class(found, hit, kind)]
    return apart


def _has_no_heirs(found: Findings, kind: Place) -> bool:
    """Return whether a class is no base and no value anywhere, and no string names it. Blocks."""
    if not kind.declaration or kind.declaration.decorators:
        return False
    for document in text_sites.mentioning(found.call, kind, kind.name):
        if any(site.role == "string" for site in readings.text_sites(document, kind.name)):
            return False
        is_ours = document.kind.family == kind.document.kind.family
        for site in places.sites(document, kind.name) if is_ours else ():
            around = places.enclosing(document, site.offset)
            is_in_a_head = (
                around and around.kind == "class" and around.offset < site.offset < around.signature[1]
            )
            is_passed = site.role == "use" and Signatures.of(document.kind).passes_class(document, site)
            if site.alias or is_in_a_head or is_passed:
                return False
    return True


async def _is_in_another_class(found: Findings, hit: Hit, ours: Place) -> bool:
    """Return whether a site is in a method of another class, which hands on no lookup of a member."""
    method = places.enclosing_callable(hit.document, hit.site.offset)
    kind = (
        await found.lineage.owner(Place.of(hit.document, method))
        if method and method.kind != "function"
        else None
    )
    if kind is None or kind == ours or kind in found.ancestors:
        return False
    unknown = [base.name for bases in await found.lineage.inherited_bases(kind) for base in bases.unknown]
    missing = Inference.of(hit.document.kind).special_methods.get("missing", "")
    forwards = any(places.members_of(one, missing) for one in (kind, *await found.lineage.ancestors(kind)))
    return bool(unknown) and not (forwards or any(map(_FORWARDING.search, unknown)))

"""The calls and literals that fill a type's fields in their order, after a change to those fields."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics import compatibility
from truename.analysis.symbols.places import Place
from truename.languages.semantics.checks import Checks
from truename.languages.semantics.parameters import Parameter
from truename.languages.semantics.signatures import Signatures


def may_break_calls(old: Place, new: Place) -> bool:
    """Return whether a class now needs a further argument, or takes one at another position. Blocks."""
    before, after = _parameters(old), _parameters(new)
    if not (before and after):
        return False
    return _needs_more(before, after) or compatibility.kept_positions(before, after) is not None


def unsuited(old: Place, new: Place, calls: Iterable[Hit]) -> Iterator[Hit]:
    """Yield the untouched calls and literals that a checker accepts, though they may not fit. Blocks."""
    before, after = _parameters(old), _parameters(new)
    kept = compatibility.kept_positions(before, after)
    for hit in calls:
        in_order = Checks.of(hit.document.kind).values_in_order(hit.document, hit.site)
        if in_order is None and hit.site.role != "call":
            continue
        listed = Signatures.of(hit.document.kind).arguments(hit.document, hit.site)
        given = listed.arguments if listed else ()
        spreads = {one.spread for one in given} - {""}
        positional = sum(not (one.keyword or one.spread) for one in given) if in_order is None else in_order
        is_shifted = kept is not None and (positional > kept or "rest" in spreads)
        if is_shifted or (_needs_more(before, after) and (spreads or hit.reason or listed is None)):
            yield replace(hit, reason=hit.reason or "arguments")


def _parameters(kind: Place) -> list[Parameter]:
    facet = Checks.of(kind.document.kind)
    return facet.generated_parameters(kind.document, kind.declaration) if kind.declaration else []


def _needs_more(before: list[Parameter], after: list[Parameter]) -> bool:
    required = {one.name for one in before if not one.optional}
    return any(not one.optional and one.name not in required for one in after)

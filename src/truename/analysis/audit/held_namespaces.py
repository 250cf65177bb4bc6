"""The sites that reach a module or an object literal through a variable, which may hold another like it.

After `backend = mail` a checker resolves `backend.send()` into that module, whatever is assigned later.
"""

from __future__ import annotations

import re
from dataclasses import replace

from truename import syntax
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.symbols import module_uses
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference


async def review(found: Findings) -> None:
    """Make such sites possible if ours can be held, and for an edit the results if a namesake can."""
    main = found.main
    if found.can_ask:
        await _review_protocols(found)
    if not (found.can_ask and _is_in_a_namespace(found, main)):
        return
    held = [use for use in found.uses.values() if _goes_through_a_variable(found, use)]
    dropped = [use for use in held if use.key not in found.verdicts]
    results = [hit for use in held if (hit := found.verdicts.get(use.key)) and not hit.reason]
    if dropped and await _can_be_held(found, main):
        found.verdicts |= {use.key: Hit(*use, reason="untyped") for use in dropped}
    if results and found.with_overrides:
        declared = (Place.at(d, site.offset) for d, site in found.uses.values() if site.role == "declaration")
        others = (p for p in declared if _is_in_a_namespace(found, p) and not found.judge.is_own(p))
        if any([await _can_be_held(found, place) for place in others if place.is_member == main.is_member]):
            found.verdicts |= {hit.key: replace(hit, reason="protocol", shared=True) for hit in results}


async def _review_protocols(found: Findings) -> None:
    """Make the sites possible that meet ours where a module is used as an object of a protocol."""
    main = found.main
    is_required = main.is_member and main.is_abstract
    if not (is_required or (not main.is_member and _is_in_a_namespace(found, main))):
        return
    for use in [use for key, use in found.uses.items() if key not in found.verdicts]:
        if is_required:
            here = Place.at(use.document, use.site.offset) if use.site.role == "declaration" else None
            pairs = [(here, main)] if here and not here.is_member and _is_in_a_namespace(found, here) else []
        else:
            resolution = found.resolutions.get(use.key)
            targets = resolution.targets if resolution and use.site.receiver else ()
            pairs = [(main, one) for one in targets if one.is_member and one.is_abstract]
        if any([await _may_implement(found, *pair) for pair in pairs]):
            found.verdicts[use.key] = Hit(*use, reason="protocol")


async def _may_implement(found: Findings, top_level: Place, required: Place) -> bool:
    """Return whether the module of a name is handed on, and spells each member of a protocol."""
    protocol = required.declaration and required.declaration.parent
    if not (protocol and required.name == top_level.name and found.call.snapshot.is_project(required.path)):
        return False
    symbols = required.symbols
    members = (
        one
        for one in protocol.children
        if not (symbols.checks_shapes and symbols.is_optional(required.document, one))
    )
    has_all = all(one.name in top_level.document.text for one in members)
    return (
        has_all and (await module_uses.of(found.call, top_level.path, quick=found.mode == "quick")).handed_on
    )


def _is_in_a_namespace(found: Findings, place: Place) -> bool:
    """Return whether a place is at the top of one of the project's modules, or in a literal that is."""
    declared = place.declaration
    if declared is None or declared.local or not found.call.snapshot.is_project(place.path):
        return False
    if not Inference.of(place.document.kind).reads_values:
        return False
    return declared.parent.kind in ("variable", "constant") if declared.parent else not place.is_member


def _goes_through_a_variable(found: Findings, use: Use) -> bool:
    """Return whether a site resolves into a namespace, though its receiver is no fixed name of that."""
    (document, site), main, resolution = use, found.main, found.resolutions.get(use.key)
    if not (resolution and site.word == main.name and site.role in ("call", "use")):
        return False
    inference = Inference.of(document.kind)
    if site.receiver in ("", *main.symbols.self_names) or inference.checks_assignments(document.kind):
        return False
    targets = [place for place in resolution.targets if _is_in_a_namespace(found, place)]
    if not any(place.is_member == main.is_member for place in targets):
        return False
    root = site.receiver.partition(".")[0]
    fixed = {place.qualified.partition(".")[0] for place in targets if place.is_member}
    for one in syntax.imports(document):
        fixed |= {one.module.partition(".")[0], *(local for _, local in one.names)}
    if re.search(rf"(?m)^\s*import .*\bas {re.escape(root)}\b", document.text):
        fixed.add(root)
    is_reassigned = re.search(rf"(?m)(?:^|[;){{]|else)[ \t]*{re.escape(root)} = ", document.text)
    return not root.startswith("require(") and (root not in fixed or bool(is_reassigned))


async def _can_be_held(found: Findings, place: Place) -> bool:
    """Return whether the literal or the module that a place is in may become a variable's value."""
    if place.is_member:
        return True
    uses = await module_uses.of(found.call, place.path, quick=found.mode == "quick")
    return uses.handed_on or uses.named

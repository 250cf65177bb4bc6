"""A second look at the sites whose receiver a checker may have typed by its first value alone.

After `self.out = Mail()` a checker resolves `self.out.send()` to `Mail.send`, though a subclass or a caller
puts an `Sms` there. So the receiver is followed, and a site that both classes reach is settled for neither.
"""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace
from functools import partial

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.resolvers import has_unknown_part
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.inference.evaluate import Evaluator
from truename.analysis.symbols import calls, name_lookup, resolve
from truename.languages.semantics.inference import Derived, Inference, Member, Name, Part, Value
from truename.model import count
from truename.syntax import spelling, textual
from truename.text.document import Document

_FULL_STEPS = 20_000
_QUICK_STEPS = 600
# A type is followed back through this many local variables.
_LOCAL_STEPS = 3


async def review(found: Findings, evaluator: Evaluator) -> None:
    """Make possible the dropped sites that ours can reach, and for an edit the results that another can."""
    main = found.main
    if not (found.can_ask and main.is_member and main.symbols.duck_typed and main.kind != "constructor"):
        return
    uses = [hit for hit in found.verdicts.values() if hit.site.role != "declaration"]
    settled = [use for _, use in sorted(found.uses.items()) if _is_settled_by_the_server(found, use)]
    if not (found.with_overrides and found.namesakes()):
        settled = [use for use in settled if use.key not in found.verdicts]
    inside = [use for use in settled if _leads_into_the_project(found, use)]
    if not Inference.of(main.document.kind).reads_values:
        if all(hit.reason for hit in uses):
            unproved = (use for use in inside if not _spells_its_type(found, use))
            found.verdicts |= {use.key: Hit(*use, reason="untyped", evidence=-1) for use in unproved}
        return
    # An answer with no use at all gets the member deleted, so it is worth every step.
    is_thorough = found.mode == "full" or not uses
    others = [use for use in settled if not _leads_into_the_project(found, use)]
    holding = await asyncio.to_thread(_names_given_our_objects, found) if others else set()
    inside[:0] = (use for use in others if spelling.last_name(use.site.receiver) in holding)
    outside = [use for use in others if is_thorough and spelling.last_name(use.site.receiver) not in holding]
    evaluator.questions.budget = _FULL_STEPS if is_thorough else _QUICK_STEPS
    with found.surviving():
        for done, use in enumerate((*inside, *outside)):
            if not (evaluator.questions.budget and found.has_time_to_infer):
                if is_thorough and inside[done:]:
                    left = count(len(inside) - done, "receiver")
                    found.call.remark(f"The server's type for {left} of {main.name} was taken on trust.")
                return
            if doubt := await _doubt(found, evaluator, use):
                found.verdicts[use.key] = doubt


def _names_given_our_objects(found: Findings) -> set[str]:
    """Return the names of the variables and members that are given a new object of our class. Blocks."""
    declared, family = found.main.declaration, found.main.document.kind.family
    owner = declared.scope[-1] if declared and declared.scope else ""
    documents = name_lookup.documents_holding(found.call, owner, family) if owner else ()
    made = ((d, one.start()) for d in documents for one in re.finditer(rf"{re.escape(owner)}\(", d.text))
    return {textual.assigned_to(document.text, at).rpartition(".")[2] for document, at in made} - {""}


async def _doubt(found: Findings, evaluator: Evaluator, use: Use) -> Hit | None:
    """Return a site as a possible one, if its receiver has values that the server has not reckoned with."""
    (document, site), inference = use, Inference.of(use.document.kind)
    member = Member(inference.receiver_at(document, site.offset), site.word, site.offset)
    receivers = await evaluator.receivers(document, member)
    holders = (each for each in receivers.known if each.kind in ("instance", "class"))
    lookups = [await evaluator.members.look_up(each, site.word) for each in holders]
    members = [place for lookup in lookups for place in lookup.declarations]
    reached = {place for place in members if not calls.would_fail(document, site, place)}
    tied = {place for place in reached if found.is_tied(place)}
    # The server's type is that of one value, and others may come from where nothing follows them.
    is_guess = (
        (receivers.open or bool(receivers.presumed))
        and not (receivers.foreign or evaluator.questions.was_cut_short)
        and not reached.isdisjoint(found.resolutions[use.key].targets)
        and not inference.checks_assignments(document.kind)
    )
    # An annotation is no first value, and says more than a class that was told by the name of a member.
    is_by_name = bool(receivers.presumed) or any(one.declarations and not one.whole for one in lookups)
    is_a_call = isinstance(member.holder, Derived) and member.holder.how == "result"
    if (is_guess or is_by_name) and (
        inference.checks_assignments(document.kind)
        or await _is_annotated(found, document, member.holder, is_whole=is_a_call)
    ):
        if is_by_name:
            return None
        is_guess = False
    if hit := found.verdicts.get(use.key):
        # A checker types a list by the objects in its literal, and shows no sign of what is added elsewhere.
        is_from_a_literal = receivers.added_to and all(each.exact for each in receivers.known)
        may_be_shared = (
            is_guess
            and not all(calls.would_fail(document, site, other) for other in found.namesakes())
            and (is_from_a_literal or not inference.gradual or await has_unknown_part(found, use))
        )
        return replace(hit, reason="protocol", shared=True) if reached - tied or may_be_shared else None
    if tied or (is_guess and _leads_into_the_project(found, use)):
        return Hit(*use, reason="untyped", evidence=1 if tied else -1)
    return None


async def _is_annotated(
    found: Findings, document: Document, value: Value, *, is_whole: bool = False, steps: int = _LOCAL_STEPS
) -> bool:
    """Return whether the server has a value's type from an annotation, and so from no first value.

    So it has for a local variable that gets only such values. `is_whole`: the value is what such a variable
    gets, and no part of it is taken. A call of a class is then as good as an annotation.
    """
    is_made = is_whole and isinstance(value, Derived) and value.how == "result"
    source = value
    while isinstance(source, Derived | Part):
        # A checker types a collection by the objects in its literal.
        if isinstance(source, Derived) and source.how in ("collection", "mapping"):
            return False
        is_made &= source is value
        source = source.source
    if not isinstance(source, Name | Member) or source.offset < 0:
        return False
    for one in await resolve.definitions(found.call, document, source.offset):
        is_stated = Inference.of(one.document.kind).states_type(one.document, one.offset, one.declaration)
        if is_stated or (is_made and one.kind == "class"):
            return True
    local = Inference.of(document.kind).local_values(document, source) if isinstance(source, Name) else None
    if not (local and local.values and steps):
        return False
    is_whole = source is value and (is_whole or steps == _LOCAL_STEPS)
    follow = partial(_is_annotated, found, document, is_whole=is_whole, steps=steps - 1)
    return all([await follow(one) for one in local.values])


def _is_settled_by_the_server(found: Findings, use: Use) -> bool:
    """Return whether a use of a member became a result, or was dropped, on the server's word alone."""
    (document, site), symbols = use, found.main.symbols
    resolution, hit = found.resolutions.get(use.key), found.verdicts.get(use.key)
    if resolution is None or resolution.inferred or not any(place.is_member for place in resolution.targets):
        return False
    return (
        not (hit and hit.reason)
        and site.word == found.main.name
        and site.role in ("call", "use")
        and site.receiver not in ("", *symbols.self_names)
        and not (symbols.is_super(site.receiver) or document.kind.host)
    )


def _leads_into_the_project(found: Findings, use: Use) -> bool:
    return any(found.call.snapshot.is_project(place.path) for place in found.resolutions[use.key].targets)


def _spells_its_type(found: Findings, use: Use) -> bool:
    """Return whether a receiver names the class that the server gives it, or its file declares it so."""
    names = re.findall(r"\w+", use.site.receiver) or [""]
    targets = (place.declaration for place in found.resolutions[use.key].targets)
    owners = {declared.scope[-1] for declared in targets if declared and declared.scope}
    declaring = (rf"\b{re.escape(owner)} +\$?{names[-1]}\b" for owner in owners)
    return not owners.isdisjoint(names) or any(re.search(each, use.document.text) for each in declaring)

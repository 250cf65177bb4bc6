"""What a member means by the project's own code, where the server does not know the receiver's type."""

from __future__ import annotations

import re

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Use
from truename.analysis.audit.verdict import Resolution
from truename.analysis.inference.evaluate import Evaluator
from truename.analysis.inference.objects import Object
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference
from truename.syntax import spelling

# The share of a call's time that inference leaves to the rest.
_TIME_KEPT = 0.4


class InferenceResolver:
    def __init__(self, found: Findings) -> None:
        self._evaluator = Evaluator(found.call, found.lineage, found.main.document.kind.family)

    async def resolve(self, found: Findings, use: Use) -> Resolution | None:
        (document, site), earlier = use, found.resolutions.get(use.key)
        inference = Inference.of(document.kind)
        if not (inference.reads_values and found.can_ask and site.receiver and site.role in ("call", "use")):
            return None
        if (
            earlier is None
            or earlier.failure
            or earlier.another
            or use.key in found.listed
            or document.kind.host
        ):
            return None
        served = [p for p in earlier.targets if p.name == site.word and not resolve.is_dead_end(p)]
        # A function is no member of any object that could be inferred.
        if not found.main.is_member or site.word != found.main.name or (served and not earlier.partial):
            return None
        # The site is possible in any case, which is better than an answer that comes too late.
        if found.call.remaining < found.call.settings.call_timeout_ms / 1000 * _TIME_KEPT:
            return None
        with found.surviving():
            return await self._infer(use, served)
        return None

    async def _infer(self, use: Use, served: list[Place]) -> Resolution | None:
        document, site = use
        inference, members = Inference.of(document.kind), self._evaluator.members
        receivers = await self._evaluator.objects(document, inference.receiver_at(document, site.offset))
        targets, is_open, is_builtin = dict.fromkeys(served), False, False
        for holder in receivers.known:
            if holder.kind in ("builtin", "collection", "mapping"):
                is_builtin |= site.word in inference.builtin_members
            elif holder.kind in ("instance", "class", "bases"):
                lookup = await members.look_up(holder, site.word)
                targets |= dict.fromkeys(lookup.declarations)
                is_open |= not lookup.declarations and not await self._surely_lacks(holder, lookup.whole)
            else:
                is_open = True
        # A member that was found by its name stands for all that the project has, but for no library's.
        is_open = (is_open or receivers.open) and not (receivers.by_name and targets)
        if not targets:
            return Resolution(another=True) if is_builtin and not (is_open or receivers.by_name) else None
        found = tuple(await members.common_base(list(targets)))
        return Resolution(
            found,
            partial=is_open or (is_builtin and not receivers.by_name),
            inferred=True,
            by_name=receivers.by_name,
        )

    async def _surely_lacks(self, holder: Object, whole: bool) -> bool:
        """Return whether an object whose classes do not declare a member cannot have it in another way."""
        members = self._evaluator.members
        return whole and not (await members.look_up(holder._replace(exact=True), "__getattr__")).declarations


def has_rivals(found: Findings) -> bool:
    """Return whether a member of our name that is not tied to ours exists anywhere. Blocks."""
    main, judge = found.main, found.judge
    declared = (Place.at(d, site.offset) for d, site in found.uses.values() if site.role == "declaration")
    others = (p for p in declared if p.is_member and not judge.is_own(p) and p not in found.siblings)
    if any(judge.relations.get(place) not in ("base", "override") for place in others):
        return True
    inference = Inference.of(main.document.kind)
    # One common word may also be the key of any record, or belong to a library that is not installed.
    if main.name in inference.builtin_members or (
        main.kind == "field" and len(spelling.parts(main.name)) < 2
    ):
        return True
    libraries = Libraries(found.call, main.path)
    pattern = inference.member_pattern.replace("NAME", re.escape(main.name))
    return bool(libraries.spelling(main.name, pattern, libraries.installed()))

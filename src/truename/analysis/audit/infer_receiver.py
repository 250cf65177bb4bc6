"""What a member means by the project's own code, where the server does not know the receiver's type."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Sequence

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Use
from truename.analysis.audit.verdict import Resolution
from truename.analysis.inference import copies
from truename.analysis.inference.duck_typing import is_distinctive
from truename.analysis.inference.evaluate import Evaluator
from truename.analysis.inference.objects import Object, Objects
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import calls, resolve
from truename.analysis.symbols.places import Key, Place
from truename.languages.semantics.inference import Inference, Member, Name
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.uses import Uses
from truename.syntax import spelling

# A site that ran out of steps is tried again, with what the others have learnt.
_ROUNDS = 2
# The steps of a full audit, and of a quick one. The receivers of a common word seldom agree on a type, so a
# quick audit starts only with those that many sites share, and goes on as long as that decides sites.
_FULL_STEPS = 20_000
_QUICK_STEPS = 2000
# How many times as far a full audit follows one site.
_THOROUGHNESS = 4
_STEPS_PER_SHARING_SITE = 4
_FEW_SITES = 25
_MANY_SITES = 60


class InferenceResolver:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._in_libraries: dict[str, bool] = {}

    async def resolve_all(self, found: Findings, uses: Sequence[Use]) -> dict[Key, Resolution]:
        """Return what inference adds to the server's word on some sites."""
        pending = [(use, served) for use in uses if (served := _partly_served(found, use)) is not None]
        # What is learnt at one site serves the next, so the commonest receivers go first.
        alike = Counter(_last_link(use) for use, _ in pending)
        pending.sort(key=lambda each: -alike[_last_link(each[0])])
        questions, name = self._evaluator.questions, found.main.name
        is_common = (
            len(pending) > _FEW_SITES and not is_distinctive(name) and await self._is_foreign(found, name)
        )
        sharing = sum(number for number in alike.values() if number > _MANY_SITES)
        quick = min(sharing * _STEPS_PER_SHARING_SITE, _QUICK_STEPS) if is_common else _QUICK_STEPS
        questions.budget = _FULL_STEPS if found.mode == "full" else quick
        questions.thoroughness = _THOROUGHNESS if found.mode == "full" else 1
        inferred: dict[Key, Resolution] = {}
        fruitful: set[str] = set()
        with found.surviving():
            keywords = [use for use in uses if _is_open_keyword(found, use)]
            fields = await resolve.each(keywords, lambda use: self._field_set_by(found, use))
            inferred |= {use.key: one for use, one in zip(keywords, fields, strict=True) if one}
            for _ in range(_ROUNDS):
                cut_short = []
                for use, served in pending:
                    # The site is possible in any case, which is better than an answer that comes too late.
                    if not found.has_time_to_infer:
                        return inferred
                    if is_common and not (questions.budget or _last_link(use) in fruitful):
                        continue
                    if resolution := await self._infer(found, use, served):
                        inferred[use.key] = resolution
                    if resolution and not resolution.partial:
                        questions.reward()
                        fruitful.add(_last_link(use))
                    elif questions.was_cut_short:
                        cut_short.append((use, served))
                pending = cut_short
        return inferred

    async def _infer(self, found: Findings, use: Use, served: list[Place]) -> Resolution | None:
        document, site = use
        inference, members = Inference.of(document.kind), self._evaluator.members
        member = Member(inference.receiver_at(document, site.offset), site.word, site.offset)
        receivers = await self._evaluator.receivers(document, member)
        targets, is_open, is_builtin = dict.fromkeys(served), False, False
        is_presumed = receivers.by_name or bool(receivers.presumed)
        for holder in receivers.known:
            if holder.kind in ("builtin", "collection", "mapping"):
                is_builtin |= site.word in inference.builtin_members
            elif holder.kind in ("sealed", "record"):
                is_builtin = True
            elif holder.kind in ("instance", "class", "bases"):
                lookup = await members.look_up(holder, site.word)
                targets |= dict.fromkeys(lookup.declarations)
                is_presumed |= lookup.guessed
                is_open |= not lookup.declarations and not await self._surely_lacks(holder, lookup.whole)
            else:
                is_open = True
        if len(targets) > 1:
            targets = {each: None for each in targets if not calls.would_fail(*use, each)} or targets
        if not targets:
            is_sure = is_builtin and not (is_open or receivers.open or is_presumed)
            return Resolution(another=True) if is_sure else None
        # A member that was found by its name stands for all that the project has, but for no library's.
        is_open = not receivers.by_name and (
            is_open or receivers.open or not await self._holds(found, receivers.presumed)
        )
        # What is not known may be of any class that shares the member.
        is_ours = any(map(found.judge.is_own, targets))
        may_be_any = (is_open and not is_ours) or (receivers.by_name and receivers.open)
        reached = [await members.topmost(each) for each in targets] if may_be_any else targets
        return Resolution(
            tuple(await members.common_base([*dict.fromkeys(reached)])),
            partial=is_open or (is_builtin and not receivers.by_name),
            inferred=True,
            by_name=is_presumed,
            attested=await self._attested(found, use, member, receivers, may_be_any=may_be_any),
        )

    async def _attested(
        self, found: Findings, use: Use, member: Member, receivers: Objects, *, may_be_any: bool
    ) -> tuple[Place, ...]:
        """Return the members of the objects that a receiver is shown to hold.

        Weak evidence counts only for a class after which the receiver is named.
        """
        members, word = self._evaluator.members, use.site.word
        holders = [each for each in receivers.known if each.kind in ("instance", "class", "bases")]
        told = receivers.told.intersection(holders)
        if _is_reassigned(use, member):
            weak = {*holders}
        elif told:
            weak = {*told} if receivers.hinted or not await self._holds(found, receivers.presumed) else set()
        else:
            # A hint about an object on the way here is one about all that was taken from it.
            weak = {*holders} if receivers.hinted and word not in receivers.presumed else set()
        unnamed = [each for each in weak if not await members.gives_its_name(each.place, use.site.receiver)]
        declared: list[Place] = []
        for each in holders if len(unnamed) < len(holders) else ():
            fitting = (await members.look_up(each, word)).declarations
            if each in unnamed:
                # A name may mislead. That is harmless only where the other class hands the call on.
                is_by_name_alone = len(weak) == len(holders)
                fitting = [one for one in fitting if is_by_name_alone and not calls.hands_on(one)]
            declared += (one for one in fitting if not calls.would_fail(*use, one))
        return tuple({await members.topmost(one) if may_be_any else one: None for one in declared})

    async def _field_set_by(self, found: Findings, keyword: Use) -> Resolution | None:
        """Return the field that a keyword sets through a library: `Post(body=x)`, `replace(post, body=x)`.

        A keyword sets none if it names a parameter of every function that its callee can hold.
        """
        (document, site), members = keyword, self._evaluator.members
        callee, _ = await asyncio.to_thread(Uses.of(document.kind).call_around, document, site)
        targets = [] if callee is None else await resolve.definitions(found.call, document, callee)
        if callee is not None and any(copies.is_a_copier(found.call, one) for one in targets):
            return await self._fields_of(
                found, await copies.copied(found.call, self._evaluator, document, callee)
            )
        kinds = [Object("instance", one, exact=True) for one in targets if one.kind == "class"]
        if callee is not None and not kinds:
            if await found.callees.is_a_record(document, callee):
                return Resolution(another=True)
            functions = await found.callees.at(document, callee)
            if functions and all(_has_parameter(function, site.word) for function in functions):
                return Resolution(another=True)
        if len(kinds) != 1 or not await members.is_constructed_by_a_library(kinds[0]):
            return None
        return await self._fields_of(found, kinds)

    async def _fields_of(self, found: Findings, holders: Sequence[Object]) -> Resolution | None:
        """Return the fields of our name that some objects have, if their classes simply declare them."""
        lookups = [await self._evaluator.members.look_up(one, found.main.name) for one in holders]
        fields = [*{field: None for lookup in lookups for field in lookup.declarations}]
        is_project = found.call.snapshot.is_project
        is_plain = all(one.kind == "field" and one.is_declarative and is_project(one.path) for one in fields)
        return Resolution(tuple(fields), inferred=True) if fields and is_plain else None

    async def _holds(self, found: Findings, presumed: frozenset[str]) -> bool:
        """Return whether a receiver that was told by the names of members cannot be a library's object."""
        if not (presumed and await self._is_foreign(found, found.main.name)):
            return True
        return not any([await self._is_foreign(found, word) for word in sorted(presumed)])

    async def _is_foreign(self, found: Findings, word: str) -> bool:
        """Return whether a library has a member of this name."""
        if word not in self._in_libraries:
            self._in_libraries[word] = await asyncio.to_thread(libraries_have, found, word)
        return self._in_libraries[word]

    async def _surely_lacks(self, holder: Object, whole: bool) -> bool:
        """Return whether an object whose classes do not declare a member cannot have it in another way."""
        members = self._evaluator.members
        return whole and not (await members.look_up(holder._replace(exact=True), "__getattr__")).declarations


def _partly_served(found: Findings, use: Use) -> list[Place] | None:
    """Return the members to which the server leads from a site, or None if inference can add nothing."""
    (document, site), earlier = use, found.resolutions.get(use.key)
    # A function is no member of any object that could be inferred.
    if not (found.can_ask and found.main.is_member and site.word == found.main.name):
        return None
    if document.kind.host or not Inference.of(document.kind).reads_values:
        return None
    if earlier is None or earlier.failure or earlier.another or use.key in found.listed:
        return None
    is_access, may_be_a_pattern = site.receiver and site.role in ("call", "use"), not site.receiver
    if not (
        is_access or (may_be_a_pattern and Inference.of(document.kind).is_taken_apart(document, site.offset))
    ):
        return None
    others = (p for p in earlier.targets if p.key != use.key or is_access)
    served = [p for p in others if p.name == site.word and not resolve.is_dead_end(p)]
    return None if served and not earlier.partial else served


def _is_open_keyword(found: Findings, use: Use) -> bool:
    """Return whether a site names an argument like our field, and the server knows no parameter for it."""
    earlier = found.resolutions.get(use.key)
    is_keyword = use.site.role == "keyword" and use.site.word == found.main.name and found.main.is_member
    return is_keyword and found.can_ask and earlier == Resolution() and use.key not in found.listed


def _has_parameter(function: Place, name: str) -> bool:
    document, declared = function.document, function.declaration
    listed = declared and Signatures.of(document.kind).parameters(document, declared)
    named = (one.name for one in listed.parameters if one.kind in ("either", "keyword")) if listed else ()
    return name in named


def _is_reassigned(use: Use, member: Member) -> bool:
    """Return whether a receiver is a local variable with several values, which may not all reach the site."""
    holder, inference = member.holder, Inference.of(use.document.kind)
    local = inference.local_values(use.document, holder) if isinstance(holder, Name) else None
    return local is not None and len(local.values) > 1


def _last_link(use: Use) -> str:
    return use.site.receiver.rpartition(".")[2]


def rivals(found: Findings) -> list[Place] | None:
    """Return the project's members of our name that are not tied to ours. None if more may exist. Blocks."""
    main, judge = found.main, found.judge
    # One common word may also be the key of any record, or belong to a library that is not installed.
    if (main.kind == "field" and len(spelling.parts(main.name)) < 2) or libraries_have(found, main.name):
        return None
    declared = (Place.at(d, site.offset) for d, site in found.uses.values() if site.role == "declaration")
    others = (p for p in declared if p.is_member and not judge.is_own(p) and p not in found.siblings)
    return [place for place in others if judge.relations.get(place) not in ("base", "override", "mixin")]


def libraries_have(found: Findings, word: str) -> bool:
    """Return whether a type of the language itself, or of a dependency, has a member of this name. Blocks."""
    main = found.main
    return word in Inference.of(main.document.kind).builtin_members or bool(
        Libraries(found.call, main.path).declaring(word)
    )

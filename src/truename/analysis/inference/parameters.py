"""What a parameter may hold: the arguments of its function's callers, or what a framework provides."""

from __future__ import annotations

import asyncio

from truename import frameworks
from truename.analysis.inference import callers
from truename.analysis.inference.members import Members
from truename.analysis.inference.objects import SEALED, UNKNOWN, Evaluate, Objects, union
from truename.analysis.inference.questions import SHALLOW, Questions
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Argument, Inference, Member, Receiver
from truename.languages.semantics.signatures import Signatures
from truename.syntax import FIELD_KINDS, Site
from truename.text.document import Document
from truename.workspace.call import Call


class Parameters:
    """Its methods raise `ServerError`."""

    def __init__(
        self, call: Call, members: Members, lineage: Lineage, questions: Questions, evaluate: Evaluate
    ) -> None:
        self._call = call
        self._members = members
        self._lineage = lineage
        self._questions = questions
        self._evaluate = evaluate

    async def passed(self, document: Document, argument: Argument) -> Objects:
        """Return what the callers of a function pass for a parameter."""
        declared = places.enclosing_callable(document, argument.offset)
        listed = declared and Signatures.of(document.kind).parameters(document, declared)
        if not (declared and listed and listed.span[0] <= argument.offset <= listed.span[1]):
            return UNKNOWN
        parameter = next((each for each in listed.parameters if each.name == argument.word), None)
        if parameter is None or parameter.kind == "keywords":
            return UNKNOWN
        if parameter.kind == "receiver":
            return await self._evaluate(document, Receiver(argument.offset))
        function = Place.of(document, declared)
        site = Site(argument.word, argument.offset, "binding")
        if providers := await asyncio.to_thread(frameworks.providers, self._call.snapshot, document, site):
            results = (Inference.of(d.kind).result_of(d, each) for d, each in providers)
            return union(
                [await self._evaluate(d, value) for (d, _), value in zip(providers, results, strict=True)]
            )
        if await asyncio.to_thread(frameworks.gives_its_own, self._call.snapshot, document, site):
            return SEALED
        if not (self._questions.levels > 0 and self._call.snapshot.is_project(document.path)):
            return UNKNOWN
        callee = (
            await self._members.class_of(function) if function.kind == "constructor" else None
        ) or function
        most = callers.MOST_USES * self._questions.thoroughness
        uses = await asyncio.to_thread(callers.uses_of, self._call, callee, argument.word, most)
        found = []
        with self._questions.following(self._questions.levels - 1):
            for caller, use in uses:
                if (sure := await self._means(caller, use, (callee, function))) is not False:
                    value = callers.argument_for(caller, use, function, listed, parameter)
                    with self._questions.following(self._questions.levels if sure else SHALLOW):
                        found.append((await self._evaluate(caller, value)).opened(not sure))
        if not found:
            return Objects(open=True, from_outside=True)
        is_cut = len(uses) >= most
        return union(found).opened(
            is_cut or await callers.has_unseen_callers(self._members, self._lineage, function)
        )

    async def _means(self, document: Document, site: Site, wanted: tuple[Place, ...]) -> bool | None:
        """Return whether a site means one of these functions, or None if that is not known."""
        if not self._questions.step() or site.role == "string":
            return None
        found = await resolve.definitions(self._call, document, site.offset)
        targets = [place for place in found if not resolve.is_dead_end(place)]
        if not targets and site.receiver:
            holder = Inference.of(document.kind).receiver_at(document, site.offset)
            inferred = await self._evaluate(document, Member(holder, site.word, site.offset))
            targets = [each.place for each in inferred.known if each.place]
            if inferred.open or inferred.by_name or inferred.presumed:
                is_whole = inferred.by_name or not inferred.open
                return True if is_whole and any(place in wanted for place in targets) else None
        if any(place in wanted for place in targets):
            return True
        # A protocol's member or a variable may stand for it.
        is_another = targets and not any(
            p.is_abstract or (p.kind in FIELD_KINDS and site.role == "call") for p in targets
        )
        return False if is_another else None

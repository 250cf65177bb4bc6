"""The functions that a call can run, where the server knows only that a variable or some member is called."""

from __future__ import annotations

import asyncio

from truename.analysis.inference.evaluate import Evaluator
from truename.analysis.inference.objects import Object
from truename.analysis.symbols import places
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference, Member, Name, Value
from truename.languages.semantics.uses import Uses
from truename.text.document import Document
from truename.workspace.call import Call

_STEPS = 2000


class Callees:
    def __init__(self, call: Call, lineage: Lineage, family: str) -> None:
        self._call = call
        self._evaluator = Evaluator(call, lineage, family)
        self._evaluator.questions.budget = _STEPS
        self._evaluating = asyncio.Lock()

    async def at(self, document: Document, offset: int) -> list[Place]:
        """Return all that the name at an offset can hold, if those are plain functions of the project.

        Otherwise return nothing. Raises `ServerError`.
        """
        held = await self._all_held(document, offset)
        functions = [one.place for one in held if one.kind == "function" and one.place]
        return functions if len(functions) == len(held) and all(map(self._is_plain, functions)) else []

    async def is_a_record(self, document: Document, offset: int) -> bool:
        """Return whether the name at an offset is a type that only a list of fields declares."""
        return {one.kind for one in await self._all_held(document, offset)} == {"record"}

    async def _all_held(self, document: Document, offset: int) -> tuple[Object, ...]:
        """Return the objects that the name at an offset can hold, or none unless all are known."""
        inference, site = Inference.of(document.kind), places.site_at(document, offset)
        if site is None or document.kind.host or not inference.reads_values:
            return ()
        callee: Value = Name(site.word, offset)
        if site.receiver:
            callee = Member(inference.receiver_at(document, offset), site.word, offset)
        async with self._evaluating:
            held = await self._evaluator.objects(document, callee)
        return () if held.open or held.by_name or held.presumed else held.known

    def _is_plain(self, function: Place) -> bool:
        """Return whether a function is the project's, and no decorator may have put another in its place."""
        declared, uses = function.declaration, Uses.of(function.document.kind)
        return bool(declared and not uses.marks(declared) and self._call.snapshot.is_project(function.path))

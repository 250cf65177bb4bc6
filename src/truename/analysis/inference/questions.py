"""The memory and the limits of an evaluation. They count steps, never time, so an answer can be repeated."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable, Hashable, Iterator
from itertools import islice

from truename.analysis.inference.objects import UNKNOWN, Objects, union

_STEPS_PER_SITE = 150
_STEPS_PER_LATE_SITE = 8
# What a site at which something is decided adds to the budget.
_STEPS_EARNED = 12
_RESERVED_STEPS = 30
_MOST_DEPTH = 60
_CYCLE_ROUNDS = 3
_MOST_CALLER_LEVELS = 3
# A level below none, at which no member is looked for by its name alone either.
SHALLOW = -1


class Questions:
    def __init__(self) -> None:
        # The steps that are left for all sites. Past them, each site gets only a few.
        self.budget = 0
        # Multiplies the steps of one site, and the callers that are followed for one parameter.
        self.thoroughness = 1
        self._known: dict[Hashable, Objects] = {}
        # The questions that are being answered, with the answers so far, and those that were asked again.
        self._pending: dict[Hashable, Objects] = {}
        self._cyclic: set[Hashable] = set()
        self._steps = 0
        # Some question of the last site went unanswered for want of steps.
        self.was_cut_short = False
        # How many more times a parameter may be followed to its callers, on the way that is being taken.
        self.levels = _MOST_CALLER_LEVELS

    @property
    def exhausted(self) -> bool:
        return self._steps < 0

    def step(self) -> bool:
        """Count one step, and return whether it may be taken."""
        self._steps -= 1
        self.was_cut_short |= self.exhausted
        return not self.exhausted

    async def for_a_site(self, work: Callable[[], Awaitable[Objects]]) -> Objects:
        """Answer a question within the steps that one site gets."""
        allowed = _STEPS_PER_SITE * self.thoroughness if self.budget > 0 else _STEPS_PER_LATE_SITE
        self._steps = allowed
        self.was_cut_short = False
        found = await work()
        self.budget = max(0, self.budget - allowed + max(self._steps, 0))
        return found

    def reward(self) -> None:
        """Add to the budget, as a site has been decided."""
        self.budget += _STEPS_EARNED

    @contextlib.contextmanager
    def following(self, levels: int) -> Iterator[None]:
        """Follow parameters to their callers at most this many more times."""
        outer, self.levels = self.levels, min(self.levels, levels)
        try:
            yield
        finally:
            self.levels = outer

    @contextlib.contextmanager
    def reserving(self) -> Iterator[None]:
        """Keep a few steps for what comes after the block, however many the block takes."""
        reserve = max(0, min(self._steps // 4, _RESERVED_STEPS))
        self._steps -= reserve
        yield
        self._steps = max(self._steps, 0) + reserve if reserve else self._steps

    async def once(self, question: Hashable, work: Callable[[], Awaitable[Objects]]) -> Objects:
        """Answer a question once. One that depends on itself is answered again until the answer stays."""
        key = (question, self.levels)
        if key in self._known:
            return self._known[key]
        if key in self._pending:
            self._cyclic.add(key)
            return self._pending[key]
        if not self.step() or len(self._pending) > _MOST_DEPTH:
            return UNKNOWN
        self._pending[key] = Objects()
        try:
            for _ in range(_CYCLE_ROUNDS):
                learnt = len(self._known)
                self._cyclic.discard(key)
                found = union((self._pending[key], await work()))
                if key not in self._cyclic or found == self._pending[key]:
                    break
                self._pending[key] = found
                for outdated in list(islice(self._known, learnt, None)):
                    del self._known[outdated]
            else:
                found = found.opened()
        finally:
            del self._pending[key]
        # What was cut short is asked again at the next site, which then gets further.
        if not self.exhausted:
            self._known[key] = found
        return found

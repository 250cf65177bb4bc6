"""The functions of libraries that take their input from the names of the module which calls them."""

from __future__ import annotations

import asyncio
import re

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import takers, wrappers
from truename.analysis.audit.usage import HiddenCaller, Usage
from truename.analysis.libraries import Libraries
from truename.languages.semantics.uses import Uses

# A call with no positional argument. Group 1 is the first name of its callee, and group 2 the last.
_BARE_CALL = re.compile(r"(?<![\w.])(?=(\w+))(?:\w+\.)*(\w+)\(\s*(?:\)|\w+=)")
# What follows a mapping of which code takes one key, or that it only tests.
_ONE_KEY = re.compile(r"\[|\.get\(| is | = ")


async def of_top_level(found: Findings, usage: Usage) -> HiddenCaller | None:
    """Return why a name that no code uses may be read by a call in its module, as `lex()` reads rules."""
    main, uses = found.main, Uses.of(found.main.document.kind)
    assert main.declaration
    reads = uses.callers_scope
    if not (
        reads
        and not found.uses_that_count(usage)
        and found.can_ask
        and uses.is_public(main.document, main.declaration)
    ):
        return None

    def callees() -> list[int]:
        calls = {one[0]: one for one in _BARE_CALL.finditer(main.document.text)}.values()
        return [one.start(2) for one in calls if Libraries(found.call, main.path).provides(one[1])]

    for offset in await asyncio.to_thread(callees):
        taker = await takers.in_a_library(found, main.document, offset)
        if taker and _takes_all(reads, await asyncio.to_thread(wrappers.code_of, found, taker.place)):
            message = f"{taker.described} reads the names of the module that calls it."
            return HiddenCaller(message, ("rename", "delete", "move"))
    return None


def _takes_all(scope: re.Pattern[str], code: str) -> bool:
    """Return whether code does more with its caller's names than take some by their keys."""
    for found in scope.finditer(code):
        is_kept = found[1] and not _ONE_KEY.match(code, found.end())
        uses = re.finditer(rf"(?<![\w.]){found[1]}\b", code) if is_kept else [found]
        if not all(_ONE_KEY.match(code, use.end()) for use in uses):
            return True
    return False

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


async def of_top_level(found: Findings, usage: Usage) -> HiddenCaller | None:
    """Return why a name that no code uses may be read by a call in its module, as `lex()` reads rules."""
    main, uses = found.main, Uses.of(found.main.document.kind)
    assert main.declaration
    reads = uses.reads_callers_scope
    if not (reads and usage.unused and found.can_ask and uses.is_public(main.document, main.declaration)):
        return None

    def callees() -> list[int]:
        calls = {one[0]: one for one in _BARE_CALL.finditer(main.document.text)}.values()
        return [one.start(2) for one in calls if Libraries(found.call, main.path).provides(one[1])]

    for offset in await asyncio.to_thread(callees):
        taker = await takers.in_a_library(found, main.document, offset)
        if taker and reads.search(await asyncio.to_thread(wrappers.code_of, found, taker.place)):
            message = f"{taker.described} reads the names of the module that calls it."
            return HiddenCaller(message, ("rename", "delete", "move"))
    return None

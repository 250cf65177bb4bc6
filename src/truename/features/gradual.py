"""Receivers whose type is inferred only in part.

After `self.condition = Q()` and `self.condition = given`, a server resolves `self.condition.run()` to `Q.run`
alone, though its type is `Unknown | Q`. Only a hover shows the unknown part.
"""

from __future__ import annotations

import re

from truename.features.survey import Use
from truename.workspace.call import Call

_RECEIVER = re.compile(r"(\w+)\s*\.\s*$")
_CERTAIN = ("self", "cls")
_BRACKETED = re.compile(r"\[[^\[\]]*\]|\([^()]*\)")
_UNKNOWN_PART = re.compile(r"\b(?:Unknown|Any) \||\| (?:Unknown|Any)\b")
_REACH = 200


async def has_unknown_part(call: Call, use: Use) -> bool:
    """Raises `ServerError`."""
    document, site = use
    found = _RECEIVER.search(document.text, max(0, site.offset - _REACH), site.offset)
    if found is None or site.receiver in _CERTAIN:
        return False
    session = await call.server(document.path)
    kept: dict[tuple[str, int], bool] = call.snapshot.memo(("gradual", session.key), dict)
    key = (document.path, found.start())
    if key not in kept:
        reply = await session.at("textDocument/hover", document, found.start())
        contents = reply.get("contents") if isinstance(reply, dict) else None
        text = str(contents.get("value") if isinstance(contents, dict) else contents)
        # The type is the first line that is no code fence. An unknown type argument does not count.
        shown = next((line for line in text.split("\n") if not line.startswith("```")), "")
        while (shorter := _BRACKETED.sub("", shown)) != shown:
            shown = shorter
        kept[key] = bool(_UNKNOWN_PART.search(shown))
    return kept[key]

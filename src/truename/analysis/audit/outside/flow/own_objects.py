"""The sites at which a type's methods, and those that it inherits, hand on their own object."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator, Sequence

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Use
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.syntax import CALLABLE_KINDS, Site


async def of(found: Findings, kinds: Sequence[Place], *, inherited: bool) -> list[Use]:
    """Return those sites for some types. `inherited` adds the methods of their ancestors in the project."""
    lines = [[kind] for kind in kinds if kind.declaration]
    with found.surviving():
        for line in lines if inherited and found.can_ask else ():
            ancestors = await found.lineage.ancestors(line[0])
            line += (one for one in ancestors if found.call.snapshot.is_project(one.path))
    uses = await asyncio.to_thread(lambda: {use.key: use for line in lines for use in _in_line(line)})
    return [*uses.values()]


def _in_line(line: Sequence[Place]) -> Iterator[Use]:
    """Yield the sites in a type and its ancestors, but not in a method that a nearer one replaces. Blocks."""
    replaced: set[str] = set()
    for kind in line:
        document, members = kind.document, kind.declaration.children if kind.declaration else ()
        selves = "|".join(map(re.escape, kind.symbols.self_names))
        converted = re.compile(
            rf"(?<![\w$.])(?:{selves})(?=\.(?:{'|'.join(Formats.of(document.kind).conversions)})\b)"
        )
        methods = [one for one in members if one.kind in CALLABLE_KINDS and one.name not in replaced]
        for method in methods if selves else ():
            body = method.signature[1], method.end
            offsets = places.selves(document, *body)
            if Formats.of(document.kind).conversions:
                offsets += (one.start() for one in converted.finditer(document.text, *body))
            yield from (Use(document, Site(kind.name, offset, "use")) for offset in offsets)
            # An override that spells its own name may call the method of its base.
            if method.name not in document.text[slice(*body)]:
                replaced.add(method.name)

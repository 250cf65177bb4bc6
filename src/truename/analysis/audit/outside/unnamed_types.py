"""The encoders, decoders and templates that may read the name of a member whose type has no name."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import encoders
from truename.analysis.audit.usage import HiddenCaller, Use
from truename.analysis.symbols.places import Place
from truename.analysis.symbols.subject import Subject
from truename.languages.semantics.formats import Formats
from truename.syntax import TYPE_KINDS, unnamed_types


async def of_member(found: Findings, *, thorough: bool) -> HiddenCaller | None:
    """Return why data or a template may hold the symbol's name, if it is such a member."""
    main = found.main
    owner = main.declaration and main.declaration.parent
    is_of_a_named_type = main.declaration and (main.kind != "field" or (owner and owner.kind in TYPE_KINDS))
    if is_of_a_named_type or Formats.of(main.document.kind).library is None:
        return None
    member = await asyncio.to_thread(unnamed_types.member_at, main.document, main.offset)
    if member is None:
        return None
    declared = replace(found, subject=Subject((Place.of(main.document, member.declaration),)))
    caller = await encoders.of_unnamed(declared, Use(main.document, member.kind), thorough=thorough)
    # The audit has searched the templates for a member that an outline has.
    if caller or main.declaration or main.symbols.checks_shapes or not thorough:
        return caller
    return await asyncio.to_thread(_in_a_template, found)


def _in_a_template(found: Findings) -> HiddenCaller | None:
    """Return the first template's tag that takes a member of the name, as a reason. Blocks."""
    main = found.main
    tag = re.compile(rf"\{{\{{[^{{}}]*\.{re.escape(main.name)}\b")
    for document in text_sites.mentioning(found.call, main, main.name):
        if taking := tag.search(document.text):
            where = f"{document.path}:{document.line_of(taking.end())}"
            return HiddenCaller(f"A template takes a member {main.name} at {where}.", ("rename", "delete"))
    return None

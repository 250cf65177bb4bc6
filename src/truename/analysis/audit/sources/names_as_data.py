"""The places at which input may choose a member by its name, so that no text need spell that name."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit import exposure, text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.syntax import Declaration, Site, spelling
from truename.workspace.call import Call


async def find(found: Findings) -> list[Hit]:
    """Return the lookups of an enum's member, or the command-line options that are stored in a field."""
    main = found.main
    owner = main.declaration and main.declaration.parent
    if owner is None or not found.call.snapshot.is_project(main.path):
        return []
    if main.kind == "enum_member":
        return await asyncio.to_thread(list, _enum_lookups(found.call, main, owner))
    if main.kind == "field":
        return await asyncio.to_thread(_stored_options, await exposure.of(found), owner)
    return []


def options(call: Call, near: Place, name: str) -> Iterator[Hit]:
    """Yield the declarations of the option that a parser stores under a name: `--dry-run` for `dryRun`."""
    word, pattern = "-".join(spelling.parts(name)), Formats.of(near.document.kind).option
    if not (word and pattern):
        return
    declaring = re.compile(pattern.replace("NAME", re.escape(word)))
    for document in map(call.document, text_sites.files_of_family(call, near, word.partition("-")[0])):
        for found in declaring.finditer(document.text):
            yield Hit(document, Site(word, found.start(1), "string"), reason="compound")


def _stored_options(exposed: Exposure, owner: Declaration) -> list[Hit]:
    """Return a field's options, if its type is only claimed for what a parser gives, or is filled by one."""
    call, main = exposed.found.call, exposed.found.main
    if not (owner.kind in ("interface", "type") or exposed.foreign_bases):
        return []
    own = list(options(call, main, main.name))
    # One common word is another option by chance, unless the type has further ones.
    others = (child.name for child in owner.children if child.name != main.name)
    is_telling = len(spelling.parts(main.name)) > 1
    return own if own and (is_telling or any(any(options(call, main, name)) for name in others)) else []


def _enum_lookups(call: Call, member: Place, enum: Declaration) -> Iterator[Hit]:
    pattern = Formats.of(member.document.kind).enum_lookup
    if not pattern:
        return
    outside = re.compile(pattern.replace("OWNER", re.escape(enum.name)))
    inside = re.compile(pattern.replace("OWNER", f"(?:{'|'.join(member.symbols.self_names or ['this'])})"))
    documents = map(call.document, text_sites.files_outside_tests(call, member, enum.name))
    lookups = [(d, found) for d in documents for found in outside.finditer(d.text) if enum.name in found[0]]
    lookups += (
        (member.document, found) for found in inside.finditer(member.document.text, enum.start, enum.end)
    )
    for document, found in lookups:
        if syntax.identifiers(document, *found.span()):
            yield Hit(document, Site("", found.start(), "string"), reason="computed")

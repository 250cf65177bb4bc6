"""The members of an object literal that is never passed on, and so cannot stand in for one of our type."""

from __future__ import annotations

import asyncio
import re

from truename import syntax
from truename.analysis import imports
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.audit.verdict import Resolution
from truename.analysis.symbols import module_uses
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.uses import Uses
from truename.syntax import destinations, readings
from truename.text.document import Document
from truename.workspace.call import Call

_OPENING = re.compile(r"^\s*(import|export|const|let|var)\b", re.MULTILINE)
_TYPED = re.compile(r"\A\s*:|\bas (?!const\b)|(?<!=)>\{")
_MEMBERS = re.compile(r"(?:\s*\??\.\s*[\w$]+)*")


async def among(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the sites that declare or use such a member."""
    if not (found.main.is_member and found.main.declaration and found.main.symbols.checks_shapes):
        return []
    keys = {hit.key: _keys_meant(found, hit) for hit in hits if hit.reason in ("key", "protocol")}
    distinct = {key for some in keys.values() for key in some}
    unshared = {key for key in distinct if await _is_unshared(found, key)}
    return [
        hit for hit in hits if not hit.shared and keys.get(hit.key) and unshared.issuperset(keys[hit.key])
    ]


def _keys_meant(found: Findings, hit: Hit) -> tuple[Place, ...]:
    if hit.site.role in ("declaration", "keyword"):
        return (Place.at(hit.document, hit.site.offset),)
    resolution = found.resolutions.get(hit.key, Resolution())
    return () if resolution.partial else resolution.targets


async def _is_unshared(found: Findings, key: Place) -> bool:
    """Return whether a key is in the literal of a top-level variable, of which code only takes members."""
    call, document, library = found.call, key.document, Formats.of(key.document.kind).library
    if not (
        library
        and call.snapshot.is_project(key.path)
        and await asyncio.to_thread(destinations.is_a_key, document, key.offset)
    ):
        return False
    goals = await asyncio.to_thread(destinations.of, document, key.offset, (), library)
    if [goal.kind for goal in goals] != ["variable"] or destinations.ELEMENT in goals[0].path:
        return False
    outline = await asyncio.to_thread(syntax.outline, document)
    variable = next((one for one in outline if one.offset == goals[0].name), None)
    if variable is None:
        return False
    # Its own methods may hand it on, and an annotation or a cast may give it our type.
    written = readings.without_comments(document, variable.offset + len(variable.name), variable.end)
    if _TYPED.search(written) or set(key.symbols.self_names) & set(re.findall(r"\w+", written)):
        return False
    known = await _known_as(call, Place.of(document, variable))
    if known is None:
        return False
    uses = await asyncio.to_thread(
        lambda: [use for path, name in known for use in text_sites.code_sites(call, [path], name)]
    )
    return all(_keeps_it(use, key, list(goals[0].path)) for use in uses)


async def _known_as(call: Call, variable: Place) -> set[tuple[str, str]] | None:
    """Return each file that has a variable, with its name there; None unless plain imports show them all."""
    document, declared = variable.document, variable.declaration
    assert declared
    known, uses = {(variable.path, variable.name)}, Uses.of(document.kind)
    if not uses.is_public(document, declared):
        return known
    module = await module_uses.of(call, variable.path)
    if module.named or module.handed_on or module.is_imported_by_tests_alone(call):
        return None
    exported = uses.public_names(document, declared)
    for path, offset in await imports.all_importers_of(call, variable.path) or ():
        importer = call.document(path)
        statement = next((one for one in syntax.imports(importer) if one.offset == offset), None)
        names = statement.names if statement and _is_in_an_import(importer, offset) else ()
        if not names or "*" in dict(names):
            return None
        known |= {(path, local) for name, local in names if name in exported}
    return known


def _is_in_an_import(document: Document, offset: int) -> bool:
    """Return False in a statement that exports what it takes, or that loads it as a value."""
    return _OPENING.findall(document.text, 0, offset)[-1:] == ["import"]


def _keeps_it(use: Use, key: Place, inner: list[str]) -> bool:
    """Return whether a site of the variable hands on no literal on the way from it to the key."""
    document, site = use
    if site.role in ("declaration", "binding"):
        return True
    if site.role == "import" or (site.alias and site.alias[0] == "default"):
        return document.path == key.path or _is_in_an_import(document, site.offset)
    taken = _MEMBERS.match(document.text, site.offset + len(site.word))
    chain = re.findall(r"[\w$]+", taken[0] if taken else "")
    return chain != inner[: len(chain)]

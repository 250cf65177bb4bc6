"""Asking what an audit of a member will need, while the server still works on its list of references."""

from __future__ import annotations

import contextlib
from functools import partial

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Use
from truename.analysis.symbols import overrides, resolve
from truename.analysis.symbols.places import Place
from truename.errors import ServerError


async def sites_in_code(found: Findings, most: int) -> list[Use]:
    """Return the name's identifiers. Those of a member are asked about at once, if there are at most `most`.

    The answers are kept for the later steps, which also meet any failure again, and record it.
    """
    uses, main = await text_sites.in_code(found), found.main
    if not main.is_member:
        return uses
    alike = [use for use in uses if use.document.kind == main.document.kind]
    declarations = [use for use in alike if use.site.role == "declaration"] if main.symbols.overrides else []
    # The hierarchies go first, as they take one round trip for each level.
    steps = [partial(_read_ancestors, found, use) for use in declarations]
    if main.symbols.mixins and len(declarations) > 1 and main.kind != "constructor":
        steps.insert(0, partial(_read_descendants, found))
    steps.append(partial(_read_implementations, found))
    steps += (partial(_read_definition, found, use) for use in (alike if len(uses) <= most else ()))
    with contextlib.suppress(ServerError):
        await found.call.server(main.path)
        await resolve.each(steps, lambda step: step())
    return uses


async def _read_definition(found: Findings, use: Use) -> None:
    await resolve.definitions(found.call, use.document, use.site.offset)


async def _read_implementations(found: Findings) -> None:
    await overrides.implementations(found.call, found.main)


async def _read_ancestors(found: Findings, declaration: Use) -> None:
    if owner := await found.lineage.owner(Place.at(declaration.document, declaration.site.offset)):
        await found.lineage.ancestors(owner)


async def _read_descendants(found: Findings) -> None:
    if owner := await found.lineage.owner(found.main):
        await found.lineage.is_widely_extended(owner)

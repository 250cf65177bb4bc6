"""The possible sites of a moving symbol that may take it from its old module, and so would lose it."""

from __future__ import annotations

import asyncio
import re

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.imports import untraced
from truename.analysis.symbols import built_paths, module_uses
from truename.analysis.symbols.subject import Subject
from truename.languages.semantics.moves import Moves, PathMap
from truename.languages.semantics.uses import Uses
from truename.refactor.move_symbol.transfer import Transfer
from truename.syntax import CODE_ROLES
from truename.text.paths import folder_of

# How many lines apart a config or a call may name a module and a member of it.
_NEAR_LINES = 1


async def among(transfer: Transfer, subject: Subject, possible: list[Hit]) -> list[Hit]:
    """Return those sites. Any other finds the symbol wherever it is, as through a registry."""
    call, path = transfer.call, subject.document.path
    if transfer.facet.packages:
        package = await asyncio.to_thread(syntax.package, subject.document)
        is_left = folder_of(path) != folder_of(transfer.target.path)
        return [
            hit for hit in possible if is_left and hit.site.role == "string" and hit.site.receiver == package
        ]
    module = transfer.facet.module_word(path)
    is_named = bool(possible) and (await module_uses.of(call, path)).named

    def search() -> list[Hit]:
        shown = [hit for hit in possible if _is_beside(hit, module) or _is_an_entry(hit, subject)]
        is_imported_back = any(
            one.staying_uses([subject.name]) for one in transfer.sources if one.path == path
        )
        if is_imported_back and transfer.facet.exports_everything:
            return shown
        if any(built_paths.to(call, path)):
            return possible
        move = PathMap(path, transfer.target.path, {path: transfer.target.path})
        importers = {importer for importer, _ in untraced.broken_by(call, transfer.graph, move)}

        def may_take_it(hit: Hit) -> bool:
            if hit.site.role not in CODE_ROLES:
                return is_named
            return hit.document.path in importers or _may_be_on_its_module(hit, module, is_named=is_named)

        return [hit for hit in possible if hit in shown or may_take_it(hit)]

    return await asyncio.to_thread(search)


def _may_be_on_its_module(hit: Hit, module: str, *, is_named: bool) -> bool:
    """Return whether a site is a member of some object, in a file that may get a module by a string."""
    text, loader = hit.document.text, Uses.of(hit.document.kind).computed_import
    is_quoted = bool(re.search(rf"""\b{re.escape(module)}(?:\.\w+)?["'`]""", text))
    loads = bool(loader and loader.search(text))
    return bool(hit.site.receiver) and ((is_named and (is_quoted or loads)) or (is_quoted and loads))


def _is_an_entry(hit: Hit, subject: Subject) -> bool:
    """Return whether a config or a command has the bare name of a symbol that no decorator registers.

    Whatever reads that must take the symbol from some module.
    """
    assert subject.declaration
    kind, site = hit.document.kind, hit.site
    is_outside = site.form == "argument" or (not kind.family and kind.role in ("config", "other"))
    is_registered = Uses.of(subject.document.kind).marks(subject.declaration)
    return is_outside and site.form != "setting" and not (site.receiver or is_registered)


def _is_beside(hit: Hit, module: str) -> bool:
    """Return whether a string or a config names a symbol, and another near it names the symbol's module."""
    document, line = hit.document, hit.document.line_of(hit.site.offset)
    start, end = document.line_span(max(line - _NEAR_LINES, 1))[0], document.line_span(line + _NEAR_LINES)[1]
    near = [site.offset for site in syntax.sites(document, module) if start <= site.offset < end]
    imports = [(each.offset, each.offset + len(each.module)) for each in syntax.imports(document)]
    context = Moves.of(document.kind).context
    texts = [
        at for at in near if context(document, at) == "string" and not any(a <= at < b for a, b in imports)
    ]
    return bool(texts) and context(document, hit.site.offset) == "string"

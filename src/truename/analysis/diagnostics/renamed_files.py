"""The files that a rename can break, which are far fewer than depend on what it edits."""

from __future__ import annotations

import asyncio

from truename import syntax
from truename.analysis import imports
from truename.analysis.diagnostics.versions import Change
from truename.analysis.symbols import module_uses
from truename.analysis.symbols.places import Place
from truename.languages.semantics.checks import Checks
from truename.languages.semantics.editing import Editing
from truename.languages.semantics.uses import Uses
from truename.syntax import spelling
from truename.workspace.call import Call


async def among(call: Call, change: Change, paths: list[str], names: tuple[str, str]) -> list[str]:
    """Return those of the affected files that spell either name, or where a type may no longer fit."""
    kept = {*change.versions, *await asyncio.to_thread(_spelling, call, names)}
    structural = {path for path in paths if not (path in kept or Checks.of(call.kind(path)).is_nominal)}
    if structural and await _changes_a_shape(call, change, names[1]):
        kept |= structural
    return [path for path in paths if path in kept]


def _spelling(call: Call, names: tuple[str, str]) -> set[str]:
    """Return the files that hold either name. Blocks.

    Where a getter, a macro or a tag may spell the rest otherwise, the longest word of a name is enough.
    """
    words = (max(spelling.parts(name), key=len, default=name) for name in names)
    in_part = {path for word in words for path in call.snapshot.spelling(word)}
    respelling = {path for path in in_part if call.kind(path).host or Checks.of(call.kind(path)).is_nominal}
    return respelling | call.snapshot.containing_any(names, None)


async def _changes_a_shape(call: Call, change: Change, new: str) -> bool:
    """Return whether the new name may be a member of some value, a module that is passed around included."""
    holding = await asyncio.to_thread(_top_levels_with, change, new)
    if holding is None:
        return True
    for path in holding:
        if Uses.of(call.kind(path)).modules_are_values and (
            not imports.covers(call.kind(path)) or (await module_uses.of(call, path)).handed_on
        ):
            return True
    return False


def _top_levels_with(change: Change, name: str) -> set[str] | None:
    """Return the changed files that offer a name to others. Blocks.

    It is None if the name is also that of a member, of a key, or of a parameter that a call can spell.
    """
    holding = set()
    for document in (new for _, new in change.versions.values() if new and new.kind.family):
        if not syntax.supports(document.kind):
            return None
        for site in syntax.sites(document, name):
            place = Place.at(document, site.offset)
            is_parameter = site.role == "binding" and Uses.of(document.kind).names_arguments
            is_inside = place.declaration and place.declaration.scope and not place.declaration.local
            if (
                site.role == "keyword"
                or is_parameter
                or place.is_member
                or is_inside
                or (site.receiver and site.write)
            ):
                return None
            is_public = place.declaration and Uses.of(document.kind).is_public(document, place.declaration)
            is_passed_on = site.role == "import" and (
                Checks.of(document.kind).passes_names_on
                or Editing.of(document.kind).is_exported(document, site.offset)
            )
            if is_public or is_passed_on:
                holding.add(document.path)
    return holding

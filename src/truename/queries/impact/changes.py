"""What `impact` starts from when it is given a file or a diff: the declarations there."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from truename import syntax
from truename.analysis import imports
from truename.analysis.symbols import places, server_outline
from truename.analysis.symbols.places import Place
from truename.analysis.test_selection import data_files
from truename.analysis.test_selection.selection import Change
from truename.analysis.test_selection.units import own_texts
from truename.syntax import CALLABLE_KINDS, Declaration
from truename.text.document import Document
from truename.text.paths import is_under
from truename.text.wording import listed
from truename.workspace.call import Call
from truename.workspace.files import git_changes

_GROUPS = ("impl", "namespace", "module")


@dataclass
class Start:
    # The source files concerned.
    files: list[str]
    # The declarations whose uses are listed, and those that a diff has removed.
    declarations: list[Place]
    removed: list[Place] = field(default_factory=list)
    # The same in the form from which tests are selected.
    change: Change = field(default_factory=Change)


def of_symbol(declarations: Sequence[Place]) -> Start:
    """Return the start for the declarations of one symbol."""
    start = Start(sorted({place.path for place in declarations}), list(declarations))
    for place in declarations:
        holder = place.declaration or places.enclosing(place.document, place.offset)
        start.change.declarations.setdefault(place.path, set()).add(holder.qualified if holder else "")
        if place.is_member and place.kind not in CALLABLE_KINDS:
            start.change.removed.setdefault(place.path, set()).add(place.name)
    return start


async def of_files(call: Call, under: str) -> Start:
    """Return the start for a file or a folder: what other files can name there, top-level names first."""
    paths = [under] if call.snapshot.exists(under) else call.snapshot.sources(under=under)
    start = Start([path for path in paths if call.kind(path).family], [])
    start.change.other_files = [path for path in paths if not call.kind(path).family]
    await server_outline.outlines(call, start.files)

    def read() -> None:
        for document in map(call.document, start.files):
            every = places.declarations(document)
            start.change.declarations[document.path] = {"", *(each.qualified for each in every)}
            start.declarations += [Place.of(document, each) for each in every if _can_be_named(each)]
        start.declarations.sort(key=lambda place: place.is_member)

    await asyncio.to_thread(read)
    return start


async def of_diff(call: Call, base: str, under: str) -> Start:
    """Return the start for the files that differ from a base: the declarations whose own text does."""
    limit = call.settings.max_file_bytes
    changes = await asyncio.to_thread(git_changes.changed, call.root, base, max_bytes=limit)
    paths = [path for path in changes.files if is_under(path, under)]
    start = Start([path for path in paths if call.kind(path).family], [])
    others = [path for path in paths if not call.kind(path).family]
    start.change.other_files = await asyncio.to_thread(data_files.among, call, others)
    for why in changes.unknown.values():
        call.gap("not_covered", why)
    opaque = [path for path in start.files if path not in changes.old or not syntax.supports(call.kind(path))]
    if opaque:
        call.gap("not_covered", f"Which declarations changed is not known for {listed(opaque)}.")
    for path in start.files:
        if path in opaque:
            start.change.declarations[path] = {""}
            continue
        old = call.catalog.document(path, changes.old[path] or "")
        new = call.document(path) if call.snapshot.exists(path) else old.with_text("")
        await asyncio.to_thread(_compare, old, new, start)
        if changes.files[path] == "deleted":
            for importer, _ in await imports.importers_of(call, path):
                start.change.declarations.setdefault(importer, set()).add("")
    return start


def _compare(old: Document, new: Document, start: Start) -> None:
    before, after = _declaration_texts(old), _declaration_texts(new)
    start.declarations += [
        place for name, (place, text) in after.items() if before.get(name, ("", ""))[1] != text
    ]
    removed = [place for name, (place, _) in before.items() if name not in after]
    start.removed += removed
    old_units, new_units = own_texts(old), own_texts(new)
    changed = {name for name, text in new_units.items() if old_units.get(name) != text}
    # A syntax error, or a name that importers lose, stops the file from loading at all.
    if syntax.has_errors(new) or any(not place.is_member for place in removed):
        changed.add("")
    # A type that has lost a member behaves differently wherever it is used.
    changed.update(place.qualified.rpartition(".")[0] for place in removed if place.is_member)
    start.change.declarations.setdefault(new.path, set()).update(changed)
    start.change.removed[new.path] = {place.name for place in removed}


def _can_be_named(declaration: Declaration) -> bool:
    if declaration.local or declaration.kind in _GROUPS:
        return False
    return not declaration.implicit or declaration.kind == "constructor"


def _declaration_texts(document: Document) -> dict[str, tuple[Place, str]]:
    """Return each declaration's text by its qualified name. A type's text leaves out its members."""
    texts: dict[str, tuple[Place, str]] = {}
    for found in syntax.declarations(document):
        if found.local or found.kind in _GROUPS:
            continue
        whole = found.kind in CALLABLE_KINDS or not found.children
        text = document.text[found.start : found.end if whole else found.signature[1]]
        place, earlier = texts.get(found.qualified, (Place.of(document, found), ""))
        texts[found.qualified] = (place, earlier + text)
    return texts

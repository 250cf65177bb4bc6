"""What a site means by the server's word, or by syntax alone where there is no server."""

from __future__ import annotations

import asyncio
import re
from dataclasses import dataclass

from truename import syntax
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Use
from truename.analysis.audit.verdict import Resolution
from truename.analysis.imports.graphs import resolver_for
from truename.analysis.symbols import name_lookup, places, resolve
from truename.analysis.symbols.places import Place
from truename.errors import Unavailable
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.syntax import Import

_RECEIVER = re.compile(r"\b(\w++)\s*+\.\s*$")
_RECEIVER_REACH = 200
_OVERRIDE = re.compile(r"(?i)\boverride\b")
# The URI of something that is no file, such as a class in an archive.
_NO_FILE = re.compile(r"(?!file:)[a-z][\w+.-]+:/")


class ServerResolver:
    """Asks for the site's definition, and uses a hover to see whether that is only a guess."""

    def __init__(self) -> None:
        self._asking = asyncio.Lock()
        self._supertypes: set[str] | None = None

    async def resolve(self, found: Findings, use: Use) -> Resolution | None:
        if found.no_server:
            return None
        if not found.stopped:
            with found.surviving():
                try:
                    return await self._ask(found, use)
                except Unavailable:
                    kind = use.document.kind
                    if kind.language == found.main.document.kind.language and kind.role != "host":
                        raise
                    return Resolution(failure="other_language")
        return Resolution(failure="error")

    async def _ask(self, found: Findings, use: Use) -> Resolution:
        call, main, (document, site) = found.call, found.main, use
        if main.is_member and Symbols.of(document.kind).means_outer_name(*use):
            return Resolution(another=True)
        targets = tuple(await resolve.definitions(call, document, site.offset))
        if use.key in found.listed:
            return Resolution(targets)
        if not targets and (private := _as_private(found, use)):
            return private
        if all(map(resolve.is_dead_end, targets)) and _is_imported(found, use):
            return Resolution(another=True)
        if not targets and await self._is_in_a_compiled_library(found, use):
            return Resolution(another=True)
        is_read = main.is_member and site.receiver and site.role == "use"
        if is_read and not main.symbols.preprocessed and all(one.name != site.word for one in targets):
            return await self._without_definition(found, use, targets)
        if not targets:
            return Resolution(() if main.is_member else await _in_imported_module(found, use))
        # In an inactive `#if` or a macro's body, a server looks the word up by its spelling.
        if Symbols.of(document.kind).preprocessed and not await resolve.hover_head(
            call, document, site.offset
        ):
            return Resolution()
        may_be_ours = main.is_member and main.kind != "constructor" and site.word == main.name
        elsewhere = may_be_ours and not any(map(found.judge.is_own, targets))
        return Resolution(targets, partial=elsewhere and await has_unknown_part(found, use))

    async def _is_in_a_compiled_library(self, found: Findings, use: Use) -> bool:
        """Return whether a site leads into a library without source, to what ours cannot override."""
        call, main = found.call, found.main
        if main.symbols.duck_typed or not (main.declaration and call.snapshot.is_project(main.path)):
            return False
        spots = await resolve.spots(call, use.document, use.site.offset)
        if not spots or not all(spot.start < 0 and _NO_FILE.match(spot.path) for spot in spots):
            return False
        marked = _OVERRIDE.search(main.document.text, main.declaration.start, main.offset)
        if marked or Uses.of(main.document.kind).is_library_method(main.document, main.declaration):
            return False
        owner = await found.lineage.owner(main)
        if owner is None:
            return not main.is_member
        if not any(bases.unknown for bases in await found.lineage.inherited_bases(owner)):
            return True
        async with self._asking:
            if self._supertypes is None:
                self._supertypes = await _compiled_supertypes(found, owner)
        return bool(self._supertypes) and self._supertypes.isdisjoint(
            _outer_type(spot.path) for spot in spots
        )

    async def _without_definition(self, found: Findings, use: Use, targets: tuple[Place, ...]) -> Resolution:
        """Return what a hover adds about a member that leads to no declaration of its name."""
        (document, site), inference = use, Inference.of(use.document.kind)
        table, is_project = inference.table_of_strings, found.call.snapshot.is_project
        lines = (one.document.line_text(one.document.line_of(one.offset)) for one in targets)
        # A library makes such a table itself. One of the project's may be any object that fits it.
        if (
            table
            and targets
            and all(map(table.match, lines))
            and not any(is_project(one.path) for one in targets)
        ):
            return Resolution(another=True)
        if inference.computed_member:
            shown = await resolve.hover_head(found.call, document, site.offset)
            return Resolution(targets, checked=not targets and bool(inference.computed_member.match(shown)))
        receiver = _RECEIVER.search(document.text, max(0, site.offset - _RECEIVER_REACH), site.offset)
        if inference.record_types and receiver:
            shown = await resolve.hover_head(found.call, document, receiver.start())
            return Resolution(targets, another=bool(inference.record_types.search(shown)))
        return Resolution(targets)


def _is_imported(found: Findings, use: Use) -> bool:
    """Return whether a bare name is one that its file imports, and so no field of a class."""
    (document, site), declared = use, found.main.declaration
    is_a_field = declared and declared.kind == "field" and declared.parent and declared.parent.kind == "class"
    is_bare = site.role in ("use", "call", "import") and not (site.receiver or document.kind.host)
    if not (is_a_field and is_bare and found.main.symbols.duck_typed):
        return False
    return any(local == site.word for one in syntax.imports(document) for _, local in one.names)


def _as_private(found: Findings, use: Use) -> Resolution | None:
    """Return what a name means that the language keeps to the class in which it is written."""
    (document, site), main = use, found.main
    declared = main.declaration
    if not (declared and declared.parent and site.receiver and main.symbols.is_class_private(declared)):
        return None
    around = places.enclosing(document, site.offset) if site.word == main.name else None
    while around and around.kind != "class":
        around = around.parent
    if around and Place.of(document, around) == Place.of(main.document, declared.parent):
        return Resolution((main,), inferred=True)
    # Python tells such members apart by the name of the class alone. In JavaScript an inner class sees ours.
    is_inside = document.path == main.path and declared.parent.start <= site.offset < declared.parent.end
    is_another = around and not is_inside and around.name.lstrip("_") != declared.parent.name.lstrip("_")
    return Resolution(another=True) if is_another else None


async def _in_imported_module(found: Findings, use: Use) -> tuple[Place, ...]:
    """Return what `module.name` means where a checker resolves only the module, as in unreachable code."""
    document, site = use
    receiver = _RECEIVER.search(document.text, max(0, site.offset - _RECEIVER_REACH), site.offset)
    listed = await asyncio.to_thread(syntax.imports, document) if receiver else ()
    names = {local for one in listed for local in (one.module, *(local for _, local in one.names))}
    if receiver is None or site.receiver.partition(".")[0] not in {name.partition(".")[0] for name in names}:
        return ()
    if site.receiver not in names:
        return await asyncio.to_thread(_in_submodule, found, use)
    modules = (p for p in await resolve.definitions(found.call, document, receiver.start()) if p.is_module)
    declared = ((module.document, one) for module in modules for one in places.declarations(module.document))
    return tuple(Place.of(d, one) for d, one in declared if one.qualified == site.word)


def _in_submodule(found: Findings, use: Use) -> tuple[Place, ...]:
    """Return what `package.module.name` means in a file that imports only the package. Blocks."""
    (document, site), call = use, found.call
    is_dotted = Uses.of(document.kind).has_dotted_modules
    resolver = resolver_for(call.snapshot, document.kind) if is_dotted else None
    paths = resolver and resolver.resolve(document.path, Import(site.receiver, site.offset))
    is_exact = paths and found.main.symbols.module_parts(paths[0])[-1] == site.receiver.rpartition(".")[2]
    module = call.document(paths[0]) if paths and is_exact else None
    declared = (one for one in syntax.outline(module) if one.name == site.word) if module else ()
    return tuple(Place.of(module, one) for one in declared if module)


async def has_unknown_part(found: Findings, use: Use) -> bool:
    """Return whether the server knows only a part of the receiver's type.

    After `self.rule = Q()` and `self.rule = given`, it resolves `self.rule.run()` to `Q.run` alone.
    """
    document, site = use
    inference = Inference.of(document.kind)
    if not inference.gradual or site.receiver in Symbols.of(document.kind).self_names:
        return False
    receiver = _RECEIVER.search(document.text, max(0, site.offset - _RECEIVER_REACH), site.offset)
    # Only a name has a hover. A method of any other receiver shows the unknown part in its own.
    if receiver is None and site.role != "call":
        return False
    offset = receiver.start() if receiver else site.offset
    return inference.has_unknown_part(await resolve.hover_head(found.call, document, offset))


async def _compiled_supertypes(found: Findings, kind: Place) -> set[str]:
    """Return the types without source from which a type descends. Empty if the server cannot list them."""
    session = await found.call.server(kind.path)
    if not session.offers("type_hierarchy"):
        return set()
    spots = await session.all_supertypes(kind.document, kind.offset)
    return {_outer_type(spot.path) for spot in spots if _NO_FILE.match(spot.path)}


def _outer_type(uri: str) -> str:
    """Return the name of the outermost type in the file of an archive."""
    return re.split(r"[.$%]", uri.partition("?")[0].rpartition("/")[2])[0]


@dataclass(frozen=True)
class _Declarations:
    ours: set[Place]
    # The files that declare another symbol of the name.
    rivals: set[str]


class SyntaxResolver:
    """Takes a use for ours if nothing else has the name, or if only ours has it in that file."""

    def __init__(self) -> None:
        self._declared: _Declarations | None = None

    async def resolve(self, found: Findings, use: Use) -> Resolution | None:
        if not found.no_server:
            return None
        self._declared = self._declared or await asyncio.to_thread(_declarations, found)
        path, place = use.document.path, Place.at(use.document, use.site.offset)
        rivals = self._declared.rivals
        if place.declaration and place.kind != "impl":
            return Resolution((found.main if place in self._declared.ours else place,))
        if use.site.role in ("binding", "keyword"):
            return Resolution((place,))
        if not rivals or (path == found.main.path and path not in rivals):
            return Resolution((found.main,), guessed=True)
        return Resolution(failure="unchecked")


def _declarations(found: Findings) -> _Declarations:
    declared = (Place.at(d, site.offset) for d, site in found.uses.values() if site.role == "declaration")
    named = (place for place in declared if place.kind != "impl")
    groups = name_lookup.grouped(dict.fromkeys((*found.subject.places, *named)))
    ours = {place for group in groups if found.main in group for place in group}
    return _Declarations(ours, {place.path for group in groups for place in group if place not in ours})

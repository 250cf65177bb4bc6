"""Settles a string that spells a symbol's name, where the server knows the code that gets the string."""

from __future__ import annotations

import asyncio
from dataclasses import replace

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit, mention
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.syntax import TYPE_KINDS, arguments
from truename.text.document import Document

# A quick audit leaves the strings of a more common name possible.
_QUICK_STRINGS = 20


async def settle(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the verdicts on a symbol's strings, each made a mention or exact where there is proof."""
    family = found.main.document.kind.family
    open_ = [
        hit
        for hit in hits
        if hit.reason
        and not (hit.exact or hit.site.receiver)
        and hit.site.form in ("name", "key")
        and hit.document.kind.family == family
    ]
    if not (open_ and found.can_ask) or (found.mode != "full" and len(open_) > _QUICK_STRINGS):
        return hits
    if found.main.declaration is None and not await asyncio.to_thread(lambda: found.main.is_inline_member):
        return hits
    settled: list[Hit] = []
    with found.surviving():
        settled = await resolve.each(open_, lambda hit: _settled(found, hit))
    return [*({hit.key: hit for hit in (*hits, *settled)}).values()]


async def _settled(found: Findings, hit: Hit) -> Hit:
    call, document, site, uses = found.call, hit.document, hit.site, Uses.of(hit.document.kind)
    if found.main.is_key:
        return await _unless_consumed(found, hit, arguments.passing(document, site.offset))
    if not found.main.is_member:
        return await _of_a_module(found, hit)
    if document.text.endswith("[", 0, site.offset - 1) and site.form == "key":
        keys = await resolve.definitions(call, document, site.offset)
        return mention(document, site) if keys and all(_is_another(found, key) for key in keys) else hit
    if lister := uses.lister_of_member(document, site.offset):
        return _among_members(found, hit, [await _member_of(found, Place.of(document, lister))])
    owner = found.main.declaration and found.main.declaration.parent
    mapping = uses.mapping_of_key(document, site.offset) if owner and uses.declares_keys(owner) else None
    if mapping is not None:
        return await _on_a_holder(found, hit, mapping)
    if kind := uses.type_of_key(document, site.offset):
        start = document.text.rfind(kind, 0, document.text.rfind(",", 0, site.offset))
        return await _of_a_type(found, hit, start + kind.rfind(".") + 1)
    passed = arguments.passing(document, site.offset)
    if (
        passed
        and passed.previous is not None
        and places.word_at(document, passed.callee) in uses.member_lookups
    ):
        return await _on_a_holder(found, hit, passed.previous)
    return await _unless_consumed(found, hit, passed)


async def _unless_consumed(found: Findings, hit: Hit, passed: arguments.Passing | None) -> Hit:
    """Return a mention if a string goes to a standard function that neither looks up nor keeps a name."""
    call, document, uses = found.call, hit.document, Uses.of(hit.document.kind)
    if passed is None:
        return hit
    callee = places.word_at(document, passed.callee)
    start, end = max(0, passed.callee - 80), passed.callee + len(callee)
    if (
        uses.command_runner
        and uses.command_runner.search(document.text, start, end)
        and found.main.kind == "method"
    ):
        return mention(document, hit.site)
    targets = await resolve.definitions(call, document, passed.callee)
    is_inert = all(uses.is_inert(target.path, callee) for target in targets)
    is_consumed = targets and is_inert and not call.snapshot.is_project(targets[0].path)
    return mention(document, hit.site) if is_consumed else hit


async def _of_a_module(found: Findings, hit: Hit) -> Hit:
    """Return the verdict on a string for a top-level name, by the object on which it is looked up."""
    call, document = found.call, hit.document
    passed = await asyncio.to_thread(arguments.passing, document, hit.site.offset)
    is_lookup = passed and places.word_at(document, passed.callee) in Uses.of(document.kind).member_lookups
    if not (passed and is_lookup and passed.previous is not None):
        return hit
    holders = await resolve.definitions(call, document, passed.previous)
    if holders and all(holder.is_module and holder.path == found.main.path for holder in holders):
        return replace(hit, exact=True)
    if holders and all(holder.is_module and _has_only_its_own(found, holder) for holder in holders):
        return mention(document, hit.site)
    if not (await call.server(document.path)).offers("type_definition"):
        return hit
    types = await resolve.definitions(call, document, passed.previous, "type_definition")
    members = [await _member_of(found, kind) for kind in types]
    is_method = members and all(member and member.kind == "method" for member in members)
    return mention(document, hit.site) if is_method else hit


def _has_only_its_own(found: Findings, module: Place) -> bool:
    """Return whether a module has a symbol of our name at its top level, and no site of ours."""
    if Inference.of(module.document.kind).is_standard(module.path):
        # A program can add to the built-in names, and is itself the main module.
        plain = Uses.of(module.document.kind).plain_modules
        return not (module.module_name.startswith("__") or (plain and plain.search(module.path)))
    declares = any(one.qualified == found.main.name for one in places.declarations(module.document))
    return declares and all(path != module.path for path, _ in found.verdicts)


async def _of_a_type(found: Findings, hit: Hit, named: int) -> Hit:
    """Return the verdict on a key that a type is asked for, as in `Pick<Process, "cwd">`."""
    types = await resolve.definitions(found.call, hit.document, named)
    members = [await _member_of(found, kind) for kind in types]
    judge = found.judge
    is_apart = all(member and not (judge.is_own(member) or member in judge.relations) for member in members)
    return mention(hit.document, hit.site) if members and is_apart else hit


async def _on_a_holder(found: Findings, hit: Hit, holder: int) -> Hit:
    """Return the verdict on the string in a call such as `patch.object(cart, "total")`."""
    call = found.call
    is_built_in = places.word_at(hit.document, holder) in Uses.of(hit.document.kind).global_objects
    if is_built_in and found.main.kind == "method" and not hit.document.text.endswith(".", 0, holder):
        return mention(hit.document, hit.site)
    if not (await call.server(hit.document.path)).offers("type_definition"):
        return hit
    types = await resolve.definitions(call, hit.document, holder, "type_definition")
    types = types or await asyncio.to_thread(_class_of_self, hit.document, holder)
    if types and all(kind.is_module and call.snapshot.is_project(kind.path) for kind in types):
        # Where shapes count, a module can stand in for an object.
        return hit if found.main.symbols.checks_shapes else mention(hit.document, hit.site)
    return _among_members(found, hit, [await _member_of(found, kind) for kind in types])


def _class_of_self(document: Document, offset: int) -> list[Place]:
    """Return the class of a method whose own object stands at an offset. A server gives that no type."""
    word, method = places.word_at(document, offset), places.enclosing_callable(document, offset)
    owner, site = method and method.parent, places.site_at(document, offset)
    is_own = word in Symbols.of(document.kind).self_names and site and not site.receiver
    return [Place.of(document, owner)] if is_own and owner and owner.kind == "class" else []


def _among_members(found: Findings, hit: Hit, members: list[Place | None]) -> Hit:
    """Return the verdict on a string that names these members. None stands for a type that has none."""
    if not members or not all(members):
        return hit
    if all(member and _is_another(found, member) for member in members):
        return mention(hit.document, hit.site)
    return replace(hit, exact=all(member and found.judge.is_own(member) for member in members))


async def _member_of(found: Findings, kind: Place) -> Place | None:
    """Return the member of our name that a type declares or inherits."""
    line = (kind, *await found.lineage.ancestors(kind)) if kind.kind in TYPE_KINDS else ()
    return next((member for each in line for member in places.members_of(each, found.main.name)), None)


def _is_another(found: Findings, member: Place) -> bool:
    """Return whether a place declares a member of our name in the project, and nothing ties it to ours."""
    is_declared = member.is_member or (member.is_key and member.key not in found.verdicts)
    is_namesake = is_declared and member.name == found.main.name and member.key in found.uses
    return is_namesake and not (found.judge.is_own(member) or member in found.judge.relations)

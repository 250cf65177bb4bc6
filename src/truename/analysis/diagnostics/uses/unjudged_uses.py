"""The uses of changed declarations about which no server has given a verdict.

The audit lists the uses. One with a new error has been judged. Any other is judged only if it would have got
an error had it been broken, which is tried in memory.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from truename import syntax
from truename.analysis.audit import class_values
from truename.analysis.audit.run import audit
from truename.analysis.audit.usage import Hit, Usage
from truename.analysis.diagnostics import compatibility, overlay_limits
from truename.analysis.diagnostics.overlaid_call import overlaid
from truename.analysis.diagnostics.uses import (
    dangling_imports,
    generated_constructors,
    injected_parameters,
    lost_catches,
    lost_members,
    lost_overrides,
    misplaced,
    rebound_uses,
    result_uses,
    skipped_constructors,
    unbound_uses,
    unhandled_members,
    unimplemented,
    unknown_members,
    unloaded_modules,
    unseen_users,
)
from truename.analysis.diagnostics.uses.broken_declarations import Checked, judged_uses
from truename.analysis.diagnostics.uses.changed_declarations import ChangedDeclaration, remains_of
from truename.analysis.diagnostics.uses.texts import (
    dangling_strings,
    dropped_names,
    lost_files,
    lost_imports,
    lost_labels,
    lost_tests,
    lost_variables,
    moved_files,
    placeholders,
    replaced_names,
    resource_keys,
    route_methods,
    route_names,
    route_parameters,
    unloaded_tags,
    unmigrated_fields,
)
from truename.analysis.diagnostics.uses.use_sites import carried, is_edited, reported_among, written
from truename.analysis.diagnostics.versions import Change
from truename.analysis.symbols.places import Key, Place
from truename.analysis.symbols.subject import Subject
from truename.errors import ServerError
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import CALLABLE_KINDS, CODE_ROLES, Site, textual, unnamed_types
from truename.text.wording import listed
from truename.workspace.call import Call

_MOST_DECLARATIONS = 100
# With these it is sure that a site depends on what has changed.
_SURE_REASONS = (
    "silent",
    "inactive",
    "unseen",
    "result",
    "arguments",
    "override",
    "abstract",
    "uncaught",
    "rebound",
    "importer",
    "unmatched",
    "unmigrated",
    "unfilled",
    "skipped",
    "unloaded",
)


async def find(call: Call, checked: Checked, changed: Sequence[ChangedDeclaration]) -> list[Hit]:
    """Return the unjudged uses in the texts after the change, each with a reason. The surest come first."""
    # That a language has no server has been said of the changed files.
    served = [one for one in changed if not call.pool.lacks(call, (one.new or one.old).path)]
    named = await asyncio.to_thread(lambda: [one for one in served if _may_be_used(call, checked, one)])
    what = "changed declarations were searched for uses that no server checks; check a smaller change."
    named = list(call.capped(named, _MOST_DECLARATIONS, what))
    steps = (
        (misplaced.find, [one for one in served if one.relocated]),
        (_of_removed, [one for one in named if not one.new]),
        (_of_kept, [one for one in named if one.has_new_head]),
        (unseen_users.of_parameters, [one for one in named if one.has_new_head]),
        (_of_retyped, [one for one in named if one.retyped]),
        (_of_demanding, [one for one in named if one.demanded]),
        (partial(_of_fields, _is_a_read), [one for one in named if one.unset]),
        (partial(_of_fields, _is_an_assignment), [one for one in named if one.frozen]),
        # Elsewhere the checker sees every use of a member.
        (_of_lost_members, [one for one in named if one.rebased and one.old.symbols.duck_typed]),
        (lost_catches.find, [one for one in named if one.rebased or one.reraised]),
        (_of_refielded, [one for one in named if one.refielded]),
        (_of_reshaped, [one for one in named if one.reshaped]),
    )
    searches = (
        dropped_names.find,
        replaced_names.find,
        moved_files.find,
        dangling_strings.find,
        lost_imports.find,
        lost_files.find,
        lost_labels.find,
        lost_tests.find,
        lost_variables.find,
        placeholders.find,
        resource_keys.find,
        route_methods.find,
        route_names.find,
        route_parameters.find,
        injected_parameters.find,
        unloaded_tags.find,
        unmigrated_fields.find,
    )
    strings = await asyncio.to_thread(lambda: [hit for one in searches for hit in one(call, checked.change)])
    strings += await asyncio.to_thread(list, unhandled_members.find(call, checked))
    hits: dict[Key, Hit] = {hit.key: hit for hit in strings if checked.within(hit.document.path)}
    try:
        for search in (
            dangling_imports.find,
            skipped_constructors.find,
            unbound_uses.find,
            unknown_members.find,
            unloaded_modules.find,
            unseen_users.of_moved_modules,
        ):
            hits |= {hit.key: hit for hit in await search(call, checked)}
    except ServerError as error:
        call.gap(error, "Some imports or names may lead nowhere.")
    for step, some in steps:
        lacking = f"The uses of {listed(one.old.name for one in some)} may not all be checked."
        try:
            # The errors that have been found must still reach the caller.
            async with asyncio.timeout(call.remaining):
                hits |= {hit.key: hit for hit in await step(call, checked, some)} if some else {}
        except TimeoutError:
            call.gap("timeout", f"{lacking} The call ran out of time; ask again.")
        except ServerError as error:
            call.gap(error, lacking)
    return sorted(hits.values(), key=lambda hit: hit.reason not in _SURE_REASONS)


def _may_be_used(call: Call, checked: Checked, changed: ChangedDeclaration) -> bool:
    """Return False for a declaration that has moved, if no file still names it beside its old module."""
    if not changed.relocated:
        return True
    old = changed.old
    # A compiler lets no other module use what is not public.
    if old.declaration and not (
        old.symbols.duck_typed or Uses.of(old.document.kind).is_public(old.document, old.declaration)
    ):
        return False
    words = changed.old.name, overlay_limits.module_name(call, changed.old.path)
    paths = set.intersection(*(set(call.snapshot.mentioning(word)) for word in words))
    return any(checked.change.new(path) for path in paths - {changed.old.path})


async def _audits(call: Call, places: Iterable[Place], in_full: Container[Place] = ()) -> list[Usage]:
    usages = []
    for place in places:
        # An overlay has documents of its own.
        own = Place.at(await asyncio.to_thread(call.document, place.path), place.offset)
        usages.append(await audit(call, Subject((own,)), "full" if place in in_full else "quick"))
    return usages


async def _of_removed(call: Call, checked: Checked, removed: list[ChangedDeclaration]) -> list[Hit]:
    """Return the uses and overrides that are left of removed declarations, and have no error.

    A use that now means another symbol has lost nothing, unless its declaration has only been renamed.
    """
    change = checked.change
    undeclared = [one.old for one in removed if one.old.declaration is None]
    unnamed = await asyncio.to_thread(
        lambda: {one for one in undeclared if unnamed_types.member_at(one.document, one.offset)}
    )
    async with overlaid(call, change.before) as earlier:
        # What has only been renamed is searched as a rename would search it.
        in_full = {one.old for one in removed if one.renamed} | unnamed
        usages = await _audits(earlier, (one.old for one in removed), in_full)

    def silent() -> Iterator[Hit]:
        for one, usage in zip(removed, usages, strict=True):
            if any(not base.is_abstract for base in usage.bases):
                continue  # The member that it overrode takes its place.
            uses = (hit for hit in _uses(usage) if hit.link != "base" and hit.site.role != "declaration")
            left = [hit for hit in carried(change, uses) if checked.within(hit.document.path)]
            if one.old.is_key:
                # Any untyped code might use a key, so only what sets it or stands in markup is worth a look.
                left = [
                    hit for hit in left if hit.reason == "key" or (hit.document.kind.host and not hit.reason)
                ]
            if one.relocated:
                module = overlay_limits.module_name(call, one.old.path)
                left = [hit for hit in left if _goes_through(module, hit)]
            reported = reported_among(left, checked.added)
            # An error on an import stands for the uses of that name in its file.
            failing = {hit.document.path for hit in left if hit.key in reported and hit.site.role == "import"}
            covered = (hit for hit in left if hit.document.path in failing and not hit.site.receiver)
            reported.update(hit.key for hit in covered)
            yield from (hit for hit in left if hit.key not in reported)

    hits = await asyncio.to_thread(list, silent())
    async with overlaid(call, change.after) as later:
        bound = await rebound_uses.among(later, hits, [one.old for one in removed])
    unbound = [_explained(checked, hit) for hit in hits if hit.key not in bound]
    renamed = {one.old.name for one in removed if one.renamed and not one.relocated}
    # After `total = cart.total`, the bare name has been a variable's all along.
    named = (hit for hit in hits if hit.site.word in renamed and (hit.alone or hit.site.receiver))
    captured = (hit for hit in named if hit.key in bound and not hit.reason)
    unbound += (replace(hit, reason="rebound") for hit in captured if not is_edited(change, hit))
    gone = {(one.old.path, one.old.qualified) for one in removed}
    for one, usage in zip(removed, usages, strict=True):
        if one.renamed and one.old.is_member:
            unbound += await asyncio.to_thread(lost_overrides.of_renamed, checked, one.renamed, usage)
        overrode = any((base.path, base.qualified) not in gone for base in usage.bases)
        # To delete an override is a choice. To give it another name cuts it off from its callers.
        cut_off = bool(one.renamed) if overrode else bool(usage.blockers("rename")) and not one.relocated
        if (
            cut_off
            and (one.old.declaration or one.old in unnamed)
            and not Testing.of(one.old.document.kind).is_test_code(one.old.path, one.old.declaration)
        ):
            unbound += unseen_users.at(checked, one.renamed or remains_of(change, one.old), one.old.name)
    return unbound


def _goes_through(module: str, hit: Hit) -> bool:
    """Return whether a site may take a name from a module: it imports the name, or follows the module's."""
    if hit.site.role == "import":
        return not hit.reason or textual.has_word(hit.document.text, module)
    return textual.has_word(written(hit)[0], module)


async def _of_kept(call: Call, checked: Checked, changed: list[ChangedDeclaration]) -> list[Hit]:
    """Return the uses of declarations with a new head that have no error, and would have none if broken."""
    places = [one.new for one in changed if one.new]
    async with overlaid(call, checked.change.after) as later:
        usages = await _audits(later, places)
        for place, usage in zip(places, usages, strict=True):
            if place.kind == "constructor" and place.declaration and (owner := place.declaration.parent):
                document = await asyncio.to_thread(later.document, place.path)
                usage.possible += await class_values.of(later, Place.at(document, owner.offset), "quick")
    own = {place.key for place in places}

    def silent(one: ChangedDeclaration, place: Place, usage: Usage) -> list[Hit]:
        uses = [hit for hit in _uses(usage) if checked.within(hit.document.path) and hit.key not in own]
        reported = reported_among(uses, checked.added)
        uses = [hit for hit in uses if hit.key not in reported and not _only_names(hit.site)]
        uses = [hit for hit in uses if not _is_settled(checked.change, one.old, place, hit)]
        return [_marked_if_misread(checked.change, one.old, place, hit) for hit in uses]

    uses = await asyncio.to_thread(
        lambda: dict(zip(places, map(silent, changed, places, usages), strict=True))
    )
    judged = await judged_uses(call, checked, {place: hits for place, hits in uses.items() if hits})
    left = [_explained(checked, hit) for hits in uses.values() for hit in hits if hit.key not in judged]
    for place, usage in zip(places, usages, strict=True):
        if place.kind in CALLABLE_KINDS and usage.blockers("signature"):
            left += unseen_users.at(checked, place, place.name)
    return left


async def _of_retyped(call: Call, checked: Checked, methods: list[ChangedDeclaration]) -> list[Hit]:
    """Return the methods that no longer override their base, as one of the two takes other parameters."""
    async with overlaid(call, checked.change.before) as earlier:
        audits = zip(methods, await _audits(earlier, (one.old for one in methods)), strict=True)
    tied = {one.new: usage for one, usage in audits if one.new and (usage.bases or usage.overrides)}
    if not tied:
        return []
    async with overlaid(call, checked.change.after) as later:
        sides = zip(tied, tied.values(), await _audits(later, tied), strict=True)
    return await asyncio.to_thread(
        lambda: [hit for each in sides for hit in lost_overrides.of_retyped(checked, *each)]
    )


async def _of_demanding(call: Call, checked: Checked, classes: list[ChangedDeclaration]) -> list[Hit]:
    """Return the subclasses that lack a new abstract member."""
    async with overlaid(call, checked.change.after) as later:
        lacking = [await unimplemented.subclasses(later, one.new, one.demanded) for one in classes if one.new]
    return [hit for some in lacking for hit in some if checked.within(hit.document.path)]


async def _of_fields(
    is_affected: Callable[[Site], bool], call: Call, checked: Checked, fields: list[ChangedDeclaration]
) -> list[Hit]:
    """Return the affected uses of fields that a new object no longer has, or that cannot be assigned."""
    async with overlaid(call, checked.change.after) as later:
        usages = await _audits(later, (one.new for one in fields if one.new))
    uses = (hit for usage in usages for hit in _uses(usage) if checked.within(hit.document.path))
    affected = [hit for hit in uses if is_affected(hit.site)]
    reported = await asyncio.to_thread(reported_among, affected, checked.added)
    return [_explained(checked, hit) for hit in affected if hit.key not in reported]


def _only_names(site: Site) -> bool:
    """Return whether a site only takes or gives a name, and so suits any head."""
    return site.role in ("import", "export", "binding") or bool(site.alias and site.alias[0] == "default")


def _is_a_read(site: Site) -> bool:
    return not site.write and site.role != "declaration"


def _is_an_assignment(site: Site) -> bool:
    return site.write and bool(site.receiver)


async def _of_lost_members(call: Call, checked: Checked, classes: list[ChangedDeclaration]) -> list[Hit]:
    """Return the uses, on unknown receivers, of the members that some classes no longer inherit."""
    lost = await lost_members.find(call, checked.change, classes)
    what = "members that a class no longer inherits were searched for uses; check a smaller change."
    async with overlaid(call, checked.change.after) as later:

        def declared() -> Iterator[Place]:
            for path, name in call.capped(lost, _MOST_DECLARATIONS, what):
                # One that is gone from its own class too counts among the removed.
                if path not in checked.change.versions or checked.change.new(path):
                    document = later.document(path)
                    named = (one for one in syntax.declarations(document) if one.qualified == name)
                    yield from (Place.of(document, one) for one in named)

        usages = await _audits(later, await asyncio.to_thread(list, declared()))
    doubted = [
        hit for usage in usages for hit in usage.possible if hit.reason == "untyped" and hit.evidence >= 0
    ]
    doubted += (replace(hit, reason="untyped") for usage in usages for hit in usage.hits if hit.by_name)
    uses = [hit for hit in doubted if checked.within(hit.document.path) and hit.site.role != "declaration"]
    reported = await asyncio.to_thread(reported_among, uses, checked.added)
    return [hit for hit in uses if hit.key not in reported]


async def _of_refielded(call: Call, checked: Checked, classes: list[ChangedDeclaration]) -> list[Hit]:
    """Return the calls and literals of types that may not fit the order or the number of their new fields."""
    hits: list[Hit] = []
    async with overlaid(call, checked.change.after) as later:
        for old, new in ((one.old, one.new) for one in classes if one.new):
            kind = Place.at(await asyncio.to_thread(later.document, new.path), new.offset)
            usage = await audit(later, Subject((kind,)))
            calls = [hit for hit in _uses(usage) if hit.site.role in ("call", "use")]
            calls = [hit for hit in calls if not await asyncio.to_thread(is_edited, checked.change, hit)]
            hits += await asyncio.to_thread(list, generated_constructors.unsuited(old, new, calls))
            hits += await class_values.of(later, kind, "quick")
    reported = await asyncio.to_thread(reported_among, hits, checked.added)
    return [hit for hit in hits if hit.key not in reported and checked.within(hit.document.path)]


async def _of_reshaped(call: Call, checked: Checked, changed: list[ChangedDeclaration]) -> list[Hit]:
    """Return the uses of results that may not suit their new shapes."""
    async with overlaid(call, checked.change.after) as later:
        usages = await _audits(later, (one.new for one in changed if one.new))

        def unsuited() -> list[Hit]:
            pairs = zip(changed, map(_uses, usages), strict=True)
            hits = [hit for pair in pairs for hit in result_uses.unsuited(later, checked.change, *pair)]
            reported = reported_among(hits, checked.added)
            return [hit for hit in hits if hit.key not in reported and checked.within(hit.document.path)]

        return await asyncio.to_thread(unsuited)


def _is_settled(change: Change, old: Place, new: Place, hit: Hit) -> bool:
    """Return whether syntax shows that a new head has not broken a use."""
    before, after = map(unseen_users.parameter_names, (old, new))
    if hit.reason and (hit.site.role not in CODE_ROLES or hit.site.write):
        # No text calls a constructor by the bare word `__init__`.
        if new.kind == "constructor" and hit.site.word == new.name and new.symbols.duck_typed:
            return not hit.site.receiver
        is_spelled = any(textual.has_word(hit.document.text, name) for name in before - after)
        if not is_spelled and compatibility.only_renames_parameters(old, new):
            return True
    if hit.site.role == "use":
        return route_parameters.fills(hit.document, hit.site.offset, after - before, before - after)
    if hit.site.role != "call":
        # An override that the change has edited too has been looked at.
        return hit.site.role == "declaration" and is_edited(change, hit)
    edited = is_edited(change, hit)
    return compatibility.is_call_settled(old, new, hit.document, hit.site, edited=edited, sure=not hit.reason)


def _marked_if_misread(change: Change, old: Place, new: Place, hit: Hit) -> Hit:
    """Return a use, with a reason if it is an untouched call that a checker may accept though it is broken.

    Its arguments now fill other parameters, or its result is now wrapped in another way.
    """
    if hit.site.role != "call" or hit.reason or is_edited(change, hit):
        return hit
    if compatibility.shifts_arguments(old, new, hit.document, hit.site):
        return replace(hit, reason="arguments")
    is_mistaken = compatibility.mistakes_result(old, new, hit.document, hit.site)
    return replace(hit, reason="result") if is_mistaken else hit


def _uses(usage: Usage) -> list[Hit]:
    """Return the sites that depend on a declaration. One that resolves to an override depends on that."""
    own = (hit for hit in usage.hits if hit.link != "override" or hit.site.role == "declaration")
    sure = [hit for hit in own if not hit.declaration and (hit.textual or hit.site.role != "prose")]
    sure = [hit for hit in sure if not (hit.link == "base" and hit.site.role == "declaration")]
    return [*sure, *(hit for hit in usage.possible if not hit.harmless)]


def _explained(checked: Checked, hit: Hit) -> Hit:
    """Return a use with the reason why it was not judged."""
    inspection, path = checked.inspection, hit.document.path
    if checked.is_inactive(hit):
        return replace(hit, reason="inactive")
    unanswered = path in inspection.pending or path in inspection.skipped
    # The audit can prove a site by inference, where the server sees no type.
    reason = "untyped" if hit.textual else "silent"
    return hit if hit.reason else replace(hit, reason="unchecked" if unanswered else reason)

"""The possible sites that a rename cannot break, or cannot break without the checker's saying so."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace
from functools import cache, partial

from truename.analysis.audit import exposure, text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.proofs import encoded_literals, indirect_calls
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.audit.verdict import Resolution
from truename.analysis.symbols import calls, places, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Site, readings

_A_CLASS = re.compile(r"(?i)cls|[ck]lass|type|base|parent")
# What precedes a type to which a value is cast.
_CAST = re.compile(r"(?:\bas |[=(,] ?<)\Z")
# What precedes a class that a container may give out for another: it is an argument, or an option's value.
_PROVIDED = re.compile(r"(?:\buse[A-Z]\w*:[^,;]*|\w\((?:[^()\[\]{}:]*,)?\s*(?:new )?)\Z")
# What precedes a class that its importers give names of their own.
_DEFAULT = re.compile(r"\bdefault (?:abstract )?class \Z")
_PLAIN_USES = ("import_specifier", "export_specifier", "array", "new_expression")
_UNTYPED = re.compile(r"\bas (?:any|unknown|never)\b|<any>[\w(]")
_REACH = 200


async def review(found: Findings) -> None:
    """Mark such sites among the verdicts as harmless or as checked, and those that must follow as exact."""
    if not (found.can_ask and found.main.declaration and found.call.snapshot.is_project(found.main.path)):
        return
    harmless = [*await _holding_it(found), *await asyncio.to_thread(_in_other_files, found)]
    harmless += await asyncio.to_thread(_failing, found)
    # An alias keeps its name, whatever is reached through it.
    aliases = {*found.judge.aliases.values()} - {found.main.name}
    harmless += (hit for hit in found.verdicts.values() if hit.reason and hit.site.word in aliases)
    harmless += await encoded_literals.among(found)
    found.verdicts |= {hit.key: replace(hit, harmless=True) for hit in harmless}
    found.verdicts |= {hit.key: replace(hit, checked=True) for hit in await asyncio.to_thread(_typed, found)}
    found.verdicts |= {hit.key: replace(hit, exact=True) for hit in await _cast_to_ours(found)}


async def _cast_to_ours(found: Findings) -> list[Hit]:
    """Return the keys of the literals that are cast to a type which declares our member, as fakes are."""
    main, cast = found.main, []
    tied = (one for one, relation in found.judge.relations.items() if relation in ("base", "override"))
    members = {main, *tied}
    shaped = (hit for hit in found.verdicts.values() if hit.reason in ("key", "protocol"))
    keys = [hit for hit in shaped if main.is_member and not hit.site.receiver]
    with found.surviving():
        for hit in keys:
            formats = Formats.of(hit.document.kind)
            named = await asyncio.to_thread(formats.cast_of_literal, hit.document, hit.site.offset)
            types = await resolve.definitions(found.call, hit.document, named) if named else []
            if types and all(members.intersection(places.members_of(kind, main.name)) for kind in types):
                cast.append(hit)
    return cast


async def _holding_it(found: Findings) -> list[Hit]:
    """Return the calls of variables and fields that may hold a function, and whose names are their own."""

    def is_held(hit: Hit) -> bool:
        targets, is_project = _targets(found, hit), found.call.snapshot.is_project
        return bool(targets) and all(one.kind != "function" and is_project(one.path) for one in targets)

    calls = [hit for hit in found.verdicts.values() if hit.reason == "indirect" and is_held(hit)]
    if found.main.kind == "method":
        # A variable has its own name, whatever it holds. Where it takes that from ours, that site is listed.
        return [
            hit
            for hit in calls
            if not (hit.site.receiver or any(one.is_member for one in _targets(found, hit)))
        ]
    if not (calls and found.main.kind == "function"):
        return []
    if not await indirect_calls.is_found_by_name(found):
        exposed = await exposure.of(found)
        if not await asyncio.to_thread(lambda: exposed.is_registered_by_project):
            return calls
    # Whatever looks the function up may fill a parameter or a member of that name, but no assigned variable.
    bare = (hit for hit in calls if not hit.site.receiver)
    return [hit for hit in bare if all(one.is_assigned_locally for one in _targets(found, hit))]


def _in_other_files(found: Findings) -> list[Hit]:
    """Return the members of some object that are named like a symbol which only its file names. Blocks."""
    main = found.main
    assert main.declaration
    if main.is_member or not Uses.of(main.document.kind).is_known_only_to_its_file(
        main.document, main.declaration
    ):
        return []
    doubtful = (hit for hit in found.verdicts.values() if hit.reason in ("untyped", "key", "indirect"))
    return [hit for hit in doubtful if hit.site.receiver or hit.document.path != main.path]


def _failing(found: Findings) -> list[Hit]:
    """Return the calls on unknown objects that would fail if they reached our member. Blocks."""
    main = found.main
    unknown = [hit for hit in found.verdicts.values() if hit.reason == "untyped" and hit.site.role == "call"]
    if not (unknown and main.is_member and main.declaration):
        return []
    if Inference.of(main.document.kind).holds_plain_value(main.document, main.declaration):
        return [hit for hit in unknown if hit.evidence < 1]
    tied = [main, *(one for one, relation in found.judge.relations.items() if relation != "protocol")]
    # On a class, a method takes the instance as one more argument.
    on_objects = (hit for hit in unknown if not _A_CLASS.search(hit.site.receiver))
    return [hit for hit in on_objects if all(calls.would_fail(hit.document, hit.site, one) for one in tied)]


def _typed(found: Findings) -> list[Hit]:
    """Return the required members of inline types, other classes and literals, and static namesakes. Blocks.

    Each meets ours only where the checker compares the two, as no cast and no container puts it in our place.
    """
    main = found.main
    assert main.declaration
    symbols = main.symbols
    if not (main.is_member and _is_required(main)):
        return []

    is_kept_apart = cache(partial(_is_kept_apart, found))

    interfaces = [one for one in found.judge.relations if one.is_abstract]

    def is_apart(hit: Hit) -> bool:
        here = Place.at(hit.document, hit.site.offset)
        if hit.reason == "key":
            is_too_small = bool(interfaces) and all(_lacks_a_member(here, one) for one in interfaces)
            return is_too_small or symbols.is_required_inline(hit.document, hit.site.offset)
        others = [here] if hit.site.role == "declaration" else _targets(found, hit)
        return bool(others) and all(
            found.call.snapshot.is_project(one.path)
            and _is_required(one)
            and (_is_static(one) != _is_static(main) or is_kept_apart(one) or _lacks_a_member(main, one))
            for one in others
        )

    shaped = (hit for hit in found.verdicts.values() if hit.reason in ("key", "protocol") and not hit.shared)
    return [hit for hit in shaped if is_apart(hit)]


def _lacks_a_member(method: Place, required: Place) -> bool:
    """Return whether a method is in a literal that lacks something else which a member's type requires.

    The literals of tests do not count, as a fake often has only some members, and is cast.
    """
    document, kind = method.document, required.declaration and required.declaration.parent
    keys = Uses.of(document.kind).keys_beside(document, Site(method.name, method.offset, "keyword"))
    if not (kind and keys and _is_required(method) and _is_required(required)):
        return False
    if Testing.of(document.kind).is_test_code(method.path) or _UNTYPED.search(document.text):
        return False
    return any(
        one.name not in keys and _is_required(Place.of(required.document, one)) for one in kind.children
    )


def _is_kept_apart(found: Findings, member: Place) -> bool:
    """Return whether a member's class is never given to a container, and no cast can put it in our place."""
    call, main, owner = found.call, found.main, member.declaration and member.declaration.parent
    ours = [main, *(one for one, relation in found.judge.relations.items() if relation == "base")]
    is_a_test = Testing.of(member.document.kind).is_test_code(member.path)
    if not (owner and owner.kind == "class" and main.symbols.checks_shapes) or is_a_test:
        return False

    def naming(name: str) -> list[Use]:
        return text_sites.code_sites(call, text_sites.files_outside_tests(call, main, name), name)

    types = {name for one in ours if one.declaration for name in one.declaration.scope[-1:]}
    is_claimed = any(_follows(_CAST, use) for name in types for use in naming(name))
    sites = naming(owner.name)
    may_lose_its_type = any(_UNTYPED.search(document.text) for document in {use.document for use in sites})
    return all(map(_is_required, ours)) and not (
        is_claimed or may_lose_its_type or any(map(_may_be_provided, sites))
    )


def _may_be_provided(use: Use) -> bool:
    """Return False for a site that only declares, imports, lists or constructs a class, or names its type."""
    document, site = use
    trail = readings.trail_at(document, site.offset)
    if site.alias or _follows(_PROVIDED, use) or _follows(_DEFAULT, use):
        return True
    return not (trail.type(0) == "type_identifier" or trail.type(1) in _PLAIN_USES)


def _follows(pattern: re.Pattern[str], use: Use) -> bool:
    return bool(pattern.search(use.document.text, max(0, use.site.offset - _REACH), use.site.offset))


def _targets(found: Findings, hit: Hit) -> list[Place]:
    return list(found.resolutions.get(hit.key, Resolution()).targets)


def _is_required(member: Place) -> bool:
    is_checked = Inference.of(member.document.kind).checks_assignments(member.document.kind)
    declared = member.declaration
    return bool(is_checked and declared and not member.symbols.is_optional(member.document, declared))


def _is_static(member: Place) -> bool:
    assert member.declaration
    return "static" in member.document.text[member.declaration.signature[0] : member.offset].split()

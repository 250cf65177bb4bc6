"""The members that other code can list, as it is handed their type or an object of that."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable

from truename.analysis.audit import text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import takers
from truename.analysis.audit.outside.flow import value_flow
from truename.analysis.audit.usage import Action, HiddenCaller, Hit, Usage, Use
from truename.analysis.libraries import LOOKED_UP, ON_ANOTHER, Libraries, pattern_for
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration, readings, spelling
from truename.text.document import Document

# A pattern for a library's code, in which NAME lists the members of an object other than its own.
_LISTING = r"\bNAME\((?!self\b|cls\b)\w"
_STOPS: tuple[Action, ...] = ("rename", "delete")


async def of_member(found: Findings, exposed: Exposure, usage: Usage) -> HiddenCaller | None:
    """Return why code that is handed a type, or a new object of it, may know a member by its name.

    `serve(Commands())` offers each method under its name, and `Column(Enum(State))` stores a member's name.
    Where the program itself uses the member, the library must also spell the name.
    """
    main = found.main
    assert main.declaration
    is_public = exposed.is_reflected and exposed.uses.is_public(main.document, main.declaration)
    owner = await _owner(found, exposed) if is_public and found.can_ask else None
    if owner is None or exposed.uses.is_triggered(main.declaration):
        return None
    is_enum, is_open = found.is_enum_member, main.symbols.duck_typed
    is_idle = not any(map(_is_in_the_program, (*usage.hits, *usage.possible)))
    formats = Formats.of(main.document.kind)
    is_key = formats.is_encoded_by_name(main.document, main.declaration)
    is_key = is_key and not formats.has_key_for(main.document, main.declaration, "")
    if is_key and not is_idle and (taker := await _reflecting(found, owner, formats.reflects_on_fields)):
        message = f"{owner.name} is handed to {taker.described}, which may make a key of {main.name}."
        return HiddenCaller(f"{message} {formats.remedy}", ("rename",))
    heirs = await _heirs(found, owner) if is_open and (found.mode == "full" or usage.unused) else []
    for kind in (owner, *heirs) if main.kind == "method" and found.mode == "full" else ():
        if taker := await _remote_server(found, kind):
            message = f"{kind.name} is handed to {taker.described}, which offers its methods by name."
            return HiddenCaller(message, _STOPS)
    is_listed = is_enum or (is_idle and (is_open or is_key or main.kind == "method"))
    # A library that spells one common word seldom means a member which the program uses too.
    if not (is_listed or (is_open and found.mode == "full" and len(spelling.parts(main.name)) > 1)):
        return None
    pattern = pattern_for(main.name, LOOKED_UP, ON_ANOTHER)
    # A call of an enum gives one of its members.
    roles = ("use",) if is_enum else ("use", "call")
    for kind in (owner, *heirs):
        async for taker in takers.of_type(found, kind, roles, typed=is_idle and (is_key or not is_open)):
            handed = f"{kind.name} is handed to {taker.described}"
            if is_listed:
                return HiddenCaller(f"{handed}, which may use its members by name.", _STOPS)
            if library := await asyncio.to_thread(taker.library_spelling, found, main.name, pattern):
                return HiddenCaller(f"{handed}, and {library} looks up {main.name}.", _STOPS)
    if is_idle and is_open and not is_enum and (taker := await _further_on(found, owner, pattern)):
        message = f"An object of {owner.name} reaches {taker.described}, which may use its members by name."
        return HiddenCaller(message, _STOPS)
    is_sought = is_open and (found.mode == "full" or usage.unused)
    if is_sought and (loaded := await asyncio.to_thread(_of_loaded, found, owner, pattern, is_idle=is_idle)):
        return loaded
    return await _of_a_namespace(found, owner) if is_idle and is_open and main.is_declarative else None


async def _heirs(found: Findings, owner: Place) -> list[Place]:
    """Return the types that inherit a member, or none if they are as many as a framework's class has."""
    with found.surviving():
        if not await found.lineage.is_widely_extended(owner):
            return await found.lineage.descendants(owner)
    return []


async def _remote_server(found: Findings, owner: Place) -> takers.Taker | None:
    """Return a library's function that is handed an object, and lets other programs call its methods."""
    servers = Uses.of(owner.document.kind).method_servers
    if any(found.call.snapshot.containing(name) for name, _ in servers):
        async for taker in takers.of_type(found, owner, ("use", "call")):
            if any(taker.place.name == name and re.search(home, taker.place.path) for name, home in servers):
                return taker
    return None


async def _further_on(found: Findings, owner: Place, pattern: str) -> takers.Taker | None:
    """Return a library's function that gets an object by way of the project's code, and looks members up.

    Most objects reach some library in the end, so it must spell the name, or its module must list members.
    """
    listers, name = Uses.of(owner.document.kind).member_listers, found.main.name
    made = await asyncio.to_thread(takers.naming, found, owner)
    flow = await value_flow.follow(found, (use for use in made if use.site.role == "call"))

    def looks_up(taker: takers.Taker) -> bool:
        libraries = Libraries(found.call, owner.path)
        modules = libraries.implementing([taker.place.path])
        listing = (libraries.spelling(one, pattern_for(one, _LISTING), modules) for one in listers)
        return any(listing) or bool(libraries.spelling(name, pattern, libraries.around(modules)))

    for document, site in flow.takers:
        taker = await takers.in_a_library(found, document, site.offset)
        is_its_user = taker is not None and await asyncio.to_thread(looks_up, taker)
        if is_its_user:
            return taker
    return None


async def _owner(found: Findings, exposed: Exposure) -> Place | None:
    """Return the type of a member, also of a method that is declared apart from it."""
    if exposed.uses.open_methods and not exposed.owners:
        with found.surviving():
            return await found.lineage.owner(found.main)
    return next(iter(exposed.owners), None)


async def of_type(found: Findings) -> HiddenCaller | None:
    """Return why a library may know a type by its name, as that of a table or a service."""
    main, formats = found.main, Formats.of(found.main.document.kind)
    assert main.declaration
    is_named = formats.names_itself(main.document, main.declaration)
    taker = (
        await _reflecting(found, main, formats.records_type_name) if found.can_ask and not is_named else None
    )
    return taker and HiddenCaller(f"It is handed to {taker.described}, which records its name.", ("rename",))


async def _reflecting(
    found: Findings, kind: Place, reflects: Callable[[Document, Declaration], bool]
) -> takers.Taker | None:
    """Return a library's function that gets a value of a type, and passes a test of its declaration."""
    if Formats.of(kind.document.kind).needs_reflection and found.mode == "full":
        async for taker in takers.of_type(found, kind, ("use", "call"), typed=True):
            if taker.place.declaration and reflects(taker.place.document, taker.place.declaration):
                return taker
    return None


def _is_in_the_program(hit: Hit) -> bool:
    is_code = hit.reads and not (hit.reason and hit.site.role == "string")
    is_code |= hit.exact and hit.site.form == "template"
    return is_code and not Testing.of(hit.document.kind).is_test_code(hit.document.path)


def _of_loaded(found: Findings, owner: Place, pattern: str, *, is_idle: bool) -> HiddenCaller | None:
    """Return why a library may use a member of a class that a setting gives it. Blocks.

    The setting is the class's path or, if the program does not use the member, the class itself.
    """
    main, libraries = found.main, Libraries(found.call, found.main.path)
    is_idle_method = is_idle and main.kind == "method"
    use = _as_a_value(found, owner) if is_idle_method else _named_by_a_path(found, owner)
    if use is None:
        return None
    given = f"{owner.name} is passed on at {use.where}"
    if is_idle_method and Uses.of(main.document.kind).libraries_call_any_method:
        return HiddenCaller(f"{given}, so a library may call its methods by name.", _STOPS)
    library = libraries.spelling(main.name, pattern, libraries.serving(standard=False))
    return HiddenCaller(f"{given}, and {library} looks up {main.name}.", _STOPS) if library else None


async def _of_a_namespace(found: Findings, owner: Place) -> HiddenCaller | None:
    """Return why a value that no code reads may be a setting: its class is itself passed around."""
    kinds = [owner]
    with found.surviving():
        kinds += (await found.lineage.subtypes(owner)).found
    for kind in kinds if owner.kind == "class" else ():
        if use := await asyncio.to_thread(_as_a_value, found, kind):
            message = f"Nothing reads {found.main.name} by name, and {kind.name} is passed on at {use.where}"
            return HiddenCaller(f"{message}, where its values may be listed.", _STOPS)
    return None


def _as_a_value(found: Findings, kind: Place) -> Use | None:
    """Return a site at which a class is a value, or is named by its path. Blocks."""
    # The settings of the tests are passed on by the tests.
    is_setting = found.main.name.isupper() and Testing.of(kind.document.kind).is_test_code(kind.path)
    in_tests = text_sites.files_of_family(found.call, kind, kind.name) if is_setting else ()
    for document, site in (
        *takers.naming(found, kind),
        *text_sites.code_sites(found.call, in_tests, kind.name),
    ):
        if site.role == "use" and Signatures.of(document.kind).passes_class(document, site):
            return Use(document, site)
    return _named_by_a_path(found, kind)


def _named_by_a_path(found: Findings, kind: Place) -> Use | None:
    """Return a string outside the tests that leads to a class through its module. Blocks."""
    for document in text_sites.mentioning(found.call, kind, kind.name):
        for site in readings.text_sites(document, kind.name):
            is_path = site.form not in ("prose", "path", "code") and site.receiver.endswith(kind.module_name)
            if is_path and not Testing.of(document.kind).is_test_code(document.path):
                return Use(document, site)
    return None

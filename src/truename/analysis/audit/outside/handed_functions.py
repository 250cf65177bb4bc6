"""The libraries that are handed a function, and read its name or those of its parameters."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterable, Iterator
from itertools import product

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import takers
from truename.analysis.audit.outside.flow import followed_names, value_flow
from truename.analysis.audit.outside.flow.value_flow import Flow
from truename.analysis.audit.outside.takers import Taker
from truename.analysis.audit.usage import HiddenCaller, Hit, Usage, Use
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration, arguments
from truename.text.document import Document

_OWN_LABEL = re.compile(r"""\(\s*["'][\w.-]+["']|\bname\s*=""")
_BARE_DECORATOR = re.compile(r"@(?:\w+\.)*(\w+)\s")
# The first word of a group of entry points, which is the header of a table or the key of a list.
_GROUP = re.compile(
    r"(?m)^[ \t]*(?:\[[\w.]*?(?:(?:entry-points|plugins)\.|(?=\w+\]))|(?=\S+ *[=:] *(?:\[|$)))"
    r"""["']?([^\W_]+)"""
)
_OF_COMMANDS = {"console", "gui", "scripts"}
_IN_AN_ERROR = re.compile(r"\b(?:raise|throw new) [\w.]+\((?:[^()]|\([^()]*\))*\Z")


async def of_name(found: Findings, usage: Usage) -> HiddenCaller | None:
    """Return why a library or the project may have recorded a function by its name."""
    main, uses = found.main, Uses.of(found.main.document.kind)
    assert main.declaration
    counted = found.uses_that_count(usage)
    if mark := await asyncio.to_thread(_offering, main.document, main.declaration):
        return HiddenCaller(
            f"It is marked @{mark}, which offers it to users under its name.", ("rename", "delete")
        )
    member = Formats.of(main.document.kind).name_member
    if not ((uses.reads_name or member) and found.can_ask):
        return None
    if any(hit.site.role == "call" for hit in counted):
        return await asyncio.to_thread(_of_offered, usage) if found.mode == "full" else None
    # A template that is known to use it shows what the name is recorded for.
    if any(hit.exact and hit.site.form == "template" for hit in usage.possible):
        return None
    decorators = main.document.text[main.declaration.start : main.declaration.signature[0]]
    for mark in uses.marks(main.declaration) if uses.reads_name and not counted else ():
        word, targets, start = mark.rpartition(".")[2], [], decorators.find(mark)
        if _is_given_a_label(main.document, main.declaration, mark):
            continue
        offset = main.declaration.start + start + len(mark) - len(word)
        with found.surviving():
            targets = await resolve.definitions(found.call, main.document, offset)
        # A property is good for nothing but to be read by its name.
        if main.kind == "property" or await asyncio.to_thread(_records_name, found, word, targets):
            return HiddenCaller(
                f"It is marked @{mark}, which records it under its name.", ("rename", "delete")
            )
    if main.kind != "function":
        return None
    unlabelled = (use for use in _as_values(usage) if not _is_labelled(use))
    flow = await _flow(found, main, usage, unlabelled) if found.mode == "full" else Flow()
    for taker, line in await _takers(found, usage, flow) if uses.reads_name else ():
        # A class that is given a function, as a thread is, reads its name only to describe itself.
        may_record = taker.place.kind != "class" and not _OWN_LABEL.search(line)
        if may_record and await asyncio.to_thread(_records_name, found, taker.place.name, [taker.place]):
            message = f"It is handed to {taker.described}, which records it under its name."
            return HiddenCaller(message, ("rename",))
    return await followed_names.of_value(found, flow, member)


def _of_offered(usage: Usage) -> HiddenCaller | None:
    """Return why users know a function by its name, if a call makes a command or a tool of it. Blocks."""
    for use in _as_values(usage):
        passed = arguments.passing(use.document, use.site.offset)
        word = places.word_at(use.document, passed.callee) if passed else ""
        if word in Uses.of(use.document.kind).offering_decorators and not _is_labelled(use):
            message = f"It is handed to {word} at {use.where}, which offers it to users under its name."
            return HiddenCaller(message, ("rename",))
    return None


def _offering(document: Document, function: Declaration) -> str:
    """Return a decorator that adds a function to an object's commands or tools with no other name, or ""."""
    for mark in function.decorators:
        holder, _, word = mark.rpartition(".")
        if word not in Uses.of(document.kind).offering_decorators:
            continue
        # A library's own function, as `click.command`, makes a whole program, whose name is given elsewhere.
        known = {one.name for one in syntax.declarations(document)}
        known.update(local for one in syntax.imports(document) for _, local in one.names)
        if ("." in holder or holder in known) and not _is_given_a_label(document, function, mark):
            return mark
    return ""


def _is_given_a_label(document: Document, function: Declaration, mark: str) -> bool:
    """Return whether a function's decorators give it a name other than its own, for one of them to record."""
    decorators = document.text[function.start : function.signature[0]]
    # The label of an option or an argument, in another decorator, does not name a command.
    if mark.rpartition(".")[2] in Uses.of(document.kind).naming_decorators:
        decorators = decorators[decorators.find(mark) :].partition("@")[0]
    return bool(_OWN_LABEL.search(decorators))


async def of_parameter(found: Findings, function: Place, usage: Usage) -> HiddenCaller | None:
    """Return why a library that is handed a function, or its class, may fill a parameter by its name."""
    readers = Uses.of(function.document.kind).signature_readers
    if not (readers and found.can_ask):
        return None
    flow = await _flow(found, function, usage, _as_values(usage))
    given, owner = [taker for taker, _ in await _takers(found, usage, flow)], None
    if function.kind == "constructor" or (function.is_member and usage.unused):
        with found.surviving():
            owner = await found.lineage.owner(function)
    if owner and function.kind == "constructor" and (use := await _filled(found, owner)):
        message = f"Outside data is taken for {owner.name} at {use.where}, and would keep the key"
        return HiddenCaller(f"{message} {found.main.name}.", ("rename",))
    if (
        owner
        and (function.kind == "constructor" or usage.possible)
        and await _extends_a_library(found, owner)
    ):
        owner = None
    given += [taker async for taker in takers.of_type(found, owner, ("use",))] if owner else ()
    for taker, word in product(given, readers):
        if library := await asyncio.to_thread(taker.library_spelling, found, word, rf"\b{word}\("):
            message = f"{function.name} reaches {taker.described}, and {library} reads parameters' names."
            return HiddenCaller(message, ("rename", "delete"))
    return None


def of_loaded(found: Findings, function: Place, paths: list[Hit]) -> list[HiddenCaller]:
    """Return why the loader of a function that only these paths lead to may fill its parameters by name.

    The loader is the project itself, or the host whose name starts the group of an entry point. Blocks.
    """
    call, libraries = found.call, Libraries(found.call, function.path)
    listings = (hit for hit in paths if call.catalog.is_manifest(hit.document.path))
    groups = [_GROUP.findall(hit.document.text, 0, hit.site.offset)[-1:] for hit in listings]
    names = {name for group in groups for name in group}
    if len(groups) == len(paths) and names <= _OF_COMMANDS:
        return []
    hosts = [one for one in libraries.installed(standard=False) if one.stem in names]
    for word in Uses.of(function.document.kind).signature_readers:
        sites = text_sites.code_sites(call, text_sites.files_outside_tests(call, function, word), word)
        own = (f"the call at {use.where}" for use in sites if use.site.role == "call" and _is_imported(use))
        if reader := next(own, "") or libraries.spelling(word, rf"\b{word}\(", hosts):
            message = f"{function.name} is loaded by its path at {paths[0].where}, and {reader}"
            return [HiddenCaller(f"{message} reads parameters' names.", ("rename", "delete"))]
    return []


def _is_imported(callee: Use) -> bool:
    """Return whether a call is of a function that its file imports, alone or with its module."""
    name = callee.site.receiver or callee.site.word
    imports = syntax.imports(callee.document)
    return any(name in (one.module, *(local for _, local in one.names)) for one in imports)


async def _extends_a_library(found: Findings, kind: Place) -> bool:
    """Return whether a class has an installed library's base, which can call it without a signature."""
    libraries, bases = Libraries(found.call, kind.path), []
    with found.surviving():
        bases = await found.lineage.ancestors(kind)

    def is_installed() -> bool:
        modules = libraries.implementing(
            one.path for one in bases if not found.call.snapshot.is_project(one.path)
        )
        return not {*libraries.around(modules)}.isdisjoint(libraries.installed(standard=False))

    return await asyncio.to_thread(is_installed)


async def _filled(found: Findings, kind: Place) -> Use | None:
    """Return a site at which a framework, or a loader of ours, makes an object of a class from data."""
    named = (use for use in await asyncio.to_thread(takers.naming, found, kind) if use.site.role == "use")
    filled = (use for use in named if Formats.of(use.document.kind).takes_data(*use))
    return await asyncio.to_thread(next, filled, None) or await followed_names.filling(found, kind)


def _as_values(usage: Usage) -> list[Use]:
    """Return the sites outside the tests at which a function is not called, but handed on."""
    values = (Use(hit.document, hit.site) for hit in usage.hits if hit.site.role == "use")
    return [use for use in values if not Testing.of(use.document.kind).is_test_code(use.document.path)]


def _is_labelled(value: Use) -> bool:
    """Return whether a function is an argument of a call that also gives it a name."""
    line = places.excerpt(value.document, value.site.offset)
    return bool(_OWN_LABEL.search(line) and arguments.passing(value.document, value.site.offset))


async def _flow(found: Findings, function: Place, usage: Usage, values: Iterable[Use]) -> Flow:
    """Return where a function goes that nothing calls by its name, also by way of a decorator of ours."""
    declared, document = function.declaration, function.document
    if not declared or declared.kind != "function" or any(hit.site.role == "call" for hit in usage.hits):
        return Flow()
    return await value_flow.follow(found, [*values, *await _in_decorators(found, document, declared)])


async def _in_decorators(found: Findings, document: Document, declared: Declaration) -> list[Use]:
    """Return the uses of a function in the project's own decorators that take it as their argument."""
    decorators: list[Place] = []
    for mark in _BARE_DECORATOR.finditer(document.text, declared.start, declared.signature[0]):
        with found.surviving():
            decorators += await resolve.definitions(found.call, document, mark.start(1))

    def uses(decorator: Place) -> Iterator[Use]:
        own, function = decorator.document, decorator.declaration
        listed = function and Signatures.of(own.kind).parameters(own, function)
        first = next((one.name for one in listed.parameters if one.has_position), "") if listed else ""
        for site in places.sites(own, first) if first and found.call.snapshot.is_project(own.path) else ():
            assert function
            if site.role == "use" and not site.receiver and function.start < site.offset < function.end:
                yield Use(own, site)

    return await asyncio.to_thread(lambda: [use for one in decorators for use in uses(one)])


async def _takers(found: Findings, usage: Usage, flow: Flow) -> list[tuple[Taker, str]]:
    """Return the takers of a function outside the tests, each with the line on which it is handed over."""
    direct = [(use, await takers.of_value(found, use.document, use.site.offset)) for use in _as_values(usage)]
    further = [(use, await takers.in_a_library(found, use.document, use.site.offset)) for use in flow.takers]
    return [
        (taker, places.excerpt(use.document, use.site.offset)) for use, taker in direct + further if taker
    ]


def _records_name(found: Findings, word: str, targets: list[Place]) -> bool:
    """Return whether a library's function takes the name of what it is given, by custom or by its code."""
    call, uses = found.call, Uses.of(found.main.document.kind)
    assert uses.reads_name
    outside = [one for one in targets if one.declaration and not call.snapshot.is_project(one.path)]
    modules = Libraries(call, found.main.path).implementing(one.path for one in outside) if outside else ()
    documents = (call.document(module.as_posix()) for module in modules if module.is_file())
    names = {one.name for one in outside}
    named = ((d, one) for d in documents for one in places.declarations(d) if one.name in names)
    reads = (
        (d.text, read) for d, one in named for read in uses.reads_name.finditer(d.text, one.start, one.end)
    )
    return word in uses.naming_decorators or any(
        not _IN_AN_ERROR.search(text, max(0, read.start() - 400), read.start()) for text, read in reads
    )

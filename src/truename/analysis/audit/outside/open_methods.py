"""The methods that a library calls through an interface which their type never names, and no server sees."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator

from truename.analysis.audit import text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import HiddenCaller, Usage
from truename.analysis.libraries import Libraries, pattern_for
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.uses import Uses
from truename.syntax import spelling, textual
from truename.text.document import Document
from truename.workspace.call import Call

# What precedes a method of an interface that is written out in the test for it.
_INLINE_TEST = re.compile(r"(?:\.\(|\bcase )interface ?\{[^{}]*\Z")
_REACH = 400


async def of_method(found: Findings, exposed: Exposure, usage: Usage) -> HiddenCaller | None:
    """Return why a dependency may test a value for a method, as in `err.(interface{ Cause() error })`."""
    main, uses = found.main, exposed.uses
    assert main.declaration
    if not (
        uses.asserted_method and main.kind == "method" and uses.is_public(main.document, main.declaration)
    ):
        return None
    # A library's interface with one common word is seldom about a method that the project itself calls.
    if found.uses_that_count(usage) and not (found.mode == "full" and len(spelling.parts(main.name)) > 1):
        return None
    return await asyncio.to_thread(_asserted, found, pattern_for(main.name, uses.asserted_method), usage)


async def of_interface(found: Findings, exposed: Exposure, usage: Usage) -> HiddenCaller | None:
    """Return why a test for one of the project's interfaces would stop finding a dependency's values."""
    call, main, uses = found.call, found.main, exposed.uses
    assert main.declaration
    is_open = main.kind == "method" and uses.is_public(main.document, main.declaration)
    if not (uses.interface_test and is_open and found.can_ask):
        return None
    for method in (one for one in (main, *usage.bases) if one.is_abstract):
        if where := await asyncio.to_thread(_tested_for, call, method, uses.interface_test):
            with found.surviving():
                having = await resolve.definitions(call, method.document, method.offset, "implementation")
                if not (having and all(call.snapshot.is_project(one.path) for one in having)):
                    message = (
                        f"{where} tests values for {main.name}, and a dependency's would keep that name."
                    )
                    return HiddenCaller(message, ("rename", "signature"))
    return None


def of_written_out(method: Place) -> HiddenCaller | None:
    """Return the same for an exported method of an interface that is written out in the test for it."""
    is_open = Uses.of(method.document.kind).interface_test and method.name[0].isupper()
    if not (is_open and _is_written_out(method.document, method.offset)):
        return None
    return HiddenCaller(f"Values are tested for {method.name} here, and would keep that name.", ("rename",))


async def new_test(call: Call, method: Place, renamed: Document, new: str) -> str:
    """Return where code tests values for an interface that a method fits only under a new name, or "".

    `renamed` is the method's file with that name in its declaration. Raises `ServerError`.
    """
    test = Uses.of(renamed.kind).interface_test
    if not (test and method.kind == "method"):
        return ""
    async with (await call.server(method.path)).overlay({method.path: renamed.text}) as trial:
        spots = await trial.look_up("implementation", trial.document(method.path), method.offset)
        required = [Place.at(trial.document(spot.path), spot.start) for spot in spots if spot.start >= 0]

    def tests() -> Iterator[str]:
        yield from (_tested_for(call, one, test) for one in required if one.declaration and one.is_abstract)
        for document in map(call.document, text_sites.files_outside_tests(call, method, new)):
            written = (at for at in textual.whole_words(document.text, new) if _is_written_out(document, at))
            yield from (f"{document.path}:{document.line_of(at)}" for at in written)

    return await asyncio.to_thread(next, filter(None, tests()), "")


def _is_written_out(document: Document, method: int) -> bool:
    return bool(_INLINE_TEST.search(document.text, max(0, method - _REACH), method))


def _tested_for(call: Call, method: Place, test: str) -> str:
    """Return where code tests a value for the interface of a method, or for one that embeds it. Blocks."""
    assert method.declaration
    names = list(method.declaration.scope[-1:])
    for name in names:
        for document in map(call.document, text_sites.files_outside_tests(call, method, name)):
            if tested := re.search(pattern_for(name, test), document.text):
                return f"{document.path}:{document.line_of(tested.start())}"
            heirs = (one for one in places.declarations(document) if one.kind == "interface")
            names += {one.name for one in heirs if any(base.name == name for base in one.bases)} - {*names}
    return ""


def caution(found: Findings, exposed: Exposure, usage: Usage) -> HiddenCaller | None:
    """Return what to say of an exported method that nothing is seen to call. It stops no edit."""
    main, uses = found.main, exposed.uses
    assert main.declaration
    is_open = uses.open_methods and main.kind == "method" and uses.is_public(main.document, main.declaration)
    message = "An exported method may be called through an interface of any package, or by reflection."
    return HiddenCaller(message, ()) if is_open and usage.unused else None


def _asserted(found: Findings, pattern: str, usage: Usage) -> HiddenCaller | None:
    name, libraries = found.main.name, Libraries(found.call, found.main.path)
    installed = libraries.installed(standard=False)
    if library := libraries.spelling(name, pattern, installed):
        message = f"{library} has an interface of its own with {name}, and may test any value for it."
        return HiddenCaller(message, ("rename", "delete", "signature"))
    absent = next((one for one in installed if not one.is_dir()), None)
    if absent and usage.unused:
        message = (
            f"Nothing in the project calls it, and the dependency {absent.name} is not there to be searched."
        )
        return HiddenCaller(message, ("rename", "delete"))
    return None

"""The methods that a library calls through an interface which their type never names, and no server sees."""

from __future__ import annotations

import asyncio

from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import HiddenCaller, Usage
from truename.analysis.libraries import Libraries, pattern_for
from truename.syntax import spelling


async def of_method(found: Findings, exposed: Exposure, usage: Usage) -> HiddenCaller | None:
    """Return why a dependency may test a value for a method, as in `err.(interface{ Cause() error })`."""
    main, uses = found.main, exposed.uses
    assert main.declaration
    if not (
        uses.asserted_method and main.kind == "method" and uses.is_public(main.document, main.declaration)
    ):
        return None
    # A library's interface with one common word is seldom about a method that the project itself calls.
    if not (usage.unused or (found.mode == "full" and len(spelling.parts(main.name)) > 1)):
        return None
    return await asyncio.to_thread(_asserted, found, pattern_for(main.name, uses.asserted_method), usage)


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

"""Proves that a function's decorators only wrap it, and so pass on its arguments as they get them."""

from __future__ import annotations

import asyncio
import re

from truename.analysis.audit.findings import Findings
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.uses import Uses
from truename.text.document import Document


async def only_wrap(found: Findings, function: Place, parameter: str) -> bool:
    """Return whether each decorator calls the function from a wrapper that never names a parameter."""
    declared, document, uses = function.declaration, function.document, Uses.of(function.document.kind)
    assert declared
    decorators = document.text[declared.start : declared.signature[0]]
    naming = re.compile(rf"""["']{re.escape(parameter)}["']|\b{re.escape(parameter)}=""")
    if not (found.can_ask and uses.wraps and uses.does_more_than_wrap) or naming.search(decorators):
        return False
    for mark in uses.marks(declared):
        offset = declared.start + decorators.find(mark) + mark.rfind(".") + 1
        targets: list[Place] = []
        with found.surviving():
            targets = await resolve.definitions(found.call, document, offset)
        if not targets or any(target.kind != "function" for target in targets):
            return False
        code = await asyncio.to_thread(code_of, found, targets[0])
        if not uses.wraps.search(code) or uses.does_more_than_wrap.search(code) or naming.search(code):
            return False
    return True


def code_of(found: Findings, function: Place) -> str:
    """Return the code of a function, and of the functions of its file that it calls. Blocks."""
    call = found.call
    documents = [function.document]
    if function.symbols.is_stub(function.path):
        modules = Libraries(call, found.main.path).implementing([function.path])
        documents = [call.document(module.as_posix()) for module in modules if module.is_file()]
    return "".join(_with_callees(document, function.name) for document in documents)


def _with_callees(document: Document, name: str) -> str:
    functions = (one for one in places.declarations(document) if one.kind == "function" and not one.local)
    bodies = {one.name: document.text[one.start : one.end] for one in functions}
    own = bodies.pop(name, "")
    return own + "".join(body for callee, body in bodies.items() if f"{callee}(" in own)

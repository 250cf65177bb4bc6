"""`edit_symbol`: replace a whole declaration, insert beside it, or delete it."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import Any

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols.locate import Target, locate
from truename.analysis.symbols.places import Place
from truename.analysis.symbols.subject import Subject
from truename.errors import InputError
from truename.model import Answer, Item
from truename.refactor import delete_symbol, placement
from truename.refactor.changeset import ChangeSet
from truename.refactor.code import Code
from truename.refactor.proposal import Proposal, finish
from truename.syntax import Declaration
from truename.workspace.call import Call
from truename.workspace.edits.preview import writable


async def preview(
    call: Call, target: Target, action: str, text: str | None, accept: Sequence[str], reject: Sequence[str]
) -> Answer[Any]:
    blank = not (text or "").strip()
    if action == "delete" and not blank:
        raise InputError("bad_argument", "delete takes no text; leave it out, or use replace.")
    if action != "delete" and blank:
        raise InputError("bad_argument", f"{action} needs text; to remove a declaration, use delete.")
    if text and "\0" in text:
        raise InputError("bad_argument", "The text holds a zero byte; give source text.")
    subject = await locate(call, target, write=True)
    if subject.declaration is None:
        message = (
            f"{subject.name} is a module, a parameter or a local variable, and has no declaration to edit."
        )
        raise InputError("refused", f"{message} Give the function or class instead.")
    writable(call, subject.place.path)
    uses: list[Hit] = []
    if text and not blank:
        proposal = await asyncio.to_thread(
            _written, call, _meant(call, subject, target, action), action, text
        )
    else:
        proposal, uses = await delete_symbol.propose(call, subject)
    answer = await finish(call, proposal, accept=accept, reject=reject)
    if uses:
        shown: list[Item] = await asyncio.to_thread(lambda: [hit.location() for hit in uses])
        answer.sections = {"uses": shown, **answer.sections}
    answer.symbol = subject.symbol
    return answer


def _written(call: Call, place: Place, action: str, text: str) -> Proposal:
    """Return a replacement or an insertion. Errors do not stop it, as it may break callers on purpose."""
    code = Code(place.document)
    declaration = syntax.declaration_at(code.document, code.offset(place.offset)) or _declaration(place)
    if action == "replace":
        edits = [placement.replace(code.document, declaration, text)]
        if dropped := [name for name in declaration.decorators if name not in text]:
            call.remark(f"The new text replaces the decorators too, and lacks {', '.join(dropped)}.")
    else:
        edits = placement.insert(code.document, declaration, text, after=action == "insert_after")
    changes = ChangeSet(call)
    changes.edit(place.document, code.lifted(edits))
    title = f"{action.replace('_', ' ')} {place.qualified}"
    return Proposal(title, changes, origins=[place.path], trial="advisory")


def _meant(call: Call, subject: Subject, target: Target, action: str) -> Place:
    """Return which of a symbol's declarations is meant: a getter or its setter, a prototype or its body."""
    found = [place for place in subject.places if place.declaration]
    if target.file_path:
        found = [place for place in found if place.path == call.resolve(target.file_path)] or found
    line = target.line or 0
    if on_line := [place for place in found if line in _lines(place)]:
        return on_line[0]
    bodies = [place for place in found if not _declaration(place).prototype] or found
    bodies = [place for place in bodies if not place.symbols.is_stub(place.path)] or bodies
    if action != "replace":
        beside = sorted(
            (place for place in found if place.path == bodies[0].path), key=lambda place: place.offset
        )
        return beside[0 if action == "insert_before" else -1]
    if len(bodies) > 1:
        places = ", ".join(f"{place.path}:{place.document.line_of(place.offset)}" for place in bodies)
        raise InputError("ambiguous", f"{subject.name} has several declarations; give one of {places}.")
    return bodies[0]


def _declaration(place: Place) -> Declaration:
    assert place.declaration
    return place.declaration


def _lines(place: Place) -> range:
    declaration = _declaration(place)
    return range(place.document.line_of(declaration.start), place.document.line_of(declaration.end - 1) + 1)

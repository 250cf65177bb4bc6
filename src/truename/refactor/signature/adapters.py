"""Adapters: function literals that keep a callback's old parameters, and call the changed function."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from truename import syntax
from truename.analysis.symbols import places, resolve
from truename.errors import ServerError
from truename.languages.semantics.callbacks import Adapter, Callback, Callbacks
from truename.languages.semantics.parameters import ArgumentList, Parameter
from truename.refactor.code import Code
from truename.refactor.list_layout import Rewrite, edits_for
from truename.refactor.signature.calls import NewCall
from truename.refactor.signature.members import Member
from truename.syntax import Site
from truename.text.document import Document
from truename.text.splice import splice
from truename.workspace.call import Call

_WORD = re.compile(r"[\w$]+")


@dataclass(frozen=True)
class Forwarding:
    """A callback, written as a call that passes the function's old parameters."""

    callback: Callback
    parameters: Sequence[Parameter]
    # The file with that call in the callback's place, and the call's arguments in it.
    code: Code
    arguments: ArgumentList


def forwarding(member: Member, code: Code, site: Site) -> Forwarding | None:
    """Return the call that an adapter at a site would make, or None if none can stand there. Blocks."""
    document, facet = code.document, Callbacks.of(code.document.kind)
    if member.declaration.kind == "constructor" or site.role != "use" or site.alias:
        return None
    callback = facet.at(document, site) if document.kind.family == member.code.document.kind.family else None
    if callback is None or not _keeps_its_receiver(document, callback, site):
        return None
    start, end = callback.span
    values = " ".join((document.text[start:end], *member.change.values.values()))
    parameters = _named(member.change.old, set(_WORD.findall(values)))
    if parameters is None:
        return None
    listed = ", ".join(map(facet.argument, parameters))
    called = document.with_text(f"{document.text[:end]}({listed}){document.text[end:]}")
    arguments = member.facet.arguments(called, replace(site, role="call"))
    return Forwarding(callback, parameters, Code(called), arguments) if arguments else None


def adapted(member: Member, plain: Forwarding, new: NewCall) -> NewCall | None:
    """Return the rewrite of a callback, given what the change makes of its forwarding call."""
    document, (start, end) = plain.code.document, plain.callback.span
    if new.rewrite is None or new.unsure:
        return None
    line = document.line_text(document.line_of(start))
    until_closed = document.text[: plain.arguments.span[1] + 1]
    literal = Callbacks.of(document.kind).written(
        Adapter(
            member.code.document,
            member.declaration,
            member.listing.span[1],
            plain.parameters,
            splice(until_closed, edits_for(document.text, [new.rewrite]))[start:],
            is_argument=plain.callback.consumer is not None,
            margin=document.newline + line[: len(line) - len(line.lstrip(" \t"))],
        )
    )
    if literal is None:
        return None
    types = [one.type for one in plain.parameters if one.type and one.type in literal]
    return NewCall(Rewrite((start, end), [literal]), values=[*new.values, *types])


async def consumer_of(call: Call, code: Code, callback: Callback) -> tuple[str, bool]:
    """Return the name of the function that gets a callback, and whether it is known only to call it."""
    if callback.consumer is None:
        return "", True
    word = places.word_at(code.document, callback.consumer)
    plain = Callbacks.of(code.document.kind).plain_consumers
    if plain is None or plain.fullmatch(word):
        return word, True
    try:
        targets = await resolve.definitions(call, code.file, code.in_file(callback.consumer))
    except ServerError as error:
        call.gap(error)
        return word, False
    return word, bool(targets) and all(call.snapshot.is_project(place.path) for place in targets)


def _named(parameters: Sequence[Parameter], taken: set[str]) -> list[Parameter] | None:
    """Return the parameters with plain names that hide nothing, or None if a keyword would hide a name."""
    named = []
    for number, one in enumerate(parameters, 1):
        if one.variables == (one.name,) and one.name not in taken:
            named.append(one)
        elif one.kind in ("positional", "rest"):
            named.append(replace(one, name=f"arg{number}"))
        else:
            return None
    return named if taken.isdisjoint(one.name for one in named) else None


def _keeps_its_receiver(document: Document, callback: Callback, site: Site) -> bool:
    """Return whether a method's receiver is the same object when the adapter runs as when it is made."""
    function = places.enclosing_callable(document, site.offset)
    start, end = (function.start, function.end) if function else (0, len(document.text))
    for word in _WORD.findall(document.text, callback.span[0], site.offset):
        assigned = [
            one
            for one in syntax.sites(document, word)
            if start <= one.offset < end and (one.write or one.role == "binding")
        ]
        in_body = [one for one in assigned if not function or one.offset > function.signature[1]]
        if len(assigned) > 1 or (in_body and (callback.in_loop or in_body[0].offset > site.offset)):
            return False
    return True

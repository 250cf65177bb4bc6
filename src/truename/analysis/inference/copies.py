"""The objects that a library's function copies with other fields, as `replace(row, size=1)` does."""

from __future__ import annotations

import re

from truename.analysis.inference.evaluate import Evaluator
from truename.analysis.inference.objects import Object
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.symbols import Symbols
from truename.text.document import Document
from truename.workspace.call import Call

_DOTTED_NAME = re.compile(r"(?:\w+\.)*(\w+)")


def is_a_copier(call: Call, function: Place) -> bool:
    """Return whether a function takes an object, and a keyword for each field that its copy is to have."""
    pattern = Inference.of(function.document.kind).copiers
    is_one = pattern is not None and pattern.search(f"{function.path}:{function.name}") is not None
    return is_one and not call.snapshot.is_project(function.path)


async def copied(call: Call, evaluator: Evaluator, document: Document, callee: int) -> list[Object]:
    """Return the objects that a call of such a function may copy, or none if they are not all known."""
    site, inference = places.site_at(document, callee), Inference.of(document.kind)
    given = site and Signatures.of(document.kind).arguments(document, site)
    if not (given and given.arguments) or given.arguments[0].keyword or given.arguments[0].spread:
        return []
    span = given.arguments[0].value
    followed = await evaluator.objects(document, inference.value_of(document, span))
    objects = [one for one in followed.known if one.kind == "instance"]
    name = _DOTTED_NAME.fullmatch(document.text, *span)
    if name is None or name[0] in Symbols.of(document.kind).self_names:
        return [] if followed.open or followed.presumed else objects
    if inference.has_unknown_part(await resolve.hover_head(call, document, name.start(1))):
        return []
    kinds = await resolve.definitions(call, document, name.start(1), "type_definition")
    stated = [Object("instance", one) for one in kinds if one.kind == "class"]
    return [*stated, *objects] if stated else []

"""The members that code sets or takes by a name which comes from outside the program, or lists."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator, Sequence
from itertools import product

from truename.analysis.audit import text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import given_values
from truename.analysis.audit.outside.flow.typed_values import TypedValues
from truename.analysis.audit.sources import computed_names
from truename.analysis.audit.usage import HiddenCaller, Use
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.signatures import Signatures
from truename.syntax.textual import has_word
from truename.text.document import Document


async def of_member(found: Findings, exposed: Exposure) -> HiddenCaller | None:
    """Return why the keys of data, a request or a command line may hold a member's name."""
    main, formats = found.main, Formats.of(found.main.document.kind)
    assert main.declaration
    owner = exposed.owners[0] if exposed.owners else None
    with found.surviving():
        owner = owner or await found.lineage.owner(main)
    is_open = exposed.uses.is_public(main.document, main.declaration)
    listing = formats.method_listing if main.kind == "method" else None
    if not (owner and is_open and (formats.value_fillings or formats.member_choices or listing)):
        return None
    documents = await asyncio.to_thread(text_sites.program_documents, found.call, owner)
    values = TypedValues(found, owner, thorough=True, with_holders=False)
    if listing:
        for use in await values.among(await asyncio.to_thread(list, _values(documents, [listing]))):
            message = f"{use.where} goes through the methods of {owner.name}, and takes their names."
            return HiddenCaller(message, ("rename", "delete"))
    if main.kind == "field":
        filled = await asyncio.to_thread(list, _values(documents, formats.value_fillings))
        for use in await values.among(filled, followed=True):
            message = f"{use.where} sets members by the keys of data, which would keep {main.name}."
            return HiddenCaller(message, ("rename",))
    chosen = await asyncio.to_thread(list, (use for one in documents for use in _chosen(one, main)))
    for use in await values.among(chosen, followed=True):
        message = f"{use.where} takes a member by a name that users give, which may be {main.name}."
        return HiddenCaller(message, ("rename", "delete"))
    return None


def _values(documents: Sequence[Document], patterns: Sequence[re.Pattern[str]]) -> Iterator[Use]:
    """Yield the name that is the group `value` of each match of some patterns."""
    for document, pattern in product(documents, patterns):
        for found in pattern.finditer(document.text):
            if not _takes_spelled_keywords(document, found, documents):
                yield from (Use(document, site) for site in given_values.value_of(document, found))


def _takes_spelled_keywords(document: Document, code: re.Match[str], program: Sequence[Document]) -> bool:
    """Return whether code works on the keywords that its function collects, and each call spells them out."""
    function = places.enclosing_callable(document, code.start())
    listed = function and Signatures.of(document.kind).parameters(document, function)
    collecting = (one.name for one in listed.parameters if one.kind == "keywords") if listed else ()
    if not (function and any(has_word(code[0], name) for name in collecting)):
        return False
    spreading = re.compile(Formats.of(document.kind).spreading_call.replace("NAME", re.escape(function.name)))
    return not any(spreading.search(one.text) for one in program if function.name in one.text)


def _chosen(document: Document, member: Place) -> Iterator[Use]:
    """Yield each value whose member users choose, and which the code then treats as it would ours."""
    formats, text = Formats.of(document.kind), document.text
    choices = [choice for pattern in formats.member_choices for choice in pattern.finditer(text)]
    # Most files take no input, and need no parse.
    if choices and any(one and one.search(text) for one in (formats.user_input, formats.user_entry)):
        for choice in (one for one in choices if _is_from_users(document, one)):
            if computed_names.is_called(document, choice) == (member.kind == "method"):
                yield from (Use(document, site) for site in given_values.value_of(document, choice))


def _is_from_users(document: Document, choice: re.Match[str]) -> bool:
    """Return whether the name is a user's input, or a variable that its function fills from such input."""
    formats, text, name = Formats.of(document.kind), document.text, choice["name"]
    assert formats.user_input
    if formats.user_input.match(text, choice.start("name")):
        return True
    function = places.enclosing_callable(document, choice.start())
    assigned = rf"(?<![\w.]){re.escape(name)}\b[^=()\n]* = (?:\w+\()?(?:{formats.user_input.pattern})"
    if re.compile(assigned).search(text, function.start if function else 0, choice.start()):
        return True
    if not (
        function
        and formats.user_entry
        and formats.user_entry.search(text, function.start, function.signature[0])
    ):
        return False
    return bool(re.compile(rf"[(,]\s*{re.escape(name)}\b").search(text, *function.signature))

"""What the language, a test runner or other code makes of the new name itself, though nothing declares it."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace

from truename import syntax
from truename.analysis.audit.outside import open_methods
from truename.analysis.audit.usage import Hit, Usage
from truename.analysis.inference.evaluate import Evaluator
from truename.analysis.symbols import name_lookup
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place
from truename.errors import ServerError
from truename.languages.semantics.editing import Editing
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.uses import Uses
from truename.syntax import CODE_ROLES
from truename.text.document import Document
from truename.text.splice import Edit, splice
from truename.workspace.call import Call

_STEPS = 2000


def objections(main: Place, usage: Usage, new: str) -> list[str]:
    """Return at most one sentence on why the program would behave differently under a name. Blocks."""
    declared, editing = main.declaration, Editing.of(main.document.kind)
    found = (
        _read_apart(main, usage.hits, new)
        or (declared and editing.objection_to(main.document, declared, new))
        or _becomes_a_test(main, usage, new)
        or _becomes_implicit(main, new)
    )
    return [found] if found else []


async def tested_for(call: Call, member: Place, new: str) -> list[str]:
    """Return a sentence if code asks whether an object has the new name, and ours are shown to get there."""
    lineage, kind = Lineage(call), member.document.kind
    inference, evaluator = Inference.of(kind), Evaluator(call, lineage, kind.family)
    patterns = [re.compile(one.replace("NAME", re.escape(new))) for one in inference.member_tests]

    def tests() -> list[tuple[Document, re.Match[str]]]:
        documents = (
            one for one in name_lookup.documents_holding(call, new, kind.family) if not one.kind.host
        )
        return [
            (one, test) for one in documents for pattern in patterns for test in pattern.finditer(one.text)
        ]

    evaluator.questions.budget = _STEPS
    try:
        if where := await open_methods.new_test(call, member, _renamed(member, new), new):
            return [f"{where} tests values for {new}, and {member.qualified} would now pass."]
        owner = await lineage.owner(member) if patterns and member.is_member else None
        for document, test in await asyncio.to_thread(tests) if owner else ():
            held = await evaluator.objects(document, inference.value_of(document, test.span("holder")))
            kinds = (one for one in held.known if one.kind in ("instance", "class") and not held.by_name)
            if owner and any([await evaluator.members.are_related(owner, one) for one in kinds]):
                where = f"{document.path}:{document.line_of(test.start())}"
                return [f"{where} asks whether an object has {new}, and a {owner.name} would now have it."]
    except ServerError as error:
        call.gap(error, "It is not known whether code tests for the new name.")
    return []


def _becomes_implicit(main: Place, new: str) -> str:
    """Return a sentence if the language or its library calls what has the new name, and not the old."""
    document, declared = main.document, main.declaration
    if declared is None or declared.implicit or document.kind.host:
        return ""
    renamed, uses = _renamed(main, new), Uses.of(document.kind)
    now = syntax.declaration_at(renamed, main.offset)
    is_for_a_library = (
        now and uses.open_methods and now.kind == "method" and uses.is_library_method(renamed, now)
    )
    is_implicit = now and (now.implicit or is_for_a_library)
    return f"{new} is called unasked, so the program may behave differently." if is_implicit else ""


def _renamed(main: Place, new: str) -> Document:
    """Return a symbol's file with the new name in its declaration alone."""
    edit = Edit(main.offset, main.offset + len(main.name), new)
    return main.document.with_text(splice(main.document.text, [edit]))


def _read_apart(main: Place, hits: list[Hit], new: str) -> str:
    """Return a sentence if the language would not read the name alike at the declaration and at each use."""
    declared = Editing.of(main.document.kind).read_as(main.document, main.offset, new)
    for hit in hits:
        if hit.site.word == main.name and hit.site.role in CODE_ROLES:
            read = Editing.of(hit.document.kind).read_as(hit.document, hit.site.offset, new)
            if read != declared:
                return f"At {hit.where}, {new} would be read as {read}, and not as {declared}."
    return ""


def _becomes_a_test(main: Place, usage: Usage, new: str) -> str:
    """Return a sentence if a test runner would call a helper, which other code calls for its own ends."""
    declared, uses = main.declaration, Uses.of(main.document.kind)
    if declared is None or declared.kind not in ("function", "method") or declared.local:
        return ""
    is_helper = not uses.test_prefix(main.path, declared) and any(h.site.role == "call" for h in usage.hits)
    is_found = uses.test_prefix(main.path, replace(declared, name=new))
    return f"A test runner would take {new} for a test." if is_helper and is_found else ""

"""What the language, an encoder or a test runner makes of the new name itself, though nothing else has it."""

from __future__ import annotations

from dataclasses import replace

from truename.analysis.audit.usage import Hit, Usage
from truename.analysis.symbols.places import Place
from truename.languages.semantics.editing import Editing
from truename.languages.semantics.uses import Uses
from truename.syntax import CODE_ROLES


def objections(main: Place, usage: Usage, new: str) -> list[str]:
    """Return at most one sentence on why the program would behave differently under a name. Blocks."""
    declared, editing = main.declaration, Editing.of(main.document.kind)
    found = (
        _read_apart(main, usage.hits, new)
        or (declared and editing.objection_to(main.document, declared, new))
        or _becomes_a_test(main, usage, new)
    )
    return [found] if found else []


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

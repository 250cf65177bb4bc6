"""The classes that keep track of their subclasses, so that to declare one is to use it."""

from __future__ import annotations

from collections.abc import Iterable

from truename.analysis.symbols import name_lookup
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.text.document import Document
from truename.workspace.call import Call


def above(call: Call, document: Document, classes: Iterable[Declaration]) -> str:
    """Return the name of such a class among the project's ancestors of some classes, or "". Blocks."""
    uses, holding = Uses.of(document.kind), call.snapshot.containing
    if uses.records_subclasses is None:
        return ""
    listers = [call.document(path).text for path in holding(uses.subclass_lister)]
    names = [base.name for one in classes for base in one.bases]
    for name in filter(None, names):
        for base in name_lookup.declared_for(call, document, name):
            assert base.declaration
            text = base.document.text[base.declaration.start : base.declaration.end]
            is_listed = any(f"{name}.{uses.subclass_lister}" in each for each in listers)
            if is_listed or uses.records_subclasses.search(text) or uses.subclass_lister in text:
                return name
            names += [further.name for further in base.declaration.bases if further.name not in names]
    return ""

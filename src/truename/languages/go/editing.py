"""Editing Go."""

from __future__ import annotations

import re

from truename import syntax
from truename.languages.go.formats import NAMING_TAG, tags_of
from truename.languages.semantics.editing import Editing
from truename.languages.semantics.scopes import parsed
from truename.syntax import Declaration
from truename.syntax.trail import Trail, children, field
from truename.text.document import Document
from truename.text.splice import Edit

_IOTA = re.compile(r"\biota\b")


class GoEditing(Editing):
    def gives_position(self, document: Document, declaration: Declaration) -> bool:
        """Return whether a later constant of the group counts with `iota`, or repeats this one's value."""
        source = parsed(document)
        trail = Trail(source.root)
        trail.seek(declaration.offset, declaration.offset + 1)
        if trail.type(1) != "const_spec":
            return False
        later = [spec for spec in children(trail[2]) if spec.start_byte > declaration.offset]
        repeats = bool(later) and field(later[0], "value") is None
        return repeats or any(_IOTA.search(source.field(spec, "value")) for spec in later)

    def objection_to(self, document: Document, declaration: Declaration, new: str) -> str:
        owner, is_exported = declaration.parent, new[0].isupper()
        if owner is None or declaration.kind != "field" or is_exported == declaration.name[0].isupper():
            return ""
        has_tag = bool(NAMING_TAG.search(tags_of(document, declaration)))
        if not is_exported:
            return f"Encoders leave out a field that is not exported, as {new} is not." if has_tag else ""
        is_encoded = NAMING_TAG.search(document.text, owner.start, owner.end) and "`" not in tags_of(
            document, declaration
        )
        return f"Encoders would start to write {new}. Give the field a tag first." if is_encoded else ""

    def placeholder(self, document: Document, declaration: Declaration) -> Edit | None:
        """Return the edit that leaves `_`, without the comment that described the constant."""
        start = min(declaration.offset, declaration.docs[0]) if declaration.docs else declaration.offset
        shares = sum(one.start == declaration.start for one in syntax.declarations(document)) > 1
        return Edit(declaration.offset if shares else start, declaration.offset + len(declaration.name), "_")

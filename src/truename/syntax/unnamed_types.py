"""The members of types that are written out where they are used, as `struct{ Name string }` is."""

from __future__ import annotations

from typing import NamedTuple

from truename.syntax import readings
from truename.syntax.dialect import words
from truename.syntax.facts import Declaration, Site
from truename.text.document import Document

_MEMBERS = words("field_declaration property_signature")
_TYPES = words("struct_type object_type")
# The nodes that give a type a name, and those that end the search for types around one.
_NAMING = words("type_spec type_alias_declaration")
_BODIES = words("block statement_block")


class Member(NamedTuple):
    # A declaration such as an outline has for the member of a named type.
    declaration: Declaration
    # The whole text of the outermost such type around the member, which stands where a type's name would.
    kind: Site


def member_at(document: Document, offset: int) -> Member | None:
    """Return the member of such a type whose name is at an offset."""
    *around, name = readings.trail_at(document, offset).nodes
    if not around or around[-1].type not in _MEMBERS or name not in around[-1].children_by_field_name("name"):
        return None
    bodies = [level for level, node in enumerate(around) if node.type in _BODIES]
    types = [node for node in around[max(bodies, default=0) :] if node.type in _TYPES]
    unnamed = [node for node in types if node.parent and node.parent.type not in _NAMING]
    if not unnamed:
        return None
    text, (start, end), whole = document.text, unnamed[0].byte_range, around[-1].byte_range
    owner = Declaration("", "type", start, start, end, (start, start))
    member = Declaration(text[slice(*name.byte_range)], "field", offset, *whole, whole, parent=owner)
    return Member(member, Site(text[start:end], start, "use"))

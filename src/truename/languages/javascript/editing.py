"""Editing JavaScript and TypeScript."""

from __future__ import annotations

import re

from truename import syntax
from truename.languages.javascript.readers import jsdoc
from truename.languages.semantics.editing import Editing, node_types
from truename.syntax import Declaration, Site
from truename.text.document import Document

_KEY_STRINGS = ("subscript_expression", "literal_type", "pair", "pair_pattern", "property_signature")
_PARAMETERS = ("required_parameter", "optional_parameter")
_CLASSES = re.compile(r""":(?:class|style)=["'][^"(]*\Z""")
_REACH = 400
_EXPORTS = re.compile(r"module\.exports\s*=")


class JavaScriptEditing(Editing):
    def renamed(self, document: Document, site: Site, new: str, *, member: bool) -> str:
        if self.is_shorthand_pattern(document, site.offset):
            return f"{new}: {site.word}" if member else new
        if self.is_shorthand_key(document, site.offset) and not self.is_exported(document, site.offset):
            # A template reads its component's props as variables, and a class's name is no member.
            is_class = _CLASSES.search(document.text, max(0, site.offset - _REACH), site.offset)
            is_key = (member or site.role == "keyword") and not is_class
            return f"{new}: {site.word}" if is_key else f"{site.word}: {new}"
        return new

    def is_shorthand_key(self, document: Document, offset: int) -> bool:
        return node_types(document, offset)[:1] == ["shorthand_property_identifier"]

    def is_shorthand_pattern(self, document: Document, offset: int) -> bool:
        return node_types(document, offset)[:1] == ["shorthand_property_identifier_pattern"]

    def is_hidden_shorthand(self, document: Document, site: Site) -> bool:
        return self.is_shorthand_key(document, site.offset) and bool(document.kind.host)

    def is_in_an_assigned_pattern(self, document: Document, offset: int) -> bool:
        kinds = node_types(document, offset)
        is_a_key = kinds[:2] == ["property_identifier", "pair_pattern"] or self.is_shorthand_pattern(
            document, offset
        )
        return (
            is_a_key
            and next((kind for kind in kinds[1:] if "pattern" not in kind), "") == "assignment_expression"
        )

    def passes_the_name_on(self, document: Document, site: Site) -> bool:
        if site.role != "use" or site.receiver:
            return site.role == "use" and site.write and site.receiver in ("exports", "module.exports")
        is_listed = self.is_shorthand_key(document, site.offset) and self.is_exported(document, site.offset)
        return is_listed or self.is_shorthand_pattern(document, site.offset)

    def is_exported(self, document: Document, offset: int) -> bool:
        around = syntax.ranges(document, offset)
        kinds = [kind for kind, _, _ in around[:3]]
        if kinds == ["shorthand_property_identifier", "object", "assignment_expression"]:
            return bool(_EXPORTS.match(document.text, around[2][1]))
        return "export_specifier" in kinds[:2]

    def is_reference_in_comment(self, document: Document, site: Site) -> bool:
        opened = document.text.rfind("/**", 0, site.offset)
        return (
            "comment" in node_types(document, site.offset)[:1] and "@" in document.text[opened : site.offset]
        )

    def documenting(self, document: Document, parameter: int) -> list[int]:
        around = syntax.ranges(document, parameter)
        function = syntax.enclosing(document, parameter)
        is_own = function and function.signature[0] <= parameter < function.signature[1]
        if not (function and function.docs and is_own) or "formal_parameters" not in [
            one[0] for one in around[:3]
        ]:
            return []
        name = document.text[around[0][1] : around[0][2]]
        return [*jsdoc.parameter_names(document.text, function.docs, name)]

    def is_key_string(self, document: Document, site: Site) -> bool:
        outside = (kind for kind in node_types(document, site.offset) if "string" not in kind)
        return site.role == "string" and next(outside, "") in _KEY_STRINGS

    def read_as(self, document: Document, offset: int, name: str) -> str:
        if not (name[0].islower() and document.path.endswith("x")):
            return name
        parent = "".join(node_types(document, offset)[1:2])
        if parent == "jsx_attribute" and name in ("key", "ref"):
            return f"the framework's own {name}"
        return "an element of HTML" if parent.startswith("jsx_") and parent.endswith("_element") else name

    def objection_to(self, document: Document, declaration: Declaration, new: str) -> str:
        is_awaited = declaration.kind == "method" and new == "then"
        return "`await` calls the method then of any object, and waits for it." if is_awaited else ""

    def gives_position(self, document: Document, declaration: Declaration) -> bool:
        """Return whether a counted member follows, or whether the field is a constructor's parameter too."""
        is_parameter = any(kind in _PARAMETERS for kind in node_types(document, declaration.offset)[:2])
        return is_parameter or super().gives_position(document, declaration)

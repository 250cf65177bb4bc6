"""The symbols of JavaScript and TypeScript."""

from __future__ import annotations

import re

from truename.languages.semantics.symbols import Symbols
from truename.syntax import Declaration, readings
from truename.syntax.dialect import words
from truename.text.document import Document

# What takes a type on trust, and the types that may stand between that and one of its parts.
_CLAIMS = words("as_expression type_assertion type_predicate")
_AROUND_A_MEMBER = words("""
    object_type property_signature type_annotation union_type intersection_type parenthesized_type array_type
    generic_type type_arguments""")
_PROPERTY = re.compile(r"\bexport (?:let|var)\s+(?:[^;\n]*,\s*)?\Z")

_PROPERTY_TABLE = re.compile(r"\b(?:props:|defineProps\()\s*\Z")


class JavaScriptSymbols(Symbols):
    checks_shapes = True
    mixins = False
    index_names = ("index",)
    stub_suffixes = (".d.ts", ".d.mts", ".d.cts")
    stub_manifest = "package.json"
    self_names = ("this",)

    def package_names(self, manifest: str) -> list[str]:
        # An author has a name too, and may come first.
        return re.findall(r'"name"\s*:\s*"([^"]+)"', manifest)

    def published_stub(self, manifest: str) -> str:
        found = re.search(r'"(?:types|typings)"\s*:\s*"([^"]+\.d\.[cm]?ts)"', manifest)
        return found[1] if found else ""

    def is_property(self, document: Document, offset: int) -> bool:
        if document.path.endswith(".vue"):
            trail = readings.trail_at(document, offset)
            start = trail[2].start_byte if trail.fills(0, "key") else 0
            return bool(_PROPERTY_TABLE.search(document.text, max(0, start - 40), start))
        return document.path.endswith(".svelte") and bool(
            _PROPERTY.search(document.text, max(0, offset - 200), offset)
        )

    def is_class_private(self, declaration: Declaration) -> bool:
        return declaration.name.startswith("#")

    def is_in_shape(self, document: Document, declaration: Declaration) -> bool:
        modifiers = document.text[declaration.signature[0] : declaration.offset].split()
        return not (self.is_class_private(declaration) or {"private", "protected"}.intersection(modifiers))

    def is_inline_member(self, document: Document, offset: int) -> bool:
        return readings.trail_at(document, offset).type(2) == "object_type"

    def is_taken_apart(self, document: Document, offset: int) -> bool:
        trail = readings.trail_at(document, offset)
        is_of_a_parameter = self.is_inline_member(document, offset) and trail.type(4).endswith("_parameter")
        pattern = trail[4].child_by_field_name("pattern") if is_of_a_parameter else None
        parts = {child.type for child in pattern.children} if pattern else set()
        return "{" in parts and "rest_pattern" not in parts

    def is_required_inline(self, document: Document, offset: int) -> bool:
        trail = readings.trail_at(document, offset)
        is_claimed = trail.type(trail.climb(2, _AROUND_A_MEMBER) + 1) in _CLAIMS
        is_optional = document.text.startswith("?", trail[0].end_byte)
        return self.is_inline_member(document, offset) and not (is_optional or is_claimed)

    def is_optional(self, document: Document, declaration: Declaration) -> bool:
        return document.text.startswith("?", declaration.offset + len(declaration.name))

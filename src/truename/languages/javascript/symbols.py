"""The symbols of JavaScript and TypeScript."""

from __future__ import annotations

import re

from truename.languages.semantics.symbols import Symbols
from truename.syntax import Declaration, readings
from truename.text.document import Document

_PROPERTY = re.compile(r"\bexport (?:let|var)\s+(?:[^;\n]*,\s*)?\Z")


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

    def is_property(self, document: Document, offset: int) -> bool:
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
        end = readings.trail_at(document, offset)[0].end_byte
        return self.is_inline_member(document, offset) and not document.text.startswith("?", end)

    def is_optional(self, document: Document, declaration: Declaration) -> bool:
        return document.text.startswith("?", declaration.offset + len(declaration.name))

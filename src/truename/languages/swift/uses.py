"""How Swift code reaches a symbol without spelling its name."""

from __future__ import annotations

from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.syntax.dialect import words
from truename.text.document import Document

_CODING = words("Codable Decodable Encodable")


class SwiftUses(Uses):
    plain_decorators = words("""
        available discardableResult inlinable inline usableFromInline MainActor Sendable preconcurrency
        frozen""")
    exporting_decorators = words("objc IBAction IBOutlet IBInspectable NSManaged")
    modules_are_values = False

    def name_readers(self, document: Document, declaration: Declaration) -> str:
        owner = declaration.parent
        bases = {base.name for base in owner.bases} if owner else set()
        if declaration.kind == "enum_member":
            has_value = (
                document.text[declaration.offset + len(declaration.name) :][:8].lstrip().startswith("=")
            )
            is_text = not has_value and not bases.isdisjoint({"String", *_CODING})
            return "has its own name for its raw value or its key" if is_text else ""
        is_static = "static" in document.text[declaration.start : declaration.offset].split()
        is_coded = declaration.kind == "field" and not is_static and not bases.isdisjoint(_CODING)
        return "is the key under which its type is encoded or decoded" if is_coded else ""

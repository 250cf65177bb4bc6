"""How Java code reaches a symbol without spelling its name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.syntax.dialect import words
from truename.text.document import Document


class JavaUses(Uses):
    plain_decorators = words("Override Deprecated SuppressWarnings SafeVarargs FunctionalInterface Nullable")
    lookup = re.compile(r"\bget(?:Declared)?(?:Method|Field)\(|\bforName\(|^\s*@")
    computed_lookup = re.compile(r"""\bget(?:Declared)?(?:Method|Field)\((?!"\w+"\s*[,)])""")
    lookup_words = ("getMethod", "getDeclaredMethod", "getField", "getDeclaredField")
    modules_are_values = False
    names_arguments = False
    library_methods = words("toString equals hashCode clone finalize")

    def is_library_method(self, document: Document, declaration: Declaration) -> bool:
        modifiers = document.text[declaration.signature[0] : declaration.offset].split()
        return declaration.name in self.library_methods and "static" not in modifiers

    def other_spellings(self, declaration: Declaration) -> Iterator[str]:
        # Expression languages, serialisers and Kotlin know an accessor by the name of its property.
        if declaration.kind == "method" and (
            accessor := re.fullmatch(r"(?:get|set|is)([A-Z])(\w*)", declaration.name)
        ):
            yield accessor[1].lower() + accessor[2]

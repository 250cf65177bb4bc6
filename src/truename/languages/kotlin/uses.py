"""How Kotlin code reaches a symbol without spelling its name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.languages.kotlin.formats import NAMED_OR_LEFT_OUT
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.syntax.dialect import words
from truename.text.document import Document

# They have code generated that stores or encodes a class property by property.
_MAPPED = words("Serializable JsonClass Entity Embeddable Document Table ConfigurationProperties")


class KotlinUses(Uses):
    plain_decorators = words("""
        Deprecated Suppress SuppressWarnings OptIn JvmStatic JvmField JvmOverloads JvmInline Throws Volatile
        Synchronized PublishedApi""")
    global_lookup = re.compile(r"""\b(?:forName|loadClass)\((?!"[\w.]+"\s*[,)])""")
    global_lookup_words = ("forName", "loadClass")
    modules_are_values = False

    def name_readers(self, document: Document, declaration: Declaration) -> str:
        marks = _MAPPED.intersection(declaration.parent.decorators if declaration.parent else ())
        is_named = NAMED_OR_LEFT_OUT.search(document.text, declaration.start, declaration.offset)
        is_key = marks and declaration.kind in ("field", "enum_member") and not is_named
        return f"is a key of data, as its class is marked @{min(marks)}" if is_key else ""

    def other_spellings(self, declaration: Declaration) -> Iterator[str]:
        # Java reaches a property through its accessors.
        if declaration.kind in ("field", "property", "variable"):
            name = declaration.name
            yield from (f"{verb}{name[0].upper()}{name[1:]}" for verb in ("get", "set"))

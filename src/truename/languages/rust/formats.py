"""How Rust's macros make data of names."""

from __future__ import annotations

import re

from truename.languages.semantics.formats import Formats
from truename.syntax import Declaration
from truename.text.document import Document

_DEBUG = re.compile(r"\bderive\([^()]*\bDebug\b")


class RustFormats(Formats):
    # The `Debug` text of a variant is its name. That of an error only fills messages.
    enum_lookup = (
        r"\bimpl (?:[\w:]+ for )?OWNER\b(?<!Error)[^{]*\{(?:(?!\n\})[\s\S])*?"
        r'(?P<site>(?:write!\(\w+, |format!\()"\{(?::\?\}", \*?self|self:\?\}")\)|Debug::fmt\(&?self,)'
        r'|\bformat!\("\{:\?\}", OWNER::MEMBER\)'
        r'|\b(\w+): &?OWNER\b(?<!Error)(?=(?:(?!\n\})[\s\S])*?format!\("\{(?::\?\}", &?\2|\2:\?\}")\))'
    )
    keyed_by_name = re.compile(r"stringify!\((\$\w+)\)(?:\.\w+\(\))*\s*(?:,|=>)[^\n\"]*\1\b")

    def printed(self, document: Document, declared: Declaration) -> re.Pattern[str] | None:
        kind: Declaration | None = declared
        while kind and kind.kind in ("field", "enum_member"):
            kind = kind.parent
        if not (kind and _DEBUG.search(document.text, kind.start, kind.signature[0])):
            return None
        name = rf"(?P<name>{re.escape(declared.name)})"
        if declared.kind == "field" and declared.parent:
            return re.compile(rf"\b{declared.parent.name} \{{(?:[^{{}}]|\{{[^{{}}]*\}})*?\b{name}: ")
        if declared.kind == "enum_member":
            return re.compile(rf"""(?m)(?:["\[(]|[:,] |^ *){name}(?:["(,)\]]| [{{}}]|$)""")
        return re.compile(rf"\b{name}(?: \{{|\()") if declared.kind == "struct" else None

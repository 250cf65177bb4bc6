"""How Java's mappers take the names of fields, accessors and constants."""

from __future__ import annotations

import re

from truename.languages.semantics.formats import Formats
from truename.syntax import Declaration
from truename.text.document import Document

_GETTER = re.compile(r"(?:get|is)[A-Z]\w*\(\)")
_NAMED_OR_LEFT_OUT = re.compile(r'@\w*(?:Ignore|Transient)\b|@\w+\((?:\w+ = )?"|\b(?:static|transient) ')


class JavaFormats(Formats):
    encoder_call = re.compile(r"\.(?:writeValue\w*|readValue|convertValue|toJson|fromJson|loadAs|marshal)\(")
    remedy = "Name its key in an annotation first."
    enum_lookup = (
        r"""\bOWNER\.valueOf\((?!"\w+"\))|\bvalueOf\(OWNER\.class|\bOWNER\.values\(\).*(?:\n.*)?\bname\b"""
        r"|(?<![\w.])(?:OWNER\.)?name\(\)\.to(?:Lower|Upper)Case"
    )

    def is_encoded_by_name(self, document: Document, member: Declaration) -> bool:
        is_property = member.kind == "field" or bool(_GETTER.match(document.text, member.offset))
        return is_property and not _NAMED_OR_LEFT_OUT.search(document.text, member.start, member.offset)

    def takes_any_type(self, head: str, parameter: str) -> bool:
        return bool(re.search(rf"\b(?:Object|[A-Z]|Class<\w>) {parameter}\b", head))

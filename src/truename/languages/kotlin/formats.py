"""How Kotlin's mappers take the names of properties and of an enum's entries."""

from __future__ import annotations

import re

from truename.languages.semantics.formats import Formats
from truename.syntax import Declaration
from truename.text.document import Document

NAMED_OR_LEFT_OUT = re.compile(r'@[\w:]*(?:Ignore|Transient)\b|@[\w:]+\((?:\w+ = )?"')


class KotlinFormats(Formats):
    encoder_call = re.compile(
        r"\.(?:writeValue\w*|readValue|convertValue|toJson|fromJson)[(<]|\bcall\.respond\("
    )
    decoder_call = re.compile(r"\.(?:readValue|fromJson|receive|body)[(<]")
    stays_inside = re.compile(r"(?i:\blog(?:ger)?\.)|\b\w*(?:Exception|Error)\(")
    remedy = "Name its key in an annotation first."
    enum_lookup = (
        r"""\bOWNER\.valueOf\((?!"\w+"\))|\benumValueOf<OWNER>|\bOWNER\.(?:\w+\.)?name\b"""
        # A name that only fills a message is no data.
        r"|\b(\w+): OWNER\b(?!\.)[\s\S]*?(?<!\+ )\b\1\.(?P<site>name)\b(?! \+|\})"
        r"|\bOWNER\.(?:values\(\)|entries).*(?:\n.*)?\bname\b"
    )
    enum_listing = r"\bOWNER\.(?:values\(\)|entries\b)|\benumValues<OWNER>"

    def is_encoded_by_name(self, document: Document, member: Declaration) -> bool:
        is_named = NAMED_OR_LEFT_OUT.search(document.text, member.start, member.offset)
        return member.kind in ("field", "enum_member") and not is_named

    def is_decoded_by_name(self, document: Document, member: Declaration) -> bool:
        return self.is_encoded_by_name(document, member)

    def takes_any_type(self, head: str, parameter: str) -> bool:
        return bool(re.search(rf"\b{parameter}: (?:Any|[A-Z])\b", head))

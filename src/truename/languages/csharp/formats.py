"""How C#'s serialisers take the names of properties and of an enum's members."""

from __future__ import annotations

import re

from truename.languages.semantics.formats import Formats
from truename.syntax import Declaration
from truename.text.document import Document

_NAMED_OR_LEFT_OUT = re.compile(r'\b\w*(?:Ignore|NotMapped)\b|\w\((?:\w*Name = )?"|\bstatic ')


class CSharpFormats(Formats):
    encoder_call = re.compile(r"\.(?:Serialize\w*|(?:Post|Put|Write)AsJsonAsync|Json)\(|\bOk\(")
    decoder_call = re.compile(
        r"\.(?:Deserialize\w*|\w+FromJsonAsync|Get|Configure|Query\w*)<|\bCreateMap<|\[From\w+\]"
    )
    remedy = "Name its key in an attribute first."
    enum_lookup = r"\bEnum\.(?:(?:Try)?Parse|GetNames?)(?:<OWNER>|\(typeof\(OWNER\))"
    enum_listing = r"\bEnum\.GetValues(?:<OWNER>|\(typeof\(OWNER\))|\(OWNER\)\s*\w"

    def is_encoded_by_name(self, document: Document, member: Declaration) -> bool:
        head = document.text[member.start : member.offset]
        is_public = member.kind in ("field", "property") and not re.search(r"\b(?:private|protected) ", head)
        return is_public and not _NAMED_OR_LEFT_OUT.search(head)

    def is_decoded_by_name(self, document: Document, member: Declaration) -> bool:
        return self.is_encoded_by_name(document, member)

"""How Go's encoders take the names of exported fields."""

from __future__ import annotations

import re

from truename.languages.semantics.formats import Formats
from truename.syntax import Declaration
from truename.text.document import Document

NAMING_TAG = re.compile(r"""`[^`\n]*\b(?!validate|binding|default)\w+:"[\w-]""")


class GoFormats(Formats):
    encoder_call = re.compile(
        r"\b(?:json|yaml|xml|toml|gob)\.(?:Marshal|Unmarshal)\w*\(|\.(?:Encode|Decode|Unmarshal|\w*JSON)\("
        r"|\breflect\.ValueOf\((?![^()]*\)\.(?:Is|Kind|Len|Pointer|Method))"
    )
    remedy = "Give the field a tag first."

    def is_encoded_by_name(self, document: Document, member: Declaration) -> bool:
        end = document.line_span(document.line_of(member.end - 1))[1]
        is_named = NAMING_TAG.search(document.text, member.offset, end)
        return member.kind == "field" and member.name[0].isupper() and not is_named

    def takes_any_type(self, head: str, parameter: str) -> bool:
        types = "|".join(
            ["any", r"interface\{\}", *re.findall(r"(\w+) any[,\]]", head.partition("](")[0] + "]")]
        )
        return bool(re.search(rf"\b{parameter}(?:, \w+)* [.*\[\]]*(?:{types})(?!\w)", head))

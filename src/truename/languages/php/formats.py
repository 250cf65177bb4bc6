"""How PHP takes the names of properties and of an enum's cases."""

from __future__ import annotations

import re

from truename.languages.semantics.formats import Formats
from truename.syntax import Declaration
from truename.text.document import Document


class PhpFormats(Formats):
    encoder_call = re.compile(r"\b(?:json_encode|serialize|get_object_vars|http_build_query)\(|->json\(")
    object_encoder = re.compile(r"(?<![\w>:])serialize\(")
    stays_inside = re.compile(r"(?i)\b(?:log(?:ger)?(?:::|->)|error_log\(|\w*Exception\(|unserialize\()")
    enum_lookup = (
        r"\bOWNER::\{|\bconstant\([^()]*\bOWNER::|\bOWNER(?:::\w+(?:\(\w*\))?)?->name\b"
        # A name that only fills a message is no data.
        r"|\bOWNER (\$\w+)[\s\S]*?(?<![{\"])(?<!\. )\1->(?P<site>name)\b(?! ?\.)"
        r"|\bOWNER::cases\(\).*(?:\n.*)?\bname\b"
    )
    enum_listing = r"\bOWNER::(?:from|tryFrom|cases)\("
    value_listings = (
        re.compile(r"\(array\) ?\$(?P<value>\w+)\b(?![-\[])"),
        re.compile(r"\bforeach \(\$(?P<value>\w+) as \$\w+ =>"),
    )
    own_name = re.compile(r"\b__FUNCTION__\b")
    name_member = "class_basename"
    derived_name = r"\bclass_basename\((?:\$this|static::class)\)"

    def names_itself(self, document: Document, kind: Declaration) -> bool:
        return any(child.name == "table" for child in kind.children)

    def is_encoded_by_name(self, document: Document, member: Declaration) -> bool:
        is_public = not re.search(
            r"\b(?:private|protected|static)\b(?!\()", document.text[member.start : member.offset]
        )
        siblings = member.parent.children if member.parent else ()
        return member.kind == "field" and is_public and all(one.name != "jsonSerialize" for one in siblings)

    def takes_any_type(self, head: str, parameter: str) -> bool:
        return bool(re.search(rf"(?:[(,]|\b(?:mixed|object))\s*\${parameter}\b", head))

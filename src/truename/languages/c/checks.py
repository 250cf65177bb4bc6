"""Checks of C and C++."""

from __future__ import annotations

import re

from truename.languages.semantics.checks import WrittenTypes, fields_in_order, head_of
from truename.languages.semantics.parameters import Parameter
from truename.syntax import Declaration, Site, readings
from truename.syntax.dialect import words
from truename.syntax.trail import children
from truename.text.document import Document

# The body of such a function, or of a member of such a class, is compiled where it is used.
_OPEN_BODY = re.compile(r"\b(?:auto|template|constexpr|consteval|decltype)\b")
_CLEARING = re.compile(r"\{\s*0,?\s*\}")
_AROUND_A_TYPE = words("""
    struct_specifier qualified_identifier type_descriptor template_argument_list template_type""")


class CChecks(WrittenTypes):
    fault = "static int truename_fault = truename_missing;"
    parameter = "int truename{}"
    # Any conditional but an include guard.
    conditional = re.compile(r"(?m)^[ \t]*#[ \t]*(?:el|if(?!ndef\s+(\w+)\s*#\s*define\s+\1\b))")
    harmless_modifiers = ("inline", "constexpr", "extern")
    imports_everything = True
    promise = re.compile(r"\b(?:noexcept|override|final)\b.*|=.*", re.DOTALL)
    overrides_by_types = True
    passes_names_on = True

    def generated_parameters(self, document: Document, kind: Declaration) -> list[Parameter]:
        is_aggregate = kind.kind != "enum" and all(one.kind != "constructor" for one in kind.children)
        return fields_in_order(kind) if is_aggregate else []

    def values_in_order(self, document: Document, kind: Site) -> int | None:
        trail = readings.trail_at(document, kind.offset)
        level = trail.climb(0, _AROUND_A_TYPE)
        holders = [trail[level + 1], *children(trail[level + 1], "init_declarator")]
        lists = [one for holder in holders for one in children(holder, "initializer_list")]
        # Those of an array or a container hold one list for each element.
        if lists and re.search(r"[\[>]", document.text[kind.offset : lists[0].start_byte]):
            lists = [inner for outer in lists for inner in children(outer, "initializer_list")]
        filling = (one for one in lists if not _CLEARING.fullmatch(document.text, *one.byte_range))
        counts = (sum(value.type != "initializer_pair" for value in children(one)) for one in filling)
        return max(counts, default=0 if lists else None)

    def infers_result(self, document: Document, declaration: Declaration) -> bool:
        heads = (head_of(document, one) for one in (declaration, declaration.parent) if one)
        return declaration.kind == "macro" or any(map(_OPEN_BODY.search, heads))

"""Checks of Go."""

from __future__ import annotations

import re

from truename import syntax
from truename.languages.semantics.checks import WrittenTypes, fields_in_order
from truename.languages.semantics.parameters import Parameter
from truename.syntax import Declaration, Site, readings
from truename.syntax.dialect import words
from truename.syntax.trail import children, field
from truename.text.document import Document

_CONTAINERS = words("slice_type array_type implicit_length_array_type map_type")
_AROUND_A_TYPE = _CONTAINERS | words("qualified_type generic_type pointer_type")


class GoChecks(WrittenTypes):
    fault = 'var _ int = ""'
    parameter = "truename{} struct{{}}"
    directive = re.compile(r"(?m)^//go:build .*")
    reaches_out_of_a_body = re.compile(r"//line |/\*line ")
    overrides_by_types = True
    # `omitempty` and `omitzero` in a tag change neither a field's type nor its key.
    type_synonyms = ((r"\binterface ?\{ ?\}", "any"), (r", ?omit(?:empty|zero)\b", ""))

    def generated_parameters(self, document: Document, kind: Declaration) -> list[Parameter]:
        return fields_in_order(kind) if kind.kind == "struct" else []

    def values_in_order(self, document: Document, kind: Site) -> int | None:
        trail = readings.trail_at(document, kind.offset)
        level = trail.climb(0, _AROUND_A_TYPE)
        body = field(trail[level + 1], "body") if trail.type(level + 1) == "composite_literal" else None
        literals = [body] if body else []
        # The elements of a container leave out their type.
        for _ in (above for above in range(level + 1) if trail.type(above) in _CONTAINERS):
            elements = (field(one, "value") or one for literal in literals for one in children(literal))
            literals = [inner for element in elements for inner in children(element, "literal_value")]
        return max((len(children(literal, "literal_element")) for literal in literals), default=None)

    def is_seen_without_import(self, imported: bool) -> bool:
        # The import graph joins the files of a package.
        return False

    def stand_in(self, document: Document) -> str | None:
        # An empty file would be a syntax error for its whole package.
        package = syntax.package(document)
        return f"package {package}\n" if package else None

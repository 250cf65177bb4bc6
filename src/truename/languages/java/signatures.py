"""Java's parameters and arguments."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from truename import syntax
from truename.languages.semantics.parameters import Parameter, ParameterKind
from truename.languages.semantics.signatures import Signatures
from truename.syntax import Declaration, Site
from truename.syntax.dialect import words
from truename.syntax.trail import child, field
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source


class JavaSignatures(Signatures):
    supported = True
    parameters_sample = "class A { void f(§) {} }"
    arguments_sample = "class A { int a = f(§); }"
    parameter_lists = words("formal_parameters")
    argument_lists = words("argument_list")
    type_lists = words("type_arguments type_parameters")
    paths = words("field_access scoped_type_identifier")
    wrappers = words("generic_type")
    calls = words("method_invocation object_creation_expression")
    effects = words("assignment_expression update_expression")
    closures = words("lambda_expression class_body")
    variables = words("identifier this")
    pure_calls = re.compile(
        r"(?:List|Set|Map|Optional)\.(?:of|empty)|String\.(?:valueOf|format)|Math\.(?!random)\w+"
        r"|Arrays\.asList|new (?:ArrayList|HashMap|HashSet|StringBuilder|Object)\b.*"
        r"|.*\.(?:size|length|isEmpty|toString|trim|getClass)"
    )

    def takes_lambdas(self, declaration: Declaration) -> bool:
        owner = declaration.parent
        if owner is None or owner.kind != "interface":
            return False
        return [one for one in owner.children if one.kind == "method" and one.abstract] == [declaration]

    def unlisted_constructions(self, document: Document, name: str) -> list[Site]:
        """Return the lookups of a class's constructors, and an enum's constants, which may have bodies."""
        lookups = re.finditer(rf"\b{re.escape(name)}\s*\.class\s*\.get\w*Constructor", document.text)
        enums = (one for one in syntax.declarations(document) if one.kind == "enum" and one.name == name)
        constants = (one for enum in enums for one in enum.children if one.kind == "enum_member")
        return [
            *(Site(name, found.start(), "use") for found in lookups),
            *(Site(one.name, one.offset, "call") for one in constants),
        ]

    def _parameter(self, source: Source, nodes: list[Node]) -> Parameter | None:
        node = nodes[-1]
        if node.type == "receiver_parameter":
            return Parameter("this", "receiver", source[node])
        rest = node.type == "spread_parameter"
        name = source[field(child(node, "variable_declarator") or node, "name")]
        kind: ParameterKind = "rest" if rest else "positional"
        return Parameter(name, kind, source[node], source.field(node, "type"), "", rest, (name,))

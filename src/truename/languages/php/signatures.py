"""PHP's parameters and arguments."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.languages.semantics.parameters import Argument, Parameter
from truename.languages.semantics.signatures import Signatures
from truename.syntax import Site
from truename.syntax.dialect import words
from truename.syntax.trail import child, children, field
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source


class PhpSignatures(Signatures):
    supported = True
    keyword_joint = ": "
    spreads_anywhere = True
    arguments_object = "func_get_args"
    doc_entry = re.compile(r"@param\s[^$\n]*\$(\w+)")
    parameters_sample = "<?php function f(§) {}"
    arguments_sample = "<?php f(§);"
    parameter_lists = words("formal_parameters")
    argument_lists = words("arguments")
    paths = words("qualified_name member_access_expression nullsafe_member_access_expression")
    calls = words("""
        function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression
        object_creation_expression""")
    effects = words("assignment_expression augmented_assignment_expression update_expression")
    closures = words("anonymous_function arrow_function")
    variables = words("variable_name")

    def passes_class(self, document: Document, site: Site) -> bool:
        return document.text.startswith("::class", site.offset + len(site.word))

    def _parameter(self, source: Source, nodes: list[Node]) -> Parameter | None:
        node = nodes[-1]
        name, default = source.field(node, "name").lstrip("&$ "), source.field(node, "default_value")
        rest = node.type == "variadic_parameter"
        return Parameter(
            name,
            "rest" if rest else "either",
            source[node],
            source.field(node, "type"),
            default,
            optional=rest or bool(default),
            variables=(name,),
            is_field=node.type == "property_promotion_parameter",
        )

    def _argument(self, source: Source, node: Node, argument: Argument) -> Argument:
        if spread := child(node, "variadic_unpacking"):
            return replace(argument, spread="rest", value=children(spread)[0].byte_range)
        if name := field(node, "name"):
            return replace(argument, keyword=source[name], value=children(node)[-1].byte_range)
        # `f(...)` makes a closure, which can be called with anything.
        return replace(argument, spread="rest") if node.type == "variadic_placeholder" else argument

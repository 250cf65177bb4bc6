"""Where a value of JavaScript or TypeScript comes from."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from truename import syntax
from truename.languages.javascript.readers import jsdoc
from truename.languages.semantics.inference import (
    Argument,
    Choice,
    Derived,
    Inference,
    Member,
    Name,
    Receiver,
    Told,
    Value,
)
from truename.syntax import CALLABLE_KINDS, Declaration, readings
from truename.syntax.dialect import words
from truename.syntax.trail import Trail, children, field
from truename.text.document import Document
from truename.text.file_kind import FileKind

if TYPE_CHECKING:
    from tree_sitter import Node

_LITERALS = words("string template_string number true false regex")
_PASSING = words(
    "parenthesized_expression await_expression return_statement non_null_expression as_expression"
)
_DEFAULTING = words("required_parameter optional_parameter assignment_pattern object_assignment_pattern")
_PATTERNS = words("array_pattern rest_pattern pair_pattern object_pattern object_assignment_pattern")


class JavaScriptInference(Inference):
    reads_values = True
    has_patterns = True
    computed_member = re.compile(r"\(property\) [^:]+: (?!any\b|unknown\b)")
    table_of_strings = re.compile(r"\s*(?:readonly )?\[\w+: string\]: string(?: \| undefined)?;")
    member_pattern = r"\bNAME\s*(?:\([^()]*\)\s*\{|[:=][^=])"
    builtin_members = words("""
        add all apply at bind call catch clear close concat data delete entries every exec fill filter finally
        find flat forEach get has headers id includes indexOf join json keys length map match message name on
        open parse pop push reduce remove replace reverse search send set shift size slice some sort splice
        split status target test text then toString trim type unshift url value values write""")
    own_constructions = ("new this",)
    copies_options = re.compile(r"\b(?:assign|extend|merge|defaults)\(\s*this,|\bthis\[\w+\] = ")
    adders = words("push unshift")
    getters = words("pop shift at find")
    reading_members = getters | words("""
        concat entries every filter findIndex flatMap forEach includes indexOf join keys length map reduce
        slice some values""")
    reading_nodes = words("""
        for_in_statement subscript_expression spread_element unary_expression import_specifier
        export_specifier""")
    assigning = words("assignment_expression variable_declarator")
    choosing = words("""
        if_statement for_statement for_in_statement while_statement try_statement switch_body
        ternary_expression binary_expression""")
    type_test = r"\btypeof NAME\b|\bNAME instanceof\b|\bin NAME\b|\bNAME(?:\.\w+)?\?\."
    member_tests = (
        r"""["']NAME["'] in (?P<holder>[\w$.]+)""",
        r"(?:typeof |if \(!?)(?P<holder>[\w$.]+)\??\.NAME\b(?![(.])",
        r"(?<![\w$.])(?P<holder>[\w$.]+)\??\.NAME(?:\?\.| &&| \?\?| \|\|)",
    )
    borrowing = re.compile(
        r"(?m)(?<![\w$])(?:(?P<borrower>[\w$]++)\.prototype\.[\w$]++ = )?"
        r"(?P<lender>[\w$]++)\.prototype\.(?P<method>[\w$]++)(?:\.(?:call|apply|bind)\(this\b|;|\r?$)"
    )
    functions = words("""
        function_declaration function_expression arrow_function method_definition generator_function
        generator_function_declaration""")
    parameter_lists = words("formal_parameters")

    def checks_assignments(self, kind: FileKind) -> bool:
        return not kind.dialect.endswith(":JavaScript")

    def states_type(self, document: Document, offset: int, declared: Declaration | None) -> bool:
        text = document.text
        if declared and declared.kind in CALLABLE_KINDS:
            return jsdoc.gives_a_type(text, declared.start, ("return", "returns"))
        trail = readings.trail_at(document, offset)
        listed = trail.above(self.parameter_lists, 3)
        function = syntax.enclosing(document, offset) if listed is not None else None
        if function:
            return jsdoc.gives_a_type(text, function.start, ("param",), text[slice(*trail[0].byte_range)])
        return jsdoc.gives_a_type(text, offset, ("type",))

    def may_write(self, text: str, word: str) -> bool:
        return bool(
            re.search(rf"\.{re.escape(word)}(?:[\s\]}}]*(?:\?\?|\|\|)?=[^=]|\.(?:push|unshift)\()", text)
        )

    def writes_by_name(self, text: str, word: str) -> bool:
        name = re.escape(word)
        # Each pattern starts with a literal, which makes its search quick.
        patterns = (
            rf"""{name}(?<=\[["'`]{name})["'`]\]\s*=[^=]""",
            *(rf"""{setter}\([^,]+,\s*["'`]{name}["'`]""" for setter in ("defineProperty", r"Reflect\.set")),
            *(
                rf"{merger}\([^,(){{}}]+,\s*\{{[^{{}}]*?\b{name}\s*[:,(}}]"
                for merger in ("assign", "extend", "merge")
            ),
        )
        return any(re.search(pattern, text) for pattern in patterns)

    def value(self, text: str, node: Node | None) -> Value:
        if node is None:
            return "unknown"
        kind, parts, written = (
            node.type,
            children(node),
            text[node.start_byte : min(node.end_byte, node.start_byte + 99)],
        )
        if kind in ("null", "undefined"):
            return Choice()
        if kind == "identifier":
            return Name(written, node.start_byte)
        if kind in ("this", "super"):
            return (
                Receiver(node.start_byte) if kind == "this" else Derived("bases", Receiver(node.start_byte))
            )
        if kind == "member_expression" and (name := field(node, "property")):
            word = text[name.start_byte : name.end_byte]
            return Member(self.value(text, field(node, "object")), word, name.start_byte)
        if kind in ("call_expression", "new_expression", "subscript_expression"):
            how = (
                "result" if kind == "call_expression" else "instance" if kind == "new_expression" else "item"
            )
            return Derived(how, self.value(text, parts[0]))  # type: ignore[arg-type]
        if kind in _PASSING:
            return Choice(tuple(self.value(text, part) for part in parts[:1]))
        operator = field(node, "operator") if kind == "binary_expression" else None
        if kind == "ternary_expression" or (operator and operator.type in ("||", "??", "&&")):
            return Choice(tuple(self.value(text, part) for part in parts[-2:]))
        if kind == "assignment_expression":
            return self.value(text, parts[-1])
        if kind == "array":
            return Derived("collection", Choice(tuple(self.value(text, part) for part in parts)))
        return "builtin" if kind in _LITERALS else "unknown"

    def holder(self, text: str, trail: Trail) -> Value | None:
        if trail.type(1) == "member_expression" and trail.fills(0, "property"):
            return self.value(text, field(trail[1], "object"))
        return None

    def taken_apart(self, text: str, trail: Trail) -> Value | None:
        is_key = trail.type(1) == "pair_pattern" and trail.fills(0, "key")
        if not (is_key or trail.type(0) == "shorthand_property_identifier_pattern"):
            return None
        level = 1 + (trail.type(1) != "object_pattern")
        is_declared = trail.type(level + 1) == "variable_declarator"
        return self.value(text, field(trail[level + 1], "value")) if is_declared else None

    def bound(self, text: str, trail: Trail, level: int) -> Value | None:
        node, parent, kind = trail[level], trail[level + 1], trail.type(level + 1)
        passed = Argument(text[node.start_byte : node.end_byte], node.start_byte)
        if node.type.startswith("shorthand") and not level and (whole := self.taken_apart(text, trail)):
            default = field(parent, "right") if kind == "object_assignment_pattern" else None
            taken = Member(whole, passed.word, node.start_byte)
            return Choice((taken, self.value(text, default))) if default else taken
        if kind == "formal_parameters" or (kind == "arrow_function" and trail.fills(level, "parameter")):
            return passed
        if kind in _DEFAULTING and parent.named_child(0) == node:
            default = field(parent, "value") or field(parent, "right")
            is_parameter = trail.type(level + 2) == "formal_parameters"
            fallback = self.value(text, default) if default else Choice()
            return Choice((passed if is_parameter else "unknown", fallback))
        if kind in ("variable_declarator", "public_field_definition", "field_definition") and not trail.fills(
            level, "value"
        ):
            given = field(parent, "value")
            return self.value(text, given) if given else Choice()
        if kind in ("assignment_expression", "augmented_assignment_expression") and trail.fills(
            level, "left"
        ):
            return self.value(text, field(parent, "right"))
        if kind == "for_in_statement" and trail.fills(level, "left"):
            of = any(child.type == "of" for child in parent.children)
            return Derived("element", self.value(text, field(parent, "right"))) if of else "builtin"
        if (
            kind == "member_expression"
            and trail.type(level + 2) == "call_expression"
            and trail.fills(level, "object")
        ):
            method = field(parent, "property")
            if method and text[method.start_byte : method.end_byte] in self.adders:
                added = children(field(trail[level + 2], "arguments"))
                return Told(
                    Derived("collection", Choice(tuple(self.value(text, one) for one in added))), "use"
                )
        return "unknown" if kind in _PATTERNS or kind == "catch_clause" else None

    def declares(self, text: str, trail: Trail) -> bool:
        return not trail.type(1).endswith("_expression")

    def declared_result(self, text: str, function: Node) -> Value | None:
        body = field(function, "body")
        if body is None or "generator" in function.type:
            return "unknown"
        return None if body.type == "statement_block" else self.value(text, body)

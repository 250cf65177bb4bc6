"""C#'s syntax."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.languages.namespaces import dotted_names, used_name
from truename.syntax import textual
from truename.syntax.dialect import DeclarationContext, Dialect, pairs, table, words
from truename.syntax.facts import Declaration, Import, Kind, Site
from truename.syntax.trail import Trail, child, children, field

if TYPE_CHECKING:
    from truename.syntax.source import Source

# The scope of a `using` that holds for a whole project.
GLOBAL = ("global",)
# Follows the name of an extension method among the names of a namespace, to keep it apart from a type's.
EXTENSION_MARK = "()"
_NAMESPACES = words("namespace_declaration file_scoped_namespace_declaration")
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(if|elif|else|endif)\b.*", re.MULTILINE)
_NOT_CODE = re.compile(r'//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|\'.\'|^[ \t]*#.*', re.MULTILINE)
_CALLED = re.compile(r"\s*[(<]")
_NAMED: dict[str, Kind] = {
    "namespace_declaration": "namespace",
    "file_scoped_namespace_declaration": "namespace",
    "class_declaration": "class",
    "record_declaration": "class",
    "struct_declaration": "struct",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "enum_member_declaration": "enum_member",
    "delegate_declaration": "type",
    "method_declaration": "method",
    "local_function_statement": "function",
    "constructor_declaration": "constructor",
    "property_declaration": "property",
    "event_declaration": "property",
}
# Members that have no name, and the token that stands in for one.
_NAMELESS = {
    "destructor_declaration": "~",
    "operator_declaration": "operator",
    "conversion_operator_declaration": "operator",
    "indexer_declaration": "this",
}


class CSharp(Dialect):
    grammar = "tree_sitter_c_sharp"
    keywords = words("""
        abstract as base bool break byte case catch char checked class const continue decimal default delegate
        do double else enum event explicit extern false finally fixed float for foreach goto if implicit in
        int interface internal is lock long namespace new null object operator out override params private
        protected public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch
        this throw true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while""")
    identifiers = words("identifier implicit_parameter")
    comments = words("comment documentation_comment")
    strings = words(
        "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression"
    )
    members = pairs(member_access_expression="expression name", qualified_name="qualifier name")
    calls = table("invocation_expression.function object_creation_expression.type attribute.name")
    wrappers = table("""
        parenthesized_expression generic_name.0 member_binding_expression primary_constructor_base_type.0""")
    bindings = table("""
        parameter.name variable_declarator.name foreach_statement.left lambda_expression.parameters
        catch_declaration.name declaration_expression.name declaration_pattern.name type_parameter.name
        recursive_pattern.name parenthesized_variable_designation""")
    patterns = table("tuple_pattern")
    keys = table("argument.name attribute_argument.name")
    writes = table("assignment_expression.left")
    aliases = pairs(using_directive="name -1")
    import_statements = words("using_directive")
    declaring = frozenset(_NAMED) | frozenset(_NAMELESS) | words("field_declaration event_field_declaration")
    closures = words("lambda_expression anonymous_method_expression")

    def prepare(self, text: str) -> str:
        """Blank out conditions, as the grammar skips every branch but the first.

        Later branches go too where the first is no whole statement or member, such as a method's head.
        """
        parts: list[str] = []
        # For each open condition, whether its present branch is hidden.
        hidden = [False]
        reached = 0
        for directive in _CONDITION.finditer(text):
            branch = text[reached : directive.start()]
            parts += (" " * len(branch) if hidden[-1] else branch, " " * len(directive[0]))
            reached = directive.end()
            if directive[1] == "if":
                hidden.append(hidden[-1])
            elif directive[1] != "endif":
                hidden[-1] = len(hidden) > 1 and (hidden[-1] or not _is_whole(branch))
            elif len(hidden) > 1:
                hidden.pop()
        return "".join((*parts, text[reached:]))

    def spells_name(self, word: str) -> bool:
        return word.removeprefix("@").isidentifier()

    def declare(self, place: DeclarationContext) -> Iterator[Declaration]:
        node, source = place.node, place.source
        lists = children(node, "attribute_list")
        marks = place.decorators(mark for each in lists for mark in children(each, "attribute"))
        head = next((each for each in node.children if each.type != "attribute_list"), node).start_byte
        modifiers = {source[each] for each in children(node, "modifier")}
        body = field(node, "body") or field(node, "accessors") or child(node, "arrow_expression_clause", ";")
        if node.type in _NAMELESS:
            token, listed = child(node, _NAMELESS[node.type]), field(node, "parameters")
            if token and listed:
                found = place.new(token, "method", head=head, body=body, decorators=marks, implicit=True)
                found.name = source.text[token.start_byte : listed.start_byte].rstrip()
                yield found
        elif node.type not in _NAMED:
            for declarator in children(child(node, "variable_declaration"), "variable_declarator"):
                if name := field(declarator, "name"):
                    yield place.new(
                        name, "constant" if "const" in modifiers else "field", head=head, decorators=marks
                    )
        elif name := self.last_name(written := field(node, "name")):
            found = place.new(name, _NAMED[node.type], head=head, body=body, decorators=marks)
            found.scope = tuple(source[written].split(".")[:-1])
            bases = (each for each in children(child(node, "base_list")) if each.type != "argument_list")
            found.bases = place.bases(bases) if found.kind != "enum" else ()
            if found.kind in ("method", "property"):
                found.abstract = "abstract" in modifiers or bool(
                    place.owner and place.owner.kind == "interface"
                )
                found.prototype = bool(modifiers & {"partial", "extern"}) and not field(node, "body")
                found.implicit = found.name in ("Main", "Dispose", "GetEnumerator", "Deconstruct", "ToString")
            yield found
            if node.type == "record_declaration":
                for component in children(child(node, "parameter_list")):
                    if each := field(component, "name"):
                        yield place.new(each, "property", whole=component, parent=found)

    def refine(self, site: Site, source: Source, trail: Trail) -> Site:
        if trail.type(trail.climb(0, {"generic_name"}) + 1) == "member_binding_expression":
            return replace(site, receiver=textual.receiver(source.text, site.offset))
        return site

    def imports(self, source: Source) -> Iterator[Import]:
        for statement in source.find(self.import_statements):
            if named := children(statement):
                module = source[named[-1]].removeprefix("global::").partition("<")[0]
                names = (("*", source.field(statement, "name") or "*"),)
                yield Import(
                    module, named[-1].start_byte, names, scope=GLOBAL if child(statement, "global") else ()
                )

    def paths(self, source: Source) -> Iterator[Import]:
        blocks = source.find(_NAMESPACES)
        # In these, a name says where to look and uses nothing.
        headers = [*source.find(self.import_statements), *(field(block, "name") or block for block in blocks)]
        skipped = {offset for node in headers for offset in range(*node.byte_range)}
        attributes = {node.start_byte for node in source.find({"attribute"})}
        seen = set()
        for written, offset in dotted_names(source, 0):
            member = source.text.endswith(".", 0, offset)
            if offset in skipped or (member and not _CALLED.match(source.text, offset + len(written))):
                continue
            around = (
                source.field(each, "name") for each in blocks if each.start_byte <= offset < each.end_byte
            )
            namespace = tuple(name for each in around for name in each.split("."))
            # After a dot, only an extension method is looked up in the namespaces.
            spellings = [f"{written.rpartition('.')[2]}{EXTENSION_MARK}" if member else written]
            spellings += [f"{written}Attribute"] if offset in attributes else []
            for name in spellings:
                if (name, namespace) not in seen:
                    seen.add((name, namespace))
                    yield used_name(name, offset, namespace)


def _is_whole(branch: str) -> bool:
    """Return whether a branch of a condition can be followed by its alternative."""
    code = _NOT_CODE.sub("", branch).strip()
    balanced = code.count("{") == code.count("}") and code.count("(") == code.count(")")
    return balanced and code[-1:] in ("", ";", "}", "]", ",") and not code.startswith(("=>", "{", "="))

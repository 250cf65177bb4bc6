"""JavaScript and TypeScript."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.languages.javascript.readers import jsdoc
from truename.syntax.dialect import DeclarationContext, Dialect, pairs, table, without_repeats, words
from truename.syntax.facts import Declaration, Import, Kind, Site
from truename.syntax.trail import Trail, child, children, field

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source

_NAMED: dict[str, Kind] = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "function_signature": "function",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "type_alias_declaration": "type",
    "internal_module": "namespace",
    "module": "namespace",
}
_FUNCTIONS = words("arrow_function function_expression generator_function")
# The members that a browser takes from the class of a custom element.
_OF_CUSTOM_ELEMENTS = words("""
    connectedCallback disconnectedCallback adoptedCallback attributeChangedCallback observedAttributes
    formAssociated formAssociatedCallback formResetCallback formDisabledCallback formStateRestoreCallback""")
_WITH_THEIR_OWN_THIS = words("""
    class_body method_definition function_expression function_declaration generator_function
    generator_function_declaration""")
_METHODS = words("method_definition method_signature abstract_method_signature")
_FIELDS = words("public_field_definition field_definition property_signature")
_PREFIXES = words("export_statement ambient_declaration")
_CASTS = words("parenthesized_expression as_expression satisfies_expression")
_TYPE_PARTS = words("object_type union_type intersection_type parenthesized_type")
_PATTERNS = words("object_pattern array_pattern rest_pattern")
_TEST_LOADER = r"(?:jest|vi|vitest)\.(?:require|import)(?:Actual|Mock)"
_LOADERS = re.compile(
    rf"import|require(\.resolve)?|(jest|vi|vitest)\.(mock|doMock|unstable_mockModule)|{_TEST_LOADER}"
)
# The grammar misreads `vi.importActual<typeof import("./a")>("./a")`, so these two go by the text.
_TYPED_LOAD = re.compile(rf"{_TEST_LOADER}<[^;\n]*>\(\s*.\Z")
_LOADED_IN_A_TEST = re.compile(rf"\(?(?:await )?(?:importOriginal|{_TEST_LOADER})[<(]")
_SPECIFIER = re.compile(
    r"(?:\bfrom\s*|\bimport\s*|(?:\b(?:import|require|resolve|mock)|Actual|Mock|mockModule|>)"
    r"\s*\(\s*(?:/\*.*?\*/\s*)*)[\"'`]"
)
_REFERENCE = re.compile(r"^///\s*<reference\s+path=[\"']([^\"']+)", re.MULTILINE)


class JavaScript(Dialect):
    grammar = "tree_sitter_javascript"
    keywords = words("""
        await break case catch class const continue debugger default delete do else enum export extends false
        finally for function if import in instanceof let new null return static super switch this throw true
        try typeof var void while with yield""")
    name_extras = "$#"
    identifiers = words("""
        identifier type_identifier property_identifier private_property_identifier
        shorthand_property_identifier shorthand_property_identifier_pattern""")
    comments = words("comment html_comment hash_bang_line jsx_text regex")
    strings = words("string template_string template_literal_type")
    members = pairs(
        member_expression="object property",
        nested_type_identifier="module name",
        nested_identifier="object property",
    )
    calls = table("""
        call_expression.function new_expression.constructor decorator jsx_opening_element.name
        jsx_self_closing_element.name""")
    wrappers = table("""
        parenthesized_expression non_null_expression generic_type.name instantiation_expression.0
        as_expression.0 satisfies_expression.0""")
    bindings = table("""
        formal_parameters required_parameter.pattern optional_parameter.pattern arrow_function.parameter
        variable_declarator.name catch_clause.parameter for_in_statement.left type_parameter.name
        function_expression.name index_signature.name mapped_type_clause.name""")
    patterns = table("""
        object_pattern array_pattern rest_pattern pair_pattern.value assignment_pattern.left
        object_assignment_pattern.left""")
    keys = table("pair.key jsx_attribute.0 property_signature.name method_signature.name")
    writes = table("assignment_expression.left augmented_assignment_expression.left update_expression")
    aliases = pairs(
        variable_declarator="name value",
        assignment_expression="left right",
        import_specifier="alias name",
        export_specifier="alias name",
        pair_pattern="value key",
        public_field_definition="name value",
        field_definition="property value",
        type_alias_declaration="name value",
        import_alias="0 1",
    )
    import_statements = words("import_statement export_clause namespace_export")
    declaring = (
        frozenset(_NAMED)
        | _METHODS
        | _FIELDS
        | _FUNCTIONS
        | words("class variable_declarator enum_body assignment_expression")
    )
    closures = _FUNCTIONS | {"class_static_block"}
    values_nest = True
    # Whether assigning to `this.name` in a constructor or a method declares a field.
    implied_fields = True

    def declare(self, place: DeclarationContext) -> Iterator[Declaration]:
        node = place.node
        if node.type in _NAMED:
            yield from self._named(place)
        elif node.type in _METHODS or node.type in _FIELDS:
            yield from self._member(place)
        elif node.type == "variable_declarator":
            yield from self._variable(place)
        elif node.type == "assignment_expression":
            yield from self._assigned(place)
        elif node.type == "enum_body":
            for member in children(node):
                if name := _plain(field(member, "name") or member):
                    yield place.new(name, "enum_member", whole=member)
        else:
            yield from self._expression(place)

    def _named(self, place: DeclarationContext) -> Iterator[Declaration]:
        node, trail = place.node, place.trail
        written = field(node, "name")
        name = _plain(written) or self.last_name(written)
        if name is None:
            return
        whole = trail[trail.climb(0, _PREFIXES)]
        found = self._new(place, name, _NAMED[node.type], whole, node)
        if written is not None and written.type == "nested_identifier":
            found.scope = tuple(place.source.field(written, "object").split("."))
        found.prototype = node.type == "function_signature"
        yield found

    def _new(
        self, place: DeclarationContext, name: Node, kind: Kind, whole: Node, value: Node | None
    ) -> Declaration:
        """`value` is the node with the body, if there is one."""
        marks = children(whole, "decorator")
        if value is not None and value != whole:
            marks += children(value, "decorator")
        head = next((each for each in whole.children if each.type not in ("decorator", "comment")), whole)
        found = place.new(name, kind, whole=whole, body=field(value, "body"), head=head.start_byte)
        found.decorators = place.decorators(marks)
        if kind in ("class", "interface"):
            listed: list[Node] = []
            for clause in children(child(value, "class_heritage")) + children(value, "extends_type_clause"):
                listed += children(clause) if clause.type.endswith("_clause") else [clause]
            found.bases = place.bases(each for each in listed if each.type != "type_arguments")
        return found

    def _member(self, place: DeclarationContext) -> Iterator[Declaration]:
        node, trail = place.node, place.trail
        written = field(node, "name") or field(node, "property")
        computed = written is not None and written.type == "computed_property_name"
        name = written if computed else _plain(written)
        literal = trail.type(1) == "object_type"
        if name is None or (
            literal and trail.type(trail.climb(1, _TYPE_PARTS) + 1) != "type_alias_declaration"
        ):
            return
        value = _function(field(node, "value"))
        kind: Kind = "method" if node.type in _METHODS or value else "field"
        if child(node, "get", "set"):
            kind = "property"
        elif place.source[name] == "constructor" and trail.type(1) == "class_body":
            kind = "constructor"
        found = self._new(place, name, kind, node, value or node)
        if trail.type(1) == "class_body":
            place.take_leading(found, "decorator")
        found.abstract = literal or trail.type(1) == "interface_body" or child(node, "abstract") is not None
        found.prototype = node.type == "method_signature" and not found.abstract
        is_converter = found.kind == "method" and found.name in ("toString", "toJSON", "valueOf", "then")
        found.implicit = computed or is_converter or found.name in _OF_CUSTOM_ELEMENTS
        yield found
        if kind == "constructor" and place.parent is not None:
            for parameter in children(field(node, "parameters")):
                stored = child(parameter, "accessibility_modifier", "readonly", "override_modifier")
                if stored and (name := field(parameter, "pattern")):
                    yield place.new(name, "field", whole=parameter, parent=place.parent)

    def _variable(self, place: DeclarationContext) -> Iterator[Declaration]:
        node = place.node
        name, given = field(node, "name"), field(node, "value")
        value = _function(given, "class")
        if name is None or (place.in_body and value is None) or _is_loaded(place.source, given):
            return
        trail = place.trail
        if trail.type(2) == "for_statement":
            return
        first = trail[1].named_child(0) == node
        whole = trail[trail.climb(1, _PREFIXES)] if first and trail[1].named_child_count == 1 else node
        kind: Kind = "constant" if trail[1].child(0).type == "const" else "variable"
        if value is not None and name.type == "identifier":
            yield self._new(place, name, "class" if value.type == "class" else "function", whole, value)
            return
        pending = [name]
        while pending:
            target = pending.pop()
            if target.type in self.identifiers:
                yield place.new(target, kind, whole=whole)
            elif target.type in _PATTERNS:
                pending += reversed(target.named_children)
            elif inner := field(target, "value") or field(target, "left"):
                pending.append(inner)

    def _assigned(self, place: DeclarationContext) -> Iterator[Declaration]:
        """`exports.x = 1`, `Type.prototype.f = function`, and `this.x = 1` in a method."""
        left, source = field(place.node, "left"), place.source
        name, target = field(left, "property"), field(left, "object")
        if name is None or target is None:
            return
        if target.type == "this":
            if owner_of_this := _class_of_this(place) if self.implied_fields else None:
                yield place.new(name, "field", parent=owner_of_this)
            return
        value = _function(field(place.node, "right"), "class")
        owner = source.text[target.start_byte : min(target.end_byte, target.start_byte + 200)]
        exported = owner in ("exports", "module.exports") or source[name] == "exports"
        if value is None and exported and source[name] != "exports" and _exports_its_own_value(place):
            yield place.new(name, "variable", whole=place.trail[1])
        if value is None or not (exported or owner.endswith(".prototype") or not place.in_body):
            return
        kind: Kind = "class" if value.type == "class" else "function" if exported else "method"
        if source[name] == "exports":
            name = field(value, "name") or name
        found = self._new(place, name, kind, place.node, value)
        if not exported:
            found.scope = tuple(owner.removesuffix(".prototype").split("."))
            typed = self.last_name(field(target, "object") if owner.endswith(".prototype") else target)
            found.owner_offset = typed.start_byte if typed else None
        yield found

    def _expression(self, place: DeclarationContext) -> Iterator[Declaration]:
        """A function or class that is a default export or the value of a key."""
        node, trail = place.node, place.trail
        kind: Kind = "class" if node.type == "class" else "function"
        holder = trail[trail.climb(0, _CASTS) + 1]
        if holder.type == "export_statement":
            if name := field(node, "name") or child(holder, "default"):
                yield self._new(place, name, kind, holder, node)
        elif holder.type == "pair":
            if name := _plain(field(holder, "key")):
                yield self._new(place, name, "method" if kind == "function" else kind, holder, node)
        elif kind == "class" and not (place.parent and place.parent.start == _start_of(trail)):
            # A class with no name goes by its keyword, which keeps its members out of the outer scope.
            yield self._new(place, field(node, "name") or child(node, "class") or node, kind, node, node)

    def finish(self, found: list[Declaration], hosted: set[Declaration]) -> list[Declaration]:
        return without_repeats(found, hosted)

    def refine(self, site: Site, source: Source, trail: Trail) -> Site:
        level = 1 if site.role == "declaration" else trail.climb(0, _CASTS)
        holder = trail[level + 1]
        if holder.type == "export_statement" and (default := child(holder, "default")):
            return replace(site, alias=("default", default.start_byte))
        if site.role == "declaration":
            # `module.exports = function total() {}`, which goes by `exports` if it has no name.
            exported = field(holder, "left") if holder.type == "assignment_expression" else None
            is_whole = exported is not None and source[exported] == "module.exports"
            return replace(site, alias=("default", holder.start_byte)) if is_whole else site
        if site.alias and site.alias[0] == "exports":
            return replace(site, alias=("default", site.alias[1]))
        if trail.type(1) == "namespace_import":
            return replace(site, role="binding")
        # `{name}` in a pattern reads a member as well as binding it.
        if trail.type(0) == "shorthand_property_identifier_pattern" or trail.fills(0, "key"):
            top = trail.above({"object_pattern"}, 2)
            if top is not None and (trail.type(1) != "pair"):
                value = (
                    field(trail[top + 1], "value") if trail.type(top + 1) == "variable_declarator" else None
                )
                return replace(site, role="import" if _is_loaded(source, value) else "use")
        if trail.type(1) == "variable_declarator" and _is_loaded(source, field(trail[1], "value")):
            return replace(site, role="import")
        return site

    def imports(self, source: Source) -> list[Import]:
        trail = Trail(source.root)
        found = [
            Import(_relative(each[1]), each.start(1), deferred=True)
            for each in _REFERENCE.finditer(source.text)
        ]
        found += (Import(module, offset, deferred=True) for module, offset in jsdoc.specifiers(source.text))
        for match in _SPECIFIER.finditer(source.text):
            trail.seek(match.end() - 1, match.end())
            string = trail[1]
            if string.start_byte != match.end() - 1 or string.type not in self.strings:
                continue
            if child(string, "template_substitution"):
                continue
            module, offset = source[string][1:-1], match.end()
            if trail.type(2) in ("import_statement", "export_statement"):
                names, typed = _listed(source, trail[2])
                found.append(Import(module, offset, names, deferred=typed))
            elif trail.type(2) == "import_require_clause":
                found.append(Import(module, offset, (("*", source[trail[2].named_child(0)]),)))
            elif trail.type(2) == "arguments" and _LOADERS.fullmatch(
                loader := source.field(trail[3], "function")
            ):
                if _is_bundled(source, trail):
                    continue
                late = loader != "require" or trail.above({"statement_block"}, 16) is not None
                found.append(Import(module, offset, _destructured(source, trail), deferred=late))
            elif _TYPED_LOAD.search(source.text, max(0, offset - 300), offset):
                found.append(Import(module, offset, deferred=True))
            elif trail[2].is_error or trail[3].is_error:
                found.append(Import(module, offset))
        return found


class TypeScript(JavaScript):
    grammar = "tree_sitter_typescript:language_typescript"
    keywords = JavaScript.keywords | words("implements interface private protected public")
    implied_fields = False


class Tsx(TypeScript):
    grammar = "tree_sitter_typescript:language_tsx"


def _start_of(trail: Trail) -> int:
    """Return where a declaration would start whose value is the node."""
    level = trail.climb(0, _CASTS) + 1
    if trail.type(level) == "variable_declarator" and trail[level + 1].named_child_count == 1:
        level = trail.climb(level + 1, _PREFIXES)
    return trail[level].start_byte


def _exports_its_own_value(place: DeclarationContext) -> bool:
    """Return whether a top-level statement assigns to an export a value that has no other name."""
    given = field(place.node, "right")
    if given is None or place.in_body or place.trail.type(1) != "expression_statement":
        return False
    is_a_name = given.type in ("identifier", "member_expression", "assignment_expression")
    # A compiler lists its exports first, with no values.
    return not (is_a_name or _is_loaded(place.source, given) or place.source[given] == "void 0")


def _class_of_this(place: DeclarationContext) -> Declaration | None:
    """Return the class, or the constructor function, whose object `this` is at a node."""
    around, trail = place.parent, place.trail
    if around and around.kind == "function" and around.name[0].isupper():
        return around
    level = trail.above(_WITH_THEIR_OWN_THIS, len(trail.nodes))
    if level is None or not (trail.type(level) == "class_body" or trail.type(level + 1) == "class_body"):
        return None
    while around and around.kind != "class":
        around = around.parent
    return around


def _plain(name: Node | None) -> Node | None:
    """A name, without quotes if it has them. None for a computed or dotted one."""
    if name is not None and name.type == "string":
        return child(name, "string_fragment")
    return name if name is not None and name.type in JavaScript.identifiers else None


def _function(value: Node | None, also: str = "") -> Node | None:
    while value is not None and value.type in _CASTS and value.named_child_count:
        value = value.named_child(0)
    return value if value is not None and (value.type in _FUNCTIONS or value.type == also) else None


def _is_loaded(source: Source, value: Node | None) -> bool:
    """Return whether a value is a module, or a member of one."""
    if value is not None and _LOADED_IN_A_TEST.match(source.text, value.start_byte):
        return True
    if value is not None and value.type == "member_expression":
        value = field(value, "object")
    if value is not None and value.type == "await_expression":
        value = value.named_child(0)
    called = field(value, "function") if value is not None and value.type == "call_expression" else None
    return called is not None and not called.child_count and source[called] in ("require", "import")


def _is_bundled(source: Source, trail: Trail) -> bool:
    """A bundle hands each of its modules a `require` of its own, which names no files."""
    functions = (node for node in trail.nodes[:64] if node.type == "function_expression")
    return any(source.field(node, "parameters").startswith("(require") for node in functions)


def _relative(path: str) -> str:
    return path if path.startswith(".") else f"./{path}"


def _listed(source: Source, statement: Node) -> tuple[tuple[tuple[str, str], ...], bool]:
    """Return the names of an import or re-export, and whether all are for types only."""
    names: list[tuple[str, str]] = []
    typed: list[bool] = []
    for part in children(child(statement, "import_clause") or statement):
        if part.type == "identifier":
            names.append(("default", source[part]))
        elif part.type in ("namespace_import", "namespace_export"):
            names.append(("*", source[part.children[-1]]))
        for each in children(part, "import_specifier", "export_specifier"):
            names.append(
                (source.field(each, "name"), source.field(each, "alias") or source.field(each, "name"))
            )
            typed.append(child(each, "type") is not None)
    if child(statement, "*"):
        names.append(("*", "*"))
    return tuple(names), child(statement, "type") is not None or (0 < sum(typed) == len(names))


def _destructured(source: Source, trail: Trail) -> tuple[tuple[str, str], ...]:
    holder = trail[trail.climb(3, {"await_expression"}) + 1]
    target = field(holder, "name") if holder.type == "variable_declarator" else None
    if target is None or target.type != "object_pattern":
        return (("*", source[target]),) if target else ()
    return tuple(
        (source[field(each, "key") or each], source[field(each, "value") or each])
        for each in children(target, "pair_pattern", "shorthand_property_identifier_pattern")
    )

"""Rust."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.syntax import textual
from truename.syntax.dialect import DeclarationContext, Dialect, pairs, table, words
from truename.syntax.facts import Declaration, Import, Kind, Role, Site
from truename.syntax.trail import Trail, child, children, field

if TYPE_CHECKING:
    from truename.syntax.source import Source

_ITEMS: dict[str, Kind] = {
    "function_item": "function",
    "function_signature_item": "function",
    "struct_item": "struct",
    "union_item": "struct",
    "enum_item": "enum",
    "enum_variant": "enum_member",
    "field_declaration": "field",
    "trait_item": "interface",
    "impl_item": "impl",
    "type_item": "type",
    "associated_type": "type",
    "const_item": "constant",
    "static_item": "variable",
    "mod_item": "module",
    "macro_definition": "macro",
}
# Traits whose methods are reached through operators, loops, formatting and scope ends.
_OPERATOR_TRAITS = re.compile(
    r"(Add|Sub|Mul|Div|Rem|Bit(And|Or|Xor)|Sh[lr])(Assign)?|Neg|Not|(Deref|Index)(Mut)?|Drop|Partial(Eq|Ord)"
    r"|Display|Debug|(Into)?Iterator|From|TryFrom|FromStr|FromIterator|Future|Hash"
)
_STATEMENT = re.compile(
    r"\b(?:mod\s+(?:r#)?(\w+)\s*;|extern\s+crate\s+(\w+)(?:\s+as\s+(\w+))?|use\s+(?=[\w:{$]))"
)
_USE_TOKEN = re.compile(r"//.*|/\*[\s\S]*?\*/|(?:r#)?(\w+|[{},*;])|[^\s:$]")
_PATH = re.compile(r"(?<![\w:.$])[a-z_][a-z0-9_]*(?:::\w+)+")
_PATH_ATTRIBUTE = re.compile(r'\bpath\s*=\s*"([^"]+)"')
_CAPTURE = re.compile(r"(?<!\{)(?:\{\{)*\{(?:[^{}]*:[^{}]*)?\Z")
_ITEM_MACRO = re.compile(r"^([ \t]*)(?:cfg_(?!if\b)\w+|pin_project|thread_local)! ?\{(?=\r?\n)", re.MULTILINE)
_NO_FORMAT = words("include_str include_bytes env concat json stringify")


class Rust(Dialect):
    grammar = "tree_sitter_rust"
    runs_examples = re.compile(r"\s*//[/!]")
    keywords = words("""
        abstract as async await become box break const continue crate do dyn else enum extern false final fn
        for if impl in let loop macro match mod move mut override priv pub ref return self Self static struct
        super trait true try type typeof unsafe unsized use virtual where while yield""")
    identifiers = words("identifier type_identifier field_identifier shorthand_field_identifier")
    comments = words("line_comment block_comment")
    strings = words("string_literal raw_string_literal")
    raw_code = words("default union gen raw")
    members = pairs(
        field_expression="value field", scoped_identifier="path name", scoped_type_identifier="path name"
    )
    calls = table("call_expression.function macro_invocation.macro struct_expression.name attribute.0")
    wrappers = table("""
        parenthesized_expression generic_function.function generic_type.type generic_type_with_turbofish.type
        reference_type.type pointer_type.type dynamic_type.trait higher_ranked_trait_bound.type""")
    bindings = table("""
        parameter.pattern let_declaration.pattern let_condition.pattern for_expression.pattern
        closure_parameters match_pattern.0 type_parameter.name const_parameter.name""")
    patterns = table("""
        tuple_pattern tuple_struct_pattern struct_pattern field_pattern.pattern slice_pattern ref_pattern
        mut_pattern reference_pattern or_pattern captured_pattern""")
    keys = table("field_initializer.field")
    writes = table("assignment_expression.left compound_assignment_expr.left")
    aliases = pairs(
        let_declaration="pattern value",
        use_as_clause="alias path",
        extern_crate_declaration="alias name",
        type_item="name type",
        const_item="name value",
        static_item="name value",
    )
    import_statements = words("use_declaration use_list extern_crate_declaration")
    declaring = frozenset(_ITEMS)
    closures = words("closure_expression")
    values_nest = True

    def prepare(self, text: str) -> str:
        """Some macros only wrap plain items, which the grammar can read once the wrapper is gone."""
        characters = bytearray(text, "ascii")
        for found in _ITEM_MACRO.finditer(text):
            if (closing := text.find(f"\n{found[1]}}}", found.end())) >= 0:
                characters[found.start() : found.end()] = b" " * len(found[0])
                characters[closing + len(found[1]) + 1] = ord(" ")
        return characters.decode("ascii")

    def spells_name(self, word: str) -> bool:
        return word != "_" and word.removeprefix("r#").isidentifier()

    def declare(self, place: DeclarationContext) -> Iterator[Declaration]:
        node, owner = place.node, place.owner
        kind = _ITEMS[node.type]
        name = field(node, "name")
        if kind == "impl":
            name = self.last_name(field(node, "type")) or field(node, "type")
        if name is None or place.source[name] == "_":
            return
        body = child(node, "{", "(") if kind == "macro" else field(node, "body")
        tupled = body is not None and body.type == "ordered_field_declaration_list"
        found = place.new(name, kind, body=None if tupled else body)
        place.take_leading(found, "attribute_item")
        found.prototype = body is None and kind in ("function", "module")
        if kind == "impl":
            found.bases, found.owner_offset = place.bases([field(node, "trait")]), name.start_byte
        elif kind == "interface":
            found.bases = tuple(base for base in place.bases(children(field(node, "bounds"))) if base.name)
        elif owner is not None and owner.kind in ("impl", "interface"):
            found.kind = "method" if kind == "function" else kind
            found.owner_offset, found.prototype, found.abstract = (
                owner.owner_offset,
                False,
                owner.kind != "impl",
            )
            found.implicit = not found.abstract and any(
                _OPERATOR_TRAITS.fullmatch(b.name) for b in owner.bases
            )
        else:
            found.implicit = found.name == "main" and owner is None
        yield found

    def refine(self, site: Site, source: Source, trail: Trail) -> Site:
        if trail.type(1) in ("token_tree", "token_repetition"):
            site = textual.site(source.text, site.word, site.offset)
            end = site.offset + len(site.word)
            # The key of an attribute is its macro's own word.
            if source.text.startswith(" = ", end) and not site.receiver and trail.type(2) == "attribute":
                return replace(site, role="prose")
            return (
                replace(site, role="call") if source.text.startswith(("!(", "![", "!{", "::<"), end) else site
            )
        if trail.type(1) == "lifetime" or not (trail[0].is_named or trail[1].is_error):
            return replace(site, role="prose")
        # In a pattern, a capital starts a constant, a variant or a type.
        if site.role == "binding" and site.word[0].isupper():
            introduced = trail.type(1) in ("type_parameter", "const_parameter", "use_as_clause")
            return site if introduced else replace(site, role="use")
        return site

    def string_role(self, source: Source, trail: Trail, level: int, start: int, end: int) -> Role | None:
        """`{name}` and `{:name$}` in a macro's string capture a variable."""
        if trail.type(level + 1) != "token_tree" or source.field(trail[level + 2], "macro") in _NO_FORMAT:
            return None
        opened = _CAPTURE.search(source.text, max(trail[level].start_byte, start - 40), start)
        after = source.text[end : end + 1]
        return "use" if opened and after in (("}", ":") if opened[0].endswith("{") else ("$",)) else None

    def imports(self, source: Source) -> Iterator[Import]:
        """Read from the text, as the grammar leaves the imports in a macro such as `cfg_if!` unparsed."""
        trail = Trail(source.root)
        for found in _STATEMENT.finditer(source.text):
            if trail.seek(found.start(), found.start() + 1).type not in ("mod", "use", "extern"):
                continue
            if trail.above({"macro_definition"}, 32) is not None:
                continue
            scope = _modules(source, trail)
            deferred = trail.above({"function_item"}, 32) is not None
            if found[1]:
                margin = max(source.text.rfind(mark, 0, found.start()) for mark in ";{}")
                file = _PATH_ATTRIBUTE.search(source.text, margin + 1, found.start())
                yield Import(
                    found[1], found.start(1), scope=scope, declares=True, file=file[1] if file else ""
                )
            elif found[2]:
                yield Import(found[2], found.start(2), (("self", found[3] or found[2]),), scope=scope)
            else:
                for module, (offset, names) in _use_tree(source.text, found.end()).items():
                    yield Import(module, offset, tuple(names), deferred=deferred, scope=scope)

    def paths(self, source: Source) -> Iterator[Import]:
        trail = Trail(source.root)
        seen = set()
        for found in _PATH.finditer(source.text):
            node = trail.seek(found.start(), found.start() + 1)
            if node.type in ("identifier", "crate", "super", "self") and not trail.above(
                self.import_statements
            ):
                scope = _modules(source, trail)
                if (found[0], scope) not in seen:
                    seen.add((found[0], scope))
                    yield Import(found[0], found.start(), scope=scope)


def _modules(source: Source, trail: Trail) -> tuple[str, ...]:
    inline = (node for node in trail.nodes[:64] if node.type == "mod_item" and field(node, "body"))
    return tuple(source.field(node, "name") for node in inline)


def _use_tree(text: str, start: int) -> dict[str, tuple[int, list[tuple[str, str]]]]:
    """Return each module of a `use` statement, with where it is first written and the names taken from it."""
    modules: dict[str, tuple[int, list[tuple[str, str]]]] = {}
    groups: list[list[str]] = [[]]
    path: list[str] = []
    offset = start
    for found in _USE_TOKEN.finditer(text, start):
        token = found[1]
        if token is None:
            if found[0].startswith(("//", "/*")):
                continue
            break
        if token == "{":
            groups.append(groups[-1] + path)
        elif token not in ",};":
            offset = offset if path else found.start()
            path.append(token)
            continue
        elif path:
            alias = path[-1]
            whole = groups[-1] + (path[:-2] if path[-2:-1] == ["as"] else path)
            module, name = (whole[:-1], whole[-1]) if len(whole) > 1 else (whole, "self")
            if module:
                names = modules.setdefault("::".join(module), (offset, []))[1]
                names.append((name, module[-1] if alias == "self" else alias))
        path = []
        if token == "}":
            groups.pop()
        if token == ";" or not groups:
            break
    return modules

"""How JavaScript and TypeScript code reaches a symbol without spelling its name."""

from __future__ import annotations

import re

from truename import syntax
from truename.languages.javascript.statements import exports
from truename.languages.semantics.scopes import parsed
from truename.languages.semantics.symbol_moves import Export
from truename.languages.semantics.uses import DefaultUse, OutputKind, Uses
from truename.syntax import Declaration, Import, Site, readings
from truename.syntax.dialect import words
from truename.syntax.trail import child, children, field
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.text.paths import name_of

_EXPORTED = re.compile(r"(?:@[^\n]*\s*)*export\b|(?:module\.)?exports\b")
_DEFAULT = re.compile(r"\s+default\b")
_LOADER = re.compile(r"\b(?P<word>import|require)\s*\(\s*(?:/\*.*\*/\s*)?\Z")
_LOADED_VALUE = re.compile(r"""(?:[=(,\[:?|>]|\.\.\.|\breturn)\s*(?:require|await import)\(\s*["'`]\Z""")
_OFFERED = re.compile(r"""(?:\bexports\.(\w+) = require\(|\bexport \* as (\w+) from )["']\Z""")
# What follows a module's name in `import("./a").then(use)` and in `.then((a) => use(a))`.
_THEN_WHOLE = re.compile(
    r"""[^"'`]*["'`]\)\s*\.then\(\s*(?:[\w.]+\s*[,)](?!\s*=>)|\(?(\w+)\)?\s*=>[^;]{0,200}?\b\1\b(?!\s*[?.]))"""
)
_ONE_MEMBER = re.compile(r"""[^"'`]*["'`]\s*\)\)?\s*\.\w""")
# What follows a module's name where the code goes on to take a named export.
_TAKES_ANOTHER = re.compile(
    r"\s*\)\)?\s*\.(?!then\b|default\b|catch\b)\w"
    r"|\s*\)\s*\.then\(\s*(?:\(\{(?![^}]*\bdefault\b)|\(?(\w+)\)?\s*=>[^;\n]*?\b\1\.(?!default\b))"
)
# What may follow an object's name before it is indexed: the end of `(this as any)` or `(<any>this)`.
_CAST = r"(?: as [^()\n]*\)|(?<=>this)\)|!)?"
_MODULE = re.compile(r"^\s*(?:import|export)\b|\brequire\(|\bexports\b", re.MULTILINE)
_NO_CLASSIC_SCRIPT = re.compile(
    r"^\s*(?:import|export)\s|^(?:(?:const|let|var) .*= )?(?:require\(|(?:module\.)?exports\b)", re.MULTILINE
)
_IMPLEMENTS = re.compile(r"\simplements\s")
_PICKED = re.compile(
    r"""\b(?:Pick|Omit)<\s*([\w$.]+)(?:<[^<>]*>)?,[\s|]*(?:["'][\w$-]+["']\s*\|\s*)*["']\Z"""
)
# Decorators that only put a value in a field, watch it, or offer it to the project's own templates.
_WIRING = re.compile(
    r"(?i)inject|observable|computed|action|child|^(?:query\w*|state|tracked|service|input|output)$"
)
_OWN_NAME = re.compile(r"\b(?:name|alias|attribute): ")
# The options of a component whose keys are the names of its other members.
_TABLES_OF_MEMBERS = words("watch validations watchers")
_PROPERTIES = re.compile(r"\(\s*\{([^)]*)")
_NAMESPACES = re.compile(r"""["'`](?:\w+/)*(\w+)/\Z""")
_BUNDLED = re.compile(
    r"\bfunction __(?:webpack|nccwpck)_require__\(|^var __(?:commonJS|toESM) = ", re.MULTILINE
)
_COMPILED = re.compile(
    r"""^(?://# sourceMappingURL=|Object\.defineProperty\(exports, ["']__esModule)""", re.MULTILINE
)
_OUTPUT_KIND = CacheKey[OutputKind]()
_LISTED = CacheKey[list[tuple[range, Export]]]()
_TOOL_CONFIG = re.compile(r"(\w+)\.config\.\w+")
# What shows that the keys of a lookup are in the code: a type, a symbol, a constant or listed strings.
_SPELLED_KEYS = re.compile(r"""\bkeyof\b|\bSymbol\b|\[(?:[A-Z]|k[A-Z])|(?:\[|[:|?] )["']\w+["']""")

_OF_ITERATORS = words("next return throw")
_ITERATES_ITSELF = re.compile(r"\[Symbol\.(?:asyncI|i)terator\]\(\)[^{]*\{\s*return this;?\s*\}")
# What the platform calls on a listener, and on a stream whose class gets its base from `util.inherits`.
_LIBRARY_METHODS = words("handleEvent _read _write _writev _transform _flush _final")


class JavaScriptUses(Uses):
    plain_modules = re.compile(r"/(?:lib\.es[\w.]*|@types/node/events)\.d\.ts$")
    lookup = re.compile(
        r"\b(?:Reflect|globalThis|eval|spyOn|stub|hasOwn\w*|defineProperty|[mM]ock\w*|constructor\.name)\b|\]\s*\("
    )
    # `holder[key]` counts if the key is built from parts or the result is called, and `this[key]` always.
    computed_lookup = re.compile(
        rf"(?P<holder>(?P<own>\bthis)|[\w$.]+){_CAST}(?:\?\.)?"
        r"""\[(?:[`"']\w*(?:\$\{|[`"']\s*\+)"""
        r"""|[a-zA-Z_$](?:(?:[^\[\]\n]|\[\w+\])*\]\s*(?:\?\.)?\(|(?(own)|(?!))))"""
        rf"|\b(?:globalThis|exports){_CAST}\[[a-zA-Z_$]|\bReflect\.(?!apply|construct)|\beval\("
    )
    package_entry = r'"(?:main|module|types|exports|import|require|default|\.[^"]*)": ?"[^"]*\bSTEM\.'
    own_scope = re.compile(r"\bexports\[")
    unimported_module = re.compile(rf"\b(?:globalThis|global|window|self|exports){_CAST}(?:\?\.)?\[")
    member_lookups = words("spyOn stub spy replaceProperty method getter setter")
    inert_modules = re.compile(
        r"/@types/node/(?:events|stream|child_process|process|console|fs|path|os|net|readline)\b|/lib\.dom\.d\.ts$"
    )
    listing_words = words("readdir readdirSync glob globSync")
    computed_import = re.compile(
        r"""\b(?:require|import)\(\s*(?:[\w`]|["'][^"']*["']\s*\+)|\bimport\.meta\.glob\w*[<(]"""
    )
    private_lookup = re.compile(r"""\.__(?:get|set|with|Rewire)__\(\s*["'`]\Z""")
    has_variant_files = True
    names_arguments = False
    keys_are_members = True
    runs_in_pages = True
    builtin_objects = words("console Math JSON Object Array Number Promise Date document location history")
    global_objects = words("globalThis global console process Math Date JSON")
    library_methods = words("then next return throw handleEvent")

    def loads_a_value(self, document: Document, offset: int) -> bool:
        text = document.text
        is_operand = _LOADED_VALUE.search(text, max(0, offset - 80), offset)
        return bool(_THEN_WHOLE.match(text, offset) or (is_operand and not _ONE_MEMBER.match(text, offset)))

    def offered_as(self, document: Document, offset: int) -> str:
        found = _OFFERED.search(document.text, max(0, offset - 120), offset)
        return found[1] or found[2] if found and not _ONE_MEMBER.match(document.text, offset) else ""

    def is_library_method(self, document: Document, declaration: Declaration) -> bool:
        return declaration.name in _LIBRARY_METHODS

    def is_public(self, document: Document, declaration: Declaration) -> bool:
        text = document.text
        if declaration.parent or declaration.scope:
            head = text[declaration.signature[0] : declaration.offset]
            return not (declaration.name.startswith("#") or "private" in head.split())
        if declaration.local:
            return False
        # The declarations of a classic script are global.
        if _EXPORTED.match(text, declaration.start) or not _MODULE.search(text):
            return True
        listed = r"\bexport\s*\{[^}]*|\bexport default |\bexports\b[\w.]*\s*=\s*(?:\{[^}]*)?"
        return bool(re.search(rf"(?:{listed})\b{re.escape(declaration.name)}\b", text))

    def public_names(self, document: Document, declaration: Declaration) -> set[str]:
        names = {entry.public for _, entry in _listed(document) if entry.local == declaration.name}
        if own := _EXPORTED.match(document.text, declaration.start):
            names.add("default" if _DEFAULT.match(document.text, own.end()) else declaration.name)
        return names or {declaration.name}

    def only_exports(self, document: Document, site: Site) -> bool:
        return super().only_exports(document, site) or any(
            site.offset in statement and site.word in (entry.local, entry.public)
            for statement, entry in _listed(document)
        )

    def is_global_in_pages(self, document: Document, declaration: Declaration) -> bool:
        is_top_level = not (declaration.local or declaration.parent or declaration.scope)
        return is_top_level and not (document.kind.host or _NO_CLASSIC_SCRIPT.search(document.text))

    def implemented(self, document: Document, kind: Declaration) -> set[str]:
        clause = _IMPLEMENTS.search(document.text, kind.offset, kind.signature[1])
        return {base.name for base in kind.bases if clause and base.offset > clause.start()}

    def is_never_a_member(self, document: Document, declaration: Declaration) -> bool:
        return not (_is_stored(document, declaration) or self.is_public(document, declaration))

    def is_known_only_to_its_file(self, document: Document, declaration: Declaration) -> bool:
        is_exported = self.is_public(document, declaration)
        is_default = is_exported and self.public_names(document, declaration) == {"default"}
        return (is_default or not is_exported) and not _is_stored(document, declaration)

    def is_inert(self, path: str, function: str) -> bool:
        if function == "captureStackTrace":
            return True
        # What a form or a storage is given comes back as the keys of an object.
        return super().is_inert(path, function) and not function.startswith(("set", "append", "post"))

    def name_readers(self, document: Document, declaration: Declaration) -> str:
        owner = declaration.parent
        if (
            declaration.name in _OF_ITERATORS
            and owner
            and _ITERATES_ITSELF.search(document.text, owner.start, owner.end)
        ):
            return "is called by every loop over such an object"
        marks = [mark for mark in self.marks(declaration) if not _WIRING.search(mark)]
        is_named = _OWN_NAME.search(document.text, declaration.start, declaration.offset)
        is_recorded = marks and declaration.kind == "field" and not is_named
        return f"is marked @{marks[0]}, which records it under its name" if is_recorded else ""

    def output_kind(self, document: Document) -> OutputKind:
        def read() -> OutputKind:
            if _BUNDLED.search(document.text):
                return "bundle"
            return "module" if _COMPILED.search(document.text) else ""

        return document.cache.compute(_OUTPUT_KIND, read)

    def test_prefix(self, path: str, declaration: Declaration) -> str:
        return ""

    def takes_any_name(self, document: Document, lookup: re.Match[str], function: Declaration) -> bool:
        is_spelled = _SPELLED_KEYS.search(document.text, function.start, lookup.end())
        return lookup[0].endswith("(") and not is_spelled

    def tool_of_config(self, document: Document) -> str:
        tool = _TOOL_CONFIG.fullmatch(name_of(document.path))
        is_apart = tool and not any(
            one.module.startswith((".", "@/", "~")) for one in syntax.imports(document)
        )
        return tool[1] if tool and is_apart else ""

    def keys_beside(self, document: Document, key: Site) -> frozenset[str] | None:
        trail = readings.trail_at(document, key.offset)
        level = trail.above({"object", "object_type"}, 2)
        if level is None:
            return None
        names = (field(one, "key") or field(one, "name") or one for one in children(trail[level]))
        return frozenset(
            document.text[n.start_byte : n.end_byte].strip("\"'") for n in names if n.type != "spread_element"
        )

    def names_a_member(self, document: Document, key: Site) -> bool:
        trail = readings.trail_at(document, key.offset)
        if trail.type(2) != "object":
            return False
        # A class lists its members in a static table, or hands a table over along with `this`.
        if trail.type(3) == "arguments":
            return any(argument.type == "this" for argument in children(trail[3]))
        member = trail[5] if trail.type(3) == "return_statement" else trail[3]
        if member.parent and member.parent.type == "class_body":
            return child(member, "static") is not None
        table = field(trail[3], "key") if trail.type(3) == "pair" else None
        return table is not None and document.text[table.start_byte : table.end_byte] in _TABLES_OF_MEMBERS

    def takes_property(self, document: Document, component: Declaration, name: str) -> bool:
        pattern = _PROPERTIES.search(document.text, component.offset, component.end)
        is_taken = pattern and re.search(rf"\b{re.escape(name)}\b", pattern[1])
        return component.name[0].isupper() and document.path.endswith("x") and bool(is_taken)

    def is_on_a_component(self, document: Document, site: Site) -> bool:
        trail = readings.trail_at(document, site.offset)
        tag = field(trail[2], "name") if trail.type(1) == "jsx_attribute" else None
        return tag is not None and not document.text[tag.start_byte : tag.end_byte].islower()

    def is_plain_tag(self, document: Document, site: Site) -> bool:
        trail = readings.trail_at(document, site.offset)
        is_tag = trail.type(1) in ("jsx_opening_element", "jsx_self_closing_element", "jsx_closing_element")
        return is_tag and child(trail[1], "jsx_expression") is None

    def namespace_of(self, document: Document, string: Site) -> str:
        before = _NAMESPACES.search(document.text, max(0, string.offset - 80), string.offset)
        if not (before and document.text.startswith(before[0][0], string.offset + len(string.word))):
            return ""
        path = before[0][1:] + string.word
        return "" if any(one.module == path for one in syntax.imports(document)) else before[1]

    def type_of_key(self, document: Document, offset: int) -> str:
        found = _PICKED.search(document.text, max(0, offset - 300), offset)
        return found[1] if found else ""

    def is_default_export(self, site: Site, *, declares: bool) -> bool:
        # A function or a class that has no name of its own is declared as `default`.
        return site.alias[0] == "default" if site.alias else site.word == "default" and declares

    def default_names(self, document: Document) -> tuple[str, ...]:
        # Under CommonJS, the module itself is the export.
        return ("default", "*") if "module.exports" in document.text else ("default",)

    def use_of_default(self, document: Document, statement: Import, *, whole: bool) -> DefaultUse:
        if statement.names:
            return "export" if ("default", "default") in statement.names else ""
        before = document.text[max(0, statement.offset - 200) : statement.offset - 1].rpartition("\n")[2]
        after = document.text[statement.offset + len(statement.module) + 1 :][:200]
        loader = _LOADER.search(before)
        if loader is None or _TAKES_ANOTHER.match(after) or not (whole or loader["word"] == "import"):
            return ""
        if re.search(r"\bmodule\.exports\s*=\s*\Z", before[: loader.start()]):
            return "export"
        if re.match(r"\s*\)\(", after):
            return "call"
        return (
            "value"
            if before[: loader.start()].strip() not in ("", "await", "void") or ".then" in after[:20]
            else ""
        )


def _is_stored(document: Document, declaration: Declaration) -> bool:
    """Return whether an object, such as a component, may get a declaration as a member of the same name."""
    name = re.escape(declaration.name)
    storing = rf"""\b{name}["'\]\s]*[:=]\s*{name}\b|[{{,]\s*{name}\s*(?=[,}}])"""
    # The pattern that declares it looks like a literal that holds it.
    others = (
        one
        for one in re.finditer(storing, document.text)
        if not one.start() <= declaration.offset < one.end()
    )
    return bool(document.kind.host) or any(others)


def _listed(document: Document) -> list[tuple[range, Export]]:
    """Return the entries of the statements that only export, each with its statement's offsets.

    A component has none that count, as its file is its export.
    """

    def read() -> list[tuple[range, Export]]:
        listings = exports.listings(parsed(document))
        return [
            (range(*one.statement.byte_range), entry) for one in listings for entry in one.entries if entry
        ]

    return [] if document.kind.host else document.cache.compute(_LISTED, read)

"""Moving the top-level declarations of JavaScript and TypeScript."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from truename import syntax
from truename.languages.javascript.imports import JavaScript, names_output
from truename.languages.javascript.packaging import COMMONJS_EXPORT, ES_MODULE
from truename.languages.javascript.readers import jsdoc
from truename.languages.javascript.readers.directives import DIRECTIVE, runs_on
from truename.languages.javascript.statements import exports as export_lists
from truename.languages.javascript.statements.imports import REQUIRE
from truename.languages.resolver import Resolver
from truename.languages.semantics.import_edits import ImportEdits
from truename.languages.semantics.import_statements import Binding
from truename.languages.semantics.scopes import Scopes, parsed
from truename.languages.semantics.symbol_moves import (
    CommentTypes,
    Export,
    MemberUse,
    ModuleText,
    Origin,
    SymbolMoves,
    Unit,
    member_use,
    unit_for,
)
from truename.syntax import Import
from truename.syntax.source import Source
from truename.syntax.trail import Trail, child, children, field
from truename.text.document import Document
from truename.text.paths import folder_of, join, name_of
from truename.text.relative import relative_path
from truename.text.splice import Edit, splice

if TYPE_CHECKING:
    from tree_sitter import Node

_STYLE_SHEET = re.compile(r"\.(?:s?css|sass|less|styl)$")
_MARKUP = re.compile(r"/>|</|\bclass(?:Name|List)\b")
_CODE = re.compile(r"\.[cm]?[jt]sx?$")
_FILES_CONSULTED = 8
_IS_THE_PROGRAM = re.compile(
    r"require\.main\b|module\.parent\b|import\.meta\.main\b|argv\[1\](?=.*import\.meta)"
)
_ONE_VALUE = re.compile(r"^module\.exports\s*=\s*[\w$]+;?\s*$", re.MULTILINE)
_OWN_EXPORT = re.compile(r"(?:module\.)?exports\.([\w$]+)\s*=")
_VAR = re.compile(r"[\s({;]var ([\w$]+)")
_OWNED = re.compile(r"([\w$]+)(?:\.[\w$]+)+\s*=[^=]")
_MOCK = re.compile(r"\b(?:jest|vi|vitest)\s*\.\s*\w*(?:[mM]ock|Actual)\w*\s*(?:<[^()]*>)?\(\s*[\"'`]\Z")
_TAKEN = re.compile(r"[\"'`]\s*\)\)?\.(?:then\(\s*\(?\s*(?:\{([^}]*)\}|([\w$]+)\)?\s*=>([^\n]*))|([\w$]+))")


class JavaScriptSymbolMoves(SymbolMoves):
    supported = True
    live_bindings = True
    export_objects = ("module", "exports")
    set_up = re.compile(r"(?i)env\b|chdir|\.setup\(|\.configure\(")
    pure_call = re.compile(r"(?:(?:Weak)?(?:Map|Set)|RegExp|Symbol(?:\.for)?|Object\.\w+|Array\.from)\(")
    reflection = re.compile(r"(?<![\w$.])(?:module\.)?exports(?:\[|\.[\w$]+\b(?!\s*=[^=]))|\beval\(")

    def read(self, document: Document) -> Iterator[Unit]:
        source = parsed(document)
        others = {each.start for each in ImportEdits.of(document.kind).statements(document)}
        others |= {each.statement.start_byte for each in export_lists.listings(source) if all(each.entries)}
        declared = syntax.outline(document)
        for node in children(source.root):
            skipped = node.type in ("hash_bang_line", "empty_statement") or DIRECTIVE.fullmatch(
                source[node][:20]
            )
            if node.start_byte not in others and not skipped:
                inside = (
                    each
                    for each in declared
                    if node.start_byte <= each.offset < node.end_byte and not each.scope
                )
                yield _unit(document, source, node, list(inside))

    def bound_names(self, document: Document) -> set[str]:
        """Also return each `var` that a block at the top level declares."""
        blocks = (unit for unit in self.units(document) if not unit.names)
        found = (one for unit in blocks for one in _VAR.finditer(document.text, unit.head, unit.end))
        scopes = Scopes.of(document.kind)
        hoisted = {one[1] for one in found if not scopes.is_hidden(document, one[1], one.start(1))}
        return super().bound_names(document) | hoisted

    def tidied(self, before: Document, text: str) -> str:
        """Keep a module one. Without any import or export it would be a script, which cannot be imported."""
        if not ES_MODULE.search(before.text) or ES_MODULE.search(text):
            return text
        style = ImportEdits.of(before.kind).style(before)
        return f"{text.rstrip()}{style.newline * 2}export {{}}{style.terminator}{style.newline}".lstrip()

    def header(self, resolver: Resolver, path: str, like: Document) -> str:
        directive = DIRECTIVE.search(like.text)
        return directive[0] + like.newline if directive else ""

    def hazards(
        self, source: Document, units: Sequence[Unit], target: Document, paths: Collection[str]
    ) -> Iterator[str]:
        old, new = runs_on(source), runs_on(target)
        if old != new and not all(unit.is_type for unit in units):
            yield f'Only one of {source.path} and {target.path} says "use {old or new}".'
        stub = re.sub(r"\.([cm]?)js$", r".d.\1ts", source.path)
        if stub != source.path and stub in paths:
            yield f"{stub} declares the module's types, and is not changed."
        moved = "".join(source.text[unit.start : unit.end] for unit in units)
        if syntax.has_errors(target.with_text(moved)) and not syntax.has_errors(source.with_text(moved)):
            yield f"The code has types or JSX that a file such as {name_of(target.path)} cannot hold."
        if test := _IS_THE_PROGRAM.search(moved):
            yield f"The code asks by {test[0]} whether it is the program, which {target.path} would not be."
        is_elsewhere = folder_of(source.path) != folder_of(target.path)
        if is_elsewhere and "createRequire(" in source.text and re.search(r"""\brequire\(["']\.""", moved):
            yield f"The `require` of {source.path} finds files from its own folder."
        style = ImportEdits.of(source.kind).style(source)
        if not style.form and not ES_MODULE.search(source.text):
            yield f"{source.path} is a script and no module, so its names are global."

    def origin(self, resolver: Resolver, path: str, binding: Binding) -> Origin | None:
        """The default export of a CommonJS module is its one value, or else the module itself."""
        found = super().origin(resolver, path, binding)
        text = (
            resolver.project.text(found.path)
            if found and binding.local and binding.name in ("", "default")
            else ""
        )
        if found and COMMONJS_EXPORT.search(text) and not ES_MODULE.search(text):
            return Origin(
                found.path, "default" if _ONE_VALUE.search(text) and not _OWN_EXPORT.search(text) else ""
            )
        return found

    def specifier(self, resolver: Resolver, importer: str, target: str, like: tuple[Document, str]) -> str:
        assert isinstance(resolver, JavaScript)
        model, module = like
        return resolver.specifier(
            importer, target, module or _usual_specifier(resolver, importer, target, model)
        )

    def respecified(self, resolver: Resolver, document: Document, module: str, path: str) -> str:
        assert isinstance(resolver, JavaScript)
        targets = resolver.resolve(document.path, Import(module, 0))
        is_relative = module.partition("/")[0] in (".", "..")
        # The resolver also leads from a build's output to its source, so a wrong path may seem to resolve.
        meant = join(folder_of(document.path), module)
        if is_relative and meant == join(folder_of(path), module):
            return module
        if is_relative and (not targets or names_output(module, targets[-1])):
            return relative_path(folder_of(path), meant, dotted=True)
        if not targets or (not is_relative and resolver.resolve(path, Import(module, 0)) == targets):
            return module
        return resolver.specifier(path, targets[-1], module)

    def module_binding(self, resolver: Resolver, document: Document, like: Binding, target: str) -> Binding:
        stem = name_of(target).partition(".")[0]
        first, *rest = re.findall(
            r"[A-Za-z0-9]+", name_of(folder_of(target)) if stem == "index" else stem
        ) or ["moved"]
        name = (first.title() if like.local[0].isupper() else first) + "".join(each.title() for each in rest)
        return replace(
            like, module=self.specifier(resolver, document.path, target, (document, like.module)), local=name
        )

    def member_uses(
        self, resolver: Resolver, document: Document, binding: Binding, path: str
    ) -> Iterator[MemberUse]:
        origin = self.origin(resolver, document.path, binding)
        if origin and origin.path == path and not origin.name and binding.local:
            for use in ImportEdits.of(document.kind).uses(document, binding):
                yield member_use(document, use.offset, use.end)

    def implied_imports(self, document: Document, units: Sequence[Unit]) -> Iterator[Binding]:
        """Yield `React` for JSX, style sheets for markup, and other imports for their effect."""
        editor = ImportEdits.of(document.kind)
        code = "".join(document.text[unit.start : unit.end] for unit in units if not unit.is_type)
        for each in editor.bindings(document):
            if each.root == "React":
                needed = any(unit.holds(use.offset) for use in editor.uses(document, each) for unit in units)
            else:
                wanted = _MARKUP.search(code) if _STYLE_SHEET.search(each.module) else code
                needed = bool(wanted) and not (each.local or each.name or each.reexport)
            if needed:
                yield each

    def prefers_type_import(self, document: Document, is_type: bool) -> bool:
        # A decorator may read the types of what it decorates.
        marked = any(each.types_only for each in ImportEdits.of(document.kind).bindings(document))
        return is_type or (marked and not re.search(r"(?m)^\s*@\w", document.text))

    def exports(self, document: Document) -> list[Export]:
        return [
            entry for listing in export_lists.listings(parsed(document)) for entry in listing.entries if entry
        ]

    def without_exports(self, document: Document, names: Collection[str]) -> str:
        return export_lists.without(document, names)

    def with_exports(self, document: Document, exports: Sequence[Export], like: Document) -> str:
        style = ImportEdits.of(document.kind).style(document, like=like)
        for export in exports:
            units = [unit for unit in self.units(document) if export.local in unit.names]
            listed, own = self.exports(document), any(export in unit.exports for unit in units)
            if own and export in listed:
                # The file passed the name on, and now has a declaration that exports itself.
                document = document.with_text(self.without_exports(document, [export.local]))
                for other in (each for each in listed if each.local == export.local and each != export):
                    document = document.with_text(export_lists.extended(document, other, style))
            if own or export in listed:
                continue
            inline = any(unit.public for unit in self.units(document)) or not self.exports(document)
            plain = export.local == export.public and units and not any(unit.public for unit in units)
            if style.form or not plain or not (inline or units[0].is_type):
                text = export_lists.extended(document, export, style)
            else:
                heads = (_after_decorators(document, unit) for unit in units)
                text = splice(document.text, [Edit(head, head, "export ") for head in heads])
            document = document.with_text(text)
        return document.text

    def as_named_export(self, text: str) -> str:
        return re.sub(r"(?m)^export default ", "export ", text, count=1)

    def forwarded(self, document: Document, binding: Binding, public: str) -> Binding | None:
        commonjs = ImportEdits.of(document.kind).style(document).form
        return None if commonjs else replace(binding, local=public, reexport=True)

    def module_texts(self, resolver: Resolver, document: Document, path: str) -> Iterator[ModuleText]:
        stated = {each.module_span[0] for each in ImportEdits.of(document.kind).statements(document)}
        for found in syntax.imports(document):
            if found.offset in stated or path not in (resolver.resolve(document.path, found) or ()):
                continue
            end = found.offset + len(found.module)
            if _MOCK.search(document.text, max(found.offset - 120, 0), found.offset):
                yield ModuleText(found.offset, end, _mocked_names(document, found.offset), is_mock=True)
            elif tagged := [one.name for one in jsdoc.imported(document.text) if one.offset == found.offset]:
                yield ModuleText(found.offset, end, tagged if all(tagged) else None)
            elif taken := _TAKEN.match(document.text, end):
                members = re.findall(rf"\b{re.escape(taken[2])}\.([\w$]+)", taken[3]) if taken[2] else None
                names = re.findall(r"(?:^|,)\s*([\w$]+)", taken[1] or taken[4] or "") or members or None
                yield ModuleText(found.offset, end, names)
            else:
                yield ModuleText(found.offset, end, None)

    def comment_types(self, document: Document) -> CommentTypes:
        text = document.text
        if not document.kind.dialect.endswith(":JavaScript"):
            return CommentTypes()
        return CommentTypes(jsdoc.used(text), jsdoc.declared(text), [*jsdoc.imported(text)])

    def with_comment_imports(self, document: Document, bindings: Sequence[Binding], like: Document) -> str:
        editor, text = ImportEdits.of(document.kind), document.text
        quote, as_a_tag = editor.style(like).quote, "@import " in like.text
        lines = "".join(
            jsdoc.import_comment(one, quote, as_a_tag=as_a_tag) + document.newline for one in bindings
        )
        start = min((unit.start for unit in self.units(document)), default=len(text))
        return splice(text, [Edit(start, start, lines + document.newline)])

    def is_mock(self, document: Document, offset: int) -> bool:
        return bool(
            re.search(r"\b(?:spyOn|stub|spy|method)\(\s*\Z", document.text[max(offset - 40, 0) : offset])
        )

    def fails_in_cycle(self, importer: Document, found: Import, loading: Document, reached: int) -> bool:
        editor, scopes = ImportEdits.of(importer.kind), Scopes.of(importer.kind)
        statement = next(
            (each for each in editor.statements(importer) if each.module_span[0] == found.offset), None
        )
        if statement is None or statement.bindings[0].form == REQUIRE:
            # What a CommonJS module has not exported yet is missing for good.
            return True
        passed_on = [each for each in editor.bindings(loading) if each.reexport and each.offset < reached]
        declared = self.bound_names(loading) | {"default"}
        for binding in statement.bindings:
            if binding.name not in declared and any(
                each.name == "*" or each.local == binding.name for each in passed_on
            ):
                continue
            uses = [use for use in editor.uses(importer, binding) if not use.types_only and not use.export]
            # A function that is called while the file loads uses its names at once, too.
            holders = [
                name
                for unit in self.units(importer)
                if any(unit.holds(use.offset) for use in uses)
                for name in unit.names
            ]
            calls = (
                use for use in scopes.references(importer, holders) if importer.text.startswith("(", use.end)
            )
            if any(use.at_load for use in (*uses, *calls)):
                return True
        return False


def _usual_specifier(resolver: JavaScript, importer: str, target: str, model: Document) -> str:
    """Return a specifier by which a file, or one beside the importer, names code as near as the target."""
    folder = folder_of(importer)
    beside = sorted(path for path in resolver.paths if folder_of(path) == folder and _CODE.search(path))
    fitting = []
    for path in (model.path, *beside[:_FILES_CONSULTED]):
        for found in resolver.project.imports(path):
            file = next(iter(resolver.resolve(path, found) or ()), "")
            if _CODE.search(file) and resolver.package_of(file) == resolver.package_of(target):
                fitting.append(((folder_of(file) == folder) != (folder_of(target) == folder), found.module))
    plain = "./a.js" if resolver.needs_extensions(importer) else "./a"
    return min(fitting, key=lambda each: each[0], default=(True, plain))[1]


def _unit(document: Document, source: Source, node: Node, declared: list[syntax.Declaration]) -> Unit:
    text = source[node]
    if own := _OWN_EXPORT.match(text):
        return replace(unit_for(document, node, [own[1]]), public=own[1], is_variable=True)
    declares = node.type != "expression_statement" or child(node, "internal_module")
    names = (
        list(dict.fromkeys(each.name for each in declared))
        if declares and not node.type.endswith(("if_statement", "try_statement"))
        else []
    )
    if not names and node.type in ("lexical_declaration", "variable_declaration"):
        names = re.findall(r"[\w$]+(?!\s*:)", source.field(children(node)[0], "name"))
    default = node.type == "export_statement" and child(node, "default") is not None
    names = names or (["default"] if default else [])
    owner = _OWNED.match(text) if not names else None
    return replace(
        unit_for(document, node, names),
        owner=owner[1] if owner and owner[1] != "module" else "",
        is_type=bool(declared) and all(each.kind in ("interface", "type") for each in declared),
        is_variable=any(each.kind in ("variable", "constant") for each in declared),
        public="default" if default else names[0] if names and node.type == "export_statement" else "",
        closes_file=text.startswith(("module.exports", "if (require.main")),
        registrars=tuple(mark for each in declared for mark in each.decorators if mark == "customElement"),
    )


def _after_decorators(document: Document, unit: Unit) -> int:
    heads = (
        each.signature[0] for each in syntax.outline(document) if each.decorators and unit.holds(each.offset)
    )
    return next(heads, unit.head)


def _mocked_names(document: Document, offset: int) -> list[str] | None:
    """Return the keys of the object that a mock's factory gives, or None if it has no such factory."""
    source = parsed(document)
    trail = Trail(source.root)
    trail.seek(offset, offset + 1)
    arguments = children(trail[trail.above({"arguments"}) or 0])
    body = field(arguments[1], "body") if len(arguments) > 1 else None
    body = child(body, "return_statement") or body
    entries = children(child(body, "object"))
    keys = [
        source[field(each, "key") or field(each, "name") or each]
        for each in entries
        if each.type != "spread_element"
    ]
    return [key for key in keys if key != "__esModule"] or None

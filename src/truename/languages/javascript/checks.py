"""Checks of JavaScript and TypeScript."""

from __future__ import annotations

import re

from truename import syntax
from truename.languages.javascript.readers.markup import closing_brace
from truename.languages.semantics.checks import Checks, after_parameters
from truename.syntax import Declaration, Site
from truename.text.document import Document
from truename.text.splice import Edit

_UNTYPED_FILES = (".js", ".jsx", ".mjs", ".cjs")
_DECLARATION_FILES = (".d.ts", ".d.mts", ".d.cts")
_VARIABLE_TYPE = re.compile(r"\s*:((?:=>|[^=])+)=(?!>)")
_TYPED_SCRIPT = re.compile(r"""<script\b[^>]*\blang=["']?t""")
_IN_A_MODULE = re.compile(r"^(?:import|export)\b", re.MULTILINE)
_AUGMENTATION = re.compile(r"""\bdeclare\s+(?:global|module\s+["'][^"']+["'])\s*\{""")
_SHORTENED = re.compile(r"\.\.\.(?![\w$\[{])")


class JavaScriptChecks(Checks):
    fault = ";(0).truenameFault();"
    # In a JavaScript file every parameter is optional to the checker, so its calls stay silent, as they do
    # when they lack an argument.
    parameter = "truename{}"
    directive = re.compile(r"(?m)^\s*//\s*@ts-(?:no)?check\b")
    comment = re.compile(r"//|/\*|\*(?:[ /]|$)")
    harmless_modifiers = ("export", "public", "override")
    awaits_any_value = True
    types_strings = True
    top_types = ("any", "unknown")
    type_synonyms = (
        (r"\bArray ?< ?([\w.]+) ?>", r"\1[]"),
        (r"\bReadonlyArray ?< ?([\w.]+) ?>", r"readonly \1[]"),
    )
    erases_types = True
    imports_list_names = True
    passes_names_on = False

    def fault_in(self, document: Document, code: str) -> Edit | None:
        if document.path.endswith(_DECLARATION_FILES):
            code = "declare const truenameFault: TruenameMissing;"
        return super().fault_in(document, code)

    def is_opted_out(self, document: Document) -> bool:
        if document.kind.host and not _TYPED_SCRIPT.search(document.text):
            return True
        return document.path.endswith(_UNTYPED_FILES + _DECLARATION_FILES) or super().is_opted_out(document)

    def declared_type(self, document: Document, declaration: Declaration) -> str | None:
        after_name = declaration.offset + len(declaration.name)
        found = _VARIABLE_TYPE.match(syntax.code_text(document, after_name, declaration.signature[1]))
        return found[1] if found else None

    def infers_result(self, document: Document, declaration: Declaration) -> bool:
        if declaration.kind == "constructor" or self.declared_type(document, declaration):
            return False
        return not (after_parameters(document, declaration) or "").lstrip().startswith(":")

    def shows_whole_type(self, hover: str) -> bool:
        return not _SHORTENED.search(hover)

    def gives_type(self, document: Document, site: Site) -> bool:
        return document.path.endswith(_UNTYPED_FILES)

    def is_seen_without_import(self, imported: bool) -> bool:
        # What a script declares is global.
        return not imported

    def augmentations(self, document: Document) -> list[tuple[int, int]]:
        text = document.text
        if document.path.endswith(_DECLARATION_FILES) and not _IN_A_MODULE.search(text):
            return [(0, len(text))]
        blocks = (
            (one.start(), closing_brace(text, one.end() - 1, len(text)))
            for one in _AUGMENTATION.finditer(text)
        )
        return [(start, end if end >= 0 else len(text)) for start, end in blocks]

    def offers_modules(self, path: str) -> bool:
        return False

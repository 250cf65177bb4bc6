"""How Go code reaches a symbol without spelling its name."""

from __future__ import annotations

import re
from itertools import product

from truename.languages.go.formats import COLUMN_TAG, NAMING_TAG, tags_of
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.text.document import Document

_MAPPED = re.compile(r'\b[gx]orm(?::"|\.Model\b)')
_LIBRARY_METHOD = re.compile(
    r"(?:String|GoString|Error|TableName)\(\) string|Unwrap\(\) (?:\[\])?error"
    r"|(?:Is|As)\(\w* ?(?:error|any|interface)"
    r"|Format\(\w* ?fmt\.State|(?:Marshal|Unmarshal)[A-Z]\w*\(|Scan\(\w* ?(?:any|interface)"
    r"|(?:Log)?Value\(\) \(?(?:driver|slog)\.|(?:Timeout|Temporary|IsBoolFlag|IsZero)\(\) bool"
    r"|(?:CloseWrite|FlushError)\(\) error|Unwrap\(\) http\.ResponseWriter"
    r"|WriteTo\(\w* ?io\.Writer|ReadFrom\(\w* ?io\.Reader"
)
_EXPORTING = re.compile(r"^//(?:export|go:wasmexport|go:linkname) ", re.MULTILINE)
_TEST = re.compile(r"Test|Benchmark|Fuzz|Example")


class GoUses(Uses):
    foreign_receivers = ("C",)
    resolves_every_name = True
    open_methods = True
    asserted_method = r"(?:(?:[(,=]|\bcase|\b[a-z_]\w*) ?)interface ?\{[^{}]*\bNAME\("
    method_servers = tuple(product(("Register", "RegisterName", "RegisterService"), [r"rpc\d?(?:@[^/]*)?/"]))
    interface_test = (
        r"\.\((?:\w+\.)?NAME\)|\bcase (?:[\w.*]+, )*(?:\w+\.)?NAME[,:]"
        r"|\bvar \w+ (?:\w+\.)?NAME\b(?s:.{0,200}?)\.As\(|\bAsType\[(?:\w+\.)?NAME\]"
    )
    lookup = re.compile(r"\b(?:Method|Field)ByName\(|\.Lookup\(")
    computed_lookup = re.compile(r"""\b(?:Method|Field)ByName\((?!"\w+"\))""")
    lookup_words = ("MethodByName", "FieldByName")
    spreading_words = ("Marshal", "MarshalIndent", "Unmarshal", "Decode", "Encode", "JSON", "BindJSON")
    plain_modules = re.compile(r"/src/(?:builtin|slices|maps|sort|sync|context|container|unsafe)/")
    inert_modules = re.compile(r"/src/(?:fmt|log|os|io|path|flag|strings|errors|regexp|testing|net/http)/")
    names_methods = False
    modules_are_values = False
    names_arguments = False

    def is_public(self, document: Document, declaration: Declaration) -> bool:
        return declaration.name[0].isupper()

    def is_closed_to_other_languages(self, document: Document, declaration: Declaration) -> bool:
        # Assembly implements a function that has no body.
        is_shared = declaration.prototype or _EXPORTING.search(document.text)
        return not (self.is_public(document, declaration) or is_shared)

    def is_reflected(self, document: Document, declaration: Declaration) -> bool:
        return self.is_public(document, declaration)

    def name_readers(self, document: Document, declaration: Declaration) -> str:
        owner = declaration.parent
        is_open = declaration.kind == "field" and self.is_public(document, declaration)
        if owner is None or not is_open:
            return ""
        tags = tags_of(document, declaration)
        if _MAPPED.search(document.text, owner.start, owner.end) and not COLUMN_TAG.search(tags):
            return f"has no tag that names its column, so the mapper of {owner.name} makes one from its name"
        if NAMING_TAG.search(tags):
            return ""
        if NAMING_TAG.search(document.text, owner.start, owner.end):
            return (
                f"has no tag that names it, as other fields of {owner.name} have, so an encoder uses its name"
            )
        return ""

    def is_library_method(self, document: Document, declaration: Declaration) -> bool:
        return bool(_LIBRARY_METHOD.match(document.text, declaration.offset))

    def example_of(self, declaration: Declaration) -> re.Pattern[str] | None:
        owner = "".join(f"{name}_" for name in declaration.scope)
        return re.compile(rf"(?m)^func Example{re.escape(owner)}({re.escape(declaration.name)})(?:_\w+)?\(")

    def test_prefix(self, path: str, declaration: Declaration) -> str:
        found = _TEST.match(declaration.name) if path.endswith("_test.go") else None
        return found[0] if found else ""

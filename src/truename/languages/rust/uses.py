"""How Rust code reaches a symbol without spelling its name."""

from __future__ import annotations

import re

from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.syntax.dialect import words
from truename.text.document import Document

_DERIVE = re.compile(r"\bderive\(([^()]*)\)")
_FOREIGN = re.compile(r'\bextern "|\brepr\(C|uniffi|\bbridge\b')
_STANDARD = words("Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd")
# Derives of dependencies that are known to show no name to anything but the compiler.
_NAMELESS = words("Error From Into Deref DerefMut Arbitrary Pod Zeroable")
# The option by which a field stays out of what a derive does.
_SKIPPING = {"Serialize": "skip_serializing", "Deserialize": "skip_deserializing"}
# The attributes of a type or an `impl` that export its members too.
_EXPORTING = words("wasm_bindgen napi pymethods")


class RustUses(Uses):
    included_document = re.compile(r'(?:doc\s*=\s*include_str|doctest)!\(\s*"([^"]+)"')
    plain_decorators = words(
        "derive inline must_use allow expect doc cfg deprecated repr non_exhaustive cold"
    )
    foreign_receivers = ("ffi",)
    resolves_every_name = True
    exporting_decorators = words("no_mangle unsafe wasm_bindgen pyfunction pyclass pymodule napi command")
    # A macro may read the strings of an attribute as code.
    lookup = re.compile(r"#!?\[|\b(?:with|default|\w+_if|getter|function)\s*=\s*\"")
    compiled_template = re.compile(r"#\[template\(")
    own_code = re.compile(r"\b(?:crate|super)::\w|\bpub fn \w")
    modules_are_values = False
    names_arguments = False

    def marks(self, declaration: Declaration) -> list[str]:
        # On a field, `command` is an option of a derive.
        return [
            mark for mark in super().marks(declaration) if (mark, declaration.kind) != ("command", "field")
        ]

    def is_public(self, document: Document, declaration: Declaration) -> bool:
        return document.text.startswith("pub ", declaration.signature[0])

    def chooses_module(self, document: Document, module: str, name: str) -> bool:
        text, module, name = document.text, re.escape(module), re.escape(name)
        if re.search(rf'\bpath = "(?:[\w./]*/)?{module}(?:/mod)?\.rs"', text) and "#[cfg" in text:
            return True
        declaring = rf"(?:#\[cfg\((?!test\)).*\]|\belse)[\s{{]*(?:#\[.*\]\s*)*(?:pub\S* )?mod {module};"
        taking = rf"\buse [\w:]*\b{module}(?: as |::(?:\*|{name};|\{{[^;]*\b{name}\b))"
        return bool(re.search(declaring, text) and re.search(taking, text))

    def is_closed_to_other_languages(self, document: Document, declaration: Declaration) -> bool:
        around: Declaration | None = declaration
        while around and not (self.marks(around) or _derives(document, around)):
            around = around.parent
        # A bridge's macro, or a generator of headers, may export what has no attribute of its own.
        return around is None and not _FOREIGN.search(document.text)

    def is_reflected(self, document: Document, declaration: Declaration) -> bool:
        return bool(_derives(document, declaration.parent))

    def name_readers(self, document: Document, declaration: Declaration) -> str:
        own = document.text[declaration.start : declaration.offset]
        if re.search(r"\b(?:rename|name|js_name|long)\s*=|\b(?:skip|flatten|subcommand)\b(?!_)", own):
            return ""
        owner = declaration.parent
        if (
            owner
            and owner.kind in ("impl", "struct")
            and (marks := _EXPORTING.intersection(owner.decorators))
        ):
            return f"is exported to another language with its type, which is marked {min(marks)}"
        if declaration.kind == "struct" and re.search(r"\btag\s*=", own):
            return "is the value of its own tag when it is encoded"
        skipped = [kind for kind, option in _SKIPPING.items() if re.search(rf"\b{option}\b", own)]
        derives = [name for name in _derives(document, owner) if name not in (*_NAMELESS, *skipped)]
        return (
            f"belongs to a type that derives {derives[0]}, which may give its name to the outside"
            if derives
            else ""
        )

    def test_prefix(self, path: str, declaration: Declaration) -> str:
        return ""


def _derives(document: Document, owner: Declaration | None) -> list[str]:
    """Return what a type derives by the macros of dependencies."""
    if owner and owner.kind == "enum_member":
        owner = owner.parent
    listed = _DERIVE.findall(document.text, owner.start, owner.signature[0]) if owner else ()
    return [name for name in re.findall(r"(\w+)\b(?!::)", " ".join(listed)) if name not in _STANDARD]

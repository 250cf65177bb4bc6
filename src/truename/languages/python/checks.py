"""Checks of Python."""

from __future__ import annotations

import builtins
import re

from truename import syntax
from truename.languages.python.readers import written_types
from truename.languages.semantics.checks import Checks, head_of
from truename.languages.semantics.parameters import Parameter
from truename.syntax import Declaration, Site
from truename.syntax.dialect import words
from truename.text.document import Document
from truename.text.paths import name_of
from truename.text.splice import Edit

_WRITTEN_RESULT = re.compile(r"\)\s*->")
_ANNOTATED = re.compile(r"\s*[\w.]+: *[\"'\w]")
# The decorators and bases that make a constructor from a class's fields. A model's takes only keywords.
_RECORD = re.compile(r"(?:\w+\.)*(?:dataclass|define|frozen|mutable|attrs)|attr\.s|NamedTuple|Struct")
_MODEL = re.compile(r"\w*(?:Model|Schema|Settings)")
_NO_PARAMETER = re.compile(r"\b(?:ClassVar|Mapped)\b|\binit=False")
# A call that describes a field, with no default as its first argument.
_REQUIRED = re.compile(r"= [\w.]*(?:[fF]ield|ib)\((?:\.\.\.|\)|\s*\w+=)")
# The members of the protocols that the standard library's stubs declare.
_PROTOCOL_MEMBERS = words("""
    aclose asend athrow close fileno flush get items keys read readable readinto readline readlines seek
    seekable send tell throw truncate values writable write writelines""")


class PythonChecks(Checks):
    # Several errors, as a project may have switched one rule off.
    fault = 'truename_fault: int = ""\nlen(1, 2)\n(0).truename_fault'
    inference_fault = 'def truename_result():\n    return ""\ntruename_fault: int = truename_result()'
    parameter = "truename_{}"
    directive = re.compile(r"(?m)^#\s*(?:type:\s*ignore|ty:\s*ignore|pyright:).*")
    names_routes = True
    may_skip_base_constructor = True
    derived_member = re.compile(r"__|_(?:id|set|display|ptr)\Z|\Aget_(?:next|previous)_by_")
    comment = re.compile("#")
    # A method's first parameter may have any name, so every assignment to a member counts.
    reaches_out_of_a_body = re.compile(r"\b(?:global|yield)\b|\w\.\w+\s*(?::[^=\n]*)?=(?!=)")
    needed_methods = frozenset(
        f"__{name}__"
        for name in words("""
            enter exit aenter aexit iter next aiter anext await call len getitem setitem delitem getattr
            add sub mul truediv floordiv mod pow matmul neg invert and or xor lt le gt ge hash""")
    )
    wrapping_words = ("async", "contextmanager", "asynccontextmanager")
    class_level_marks = ("staticmethod", "classmethod")
    freezing = re.compile(r"""frozen(?:(?: ?=|["']:) ?True\b|(?<=@frozen)|(?<=@attrs\.frozen))""")
    raising = re.compile(r"\braise (?:\w+\.)*([A-Z]\w*)")
    before_a_caught_type = re.compile(
        r"(?:\bexcept\b\*? ?|\b(?:raises|assertRaises\w*|suppress|\w*handler)\(|\bisinstance\()[\w.,(\s]*\Z"
    )
    top_types = ("Any", "object")
    null = "None"
    erases_types = True
    imports_list_names = True
    modules_are_values = False
    passes_names_on = False

    def fault_in(self, document: Document, code: str) -> Edit | None:
        # The end of a script may be unreachable, as after `sys.exit()`.
        for declaration in syntax.outline(document):
            if document.position(declaration.start)[1] == 1:
                return Edit(declaration.start, declaration.start, f"{code}\n")
        return super().fault_in(document, code)

    def canonical_type(self, written: str) -> str:
        return written_types.canonical(written)

    def admit_null(self, document: Document) -> list[Edit]:
        return list(written_types.admitting_none(document))

    def infers_result(self, document: Document, declaration: Declaration) -> bool:
        return not _WRITTEN_RESULT.search(head_of(document, declaration))

    def generated_parameters(self, document: Document, kind: Declaration) -> list[Parameter]:
        makers = [*kind.decorators, *(base.name for base in kind.bases)]
        is_positional = any(map(_RECORD.fullmatch, makers))
        if not (is_positional or any(map(_MODEL.fullmatch, makers))) or any(
            child.kind == "constructor" for child in kind.children
        ):
            return []
        is_positional = is_positional and "kw_only=True" not in head_of(document, kind)
        fields = (
            (one.name, document.text[one.offset : one.end]) for one in kind.children if one.kind == "field"
        )
        return [
            Parameter(name, "either" if is_positional else "keyword", text, optional=_is_optional(text))
            for name, text in fields
            if text.startswith(":", len(name)) and not _NO_PARAMETER.search(text)
        ]

    def may_be_structural(self, name: str) -> bool:
        return name.startswith("__") or name in _PROTOCOL_MEMBERS

    def may_name_member(self, document: Document, name: str) -> bool:
        # After a dot or a keyword that declares it, or before an `=` or a `:`.
        around = rf"{re.escape(name)}\b(?:(?<=[.]{name})|(?<=def {name})|(?<=class {name})|[ \t]*[=:])"
        return bool(re.search(around, document.text))

    def may_have(self, module: Document, name: str) -> bool:
        spelled = re.search(rf"\b{re.escape(name)}\b|\bimport \*|\b__getattr__\b|\bglobals\(\)", module.text)
        # A test may replace a built-in function for one module, and every module has a name and a file.
        return bool(spelled) or hasattr(builtins, name) or name.startswith("__")

    def may_declare_interface(self, document: Document) -> bool:
        return "Protocol" in document.text

    def shows_whole_type(self, hover: str) -> bool:
        return "omitted" not in hover

    def gives_type(self, document: Document, site: Site) -> bool:
        around = syntax.enclosing(document, site.offset)
        in_head = around is not None and around.start <= site.offset < around.signature[1]
        return in_head or bool(_ANNOTATED.match(document.line_text(document.line_of(site.offset))))

    def is_seen_without_import(self, imported: bool) -> bool:
        return False

    def offers_modules(self, path: str) -> bool:
        return name_of(path).startswith("__init__.")


def _is_optional(field: str) -> bool:
    """Return whether the declaration of a field lets a constructor's caller leave it out."""
    has_default = re.search(r"\b(?:default|factory|NotRequired)", field)
    return bool(has_default) or ("=" in field and not _REQUIRED.search(field))

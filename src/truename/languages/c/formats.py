"""How the preprocessor makes data of names, and names of pieces."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import syntax
from truename.languages.semantics.formats import Formats
from truename.syntax import Declaration
from truename.syntax.spelling import Template
from truename.text.document import Document

_PASTE = re.compile(r"\b\w+(?:\s*##\s*\w+)+")
# A macro with such a word in its name or its body quotes an argument for people to read.
_REPORTS = re.compile(
    r"__FILE__|__LINE__|\b(?:stderr|cerr|perror)\b"
    r"|(?i:(?<![a-z])(?:assert|check|expect|test|log|trace|debug|dbg|warn|fail)(?:s|ed|f|ing|ure)?(?![a-z]))"
)


class CFormats(Formats):
    keying_macro = re.compile(
        r"[A-Z_]*(?:NVP|SERIALI[SZ]|DESCRIBE|REFLECT|ADAPT_|DEFINE_TYPE|_MAP(?![A-Z]))[A-Z_]*"
    )

    def quotes_argument(self, document: Document, macro: Declaration, position: int) -> bool:
        names, text = _parameters(document, macro), document.text[macro.offset : macro.end]
        names += names[-1:] * position if names[-1:] == ["__VA_ARGS__"] else []
        is_quoted = position < len(names) and re.search(rf"(?<!#)#\s*{names[position]}\b", text)
        return bool(is_quoted) and not _REPORTS.search(text)

    def pastes(self, document: Document) -> Iterator[Template]:
        macros = (one for one in syntax.declarations(document) if one.kind == "macro")
        for macro in macros if "##" in document.text else ():
            names = _parameters(document, macro)
            for paste in _PASTE.finditer(document.text, macro.signature[1], macro.end):
                pieces = re.findall(r"\w+", paste[0])
                holes = [index for index, piece in enumerate(pieces) if piece in names]
                if holes:
                    yield Template(
                        "".join(pieces[: holes[0]]), "".join(pieces[holes[-1] + 1 :]), paste.start()
                    )


def _parameters(document: Document, macro: Declaration) -> list[str]:
    """Return the names by which a macro's body knows its arguments."""
    listed = document.text[macro.offset + len(macro.name) : macro.signature[1]]
    return re.findall(r"\w+", listed.replace("...", " __VA_ARGS__")) if listed.startswith("(") else []

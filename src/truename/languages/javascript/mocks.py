"""The module mocks of Jest, Vitest and Node's runner, and tables of stubs such as proxyquire's."""

from __future__ import annotations

import re

from truename import syntax
from truename.languages.semantics.mocks import Mocks, ModuleMock
from truename.syntax import Site, readings
from truename.syntax.dialect import words
from truename.text.document import Document

_PATH = r"""["'`]([^"'`\s]+)["'`]"""
_MOCK = re.compile(
    r"\b(?:(?:jest|vi|vitest)\s*\.\s*(?:mock|doMock|setMock|unstable_mockModule)|mock\.module|td\.replace(?:Esm)?|registerMock)"
    rf"(?:<[^;\n]*?>)?\(\s*(?:import\()?{_PATH}"
)
_STUB = re.compile(r"""["'`]([.@~#][^"'`\s]*/[^"'`\s]+)["'`]\s*:\s*[{\w]""")
_KEYS = words("property_identifier shorthand_property_identifier")
_FUNCTIONS = words("arrow_function function_expression")
_AROUND_A_RESULT = words(
    "parenthesized_expression as_expression satisfies_expression return_statement statement_block"
)


class JavaScriptMocks(Mocks):
    def replaced_in(self, document: Document) -> list[ModuleMock]:
        written = (*_MOCK.finditer(document.text), *_STUB.finditer(document.text))
        own = [ModuleMock(_last_name(document.path))] if _is_manual_mock(document) else []
        return [*own, *(ModuleMock(_last_name(found[1]), found.start(1)) for found in written)]

    def gives_name(self, document: Document, site: Site) -> bool:
        if site.role == "declaration" and _is_manual_mock(document):
            declared = syntax.declaration_at(document, site.offset)
            return bool(declared and not declared.local)
        trail = readings.trail_at(document, site.offset)
        return trail.type(0) in _KEYS and trail.above({"object"}, 2) is not None and not site.receiver

    def factory_of(self, document: Document, key: Site) -> ModuleMock | None:
        trail = readings.trail_at(document, key.offset)
        level = trail.above({"object"}, 2)
        if level is None:
            return None
        level = trail.climb(level, _AROUND_A_RESULT)
        level += trail.type(level + 1) in _FUNCTIONS
        found = trail.type(level + 1) == "arguments" and _MOCK.match(
            document.text, trail[level + 2].start_byte
        )
        return ModuleMock(_last_name(found[1]), found.start(1)) if found else None


def _is_manual_mock(document: Document) -> bool:
    return "__mocks__" in document.path.split("/")


def _last_name(path: str) -> str:
    parts = [
        part for part in re.sub(r"\.[cm]?[jt]sx?$", "", path).split("/") if part not in ("index", "__mocks__")
    ]
    return parts[-1] if parts else ""

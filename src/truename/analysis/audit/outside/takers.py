"""The code of a library that is handed one of the project's values."""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator, Collection
from pathlib import Path
from typing import NamedTuple

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Use
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.uses import Uses
from truename.syntax import Site, arguments, textual
from truename.text.document import Document

# The generic type whose argument a name is, perhaps within another: `Mapped[Optional[`.
_GENERIC = re.compile(r"(\w+)\[(?:\w+\[)*\Z")
_TYPED = re.compile(r"(?:(?<![\w.])(\w+)(?:: | :?= &?)|(?:\bvar |\(|, )(\w+) [\[\]*]*)(?:\w+\.)?\Z")
_REACH = 100


class Taker(NamedTuple):
    place: Place
    # Its name, and where it is given the value.
    described: str

    def library_spelling(self, found: Findings, word: str, pattern: str) -> str:
        """Return the name of its library if the code of that matches a pattern, or "". Blocks."""
        libraries = Libraries(found.call, found.main.path)
        return libraries.spelling(word, pattern, libraries.around(libraries.implementing([self.place.path])))


async def of_value(found: Findings, document: Document, offset: int) -> Taker | None:
    """Return the library's function that is given the value at an offset, if there is one."""
    passed = await asyncio.to_thread(arguments.passing, document, offset)
    if passed and places.word_at(document, passed.callee) == "new":
        return await of_value(found, document, passed.callee)
    return await in_a_library(found, document, passed.callee) if passed else None


async def of_type(
    found: Findings, kind: Place, roles: Collection[str], *, typed: bool = False
) -> AsyncIterator[Taker]:
    """Yield the takers of a type's sites of some roles, outside the tests. A call gives an object of it.

    `typed` adds the takers of the variables that are declared to have the type, or get it from a function.
    """
    named = await asyncio.to_thread(naming, found, kind)
    made = await asyncio.to_thread(_calls_of_makers, found, named) if typed else []
    for document, site in (*named, *made):
        if site.role not in roles:
            continue
        generic = _generic_around(document, site) if kind.kind == "enum" else None
        if generic is not None and (taker := await in_a_library(found, document, generic)):
            yield taker
        variable = _variable_of(document, site) if typed or site.role == "call" else ""
        held = await asyncio.to_thread(_variable_sites, document, site, variable) if variable else ()
        for offset in (site.offset, *held):
            if taker := await of_value(found, document, offset):
                yield taker
    declared = kind.declaration if "call" in roles else None
    for offset in places.selves(kind.document, declared.signature[1], declared.end) if declared else ():
        if taker := await of_value(found, kind.document, offset):
            yield taker


def naming(found: Findings, kind: Place) -> list[Use]:
    """Return the identifiers outside the tests that spell a type's name. Blocks."""
    paths = text_sites.files_outside_tests(found.call, kind, kind.name)
    return text_sites.code_sites(found.call, paths, kind.name)


def _calls_of_makers(found: Findings, named: list[Use]) -> list[Use]:
    """Return the calls of the functions in whose result type one of these sites stands. Blocks."""
    makers: dict[Place, None] = {}
    for document, site in named:
        function = places.enclosing_callable(document, site.offset)
        if function and function.kind == "function" and site.offset < function.signature[1]:
            listed = Signatures.of(document.kind).parameters(document, function)
            if listed and listed.span[1] < site.offset:
                makers[Place.of(document, function)] = None
    return [use for maker in makers for use in naming(found, maker) if use.site.role == "call"]


def _generic_around(document: Document, site: Site) -> int | None:
    """Return where the generic type stands of which a site is the argument."""
    generic = _GENERIC.search(document.text, max(0, site.offset - _REACH), site.offset)
    is_whole = document.text.startswith(("]", " |"), site.offset + len(site.word))
    return generic.start() if generic and is_whole else None


def _variable_of(document: Document, kind: Site) -> str:
    """Return the variable that gets a new object of a type, or is declared to have that type, or ""."""
    if kind.role == "call":
        return textual.assigned_to(document.text, kind.offset)
    typed = _TYPED.search(document.text, max(0, kind.offset - _REACH), kind.offset)
    return typed[typed.lastindex or 0] if typed else ""


def _variable_sites(document: Document, made: Site, variable: str) -> list[int]:
    """Return the uses of a variable that follow a site, in its function. Blocks."""
    around = places.enclosing_callable(document, made.offset)
    end = around.end if around else len(document.text)
    sites = places.sites(document, variable) if variable.isidentifier() else ()
    return [
        one.offset
        for one in sites
        if one.role == "use" and not one.receiver and made.offset < one.offset < end
    ]


async def in_a_library(found: Findings, document: Document, offset: int) -> Taker | None:
    """Return the callee at an offset, if it is a library's and may do something with names."""
    uses, name = Uses.of(document.kind), places.word_at(document, offset)
    described = f"{name} of a dependency at {document.path}:{document.line_of(offset)}"
    with found.surviving():
        targets = [
            one
            for one in await resolve.definitions(found.call, document, offset)
            if not resolve.is_dead_end(one)
        ]
        for target in targets or await asyncio.to_thread(_untyped_library, found, document, offset):
            is_plain = uses.plain_modules and uses.plain_modules.search(target.path)
            # A standard object that is called, such as a cache around a function, takes no member unasked.
            inference = Inference.of(document.kind)
            if target.name == inference.special_methods.get("result") and inference.is_standard(target.path):
                continue
            if not (
                found.call.snapshot.is_project(target.path) or is_plain or uses.is_inert(target.path, name)
            ):
                return Taker(target, described)
        if not targets and await asyncio.to_thread(_is_not_installed, found, document, offset):
            return Taker(Place(document, offset, None), described)
    return None


def _is_not_installed(found: Findings, document: Document, offset: int) -> bool:
    """Return whether a callee is imported from a package whose code is not there to be read. Blocks."""
    has_packages = Uses.of(document.kind).modules_are_values
    return has_packages and Libraries(found.call, document.path).lacks(_first_name(document, offset))


def _first_name(document: Document, offset: int) -> str:
    """Return the name with which a callee starts: `a` for the `c` of `a.b.c()`. Blocks."""
    site = places.site_at(document, offset)
    return site.receiver.partition(".")[0] or site.word if site else ""


def _untyped_library(found: Findings, document: Document, offset: int) -> list[Place]:
    """Return a module of the package from which a callee is imported, where no server leads there. Blocks."""
    root = _first_name(document, offset)
    modules = (one.module for one in syntax.imports(document) if any(local == root for _, local in one.names))
    files = (Libraries(found.call, document.path).file_of(module) for module in modules)
    return [Place(found.call.document(Path(file).as_posix()), 0, None) for file in files if file]

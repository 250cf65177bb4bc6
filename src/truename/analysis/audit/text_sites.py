"""Where the text spells a symbol's name: the sites that an audit has to account for."""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections.abc import Iterable
from dataclasses import replace

from truename import syntax
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.compiled_copies import folder_of_copy
from truename.analysis.minified import is_minified_at
from truename.analysis.symbols import places, server_outline
from truename.analysis.symbols.places import Place
from truename.analysis.symbols.subject import note_unsearched
from truename.errors import InputError
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import CODE_ROLES, FIELD_KINDS, markup, prose, readings, spelling
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.text.paths import folders_above, name_of
from truename.text.wording import listed
from truename.workspace.call import Call

_TASK_RUNNERS = re.compile(r"(?i)justfile|taskfile\.ya?ml")
_MENTIONING = CacheKey[list[Document]]()


async def in_code(found: Findings) -> list[Use]:
    """Return the identifiers of this name in the code that can name the symbol."""
    call, main = found.call, found.main
    if not syntax.supports(main.document.kind):
        await server_outline.outlines(call, await asyncio.to_thread(files_of_family, call, main, main.name))

    def search() -> list[Use]:
        note_unsearched(call, main.name)
        if is_local(main):
            inside = (use for use in in_function(main) if use.site.role in CODE_ROLES - {"keyword"})
            # A variable is no member of anything.
            return [use for use in inside if main.declaration or not use.site.receiver]
        # The sites of a constructor depend on its classes, and `alias_sites` finds them.
        if main.kind == "constructor" and not call.pool.lacks(call, main.path):
            return []
        skipped = set() if main.kind in FIELD_KINDS else {"keyword"}
        skipped |= {"binding"} if main.declaration else set()
        words = (
            main.name,
            *(Uses.of(main.document.kind).short_names(main.declaration) if main.declaration else ()),
        )
        uses = (use for word in words for use in code_sites(call, files_of_family(call, main, word), word))
        return [use for use in uses if use.site.role not in skipped]

    return await asyncio.to_thread(search)


async def in_other_languages(found: Findings) -> list[Hit]:
    """Return the identifiers of this name in other languages that need not mean a symbol of their own."""
    call, main = found.call, found.main

    def search() -> list[Hit]:
        documents = mentioning(call, main, main.name)
        families = {document.kind.family for document in documents}
        hits: list[Hit] = []
        for family in sorted(families - {"", main.document.kind.family}):
            paths = [document.path for document in documents if document.kind.family == family]
            reaching = _reaching_out(code_sites(call, paths, main.name), main)
            uses = (as_seen_from(main, use) for use in reaching)
            in_code = (use for use in uses if use.site.role in CODE_ROLES)
            hits += (Hit(*use, reason="other_language") for use in in_code if _may_reach(use, main))
        return hits

    uses = Uses.of(main.document.kind)
    is_closed = main.declaration and uses.is_closed_to_other_languages(main.document, main.declaration)
    return [] if is_closed or is_local(main) else await asyncio.to_thread(search)


def as_seen_from(place: Place, use: Use) -> Use:
    """Return a site as the text that it may be to a symbol of another language.

    That is an argument of a shell's command, and a comment or a string in a language with no grammar.
    """
    document, site = use
    if document.kind.family in ("", place.document.kind.family):
        return use
    if site.form == "argument":
        return Use(document, replace(site, role="prose"))
    end = site.offset + len(site.word)
    reading = (
        None if syntax.supports(document.kind) else prose.in_unparsed_code(document.text, site.offset, end)
    )
    return Use(document, reading.site(site.word, site.offset)) if reading else use


def _may_reach(use: Use, place: Place) -> bool:
    """Return whether an identifier of another language may mean a symbol, which one in a page seldom can."""
    document, site = use
    if Uses.of(place.document.kind).runs_in_pages and Uses.of(document.kind).has_dotted_modules:
        # A server's field or keyword may become a page's member, but not a function that it calls.
        is_data = (place.is_member or place.is_key) and (site.role != "call" or bool(site.receiver))
        return is_data or len(spelling.parts(place.name)) > 1
    if not Uses.of(document.kind).runs_in_pages:
        # Without a grammar, a bare word may as well be a keyword.
        return bool(site.receiver or syntax.supports(document.kind)) or not place.is_member
    if site.word[0].islower() and document.text.endswith(("<", "</"), 0, site.offset):
        return False
    # A page gets a server's field as data, which cannot be called.
    if place.kind == "field" and place.is_member and site.role == "call" and not document.kind.host:
        return False
    if not Uses.of(place.document.kind).has_dotted_modules:
        return True
    # Such a module runs on a server. A page gets its names only as members, or from a template.
    is_tagged = markup.is_in_a_tag(document.text, site.offset)
    is_data = site.role != "call" and not is_tagged
    is_its_own = bool(site.receiver) and (is_data or site.word in Inference.of(document.kind).builtin_members)
    is_unmarked = place.kind == "function" and not (place.declaration and place.declaration.decorators)
    is_bare = place.kind in FIELD_KINDS or (is_unmarked and is_its_own)
    is_plain = is_bare and not place.is_member and len(spelling.parts(place.name)) < 2
    return not is_plain and (bool(site.receiver) or place.is_member or is_tagged)


def mentioning(call: Call, place: Place, word: str) -> list[Document]:
    """Return the files of any kind that hold a word, and may know of a place's file. Blocks."""

    def search() -> list[Document]:
        paths = call.snapshot.mentioning(word)
        documents = (call.document(path) for path in paths if not folder_of_copy(call, path, place.path))
        return [one for one in documents if not places.is_foreign_library(one, place.document, word)]

    return [*call.cache.compute(_MENTIONING, search, place.document, word)]


def files_of_family(call: Call, place: Place, word: str) -> list[str]:
    """Return the files that hold a word, and whose code can name the symbols of a place's file. Blocks."""
    family = place.document.kind.family
    paths = (path for path in call.snapshot.mentioning(word) if call.kind(path).family == family)
    return [path for path in paths if not folder_of_copy(call, path, place.path)]


def without_doubts_in_copies(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the hits but for the possible ones in build output, and note where that has the name. Blocks."""
    call, main = found.call, found.main
    if is_local(main) and not any(hit.reason for hit in hits):
        return hits
    folders = {folder_of_copy(call, path, main.path) for path in call.snapshot.containing(main.name)}
    if any(folders):
        where = listed(sorted(filter(None, folders)))
        call.remark(f"Build output has its own copy of the name, until it is built again: {where}.")
    return [hit for hit in hits if not (hit.reason and folder_of_copy(call, hit.document.path, main.path))]


def files_outside_tests(call: Call, place: Place, word: str) -> list[str]:
    """Return those of `files_of_family` that are no test code. Blocks."""
    paths = files_of_family(call, place, word)
    return [path for path in paths if not Testing.of(call.kind(path)).is_test_code(path)]


def program_documents(call: Call, place: Place, paths: Iterable[str] | None = None) -> list[Document]:
    """Return the source files of a symbol's family outside the tests: all, or those among some. Blocks."""
    documents = []
    for path in sorted(call.snapshot.sources() if paths is None else paths):
        kind = call.kind(path)
        if kind.family == place.document.kind.family and not Testing.of(kind).is_test_code(path):
            # The audit names each unreadable file that holds the symbol's name.
            with contextlib.suppress(InputError):
                documents.append(call.document(path))
    return documents


def code_sites(call: Call, paths: Iterable[str], word: str) -> list[Use]:
    documents = map(call.document, paths)
    return [Use(d, site) for d in documents for site in places.sites(d, word) if site.role in CODE_ROLES]


def is_for_a_tool(call: Call, path: str) -> bool:
    """Return whether a file is a manifest or the config of a tool, whose keys are that tool's own."""
    name = name_of(path)
    hidden = any(name_of(folder).startswith(".") for folder in folders_above(path))
    is_known = call.catalog.is_manifest(path) or _TASK_RUNNERS.fullmatch(name)
    return hidden or bool(is_known) or (name[0] == "." and "env" not in name)


def is_local(place: Place) -> bool:
    """Return whether only the function around it can name it."""
    if place.declaration is None:
        around = places.enclosing_callable(place.document, place.offset)
        return not (place.is_module or place.is_key) and (
            around is not None or _is_in_a_function_literal(place)
        )
    if not place.declaration.local or place.is_member:
        return False
    # A nested function that is handed on is often called by the same name, as a parameter.
    return not any(site.role == "use" for site in places.sites(place.document, place.name))


def _is_in_a_function_literal(place: Place) -> bool:
    """Return whether a place is in a function that has no name, such as a callback or a function's type."""
    inference = Inference.of(place.document.kind)
    literals = inference.functions | inference.parameter_lists
    return bool(literals) and any(
        node.type in literals for node in readings.trail_at(place.document, place.offset).nodes
    )


def in_function(place: Place) -> list[Use]:
    """Return the occurrences of a local name in the function around it."""
    start = place.declaration.start - 1 if place.declaration else place.offset
    around = places.enclosing_callable(place.document, max(start, 0))
    sites = places.sites(place.document, place.name)
    return [Use(place.document, s) for s in sites if around is None or around.start <= s.offset < around.end]


def _is_an_imported_module(use: Use) -> bool:
    """Return whether a site is like `log` in `log.Println`, in a file that imports that module whole."""
    document, site = use
    is_qualifier = not site.receiver and document.text.startswith(".", site.offset + len(site.word))
    return is_qualifier and any(one.module == site.word for one in syntax.imports(document))


def _reaching_out(uses: list[Use], place: Place) -> list[Use]:
    """Return those of one language's sites that need not mean a symbol of that language."""
    written = (use for use in uses if not is_minified_at(use.document, use.site.offset))
    uses = [use for use in written if not _is_an_imported_module(use)]
    declared = [places.declaration_at(document, site.offset) for document, site in uses]
    # A compiler resolves each name to a declaration, if only a library's, and a script's symbols have none.
    is_resolved = place.symbols.duck_typed and all(Uses.of(d.kind).resolves_every_name for d, _ in uses)
    if (any(declared) or is_resolved) and not any(found and found.prototype for found in declared):
        return [use for use in uses if use.site.receiver in Uses.of(use.document.kind).foreign_receivers]
    bound = {document.path for document, site in uses if site.role == "binding"}
    return [
        use
        for use in uses
        if use.site.role not in ("binding", "keyword")
        and use.site.receiver not in Uses.of(use.document.kind).builtin_objects
        and (use.site.role != "call" or Uses.of(use.document.kind).calls_foreign_code)
        and (use.site.receiver or use.document.path not in bound)
    ]

"""How the project gets hold of a module: by an import, by its name in a string, or not at all."""

from __future__ import annotations

import asyncio
import re
from dataclasses import dataclass, replace

from truename import syntax
from truename.analysis import imports
from truename.analysis.symbols import built_paths, lazy_imports
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Site, readings
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.workspace.call import Call

_QUICK_FILES = 60


@dataclass(frozen=True)
class ModuleUses:
    # The files that import it. One that only passes all its names on is replaced by its own importers.
    importers: frozenset[str]
    # It, and the files that pass all its names on.
    paths: frozenset[str]
    # A string or a config names it, so something may load it by that name.
    named: bool
    # Code hands the module itself on, or loads it by a path that it builds, and may look up any name in it.
    handed_on: bool
    # The files that import it whole, each with the name that it has there.
    holders: tuple[tuple[str, str], ...] = ()

    def is_imported_by_tests_alone(self, call: Call) -> bool:
        return all(Testing.of(call.kind(path)).is_test_code(path) for path in self.importers)


_USES = CacheKey[ModuleUses]()


async def of(call: Call, path: str, *, quick: bool = False, is_barrel: bool = False) -> ModuleUses:
    """Return how the project uses the module of a file.

    A module is taken to be handed on, which is the cautious answer, if its importers cannot all be read. With
    `quick`, so is one whose name stands in very many files. `is_barrel`: it exports another module again,
    and one that does the same with it is not followed.
    """
    if kept := call.cache.get(_USES, path):
        return kept
    name = Symbols.of(call.kind(path)).module_parts(path)[-1]
    unread = ModuleUses(frozenset([path]), frozenset([path]), named=False, handed_on=True)
    if quick and len(await asyncio.to_thread(call.snapshot.containing, name)) > _QUICK_FILES:
        return unread
    paths, importers, whole, is_value = [path], set(), [], False
    for module in paths:
        found = await imports.all_importers_of(call, module)
        if found is None:
            return replace(unread, named=True)
        for importer, offset in found:
            listed = await asyncio.to_thread(syntax.imports, call.document(importer))
            statement = next((one for one in listed if one.offset == offset), None)
            names = statement.names if statement else ()
            if ("*", "*") not in names:
                importers.add(importer)
            elif importer not in paths:
                paths.append(importer)
            *folders, word = Symbols.of(call.kind(module)).module_parts(module)
            document = call.document(importer)
            # In `from shop.cart import cart` the name is one of the module's, and not the module itself.
            is_inside = statement and word not in folders[-1:] and _last_word(statement.module) == word
            own = ("*",) if is_inside else ("*", word)
            whole += [(importer, local) for name, local in names if name in own and local != "*"]
            if offered := Uses.of(document.kind).offered_as(document, offset):
                # Whoever imports that file has the module under this name.
                barrel = unread if is_barrel else await of(call, importer, is_barrel=True)
                whole += [(user, offered) for user in sorted(barrel.importers)]
                is_value |= barrel.handed_on or barrel.named
            elif not names:
                whole.append((importer, word))
                is_value |= Uses.of(document.kind).loads_a_value(document, offset)

    def read() -> ModuleUses:
        named = any(_is_named(call, one) or any(lazy_imports.of_file(call, one)) for one in paths)
        handed_on = is_value or any(_is_handed_on(call.document(importer), word) for importer, word in whole)
        handed_on = handed_on or any(any(built_paths.to(call, module)) for module in paths)
        aliases = [
            (p, s.alias[0]) for p, word in whole for s in syntax.sites(call.document(p), word) if s.alias
        ]
        return ModuleUses(frozenset(importers), frozenset(paths), named, handed_on, (*whole, *aliases))

    found_uses = await asyncio.to_thread(read)
    return found_uses if is_barrel else call.cache.put(_USES, found_uses, path)


def _last_word(module: str) -> str:
    """Return the last name in an import's path, whose parts are joined by slashes or else by dots."""
    return module.rpartition("/")[2].partition(".")[0] if "/" in module else module.rpartition(".")[2]


def _is_named(call: Call, path: str) -> bool:
    """Return whether a string or a config holds a path that ends in a module's name."""
    *folders, word = Symbols.of(call.kind(path)).module_parts(path)
    # Only a file in which the name ends a path, or stands alone in quotes or as a value, needs a parse.
    start = rf"{re.escape(folders[-1])}\." if folders else r"""["'=:\s]"""
    ending = re.compile(rf"""{start}{re.escape(word)}(?:["',]|\s*$)""", re.MULTILINE)
    holding = set(call.snapshot.mentioning(folders[-1] if folders else word))
    documents = (call.document(path) for path in call.snapshot.mentioning(word) if path in holding)
    for document in (document for document in documents if ending.search(document.text)):
        for site in readings.text_sites(document, word):
            whole = site.form in ("name", "stored", "value") or (site.form == "expression" and site.receiver)
            if not whole or document.text.startswith((".", ":"), site.offset + len(word)):
                continue
            # A bare name stands for a module in a package only if that package is implied.
            if site.receiver.rpartition(".")[2] in folders[-1:] or not (site.receiver or folders):
                return True
    return False


def _is_handed_on(document: Document, word: str) -> bool:
    """Return whether a file uses the name of a module other than to take a member from it."""

    def is_bare(site: Site) -> bool:
        after = document.text[site.offset + len(word) : site.offset + len(word) + 40].lstrip()
        if site.role == "import":
            return bool(site.alias) and site.alias != (word, site.offset) and _is_aliased(document, site)
        if Uses.of(document.kind).only_reloads(document, site.offset):
            return False
        return site.role == "use" and (not after.startswith((".", "?.")) or after.startswith(".__"))

    return any(map(is_bare, syntax.sites(document, word)))


def _is_aliased(document: Document, site: Site) -> bool:
    assert site.alias
    return site.alias[0] != site.word and _is_handed_on(document, site.alias[0])

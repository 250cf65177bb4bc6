"""What may load a module without an import: a framework, or the program's own search for plug-ins."""

from __future__ import annotations

import asyncio
import re
from pathlib import Path

from truename.analysis.audit.outside import dependents
from truename.analysis.libraries import Libraries, pattern_for
from truename.analysis.symbols import module_uses
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.text.document import Document
from truename.text.paths import folder_of, join, name_of
from truename.workspace.call import Call

# Patterns for a library's code, in which NAME stands for the name.
# A library loads `"%s.admin" % app`, or is given `"admin"` to look for in each package.
# A name that is only compared, or that starts a list of words, is not loaded.
_LOADED = (
    r"""(?i:module|import)(?:(?! in |[=!]=)[^\n"']){0,60}(?<!= [(\[])"""
    r"""["'](?:(?:%s|\{(?!__)[\w.]*\})?\.)?NAME["']"""
)
# A path that a library builds to any module of a package, as in "%s.management.commands.%s".
# One that starts with `{__name__}` or its like leads into the library itself.
_LOADED_FROM = r"""["'](?:%s|\{(?!__)[\w.]*\})[\w.]*\.NAME(?:\.(?:%s|\{[\w.]*\}))?["']"""


async def of(call: Call, path: str) -> list[str]:
    """Return why code that does not import a module may load it by its name or its place, if it may."""
    kind = call.kind(path)
    uses = Uses.of(kind)
    if not (kind.dialect and uses.modules_are_values) or uses.is_script(call.document(path)):
        return []
    if reasons := await asyncio.to_thread(dependents.of_module, call, path):
        return reasons
    module = await module_uses.of(call, path)
    if not (module.importers or module.named or Testing.of(kind).is_test_code(path) or len(module.paths) > 1):
        return [f"Nothing imports {path}, so a framework or a tool may load it by its place."]
    return await by_its_place(call, path, module)


async def by_its_place(call: Call, path: str, module: module_uses.ModuleUses) -> list[str]:
    """Return how a library, or the program's own search, is seen to find a module, if one is."""
    kind = call.kind(path)
    *folders, name = Symbols.of(kind).module_parts(path)

    def search(word: str, pattern: str) -> str:
        return Libraries(call, path).spelling(word, pattern_for(word, pattern), libraries_in_use(call, path))

    package = package_of(call, path)
    # A test's import does not show how the program itself gets hold of the module.
    only_tested = module.is_imported_by_tests_alone(call) and not Testing.of(kind).is_test_code(path)
    # Where the package imports the module, a library that loads the package gets it in any place.
    stands_alone = len(folders) > 1 and package not in {*module.importers, *module.paths} - {path}
    if stands_alone and (library := await asyncio.to_thread(search, folders[-1], _LOADED_FROM)):
        return [f"{library} loads modules from a folder {folders[-1]}, whatever else imports them."]
    if only_tested and folders and (listing := await lister(call, path)):
        return [f"Only tests import {path}, and {listing} may load every module of its folder."]
    # A library looks for such a module in a package that it is given by name.
    is_given = (
        bool(folders)
        and package in call.snapshot.files
        and await asyncio.to_thread(_is_given, call, package, name)
    )
    is_passed_on = package in module.paths - {path}
    library = await asyncio.to_thread(search, name, _LOADED) if is_given and not is_passed_on else ""
    return [f"{library} spells the name of the module {name} where it loads modules."] if library else []


def libraries_in_use(call: Call, path: str) -> list[Path]:
    """Return the installed libraries that the project names, as an environment may be shared. Blocks."""
    words = call.snapshot.vocabulary()
    return [library for library in Libraries(call, path).serving(standard=False) if library.stem in words]


def package_of(call: Call, path: str) -> str:
    """Return the path that the index of a module's folder has, if there is one."""
    indexes = Symbols.of(call.kind(path)).index_names[:1]
    return join(folder_of(path), *(f"{index}.{path.rpartition('.')[2]}" for index in indexes))


async def lister(call: Call, path: str) -> str:
    """Return a file of the program that loads what it finds in a folder, if that may be a module's own."""
    kind, folder, package = call.kind(path), folder_of(path), package_of(call, path)
    uses, is_test = Uses.of(kind), Testing.of(kind).is_test_code
    named = re.compile(rf"""["'`][\w./]*\b{re.escape(name_of(folder))}(?:[./][\w./*{{}}$%]*)?["'`]""")

    def program_files(word: str) -> list[Document]:
        paths = (one for one in call.snapshot.containing(word) if not is_test(one))
        return [call.document(one) for one in paths if call.kind(one).family == kind.family]

    def loads(document: Document) -> bool:
        return bool(uses.computed_import and uses.computed_import.search(document.text))

    def loaders() -> list[Document]:
        listing = [document for word in sorted(uses.listing_words) for document in program_files(word)]
        # One file may list the source files of a folder that it names, and leave their loading to another.
        picking = re.compile(rf"""["'*]\.{re.escape(path.rpartition(".")[2])}""")
        apart = [one for one in listing if picking.search(one.text) and named.search(one.text)]
        unreadable = call.snapshot.unsearched(only_sources=True)
        program = (
            one for one in call.snapshot.sources(kind.language) if not (is_test(one) or one in unreadable)
        )
        is_loaded = apart and any(loads(call.document(one)) for one in program)
        return [*filter(loads, listing), *(apart if is_loaded else ())]

    found = await asyncio.to_thread(loaders)
    if near := [one for one in found if folder_of(one.path) == folder or named.search(one.text)]:
        return near[0].path
    is_given = found and package in call.snapshot.files and (await module_uses.of(call, package)).handed_on
    return found[0].path if is_given else ""


def _is_given(call: Call, package: str, module: str) -> bool:
    """Return whether a string may hand a package to a library, to look for one of its modules. Blocks.

    That is the package's path, or one to something in it. The paths of its modules do not count if this
    one's is among them, as they are then given one by one.
    """
    name = Symbols.of(call.kind(package)).module_parts(package)[-1]
    quoted = re.compile(rf"""["'](?:\w+\.)*{re.escape(name)}((?:\.\w+)*)["']""")
    texts = (call.document(path).text for path in call.snapshot.containing(name))
    rests = {rest for text in texts for rest in quoted.findall(text)}
    return any(rest.count(".") != 1 for rest in rests) if f".{module}" in rests else bool(rests)

"""The names that a tool or a framework may take from a module which the project itself does not import."""

from __future__ import annotations

import asyncio
import re
from itertools import islice

from truename import syntax
from truename.analysis import imports
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import module_loaders
from truename.analysis.audit.usage import BY_NAME, CALLED, HiddenCaller, Usage
from truename.analysis.libraries import QUOTED, Libraries, pattern_for
from truename.analysis.symbols import module_uses, places
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import FIELD_KINDS, Declaration, spelling
from truename.text.paths import folder_of, folders_above, name_of

# An entry is beside its manifest, or in a folder such as `src`.
_ENTRY_DEPTH = 2
# So many of a module's unread values are searched for in the libraries.
_SETTINGS_TRIED = 5
# Patterns for a library's code, in which NAME stands for the name.
_MODULE = r"\b\w*(?:[mM]od|[mM]odule|[sS]ettings|[cC]onf|[cC]onfig|\w[eE]xports|[uU]serland)"
_ON_A_MODULE = rf"{_MODULE}\.NAME\b(?!\s*=[^=])|attr\(\s*(?:self\.)?{_MODULE},\s*{QUOTED}"


async def of_top_level(found: Findings, uses: Uses, usage: Usage) -> HiddenCaller | None:
    """Return why whatever loads a module that the project does not import may use one of its names."""
    call, main = found.call, found.main
    assert main.declaration
    if not (
        uses.modules_are_values
        and main.document.kind.dialect
        and uses.is_public(main.document, main.declaration)
    ):
        return None
    elsewhere = any(hit.document.path != main.path for hit in usage.hits)
    if elsewhere and found.mode != "full":
        return None
    if not imports.traces(main.document.kind):
        message = f"Nothing in the project uses it, so whatever loads {main.path} may look that name up."
        is_idle = usage.unused and not (usage.possible or uses.is_script(main.document))
        return HiddenCaller(message, CALLED, conjectured=True) if is_idle else None
    module = await module_uses.of(call, main.path)
    if not (module.named or module.is_imported_by_tests_alone(call)):
        return (
            await _of_a_route(found, uses)
            if found.mode == "full" and not found.uses_that_count(usage)
            else None
        )
    is_test = Testing.of(main.document.kind).is_test_code(main.path)
    is_run = uses.is_script(main.document) and not module.named
    exports = await asyncio.to_thread(uses.public_names, main.document, main.declaration)
    inside = (hit for hit in usage.hits if not (hit.declaration or uses.only_exports(hit.document, hit.site)))
    used = any(
        not main.declaration.start <= hit.site.offset < main.declaration.end or elsewhere for hit in inside
    )
    # A string that spells the whole path to it shows how it is loaded, and follows an edit.
    used = used or any(hit.exact and hit.site.receiver and hit.site.form != "code" for hit in usage.possible)
    where = (
        f"{main.path} may be loaded by its name"
        if module.importers or len(module.paths) > 1
        else f"Nothing imports {main.path}"
    )
    # Its own name means nothing to a loader if it is exported only under others, such as `default`.
    is_aliased = main.name not in exports
    if found.mode == "full" and not (is_aliased or (is_run and used)):
        library = await asyncio.to_thread(_library_that_loads, found, used or bool(module.importers))
        if library:
            return HiddenCaller(f"{where}, and {library} looks up {main.name}.", CALLED)
    may_be_a_setting = used and main.kind in FIELD_KINDS and not (module.importers or is_run or is_test)
    if found.mode == "full" and may_be_a_setting and await asyncio.to_thread(_is_for_an_unseen_tool, found):
        return HiddenCaller(f"{where}, which may hold the settings of a tool that is not installed.", BY_NAME)
    is_used_inside = any(hit.document.path == main.path and hit.reads for hit in usage.hits)
    may_be_a_hook = found.mode == "full" and "/" in main.path and not (is_used_inside or is_test)
    is_only_tested = module.importers and module.is_imported_by_tests_alone(call)
    if may_be_a_hook and is_only_tested and (lister := await module_loaders.lister(call, main.path)):
        message = f"{lister} may load every module of its folder, and look up {main.name}."
        return HiddenCaller(message, CALLED)
    is_imported = module.importers and not (module.named and module.is_imported_by_tests_alone(call))
    if used or is_imported or is_run or is_test or uses.marks(main.declaration):
        may_be_offered = found.mode == "full" and uses.package_entry and not (is_run or is_test)
        return await asyncio.to_thread(_of_an_entry, found, module) if may_be_offered else None
    taken = f"take it as {min(exports)}" if is_aliased else "look that name up"
    message = f"{where} and it does not use {main.name} itself, so whatever loads it may {taken}."
    has_manifest = any(map(call.catalog.is_manifest, call.snapshot.files))
    stops = ("move", "delete", "signature") if is_aliased else CALLED
    return HiddenCaller(message, stops, conjectured=not (has_manifest or module.named))


def _of_an_entry(found: Findings, module: module_uses.ModuleUses) -> HiddenCaller | None:
    """Return why a name must stay in the module from which a package's users take it. Blocks."""
    call, main = found.call, found.main
    stem = name_of(main.symbols.stem(main.path))
    # The manifest names the built file, which is in another folder.
    entry = re.compile(Uses.of(main.document.kind).package_entry.replace("STEM", re.escape(stem)))
    manifests = (path for path in call.snapshot.mentioning(stem) if call.catalog.is_manifest(path))
    above = (path for path in manifests if folder_of(path) in islice(folders_above(main.path), _ENTRY_DEPTH))
    manifest = next((path for path in above if entry.search(call.document(path).text)), "")
    if not (manifest and module.is_imported_by_tests_alone(call)):
        return None
    return HiddenCaller(
        f"{manifest} offers what {main.path} exports to its users. Give keep_export.", ("move",)
    )


async def _of_a_route(found: Findings, uses: Uses) -> HiddenCaller | None:
    """Return why a library may use an idle name of a module that is imported, but not for its default export.

    Such a module is also loaded by its place, as a route is whose types another route imports.
    """
    call, main = found.call, found.main

    def default() -> Declaration | None:
        outline = syntax.outline(main.document)
        return next((one for one in outline if uses.public_names(main.document, one) == {"default"}), None)

    def library(importers: list[tuple[str, int]]) -> str:
        for path, offset in importers:
            statement = next(one for one in syntax.imports(call.document(path)) if one.offset == offset)
            is_taken = not statement.names or any(name in ("default", "*") for name, _ in statement.names)
            if is_taken and not Testing.of(call.kind(path)).is_test_code(path):
                return ""
        return _library_that_loads(found, has_other_uses=True)

    if "default" not in main.document.text or await asyncio.to_thread(default) is None:
        return None
    name = await asyncio.to_thread(library, await imports.importers_of(call, main.path))
    message = f"Nothing imports the default export of {main.path}, and {name} looks up {main.name}."
    return HiddenCaller(message, CALLED) if name else None


def _is_for_an_unseen_tool(found: Findings) -> bool:
    """Return whether a module sets several values that it never reads, and no library takes them. Blocks."""
    document, libraries = found.main.document, Libraries(found.call, found.main.path)
    values = (
        one for one in syntax.outline(document) if one.kind in FIELD_KINDS and not one.name.startswith("_")
    )
    unread = [one.name for one in values if len(places.sites(document, one.name)) == 1]
    used = [one for one in libraries.serving(standard=False) if found.call.snapshot.mentioning(one.stem)]
    return len(unread) > 1 and not any(
        libraries.spelling(name, pattern_for(name, _ON_A_MODULE, QUOTED), used)
        for name in unread[:_SETTINGS_TRIED]
    )


def _library_that_loads(found: Findings, has_other_uses: bool) -> str:
    """Return the name of a library that takes the symbol's name from a module, or ""."""
    name = found.main.name
    libraries = Libraries(found.call, found.main.path)
    # A name of several words that a library quotes is no coincidence, unless the project itself uses it.
    quoted = (QUOTED,) if len(spelling.parts(name)) > 1 and not has_other_uses else ()
    installed = libraries.serving(standard=not has_other_uses)
    if has_other_uses:
        # An environment may be shared, so only a library that the project names is likely to load it.
        installed = [one for one in installed if found.call.snapshot.mentioning(one.stem)]
    return libraries.spelling(name, pattern_for(name, _ON_A_MODULE, *quoted), installed)

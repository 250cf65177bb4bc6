"""The modules that register something as they load, and that nothing loads."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.outside import module_loaders
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.overlaid_call import overlaid, snapshot_with
from truename.analysis.diagnostics.uses.broken_declarations import Checked
from truename.analysis.diagnostics.versions import Change
from truename.analysis.imports.graphs import resolver_for
from truename.analysis.symbols import module_uses, places
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Import, Site
from truename.text.document import Document
from truename.workspace.call import Call

# A statement at the top level that only calls a method, as `post_save.connect(notify)` does.
_CALL = re.compile(r"(?m)^\w+(?:\.\w+)+\(")
# A variable for a part of an application, which serves nothing until another module takes it in.
_ROUTER = re.compile(r"(?m)^(\w+) = [\w.]*(?:Router|Blueprint)\(")


async def find(call: Call, checked: Checked) -> list[Hit]:
    """Return what registers in each such module: it is new, or its last import looked unused and has gone."""
    modules = await asyncio.to_thread(lambda: {*_once_loaded(call, checked.change)})
    modules |= await asyncio.to_thread(lambda: {*_new_and_registering(call, checked.change)})
    effects = await asyncio.to_thread(lambda: [*filter(None, map(_first_effect, modules))])
    hits = sorted((hit for hit in effects if checked.within(hit.document.path)), key=lambda hit: hit.key)
    if not hits:
        return []
    async with overlaid(call, checked.change.after) as later:
        return [hit for hit in hits if await is_one(later, hit.document.path)]


async def is_one(call: Call, path: str) -> bool:
    """Return whether nothing but tests is seen to load a module: no import, no string and no library."""
    module = await module_uses.of(call, path)
    if module.named or module.handed_on or not module.is_imported_by_tests_alone(call):
        return False
    is_a_script = Uses.of(call.kind(path)).is_script(call.document(path))
    # The index of a package is loaded with any of its modules.
    is_an_index = module_loaders.package_of(call, path) == path
    return not (is_a_script or is_an_index or await module_loaders.by_its_place(call, path, module))


def _once_loaded(call: Call, change: Change) -> Iterator[Document]:
    """Yield the modules of the imports that a change drops from the program, and whose names were unused."""
    dropped = [(old, one) for old, new in change.pairs() if old and new for one in _dropped_unused(old, new)]
    earlier = snapshot_with(call, change.before) if dropped else call.snapshot
    for importer, found in dropped:
        resolver = resolver_for(earlier, importer.kind)
        targets = resolver and resolver.resolve(importer.path, found)
        yield from filter(None, map(change.new, targets or ()))


def _new_and_registering(call: Call, change: Change) -> Iterator[Document]:
    """Yield the new modules that fill a router, or add to an object of the project as `@app.route` does."""
    for module in (new for old, new in change.pairs() if new and not old):
        kind, path = module.kind, module.path
        if not Uses.of(kind).has_dotted_modules or Testing.of(kind).is_test_code(path):
            continue
        marks = (mark for one in syntax.outline(module) for mark in one.decorators if "." in mark)
        holders = {mark.partition(".")[0] for mark in marks}
        if holders and (holders & {*_ROUTER.findall(module.text), *_imported_objects(call, change, module)}):
            yield module


def _imported_objects(call: Call, change: Change, module: Document) -> Iterator[str]:
    """Yield the names that a module imports from the project, but for those that are modules themselves."""
    resolver = resolver_for(snapshot_with(call, change.after), module.kind)
    for one in syntax.imports(module):
        for name, local in one.names:
            targets = resolver and resolver.resolve(
                module.path, Import(one.module, one.offset, ((name, local),))
            )
            reached = {Symbols.of(module.kind).module_parts(path)[-1] for path in targets or ()}
            # In `from app import app`, the module of that name is the one that has the object.
            if reached and name not in reached - {one.module.rpartition(".")[2]}:
                yield local


def _dropped_unused(old: Document, new: Document) -> Iterator[Import]:
    """Yield an import for each name that a file of the program never used, and no longer imports."""
    if not Uses.of(old.kind).has_dotted_modules or Testing.of(old.kind).is_test_code(old.path):
        return
    kept = {(one.module, name) for one in syntax.imports(new) for name in one.names or [None]}
    for one in syntax.imports(old):
        for name in (name for name in one.names or [None] if (one.module, name) not in kept):
            local = name[1] if name else one.module.rpartition(".")[2]
            if not any(site.role in ("use", "call") for site in places.sites(old, local)):
                yield Import(one.module, one.offset, (name,) if name else ())


def _first_effect(module: Document) -> Hit | None:
    """Return the first declaration that a decorator may register, or else the first call at the top level."""
    marked = next((one for one in syntax.outline(module) if Uses.of(module.kind).marks(one)), None)
    if marked:
        return Hit(module, Site(marked.name, marked.offset, "declaration"), reason="unloaded")
    calls = (one for one in _CALL.finditer(module.text) if syntax.identifiers(module, *one.span()))
    return next((Hit(module, Site("", one.start(), "use"), reason="unloaded") for one in calls), None)

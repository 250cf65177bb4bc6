"""The modules that register something as they load, and that nothing loads any more."""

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
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Import, Site
from truename.text.document import Document
from truename.workspace.call import Call

# A statement at the top level that only calls a method, as `post_save.connect(notify)` does.
_CALL = re.compile(r"(?m)^\w+(?:\.\w+)+\(")


async def find(call: Call, checked: Checked) -> list[Hit]:
    """Return what registers in each module that has lost its last import, which looked like an unused one."""
    modules = await asyncio.to_thread(lambda: {*_once_loaded(call, checked.change)})
    effects = await asyncio.to_thread(lambda: [*filter(None, map(_first_effect, modules))])
    hits = [hit for hit in effects if checked.within(hit.document.path)]
    if not hits:
        return []
    async with overlaid(call, checked.change.after) as later:
        return [
            hit for hit in sorted(hits, key=lambda hit: hit.key) if await is_one(later, hit.document.path)
        ]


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
    for old, new in change.pairs():
        if not (old and new and Uses.of(old.kind).has_dotted_modules):
            continue
        kept = {(one.module, name) for one in syntax.imports(new) for name in one.names or [None]}
        for one in syntax.imports(old) if not Testing.of(old.kind).is_test_code(old.path) else ():
            for name in (name for name in one.names or [None] if (one.module, name) not in kept):
                local = name[1] if name else one.module.rpartition(".")[2]
                is_used = any(site.role in ("use", "call") for site in places.sites(old, local))
                resolver = None if is_used else resolver_for(snapshot_with(call, change.before), old.kind)
                alone = Import(one.module, one.offset, (name,) if name else ())
                yield from filter(
                    None, map(change.new, (resolver and resolver.resolve(old.path, alone)) or ())
                )


def _first_effect(module: Document) -> Hit | None:
    """Return the first declaration that a decorator may register, or else the first call at the top level."""
    marked = next((one for one in syntax.outline(module) if Uses.of(module.kind).marks(one)), None)
    if marked:
        return Hit(module, Site(marked.name, marked.offset, "declaration"), reason="unloaded")
    calls = (one for one in _CALL.finditer(module.text) if syntax.identifiers(module, *one.span()))
    return next((Hit(module, Site("", one.start(), "use"), reason="unloaded") for one in calls), None)

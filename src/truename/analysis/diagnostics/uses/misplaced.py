"""The declarations that have moved to a file in which a framework or a test runner misses them."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence

from truename import frameworks, syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.overlaid_call import overlaid, snapshot_with
from truename.analysis.diagnostics.uses import unloaded_modules
from truename.analysis.diagnostics.uses.broken_declarations import Checked
from truename.analysis.diagnostics.uses.changed_declarations import ChangedDeclaration
from truename.analysis.diagnostics.uses.texts import program_files
from truename.analysis.diagnostics.versions import Change
from truename.analysis.symbols import module_uses, places
from truename.frameworks.base import Declared
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Site
from truename.workspace.call import Call
from truename.workspace.files.snapshot import Snapshot


async def find(call: Call, checked: Checked, relocated: Sequence[ChangedDeclaration]) -> list[Hit]:
    """Return each such declaration in its new file, or the tests that no longer see it."""
    change = checked.change
    pairs = await asyncio.to_thread(list, _old_and_new(change, relocated))
    if not pairs:
        return []
    hits = await asyncio.to_thread(list, _taken_for_others(call, change, pairs))
    async with overlaid(call, change.after) as later:
        # What becomes of a whole file that moves is said of that file.
        for old, new in (pair for pair in pairs if pair[0].document.path not in change.moves):
            is_for_tests = Testing.of(old.document.kind).is_test_code(old.document.path)
            if not (is_for_tests or Uses.of(new.document.kind).marks(new.declaration)):
                continue
            module = await module_uses.of(later, new.document.path)
            if module.importers or module.named:
                continue
            if is_for_tests:
                hits += await asyncio.to_thread(_lost_to_the_runner, call, change, old, new)
            elif await unloaded_modules.is_one(later, new.document.path):
                hits.append(_at(new, "unloaded"))
    return [hit for hit in hits if checked.within(hit.document.path)]


def _old_and_new(
    change: Change, relocated: Sequence[ChangedDeclaration]
) -> Iterator[tuple[Declared, Declared]]:
    """Yield each top-level declaration of a module that is imported by name, as it was and as it is now."""
    fresh: dict[str, list[Declared]] = {}
    for before, after in change.pairs():
        if after and Uses.of(after.kind).has_dotted_modules:
            kept = syntax.outline(before) if before and before.path == after.path else ()
            known = {one.name for one in kept}
            for one in (one for one in syntax.outline(after) if one.name not in known):
                fresh.setdefault(one.name, []).append(Declared(after, one))
    for old in (one.old for one in relocated):
        # A file that moves takes its declarations along.
        path = change.moves.get(old.path)
        for new in (new for new in fresh.get(old.name, ()) if path in (None, new.document.path)):
            if old.declaration and old.document.kind.family == new.document.kind.family:
                yield Declared(old.document, old.declaration), new


def _at(symbol: Declared, reason: str) -> Hit:
    document, declared = symbol
    return Hit(document, Site(declared.name, declared.offset, "declaration"), reason=reason)


def _taken_for_others(call: Call, change: Change, pairs: list[tuple[Declared, Declared]]) -> Iterator[Hit]:
    """Yield those that a framework knows by their place, unless a migration of the change names them."""
    earlier = snapshot_with(call, change.before)
    migrations = [new.text for _, new in change.pairs() if new and program_files.is_a_migration(new)]
    for old, new in pairs:
        is_migrated = any(new.declaration.name in text for text in migrations)
        if not is_migrated and frameworks.misplaced(earlier, old, new.document.path, stays_loaded=True):
            yield _at(new, "unseen")


def _lost_to_the_runner(call: Call, change: Change, old: Declared, new: Declared) -> list[Hit]:
    """Return a test or a fixture that only a runner loads, or the parameters that it no longer fills."""
    testing, name = Testing.of(old.document.kind), old.declaration.name
    had, has = (testing.tests(document, [one, *one.children]) for document, one in (old, new))
    earlier, later = snapshot_with(call, change.before), snapshot_with(call, change.after)
    is_above = new.document.path in testing.loaded_with(old.document.path, later.files)
    serves_some = is_above or testing.tests(new.document, syntax.declarations(new.document))
    if (had and not has) or (frameworks.supply(new) == "unasked" and not serves_some):
        return [_at(new, "unseen")]
    if frameworks.supply(new) != "asked":
        return []

    def asking(project: Snapshot, path: str) -> Iterator[tuple[Hit, bool]]:
        user = project.document(path)
        for site in (site for site in places.sites(user, name) if site.role == "binding"):
            yield Hit(user, site, reason="unmatched"), bool(frameworks.providers(project, user, site))

    served = (path for path in earlier.containing(name) if any(has for _, has in asking(earlier, path)))
    return [hit for path in served for hit, has in asking(later, path) if not has and _is_a_parameter(hit)]


def _is_a_parameter(hit: Hit) -> bool:
    function = places.enclosing_callable(hit.document, hit.site.offset)
    return function is not None and hit.site.offset < function.signature[1]

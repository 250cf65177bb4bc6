"""The names that a test gives to what replaces a module's exports. No server ties them to that module.

They stand in a mock's factory or keywords, in a table of stubs, in a fake's class, or in a module of its own.
"""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from truename.analysis import imports
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit, Use
from truename.languages.semantics.mocks import Mocks, ModuleMock
from truename.languages.semantics.testing import Testing


async def find(found: Findings) -> list[Hit]:
    """Return those names. One in the factory for a module that exports the symbol is a result."""
    call, main, mocks = found.call, found.main, Mocks.of(found.main.document.kind)
    if type(mocks) is Mocks or main.is_member or not main.declaration or main.declaration.local:
        return []

    replaced_in = cache(mocks.replaced_in)

    def in_mocks() -> list[Use]:
        paths = text_sites.files_of_family(call, main, main.name)
        tests = (path for path in paths if Testing.of(call.kind(path)).is_test_code(path))
        sites = text_sites.code_sites(call, tests, main.name)
        left = (use for use in sites if use.key not in found.verdicts and use.site.role != "call")
        return [use for use in left if replaced_in(use.document) and mocks.gives_name(*use)]

    candidates = await asyncio.to_thread(in_mocks)
    if not candidates:
        return []
    has_paths = any(mock.offset for use in candidates for mock in replaced_in(use.document))
    links = (await imports.graph(call)).links if has_paths else {}

    def judged() -> list[Hit]:
        modules = _ExportingModules(found, links)
        verdicts = (
            _verdict(use, mocks.factory_of(*use), replaced_in(use.document), modules) for use in candidates
        )
        return [hit for hit in verdicts if hit]

    return await asyncio.to_thread(judged)


class _ExportingModules:
    """The symbol's file, and the files that have it under its name and so may pass it on."""

    def __init__(self, found: Findings, links: Mapping[str, Sequence[imports.Link]]) -> None:
        main, self._links = found.main, links
        sure = (hit for hit in found.verdicts.values() if not hit.reason and hit.site.word == main.name)
        importing = (hit for hit in sure if hit.site.role == "import" and not hit.site.alias)
        self._paths = {main.path, *(hit.document.path for hit in importing)}
        stars = [
            (path, link.targets)
            for path, own in links.items()
            for link in own
            if ("*", "*") in link.source.names
        ]
        while more := {path for path, targets in stars if not self._paths.isdisjoint(targets)} - self._paths:
            self._paths |= more
        self._names = {main.symbols.module_parts(path)[-1] for path in self._paths}

    def include(self, path: str, mock: ModuleMock) -> bool | None:
        """Return whether a module that a file replaces is one of them. None if that is not known."""
        link = next((one for one in self._links.get(path, ()) if one.source.offset == mock.offset), None)
        if link and link.targets:
            return not self._paths.isdisjoint(link.targets)
        # A path that leads nowhere may be an alias that only the runner's config explains.
        return None if mock.name in self._names or (link and not link.outside) else False


def _verdict(
    use: Use, factory: ModuleMock | None, in_file: list[ModuleMock], modules: _ExportingModules
) -> Hit | None:
    """Return a name's hit, given the mock in whose factory it stands, if any, and all mocks of its file."""
    replaced = [factory] if factory else in_file
    answers = [modules.include(use.document.path, mock) for mock in replaced]
    if all(answer is False for answer in answers):
        return None
    # In `{ total }` the word is a variable too, which keeps its name.
    key = replace(use.site, role="keyword") if use.site.role == "use" else use.site
    return (
        Hit(use.document, key, textual=True)
        if factory and answers[0]
        else Hit(use.document, key, reason="key")
    )

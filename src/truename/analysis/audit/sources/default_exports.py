"""A module's default export. Importers name it as they like, so no search for its name finds them."""

from __future__ import annotations

import asyncio

from truename import syntax
from truename.analysis import imports
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.imports import untraced
from truename.languages.semantics.uses import Uses
from truename.syntax import Import, Site
from truename.workspace.call import Call


class DefaultExports:
    def __init__(self, *, followed: bool) -> None:
        self._is_wanted = followed
        self._followed: set[str] = set()
        # The imports that surely take the export under a name; and those that take it under none, or may.
        self._takers: list[Hit] = []
        self._nameless: list[Hit] = []

    async def sites(self, found: Findings) -> list[Use]:
        if not self._is_wanted or found.no_server:
            return []
        sites: list[Use] = []
        exporting = sorted({hit.document.path for hit in found.verdicts.values() if _is_default(hit)})
        for path in exporting:
            if path not in self._followed:
                self._followed.add(path)
                importers = await imports.importers_of(found.call, path)
                uses, passing_on = await asyncio.to_thread(self._read, found.call, path, importers)
                self._nameless += await _of_untraced(found.call, path)
                sites += uses
                exporting += passing_on
        return sites

    async def unresolved(self, found: Findings) -> list[Hit]:
        """Return the imports that give the export no name, and those whose name leads nowhere."""
        reached = {path for path, _ in found.verdicts}
        return [*self._nameless, *(hit for hit in self._takers if hit.document.path not in reached)]

    def _read(self, call: Call, path: str, importers: list[tuple[str, int]]) -> tuple[list[Use], list[str]]:
        """Return the sites that may mean a file's export, and the files that export it again."""
        uses, passing_on = [], []
        taking = Uses.of(call.kind(path)).default_names(call.document(path))
        for importer, offset in importers:
            document = call.document(importer)
            statement = next(one for one in syntax.imports(document) if one.offset == offset)
            local = [given for name, given in statement.names if name in taking and given != "*"]
            for word in dict.fromkeys((*local, taking[0])):
                uses += text_sites.code_sites(call, [importer], word)
            if local:
                self._takers.append(Hit(document, Site("", offset, "import"), reason="untyped"))
            use = Uses.of(document.kind).use_of_default(document, statement, whole="*" in taking)
            if use == "export":
                passing_on.append(importer)
            if use == "value":
                self._nameless.append(Hit(document, Site("", offset, "use"), reason="indirect"))
            elif use and not local:
                site = Site("", offset, "call" if use == "call" else "import")
                self._nameless.append(Hit(document, site, "alias", taking[0], alone=False))
        return uses, passing_on


async def _of_untraced(call: Call, path: str) -> list[Hit]:
    """Return the imports that may take a file's default export through an alias which only a tool knows."""

    def taking(importer: str, statement: Import) -> Hit | None:
        document = call.document(importer)
        names = Uses.of(call.kind(path)).default_names(call.document(path))
        use = Uses.of(document.kind).use_of_default(document, statement, whole="*" in names)
        is_taken = use or any(name in names for name, _ in statement.names)
        return Hit(document, Site("", statement.offset, "import"), reason="untyped") if is_taken else None

    importers = await untraced.importers_of(call, path)
    return await asyncio.to_thread(lambda: [hit for one in importers if (hit := taking(*one))])


def _is_default(hit: Hit) -> bool:
    return not hit.reason and Uses.of(hit.document.kind).is_default_export(hit.site, declares=hit.declaration)

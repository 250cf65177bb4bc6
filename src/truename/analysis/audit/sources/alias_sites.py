"""The other names by which code reaches a symbol: aliases, and the classes of a constructor."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place, members_of
from truename.languages.semantics.editing import Editing
from truename.syntax import TYPE_KINDS
from truename.workspace.call import Call


class Aliases:
    """Follows each name that a hit gives to the symbol, and for a constructor the names of its classes."""

    def __init__(self) -> None:
        self._has_classes = False

    async def sites(self, found: Findings) -> list[Use]:
        main, aliases = found.main, found.judge.aliases
        if not found.can_ask:
            return []
        if main.kind == "constructor" and not self._has_classes:
            self._has_classes = True
            with found.surviving():
                return await _constructor_sites(found)
        given = ((hit, _alias_given(main, hit)) for hit in found.verdicts.values())
        giving = [(hit, *alias) for hit, alias in given if alias and (hit.key[0], alias[1]) not in aliases]
        aliases |= {(hit.key[0], offset): word for hit, word, offset in giving}
        return await asyncio.to_thread(_alias_sites, found.call, main, giving) if giving else []


def _alias_given(main: Place, hit: Hit) -> tuple[str, int] | None:
    """Return the other name that a hit gives to the symbol. An assignment of a value only copies it."""
    alias, is_top_level = hit.site.alias, not (main.is_member or main.is_key)
    if (
        is_top_level
        and not hit.reason
        and Editing.of(hit.document.kind).passes_the_name_on(hit.document, hit.site)
    ):
        return hit.site.word, hit.site.offset
    if hit.reason or alias is None or alias[0] == "default":
        return None
    return alias if hit.site.role == "import" or main.kind in (*TYPE_KINDS, "function", "method") else None


def _alias_sites(call: Call, main: Place, giving: Sequence[tuple[Hit, str, int]]) -> list[Use]:
    """Return the sites of aliases, in the files that give them and in those that import them. Blocks."""
    uses: list[Use] = []
    shared: set[str] = set()
    for hit, word, offset in giving:
        around = (
            None
            if Place.at(hit.document, offset).is_member
            else places.enclosing_callable(hit.document, offset)
        )
        here = text_sites.code_sites(call, [hit.document.path], word)
        uses += [use for use in here if around is None or around.start <= use.site.offset < around.end]
        if around is None:
            shared.add(word)
    for word in sorted(shared):
        found = _code_sites(call, main, word)
        importing = {document.path for document, site in found if site.role == "import"}
        uses += [use for use in found if use.site.receiver or use.document.path in importing]
    return [use for use in uses if use.site.role not in ("binding", "keyword")]


async def _constructor_sites(found: Findings) -> list[Use]:
    """Record the classes that a constructor builds, and return the sites that could call it."""
    call, main, lineage = found.call, found.main, found.lineage
    owner = await lineage.owner(main)
    if owner is None or main.name == owner.name:
        return await asyncio.to_thread(_code_sites, call, main, main.name)
    subtypes = dict.fromkeys(await lineage.descendants(owner))
    classes, near = {owner}, {owner.path}
    for subtype in subtypes:
        line = [subtype, *await lineage.ancestors(subtype)]
        near |= {kind.path for kind in line}
        if not any(members_of(kind, main.name) for kind in line if kind in subtypes):
            classes.add(subtype)
    found.judge.classes = classes

    def search() -> list[Use]:
        # A `super` call leads here only from a subtype, or from a class that one mixes in.
        named = _code_sites(call, main, main.name)
        uses = [
            use for use in named if use.document.path in near or not main.symbols.is_super(use.site.receiver)
        ]
        for word in sorted({kind.name for kind in classes}):
            uses += [
                use for use in _code_sites(call, main, word) if use.site.role == "call" or use.site.alias
            ]
        return [use for use in uses if use.site.role not in ("binding", "keyword")]

    return await asyncio.to_thread(search)


def _code_sites(call: Call, main: Place, word: str) -> list[Use]:
    return text_sites.code_sites(call, text_sites.files_of_family(call, main, word), word)

"""Which of the audit's sites a rename changes, which keep the old name, and which stay open."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Mapping
from dataclasses import replace

from truename import syntax
from truename.analysis.audit.usage import Hit, Usage
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Key, Place
from truename.errors import ServerError
from truename.languages.semantics.editing import Editing
from truename.refactor.proposal import Undecided
from truename.refactor.rename import shared_bindings
from truename.refactor.rename.replacements import Sites
from truename.syntax import CODE_ROLES
from truename.text.splice import Edit
from truename.workspace.call import Call


class AuditedSites:
    """Completes `sites`, which hold what a server has proposed, from the audit."""

    def __init__(self, call: Call, main: Place, sites: Sites, moves: Mapping[str, str]) -> None:
        self._call = call
        self._main = main
        self._sites = sites
        self._moves = moves
        # The sites that were changed or left on our own judgement, which no server vouches for.
        self.judged: list[Hit] = []
        # Where the old name lives on as another name for the symbol.
        self._aliases: set[Key] = set()

    async def complete(self, usage: Usage) -> list[Undecided]:
        """Add the audit's sites, and return those that are neither renamed nor surely another symbol's."""
        sites = self._sites
        usage = replace(
            usage,
            hits=[hit for hit in usage.hits if hit.key not in sites.kept],
            possible=[hit for hit in usage.possible if hit.key not in sites.kept],
        )
        for hit in (*usage.hits, *(hit for hit in usage.possible if hit.key in sites)):
            if edit := self._in_markup(hit):
                sites.put_edit(hit.document, hit.site.offset, edit)
        proved = [hit for hit in usage.hits if hit.textual and hit.link != "alias"]
        hits = [hit for hit in usage.hits if hit.site.word == sites.old and hit.site.role != "prose"]
        hits = [hit for hit in hits if not hit.textual or hit.link == "alias"]
        await asyncio.to_thread(self._add, [hit for hit in hits if hit.alone and not hit.site.receiver])
        # With `{ old: new }` in the edit, `x.old` may go through that key.
        keys = {key for key, text in sites.items() if text.startswith(f"{sites.old}:")}
        await asyncio.to_thread(self._add, [hit for hit in hits if hit.alone and not keys])
        self._aliases = keys | {(hit.key[0], hit.site.alias[1]) for hit in hits if hit.site.alias}
        self._aliases |= {key for key, text in sites.items() if text.endswith(f" {sites.old}")}
        possible = await asyncio.to_thread(self._add_proved, proved)
        for hit in hits:
            if not hit.alone or hit.key not in sites:
                possible += await self._decide(hit)
        possible += [hit for hit in usage.possible if hit.shared or hit.key not in sites]
        for hit in possible:
            sites.discard(hit.key)
        if self._main.declaration is None and sites.get(self._main.key) == sites.new:
            document = self._main.document
            for offset in await asyncio.to_thread(
                Editing.of(document.kind).documenting, document, self._main.offset
            ):
                sites.put(document, offset, sites.new)
        return await asyncio.to_thread(self._undecided, possible)

    def open_site(self, hit: Hit, *, rebinds: bool = False) -> Undecided:
        """Return a possible site or a mention, with the edit that accepting it would make."""
        document, site = hit.document, hit.site
        if edit := self._in_markup(hit):
            return Undecided(hit, [edit], blocks=not hit.harmless)
        text = self._text_for(hit)
        if text and rebinds and site.role == "import":
            # It takes another symbol, which keeps its own name.
            text = f"{site.word} as {text}"
        rewritable = text and document.text.startswith(site.word, site.offset)
        edits = [Edit(site.offset, site.offset + len(site.word), text)] if text and rewritable else None
        return Undecided(hit, edits, blocks=not hit.harmless, presumed=hit.exact and bool(edits))

    def _in_markup(self, hit: Hit) -> Edit | None:
        """Return the edit for a site in a template that respells the name, or uses it twice over."""
        main, sites = self._main, self._sites
        if not hit.document.kind.host:
            return None
        # A component's own template reads its properties as variables, and its users set them as attributes.
        is_property = main.is_member or main.is_key or main.symbols.is_property(main.document, main.offset)
        owners = main.declaration.scope[-1:] if main.declaration and not main.document.kind.host else ()
        is_own = hit.document.path == main.path or any(places.sites(hit.document, one) for one in owners)
        return syntax.markup_rename(
            hit.document, hit.site.offset, sites.old, sites.new, is_key=is_property and not is_own
        )

    def _undecided(self, possible: list[Hit]) -> list[Undecided]:
        found = {hit.key: self.open_site(hit) for hit in possible}
        for hit in shared_bindings.left_behind(self._sites):
            found[hit.key] = self.open_site(hit, rebinds=True)
        return list(found.values())

    def _text_for(self, hit: Hit) -> str | None:
        new = hit.respelled(self._sites.old, self._sites.new)
        if new is None or hit.site.role not in CODE_ROLES:
            return new
        is_member = self._main.is_member or self._main.is_key
        return Editing.of(hit.document.kind).renamed(hit.document, hit.site, new, member=is_member)

    def _add(self, hits: Iterable[Hit]) -> None:
        sites = self._sites
        # After `{ new: old } = x`, the bare name is a local one that stays.
        keeping = {path for (path, _), text in sites.items() if text.endswith(f" {sites.old}")}
        for hit in hits:
            document, site = hit.document, hit.site
            # `import name as name` only marks a re-export.
            if site.role == "import" and site.alias and site.alias[0] == sites.old:
                sites.put(document, site.alias[1], sites.new)
            local = document.path in keeping and not site.receiver and site.role in ("use", "call")
            if hit.key not in sites and not local:
                sites.put(document, site.offset, self._text_for(hit) or sites.new)
                self.judged.append(hit)

    def _add_proved(self, hits: Iterable[Hit]) -> list[Hit]:
        """Add the sites that only the audit knows, and return those of them that cannot be rewritten."""
        left = []
        for hit in hits:
            if hit.key in self._sites or hit.link == "constructor":
                continue
            if text := self._text_for(hit):
                self._sites.put(hit.document, hit.site.offset, text, hit.site.word)
            else:
                left.append(replace(hit, reason="string"))
        return left

    async def _decide(self, hit: Hit) -> list[Hit]:
        """Rename a site with several meanings if all of them are renamed. Else return it as possible."""
        site, sites, renamed = hit.site, self._sites, hit.key in self._sites
        if renamed and not site.receiver:
            return []
        if site.role not in CODE_ROLES:
            return [replace(hit, reason="string")]
        try:
            found = await resolve.definitions(self._call, hit.document, site.offset)
        except ServerError as error:
            self._call.gap(error)
            return [replace(hit, reason="error")]
        targets = [place.key for place in found if place.name == sites.old]
        if not targets:
            return [] if renamed else [replace(hit, reason="untyped")]
        keys = [key for key in targets if sites.get(key).startswith(f"{sites.old}:")]
        aliases = [key for key in targets if key in self._aliases and sites.get(key) != sites.new]
        # After `{ old: new } = value`, the member that the variable was taken from keeps its name.
        keys += targets if sites.get(self._main.key).startswith(f"{sites.old}:") else ()
        # `total = cart.total` makes a name of its own, which keeps working. So does `total = table[key]`.
        is_variable = not site.receiver and any(
            one.is_assigned_locally and one.key not in sites for one in found
        )
        if not renamed and (keys or is_variable or (aliases and not (site.receiver and aliases[0] in sites))):
            self.judged.append(hit)
        elif all(key in sites or (key[0] in self._moves and not key[1]) for key in targets):
            self._add([hit])
        else:
            return [replace(hit, reason="protocol" if site.receiver else "indirect")]
        return []

"""What a server makes of a rename. It only proposes: of its edit, just the changes of the name are taken."""

from __future__ import annotations

import asyncio
import re

from truename.analysis.audit import text_sites
from truename.analysis.audit.usage import Usage, Use
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Place
from truename.errors import InputError, ServerError
from truename.languages.semantics.editing import Editing
from truename.languages.semantics.uses import Uses
from truename.lsp import ResponseError
from truename.refactor.changeset import ChangeSet
from truename.refactor.code import Code
from truename.refactor.rename import replacements
from truename.refactor.rename.replacements import Sites
from truename.refactor.server_edits import ServerEdits
from truename.syntax import CODE_ROLES
from truename.text.document import Document
from truename.workspace.call import Call

_CONFLICT = re.compile(r"conflict|shadow|already", re.IGNORECASE)
# The server would rename a method without its interface. The audit renames both, and the trial judges that.
_HALF_DONE = re.compile(r"no longer assignable to")


class ServerRename:
    """Adds to `sites` what the servers would change, in the forms that they choose."""

    def __init__(self, call: Call, main: Place, sites: Sites) -> None:
        self._call = call
        self._main = main
        self._sites = sites
        # The files that are named after the symbol, with their new paths.
        self.moves: dict[str, str] = {}

    async def ask(self, usage: Usage) -> list[str]:
        """Ask from the symbol and its bases, and return the server's objection to the new name, if any.

        A server that merely cannot rename such a symbol objects to nothing: the audit has its sites.
        """
        main, sites = self._main, self._sites
        # Some servers rename only from the base.
        starts = [place for place in (*usage.bases, main) if self._call.snapshot.is_project(place.path)]
        objections = [await self._ask_at(p.document, p.offset) for p in starts if p.key not in sites]
        if main.declaration and not (main.is_member or main.declaration.local):
            await asyncio.to_thread(self._follow_exports)
            await self._follow_patterns()
        elif main.is_member or main.is_key:
            await self._spare_importers()
        return [] if main.key in sites else list(filter(None, objections))[:1]

    async def _ask_at(self, document: Document, offset: int) -> str:
        new = self._sites.new
        try:
            session = await (await self._call.server(document.path)).for_position(document, offset)
            if not session.offers("rename"):
                return ""
            edit = await session.rename(document, offset, new)
        except ResponseError as error:
            words = " ".join(error.words.split())[:400].rstrip(".")
            of_the_name = _CONFLICT.search(words) or re.search(rf"[\"'`]{re.escape(new)}[\"'`]", words)
            return f"The server objects: {words}." if of_the_name and not _HALF_DONE.search(words) else ""
        except ServerError as error:
            self._call.gap(error)
            return ""
        changes = ChangeSet(self._call)
        try:
            await asyncio.to_thread(ServerEdits(self._call, session, changes).add, edit)
        except InputError as error:
            if error.code not in ("outside_root", "refused") or not self._main.is_member:
                raise
            cause = "as it implements or overrides a dependency's member, or is used through a link"
            message = f"{self._main.qualified} would have to be renamed outside the project too, {cause}."
            raise InputError("refused", f"{message} {error.message}") from error
        self.moves |= changes.moves
        for path, text in changes.texts().items():
            await asyncio.to_thread(self._take, changes.origin(path), text, session.name)
        return ""

    def _take(self, path: str, text: str | None, server: str) -> None:
        """Take, of what a server would make of one file, the changes of the name in code."""
        snapshot, sites = self._call.snapshot, self._sites
        if text is None or not snapshot.exists(path):
            raise InputError("refused", f"{server}'s rename creates or deletes {path}; rename it by hand.")
        document = self._call.document(snapshot.real(path))
        code, facet = Code(document), Editing.of(document.kind)
        after = Code(document.with_text(text)).document.text
        changed = replacements.read(code.document.text, after, sites.old, sites.new)
        # A server misreads a file in another encoding, may respell a component's markup, and may rename the
        # accessors of a field with it. The audit has the sites in all three.
        is_plain = document.encoding.codec == "utf-8" and code.document is document
        if (
            changed is None
            and is_plain
            and not replacements.differ_in_names(document.text, after, sites.old, sites.new)
        ):
            message = (
                f"{server}'s rename would change text other than {sites.old} in {path}, so it is not used."
            )
            raise InputError("refused", f"{message} Restart the server, and ask again.")
        if not (changed and snapshot.is_project(document.path)):
            return
        changed = {code.in_file(offset): form for offset, form in changed.items()}
        for site in places.sites(document, sites.old):
            is_outer = self._main.is_member and self._main.symbols.means_outer_name(document, site)
            form = changed.get(site.offset) if site.word == sites.old and not is_outer else None
            is_code = site.role in (*CODE_ROLES, "export")
            if form and (
                is_code
                or facet.is_key_string(document, site)
                or facet.is_reference_in_comment(document, site)
            ):
                if form == sites.new and facet.is_hidden_shorthand(document, site):
                    form = facet.renamed(document, site, form, member=self._main.is_member)
                sites.put(document, site.offset, form)

    def _follow_exports(self) -> None:
        """Give exports the new name, where a server keeps the old one as an alias."""
        sites = self._sites
        aliased = [(self._call.document(path), at) for (path, at), text in sites.items() if text != sites.new]
        exports = [(d, offset) for d, offset in aliased if Editing.of(d.kind).is_exported(d, offset)]
        for document, offset in exports:
            sites.put(document, offset, sites.new)

    async def _spare_importers(self) -> None:
        """Keep the old name in the files that import the variable of `export const { new: old } = value`."""
        call, sites = self._call, self._sites
        keeping = [key for key, text in sites.items() if text == f"{sites.new}: {sites.old}"]

        def elsewhere() -> tuple[set[Place], list[Use]]:
            named = (Place.at(call.document(path), offset) for path, offset in keeping)
            variables = {one for one in named if one.declaration}
            paths = text_sites.files_of_family(call, self._main, sites.old) if variables else ()
            return variables, text_sites.code_sites(call, paths, sites.old)

        variables, uses = await asyncio.to_thread(elsewhere)
        for use in (use for use in uses if use.key not in keeping):
            if not variables.isdisjoint(await resolve.definitions(call, use.document, use.site.offset)):
                sites.discard(use.key)
                sites.kept.add(use.key)

    async def _follow_patterns(self) -> None:
        """Rename the variable of `const { old } = require(...)` too, with the uses that it has."""
        call, sites = self._call, self._sites

        def patterns() -> list[tuple[Document, int]]:
            documents = map(call.document, text_sites.files_of_family(call, self._main, sites.old))
            found = ((d, site.offset) for d in documents for site in places.sites(d, sites.old))
            return [(d, offset) for d, offset in found if Editing.of(d.kind).is_shorthand_pattern(d, offset)]

        for document, offset in await asyncio.to_thread(patterns):
            # A variable may keep the old name, unless other files import it under that.
            declared = places.declaration_at(document, offset)
            is_shared = declared is not None and Uses.of(document.kind).is_public(document, declared)
            written = sites.get((document.path, offset))
            if written == sites.new or (written.startswith(f"{sites.new}:") and not is_shared):
                continue
            targets = await resolve.definitions(call, document, offset)
            reached = {sites.get(place.key) for place in targets if place.key != (document.path, offset)}
            if reached == {sites.new}:
                await self._ask_at(document, offset)
                sites.put(document, offset, sites.new)

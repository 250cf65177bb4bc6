"""`rename_symbol`. A server's rename is a proposal: it is checked against the text, and completed."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from typing import Any

from truename import syntax
from truename.errors import InputError, ServerError, Unavailable
from truename.features import places, resolve
from truename.features.audit import audit
from truename.features.locate import Subject, Target, locate
from truename.features.places import Place
from truename.features.refactor import clashes, hidden, parameters, respelling, trial
from truename.features.refactor.draft import Draft
from truename.features.usage import Hit, Usage
from truename.lsp import ResponseError
from truename.model import Answer, Record, count
from truename.syntax import CODE_ROLES, Site
from truename.text.splice import Edit, splice
from truename.workspace.call import Call
from truename.workspace.edits import propose

_PREPARE, _RENAME = "textDocument/prepareRename", "textDocument/rename"


async def preview(call: Call, target: Target, new_name: str) -> Answer[Any]:
    subject = await locate(call, target, write=True)
    _check(call, subject, new_name)
    return await _Rename(call, subject, new_name).run()


def _check(call: Call, subject: Subject, new: str) -> None:
    place = subject.place
    if not call.snapshot.is_project(place.path):
        raise InputError("refused", f"{place.qualified} belongs to a dependency ({place.path}), so it stays.")
    if place.is_module:
        raise InputError("refused", f"{place.name} is a module; rename {place.path} with move_file.")
    if place.kind == "constructor":
        raise InputError("refused", f"{place.qualified} is a constructor; rename its class instead.")
    if syntax.is_keyword(place.path, new):
        raise InputError("bad_argument", f"{new} is a keyword; choose another name.")
    if not syntax.is_identifier(place.path, new):
        raise InputError("bad_argument", f"{new[:60]!r} is not a valid identifier; give the bare new name.")
    if new == place.name:
        raise InputError("bad_argument", f"{place.qualified} has that name already; choose another.")


class _Rename:
    def __init__(self, call: Call, subject: Subject, new: str) -> None:
        self._call = call
        self._subject = subject
        self._main = subject.place
        self._old = subject.name
        self._new = new
        # What takes the place of the old name, by path and offset.
        self._sites: dict[str, dict[int, str]] = {}
        self._moves: dict[str, str] = {}
        self._possible: list[Hit] = []
        self._blockers: list[str] = []

    async def run(self) -> Answer[Any]:
        call, main, old, new = self._call, self._main, self._old, self._new
        served = await self._prepare()
        usage = await audit(call, self._subject, "full", family=True)
        if served:
            await self._ask_server(usage)
        await self._complete(usage)
        texts = await asyncio.to_thread(self._texts)
        declared = await asyncio.to_thread(self._declared)
        risky = [hit for hit in self._possible if not hidden.is_inert(hit, main)]
        self._blockers += trial.site_blockers(risky, "possible site", f"would keep the name {old}")
        self._blockers += hidden.callers(call, declared, usage.bases)
        self._blockers += await clashes.find(call, declared, self._sites, texts, old, new)
        texts = {self._moves.get(path, path): text for path, text in texts.items()}
        errors = await trial.new_errors(call, texts, moves=self._moves, renamed=(old, new)) if served else []
        self._blockers += trial.error_blockers(errors)
        title = f"rename {main.qualified} to {new}"
        answer = await propose(
            call, title, texts, moves=self._moves, blockers=self._blockers, word=old, new_word=new
        )
        total = sum(map(len, self._sites.values()))
        answer.symbol = self._subject.symbol
        answer.summary = f"rename to {new}: {count(total, 'site')} in {count(len(answer.results), 'file')}"
        answer.details["sites"] = total
        answer.results = [self._with_lines(row) for row in answer.results]
        if usage.prose:
            call.note("comments", f"Comments and prose that keep the name {old}: {usage.prose}.")
        return await trial.show(answer, self._possible, errors)

    async def _prepare(self) -> bool:
        """Whether there is a server. Raises if it says that nothing can be renamed here."""
        main = self._main
        try:
            session = await self._call.server(main.path)
        except Unavailable:
            return False
        if not session.supports(_PREPARE):
            return True
        try:
            reply, why = await session.at(_PREPARE, main.document, main.offset), "it gives no reason"
        except ResponseError as error:
            reply, why = None, error.words
        if not reply:
            raise InputError("refused", f"{session.name} cannot rename {main.qualified}: {why[:300]}")
        return True

    async def _ask_server(self, usage: Usage) -> None:
        """From each declaration that no earlier answer covered. Some servers rename only from the base."""
        starts = [place for place in (*usage.bases, self._main) if self._call.snapshot.is_project(place.path)]
        objection = ""
        for place in starts:
            session = await self._call.server(place.path)
            if place.offset in self._sites.get(place.path, ()) or not session.supports(_RENAME):
                continue
            try:
                edit = await session.at(
                    _RENAME, place.document, place.offset, {"newName": self._new}, project_wide=True
                )
            except ResponseError as error:
                objection = (
                    objection or f"{session.name} objects: {' '.join(error.words.split())[:400].rstrip('.')}."
                )
                continue
            except ServerError as error:
                self._call.note(
                    "not_covered" if isinstance(error, Unavailable) else error.code, error.message
                )
                continue
            draft = Draft(self._call)
            await asyncio.to_thread(draft.take, session, edit)
            await asyncio.to_thread(self._take, draft, session.name)
        if objection and self._main.offset not in self._sites.get(self._main.path, ()):
            self._blockers.append(objection)

    def _take(self, draft: Draft, server: str) -> None:
        call, old, new = self._call, self._old, self._new
        self._moves |= draft.moves
        for path, text in draft.texts.items():
            origin = draft.origin(path)
            if text is None or not call.snapshot.exists(origin):
                raise InputError(
                    "refused", f"{server}'s rename creates or deletes {path}; rename it by hand."
                )
            document = call.document(call.snapshot.real(origin))
            changes = respelling.read(document.text, text, old, new)
            # A server misreads a file in another encoding. The audit asks about its sites one by one.
            if changes is None and document.encoding.codec == "utf-8":
                message = (
                    f"{server}'s rename would change text other than {old} in {origin}, so it is not used."
                )
                raise InputError("refused", f"{message} Restart the server, and ask again.")
            for site in (
                places.sites(document, old) if changes and call.snapshot.is_project(document.path) else ()
            ):
                code = site.role in (*CODE_ROLES, "export") or respelling.is_key_string(document, site)
                if code and changes and site.offset in changes:
                    self._sites.setdefault(document.path, {})[site.offset] = changes[site.offset]

    async def _complete(self, usage: Usage) -> None:
        """Add the audit's sites to the server's. What is neither renamed nor surely another's is possible."""
        old = self._old
        hits = [hit for hit in usage.hits if hit.site.word == old and hit.site.role != "prose"]
        await asyncio.to_thread(self._add_all, [hit for hit in hits if hit.alone])
        undecided = list(usage.possible)
        for hit in hits:
            if not hit.alone:
                undecided += await self._decide(hit)
        found = await parameters.follow(self._call, self._main, self._sites)
        await asyncio.to_thread(self._add_all, found.hits)
        self._blockers += found.blockers
        undecided += found.possible + await asyncio.to_thread(hidden.sites, self._call, self._main)
        left = {hit.key: hit for hit in undecided if hit.reason == "protocol" and not hit.alone}
        left |= {
            hit.key: hit for hit in undecided if hit.site.offset not in self._sites.get(hit.document.path, ())
        }
        self._possible = list(left.values())

    def _add_all(self, hits: list[Hit]) -> None:
        member = self._main.is_member
        # A server keeps an export's old name as an alias, where we follow the name into its importers.
        for path, changes in self._sites.items() if not member else ():
            document = self._call.document(path)
            for offset in changes:
                if changes[offset] != self._new and respelling.is_exported(
                    document, Site(self._old, offset, "use")
                ):
                    changes[offset] = self._new
        for hit in hits:
            changes = self._sites.setdefault(hit.document.path, {})
            # After `{ new: old } = x`, the bare name is a local one that stays.
            kept = any(
                text.startswith(f"{self._new}:") or text.endswith(f" as {self._old}")
                for text in changes.values()
            )
            if hit.site.offset not in changes and not (
                kept and not hit.site.receiver and hit.site.role in ("use", "call")
            ):
                changes[hit.site.offset] = respelling.at_site(
                    hit.document, hit.site, self._new, member=member
                )

    async def _decide(self, hit: Hit) -> list[Hit]:
        """A site that leads to several places, or elsewhere, follows the declarations that it leads to."""
        site, renamed = hit.site, hit.site.offset in self._sites.get(hit.document.path, ())
        if site.role not in CODE_ROLES:
            return [replace(hit, reason="string")]
        if renamed and not site.receiver:
            return []
        try:
            targets = await resolve.definitions(self._call, hit.document, site.offset)
        except ServerError:
            return [replace(hit, reason="error")]
        targets = [place for place in targets if place.name == self._old]
        staying = [place for place in targets if place.offset not in self._sites.get(place.path, ())]
        if targets and not staying:
            self._add_all([hit])
        elif not targets:
            return [replace(hit, reason="untyped")]
        elif any(place.declaration is None for place in staying) and not site.receiver:
            # `total = cart.total` makes a local name, which keeps working.
            return []
        elif renamed or len(staying) < len(targets):
            return [replace(hit, reason="protocol", alone=False)]
        elif hit.link != "alias":
            return [replace(hit, reason="protocol")]
        return []

    def _texts(self) -> dict[str, str]:
        texts = {}
        for path, changes in self._sites.items():
            text = self._call.document(path).text
            assert all(text.startswith(self._old, offset) for offset in changes)
            if changes:
                texts[path] = splice(
                    text, (Edit(at, at + len(self._old), new) for at, new in changes.items())
                )
        return texts

    def _declared(self) -> list[Place]:
        found = (
            Place.at(self._call.document(path), at) for path, changes in self._sites.items() for at in changes
        )
        return [place for place in found if place.declaration and place.kind not in ("impl", "constructor")]

    def _with_lines(self, row: Record) -> Record:
        """The lines of a file's sites, which a cut diff would not show."""
        path = row.fields["path"]
        if not self._sites.get(path):
            return row
        lines = sorted({self._call.document(path).line_of(offset) for offset in self._sites[path]})
        shown = ",".join(map(str, lines[:12])) + ",..." * (len(lines) > 12)
        return Record(
            f"{path}:{shown}" if row.fields["change"] == "changed" else row.text,
            row.fields | {"lines": lines},
        )

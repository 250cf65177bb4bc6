"""Strings that name a member of a module: entry points, settings, and what a test replaces.

A mock replaces a name where it is looked up. So it follows the code that uses the name, and that may be
the code that moves even when the name itself stays.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import Literal

from truename import syntax
from truename.languages.semantics.moves import Moves
from truename.refactor.move_symbol.transfer import Source, Transfer
from truename.refactor.move_symbol.users import Users, named_member, replaces_member
from truename.refactor.pending_project import files_holding, site_at
from truename.text.document import Document
from truename.text.splice import Edit

Verdict = Literal["follows", "stays", "unsure"]


class _Lookups:
    """Knows in which of the two modules each name of a source is looked up after the move."""

    def __init__(self, transfer: Transfer, source: Source, users: Users) -> None:
        self._source, self._transfer, self._users = source, transfer, users
        bound = transfer.facet.bound_names(source.document) | {
            b.root for b in transfer.editor.bindings(source.document)
        }
        declaring = {one.offset for one in syntax.outline(source.document)}
        free = source.free_names().items()
        self._by_moved_code = {name for name, uses in free if {use.offset for use in uses} - declaring}
        # A mock can put one of these into the module, where it hides the built-in name.
        self._built_in = self._by_moved_code - bound
        self.names = (
            {*source.names, *self._by_moved_code} if transfer.facet.exports_everything else set(source.names)
        )

    def verdict(self, name: str, replaces: bool) -> Verdict:
        """Return what becomes of a reference to a member of the source, which may be one that replaces it."""
        stays = bool(self._source.staying_uses([name]))
        if name in self._built_in and not replaces:
            return "stays"
        if not replaces or not self._transfer.facet.exports_everything:
            return (
                "follows" if name in self._source.names or not (stays or self._is_declared(name)) else "stays"
            )
        if not stays:
            return "follows"
        return "unsure" if name in self._by_moved_code or self._is_looked_up_late(name) else "stays"

    def _is_declared(self, name: str) -> bool:
        return name in self._transfer.facet.bound_names(self._source.document)

    def _is_looked_up_late(self, name: str) -> bool:
        """Return whether another file reads a name from the module each time, and so sees a replacement."""
        users, source = self._users, self._source
        uses = (use for each in users.qualifying(source) for _, use in users.member_uses(each, source.path))
        return bool(users.importers(source, [name], late=True)) or any(use.member == name for use in uses)


def follow_named_members(transfer: Transfer, source: Source, users: Users) -> set[str]:
    """Rewrite or list what names a source's members, and return the names that the source must keep."""
    lookups, kept, following = _Lookups(transfer, source, users), users.taken_from(source), set()
    for document in users.qualifying(source):
        for _, use in users.member_uses(document, source.path):
            name = use.member or named_member(document, use)
            if name not in lookups.names or not replaces_member(document, use):
                continue
            verdict = lookups.verdict(name, bool(use.member) or transfer.facet.is_mock(document, use.start))
            users.follows[document.path, name] = verdict == "follows"
            transfer.judged.add((document.path, document.text.index(name, use.end)))
            if verdict == "follows" and not users.importers(source, [name]):
                following.add(name)
            elif verdict == "unsure":
                transfer.doubt(document, use.start, name, "string")
    return (kept - following) | follow_dotted_names(transfer, source, lookups.names, lookups.verdict)


def follow_dotted_names(
    transfer: Transfer, source: Source, names: Collection[str], judge: Callable[[str, bool], Verdict]
) -> set[str]:
    """Rewrite or list each `module.name` in text, and return the names of those that stay.

    `judge` is given a name, and whether the text replaces it for a test.
    """
    old, new = (
        transfer.facet.dotted_name(transfer.resolver, path) for path in (source.path, transfer.target.path)
    )
    if not names or old in ("", new):
        return set()
    members = "|".join(map(re.escape, sorted(names)))
    pattern = re.compile(rf"(?<![\w./-]){re.escape(old)}(?:[.:]|\s+import\s+)({members})\b(\.\w|, \w)?")
    kept = set()
    for document in files_holding(transfer.call, old):
        for found in pattern.finditer(document.text):
            context = Moves.of(document.kind).context(document, found.start())
            if context == "code" or (context == "comment" and found[1] not in source.names):
                continue
            replaces = not found[2] and transfer.facet.is_mock(document, found.start())
            verdict = (
                "unsure"
                if found[2] and found[2][0] == "," and " import" in found[0]
                else judge(found[1], replaces)
            )
            edit = Edit(found.start(), found.start() + len(old), new)
            transfer.judged.add((document.path, found.start(1)))
            if context == "comment":
                transfer.proposal.mentions.append(site_at(document, found.start(1), found[1], "", [edit]))
            elif verdict == "follows":
                _rewrite(transfer, document, edit)
            else:
                kept.add(found[1])
                if verdict == "unsure":
                    transfer.proposal.undecided.append(
                        site_at(document, found.start(1), found[1], "string", [edit])
                    )
    return kept


def _rewrite(transfer: Transfer, document: Document, edit: Edit) -> None:
    """Make an edit of a file on disk, which may lie in code that is about to move."""
    source = next(
        (each for each in transfer.sources if each.path == document.path and each.moves(edit.start)), None
    )
    if source:
        source.edits.append(edit)
    else:
        transfer.later.append((document, edit))

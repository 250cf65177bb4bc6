"""What a rename puts at each site of a name, and reading that back from a server's proposal."""

from __future__ import annotations

import re

from truename.analysis.symbols.places import Key, Place
from truename.errors import InputError
from truename.refactor.changeset import ChangeSet
from truename.text.document import Document
from truename.text.splice import Edit
from truename.workspace.files.word_index import whole_word


class Sites:
    """What takes the place of the old name at each site: the new one, or a form such as `new: old`."""

    def __init__(self, old: str, new: str) -> None:
        self.old = old
        self.new = new
        # The sites that keep the old name whoever proposes otherwise, as they mean a variable which does.
        self.kept: set[Key] = set()
        self._documents: dict[str, Document] = {}
        self._edits: dict[str, dict[int, Edit]] = {}

    def __contains__(self, key: Key) -> bool:
        return key[1] in self._edits.get(key[0], ())

    def __len__(self) -> int:
        return sum(map(len, self._edits.values()))

    def get(self, key: Key) -> str:
        """Return the text that a site gets, or "" if it stays."""
        return self._edits[key[0]][key[1]].text if key in self else ""

    def items(self) -> list[tuple[Key, str]]:
        return [((path, at), edit.text) for path, edits in self._edits.items() for at, edit in edits.items()]

    def documents(self) -> list[Document]:
        """Return the files that have sites, by path."""
        return [self._documents[path] for path in sorted(self._edits) if self._edits[path]]

    def put(self, document: Document, offset: int, text: str, word: str = "") -> None:
        """Record the text for a site. `word` is how the site spells the old name, if not as declared."""
        word = word or self.old
        if not document.text.startswith(word, offset):
            place = f"{document.path}:{document.line_of(offset)}"
            raise InputError("refused", f"The text at {place} is not {word}, so nothing is renamed.")
        self.put_edit(document, offset, Edit(offset, offset + len(word), text))

    def put_edit(self, document: Document, offset: int, edit: Edit) -> None:
        """Record the edit for a site, which may take in the markup around the name."""
        self._documents[document.path] = document
        self._edits.setdefault(document.path, {})[offset] = edit

    def discard(self, key: Key) -> None:
        self._edits.get(key[0], {}).pop(key[1], None)

    def lines(self, path: str) -> list[int]:
        return sorted({self._documents[path].line_of(offset) for offset in self._edits.get(path, ())})

    def declarations(self) -> list[Place]:
        """Return the declarations that get the new name. Blocks."""
        found = (Place.at(self._documents[path], offset) for (path, offset), _ in self.items())
        return [place for place in found if place.declaration and place.kind not in ("impl", "constructor")]

    def write(self, changes: ChangeSet) -> None:
        for path, edits in self._edits.items():
            changes.edit(self._documents[path], edits.values())

    def after(self, key: Key) -> Key:
        """Return where a site is once the edit is made. Of a form with both names, where the new one is."""
        path, offset = key
        edits = self._edits.get(path, {})
        shift = sum(len(edit.text) - (edit.end - edit.start) for at, edit in edits.items() if at < offset)
        own = edits.get(offset) or Edit(offset, offset, self.new)
        named = whole_word(self.new).search(own.text)
        return path, own.start + shift + (named.start() if named else 0)


def differ_in_names(before: str, after: str, old: str, new: str) -> bool:
    """Return whether two texts differ only in words that hold the name: `getTotal` and `getSum`."""
    olds, news = re.split(r"(\w+)", before), re.split(r"(\w+)", after)
    pairs = (pair for pair in zip(olds, news, strict=False) if pair[0] != pair[1])
    return len(olds) == len(news) and all(
        old.lower() in a.lower() and new.lower() in b.lower() for a, b in pairs
    )


def read(before: str, after: str, old: str, new: str) -> dict[int, str] | None:
    """Return what took the place of each `old` that changed, by offset, or None if anything else differs.

    It compares whole texts and not edits, since each server cuts up a change in its own way.
    """
    forms = [f"{a}{joint}{b}" for joint in (": ", " as ", " = ") for a, b in ((old, new), (new, old))]
    forms += sorted((old, new), key=len, reverse=True)
    offsets = [found.start() for found in whole_word(old).finditer(before)]
    changed: dict[int, str] = {}
    reached = at = 0
    for offset, following in zip(offsets, [*offsets[1:], len(before)], strict=False):
        gap, rest = before[reached:offset], before[offset + len(old) : following]
        # Servers shorten `new: old` and `old as new` to the new name alone.
        if not after.startswith(gap + old, at) and (
            short := re.search(rf"\b{re.escape(new)}(: | as )$", gap)
        ):
            gap = gap if after.startswith(gap, at) else gap[: short.start()]
        if not after.startswith(gap, at):
            return None
        at, reached = at + len(gap), offset + len(old)
        form = next((form for form in forms if after.startswith(form + rest[:40], at)), None)
        if form is None and (short := re.match(rf"(: | as ){re.escape(new)}\b", rest)):
            form, reached = new, reached + short.end()
        form = form or next((form for form in forms if after.startswith(form, at)), None)
        if form is None:
            return None
        at += len(form)
        if form != old:
            changed[offset] = form
    return changed if before[reached:] == after[at:] else None

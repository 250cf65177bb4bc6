"""What one call carries apart from its servers: its view of the disk, its deadline and its notes."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from truename.errors import ServerError, TruenameError, Unavailable
from truename.model import Note
from truename.text.cache import Cache
from truename.text.document import Document
from truename.text.file_kind import FileKind
from truename.text.paths import is_under
from truename.workspace.config.settings import Settings
from truename.workspace.files import confine

# Every tool's declaration names a call, and a client of the daemon should not have to load what one holds.
if TYPE_CHECKING:
    from truename.languages import Catalog
    from truename.workspace.files.snapshot import Snapshot

T = TypeVar("T")
# What is being waited for, and how much of it is done (0 to 1) if that is known.
Progress = Callable[[str, float | None], None]


@dataclass(kw_only=True)
class Context:
    root: Path
    settings: Settings
    catalog: Catalog
    snapshot: Snapshot
    # The client's environment, which under the daemon is not this process's.
    env: Mapping[str, str]
    # On the clock of `time.monotonic`.
    deadline: float
    progress: Progress
    # When the call's first attempt began, on the same clock.
    began: float = field(default_factory=time.monotonic)
    # Only `gap` and `remark` add to them, and nothing takes one away.
    notes: list[Note] = field(default_factory=list)
    # Paths outside the root that a server has returned. They alone may be read there.
    returned: set[str] = field(default_factory=set)
    # A copy of the context starts with an empty one, as the sessions in it report to the original.
    cache: Cache = field(default_factory=Cache, init=False)

    @property
    def remaining(self) -> float:
        """The seconds that are left until the deadline."""
        return max(0.0, self.deadline - time.monotonic())

    @property
    def gaps(self) -> list[Note]:
        """The notes so far that say what the answer lacks."""
        return [note for note in self.notes if note.is_gap]

    @property
    def whole(self) -> bool:
        """Whether no work has been skipped so far."""
        return not self.gaps

    def gap(self, cause: TruenameError | str, what: str = "") -> None:
        """Record work that was skipped or has failed. The answer is then no longer `complete`.

        The cause is an error, whose message follows `what`, or the code of a note that lowers the status.
        """
        if isinstance(cause, str):
            note = Note(cause, what)
        else:
            # A missing server leaves a part of the answer out. The rest of it is still worth reading.
            failed = isinstance(cause, ServerError) and not isinstance(cause, Unavailable)
            note = Note(cause.code if failed else "not_covered", f"{what} {cause.message}".lstrip())
        if not note.is_gap:
            raise ValueError(f"{note.code} does not lower the status; use `remark`")
        self._add(note)

    def remark(self, message: str, code: str = "info") -> None:
        """Record something that is worth knowing. It is never for work that was skipped."""
        note = Note(code, message)
        if note.is_gap:
            raise ValueError(f"{code} lowers the status; use `gap`")
        self._add(note)

    def capped(self, items: Sequence[T], limit: int, what: str) -> Sequence[T]:
        """Return the first `limit` items, and record a gap if there are more.

        `what` ends the sentence "Only 50 of 80 ...", as in "callers were followed; ask for less."
        """
        if len(items) > limit:
            self.gap("not_covered", f"Only {limit} of {len(items)} {what}")
        return items[:limit]

    @contextlib.contextmanager
    def aside(self, quiet: Collection[str] = ()) -> Iterator[Self]:
        """Yield a context for a sub-question, whose notes can be read apart from those before it.

        Afterwards they all become this call's notes, but for the remarks whose code is in `quiet`.
        """
        inner = replace(self, notes=[])
        try:
            yield inner
        finally:
            for note in inner.notes:
                if note.is_gap or note.code not in quiet:
                    self._add(note)

    def within(self, seconds: float) -> Self:
        """Return the same call, with the same notes, that has at most this long."""
        return replace(self, deadline=min(self.deadline, time.monotonic() + seconds))

    def resolve(self, given: str, *, must_exist: bool = True) -> str:
        """Return a path from the caller in the form that answers use, held to the root. The root is ""."""
        anywhere = self.settings.allow_outside_workspace
        path = confine.resolve(self.root, given, self.returned, anywhere=anywhere, must_exist=must_exist)
        if any(is_under(path, folder) for folder in self.snapshot.dependency_folders):
            return (self.root / path).as_posix()
        return path

    def document(self, path: str) -> Document:
        """Return the text of a resolved path. Raises `InputError` if it is missing, binary or too large."""
        return self.snapshot.document(path)

    def kind(self, path: str) -> FileKind:
        """Return the kind of file that a path is, whether it exists or not."""
        return self.catalog.kind_of(path)

    def _add(self, note: Note) -> None:
        if note not in self.notes:
            self.notes.append(note)

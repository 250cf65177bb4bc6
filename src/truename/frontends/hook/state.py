"""What one run of the hook leaves for the next. Several runs may be at work at once."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import time
from pathlib import Path
from typing import Any

from truename.system.files import read_whole, write_whole
from truename.system.folders import make_private, state_folder

_FORMAT = 1
_KEPT_SECONDS = 7 * 24 * 3600
_KEPT_FILES = 10_000


class Memory:
    """The records of one conversation, one small file each. One that cannot be read counts as absent."""

    def __init__(self, session: str) -> None:
        self.folder = state_folder() / "hook"
        self._session = _digest(session)

    def recall(self, kind: str, key: str) -> dict[str, Any] | None:
        return _load(self._file(kind, key))

    def keep(self, kind: str, key: str, record: dict[str, Any]) -> None:
        """Store a record, if the state folder can be written. The check of an edit does not depend on it."""
        with contextlib.suppress(OSError):
            make_private(self.folder)
            data = json.dumps({"format": _FORMAT, "record": record}).encode()
            write_whole(self._file(kind, key), data, durable=False)

    def forget(self, kind: str, key: str) -> bool:
        """Delete a record, and return whether it was there."""
        return _delete(self._file(kind, key))

    def has(self, kind: str) -> bool:
        return bool(self._files(kind))

    def collect(self, kind: str) -> list[dict[str, Any]]:
        """Delete the records of a kind, and return them. Of two runs, only one gets each."""
        loaded = ((file, _load(file)) for file in self._files(kind))
        return [record for file, record in loaded if _delete(file) and record]

    def claim(self, key: str) -> bool:
        """Return False if another run has claimed this key."""
        try:
            make_private(self.folder)
            self._file("claim", key).touch(0o600, exist_ok=False)
        except OSError:
            return not os.path.exists(self._file("claim", key))
        return True

    def prune(self) -> None:
        """At most once an hour, drop what is old or too much."""
        with contextlib.suppress(OSError):
            if not self.claim(f"prune {time.time() // 3600}"):
                return
            files = sorted(((file.stat().st_mtime, file) for file in self.folder.iterdir()), reverse=True)
            for rank, (changed, file) in enumerate(files):
                if rank >= _KEPT_FILES or changed < time.time() - _KEPT_SECONDS:
                    file.unlink()

    def _file(self, kind: str, key: str) -> Path:
        return self.folder / f"{kind}-{self._session}-{_digest(key)}.json"

    def _files(self, kind: str) -> list[Path]:
        return sorted(self.folder.glob(f"{kind}-{self._session}-*.json"))


def _delete(file: Path) -> bool:
    try:
        file.unlink()
    except OSError:
        return False
    return True


def _load(file: Path) -> dict[str, Any] | None:
    try:
        stored = json.loads(read_whole(file))
        return dict(stored["record"]) if stored["format"] == _FORMAT else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()[:24]

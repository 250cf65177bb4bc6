"""What git ignores. git is asked; where it cannot answer, its ignore files are read."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from truename import git
from truename.errors import InputError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Ignores:
    """The rules as they stood when first needed. Make a new one when files appear or rules change."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._repositories: dict[str, frozenset[str] | None] = {}
        self._specs: dict[str, GitIgnoreSpec | None] = {}

    def ignores(self, repository: str, path: str, is_folder: bool) -> bool:
        """Return whether git ignores a path. `repository` is the submodule or clone that holds it, or ""."""
        if repository not in self._repositories:
            self._repositories[repository] = self._ask(repository)
        listed = self._repositories[repository]
        entry = f"{path}/" if is_folder else path
        return self.would_ignore(entry) if listed is None else entry in listed

    def would_ignore(self, entry: str) -> bool:
        """Return whether the ignore files match a path, which need not exist. A folder's ends in `/`."""
        folder = entry.rstrip("/")
        while folder:
            folder = folder.rpartition("/")[0]
            spec = self._spec(folder)
            verdict = spec.check_file(entry[len(folder) + bool(folder) :]).include if spec else None
            if verdict is not None:
                return verdict
        return False

    def _ask(self, repository: str) -> frozenset[str] | None:
        """Return what git ignores, or None if it refuses (another user's checkout) or ignores the root
        itself.
        """
        try:
            listed = git.ignored(self._root / repository)
        except InputError:
            return None
        prefix = f"{repository}/" if repository else ""
        return None if "./" in listed else frozenset(prefix + path for path in listed)

    def _spec(self, folder: str) -> GitIgnoreSpec | None:
        if folder not in self._specs:
            self._specs[folder] = None
            file = os.path.join(self._root, folder, ".gitignore")
            if os.path.isfile(file):
                from pathspec import GitIgnoreSpec

                try:
                    lines = Path(file).read_text("utf-8-sig", "replace").splitlines()
                    self._specs[folder] = GitIgnoreSpec.from_lines(lines)
                except (OSError, ValueError):
                    pass  # With no rules more is searched, never less.
        return self._specs[folder]

"""Resolves Go's imports. An import names a folder, whose files use each other without imports."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from truename.languages.resolver import ProjectView, Resolver, closest
from truename.syntax import Import
from truename.text.paths import ancestors, folder_of, is_under, join

_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_REQUIRED = re.compile(r"^\s*(?:require\s+)?([^\s/]\S*)\s+v\d", re.MULTILINE)


class Go(Resolver):
    import_words = ("package",)

    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._files: dict[str, list[str]] = {}
        for path in sorted(path for path in self.paths if path.endswith(".go")):
            self._files.setdefault(folder_of(path), []).append(path)
        self._imported = {
            folder: [path for path in paths if not path.endswith("_test.go")]
            for folder, paths in self._files.items()
        }
        self._modules: dict[str, list[str]] = {}
        self._required: set[str] = set()
        for path in project.named("go.mod"):
            text = project.text(path)
            self._required.update(_REQUIRED.findall(text))
            if found := _MODULE.search(text):
                self._modules.setdefault(found[1], []).append(folder_of(path))

    def resolve(self, path: str, found: Import) -> Sequence[str] | None:
        if found.module.startswith("."):
            return self._imported.get(join(folder_of(path), found.module))
        parts = found.module.split("/")
        for length in range(len(parts), 0, -1):
            module = "/".join(parts[:length])
            for home in closest(path, self._modules.get(module, [])):
                return self._imported.get(join(home, *parts[length:]))
            if module in self._required:
                return ()
        # The standard library's own module is left out of its import paths.
        for home in self._modules.get("std", ()):
            return self._imported.get(join(home, found.module), ())
        return ()

    def import_path(self, folder: str) -> str:
        """Return the path by which a folder's package is imported, or "" if it lies in no module."""
        homes = {home: name for name, homes in self._modules.items() for home in homes}
        home = next((above for above in ancestors(folder) if above in homes), None)
        return "" if home is None else join(homes[home], folder.removeprefix(home).lstrip("/"))

    def files_in(self, folder: str) -> list[str]:
        """Return the Go files of a folder, tests included."""
        return self._files.get(folder, [])

    def has_package(self, module: str) -> bool:
        """Return whether an import path lies in one of the project's modules."""
        return any(is_under(module, name) for name in self._modules)

    def clues(self, target: str) -> tuple[Iterable[str], str | None]:
        folder = folder_of(target)
        return [
            folder.rpartition("/")[2],
            *(name for name, homes in self._modules.items() if folder in homes),
        ], folder

    def peers(self, path: str) -> Iterable[str]:
        return (self._files if path.endswith("_test.go") else self._imported).get(folder_of(path), ())

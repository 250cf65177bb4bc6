"""Python's imports. `sys.path` is unknown, so any folder that is no package may be on it."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from keyword import iskeyword

from truename.languages.resolver import ProjectView, Resolver, closest
from truename.syntax import Import
from truename.text.paths import folder_of, folders_above, is_under, join, name_of

_EXTENSIONS = (".py", ".pyi", ".pyw", ".pyx")
_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("", "src", "lib", "python")
_SAMPLES = frozenset({"test", "tests", "testdata", "fixtures", "examples", "docs"})


class Python(Resolver):
    import_words = ("import",)

    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        # The files of each module, by its path without an extension. A namespace package has none.
        self._modules: dict[str, list[str]] = {}
        self._packages: set[str] = set()
        for path in sorted(path for path in self.paths if path.endswith(_EXTENSIONS)):
            module = module_of(path)
            self._modules.setdefault(module, []).append(path)
            if module == folder_of(path):
                self._packages.add(module)
            for folder in folders_above(path):
                self._modules.setdefault(folder, [])
        # The folders in which each top-level name can be imported.
        self._homes: dict[str, list[str]] = {}
        for module in self._modules:
            folder, _, name = module.rpartition("/")
            if not folder or folder not in self._packages or folder.rpartition("/")[2] == "src":
                self._homes.setdefault(name, []).append(folder)
        projects = {"", *(folder_of(path) for name in _MARKERS for path in project.named(name))}
        self._roots = {join(project, folder) for project in projects for folder in _SOURCE_FOLDERS}

    def resolve(self, path: str, found: Import) -> Sequence[str] | None:
        name = found.module.lstrip(".")
        below = name.replace(".", "/")
        if dots := len(found.module) - len(name):
            return self._files(join(folder_of(path), *[".."] * (dots - 1), below), found)
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names:
            return ()
        ours = False
        for home in self._search_path(path, top):
            files = self._files(join(home, below), found)
            # A module that imports its own name means a library of that name, which it wraps.
            if files and files != [path]:
                return files
            ours = ours or (join(home, top) in self._packages and not files)
        return None if ours else ()

    def locate(self, path: str, module: str) -> tuple[str, str | None] | None:
        """Return the path, without an extension, of the project's module that a file names.

        With it comes the folder of the search path in which it was found, or None for a relative name.
        """
        name = module.lstrip(".")
        below = name.replace(".", "/")
        if dots := len(module) - len(name):
            found = join(folder_of(path), *[".."] * (dots - 1), below)
            return (found, None) if found in self._modules else None
        top = name.partition(".")[0]
        homes = () if top in sys.stdlib_module_names else self._search_path(path, top)
        # A package imports its own submodules by its name. Any other module means a library, as above.
        itself = None if name_of(path).startswith("__init__.") else [path]
        known = (home for home in homes if self._modules.get(join(home, below)) not in (None, itself))
        return next(((join(home, below), home) for home in known), None)

    def files_of(self, module: str) -> list[str] | None:
        """Return the files of the module at a path: none for a namespace package, and None for no module."""
        return self._modules.get(module)

    def is_package(self, folder: str) -> bool:
        """Return whether a folder is a regular package."""
        return folder in self._packages

    def missing_packages(self, path: str) -> list[str]:
        """Return the `__init__.py` files that a new path within a regular package needs.

        Python would import it without them, but a tool that builds the package would leave it out.
        """
        fresh = [folder for folder in folders_above(path) if folder and folder not in self._modules]
        inside = fresh and folder_of(fresh[-1]) in self._packages
        return [file for folder in fresh if inside and (file := join(folder, "__init__.py")) != path]

    def home_of(self, module: str, known: str | None = None) -> str:
        """Return the folder of the search path below which a module is named. `known` is on that path."""
        above = list(folders_above(module))
        roots = [folder for folder in above if folder in self._roots or folder == known]
        root = next((f for f in roots if f == known or f not in self._packages), "")
        packages = [
            folder for folder in (module, *above) if folder in self._packages and len(folder) > len(root)
        ]
        return folder_of(packages[-1]) if packages and root != known else root

    def name_of(self, module: str, known: str | None = None) -> str:
        """Return the absolute name of the module at a path, or "" if no import can write it."""
        parts = module.removeprefix(self.home_of(module, known)).strip("/").split("/")
        return ".".join(parts) if all(part.isidentifier() and not iskeyword(part) for part in parts) else ""

    def specifier(self, importer: str, module: str, *, relative: bool, known: str | None = None) -> str:
        """Return how a file names a module: relatively, if that is asked for and they share a package."""
        shared = next(folder for folder in folders_above(importer) if is_under(module, folder))
        if relative and (shared in self._packages or len(shared) > len(self.home_of(module, known))):
            up = folder_of(importer).removeprefix(shared).strip("/")
            below = module.removeprefix(shared).strip("/")
            if all(part.isidentifier() for part in below.split("/") if part):
                return "." * (up.count("/") + 2 if up else 1) + below.replace("/", ".")
        return self.name_of(module, known)

    def _search_path(self, path: str, top: str) -> list[str]:
        homes = self._homes.get(top)
        if not homes:
            return []
        around = [folder for folder in folders_above(path) if folder in homes]
        roots = [home for home in homes if home in self._roots]
        others = [
            home
            for home in homes
            if join(home, top) in self._packages
            and _SAMPLES.isdisjoint(home.split("/"))
            and self._packages.isdisjoint(folders_above(home))
        ]
        return list(dict.fromkeys((*around, *closest(path, roots), *roots, *closest(path, others))))

    def _files(self, module: str, found: Import) -> list[str] | None:
        own = self._modules.get(module)
        if own is None:
            return None
        files: dict[str, None] = {}
        for name, _ in found.names or [("*", "*")]:
            inner = self._modules.get(join(module, name))
            if inner is None and not own and name != "*" and len(found.names) == 1:
                return None
            files |= dict.fromkeys(inner or own)
        return list(files)

    def clues(self, target: str) -> tuple[Iterable[str], str | None]:
        module = module_of(target)
        # `from . import name` does not name its package.
        return [module.rpartition("/")[2]], module if module == folder_of(target) else None


def module_of(path: str) -> str:
    """Return the path of a file's module: its own without the extension, or its package's folder."""
    folder, _, name = path.rpartition(".")[0].rpartition("/")
    return folder if name == "__init__" else join(folder, name)

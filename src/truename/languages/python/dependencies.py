"""Where the dependencies of a Python project are installed."""

from __future__ import annotations

import os
import re
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from truename.languages.semantics.dependencies import Dependencies, Environment
from truename.syntax.dialect import words
from truename.text.document import Document
from truename.text.paths import name_of

# Tools that install packages, and the standard library's own tests and applications.
_NO_LIBRARIES = words(
    "pip setuptools pkg_resources wheel test idlelib lib2to3 pydoc_data turtledemo __pycache__"
)
_REQUIREMENT = re.compile(r"[\w.-]+")
# In a manifest: the name of a table, and a key whose value starts a list, on its line or on the next.
_TABLE = re.compile(r"^\[(.*)\]", re.MULTILINE)
_LIST_KEY = re.compile(r"([\w-]+)\s*=[ \t]*(?:[\[({]|$)", re.MULTILINE)
_OF_DEPENDENCIES = re.compile(r"dependenc|require", re.IGNORECASE)
_SITES = (
    "lib*/python*/site-packages",
    "lib*/python*/dist-packages",
    "local/lib/python*/dist-packages",
    "Lib/site-packages",
)


def site_folders(interpreter: str) -> list[Path]:
    """Return the folders of installed packages, given an interpreter or its environment. Reads the disk."""
    prefixes = (Path(interpreter), *Path(interpreter).parents[:2])
    return [found for prefix in prefixes for pattern in _SITES for found in prefix.glob(pattern)]


class PythonDependencies(Dependencies):
    library_suffixes = (".py",)
    entry_point_files = ("*.dist-info/entry_points.txt",)

    def declares_dependency(self, manifest: Document, package: str) -> bool:
        text = manifest.text
        for found in re.finditer(rf"""(?im)(?:^\s*|["']){re.escape(package)}(?![\w./-])""", text):
            tables = [*_TABLE.finditer(text, 0, found.start())][-1:]
            keys = _LIST_KEY.findall(text, tables[0].end() if tables else 0, found.start())[-1:]
            if _OF_DEPENDENCIES.search(" ".join([name_of(manifest.path), *(t[1] for t in tables), *keys])):
                return True
        return False

    def library_folders(self, environment: Environment) -> list[Path]:
        sites = site_folders(environment.values.get("interpreter") or sys.executable)
        extra = map(Path, filter(None, environment.variables.get("PYTHONPATH", "").split(os.pathsep)))
        sites += (path for path in extra if path.is_absolute() and not path.is_relative_to(environment.root))
        return [
            module for site in dict.fromkeys(site.resolve() for site in sites) for module in _modules(site)
        ]

    def requirements(self, library: Path) -> list[str]:
        from importlib import metadata  # It is slow to load, and seldom needed.

        installed = metadata.distributions(name=library.stem, path=[str(library.parent)])
        always = (line for one in installed for line in one.requires or () if "extra ==" not in line)
        return [name[0].lower().replace("-", "_") for line in always if (name := _REQUIREMENT.match(line))]

    def standard_library(self) -> list[Path]:
        # Any version spells much the same names, so the one at hand will do.
        return _modules(Path(sysconfig.get_path("stdlib")))

    def implementation(self, path: str, libraries: Sequence[Path]) -> Path | None:
        named = {library.name.removesuffix(".py"): library for library in reversed(libraries)}
        inside = re.split(r"/(?:site-packages|dist-packages|stdlib|python3[\d.]*)/", path)[-1]
        parts = re.sub(r"(/__init__)?\.pyi?$", "", inside.replace("-stubs/", "/")).split("/")
        for index, part in enumerate(parts):
            if library := named.get(part):
                module = library.joinpath(*parts[index + 1 :])
                files = (module.with_suffix(".py"), module / "__init__.py")
                if found := next((file for file in files if file.is_file()), None):
                    return found
        return None


def _modules(folder: Path) -> list[Path]:
    named = (entry for entry in sorted(folder.glob("*")) if entry.name.removesuffix(".py").isidentifier())
    return [entry for entry in named if entry.name not in _NO_LIBRARIES]

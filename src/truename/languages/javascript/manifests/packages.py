"""What the package.json and tsconfig.json files of a repository say."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from truename.languages.projects import LanguageFiles
from truename.languages.resolver import mapping, strings
from truename.text import jsonc
from truename.text.paths import ancestors, folder_of, is_under, join, name_of

# The compiler options that TypeScript 7 no longer has, with the values that it refuses. None is any value.
_DROPPED: dict[str, tuple[object, ...] | None] = {
    "baseUrl": None,
    "outFile": None,
    "downlevelIteration": None,
    "importsNotUsedAsValues": None,
    "preserveValueImports": None,
    "suppressImplicitAnyIndexErrors": None,
    "target": ("es3", "es5"),
    "module": ("amd", "umd", "system", "none"),
    "moduleResolution": ("node", "node10", "classic"),
    "esModuleInterop": (False,),
    "allowSyntheticDefaultImports": (False,),
}
_PATH_OPTIONS = ("outDir", "declarationDir", "rootDir", "baseUrl")
_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def read_json(path: Path) -> dict[str, Any]:
    """Return the object in a JSON file that may have comments. The server reports a file that is broken."""
    try:
        return mapping(jsonc.loads(path.read_text(encoding="utf-8-sig", errors="replace")))
    except (OSError, ValueError):
        return {}


class Packages:
    def __init__(self, tree: LanguageFiles) -> None:
        self.tree = tree
        named = (path for path in tree.markers if name_of(path) == "package.json")
        # Each package.json, by its folder.
        self.manifests = {folder_of(path): read_json(tree.root / path) for path in named}

    @cached_property
    def by_name(self) -> dict[str, str]:
        """The folder of each package. Of two with one name, the outer one wins."""
        deepest_first = sorted(self.manifests, key=lambda folder: -folder.count("/"))
        return {str(self.manifests[folder].get("name")): folder for folder in deepest_first}

    def dependencies(self, folder: str) -> dict[str, Any]:
        """Return the version range of each package that the one in a folder depends on."""
        manifest = self.manifests.get(folder, {})
        return {name: value for key in _DEPENDENCIES for name, value in mapping(manifest.get(key)).items()}

    def configs(self, folder: str) -> list[str]:
        """Return the paths of the TypeScript configs in a folder, the default one first."""
        found = (self.tree.root / folder).glob("[tj]sconfig*.json")
        return sorted((join(folder, path.name) for path in found), key=lambda path: (len(path), path))

    def options(self, config: str, seen: tuple[str, ...] = ()) -> dict[str, Any]:
        """Return a config's compiler options with those it extends. Paths are relative to the root."""
        content, folder = read_json(self.tree.root / config), folder_of(config)
        options: dict[str, Any] = {}
        for parent in () if config in seen else strings(content.get("extends")):
            if found := next(self._extended(folder, parent), None):
                options |= self.options(found, (*seen, config))
        for key, value in mapping(content.get("compilerOptions")).items():
            home = folder_of(seen[0]) if seen and "${configDir}" in str(value) else folder
            is_path = key in _PATH_OPTIONS and isinstance(value, str)
            options[key] = join(home, value.replace("${configDir}", ".")) if is_path else value
        return options

    def declared_compiler(self, folder: str) -> int | None:
        """Return the oldest major version of TypeScript that a package in or above a folder asks for."""
        homes = (home for home in self.manifests if is_under(home, folder) or is_under(folder, home))
        ranges = (str(self.dependencies(home).get("typescript")) for home in homes)
        majors = (re.match(r"[~^=v]*(\d+)", text) for text in ranges)
        return min((int(major[1]) for major in majors if major), default=None)

    def dropped_option(self, folder: str) -> str:
        """Return "CONFIG sets `OPTION`" for an option that TypeScript 7 lacks, or "" if none is set."""
        for home in (home for home in self.tree.projects if is_under(home, folder)):
            for config in self.configs(home):
                for key, value in self.options(config).items():
                    refused = _DROPPED.get(key, ())
                    if refused is None or (value.lower() if isinstance(value, str) else value) in refused:
                        return f"{config} sets `{key}`"
        return ""

    def install_command(self, folder: str, package: str, declared: int | None) -> str:
        """Return the command that installs a project's dependencies, or adds one that it does not declare."""
        locks = (
            name
            for above in ancestors(folder)
            for name in _MANAGERS
            if (self.tree.root / above / name).exists()
        )
        manager = _MANAGERS.get(next(locks, ""), "npm")
        return f"{manager} install" if declared else f"{manager} add -D {package}"

    def _extended(self, folder: str, name: str) -> Iterator[str]:
        """Yield the files that an `extends` may mean."""
        relative = name.startswith(".")
        bases = (
            [join(folder, name)] if relative else [join(up, "node_modules", name) for up in ancestors(folder)]
        )
        paths = (path for base in bases for path in (base, f"{base}.json", f"{base}/tsconfig.json"))
        return (path for path in paths if os.path.isfile(self.tree.root / path))

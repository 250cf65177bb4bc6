"""Leads imports of a workspace's packages to their source, where their manifests name a build's output.

The server is shown changed texts of those manifests. The output may then be fresh, stale or absent.
"""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from truename.languages.javascript.manifests.packages import Packages, read_json
from truename.languages.resolver import mapping, strings
from truename.text import jsonc
from truename.text.paths import folder_of, is_under, join

_CODE = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
# What a bundler puts before the extension, as in `index.esm.js`.
_FORMAT = re.compile(r"[.-](esm?|[cm]js|umd|modern|module|min)(?=$|\.)")
_SOURCE_EXTENSIONS = (".ts", ".tsx", ".mts", ".cts")
_OUTPUT_FOLDERS = ("dist", "build", "lib", "out", "output", "esm", "cjs", "es", "types", "typings")


def source_redirects(packages: Packages) -> dict[str, str]:
    """Return the texts, by absolute path, that a server must see in place of manifests and configs."""
    root = packages.tree.root
    texts: dict[str, str] = {}
    # The configs of the redirected packages whose imports need their own options to resolve.
    aliased: dict[str, str] = {}
    # A package's own dependency folder has only what it declares. The root's may have any package.
    declared = {place: packages.dependencies(folder_of(place)) for place in packages.tree.dependency_folders}
    hoisting = {
        place
        for place in declared
        if not folder_of(place) or "workspaces" in packages.manifests.get(folder_of(place), {})
    }
    for name, folder in packages.by_name.items():
        links = [
            root / place / name for place in sorted(declared) if place in hoisting or name in declared[place]
        ]
        links = [link for link in links if link.exists() and os.path.samefile(link, root / folder)]
        if not links or (manifest := _Package(packages, folder).redirected()) is None:
            continue
        texts |= {
            (place / "package.json").as_posix(): json.dumps(manifest) for place in (root / folder, *links)
        }
        configs = (
            one for one in packages.configs(folder) if {"paths", "baseUrl"} & packages.options(one).keys()
        )
        if config := next((one for one in configs if read_json(root / one).get("files") != []), None):
            aliased[name] = config
    for folder in packages.manifests if aliased else ():
        needed = [aliased[name] for name in _reached(packages, folder) if name in aliased]
        for config in packages.configs(folder) if needed else ():
            if text := _with_references(packages.tree.read(config), [root / one for one in needed]):
                texts[(root / config).as_posix()] = text
    return texts


class _Package:
    def __init__(self, packages: Packages, folder: str) -> None:
        self._folder = folder
        self._manifest = packages.manifests[folder]
        self._sources = {path for path in packages.tree.sources if is_under(path, folder)}
        # Each folder that a config builds to, with the folder that it builds from.
        self._builds = [
            (options[key], options.get("rootDir"))
            for options in map(packages.options, packages.configs(folder))
            for key in ("declarationDir", "outDir")
            if isinstance(options.get(key), str)
        ]

    def redirected(self) -> dict[str, Any] | None:
        """Return the manifest with its entry points in the source, or None if they are there already."""
        manifest = dict(self._manifest)
        entries = strings([manifest.get(key) for key in ("types", "typings", "main", "module")])
        if (entry := next(entries, None)) and (source := self._source_of(entry)):
            manifest |= {"types": source, "typings": source}
        for key in {"exports", "typesVersions"} & manifest.keys():
            manifest[key] = self._mapped(manifest[key])
        # A package without `exports` may be imported by the paths of its output.
        if manifest != self._manifest and entry and not {"exports", "typesVersions"} & manifest.keys():
            pattern = f"{posixpath.normpath(entry).partition('/')[0]}/*"
            if source := self._source_of(pattern):
                manifest["typesVersions"] = {"*": {pattern: [source, pattern]}}
        return None if manifest == self._manifest else manifest

    def _mapped(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._mapped(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self._mapped(inner) for inner in value]
        return (self._source_of(value) or value) if isinstance(value, str) else value

    def _source_of(self, target: str) -> str:
        """Return the source of a built file or of a pattern, in the form of a manifest. Else ""."""
        path = join(self._folder, target)
        if path in self._sources or not (_CODE.search(path) or not posixpath.splitext(path)[1]):
            return ""
        for stem in self._stems(_CODE.sub("", path)):
            for source in (stem + tail + end for tail in ("", "/index") for end in _SOURCE_EXTENSIONS):
                before, star, after = source.partition("*")
                if star and any(one.startswith(before) and one.endswith(after) for one in self._sources):
                    # TypeScript tries `.ts` and `.tsx` for `.js`.
                    source = _CODE.sub(".js" if _CODE.search(path) else "", source)
                elif source not in self._sources:
                    continue
                return f"./{posixpath.relpath(source, self._folder or '.')}"
        return ""

    def _stems(self, built: str) -> Iterator[str]:
        """Yield where the source of a built file may be, without an extension, the likeliest first."""
        usual = [join(self._folder, "src"), self._folder]
        for output, source in self._builds:
            if is_under(built, output):
                yield from (
                    join(top, built[len(output) :].lstrip("/")) for top in ([source] if source else usual)
                )
        parts = built[len(self._folder) :].lstrip("/").split("/")
        if parts[0] in _OUTPUT_FOLDERS:
            for rest in (
                "/".join(parts[skip:])
                for skip in (1, 2)
                if skip == 1 or (parts[1:2] and parts[1] in _OUTPUT_FOLDERS)
            ):
                yield from (join(top, name) for name in (rest, _FORMAT.sub("", rest)) for top in usual)


def _reached(packages: Packages, folder: str) -> list[str]:
    """Return the names of the workspace's packages that the one in a folder depends on, directly or not."""
    names = [name for name in packages.dependencies(folder) if name in packages.by_name]
    for name in names:
        further = packages.dependencies(packages.by_name[name])
        names += [other for other in further if other in packages.by_name and other not in names]
    return [name for name in names if packages.by_name[name] != folder]


def _with_references(text: str, configs: list[Path]) -> str:
    """Return a config that also refers to these projects, or "" if it is broken or only lists projects.

    They are added at the end, so that every position in the user's text stays as it is.
    """
    try:
        content = mapping(jsonc.loads(text))
    except ValueError:
        return ""
    if not content or content.get("files") == [] or content.get("references"):
        return ""
    return jsonc.put(text, ["references"], [{"path": config.as_posix()} for config in configs])

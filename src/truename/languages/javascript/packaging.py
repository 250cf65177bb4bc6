"""What a `package.json` makes of a file's place: whether it is published, and which kind of module it is."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from truename.languages.resolver import ProjectView, Resolver, strings
from truename.languages.semantics.packaging import Packaging, Shipment
from truename.text import globs
from truename.text.paths import folder_of, folders_above, join, name_of

ES_MODULE = re.compile(r"(?m)^(?:import|export)\b")
COMMONJS_EXPORT = re.compile(r"(?m)^(?:module\.)?exports\b")
_REQUIRES = re.compile(r"(?m)^(?:const|let|var) [^=]+= require\(")
_SERVED = ("public", "static", "wwwroot")
_BY_EXTENSION = {"mjs": "module", "cjs": "commonjs"}


class JavaScriptPackaging(Packaging):
    def shipments(self, project: ProjectView, path: str, earlier: Collection[str]) -> Iterator[Shipment]:
        manifest = next(_manifests(project, path), "")
        content = project.manifest(manifest) if manifest else {}
        if not isinstance(content.get("files"), list):
            return
        # The entry points are published whether or not they are listed.
        entries = strings([content["files"], content.get("main"), content.get("bin")])
        rules = [(one.startswith("!"), join(folder_of(manifest), one.lstrip("!/"))) for one in entries]

        def holds(file: str) -> bool:
            fitting = (is_cut for is_cut, glob in reversed(rules) if globs.covers(glob, file))
            return not next(fitting, True)

        yield Shipment(manifest, holds)

    def manifest_of(self, project: ProjectView, path: str) -> str:
        # One with neither key only says which kind of modules its folder holds.
        own = (
            one
            for one in _manifests(project, path)
            if {"name", "dependencies"} & project.manifest(one).keys()
        )
        return next(own, "")

    def search_root(self, resolver: Resolver, path: str) -> str:
        # A browser gets only what is in the folder that is served.
        return next((one for one in folders_above(path) if name_of(one) in _SERVED), "")

    def misfit(self, project: ProjectView, path: str) -> str:
        text, extension, manifest = (
            project.text(path),
            path.rpartition(".")[2],
            next(_manifests(project, path), ""),
        )
        declared = project.manifest(manifest).get("type") if manifest and extension == "js" else None
        system = _BY_EXTENSION.get(extension, declared)
        is_commonjs = COMMONJS_EXPORT.search(text) or (_REQUIRES.search(text) and "createRequire" not in text)
        if (system == "module" and is_commonjs) or (system == "commonjs" and ES_MODULE.search(text)):
            return f"{path} would be loaded as another kind of module than it is written as."
        is_mixed = COMMONJS_EXPORT.search(text) and ES_MODULE.search(text)
        return f"{path} would be written both as an ES module and in CommonJS." if is_mixed else ""


def _manifests(project: ProjectView, path: str) -> Iterator[str]:
    """Yield each `package.json` above a path, the nearest first."""
    return filter(
        project.paths.__contains__, (join(folder, "package.json") for folder in folders_above(path))
    )

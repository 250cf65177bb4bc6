"""Where the dependencies of a JavaScript project are installed."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path

from truename.languages.semantics.dependencies import Dependencies, Environment
from truename.text.document import Document

# Packages that read source as text. They spell every name of the language, and load no module for its names.
_TOOLING = re.compile(r"^@types/|^typescript$|eslint|^prettier")


class JavaScriptDependencies(Dependencies):
    library_suffixes = (".js", ".mjs", ".cjs")

    def declares_dependency(self, manifest: Document, package: str) -> bool:
        return bool(re.search(rf'"{re.escape(package)}":\s*"[~^\d]', manifest.text))

    def library_folders(self, environment: Environment) -> list[Path]:
        found = []
        for folder in (environment.root / folder for folder in environment.folders):
            try:
                manifest = json.loads((folder / "package.json").read_bytes())
                names = [*manifest.get("dependencies", ()), *manifest.get("devDependencies", ())]
            except (OSError, ValueError, AttributeError, TypeError):
                continue
            for name in (name for name in names if not _TOOLING.search(name)):
                places = (environment.root / above / "node_modules" / name for above in environment.folders)
                found += [place.resolve() for place in places if place.is_dir()][:1]
        return [path for path in dict.fromkeys(found) if "node_modules" in path.parts]

    def implementation(self, path: str, libraries: Sequence[Path]) -> Path | None:
        package = re.match(r"(.*/node_modules/)(?:@types/)?((?:@[^/]+/)?[^/]+)/", path)
        if package is None or _TOOLING.search(package[2]):
            return None
        beside = Path(package[1], package[2])
        found = (library for library in (beside, *libraries) if library.as_posix().endswith(f"/{package[2]}"))
        return next((library for library in found if library.is_dir()), None)

"""Where the dependencies of a Go project are installed."""

from __future__ import annotations

from pathlib import Path

from truename.languages.go import module_cache
from truename.languages.semantics.dependencies import Dependencies, Environment


class GoDependencies(Dependencies):
    def library_folders(self, environment: Environment) -> list[Path]:
        manifests = (environment.root / folder / "go.mod" for folder in environment.folders)
        manifest = next((one for one in manifests if one.is_file()), None)
        required = module_cache.folders_of(manifest, environment.variables) if manifest else []
        return [one for one in required if "vendor" in one.parts or not one.is_relative_to(environment.root)]

    def is_library_code(self, path: str) -> bool:
        return path.endswith(".go") and not path.endswith("_test.go")

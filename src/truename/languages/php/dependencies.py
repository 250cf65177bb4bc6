"""Where the dependencies of a PHP project are installed."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from truename.languages.semantics.dependencies import Dependencies, Environment


class PhpDependencies(Dependencies):
    library_suffixes = (".php",)

    def library_folders(self, environment: Environment) -> list[Path]:
        vendors = (environment.root / folder / "vendor" for folder in environment.folders)
        return [package for vendor in vendors for package in sorted(vendor.glob("*/*/"))]

    def implementation(self, path: str, libraries: Sequence[Path]) -> Path | None:
        return Path(path) if any(map(Path(path).is_relative_to, libraries)) else None

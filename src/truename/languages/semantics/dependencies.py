"""Where a project's dependencies are declared and installed, so that their code can be searched."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from truename.languages.facet import Facet
from truename.text.document import Document


class Environment(NamedTuple):
    """What tells where the dependencies of a part of the project are installed."""

    root: Path
    # The folders from the file that is asked about up to the root.
    folders: Sequence[str]
    # The values that the layout gives to the file's server.
    values: Mapping[str, Any]
    variables: Mapping[str, str]


class Dependencies(Facet):
    module = "dependencies"

    # The extensions of a library's code that runs.
    library_suffixes: tuple[str, ...] = ()
    # Beside the installed libraries: globs for the files in which those register commands and plug-ins.
    entry_point_files: tuple[str, ...] = ()

    def declares_dependency(self, manifest: Document, package: str) -> bool:
        """Return whether a manifest lists a package as a dependency."""
        return False

    def library_folders(self, environment: Environment) -> list[Path]:
        """Return the installed packages and modules. Reads the disk."""
        return []

    def is_library_code(self, path: str) -> bool:
        """Return whether a library's file holds code that runs for its users."""
        return path.endswith(self.library_suffixes)

    def requirements(self, library: Path) -> list[str]:
        """Return the names of the packages that an installed one always needs. Reads the disk."""
        return []

    def standard_library(self) -> list[Path]:
        """Return the packages and modules of the standard library. Reads the disk."""
        return []

    def implementation(self, path: str, libraries: Sequence[Path]) -> Path | None:
        """Return the file or folder of code that a dependency's file declares. Reads the disk."""
        return None

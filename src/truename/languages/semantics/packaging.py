"""What a project's manifests make of a file's place: whether it is shipped, and how it is loaded."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from truename.languages.facet import Facet
from truename.languages.resolver import ProjectView, Resolver


class Shipment(NamedTuple):
    """The files that a build takes into a package or an image."""

    # The file that says which.
    manifest: str
    holds: Callable[[str], bool]


class Packaging(Facet):
    module = "packaging"

    def shipments(self, project: ProjectView, path: str, earlier: Collection[str]) -> Iterator[Shipment]:
        """Yield the packages that are built around a path. `earlier` are the files before an edit."""
        return iter(())

    def manifest_of(self, project: ProjectView, path: str) -> str:
        """Return the file that declares the dependencies of a path's own project, or "" if there is none."""
        return ""

    def search_root(self, resolver: Resolver, path: str) -> str:
        """Return the folder outside which a file's imports may find nothing when it runs, or ""."""
        return ""

    def hidden_by(self, project: ProjectView, path: str) -> str:
        """Return which name a new module at a path would take from something else, as a sentence, or ""."""
        return ""

    def misfit(self, project: ProjectView, path: str) -> str:
        """Return why a file that parses cannot be loaded where it is, as a sentence, or ""."""
        return ""

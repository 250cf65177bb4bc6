"""Which files of the project a build's targets list as their sources."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.languages.resolver import ProjectView
from truename.languages.semantics.packaging import Shipment
from truename.text import globs
from truename.text.paths import folder_of, join

# The files in which a target names each of its sources, by a path or a glob from the file's own folder.
_NAMES = ("BUILD", "BUILD.bazel", "BUCK", "meson.build", "Makefile.am")
_SOURCE = re.compile(r"[\w*/.-]*[\w*]\.\w+")


def shipments(project: ProjectView, path: str) -> Iterator[Shipment]:
    """Yield the build in which some target lists a path. It holds what any of its targets lists."""
    listed = {
        file: [join(folder_of(file), source) for source in _SOURCE.findall(project.text(file))]
        for name in _NAMES
        for file in project.by_name.get(name, ())
    }

    def listing(source: str) -> str:
        return next(
            (file for file, some in listed.items() if any(globs.matches(p, source) for p in some)), ""
        )

    if manifest := listing(path):
        yield Shipment(manifest, lambda source: bool(listing(source)))

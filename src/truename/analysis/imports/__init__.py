"""Which file imports which, from syntax and manifests alone."""

from truename.analysis.imports.graphs import (
    Graph,
    Link,
    all_importers_of,
    covers,
    graph,
    importers_of,
    resolver_class,
    traces,
)
from truename.analysis.imports.project_view import source_files

__all__ = [
    "Graph",
    "Link",
    "all_importers_of",
    "covers",
    "graph",
    "importers_of",
    "resolver_class",
    "source_files",
    "traces",
]

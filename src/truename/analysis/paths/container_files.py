"""Which files of the project a Dockerfile copies into its image."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from truename.languages.resolver import ProjectView
from truename.languages.semantics.packaging import Shipment
from truename.text import globs
from truename.text.paths import folders_above, join

_NAME = re.compile(r"(?i)(?:[\w.-]+\.)?(?:docker|container)file(?:[.-](?!dockerignore|md$)[\w.-]+)?")
_COPY = re.compile(r"(?im)^[ \t]*(?:COPY|ADD)[ \t]+((?:--\S+\s+)*)(.+)")
_WORD = re.compile(r"""[^\s"',\[\]]+""")
_MOUNT = re.compile(r"--mount=\S*type=bind\S*")


def shipments(project: ProjectView) -> Iterator[Shipment]:
    """Yield the images whose sources are all written out."""
    files = sorted(path for name, paths in project.by_name.items() if _NAME.fullmatch(name) for path in paths)
    known = project.paths.union(*map(folders_above, project.paths)) if files else project.paths
    for path in files:
        sources = list(_sources(re.sub(r"\\\r?\n", " ", project.text(path))))
        if sources and not any("$" in source for source in sources):
            # The build's folder is not written down, so it is the nearest that has most of the sources.
            folder = max(folders_above(path), key=partial(_how_many_exist, known, sources))
            copied = [join(folder, one.lstrip("/")) for one in sources]
            yield Shipment(path, partial(_holds, copied))
            ignoring = (f"{path}.dockerignore", join(folder, ".dockerignore"))
            if rules := next((one for one in ignoring if one in project.paths), ""):
                lines = project.text(rules).splitlines()
                yield Shipment(f"{path} with {rules}", partial(_is_let_in, copied, folder, lines))


def _sources(text: str) -> Iterator[str]:
    for options, arguments in _COPY.findall(text):
        yield from () if "--from" in options else _WORD.findall(arguments)[:-1]
    for mount in (mount for mount in _MOUNT.findall(text) if "from=" not in mount):
        source = re.search(r"(?:source|src)=([^,]+)", mount)
        yield source[1] if source else "."


def _how_many_exist(known: frozenset[str], sources: list[str], folder: str) -> int:
    return sum(join(folder, one) in known for one in sources)


def _is_let_in(copied: list[str], folder: str, rules: list[str], path: str) -> bool:
    """Return whether a path is copied, and the last ignore rule that covers it, if any, is an exception."""
    written = (rule.strip() for rule in reversed(rules) if rule.strip("!/ ") and not rule.startswith("#"))
    covering = (rule for rule in written if globs.covers(join(folder, rule.strip("!/")), path))
    return _holds(copied, path) and next(covering, "!").startswith("!")


def _holds(patterns: list[str], path: str) -> bool:
    return any(globs.covers(pattern, path) for pattern in patterns)

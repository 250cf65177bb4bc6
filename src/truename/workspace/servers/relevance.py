"""Which changes on disk matter to a server, and which of them only a restart makes it see."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from truename.languages import Catalog, Language, Server
from truename.languages.semantics.testing import Testing
from truename.text import globs
from truename.text.paths import folder_of
from truename.workspace.context import Context
from truename.workspace.files.contents import ChangeKind, Changes

# Past this many changes, a restart is quicker than hearing of each, and surer.
_MANY_EVENTS = 1000


def concerns(language: Language, context: Context, changes: Changes) -> bool:
    """Return whether these changes can alter a language's answers."""
    return needs_restart(language, context, changes) or any(
        reads(language, context, path) for path in changes.files
    )


def needs_restart(language: Language, context: Context, changes: Changes) -> bool:
    """Return whether a manifest or a dependency of a language has changed."""
    if language.id in changes.languages:
        return True
    if any(context.catalog.depends_on(language, folder) for folder in changes.dependencies):
        return True
    return any(map(language.is_manifest, filter(context.catalog.is_manifest, changes.files)))


def reads(language: Language, context: Context, path: str) -> bool:
    """Return whether a language's server reads a file."""
    return context.catalog.language_of(path) == language.id or language.includes(path)


def can_follow(spec: Server, own: Mapping[str, ChangeKind], unsettled: set[str]) -> bool:
    """Return whether a server can be told of these changes, in addition to those it has yet to read."""
    if any(
        kind in spec.restart_on and globs.matches(spec.restart_on[kind], path) for path, kind in own.items()
    ):
        return False
    awaited = {
        path
        for path, kind in own.items()
        if spec.sync != "events" or (spec.lazy_created and kind == "created")
    }
    return len(own) <= _MANY_EVENTS and len(awaited | unsettled) <= spec.max_open


def tested_by(context: Context, language: Language, created: Iterable[str]) -> list[str]:
    """Return one file of the program from the folder of each new test, for a server to read first.

    A server that loads the test first may judge the package for a while as if the tests were part of it.
    """
    folders = {folder_of(path) for path in created if is_a_test(context.catalog, path)}
    beside = (
        (path for path in context.snapshot.sources(language.id) if folder_of(path) in folders)
        if folders
        else ()
    )
    return [*{folder_of(path): path for path in beside if not is_a_test(context.catalog, path)}.values()]


def is_a_test(catalog: Catalog, path: str) -> bool:
    return Testing.of(catalog.kind_of(path)).is_test_code(path)


def is_utf8(path: str) -> bool:
    """Return whether a file's name is valid UTF-8. Some servers crash on the URI of one that is not."""
    return path.isascii() or not re.search("[\udc80-\udcff]", path)

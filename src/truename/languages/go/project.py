"""The layout of Go modules, and the build tags that their files need."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from truename import syntax
from truename.languages.projects import LanguageFiles, ServerScope, workspace_folders
from truename.languages.variants import Condition, Reader, Variant, Variants
from truename.text.document import Document
from truename.text.paths import folder_of

_CONSTRAINT = re.compile(r"^//go:build[ \t]+([\w.!&|() \t]+?)[ \t]*\r?$|^package\s", re.MULTILINE)
# The tags that the toolchain sets. gopls picks a system and an architecture for an open file by itself.
_BUILT_IN = re.compile(
    r"aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|nacl|netbsd|openbsd|plan9|solaris|wasip1|"
    r"windows|zos|unix|386|amd64|arm|arm64|loong64|mips(64)?(le)?|ppc64(le)?|riscv64|s390x|sparc64|wasm|"
    r"cgo|gc|gccgo|\w+\..+"
)
# By convention no build sets these.
_RELEASE = re.compile(r"go1\.\d+")
_NEVER_SET = ("ignore", "tools")
_MOST_TAGS = 3
# Up to this many builds beside the default one get a server each.
_MOST_BUILDS = 3


def layout(tree: LanguageFiles) -> list[ServerScope]:
    """Return one server that has each module as a workspace folder."""
    tags = _Tags(tree)
    return [replace(one, values={"build_flags": None}, variants=tags) for one in workspace_folders(tree)]


class _Tagged(NamedTuple):
    """A file that only a build with some tags includes."""

    condition: Condition
    # The fewest such tags.
    tags: frozenset[str]
    # What it declares, each with its folder.
    names: frozenset[tuple[str, str]]


class _Tags(Variants):
    def __init__(self, tree: LanguageFiles) -> None:
        self._tree = tree
        self._joined: list[frozenset[str]] | None = None

    def of_file(self, document: Document, read: Reader) -> Variant | None:
        """Return a variant that includes a file: by its fewest tags, unless the project has many builds."""
        condition = _condition(document.text)
        if condition is None:
            return None
        if condition.holds(lambda tag: True if _RELEASE.fullmatch(tag) else None) is False:
            return Variant("an older Go", {}, "It is for an older release of Go.")
        if not (fewest := _fewest_tags(condition)):
            return None
        if self._joined is None:
            self._joined = _joined([*self._tagged(read)])
        tags = next((one for one in self._joined if fewest <= one and _may_hold(condition, one)), fewest)
        flag = f"-tags={','.join(sorted(tags))}"
        return Variant(flag, {"build_flags": [flag]})

    def _tagged(self, read: Reader) -> Iterator[_Tagged]:
        for path in self._tree.sources:
            condition = _condition(self._tree.read(path))
            if condition and (tags := _fewest_tags(condition)) and (document := read(path)):
                declared = (
                    one.qualified for one in syntax.outline(document) if one.name not in ("init", "_")
                )
                yield _Tagged(condition, tags, frozenset((folder_of(path), name) for name in declared))


def _joined(files: list[_Tagged]) -> list[frozenset[str]]:
    """Return sets of tags under which several builds are one, if there are too many for a server each.

    Tags go together if all their files are then included, and no two of those declare the same name.
    """
    builds: dict[frozenset[str], list[_Tagged]] = defaultdict(list)
    for file in files:
        builds[file.tags].append(file)

    def tags_of(group: list[_Tagged]) -> frozenset[str]:
        return frozenset(tag for file in group for tag in file.tags)

    def goes_with(group: list[_Tagged], build: list[_Tagged]) -> bool:
        tags = tags_of([*group, *build])
        is_apart = all(one.names.isdisjoint(other.names) for one in group for other in build)
        return is_apart and all(_may_hold(one.condition, tags) for one in (*group, *build))

    groups: list[list[_Tagged]] = []
    for build in builds.values() if len(builds) > _MOST_BUILDS else ():
        if group := next((one for one in groups if goes_with(one, build)), None):
            group += build
        else:
            groups.append([*build])
    return [*map(tags_of, groups)]


def _condition(text: str) -> Condition | None:
    """Return the condition under which a file is built, if it has one that can be read."""
    line = _CONSTRAINT.search(text)
    if not (line and line[1]):
        return None
    quoted = re.sub(r"[\w.]+", r'"\g<0>"', line[1])
    try:
        return Condition(quoted.replace("&&", " and ").replace("||", " or ").replace("!", " not "))
    except SyntaxError:
        return None


def _fewest_tags(condition: Condition) -> frozenset[str]:
    custom = [tag for tag in condition.flags() if not _BUILT_IN.fullmatch(tag) and tag not in _NEVER_SET]
    choices = (tags for size in range(_MOST_TAGS + 1) for tags in combinations(sorted(custom), size))
    return frozenset(next((tags for tags in choices if _may_hold(condition, tags)), ()))


def _may_hold(condition: Condition, tags: Collection[str]) -> bool:
    return condition.holds(lambda tag: None if _BUILT_IN.fullmatch(tag) else tag in tags) is not False

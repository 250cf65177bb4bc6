"""The layout of Go modules, and the build tags that their files need."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import combinations

from truename.languages.projects import LanguageFiles, ServerScope, workspace_folders
from truename.languages.variants import Condition, Reader, Variant, Variants
from truename.text.document import Document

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


def layout(tree: LanguageFiles) -> list[ServerScope]:
    """Return one server that has each module as a workspace folder."""
    return [replace(one, values={"build_flags": None}, variants=_Tags()) for one in workspace_folders(tree)]


class _Tags(Variants):
    def of_file(self, document: Document, read: Reader) -> Variant | None:
        """Return the variant with the fewest tags that includes a file."""
        line = _CONSTRAINT.search(document.text)
        if not (line and line[1]):
            return None
        quoted = re.sub(r"[\w.]+", r'"\g<0>"', line[1])
        try:
            condition = Condition(quoted.replace("&&", " and ").replace("||", " or ").replace("!", " not "))
        except SyntaxError:
            return None
        if condition.holds(lambda tag: True if _RELEASE.fullmatch(tag) else None) is False:
            return Variant("an older Go", {}, "It is for an older release of Go.")
        custom = [tag for tag in condition.flags() if not _BUILT_IN.fullmatch(tag) and tag not in _NEVER_SET]
        choices = (tags for size in range(_MOST_TAGS + 1) for tags in combinations(sorted(custom), size))
        tags = next((tags for tags in choices if _may_hold(condition, tags)), ())
        flag = f"-tags={','.join(tags)}"
        return Variant(flag, {"build_flags": [flag]}) if tags else None


def _may_hold(condition: Condition, tags: tuple[str, ...]) -> bool:
    return condition.holds(lambda tag: None if _BUILT_IN.fullmatch(tag) else tag in tags) is not False

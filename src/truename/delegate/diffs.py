"""The staged or the unstaged diff, never both, and the lines on disk that it touches."""

from __future__ import annotations

import ast
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from truename import git
from truename.model import count

# Whatever the user's config says, a plain patch, and no program of the repository's choosing.
_PLAIN = ("--relative", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_NEW_PATH = re.compile(rb"^\+\+\+ (.+?)\t?$", re.MULTILINE)
_NAMED = 30


class _Hunk(NamedTuple):
    old: int
    old_count: int
    new: int
    new_count: int


@dataclass(frozen=True, slots=True)
class Diff:
    text: str
    # The changed lines of each file, numbered as on disk.
    lines: dict[str, list[int]]
    # What was not reviewed.
    notes: list[str]


def read(root: Path, staged: bool) -> Diff:
    """Blocks. Raises `InputError` in git's words: a failure must not pass for an empty diff."""
    untracked = git.paths(root, "ls-files", "-z", "--others", "--exclude-standard")
    text = _diff(root, staged, "-p").decode(errors="replace")
    later = _hunks(root, False) if staged else {}
    lines = {
        path: [_on_disk(line, later.get(path, [])) for hunk in hunks for line in _touched(hunk)]
        for path, hunks in _hunks(root, staged).items()
    }
    counted = _diff(root, staged, "--numstat", "--no-renames", "-z").split(b"\0")
    binary = [os.fsdecode(row[4:]) for row in counted if row.startswith(b"-\t-\t")]
    notes = [_named(paths, kind) for paths, kind in ((untracked, "untracked"), (binary, "binary")) if paths]
    if later if staged else _diff(root, True, "--name-only"):
        notes.append(f"Not reviewed: the {'unstaged' if staged else 'staged'} changes.")
    return Diff(text, lines, notes)


def _diff(root: Path, staged: bool, *options: str) -> bytes:
    # `git diff` would refresh the index, which is the user's.
    return git.run(root, *(("diff", "--cached") if staged else ("diff-files",)), *_PLAIN, *options)


def _hunks(root: Path, staged: bool) -> dict[str, list[_Hunk]]:
    found = {}
    for section in (b"\n" + _diff(root, staged, "-U0", "--inter-hunk-context=0")).split(b"\ndiff --"):
        if name := _NEW_PATH.search(section):
            path = os.fsdecode(ast.literal_eval("b" + _escaped(name[1])) if name[1][:1] == b'"' else name[1])
            hunks = [_Hunk(*(int(number or 1) for number in numbers)) for numbers in _HUNK.findall(section)]
            # A deleted file has no name on the new side.
            found[path[2:] if path.startswith("b/") else ""] = hunks
    return found


def _escaped(quoted: bytes) -> str:
    """git quotes an unusual name as C does, which Python can read once it is all ASCII."""
    return quoted.decode("ascii", "backslashreplace")


def _touched(hunk: _Hunk) -> range:
    """Where lines were only removed, the line before them."""
    return range(hunk.new, hunk.new + max(hunk.new_count, 1))


def _on_disk(line: int, later: list[_Hunk]) -> int:
    shift = 0
    for hunk in later:
        if line < hunk.old + (not hunk.old_count):
            break
        if line < hunk.old + hunk.old_count:
            return hunk.new
        shift += hunk.new_count - hunk.old_count
    return line + shift


def _named(paths: list[str], kind: str) -> str:
    more = f", and {len(paths) - _NAMED} more" if len(paths) > _NAMED else ""
    return f"Not reviewed: {count(len(paths), f'{kind} file')}: {', '.join(paths[:_NAMED])}{more}."

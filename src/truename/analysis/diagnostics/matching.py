"""Which problems of one version of a project are those of another.

Each old problem excuses at most one new one, so a second call that is wrong in the same way still counts.
The passes run from the surest likeness to the loosest.
"""

from __future__ import annotations

import posixpath
import re
from collections import deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from truename import syntax
from truename.analysis.diagnostics.problems import Problem
from truename.analysis.diagnostics.versions import Versions, line_map
from truename.text.diff import LineMap

# "a.go:12:3", "a.ts(12,3)", "line 12"
_PLACE = re.compile(
    r"(?<=\w\.)([A-Za-z+]{1,6})(?::\d+(?::\d+)?|\(\d+,\s?\d+\))|\b(lines?) \d+", re.IGNORECASE
)
# TypeScript suggests a name, under another code, only for the first ten errors that it happens to meet.
_SUGGESTION = re.compile(r"[.;,]? ?(?:did you mean\b.*)?$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Matched:
    added: list[Problem]
    removed: list[Problem]
    # New problems that stand exactly where an old one of their kind stood, in other words.
    reworded: list[Problem]


class _Wording:
    """Text with the differences that a refactoring explains taken out."""

    def __init__(self, new_names: Mapping[str, str], moves: Mapping[str, str]) -> None:
        self._new = dict(new_names)
        for old, new in moves.items():
            stems = [posixpath.splitext(path)[0] for path in (old, new)]
            for spell in (str, posixpath.basename, lambda stem: stem.replace("/", ".")):
                self._new.setdefault(*map(spell, stems))
        words = "|".join(map(re.escape, sorted(filter(None, self._new), key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<!\w)(?:{words})(?!\w)") if words else None

    def __call__(self, text: str) -> str:
        text = " ".join(text.split())
        return self._pattern.sub(lambda found: self._new[found[0]], text) if self._pattern else text


@dataclass(eq=False)
class _Seen:
    """A problem, placed in terms of the new version."""

    problem: Problem
    path: str
    # Its line there, if both versions have that line; else the edited stretch that holds it.
    line: int | None
    stretch: int | None
    wording: _Wording

    @cached_property
    def kind(self) -> Hashable:
        return self.problem.severity, self.problem.source, self.problem.code

    @cached_property
    def says(self) -> Hashable:
        words = _PLACE.sub(r"\1\2", _SUGGESTION.sub("", self.problem.message))
        return self.problem.severity, self.problem.source, self.wording(words)

    @cached_property
    def columns(self) -> tuple[int, int]:
        document = self.problem.document
        return document.position(self.problem.start)[1], document.position(self.problem.end)[1]

    @cached_property
    def text(self) -> str:
        document = self.problem.document
        start, end = document.line_span(self.problem.line)
        return self.wording(
            document.text[max(start, self.problem.start - 200) : min(end, self.problem.start + 200)]
        )

    @cached_property
    def container(self) -> str:
        return self.wording(self.problem.container)


def _reworded(seen: _Seen) -> Hashable:
    return seen.line and seen.problem.code and (seen.path, seen.line, seen.columns, seen.kind)


# Each gives the key by which problems are paired, or nothing for a problem that it does not apply to.
_PASSES: tuple[Callable[[_Seen], Hashable], ...] = (
    lambda seen: seen.line and (seen.path, seen.line, seen.columns, seen.says),
    lambda seen: seen.line and (seen.path, seen.line, seen.says),
    # The line moved within its file, or the diff paired it with a twin.
    lambda seen: (seen.path, seen.says, seen.text, seen.container),
    # The line was edited, and is as wrong as it was.
    lambda seen: seen.stretch is not None and (seen.path, seen.stretch, seen.says),
    lambda seen: not seen.line and seen.container and (seen.path, seen.says, seen.container),
    # The code moved to another function or file.
    lambda seen: not seen.line and (seen.says, seen.text),
    # A message that spells out a type changes with that type.
    _reworded,
)


def match(
    before: Sequence[Problem],
    after: Sequence[Problem],
    versions: Versions,
    new_names: Mapping[str, str] | None = None,
    moves: Mapping[str, str] | None = None,
) -> Matched:
    """Return the problems that only one side has. `versions` has the texts of the changed files. Blocks."""
    moves = moves or {}
    wording = _Wording(new_names or {}, moves)
    sources = {new: old for old, new in moves.items()}

    def lines_of(path: str) -> LineMap | None:
        """Return the line map of the file with this new path. None if one version lacks the file."""
        old, new = versions.get(sources.get(path, path), (None, None))[0], versions[path][1]
        return line_map(old, new) if old and new else None

    def place(problem: Problem, old: bool) -> _Seen:
        path, line = moves.get(problem.path, problem.path) if old else problem.path, problem.line
        if path not in versions:
            return _Seen(problem, path, line, None, wording)
        lines = lines_of(path)
        if lines is None:
            return _Seen(problem, path, None, None, wording)
        kept = lines.forward(line) if old else line
        for index, (old_start, old_end, new_start, new_end) in enumerate(lines.differences):
            if old_start < line <= old_end if old else new_start < line <= new_end:
                return _Seen(problem, path, None, index, wording)
        return _Seen(problem, path, kept, None, wording)

    olds = every_old = [place(problem, True) for problem in sorted(before, key=_order)]
    news = [place(problem, False) for problem in sorted(after, key=_order)]
    reworded: list[Problem] = []
    for key_of in _PASSES:
        if not (olds and news):
            break
        waiting: dict[Hashable, deque[_Seen]] = {}
        for seen in olds:
            if key := key_of(seen):
                waiting.setdefault(key, deque()).append(seen)
        paired: set[_Seen] = set()
        for seen in news:
            if alike := waiting.get(key_of(seen)):
                paired |= {seen, alike.popleft()}
                if key_of is _reworded:
                    reworded.append(seen.problem)
        olds, news = ([seen for seen in side if seen not in paired] for side in (olds, news))
    failing = (
        {seen.says for seen in every_old if seen.path in versions and _is_of_an_import(seen.problem)}
        if news
        else ()
    )
    # An import that failed in a changed file is no new fault in another that repeats it.
    news = [seen for seen in news if not (seen.says in failing and _is_of_an_import(seen.problem))]
    return Matched([seen.problem for seen in news], [seen.problem for seen in olds], reworded)


def _is_of_an_import(problem: Problem) -> bool:
    """Return whether a problem stands on the module of an import that is not relative, and names it."""
    found = (one for one in syntax.imports(problem.document) if problem.start <= one.offset < problem.end)
    return any(not one.module.startswith(".") and one.module in problem.message for one in found)


def _order(problem: Problem) -> tuple[str, int]:
    return problem.path, problem.start

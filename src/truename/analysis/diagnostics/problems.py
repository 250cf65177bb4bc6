"""From a server's diagnostics to ours: read tolerantly, folded, and shown with their place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from truename import syntax
from truename.model import SEVERITIES, Diagnostic, Severity
from truename.text.document import Document
from truename.text.encoding import printable
from truename.text.splice import Edit

_MESSAGE_LENGTH = 400
_LINE_LENGTH = 200
# Search paths, rule names and the like, which would crowd out the next problem.
_ASIDES = re.compile(r"\n\ninfo: ")
_ECHO = re.compile(r"In included file: ")
# A parser that has lost its place says so many times over.
_SYNTAX_CODE = re.compile(r"syntax|^expected", re.IGNORECASE)
_SYNTAX_MESSAGE = re.compile(r"^syntax error|^[^\n]{1,40} expected\.$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Problem:
    """A diagnostic with its whole message, in the text that it was reported for."""

    document: Document
    start: int
    end: int
    severity: Severity
    message: str
    code: str = ""
    source: str = ""
    # From a compiler that reads the disk, whatever texts the server was given.
    of_disk: bool = False
    of_companion: bool = False

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def line(self) -> int:
        return self.document.line_of(self.start)

    @property
    def container(self) -> str:
        declaration = syntax.enclosing(self.document, self.start)
        return declaration.qualified if declaration else ""

    @property
    def is_syntax(self) -> bool:
        """Whether it comes from a parser."""
        named = _SYNTAX_CODE.search(self.code) or self.source == "syntax"
        return bool(named or _SYNTAX_MESSAGE.search(self.message))


def read(document: Document, raw: Mapping[str, Any], span: tuple[int, int], of_disk: bool = False) -> Problem:
    """Return a server's diagnostic as a problem. With no known severity it is an error, and so is shown."""
    level, message, code = raw.get("severity"), raw.get("message"), raw.get("code")
    if isinstance(message, dict):
        message = message.get("value")
    return Problem(
        document,
        *span,
        severity=SEVERITIES[level - 1] if isinstance(level, int) and 1 <= level <= 4 else "error",
        message=printable(_ASIDES.split(str(message or ""), 1)[0]),
        code=printable(str(code)) if isinstance(code, str | int) else "",
        source=printable(str(raw.get("source") or "")),
        of_disk=of_disk,
    )


def at_least(severity: Severity, found: Problem | Diagnostic) -> bool:
    """Return whether a problem has this severity or a worse one."""
    return SEVERITIES.index(found.severity) <= SEVERITIES.index(severity)


def shown(problems: Iterable[Problem]) -> list[Diagnostic]:
    """Return the problems with repeats folded, in the order of path, line and column. Blocks."""
    ordered = sorted(
        problems,
        key=lambda p: (p.path, p.start, p.of_companion, SEVERITIES.index(p.severity), p.code, p.message),
    )
    # An error in an included file comes again at each `#include`. Those go last, to find their cause.
    ordered.sort(key=lambda problem: bool(_echoed(problem)))
    diagnostics: list[Diagnostic] = []
    kept: dict[object, int] = {}
    for problem in ordered:
        line = problem.line
        keys: list[object] = [(problem.path, line, problem.severity, problem.message)]
        known = keys.copy()
        # A linter repeats the compiler's finding in its own words.
        (known if problem.of_companion else keys).append(
            (problem.path, problem.start, problem.end, problem.severity)
        )
        if problem.severity == "error" and problem.is_syntax:
            known += [(problem.path, line), (problem.path, line - 1)]
            keys.append((problem.path, line))
        if echoed := _echoed(problem):
            known.append((problem.code, echoed))
        elif problem.severity == "error":
            keys.append((problem.code, _gist(problem.message)))
        index = next((kept[key] for key in known if key in kept), None)
        if index is None:
            index = len(diagnostics)
            diagnostics.append(_diagnostic(problem))
        else:
            diagnostics[index] = replace(diagnostics[index], folded=diagnostics[index].folded + 1)
        kept |= dict.fromkeys(keys, index)
    return sorted(diagnostics, key=lambda diagnostic: (diagnostic.path, diagnostic.line, diagnostic.column))


def _gist(message: str) -> str:
    return message.partition("\n")[0].partition(" (fix")[0].casefold()


def _echoed(problem: Problem) -> str:
    """Return the gist of the message that a problem repeats from an included file, if it does."""
    found = _ECHO.match(problem.message)
    return _gist(problem.message[found.end() :]) if found else ""


def _diagnostic(problem: Problem) -> Diagnostic:
    document = problem.document
    message = " ".join(problem.message[: _MESSAGE_LENGTH * 4].split())
    if len(message) > _MESSAGE_LENGTH:
        message = message[: _MESSAGE_LENGTH - 1] + "…"
    line, column = document.position(problem.start)
    end_line, end_column = document.position(problem.end)
    return Diagnostic(
        problem.path,
        line,
        column,
        problem.severity,
        message,
        problem.code,
        problem.source,
        end_line,
        end_column,
        problem.container,
        _source_line(document, line, problem.start),
    )


def _source_line(document: Document, line: int, offset: int) -> str:
    start, end = document.line_span(line)
    left = max(start, offset - _LINE_LENGTH // 4) if end - start > _LINE_LENGTH else start
    right = min(end, left + _LINE_LENGTH)
    text = printable(document.text[left:right].strip())
    return f"{'…' if left > start else ''}{text}{'…' if right < end else ''}"


def before_edits(problem: Problem, original: Document, edits: Sequence[Edit]) -> Problem:
    """Return a problem of an edited text at its place in the original."""

    def back(offset: int) -> int:
        for edit in sorted(edits, key=lambda edit: edit.start):
            if offset > edit.start:
                offset = max(edit.start, offset - len(edit.text) + edit.end - edit.start)
        return offset

    return replace(problem, document=original, start=back(problem.start), end=back(problem.end))

"""Branches that a checker takes for unreachable only because a written type leaves out its null default.

After `def greet(user: User = None)`, nothing under `if user is None` is checked. Such a file is checked once
more in memory, with the null added to those types.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from truename import syntax
from truename.analysis.diagnostics.problems import Problem, at_least, before_edits
from truename.languages.semantics.checks import Checks
from truename.text.document import Document
from truename.text.splice import Edit, splice


@dataclass(frozen=True, slots=True)
class Widening:
    """The edits that add the null to a file's types. They leave each line its number."""

    document: Document
    edits: list[Edit]

    @classmethod
    def of(cls, document: Document) -> Widening:
        """Return the widening of a file, which has no edits if none is needed. Blocks."""
        return cls(document, syntax.host_edits(document, Checks.of(document.kind).admit_null(document)))

    @property
    def text(self) -> str:
        return splice(self.document.text, self.edits)

    def merged(
        self, plain: list[Problem], widened: list[Problem], reached: set[int]
    ) -> tuple[list[Problem], set[int]]:
        """Return the problems of the plain text, and the lines that only the widened one has had checked.

        A problem that speaks of the null may be the widening's own, so its line stays unchecked.
        """
        null = re.compile(rf"\b{Checks.of(self.document.kind).null}\b")
        found = [before_edits(one, self.document, self.edits) for one in widened if one.line in reached]
        checked = reached - {
            one.line for one in found if at_least("warning", one) and null.search(one.message)
        }
        kept = (one for one in plain if one.line not in checked)
        return [*kept, *(one for one in found if one.line in checked)], checked

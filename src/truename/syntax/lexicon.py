"""The patterns by which a language's text is skimmed, in place of a parse."""

from __future__ import annotations

import re
from dataclasses import dataclass

from truename.syntax.facts import Role


@dataclass(frozen=True, slots=True)
class Phrase:
    """A name has this role if the text before it ends so, and the text after it starts so."""

    role: Role
    before: re.Pattern[str]
    after: re.Pattern[str]


@dataclass(frozen=True, slots=True)
class Lexicon:
    # Matches a whole string or a whole comment, and as much as it can of those and of the code between them.
    literal: re.Pattern[str]
    closed: re.Pattern[str]
    # Starts a comment that runs to the end of its line.
    comment_mark: str
    # Matches the start of a string that only documents.
    docstring: re.Pattern[str]
    # Occurs in a line before a name that is not called although a bracket follows, such as a declared one.
    special: re.Pattern[str]
    phrases: tuple[Phrase, ...]
    keywords: frozenset[str]

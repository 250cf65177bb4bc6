"""The commonest occurrences of a word, told from the text around them, which is far quicker than a parse."""

from __future__ import annotations

import re

from truename.syntax import prose, textual
from truename.syntax.facts import Site
from truename.syntax.lexicon import Lexicon

# How much of the text before a word is looked at.
_REACH = 200
_LEADS_ON = ("(", ".", "[")
_BRACKETED = r"""(?:[^()\[\]{}#'"\r\n]|"[^"()\[\]{}\\]*"|'[^'()\[\]{}\\]*')*+"""
_LINK = rf"(?:\){_BRACKETED}\(|\]{_BRACKETED}\[)*+(\w*[^\W\d])(?!\w)"
# In the reversed text before a word: the dotted chain that it ends, if any, and no more of an expression.
_CHAIN = re.compile(rf"""(?:\.{_LINK})*+(?![)\]}}'"]|[\s\\]*\.)""", re.ASCII)


class Skimmer:
    """Reads the words of one text, which must come in order."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self._text = text
        self._lexicon = lexicon
        # Where the last string or comment that held a word ends, and whether it was a comment or a docstring.
        self._reached = 0
        self._is_prose = False

    def read(self, word: str, offset: int) -> Site | None:
        """Return the site of a word, or None if only a parse can tell what it is."""
        text, lexicon, end = self._text, self._lexicon, offset + len(word)
        if offset >= self._reached:
            closed = lexicon.closed.match(text, self._reached, offset)
            self._reached = start = closed.end() if closed else self._reached
            if start == offset:
                return self._in_code(word, offset)
            literal = lexicon.literal.match(text, start)
            self._reached = literal.end() if literal else len(text)
            self._is_prose = literal is not None and self._starts_prose(start)
        if self._is_prose and text[end : end + 1] not in "\"'":
            return prose.in_comment(text, offset, end).site(word, offset)
        return None

    def _starts_prose(self, start: int) -> bool:
        """Return whether a comment or a docstring starts at an offset."""
        text, lexicon = self._text, self._lexicon
        if not text.startswith(lexicon.comment_mark, start):
            return lexicon.docstring.search(text, max(start - _REACH, 0), start + 3) is not None
        # A string before it on the line may hold another string, and this mark may stand in that.
        line = text[text.rfind("\n", 0, start) + 1 : start]
        return '"' not in line and "'" not in line

    def _in_code(self, word: str, offset: int) -> Site | None:
        """Return a name in one of the lexicon's phrases, a call, or a member that leads on to another."""
        text, lexicon, end = self._text, self._lexicon, offset + len(word)
        before = text[max(offset - _REACH, 0) : offset]
        chain = _CHAIN.match(before[::-1])
        if chain is None or chain.end() == _REACH or word in lexicon.keywords or not before.isascii():
            return None
        if (chain[1] or "")[::-1] in lexicon.keywords:
            return None
        receiver = textual.shorten(before[len(before) - chain.end() : -1]) if chain.end() else ""
        if lexicon.special.search(before, before.rfind("\n") + 1) or not text.startswith(_LEADS_ON, end):
            phrases = (
                one for one in lexicon.phrases if one.after.match(text, end) and one.before.search(before)
            )
            role = next((one.role for one in phrases), None)
            return Site(word, offset, role, receiver) if role else None
        if text.startswith("(", end):
            return Site(word, offset, "call", receiver)
        return Site(word, offset, "use", receiver) if receiver else None

"""The problems that a mere move of files cannot have caused.

Most servers cannot put a file back at its old path in memory. All that is imported from it then has no type
on the old side, so the old problems that depend on those types would look new.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from truename import syntax
from truename.analysis.diagnostics.changed_names import WORD
from truename.analysis.diagnostics.problems import Problem
from truename.analysis.diagnostics.versions import Change, line_map
from truename.text.document import Document

# In words. A problem that spans more is about a whole call or statement, and not about a module in it.
_LONGEST_NAME = 4
_OF_A_MODULE = re.compile(r"(?i)\b(?:module|package|import|namespace|crate|file)\b")


def is_plain(change: Change) -> bool:
    """Return whether a change only moves source files, and adapts the paths by which code names them."""
    words = _path_words(change, changed=False)
    for old, new in change.pairs():
        if not any(document and document.kind.language for document in (old, new)):
            continue
        if old is None or new is None:
            # An empty file only makes its folder a package.
            if any(document and document.text.strip() for document in (old, new)):
                return False
            continue
        differences = line_map(old, new).differences
        before = (line + 1 for each in differences for line in range(each.old_start, each.old_end))
        after = (line + 1 for each in differences for line in range(each.new_start, each.new_end))
        if _words_at(old, before) - words != _words_at(new, after) - words:
            return False
    return bool(change.moves)


def may_be_new(change: Change, problems: Iterable[Problem]) -> list[Problem]:
    """Return those of these problems that a plain move may have caused: on an import or a changed name."""
    words = _path_words(change, changed=True)
    gained = words & {word for path in change.moves.values() for word in WORD.findall(path)}
    moved = filter(None, map(change.new, change.moves.values()))
    # A class is often named after its file, and a message that names it is not about the module.
    of_modules = words - {one.name for document in moved for one in syntax.declarations(document)}

    def is_concerned(problem: Problem) -> bool:
        document = problem.document
        imports = {document.line_of(each.offset) for each in syntax.imports(document)}
        spanned = WORD.findall(document.text[problem.start : problem.end])
        told = {*WORD.findall(problem.message)}
        # A variable may have the module's old name too. A use that was left behind is marked at that name.
        marked = (gained & {*spanned} if len(spanned) <= _LONGEST_NAME else set()) | (words & {*spanned[-1:]})
        named = marked | (of_modules & told) if _OF_A_MODULE.search(problem.message) else marked & told
        roles = (site.role for site in syntax.identifiers(document, problem.start, problem.start + 1))
        return problem.line in imports or "import" in roles or bool(named)

    return list(filter(is_concerned, problems))


def _path_words(change: Change, *, changed: bool) -> set[str]:
    """Return the words of the moved files' paths: all, or those that only one of a file's paths has."""
    found: set[str] = set()
    for paths in change.moves.items():
        old, new = (set(WORD.findall(re.sub(r"\.\w+$", "", path))) for path in paths)
        found |= old ^ new if changed else old | new
    return found


def _words_at(document: Document, lines: Iterable[int]) -> set[str]:
    """Return the words of some lines. Keywords are left out, as an import may have changed its form."""
    words = {word for line in lines for word in WORD.findall(document.line_text(line))}
    return {word for word in words if not syntax.is_keyword(document.kind, word)}

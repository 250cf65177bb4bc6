"""The globs, filters and listings that select a moving file without naming it, and would then miss it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from truename.analysis.paths.text_references import PathReferences, TextReference, glob_parts
from truename.languages.catalog import folder_names
from truename.languages.semantics.moves import Moves, PathMap
from truename.syntax import spelling
from truename.text import globs
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.text.paths import folder_of, is_under, join, name_of
from truename.workspace.context import Context

_PIECE = r"(?:[@+?*!]\([\w|.*-]+\)|\{[\w.*/-]*,[\w,.*/-]*\}|\[[\w!^-]+\]|[\w@~*?/.+-])"
_WORD = re.compile(rf"(?<![\w@~*/.+-]){_PIECE}++")
# A group of an extended glob, as in `*.@(ts|js)`.
_GROUP = re.compile(r"([@+?*!])\(([^()]*)\)")
# Without a folder, only these are told from a regular expression or a query's `user.*`.
_OF_FILES = re.compile(r"\A\*.*\.|\.\w+\Z|[})]\Z|/")
# The part of a regular expression that asks for one of some infixes, as in `\.(?:spec|test)\.ts$`.
_INFIXES = re.compile(r"\\+\.\(?(?:\?:)?([\w|-]+)\)?\\+\.")
_AFFIX_TEST = re.compile(
    r"""(?i)(?:(?:start|end)s_?with|has(?:pre|suf)fix|includes)\((?:[\w.$()]+, )?["']([\w.-]+)["']"""
)
# The words for tools that judge or tidy code, and that no program needs in order to run.
_CHECKER = re.compile(r"(?i)lint|prettier|collectCoverage|spell|\w*fmt\b")
_CHECKERS_CONFIG = re.compile(
    r"\.\w*(?:lint|prettier|coverage|spell)|\w*(?:lint|prettier|spell)[\w-]*\.config\."
)
_LISTING = re.compile(r"(?i)(?:(?:read|list|scan|iter|walk)_?dir\w*|\bwalk|listFiles|require\.context)\(")
# The words by which a build lists files with a glob.
_GLOBBING = ("wildcard", "GLOB", "glob")
# What precedes a glob that a build reads from its own file's folder.
_BESIDE = re.compile(r"(?:\$\(wildcard |\(GLOB |\bsrcs = glob\(\[)[^()\n]*\Z")
_STARRED_LINE = re.compile(r"^[^*\n]*+\*.*", re.MULTILINE)
_GLOBS = CacheKey[list[re.Match[str]]]()
_MATCHES = CacheKey[list[re.Match[str]]]()


class Patterns:
    """Finds what selects the files of one move by the shape of their paths."""

    def __init__(self, context: Context, move: PathMap, paths: PathReferences) -> None:
        # The lines whose globs lose a file, but only choose what a linter or the like reads.
        self.of_checkers: list[str] = []
        self._is_built = Moves.of(context.kind(move.source)).is_built
        self._move = move
        self._paths = paths
        stem = name_of(move.source).partition(".")[0]
        whole = re.findall(r"\w+", move.source.rpartition(".")[0] or move.source)
        # A pattern that tells the old path from the new one holds one of these, or stands beside one.
        self.words = {*whole, *spelling.affixes(stem), *stem.split("_")[:1], *_GLOBBING} - {""}

    def find(self, document: Document) -> Iterator[TextReference]:
        found = [*self._globs(document)]
        if self._move.source in self._move.files:
            found += (*self._affix_tests(document), *self._listings(document))
            yield from self._expressions(document)
        yield from (TextReference(document, offset, written, None, False) for offset, written in found)

    def _globs(self, document: Document) -> Iterator[tuple[int, str]]:
        """Yield the globs that lose a file, unless another of the same document gains it."""
        words = document.cache.compute(_GLOBS, lambda: [*_glob_words(document)])
        fits = [(one, self._matches(document, one.start(), one[0])) for one in words]
        gained = {path for _, (before, after) in fits for path in after - before}
        for found in (one for one, (before, after) in fits if before - after - gained):
            line = document.line_of(found.start())
            before_it = document.text[document.line_span(line)[0] : found.start()]
            is_a_command = document.kind.role not in ("source", "host") and _CHECKER.search(
                before_it.rpartition("&&")[2]
            )
            if is_a_command or _CHECKERS_CONFIG.match(name_of(document.path)):
                self.of_checkers.append(f"{document.path}:{line}")
            else:
                yield found.start(), found[0]

    def _matches(self, document: Document, offset: int, written: str) -> tuple[set[str], set[str]]:
        """Return the moving files that a glob matches before and after the move, by their old paths."""
        move = self._move
        _, fixed, rest = glob_parts(_GROUP.sub(_as_braces, written).removeprefix("!"))
        # A config's pattern for a whole folder, such as an alias, does not say which files it needs.
        if document.kind.role not in ("source", "host") and not name_of(rest).strip("*"):
            return set(), set()
        if readings := self._paths.readings(document, offset, written, fixed):
            root = next(iter(readings))
            return self._matching(join(root, rest), join(move.new(root), rest), move.files)
        if not fixed and _BESIDE.search(document.text, max(0, offset - 200), offset):
            beside = join(folder_of(document.path), rest)
            return self._matching(beside, join(move.new(folder_of(document.path)), rest), move.files)
        if not (_OF_FILES.search(written) and is_under(move.source, self._paths.project_of(document.path))):
            return set(), set()
        # Its base is not known, so it may be read from any folder. That of a build stands for the sources.
        folders = [name for name in fixed.split("/") if name.strip(".")]
        is_output = bool(folders) and folders[0] in folder_names("build")
        anywhere = "/".join(["**", *folders[is_output:], rest])
        if is_output and self._is_built:
            anywhere = re.sub(r"\.\w+\Z", ".*", anywhere)
        # Too many tools list extensions for a change of that alone to count.
        files = {old: _with_extension_of(old, new) for old, new in move.files.items()}
        return self._matching(anywhere, anywhere, files)

    @staticmethod
    def _matching(before: str, after: str, files: Mapping[str, str]) -> tuple[set[str], set[str]]:
        return (
            {old for old in files if globs.matches(before, old)},
            {old for old, new in files.items() if globs.matches(after, new)},
        )

    def _expressions(self, document: Document) -> Iterator[TextReference]:
        """Yield the regular expressions that ask for an infix which only the old name has."""
        old, new = name_of(self._move.source), name_of(self._move.target)
        for found in _found(_INFIXES, document):
            infixes = set(found[1].split("|"))
            if infixes.intersection(old.split(".")[1:-1]) and infixes.isdisjoint(new.split(".")):
                yield TextReference(document, found.start(1), found[1], None, False, in_expression=True)

    def _affix_tests(self, document: Document) -> Iterator[tuple[int, str]]:
        """Yield the prefixes and suffixes for which code tests a name, and that only the old name has."""
        old, new = name_of(self._move.source), name_of(self._move.target)
        stem, _, extension = old.rpartition(".")
        for found in _found(_AFFIX_TEST, document):
            affix = found[1]
            if affix in new or affix.lstrip(".") in (extension, stem, old):
                continue
            is_suffix = "." in affix and (old.endswith(affix) or stem.endswith(affix))
            is_part = stem.startswith(affix) or stem.endswith(affix)
            if is_suffix or (is_part and self._may_list_its_folder(document)):
                yield found.start(1), affix

    def _may_list_its_folder(self, document: Document) -> bool:
        folder = folder_of(self._move.source)
        is_near = folder_of(document.path) == folder or _quoted(folder).search(document.text)
        return bool(is_near and _found(_LISTING, document))

    def _listings(self, document: Document) -> Iterator[tuple[int, str]]:
        """Yield the name of the folder that the file leaves, on each line that lists that folder."""
        folder = folder_of(self._move.source)
        if not folder or is_under(self._move.target, folder) or document.path == self._move.source:
            return
        for listing in _found(_LISTING, document):
            line = document.line_span(document.line_of(listing.start()))
            if named := _quoted(folder).search(document.text, *line):
                yield named.start(1), named[1]


def _glob_words(document: Document) -> Iterator[re.Match[str]]:
    """Yield the words of a file that have a wildcard and more."""
    for line in _STARRED_LINE.finditer(document.text):
        yield from (
            one for one in _WORD.finditer(document.text, *line.span()) if "*" in one[0] and one[0].strip("/*")
        )


def _found(pattern: re.Pattern[str], document: Document) -> list[re.Match[str]]:
    """Return a pattern's matches in a file. They are kept, as a change may move many files."""
    return document.cache.compute(_MATCHES, lambda: [*pattern.finditer(document.text)], pattern)


def _quoted(folder: str) -> re.Pattern[str]:
    """Return a pattern for the end of a string that leads to a folder. Group 1 is the folder's name."""
    return re.compile(rf"""["'`/]({re.escape(name_of(folder))})/?["'`]""")


def _as_braces(group: re.Match[str]) -> str:
    """Return a group of an extended glob in the plain dialect, as near as that can say it."""
    if group[1] == "!":
        return "*"
    return "{" + group[2].replace("|", ",") + (",}" if group[1] in "?*" else "}")


def _with_extension_of(old: str, new: str) -> str:
    has_both = "." in name_of(old) and "." in name_of(new)
    return f"{new.rpartition('.')[0]}.{old.rpartition('.')[2]}" if has_both else new

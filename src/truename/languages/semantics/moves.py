"""What must be rewritten when files move, and what else ties a file to its place."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from truename import syntax
from truename.languages.facet import Facet
from truename.languages.resolver import Resolver
from truename.languages.semantics.scopes import parsed
from truename.syntax import Import
from truename.syntax.loading import dialect_of
from truename.syntax.textual import is_entry_of_contents
from truename.syntax.trail import Trail
from truename.text.comma_list import line_start
from truename.text.document import Document
from truename.text.paths import is_under
from truename.text.splice import Edit

Context = Literal["code", "string", "comment"]
_COMMENT_LINE = re.compile(r"\s*(?:#(?![!\w])|//|;|/\*|\* |<!--|-- |\{#)|.*\s#\s")
# Lines of documentation that a tool acts on: an example, and a directive that loads a module or a file.
_RUN = re.compile(r"\s*(?:>>>|\.\.\.|:::|\.\. (?:py:)?(?:auto\w+|\w*module|\w*include|image|figure)::)\s")
_PATH_CHARACTERS = f"{string.ascii_letters}{string.digits}_@~$/.-"
_ATTRIBUTE_VALUE = re.compile(r"""\s[\w-]+=["'][^"']*/[^"'\s]*\Z""")
_STYLE_IMPORT = re.compile(
    r"(?:@(?:use|forward|import)|\burl\(|\bcomposes\b.*from|\b(?:src|href)=)[\s\"']*\Z"
)


@dataclass(frozen=True, slots=True)
class Doubt:
    """A place that may break, with the edits that would mend it if it does."""

    document: Document
    offset: int
    word: str
    # One of `model.REASONS`.
    reason: str = "importer"
    edits: Sequence[Edit] | None = None


@dataclass(frozen=True, slots=True)
class OwnPlace:
    """Code that asks where its file is, and goes up from the file by some levels: 1 is its folder."""

    offset: int
    word: str
    levels: int


@dataclass(frozen=True, slots=True)
class PathMap:
    """A move of one file or folder."""

    source: str
    target: str
    # The new path of each file that moves, by its old one.
    files: Mapping[str, str]

    def new(self, path: str) -> str:
        """Return where a file or a folder is after the move."""
        if path in self.files:
            return self.files[path]
        return self.target + path.removeprefix(self.source) if is_under(path, self.source) else path


@dataclass
class Relocation:
    """A move as one family of languages sees it, and the rewriting that the family's facet finds for it."""

    move: PathMap
    # The family's resolvers for the project as it is, and with the files at their new paths.
    before: Resolver
    after: Resolver
    # The family's files that move, or that import one that moves.
    involved: Sequence[str]
    # Returns the code of a file as it is on disk.
    code: Callable[[str], Document]
    # Returns the family's files that hold a word.
    holding: Callable[[str], Sequence[str]]
    # The imports of what moves must keep their places, as the order of loading matters.
    in_place: bool = False

    # The new code of each file that changes, under its old path, and the text of each new file.
    texts: dict[str, str] = field(default_factory=dict)
    created: dict[str, str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    blockers: list[str] = field(default_factory=list)
    # Names by which strings and configs may refer to what moves, such as `shop.cart`, with their new forms.
    names: dict[str, str] = field(default_factory=dict)


class Moves(Facet):
    """Without a subclass nothing is rewritten, so a move needs the language's server, or `force`."""

    module = "moves"
    # Whether `rewrite` follows all of the language's imports.
    rewrites = False
    # Whether its imports are plain paths, which are found like those in any other text.
    imports_by_path = False
    # Whether a file's own name is how others load it. If not, its folder's is.
    loaded_by_name = False
    # A tool's own config may give a folder a name that looks like a package's.
    has_aliases = False
    # The packages that the runtime has, and that are therefore installed nowhere.
    built_in_packages: frozenset[str] = frozenset()
    # Whether a bare word in its code may be the name of a file.
    words_are_paths = False
    # The names of the files that the language itself looks for.
    special_names: tuple[str, ...] = ()
    # Whether a file that declares nothing can be a template, or return data, for a framework to load.
    has_resources = False
    # Whether a build may make of a file one with another extension, or in another folder.
    is_built = False
    # The expressions by which code asks where its file is.
    own_place: re.Pattern[str] | None = re.compile(
        r"\b(?:__dir__|__DIR__|__FILE__|BASH_SOURCE|PSScriptRoot)\b"
    )

    def rewrite(self, relocation: Relocation) -> None:
        """Fill in the results of a relocation."""

    def rewritten_imports(self, document: Document) -> list[Import]:
        """Return the names of modules in a file that `rewrite` sees to."""
        return list(syntax.imports(document))

    def companions(self, source: str, target: str, paths: Collection[str]) -> Iterator[tuple[str, str]]:
        """Yield the files and folders that must move with this one, each with its new path."""
        return iter(())

    def tie_to_its_name(self, path: str) -> str:
        """Return why a tool finds a file that nothing imports by its very name, as a sentence, or ""."""
        return ""

    def use_of_own_name(self, document: Document, target: str) -> str:
        """Return how a file refers to itself by a name that it lacks at a new path, as a sentence, or ""."""
        return ""

    def means_module(self, relocation: Relocation, name: str, document: Document, end: int) -> bool | None:
        """Return whether one of a relocation's names, which ends at `end`, means what moves. None: it may."""
        return True

    def is_entry_point(self, document: Document) -> bool:
        """Return whether a file is written to be run as a program, so that no import need lead to it."""
        return document.text.startswith("#!")

    def is_relative_to_file(self, document: Document, offset: int) -> bool:
        """Return whether a path at an offset is read from the file's own folder, for certain."""
        line = document.text[max(offset - 80, 0) : offset]
        return document.kind.role != "source" and bool(_STYLE_IMPORT.search(line))

    def is_in_a_link(self, document: Document, offset: int) -> bool:
        """Return whether an offset of markup or of a style sheet is in a path that gets loaded."""
        line = document.text[max(offset - 200, 0) : offset]
        start = offset - len(line) + len(line.rstrip(_PATH_CHARACTERS))
        return self.is_relative_to_file(document, start) or bool(_ATTRIBUTE_VALUE.search(line))

    def own_places(self, document: Document) -> Iterator[OwnPlace]:
        """Yield the code that depends on where the file is."""
        for found in self.own_place.finditer(document.text) if self.own_place else ():
            if self.context(document, found.start()) != "comment":
                yield OwnPlace(found.start(), found[0], 1)

    def context(self, document: Document, offset: int) -> Context:
        """Return what an offset stands in.

        Text of no grammar is a string. So is an example that is run, and an entry of a table of contents.
        """
        found, text = self._context(document, offset), document.text
        if found != "comment":
            return found
        is_listed = document.kind.role == "prose" and is_entry_of_contents(text, offset)
        return "string" if is_listed or _RUN.match(text, line_start(text, offset), offset) else found

    def _context(self, document: Document, offset: int) -> Context:
        code = syntax.embedded(document)
        if code and any(start <= offset < end for start, end in code.prose):
            return "string" if self.is_in_a_link(document, offset) else "comment"
        if not syntax.supports(document.kind) or (code and not code.holds(offset)):
            before = document.text[line_start(document.text, offset) : offset]
            return "comment" if document.kind.role == "prose" or _COMMENT_LINE.match(before) else "string"
        if code:
            return self._context(code.document, code.to_code(offset))
        source, dialect = parsed(document), dialect_of(document.kind)
        assert dialect
        trail = Trail(source.root)
        trail.seek(offset, offset + 1)
        if trail.type(0) in dialect.markup:
            return "string"
        if trail.above(dialect.comments, 2) is not None:
            return "comment"
        level = trail.above(dialect.strings, 2)
        # An identifier within a string is interpolated.
        if level is None or trail.type(0) in dialect.identifiers:
            return "code"
        return "comment" if dialect.is_docstring(trail, level) else "string"

"""What must be known of a language to move top-level declarations from one file to another."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from truename.languages.facet import Facet
from truename.languages.resolver import Resolver
from truename.languages.semantics.import_statements import Binding, Style
from truename.languages.semantics.scopes import parsed
from truename.syntax import Import
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.text.paths import name_of

if TYPE_CHECKING:
    from tree_sitter import Node

_UNITS = CacheKey[list["Unit"]]()
_MEMBER = re.compile(r"\s*\??\.\s*([\w$]+)")
_FILE_COMMENT = re.compile(
    r"(?i)^#!|coding[:=]|copyright|licen[sc]e|@ts-\w*check|eslint-disable\s|^///|go:build"
)


@dataclass(frozen=True, slots=True)
class Unit:
    """A statement at the top level, other than an import or an export list, with its comments."""

    # What it declares. A statement that only has an effect declares nothing.
    names: tuple[str, ...]
    # Its whole lines, and where its code starts.
    start: int
    end: int
    head: int
    # The name that it cannot be parted from: a method's type, or the `Card` of `Card.displayName = ...`.
    owner: str = ""
    is_type: bool = False
    is_variable: bool = False
    # The name under which its own text exports it, if it does.
    public: str = ""
    # It is the same in each file that has one, as a file's logger is, so it is copied and not shared.
    per_file: bool = False
    # It belongs at the end of a file, so new code goes before it.
    closes_file: bool = False
    # The decorators that may register it somewhere when its file is loaded.
    registrars: tuple[str, ...] = ()
    # Why it cannot be moved, as the end of a sentence.
    problem: str = ""
    # What it binds, if it is a block that only chooses among imports.
    chosen: tuple[str, ...] = ()

    @property
    def exports(self) -> list[Export]:
        """What its own text exports."""
        return [
            Export(name, name if self.public in self.names else self.public)
            for name in self.names
            if self.public
        ]

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


class Export(NamedTuple):
    """An entry of an export list."""

    local: str
    public: str


class Origin(NamedTuple):
    """What an import binds: a name of a project's file, or with an empty name the module itself."""

    path: str
    name: str


class MemberUse(NamedTuple):
    """A use of a module as an object. It starts at `start`, and `member` follows from `end` on, if any."""

    start: int
    end: int
    member: str


class ModuleText(NamedTuple):
    """Text outside the import statements that names a module, with the names that it takes from it."""

    start: int
    end: int
    # None if they are not known.
    names: Collection[str] | None
    # It replaces what it names, for a test.
    is_mock: bool = False


class CommentTypes(NamedTuple):
    """The names of the types that a file's comments use, declare and import, as JSDoc's do."""

    used: Collection[str] = ()
    declared: Collection[str] = ()
    imported: Sequence[Binding] = ()


class SymbolMoves(Facet):
    """A language without a subclass has no moves of symbols."""

    module = "symbol_moves"
    supported = False
    # Whether the files of a folder share their names, and others qualify those with the package's.
    packages = False
    # Whether importers see a variable's later values, and whether any name can be imported unasked.
    live_bindings = False
    exports_everything = False
    # The names that need no import.
    built_ins: Collection[str] = ()
    # Code that looks a name up in its own module at run time.
    reflection = re.compile(r"(?!)")
    # The start of a function that runs by itself when its file is loaded.
    initializer = re.compile(r"(?!)")
    # The libraries that are known to register something, such as a driver or a format, by being imported.
    registering_modules = re.compile(r"(?!)")
    # Code that takes the logger which is named after its own module.
    own_logger = re.compile(r"(?!)")
    # With such loggers: the text before a logger's name as an argument, and a word of their settings.
    logger_argument = re.compile(r"(?!)")
    logger_settings = re.compile(r"(?!)")
    # The objects to which a module assigns what it exports.
    export_objects: Collection[str] = ()
    # Code that reads annotations as they are stored, by a word that it spells.
    annotation_readers: Mapping[str, re.Pattern[str]] = {}
    # A call that changes the state of the whole process.
    set_up = re.compile(r"(?!)")
    # The start of a call whose result follows from its arguments alone.
    pure_call = re.compile(r"(?!)")

    def read(self, document: Document) -> Iterable[Unit]:
        return ()

    def units(self, document: Document) -> list[Unit]:
        """Return the statements at a document's top level, in order."""
        return document.cache.compute(_UNITS, lambda: list(self.read(document)))

    def is_garbled(self, document: Document) -> bool:
        """Return whether a document's statements cannot be told apart, as it does not parse."""
        root = parsed(document).root
        return root.is_error or any(node.is_error for node in root.children)

    def bound_names(self, document: Document) -> set[str]:
        """Return the names that a document's top level binds other than by an unconditional import."""
        return {name for unit in self.units(document) for name in unit.names}

    def text_of(self, document: Document, unit: Unit, text: str) -> str:
        """Return a unit's text, which may have been edited, as it must be written by itself."""
        return text

    def regrouped(self, document: Document, units: list[Unit]) -> list[Unit]:
        """Return some units, with one for a whole group in place of all its members."""
        return units

    def as_named_export(self, text: str) -> str:
        """Return the text of a unit that is its file's default export, as an export under its own name."""
        return text

    def tidied(self, before: Document, text: str) -> str:
        """Return the text that is left of a file once some statements have gone, with its layout mended."""
        return text

    def gap(self, document: Document, unit: Unit) -> int:
        """Return how many blank lines belong on each side of a unit."""
        return 1

    def header(self, resolver: Resolver, path: str, like: Document) -> str:
        """Return the start of a new file that takes code from another. Raises `InputError`."""
        return ""

    def created_with(self, resolver: Resolver, path: str) -> Iterable[str]:
        """Return the empty files that a new file needs so as to be imported."""
        return ()

    def hazards(
        self, source: Document, units: Sequence[Unit], target: Document, paths: Collection[str]
    ) -> Iterator[str]:
        """Yield, as sentences, why some units would not mean the same in the target."""
        return iter(())

    def origin(self, resolver: Resolver, path: str, binding: Binding) -> Origin | None:
        """Return what a file's import binds, or None if that is not the project's."""
        targets = resolver.resolve(path, Import(binding.module, 0))
        return Origin(targets[0], binding.name) if targets else None

    def specifier(self, resolver: Resolver, importer: str, target: str, like: tuple[Document, str]) -> str:
        """Return how a file names another. `like` is a file, and its name of a module if there is a model."""
        raise NotImplementedError

    def respecified(self, resolver: Resolver, document: Document, module: str, path: str) -> str:
        """Return how the file at a path names the module that a document names so."""
        return module

    def module_binding(self, resolver: Resolver, document: Document, like: Binding, target: str) -> Binding:
        """Return an import of the target as a whole, in the manner of the import `like`."""
        raise NotImplementedError

    def module_word(self, path: str) -> str:
        """Return the last word of the name of a file's module."""
        return name_of(path).partition(".")[0]

    def module_alias(self, name: str) -> str:
        """Return what to call an imported module where its own name is taken."""
        return f"{name}Module"

    def member_uses(
        self, resolver: Resolver, document: Document, binding: Binding, path: str
    ) -> Iterator[MemberUse]:
        """Yield the uses of a file's module that go through an import of it, or of a package above it."""
        return iter(())

    def is_own(self, resolver: Resolver, path: str, module: str) -> bool:
        """Return whether a module, as a file names it, is the project's."""
        return bool(resolver.resolve(path, Import(module, 0)))

    def defers_annotations(self, source: Document, units: Sequence[Unit], target: Document) -> bool:
        """Return whether a move turns into strings some annotations, of the moving code or of the target."""
        return False

    def implied_imports(self, document: Document, units: Sequence[Unit]) -> Iterable[Binding]:
        """Return the imports that some units depend on without naming what they bind."""
        return ()

    def prefers_type_import(self, document: Document, is_type: bool) -> bool:
        """Return whether a name that only types use is imported as a type, cycle or not."""
        return False

    def exports(self, document: Document) -> list[Export]:
        """Return the entries of a document's export lists."""
        return []

    def without_exports(self, document: Document, names: Collection[str]) -> str:
        """Return a document's text with some local names taken out of its export lists."""
        return document.text

    def with_exports(self, document: Document, exports: Sequence[Export], like: Document) -> str:
        """Return a document's text with some of its names exported, in its own manner or that of `like`."""
        return document.text

    def forwarded(self, document: Document, binding: Binding, public: str) -> Binding | None:
        """Return the import by which a document passes a name on, or None if its export list must do so."""
        return None

    def passes_on_star(self, document: Document, binding: Binding) -> bool:
        """Return whether other files get, through a document, all that its import of `*` brings."""
        return binding.reexport

    def module_texts(self, resolver: Resolver, document: Document, path: str) -> Iterator[ModuleText]:
        """Yield the places outside a document's import statements that name the module of a file."""
        return iter(())

    def comment_types(self, document: Document) -> CommentTypes:
        """Return the types that a document's comments use, declare and import, where a checker reads them."""
        return CommentTypes()

    def with_comment_imports(self, document: Document, bindings: Sequence[Binding], like: Document) -> str:
        """Return a document's text with comments that import some types, in the manner of `like`."""
        return document.text

    def dotted_name(self, resolver: Resolver, path: str) -> str:
        """Return the name by which strings and configs know a file's module, if they have one for it."""
        return ""

    def is_mock(self, document: Document, offset: int) -> bool:
        """Return whether the argument at an offset names something that a test replaces."""
        return False

    def loaded_first(self, resolver: Resolver, path: str) -> Iterable[str]:
        """Return the files that are loaded before this one whenever it is imported, outermost first."""
        return ()

    def fails_in_cycle(self, importer: Document, found: Import, loading: Document, reached: int) -> bool:
        """Return whether an import fails while the file that it names has been run only up to an offset."""
        return True

    def surely_stops_loading(self, importer: Document, found: Import) -> bool:
        """Return whether an import always runs with its file, and raises where `fails_in_cycle` says so."""
        return False

    def with_local_imports(self, document: Document, bindings: Sequence[Binding], style: Style) -> str | None:
        """Return a document's text with some imports made by the functions that use them.

        There is none if the language cannot do that, or if other code than a function's body needs one.
        """
        return None

    def exported_name(self, name: str) -> str:
        """Return what a declaration must be called so that other packages can use it."""
        return name

    def forwarder(self, document: Document, unit: Unit, name: str, qualified: str) -> str | None:
        """Return a declaration that keeps a name working once its unit is in another package, if one can."""
        return None


def member_use(document: Document, start: int, end: int) -> MemberUse:
    """Return the use of a module whose name has this span, with the member that follows, if one does."""
    member = _MEMBER.match(document.text, end)
    return MemberUse(start, member.start(1), member[1]) if member else MemberUse(start, end, "")


def unit_for(document: Document, node: Node, names: Iterable[str]) -> Unit:
    """Return the unit of a statement: its lines, and the comment lines directly above."""
    text, first = document.text, document.line_of(node.start_byte)
    end = len(text[: node.end_byte].rstrip())
    last = document.line_of(end - 1)
    following = node.next_named_sibling
    shared = text[document.line_span(first)[0] : node.start_byte].strip() or (
        following and not following.is_extra and document.line_of(following.start_byte) == last
    )
    above = node.prev_named_sibling
    while above and above.is_extra and document.line_of(above.end_byte - 1) == first - 1:
        line = document.line_of(above.start_byte)
        if text[document.line_span(line)[0] : above.start_byte].strip() or _FILE_COMMENT.search(
            text[above.start_byte : above.end_byte][:200]
        ):
            break
        first, above = line, above.prev_named_sibling
    unit = Unit(tuple(names), document.line_span(first)[0], document.line_span(last + 1)[0], node.start_byte)
    return replace(unit, problem="shares its line with other code") if shared else unit

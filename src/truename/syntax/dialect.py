"""What the engine needs to know of a language: tables of its grammar's node types, and a few hooks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from truename.syntax import textual
from truename.syntax.facts import Base, Declaration, Import, Kind, Role, Site
from truename.syntax.trail import children

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.lexicon import Lexicon
    from truename.syntax.source import Source
    from truename.syntax.trail import Trail

Table = Mapping[str, str]
Pairs = Mapping[str, tuple[str, str]]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def table(text: str) -> Table:
    """Node types, each with a field if it has a dot: "call.function decorator"."""
    return MappingProxyType(dict(entry.partition(".")[::2] for entry in text.split()))


def pairs(**entries: str) -> Pairs:
    """Node types, each with two fields. A number stands for a named child's index."""
    return MappingProxyType({name: both.partition(" ")[::2] for name, both in entries.items()})


def part(node: Node, key: str) -> Node | None:
    """A field of a node, or a named child by its index."""
    if not key[-1].isdigit():
        return node.child_by_field_name(key)
    named = children(node)
    return named[int(key)] if -len(named) <= int(key) < len(named) else None


def without_repeats(found: list[Declaration], hosted: set[Declaration]) -> list[Declaration]:
    """Keep only the first assignment to a field, and none if the class's body declares the name."""
    named = {(each.parent, each.name): each for each in found if each not in hosted}
    return [
        each
        for each in found
        if each not in hosted or named.setdefault((each.parent, each.name), each) is each
    ]


class Dialect:
    # "module" or "module:function"
    grammar = ""
    keywords = words("")
    # Words that the grammar takes for names, and that no reader would ask about.
    builtin_types = words("")
    # Characters of a name beyond letters, digits and `_`.
    name_extras = ""

    identifiers = words("identifier")
    comments = words("comment")
    # The nodes of a page's markup, for a language whose code stands inside one.
    markup = words("")
    strings = words("")
    # Matches the lines of the comments whose fenced examples are run as tests.
    runs_examples: re.Pattern[str] | None = None
    # Tokens whose text is code that the grammar does not parse.
    raw_code = words("")
    # Member accesses and qualified names: the receiver, and the name.
    members = pairs()
    # What is called or constructed.
    calls = table("")
    # Nodes that stand for one of their children: parentheses, a name with type arguments.
    wrappers = table("")
    # Where parameters and local variables are introduced, and the patterns that may lie in between.
    bindings = table("")
    patterns = table("")
    # Where a name stands for an argument or a key.
    keys = table("")
    # What is written to.
    writes = table("")
    # Nodes that may give a thing another name: the new name, and the thing.
    aliases = pairs()
    # Nodes that list the names or the things of several aliases at once.
    lists = words("")
    # Statements whose identifiers are imported.
    import_statements = words("")

    # The nodes that `declare` is shown.
    declaring = words("")
    # Bodies of code that have no declaration of their own.
    closures = words("")
    # Whether what is declared in a variable's value is a member of the variable.
    values_nest = False
    # Whether a function, or the text between two, reads by itself as it does in its file.
    separable = False
    # With these patterns, most occurrences of a word need no parse.
    lexicon: Lexicon | None = None

    def prepare(self, text: str) -> str:
        """Blank out what the grammar would trip over. The length must not change."""
        return text

    def declare(self, place: DeclarationContext) -> Iterable[Declaration]:
        """Return what a node of one of the types in `declaring` declares."""
        return ()

    def finish(self, found: list[Declaration], hosted: set[Declaration]) -> list[Declaration]:
        """A last look at a file's declarations. The `hosted` ones were given a parent by `declare`."""
        return found

    def refine(self, site: Site, source: Source, trail: Trail) -> Site:
        """Correct what the tables made of the identifier at the trail's end."""
        return site

    def part_of_identifier(self, text: str, word: str, offset: int, trail: Trail) -> Site | None:
        """Return the site of a word inside a longer token, or None if it is only a part of another name."""
        around = text[offset - 1 : offset] + text[offset + len(word) : offset + len(word) + 1]
        is_joined = any(character in self.name_extras for character in around)
        return None if is_joined else textual.site(text, word, offset)

    def string_role(self, source: Source, trail: Trail, level: int, start: int, end: int) -> Role | None:
        """Return the role of a word in the string at that level, if it is more than text."""
        return None

    def comment_role(self, text: str, start: int, end: int) -> Role | None:
        """Return the role of a word in a comment that the language's tools read as code, such as a type."""
        return None

    def is_docstring(self, trail: Trail, level: int) -> bool:
        """Return whether the string at a level of the trail only documents the code around it."""
        return False

    def imports(self, source: Source) -> Iterable[Import]:
        return ()

    def imports_end(self, text: str) -> int:
        """An offset past the last import, so that the rest need not be parsed."""
        return len(text)

    def extended_words(self, text: str) -> tuple[set[str], set[str]] | None:
        """With no parse, at least the words that are bases, and those that get an alias. None: any may be."""
        return None

    def paths(self, source: Source) -> Iterable[Import]:
        return ()

    def package(self, source: Source) -> str:
        return ""

    def spells_name(self, word: str) -> bool:
        plain = re.sub(f"[{re.escape(self.name_extras)}]", "_", word) if self.name_extras else word
        return plain.isidentifier()

    def last_name(self, node: Node | None) -> Node | None:
        """Return the identifier that a path ends in: `Model` in `models.Model[T]`."""
        while node is not None and node.type not in self.identifiers:
            if node.type in self.members:
                node = part(node, self.members[node.type][1])
            elif node.type in self.wrappers:
                node = part(node, self.wrappers[node.type] or "0")
            else:
                return None
        return node


class DeclarationContext:
    """A node that may declare something, and what lies around it."""

    def __init__(self, source: Source, trail: Trail) -> None:
        self.source = source
        self.node = source.root
        # The declaration around the node.
        self.parent: Declaration | None = None
        # Whether the nearest thing around the node is code that runs, and whether any is.
        self.in_body = False
        self.local = False
        # For the dialect's own use while it reads one file.
        self.state: dict[Any, Any] = {}
        self._trail = trail

    @property
    def trail(self) -> Trail:
        if self._trail[0] != self.node:
            self._trail.visit(self.node)
        return self._trail

    @property
    def owner(self) -> Declaration | None:
        """The declaration that the node is a direct member of."""
        return None if self.in_body else self.parent

    def new(
        self,
        name: Node,
        kind: Kind,
        *,
        whole: Node | None = None,
        body: Node | None = None,
        head: int | None = None,
        **facts: Any,
    ) -> Declaration:
        """A declaration that spans `whole`. Its signature runs from `head` up to `body`."""
        text = self.source.text
        start, end = (whole or self.node).byte_range
        while end > name.end_byte and text[end - 1].isspace():
            end -= 1
        head = start if head is None else head
        stop = end if body is None else body.start_byte
        while stop > name.end_byte and (text[stop - 1].isspace() or text[stop - 1] in ";,:={"):
            stop -= 1
        return Declaration(self.source[name], kind, name.start_byte, start, end, (head, stop), **facts)

    def take_leading(self, found: Declaration, mark: str) -> None:
        """Add the decorators or attributes that the grammar makes the node's elder siblings."""
        marks: list[Node] = []
        before = self.node.prev_named_sibling
        while before is not None and (before.type == mark or before.is_extra):
            if before.type == mark:
                marks.insert(0, before)
            before = before.prev_named_sibling
        if marks:
            found.start, found.decorators = marks[0].start_byte, self.decorators(marks) + found.decorators

    def bases(self, nodes: Iterable[Node | None]) -> tuple[Base, ...]:
        named = ((node, self.source.dialect.last_name(node)) for node in nodes if node is not None)
        return tuple(Base(self.source[name], (name or node).start_byte) for node, name in named)

    def decorators(self, nodes: Iterable[Node]) -> tuple[str, ...]:
        found = (_DOTTED.search(self.source[node]) for node in nodes)
        return tuple(name[0].replace("::", ".") for name in found if name)


_DOTTED = re.compile(r"[\w$]+(?:(?:\.|::)[\w$]+)*")

"""Where a value comes from, for the receivers whose type the server does not know.

A language describes its expressions in the few terms below. `analysis.inference` follows them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from truename.languages.facet import Facet
from truename.syntax import Declaration, readings, textual
from truename.syntax.dialect import words
from truename.syntax.trail import Trail
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.text.file_kind import FileKind

if TYPE_CHECKING:
    from tree_sitter import Node

_BINDINGS = CacheKey["Choice"]()
_GLOBAL_VALUES = CacheKey["Value"]()
_WRITES = CacheKey[list["Write"]]()
_MEMBER = re.compile(r"\s*\??\.(\w+)")
# It ends where a first argument starts.
_CALLEE = re.compile(r"(?<![\w.])([\w.]++)\($")


@dataclass(frozen=True, slots=True)
class Name:
    """A variable, a parameter, a function or a type."""

    word: str
    offset: int


@dataclass(frozen=True, slots=True)
class Member:
    holder: Value
    word: str
    offset: int


@dataclass(frozen=True, slots=True)
class Derived:
    """A value that follows from another one."""

    # "result": of calling it. "instance": of that type. "item": by a subscript. "element": by iterating.
    # "collection" and "mapping": one that holds it. "type": its type. "subclass": any class that extends it.
    # "bases": it, seen as its bases.
    how: Literal[
        "result", "instance", "item", "element", "collection", "mapping", "type", "subclass", "bases"
    ]
    source: Value


@dataclass(frozen=True, slots=True)
class Told:
    """A collection that no expression makes. A call such as `append` suggests it, or a type declares it."""

    collection: Derived
    by: Literal["use", "annotation"]


@dataclass(frozen=True, slots=True)
class Tuple:
    """A sequence whose positions hold different things."""

    parts: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Part:
    """What unpacking a sequence gives at a position."""

    source: Value
    index: int


@dataclass(frozen=True, slots=True)
class Argument:
    """What the callers of a function pass for the parameter at an offset."""

    word: str
    offset: int


@dataclass(frozen=True, slots=True)
class Receiver:
    """The object on which the method around an offset runs."""

    offset: int


@dataclass(frozen=True, slots=True)
class Choice:
    """Any one of these values. With none, it is the null value, which has no members."""

    values: tuple[Value, ...] = ()


@dataclass(frozen=True, slots=True)
class Inherited:
    """What a member gives that a class inherits from a library, as a model's `query` gives its rows."""

    kind: Value
    word: str
    given: Value
    # What the expression is if the member is the project's.
    otherwise: Value


# "builtin" is a number, a string or the like. "record" is a type that a call makes from a list of fields.
Value = (
    Name
    | Member
    | Derived
    | Told
    | Tuple
    | Part
    | Argument
    | Receiver
    | Choice
    | Inherited
    | Literal["unknown", "builtin", "record"]
)


class Write(NamedTuple):
    """An assignment to a member."""

    offset: int
    # The object that gets the member. None in the body of a class.
    holder: Value | None
    value: Value


class Inference(Facet):
    module = "inference"

    # The language's expressions can be read. Otherwise nothing is inferred.
    reads_values = False
    # A declaration can take members from an object by their names.
    has_patterns = False
    # A type can be a union with an unknown part, of which the server resolves only the known one.
    gradual = False
    # Matches `path:name` of a library's function that copies an object, and takes its fields as keywords.
    copiers: re.Pattern[str] | None = None
    # Matches the hover of a member that has a type but no declaration, as one of a mapped type does.
    computed_member: re.Pattern[str] | None = None
    # Matches the hover of an object that holds nothing but parsed options, under any names.
    record_types: re.Pattern[str] | None = None
    # Matches the declaration by which a type has a string under any name, as a match's groups do.
    table_of_strings: re.Pattern[str] | None = None
    # The name of the method that stands for each operation on an object.
    special_methods: dict[str, str] = {}  # noqa: RUF012
    # Matches the declaration of a member NAME in a library's code.
    member_pattern = "NAME"
    # That pattern finds nearly every member that a library has, as few are made in other ways.
    declares_its_members = False
    # The members that the language's own numbers, strings and collections have.
    builtin_members = words("")
    # The texts with which a method makes a new object of its own class, without naming that.
    own_constructions: tuple[str, ...] = ()
    # Matches the code with which a method makes a member of each option that it is given.
    copies_options: re.Pattern[str] | None = None
    # Matches the code that sets members under computed names on some object, which one group gives.
    sets_any_member: re.Pattern[str] | None = None
    # The methods of a collection that add their last argument to it, and those that return an element.
    adders = words("")
    getters = words("")
    # The methods of a mapping that give its values.
    listers = words("")
    # Those that give its keys and values in pairs.
    pairers = words("")
    # A collection gains nothing by these members of it, as an argument of these functions, or in these nodes.
    reading_members = words("")
    reading_functions = words("")
    reading_nodes = words("")
    # The nodes that give their last child's value to a name or a member.
    assigning = words("")
    # The nodes that run only some of their children, or none.
    choosing = words("")
    # Matches code that asks what kind of object NAME is, and so may treat several kinds.
    type_test = "NAME"
    # Each matches code that asks whether its group `holder` has a member NAME.
    member_tests: tuple[str, ...] = ()
    # Matches code that runs the `method` of the class `lender` on the objects of another class. That is the
    # `borrower`, or else the class around the code.
    borrowing: re.Pattern[str] | None = None

    # The nodes that have local variables, and those that end the search for a function's returns.
    functions = words("")
    # The nodes that hold parameters, where a type can have those too.
    parameter_lists: frozenset[str] = frozenset()
    returning = words("return_statement")

    def has_unknown_part(self, shown: str) -> bool:
        """Return whether a type, as a hover shows it, is a union with an unknown part."""
        return False

    def is_standard(self, path: str) -> bool:
        """Return whether a file outside the project is of the standard library, or a stub of that."""
        return False

    def checks_assignments(self, kind: FileKind) -> bool:
        """Return whether all that is assigned to a variable must fit the type of its first value."""
        return False

    def holds_plain_value(self, document: Document, declared: Declaration) -> bool:
        """Return whether a field is declared to hold what cannot be called, such as a number."""
        return False

    def states_type(self, document: Document, offset: int, declared: Declaration | None) -> bool:
        """Return whether the variable or parameter at an offset, or a function's result, is annotated."""
        return False

    def is_generator(self, body: str) -> bool:
        """Return whether a function's results are the elements of what a call of it gives."""
        return False

    def runs_on_its_class(self, method: Declaration) -> bool:
        """Return whether a method's receiver is the class, not an instance."""
        return False

    def may_write(self, text: str, word: str) -> bool:
        """Return False if a text surely assigns no member of this name."""
        return True

    def writes_by_name(self, text: str, word: str) -> bool:
        """Return whether a text sets a member of this name through a string or a key."""
        return False

    def value(self, text: str, node: Node | None) -> Value:
        """Return what an expression is made from."""
        return "unknown"

    def bound(self, text: str, trail: Trail, level: int) -> Value | None:
        """Return what the name or member at a level of the trail is given, or None if it is only read."""
        return "unknown"

    def only_reads(self, text: str, trail: Trail, level: int) -> bool:
        """Return whether the use of a collection at a trail's level neither adds to it nor hands it on."""
        start, end = trail[level].byte_range
        if member := _MEMBER.match(text, end):
            return member[1] in self.reading_members
        if callee := _CALLEE.search(text, text.rfind("\n", 0, start) + 1, start):
            return callee[1] in self.reading_functions
        is_assigned_into = "assignment" in trail.type(level + 2) and trail.fills(level + 1, "left")
        is_renamed = text.startswith(" as ", end)
        return trail.type(level + 1) in self.reading_nodes and not (is_assigned_into or is_renamed)

    def is_chained(self, trail: Trail, level: int) -> bool:
        """Return whether the target at a trail's level shares its value with another, as in `a = b = []`."""
        giving = (trail.type(level + 1), trail.type(level + 2), trail[level + 1].named_children[-1].type)
        return sum(kind in self.assigning for kind in giving) > 1 and giving[0] in self.assigning

    def holder(self, text: str, trail: Trail) -> Value | None:
        """Return the object of which the identifier at the trail's end is a member, if it is one."""
        return None

    def taken_apart(self, text: str, trail: Trail) -> Value | None:
        """Return the object from which a pattern takes the member at the trail's end, if that is known."""
        return None

    def declared_result(self, text: str, function: Node) -> Value | None:
        """Return what a function gives by its head alone, or None if its returns must tell."""
        return None

    def receiver_at(self, document: Document, offset: int) -> Value:
        """Return the object of which the identifier at an offset is a member."""
        trail = readings.trail_at(document, offset)
        return self.holder(document.text, trail) or self.taken_apart(document.text, trail) or "unknown"

    def is_taken_apart(self, document: Document, offset: int) -> bool:
        """Return whether the identifier at an offset is a member that a pattern takes from a known value."""
        return self.has_patterns and bool(
            self.taken_apart(document.text, readings.trail_at(document, offset))
        )

    def value_of(self, document: Document, span: tuple[int, int]) -> Value:
        """Return what the expression that fills a span is made from."""
        return self.value(document.text, readings.trail_at(document, span[0]).seek(*span))

    def local_values(self, document: Document, name: Name) -> Choice | None:
        """Return all that a local variable or a parameter is given, or None if the name is neither."""
        trail = readings.trail_at(document, name.offset)
        for function in [node for node in reversed(trail.nodes) if node.type in self.functions]:
            if (found := self._values_in(document, trail, function, name.word)).values:
                return found
        return None

    def global_values(self, document: Document, declaration: Declaration) -> Value:
        """Return all that a variable of a module is given in its own file."""

        def read() -> Value:
            found = []
            for offset in textual.whole_words(document.text, declaration.name):
                trail = readings.trail_at(document, offset)
                if self.holder(document.text, trail) is None and (value := self._given(document.text, trail)):
                    found += [] if self.local_values(document, Name(declaration.name, offset)) else [value]
            return Choice(tuple(found)) if found else "unknown"

        return document.cache.compute(_GLOBAL_VALUES, read, declaration.name)

    def writes(self, document: Document, word: str) -> list[Write]:
        """Return the assignments to members of this name, in methods and elsewhere."""

        def read() -> Iterator[Write]:
            text = document.text
            for offset in textual.whole_words(text, word):
                if self.may_write(
                    text[max(0, offset - 1) : offset + len(word) + 200].partition("\n")[0], word
                ):
                    trail = readings.trail_at(document, offset)
                    if (holder := self.holder(text, trail)) and (value := self.bound(text, trail, 1)):
                        yield Write(offset, holder, value)

        return document.cache.compute(_WRITES, lambda: list(read()), word)

    def initial_value(self, document: Document, declaration: Declaration) -> Value | None:
        """Return what the body of its class gives a field, or None if a method declares the field."""
        trail = readings.trail_at(document, declaration.offset)
        return None if self.holder(document.text, trail) else self.bound(document.text, trail, 0) or "unknown"

    def forwarded_to(self, document: Document, method: Declaration) -> Value | None:
        """Return the object on which the method for missing members looks them up in turn, if any."""
        return None

    def result_of(self, document: Document, declaration: Declaration) -> Value:
        """Return what a function gives its caller."""
        trail = readings.trail_at(document, max(declaration.offset, declaration.end - 2))
        around = [node for node in trail.nodes if node.type in self.functions]
        function = next((node for node in around if node.start_byte >= declaration.start), None)
        if function is None:
            return "unknown"
        if declared := self.declared_result(document.text, function):
            return declared
        found, pending = [], list(function.named_children)
        while pending:
            node = pending.pop()
            if node.type in self.returning:
                found.append(self.value(document.text, node))
            elif node.type not in self.functions and self._may_return(document.text, node):
                pending += node.named_children
        return Choice(tuple(found))

    def _may_return(self, text: str, node: Node) -> bool:
        return any(text.find(word, *node.byte_range) >= 0 for word in ("return", "yield"))

    def _values_in(self, document: Document, trail: Trail, function: Node, word: str) -> Choice:
        def read() -> Choice:
            start, end = function.byte_range
            found: list[Value] = []
            binds = False
            for offset in textual.whole_words(document.text[start:end], word):
                trail.seek(start + offset, start + offset + len(word))
                if self.holder(document.text, trail) is None and (value := self._given(document.text, trail)):
                    nearest = next(node for node in reversed(trail.nodes) if node.type in self.functions)
                    declares = self.declares(document.text, trail)
                    # A function inside it may have a variable of the same name, or assign to this one.
                    if nearest == function or not declares:
                        found.append(value)
                        binds |= declares
            return Choice(tuple(found) if binds else ())

        return document.cache.compute(_BINDINGS, read, function.start_byte, word)

    def declares(self, text: str, trail: Trail) -> bool:
        """Return whether an identifier that is given a value thereby becomes local to its function."""
        return True

    def _given(self, text: str, trail: Trail) -> Value | None:
        return (
            self.bound(text, trail, 0)
            if trail.type(0).endswith(("identifier", "identifier_pattern"))
            else None
        )

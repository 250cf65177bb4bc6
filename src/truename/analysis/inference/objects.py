"""What inference knows of a value: the objects that it may be, and whether those are all."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Value
from truename.text.document import Document

# A value that may be more objects than this is as good as unknown.
_MOST_OBJECTS = 48


class Object(NamedTuple):
    # "bases" is an instance whose members are looked up above its class. "sealed" is a library's object
    # from which no member or call leads to one of the project's, as a path is. "record" is a type
    # that has only a list of fields, as a named tuple's does, or an object of that type.
    kind: Literal[
        "instance",
        "class",
        "bases",
        "function",
        "module",
        "collection",
        "mapping",
        "builtin",
        "sealed",
        "record",
    ]
    # The class, the function or the module.
    place: Place | None = None
    # It is of that very class, and of no subclass.
    exact: bool = False
    # What a collection holds, or the values of a mapping.
    elements: Objects | None = None
    # What a tuple holds at each position.
    parts: tuple[Objects, ...] = ()
    # What says that it is a collection, if no expression makes it: a call such as `add`, or its type.
    told_by: Literal["", "use", "annotation"] = ""

    @property
    def can_grow(self) -> bool:
        """Whether it is a collection to which code can add objects of any type."""
        return bool(self.elements) and not self.parts and self.told_by != "annotation"

    @property
    def depth(self) -> int:
        """How many collections deep it is."""
        return 1 + max((each.depth for each in self.elements.known), default=0) if self.elements else 0


@dataclass(frozen=True, slots=True)
class Objects:
    # In the order in which they were found, so that an answer can be repeated.
    known: tuple[Object, ...] = ()
    # The value may be something else too.
    open: bool = False
    # A member on the way here was found by its name alone, on an object that the project's code has made.
    by_name: bool = False
    # These are all the objects only if no library has members of these names. That never proves an absence.
    presumed: frozenset[str] = frozenset()
    # The unknown part comes from a dependency's code, whose objects may have any members.
    foreign: bool = False
    # It may come from a caller that the project does not have, and so be of a class that nothing lists.
    from_outside: bool = False
    # Those that no value leads to, as they were told by the members that are used on it.
    told: frozenset[Object] = frozenset()
    # Some of them are only suggested, by a use of a member that may run on another object.
    hinted: bool = False
    # They are the elements of a collection to which code that is not followed can add.
    added_to: bool = False

    def opened(self, is_open: bool = True) -> Objects:
        return replace(self, open=True) if is_open and not self.open else self

    @property
    def may_grow(self) -> bool:
        """Whether one of them is a collection to which code can add, and whose elements are all known."""
        return any(each.can_grow and each.elements and not each.elements.open for each in self.known)

    def escaped(self) -> Objects:
        """Return the same objects, of which the collections that can grow may now hold anything."""
        known = (
            each._replace(elements=replace(each.elements, open=True, added_to=True))
            if each.can_grow and each.elements
            else each
            for each in self.known
        )
        return replace(self, known=tuple(dict.fromkeys(known)))

    def as_holders(self, is_project: Callable[[str], bool]) -> Objects:
        """Return the objects but for the collections that a use suggests, if the others are the project's."""
        shown = tuple(each for each in self.known if each.told_by != "use")
        are_own = (
            shown and not self.open and all(each.place and is_project(each.place.path) for each in shown)
        )
        return replace(self, known=shown) if are_own else self

    def presuming(self, word: str) -> Objects:
        """Return the same objects, which now also rest on what the project has under a name."""
        return replace(self, presumed=self.presumed | {word})


# Returns what a value in a document may be.
Evaluate = Callable[[Document, Value], Awaitable[Objects]]
UNKNOWN = Objects(open=True)
FOREIGN = Objects(open=True, foreign=True)


SEALED = Objects((Object("sealed"),))


def one(found: Object) -> Objects:
    return Objects((found,))


def union(parts: Iterable[Objects]) -> Objects:
    every = list(parts)
    if len(every) == 1:
        return every[0]
    known = tuple(dict.fromkeys(found for part in every for found in part.known))
    is_open = len(known) > _MOST_OBJECTS or any(part.open for part in every)
    return Objects(
        known[:_MOST_OBJECTS],
        is_open,
        any(part.by_name for part in every),
        frozenset().union(*(part.presumed for part in every)),
        any(part.foreign for part in every),
        any(part.from_outside for part in every),
        frozenset().union(*(part.told for part in every)),
        any(part.hinted for part in every),
        any(part.added_to for part in every),
    )


def holding(
    kind: Literal["collection", "mapping"], elements: Objects, parts: Iterable[Objects] = ()
) -> Objects:
    """Return a collection of some objects. Only two levels are kept, so that a list of itself ends.

    What is added to an inner collection is not followed.
    """

    def flattened(held: Objects) -> Objects:
        flat = tuple(found for found in held.known if found.depth < 2)
        return replace(held, known=flat).opened(flat != held.known).escaped()

    return one(Object(kind, elements=flattened(elements), parts=tuple(map(flattened, parts))))

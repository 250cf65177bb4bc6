"""The shape of what a function returns, and how its callers take that apart, where no type says either."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from truename.languages.facet import Facet
from truename.syntax import Declaration, Site
from truename.text.document import Document


@dataclass(frozen=True, slots=True)
class Shape:
    """One value that a function returns."""

    kind: Literal["tuple", "mapping", "nothing", "generator", "other"]
    # The code of a tuple's elements, the keys of a mapping, or the code of any other value.
    items: tuple[str, ...] = ()
    # The code that may give a mapping further keys.
    rest: frozenset[str] = frozenset()
    # It is the shape of each element of the result, as for a generator or a list of rows.
    each: bool = False


@dataclass(frozen=True, slots=True)
class Reading:
    """One way in which a caller uses a result. With "whole" it does anything else, such as pass it on."""

    kind: Literal["unpack", "index", "key", "length", "whole"]
    # The call, or the variable that holds its result.
    site: Site
    # How many variables it is unpacked into, or the index.
    number: int = 0
    # One more variable takes the other elements.
    starred: bool = False
    key: str = ""
    # It is a use of each element, in a loop.
    each: bool = False


class Results(Facet):
    module = "results"

    def shapes(self, document: Document, declaration: Declaration) -> set[Shape]:
        """Return what a function returns or a variable starts with. Empty if that is not known."""
        return set()

    def readings(self, document: Document, site: Site) -> list[Reading]:
        """Return the uses of the result of a call, or of a name's value. Empty if it is thrown away."""
        return []

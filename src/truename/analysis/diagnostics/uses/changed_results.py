"""The functions that a change gives a result of another shape, and the uses that this may break.

A checker misses them wherever the result has no written type, or one as wide as `dict`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from truename.analysis.diagnostics.versions import touches
from truename.analysis.symbols.places import Place
from truename.languages.semantics.results import Reading, Results, Shape

_KINDS = ("function", "method", "property", "variable", "constant", "field")


@dataclass(frozen=True, slots=True)
class Reshaping:
    """How the values of a function differ: its results themselves, or else the elements of those."""

    before: frozenset[Shape]
    after: frozenset[Shape]
    each: bool

    def __bool__(self) -> bool:
        return bool(
            self.lost_keys or self._became_lazy or self._changes_kind or self._new_lengths or self._shifted
        )

    @property
    def lost_keys(self) -> set[str]:
        """The keys that no result has any more, unless new code that was not read may supply them."""
        (old_keys, old_rest), (new_keys, new_rest) = map(_keys_and_rest, (self.before, self.after))
        return old_keys - new_keys if _items(self.after, "mapping") and new_rest <= old_rest else set()

    def breaks(self, reading: Reading, *, edited: bool, is_read: Callable[[str], bool]) -> bool:
        """Return whether a use may not suit the new shape.

        `edited`: the change has touched the use too. `is_read` tells whether any text still reads a key.
        """
        if reading.each != self.each and (reading.each or reading.kind != "whole"):
            return not (edited or self.each) and self._changes_kind
        if reading.kind in ("index", "length") and self._became_lazy:
            return True
        if reading.kind == "key" and reading.key in self.lost_keys:
            return True
        if reading.kind == "unpack" and self._new_lengths:
            fitting = (
                n == reading.number or (reading.starred and n > reading.number) for n in self._new_lengths
            )
            if not all(fitting):
                return True
        if edited:
            return False
        if self._changes_kind:
            return True
        if reading.kind == "index":
            return reading.number in self._shifted
        if reading.kind == "unpack":
            return any(0 <= index < reading.number for index in self._shifted)
        resized = bool(self._new_lengths or self._shifted)
        return reading.kind == "whole" and (resized or any(map(is_read, sorted(self.lost_keys))))

    @property
    def _new_lengths(self) -> set[int]:
        """The lengths of the tuples that the function did not return before, if it returned any."""
        old, new = ({len(one) for one in _items(side, "tuple")} for side in (self.before, self.after))
        return new - old if old or self._changes_kind else set()

    @property
    def _became_lazy(self) -> bool:
        """Whether the result is now a generator, which has no length and no index."""
        return Shape("generator") in self.after - self.before

    @property
    def _changes_kind(self) -> bool:
        """Whether a value is now packed in a tuple, is no longer packed, or is not returned at all."""
        old, new = ({shape.kind for shape in side} - {"nothing"} for side in (self.before, self.after))
        if old and self.after and not new:
            return True
        if ("tuple" in old) == ("tuple" in new):
            return False
        packed, bare = (self.before, self.after) if "tuple" in old else (self.after, self.before)
        elements = {element for one in _items(packed, "tuple") for element in one}
        return "mapping" in old | new or any(code in elements for (code,) in _items(bare, "other"))

    @property
    def _shifted(self) -> set[int]:
        """The indexes, from either end, at which a tuple no longer has the element that it had."""
        olds, news = _items(self.before - self.after, "tuple"), _items(self.after - self.before, "tuple")
        shifted = set()
        for old in olds:
            # Of several returns, the one with the most elements in common is its successor.
            new = max(news, key=lambda one: len({*one} & {*old}), default=old)
            for index in range(-len(old), len(old)) if len(new) != len(old) or {*new} == {*old} else ():
                is_gone = not -len(new) <= index < len(new)
                if is_gone or (new[index] != old[index] and (old[index] in new or new[index] in old)):
                    shifted.add(index)
        return shifted


def find(old: Place, new: Place) -> list[Reshaping]:
    """Return how the result of a function differs between two of its versions. Blocks."""
    if not (old.declaration and new.declaration and old.kind == new.kind in _KINDS):
        return []
    if not touches(old.document, new.document, old.declaration.start, old.declaration.end):
        return []
    facet = Results.of(new.document.kind)
    before, after = facet.shapes(old.document, old.declaration), facet.shapes(new.document, new.declaration)
    found = (
        Reshaping(
            frozenset(s for s in before if s.each == each),
            frozenset(s for s in after if s.each == each),
            each,
        )
        for each in (False, True)
    )
    return [one for one in found if one]


def _items(shapes: frozenset[Shape], kind: str) -> list[tuple[str, ...]]:
    return sorted(shape.items for shape in shapes if shape.kind == kind)


def _keys_and_rest(shapes: frozenset[Shape]) -> tuple[set[str], set[str]]:
    """Return the keys of some results, and the code that may give others."""
    keys = {key for one in _items(shapes, "mapping") for key in one}
    rest = {code for shape in shapes for code in (shape.items if shape.kind == "other" else shape.rest)}
    return keys, rest

"""The vocabularies of many files, with a filter in front that spares most of them a search.

A file's filter has two bits set for each of its words, by the halves of the word's hash. Filters of the same
width are the rows of one table, so that one slice reads one of a word's bits for all of them.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, compress, repeat, takewhile

_BITS_PER_WORD = 16
_HALF = 32
# Up to this size, a first question is answered sooner from words that still repeat.
_MOST_UNREDUCED_BYTES = 16_000_000
_REMEMBERED_SEARCHES = 128
# For each of a byte's bits, the translation that keeps only that one.
_ONLY_BIT = [bytes(byte & 1 << bit for byte in range(256)) for bit in range(8)]


class Vocabulary:
    """A file's words, each between spaces. They repeat until `reduce` has found the time to drop repeats."""

    __slots__ = ("is_reduced", "text")

    def __init__(self, words: bytes) -> None:
        self.text = b" %s " % words
        self.is_reduced = False

    def reduce(self) -> set[bytes]:
        """Keep each word once, and return them. There is no loop in Python, as all words pass here."""
        words = set(self.text.split())
        self.text = b" %s " % b" ".join(words)
        self.is_reduced = True
        return words


_NO_WORDS = Vocabulary(b"")


class Vocabularies:
    def __init__(self) -> None:
        self.by_path: dict[str, Vocabulary] = {}
        self._unreduced_bytes = 0
        self._unfiltered: set[str] = set()
        # By the width of a row in bytes. The row of a file's earlier version stays, and costs one search.
        self._tables: dict[int, bytearray] = defaultdict(bytearray)
        self._paths: dict[int, list[str]] = defaultdict(list)
        # The latest searches, oldest first: the files that had the words, and those added or dropped since.
        self._searches: dict[tuple[bytes, ...], tuple[set[str], set[str]]] = {}

    def add(self, path: str, vocabulary: Vocabulary) -> None:
        if not vocabulary.is_reduced:
            self._unreduced_bytes += len(vocabulary.text)
            if self._unreduced_bytes > _MOST_UNREDUCED_BYTES:
                vocabulary.reduce()
        self.by_path[path] = vocabulary
        self._unfiltered.add(path)
        self._outdate(path)

    def discard(self, path: str) -> None:
        self.by_path.pop(path, None)
        self._unfiltered.discard(path)
        self._outdate(path)

    def holding(self, words: Sequence[bytes]) -> set[str]:
        """Return the files that have all of some words. A repeated search reads only what has changed."""
        if not words:
            return set(self.by_path)
        key = tuple(words)
        if key not in self._searches:
            self._searches[key] = (set(), {*self._unfiltered, *self._passing(key[0])})
        known, unread = self._searches.pop(key)
        found = known - unread
        for needle in (b" %s " % word for word in words):
            unread = {path for path in unread if needle in self.by_path.get(path, _NO_WORDS).text}
        found |= unread
        self._searches[key] = (found, set())
        if len(self._searches) > _REMEMBERED_SEARCHES:
            del self._searches[next(iter(self._searches))]
        return set(found)

    def holding_among(self, words: Sequence[bytes], paths: Collection[str]) -> set[str]:
        """Return those of some files that have all of some words."""
        found = {*self._unfiltered, *self._passing(words[0])}.intersection(paths) if words else set(paths)
        for needle in (b" %s " % word for word in words):
            found = {path for path in found if needle in self.by_path.get(path, _NO_WORDS).text}
        return found

    def add_filters(self, wanted: Callable[[], bool]) -> None:
        """Build the missing filters for as long as is wanted. That takes longer than a few searches do."""
        if sum(map(len, self._paths.values())) > 2 * len(self.by_path):
            self._tables.clear()
            self._paths.clear()
            self._unfiltered = set(self.by_path)
        for path in takewhile(lambda _: wanted(), list(self._unfiltered)):
            row = _filter_of(self.by_path[path].reduce())
            self._tables[len(row)] += row
            self._paths[len(row)].append(path)
            self._unfiltered.remove(path)

    def _outdate(self, path: str) -> None:
        for _, unread in self._searches.values():
            unread.add(path)

    def _passing(self, word: bytes) -> Iterator[str]:
        """Yield the files whose filter has both bits of a word."""
        for width, table in self._tables.items():
            places = (divmod(half % (8 * width), 8) for half in (hash(word), hash(word) >> _HALF))
            first, second = (table[byte::width].translate(_ONLY_BIT[bit]) for byte, bit in places)
            yield from compress(compress(self._paths[width], first), compress(second, first))


def _filter_of(words: Collection[bytes]) -> bytes:
    """Return the filter of some words. It is built without a loop in Python, as all words pass here."""
    bits = max(8, 1 << (_BITS_PER_WORD * len(words)).bit_length())
    digits = bytearray(b"0" * bits)
    halves = chain(map(hash, words), map(_HALF.__rrshift__, map(hash, words)))
    deque(map(digits.__setitem__, map(bits.__rmod__, halves), repeat(ord("1"))), 0)
    return int(digits[::-1], 2).to_bytes(bits // 8, "little")

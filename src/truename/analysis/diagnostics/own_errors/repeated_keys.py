"""The keys that a change writes twice in one mapping of a config. Most parsers keep the last, in silence."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator

from truename.text import jsonc

# Keys that stand for a comment, and the one by which YAML merges mappings.
_REPEATABLE = re.compile(r"(?i)\W*\Z|[_$#/]*(?:comment|note)[_\d]*\Z|//|#")

# Returns each key that its mapping has had already, with its offset. The text must parse.
Reader = Callable[[str], list[tuple[str, int]]]


def introduced(read: Reader, old: str, new: str) -> list[tuple[str, int]]:
    """Return the repeated keys of a new text that the old one did not repeat as often."""
    repeated = [(key, offset) for key, offset in read(new) if not _REPEATABLE.match(key)]
    added = Counter(key for key, _ in repeated) - Counter(key for key, _ in (read(old) if repeated else ()))
    return [*{key: (key, offset) for key, offset in repeated if key in added}.values()]


def in_json(text: str) -> list[tuple[str, int]]:
    return [*_repeats(jsonc.keys(text))]


def in_yaml(text: str) -> list[tuple[str, int]]:
    import yaml

    def keys() -> Iterator[tuple[int, str, int]]:
        # For each open collection: where it starts if it is a mapping, and how many nodes it has had.
        opened: list[tuple[int | None, int]] = [(None, 0)]
        for event in yaml.parse(text, yaml.SafeLoader):
            if isinstance(event, yaml.CollectionEndEvent):
                opened.pop()
            elif isinstance(event, yaml.NodeEvent) and event.start_mark:
                mapping, nodes = opened.pop()
                opened.append((mapping, nodes + 1))
                if isinstance(event, yaml.ScalarEvent) and mapping is not None and nodes % 2 == 0:
                    yield mapping, event.value, event.start_mark.index
                if isinstance(event, yaml.CollectionStartEvent):
                    opened.append(
                        (event.start_mark.index if isinstance(event, yaml.MappingStartEvent) else None, 0)
                    )

    try:
        return [*_repeats(keys())]
    except yaml.YAMLError:  # A character that other parsers accept.
        return []


def _repeats(keys: Iterator[tuple[int, str, int]]) -> Iterator[tuple[str, int]]:
    """Yield the repeated ones of some keys, which come with the offsets of their mappings and their own."""
    seen = set()
    for mapping, key, offset in keys:
        if (mapping, key) in seen:
            yield key, offset
        seen.add((mapping, key))

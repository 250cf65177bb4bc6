"""Reading and editing `__all__`."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from truename.languages.semantics.import_edits import ImportEdits
from truename.languages.semantics.scopes import parsed
from truename.syntax.trail import children, field
from truename.text.comma_list import CommaList, sorted_place
from truename.text.document import Document
from truename.text.splice import Edit, splice

if TYPE_CHECKING:
    from tree_sitter import Node


def names(document: Document) -> list[str]:
    """Return the names that `__all__` lists."""
    return [item[1:-1] for _, items in _lists(document) for item in items.items if item[0] in "\"'"]


def without(document: Document, gone: Collection[str]) -> str:
    """Return a document's text with some names taken out of `__all__`."""
    edits = []
    for span, items in _lists(document):
        for index in reversed(range(len(items.spans))):
            if items.items[index][1:-1] in gone:
                items.remove(index)
        text = items.text if items.spans else items.text[0] + items.text[-1]
        needs_comma = text[0] == "(" and len(items.spans) == 1 and "," not in text
        edits.append(Edit(*span, f"{text[:-1]},)" if needs_comma else text))
    return splice(document.text, edits)


def extended(document: Document, added: Sequence[str]) -> str:
    """Return a document's text with some names added to `__all__`, if it has one."""
    span, items = next(_lists(document), (None, None))
    if span is None or items is None or not added:
        return document.text
    if not items.spans:
        items, added = CommaList(f'["{added[0]}"]', [(1, len(added[0]) + 3)]), added[1:]
    quote = "'" if items.items[0][0] == "'" else '"'
    for name in added:
        index = sorted_place(
            [item[1:-1] for item in items.items], name, ImportEdits.of(document.kind).name_orders
        )
        items.insert(len(items.spans) if index is None else index, f"{quote}{name}{quote}")
    return splice(document.text, [Edit(*span, items.text)])


def _lists(document: Document) -> Iterator[tuple[tuple[int, int], CommaList]]:
    """Yield the lists and tuples that `__all__` is made of, each with its span."""
    source = parsed(document)
    for statement in children(source.root, "expression_statement"):
        value = field(children(statement)[0], "right") if source[statement].startswith("__all__") else None
        for part in _summands(value) if value else ():
            if part.type in ("list", "tuple"):
                items = (item.byte_range for item in children(part))
                yield part.byte_range, CommaList.of(source.text, part.byte_range, items)


def _summands(value: Node) -> list[Node]:
    if value.type != "binary_operator":
        return [value]
    return [part for side in children(value) for part in _summands(side)]

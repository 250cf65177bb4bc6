"""The statements by which a module exports names that it declares elsewhere, CommonJS's included."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from truename.languages.semantics.import_statements import Style
from truename.languages.semantics.scopes import parsed
from truename.languages.semantics.symbol_moves import Export, unit_for
from truename.syntax import trail
from truename.syntax.source import Source
from truename.text.comma_list import CommaList, sorted_place
from truename.text.document import Document
from truename.text.splice import Edit, splice

if TYPE_CHECKING:
    from tree_sitter import Node

_ONE = re.compile(
    r"(?:export\s+default|(?:module\.)?exports\.([\w$]+)\s*=|module\.exports\s*=)\s*"
    r"(?!\d|(?:null|true|false)\b)([\w$]+)\s*;?"
)
_ITEM = re.compile(r"(?:type\s+)?([\w$]+)(?:\s+as\s+([\w$]+))?|([\w$]+)\s*:\s*([\w$]+)")


@dataclass
class Listing:
    """A statement that only exports. One with braces has an entry, or None, for each item in them."""

    statement: Node
    entries: Sequence[Export | None]
    braces: Node | None = None
    items: list[Node] = field(default_factory=list)

    def editable(self, text: str) -> CommaList:
        assert self.braces
        return CommaList.of(text, self.braces.byte_range, (item.byte_range for item in self.items))


def listings(source: Source) -> Iterator[Listing]:
    for node in trail.children(source.root, "export_statement", "expression_statement"):
        assignment = trail.child(node, "assignment_expression")
        value = (
            trail.field(assignment, "right")
            if assignment and source.field(assignment, "left") == "module.exports"
            else None
        )
        braces = value if value and value.type == "object" else trail.child(node, "export_clause")
        if braces and not trail.field(node, "source"):
            items = trail.children(braces)
            found = (_ITEM.fullmatch(source[item]) for item in items)
            entries = [
                each and (Export(each[1], each[2] or each[1]) if each[1] else Export(each[4], each[3]))
                for each in found
            ]
            yield Listing(node, entries, braces, items)
        elif node.end_byte - node.start_byte < 200 and (one := _ONE.fullmatch(source[node])):
            yield Listing(node, [Export(one[2], one[1] or "default")])


def without(document: Document, names: Collection[str]) -> str:
    """Return a document's text with some local names taken out of its export lists."""
    edits = []
    for listing in listings(parsed(document)):
        gone = [index for index, entry in enumerate(listing.entries) if entry and entry.local in names]
        if gone and len(gone) == len(listing.entries) and _alone_makes_a_module(document, listing):
            assert listing.braces
            edits.append(Edit(*listing.braces.byte_range, "{}"))
        elif gone and len(gone) == len(listing.entries):
            unit = unit_for(document, listing.statement, ())
            last = not document.text[unit.end :].strip()
            start = len(document.text[: unit.start].rstrip()) + len(document.newline) if last else unit.start
            edits.append(Edit(min(start, unit.start), unit.end, ""))
        elif gone and listing.braces:
            items = listing.editable(document.text)
            for index in reversed(gone):
                items.remove(index)
            edits.append(Edit(*listing.braces.byte_range, items.text))
    return splice(document.text, edits)


def _alone_makes_a_module(document: Document, listing: Listing) -> bool:
    """Return whether a file would be a script, whose names are global, without its export list."""
    statements = trail.children(parsed(document).root, "export_statement", "import_statement")
    return listing.braces is not None and statements == [listing.statement]


def extended(document: Document, export: Export, style: Style) -> str:
    """Return a document's text with one more export: in the braces that it has, or in a new statement."""
    source, commonjs = parsed(document), bool(style.form)
    item = export.local
    if export.public != export.local:
        item = f"{export.public}: {export.local}" if commonjs else f"{export.local} as {export.public}"
    found = [each for each in listings(source) if each.items and not trail.child(each.statement, "type")]
    if found and found[-1].braces and export.public != "default":
        items = found[-1].editable(document.text)
        index = sorted_place(items.items, item, [str.lower])
        items.insert(len(items.spans) if index is None else index, item)
        return splice(document.text, [Edit(*found[-1].braces.byte_range, items.text)])
    braced = f"{{{style.padding}{item}{style.padding}}}"
    if export.public == "default":
        statement = f"module.exports = {export.local}" if commonjs else f"export default {export.local}"
    elif commonjs and (earlier := re.search(r"(?m)^(?:module\.)?exports\b", document.text)):
        statement = f"{earlier[0]}.{export.public} = {export.local}"
    else:
        statement = f"module.exports = {braced}" if commonjs else f"export {braced}"
    return document.text.rstrip() + style.newline * 2 + statement + style.terminator + style.newline

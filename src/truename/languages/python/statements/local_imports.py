"""Moving imports from the top of a Python file into the functions that use them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from truename.languages.semantics.import_edits import ImportChanges, ImportEdits
from truename.languages.semantics.import_statements import Binding, Style
from truename.languages.semantics.scopes import parsed
from truename.syntax.trail import Trail, children
from truename.text.document import Document
from truename.text.splice import Edit

if TYPE_CHECKING:
    from tree_sitter import Node


def moved_into_functions(document: Document, bindings: Sequence[Binding], style: Style) -> str | None:
    """Return the text with these imports at the start of each function that uses them, if only those do.

    An annotation that only a checker reads keeps its import, under `TYPE_CHECKING`.
    """
    editor, changes = ImportEdits.of(document.kind), ImportChanges()
    trail = Trail(parsed(document).root)
    needs: dict[Node, list[Binding]] = {}
    for binding in bindings:
        uses = editor.uses(document, binding)
        for use in (use for use in uses if not use.types_only):
            trail.seek(use.offset, use.end)
            body = _outermost_body(trail)
            if body is None or use.write or use.export:
                return None
            needs[body] = list(dict.fromkeys((*needs.get(body, ()), binding)))
        if any(use.types_only for use in uses):
            changes.retarget(binding, types_only=True)
        else:
            changes.removed.append(binding)
    edits = [_imports_in(document, body, needed, style) for body, needed in needs.items()]
    if not edits or None in edits:
        return None
    return editor.rewrite_with(document, filter(None, edits), changes, style)


def _outermost_body(trail: Trail) -> Node | None:
    """Return the body of the outermost function that holds the end of a trail."""
    levels = reversed(range(1, len(trail.nodes)))
    bodies = (
        at - 1 for at in levels if trail.type(at) == "function_definition" and trail.fills(at - 1, "body")
    )
    return next((trail[level] for level in bodies), None)


def _imports_in(document: Document, body: Node, bindings: Sequence[Binding], style: Style) -> Edit | None:
    """Return the edit that starts a body with some imports, or None if it shares the line of its head."""
    editor, first = ImportEdits.of(document.kind), children(body)[0]
    line = document.line_of(first.start_byte)
    indent = document.text[document.line_span(line)[0] : first.start_byte]
    if indent.strip():
        return None
    if [each.type for each in first.children] == ["string"]:
        line = document.line_of(first.end_byte - 1) + 1
    else:
        while document.line_text(line - 1).lstrip().startswith("#"):
            line -= 1
    statements: list[list[Binding]] = []
    for binding in bindings:
        same = (one for one in statements if one[0].module == binding.module)
        if joined := next((one for one in same if editor.joins(binding, one, style)), None):
            joined.append(binding)
        else:
            statements.append([binding])
    text = ""
    for statement in statements:
        fits = len(indent + editor.render(statement, style)) <= style.width
        text += indent + editor.render(statement, style, None if fits else indent) + document.newline
    start = document.line_span(line)[0]
    return Edit(start, start, text + (document.newline if document.line_text(line).strip() else ""))

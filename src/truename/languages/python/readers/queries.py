"""The model whose rows a query gives, in a form that has no type: `User.query.filter(...).first()`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from truename.syntax.dialect import words
from truename.syntax.trail import field

if TYPE_CHECKING:
    from tree_sitter import Node

# The methods after which a query still gives objects of its model.
_NARROWING = words("filter filter_by where order_by join outerjoin options limit offset distinct")
_ONE_ROW = words("first first_or_404 one one_or_404 one_or_none get get_or_404 scalar")


def model_of(text: str, node: Node) -> tuple[Node, bool] | None:
    """Return the model of an expression that gives its rows, and whether it gives several. Else None."""
    method, query = _split(text, node)
    is_looped = node.parent is not None and node.parent.type in ("for_statement", "for_in_clause")
    if method not in _ONE_ROW and method != "all":
        query = node if is_looped else None
    while query is not None and (step := _split(text, query))[0] in _NARROWING:
        query = step[1]
    is_a_query = query is not None and query.type == "attribute" and _name(text, query) == "query"
    model = field(query, "object") if query and is_a_query else None
    return (model, method not in _ONE_ROW) if model and _name(text, model)[:1].isupper() else None


def _split(text: str, call: Node) -> tuple[str, Node | None]:
    """Return the method that a node calls, and its receiver."""
    callee = field(call, "function") if call.type == "call" else None
    return (
        (_name(text, callee), field(callee, "object"))
        if callee and callee.type == "attribute"
        else ("", None)
    )


def _name(text: str, node: Node) -> str:
    """Return the last name of a variable or of a chain of members."""
    last = field(node, "attribute") or node
    return text[last.start_byte : last.end_byte]

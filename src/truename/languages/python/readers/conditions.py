"""The names that a module binds only under a condition, or only for a type checker."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from truename import syntax
from truename.languages.semantics.scopes import Scopes, Uncertain, parsed
from truename.syntax.source import Source
from truename.syntax.trail import child, children, field
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

# Code that can give a module any name while it runs.
_BINDS_ANYTHING = re.compile(r"(?m)^def __getattr__\(|import \*|\bglobals\(\)|\bsys\.modules\[|\bexec\(")
_BRANCHING = ("if_statement", "try_statement")
_ENDS_THE_MODULE = re.compile(r"raise\b|(?:sys\.)?exit\(")


def uncertain_names(document: Document, scopes: Scopes) -> Uncertain:
    """Return the names that a module may lack once it is imported."""
    source = parsed(document)
    blocks = children(source.root, *_BRANCHING)
    if not blocks:
        return Uncertain()
    imported = [
        (local, found.offset)
        for found in syntax.imports(document)
        if not syntax.enclosing(document, found.offset)
        for local in [local for _, local in found.names] or [found.module.partition(".")[0]]
    ]
    declared = ((one.name, one.offset) for one in syntax.outline(document))
    names = {name for name, offset in (*imported, *declared) if _is_within(blocks, offset)} - {*dir(builtins)}
    bindings = [
        *imported,
        *((use.name, use.offset) for use in scopes.references(document, names) if use.write),
    ]
    guarded = [*_checkers_blocks(source, blocks)]
    at_run_time = {name for name, offset in bindings if not _is_within(guarded, offset)}
    sure = _surely_bound(source, children(source.root), bindings)
    if source.root.has_error or _BINDS_ANYTHING.search(document.text):
        return Uncertain(conditional=names - (sure or set()))
    return Uncertain(names - at_run_time, () if sure is None else (names & at_run_time) - sure)


def _is_within(nodes: Iterable[Node], offset: int) -> bool:
    return any(node.start_byte <= offset < node.end_byte for node in nodes)


def _is_for_checker(source: Source, statement: Node) -> bool:
    return source.field(statement, "condition").rpartition(".")[2] == "TYPE_CHECKING"


def _checkers_blocks(source: Source, statements: Iterable[Node]) -> Iterator[Node]:
    for statement in statements:
        if _is_for_checker(source, statement) and (block := field(statement, "consequence")):
            yield block


def _surely_bound(source: Source, statements: list[Node], bindings: list[tuple[str, int]]) -> set[str] | None:
    """Return the names that some statements bind whichever way they take, or None if they never finish."""
    found: set[str] = set()
    for node in statements:
        if _ENDS_THE_MODULE.match(source.text, node.start_byte):
            return None
        if node.type not in _BRANCHING:
            found.update(name for name, offset in bindings if _is_within([node], offset))
            continue
        ways = (_surely_bound(source, way, bindings) for way in _ways(source, node))
        if not (finishing := [names for names in ways if names is not None]):
            return None
        found |= set.intersection(*finishing)
    return found


def _ways(source: Source, statement: Node) -> list[list[Node]]:
    """Return the statements on each way that a running program can take through an `if` or a `try`."""

    def body(clause: Node | None) -> list[Node]:
        return children(child(clause, "block")) if clause else []

    otherwise = body(child(statement, "else_clause"))
    if statement.type == "if_statement":
        first = [] if _is_for_checker(source, statement) else [body(statement)]
        return [*first, *map(body, children(statement, "elif_clause")), otherwise]
    ways = [[*body(statement), *otherwise], *map(body, children(statement, "except_clause"))]
    return [[*way, *body(child(statement, "finally_clause"))] for way in ways]

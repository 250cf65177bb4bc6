"""The names that a module binds only under a condition, or only for a type checker."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterable, Iterator, Sequence

from truename.languages.semantics.scopes import Uncertain

# Code that can give a module any name while it runs.
_BINDS_ANYTHING = re.compile(r"(?m)^def __getattr__\(|import \*|\bglobals\(\)|\bsys\.modules\[|\bexec\(")
_BLOCK = re.compile(r"(?m)^(?:if|try|for|while|with|match)\b")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def uncertain_names(text: str) -> Uncertain:
    """Return the names that a module may lack once it is imported. None do if it cannot be parsed."""
    if not _BLOCK.search(text) or _BINDS_ANYTHING.search(text):
        return Uncertain()
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return Uncertain()
    shared = (name for node in ast.walk(module) if isinstance(node, ast.Global) for name in node.names)
    at_run_time = {*_bound(module.body, for_checker=False), *shared, *dir(builtins)}
    every, sure = {*_bound(module.body, for_checker=True)}, _surely_bound(module.body)
    return Uncertain(
        every - at_run_time, () if sure is None else (every & at_run_time) - sure - {*dir(builtins)}
    )


def _is_for_checker(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test).rpartition(".")[2] == "TYPE_CHECKING"


def _bound(nodes: Iterable[ast.AST], *, for_checker: bool) -> Iterator[str]:
    """Yield the names that some code may bind in its own scope."""
    for node in nodes:
        if isinstance(node, _SCOPES):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.If) and _is_for_checker(node) and not for_checker:
            yield from _bound(node.orelse, for_checker=False)
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            yield from _bound(ast.iter_child_nodes(node), for_checker=for_checker)


def _surely_bound(statements: Sequence[ast.stmt]) -> set[str] | None:
    """Return the names that some statements bind whichever way they take, or None if they never finish."""
    found: set[str] = set()
    for node in statements:
        if isinstance(node, ast.Raise) or _is_an_exit(node):
            return None
        if isinstance(node, ast.If):
            ways = [node.orelse] if _is_for_checker(node) else [node.body, node.orelse]
        elif isinstance(node, ast.Try):
            ways = [
                [*way, *node.finalbody] for way in (node.body + node.orelse, *(h.body for h in node.handlers))
            ]
        else:
            found.update(_bound([node], for_checker=False))
            continue
        finishing = [names for names in map(_surely_bound, ways) if names is not None]
        if not finishing:
            return None
        found |= set.intersection(*finishing)
    return found


def _is_an_exit(node: ast.stmt) -> bool:
    called = node.value.func if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else None
    return called is not None and ast.unparse(called) in ("exit", "sys.exit")

"""The types that Python's annotations spell."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from truename import syntax
from truename.languages.semantics.signatures import Signatures
from truename.syntax import CALLABLE_KINDS
from truename.text.document import Document
from truename.text.splice import Edit

# The modules whose generic types have one meaning under any prefix.
_MODULE = re.compile(r"\b(?:typing(?:_extensions)?|t|collections\.abc|abc|collections)\.(?=\w)")
_BUILT_IN = ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type", "DefaultDict", "Deque")
# A name, its type without the quotes of a forward reference, and the default None.
_NONE_BY_DEFAULT = re.compile(r"""(\w+): *(["']?)(.+?)\2 *= *None""")


def canonical(annotation: str) -> str:
    """Return one spelling for the ways to write a type, as for `Optional[List[T]]` and `list[T] | None`."""
    try:
        return _union(ast.parse(_MODULE.sub("", re.sub(r"\s", "", annotation)), mode="eval").body)
    except (SyntaxError, ValueError):
        return annotation


def admitting_none(document: Document) -> Iterator[Edit]:
    """Yield the edits that add None to the types of the names that default to it and are tested for it."""
    tested = set(re.findall(r"(\w+) is (?:not )?None\b", document.text))
    for declared in syntax.declarations(document) if tested else ():
        spans: tuple[tuple[int, int], ...] = ((declared.offset, declared.end),)
        if declared.kind in CALLABLE_KINDS:
            listed = Signatures.of(document.kind).parameters(document, declared)
            spans = listed.items if listed else ()
        for found in (_NONE_BY_DEFAULT.fullmatch(document.text, *span) for span in spans):
            if found and found[1] in tested and "None" not in canonical(found[3]).split("|"):
                yield Edit(found.end(3), found.end(3), " | None")


def _union(*nodes: ast.expr) -> str:
    return "|".join(sorted({member for node in nodes for member in _members(node)}))


def _members(node: ast.expr) -> Iterator[str]:
    """Yield the members of a union, or else the type itself."""
    match node:
        case ast.BinOp(left, ast.BitOr(), right):
            yield from (*_members(left), *_members(right))
        case ast.Constant(str(quoted)):
            yield from _members(ast.parse(quoted, mode="eval").body)
        case ast.Name(name) if name in _BUILT_IN:
            yield name.lower()
        case ast.Subscript(ast.Name("Optional"), inner):
            yield from ("None", *_members(inner))
        case ast.Subscript(ast.Name("Union"), ast.Tuple(items)):
            yield from (member for item in items for member in _members(item))
        case ast.Subscript(ast.Name(name) as generic, inner) if name not in ("Literal", "Annotated"):
            arguments = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            yield f"{_union(generic)}[{','.join(map(_union, arguments))}]"
        case ast.List(items):
            yield f"[{','.join(map(_union, items))}]"
        case _:
            yield ast.unparse(node)

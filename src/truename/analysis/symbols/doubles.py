"""Tells which real class a test's double stands in for, as nothing declares that."""

from __future__ import annotations

import re
from collections.abc import Iterable

from truename import syntax
from truename.analysis.symbols.places import Place
from truename.languages.semantics.testing import Testing
from truename.syntax import spelling
from truename.syntax.dialect import words
from truename.syntax.textual import whole_words

_MARKS = words("fake mock mocked stub dummy spy double")
_VAGUE_WORDS = _MARKS | words("test base abstract my")


def is_double(kind: Place) -> bool:
    """Return whether a type can be a double: a class of the tests that extends no other."""
    declared = kind.declaration
    return bool(
        declared
        and declared.kind == "class"
        and all(base.name == "object" for base in declared.bases)
        and Testing.of(kind.document.kind).is_test_code(kind.path)
    )


def stands_in(double: Place, real: Place, members: frozenset[str], rivals: Iterable[str]) -> bool:
    """Return whether a double is named after a class, or has only its methods and is likely to meet it.

    `members` are the names that the real class has, and `rivals` the real classes that it could also be for.
    """
    assert double.declaration
    if Testing.of(real.document.kind).is_test_code(real.path):
        return False
    best = max(_likeness(double.name, name) for name in (real.name, *rivals))
    if best:
        return _likeness(double.name, real.name) == best
    methods = {one.name for one in double.declaration.children if one.kind == "method" and one.name[0] != "_"}
    return bool(methods) and methods <= members and _may_meet(double, real)


def _likeness(double: str, real: str) -> float:
    """Return the share of words that two names have in common, or 0 unless their last words agree."""
    ours, theirs = ([w for w in spelling.parts(name) if w not in _VAGUE_WORDS] for name in (double, real))
    return len({*ours} & {*theirs}) / len({*ours, *theirs}) if ours and ours[-1:] == theirs[-1:] else 0


def _may_meet(double: Place, real: Place) -> bool:
    """Return whether a class is called a double, or its file names the real class or imports its module."""
    document = double.document
    imported = (name for one in syntax.imports(document) for name in (one.module, *dict(one.names)))
    return (
        not _MARKS.isdisjoint(spelling.parts(double.name))
        or any(True for _ in whole_words(document.text, real.name))
        or any(real.module_name in re.split(r"[./]", name) for name in imported)
    )

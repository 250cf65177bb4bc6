"""What git, a file system or a module loader makes of the path that a file moves to."""

from __future__ import annotations

from posixpath import splitext

from truename import syntax
from truename.errors import InputError
from truename.languages.semantics.moves import Moves, PathMap
from truename.languages.semantics.symbols import Symbols
from truename.workspace.call import Call
from truename.workspace.files.ignore import Ignores


def objections(call: Call, move: PathMap) -> list[str]:
    """Return why the moved files would be lost or mistaken, though every reference follows them. Blocks."""
    return [*_left_out_of_git(call, move)[:1], *_mistaken(call, move)[:1], *_misread(call, move)]


def _misread(call: Call, move: PathMap) -> list[str]:
    """Return why a source file's text would not do under its new extension."""
    source, target = move.source, move.target
    if (
        source not in move.files
        or splitext(source)[1] == splitext(target)[1]
        or not call.kind(source).dialect
    ):
        return []
    try:
        old = call.document(source)
    except InputError:
        return []  # The move has a gap for it already.
    new = call.catalog.document(target, old.text)
    if new.kind.family == old.kind.family and syntax.has_errors(new) and not syntax.has_errors(old):
        return [f"The code of {source} does not parse as that of a {splitext(target)[1]} file."]
    return []


def _left_out_of_git(call: Call, move: PathMap) -> list[str]:
    rules = Ignores(call.root)
    return [
        f"Git ignores {new}, so a commit would only delete {old}."
        for old, new in move.files.items()
        if call.snapshot.is_project(old) and rules.would_ignore(new) and not rules.would_ignore(old)
    ]


def _mistaken(call: Call, move: PathMap) -> list[str]:
    """Return why a file that stays and the moved one would answer to one name."""
    target, kind = move.target, call.kind(move.target)
    symbols = Symbols.of(kind)
    is_module = kind.role == "source" and Moves.of(kind).loaded_by_name and not symbols.is_stub(target)
    staying = [path for path in call.snapshot.files if path not in move.files]
    in_another_case = (path for path in staying if path.casefold() == target.casefold())
    found = [f"macOS and Windows take {target} for {path}." for path in in_another_case]
    if is_module and symbols.stem(target) != symbols.stem(move.source):
        twins = (path for path in staying if symbols.stem(path) == symbols.stem(target))
        found += (
            f"An import cannot tell {target} from {path}."
            for path in twins
            if (call.kind(path).family, call.kind(path).role) == (kind.family, "source")
            and not symbols.is_stub(path)
        )
    return found

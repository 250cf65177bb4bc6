"""What git, a file system or a module loader makes of the path that a file moves to, or is created at."""

from __future__ import annotations

from posixpath import splitext

from truename import syntax
from truename.analysis import imports
from truename.analysis.audit.outside import module_loaders
from truename.errors import InputError
from truename.languages.semantics.moves import Moves, PathMap
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.text.paths import folder_of, name_of
from truename.workspace.call import Call
from truename.workspace.files.ignore import Ignores


def objections(call: Call, move: PathMap) -> list[str]:
    """Return why the moved files would be lost or mistaken, though every reference follows them. Blocks."""
    return [*_left_out_of_git(call, move)[:1], *_mistaken(call, move)[:1], *_misread(call, move)]


def of_new_file(call: Call, like: str, path: str) -> list[str]:
    """Return why a file that is created for some of another's code would be lost or mistaken. Blocks."""
    rules = Ignores(call.root)
    is_lost = rules.would_ignore(path) and not rules.would_ignore(like)
    lost = [f"Git ignores {path}, so a commit would leave it out."] if is_lost else []
    return lost + _mistaken(call, PathMap(like, path, {}))[:1]


async def among_plug_ins(call: Call, graph: imports.Graph, new: str) -> list[str]:
    """Return why the program would take a new module for one of those that it finds in a folder."""
    kind, folder = call.kind(new), folder_of(new)
    is_test = Testing.of(kind).is_test_code
    # Loaders pass over a name that is marked as private.
    if not (folder and Uses.of(kind).modules_are_values) or is_test(new) or name_of(new).startswith("_"):
        return []
    index = module_loaders.package_of(call, new)
    below = call.snapshot.sources(kind.language, folder)
    peers = [one for one in below if folder_of(one) == folder and one != index]
    loose = [one for one in peers if all(map(is_test, graph.importers[one]))]
    lister = await module_loaders.lister(call, new) if 2 * len(loose) > len(peers) else ""
    # A loader among the modules finds those of another folder, and so does an index that names one.
    inner = {name_of(folder_of(one)) for one in below if folder_of(one) != folder}
    if (
        not lister
        or lister in peers
        or (lister == index and any(index in call.snapshot.containing(one) for one in inner))
    ):
        return []
    return [f"{lister} may load every module of {folder}, and would take {new} for one."]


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

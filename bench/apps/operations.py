"""The kinds of operation. A kind is a function that lists all of its operations; add one to `KINDS`."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from bench.apps.sources import Declaration, Sources


@dataclass(frozen=True)
class Refactoring:
    """A command that previews an edit, which should leave the program's behaviour as it is."""

    label: str
    arguments: tuple[str, ...]


@dataclass(frozen=True)
class Breakage:
    """Text that is inserted by hand, for `check --new` to judge."""

    label: str
    path: str
    offset: int
    text: str


Operation = Refactoring | Breakage


def _suffix(name: str) -> str:
    return "_ZQ" if name.isupper() else "_zq" if "_" in name else "Zq"


def _label(declaration: Declaration) -> str:
    return f"{declaration.name} {declaration.target}"


def renames(kinds: Sequence[str], sources: Sources) -> Iterator[Operation]:
    for one in sources.of_kind(*kinds):
        yield Refactoring(_label(one), ("rename", one.target, one.name + _suffix(one.name)))


def deletions(sources: Sources) -> Iterator[Operation]:
    """Delete what no source file names, as a search for dead code would suggest."""
    for one in sources.of_kind("function", "method", "type", "constant"):
        if not sources.is_named_elsewhere(one):
            yield Refactoring(_label(one), ("edit", one.target, "--action", "delete"))


def file_moves(sources: Sources) -> Iterator[Operation]:
    """Give a module another name, or move it up a folder. In Go the module is the folder.

    A Java file keeps its name, which is its class's, and goes to a new package.
    """
    files = [PurePosixPath(path) for path in sources.files]
    modules = {
        file.parent if file.suffix == ".go" else file for file in files if not file.stem.startswith("__")
    }
    for index, old in enumerate(sorted(module for module in modules if module.name)):
        folder = old.parents[1] if index % 2 and len(old.parents) > 2 else old.parent
        new = old.parent / "zq" / old.name if old.suffix == ".java" else folder / f"{old.stem}_zq{old.suffix}"
        yield Refactoring(f"{old} to {new}", ("move", str(old), str(new)))


def breakages(sources: Sources) -> Iterator[Operation]:
    """Change the name of a declaration that has uses, or give it a required parameter, and nothing else."""
    for one in filter(sources.is_named_elsewhere, sources.of_kind("function", "method", "field")):
        yield Breakage(f"name of {_label(one)}", one.path, one.end, _suffix(one.name))
        if one.new_parameter:
            yield Breakage(f"parameters of {_label(one)}", one.path, *one.new_parameter)


def symbol_moves(sources: Sources) -> Iterator[Operation]:
    """Move a top-level declaration to a new file, or to the next file of its folder."""
    for index, one in enumerate(sources.of_kind("function", "type", "constant")):
        file = PurePosixPath(one.path)
        siblings = [path for path in sources.files if PurePosixPath(path).parent == file.parent]
        later = [path for path in siblings if path > one.path and path.endswith(file.suffix)]
        to = later[0] if index % 2 and later else str(file.with_stem("moved_zq"))
        yield Refactoring(f"{_label(one)} to {to}", ("move-symbol", one.target, "--to", to))


def signature_changes(sources: Sources) -> Iterator[Operation]:
    """Add a required parameter, with a value for every call."""
    for one in sources.of_kind("function", "method"):
        change = ("--add", one.grammar.parameter, "--value", f"added={one.grammar.value}")
        yield Refactoring(_label(one), ("signature", one.target, *change))


KINDS: dict[str, Callable[[Sources], Iterator[Operation]]] = {
    **{kind: partial(renames, [kind]) for kind in ("function", "method", "field", "parameter")},
    "delete": deletions,
    "move": file_moves,
    "break": breakages,
    "rename": partial(renames, ["function", "method", "field", "type"]),
    "move-symbol": symbol_moves,
    "signature": signature_changes,
}
DEFAULT_KINDS = ("function", "method", "field", "parameter", "delete", "move", "break")


def sample(sources: Sources, kinds: Sequence[str], count: int, seed: int) -> list[tuple[str, Operation]]:
    """Draw from each kind in turn until it runs out, so that a smaller count gives a prefix of a larger."""
    pools = []
    for kind in kinds:
        pools.append([(kind, operation) for operation in KINDS[kind](sources)])
        random.Random(f"{seed} {kind}").shuffle(pools[-1])
    return [drawn for turn in itertools.zip_longest(*pools) for drawn in turn if drawn][:count]

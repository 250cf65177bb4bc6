"""Code that a framework loads early or in a browser, and that would now load what cannot run there."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from truename import frameworks
from truename.analysis.imports.loading import Loader, chain
from truename.analysis.imports.project_view import SnapshotView
from truename.errors import InputError
from truename.frameworks.base import Stage
from truename.refactor.move_symbol.transfer import Transfer
from truename.refactor.pending_project import PendingView
from truename.text.document import Document


def blockers(transfer: Transfer) -> Iterator[str]:
    """Yield why some file would load a module that its stage forbids, as it has not done so far. Blocks."""
    if not (stages := frameworks.stages(transfer.target)):
        return
    call, changes, kind = transfer.call, transfer.proposal.changes, transfer.target.kind
    before = Loader(kind, SnapshotView(call.snapshot), call.document, with_hosts=True)
    after = Loader(kind, PendingView(call, changes), changes.document, with_hosts=True)
    changed = [path for path, text in changes.texts().items() if text]
    around = sorted({*changed, *transfer.graph.dependents(changed)} & transfer.graph.links.keys())
    for stage in stages:
        for path in around:
            if not _holds(stage.starts, call.document, path):
                continue
            way = _way_out(stage, after, changes.document, path)
            if way and not _way_out(stage, before, call.document, path):
                yield f"{path} {stage.is_loaded}, and would load what cannot run there: {chain(way)}."
                return


def _way_out(stage: Stage, loader: Loader, document: Callable[[str], Document], start: str) -> list[str]:
    """Return the shortest chain of imports from a file to one that its stage forbids, if there is one."""
    ways = [[start]]
    seen = {start}
    for way in ways:
        if _holds(stage.ends, document, way[-1]):
            continue
        if _holds(stage.forbids, document, way[-1]):
            return way
        loaded = [*{target: None for _, _, target in loader.steps(way[-1]) if target not in seen}]
        ways += ([*way, target] for target in loaded)
        seen.update(loaded)
    return []


def _holds(test: Callable[[Document], object], document: Callable[[str], Document], path: str) -> bool:
    try:
        return bool(test(document(path)))
    except InputError:  # The import graph has named the file as a gap.
        return False

"""Applying and undoing a plan: all of it or none, whatever fails and whenever the process dies.

Under a lock: check every path, write the journal, stage each new file beside its place, and only then
change the tree. Renaming the journal to the plan's receipt is the commit. For as long as a journal
exists, whoever gets the lock rolls its edit back. Everything here blocks.
"""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Literal

from filelock import FileLock, Timeout

from truename.errors import InputError
from truename.model import Note
from truename.system import files
from truename.system.folders import make_private, state_folder
from truename.workspace.edits import journal_path, store
from truename.workspace.edits.plan import Change, Content, Plan, guard, read
from truename.workspace.edits.store import Entry

_LOCK_SECONDS = 30


def apply(root: Path, edit_id: str, *, force: bool = False) -> Plan:
    """Write a stored plan. `force` overrides its blockers, and nothing else."""
    with _locked():
        _recover(root)
        plan = store.load(root, edit_id)
        if moved_on := _moved_on(plan):
            receipt = store.entry(store.receipt_path(root, edit_id))
            if receipt and receipt.action == "apply" and not _moved_on(plan.reversed()):
                raise InputError("stale_edit", f"Edit {edit_id} is applied already.")
            raise stale(moved_on)
        if plan.blockers and not force:
            raise unforced(plan)
        _run(plan, "apply", _emptied(plan))
    return plan


def undo(root: Path, edit_id: str = "") -> Plan:
    """Reverse an applied edit, by default the latest. Returns the reversed plan."""
    with _locked():
        _recover(root)
        edit_id = edit_id or store.latest_applied(root) or ""
        if not edit_id:
            raise InputError("not_found", f"No applied edit is on record for {root}: nothing to undo.")
        plan = store.load(root, edit_id).reversed()
        receipt = store.entry(store.receipt_path(root, edit_id))
        if receipt is None or receipt.action == "undo":
            state = "is undone already" if receipt else "was never applied"
            raise InputError("refused", f"Edit {edit_id} ({plan.title}) {state}: nothing to undo.")
        if moved_on := _moved_on(plan):
            message = (
                f"{_listed(moved_on)} changed after edit {edit_id} ({plan.title}), so nothing was undone."
            )
            raise InputError("stale_edit", f"{message} Undo the later changes first.")
        _run(plan, "undo", receipt.folders)
    return plan


def recover(root: Path) -> Note | None:
    """See `settle`. A tree that cannot be restored can still be asked about, but not in silence."""
    try:
        with _locked():
            return _recover(root)
    except InputError as error:
        return Note("stale", f"Some files may hold half of an edit. {error.message}")


def stale(paths: Sequence[str]) -> InputError:
    message = f"{_listed(paths)} changed since the preview, so nothing was written. Preview the change again."
    return InputError("stale_edit", message)


def unforced(plan: Plan) -> InputError:
    way_out = f"Nothing was written. To write it anyway, apply {plan.id} with force."
    return InputError("refused", " ".join((*plan.blockers, way_out)))


@contextlib.contextmanager
def _locked() -> Iterator[None]:
    """One lock for all of a user's projects, as one root can lie inside another. It dies with its holder."""
    try:
        lock = FileLock(make_private(state_folder()) / "edits.lock")
        lock.acquire(timeout=_LOCK_SECONDS, poll_interval=0.01)
    except Timeout as error:
        message = f"Another process has been writing an edit for {_LOCK_SECONDS} s; try again when it ends."
        raise InputError("write_failed", message) from error
    except OSError as error:
        message = f"No journal can be kept in {state_folder()} ({error.strerror}), so nothing was written."
        raise InputError(
            "write_failed", f"{message} Allow writing there, or set TRUENAME_STATE_DIR."
        ) from error
    try:
        yield
    finally:
        lock.release()


def _moved_on(plan: Plan) -> list[str]:
    """The paths that no longer hold what the plan started from."""
    for change in plan.changes:
        guard(plan.root, change.path)
    # Where case is ignored, the target of a move that only changes case seems to exist.
    respelt = {new for old, new in plan.moves.items() if old.casefold() == new.casefold()}
    found = [
        change.path
        for change in plan.changes
        if not _holds(plan.root / change.path, change.old)
        and not (change.path in respelt and not _is_spelt(plan.root / change.path))
    ]
    for path, digest in plan.reads.items():
        try:
            if Content((plan.root / path).read_bytes()).digest != digest:
                found.append(path)
        except OSError:
            found.append(path)
    return found


def _is_spelt(file: Path) -> bool:
    return file.name in os.listdir(file.parent)


def _holds(file: Path, content: Content | None) -> bool:
    try:
        return read(file) == content
    except OSError:
        return False


def _run(plan: Plan, action: Literal["apply", "undo"], prunable: Iterable[str]) -> None:
    root = plan.root
    try:
        entry = _prepare(plan, action)
        # Touched, so that no purge takes it between now and the journal.
        os.utime(store.plan_path(root, plan.id))
        files.sync(store.plan_path(root, plan.id))
        files.write_whole(journal_path(root), entry.encode())
    except OSError as error:
        raise _failure(root, error) from error
    try:
        _write(plan, entry)
        _prune(root, prunable)
        for folder in {(root / change.path).parent for change in plan.changes}:
            files.sync(folder)
        os.replace(journal_path(root), store.receipt_path(root, plan.id))
    except BaseException as error:
        _roll_back(plan, entry)
        if isinstance(error, OSError):
            raise _failure(root, error) from error
        raise
    files.sync(journal_path(root).parent)


def _prepare(plan: Plan, action: Literal["apply", "undo"]) -> Entry:
    """Refuse what is read-only, and work out what the journal must say."""
    root = plan.root
    folders: set[str] = set()
    in_place = []
    for change in plan.changes:
        file = root / change.path
        if change.old and not change.old.link and change.path not in plan.moves and files.is_read_only(file):
            raise _read_only(change.path)
        if change.old and change.new and files.must_keep_inode(file):
            in_place.append(change.path)
        elif files.is_read_only(_nearest_folder(file)):
            raise _read_only(f"The folder of {change.path}")
        folders.update(parent for parent in _parents(change.path) if not (root / parent).is_dir())
    return Entry(plan.id, action, time.time_ns(), sorted(folders), in_place)


def _write(plan: Plan, entry: Entry) -> None:
    root = plan.root
    sources = {new: old for old, new in plan.moves.items()}
    staged: dict[str, Path] = {}
    for index, change in enumerate(plan.changes):
        if change.new and change.path not in entry.in_place:
            file = root / change.path
            staged[change.path] = _nearest_folder(file) / _staged_name(plan, index)
            with _about(file):
                _stage(staged[change.path], change.new, root / sources.get(change.path, change.path))
    # Staging takes time, in which an editor may have saved one of the files.
    if moved_on := _moved_on(plan):
        raise stale(moved_on)
    for change in plan.changes:
        if change.new is None:
            os.unlink(root / change.path)
    for folder in entry.folders:
        (root / folder).mkdir(exist_ok=True)
    for change in plan.changes:
        with _about(root / change.path):
            if change.path in staged:
                os.replace(staged[change.path], root / change.path)
            elif change.new:
                files.overwrite(root / change.path, change.new.data)


def _stage(staged: Path, content: Content, model: Path) -> None:
    """Make the file that will take the place of `model`, with the mode that this has now."""
    if content.link:
        os.symlink(os.fsdecode(content.data), staged)
        return
    now = read(model)
    if now == content:
        # A file that only moves keeps its inode, and with it its hard links and its times.
        with contextlib.suppress(OSError):
            os.link(model, staged)
            return
    files.write_new(staged, content.data, now.mode if now else content.mode)
    files.copy_attributes(model, staged)


def _recover(root: Path) -> Note | None:
    try:
        entry = store.entry(journal_path(root))
        if entry is None:
            return None
        plan = store.load(root, entry.edit_id)
    except InputError as error:
        way_out = f"Check the tree with version control, then delete {journal_path(root)}."
        raise InputError("write_failed", f"{error.message} {way_out}") from error
    left = _roll_back(plan.reversed() if entry.action == "undo" else plan, entry)
    message = f"An interrupted {entry.action} of edit {plan.id} ({plan.title}) was rolled back."
    if left:
        message += f" {_listed(left)} had been changed by something else since, and stayed as found."
    return Note("recovered", message)


def _roll_back(plan: Plan, entry: Entry) -> list[str]:
    """Put back what the plan changed. It can be interrupted and run again. Returns what it left alone."""
    root = plan.root
    left = []
    try:
        for index, change in enumerate(plan.changes):
            guard(root, change.path)
            for folder in ("", *_parents(change.path)):
                with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                    os.unlink(root / folder / _staged_name(plan, index))
        # Created files go first: one may stand where a deleted file was.
        for change in plan.changes:
            if change.old is None and _holds(root / change.path, change.new):
                os.unlink(root / change.path)
        _prune(root, entry.folders)
        for index, change in enumerate(plan.changes):
            if not _restore(root, change, _staged_name(plan, index), change.path in entry.in_place):
                left.append(change.path)
        os.unlink(journal_path(root))
    except OSError as error:
        message = f"Edit {plan.id} could not be rolled back ({_cause(root, error)})."
        raise InputError(
            "write_failed", f"{message} Remove the cause, and the next call will do it."
        ) from error
    return left


def _restore(root: Path, change: Change, staged_name: str, in_place: bool) -> bool:
    """False if the path holds someone else's work, which is never overwritten."""
    file = root / change.path
    if _holds(file, change.old):
        return True
    if change.old is None:
        return False
    if in_place and change.new and _is_torn(read(file), change.old.data, change.new.data):
        files.overwrite(file, change.old.data)
    elif _holds(file, change.new):
        file.parent.mkdir(parents=True, exist_ok=True)
        _stage(file.with_name(staged_name), change.old, file)
        os.replace(file.with_name(staged_name), file)
    else:
        return False
    files.sync(file.parent)
    return True


def _is_torn(found: Content | None, old: bytes, new: bytes) -> bool:
    """Whether every byte is the old or the new one of its place, as after a write that was cut short."""
    if found is None or found.link or len(found.data) < min(len(old), len(new)):
        return False
    data = found.data
    return data == new or all(data[i : i + 1] in (old[i : i + 1], new[i : i + 1]) for i in range(len(data)))


def _emptied(plan: Plan) -> set[str]:
    """The folders that a plan's deletions may leave empty."""
    return {folder for change in plan.changes if change.new is None for folder in _parents(change.path)}


def _prune(root: Path, folders: Iterable[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            os.rmdir(root / folder)


def _parents(path: str) -> list[str]:
    return [parent.as_posix() for parent in PurePosixPath(path).parents if parent.name]


def _nearest_folder(file: Path) -> Path:
    return next(parent for parent in file.parents if parent.is_dir())


def _staged_name(plan: Plan, index: int) -> str:
    return f".truename-{plan.id}-{index}.tmp"


@contextlib.contextmanager
def _about(file: Path) -> Iterator[None]:
    """Make an error name the user's file, not our staged one."""
    try:
        yield
    except OSError as error:
        error.filename = str(file)
        raise


def _cause(root: Path, error: OSError) -> str:
    name = str(error.filename or journal_path(root)).removeprefix(f"{root}{os.sep}")
    return f"{name}: {error.strerror or error}"


def _failure(root: Path, error: OSError) -> InputError:
    message = f"Writing failed ({_cause(root, error)}), and the tree is as it was."
    return InputError("write_failed", f"{message} Remove the cause and apply the edit again.")


def _read_only(what: str) -> InputError:
    return InputError("write_failed", f"{what} is read-only, so nothing was written. Make it writable first.")


def _listed(paths: Sequence[str]) -> str:
    return ", ".join(paths[:3]) + (f" and {len(paths) - 3} more" if len(paths) > 3 else "")

"""Keeping track of all that this process has started, including what leaves its group or its parent."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Iterable

import psutil

from truename.system import processes

# A process id with its start time, which tells it from a later process with the same id.
Identity = tuple[int, float]
_SET_CHILD_SUBREAPER = 36
_POLL_SECONDS = 0.01


def inherit_orphans() -> None:
    """On Linux, a descendant whose parent ends becomes our child, and so stays in our tree."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError, AttributeError, ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def reap_orphans(own_child: int) -> None:
    """Collect inherited children that have ended, as init would. `own_child` is left to its owner."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
            while (ended := os.waitid(os.P_ALL, 0, flags)) and ended.si_pid != own_child:
                os.waitpid(ended.si_pid, os.WNOHANG)


def below(tops: Iterable[psutil.Process], spare: str) -> set[psutil.Process]:
    """These processes and their living descendants, but for us and any tree whose command holds `spare`."""
    found: set[psutil.Process] = set()
    for top in tops:
        if top not in found and processes.alive(top):
            found.update(processes.tree(top.pid))
    for process in [process for process in found if spare in processes.command_line(process).split()]:
        found.difference_update(processes.tree(process.pid))
    return {process for process in found if process.pid != os.getpid() and processes.alive(process)}


def end(tops: Iterable[psutil.Process], spare: str, patience: float = 1) -> None:
    """Ask them to end, then kill them, and look again for any that were started meanwhile. Blocks."""
    known = set(tops)
    for polite in (True, False, False, False):
        left = below(known, spare)
        known |= left
        for process in left:
            with contextlib.suppress(psutil.Error):
                process.terminate() if polite else process.kill()
        deadline = time.monotonic() + patience
        while any(map(processes.alive, left)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        if not left:
            return


def identities(found: Iterable[psutil.Process]) -> list[Identity]:
    named = []
    for process in found:
        with contextlib.suppress(psutil.Error):
            named.append((process.pid, process.create_time()))
    return sorted(named)


def still_running(named: Iterable[Identity]) -> list[psutil.Process]:
    found = []
    for pid, began in named:
        with contextlib.suppress(psutil.Error):
            if (process := psutil.Process(pid)).create_time() == began:
                found.append(process)
    return found


def has_ancestor(word: str) -> bool:
    """Whether a process above this one has this word in its command."""
    with contextlib.suppress(psutil.Error):
        return any(word in processes.command_line(parent).split() for parent in psutil.Process().parents())
    return False

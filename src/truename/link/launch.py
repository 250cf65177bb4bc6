"""Starting the daemon, with one winner however many clients try at once, and finding its process."""

from __future__ import annotations

import json
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from truename.link import frames, standby
from truename.system import channel, processes

if TYPE_CHECKING:
    import psutil

_CONNECT_SECONDS = 5
_START_SECONDS = 20
READY = b"ready\n"


class NoDaemon(Exception):
    """The daemon cannot be used. The message says why."""


def ensure(root: str) -> None:
    """Return once a daemon listens for this root. Blocks. Raises `NoDaemon`."""
    from filelock import FileLock

    try:
        address = frames.address(root)
        with FileLock(address + ".lock", timeout=2 * _START_SECONDS, poll_interval=0.02):
            try:
                channel.connect(address, _CONNECT_SECONDS).close()
            except OSError:
                _spawn(root)
    except OSError as error:
        raise NoDaemon(str(error)) from error


def record_owner(root: str) -> None:
    """Note that this process is the root's daemon, so that it can be ended when it no longer answers."""
    import psutil

    from truename.system import descendants

    _owner_file(root).write_text(json.dumps(descendants.identities([psutil.Process()])))


def owner(root: str) -> psutil.Process | None:
    """The process of the root's daemon, if it still exists."""
    from truename.system import descendants

    try:
        found = descendants.still_running(json.loads(_owner_file(root).read_text()))
    except (OSError, ValueError):
        return None
    return next(filter(processes.alive, found), None)


def _owner_file(root: str) -> Path:
    return Path(frames.address(root) + ".owner")


def _spawn(root: str) -> None:
    child = standby.released(root)
    patience = threading.Timer(_START_SECONDS, child.kill)
    patience.start()
    assert child.stdout is not None
    last = b"it printed nothing"
    with child.stdout:
        for last in child.stdout:
            if last == READY:
                break
    patience.cancel()
    # Collects its exit status, should it end before we do.
    threading.Thread(target=child.wait, daemon=True).start()
    if last != READY:
        raise NoDaemon(last.decode(errors="replace").strip())

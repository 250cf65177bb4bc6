"""Starting the daemon: one winner, however many clients try at once."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from typing import Any

from truename.link import frames
from truename.system import channel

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
                channel.connect(address)[0].close()
            except OSError:
                _spawn(root)
    except OSError as error:
        raise NoDaemon(str(error)) from error


def _spawn(root: str) -> None:
    options: dict[str, Any] = channel.detached()
    # Away from the checkout and with -P, so that none of its files can pose as a module.
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "truename.frontends.daemon", root],
        cwd=os.path.dirname(frames.address(root)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        **options,
    )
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

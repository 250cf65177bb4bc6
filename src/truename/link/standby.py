"""The daemon's process, started early so that it loads its modules while a cold command loads its own.

Until it is given the word it touches nothing, and it ends if its input closes first.
"""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator

from truename.link import frames
from truename.system import processes

FLAG = "--standby"
_waiting: dict[str, subprocess.Popen[bytes]] = {}


@contextlib.contextmanager
def held(root: str) -> Iterator[None]:
    """Have a process stand by for a root during a block. If the block does not need it, it is ended."""
    with contextlib.suppress(OSError):
        _waiting[root] = _start(root)
    try:
        yield
    finally:
        if unused := _waiting.pop(root, None):
            with unused:
                unused.kill()


def released(root: str) -> subprocess.Popen[bytes]:
    """Return a process that has been told to serve a root. Raises `OSError`."""
    child = _waiting.pop(root, None) or _start(root)
    assert child.stdin is not None
    # One that has failed already says why in its output.
    with contextlib.suppress(OSError), child.stdin:
        child.stdin.write(b"\n")
    return child


def _start(root: str) -> subprocess.Popen[bytes]:
    # Away from the checkout and with -P, so that none of its files can pose as a module.
    return processes.start_detached(
        [sys.executable, "-P", "-m", "truename.frontends.daemon", root, FLAG],
        cwd=os.path.dirname(frames.address(root)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )

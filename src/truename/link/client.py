"""Asking the daemon."""

from __future__ import annotations

import asyncio
import socket
from typing import Any

from truename.link import frames, wire
from truename.link.launch import NoDaemon, ensure
from truename.system import channel
from truename.workspace.call import Progress

_ATTEMPTS = 3


async def ask(root: str, progress: Progress, **fields: object) -> Any:
    """The reply of the root's daemon, which is started if need be. Raises `NoDaemon`.

    The daemon never writes to the checkout, so a request that it died on is safe to send again.
    """
    for _ in range(_ATTEMPTS):
        try:
            return await ask_running(root, progress, **fields)
        except (OSError, EOFError):
            await asyncio.to_thread(ensure, root)
    raise NoDaemon("it keeps closing the connection")


async def ask_running(root: str, progress: Progress, **fields: object) -> Any:
    """Raises `OSError` if no daemon listens, and `EOFError` if it goes away."""
    raw, secret = channel.connect(frames.address(root))
    reader, writer = await asyncio.open_connection(sock=socket.socket(fileno=raw.detach()))
    try:
        writer.write(frames.request(root, secret, **fields))
        while True:
            kind, *rest = await wire.receive(reader)
            if kind == "progress":
                progress(*rest)
            elif kind == "refused":
                raise NoDaemon(rest[0])
            else:
                return rest[0]
    finally:
        writer.close()

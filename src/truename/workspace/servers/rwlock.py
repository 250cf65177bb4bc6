"""The lock between questions, which share a server, and changes to what it sees, which do not."""

from __future__ import annotations

import asyncio
from collections import deque


class SharedLock:
    """A readers-writer lock that serves in order, so a stream of readers cannot starve a writer."""

    def __init__(self) -> None:
        # The number of readers, or -1 for a writer.
        self._holders = 0
        self._queue: deque[tuple[bool, asyncio.Future[None]]] = deque()

    def try_acquire(self, *, exclusive: bool) -> bool:
        """Take the lock if that needs no wait, and return whether it did."""
        if self._queue or not self._is_free(exclusive=exclusive):
            return False
        self._holders = -1 if exclusive else self._holders + 1
        return True

    async def acquire(self, *, exclusive: bool) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._queue.append((exclusive, turn))
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            if turn.cancelled():
                self._admit()
            else:
                self.release()
            raise

    def release(self) -> None:
        self._holders = max(0, self._holders - 1)
        self._admit()

    def _is_free(self, *, exclusive: bool) -> bool:
        return self._holders == 0 or (self._holders > 0 and not exclusive)

    def _admit(self) -> None:
        while self._queue:
            exclusive, turn = self._queue[0]
            if not turn.cancelled():
                if not self._is_free(exclusive=exclusive):
                    return
                self._holders = -1 if exclusive else self._holders + 1
                turn.set_result(None)
            self._queue.popleft()

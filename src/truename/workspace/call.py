"""Everything that one call carries: its context, and the servers that it may ask."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from truename.workspace.context import Context

if TYPE_CHECKING:
    from truename.workspace.servers.pool import Pool
    from truename.workspace.servers.session import Session


@dataclass(kw_only=True)
class Call(Context):
    pool: Pool

    async def server(self, path: str) -> Session:
        """Return the session with a file's server, which is started if need be. Raises `Unavailable`."""
        return await self.pool.session(self, path)

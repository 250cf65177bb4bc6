"""JSON-RPC with a child, for MCP and LSP alike: the same few lines time a bridge and a bare server."""

from __future__ import annotations

import contextlib
import json
import os
import select
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 60
# An answer this slow is a time-out inside the bridge.
STALL_SECONDS = 20
Message = dict[str, Any]


class NoAnswer(Exception):
    """The child ended, or stayed silent."""


class Channel:
    def __init__(
        self,
        command: Sequence[str],
        root: Path,
        env: Mapping[str, str],
        *,
        headers: bool,
        serve: Callable[[Message], Any] = lambda message: None,
    ) -> None:
        """`headers` selects LSP's framing over MCP's lines. `serve` gets what the child sends unasked."""
        self._headers, self._serve = headers, serve
        self._received = bytearray()
        self._number = 0
        self.patience = PATIENCE_SECONDS
        with open(Path(env["HOME"]) / "stderr.log", "ab") as log:
            self._child = subprocess.Popen(
                command, cwd=root, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
            )

    def notify(self, method: str, params: Any) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, params: Any) -> Message:
        self._number += 1
        self._send({"id": self._number, "method": method, "params": params})
        return self.wait_for(lambda message: "method" not in message and message.get("id") == self._number)

    def wait_for(self, wanted: Callable[[Message], bool]) -> Message:
        end = time.monotonic() + self.patience
        while True:
            message = self._next(end)
            if "method" in message:
                result = self._serve(message)
                if "id" in message:
                    self._send({"id": message["id"], "result": result})
            if wanted(message):
                return message

    def close(self) -> None:
        self._child.kill()
        with contextlib.suppress(OSError), self._child:
            pass

    def _send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        framed = b"Content-Length: %d\r\n\r\n%b" % (len(body), body) if self._headers else body + b"\n"
        assert self._child.stdin is not None
        try:
            self._child.stdin.write(framed)
            self._child.stdin.flush()
        except (OSError, ValueError):
            raise NoAnswer("the process ended") from None

    def _next(self, end: float) -> Message:
        assert self._child.stdout is not None
        while True:
            while (body := self._frame()) is not None:
                if body.startswith(b"{"):
                    return dict(json.loads(body))
            if not select.select([self._child.stdout], [], [], max(0, end - time.monotonic()))[0]:
                raise NoAnswer(f"no answer in {self.patience} s")
            if not (chunk := os.read(self._child.stdout.fileno(), 1 << 18)):
                raise NoAnswer("the process ended")
            self._received += chunk

    def _frame(self) -> bytes | None:
        head, gap, rest = bytes(self._received).partition(b"\r\n\r\n" if self._headers else b"\n")
        if not gap:
            return None
        if not self._headers:
            del self._received[: len(head) + 1]
            return head
        length = int(head.lower().split(b"content-length:")[1].split()[0])
        if len(rest) < length:
            return None
        del self._received[: len(head) + len(gap) + length]
        return rest[:length]


class Mcp(Channel):
    def __init__(self, command: Sequence[str], root: Path, env: Mapping[str, str]) -> None:
        super().__init__(command, root, env, headers=False)
        client = {"name": "bench", "version": "1"}
        self.request(
            "initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        )
        self.notify("notifications/initialized", {})
        self.request("tools/list", {})

    def call(self, tool: str, **arguments: Any) -> str:
        """The text that a model would read."""
        reply = self.request("tools/call", {"name": tool, "arguments": arguments})
        if "result" not in reply:
            return json.dumps(reply.get("error"))
        return "\n".join(part.get("text", "") for part in reply["result"]["content"])

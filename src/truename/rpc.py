"""JSON-RPC in `Content-Length` frames. Knows no LSP method but the cancellation, and no process."""

from __future__ import annotations

import asyncio
import json
import logging
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from truename.errors import ServerError

MAX_MESSAGE_BYTES = 256 * 1024 * 1024
METHOD_NOT_FOUND = -32601
INTERNAL_ERROR = -32603

# Other headers and stray log lines may stand between the length and the blank line.
_HEADER = re.compile(
    rb"content-length[ \t]*:[ \t]*(\d{1,20})[ \t]*\r?\n(?:[^\r\n]+\r?\n){0,16}?\r?\n", re.IGNORECASE
)
_MAX_HEADER_BYTES = 4096
_log = logging.getLogger(__name__)


class ResponseError(ServerError):
    """The peer answered a request with an error, or without a result."""

    def __init__(self, message: str, number: object, words: str, data: Any = None) -> None:
        super().__init__("server_error", message)
        self.number = number
        self.words = words
        self.data = data


class TooLarge(ValueError):
    """A frame announces more than `MAX_MESSAGE_BYTES`."""


def frame(message: dict[str, Any]) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class Frames:
    """Cuts a byte stream into bodies, however it is chunked. Whatever stands between frames is skipped."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._length: int | None = None

    def feed(self, data: bytes) -> Iterator[bytes]:
        buffer = self._buffer
        buffer += data
        while True:
            if self._length is None:
                header = _HEADER.search(buffer)
                if header is None:
                    del buffer[:-_MAX_HEADER_BYTES]
                    return
                self._length = int(header[1])
                del buffer[: header.end()]
            if self._length > MAX_MESSAGE_BYTES:
                raise TooLarge(self._length)
            if len(buffer) < self._length:
                return
            body = bytes(buffer[: self._length])
            del buffer[: self._length]
            self._length = None
            yield body


class Connection:
    """Both directions of one conversation. Handlers never wait, so the peer may ask while it answers."""

    def __init__(
        self,
        name: str,
        send: Callable[[bytes], None],
        on_request: Callable[[str, Any], Any],
        on_notification: Callable[[str, Any], None],
        on_broken: Callable[[str], None],
    ) -> None:
        """`on_request` raises `NotImplementedError` for a method that it does not know."""
        self._name = name
        self._send = send
        self._on_request = on_request
        self._on_notification = on_notification
        self._on_broken = on_broken
        self._frames = Frames()
        self._pending: dict[int, asyncio.Future[dict[str, Any] | ServerError]] = {}
        self._last_id = 0
        self._unsent = bytearray()
        # Why the conversation is over, once it is.
        self.closed = ""
        self.heard_at = time.monotonic()

    def notify(self, method: str, params: Any = None) -> None:
        self._post({"method": method} if params is None else {"method": method, "params": params})

    async def request(self, method: str, params: Any = None) -> Any:
        """Return a request's result. If the caller is cancelled, the peer is told and its reply dropped."""
        (reply,) = await self._replies(method, [params])
        if isinstance(reply, ServerError):
            raise reply
        if (error := reply.get("error")) is not None:
            error = error if isinstance(error, dict) else {"message": error}
            words = " ".join(str(error.get("message")).split())[:400]
            message = f"{self._name} failed on {method}: {words}"
            raise ResponseError(message, error.get("code"), words, error.get("data"))
        if "result" not in reply:
            words = f"answered {method} with no result and no error"
            raise ResponseError(f"{self._name} {words}.", None, words)
        return reply["result"]

    async def request_each(self, method: str, every: Sequence[Any]) -> dict[int, Any]:
        """Send one request for each item, and return the results of those that succeed, by index."""
        return {
            index: reply["result"]
            for index, reply in enumerate(await self._replies(method, every))
            if isinstance(reply, dict) and "result" in reply and reply.get("error") is None
        }

    async def _replies(self, method: str, every: Sequence[Any]) -> list[dict[str, Any] | ServerError]:
        if self.closed:
            raise ServerError("crashed", self.closed)
        loop = asyncio.get_running_loop()
        # The requests of one turn of the loop go out in one write. An idle peer gets the first at once, as
        # threads may keep the loop from its next turn for some milliseconds.
        is_idle = not self._pending
        if not (is_idle or self._unsent):
            loop.call_soon(self._flush)
        numbers = range(self._last_id + 1, self._last_id + 1 + len(every))
        self._last_id += len(every)
        for number, params in zip(numbers, every, strict=True):
            self._unsent += frame(
                {"id": number, "method": method} | ({} if params is None else {"params": params})
            )
            self._pending[number] = loop.create_future()
        if is_idle:
            self._flush()
        replies = []
        try:
            for number in numbers:
                replies.append(await self._pending[number])
        except asyncio.CancelledError:
            for number in numbers[len(replies) :]:
                self.notify("$/cancelRequest", {"id": number})
            raise
        finally:
            for number in numbers:
                self._pending.pop(number, None)
        return replies

    def feed(self, data: bytes) -> None:
        if self.closed:
            return
        try:
            for body in self._frames.feed(data):
                self.heard_at = time.monotonic()
                self._receive(body)
        except TooLarge as error:
            self._on_broken(f"sent a message of {error} bytes; the limit is {MAX_MESSAGE_BYTES >> 20} MB")

    async def idle(self) -> None:
        """Wait until no request is waiting for its reply."""
        while waiting := [future for future in self._pending.values() if not future.done()]:
            await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)

    def close(self, why: str) -> None:
        """Fail every pending request, and all later ones."""
        self.closed = self.closed or why
        for future in self._pending.values():
            if not future.done():
                future.set_result(ServerError("crashed", self.closed))

    def _post(self, message: dict[str, Any]) -> None:
        self._unsent += frame(message)
        self._flush()

    def _flush(self) -> None:
        if self._unsent and not self.closed:
            self._send(bytes(self._unsent))
        self._unsent.clear()

    def _receive(self, body: bytes) -> None:
        try:
            message = json.loads(body.decode("utf-8", "replace"), strict=False)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            # It may have been a reply, diagnostics or the start of indexing: nothing later can be trusted.
            self._on_broken(f"sent a message that is no JSON object: {body[:60]!r}")
        elif "method" in message:
            self._dispatch(message)
        elif isinstance(number := message.get("id"), int | str):
            if isinstance(number, str):
                number = int(number) if re.fullmatch("[0-9]{1,18}", number) else 0
            future = self._pending.get(number)
            if future and not future.done():
                future.set_result(message)

    def _dispatch(self, message: dict[str, Any]) -> None:
        method, params, number = str(message["method"]), message.get("params"), message.get("id")
        reply: dict[str, Any]
        try:
            handler = self._on_notification if number is None else self._on_request
            reply = {"result": handler(method, params)}
        except NotImplementedError:
            reply = {"error": {"code": METHOD_NOT_FOUND, "message": f"Unknown method {method}"}}
        except Exception as error:
            _log.debug("%s sent %s off the protocol", self._name, method, exc_info=True)
            reply = {"error": {"code": INTERNAL_ERROR, "message": repr(error)}}
        if number is not None:
            self._post({"id": number, **reply})

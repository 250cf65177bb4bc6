"""Messages on a stream, and answers as the plain data that they carry."""

from __future__ import annotations

import asyncio
import marshal
from typing import Any

from truename.link.frames import HEADER_BYTES
from truename.model import Answer, Diagnostic, Location, Note, Record, Refusal, Status, Symbol

_CLASSES: dict[str, Any] = {
    kind.__name__: kind for kind in (Answer, Diagnostic, Location, Note, Record, Refusal, Symbol)
}
_LARGEST = 1 << 29


async def receive(reader: asyncio.StreamReader) -> Any:
    """Raises `EOFError` when the other end has gone."""
    size = int.from_bytes(await reader.readexactly(HEADER_BYTES))
    if size > _LARGEST:
        raise EOFError("not a message")
    return marshal.loads(await reader.readexactly(size))


def pack(value: Any) -> Any:
    """A tuple in the result stands for an object: its class's name, then its fields."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, list):
        return [pack(item) for item in value]
    if isinstance(value, dict):
        return {key: pack(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return ("", *map(pack, value))
    if type(value).__name__ in _CLASSES:
        return (type(value).__name__, *(pack(getattr(value, name)) for name in value.__slots__))
    return value


def unpack(value: Any) -> Any:
    if isinstance(value, list):
        return [unpack(item) for item in value]
    if isinstance(value, dict):
        return {key: unpack(item) for key, item in value.items()}
    if not isinstance(value, tuple):
        return value
    parts = tuple(map(unpack, value[1:]))
    made = _CLASSES[value[0]](*parts) if value[0] else parts
    if isinstance(made, Answer):
        made.status = Status(made.status)
    return made

"""Messages on a stream, and answers as the plain data that they carry."""

from __future__ import annotations

import asyncio
import marshal
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from truename.link.frames import HEADER_BYTES
from truename.model import Answer, Diagnostic, Location, Note, Record, Refusal, Status, Symbol

_CLASSES: tuple[Any, ...] = (Location, Symbol, Diagnostic, Record, Note, Refusal)
_FIELDS = {kind: attrgetter(*kind.__slots__) for kind in _CLASSES}
_CHILDREN = Symbol.__slots__.index("children")
_LARGEST = 1 << 29


async def receive(reader: asyncio.StreamReader) -> Any:
    """Raises `EOFError` when the other end has gone."""
    size = int.from_bytes(await reader.readexactly(HEADER_BYTES))
    if size > _LARGEST:
        raise EOFError("not a message")
    return marshal.loads(await reader.readexactly(size))


def pack(answer: Answer[Any]) -> dict[str, Any]:
    fields = {name: getattr(answer, name) for name in answer.__slots__} | {"status": str(answer.status)}
    return _converted(fields, _pack_item)


def unpack(packed: dict[str, Any]) -> Answer[Any]:
    return Answer(**_converted(packed | {"status": Status(packed["status"])}, _unpack_item))


def _converted(fields: dict[str, Any], convert: Callable[[Any], Any]) -> dict[str, Any]:
    lists = {
        name: list(map(convert, fields[name])) for name in ("results", "possible", "notes", "candidates")
    }
    singles = {name: convert(fields[name]) for name in ("symbol", "error") if fields[name]}
    sections = {name: list(map(convert, items)) for name, items in fields["sections"].items()}
    return fields | lists | singles | {"sections": sections}


def _pack_item(item: Any) -> tuple[int, tuple[Any, ...]]:
    """Its class's number and its fields. Only a symbol's children are not plain already."""
    number, fields = _CLASSES.index(type(item)), _FIELDS[type(item)](item)
    if isinstance(item, Symbol) and item.children:
        fields = (*fields[:_CHILDREN], tuple(map(_pack_item, item.children)), *fields[_CHILDREN + 1 :])
    return number, fields


def _unpack_item(packed: tuple[int, tuple[Any, ...]]) -> Any:
    kind, fields = _CLASSES[packed[0]], packed[1]
    if kind is Symbol and fields[_CHILDREN]:
        fields = (*fields[:_CHILDREN], tuple(map(_unpack_item, fields[_CHILDREN])), *fields[_CHILDREN + 1 :])
    return kind(*fields)

"""What the annotations of a Java declaration say about the framework that reads them."""

from __future__ import annotations

import re

from truename.syntax import FIELD_KINDS, Declaration
from truename.syntax.dialect import words
from truename.text.document import Document

# They inform the compiler, a checker or a generator of code, and hand their declaration to nobody.
PLAIN = words("Override Deprecated SuppressWarnings SafeVarargs FunctionalInterface Nullable")
_GENERATING = re.compile(
    r"Data|Value|Getter|Setter|\w*Builder|\w+ArgsConstructor|ToString|EqualsAndHashCode|With|Accessors|Slf4j"
    r"|Log\w*|Generated|Auto\w+|Immutable|\w*ThreadSafe|Json\w+|Schema"
)
# They hand a class to a container, which makes one object of it and injects its fields.
_COMPONENT = re.compile(r"Service|Component|\w*Controller|Repository|Named|ManagedBean|Configuration")
_HANDLER = re.compile(
    r'@(?:\w*Mapping|GET|POST|PUT|PATCH|DELETE|(?:Kafka|Rabbit|Jms|Sqs)Listener)\b|@\w+\("/'
)
# An annotation whose first or only string is a name for what it marks.
GIVES_NAME = re.compile(r'@\w+\((?:[^()]*\b(?:name|value) ?= ?)?"')
_ACCESSOR = re.compile(r"(?:get|set|is)([A-Z])(\w*)")


def on(document: Document, declaration: Declaration) -> str:
    """Return the text of a declaration's annotations and modifiers, and of its type if it has one."""
    return document.text[declaration.start : declaration.offset]


def property_of(method: Declaration) -> str:
    """Return the name of the property that a getter or a setter stands for, or "" for any other."""
    accessor = _ACCESSOR.fullmatch(method.name) if method.kind == "method" else None
    return accessor[1].lower() + accessor[2] if accessor else ""


def handles_requests(document: Document, method: Declaration) -> bool:
    """Return whether a framework calls a method with a request or a message, and encodes its result."""
    return method.kind == "method" and bool(_HANDLER.search(on(document, method)))


def maps_by_name(method: Declaration) -> bool:
    """Return whether a generator writes a method, which then copies the properties that have equal names."""
    return method.abstract and method.parent is not None and "Mapper" in _names(method.parent)


def is_component(kind: Declaration) -> bool:
    """Return whether a container knows an object of a class by the name of that class."""
    return any(map(_COMPONENT.fullmatch, _names(kind)))


def is_stored(kind: Declaration) -> bool:
    """Return whether a mapper stores the objects of a class field by field, as it has a key or is a part."""
    fields = (child for child in kind.children if child.kind in FIELD_KINDS)
    has_key = any(name.endswith("Id") for one in fields for name in _names(one))
    return has_key or not {"Entity", "Embeddable", "MappedSuperclass"}.isdisjoint(_names(kind))


def is_bound(kind: Declaration) -> bool:
    """Return whether a framework is handed a class that only holds data, and so has cause to fill it."""
    marks = (name for name in _names(kind) if name not in PLAIN and not _GENERATING.fullmatch(name))
    methods = (child for child in kind.children if child.kind == "method")
    holds_data = kind.kind == "class" and all(one.implicit or property_of(one) for one in methods)
    return any(marks) and holds_data and not (is_component(kind) or is_stored(kind))


def _names(declaration: Declaration) -> list[str]:
    return [mark.rpartition(".")[2] for mark in declaration.decorators]

"""Functions that are passed on as values, and the adapters that keep such a value's old parameters."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from truename.languages.facet import Facet
from truename.languages.semantics.parameters import Parameter, Span
from truename.languages.semantics.scopes import parsed
from truename.syntax import Declaration, Site
from truename.syntax.dialect import words
from truename.syntax.trail import Trail, children, field
from truename.text.document import Document

_DOTTED_NAME = re.compile(r"[\w$#]+(?:(?:\.|::)[\w$#]+)*")
_LOOP = re.compile(r"\A(?:for|while|do|loop)_|_comprehension\Z|\Agenerator_expression\Z")


@dataclass(frozen=True, slots=True)
class Callback:
    """A function's name, with its qualifier, in a place where a function literal could stand."""

    span: Span
    # Where the name of the function stands that gets it as an argument. None in a literal or a `return`.
    consumer: int | None
    in_loop: bool


@dataclass(frozen=True, slots=True)
class Adapter:
    """What is needed to write a function literal that hands its arguments on."""

    # The declaration of the function that it calls.
    document: Document
    declaration: Declaration
    # Where that declaration's list of parameters ends.
    list_end: int
    # Its own parameters, each with a plain name.
    parameters: Sequence[Parameter]
    call: str
    # Whether it is an argument, so that the types of its parameters follow from its place.
    is_argument: bool
    # A line end, and the indentation of the line in which it starts.
    margin: str

    @property
    def head(self) -> str:
        """The text of the declaration without its decorators and its body."""
        return self.document.text[slice(*self.declaration.signature)]


class Callbacks(Facet):
    """A language without a subclass finds no callback, so none is adapted."""

    module = "callbacks"

    # Nodes whose last child is the name that they stand for.
    paths = words("")
    # The nodes in which a function literal needs no brackets, and those in which it can be the `value`.
    holders = words("")
    pairs = words("")
    argument_lists = words("")
    # Programs can compare functions, as they do to remove a listener.
    has_identity = False
    # The functions of libraries that only call what they are given. None: all are taken to.
    plain_consumers: re.Pattern[str] | None = None

    def at(self, document: Document, site: Site) -> Callback | None:
        """Return the callback that a site names, or None if no adapter could take its place."""
        if not self.holders:
            return None
        source = parsed(document)
        trail = Trail(source.root)
        trail.seek(site.offset, site.offset + len(site.word))
        level = int(trail.type(1) in self.paths and children(trail[1])[-1] == trail[0])
        holder = trail.type(level + 1)
        fits = holder in self.holders or (holder in self.pairs and trail.fills(level, "value"))
        if not (fits and self._is_handed_on(trail, level) and _DOTTED_NAME.fullmatch(source[trail[level]])):
            return None
        listed = next((at for at in (level + 1, level + 2) if trail.type(at) in self.argument_lists), None)
        callee = field(trail[listed + 1], "function") if listed else None
        name = source.dialect.last_name(callee) or callee
        in_loop = any(_LOOP.search(node.type) for node in trail.nodes)
        return Callback(trail[level].byte_range, name.start_byte if name else None, in_loop)

    def argument(self, parameter: Parameter) -> str:
        """Return how an adapter hands one of its parameters on."""
        return parameter.name

    def written(self, adapter: Adapter) -> str | None:
        """Return the function literal, or None if it would not behave as the function does."""
        return None

    def _is_handed_on(self, trail: Trail, level: int) -> bool:
        """Return False for a value that only gets another name, as the calls of that name are rewritten."""
        return True

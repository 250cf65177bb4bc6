"""What an audit finds."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from truename.analysis.symbols import places
from truename.analysis.symbols.places import Key, Place
from truename.model import Location
from truename.syntax import Site, spelling
from truename.text.document import Document

# How a site reaches the symbol. "related": the server lists it, though it resolves elsewhere.
# "mention": it does not, as it is prose.
Link = Literal["own", "base", "override", "alias", "constructor", "related", "mention"]
# "signature" is a change to the parameters, and "move" takes the symbol to another module.
Action = Literal["rename", "move", "delete", "signature"]
# The edits that code does not survive if it finds a symbol by its name, and if it also calls it.
BY_NAME: tuple[Action, ...] = ("rename", "move", "delete")
CALLED: tuple[Action, ...] = (*BY_NAME, "signature")


class Use(NamedTuple):
    """One occurrence of a name that has not been judged yet."""

    document: Document
    site: Site

    @property
    def key(self) -> Key:
        return self.document.path, self.site.offset

    @property
    def where(self) -> str:
        """Its place, as PATH:LINE."""
        return f"{self.document.path}:{self.document.line_of(self.site.offset)}"


@dataclass(frozen=True, slots=True)
class Hit:
    """One occurrence of a name, and what it is to the symbol."""

    document: Document
    site: Site
    link: Link = "own"
    # What it goes through: a base's member, an alias, a class.
    via: str = ""
    # It resolves to the symbol or its overrides and to nothing else, so a rename may change it.
    alone: bool = True
    # It declares the symbol itself.
    declaration: bool = False
    # Set if the site is only possible: one of `model.REASONS`.
    reason: str = ""
    # The audit has proved it without the server, whose own rename would leave it out.
    textual: bool = False
    # It is possible, but nothing shows that a program could reach the symbol from it. It stops no edit.
    harmless: bool = False
    # It is possible as it is text, but it spells a whole path to the symbol. A rename takes it along.
    exact: bool = False
    # It is possible, but has a type, so the checker reports it if an edit breaks it.
    checked: bool = False
    # For a possible site: 1 if some of its receiver's values are ours, -1 if those that are known are not.
    evidence: int = 0
    # It is possible though the server takes it for ours, as objects of another class arrive there too.
    shared: bool = False
    # It is possible, as other objects may arrive there, but ours are shown to. A question counts it as a use.
    reached: bool = False
    # It is a result as only our class has members of the names that are used on its receiver.
    by_name: bool = False

    @property
    def key(self) -> Key:
        return self.document.path, self.site.offset

    @property
    def where(self) -> str:
        """Its place, as PATH:LINE."""
        return Use(self.document, self.site).where

    @property
    def reads(self) -> bool:
        """Whether it does more than declare the symbol, or give it a value."""
        return self.site.role not in ("declaration", "keyword") and not (self.declaration or self.site.write)

    def respelled(self, old: str, new: str) -> str | None:
        """Return what replaces `site.word` when the symbol gets a new name, or None if nothing can."""
        return spelling.respelled(self.site.word, old, new)

    def location(self, **more: object) -> Location:
        receiver = self.site.receiver if self.reason else ""
        marks = {
            "declaration": self.declaration,
            "via": self.via,
            "reason": self.reason,
            "receiver": receiver,
        }
        return places.location_of(self.document, self.site.offset, **(marks | more))


def mention(document: Document, site: Site) -> Hit:
    """Return the hit for an occurrence in running prose."""
    return Hit(document, site, "mention")


@dataclass(frozen=True, slots=True)
class HiddenCaller:
    """A reason why code that the project does not show may depend on the symbol."""

    message: str
    # The edits that it would not survive.
    stops: tuple[Action, ...]
    # It survives a rename to any name that starts so. Empty if it needs the whole name.
    prefix: str = ""
    # Nothing shows that such code exists, so only an edit is told of it.
    conjectured: bool = False


@dataclass
class Usage:
    # By path and position.
    hits: list[Hit] = field(default_factory=list)
    # Likeliest first.
    possible: list[Hit] = field(default_factory=list)
    # Comments, messages and documents that name it, by path and position.
    mentions: list[Hit] = field(default_factory=list)
    # The members that it overrides or implements, those of dependencies too, and those that override it.
    bases: list[Place] = field(default_factory=list)
    overrides: list[Place] = field(default_factory=list)
    hidden_callers: list[HiddenCaller] = field(default_factory=list)
    # How many of the possible sites were past the cap of a quick audit.
    unchecked: int = 0

    @property
    def unused(self) -> bool:
        """Whether nothing is sure to use it. To give a member a value is no use of it."""
        return not any(hit.reads for hit in self.hits)

    def for_a_question(self) -> Usage:
        """Return the same sites, with the possible ones that the symbol is shown to reach as results."""
        reached = (
            replace(hit, reason="", via="duck typing", alone=False) for hit in self.possible if hit.reached
        )
        hits = sorted((*self.hits, *reached), key=lambda hit: hit.key)
        return replace(self, hits=hits, possible=[hit for hit in self.possible if not hit.reached])

    def blockers(self, action: Action, new_name: str = "") -> list[str]:
        """Return the strongest reason why unseen code may not survive an edit, if there is one."""
        stopping = (caller for caller in self.hidden_callers if action in caller.stops)
        return [one.message for one in stopping if not (one.prefix and new_name.startswith(one.prefix))][:1]

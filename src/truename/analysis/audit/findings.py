"""The state of one audit, and the two kinds of plug-in that add to it."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol

from truename.analysis.audit.usage import HiddenCaller, Hit, Usage, Use
from truename.analysis.audit.verdict import Judge, Resolution
from truename.analysis.inference.callees import Callees
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Key, Place
from truename.analysis.symbols.subject import Subject
from truename.errors import ServerError, Unavailable
from truename.languages.semantics.testing import Testing
from truename.text.cache import Cache
from truename.text.document import Document
from truename.workspace.call import Call

Mode = Literal["quick", "full", "off"]
# After these, asking about further sites only wastes the time that is left.
_FATAL = ("timeout", "indexing", "crashed")
# The share of a call's time that inference leaves to the rest.
_TIME_KEPT = 0.4


@dataclass
class Findings:
    call: Call
    subject: Subject
    with_overrides: bool
    judge: Judge
    lineage: Lineage
    # Audits another symbol as thoroughly as this one.
    audit_of: Callable[[Place], Awaitable[Usage]]
    mode: Mode
    # The sites among the server's own references.
    listed: dict[Key, Use] = field(default_factory=dict)
    # The sites that the resolvers were given, and what they made of them.
    uses: dict[Key, Use] = field(default_factory=dict)
    resolutions: dict[Key, Resolution] = field(default_factory=dict)
    # Of those, the ones that are or may be ours, as of the last round.
    verdicts: dict[Key, Hit] = field(default_factory=dict)
    # The ancestors of the type that the symbol is a member of.
    ancestors: list[Place] = field(default_factory=list)
    # The members that override the same member as ours.
    siblings: set[Place] = field(default_factory=set)
    hidden_callers: list[HiddenCaller] = field(default_factory=list)
    # What sources have worked out about the symbol, and share.
    cache: Cache = field(default_factory=Cache)
    unchecked: int = 0
    # Why there is no server for the symbol, if there is none.
    no_server: Unavailable | None = None
    # The server has failed in a way that further requests would only repeat.
    stopped: bool = False

    @property
    def is_enum_member(self) -> bool:
        """Whether the symbol is a member of an enum, also of one that only its ancestors show to be one."""
        main = self.main
        is_inherited = any(base.kind == "enum" for base in self.ancestors) and not main.name.startswith("_")
        return main.kind == "enum_member" or (main.kind == "field" and is_inherited and main.is_declarative)

    def has_result_within(self, document: Document, span: tuple[int, int]) -> bool:
        """Return whether a site in some span of a file is sure to be the symbol's."""
        sure = (hit for hit in self.verdicts.values() if not hit.reason)
        return any(
            hit.document.path == document.path and span[0] <= hit.site.offset < span[1] for hit in sure
        )

    @cached_property
    def main(self) -> Place:
        return self.subject.place

    @cached_property
    def callees(self) -> Callees:
        return Callees(self.call, self.lineage, self.main.document.kind.family)

    @property
    def can_ask(self) -> bool:
        return not (self.stopped or self.no_server)

    @property
    def has_time_to_infer(self) -> bool:
        return self.call.remaining >= self.call.settings.call_timeout_ms / 1000 * _TIME_KEPT

    def uses_that_count(self, usage: Usage) -> list[Hit]:
        """Return the uses which show that the symbol is not there for a library alone.

        For an edit, a test's use does not: tests call what a framework would.
        """

        def is_in_a_test(document: Document) -> bool:
            return Testing.of(document.kind).is_test_code(document.path)

        counts_tests = self.mode != "full" or is_in_a_test(self.main.document)
        return [hit for hit in usage.hits if hit.reads and (counts_tests or not is_in_a_test(hit.document))]

    def namesakes(self) -> list[Place]:
        """Return the project's members of our name that an edit of ours leaves as they are."""
        declared = (Place.at(d, site.offset) for d, site in self.uses.values() if site.role == "declaration")
        return [place for place in declared if place.is_member and not self.is_tied(place)]

    def is_tied(self, member: Place) -> bool:
        """Return whether a member is ours, or one that an edit of ours changes too."""
        relation, is_project = self.judge.relations.get(member), self.call.snapshot.is_project(member.path)
        return self.judge.is_own(member) or (relation in ("base", "override", "mixin") and is_project)

    @contextlib.contextmanager
    def surviving(self) -> Iterator[None]:
        """Turn a server's failure into a gap, so that the audit goes on with what it has."""
        try:
            yield
        except ServerError as error:
            if not any(note.code == error.code for note in self.call.gaps):
                self.call.gap(error)
            self.stopped |= error.code in _FATAL


class SiteSource(Protocol):
    async def sites(self, found: Findings) -> Iterable[Use | Hit]:
        """Return sites that may mean the symbol. A `Use` goes to the resolvers; a `Hit` is judged already.

        It is asked after each round of verdicts, until no source has anything new.
        """


class SiteResolver(Protocol):
    async def resolve(self, found: Findings, use: Use) -> Resolution | None:
        """Return what a site means, or None to leave it as the resolvers before this one did."""


class Once:
    """A source whose sites do not depend on any later verdict."""

    def __init__(self, search: Callable[[Findings], Awaitable[Iterable[Use | Hit]]]) -> None:
        self._search = search
        self.is_done = False

    async def sites(self, found: Findings) -> Iterable[Use | Hit]:
        done, self.is_done = self.is_done, True
        return () if done else await self._search(found)

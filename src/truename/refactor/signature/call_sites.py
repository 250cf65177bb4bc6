"""What a change of signature makes of each use of the function."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Place
from truename.errors import ServerError
from truename.languages.semantics.editing import Editing
from truename.languages.semantics.mocks import Mocks
from truename.languages.semantics.parameters import Argument, ArgumentList
from truename.languages.semantics.signatures import Signatures
from truename.refactor.code import Code
from truename.refactor.signature import adapters
from truename.refactor.signature.calls import CallWriter, NewCall, bind
from truename.refactor.signature.members import Member
from truename.syntax import CODE_ROLES, TYPE_KINDS, Site
from truename.text.document import Document
from truename.workspace.call import Call

# A line by which a manual takes a function's entry from its code, or lists it.
_DIRECTIVE = re.compile(r"\s*(?:\.\. auto\w+::|:::|:[\w-]*members:)")


@dataclass(eq=False)
class CallSite:
    """A use of the function. Its hit has a reason if the caller must settle it."""

    hit: Hit
    code: Code
    # None for a use that is no plain call, or whose arguments do not fit.
    new: NewCall | None = None
    # Whether the program may break, or miss a value that was asked for, if the site is left as it is.
    matters: bool = True
    # The spreads by which an override hands on its own variadic parameters.
    forwarded: Sequence[Argument] = field(default_factory=list)
    # For a callback that `new` wraps in an adapter, the function that gets it; "" if it is no argument.
    consumer: str | None = None
    # That function may do more with it than to call it.
    is_inspected: bool = False
    # It is right as it stands, whether or not it means the function.
    stays_right: bool = False


class CallSites:
    """Rewrites the uses of a function, whose declarations are `members` with the main one first."""

    def __init__(self, call: Call, members: Sequence[Member], within: Callable[[str], bool]) -> None:
        self._call = call
        self._members = members
        self._main = members[0]
        self._within = within

    async def of(self, hit: Hit) -> CallSite | None:
        """Return what becomes of a site, or None if it is no use that the parameters bear on."""
        code = Code(hit.document)
        site = code.site(hit.site)
        main = self._main.declaration
        if site and main.kind == "constructor" and site.role == "prose" and site.word not in main.qualified:
            # A server lists `super(...)` and `this(...)`, whose keywords are no names to the grammar.
            site = replace(site, role="call")
        found = await asyncio.to_thread(self._arguments, hit, code, site) if site else None
        if site is None or found is None:
            other = await asyncio.to_thread(self._other_use, hit, code, site)
            return await self._with_adapter(other, site) if other and site else other
        try:
            if macro := await self._macro_at(hit):
                # Its arguments are the macro's. The call is in the macro's body, if it is written anywhere.
                is_written = bool(_sites_in(macro, self._main.place.name))
                return None if is_written else await asyncio.to_thread(self._other_use, hit, code, site)
            skipped = found.skipped + await self._has_receiver(hit, code, found)
        except ServerError as error:
            self._call.gap(error)
            return CallSite(replace(hit, reason="error"), code)
        return await asyncio.to_thread(self._rewritten, hit, code, site, found, skipped)

    def _arguments(self, hit: Hit, code: Code, site: Site) -> ArgumentList | None:
        main, document = self._main, code.document
        if site.role in ("import", "export", "declaration"):
            return None
        if site.role in CODE_ROLES and document.kind.family == main.code.document.kind.family:
            return main.facet.arguments(document, site)
        # An example in a docstring or a manual is rewritten once it is accepted.
        is_example = hit.reason and (site.role in ("prose", "string") or document.kind.role == "prose")
        return (
            main.facet.arguments_in_text(main.code.document.kind, document.text, site) if is_example else None
        )

    def _is_unaffected(self, hit: Hit, document: Document, site: Site) -> bool:
        """Return whether a site only passes the name on, or asks about the function without calling it."""
        if document.kind.role == "prose" and _DIRECTIVE.match(places.excerpt(document, site.offset)):
            return True
        if site.role == "prose":
            return not hit.reason
        if site.role in ("import", "export") or (site.alias and site.alias[0] == "default"):
            # The calls through an import that gives another name are only known if the import is.
            return not hit.reason or (site.word == self._main.place.name and not site.alias)
        if site.role == "string" and Mocks.of(document.kind).takes_any_arguments(document, site):
            return True
        neutral = Signatures.of(document.kind).is_neutral(document, site)
        return neutral or Editing.of(document.kind).is_exported(document, site.offset)

    def _other_use(self, hit: Hit, code: Code, site: Site | None) -> CallSite | None:
        if site is not None and self._is_unaffected(hit, code.document, site):
            return None
        # Whoever calls a callback may pass further arguments, which a new parameter would then receive.
        receives_more = self._main.facet.ignores_extra_arguments and bool(self._main.change.added)
        matters = self._matters(hit) or (receives_more and hit.site.role != "string")
        # A manual that names the function, and shows no call of it, stays true.
        matters = matters and hit.document.kind.role != "prose"
        return CallSite(replace(hit, reason=hit.reason or "value"), code, matters=matters)

    async def _with_adapter(self, plain: CallSite, site: Site) -> CallSite:
        """Return a use that is no call, with the adapter that it gets if it is a callback and is accepted."""
        hit, code, callee = plain.hit, plain.code, self._callees(plain.hit)[0]
        if not plain.matters:
            return plain
        forwarding = await asyncio.to_thread(adapters.forwarding, callee, code, site)
        if not forwarding:
            return plain
        try:
            if await self._has_receiver(hit, code, forwarding.arguments):
                return plain
        except ServerError as error:
            self._call.gap(error)
            return plain
        inner = await asyncio.to_thread(self._rewritten, hit, forwarding.code, site, forwarding.arguments, 0)
        new = inner.new and adapters.adapted(callee, forwarding, inner.new)
        if not new:
            return plain
        consumer, only_calls = await adapters.consumer_of(self._call, code, forwarding.callback)
        return replace(plain, new=new, consumer=consumer, is_inspected=not only_calls)

    def _matters(self, hit: Hit) -> bool:
        change = self._main.change
        return not change.keeps_calls_valid or (bool(change.values) and self._within(hit.document.path))

    async def _macro_at(self, hit: Hit) -> Place | None:
        """Return the macro that a site invokes, which a server lists as a use of all that it expands to."""
        if hit.site.word == self._main.place.name or not self._main.place.symbols.preprocessed:
            return None
        targets = await resolve.definitions(self._call, hit.document, hit.site.offset)
        return next((place for place in targets if place.kind == "macro"), None)

    async def _has_receiver(self, hit: Hit, code: Code, found: ArgumentList) -> bool:
        """Return whether a call's first argument is the receiver. Raises `ServerError`."""
        main = self._main
        if not main.facet.takes_receiver_as_argument(main.declaration, main.listing):
            return False
        if main.declaration.kind == "constructor" and hit.site.word != main.declaration.name:
            return hit.site.word == main.facet.allocator != ""
        if found.receiver != "if_type" or found.qualifier is None:
            return found.receiver == "argument" and hit.site.word == main.declaration.name
        targets = await resolve.definitions(self._call, hit.document, code.in_file(found.qualifier))
        word = syntax.identifiers(code.document, found.qualifier, found.qualifier + 1)[0].word
        return any(place.kind in TYPE_KINDS for place in targets if place.name == word or len(targets) == 1)

    def _rewritten(self, hit: Hit, code: Code, site: Site, found: ArgumentList, skipped: int) -> CallSite:
        around = [one for one in self._members if one.encloses(hit.document.path, site.offset)]
        caller = max(around, key=lambda one: one.declaration.start, default=None)
        forwarded = self._forwarded(caller, code, found)
        callees = [caller] if caller and forwarded else self._callees(hit)
        for callee in callees:
            change, names = callee.change, self._keywords(callee)
            if binding := bind(callee.facet, change, found, names, skipped):
                if forwarded and self._names_a_removed_one(found, names):
                    break
                values = self._values(hit, callee, caller)
                new = CallWriter(code.document, callee.code.document.kind, found, change, binding).write(
                    skipped, values, partial(self._is_renamed, callee)
                )
                reason = hit.reason or self._doubt(hit, new)
                return CallSite(replace(hit, reason=reason), code, new, self._matters(hit), forwarded)
        if hit.reason == "untyped" and self._is_for_another(found, skipped):
            return CallSite(hit, code, matters=False, stays_right=True)
        return CallSite(replace(hit, reason=hit.reason or "arguments"), code, matters=self._matters(hit))

    def _is_for_another(self, found: ArgumentList, skipped: int) -> bool:
        """Return whether a call would fail already if it reached the function, even with a receiver first."""
        main = self._main
        if main.facet.ignores_extra_arguments or any(one.spread for one in found.arguments):
            return False
        skips = {skipped, int(main.declaration.kind != "function")}
        return not any(
            one.declaration.decorators or bind(one.facet, one.change, found, self._keywords(one), skip)
            for one in self._members
            for skip in skips
        )

    def _doubt(self, hit: Hit, new: NewCall) -> str:
        """Return why a call that the audit is sure of must still be settled, if it must."""
        if new.unsure:
            return "arguments"
        # A variable that holds a method may hold it with its receiver or without, or hold another.
        main = self._main.place
        return "indirect" if main.kind == "method" and hit.site.word != main.name else ""

    def _callees(self, hit: Hit) -> list[Member]:
        """Return the declarations that a call may have been written for, the likeliest first."""
        plain = [one for one in self._members if len(one.variadics) <= len(self._main.variadics)]
        reached = [one for one in plain if one.place.qualified == hit.via and one is not self._main]
        return [*sorted(reached, key=lambda one: not one.listing.has_body), *plain]

    def _forwarded(self, caller: Member | None, code: Code, found: ArgumentList) -> list[Argument]:
        """Return a call's spreads if they are just the caller's own variadic parameters."""
        spreads = [one for one in found.arguments if one.spread]
        written = [(one.spread, code.document.text[slice(*one.value)]) for one in spreads]
        own = [(one.kind, one.name) for one in caller.variadics] if caller else []
        return spreads if written == own and len(own) > len(self._main.variadics) else []

    def _names_a_removed_one(self, found: ArgumentList, names: dict[str, int]) -> bool:
        gone = {one.name for one in self._main.change.removed} - names.keys()
        return any(one.keyword in gone for one in found.arguments if one.keyword)

    def _keywords(self, callee: Member) -> dict[str, int]:
        named = enumerate(callee.change.old)
        return {one.name: index for index, one in named if one.kind in ("either", "keyword")}

    def _is_renamed(self, callee: Member, index: int) -> bool:
        """Return whether an override has another name for a parameter, so that no keyword reaches both."""
        name = callee.change.old[index].name
        others = (member.change.old[index : index + 1] for member in self._members)
        return any(one.has_position and one.name != name for some in others for one in some)

    def _values(self, hit: Hit, callee: Member, caller: Member | None) -> dict[int, str]:
        """Return what a call passes for the parameters that it does not give, by their new index."""
        change, inside = callee.change, self._within(hit.document.path)
        values = dict(change.values) if inside else {}
        own = {slot.parameter.name for slot in caller.change.new} if caller else set()
        # Not among them is a parameter that a declaration only gets to fill a gap.
        added = {one.name for one in self._main.change.added if not one.is_variadic}
        for index, (parameter, origin) in enumerate(change.new):
            passed_on = index in values or (origin is None and parameter.name in added)
            if passed_on and parameter.name in own and parameter.variables == (parameter.name,):
                values[index] = parameter.name
        return values


def _sites_in(place: Place, word: str) -> list[Site]:
    """Return the occurrences of a word in a declaration."""
    assert place.declaration
    start, end = place.declaration.start, place.declaration.end
    return [site for site in syntax.sites(place.document, word) if start <= site.offset < end]

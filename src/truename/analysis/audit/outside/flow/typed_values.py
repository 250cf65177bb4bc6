"""The values that are of a type, or of one that holds it, and the methods that run on them."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import compress

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside.flow import value_flow
from truename.analysis.audit.usage import Use
from truename.analysis.symbols import name_lookup, places, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.uses import Uses
from truename.syntax import CALLABLE_KINDS, TYPE_KINDS, Declaration, Site, readings

# With more types around it than this, a quick audit looks only at the type itself.
_QUICK_TYPES = 20
# A generic type, and its arguments up to the one that follows.
_GENERIC = re.compile(r"(\w+)[<\[][\w., *\[\]]*\Z")
_REACH = 100


class TypedValues:
    """The values of one type. Its plain methods and properties block.

    Only if `thorough` does it ask the server, or follow values.
    """

    def __init__(
        self,
        found: Findings,
        owner: Place,
        thorough: bool,
        written: Use | None = None,
        *,
        with_holders: bool = True,
    ) -> None:
        """`written` is where a type that has no name is written out.

        Without `with_holders`, a type that only has such a value in a field does not count.
        """
        self._with_holders = with_holders
        self._found = found
        self._owner = owner
        self._thorough = thorough
        self._written = written
        self.naming = cache(self._search)
        self._methods: list[Place] | None = None
        self._own_objects: list[Use] | None = None
        self._flow: value_flow.Flow | None = None

    @cached_property
    def types(self) -> list[Place]:
        """The type, and all that extend it or hold it in a field, as their data has its keys too."""
        types = [self._owner]
        for kind in types:
            holders = (_holder_of(use, in_a_field=self._with_holders) for use in self.naming(kind.name))
            types += [place for place in dict.fromkeys(holders) if place and place not in types]
            if not self._thorough and len(types) > _QUICK_TYPES:
                return types[:1]
        return types

    @cached_property
    def sites(self) -> list[Use]:
        """The uses and calls of those types outside the tests."""
        return [use for kind in self.types for use in self.naming(kind.name)]

    def dictionaries(self) -> list[Use]:
        """Return the sites of those types that only declare the keys of a dictionary."""
        uses = Uses.of(self._owner.document.kind)
        kinds = (kind for kind in self.types if kind.declaration and uses.declares_keys(kind.declaration))
        return [use for kind in kinds for use in self.naming(kind.name)]

    def generics(self) -> Iterator[tuple[Use, list[Place]]]:
        """Yield each site that is an argument of a generic type of the project, with that one's methods."""
        for use in self.sites:
            found = _GENERIC.search(use.document.text, max(use.site.offset - _REACH, 0), use.site.offset)
            declared = name_lookup.declared_for(self._found.call, use.document, found[1]) if found else ()
            for kind in (one for one in declared if one.kind in TYPE_KINDS):
                members = (one for one in places.declarations(kind.document) if kind.name in one.scope[-1:])
                yield use, [Place.of(kind.document, one) for one in members if one.kind in CALLABLE_KINDS]

    async def methods(self) -> list[Place]:
        """Return the methods of those types, and if thorough those that they inherit in the project."""
        if self._methods is None:
            found, lines = self._found, [[kind] for kind in await asyncio.to_thread(lambda: self.types)]
            with found.surviving():
                for line in lines if self._thorough and found.can_ask else ():
                    ancestors = await found.lineage.ancestors(line[0])
                    line += (one for one in ancestors if found.call.snapshot.is_project(one.path))
            self._methods = [*{method: None for line in lines for method in _not_replaced(line)}]
        return self._methods

    async def flow(self) -> value_flow.Flow:
        """Return where the objects go from where they are made or annotated, and from their own methods."""
        if self._flow is None:
            starts = [*await self._selves(), *filter(_makes_one, self.sites)]
            self._flow = await value_flow.follow(self._found, starts, typed=self.sites)
        return self._flow

    async def among(self, values: Sequence[Use], *, followed: bool = False) -> list[Use]:
        """Return those of some values that are of such a type. `followed` adds those that `flow` reaches."""
        if not values:
            return []
        found, known = self._found, {use.key for use in await self._selves()}
        known |= (await self.flow()).values.keys() if followed and self._thorough else set()
        names = {kind.name for kind in self.types if kind.name}

        async def has_the_type(use: Use) -> bool:
            if use.key in known or (names and (use.site.word in names or _is_declared_beside(use, names))):
                return True
            if not (self._thorough and found.can_ask):
                return False
            session, types = await found.call.server(use.document.path), []
            if session.offers("type_definition"):
                types = await resolve.definitions(
                    found.call, use.document, use.site.offset, "type_definition"
                )
            return any(kind in self.types for kind in types)

        with found.surviving():
            return [*compress(values, await resolve.each(values, has_the_type))]
        return [use for use in values if use.key in known]

    async def _selves(self) -> list[Use]:
        if self._own_objects is None:
            methods = await self.methods()
            uses = (use for method in methods for use in _own_object_in(method))
            self._own_objects = await asyncio.to_thread(list, uses)
        return self._own_objects

    def _search(self, name: str) -> list[Use]:
        call = self._found.call
        if not name:
            return [self._written] if self._written else []
        own = text_sites.files_outside_tests(call, self._owner, name)
        return [use for use in text_sites.code_sites(call, own, name) if use.site.role in ("use", "call")]


def _not_replaced(line: Sequence[Place]) -> Iterator[Place]:
    """Yield the methods of a type and of its ancestors, but none that a nearer one stands in for."""
    replaced: set[str] = set()
    for kind in line:
        members = kind.declaration.children if kind.declaration else ()
        for method in [one for one in members if one.kind in CALLABLE_KINDS and one.name not in replaced]:
            yield (place := Place.of(kind.document, method))
            if not places.calls_a_namesake(place):
                replaced.add(method.name)


def _own_object_in(method: Place) -> Iterator[Use]:
    """Yield the sites at which a method hands on its own object, or a mapping with the same keys."""
    document, declared = method.document, method.declaration
    assert declared
    body = declared.signature[1], declared.end
    library, bases = Formats.of(document.kind).library, declared.parent.bases if declared.parent else ()
    # Of a dictionary or a list, an encoder takes the items and no field.
    is_a_container = library and any(library.containers.fullmatch(f"{base.name}[") for base in bases)
    offsets = [] if is_a_container else places.selves(document, *body)
    if conversions := "|".join(Formats.of(document.kind).conversions):
        converted = re.compile(rf"\b(?:{'|'.join(method.symbols.self_names)})\.(?:{conversions})\b")
        offsets += (found.start() for found in converted.finditer(document.text, *body))
    return (Use(document, Site(places.word_at(document, offset), offset, "use")) for offset in offsets)


def _makes_one(kind: Use) -> bool:
    """Return whether a site of a type calls it, or starts a literal of it."""
    document, site = kind
    return site.role == "call" or document.text.startswith("{", site.offset + len(site.word))


def _holder_of(use: Use, *, in_a_field: bool) -> Place | None:
    """Return the type that has a site as a base or, with `in_a_field`, as the type of a field."""
    around: Declaration | None = syntax.enclosing(use.document, use.site.offset)
    holder = around.parent if in_a_field and around and around.kind == "field" else around
    is_type = holder is not None and holder.kind in TYPE_KINDS and use.site.role == "use"
    return Place.of(use.document, holder) if holder and is_type and not _types_a_callback(use) else None


def _types_a_callback(kind: Use) -> bool:
    """Return whether a site is the type of a parameter in a function's type, which holds no such value."""
    inference = Inference.of(kind.document.kind)
    lists = inference.parameter_lists
    trail = readings.trail_at(kind.document, kind.site.offset) if lists else None
    level = trail.above(lists) if trail else None
    # The parameters of a method are left out, as those of a constructor may be fields.
    return trail is not None and level is not None and trail.type(level + 1) not in inference.functions


def _is_declared_beside(value: Use, kinds: set[str]) -> bool:
    """Return whether a variable is declared with an initial value or a type that names one of these types."""
    document, function = value.document, places.enclosing_callable(value.document, value.site.offset)
    name, named = re.escape(value.site.word), "|".join(map(re.escape, kinds))
    declaring = re.compile(
        rf"\b{name}\b(?: \w+)? :?= [^()\n]*\b(?:{named})\{{|\b{name}:? [*&\[\]]*(?:{named})\b(?![.\[])"
        rf"|\b{name} = (?:new [\w\\]*?\b)?(?:{named})[(;]|\b(?:{named})\?? \$?{name}\b"
    )
    return bool(declaring.search(document.text, function.start if function else 0, value.site.offset))

"""The declarations whose parameters change together: overrides, overloads, stubs and prototypes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from truename import syntax
from truename.analysis.symbols.places import Place
from truename.errors import InputError
from truename.languages.semantics.parameters import Parameter, ParameterList, Span
from truename.languages.semantics.scopes import Scopes
from truename.languages.semantics.signatures import Signatures
from truename.refactor.code import Code
from truename.refactor.list_layout import Entry, Rewrite, relaid
from truename.refactor.signature import doc_entries
from truename.refactor.signature.change import Change, Request, followed, requested
from truename.syntax import CODE_ROLES, Declaration, Site


@dataclass
class Member:
    """One declaration of the function. All its offsets but those of `place` are offsets into `code`."""

    place: Place
    code: Code
    declaration: Declaration
    listing: ParameterList
    change: Change

    @property
    def facet(self) -> Signatures:
        return Signatures.of(self.code.document.kind)

    @property
    def where(self) -> str:
        return f"{self.place.path}:{self.place.document.line_of(self.place.offset)}"

    @property
    def variadics(self) -> list[Parameter]:
        return [one for one in self.change.old if one.is_variadic]

    def encloses(self, path: str, offset: int) -> bool:
        """Return whether an offset of a file's code lies in this declaration, after its parameters."""
        return path == self.place.path and self.listing.span[1] <= offset < self.declaration.end

    def uses(self, name: str, dropped: Sequence[Span] = ()) -> list[Site]:
        """Return where the declaration uses a plain name, apart from the spans that are dropped."""
        document, listing = self.code.document, self.listing
        gone = [listing.items[one.index] for one in self.change.removed if one.index is not None]
        return [
            site
            for site in syntax.sites(document, name)
            if listing.span[0] <= site.offset < self.declaration.end
            and site.role in CODE_ROLES - {"keyword"}
            and not site.receiver
            and not any(start <= site.offset < end for start, end in (*gone, *dropped))
        ]

    def reads(self, parameter: Parameter, dropped: Sequence[Span]) -> Iterator[Site]:
        """Yield the uses of a parameter that are left, without those of a local that hides it."""
        document, scopes = self.code.document, Scopes.of(self.code.document.kind)
        for name in parameter.variables:
            inner = (site for site in self.uses(name, dropped) if site.role == "binding" and not site.write)
            hidden = {site.offset for site in inner}
            hidden |= {use.offset for at in set(hidden) for use in scopes.references(document, [name], at)}
            yield from (site for site in self.uses(name, dropped) if site.offset not in hidden)

    def rewrites(self, *, first: bool) -> tuple[list[Rewrite], bool]:
        """Return the rewrites of its parameters and its doc comment, and whether that lists parameters."""
        document, listing, facet = self.code.document, self.listing, self.facet
        new = [one for one in listing.parameters if one.kind == "receiver"]
        for parameter, origin in self.change.new:
            is_new = origin is None
            new.append(facet.adapted(parameter, document, listing, first=first) if is_new else parameter)
        entries = [
            Entry(item.index, [listing.items[item.index or 0] if item.text is None else item.text])
            for item in facet.items(document, listing, new)
        ]
        found = []
        if self.change.added or [slot.old for slot in self.change.new] != list(range(len(self.change.old))):
            found.append(relaid(document, listing, entries))
        if self.declaration.docs is None:
            return found, False
        in_docs, has_entries = doc_entries.rewrites(document, self.declaration.docs, self.change)
        return [*found, *in_docs], has_entries


def main_member(own: Sequence[Place], request: Request) -> Member:
    """Return the declaration that a request speaks of, with its change. Raises `InputError`."""
    # A static field may share the name of a method, and list no parameters.
    read = [_read(place) for place in list(filter(is_readable, own)) or own]
    asked = {*request.remove, *request.names, *(entry.partition("=")[0].strip() for entry in request.values)}

    def fitness(member: Member) -> tuple[int, bool, int]:
        names = {one.name for one in member.change.old}
        return len(asked & names), member.listing.has_body and not member.place.is_prototype, len(names)

    main = max(read, key=fitness)
    old = main.change.old
    for other in read:
        # Only one of a prototype and its definition states the defaults.
        if len(other.change.old) == len(old) and main.place.symbols.overloads:
            old = tuple(
                replace(one, default=twin.default, optional=True) if twin.default else one
                for one, twin in zip(old, other.change.old, strict=True)
            )
    main.change = requested(main.code.document.kind, main.place.qualified, old, request)
    return main


def following(main: Member, place: Place) -> Member:
    """Return another declaration of the function, with the change that keeps it in step with the main one."""
    member = _read(place)
    own = member.change.old
    if (
        place.symbols.overloads
        and len(own) == len(main.change.old)
        and place.qualified == main.place.qualified
    ):
        own = tuple(
            replace(one, default=twin.default, optional=twin.optional)
            for one, twin in zip(own, main.change.old, strict=True)
        )
    body = member.listing.span[1]
    reads = any(use.offset >= body for one in member.variadics for use in member.reads(one, ()))
    change = followed(member.facet, main.change, own, has_body=member.listing.has_body, reads_further=reads)
    if isinstance(change, str):
        message = f"{place.qualified} ({member.where}) cannot follow this change: {change}."
        raise InputError("refused", f"{message} Give it the parameters of {main.place.qualified} first.")
    member.change = change
    return member


def has_same_arity(main: Member, place: Place) -> bool:
    """Return whether a declaration lists as many parameters as the main one."""
    return is_readable(place) and len(_read(place).change.old) == len(main.change.old)


def is_readable(place: Place) -> bool:
    """Return whether a declaration has a list of parameters that can be read."""
    return _listing(place, Code(place.document)) is not None


def _listing(place: Place, code: Code) -> tuple[Declaration, ParameterList] | None:
    declaration = syntax.declaration_at(code.document, code.offset(place.offset))
    found = Signatures.of(code.document.kind).parameters(code.document, declaration) if declaration else None
    return (declaration, found) if declaration and found else None


def _read(place: Place) -> Member:
    code = Code(place.document)
    found = _listing(place, code)
    if found is None:
        where = f"{place.path}:{place.document.line_of(place.offset)}"
        message = f"The parameters of {place.qualified} at {where} cannot be read."
        raise InputError("refused", f"{message} Give a function that lists them, and has no syntax error.")
    old = tuple(one for one in found[1].parameters if one.kind != "receiver")
    return Member(place, code, *found, Change(old, ()))

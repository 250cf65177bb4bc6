"""Whether the arguments at a call could be given to a function, and whether a method hands its call on."""

from __future__ import annotations

from truename.analysis.symbols.places import Place, sites
from truename.languages.semantics.parameters import ArgumentList, ParameterList
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.uses import Uses
from truename.syntax import Site
from truename.text.cache import CacheKey
from truename.text.document import Document

_ARGUMENTS = CacheKey[tuple[ArgumentList | None]]()
_PARAMETERS = CacheKey[tuple[ParameterList | None]]()


def misfits(document: Document, site: Site, function: Place) -> bool:
    """Return whether a site is a call whose arguments do not match a function's parameters. Blocks."""
    declared, owner = function.declaration, function.document
    if site.role != "call" or declared is None or declared.kind not in ("function", "method"):
        return False
    (listed,) = owner.cache.compute(
        _PARAMETERS, lambda: (Signatures.of(owner.kind).parameters(owner, declared),), declared.offset
    )
    (given,) = document.cache.compute(
        _ARGUMENTS, lambda: (Signatures.of(document.kind).arguments(document, site),), site.offset
    )
    if listed is None or given is None or any(one.spread for one in given.arguments):
        return False
    parameters = [one for one in listed.parameters if one.kind != "receiver"]
    kinds, keywords = {one.kind for one in parameters}, {one.keyword for one in given.arguments} - {""}
    positional = len([one for one in given.arguments if not one.keyword])
    places = [one for one in parameters if one.has_position]
    too_many = positional > len(places) and "rest" not in kinds
    too_few = any(not one.optional and one.name not in keywords for one in places[positional:])
    unknown = "keywords" not in kinds and not keywords <= {one.name for one in parameters}
    return too_many or too_few or unknown


def would_fail(document: Document, site: Site, method: Place) -> bool:
    """Return whether a call on an instance would surely fail if it reached a method. Blocks."""
    kind, declared = method.document.kind, method.declaration
    if declared is None or Signatures.of(kind).ignores_extra_arguments:
        return False
    # An overload or a decorator may take other arguments than this head does.
    if method.is_prototype or Uses.of(kind).marks(declared):
        return False
    # A class, as in `Cart.total(cart)`, takes the instance as an argument.
    return not site.receiver.rpartition(".")[2][:1].isupper() and misfits(document, site, method)


def hands_on(method: Place) -> bool:
    """Return whether a method uses a member of its own name on another object, as a wrapper does. Blocks."""
    end, symbols = method.declaration.end if method.declaration else 0, method.symbols
    inside = (one.receiver for one in sites(method.document, method.name) if method.offset < one.offset < end)
    return any(one and one not in symbols.self_names and not symbols.is_super(one) for one in inside)

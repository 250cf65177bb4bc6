"""The sites that may call a function, and the argument that one of them gives to a parameter."""

from __future__ import annotations

from itertools import islice

from truename.analysis.inference.members import Members
from truename.analysis.inference.objects import Object
from truename.analysis.symbols import places
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Choice, Derived, Inference, Value
from truename.languages.semantics.parameters import Parameter, ParameterList
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.uses import Uses
from truename.syntax import Site
from truename.syntax.textual import has_word
from truename.text.document import Document
from truename.workspace.call import Call

# A function that has this many uses is not followed to all of them.
MOST_USES = 24
_MOST_READ = 100


def uses_of(call: Call, callee: Place, parameter: str, most: int) -> list[tuple[Document, Site]]:
    """Return sites that may call a function or a class, or give it another name. Blocks.

    Those that seem only to hand on a variable named like the parameter come last, as they say least.
    """

    def hands_on(use: tuple[Document, Site]) -> bool:
        line = use[0].text[use[1].offset : use[0].line_span(use[0].line_of(use[1].offset))[1]]
        return has_word(line, parameter)

    paths = sorted(call.snapshot.containing(callee.name), key=lambda path: path != callee.path)
    documents = (call.document(p) for p in paths if call.kind(p).family == callee.document.kind.family)
    sites = ((document, site) for document in documents for site in places.sites(document, callee.name))
    using = ((d, s) for d, s in sites if s.role in ("call", "use") or s.alias or s.form == "name")
    return sorted(islice(using, _MOST_READ), key=hands_on)[:most]


async def has_unseen_callers(members: Members, lineage: Lineage, function: Place) -> bool:
    """Return whether a function can be called by code that does not spell its name. Raises `ServerError`."""
    declared, owner, document = function.declaration, await members.class_of(function), function.document
    assert declared
    if declared.implicit or Uses.of(document.kind).marks(declared):
        return True
    if owner is None or owner.kind == "function":
        return any(
            not one.groupdict().get("holder") for one in Uses.of(document.kind).computed_lookups(document)
        )
    if function.kind == "constructor":
        makes_itself = any(text in document.text for text in Inference.of(document.kind).own_constructions)
        return makes_itself or bool((await lineage.subtypes(owner)).found)
    if any(map(_looks_up_its_own_members, (owner, *await lineage.ancestors(owner)))):
        return True
    above = await members.look_up(Object("bases", owner, exact=True), function.name)
    return bool(above.declarations) or not above.whole


def _looks_up_its_own_members(kind: Place) -> bool:
    """Return whether a class calls its own methods by computed names, as a visitor does."""
    declared, document = kind.declaration, kind.document
    return declared is not None and any(
        declared.start <= one.start() < declared.end
        and one.groupdict().get("holder") in kind.symbols.self_names
        and not one[0].startswith(("set", "has"))
        for one in Uses.of(document.kind).computed_lookups(document)
    )


def argument_for(
    document: Document, site: Site, function: Place, listed: ParameterList, parameter: Parameter
) -> Value:
    """Return what a use of a function gives to one of its parameters."""
    assert function.declaration
    called = Signatures.of(document.kind).arguments(document, site) if site.role == "call" else None
    if called is None:
        # A class is also named to reach its members, which does not call it.
        is_qualifier = function.kind == "constructor" and document.text.startswith(
            ".", site.offset + len(site.word)
        )
        return Choice() if is_qualifier else "unknown"
    given = called.arguments[called.skipped :]
    # In `Cart.total(cart)` the receiver takes a position.
    qualifier = site.receiver.rpartition(".")[2]
    unbound = function.kind == "method" and qualifier[:1].isupper() and not function.declaration.decorators
    if any(each.spread for each in given) or (unbound and not qualifier.endswith(")")):
        return "unknown"
    positions = [each.name for each in listed.parameters if each.has_position]
    in_order = [each for each in given if not each.keyword]
    if parameter.kind == "rest":
        values = (
            Inference.of(document.kind).value_of(document, each.value) for each in in_order[len(positions) :]
        )
        return Derived("collection", Choice(tuple(values)))
    named = dict(zip(positions, in_order, strict=False))
    named |= {each.keyword: each for each in given if each.keyword}
    if parameter.name not in named:
        return Choice()
    return Inference.of(document.kind).value_of(document, named[parameter.name].value)

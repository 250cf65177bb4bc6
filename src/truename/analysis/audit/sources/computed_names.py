"""The places at which a program may put a symbol's name together or choose it, and then look it up."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.minified import is_minified_at
from truename.analysis.symbols import module_uses, places
from truename.analysis.symbols.overrides import Relatives
from truename.analysis.symbols.places import Place
from truename.languages.semantics.moves import Moves
from truename.languages.semantics.uses import Uses
from truename.syntax import Site, spelling, textual
from truename.text.document import Document

# How far from its prefix or suffix the rest of a template may stand.
_REACH = 200
_CALLED_AT_ONCE = re.compile(r"(?:[^()]|\([^()]*\))*[)\]]\(")


class _Lookup(NamedTuple):
    hit: Hit
    # What the names are taken from, as written. Empty for the scope in which the lookup stands.
    holders: list[str]


async def composed(found: Findings) -> list[Hit]:
    """Return the places that may put the name together from parts."""
    hits = await _hits(found, _composed)
    if Uses.of(found.main.document.kind).global_lookup:
        hits += await asyncio.to_thread(list, _composed_globally(found))
    return hits


async def chosen(found: Findings) -> list[Hit]:
    """Return the places that may look the symbol up by any name. It needs the verdicts on the other sites."""
    hits = await _hits(found, _chosen) if found.main.is_member or _is_unused(found) else []
    return hits or await _called_through_its_module(found)


async def _called_through_its_module(found: Findings) -> list[Hit]:
    """Return the calls of any function of our module by its name, as in `commands[name]()`. For an edit."""
    call, main = found.call, found.main
    uses = Uses.of(main.document.kind)
    is_open = main.declaration and uses.modules_are_values and uses.is_public(main.document, main.declaration)
    if not (
        is_open and main.kind == "function" and found.mode == "full" and call.snapshot.is_project(main.path)
    ):
        return []
    holders = (await module_uses.of(call, main.path)).holders

    def search() -> Iterator[Hit]:
        for path, holder in (*holders, (main.path, "")):
            document = call.document(path)
            for lookup in uses.computed_lookups(document):
                line = document.line_text(document.line_of(lookup.start()))
                is_own_scope = uses.own_scope and uses.own_scope.search(line)
                is_ours = lookup.groupdict().get("holder") == holder if holder else is_own_scope
                if (
                    is_ours
                    and _may_choose(main, document, lookup, unused=True)
                    and is_called(document, lookup)
                ):
                    yield Hit(document, Site("", lookup.start(), "string"), reason="computed")

    return await asyncio.to_thread(list, search())


def _is_unused(found: Findings) -> bool:
    declares = (hit.site.role == "declaration" for hit in found.verdicts.values() if not hit.reason)
    return found.main.kind in ("function", "method", "class") and all(declares)


async def _hits(found: Findings, search: Callable[[Findings, Uses], Iterator[_Lookup]]) -> list[Hit]:
    main = found.main
    uses = Uses.of(main.document.kind)
    if not (main.declaration and uses.computed_lookup) or text_sites.is_local(main):
        return []
    reachable = (
        uses.is_reflected(main.document, main.declaration) if main.is_member else uses.modules_are_values
    )
    if not reachable or main.declaration.implicit or main.kind == "constructor":
        return []
    lookups = await asyncio.to_thread(lambda: [*search(found, uses)])
    return [lookup.hit for lookup in lookups if await _may_hold_ours(found, lookup)]


def _composed(found: Findings, uses: Uses) -> Iterator[_Lookup]:
    """Yield strings such as `"visit_" + kind`, in functions that look names up."""
    call, main = found.call, found.main
    affixes = _affix_words(main.name)
    # The files that look names up are the same for every symbol, and are few.
    looking = (
        {path for word in uses.lookup_words for path in call.snapshot.containing(word)} if affixes else set()
    )
    paths = call.snapshot.containing_any(affixes, looking if uses.lookup_words else None)
    for document in (
        call.document(p) for p in sorted(paths) if call.kind(p).family == main.document.kind.family
    ):
        for site in _pieces(document, main.name):
            holders = [
                one.groupdict().get("holder") or "" for one in _near(uses.computed_lookup, document, site)
            ]
            if holders and (not is_minified_at(document, site.offset) or document.path == main.path):
                yield _Lookup(Hit(document, site, reason="string"), holders)


def _composed_globally(found: Findings) -> Iterator[Hit]:
    """Yield the pieces of a top-level name, and its package's name, in code that loads any symbol by name."""
    call, main = found.call, found.main
    uses = Uses.of(main.document.kind)
    is_top_level = main.declaration and not main.is_member and uses.is_public(main.document, main.declaration)
    if not (uses.global_lookup and is_top_level and call.snapshot.is_project(main.path)):
        return
    package = syntax.package(main.document).split(".")
    # A string that ends in the package, or in a placeholder after it.
    left_open = re.compile(
        r"""["']\\*""" + r"[.\\]+".join(package) + r"""[.\\]+(?:%s|\$?\{[^{}]*\}|\$\w+)?["']"""
    )
    words = [*_affix_words(main.name), *filter(None, package[-1:])]
    paths = {path for word in words for path in text_sites.files_of_family(call, main, word)}
    if uses.global_lookup_words:
        paths &= {path for word in uses.global_lookup_words for path in call.snapshot.containing(word)}
    for document in map(call.document, sorted(paths)):
        if uses.global_lookup.search(document.text):
            whole = left_open.finditer(document.text) if package[0] and main.kind == "class" else ()
            sites = (*_pieces(document, main.name), *(Site("", one.start(), "string") for one in whole))
            near = (site for site in sites if _near(uses.global_lookup, document, site))
            yield from (Hit(document, site, reason="string" if site.word else "computed") for site in near)


def _affix_words(name: str) -> list[str]:
    """Return the words in which a name's prefixes and suffixes stand. `%s` joins a suffix's word."""
    affixes = spelling.affixes(name)
    return [*affixes, *(f"s{affix}" for affix in affixes if name.endswith(affix))]


def _pieces(document: Document, name: str) -> Iterator[Site]:
    """Yield the strings of a file that give a name once a word is put in them, or beside them."""
    offsets = (at for affix in _affix_words(name) for at in textual.whole_words(document.text, affix))
    near = (Uses.of(document.kind).templates(document, max(0, at - _REACH), at + _REACH) for at in offsets)
    for template in dict.fromkeys(chain.from_iterable(near)):
        if template.hole(name) and Moves.of(document.kind).context(document, template.offset) != "comment":
            yield Site(template.prefix or template.suffix, template.offset, "string")


def _chosen(found: Findings, uses: Uses) -> Iterator[_Lookup]:
    """Yield the lookups of any name at all in our class or module.

    They count for a function that nothing else is seen to use, and for a member if the name is from outside.
    """
    call, main = found.call, found.main
    assert main.declaration and uses.computed_lookup
    unused = _is_unused(found)
    if not uses.is_public(main.document, main.declaration):
        return
    holder = main.declaration.scope[-1] if main.declaration.scope else main.module_name
    near = {main.path, *(base.path for base in found.ancestors)}
    near.update(text_sites.files_of_family(call, main, holder) if unused else ())
    for document in (call.document(path) for path in sorted(near) if call.snapshot.is_project(path)):
        for lookup in uses.computed_lookups(document):
            taken_from = lookup.groupdict().get("holder") or ""
            resembles = not {*spelling.parts(holder)}.isdisjoint(spelling.parts(taken_from))
            # With no holder, the names are those of the lookup's own scope.
            is_in_scope = not taken_from and (
                main.is_member
                or document.path == main.path
                or not uses.has_dotted_modules
                or _imports_all(document)
            )
            ours = taken_from in main.symbols.self_names or (unused and (resembles or is_in_scope))
            if (
                ours
                and not lookup[0].startswith("set")
                and _may_choose(main, document, lookup, unused=unused)
                and Moves.of(document.kind).context(document, lookup.start()) != "comment"
            ):
                site = Site("", lookup.start(), "string")
                yield _Lookup(Hit(document, site, reason="computed"), [taken_from])


def _imports_all(document: Document) -> bool:
    """Return whether a file may have the names of another module without spelling them."""
    is_evaluating = bool(places.sites(document, "eval") or places.sites(document, "exec"))
    return is_evaluating or any(("*", "*") in one.names for one in syntax.imports(document))


def _may_choose(main: Place, document: Document, lookup: re.Match[str], *, unused: bool) -> bool:
    """Return whether a lookup may be given the symbol's whole name."""
    function, span = (
        places.enclosing_callable(document, lookup.start()),
        places.span_around(document, lookup.start()),
    )
    uses = Uses.of(document.kind)
    if unused or function is None:
        is_open = unused and not uses.takes_spelled_names(document, lookup, span[0])
    else:
        # A method that is looked up gets called, and a value does not.
        fits = is_called(document, lookup) == (main.kind == "method")
        is_open = fits and uses.takes_any_name(document, lookup, function)
    return is_open and not any(uses.templates(document, *span))


def is_called(document: Document, lookup: re.Match[str]) -> bool:
    """Return whether what a lookup gives is called, at once or through a variable."""
    text, (start, end) = document.text, places.span_around(document, lookup.start())
    given = textual.assigned_to(text, lookup.start())
    is_called_at_once = re.search(r"\]\s*(?:\?\.)?\(\Z", lookup[0]) or _CALLED_AT_ONCE.match(
        text, lookup.end()
    )
    return bool(is_called_at_once or (given and f"{given}(" in text[start:end]))


def _near(lookup: re.Pattern[str] | None, document: Document, site: Site) -> list[re.Match[str]]:
    """Return the lookups in the function around a site, or in the whole file if it is in no function."""
    function = places.enclosing_callable(document, site.offset)
    span = (function.start, function.end) if function else (0, len(document.text))
    return list(lookup.finditer(document.text, *span)) if lookup else []


async def _may_hold_ours(found: Findings, lookup: _Lookup) -> bool:
    main, document = found.main, lookup.hit.document
    on_itself = [holder in main.symbols.self_names for holder in lookup.holders]
    if not main.is_member:
        if all(on_itself) or not found.call.snapshot.is_project(main.path):
            return False
        if document.path == main.path or _near(
            Uses.of(document.kind).computed_import, document, lookup.hit.site
        ):
            return True
        module = await module_uses.of(found.call, main.path, quick=found.mode == "quick")
        return module.named or module.handed_on or not module.importers
    loads = Uses.of(document.kind).computed_import
    # A holder that is one call of a loader is a module. Whatever is taken from that may have members.
    if loads and all(re.fullmatch(rf"[\w.]*(?:{loads.pattern})[^()]*\)?", one) for one in lookup.holders):
        return False
    if not all(on_itself):
        return (
            any(lookup.holders)
            or Uses.of(document.kind).keys_are_members
            or not Uses.of(document.kind).modules_are_values
        )
    method = places.enclosing_callable(document, lookup.hit.site.offset)
    while method and method.local and method.kind == "function":
        method = method.parent
    if (
        method
        and method.kind != "function"
        and found.can_ask
        and not found.call.pool.lacks(found.call, main.path)
    ):
        with found.surviving():
            relatives = Relatives(found.call, found.lineage, [main])
            return await relatives.shares_instances_with(Place.of(document, method))
    return True

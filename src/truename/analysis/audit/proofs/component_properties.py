"""The sites that cannot reach a component's property, as only the attributes of its tags set that."""

from __future__ import annotations

import asyncio
from typing import NamedTuple

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.symbols import places
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.text.cache import CacheKey
from truename.text.document import Document


class _Reach(NamedTuple):
    # The files from which a value can get into the property. Empty if any file may be one.
    files: frozenset[str] = frozenset()
    # The component's name, if code renders it by plain tags and in no other way.
    only_tagged: str = ""


_REACH = CacheKey[_Reach]()


async def beyond_its_tags(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return those of some sites that are out of reach. A call may still be of the value that is passed."""
    return await asyncio.to_thread(
        lambda: [hit for hit in hits if hit.site.role != "call" and is_out_of_reach(found, hit.document)]
    )


def is_out_of_reach(found: Findings, document: Document) -> bool:
    """Return whether a file of code neither declares the component nor uses it but by a plain tag. Blocks."""
    reaching, only_tagged = found.cache.compute(_REACH, lambda: _reach(found))
    if not reaching or document.path in reaching:
        return False
    if document.kind.family == found.main.document.kind.family:
        return True
    # Another language can give properties to a component that something loads as a page or an island.
    return bool(document.kind.family and only_tagged) and only_tagged not in document.text


def _reach(found: Findings) -> _Reach:
    """Return from where the property can be set, by the ways in which its component is used."""
    component = _component(found)
    if component is None:
        return _Reach()
    uses = _naming(found, component.name)
    others = [use for use in uses if not Uses.of(use.document.kind).is_plain_tag(*use)]
    # What is spread into a tag may come from anywhere, and under an alias no tag is seen.
    if any(use.site.role == "call" or use.site.alias for use in others):
        return _Reach()
    holding = [use for use in others if use.site.role != "import"]
    reaching = {use.document for use in holding}
    if any(_imports_values(one, component.name) for one in reaching - {found.main.document}):
        return _Reach()
    is_closed = len(others) < len(uses) and all(Uses.of(d.kind).only_exports(d, site) for d, site in holding)
    return _Reach(frozenset(document.path for document in reaching), component.name if is_closed else "")


def _imports_values(document: Document, component: str) -> bool:
    """Return whether a file takes more than components from the project, which it may give to ours."""
    own = (
        one
        for one in syntax.imports(document)
        if one.module.startswith((".", "@/", "~")) and not one.deferred
    )
    return any(
        not local[0].isupper() or local.isupper()
        for one in own
        for _, local in one.names
        if local != component
    )


def _component(found: Findings) -> Declaration | None:
    """Return the one declaration that names a field's type, if it takes the field from its properties."""
    main = found.main
    owner = main.declaration and main.declaration.parent
    if not (owner and main.kind == "field" and main.symbols.checks_shapes):
        return None
    named = (use for use in _naming(found, owner.name) if use.site.role != "declaration")
    users = {(use.document.path, _outermost(use)) for use in named}
    path, user = users.pop() if len(users) == 1 else ("", None)
    is_taken = (
        user
        and path == main.path
        and Uses.of(main.document.kind).takes_property(main.document, user, main.name)
    )
    return user if is_taken else None


def _naming(found: Findings, name: str) -> list[Use]:
    """Return the identifiers of a name, but for those in other files that declare it themselves."""
    call, main = found.call, found.main
    uses = text_sites.code_sites(call, text_sites.files_of_family(call, main, name), name)
    apart = {use.document.path for use in uses if use.site.role == "declaration"} - {main.path}
    return [use for use in uses if use.document.path not in apart]


def _outermost(use: Use) -> Declaration | None:
    around = places.enclosing(use.document, use.site.offset)
    while around and around.parent:
        around = around.parent
    return around

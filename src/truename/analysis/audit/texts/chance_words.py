"""The strings that spell a member's one-word name by chance, as `"install"` does in a command line.

A string reaches a member only through reflection. If none of the project's can be given one of our objects,
and no library gets one either, such a string is a mention.
"""

from __future__ import annotations

import asyncio
import re
from itertools import compress

from truename.analysis import imports
from truename.analysis.audit import exposure
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import takers
from truename.analysis.audit.texts import lookups
from truename.analysis.audit.usage import Hit, Use, mention
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import TYPE_KINDS, arguments, spelling
from truename.text.document import Document

# In a project with more lookups than this, one of them is all but sure to take any object.
_MOST_LOOKUPS = 40
# What precedes the value of a keyword or of a key.
_LABEL = re.compile(r"""(?:\w=|["']: ?)["']\Z""")
_DOTTED_NAME = re.compile(r"(?:\w+\.)*(\w+)")


async def settle(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the verdicts on a symbol's strings, with those that nothing can look up made mentions."""
    main = found.main
    # Libraries make a mapping of a record, such as a dataclass, wherever they meet one.
    is_plain = main.kind == "method" or (main.kind == "field" and not main.is_declarative)
    is_one_word = is_plain and main.is_member and len(spelling.parts(main.name)) == 1
    if not (is_one_word and Uses.of(main.document.kind).reflecting_words and found.can_ask):
        return hits
    exposed, containing = await exposure.of(found), found.call.snapshot.containing
    looking = await asyncio.to_thread(lambda: [containing(word) for word in exposed.uses.lookup_words])
    if exposed.is_managed or max(map(len, looking)) > _MOST_LOOKUPS:
        return hits
    loose = await asyncio.to_thread(lambda: {hit.key for hit in hits if _stands_alone(exposed, hit)})
    with found.surviving():
        if loose and (reflecting := await _reflecting_files(found)) is not None:
            dropped = {key for key in loose if key[0] not in reflecting}
            return [mention(hit.document, hit.site) if hit.key in dropped else hit for hit in hits]
    return hits


def _stands_alone(exposed: Exposure, hit: Hit) -> bool:
    """Return whether a whole string is neither an option, nor a setting, nor given with an object."""
    main, document, site = exposed.found.main, hit.document, hit.site
    is_whole = site.form in ("name", "stored", "field", "key") and not (site.receiver or hit.exact)
    if not (hit.reason and is_whole and document.kind.family == main.document.kind.family):
        return False
    if lookups.looks_up(exposed, Use(document, site)):
        return False
    is_a_setting = places.enclosing_callable(document, site.offset) is None
    passed = arguments.passing(document, site.offset)
    follows_an_object = passed is not None and passed.previous is not None
    is_test = Testing.of(document.kind).is_test_code(document.path)
    is_labelled = not is_test and _LABEL.search(document.text, max(0, site.offset - 8), site.offset)
    return not (is_a_setting or follows_an_object or is_labelled)


async def _reflecting_files(found: Findings) -> set[str] | None:
    """Return the files whose own strings may be looked up on our objects, or None if those of any may."""
    reflections = await asyncio.to_thread(_reflections, found)
    family = None if reflections is None else await _unmanaged_family(found)
    if reflections is None or family is None:
        return None
    may_hold = await resolve.each(reflections, lambda lookup: _may_hold(found, family, *lookup))
    documents = {document for document, _ in compress(reflections, may_hold)}
    graph = await imports.graph(found.call)

    def keeps_to_itself(document: Document) -> bool:
        testing = Testing.of(document.kind)
        if testing.is_test_code(document.path):
            is_a_leaf = bool(testing.tests(document, places.declarations(document)))
        else:
            is_a_leaf = not any(link.targets for link in graph.links.get(document.path, ()))
        return is_a_leaf and not graph.importers[document.path] and document.path != found.main.path

    is_confined = await asyncio.to_thread(all, map(keeps_to_itself, documents))
    return {document.path for document in documents} if is_confined else None


async def _unmanaged_family(found: Findings) -> set[Place] | None:
    """Return the classes that have our member and their bases, or None if a library may get one of them."""
    call, lineage, exposed = found.call, found.lineage, await exposure.of(found)
    if not exposed.owners or await lineage.is_widely_extended(exposed.owners[0]):
        return None
    declaring = filter(None, await resolve.each([found.main, *found.judge.relations], lineage.owner))
    kinds = {kind for owner in declaring for kind in (owner, *await lineage.descendants(owner))}
    family = kinds.union(*await resolve.each(kinds, lineage.ancestors))
    plain = exposed.uses.plain_modules
    for kind in family:
        if call.snapshot.is_project(kind.path):
            taker = await anext(takers.of_type(found, kind, ("use", "call"), typed=True), None)
            if taker or (kind.declaration and exposed.uses.marks(kind.declaration)):
                return None
        elif not (plain and plain.search(kind.path)):
            return None
    return family


def _reflections(found: Findings) -> list[tuple[Document, int | None]] | None:
    """Return each reflection, with the offset of its object's name if any. None for too many. Blocks."""
    call, kind = found.call, found.main.document.kind
    uses = Uses.of(kind)
    assert uses.reflection
    conversions = uses.conversions if found.main.kind == "field" else ()
    words = (*uses.lookup_words, *uses.reflecting_words, *uses.spreading_words)
    paths = {path for word in words for path in call.snapshot.containing(word)}
    every: list[tuple[Document, int | None]] = []
    for document in (call.document(path) for path in sorted(paths) if call.kind(path).family == kind.family):
        every += [(document, None)] if uses.reflection.search(document.text) else []
        listing = (one for pattern in conversions for one in pattern.finditer(document.text))
        for lookup in (one for one in (*uses.computed_lookups(document), *listing) if one["holder"]):
            named = _DOTTED_NAME.fullmatch(document.text, *lookup.span("holder"))
            # A holder that is a string is a module's path, which a test patches.
            if named or lookup["holder"][0] not in "\"'":
                every.append((document, named.start(1) if named else None))
        if len(every) > _MOST_LOOKUPS:
            return None
    return every


async def _may_hold(found: Findings, family: set[Place], document: Document, holder: int | None) -> bool:
    """Return False if the server knows a variable to hold modules, or objects of unrelated classes."""
    call, uses = found.call, Uses.of(document.kind)
    if holder is None or not (await call.server(document.path)).offers("type_definition"):
        return True
    method = places.enclosing_callable(document, holder)
    if (
        method
        and method.kind != "function"
        and places.word_at(document, holder) in found.main.symbols.self_names
    ):
        owner = await found.lineage.owner(Place.of(document, method))
        return owner is None or owner in family
    kinds = await resolve.definitions(call, document, holder, "type_definition")
    for kind in (kind for kind in kinds if not kind.is_module):
        declared = kind.declaration
        if declared is None or kind.kind not in TYPE_KINDS or kind in family:
            return True
        is_any = bool(uses.plain_modules and uses.plain_modules.search(kind.path))
        if is_any or any(member.abstract for member in declared.children):
            return True
    return not kinds

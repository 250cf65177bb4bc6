"""The other functions that a call on an unknown object may reach, as they have the same name and arity."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from truename.analysis.audit import text_sites
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import name_lookup
from truename.analysis.symbols.places import Place
from truename.errors import InputError
from truename.languages.semantics.testing import Testing
from truename.refactor.signature import members
from truename.refactor.signature.members import Member
from truename.syntax import Site
from truename.text.paths import folder_of
from truename.workspace.call import Call


def plug_ins(call: Call, main: Member) -> list[tuple[Hit, Member | None]]:
    """Return a function's like in the modules beside its own, each as a site to settle. Blocks."""
    place, found = main.place, list[tuple[Hit, Member | None]]()
    for other in _alike(call, main) if place.kind == "function" and not main.declaration.parent else ():
        is_beside = other.path != place.path and folder_of(other.path) == folder_of(place.path)
        if is_beside and other.declaration and not other.declaration.parent:
            with contextlib.suppress(InputError):
                hit = Hit(other.document, Site(other.name, other.offset, "declaration"), reason="protocol")
                found.append((hit, members.following(main, other)))
    return found


def other_methods(call: Call, family: Sequence[Member], *, only_fakes: bool) -> list[str]:
    """Return the names of the methods that are like a family's and not of it, or those in tests. Blocks."""
    changed = {member.place for member in family}
    alike = _alike(call, family[0]) if family[0].place.kind == "method" else ()
    wanted = (one for one in alike if not only_fakes or Testing.of(one.document.kind).is_test_code(one.path))
    return [other.qualified for other in wanted if other not in changed]


def _alike(call: Call, main: Member) -> list[Place]:
    place = main.place
    paths = text_sites.files_of_family(call, place, place.name) if place.symbols.duck_typed else ()
    declared = name_lookup.declared(call, filter(call.snapshot.is_project, paths), place.name)
    return [one for one in declared if one.kind == place.kind and members.has_same_arity(main, one)]

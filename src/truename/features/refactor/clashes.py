"""Whether the new name means something already. Many compilers allow a second meaning in silence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from truename.errors import ServerError, Unavailable
from truename.features import places, resolve
from truename.features.lineage import Lineage
from truename.features.places import Key, Place
from truename.features.traits import traits_of
from truename.syntax import CALLABLE_KINDS, CODE_ROLES
from truename.text.document import Document
from truename.workspace.call import Call
from truename.workspace.session import Session

# What takes the place of the old name, by path and offset.
Sites = Mapping[str, Mapping[int, str]]


async def find(
    call: Call, declared: Sequence[Place], sites: Sites, texts: Mapping[str, str], old: str, new: str
) -> list[str]:
    """At most one sentence. `declared` are the declarations that get the new name."""
    try:
        found = await _declared_twice(call, declared, new) or await _captured(call, sites, texts, old, new)
    except Unavailable:
        return []
    except ServerError as error:
        call.note(error.code, error.message)
        return []
    return [found] if found else []


async def _declared_twice(call: Call, declared: Sequence[Place], new: str) -> str:
    """In the same scope, or in a type above or below."""
    if not call.snapshot.containing(new):
        return ""
    lineage = Lineage(call)
    for place in declared:
        own = place.declaration
        assert own
        others = places.declarations(place.document)
        rivals = [Place.of(place.document, d) for d in others if d.name == new and d.scope == own.scope]
        rivals = [
            p for p in rivals if p.declaration and (p.declaration.parent is own.parent or not own.local)
        ]
        if place.is_member and (owner := await lineage.owner(place)):
            for kind in (*await lineage.ancestors(owner), *await lineage.descendants(owner)):
                rivals += places.members_of(kind, new)
        for rival in rivals:
            # Where names are overloaded, the compiler says whether two signatures collide.
            if not (traits_of(place.path).overloads and {rival.kind, place.kind} <= CALLABLE_KINDS):
                return f"The name clashes with {rival.qualified} ({_shown(rival.document, rival.offset)})."
    return ""


async def _captured(call: Call, sites: Sites, texts: Mapping[str, str], old: str, new: str) -> str:
    """Ask, with the edit in memory, whether any name would lead to the other symbol."""
    renamed: set[Key] = set()
    for path, changes in sites.items():
        shift = 0
        for offset, text in sorted(changes.items()):
            leads = text.split()[0].rstrip(":") == new
            renamed.add((path, offset + shift + (0 if leads else len(text) - len(new))))
            shift += len(text) - len(old)
    shared = [
        path
        for path in sorted(texts)
        if any(s.role in CODE_ROLES and not s.receiver for s in places.sites(call.document(path), new))
    ]
    sessions: dict[object, tuple[Session, list[str]]] = {}
    for path in shared:
        session = await call.server(path)
        sessions.setdefault(session.key, (session, []))[1].append(path)
    for session, paths in sessions.values():
        async with session.overlay(texts) as trial:
            for path in paths:
                if found := await _crossing(trial, trial.document(path), new, renamed):
                    return found
    return ""


async def _crossing(trial: Session, document: Document, new: str, renamed: set[Key]) -> str:
    path = document.path
    bare = [s for s in places.sites(document, new) if s.role in CODE_ROLES and not s.receiver]
    others = {(path, site.offset) for site in bare if site.role != "import" or not site.alias} - renamed
    for site in bare:
        # In `import { old as new }` the new name was ours all along.
        if site.role == "keyword" or any(s.alias and s.alias[0] == new for s in bare):
            continue
        ours = (path, site.offset) in renamed
        targets = {
            (spot.path, spot.start) for spot in await trial.spots(resolve.DEFINITION, document, site.offset)
        }
        if targets & (others if ours else renamed):
            change = "be hidden by another" if ours else "take the place of another"
            return f"The name clashes at {_shown(document, site.offset)}, where it would {change} {new}."
    return ""


def _shown(document: Document, offset: int) -> str:
    return f"{document.path}:{document.line_of(offset)}"

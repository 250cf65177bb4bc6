"""From a target to the one symbol that the caller meant."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from truename import syntax
from truename.analysis.symbols import name_lookup, places, position_lookup, resolve, server_outline
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.name_lookup import Name
from truename.analysis.symbols.places import Place
from truename.analysis.symbols.subject import Subject, by_name, completed, subjects_at
from truename.errors import InputError, Unavailable
from truename.languages.semantics.symbols import Symbols
from truename.syntax import CALLABLE_KINDS, CODE_ROLES, FIELD_KINDS, TYPE_KINDS, Site
from truename.text.document import Document
from truename.text.paths import is_under
from truename.workspace.call import Call

# How many uses are followed to find a name that the project does not declare.
_USES_FOLLOWED = 60
_FILES_READ = 240
_SNAPS_TRIED = 8


@dataclass(frozen=True, slots=True)
class Target:
    symbol_name: str | None = None
    file_path: str | None = None
    line: int | None = None
    character: int | None = None

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> Target:
        return cls(**{field.name: arguments.get(field.name) for field in fields(cls)})


@dataclass(frozen=True, slots=True)
class Meaning:
    """What a target can mean. With no subject, it is a use that the server cannot resolve."""

    subjects: list[Subject]
    use: tuple[Document, Site] | None = None


async def locate(call: Call, target: Target, *, write: bool = False) -> Subject:
    """Return the one symbol. Raises `InputError` if there are several or none. `write` forbids any guess."""
    meaning = await interpret(call, target, write=write)
    if not meaning.subjects:
        assert meaning.use
        document, site = meaning.use
        line = document.line_of(site.offset)
        alike = [group[0] for group in await by_name(call, Name((), site.word), "")]
        unknown = (
            "nothing declares it, so search for its text."
            if site.write
            else "check that its package is installed, or search for its text."
        )
        raise InputError(
            "not_found",
            f"The server cannot tell what {site.word} means at {document.path}:{line}; "
            + ("give one of its declarations." if alike else unknown),
            [name_lookup.candidate(place, alike) for place in alike],
        )
    if len(meaning.subjects) > 1:
        raise _ambiguous([subject.place for subject in meaning.subjects])
    subject = meaning.subjects[0]
    if overloads := name_lookup.overloads(subject.places):
        if write:
            raise _ambiguous(overloads)
        lines = ", ".join(str(place.document.line_of(place.offset)) for place in overloads)
        call.remark(
            f"{len(overloads)} overloads are merged (lines {lines}); give a line for one.", "overloads"
        )
    return subject


async def interpret(
    call: Call, target: Target, *, write: bool = False, server_first: bool = False
) -> Meaning:
    """Return what a target can mean. `server_first` is for callers that ask the server in any case."""
    name = None if target.symbol_name is None else Name.parse(target.symbol_name)
    if name is None and not (target.file_path and target.line is not None):
        raise InputError("bad_argument", "No symbol is given; give symbol_name, or file_path with line.")
    path = call.resolve(target.file_path) if target.file_path else ""
    if name and not (name.word[0].isalnum() or name.word[0] == "_"):
        name = await asyncio.to_thread(name_lookup.without_sigil, call, name)
    if name and not (target.line and path):
        return await _named(call, name, path)
    document = call.document(path)
    line = target.line or 0
    if server_first and (direct := await _pointed_at(call, document, line, target.character, name)):
        return direct
    await server_outline.outlines(call, [path])
    if name is None:
        choices = await asyncio.to_thread(position_lookup.at_position, document, line, target.character)
    elif near := await asyncio.to_thread(
        position_lookup.named_near, document, name.word, line, target.character
    ):
        choices = near
    else:
        found = await asyncio.to_thread(name_lookup.declared, call, [path], name.word)
        raise InputError(
            "not_found",
            f"{name.word} is not within 2 lines of {path}:{line}; give the name without a line.",
            [name_lookup.candidate(place, found) for place in found],
        )
    if write:
        choices = _for_writing(document, target, choices)
    return await _chosen(call, document, choices, every=write)


async def _pointed_at(
    call: Call, document: Document, line: int, character: int | None, name: Name | None
) -> Meaning | None:
    """Return the meaning of a position if the server leads straight to it, which spares a parse."""
    if not character or not 1 <= line <= document.line_count or Symbols.of(document.kind).overloads:
        return None
    site = position_lookup.word_under(document, line, character)
    if site is None or (name and name.word != site.word) or syntax.is_keyword(document.kind, site.word):
        return None
    try:
        found = await resolve.definitions(call, document, site.offset)
    except Unavailable:
        return None
    if (
        len(found) != 1
        or found[0].name != site.word
        or not found[0].declaration
        or found[0].path == document.path
    ):
        return None
    return Meaning([Subject((await completed(call, found)).places, (document, site))], (document, site))


async def _named(call: Call, name: Name, under: str) -> Meaning:
    if groups := await by_name(call, name, under):
        return Meaning([await completed(call, group) if under else Subject(tuple(group)) for group in groups])
    found = (
        await _inherited(call, name, under)
        or await _inside(call, name, under)
        or await _used(call, name, under)
    )
    if found:
        return found
    # `cart.py::total` gives a file by its name alone, which is that of its module.
    modules = tuple(
        part for n, part in enumerate(name.qualifiers) if not (n and call.kind(f"_.{part}").family)
    )
    if modules != name.qualifiers:
        return await _named(call, Name(modules, name.word), under)
    # A file without a grammar may declare it. If its server has failed, that failure is the answer.
    for path in await asyncio.to_thread(call.snapshot.containing, name.word):
        if is_under(path, under):
            await server_outline.outline(call, call.document(path))
    where = f" in {under}" if under else ""
    near = await asyncio.to_thread(name_lookup.nearest, call, name)
    given = ".".join((*name.qualifiers, name.word))
    way = "the nearest names follow." if near else "check its spelling, or search with workspace_symbols."
    raise InputError("not_found", f"No symbol named {given} was found{where}; {way}", near)


async def _inherited(call: Call, name: Name, under: str) -> Meaning | None:
    """Return the meaning of `Child.member`, where only a base declares the member."""
    if not name.qualifiers:
        return None
    groups = await by_name(call, Name(name.qualifiers[:-1], name.qualifiers[-1]), under)
    lineage, subjects = Lineage(call), {}
    for owner in (group[0] for group in groups if group[0].kind in TYPE_KINDS):
        for base in await lineage.ancestors(owner):
            if members := places.members_of(base, name.word):
                call.remark(f"{owner.qualified} inherits {name.word} from {base.qualified}.")
                subjects[members[0]] = Subject(tuple(members))
                break
    return Meaning(list(subjects.values())) if subjects else None


async def _inside(call: Call, name: Name, under: str) -> Meaning | None:
    """Return the meaning of `function.parameter`, of a function's local variable, or of a literal's key."""
    if not name.qualifiers:
        return None
    subjects = []
    for owner, *_ in await by_name(call, Name(name.qualifiers[:-1], name.qualifiers[-1]), under):
        if owner.declaration and owner.kind in CALLABLE_KINDS:
            sites = await asyncio.to_thread(places.sites, owner.document, name.word)
            inside = (s for s in sites if owner.offset < s.offset < owner.declaration.end)
            bound = [Place.at(owner.document, site.offset) for site in inside if site.role == "binding"]
            subjects += [Subject((place,)) for place in bound[:1]]
        elif owner.declaration and owner.kind in FIELD_KINDS:
            document, end = owner.document, owner.declaration.end
            sites = await asyncio.to_thread(places.sites, document, name.word)
            for key in (s for s in sites if owner.offset < s.offset < end and s.role == "keyword"):
                subjects += await subjects_at(call, document, key)
    return Meaning(subjects) if subjects else None


async def _used(call: Call, name: Name, under: str) -> Meaning | None:
    """Return what a name's uses lead to: a symbol that no outline has, or with a file a local one too."""
    in_file = bool(under) and call.snapshot.exists(under)

    def uses() -> tuple[list[tuple[Document, Site]], bool]:
        """Return one use for each receiver, the likeliest first, and whether those are all."""
        paths = [under] if in_file else [p for p in call.snapshot.containing(name.word) if is_under(p, under)]
        owner = name.qualifiers[-1] if name.qualifiers else ""
        near = set(call.snapshot.containing(owner)) if owner else set()
        found: dict[object, tuple[Document, Site]] = {}
        for path in sorted(paths, key=lambda path: path not in near)[:_FILES_READ]:
            document = call.document(path)
            for site in places.sites(document, name.word):
                if site.role in CODE_ROLES and (in_file or site.role not in ("binding", "keyword")):
                    found.setdefault((path, site.offset if in_file else site.receiver), (document, site))
        likeliest = sorted(found.values(), key=lambda use: not use[1].receiver.endswith(owner))
        return likeliest[:_USES_FOLLOWED], len(paths) <= _FILES_READ and len(found) <= _USES_FOLLOWED

    tried, whole = await asyncio.to_thread(uses)
    subjects: dict[Place, Subject] = {}
    for (_, site), found in zip(
        tried, await resolve.each(tried, lambda use: subjects_at(call, *use)), strict=True
    ):
        written = f".{site.receiver}".endswith("." + ".".join(name.qualifiers))
        for subject in found:
            if (written or name.fit(subject.place)) and (in_file or not _is_local(subject.place)):
                subjects.setdefault(subject.place, subject)
    # Once a qualified name has been found, further uses could only lead to the same symbol.
    if not whole and not (subjects and name.qualifiers):
        message = f"Only {len(tried)} uses of {name.word} were followed to find it; give the position of one."
        call.gap("not_covered", message)
    if subjects:
        declared = [subject for subject in subjects.values() if subject.declaration]
        return Meaning(declared or list(subjects.values()))
    return Meaning([], tried[0]) if tried and not name.qualifiers and under else None


def _is_local(place: Place) -> bool:
    """Return False for a declaration, a module, and a key or a variable that stands in no function."""
    if place.declaration or place.is_module:
        return False
    site = places.site_at(place.document, place.offset)
    is_assigned_or_a_key = site is not None and (site.write or site.role == "keyword")
    return not is_assigned_or_a_key or places.enclosing_callable(place.document, place.offset) is not None


def _for_writing(
    document: Document, target: Target, choices: position_lookup.Choices
) -> position_lookup.Choices:
    """Return the one declaration on the target's line, unless the target names or hits an identifier."""
    line = target.line or 0
    if target.symbol_name is not None or choices.exact:
        return choices
    if target.character and not position_lookup.is_in_head(document, line, target.character, choices):
        where = f"{document.path}:{line}:{target.character}"
        raise InputError(
            "not_found",
            f"There is no name at {where}; give symbol_name, or the column of a name.",
            [name_lookup.candidate(Place(document, site.offset, None)) for site in choices.sites],
        )
    here = [site for site in choices.sites if document.line_of(site.offset) == line]
    declaring = [site for site in here if places.declaration_at(document, site.offset)]
    declaring = declaring or [site for site in here if site.role == "binding"]
    if len(declaring) != 1:
        raise InputError(
            "ambiguous",
            f"{document.path}:{line} does not declare one symbol; give symbol_name or the exact column.",
            [name_lookup.candidate(Place(document, site.offset, None)) for site in here],
        )
    return position_lookup.Choices(declaring, exact=False)


async def _chosen(
    call: Call, document: Document, choices: position_lookup.Choices, *, every: bool
) -> Meaning:
    """Return the meaning of the first identifier that resolves or, with `every`, of all of them."""
    site = choices.sites[0]
    subjects: dict[Place, Subject] = {}
    for tried in choices.sites[:_SNAPS_TRIED]:
        found = await subjects_at(call, document, tried)
        site = tried if found and not subjects else site
        subjects |= {subject.place: subject for subject in found if subject.place not in subjects}
        if subjects and not every:
            break
    if not choices.exact:
        line, column = document.position(site.offset)
        call.remark(f"Snapped to {site.word} at {line}:{column}.", "snapped")
    return Meaning(list(subjects.values()), (document, site))


def _ambiguous(found: Sequence[Place]) -> InputError:
    found = sorted(found, key=lambda place: place.key)
    return InputError(
        "ambiguous",
        f"{len(found)} symbols are named {found[0].name}; give one of these as the name.",
        [name_lookup.candidate(place, found) for place in found],
    )

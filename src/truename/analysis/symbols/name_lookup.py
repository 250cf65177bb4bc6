"""From a name to the declarations that it can mean, by syntax alone. Everything here blocks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from truename import syntax
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.errors import InputError
from truename.languages.semantics.symbols import Symbols
from truename.model import Symbol
from truename.syntax import CALLABLE_KINDS, FIELD_KINDS, TYPE_KINDS
from truename.text.document import Document
from truename.workspace.call import Call

_LONGEST = 1000
_SUGGESTIONS = 5


@dataclass(frozen=True, slots=True)
class Name:
    qualifiers: tuple[str, ...]
    word: str

    @classmethod
    def parse(cls, text: str) -> Name:
        """Any language's separator works as `.` does. The brackets of a call or a receiver are dropped."""
        if len(text) > _LONGEST:
            raise InputError(
                "limit", f"The name is over the limit of {_LONGEST} characters; give a symbol's."
            )
        bare = re.sub(r"^\(\*?([\w.]+)\)", r"\1", text.strip().strip("`"))
        bare = bare if bare.endswith("operator()") else bare.removesuffix("()")
        parts = [part.strip() for part in re.split(r"::|(?<!operator)->|[./\\]", bare) if part.strip()]
        if not parts:
            raise InputError("bad_argument", "The name is empty; give a symbol's, such as Cart.total.")
        return cls(tuple(parts[:-1]), parts[-1])

    def fit(self, place: Place) -> int:
        """Return 2 if the qualifiers end the place's full name, 1 if they skip modules, and else 0."""
        scope = place.declaration.scope if place.declaration else ()
        qualifiers = tuple(part for part in self.qualifiers if part not in place.symbols.root_names)
        shared = min(len(scope), len(qualifiers))
        if shared and qualifiers[-shared:] != scope[-shared:]:
            return 0
        rest = qualifiers[: len(qualifiers) - shared]
        if not rest:
            return 2
        modules = [part.replace("-", "_") for part in place.symbols.module_parts(place.path)]
        rest = tuple(part.replace("-", "_") for part in rest)
        package = syntax.package(place.document).split(".")
        if any(tuple(parts[-len(rest) :]) == rest for parts in (modules, package)):
            return 2
        remaining = iter(modules)
        return int(all(part in remaining for part in rest))


def without_sigil(call: Call, name: Name) -> Name:
    """Return a name as its language's outline has it: `items` for `$items`, if the sign is no part of it."""
    sign, bare = name.word[0], name.word[1:]
    signed = (
        [Symbols.of(call.kind(path)).sigil == sign for path in call.snapshot.containing(name.word)]
        if bare
        else []
    )
    return Name(name.qualifiers, bare) if signed and all(signed) else name


def declared(call: Call, paths: Iterable[str], word: str) -> list[Place]:
    """Return every declaration of a word in these files."""
    found = []
    for path in paths:
        document = call.document(path)
        found += [Place.of(document, d) for d in places.declarations(document) if d.name == word]
    return [place for place in found if place.kind != "impl"]


def declared_for(call: Call, user: Document, word: str) -> list[Place]:
    """Return every declaration of a word in the files whose symbols a file's code can name.

    Compiled languages may share types, as Java and Kotlin do.
    """

    def is_within_reach(path: str) -> bool:
        kinds = call.kind(path), user.kind
        return kinds[0].family == kinds[1].family or not any(Symbols.of(kind).duck_typed for kind in kinds)

    return declared(call, filter(is_within_reach, call.snapshot.containing(word)), word)


def files_for(call: Call, name: Name) -> list[str]:
    """Return the files that hold a name's word, and its owner's unless that is a module."""
    paths = call.snapshot.containing(name.word)
    if not name.qualifiers:
        return paths
    owner = name.qualifiers[-1]
    holding = set(call.snapshot.containing(owner))
    module = owner.replace("-", "_")
    return [
        path
        for path in paths
        if path in holding
        or module in path.replace("-", "_")
        or owner in Symbols.of(call.kind(path)).root_names
    ]


def best(call: Call, name: Name, found: Sequence[Place]) -> list[list[Place]]:
    """Return the symbols that a name means among declarations of its word, each as its declarations."""
    fits = {place: name.fit(place) for place in found}
    kept = [place for place in found if fits[place] and fits[place] == max(fits.values())]
    types = {place.qualified for place in kept if place.kind in TYPE_KINDS}
    for lesser in (
        lambda place: place.kind == "constructor" and place.qualified.rpartition(".")[0] in types,
        lambda place: place.declaration.local and not place.is_member,
        lambda place: (
            place.path in call.snapshot.files and call.snapshot.files[place.path].standing != "project"
        ),
        _is_reexport,
    ):
        kept = [place for place in kept if not lesser(place)] or kept
    return grouped(kept)


def grouped(found: Iterable[Place]) -> list[list[Place]]:
    """Return one group for each symbol, with its prototypes, stubs and overloads. The main one is first."""
    groups: dict[object, list[Place]] = {}
    for place in found:
        is_field = place.symbols.fields_apart and place.kind == "field"
        is_named = place.declaration and place.qualified not in place.symbols.repeatable_names
        key = (place.unit, place.qualified, is_field) if is_named else place.key
        groups.setdefault(key, []).append(place)
    symbols = []
    for group in groups.values():
        bodies = {place.path for place in group if not place.is_prototype}
        # Bodies in several files that belong to no type are file-local functions, or rival builds.
        if len(bodies) > 1 and not group[0].is_member and group[0].symbols.file_local_functions:
            symbols += [[place for place in group if place.path == path] for path in sorted(bodies)]
        else:
            symbols.append(group)
    return [sorted(group, key=lambda place: (place.is_prototype, place.key)) for group in symbols]


def overloads(group: Sequence[Place]) -> list[Place]:
    """Return the different functions among one name's declarations. Empty if there is only one."""
    bodies = [place for place in group if place.kind in CALLABLE_KINDS and not place.is_prototype]
    found = bodies or [
        place for place in group if place.kind in CALLABLE_KINDS and place.path == group[0].path
    ]
    differ = group[0].symbols.overloads and not all(
        one is found[0] or are_twins(one, found[0]) for one in found
    )
    return found if differ else []


def are_twins(one: Place, other: Place) -> bool:
    """Return whether two namesakes are no overloads, so that only the build can choose between them."""

    def head(place: Place) -> str:
        assert place.declaration
        text, start = place.document.text, place.declaration.start
        start = start if text.startswith("template", start) else place.offset
        return "".join(text[start : place.declaration.signature[1]].split())

    def block(place: Place) -> str:
        around = place.declaration and place.declaration.parent
        return place.document.text[slice(*around.signature)] if around else ""

    if all(
        each.declaration and each.symbols.is_conditional(each.document, each.declaration)
        for each in (one, other)
    ):
        return block(one) == block(other)
    is_plain = not any(each.symbols.can_overload(each.document, each.declaration) for each in (one, other))
    return one.symbols.preprocessed and (is_plain or head(one) == head(other))


def candidate(place: Place, rivals: Sequence[Place] = ()) -> Symbol:
    """Return a place's symbol with a target that means it alone: a name if that will do, or a position."""
    others = (p for p in rivals if p != place and p.path == place.path)
    clash = any(f".{other.qualified}".endswith(f".{place.qualified}") for other in others)
    line, column = place.document.position(place.offset)
    by_name = place.declaration and not clash and places.WORD.fullmatch(place.name)
    target = f"{place.path}::{place.qualified}" if by_name else f"{place.path}:{line}:{column}"
    return places.symbol_of(place, target=target)


def nearest(call: Call, name: Name) -> list[Symbol]:
    """Return declarations with a similar name: the same word under another owner, then near words."""
    word = name.word.lower()
    spellings: dict[str, list[str]] = {}
    for known in call.snapshot.vocabulary():
        lower = known.lower()
        alike = abs(len(lower) - len(word)) <= 3 and (lower[0] == word[0] or lower[-1] == word[-1])
        if alike or (len(word) > 3 and word in lower):
            spellings.setdefault(lower, []).append(known)
    found: list[Place] = []
    for near in get_close_matches(word, spellings, 4 * _SUGGESTIONS, 0.7):
        for spelling in sorted(spellings[near]):
            paths = call.snapshot.containing(spelling)
            if len(paths) <= 300 and len(found) < 4 * _SUGGESTIONS:
                found += [group[0] for group in grouped(declared(call, paths, spelling))]
    found.sort(key=lambda place: not name.fit(place))
    return [candidate(place, found) for place in found[:_SUGGESTIONS]]


def _is_reexport(place: Place) -> bool:
    """Return whether a declaration only passes a name on, as `name = module.name` does."""
    if place.kind not in FIELD_KINDS or place.is_member:
        return False
    return any(site.alias == (place.name, place.offset) for site in places.sites(place.document, place.name))


def documents_holding(call: Call, word: str, family: str) -> Iterator[Document]:
    """Yield the source files of a family of languages that hold a word. Blocks."""
    return (call.document(p) for p in call.snapshot.containing(word) if call.kind(p).family == family)

"""Which undecided sites are likeliest to mean a symbol. The order is fixed, so a cap on it is too."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import calls
from truename.analysis.symbols.places import Place
from truename.languages.semantics.testing import Testing
from truename.syntax import spelling
from truename.text.document import Document
from truename.text.paths import folder_of, folders_above, is_under
from truename.workspace.call import Call

_PENALTIES = {
    "protocol": 2,
    "indirect": 3,
    "key": 3,
    "compound": 3,
    "computed": 4,
    "string": 5,
    "other_language": 7,
}
# The arguments of this many of the likeliest calls are compared with the signature, until as many fit as
# an answer's text shows.
_CALLS_READ = 40
_SHOWN = 10
_REPEAT_PENALTY = 5


class Ranking:
    """Its methods block."""

    def __init__(self, call: Call, place: Place) -> None:
        scope = place.declaration.scope if place.declaration else ()
        self._call = call
        self._place = place
        self._owner = scope[-1] if place.is_member and scope else place.module_name
        self._owner_words = _words(self._owner) - spelling.VAGUE_WORDS
        self._module_words = _words(place.module_name) - spelling.VAGUE_WORDS
        owner = place.declaration.parent if place.declaration and place.is_member else None
        self._siblings = {one.name for one in owner.children} if owner else set()
        self._folder = folder_of(place.path)
        self._is_of_a_test = Testing.of(place.document.kind).is_test_code(place.path)
        self._of_files: dict[str, int] = {}
        self._of_receivers: dict[str, int] = {}

    def key(self, hit: Hit) -> tuple[bool, int, str, int]:
        """Return a key that sorts the likelier sites first, by evidence that costs no parse."""
        return hit.harmless, -self._score(hit), *hit.key

    def ranked(self, possible: list[Hit], results: Iterable[Hit], rivals: Iterable[Place]) -> list[Hit]:
        """Return the possible sites, the likeliest first, given the sure ones and the unrelated namesakes."""
        owners = (
            rival.declaration.scope[-1] for rival in rivals if rival.declaration and rival.declaration.scope
        )
        # A sibling's class may be named like the base that it shares with ours.
        others = {_joined(owner) for owner in owners} - {_joined(self._owner), *self._owner_words}
        sure = [hit for hit in results if not hit.declaration] + [hit for hit in possible if hit.reached]
        names = {spelling.last_name(hit.site.receiver) for hit in sure} - {
            "",
            *self._place.symbols.self_names,
        }
        paths = {hit.document.path for hit in sure}
        scores = {}
        for hit in possible:
            alike = spelling.last_name(hit.site.receiver) in names
            is_anothers = _joined(spelling.last_name(hit.site.receiver)) in others
            score = self._score(hit) + 4 * alike - 6 * is_anothers + (hit.document.path in paths)
            scores[hit.key] = (score, hit)

        def order() -> list[Hit]:
            return [
                hit
                for _, hit in sorted(scores.values(), key=lambda one: (one[1].harmless, -one[0], one[1].key))
            ]

        # Uses of one receiver in one file stand or fall together, so the first shows what the others would.
        shown: set[tuple[str, str]] = set()
        for hit in order():
            group = (hit.document.path, spelling.last_name(hit.site.receiver))
            if group[1] and group in shown:
                scores[hit.key] = (scores[hit.key][0] - _REPEAT_PENALTY, hit)
            shown.add(group)
        fitting = 0
        for hit in order()[:_CALLS_READ] if len(scores) > 1 else ():
            if calls.misfits(hit.document, hit.site, self._place):
                scores[hit.key] = (scores[hit.key][0] - 12, hit)
            elif (fitting := fitting + 1) == _SHOWN:
                break
        return order()

    @cached_property
    def _knowing(self) -> set[str]:
        """The files that name the owner, as one that imports it does."""
        return {self._place.path, *(self._call.snapshot.containing(self._owner) if self._owner else ())}

    def _score(self, hit: Hit) -> int:
        place, site, path = self._place, hit.site, hit.document.path
        if path not in self._of_files:
            self._of_files[path] = self._score_file(hit.document)
        if site.receiver not in self._of_receivers:
            self._of_receivers[site.receiver] = self._score_receiver(site.receiver)
        return (
            self._of_files[path]
            + self._of_receivers[site.receiver]
            + 6 * ((site.role == "call") == (place.kind in ("function", "method")))
            - 6 * (site.role == "declaration")
            + 12 * hit.exact
            + 8 * hit.evidence
            - _PENALTIES.get(hit.reason, 0)
        )

    def _score_receiver(self, receiver: str) -> int:
        name = spelling.last_name(receiver)
        weights = (
            (7, _words(name) & self._owner_words),
            (7, _words(name) & self._module_words),
            (4, _joined(name) == _joined(self._owner)),
            # In a chain of calls, one method of a class often leads on to another.
            (7, receiver.endswith(")") and name in self._siblings),
            (2, bool(receiver) == self._place.is_member),
            (-4, self._place.symbols.is_super(receiver)),
        )
        return sum(weight for weight, holds in weights if holds)

    def _score_file(self, document: Document) -> int:
        path, own = document.path, self._place.path
        is_test, is_beside = Testing.of(document.kind).is_test_code(path), folder_of(path) == self._folder
        weights = (
            (2, path in self._knowing),
            (1, is_beside),
            (1, is_under(path, folder_of(self._folder) or self._folder)),
            (2, path == own),
            (-2, is_test),
            # The tests of one folder seldom meet what those of another declare.
            (-8, is_test and self._is_of_a_test and not (is_beside or path in self._knowing)),
        )
        # The folders that lead away from ours, but for the one that holds the tests.
        away = max(0, sum(not is_under(own, folder) for folder in folders_above(path)) - is_test)
        return sum(weight for weight, holds in weights if holds) - 3 * away // 2


def _joined(name: str) -> str:
    """Return a name in a form that is the same for `ModelState` and `model_state`."""
    return name.replace("_", "").lower()


def _words(name: str) -> set[str]:
    """Return the parts of a name, and its short forms: `queryset` and `qs` for `QuerySet`."""
    parts = [part.removesuffix("s") for part in spelling.parts(name)]
    short = ["".join(parts), "".join(part[:1] for part in parts).removesuffix("s")] if len(parts) > 1 else []
    return set(filter(None, (*parts, *short)))

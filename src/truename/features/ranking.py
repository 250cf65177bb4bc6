"""Which undecided sites are likeliest to mean a symbol. The order is fixed, so a cap on it is too."""

from __future__ import annotations

import os
import re

from truename.features.places import Place
from truename.features.traits import stem_of
from truename.syntax import Site
from truename.text.document import Document
from truename.workspace.call import Call

_PENALTIES = {"protocol": 2, "indirect": 3, "string": 5, "other_language": 7}


class Ranking:
    """Blocks when it is made."""

    def __init__(self, call: Call, place: Place) -> None:
        scope = place.declaration.scope if place.declaration else ()
        owner = scope[-1] if place.is_member and scope else stem_of(place.path).rpartition("/")[2]
        self._place = place
        self._owner_words = _words(owner) - {"base", "abstract", "mixin", "impl"}
        self._knowing = set(call.snapshot.containing(owner)) if owner else set()
        self._folders = place.path.split("/")[:-1]

    def score(self, document: Document, site: Site, reason: str = "") -> int:
        place, folders = self._place, document.path.split("/")[:-1]
        near = len(os.path.commonprefix([self._folders, folders])) >= max(len(self._folders) - 1, 1)
        receiver = _words(site.receiver.rpartition(".")[2])
        called = place.kind in ("function", "method")
        return (
            5 * bool(receiver & self._owner_words)
            + 3 * (document.path in self._knowing or document.path == place.path)
            + 2 * (folders == self._folders)
            + near
            + 2 * (bool(site.receiver) == place.is_member)
            + 2 * ((site.role == "call") == called)
            - _PENALTIES.get(reason, 0)
        )

    def key(self, document: Document, site: Site, reason: str = "") -> tuple[int, str, int]:
        return -self.score(document, site, reason), document.path, site.offset


def _words(name: str) -> set[str]:
    """The parts of a name, and the two ways in which it is shortened: `QuerySet` is `queryset` and `qs`."""
    parts = [part.lower().removesuffix("s") for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    short = ["".join(parts), "".join(part[:1] for part in parts).removesuffix("s")] if len(parts) > 1 else []
    return set(filter(None, (*parts, *short)))

"""The members that a method uses on its own object, where an unrelated class runs that method too.

After `run = Job.run` in `Task`, the `self.label()` in that method also means `Task.label`.
"""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference
from truename.text.document import Document

_FEW_FILES = 10


async def review(found: Findings) -> None:
    """Make such a site possible if the borrower's member is ours, and for an edit if it is a namesake."""
    main = found.main
    if not (found.can_ask and main.is_member and Inference.of(main.document.kind).borrowing):
        return
    borrowers = await asyncio.to_thread(_borrowers, found)
    for key, (document, site) in found.uses.items() if borrowers else ():
        is_on_itself = site.receiver in main.symbols.self_names
        method = places.enclosing_callable(document, site.offset) if is_on_itself else None
        members = borrowers.get((*method.scope[-1:], method.name), ()) if method else ()
        hit = found.verdicts.get(key)
        if hit is None and any(map(found.is_tied, members)):
            found.verdicts[key] = Hit(document, site, reason="untyped", evidence=1)
        elif hit and not hit.reason and found.with_overrides and not all(map(found.is_tied, members)):
            found.verdicts[key] = replace(hit, reason="protocol", shared=True)


def _borrowers(found: Findings) -> dict[tuple[str, ...], list[Place]]:
    """Return the members of our name, by the class and the name of each method that their class borrows.

    Only the files that declare such a member are read, and for a question only if they are few. Blocks.
    """
    sites = (use for use in found.uses.values() if use.site.role == "declaration")
    members: dict[Document, list[Place]] = defaultdict(list)
    for document, site in sites:
        members[document].append(Place.at(document, site.offset))
    borrowers: dict[tuple[str, ...], list[Place]] = defaultdict(list)
    for document, declared in members.items() if found.mode == "full" or len(members) <= _FEW_FILES else ():
        for borrower, *method in _borrowings(document):
            own = (one for one in declared if one.declaration and one.declaration.scope[-1:] == (borrower,))
            borrowers[*method] += own
    return borrowers


def _borrowings(document: Document) -> Iterator[tuple[str, str, str]]:
    """Yield the borrowing class, the lending class and the method, for each that a file borrows."""
    pattern = Inference.of(document.kind).borrowing
    for found in pattern.finditer(document.text) if pattern else ():
        around = places.enclosing(document, found.start("method"))
        names = (*around.scope, around.name) if around and around.kind == "class" else around and around.scope
        if borrower := found["borrower"] or (names and names[-1]):
            yield borrower, found["lender"], found["method"]

"""The members that changed lines use on objects with no type, and that no code anywhere has.

A checker accepts any name on such an object, so a mistyped or an invented one gets no error.
"""

from __future__ import annotations

import asyncio
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.overlaid_call import overlaid
from truename.analysis.diagnostics.uses.broken_declarations import Checked
from truename.analysis.diagnostics.uses.use_sites import reported_among
from truename.analysis.diagnostics.versions import Change, changed_spans
from truename.analysis.libraries import Libraries, pattern_for
from truename.analysis.symbols import resolve
from truename.languages.semantics.checks import Checks
from truename.languages.semantics.inference import Inference
from truename.syntax import Site, readings, spelling
from truename.workspace.call import Call

_MOST_NAMES = 50


async def find(call: Call, checked: Checked) -> list[Hit]:
    """Return those uses, in the texts after the change. Raises `ServerError`."""
    uses = await asyncio.to_thread(list, _of_new_names(call, checked))
    if not uses:
        return []
    async with overlaid(call, checked.change.after) as later:
        spots = await resolve.each(
            uses, lambda hit: resolve.spots(later, later.document(hit.document.path), hit.site.offset)
        )
        untyped = [hit for hit, found in zip(uses, spots, strict=True) if not found]
        what = "new names of members were searched for in the dependencies; check a smaller change."
        first = call.capped([*{hit.site.word: hit for hit in untyped}.values()], _MOST_NAMES, what)
        unknown = await asyncio.to_thread(
            lambda: {hit.site.word for hit in first if not _may_be_foreign(later, hit)}
        )
    return [hit for hit in untyped if hit.site.word in unknown]


def _of_new_names(call: Call, checked: Checked) -> Iterator[Hit]:
    """Yield the reads of members that have no error, and whose names the project only reads there. Blocks."""
    change = checked.change
    is_new: dict[str, bool] = {}
    for old, new in change.pairs():
        derived = new and Checks.of(new.kind).derived_member
        if not (new and derived and new.path in checked.inspection.found):
            continue
        spans = changed_spans(old, new)
        sites = (site for span in spans for site in syntax.identifiers(new, *span) if _is_a_read(site))
        fresh = [site for site in sites if not (derived.search(site.word) or (old and site.word in old.text))]
        is_new |= {
            word: _is_only_read(call, change, word) for word in {one.word for one in fresh} - is_new.keys()
        }
        hits = [Hit(new, site, reason="unknown") for site in fresh if is_new[site.word]]
        reported = reported_among(hits, checked.added)
        yield from (hit for hit in hits if hit.key not in reported)


def _is_a_read(site: Site) -> bool:
    return bool(site.receiver) and site.role in ("use", "call") and not site.write


def _is_only_read(call: Call, change: Change, word: str) -> bool:
    """Return whether only changed files have a word, and none declares it, sets it or has it as data."""
    # Most words are in some source file, which spares the search of all the other files.
    if any(path not in change.versions for path in call.snapshot.containing(word)):
        return False
    # An option or a key of a config becomes a member too.
    spellings = {word, "-".join(spelling.parts(word))}
    if any(path not in change.versions for one in spellings for path in call.snapshot.mentioning(one)):
        return False
    documents = [new for _, new in change.versions.values() if new]
    return all(
        _is_a_read(site) for d in documents for one in spellings for site in readings.text_sites(d, one)
    )


def _may_be_foreign(call: Call, hit: Hit) -> bool:
    """Return whether a library has a name, or the file imports one that cannot be searched. Blocks."""
    libraries, word = Libraries(call, hit.document.path), hit.site.word
    if libraries.missing():
        return True
    is_built_in = word in Inference.of(hit.document.kind).builtin_members
    return is_built_in or bool(libraries.spelling(word, pattern_for(word, "NAME"), libraries.installed()))

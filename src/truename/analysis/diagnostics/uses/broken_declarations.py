"""Which uses of a declaration a server judges, found by breaking the declaration in memory."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.collect import Inspection, inspect
from truename.analysis.diagnostics.matching import match
from truename.analysis.diagnostics.problems import Problem, at_least, before_edits
from truename.analysis.diagnostics.uses.use_sites import reported_among
from truename.analysis.diagnostics.versions import Change, Sides
from truename.analysis.symbols.places import Key, Place
from truename.errors import ServerError
from truename.languages.semantics.checks import Checks
from truename.model import Severity
from truename.syntax import CALLABLE_KINDS
from truename.text.splice import Edit, splice
from truename.workspace.call import Call


@dataclass
class Checked:
    """A change, and what the servers have said about the files after it."""

    change: Change
    inspection: Inspection
    added: Sequence[Problem]
    severity: Severity
    # Picks the files to report on.
    within: Callable[[str], bool]

    def is_inactive(self, hit: Hit) -> bool:
        """Return whether a site is in code that its server calls unreachable or inactive."""
        return hit.document.line_of(hit.site.offset) in self.inspection.inactive.get(hit.document.path, ())


async def judged_uses(call: Call, checked: Checked, uses: Mapping[Place, list[Hit]]) -> set[Key]:
    """Return those of these uses on which a server would have reported an error."""
    inspection = checked.inspection
    judged: set[Key] = set()
    faults: dict[Place, list[Edit]] = {}
    for place, hits in uses.items():
        sure = [hit for hit in hits if not hit.reason and hit.document.path in inspection.found]
        checks = Checks.of(place.document.kind)
        declaration = place.declaration if place.kind in CALLABLE_KINDS - {"property", "macro"} else None
        if declaration and checks.declared_type(place.document, declaration):
            declaration = None
        # A compiler that has checked the disk has judged every use in the build.
        compiled = not checked.change.after and (await call.server(place.path)).spec.checker
        if sure and declaration and not compiled and (edits := _breaking(place)):
            faults[place] = edits
        elif not declaration or checks.checks_every_call:
            resolved = (
                hit for hit in sure if not hit.textual and hit.document.path not in inspection.unproved
            )
            judged.update(hit.key for hit in resolved if not checked.is_inactive(hit))
    return judged | await _speaking(call, checked, faults, uses) if faults else judged


def _breaking(place: Place) -> list[Edit]:
    """Return the edits after which no call fits a function, or any of its overloads."""
    document = place.document
    overloads = (one for one in syntax.declarations(document) if one.qualified == place.qualified)
    edits = (Checks.of(document.kind).break_calls(document, one) for one in overloads)
    return syntax.host_edits(document, filter(None, edits))


async def _speaking(
    call: Call, checked: Checked, faults: Mapping[Place, list[Edit]], uses: Mapping[Place, list[Hit]]
) -> set[Key]:
    """Return the uses that get an error once these edits have broken their declarations."""
    edits: dict[str, list[Edit]] = {}
    for place, own in faults.items():
        edits[place.path] = list(dict.fromkeys((*edits.get(place.path, ()), *own)))
    sound = {place.path: place.document for place in faults}
    broken = {path: sound[path].with_text(splice(sound[path].text, own)) for path, own in edits.items()}
    hits = [hit for place in faults for hit in uses[place] if not hit.reason]
    # A call through a base is judged by whether the declaration may override the base's.
    overriding = [place for place in faults if any(hit.link == "base" for hit in uses[place])]
    paths = {hit.document.path for hit in hits} | {place.path for place in overriding}
    found = checked.inspection.found
    texts = {**checked.change.after, **{path: document.text for path, document in broken.items()}}
    answers = await inspect(call, sorted(paths & found.keys()), texts, ())
    if answers.pending:
        cause = next(iter(answers.pending.values()))
        raise ServerError(cause.code, cause.message)

    def attribute() -> set[Key]:
        olds, news = (
            [
                problem
                for path in answers.found
                for problem in side[path]
                if at_least(checked.severity, problem)
            ]
            for side in (found, answers.found)
        )
        added = match(olds, news, {path: Sides(sound[path], broken[path]) for path in broken}).added
        caused = [
            before_edits(one, sound[one.path], edits[one.path]) if one.path in edits else one for one in added
        ]
        reported = reported_among(hits, caused)
        for place in overriding:
            head_end = place.declaration.signature[1] if place.declaration else place.offset
            if any(one.path == place.path and place.offset <= one.start <= head_end for one in caused):
                reported.update(hit.key for hit in uses[place] if hit.link == "base" and not hit.reason)
        return reported

    return await asyncio.to_thread(attribute)

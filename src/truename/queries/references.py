"""`find_references`."""

from __future__ import annotations

import asyncio
from dataclasses import replace

from truename.analysis.audit.run import Mode, audit
from truename.analysis.audit.usage import Hit, Usage
from truename.analysis.symbols import name_lookup, places, resolve
from truename.analysis.symbols.locate import Target, locate
from truename.analysis.symbols.subject import Subject
from truename.model import Answer, Location, count
from truename.queries import carry_over
from truename.text import globs
from truename.text.paths import is_under
from truename.workspace.call import Call


async def find(
    call: Call, target: Target, include_declaration: bool, within: str | None, mode: Mode, mentions: bool
) -> Answer[Location]:
    subject = await locate(call, target)
    if subject.place.is_member:
        await carry_over.from_last_question(call, subject)
    usage = await audit_each_overload(call, subject, mode)
    uses = [hit for hit in usage.hits if not hit.declaration]
    hits = [hit for hit in usage.hits if (include_declaration or not hit.declaration) and _fits(hit, within)]
    possible = [hit for hit in usage.possible if _fits(hit, within)]
    shown = sum(not hit.declaration for hit in hits)
    summary = [count(shown, "reference")]
    if len(hits) > shown:
        summary.append(count(len(hits) - shown, "declaration"))
    if possible:
        summary.append(f"{len(possible)} possible")
    remark_on(call, usage)
    if hidden := len(uses) + len(usage.possible) - shown - len(possible):
        call.remark(f"{count(hidden, 'more site')} outside {within}.")
    if not call.snapshot.is_project(subject.place.path):
        call.remark("It is not the project's own, and only the project's uses are listed.")
    results, doubtful = await asyncio.to_thread(lambda: (locations(call, hits), locations(call, possible)))
    answer = Answer(results, symbol=subject.symbol, possible=doubtful)
    named = [hit for hit in usage.mentions if _fits(hit, within)]
    if mentions:
        answer.sections["mentions"] = [*await asyncio.to_thread(locations, call, named)]
        answer.details["mentions_total"] = len(named)
        summary.append(count(len(named), "mention"))
    elif named:
        message = f"Also {count(len(named), 'mention')} in comments and text."
        call.remark(message, "comments")
    answer.summary = ", ".join(summary)
    return answer


def remark_on(call: Call, usage: Usage) -> None:
    """Tell the caller of the sites past the audit's cap, and of callers that no text shows."""
    if usage.unchecked:
        call.remark(
            f"{count(usage.unchecked, 'site')} left unchecked; audit=full asks about all.", "unchecked"
        )
    if caller := next((caller for caller in usage.hidden_callers if not caller.conjectured), None):
        call.remark(caller.message, "implicit")


async def audit_each_overload(call: Call, subject: Subject, mode: Mode = "quick") -> Usage:
    """Return an audit in which each hit of an overloaded name says which overload it means."""
    usage = (await audit(call, subject, mode)).for_a_question()
    overloads = name_lookup.overloads(subject.places)
    if not overloads or not call.whole:
        return usage

    async def labelled(hit: Hit) -> Hit:
        if hit.via or hit.declaration:
            return hit
        reached = [
            p for p in await resolve.definitions(call, hit.document, hit.site.offset) if p in subject.places
        ]
        if len(reached) != 1:
            return hit
        return replace(hit, via=f"overload at line {reached[0].document.line_of(reached[0].offset)}")

    return replace(usage, hits=await resolve.each(usage.hits, labelled))


def locations(call: Call, hits: list[Hit]) -> list[Location]:
    """Return the locations of hits, with snippets if the settings ask for them. Blocks."""
    found = [hit.location() for hit in hits]
    if not call.settings.include_code_snippets:
        return found
    around = call.settings.snippet_context_lines
    return [
        replace(
            location, snippet=places.snippet(hit.document, location.line - around, location.line + around)
        )
        for hit, location in zip(hits, found, strict=True)
    ]


def _fits(hit: Hit, within: str | None) -> bool:
    """Return whether a hit is within a glob or a folder. One with no slash matches a name at any depth."""
    if not within:
        return True
    path, pattern = hit.document.path, within.replace("\\", "/").removeprefix("./").rstrip("/")
    patterns = (pattern, f"{pattern}/**") if "/" in pattern else (f"**/{pattern}", f"{pattern}/**")
    return is_under(path, pattern) or any(globs.matches(one, path) for one in patterns)

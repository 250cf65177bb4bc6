"""`impact`: what a change to a symbol, a file or the working tree reaches, in one answer."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from truename.analysis import imports
from truename.analysis.audit import text_sites
from truename.analysis.audit.run import audit
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import places
from truename.analysis.symbols.locate import Target, locate
from truename.analysis.symbols.places import Key, Place
from truename.analysis.symbols.subject import Subject
from truename.analysis.test_selection.selection import SelectedTest, select
from truename.errors import InputError
from truename.model import Answer, Diagnostic, Location, Record, count
from truename.queries import call_hierarchy, diagnostics, references
from truename.queries.impact import changes
from truename.queries.impact.changes import Start
from truename.workspace.call import Call

# How many declarations of a file or a diff are audited.
MOST_SYMBOLS = 60


@dataclass
class _Reach:
    """What the audits of a set of symbols have found."""

    uses: dict[Key, Hit] = field(default_factory=dict)
    possible: dict[Key, Hit] = field(default_factory=dict)
    overrides: dict[Place, None] = field(default_factory=dict)
    callers: dict[Place, None] = field(default_factory=dict)


async def assess(call: Call, target: Target, base: str | None, only_tests: bool) -> Answer[Location]:
    """Return what a change reaches. With `only_tests`, the other lists are left out."""
    answer: Answer[Location] = Answer()
    subject = None
    if target.symbol_name is not None or target.line is not None:
        if base:
            raise InputError("bad_argument", "A symbol and a base were both given; give one of them.")
        subject = await locate(call, target)
        answer.symbol = places.symbol_of(subject.place, signature=places.signature_of(subject.place))
        start = changes.of_symbol(subject.places)
    else:
        under = call.resolve(target.file_path, must_exist=not base) if target.file_path else ""
        if under and not base:
            start = await changes.of_files(call, under)
        else:
            base = answer.details["base"] = base or "HEAD"
            start = await changes.of_diff(call, base, under)
    with call.aside() as tracing:
        graph = await imports.graph(tracing)
        tests = await select(tracing, start.change, graph)
    reach = _Reach()
    if not only_tests:
        reach = await _audited(call, start, subject)
        if subject is None and not base:
            reach.uses = {key: hit for key, hit in reach.uses.items() if key[0] not in start.files}
        await asyncio.to_thread(
            _describe, answer, start, reach, whole_files=subject is None, is_diff=bool(base)
        )
        _add_dependents(call, answer, graph, start.files)
    _add_tests(call, answer, tests, reach.uses)
    if not only_tests:
        answer.sections["diagnostics"] = [*await _problems(call, start, subject, base)]
    answer.summary = _summary(answer, start)
    return answer


async def _audited(call: Call, start: Start, subject: Subject | None) -> _Reach:
    reach = _Reach()
    followed = (
        start.declarations
        if subject
        else call.capped(start.declarations, MOST_SYMBOLS, "declarations were followed; ask about less.")
    )
    for each in [subject] if subject else [Subject((place,)) for place in followed]:
        usage = (await audit(call, each)).for_a_question()
        with call.aside(quiet=() if subject else ("implicit",)) as inner:
            references.remark_on(inner, usage)
        reach.uses |= {hit.key: hit for hit in usage.hits if not hit.declaration and hit.via != "override"}
        reach.possible |= {hit.key: hit for hit in usage.possible}
        reach.overrides |= dict.fromkeys(usage.overrides)
        reach.callers |= dict.fromkeys(
            (await asyncio.to_thread(call_hierarchy.callers_in, each, usage)).onward
        )
    reach.possible |= {hit.key: hit for hit in await asyncio.to_thread(_left_behind, call, start.removed)}
    return reach


def _left_behind(call: Call, removed: Sequence[Place]) -> list[Hit]:
    """Return the code that still has a removed name. No server can resolve a name that is gone."""
    hits = []
    for place in removed:
        family = place.document.kind.family
        paths = [path for path in call.snapshot.containing(place.name) if call.kind(path).family == family]
        for document, site in text_sites.code_sites(call, paths, place.name):
            if site.role in ("call", "use", "import"):
                hits.append(Hit(document, site, reason="unchecked"))
    return hits


def _describe(
    answer: Answer[Location], start: Start, reach: _Reach, *, whole_files: bool, is_diff: bool
) -> None:
    answer.text = answer.symbol.signature if answer.symbol else ""
    answer.results = [hit.location() for _, hit in sorted(reach.uses.items())]
    answer.possible = [hit.location() for key, hit in reach.possible.items() if key not in reach.uses]
    if is_diff:
        answer.sections["removed"] = [places.symbol_of(place) for place in start.removed]
    if whole_files:
        answer.sections["symbols"] = [places.symbol_of(place) for place in start.declarations]
    for name, found in (("callers", reach.callers), ("overrides", reach.overrides)):
        answer.sections[name] = [*sorted(map(places.symbol_of, found), key=places.ordered)]


def _add_dependents(call: Call, answer: Answer[Location], graph: imports.Graph, files: Sequence[str]) -> None:
    dependents = graph.dependents(files)
    direct = sorted(path for path, distance in dependents.items() if distance == 1)
    answer.sections["dependents"] = [Record(f" {path}", {"path": path}) for path in direct]
    answer.details["transitive_dependents"] = len(dependents)
    if not all(imports.covers(call.kind(path)) for path in files if call.snapshot.is_project(path)):
        call.gap(
            "not_covered", "Imports do not show every use in this language, so `dependents` may lack some."
        )


def _add_tests(
    call: Call, answer: Answer[Location], tests: Sequence[SelectedTest], uses: Iterable[Key]
) -> None:
    offsets: dict[str, list[int]] = {}
    for path, offset in uses:
        offsets.setdefault(path, []).append(offset)

    def way(test: SelectedTest) -> str:
        if test.distance == 0:
            return "changed"
        if any(test.unit.start <= offset < test.unit.end for offset in offsets.get(test.path, ())):
            return "direct"
        return "imports" if test.is_far else f"through {test.through}" if test.through else "possible"

    ways = {test: way(test) for test in tests}
    rows = answer.sections["tests"] = []
    for test in sorted(tests, key=lambda test: (ways[test] != "changed", ways[test] != "direct")):
        fields = {"id": test.id, "path": test.path, "line": test.unit.line, "name": test.unit.name}
        rows.append(
            Record(f" {test.id} [{ways[test]}]", {k: v for k, v in fields.items() if v} | {"via": ways[test]})
        )
    if far := sum(way == "imports" for way in ways.values()):
        call.remark(
            f"The list of tests is widened by the last {far}: no name leads from them to the change, but "
            "they load it or start a process, and may reach it through a framework or a computed name."
        )


async def _problems(call: Call, start: Start, subject: Subject | None, base: str | None) -> list[Diagnostic]:
    """Return the problems that a diff has added, or else the present errors of the symbol or the files."""
    ours = [path for path in start.files if call.snapshot.is_project(path)]
    if base:
        return (
            (await diagnostics.find(call, [], None, None, "error", "new", base)).results
            if start.files
            else []
        )
    found = (await diagnostics.collect(call, ours, "error")).diagnostics
    if subject is None:
        return found
    spans = [(p.document, p.declaration) for p in subject.places if p.declaration]
    lines = [(d.path, d.line_of(each.start), d.line_of(each.end)) for d, each in spans]
    return [one for one in found if any(one.path == path and a <= one.line <= b for path, a, b in lines)]


def _summary(answer: Answer[Location], start: Start) -> str:
    sizes = {name: len(items) for name, items in answer.sections.items()}
    tests = f"{count(sizes['tests'], 'test')} to run"
    if "callers" not in sizes:
        return tests
    parts = [
        f"{count(sizes['symbols'], 'declaration')} in {count(len(start.files), 'file')}"
        if "symbols" in sizes
        else "",
        count(len(answer.results), "reference"),
        f"{len(answer.possible)} possible" if answer.possible else "",
        count(sizes["callers"], "caller"),
        count(sizes["overrides"], "override") if sizes["overrides"] else "",
        f"{count(sizes['dependents'], 'dependent file')} ({answer.details['transitive_dependents']} in all)",
        tests,
        count(sizes["diagnostics"], "new error" if "base" in answer.details else "error"),
    ]
    return ", ".join(filter(None, parts))

"""Whether a server checks a file at all. Its silence counts only once it has reported a fault of ours."""

from __future__ import annotations

import asyncio
import posixpath
from collections.abc import Collection, Hashable, Iterable, Mapping

from truename import syntax
from truename.analysis.diagnostics.collect import Inspection, inspect
from truename.analysis.diagnostics.problems import at_least
from truename.analysis.diagnostics.versions import Texts
from truename.errors import InputError, ServerError
from truename.languages.semantics.checks import Checks
from truename.model import Note
from truename.text.cache import Cache, CacheKey
from truename.text.document import Document
from truename.text.paths import folder_of, nearest
from truename.text.splice import Edit, splice
from truename.workspace.call import Call
from truename.workspace.servers.launch import language_files

_REPORTS = CacheKey[bool]()
_INFERS = CacheKey[bool]()
# Each key holds one life of one server.
_known = Cache(20_000)


async def prove(
    call: Call, inspection: Inspection, paths: Iterable[str], texts: Texts, edited: Collection[str]
) -> None:
    """Mark as unproved each of these inspected files in whose place a known fault is not reported.

    One file stands for all of its kind in its project, for as long as the server lives. An `edited` file,
    and one whose project has failed the test, can be stood for only by a file of its own folder.
    """
    # A syntax error can hide the fault, and says nothing about the other files.
    parsed = (path for path in paths if not any(problem.is_syntax for problem in inspection.found[path]))
    quiet = [path for path in parsed if syntax.supports(call.kind(path))]
    documents = await asyncio.to_thread(lambda: {path: _document(call, texts, path) for path in quiet})
    wide: dict[str, Hashable] = {}
    narrow: dict[str, Hashable] = {}
    names: dict[str, str] = {}
    for group in call.pool.group(call, quiet):
        session = await call.server(group[0])
        projects = set(language_files(call, call.catalog[session.language]).projects)
        for path in group:
            kind = (session.life, *_kind_of_check(documents[path]))
            wide[path], narrow[path] = (kind, "project", nearest(path, projects)), (kind, folder_of(path))
            if not call.snapshot.exists(path):
                # A server may treat a file that is only in memory unlike its neighbours.
                wide[path] = narrow[path] = (kind, "in memory", path)
            names[path] = session.name
    unanswered = await _try(call, documents, texts, {p: narrow[p] if p in edited else wide[p] for p in quiet})
    for path in quiet:
        if _known.get(_REPORTS, narrow[path]) and _known.get(_REPORTS, wide[path]) is None:
            _known.put(_REPORTS, True, wide[path])
    doubted = [path for path in quiet if path in edited or _known.get(_REPORTS, wide[path]) is False]
    unanswered |= await _try(call, documents, texts, {p: narrow[p] for p in doubted if p not in unanswered})
    for path in doubted:
        if _known.get(_REPORTS, narrow[path]) is False:
            inspection.unproved[path] = _cause(documents[path], names[path])
    inspection.unlinted |= unanswered


async def infers_results(call: Call, sample: Document) -> bool:
    """Return whether a file's server may infer the type of a function's result from its body."""
    checks = Checks.of(sample.kind)
    fault = checks.fault_in(sample, checks.inference_fault) if checks.inference_fault else None
    if fault is None or sample.kind.host:
        return True
    try:
        life = (await call.server(sample.path)).life
    except ServerError:
        return True
    if (known := _known.get(_INFERS, life)) is not None:
        return known
    # The plain fault goes first, to show that the server checks this file.
    plain = f"{checks.fault}\n"
    text = splice(sample.text, [Edit(fault.start, fault.end, "\n" + plain + fault.text)])
    found = (await inspect(call, [sample.path], {sample.path: text}, ())).found.get(sample.path, ())
    errors = [problem.start - fault.start for problem in found if problem.severity == "error"]
    if not any(0 <= offset <= len(plain) for offset in errors):
        return True
    return _known.put(_INFERS, any(0 < offset - len(plain) <= len(fault.text) for offset in errors), life)


async def _try(
    call: Call, documents: Mapping[str, Document], texts: Texts, keys: Mapping[str, Hashable]
) -> dict[str, Note]:
    """Learn what is not yet known under these keys. Return the files for which no answer came, and why."""
    unknown = [path for path, key in keys.items() if _known.get(_REPORTS, key) is None]
    if not unknown:
        return {}
    samples = await asyncio.to_thread(_samples, (documents[path] for path in unknown), keys)
    faulty = {path: splice(documents[path].text, [fault]) for path, fault in samples.items()}
    answers = await inspect(call, list(samples), {**texts, **faulty}, ())
    causes: dict[Hashable, Note] = {}
    for path, fault in samples.items():
        if path in answers.found:
            end = fault.start + len(fault.text)
            found = (problem for problem in answers.found[path] if at_least("warning", problem))
            # A server that calls the fault unreachable has analysed the file too.
            line = faulty[path].count("\n", 0, end - 1) + 1
            reported = any(fault.start <= problem.start < end for problem in found)
            _known.put(_REPORTS, reported or line in answers.inactive[path], keys[path])
        elif (cause := answers.pending.get(path) or answers.skipped[path]).code == "disabled":
            _known.put(_REPORTS, False, keys[path])
        else:
            causes[keys[path]] = cause
    return {path: causes[keys[path]] for path in unknown if keys[path] in causes}


def _samples(documents: Iterable[Document], keys: Mapping[str, Hashable]) -> dict[str, Edit]:
    """Return a file for each key, with the edit that adds the fault. A small file is quickly checked."""
    chosen: dict[Hashable, tuple[str, Edit]] = {}
    for document in sorted(documents, key=lambda one: (not one.text.strip(), len(one.text))):
        if keys[document.path] not in chosen and (fault := _fault(document)):
            chosen[keys[document.path]] = document.path, fault
    return dict(chosen.values())


def _fault(document: Document) -> Edit | None:
    checks = Checks.of(document.kind)
    if (embedded := syntax.embedded(document)) is None:
        return checks.fault_in(document, checks.fault)
    # In a host, the one place that is sure to be the top level of its code is next to a statement there.
    code = embedded.document
    starts = [one.start for one in syntax.outline(code)]
    starts += (code.line_span(code.line_of(one.offset) + 1)[0] for one in syntax.imports(code)[:1])
    try:
        edits = embedded.lift([Edit(start, start, f"{checks.fault}\n") for start in starts[:1]])
        return next(iter(syntax.host_edits(document, edits)), None)
    except InputError:
        return None


def _document(call: Call, texts: Texts, path: str) -> Document:
    text = texts.get(path)
    return call.document(path) if text is None else call.catalog.document(path, text)


def _kind_of_check(document: Document) -> tuple[str, str, bool]:
    """Return what files must have in common for a server to treat them alike."""
    checks = Checks.of(document.kind)
    return posixpath.splitext(document.path)[1], checks.directive_in(document), checks.is_opted_out(document)


def _cause(document: Document, server: str) -> Note:
    missed = f"{server} does not report a plain error there"
    if Checks.of(document.kind).is_opted_out(document):
        return Note("disabled", f"{missed}, as type checks are off for such files.")
    return Note("not_covered", f"{missed}: it may check only syntax, or have failed to load the project.")

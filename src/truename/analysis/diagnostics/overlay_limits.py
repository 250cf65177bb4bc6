"""What servers cannot try in memory, and how to make the best of it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from truename import syntax
from truename.analysis import imports
from truename.analysis.diagnostics import manifest_changes
from truename.analysis.diagnostics.problems import Problem
from truename.analysis.diagnostics.versions import Texts, Versions
from truename.languages.semantics.checks import Checks
from truename.languages.semantics.symbols import Symbols
from truename.text.document import Document
from truename.text.wording import listed
from truename.workspace.call import Call
from truename.workspace.servers.session import Session

# "file": a file is on one side only. "dependents": other files see only the disk's version of a changed one.
# "manifest": servers read a changed file from disk. "compiler": a part of the check reads only the disk.
LimitKind = Literal["file", "dependents", "manifest", "compiler"]
_SENTENCES: dict[LimitKind, str] = {
    "file": "{by} cannot add or remove {paths} in memory, so the uses in {users} were not compared in full.",
    "dependents": "{by} reads other files from disk, so {users} may have more problems.",
    "manifest": "What the change to {paths} breaks cannot be told, as servers read it from disk.",
    "compiler": "{by} reads only the disk, so its findings in {users} could not be compared.",
}


@dataclass(frozen=True, slots=True)
class OverlayLimit:
    """A part of a change that could not be tried in memory. With the change on disk, it can be checked."""

    kind: LimitKind
    # The server or compiler that has the limit.
    by: str = ""
    # The changed file, and a file whose check the limit may have altered.
    path: str = ""
    user: str = ""
    # Matches the code and message of the problems that the limit alone may cause, in any file.
    artefacts: str = ""


def report(call: Call, limits: Iterable[OverlayLimit]) -> None:
    """Record one gap for each kind of limit."""
    groups: dict[tuple[LimitKind, str], list[OverlayLimit]] = {}
    for limit in limits:
        groups.setdefault((limit.kind, limit.by), []).append(limit)
    for (kind, by), group in groups.items():
        paths, users = listed(sorted(one.path for one in group)), listed(sorted(one.user for one in group))
        sentence = _SENTENCES[kind].format(by=by, paths=paths, users=users)
        call.gap("overlay_limit", f"{sentence} A plain check, with the change on disk, lists every problem.")


def with_stand_ins(call: Call, texts: Texts) -> Texts:
    """Return the texts, in which an absent file has a harmless text where its language needs one."""

    def stand_in(path: str) -> str | None:
        return Checks.of(call.kind(path)).stand_in(call.document(path))

    return {path: stand_in(path) if text is None else text for path, text in texts.items()}


def for_server(call: Call, session: Session, texts: Texts) -> Texts:
    """Return those of the texts that a server reads."""
    return {path: text for path, text in texts.items() if call.catalog.language_of(path) == session.language}


async def of_manifests(call: Call, versions: Versions) -> list[OverlayLimit]:
    """Return a limit for each changed file that is no source, yet decides what servers make of sources."""
    languages = [call.catalog[language] for language in call.snapshot.languages()]
    limits = []
    for path, sides in versions.items():
        included = not call.kind(path).language and any(language.includes(path) for language in languages)
        if any(manifest_changes.may_matter(language, path, sides) for language in languages) or (
            included and await imports.importers_of(call, path)
        ):
            limits.append(OverlayLimit("manifest", path=path))
    return limits


def of_trial(call: Call, trial: Session, texts: Texts, found: dict[str, list[Problem]]) -> list[OverlayLimit]:
    """Return the limits that an overlay has met, and drop from `found` the problems that they made up.

    A file that nothing imports can come and go unseen, and most new files are such. Blocks.
    """
    limits: list[OverlayLimit] = []
    for path in trial.unfaithful:
        added = not call.snapshot.exists(path)
        others = [other for other in found if other != path]
        if texts[path] is not None and not added:
            limits += (OverlayLimit("dependents", trial.name, path, other) for other in others)
            continue
        if added and path in found:
            # Such a server cannot resolve a relative import from a file that is not on disk.
            document = trial.document(path)
            relative = (each for each in syntax.imports(document) if each.module.startswith("."))
            own = {document.line_of(each.offset) for each in relative}
            found[path] = [problem for problem in found[path] if problem.line not in own]
            limits += [OverlayLimit("file", trial.name, path, path)] if own else []
        for other in others:
            if lines := lines_importing(call, trial.document(other), path):
                artefacts = trial.spec.errors_of_unknown_types if added else ""
                limits.append(OverlayLimit("file", trial.name, path, other, artefacts))
                if added and imports.covers(call.kind(path)):
                    found[other] = [problem for problem in found[other] if problem.line not in lines]
    if compiler := trial.spec.checker:
        limits += (OverlayLimit("compiler", compiler, user=path) for path in found)
    return limits


def module_name(call: Call, path: str) -> str:
    """Return the word by which an import names a file."""
    return Symbols.of(call.kind(path)).module_parts(path)[-1].partition(".")[0]


def lines_importing(call: Call, document: Document, path: str) -> set[int]:
    """Return the lines that import a file, going by its name alone."""
    name = module_name(call, path)
    if not imports.covers(call.kind(path)):
        return {document.line_of(site.offset) for site in syntax.sites(document, name)}
    is_index = name != posixpath.basename(path).partition(".")[0]
    lines = set()
    for each in syntax.imports(document):
        if (is_index and not each.module.strip("./")) or name in re.split(r"[./:\\]", each.module):
            lines.add(document.line_of(each.offset))
        elif any(taken == name for taken, _ in each.names):
            named = (site for site in syntax.sites(document, name) if site.role == "import")
            lines.update(document.line_of(site.offset) for site in named)
    return lines


def without_the_made_up(
    call: Call, limits: Iterable[OverlayLimit], problems: Iterable[Problem], moved: Collection[str]
) -> list[Problem]:
    """Return the old side's problems, but for those about a module that it could not add or remove.

    Such a server shows that module as it is now, so what it says of it need not be old.
    """
    naming: dict[str, list[re.Pattern[str]]] = {}
    for limit in (one for one in limits if one.kind == "file" and one.path not in moved):
        quoted = rf"""[`'"][\w./]*\b{re.escape(module_name(call, limit.path))}[`'"]"""
        naming.setdefault(limit.user, []).append(re.compile(quoted))
    return [one for one in problems if not any(name.search(one.message) for name in naming.get(one.path, ()))]


def without_artefacts(limits: Iterable[OverlayLimit], problems: Iterable[Problem]) -> list[Problem]:
    """Return the new side's problems, but for those that say only that an added file's types are unknown."""
    patterns = {limit.artefacts for limit in limits if limit.artefacts}
    return [one for one in problems if not any(re.search(p, f"{one.code} {one.message}") for p in patterns)]


def affecting(call: Call, limits: Iterable[OverlayLimit], added: Iterable[Problem]) -> list[OverlayLimit]:
    """Return those limits of the old side that may have made an old problem look new. Blocks."""
    by_path: dict[str, list[Problem]] = {}
    for problem in added:
        by_path.setdefault(problem.path, []).append(problem)

    def matters(limit: OverlayLimit) -> bool:
        problems = by_path.get(limit.user, ())
        if limit.kind == "compiler":
            return any(problem.of_disk for problem in problems)
        if limit.kind == "file" and problems:
            # An import that fails now is new whatever the old side lacked.
            lines = lines_importing(call, problems[0].document, limit.path)
            return any(problem.line not in lines for problem in problems)
        return limit.kind == "dependents"

    return list(filter(matters, limits))

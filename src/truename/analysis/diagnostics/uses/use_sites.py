"""Following the site of a use through a change, and telling which sites a problem is about."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.problems import Problem
from truename.analysis.diagnostics.versions import Change, changed_lines, changed_spans, line_map
from truename.analysis.symbols.places import Key
from truename.syntax import CODE_ROLES, Site
from truename.text.document import Document

# A name with the path or the receivers that are written before it, and the words that are joined to it.
_PATH_CHARACTER = r"[\w$.:/@-]"
_PATH_BEFORE = re.compile(rf"(?<!{_PATH_CHARACTER}){_PATH_CHARACTER}*\Z")
_WORD_AFTER = re.compile(r"[\w$]*")


def carried(change: Change, hits: Iterable[Hit]) -> list[Hit]:
    """Return where these sites of the old texts are in the new ones, if they are still written alike."""
    found: list[Hit] = []
    edited: dict[tuple[str, str, str], Hit] = {}
    for hit in hits:
        old, path = hit.document, change.moves.get(hit.document.path, hit.document.path)
        if path not in change.versions:
            found.append(hit)
            continue
        line, column = old.position(hit.site.offset)
        new = change.new(path)
        if new and (kept := line_map(old, new).forward(line)):
            found.append(_moved(hit, new, new.offset(kept, column)))
        else:
            edited.setdefault((old.kind.family, *written(hit)), hit)
    pairs = [(sides.old, sides.new) for sides in change.pairs() if sides.new and edited]
    for old_version, new in pairs:
        for start, end in changed_spans(old_version, new):
            for (family, before, rest), hit in edited.items():
                if family != new.kind.family:
                    continue
                pattern = re.compile(rf"(?<!{_PATH_CHARACTER}){re.escape(before + rest)}(?![\w$])")
                offsets = (match.start() + len(before) for match in pattern.finditer(new.text, start, end))
                found += (_moved(hit, new, at) for at in offsets if _is_read(new, hit.site, at))
    return found


def _moved(hit: Hit, document: Document, offset: int) -> Hit:
    return replace(hit, document=document, site=replace(hit.site, offset=offset))


def _is_read(document: Document, old: Site, offset: int) -> bool:
    """Return whether an occurrence of a site's word is no prose, no declaration, and code if the site was."""
    role = next((site.role for site in syntax.sites(document, old.word) if site.offset == offset), "use")
    return role not in ("prose", "declaration", "binding") and (
        role in CODE_ROLES or old.role not in CODE_ROLES
    )


def written(hit: Hit) -> tuple[str, str]:
    """Return the path that is written before a site, and the site's word with what is joined to it."""
    text, offset = hit.document.text, hit.site.offset
    before, rest = _PATH_BEFORE.search(text[max(0, offset - 200) : offset]), _WORD_AFTER.match(text, offset)
    return before[0] if before else "", rest[0] if rest else ""


def end_of(hit: Hit) -> int:
    """Return where a site ends. A call ends with its arguments."""
    end = hit.site.offset + len(hit.site.word)
    around = syntax.ranges(hit.document, hit.site.offset) if hit.site.role == "call" else ()
    return next((stop for _, _, stop in around if stop > end), end)


def is_edited(change: Change, hit: Hit) -> bool:
    """Return whether a change has touched the lines of a site of the new texts, with a call's arguments."""
    document = hit.document
    if document.path not in change.versions:
        return False
    first, last = document.line_of(hit.site.offset), document.line_of(end_of(hit))
    stretches = changed_lines(change.old(change.origins.get(document.path, document.path)), document)
    return any(stretch.start <= last and first < stretch.stop for stretch in stretches)


def reported_among(hits: Sequence[Hit], problems: Iterable[Problem]) -> set[Key]:
    """Return the sites that these problems are about."""
    by_path: dict[str, list[Hit]] = {}
    for hit in hits:
        by_path.setdefault(hit.document.path, []).append(hit)
    ends: dict[Key, int] = {}
    reported: set[Key] = set()
    for problem in problems:
        own = by_path.get(problem.path, ())
        if own and own[0].key not in ends:
            ends |= {hit.key: end_of(hit) for hit in own}
        # Servers mark the name, an argument, the closing bracket or the whole call.
        if around := [hit.key for hit in own if hit.site.offset <= problem.end <= ends[hit.key]]:
            reported.add(max(around))
        else:
            lines = range(problem.line, problem.document.line_of(problem.end) + 1)
            reported.update(hit.key for hit in own if hit.document.line_of(hit.site.offset) in lines)
    return reported

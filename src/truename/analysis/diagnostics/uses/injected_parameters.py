"""The functions whose parameters no longer match the names that a framework passes to them.

A route, a command's option or a test's fixture fills a parameter by its name, and no checker sees that call.
Only a mismatch that the change has made counts, so whatever else fills parameters in a project does no harm.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import frameworks, syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.overlaid_call import snapshot_with
from truename.analysis.diagnostics.versions import Change, changed_spans
from truename.analysis.libraries import Libraries, pattern_for
from truename.frameworks.base import Declared, Mismatch, Project
from truename.syntax import CALLABLE_KINDS, Declaration, Site, spelling
from truename.text.document import Document
from truename.workspace.call import Call

# The option by which a decorator gives its function another name.
_GIVEN_NAME = re.compile(r"""\bname ?= ?["'](\w+)["']""")


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield the parameters that get nothing, and the names that no parameter takes. Blocks."""
    functions = dict.fromkeys(_affected(call, change))
    if not functions:
        return
    earlier, later = snapshot_with(call, change.before), snapshot_with(call, change.after)
    for function in functions:
        now = _mismatch(later, function)
        if not (now and now.sites):
            continue
        twin = _as_it_was(change, function)
        before = (twin and _mismatch(earlier, twin)) or Mismatch([], frozenset())
        # Another decorator may fill parameters, whatever their names are, or take what is passed.
        if now.wrappers - before.wrappers or (now.wrappers and len(now.sites) <= len(before.sites)):
            continue
        known = {site.word for site in before.sites}
        for site in (site for site in now.sites if site.word not in known):
            was_provided = twin is not None and bool(re.search(rf"\b{site.word}\b", _head(*twin)))
            if not (
                (now.wrappers and _is_added_elsewhere(change, function, site.word))
                or (now.package and _was_asked_for(change, earlier, function, site.word))
                or _may_be_a_librarys(call, function.document, now, site, was_provided=was_provided)
            ):
                yield Hit(function.document, site, reason="unmatched")


def _as_it_was(change: Change, function: Declared) -> Declared | None:
    path = function.document.path
    old = change.old(change.origins.get(path, path))
    twins = (one for one in _functions(old) if one.qualified == function.declaration.qualified) if old else ()
    return next((Declared(old, one) for one in twins if old), None)


def _was_asked_for(change: Change, earlier: Project, function: Declared, name: str) -> bool:
    """Return whether a file already took a name that nothing is seen to provide, as a plug-in may."""
    old = change.old(function.document.path)
    asking = (Declared(old, one) for one in _functions(old) if name in _head(old, one)) if old else ()
    mismatches = filter(None, (_mismatch(earlier, one) for one in asking))
    return any(site.word == name for one in mismatches if not one.wrappers for site in one.sites)


def _is_added_elsewhere(change: Change, function: Declared, name: str) -> bool:
    """Return whether a new line outside a function spells a name, as one of a shared decorator would."""
    spelled = re.compile(rf"(?<![^\W_]){'[-_]'.join(map(re.escape, spelling.parts(name)))}(?![^\W_])")
    document, declared = function
    return any(
        new.path != document.path or not declared.start <= found.start() < declared.end
        for old, new in change.pairs()
        if new and new.kind.family == document.kind.family
        for span in changed_spans(old, new)
        for found in spelled.finditer(new.text, *span)
    )


def _mismatch(project: Project, function: Declared) -> Mismatch | None:
    found = (one.mismatch(project, function) for one in frameworks.for_document(function.document))
    return next(filter(None, found), None)


def _functions(document: Document) -> list[Declaration]:
    return [one for one in syntax.declarations(document) if one.kind in CALLABLE_KINDS]


def _affected(call: Call, change: Change) -> Iterator[Declared]:
    """Yield the functions whose head or decorators have changed, or whose head has a name that has gone."""
    for old, new in change.pairs():
        if not (new and frameworks.for_document(new)):
            continue
        heads = {_head(old, one) for one in _functions(old)} if old else set()
        yield from (Declared(new, one) for one in _functions(new) if _head(new, one) not in heads)
        removed = " ".join(old.text[start:end] for start, end in changed_spans(new, old)) if old else ""
        for name in dict.fromkeys(_GIVEN_NAME.findall(removed) if "@" in removed else ()):
            users = filter(None, map(change.new, call.snapshot.containing(name)))
            for user in (one for one in users if one.kind.family == new.kind.family):
                yield from (Declared(user, one) for one in _functions(user) if name in _head(user, one))


def _head(document: Document, function: Declaration) -> str:
    """Return a function's head with its decorators, and those of its class."""
    owner = _head(document, function.parent) if function.parent else ""
    return owner + document.text[function.start : function.signature[1]]


def _may_be_a_librarys(
    call: Call, document: Document, mismatch: Mismatch, site: Site, *, was_provided: bool
) -> bool:
    """Return whether a dependency gives a name its meaning.

    If the framework is not installed, any name may be its own, but for one that the project used to provide.
    """
    if not mismatch.package:
        return False
    libraries = Libraries(call, document.path)
    installed = libraries.installed(standard=False)
    if all(one.name != mismatch.package for one in installed):
        return not was_provided
    return bool(libraries.spelling(site.word, pattern_for(site.word, mismatch.declaring), installed))

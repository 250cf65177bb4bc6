"""The names in Angular's templates, tied to the members of the component that has the template."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from truename import syntax
from truename.frameworks.angular import template
from truename.frameworks.base import Declared, Framework, Project, Tie
from truename.syntax import Site
from truename.text.document import Document

_INLINE = re.compile(r"""\btemplate:\s*(["'`])((?:(?!\1|\$\{)[^\\])*)\1\s*[,}]""")
_URL = re.compile(r"""\btemplateUrl:\s*["'`]([^"'`]+)""")
_SELECTOR = re.compile(r"""\bselector:\s*["'`]([\w-]+)["'`]""")
# An input or an output that goes by its member's name.
_BINDABLE = re.compile(
    r"@(?:In|Out)put\((?:\{(?![^}]*\balias\b)[^}]*\})?\)|=\s*(?:in|out)put\b(?![^;]*\balias\b)"
)
# What follows a field's name where its type is one plain name.
_PLAIN_TYPE = re.compile(
    r"[?!]?:\s*(\w+)(?:\s*\|\s*(?:null|undefined))*\s*(?:[=;,)]|$)|\s*=\s*(?:inject\((\w+)\)|([A-Z]\w*))\s*(?:;|$)"
)


class _Component(NamedTuple):
    kind: Declared
    selector: str
    # The file of its template, and the template's span there if it is the component's own file.
    path: str
    span: tuple[int, int] | None


class Angular(Framework):
    def ties(
        self, project: Project, symbol: Declared, possible: Sequence[tuple[Document, Site]]
    ) -> list[Tie]:
        texts = [
            (d, site)
            for d, site in possible
            if site.role == "string" and site.word == symbol.declaration.name
        ]
        if not (texts and project.containing("angular")):
            return []
        components = _Components(project)
        return [
            tie for use in texts if (tie := components.tie(*use, is_member=bool(symbol.declaration.scope)))
        ]


class _Components:
    """Finds components, and types by their names. A name that several types have is not known."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._type_named = cache(self._find_type)

    def tie(self, document: Document, site: Site, *, is_member: bool) -> Tie | None:
        """Return what a site means, if it stands in the template of exactly one component."""
        owners = [
            one
            for one in self._all
            if one.path == document.path and (one.span is None or one.span[0] <= site.offset < one.span[1])
        ]
        if len(owners) != 1:
            return None
        start, end = owners[0].span or (0, len(document.text))
        role = template.role_of(document.text[start:end], site.offset - start, site.word)
        if role is None:
            return None
        if role.kind == "other":
            return Tie(document, site, False)
        if role.kind == "attribute":
            member = self._bound_by(role.leading[0], site.word)
        else:
            member = self._reached(owners[0].kind, (*role.leading, site.word))
        # A template sees only members, so a field that is named like a type or a function is not that.
        return member and Tie(document, site, False, member if is_member else None)

    @cached_property
    def _all(self) -> list[_Component]:
        documents = map(self._project.document, self._project.containing("Component"))
        return [one for d in documents if "@angular/core" in d.text for one in _components_in(d)]

    def _bound_by(self, tag: str, attribute: str) -> Declared | None:
        """Return the input or output that an attribute sets on a component's tag."""
        kinds = [one.kind for one in self._all if one.selector == tag]
        member = self._member(kinds[0], attribute) if len(kinds) == 1 else None
        declared = member and member.declaration
        is_bindable = (
            member and declared and _BINDABLE.search(member.document.text, declared.start, declared.end)
        )
        return member if is_bindable else None

    def _reached(self, kind: Declared, path: Sequence[str]) -> Declared | None:
        """Return the member to which some names lead from a type, through fields of plain types."""
        member = self._member(kind, path[0])
        if member is None or len(path) == 1:
            return member
        document, declared = member
        typed = _PLAIN_TYPE.match(document.text, declared.offset + len(declared.name), declared.end)
        inner = self._type_named(typed[typed.lastindex or 0]) if typed else None
        return inner and self._reached(inner, path[1:])

    def _member(self, kind: Declared, name: str, depth: int = 8) -> Declared | None:
        own = next((one for one in kind.declaration.children if one.name == name), None)
        if own or not depth:
            return Declared(kind.document, own) if own else None
        bases = filter(None, (self._type_named(base.name) for base in kind.declaration.bases if base.name))
        return next(filter(None, (self._member(base, name, depth - 1) for base in bases)), None)

    def _find_type(self, name: str) -> Declared | None:
        """Return the project's one type of a name, unless some file takes that name from a package."""
        documents = [d for d in map(self._project.document, self._project.containing(name)) if d.kind.dialect]
        found = [
            Declared(d, one)
            for d in documents
            for one in syntax.outline(d)
            if one.name == name and one.kind in syntax.TYPE_KINDS
        ]
        modules = (
            one.module for d in documents for one in syntax.imports(d) if name in dict(one.names).values()
        )
        is_ours = len(found) == 1 and all(module.startswith((".", "src/", "@app/")) for module in modules)
        return found[0] if is_ours else None


def _components_in(document: Document) -> Iterator[_Component]:
    for kind in (one for one in syntax.declarations(document) if "Component" in one.decorators):
        url, inline, selector = (
            pattern.search(document.text, kind.start, kind.offset) for pattern in (_URL, _INLINE, _SELECTOR)
        )
        path = posixpath.normpath(posixpath.join(document.path, "..", url[1])) if url else document.path
        span = None if url else inline.span(2) if inline else (0, 0)
        yield _Component(Declared(document, kind), selector[1] if selector else "", path, span)

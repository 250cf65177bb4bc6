"""What is known of single frameworks. It makes the audit more exact, and lets a check find more."""

from __future__ import annotations

from truename.frameworks.angular import Angular
from truename.frameworks.base import Declared, Framework, Project, Stage, Supply
from truename.frameworks.browser import Browser
from truename.frameworks.decorators import Click, Flask
from truename.frameworks.django import Django
from truename.frameworks.pytest import Pytest
from truename.syntax import Site
from truename.text.document import Document

_BY_FAMILY: dict[str, tuple[Framework, ...]] = {
    "python": (Pytest(), Django(), Flask(), Click()),
    "javascript": (Angular(), Browser()),
}


def for_document(document: Document) -> tuple[Framework, ...]:
    """Return the frameworks that may use the symbols of a file. Each sees for itself whether it does."""
    return _BY_FAMILY.get(document.kind.family, ())


def providers(project: Project, document: Document, parameter: Site) -> list[Declared]:
    """Return the functions whose result some framework passes for a parameter. Blocks."""
    return [
        one
        for framework in for_document(document)
        for one in framework.providers(project, document, parameter)
    ]


def attached_as(project: Project, document: Document, word: str) -> list[Declared]:
    """Return the classes of which some framework puts an object on others, under a name. Blocks."""
    return [one for framework in for_document(document) for one in framework.attached_as(project, word)]


def gives_its_own(project: Project, document: Document, parameter: Site) -> bool:
    """Return whether some framework passes for a parameter an object that leads to none of ours. Blocks."""
    return any(one.gives_its_own(project, document, parameter) for one in for_document(document))


def supply(symbol: Declared) -> Supply:
    """Return how some test runner gives a declaration to the tests that can see its file, if one does."""
    return next(filter(None, (one.supply(symbol) for one in for_document(symbol.document))), "")


def stages(document: Document) -> list[Stage]:
    """Return the stages at which some framework may load a file."""
    return [stage for framework in for_document(document) for stage in framework.stages]


def misplaced(project: Project, symbol: Declared, path: str, *, stays_loaded: bool) -> str:
    """Return why some framework would take a declaration for another in the file at a path, or "". Blocks."""
    known = for_document(symbol.document)
    return next(
        filter(None, (one.misplaced(project, symbol, path, stays_loaded=stays_loaded) for one in known)), ""
    )

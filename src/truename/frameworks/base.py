"""What the audit asks a framework."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from truename.syntax import Declaration, Site
from truename.text.document import Document

# A test gets a declaration if it asks by that one's name, or by a label that it is given, or in any case.
Supply = Literal["", "asked", "labelled", "unasked"]


class Project(Protocol):
    """What a framework may read of the project."""

    @property
    def files(self) -> Mapping[str, object]: ...

    def document(self, path: str) -> Document: ...

    def containing(self, word: str) -> list[str]: ...

    def mentioning(self, word: str) -> list[str]: ...


class Declared(NamedTuple):
    document: Document
    declaration: Declaration


class Tie(NamedTuple):
    """An occurrence of a name whose meaning a framework knows."""

    document: Document
    site: Site
    # Whether it means the symbol that was asked about, or surely another. None if it may mean either.
    ours: bool | None
    # In place of `ours`: the member that it names, of which the audit knows whether it is tied to the symbol.
    member: Declared | None = None


class Mismatch(NamedTuple):
    """How the parameters of a function differ from the names that a framework passes to it."""

    # The parameters that get nothing, and the names that no parameter takes.
    sites: list[Site]
    # The function's other decorators, which may make up for some of these.
    wrappers: frozenset[str]
    # If libraries can add names: the framework's package, and a pattern for their code that adds NAME.
    package: str = ""
    declaring: str = ""


class Stage(NamedTuple):
    """A time or a place at which a framework loads some files, and at which others cannot be loaded."""

    # When or where that is, as a predicate.
    is_loaded: str
    starts: Callable[[Document], object]
    forbids: Callable[[Document], object]
    # The files that are only referred to from that stage, and run at another.
    ends: Callable[[Document], object] = lambda _: False


class Framework:
    """Knowledge of one framework. Without it an audit loses no site, though a check finds fewer faults.

    Its methods block, and ask no server.
    """

    stages: tuple[Stage, ...] = ()

    def ties(
        self, project: Project, symbol: Declared, possible: Sequence[tuple[Document, Site]]
    ) -> list[Tie]:
        """Return the sites that the framework ties to a symbol, or to another one."""
        return []

    def unknown_names(
        self, project: Project, document: Document, spans: Sequence[tuple[int, int]]
    ) -> list[Site]:
        """Return the keywords and strings in some spans that the framework would look up, and not find."""
        return []

    def providers(self, project: Project, document: Document, parameter: Site) -> list[Declared]:
        """Return the functions whose result the framework passes for a parameter."""
        return []

    def attached_as(self, project: Project, word: str) -> list[Declared]:
        """Return the classes of which the framework puts an object on others, as a member of this name."""
        return []

    def gives_its_own(self, project: Project, document: Document, parameter: Site) -> bool:
        """Return whether the framework passes for a parameter an object that leads to none of ours."""
        return False

    def supply(self, symbol: Declared) -> Supply:
        """Return how a test runner gives a declaration to the tests that can see its file, if it does."""
        return ""

    def mismatch(self, project: Project, function: Declared) -> Mismatch | None:
        """Return how a function's parameters miss what the framework passes, or None if it is not its own."""
        return None

    def misplaced(self, project: Project, symbol: Declared, path: str, *, stays_loaded: bool) -> str:
        """Return why the framework would take a declaration for another in the file at a path, or "".

        `stays_loaded`: what loads its old file would load the new one.
        """
        return ""

    def is_loaded_by_templates(self, document: Document) -> bool:
        """Return whether a module's bare name means it in a template's `load` tag, and nowhere else."""
        return False

    def passes_by_position(self, function: Declared) -> bool:
        """Return whether the framework alone is given a function, and never names an argument for it."""
        return False

    def hidden_caller(self, project: Project, symbol: Declared) -> str | None:
        """Return how the framework may use a symbol that it manages, other than through `ties`.

        "" means in no other way, and None that it does not manage the symbol.
        """
        return None

"""How tests put something else in the place of a function or of a whole module."""

from __future__ import annotations

import re
from typing import NamedTuple

from truename.languages.facet import Facet
from truename.syntax import Site
from truename.text.document import Document


class ModuleMock(NamedTuple):
    # The last name in the module's path, without an extension.
    name: str
    # Where that path is written, if it may count as an import there.
    offset: int | None = None


class Mocks(Facet):
    module = "mocks"

    # Matches what follows a member's name in a string that sets up a mock's member.
    configured: re.Pattern[str] | None = None

    def replaced_in(self, document: Document) -> list[ModuleMock]:
        """Return the modules that a file replaces, by any means."""
        return []

    def gives_name(self, document: Document, site: Site) -> bool:
        """Return whether a site names something that could become an export of such a replacement."""
        return False

    def expects(self, document: Document, site: Site) -> bool:
        """Return whether a keyword or a key is compared with the arguments that a mock has recorded."""
        return False

    def expected_of(self, document: Document, site: Site) -> set[str]:
        """Return the names of what the mock that is asked at such a site stands for. Empty if unknown."""
        return set()

    def takes_any_arguments(self, document: Document, site: Site) -> bool:
        """Return whether a string names what a mock replaces, and its test never looks at the arguments."""
        return False

    def replacements(self, document: Document, function: str) -> list[tuple[int, int]]:
        """Return the spans of the code that a test puts in the place of a function."""
        return []

    def factory_of(self, document: Document, key: Site) -> ModuleMock | None:
        """Return the module whose exports are the very literal in which a key stands."""
        return None

"""What is a test, how its runner names it, and how code comes to run without being called by name."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from truename.languages.facet import Facet
from truename.syntax import Declaration
from truename.text.document import Document

# What makes a declaration run. "name": code that runs names it. "owner": its type is in use.
# "load": its file has been loaded, as for a handler that a decorator registers.
Trigger = Literal["name", "owner", "load"]

_LEVEL = "(e2e|unit|integration|functional|acceptance)"
_TEST_PATH = re.compile(
    r"(^|/)([Tt]ests?|__tests__|__mocks__|spec|testing|testdata)/|(^|/)(test_[^/]*|tests?\.\w+|conftest\.\w+)$"
    r"|[._-](test|test-d|spec|unittest)\.\w+$|[a-z]Tests?\.\w+$"
    rf"|(^|/)({_LEVEL}[_-]tests?|tests?[_-]{_LEVEL})/"
)

_ANNOTATION = re.compile(r"""(?::|->)[\w\s.|"'\[\]<>]+""")


@dataclass(frozen=True, slots=True)
class Test:
    # What its runner takes as an argument, to run this test.
    id: str
    # The function or class that it is. None stands for the whole file.
    declaration: Declaration | None = None
    # It is a test only if its class descends from one whose name ends so.
    base_suffix: str = ""


class Testing(Facet):
    module = "testing"

    # Text at the top level that only passes names on, such as an import, and comments.
    inert: re.Pattern[str] | None = None
    # Matches the code before a string that is the title of a test, up to the opening quote.
    before_title: re.Pattern[str] | None = None
    # Words that show that a test starts another process, in which any code may run.
    spawning: Collection[str] = ()
    # Words that show that code loads a module whose name it computes.
    loading: Collection[str] = ()
    # Matches a call that does so. Group 1 is what it spells of the name's start, if anything.
    loader: re.Pattern[str] | None = None
    # A file's code can run only in a test that imports it, however indirectly.
    loads_by_import = False
    # A bare name is one that the file declares or imports.
    names_need_import = False
    # A member is reached only through a receiver or a string.
    members_need_receiver = False
    # An import of a name may give a module, whose declarations then follow a dot.
    names_may_be_modules = True
    # Bases from outside the project that call none of a subclass's members.
    passive_bases: Collection[str] = ()
    # The functions with which a test runs the examples in some docs.
    example_runners: Collection[str] = ()
    # A word of each config that may have the runner itself take examples for tests.
    example_setting = ""

    def is_test_code(self, path: str, declaration: Declaration | None = None) -> bool:
        """Return whether a file, or a declaration in it, is a test or exists to support tests."""
        return bool(_TEST_PATH.search(path))

    def tests(self, document: Document, declarations: Sequence[Declaration]) -> list[Test]:
        """Return the tests that a runner finds in a file, given all its declarations."""
        return [Test(document.path)] if self.is_test_code(document.path) else []

    def examples(self, text: str) -> str:
        """Return the code of the examples in a file's docs that a runner could run."""
        return ""

    def example_id(self, path: str, paths: Collection[str], configs: str) -> str:
        """Return what has the runner run a file's examples, or "" if it never does, given its configs."""
        return ""

    def trigger(self, document: Document, declaration: Declaration) -> Trigger:
        """Return the least that makes a declaration run."""
        return "owner" if declaration.scope else "load"

    def without_annotations(self, head: str) -> str:
        """Return the head of a function without the types of its parameters and its result."""
        return head

    def fixture_names(self, document: Document, declaration: Declaration) -> Sequence[str]:
        """Return the names by which a test asks the runner for a declaration, if that is a fixture."""
        return ()

    def loaded_first(self, path: str, paths: Collection[str]) -> Iterable[str]:
        """Return the files that the language loads before this one, though it does not import them."""
        return ()

    def is_standard(self, module: str) -> bool:
        """Return whether an imported module is known to belong to the standard library."""
        return False

    def loaded_with(self, path: str, paths: Collection[str]) -> Iterable[str]:
        """Return the files that the runner loads for a test file, though it does not import them."""
        return ()

    def may_be_loaded_unseen(self, path: str, paths: Collection[str]) -> bool:
        """Return whether a framework may load this file during a test that does not import it."""
        return True


def without_colon_annotations(head: str) -> str:
    """Return a function's head without what follows each `:` or `->`, unless a default has such a mark."""
    return head if re.search(r"=\s*[{(]|lambda|\?[^:]", head) else _ANNOTATION.sub("", head)


def decorator_text(document: Document, declaration: Declaration) -> str:
    """Return the text between a declaration's start and its head."""
    return document.text[declaration.start : declaration.signature[0]]

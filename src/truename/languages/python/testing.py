"""Python's tests, as pytest finds and names them. It runs those of unittest and Django too."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Iterable, Sequence

from truename.languages.semantics.testing import (
    Test,
    Testing,
    Trigger,
    decorator_text,
    without_colon_annotations,
)
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.syntax.dialect import words
from truename.text import globs
from truename.text.document import Document
from truename.text.paths import folders_above, join, name_of

_TEST_FILE = re.compile(r"test\w*\.py|\w+_tests?\.py")
_SAMPLE_FOLDERS = words("examples example docs doc scripts benchmarks")
# Methods that the standard library or the test runner calls on any object that has them.
_CALLED_BY_LIBRARIES = words(
    "read read1 readinto readline readlines write writelines close flush seek tell fileno isatty readable "
    "writable seekable closed keys items values get send throw asend athrow aclose setup teardown "
    "setup_method teardown_method setup_class teardown_class"
)
_EXAMPLE_LINE = re.compile(r"^[ \t]*(?:>>>|\.\.\.) (.*)", re.MULTILINE)
_EXAMPLE_GLOB = re.compile(r"""--doctest-glob[= ]\\?["']?([^\s"'\\]+)""")
_FIXTURE_NAME = re.compile(r"""\bname\s*=\s*["'](\w+)""")


class PythonTesting(Testing):
    inert = re.compile(
        r"^[ \t]*(?:#.*|import .*|from \S+ import (?:\([^)]*\)|.*))"
        # A string that stands as a statement, such as an attribute's docstring.
        r'|(?<=[^\s(\[{,=+\\]\n)\s*"""(?:(?!""")[\s\S])*"""$',
        re.MULTILINE,
    )
    spawning = words("subprocess pexpect Popen pytester")
    loading = words("import_module __import__ pkgutil runpy spec_from_file_location")
    loader = re.compile(
        r"\b(?:import_module|__import__|import_string|run_module|spec_from_file_location)\(\s*+"
        r"""(?!["'][\w.]+["']\s*[,)])(?:f?["']([^"'{%]*))?"""
    )
    loads_by_import = True
    names_need_import = True
    members_need_receiver = True
    passive_bases = words("object ABC Generic Protocol Exception NamedTuple TypedDict")
    example_runners = words("testmod DocTestSuite DocTestFinder run_docstring_examples")
    example_setting = "doctest"

    def tests(self, document: Document, declarations: Sequence[Declaration]) -> list[Test]:
        if not _TEST_FILE.fullmatch(name_of(document.path)):
            return []
        found = []
        for each in declarations:
            if each.local or _is_fixture(each):
                continue
            is_function = each.kind in ("function", "method") and each.name.startswith("test")
            # A class is listed for the tests that it inherits.
            if is_function or (each.kind == "class" and each.bases):
                classes = each.scope if is_function else (*each.scope, each.name)
                by_name = all(name.startswith("Test") for name in classes)
                node = "::".join((document.path, *each.scope, each.name))
                found.append(Test(node, each, "" if by_name else "TestCase"))
        return found

    def examples(self, text: str) -> str:
        return "\n".join(_EXAMPLE_LINE.findall(text)) if ">>>" in text else ""

    def example_id(self, path: str, paths: Collection[str], configs: str) -> str:
        patterns = [*_EXAMPLE_GLOB.findall(configs), *(["*.py"] if "--doctest-modules" in configs else [])]
        return path if any(globs.matches(pattern, name_of(path)) for pattern in patterns) else ""

    def without_annotations(self, head: str) -> str:
        return without_colon_annotations(head)

    def trigger(self, document: Document, declaration: Declaration) -> Trigger:
        unseen: Trigger = "owner" if declaration.scope else "load"
        if _is_fixture(declaration):
            automatic = "autouse" in decorator_text(document, declaration)
            return unseen if automatic or declaration.scope else "name"
        handed_on = Uses.of(document.kind).marks(declaration)
        hook = declaration.name.startswith(("pytest_", "setUp", "tearDown", "setup_", "teardown_"))
        known = bool(declaration.scope) and declaration.name in _CALLED_BY_LIBRARIES
        return unseen if handed_on or hook or known or declaration.implicit else "name"

    def fixture_names(self, document: Document, declaration: Declaration) -> Sequence[str]:
        if not _is_fixture(declaration):
            return ()
        return _FIXTURE_NAME.findall(decorator_text(document, declaration)) or [declaration.name]

    def loaded_first(self, path: str, paths: Collection[str]) -> Iterable[str]:
        return [each for folder in folders_above(path) if (each := join(folder, "__init__.py")) in paths]

    def loaded_with(self, path: str, paths: Collection[str]) -> Iterable[str]:
        return [each for folder in folders_above(path) if (each := join(folder, "conftest.py")) in paths]

    def is_standard(self, module: str) -> bool:
        return module.partition(".")[0] in sys.stdlib_module_names

    def may_be_loaded_unseen(self, path: str, paths: Collection[str]) -> bool:
        name = name_of(path)
        if name in ("__main__.py", "conftest.py") or not name.endswith(".py"):
            return False
        in_package = any(join(folder, "__init__.py") in paths for folder in folders_above(path))
        return (in_package or "settings" in name or "urls" in name) and _SAMPLE_FOLDERS.isdisjoint(
            path.split("/")
        )


def _is_fixture(declaration: Declaration) -> bool:
    return any(name.rpartition(".")[2] == "fixture" for name in declaration.decorators)

"""Go's tests, named by the arguments that `go test` takes."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from truename.languages.semantics.testing import Test, Testing, Trigger
from truename.syntax import Declaration
from truename.syntax.dialect import words
from truename.text.document import Document
from truename.text.paths import folder_of

_TEST_NAME = re.compile(r"(?!TestMain$)(?:Test|Example|Fuzz)(?![a-z])")


class GoTesting(Testing):
    inert = re.compile(r"^[ \t]*(?://.*|package \w+|import\s*(?:\([^)]*\)|.*))", re.MULTILINE)
    before_title = re.compile(r"""\b(?:[tb]\.Run|Describe|Context|It)\(\s*["`]\Z""")
    spawning = words("exec testscript")
    loads_by_import = True

    def is_test_code(self, path: str, declaration: Declaration | None = None) -> bool:
        return path.endswith("_test.go") or "testdata" in path.split("/")

    def tests(self, document: Document, declarations: Sequence[Declaration]) -> list[Test]:
        if not document.path.endswith("_test.go") or "testdata" in document.path.split("/"):
            return []
        package = f"./{folder_of(document.path)}".rstrip("/")
        functions = (each for each in declarations if each.kind == "function" and not each.local)
        return [
            Test(f"{package} -run ^{each.name}$", each) for each in functions if _TEST_NAME.match(each.name)
        ]

    def trigger(self, document: Document, declaration: Declaration) -> Trigger:
        if declaration.scope:
            # Any package may call an exported method through an interface of its own.
            return "owner" if declaration.name[0].isupper() else "name"
        return "load" if declaration.name in ("init", "TestMain") else "name"

    def may_be_loaded_unseen(self, path: str, paths: Collection[str]) -> bool:
        return False

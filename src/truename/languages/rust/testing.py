"""Rust's tests, named by the filter that `cargo test` takes."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from truename.languages.semantics.testing import Test, Testing, Trigger
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.syntax.dialect import words
from truename.text.document import Document

# A file that is the root of a crate, and so adds nothing to the paths of its tests.
_CRATE_ROOT = re.compile(
    r"(?:^|/)(?:src/(?:lib|main)|(?:tests|examples|benches|src/bin)/[^/]+(?:/main)?)\.rs$"
)
_DOC_LINE = re.compile(r"^[ \t]*//[/!](.*)", re.MULTILINE)


class RustTesting(Testing):
    inert = re.compile(r"^[ \t]*(?://.*|(?:pub(?:\([^)]*\))? )?(?:use [^;]*|mod \w+);)", re.MULTILINE)
    spawning = words("cargo_bin Command")

    def is_test_code(self, path: str, declaration: Declaration | None = None) -> bool:
        inline = declaration is not None and (_is_test(declaration) or "tests" in declaration.scope)
        return inline or super().is_test_code(path)

    def tests(self, document: Document, declarations: Sequence[Declaration]) -> list[Test]:
        modules = _modules_of(document.path)
        return [
            Test("::".join((*modules, *each.scope, each.name)), each)
            for each in declarations
            if _is_test(each)
        ]

    def examples(self, text: str) -> str:
        return "\n".join("\n".join(_DOC_LINE.findall(text)).split("```")[1::2]) if "```" in text else ""

    def example_id(self, path: str, paths: Collection[str], configs: str) -> str:
        crate, source, rest = path.rpartition("src/")
        # Only a library has doctests. Each is named for its file.
        return f"--doc {source}{rest}" if source and f"{crate}src/lib.rs" in paths else ""

    def trigger(self, document: Document, declaration: Declaration) -> Trigger:
        parent = declaration.parent
        if declaration.kind == "impl" or (parent and parent.kind == "impl" and parent.bases):
            # Operators, loops and generic code call a trait's methods without naming them.
            return "owner"
        if declaration.kind == "function" and Uses.of(document.kind).marks(declaration):
            return "load"
        return "name"


def _is_test(declaration: Declaration) -> bool:
    marks = (name.replace("::", ".").rpartition(".")[2] for name in declaration.decorators)
    return declaration.kind == "function" and any(mark in ("test", "rstest", "test_case") for mark in marks)


def _modules_of(path: str) -> list[str]:
    """Return the modules that lead to a file. A filter matches anywhere in a name, so fewer are safe."""
    if _CRATE_ROOT.search(path) or "src/" not in path:
        return []
    return path.rpartition("src/")[2].removesuffix(".rs").removesuffix("/mod").split("/")

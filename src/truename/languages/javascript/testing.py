"""JavaScript's and TypeScript's tests. Jest, Vitest, Mocha and Node's runner all take a file's path."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from truename.languages.semantics.testing import Test, Testing, Trigger, without_colon_annotations
from truename.syntax import Declaration
from truename.syntax.dialect import words
from truename.text.document import Document
from truename.text.paths import folders_above, join

_TEST_CALL = re.compile(r"^[ \t]*(?:await )?(?:describe|it|test|suite)(?:\.\w+)*\s*[(`]", re.MULTILINE)
_TEST_NAME = re.compile(r"[._-](?:test|spec)\.\w+$")
_CONFIGS = [
    f"{runner}.{part}.{extension}"
    for runner in ("jest", "vitest", "vite")
    for part in ("config", "setup")
    for extension in ("js", "ts", "mjs", "mts", "cjs", "cts")
]
_CALLED_BY_LIBRARIES = words("toString toJSON valueOf then next return throw handleEvent get set has")
_DEFAULT_EXPORT = re.compile(r"export\s+default\b|module\.exports\s*=")


class JavaScriptTesting(Testing):
    inert = re.compile(
        r"""^[ \t]*(?://.*|import\b[^;'"()]*['"][^'"\n]*['"]|export\s+(?:type\s+)?(?:\*.*|\{(?![^}]*\bdefault\b)[^}]*\}.*))""",
        re.MULTILINE,
    )
    before_title = re.compile(
        r"""(?<![\w.$])[xf]?(?:describe|context|suite|it|test|bench)(?:\.\w+)*\(\s*["'`]\Z"""
    )
    spawning = words("execa execaSync execSync execFile execFileSync spawn spawnSync fork")
    loader = re.compile(
        r"""(?:\b(?:require|import)\(\s*+(?!["'][^"']*["']\s*[,)])|\.glob\w*(?:<[^()]*>)?\([\s\[]*"""
        r"""|\brequire\.context\(\s*)(?:["'`]([^"'`$*]*))?"""
    )
    loads_by_import = True
    names_need_import = True
    names_may_be_modules = False
    passive_bases = words("Error")

    def tests(self, document: Document, declarations: Sequence[Declaration]) -> list[Test]:
        path = document.path
        is_test = _TEST_NAME.search(path) or (self.is_test_code(path) and _TEST_CALL.search(document.text))
        return [Test(path)] if is_test else []

    def without_annotations(self, head: str) -> str:
        return without_colon_annotations(head)

    def trigger(self, document: Document, declaration: Declaration) -> Trigger:
        if declaration.scope:
            unseen = declaration.implicit or declaration.decorators or declaration.kind == "constructor"
            return "owner" if unseen or declaration.name in _CALLED_BY_LIBRARIES else "name"
        # Its importers give a default export any name they like.
        default = _DEFAULT_EXPORT.search(document.text, declaration.start, declaration.offset + 1)
        return "load" if default or declaration.name == "default" or declaration.decorators else "name"

    def loaded_with(self, path: str, paths: Collection[str]) -> Iterable[str]:
        around = (join(folder, name) for folder in folders_above(path) for name in _CONFIGS)
        return [each for each in around if each in paths]

    def may_be_loaded_unseen(self, path: str, paths: Collection[str]) -> bool:
        return "setup" in path.lower() or "__mocks__/" in path

"""Imports are added, retargeted and removed in the style of the file that they stand in."""

from dataclasses import replace

import pytest

from truename.languages import Catalog
from truename.languages.semantics.import_edits import ImportChanges, ImportEdits
from truename.languages.semantics.import_statements import Binding
from truename.text.comma_list import CommaList

CATALOG = Catalog({})
LONG = "a_name_that_is_long_enough_to_push_the_line_past_the_width_of_it"


def named(module, name, **more):
    return Binding(module, name, name, **more)


def changed(path, text, add=(), remove=(), move=None):
    document = CATALOG.document(path, text)
    editor = ImportEdits.of(document.kind)
    bindings = {binding.local: binding for binding in editor.bindings(document)}
    changes = ImportChanges([bindings[name] for name in remove], [(binding, None) for binding in add])
    for name, module in (move or {}).items():
        changes.retarget(bindings[name], module=module)
    style = replace(editor.style(document), is_own=lambda module: module.startswith(("shop", "@/")))
    return editor.rewrite(document, changes, style)


CASES = {
    "joins a sorted list": ("a.py", "from m import B, a, c\n", {"add": [named("m", "b")]}, "from m import B, a, b, c\n"),
    "an alias stands apart from plain names": ("a.py", "from m import a, b\n", {"add": [Binding("m", "c", "d")]}, "from m import a, b\nfrom m import c as d\n"),
    "is not doubled": ("a.py", "from m import a\n", {"add": [named("m", "a")]}, "from m import a\n"),
    "opens a section": ("a.py", "import os\n\nfrom .z import z\n", {"add": [named("shop.a", "a")]}, "import os\n\nfrom shop.a import a\n\nfrom .z import z\n"),
    "follows the docstring": ("a.py", '"""Doc."""\n\ndef f(): ...\n', {"add": [named("m", "a")]}, '"""Doc."""\n\nfrom m import a\n\n\ndef f(): ...\n'),
    "leaves a comment with its function": ("a.py", "#!/bin/python\n# Why.\ndef f(): ...\n", {"add": [named("m", "a")]}, "#!/bin/python\n\nfrom m import a\n\n\n# Why.\ndef f(): ...\n"),
    "is sorted anew": ("a.py", "from shop.a import a  # why\nfrom shop.m import m\n", {"move": {"a": "shop.z"}}, "from shop.m import m\nfrom shop.z import a  # why\n"),
    "stays where nothing is sorted": ("a.py", "from shop.m import m\nfrom shop.b import b\nfrom shop.c import c\n", {"move": {"b": "shop.z"}}, "from shop.m import m\nfrom shop.z import b\nfrom shop.c import c\n"),
    "stays in its function": ("a.py", "def f():\n    from m import a, b\n    return a\n", {"move": {"a": "n"}}, "def f():\n    from m import b\n    from n import a\n    return a\n"),
    "wraps": ("a.py", "from some.module import other\n", {"add": [named("some.module", LONG)]}, f"from some.module import (\n    {LONG},\n    other,\n)\n"),
    "unwraps": ("a.py", f"from some.module import (\n    {LONG},\n    other,\n)\n", {"remove": [LONG]}, "from some.module import other\n"),
    "keeps comments in a list": ("a.py", "from m import (\n    a,  # one\n    b,  # two\n)\n", {"remove": ["a"], "add": [named("m", "c")]}, "from m import (\n    b,  # two\n    c,\n)\n"),
    "one name a statement": ("a.py", "from m import a\nfrom m import c\n", {"add": [named("m", "b")]}, "from m import a\nfrom m import b\nfrom m import c\n"),
    "closes a section": ("a.py", "import os\n\nimport shop\n\n\nx = 1\n", {"remove": ["shop"]}, "import os\n\n\nx = 1\n"),
    "one of several modules": ("a.py", "import os, sys\n", {"remove": ["os"]}, "import sys\n"),
    "the last import": ("a.py", '"""Doc."""\n\nimport os\n\n\ndef f(): ...\n', {"remove": ["os"]}, '"""Doc."""\n\n\ndef f(): ...\n'),
    "opens a guard": ("a.py", "import os\n\nx = 1\n", {"add": [named("m", "A", types_only=True), named("m", "B", types_only=True)]}, "import os\nfrom typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from m import A, B\n\nx = 1\n"),
    "closes a guard": ("a.py", "from typing import TYPE_CHECKING, Any\n\nif TYPE_CHECKING:\n    from m import A\n\nx = 1\n", {"remove": ["A"]}, "from typing import Any\n\nx = 1\n"),
    "leaves a guard": ("a.py", "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from m import A\n\nx = 1\n", {"add": [named("m", "A")]}, "from m import A\n\nx = 1\n"),
    "keeps a block whole": ("a.py", "try:\n    import a\nexcept ImportError:\n    pass\n", {"remove": ["a"]}, "try:\n    pass\nexcept ImportError:\n    pass\n"),
    "quotes and semicolons": ("a.ts", "import {a} from './a'\n\nf()\n", {"add": [named("./b", "b")]}, "import {a} from './a'\nimport {b} from './b'\n\nf()\n"),
    "loses its list": ("a.ts", 'import A, { b } from "./a";\n', {"move": {"b": "./b"}}, 'import A from "./a";\nimport { b } from "./b";\n'),
    "type statement": ("a.ts", 'import { a } from "./a";\n', {"add": [named("./a", "T", types_only=True)]}, 'import { a } from "./a";\nimport type { T } from "./a";\n'),
    "inline type": ("a.ts", 'import { a, type T } from "./a";\nimport { b } from "./b";\n', {"move": {"T": "./b"}}, 'import { a } from "./a";\nimport { b, type T } from "./b";\n'),
    "re-export": ("a.ts", 'export { a, b as c } from "./a";\n', {"move": {"c": "./b"}}, 'export { a } from "./a";\nexport { b as c } from "./b";\n'),
    "after a directive": ("a.tsx", '"use client";\n\n/** Doc. */\nexport const a = 1;\n', {"add": [named("./b", "b")]}, '"use client";\n\nimport { b } from "./b";\n\n/** Doc. */\nexport const a = 1;\n'),
    "after pragmas": ("a.ts", "/* eslint-disable */\n// @ts-nocheck\n// Why.\nconst a = 1;\n", {"add": [named("./b", "b")]}, '/* eslint-disable */\n// @ts-nocheck\n\nimport { b } from "./b";\n\n// Why.\nconst a = 1;\n'),
    "CommonJS": ("a.js", "const { a, b: c } = require('./a');\n", {"move": {"c": "./b"}, "add": [named("./a", "z")]}, "const { a, z } = require('./a');\nconst { b: c } = require('./b');\n"),
    "gains parentheses": ("a.go", 'package a\n\nimport "fmt"\n\nvar x int\n', {"add": [Binding("shop/b", "", "b")]}, 'package a\n\nimport (\n\t"fmt"\n\n\t"shop/b"\n)\n\nvar x int\n'),
    "first of a Go file": ("a.go", "package a\n\nvar x int\n", {"add": [Binding("os", "", "os")]}, 'package a\n\nimport "os"\n\nvar x int\n'),
    "last of a Go file": ("a.go", 'package a\n\nimport (\n\t"os"\n)\n\nvar x int\n', {"remove": ["os"]}, "package a\n\nvar x int\n"),
}  # fmt: skip


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("case", CASES)
def test_an_import(case, newline):
    path, text, changes, expected = CASES[case]
    assert changed(path, text.replace("\n", newline), **changes) == expected.replace("\n", newline)


@pytest.mark.parametrize(
    ("path", "head", "rest", "deleted", "left"),
    [
        ("a.py", "import os\nimport re\nimport sys\n", "def g(os): return os\n", "x = os.sep, re\ny = 1\n", "import sys\n"),
        ("a.py", "import a.b\nimport a.c\n", "x: 'a.b.T'\n", "y = a.c\n", "import a.b\n"),
        ("a.py", "from m import a, b\n", "__all__ = ['a']\nz = [b for b in () if b]\n", "y = a, b\n", "from m import a\n"),
        ("a.ts", "import { a, b } from 'm'\n", "f({ a }, (b) => b, x.b)\n", "g(a, b)\n", "import { a } from 'm'\n"),
        ("a.go", 'package a\n\nimport (\n\t"io"\n\t"os"\n)\n', "func f() { io := io.EOF; os := 1; _ = os }\n", "var x = os.Args\n", 'package a\n\nimport (\n\t"io"\n)\n'),
    ],
)  # fmt: skip
def test_only_the_imports_that_an_edit_left_unused_go(path, head, rest, deleted, left):
    before = CATALOG.document(path, head + rest + deleted)
    assert ImportEdits.of(before.kind).without_unused(before, before.with_text(head + rest)) == left + rest


def test_a_list_without_a_trailing_comma_stays_so():
    names = CommaList("[\n  a,\n  b // why\n]", [(4, 5), (9, 10)])
    names.insert(2, "c")
    assert names.text == "[\n  a,\n  b, // why\n  c\n]"
    names.remove(2)
    assert (names.text, names.items) == ("[\n  a,\n  b // why\n]", ["a", "b"])

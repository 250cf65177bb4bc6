"""Deleting a symbol: what goes with it, and what stops it."""

import json

import pytest
from edits.marked import applies

from support import lines
from truename import syntax
from truename.languages import Catalog
from truename.languages.semantics.editing import Editing


def delete(name):
    return "edit_symbol", {"symbol_name": name, "action": "delete"}


async def test_python_imports_and_export_lists_follow(project):
    files = {
        "pkg/__init__.py": 'from pkg.a import «gone, |»kept\n\n__all__ = («"gone", "kept"|"kept",»)\n',
        "pkg/a.py": """
            «import json
            |»import os

            __all__ = [«
                "gone",  # old|»
                "kept",
            ]
            «

            def gone():
                return json.dumps(os.name)
            |»

            def kept():
                return os.name
            """,
        "more.py": 'from pkg.a import «gone, |»kept\n\n__all__ = ["kept"] + [«"gone"|»]\n',
        "main.py": "from pkg import kept\n\nkept()\n",
    }
    await applies(project, files, delete("gone"))


async def test_javascript_imports_and_export_lists_follow(project):
    files = {
        "tsconfig.json": json.dumps({"compilerOptions": {"allowJs": True, "noEmit": True}}),
        "util.ts": "export const one = 1, two = 2\n",
        "a.ts": 'import { «one, |»two } from "./util"\n«const gone = () => one\n|»const kept = two\n'
        "export { «gone, |»kept }\n",
        "index.ts": 'export { «gone, |»kept } from "./a"\n',
        "b.js": "«function old() {}\n|»function used() {}\nmodule.exports = { «old, |»used }\n",
        "c.js": 'require("./b").used()\n',
        "e.ts": 'import "./d"\n',
        "d.ts": "«const last = 1\n|»console.log(2)\nexport {« last |»}\n",
    }
    await applies(project, files, delete("gone"), delete("old"), delete("last"))


async def test_a_possible_use_can_be_rejected_and_mentions_are_listed(project):
    project.write(
        {"a.py": "class A:\n    def old(self): ...\ndef f(x): x.old()\n# Once we called old here.\n"}
    )
    workspace = await project.open(write=True)
    accepted = await workspace.edit_symbol(symbol_name="old", action="delete", accept=["all"], apply=True)
    assert (accepted.applied, lines(accepted.possible)) == (False, project.sites("a.py", "def f(x): x.old()"))
    answer = await workspace.edit_symbol(
        symbol_name="old", action="delete", reject=project.sites("a.py", "def f(x): x.old()"), apply=True
    )
    assert (answer.applied, lines(answer.sections["mentions"])) == (
        True,
        project.sites("a.py", "# Once we called old"),
    )


async def test_a_deletion_that_renumbers_stops(project):
    source = "from enum import Enum, auto\nclass E(Enum):\n    A = auto()\n    B = auto()\nprint(E.B.value)\n"
    workspace = await project.write({"a.py": source}).open(write=True)
    answer = await workspace.edit_symbol(symbol_name="E.A", action="delete", apply=True)
    assert ("known by its position" in answer.error.message, project.read("a.py")) == (True, source)


@pytest.mark.parametrize(
    ("path", "source", "counts"),
    [
        ("a.py", "class E(Enum):\n it = 1\n b = 2", False),
        ("a.py", "class E(StrEnum):\n it = auto()\n b = auto()", False),
        ("a.py", "@dataclass\nclass P:\n it: int = 0\n b: int = 0", True),
        ("a.py", "@dataclass(kw_only=True)\nclass P:\n it: int = 0\n b: int = 0", False),
        ("a.py", "class P(NamedTuple):\n a: int\n it: int", False),
        ("a.ts", "enum E { it, b }", True),
        ("a.ts", "enum E { it, b = 4 }", False),
        ("a.ts", "class A { constructor(private it: 1, b: 2) {} }", True),
        ("a.go", "package a\nconst (\n a = iota\n it\n b\n)", True),
        ("a.go", "package a\nconst (\n it = 1\n b = 1 << iota\n)", True),
        ("a.go", "package a\nconst (\n a = iota\n it\n)", False),
        ("a.rs", "enum E { it, B }", True),
        ("a.rs", "enum E { it, B(u8) }", False),
        ("a.rs", "#[repr(C)]\nstruct S { it: u8, b: u8 }", True),
        ("a.c", "enum { it, b };", True),
        ("a.c", "struct s { int it; int b; };", True),
        ("A.java", "enum E { it(1), B(2) }", True),
        ("a.cs", "enum E { it, B }", True),
    ],
)
def test_which_declarations_give_others_their_position(path, source, counts):
    document = Catalog().document(path, source)
    declaration = next(one for one in syntax.declarations(document) if one.name == "it")
    assert Editing.of(document.kind).gives_position(document, declaration) is counts

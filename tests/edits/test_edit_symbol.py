"""Replacing, inserting beside and deleting declarations."""

import pytest

from support import codes, lines
from truename import syntax
from truename.errors import InputError
from truename.languages import Catalog
from truename.refactor import placement
from truename.text.splice import splice

PY = "class A:\n    # About f.\n    @mark\n    def f(self):\n        return 1\n\n    def g(self): ...\n"
F = "    @mark\n    def f(self):\n        return 1\n"
TS = "class A {\n  /** About f. */\n  f() {\n    return 1;\n  }\n\n  x = 1;\n}\n"


def edited(path, source, name, action, text=""):
    document = Catalog().document(path, source)
    declaration = next(found for found in syntax.declarations(document) if found.name == name)
    if action in ("before", "after"):
        return splice(source, placement.insert(document, declaration, text, after=action == "after"))
    edit = placement.replace(document, declaration, text) if text else placement.delete(document, declaration)
    return splice(source, [edit])


@pytest.mark.parametrize(
    "text",
    [
        "@new\ndef f(self):\n    return 2",
        "\n    @new\n    def f(self):\n        return 2\n\n",
        "@new\n    def f(self):\n        return 2",
        "        @new\r\n        def f(self):\r\n            return 2\r\n",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_replacement_gets_the_files_indentation_and_line_ends(text, newline):
    expected = PY.replace("mark", "new").replace("1", "2").replace("\n", newline)
    assert edited("a.py", PY.replace("\n", newline), "f", "replace", text) == expected


def test_docstrings_are_indented_and_other_strings_are_not():
    text = 'def f(self):\n    """A.\n\n    B.\n    """\n    return """x\n  y\n"""'
    fitted = '    def f(self):\n        """A.\n\n        B.\n        """\n        return """x\n  y\n"""\n'
    assert edited("a.py", PY, "f", "replace", text) == PY.replace(F, fitted)


@pytest.mark.parametrize(
    ("path", "source", "name", "action", "text", "expected"),
    [
        ("a.py", PY, "f", "before", "x = 1", PY.replace("    # About", "    x = 1\n\n    # About")),
        ("a.py", PY, "g", "after", "def h(self):\n    pass", PY + "\n    def h(self):\n        pass\n"),
        ("a.py", "def f(): ...", "f", "after", "def g(): ...", "def f(): ...\n\n\ndef g(): ..."),
        ("a.py", PY, "f", "delete", "", "class A:\n    def g(self): ...\n"),
        ("a.py", PY, "g", "delete", "", "class A:\n    # About f.\n" + F),
        ("a.py", "class A:\n    def f(self): ...\nx = 1\n", "f", "delete", "", "class A:\n    pass\nx = 1\n"),
        ("a.py", "class A: x = 1\n", "x", "delete", "", "class A: pass\n"),
        ("a.py", "a = 1\nb = 2  # two\nc = 3\n", "b", "delete", "", "a = 1\nc = 3\n"),
        ("a.ts", TS, "f", "replace", "f() {\n    return 2;\n  }", TS.replace("n 1", "n 2")),
        ("a.ts", TS, "f", "replace", "/** New. */\nf() {\n  return 1;\n}", TS.replace("About f", "New")),
        ("a.ts", TS, "x", "replace", "x = 2;", TS.replace("x = 1", "x = 2")),
        ("a.ts", TS, "f", "delete", "", "class A {\n  x = 1;\n}\n"),
        ("a.ts", "enum E { A, B, C }\n", "B", "delete", "", "enum E { A, C }\n"),
        ("a.ts", "enum E {\n  A\n}\n", "A", "after", "B", "enum E {\n  A,\n  B\n}\n"),
        ("a.ts", "enum E {\n  A,\n}\n", "A", "before", "B", "enum E {\n  B,\n  A,\n}\n"),
        ("a.ts", "export const a = 1;\nlet b;\n", "a", "delete", "", "let b;\n"),
        (
            "a.go",
            "package a\n\n// F is.\nfunc F() {}\n\nvar x int\n",
            "F",
            "delete",
            "",
            "package a\n\nvar x int\n",
        ),
        ("a.go", "package a\n\ntype T int\n", "T", "replace", "type T bool", "package a\n\ntype T bool\n"),
        ("a.rs", "#[derive(Debug)]\nstruct S;\n\nfn f() {}\n", "S", "delete", "", "fn f() {}\n"),
        ("a.c", "struct s { int a; };\nint b;\n", "s", "delete", "", "int b;\n"),
    ],
)
def test_layout(path, source, name, action, text, expected):
    assert edited(path, source, name, action, text) == expected


@pytest.mark.parametrize(
    ("path", "source"), [("a.py", "a, b = 1, 2\n"), ("a.py", "a = b = 1\n"), ("a.c", "int a, b;\n")]
)
def test_a_statement_that_declares_two_names_is_refused(path, source):
    with pytest.raises(InputError, match="one statement with b"):
        edited(path, source, "a", "delete")


async def test_a_replacement_is_applied_and_reports_what_it_broke(project):
    project.write({"a.py": "def f(x): return x\n", "b.py": "from a import f\nf(1)\nold_error\n"})
    workspace = await project.open(write=True)
    preview = await workspace.edit_symbol(symbol_name="f", text="def f(x, y): return x")
    assert (project.read("a.py"), lines(preview.sections["new_errors"])) == (
        "def f(x): return x\n",
        project.sites("b.py", "f(1)"),
    )
    answer = await workspace.apply_edit(preview.edit_id)
    assert (project.read("a.py"), lines(answer.sections["new_errors"])) == (
        "def f(x, y): return x\n",
        project.sites("b.py", "f(1)"),
    )
    for arguments in ({"text": " \n"}, {"action": "delete", "text": "x"}):
        assert (await workspace.edit_symbol(symbol_name="f", **arguments)).error.code == "bad_argument"


async def test_a_replacement_lists_the_uses_that_no_server_could_judge(project):
    project.write({"a.py": "class A:\n    def scale(self): ...\ndef f(x): x.scale()\n"})
    workspace = await project.open(write=True)
    for apply, verdict in ((False, ""), (True, "; 0 new errors")):
        answer = await workspace.edit_symbol(
            symbol_name="scale", text="def scale(self, by): ...", apply=apply
        )
        assert answer.summary == f"replace A.scale: 1 file{verdict}; 1 use not checked"
        assert (lines(answer.possible), answer.applied) == (
            project.sites("a.py", "def f(x): x.scale()"),
            apply,
        )


async def test_a_delete_needs_there_to_be_no_use(project):
    source = """
        class A:
            def used(self): ...
            def perhaps(self): ...
            def __len__(self): return 0
            def unused(self): return self.unused()
        def f(a: A, b): return a.used(), b.perhaps()
    """
    before = project.write({"a.py": source}).tree()
    workspace = await project.open(write=True)
    used, perhaps, implicit = [
        await workspace.edit_symbol(symbol_name=name, action="delete", apply=True)
        for name in ("used", "perhaps", "__len__")
    ]
    assert [answer.error.code for answer in (used, perhaps, implicit)] == ["refused"] * 3
    assert (lines(used.sections["uses"]), lines(perhaps.possible)) == (
        project.sites("a.py", "def f(a: A, b): return"),
        project.sites("a.py", "def f(a: A, b): return"),
    )
    assert project.tree() == before
    answer = await workspace.edit_symbol(symbol_name="unused", action="delete", apply=True)
    assert (answer.applied, codes(answer), "unused" in project.read("a.py")) == (True, [], False)


async def test_a_property_is_replaced_by_line_and_deleted_whole(project):
    setter = "    @x.setter\n    def x(self, value): ...\n"
    project.write({"a.py": "class A:\n    @property\n    def x(self): ...\n\n" + setter})
    workspace = await project.open(write=True)
    assert (await workspace.edit_symbol(symbol_name="A.x", text="x = 1")).error.code == "ambiguous"
    await workspace.edit_symbol(file_path="a.py", line=6, text=setter.replace("value", "v"), apply=True)
    assert project.read("a.py").endswith("(self): ...\n\n" + setter.replace("value", "v"))
    await workspace.edit_symbol(symbol_name="A.x", action="delete", apply=True)
    assert project.read("a.py") == "class A:\n    pass\n"

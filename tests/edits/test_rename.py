"""Renames against real servers. Those that one small project shows are in `tests/cases/rename`."""

import codecs
import functools
import os
import sys

import pytest

from support import codes, lines, need
from truename.errors import ServerError
from truename.frontends.render.answers import Style, as_text
from truename.tools import editing


async def becomes(project, before, expected, new, **target):
    workspace = await project.open(write=True)
    answer = await workspace.rename_symbol(new_name=new, apply=True, **target)
    assert (answer.status, answer.applied) == ("complete", True), as_text(answer, Style())
    assert project.tree() == expected
    assert answer.sections["new_errors"] == []
    assert (await workspace.undo_edit()).status == "complete"
    assert project.tree() == before
    return answer


async def stops(project, files, new, **target):
    before = project.write(files).tree()
    answer = await (await project.open(write=True)).rename_symbol(new_name=new, apply=True, **target)
    assert (answer.status, answer.applied, project.tree()) == ("error", False, before)
    return answer


@pytest.mark.parametrize(
    "caller",
    [
        "def f(x): return x.scale(size=1)",
        "def f(**options): return A().scale(**options)\nf(size=1)",
    ],
)
async def test_a_parameter_that_may_be_named_elsewhere_stops(project, caller):
    files = {"a.py": f"class A:\n    def scale(self, size):\n        return size\n{caller}\n"}
    answer = await stops(project, files, "length", file_path="a.py", line=2, character=21)
    assert lines(answer.possible) == [f"a.py:{4 + caller.count(chr(10))}"]


@pytest.mark.parametrize(
    "doubt",
    [
        "def f(x): return x.on_save()",
        "getattr(A(), 'on_save')",
        "def f(event): return getattr(A(), 'on_' + event)",
        "'{0.on_save}'.format(A())",
        "def f(x: A | B): return x.on_save()",
    ],
)
async def test_possible_sites_stop_it_until_forced(project, doubt):
    source = f"class A:\n    def on_save(self): pass\nclass B:\n    def on_save(self): pass\n{doubt}\n"
    answer = await stops(project, {"a.py": source}, "on_store", symbol_name="A.on_save")
    site = project.site("a.py", doubt)
    assert (answer.error.code, lines(answer.possible)) == ("refused", [site])
    workspace = await project.open(write=True)
    assert site in (await workspace.apply_edit(answer.edit_id)).error.message
    assert (await workspace.apply_edit(answer.edit_id, force=True)).applied
    assert "class A:\n    def on_store" in project.read("a.py")


@pytest.mark.parametrize(
    ("source", "target", "new"),
    [
        ("def one(): return 1\ndef two(): return 2\n", "one", "two"),
        ("class A:\n    def two(self): pass\nclass B(A):\n    def one(self): pass\n", "one", "two"),
        ("def one(x): return 1\nprint(len('a'))\n", "one", "len"),
        ("one = 1\ndef f(two):\n    return one + two\n", "one", "two"),
    ],
)
async def test_a_clash_that_is_no_error_to_the_compiler_stops_it(project, source, target, new):
    assert "clashes" in (await stops(project, {"a.py": source}, new, symbol_name=target)).error.message


async def test_added_errors_stop_it(project):
    files = {"a.py": "def one(): pass\n", "b.py": "from a import *\none()\n"}
    answer = await stops(project, files, "_one", symbol_name="one")
    assert lines(answer.sections["new_errors"]) == project.sites("b.py", "one()")


@pytest.mark.parametrize(
    "choice",
    [
        "try:\n    {}\nexcept ImportError:\n    {}",
        "if sys.platform == 'win32':\n    {}\nelse:\n    {}",
        "if sys.version_info < (3,):\n    {}\nelse:\n    {}",
    ],
)
@pytest.mark.parametrize(
    "other", ["one = None", "def one(): pass", "from c import one", "from c import uno as one"]
)
async def test_a_name_with_a_fallback_is_never_half_renamed(project, choice, other):
    user = f"import sys\n{choice.format('from a import one', other)}\ndef use(): print(one)\n"
    files = {"a.py": "def one(): pass\n", "b.py": user, "c.py": "def one(): pass\ndef uno(): pass\n"}
    workspace = await project.write(files).open()
    starts = [("a.py", "one"), *[("b.py", "def ^one")] * other.startswith("def")]
    for start in starts:
        answer = await workspace.rename_symbol(**project.at(*start), new_name="two")
        changed = [
            line for row in answer.results if row.fields["path"] == "b.py" for line in row.fields["lines"]
        ]
        if changed != [3, 5, 6]:
            assert {site.line for site in answer.possible} >= {3, 5} - {*changed}
            assert "[not applied, needs force, edit_id" in as_text(answer, Style())


async def test_other_scopes_and_modules_of_the_name_do_not_stop_it(project):
    user = "from one import one\nprint(one, [one for one in 'ab'], lambda one: one)\ndef f(one): return one\n"
    workspace = await project.write({"one.py": "def one(): pass\n", "b.py": user}).open(write=True)
    assert (await workspace.rename_symbol(symbol_name="one.py::one", new_name="two", apply=True)).applied
    assert project.read("b.py") == user.replace("import one", "import two").replace("print(one", "print(two")


async def test_an_override_of_a_dependency_stops_it(project):
    source = "import threading\nclass Job(threading.Thread):\n    def run(self): pass\n"
    assert "Thread.run" in (await stops(project, {"a.py": source}, "go", symbol_name="Job.run")).error.message


async def test_bad_requests(project):
    before = project.write({"a.py": "import json, b\ndef f(): return json.dumps(1)\n", "b.py": ""}).tree()
    workspace = await project.open(write=True)
    for target, new, words in [
        ("def ^f", "class", "keyword"),
        ("def ^f", "a.b", "identifier"),
        ("def ^f", "1x", "identifier"),
        ("def ^f", "f", "already"),
        ("^dumps", "dump_it", "dependency"),
        (", ^b", "c", "move_file"),
    ]:
        answer = await workspace.rename_symbol(
            new_name=new, apply=True, force=True, **project.at("a.py", target)
        )
        assert words in answer.error.message
    assert project.tree() == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
async def test_only_the_name_changes_whatever_the_file(project):
    use = "from lib import NAME\nprint('é', NAME())\n"
    files = {
        "lib.py": ("def NAME(): return 1\n", "utf-8-sig"),
        "bom.py": (use, "utf-8-sig"),
        "wide.py": (use, "utf-16"),
        "latin.py": ("# coding: latin-1\n" + use, "latin-1"),
        "crlf.py": (use.replace("\n", "\r\n"), "utf-8"),
        "mixed.py": ("from lib import NAME\r\nNAME()\nNAME()\rNAME()\r\n", "utf-8"),
        "unended.py": ("from lib import NAME\nNAME", "utf-8"),
        "odd.py": ("# a\u2028b\n\f\nfrom lib import NAME\nprint('😀😀', NAME())\n", "utf-8"),
        "script.py": ("#!/usr/bin/env python\n" + use, "utf-8"),
    }

    def written(name):
        return project.write(
            {p: text.replace("NAME", name).encode(codec) for p, (text, codec) in files.items()}
        )

    written("total")
    (project.root / "script.py").chmod(0o755)
    os.symlink("script.py", project.root / "link.py")
    expected, before = written("amount").tree(), written("total").tree()
    assert before["wide.py"].startswith(codecs.BOM_UTF16)
    await becomes(project, before, expected, "amount", symbol_name="total")
    assert (project.root / "link.py").is_symlink()
    assert (project.root / "script.py").stat().st_mode & 0o777 == 0o755
    refused = await (await project.open()).rename_symbol(symbol_name="total", new_name="合計")
    assert "latin.py is stored as" in refused.error.message


async def test_a_new_caller_makes_a_preview_stale(project):
    workspace = await project.write({"a.py": "def total(): pass\ntotal()\n"}).open(write=True)
    preview = await workspace.rename_symbol(symbol_name="total", new_name="amount")
    assert (preview.applied, codes(preview)) == (False, [])
    assert "+def amount(): pass\n" in preview.diff
    before = project.write({"b.py": "from a import total\n"}).tree()
    answer = await workspace.apply_edit(preview.edit_id, force=True)
    assert (answer.error.code, "b.py" in answer.error.message, project.tree()) == ("stale_edit", True, before)


async def test_a_staleness_check_that_times_out_refuses(project, monkeypatch):
    before = project.write({"a.py": "def total(): pass\n"}).tree()
    workspace = await project.open(write=True)
    preview = await workspace.rename_symbol(symbol_name="total", new_name="amount")

    # A tool reads its parameters from this function on first use.
    @functools.wraps(editing.files_spelling.run)
    async def times_out(call, word):
        raise ServerError("timeout", "The call ran out of time.")

    monkeypatch.setattr(editing.files_spelling, "run", times_out)
    answer = await workspace.apply_edit(preview.edit_id, force=True)
    assert (answer.error.code, "ran out of time" in answer.error.message, project.tree()) == (
        "refused",
        True,
        before,
    )


async def test_a_name_past_the_limit_is_refused(project):
    assert (await stops(project, {"a.py": "x = 1\n"}, "y" * 1001, symbol_name="x")).error.code == "limit"


async def test_a_large_diff_is_cut_and_kept_whole_on_disk(project):
    workspace = await project.write({"a.py": "def total(): pass\n" + "total()\n" * 600}).open()
    answer = await workspace.rename_symbol(symbol_name="total", new_name="amount")
    assert len(answer.diff) <= 4000
    with open(answer.details["diff_path"]) as whole:
        assert whole.read().count("+amount()") == 600


GO = {
    "go.mod": "module example.test/m\ngo 1.21\n",
    "a.go": """
        package m
        type Shape interface{ Area() int }
        type Box struct{}
        // Area is in a comment.
        func (Box) Area() int { return 1 }
        type Dot struct{}
        func (Dot) Area() int { return 0 }
        var shapes = []Shape{Box{}, Dot{}}
        func sum() int { return shapes[0].Area() + Box{}.Area() }
    """,
}


async def test_a_go_caller_behind_a_build_tag_is_changed_or_listed(project):
    need("gopls")
    tagged = {"b.go": "//go:build special\n\npackage m\nvar n = Box{}.Area()\n"}
    workspace = await project.write(GO | tagged).open()
    answer = await workspace.rename_symbol(symbol_name="Box.Area", new_name="Size")
    assert "+var n = Box{}.Size()" in answer.diff or (
        lines(answer.possible) == project.sites("b.go", "var n") and "needs_force" in codes(answer)
    )


async def test_rust_shorthands_also_inside_macros(project):
    need("rust-analyzer")
    project.configure("call_timeout_ms = 200000")
    project.write({"Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n'})
    macro = "macro_rules! same { ($e:expr) => { $e } }\npub struct P { pub size: i32 }\n"
    project.write(
        {"src/lib.rs": macro + "pub fn f(size: i32) -> [P; 2] { [P { size }, same!(P { size })] }\n"}
    )
    preview = await (await project.open()).rename_symbol(symbol_name="P.size", new_name="width")
    assert "[P { width: size }, same!(P { width: size })]" in preview.diff

"""Renames against real servers. In a fixture, each `§` stands for a site that must get the new name."""

import codecs
import json
import os
import sys

import pytest

from support import codes, lines, need
from truename.frontends.render import Style, as_text


def spelt(files, name):
    return {path: text.replace("§", name) for path, text in files.items()}


async def renames(project, files, old, new, **target):
    """Exactly the marked sites change, with no error, and undo restores every byte."""
    expected = project.write(spelt(files, new)).tree()
    before = project.write(spelt(files, old)).tree()
    return await becomes(project, before, expected, new, **(target or {"symbol_name": old}))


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


async def test_a_function_with_its_aliases_and_export_list(project):
    files = {
        "pkg/__init__.py": 'from .cart import §\n__all__ = ["§"]\n',
        "pkg/again.py": "from .cart import § as §\n§()\n",
        "far.py": "from pkg.again import §\n§()\n",
        "pkg/cart.py": 'def §():\n    """total of it"""\n    return 1  # total\nLABEL = "total"\n',
        "use.py": """
            import pkg.cart
            from pkg import § as sum_up
            total = pkg.cart.§
            print(sum_up(), total(), f"{pkg.§()} is the total")
        """,
    }
    answer = await renames(project, files, "total", "amount", symbol_name="pkg/cart.py::total")
    assert lines(answer.possible) == ["pkg/cart.py:4"]


@pytest.mark.parametrize("start", ["Base.prep", "Left.prep"])
async def test_a_method_with_its_whole_family(project, start):
    files = {
        "a.py": """
            class Base:
                def §(self): return 1
            class Left(Base):
                def §(self): return super().§()
            class Stranger:
                def prep(self): return 2
        """,
        "b.py": """
            from a import Base, Stranger
            class Right(Base):
                def §(self): return Base.§(self)
            def use(x: "Right"): return x.§() + Stranger().prep()
        """,
    }
    await renames(project, files, "prep", "prepare", symbol_name=start)


async def test_a_class_in_string_annotations_and_a_property_with_its_setter(project):
    files = {"a.py": 'class §:\n    def copy(self) -> "§": return §()\nitems: "list[§]" = []\n'}
    await renames(project, files, "Cart", "Basket")
    source = """
        class A:
            @property
            def §(self): return 1
            @§.setter
            def §(self, value): pass
        A().§ = A().§
    """
    await renames(project, {"a.py": source}, "size", "length")


async def test_a_dataclass_field_with_its_keyword_arguments(project):
    source = "from dataclasses import dataclass\n@dataclass\nclass A:\n    §: int\nprint(A(§=1).§)\n"
    await renames(project, {"a.py": source}, "size", "length")


async def test_a_parameter_with_its_keyword_arguments(project):
    files = {
        "a.py": "def scale(§):\n    return § * 2\ndef other(size):\n    return scale(§=size)\n",
        "b.py": "from a import scale, other\nscale(§=other(size=1))\n",
    }
    await renames(project, files, "size", "length", file_path="a.py", line=1, character=11)


@pytest.mark.parametrize(
    "caller",
    [
        "def f(x): return x.scale(size=1)",
        "def f(**options): return A().scale(**options)\nf(size=1)",
        "class B(A):\n    def scale(self, size): return 0",
    ],
)
async def test_a_parameter_that_may_be_named_elsewhere_stops(project, caller):
    files = {"a.py": f"class A:\n    def scale(self, size):\n        return size\n{caller}\n"}
    answer = await stops(project, files, "length", file_path="a.py", line=2, character=21)
    assert lines(answer.possible) == [f"a.py:{4 + caller.count(chr(10))}"]


async def test_a_constructors_parameter_may_come_through_a_variable(project):
    source = "class A:\n    def __init__(self, §): ...\nA(§=1)\n"
    target = {"file_path": "a.py", "line": 2, "character": 24}
    await renames(project, {"a.py": source}, "size", "length", **target)
    files = {"b.py": "from a import A\nkinds = [A]\nOPTIONS = dict(size=1)\nkinds[0](**OPTIONS)\n"}
    assert lines((await stops(project, files, "length", **target)).possible) == ["b.py:3"]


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
    assert (answer.error.code, lines(answer.possible)) == ("refused", ["a.py:5"])
    workspace = await project.open(write=True)
    assert "a.py:5" in (await workspace.apply_edit(answer.edit_id)).error.message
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


async def test_added_errors_stop_it_and_old_ones_do_not(project):
    files = {"a.py": "def one(): pass\n", "b.py": "from a import *\none()\n"}
    answer = await stops(project, files, "_one", symbol_name="one")
    assert lines(answer.sections["new_errors"]) == ["b.py:2"]
    await renames(
        project, {"a.py": "def §(x: int): pass\n", "b.py": "from a import §\n§('text')\n"}, "one", "two"
    )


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
    use = "from lib import §\nprint('é', §())\n"
    files = {
        "lib.py": ("def §(): return 1\n", "utf-8-sig"),
        "bom.py": (use, "utf-8-sig"),
        "wide.py": (use, "utf-16"),
        "latin.py": ("# coding: latin-1\n" + use, "latin-1"),
        "crlf.py": (use.replace("\n", "\r\n"), "utf-8"),
        "mixed.py": ("from lib import §\r\n§()\n§()\r§()\r\n", "utf-8"),
        "unended.py": ("from lib import §\n§", "utf-8"),
        "odd.py": ("# a\u2028b\n\f\nfrom lib import §\nprint('😀😀', §())\n", "utf-8"),
        "script.py": ("#!/usr/bin/env python\n" + use, "utf-8"),
    }

    def written(name):
        return project.write({p: text.replace("§", name).encode(codec) for p, (text, codec) in files.items()})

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
    workspace = await project.write({"a.py": "def total(): pass\n"}).open(write=True)
    preview = await workspace.rename_symbol(symbol_name="total", new_name="amount")
    assert (preview.applied, codes(preview)) == (False, [])
    assert "-def total(): pass\n+def amount(): pass\n" in preview.diff
    before = project.write({"b.py": "from a import total\n"}).tree()
    answer = await workspace.apply_edit(preview.edit_id, force=True)
    assert (answer.error.code, "b.py" in answer.error.message, project.tree()) == ("stale_edit", True, before)


async def test_a_large_diff_is_cut_and_kept_whole_on_disk(project):
    workspace = await project.write({"a.py": "def total(): pass\n" + "total()\n" * 600}).open()
    answer = await workspace.rename_symbol(symbol_name="total", new_name="amount")
    assert len(answer.diff) <= 4000
    with open(answer.details["diff_path"]) as whole:
        assert whole.read().count("+amount()") == 600


async def test_typescript_shorthands_aliases_and_reexports(typescript):
    files = {
        "a.ts": "export function §() { return 1; } // total\n",
        "index.ts": "export { § } from './a';\n",
        "b.ts": "import { § } from './index';\nimport { § as sum } from './a';\n"
        "export const api = { SHORT };\napi.total(); sum(); §();\n",
    }
    expected = typescript.write(
        {p: t.replace("SHORT", "total: amount") for p, t in spelt(files, "amount").items()}
    ).tree()
    before = typescript.write(
        {p: t.replace("SHORT", "total") for p, t in spelt(files, "total").items()}
    ).tree()
    await becomes(typescript, before, expected, "amount", symbol_name="a.ts::total")


async def test_typescript_members_in_shorthands_and_keys(typescript):
    old = """
        export interface Box { size: number }
        export class Big implements Box { size = 2 }
        export function grow(box: Box): Box {
            const { size } = box;
            return size ? { size } : { size: box["size"] };
        }
    """
    new = """
        export interface Box { width: number }
        export class Big implements Box { width = 2 }
        export function grow(box: Box): Box {
            const { width: size } = box;
            return size ? { width: size } : { width: box["width"] };
        }
    """
    expected, before = typescript.write({"a.ts": new}).tree(), typescript.write({"a.ts": old}).tree()
    await becomes(typescript, before, expected, "width", symbol_name="Box.size")


async def test_commonjs_exports_follow(typescript):
    files = {
        "a.js": "function §() { return 1; }\nmodule.exports = { § };\n",
        "b.js": "const { § } = require('./a');\n§();\n",
        "c.js": "const a = require('./a');\na.§();\nfunction f() { const { § } = a; return §(); }\n",
    }
    await renames(typescript, files, "total", "amount", symbol_name="a.js::total")


GO = {
    "go.mod": "module example.test/m\ngo 1.21\n",
    "a.go": """
        package m
        type Shape interface{ §() int }
        type Box struct{}
        // Area is in a comment.
        func (Box) §() int { return 1 }
        type Dot struct{}
        func (Dot) §() int { return 0 }
        var shapes = []Shape{Box{}, Dot{}}
        func sum() int { return shapes[0].§() + Box{}.§() }
    """,
}


@pytest.mark.parametrize("start", ["Shape.Area", "Box.Area"])
async def test_a_go_interface_family(project, start):
    need("gopls")
    await renames(project, GO, "Area", "Size", symbol_name=start)


async def test_a_go_caller_behind_a_build_tag_is_changed_or_listed(project):
    need("gopls")
    tagged = {"b.go": "//go:build special\n\npackage m\nvar n = Box{}.Area()\n"}
    workspace = await project.write(spelt(GO, "Area") | tagged).open()
    answer = await workspace.rename_symbol(symbol_name="Box.Area", new_name="Size")
    assert "+var n = Box{}.Size()" in answer.diff or (
        lines(answer.possible) == ["b.go:4"] and "needs_force" in codes(answer)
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


async def test_a_cpp_class_with_its_constructor_and_destructor(project):
    need("clangd")
    command = {"directory": str(project.root), "file": "a.cpp", "command": "c++ -c a.cpp"}
    files = {"a.h": "struct § { §(); ~§(); };\n", "a.cpp": '#include "a.h"\n§::§() {}\n§::~§() {}\n'}
    await renames(project.write({"compile_commands.json": json.dumps([command])}), files, "Cart", "Basket")
    moved = await (await project.open()).move_file("a.h", "include/")
    assert [(site.path, site.reason) for site in moved.possible] == [("a.cpp", "importer")]


async def test_a_public_java_class_takes_its_file_along(project):
    need("jdtls")
    project.configure("call_timeout_ms = 200000")
    files = {"src/§.java": "public class § { §() {} }\n", "src/Use.java": "class Use { § cart = new §(); }\n"}
    before = project.write({p.replace("§", "Cart"): t for p, t in spelt(files, "Cart").items()}).tree()
    expected = {p.replace("§", "Basket"): t.encode() for p, t in spelt(files, "Basket").items()}
    await becomes(project, before, expected, "Basket", file_path="src/Cart.java", line=1, character=14)

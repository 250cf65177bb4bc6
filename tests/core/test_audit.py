"""Whole answers, in Python."""

import pytest
from core.marks import check

from support import codes, lines
from truename.features import audit, lineage


async def test_a_method_through_bases_overrides_and_untyped_receivers(project):
    answer = await check(project, {"a.py": """
        from typing import Protocol

        class Sized(Protocol):
            def total(self) -> int: ...

        class Base:
            def total(self) -> int: ...

        class Cart(Base):
            def total(self) -> int:  # hit
                return super().total()

        class Gift(Cart):
            def total(self) -> int:  # via override
                return super().total()  # hit

        class Report:
            def total(self) -> int: ...

        def use(cart: Cart, base: Base, gift: Gift, report: Report, sized: Sized, anything, total):
            cart.total()  # hit
            base.total()  # via Base.total
            gift.total()  # via Gift.total
            report.total()
            sized.total()  # possible protocol
            anything.total()  # possible untyped
            total()  # possible indirect
            print(total)
            getattr(cart, "total")  # possible string
            print("the total is due")
        """}, "Cart.total")  # fmt: skip
    assert codes(answer) == ["comments"]


async def test_aliases_are_followed_across_files(project):
    await check(project, {
        "text.py": "def slug(): ...  # hit\n",
        "filters.py": """
            from text import slug as _slug  # hit
            short = _slug  # via _slug
            def slug():
                return _slug()  # via _slug
            """,
        "views.py": """
            from filters import short  # via short
            import filters
            short()  # via short
            filters.slug()
            """,
        "other.py": "def short(): ...\nshort()\n",
    }, "text.slug")  # fmt: skip


async def test_a_constructor_is_called_by_its_classes(project):
    await check(project, {"a.py": """
        class Cart:
            def __init__(self): ...  # hit
        class Heir(Cart): ...
        class Own(Cart):
            def __init__(self):
                super().__init__()  # hit
        class Other:
            def __init__(self):
                super().__init__()
        cart: Cart
        Cart()  # via Cart
        Heir()  # via Heir
        Own()
        """}, "Cart.__init__")  # fmt: skip


async def test_a_class_is_used_where_it_is_constructed(project):
    await check(project, {"a.py": """
        class Base:
            def __init__(self): ...
        class Cart(Base): ...  # hit
        Cart()  # hit
        Base()
        def f(cart: "Cart"): ...  # hit
        """}, "Cart")  # fmt: skip


@pytest.mark.parametrize("few", [0, 100], ids=["from the other type", "from ours"])
async def test_a_mixin_can_stand_in_for_an_unrelated_base(project, monkeypatch, few):
    monkeypatch.setattr(lineage, "FEW_TYPES", few)
    await check(project, {"a.py": """
        class Mixin:
            def run(self): ...  # hit
        class View:
            def run(self): ...  # possible protocol
            def go(self):
                self.run()  # possible protocol
        class Apart:
            def run(self):
                self.run()
        class Page(Mixin, View): ...
        """}, "Mixin.run")  # fmt: skip


async def test_templates_configs_and_other_languages(project):
    await check(project, {
        "app.py": "def launch(): ...  # hit\n",
        "pyproject.toml": '[project.scripts]\napp = "app:launch"  # possible other_language\n# We launch it.\n',
        "page.html": "{{ app.launch }} // possible other_language\n<p>launch day</p>\n",
        "bridge.js": "python.launch(); // possible other_language\n",
        "own.go": "package own\n\nfunc launch() { launch() }\n",
        "test_app.py": 'patch = "app.launch"  # possible string\n',
    }, "app.launch")  # fmt: skip


async def test_files_that_the_server_would_skip(project):
    project.write({".gitignore": "generated/\nbuild/\n", "build/copy.py": "from lib import work\nwork()\n"})
    await check(project, {
        "lib.py": "def work(): ...  # hit\n",
        "generated/stub.py": "import lib\nlib.work()  # hit\n",
        ".hidden/tool.py": "import lib\nlib.work()  # hit\n",
        "win.py": "import sys, lib\nif sys.platform == 'win32':\n    lib.work()  # hit\n",
    }, "work")  # fmt: skip


async def test_every_encoding_and_line_end(project):
    use = "import lib\n\f\nx = '😀😀\u2028'; lib.work()\n"
    ws = await project.write({
        "lib.py": "\ufeffdef work(): ...\r\n".encode(),
        "crlf.py": use.replace("\n", "\r\n").encode(),
        "cr.py": use.replace("\n", "\r").encode(),
        "wide.py": use.encode("utf-16"),
        "latin.py": "# coding: latin-1\nimport lib\nx = 'ééé'; lib.work()\n".encode("latin-1"),
    }).open()  # fmt: skip
    answer = await ws.find_references(symbol_name="work")
    assert (answer.status, answer.possible) == ("complete", [])
    found = {result.path: (result.line, result.column) for result in answer.results}
    assert found == {"lib.py": (1, 5), **dict.fromkeys(("crlf.py", "cr.py", "wide.py", "latin.py"), (3, 16))}


async def test_the_likeliest_possible_site_comes_first(project):
    ws = await project.write({
        "shop/cart.py": "class Cart:\n    def total(self): ...\n",
        "a/far.py": "def f(thing):\n    thing.total()\n",
        "z/named.py": "def f(cart):\n    cart.total()\n",
        "a/text.py": "key = 'total'\n",
    }).open()  # fmt: skip
    assert lines((await ws.find_references(symbol_name="Cart.total")).possible) == [
        "z/named.py:2",
        "a/far.py:2",
        "a/text.py:1",
    ]


async def test_sites_past_the_cap_stay_possible(project, monkeypatch):
    monkeypatch.setattr(audit, "QUICK_SITES", 3)
    text = "class A:\n    def go(self): ...\nclass B:\n    def go(self): ...\n" + "B().go()\n" * 6
    ws = await project.write({"a.py": text}).open()
    quick = await ws.find_references(symbol_name="A.go")
    assert (codes(quick), {site.reason for site in quick.possible}) == (["unchecked"], {"unchecked"})
    assert quick.possible_total == 4
    assert (await ws.find_references(symbol_name="A.go", audit="full")).possible == []


async def test_an_override_is_never_past_the_cap(project, monkeypatch):
    monkeypatch.setattr(audit, "QUICK_SITES", 3)
    base = "class A:\n    def go(self): ...\ndef f(a):\n" + "    a.go()\n" * 6
    ws = await project.write(
        {"a.py": base, "z/b.py": "import a\nclass B(a.A):\n    def go(self): ...\n"}
    ).open()
    assert lines((await ws.find_references(symbol_name="A.go")).results) == ["a.py:2", "z/b.py:3"]


async def test_an_unaudited_answer_is_never_complete(ws):
    answer = await ws.find_references(symbol_name="Cart.total", audit="off")
    assert (answer.status, answer.possible) == ("partial", [])
    assert "src/shop/api.py:7" in lines(answer.results)


async def test_unseen_callers_get_a_note(project):
    ws = await project.write({"a.py": """
        import ast, json
        class Money:
            def __add__(self, other): ...
        class Encoder(json.JSONEncoder):
            def default(self, o): ...
        def route(f): return f
        @route
        def index(): ...
        def plain(): ...
        class Walker(ast.NodeVisitor):
            def visit_Name(self, node): ...
        class Failure(Exception):
            def dead(self): ...
            def on_save(self): ...
            def fire(self, event): getattr(self, "on_" + event)()
        """}).open()  # fmt: skip
    for name in ("__add__", "default", "index", "visit_Name"):
        assert "implicit" in codes(await ws.find_references(symbol_name=name)), name
    for name, possible in (("plain", []), ("dead", []), ("on_save", ["a.py:15"])):
        answer = await ws.find_references(symbol_name=name)
        assert (codes(answer), lines(answer.possible)) == ([], possible)


async def test_a_skipped_file_is_named_only_where_it_could_matter(project):
    project.configure("max_file_bytes = 200")
    project.write(
        {"lib.py": "def work(): ...\ndef rest(): ...\n", "dump.py": "import lib\nlib.work()\n" + "#\n" * 200}
    )
    (project.root / "dangling.py").symlink_to("/nowhere/at/all.py")
    (project.root / "cycle").symlink_to(project.root)
    ws = await project.open()
    answer = await ws.find_references(symbol_name="work")
    assert (answer.status, codes(answer)) == ("partial", ["skipped_file"])
    assert "dump.py" in answer.notes[0].message
    assert (await ws.find_references(symbol_name="rest")).status == "complete"


async def test_a_filter_says_what_it_hides(ws):
    answer = await ws.find_references(symbol_name="price_of", within="tests/**", include_declaration=False)
    assert answer.results == []
    assert "4 more sites outside tests/**" in answer.notes[0].message


async def test_without_a_server_the_answer_is_approximate(shop):
    shop.configure('disabled = ["python"]')
    ws = await shop.open()
    answer = await ws.find_references(symbol_name="fetch")
    assert (answer.status, lines(answer.results)) == (
        "approximate",
        ["src/shop/api.py:3", "src/shop/api.py:12", "src/shop/cart.py:9"],
    )
    shared = await ws.find_references(symbol_name="Cart.total")
    assert "src/shop/api.py:7" in lines(shared.possible)
    for approximate in (
        await ws.document_symbols("src/shop/cart.py"),
        await ws.workspace_symbols("Cart"),
        await ws.read_symbol(symbol_name="fetch"),
        await ws.syntax_range(symbol_name="fetch"),
        await ws.go_to_definition(**shop.at("src/shop/api.py", "await ^fetch")),
        await ws.get_type_hierarchy(symbol_name="Cart", direction="subtypes"),
    ):
        assert (approximate.status, bool(approximate.results)) == ("approximate", True)


async def test_a_nested_function_that_is_handed_on(project):
    await check(project, {"a.py": """
        def app(respond):
            respond()  # possible indirect
        def serve():
            def respond(): ...  # hit
            app(respond)  # hit
        """}, "serve.respond")  # fmt: skip


async def test_a_type_that_is_only_guessed_decides_nothing(project):
    await check(project, {"a.py": """
        class Where:
            def run(self): ...  # hit
        class Q:
            def run(self): ...
        class When:
            def __init__(self):
                self.condition = Q()
                self.typed: Q = Q()
            def swap(self, given):
                self.condition = given
            def go(self):
                self.condition.run()  # possible untyped
                self.typed.run()
        """}, "Where.run")  # fmt: skip


async def test_a_computed_base_may_be_any_class(project):
    await check(project, {"a.py": """
        class Manager:
            def rows(self): ...  # possible untyped
            def all(self):
                return self.rows()  # possible protocol
        def related(base):
            class Related(base):
                def rows(self): ...  # hit
            return Related
        """}, "Related.rows")  # fmt: skip


@pytest.mark.parametrize("few", [0, 100], ids=["from the other type", "from ours"])
async def test_a_base_that_does_not_resolve_is_matched_by_name(project, monkeypatch, few):
    monkeypatch.setattr(lineage, "FEW_TYPES", few)
    await check(project, {"a.py": """
        class Top:
            def run(self): ...  # hit
        class Middle(Top): ...
        """, "b.py": """
        from nowhere import Middle as Parent, Other
        class Heir(Parent):
            def run(self): ...  # possible untyped
        class Apart(Other):
            def run(self): ...
        """}, "Top.run")  # fmt: skip


async def test_zero_bytes_hide_no_caller(project):
    files = {
        "a.py": "def total(): ...\n",
        "b.py": b"from a import total\n# a zero: \0\ntotal()  # is called\n",
    }
    ws = await project.write({**files, "film.py": b"\0\xff" * 99}).open()
    answer = await ws.find_references(symbol_name="total")
    assert (answer.status, lines(answer.results)) == ("complete", ["a.py:1", "b.py:1", "b.py:3"])
    project.write({"mangled.py": b"\0\xff" * 99 + b"\ntotal()\n"})
    answer = await ws.find_references(symbol_name="total")
    assert (answer.status, codes(answer)) == ("partial", ["skipped_file"])
    assert "mangled.py" in answer.notes[0].message and "film.py" not in answer.notes[0].message


async def test_files_of_no_known_language_are_searched(project):
    await check(project, {
        "pkg/core.py": "def serve(): ...  # hit\n",
        "bin/tool": "#!/usr/bin/env python\nfrom pkg.core import *\nrun(serve)  # possible other_language\n",
        "app.wsgi": "from pkg.core import serve  # possible other_language\n# we serve pages\n",
        "Procfile": "web: gunicorn pkg.core:serve  # possible other_language\n",
        "lambda.json": '{"handler": "pkg.core.serve"}  // possible other_language\n',
        "README.md": "Call serve().\n",
        "site.css": "a.serve {}\n",
    }, "serve")  # fmt: skip

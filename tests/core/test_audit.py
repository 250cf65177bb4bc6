"""Whole answers, in Python. Those that markers can express are in `tests/cases/python`."""

from pathlib import Path

import pytest
from cases import runner

from support import codes, lines
from truename.analysis.audit import run
from truename.analysis.symbols import inheritance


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
        project.site("z/named.py", "cart.total()"),
        project.site("a/far.py", "thing.total()"),
        project.site("a/text.py", "key"),
    ]


async def test_the_first_possible_sites_show_different_receivers(project):
    uses = "def f(first, second):\n    first.total()\n    print(first.total())\n    second.total()\n"
    ws = await project.write({"cart.py": "class Cart:\n    def total(self): ...\n", "a.py": uses}).open()
    possible = (await ws.find_references(symbol_name="Cart.total")).possible
    assert [site.line for site in possible] == [2, 4, 3]


async def test_sites_past_the_cap_stay_possible(project, monkeypatch):
    monkeypatch.setattr(run, "QUICK_SITES", 3)
    text = "class A:\n    def go(self): ...\nclass B:\n    def go(self): ...\n" + "B().go()\n" * 6
    ws = await project.write({"a.py": text}).open()
    quick = await ws.find_references(symbol_name="A.go")
    assert (codes(quick), {site.reason for site in quick.possible}) == (["unchecked"], {"unchecked"})
    assert quick.possible_total == 4
    assert (await ws.find_references(symbol_name="A.go", audit="full")).possible == []


async def test_an_override_is_never_past_the_cap(project, monkeypatch):
    monkeypatch.setattr(run, "QUICK_SITES", 3)
    base = "class A:\n    def go(self): ...\ndef f(a):\n" + "    a.go()\n" * 6
    ws = await project.write(
        {"a.py": base, "z/b.py": "import a\nclass B(a.A):\n    def go(self): ...\n"}
    ).open()
    assert lines((await ws.find_references(symbol_name="A.go")).results) == [
        project.site("a.py", "def go(self):"),
        project.site("z/b.py", "def go(self):"),
    ]


async def test_an_unaudited_answer_is_never_complete(ws, shop):
    answer = await ws.find_references(symbol_name="Cart.total", audit="off")
    assert (answer.status, answer.possible) == ("partial", [])
    assert shop.site("src/shop/api.py", "due = cart.total()") in lines(answer.results)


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
    for name, possible in (
        ("plain", []),
        ("dead", []),
        ("on_save", project.sites("a.py", "def fire(self, event):")),
    ):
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
        [
            shop.site("src/shop/api.py", "from shop.cart import"),
            shop.site("src/shop/api.py", "await fetch(item)"),
            shop.site("src/shop/cart.py", "async def fetch(item: str)"),
        ],
    )
    shared = await ws.find_references(symbol_name="Cart.total")
    assert shop.site("src/shop/api.py", "due = cart.total()") in lines(shared.possible)
    for approximate in (
        await ws.document_symbols("src/shop/cart.py"),
        await ws.workspace_symbols("Cart"),
        await ws.read_symbol(symbol_name="fetch"),
        await ws.syntax_range(symbol_name="fetch"),
        await ws.go_to_definition(**shop.at("src/shop/api.py", "await ^fetch")),
        await ws.get_type_hierarchy(symbol_name="Cart", direction="subtypes"),
    ):
        assert (approximate.status, bool(approximate.results)) == ("approximate", True)


async def test_zero_bytes_hide_no_caller(project):
    files = {
        "a.py": "def total(): ...\n",
        "b.py": b"from a import total\n# a zero: \0\ntotal()  # is called\n",
    }
    ws = await project.write({**files, "film.py": b"\0\xff" * 99}).open()
    answer = await ws.find_references(symbol_name="total")
    assert (answer.status, lines(answer.results)) == (
        "complete",
        [
            project.site("a.py", "def total():"),
            project.site("b.py", "from a import total"),
            project.site("b.py", "total()  # is called"),
        ],
    )
    project.write({"mangled.py": b"\0\xff" * 99 + b"\ntotal()\n"})
    answer = await ws.find_references(symbol_name="total")
    assert (answer.status, codes(answer)) == ("partial", ["skipped_file"])
    assert "mangled.py" in answer.notes[0].message and "film.py" not in answer.notes[0].message


@pytest.mark.parametrize("case", ["mixin", "unresolved-base"])
def test_types_are_also_related_from_the_other_side(case, tmp_path, monkeypatch):
    monkeypatch.setattr(inheritance, "FEW_TYPES", 0)
    runner.run(Path(__file__).parents[1] / "cases" / "python" / f"{case}.txtar", tmp_path, monkeypatch)


async def test_a_signature_has_no_comments_and_a_decorator_is_no_callee(project):
    ws = await project.write({"a.py": """
        def mark(f): return f
        def helper(): ...
        @mark
        def work(
            size,  # in bytes
            sign="#",
        ):
            helper()
        """}).open()  # fmt: skip
    shown = await ws.read_symbol(symbol_name="work", detail="signature")
    assert shown.results[0].signature == 'def work(size, sign="#")'
    callees = await ws.call_hierarchy(symbol_name="work", direction="outgoing")
    assert [site.name for site in callees.results] == ["helper"]


async def test_a_template_that_is_too_large_is_named(project):
    project.configure("max_file_bytes = 200")
    page = "{{ cart.total }}" + " " * 200
    ws = await project.write({"a.py": "class Cart:\n    def total(self): ...\n", "page.html": page}).open()
    answer = await ws.find_references(symbol_name="total")
    assert (answer.status, codes(answer)) == ("partial", ["skipped_file"])
    assert "page.html" in answer.notes[0].message


async def test_a_keyword_far_into_a_call_is_a_reference(project):
    call = "from a import work\nwork(\n" + "    1,\n" * 200 + "    size=1,\n)\n"
    ws = await project.write({"a.py": "def work(*rest, size): ...\n", "b.py": call}).open()
    assert lines((await ws.find_references(symbol_name="work.size")).results) == [
        project.site("a.py", "def work(*rest, size):"),
        project.site("b.py", "size=1,"),
    ]

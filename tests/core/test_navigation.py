"""Each reading tool, on the real Python server."""

import truename
from support import codes, lines

CART, API = "src/shop/cart.py", "src/shop/api.py"


def names(answer):
    return [found.name for found in answer.results]


async def test_the_first_answer_equals_a_warm_one(shop, ws):
    first = await ws.find_references(symbol_name="price_of")
    assert lines(first.results) == [
        *shop.sites("src/shop/__init__.py", "import Cart"),
        *shop.sites(CART, "def price_of", "return price_of", "sum(price_of"),
    ]
    assert (first.results[3].container, first.results[2].text) == ("Cart.total", "return price_of(item)")
    shop.write({"README": "Another generation, so that nothing is recalled."})
    assert await ws.find_references(symbol_name="price_of") == first


async def test_search_orders_by_closeness_and_filters(ws):
    assert names(await ws.workspace_symbols("quote")) == ["quote", "test_quote"]
    assert names(await ws.workspace_symbols("CART")) == ["Cart"]
    assert names(await ws.workspace_symbols("quote", exact=True)) == ["quote"]
    assert names(await ws.workspace_symbols("quote", file_path="tests")) == ["test_quote"]
    assert names(await ws.workspace_symbols("i", kind="property")) == ["Cart.size"]
    assert names(await ws.workspace_symbols("OrderedDict", scope="dependencies", exact=True)) == [
        "OrderedDict"
    ]
    assert (await ws.workspace_symbols("Absent", scope="dependencies")).status == "partial"
    assert (await ws.workspace_symbols("chekout")).candidates[0].name == "checkout"


async def test_read_gives_source_signature_or_docs(ws):
    source = (await ws.read_symbol(symbol_name="Cart.size")).results[0]
    assert source.source == "    @property\n    def size(self) -> int:\n        return len(self.items)"
    assert (source.source_line, source.line, source.end_line) == (28, 29, 30)
    docs = (await ws.read_symbol(symbol_name="price_of", detail="docs")).results[0]
    assert (docs.signature, docs.docs, docs.source) == (
        "def price_of(item: str) -> int",
        "The price in cents.",
        "",
    )


async def test_outline_folds_fields(ws):
    top = await ws.document_symbols(CART)
    assert names(top) == ["LIMIT", "price_of", "fetch", "Base", "Cart", "Gift"]
    cart = top.results[4]
    assert ([child.name for child in cart.children], cart.fields_count) == (["__init__", "total", "size"], 2)
    assert len((await ws.document_symbols(CART, include_fields=True)).results[4].children) == 5
    assert (await ws.document_symbols(CART, max_depth=1)).results[4].children == ()
    matching = await ws.document_symbols(CART, query="siz")
    assert [child.name for child in matching.results[0].children] == ["size"]


async def test_a_definition_with_its_snippet(shop, ws):
    (found,) = (await ws.go_to_definition(**shop.at(API, "cart.^total"), include_snippet=True)).results
    assert found.snippet.split("\n")[1] == '    """What is due."""'


async def test_an_unresolved_definition_offers_the_candidates(shop, ws):
    answer = await ws.go_to_definition(**shop.at("src/shop/jobs.py", "order.^total"))
    assert (answer.results, answer.possible_total, codes(answer)) == ([], 4, ["info"])


async def test_hover_has_type_and_docs(ws):
    text = (await ws.hover(symbol_name="price_of")).results[0].text
    assert "(item: str) -> int" in text
    assert "The price in cents." in text
    assert "```" not in text


async def test_callers_by_depth_and_uses_that_are_no_calls(shop, ws):
    shop.write({"src/shop/hooks.py": "from shop.api import checkout\n\nHOOKS = [checkout]\n"})
    answer = await ws.call_hierarchy(symbol_name="checkout", depth=2)
    assert [(r.container, r.name, r.depth) for r in answer.results] == [
        ("quote", "checkout", 1),
        ("test_quote", "quote", 2),
    ]
    assert [(site.path, site.reason) for site in answer.possible] == [("src/shop/hooks.py", "value")]
    assert (await ws.call_hierarchy(symbol_name="checkout", depth=99)).error.code == "limit"


async def test_callees_keep_what_cannot_be_resolved(ws):
    assert names(await ws.call_hierarchy(symbol_name="quote", direction="outgoing")) == [
        "fetch",
        "checkout",
        "Cart",
    ]
    nightly = await ws.call_hierarchy(symbol_name="nightly", direction="outgoing")
    assert (names(nightly), [site.reason for site in nightly.possible]) == (["Report.total"], ["untyped"])


async def test_types_come_in_the_order_of_their_hierarchy(ws):
    assert names(await ws.get_type_hierarchy(symbol_name="Base", direction="subtypes", depth=2)) == [
        "Cart",
        "Gift",
    ]
    assert names(await ws.get_type_hierarchy(symbol_name="Gift", depth=2)) == ["Base", "Cart"]
    assert (await ws.get_type_hierarchy(symbol_name="price_of")).error.code == "bad_argument"


async def test_extra_tools(shop, ws):
    dot = shop.at(API, "cart.to^tal")
    assert (await ws.completion(**dot)).results[0].fields["name"] == "total"
    assert (
        "cart: Cart"
        in (await ws.signature_help(**shop.at(API, "checkout(Cart([item])^)"))).results[0].fields["parameter"]
    )
    assert lines((await ws.document_highlights(**shop.at(API, "return ^due"))).results) == shop.sites(
        API, "due =", "return due"
    )
    assert names(await ws.prepare_call_hierarchy(**dot)) == ["Cart.total"]
    assert (await ws.selection_ranges(**dot)).results[0].fields["line"] == 7
    assert [r.fields["kind"] for r in (await ws.syntax_range(**dot)).results[:3]] == [
        "identifier",
        "attribute",
        "call",
    ]


async def test_impact_of_a_symbol(shop, ws):
    answer = await ws.impact(symbol_name="Cart.total")
    assert (answer.status, answer.symbol.signature) == ("complete", "def total(self) -> int")
    assert (lines(answer.results), lines(answer.possible)) == (
        shop.sites(API, "cart.total") + shop.sites(CART, "super().total"),
        shop.sites("src/shop/jobs.py", "order.total"),
    )
    data = answer.to_dict()
    assert [found["name"] for found in data["callers"]] == ["checkout", "Gift.total"]
    assert [found["name"] for found in data["overrides"]] == ["Gift.total"]
    assert [found["path"] for found in data["dependents"]] == ["src/shop/__init__.py", API]
    assert [(found["name"], found["via"]) for found in data["tests"]] == [("test_quote", "through quote")]


async def test_impact_of_a_file_and_of_a_diff(shop, ws):
    assert lines((await ws.impact(file_path=API)).results) == shop.sites(
        "tests/test_api.py", "import quote", "await quote"
    )
    shop.replace(CART, "return len(item)", "return nothing")
    shop.replace(CART, "async def fetch", "async def get")
    answer = await ws.impact()
    assert [found.name for found in answer.sections["symbols"]] == ["price_of", "get"]
    assert [found.name for found in answer.sections["removed"]] == ["fetch"]
    assert set(shop.sites(API, "Cart, fetch", "await fetch")) <= set(lines(answer.possible))
    assert lines(answer.sections["diagnostics"]) == [
        *shop.sites(API, "Cart, fetch"),
        *shop.sites(CART, "return nothing"),
    ]


async def test_pages_add_up_to_the_whole(ws):
    whole = await ws.find_references(symbol_name="price_of", limit=0)
    pages = [await ws.find_references(symbol_name="price_of", limit=3, offset=offset) for offset in (0, 3)]
    assert pages[0].results + pages[1].results == whole.results
    assert [(page.total, page.truncated) for page in (whole, *pages)] == [(4, False), (4, True), (4, True)]


def test_the_blocking_form(project):
    project.write({"a.py": "def f(): ...\nf()\n"})
    with truename.open_blocking(project.root) as ws:
        assert lines(ws.find_references(symbol_name="f").results) == project.sites("a.py", "def f", "\n^f()")

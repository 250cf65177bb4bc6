"""From what a caller gives to the symbol that they meant."""

import random

import pytest

from support import codes
from truename.tools import targets

CART, API = "src/shop/cart.py", "src/shop/api.py"


@pytest.mark.parametrize(
    "name",
    [
        "Cart.total",
        "cart.Cart.total",
        "shop.Cart.total",
        "Cart::total",
        "Cart/total",
        "Cart.total()",
        f"{CART}::Cart.total",
    ],
)
async def test_spellings_of_a_name(ws, name):
    answer = await ws.read_symbol(symbol_name=name)
    assert (answer.status, answer.symbol.name, answer.symbol.line) == ("complete", "Cart.total", 24)


async def test_imprecise_positions_snap_and_say_so(shop, ws):
    cases = [
        (CART, '^    def total(self) -> int:\n        """What', "Cart.total"),
        (CART, "^def price_of", "price_of"),
        (CART, "^async def fetch", "fetch"),
        (CART, "^class Cart", "Cart"),
        (CART, "^return price_of(item)", "price_of"),
        (CART, "def price_of^(", "price_of"),
        (API, "^await fetch", "fetch"),
        (API, "^    due = cart", "Cart.total"),
        (API, "^return checkout", "checkout"),
    ]
    for path, snippet, expected in cases:
        answer = await ws.hover(**shop.at(path, snippet))
        assert (answer.symbol.name, codes(answer)) == (expected, ["snapped"]), snippet
    assert (await ws.hover(file_path=CART, line=4, character=500)).symbol.name == "price_of"
    one_off = await ws.hover(file_path=API, line=8, symbol_name="total")
    assert (one_off.symbol.name, codes(one_off)) == ("Cart.total", ["snapped"])


async def test_an_exact_hit_is_never_left(shop, ws):
    answer = await ws.hover(**shop.at(API, "= ^cart.total"))
    assert (answer.symbol.name, codes(answer)) == ("cart", [])
    untyped = await ws.find_references(**shop.at("src/shop/jobs.py", "order.^total"))
    assert untyped.error.code == "not_found"
    assert {found.name for found in untyped.candidates} == {
        "Base.total",
        "Cart.total",
        "Gift.total",
        "Report.total",
    }


async def test_each_candidate_pastes_back(shop, ws):
    shop.write(
        {"src/shop/loose.py": "def total():\n    pass\n\n\nclass Sum:\n    def total(self):\n        pass\n"}
    )
    answer = await ws.call_hierarchy(symbol_name="total")
    assert (answer.error.code, len(answer.candidates)) == ("ambiguous", 6)
    for candidate in answer.candidates:
        again = await ws.hover(symbol_name=candidate.target)
        assert (again.symbol.path, again.symbol.line) == (candidate.path, candidate.line)


async def test_a_substring_is_no_match_but_a_suggestion(ws):
    for given in ("price_o", "prise_of", "Cart.price_of"):
        answer = await ws.find_references(symbol_name=given)
        assert (answer.error.code, answer.candidates[0].target) == ("not_found", f"{CART}::price_of")


async def test_a_file_narrows_to_what_it_defines_or_uses(ws):
    assert (await ws.hover(symbol_name="total", file_path="src/shop/jobs.py")).symbol.name == "Report.total"
    assert (await ws.hover(symbol_name="total", file_path=API)).symbol.name == "Cart.total"
    assert (await ws.hover(symbol_name="due", file_path=API)).symbol.line == 7


async def test_inherited_members_and_dependencies_are_found(ws):
    assert (await ws.hover(symbol_name="Gift.size")).symbol.name == "Cart.size"
    found = (await ws.read_symbol(symbol_name="OrderedDict", detail="signature")).results[0]
    assert "class OrderedDict" in found.signature
    assert not found.path.startswith("src")
    # A path that the server has returned may be read, though it lies outside the root.
    assert (await ws.document_symbols(found.path, query="OrderedDict")).total


async def test_a_stub_and_a_reexport_are_the_same_symbol(shop, ws):
    shop.write({
        "src/shop/fast.py": "def speed():\n    return 1\n",
        "src/shop/fast.pyi": "def speed() -> int: ...\n",
        "src/shop/compat.py": "from shop import fast\n\nspeed = fast.speed\n",
    })  # fmt: skip
    assert (await ws.hover(symbol_name="speed")).symbol.path == "src/shop/fast.py"


async def test_mangled_arguments(shop, ws):
    for arguments in (
        {"symbol_name": "price_of", "file_path": "", "line": 0, "character": None, "kind": "null"},
        {"file": CART, "line": "4", "column": "5", "include_snippet": "false"},
        {"path": (shop.root / CART).as_uri(), "line": 4.0},
    ):
        assert (await ws.call("go_to_definition", **arguments)).results[0].line == 4


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ({"file_path": "nope.py", "line": 1}, "no_such_file", "nope.py does not exist"),
        ({"file_path": "logo.py", "line": 1}, "unreadable_file", "binary"),
        ({"file_path": "src", "line": 1}, "unreadable_file", "folder"),
        ({"file_path": CART, "line": 0}, "bad_argument", "count from 1"),
        ({"file_path": CART, "line": 999}, "bad_argument", "has 35 lines"),
        ({"file_path": CART, "line": -1}, "bad_argument", "negative"),
        ({"file_path": CART, "line": "4x"}, "bad_argument", "whole number"),
        ({"file_path": CART, "line": True}, "bad_argument", "whole number"),
        ({"file_path": "a\0b", "line": 1}, "bad_argument", "no path"),
        ({"symbol_name": ""}, "bad_argument", "give symbol_name"),
        ({"symbol_name": " . "}, "bad_argument", "empty"),
        ({"symbol_name": "x" * 5000}, "limit", "limit"),
        ({"symbol": "Cart"}, "bad_argument", "did you mean symbol_name"),
        ({"file_path": "../outside.py", "line": 1}, "outside_root", "outside the root"),
        ({"file_path": "link.py", "line": 1}, "outside_root", "outside the root"),
        ({"file_path": CART, "line": 30, "symbol_name": "price_of"}, "not_found", "within 2 lines"),
    ],
)
async def test_bad_input_gets_one_sentence_and_the_next_call_works(shop, ws, arguments, code, words):
    shop.write({"logo.py": b"\x89PNG\0\0\0\x01\xff", "../outside.py": "SECRET = 1\n"})
    (shop.root / "link.py").symlink_to(shop.root.parent / "outside.py")
    answer = await ws.call("read_symbol", **arguments)
    assert (answer.status, answer.error.code) == ("error", code)
    assert words in answer.error.message
    assert "\n" not in answer.error.message
    assert (await ws.read_symbol(symbol_name="price_of")).symbol.line == 4


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a.py::A::b", {"file_path": "a.py", "symbol_name": "A::b"}),
        ("a.py:A::b", {"file_path": "a.py", "symbol_name": "A::b"}),
        ("gone.py:A", {"symbol_name": "gone.py:A"}),
        ("std::vector", {"symbol_name": "std::vector"}),
        ("a.py:12", {"file_path": "a.py", "line": 12}),
        (r"C:\x\a.py:12:5", {"file_path": r"C:\x\a.py", "line": 12, "character": 5}),
    ],
)
def test_target_forms(text, expected):
    assert targets.parse(text, lambda path: path if path == "a.py" else None) == expected


async def test_no_target_is_a_fault_of_ours(ws):
    rng = random.Random(7)
    pieces = [CART, "Cart", "total", ":", "::", ".", "/", "\\", "0", "7", "9" * 30, "(", ")", "*", " ", "é", "\0", "\ud800", "\n", "..", "file:"]  # fmt: skip
    outcomes = set()
    for _ in range(300):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 5)))
        for arguments in ({"symbol_name": text}, {"file_path": text, "line": 4}):
            answer = await ws.call("read_symbol", **arguments)
            outcomes.add(answer.error.code if answer.error else "found")
            assert "internal" not in outcomes, (arguments, answer.error)
    assert {"found", "not_found", "no_such_file"} <= outcomes

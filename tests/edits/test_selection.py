"""`accept` and `reject`, and the carrying of edits through earlier ones on which they rest."""

import json
import random

import pytest
from edits.marked import applies, blockers

from support import lines
from truename.text.rebase import edits_between, rebased
from truename.text.splice import Edit, Overlap, splice

FILES = {
    "a.py": "class A:\n    def total(self): ...\ndef f(x, y):\n    x.cart.total(); y.total()\n",
    "web/b.py": "def g(z):\n    return getattr(z, 'total')  # The total is what we want.\n",
}


@pytest.mark.parametrize(
    ("accept", "reject", "renamed", "left"),
    [
        (["all"], [], 4, 0),
        (["all"], ["receiver:y"], 3, 0),
        (["receiver:*.cart"], [], 2, 2),
        (["a.py:4:25"], ["reason:string"], 2, 1),
        (["a.py:4"], ["a.py:4"], 1, 1),
        (["web"], [], 2, 2),
        (["b.*"], ["./a.py"], 2, 0),
        (["web/b.py:2"], [], 3, 2),
        (["mentions"], ["all"], 2, 0),
    ],
)
async def test_selectors(project, accept, reject, renamed, left):
    workspace = await project.write(FILES).open()
    answer = await workspace.rename_symbol(
        symbol_name="A.total", new_name="amount", accept=accept, reject=reject
    )
    assert (answer.diff.count("amount"), answer.details["sites"]) == (renamed, renamed)
    assert (len(answer.possible), bool(blockers(answer))) == (left, bool(left))


@pytest.mark.parametrize("selector", ["a.py:1", "a.py:4:2", "nowhere/**", "receiver:q", "reason:value", ""])
async def test_a_selector_that_matches_nothing_is_an_error(project, selector):
    workspace = await project.write(FILES).open()
    answer = await workspace.rename_symbol(symbol_name="A.total", new_name="amount", reject=[selector])
    assert (answer.error.code, "matches nothing" in answer.error.message) == ("bad_argument", True)


async def test_a_site_that_cannot_be_rewritten_stays_possible(project):
    source = "class A:\n    def on_save(self): ...\ndef f(event): return getattr(A(), 'on_' + event)\n"
    workspace = await project.write({"a.py": source}).open(write=True)
    answer = await workspace.rename_symbol(
        symbol_name="on_save", new_name="on_put", accept=["all"], apply=True
    )
    assert (answer.applied, lines(answer.possible)) == (False, project.sites("a.py", "getattr"))
    assert any("cannot be rewritten" in note.message for note in answer.notes)


async def test_an_accepted_fallback_keeps_the_name_of_its_own_symbol(project):
    files = {
        "a.py": "def «one|two»(): ...\n",
        "c.py": "def one(): ...\n",
        "b.py": """
            try:
                from a import «one|two»
            except ImportError:
                from c import one«| as two»
            «one|two»()
            """,
    }
    rename = {"symbol_name": "a.py::one", "new_name": "two", "accept": ["all"]}
    await applies(project, files, ("rename_symbol", rename))


async def test_a_rename_reaches_notebooks_and_components_and_changes_no_other_byte(project):
    cells = [
        {
            "cell_type": "code",
            "outputs": [{"text": "clean"}],
            "source": "from a import «clean|tidy»\n«clean|tidy»()",
        },
        {"cell_type": "markdown", "source": ["We clean it."]},
    ]
    files = {
        "a.py": "def «clean|tidy»(): ...\n",
        "n.ipynb": json.dumps({"cells": cells, "nbformat": 4}, indent=1, ensure_ascii=False),
        "tsconfig.json": "{}",
        "u.ts": "export const «fmt|show» = () => 1\n",
        "A.astro": '---\nimport { «fmt|show» } from "./u"\n---\n<p class="fmt">{«fmt|show»()}</p>\n',
    }
    python = "rename_symbol", {"symbol_name": "clean", "new_name": "tidy"}
    await applies(
        project,
        files,
        python,
        ("rename_symbol", {"symbol_name": "fmt", "new_name": "show", "accept": ["*.astro"]}),
    )


async def test_selectors_over_mcp(project):
    async with project.write(FILES).mcp("--write") as session:
        arguments = {"symbol_name": "A.total", "new_name": "amount", "accept": ["a.py"], "reject": "web/**"}
        result = await session.call_tool("rename_symbol", arguments | {"apply": True})
    assert "[applied" in result.content[0].text
    assert (project.read("a.py").count("amount"), project.read("web/b.py")) == (3, FILES["web/b.py"])


def test_edits_that_do_not_touch_can_be_made_in_either_order():
    chance = random.Random(1)
    for _ in range(300):
        text = "".join(chance.choice(("a ", "bb ", "c\n")) for _ in range(20))
        cuts = sorted(chance.sample(range(len(text)), 8))
        edits = [
            Edit(a, b, chance.choice(("", "x", "yy\n"))) for a, b in zip(cuts[::2], cuts[1::2], strict=True)
        ]
        made = sorted(chance.sample(edits, 2), key=lambda edit: edit.start)
        assert splice(splice(text, made), rebased(edits, made)) == splice(text, edits)
        assert splice(text, edits_between(text, splice(text, edits))) == splice(text, edits)
    with pytest.raises(Overlap):
        rebased([Edit(1, 3, "")], [Edit(2, 4, "")])

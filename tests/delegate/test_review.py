"""A review sees one diff, with its callers, and cannot write."""

import os
import shutil

from truename.delegate import diffs


async def test_one_side_is_reviewed_with_its_callers(shop, agy, connect):
    shop.replace("cart.py", "return True", "return 'staged' == ''")
    shop.git("add", "cart.py")
    shop.replace("cart.py", "    return sum(prices)", "    # unstaged\n\n\n\n\n    return sum(prices)")
    shop.write({"draft.py": "untracked = 1\n"})
    async with connect() as caller:
        done = await caller.record("review-diff", focus="overflow")
        await caller.record("review-diff", staged=True)
    unstaged, staged = (run["prompt"] for run in agy.runs)
    assert done["status"] == "succeeded"
    assert done["notes"] == ["Not reviewed: 1 untracked file: draft.py.", "Not reviewed: the staged changes."]
    assert "Focus: overflow" in unstaged
    assert "+    # unstaged" in unstaged
    assert f"{shop.site('checkout.py', 'return total([1, 2])')} in pay: return total([1, 2])" in unstaged
    assert "+    return 'staged'" not in unstaged
    assert "stock.py" not in unstaged
    assert "+    return 'staged'" in staged
    assert f"{shop.site('stock.py', 'return empty()')} in restock: return empty()" in staged
    assert "# unstaged" not in staged
    assert "checkout.py" not in staged


async def test_the_callers_of_a_removed_function_are_given(shop, agy, connect):
    shop.replace("cart.py", "def empty() -> bool:\n    return True\n", "")
    async with connect() as caller:
        await caller.record("review-diff")
    assert shop.site("stock.py", "return empty()") in agy.runs[0]["prompt"]


async def test_a_source_file_with_no_outline_is_named(shop, agy, connect):
    shop.configure("max_file_bytes = 500")
    shop.write({"notes.md": "one"}).commit().write({"notes.md": "two"})
    shop.replace("cart.py", "return True", "return False" + "\n# padding" * 60)
    async with connect() as caller:
        (note,) = (await caller.record("review-diff"))["notes"]
    assert "not complete" in note and "cart.py" in note and "notes.md" not in note
    assert note in agy.runs[0]["prompt"]


async def test_a_review_cannot_write_even_with_writing_on(shop, agy, connect):
    shop.write({"notes.txt": "one"}).commit().write({"notes.txt": "two"})
    before = shop.tree()
    async with connect("--write") as caller:
        agy.answer("Fixed it.", ["write", "cart.py", "overwritten"])
        denied = await caller.record("review-diff")
        assert (denied["status"], denied["error"]["code"]) == ("failed", "denied")
        assert shop.tree() == before

        agy.answer("Looks good.", ["hook", "notes.txt", "three"])
        moved = await caller.record("review-diff")
    assert (moved["status"], moved["error"]["code"]) == ("partial", "tree_changed")
    assert moved["verification"]["changed_files"] == [{"path": "notes.txt", "change": "changed"}]
    assert not any(run["flags"]["dangerously_skip_permissions"] for run in agy.runs)


async def test_no_diff_and_a_git_failure_are_told_apart(shop, agy, connect):
    shop.write({"draft.py": ""})
    async with connect() as caller:
        nothing = await caller.refusal("review-diff")
        assert "no unstaged changes" in nothing
        assert "draft.py" in nothing
        shop.write({".git/index": "damaged"})
        assert "(git)" in await caller.refusal("review-diff")
        shutil.rmtree(shop.root / ".git")
        assert "(git)" in await caller.refusal("review-diff", staged=True)
    assert agy.runs == []


def test_odd_names_and_configs_before_the_first_commit(project):
    for key, value in (
        ("diff.noprefix", "true"),
        ("color.ui", "always"),
        ("diff.external", "no-such-program"),
    ):
        project.git("config", key, value)
    project.write({"é x.py": "a\nb\n", "a b.py": "++ b/other\n", "logo.png": b"\0\1"})
    project.git("add", "-A")
    project.write({"é x.py": "new\nnew\na\nb\n"})
    index = (project.root / ".git/index").read_bytes()
    diff = diffs.read(project.root, staged=True)
    assert diff.lines == {"é x.py": [3, 4], "a b.py": [1]}
    assert diff.notes == ["Not reviewed: 1 binary file: logo.png.", "Not reviewed: the unstaged changes."]
    os.utime(project.root / "logo.png", (1, 1))
    unstaged = diffs.read(project.root, staged=False)
    assert (unstaged.lines, unstaged.notes) == ({"é x.py": [1, 2]}, ["Not reviewed: the staged changes."])
    assert (project.root / ".git/index").read_bytes() == index

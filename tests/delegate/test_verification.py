"""What a task is blamed for, with a real language server."""

import os
import shutil
import sys

import pytest

from truename.delegate.baseline import Baseline

TWO_ARGUMENTS = (
    "def total(prices: list[int], tax: int) -> int:\n    return sum(prices) + tax\n\n\n"
    "def empty() -> bool:\n    return True\n"
)
GIT = ["run", "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]


def changed(record):
    return {file["path"]: file["change"] for file in record["verification"]["changed_files"]}


def errors(record):
    return [f"{error['path']}:{error['line']}" for error in record["verification"]["errors"]]


async def test_a_broken_caller_is_found_and_older_faults_are_not_blamed(shop, agy, over_stdio):
    shop.write({"old.py": "from cart import total\n\na: int = 'old'\n"})
    shop.commit()
    shop.write({"draft.py": "import cart\n\nb: int = 'untracked'\n"})
    shop.replace("cart.py", "return True", "return 'uncommitted'")
    git_before = {file: file.read_bytes() for file in (shop.root / ".git").rglob("*") if file.is_file()}
    agy.answer(
        "Added tax.", ["write", "cart.py", "# Prices.\n" + TWO_ARGUMENTS.replace("True", "'uncommitted'")]
    )
    async with over_stdio("--write") as caller:
        done = await caller.ask()
        text, failed = await caller.text("task-status", task_id=done["task_id"])
    assert (done["status"], done["verification"]["status"]) == ("succeeded", "complete")
    assert changed(done) == {"cart.py": "changed"}
    assert errors(done) == shop.sites("checkout.py", "return total([1, 2])")
    assert "tax" in done["verification"]["errors"][0]["message"]
    assert not failed
    assert "1 file changed, 1 error introduced" in text
    assert f"{shop.site('checkout.py', 'return total([1, 2])')}:12 error" in text
    assert git_before == {
        file: file.read_bytes() for file in (shop.root / ".git").rglob("*") if file.is_file()
    }


async def test_a_use_that_no_server_can_judge_is_listed(shop, agy, connect):
    shop.write({"settings.py": 'PRICING = "cart.total"\n', "checkout.py": ""}).commit()
    agy.answer("Renamed.", ["write", "cart.py", shop.read("cart.py").replace("total", "amount")])
    async with connect("--write") as caller:
        done = await caller.ask()
        text, _ = await caller.text("task-status", task_id=done["task_id"])
    (site,) = done["verification"]["possible"]
    assert (errors(done), site["path"], done["verification"]["possible_total"]) == ([], "settings.py", 1)
    assert "0 errors introduced; 1 use not checked" in text
    assert 'not checked (string): PRICING = "cart.total"' in text


async def test_a_task_that_commits_or_stashes(shop, agy, connect):
    shop.write({"mine.txt": "untracked"})
    shop.replace("stock.py", "restock", "refill")
    async with connect("--write") as caller:
        agy.answer(
            "Done.",
            ["write", "cart.py", TWO_ARGUMENTS],
            [*GIT, "commit", "-qm", "tax", "cart.py"],
            [*GIT, "stash"],
        )
        done = await caller.ask()
    assert changed(done) == {"cart.py": "changed", "stock.py": "changed"}
    assert errors(done) == shop.sites("checkout.py", "return total([1, 2])")
    assert done["verification"]["git_changed"] == ["HEAD", "the index", "the stash"]


async def test_deleting_moving_and_creating_outside_git(shop, agy, connect):
    shutil.rmtree(shop.root / ".git")
    shop.write({"legacy.py": "a: int = 'old'\nb = 2\n"})
    moves = "import os; os.remove('cart.py'); os.rename('legacy.py', 'older.py')"
    agy.answer("Done.", ["run", sys.executable, "-c", moves], ["write", "new.py", "c: int = 'new'\n"])
    async with connect("--write") as caller:
        done = await caller.ask()
    assert changed(done) == {
        "cart.py": "deleted",
        "legacy.py": "deleted",
        "new.py": "created",
        "older.py": "created",
    }
    assert errors(done) == [
        shop.site("checkout.py", "from cart import total"),
        shop.site("new.py", "c: int"),
        shop.site("stock.py", "from cart import empty"),
    ]


async def test_without_a_server_nothing_is_called_clean(shop, agy):
    shop.configure('[servers.python]\ncommand = "no-such-server"\nfallbacks = []\n')
    agy.answer("Done.", ["write", "cart.py", TWO_ARGUMENTS])
    done = shop.run("agent", "ask", "Do it.", "--write")
    assert done.returncode == 3
    assert "changed cart.py" in done.stdout
    assert "introduced" not in done.stdout
    assert "note (not_" in done.stdout


async def test_a_worktree_is_another_checkout(shop, agy, connect):
    shop.git("worktree", "add", "-q", "trees/other")
    async with connect("--write") as caller:
        agy.answer("Done.", ["wait", "go"])
        first = await caller.ask(background=True)
        await caller.until(first["task_id"], "[waiting]")
        agy.answer("Done.", ["write", "cart.py", TWO_ARGUMENTS])
        second = await caller.ask(workspace="trees/other")
        agy.release("go")
        first = await caller.record("task-status", task_id=first["task_id"], wait=45)
    assert (changed(second), errors(second)) == (
        {"cart.py": "changed"},
        shop.sites("checkout.py", "return total([1, 2])"),
    )
    assert (first["status"], changed(first)) == ("succeeded", {})


@pytest.mark.skipif(sys.platform == "win32", reason="needs modes, links and pipes")
def test_what_counts_as_a_change(project, tmp_path):
    project.write(
        {".gitignore": "build/\n.env\n", "build/old.txt": "", ".env": "A=1", "large.bin": "x" * 200}
    )
    project.write(
        dict.fromkeys(["same.txt", "back.txt", "sly.txt", "run.sh", "src/a.txt", "inner/b.txt"], "one")
    )
    project.git("-C", "inner", "init", "-q")
    root = project.root
    (root / "link").symlink_to("same.txt")
    os.mkfifo(root / "pipe")
    baseline = Baseline(root, tmp_path, max_file_bytes=100)

    times = (root / "sly.txt").stat()
    project.write(
        {"back.txt": "two", "sly.txt": "two", ".env": "A=2", "inner/b.txt": "two", "large.bin": "y" * 201}
    )
    project.write(
        {"back.txt": "one", ".gitignore": "src/\n.env\n", "__pycache__/a.pyc": "", "env/pyvenv.cfg": ""}
    )
    os.utime(root / "sly.txt", ns=(times.st_atime_ns, times.st_mtime_ns))
    (root / "same.txt").touch()
    (root / "run.sh").chmod(0o755)
    (root / "link").unlink()
    (root / "link").symlink_to("back.txt")

    found = baseline.changes()
    assert [change.path for change in found] == [
        ".env", ".gitignore", "inner/b.txt", "large.bin", "link", "run.sh", "sly.txt",
    ]  # fmt: skip
    assert [change.path for change in found if change.ignored] == [".env"]
    assert (baseline.text("sly.txt"), baseline.has_copy("large.bin")) == ("one", False)
    baseline.close()

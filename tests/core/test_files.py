"""The barrier's first half: a snapshot holds every change, with the feed and without it."""

import os
import random
import shutil
import time

import pytest

from support import lines
from truename.analysis.symbols import prefetch
from truename.errors import Stale
from truename.languages import Catalog
from truename.model import Answer
from truename.syntax.source import HAS_ERRORS
from truename.workspace.config.settings import Settings
from truename.workspace.engine import Engine
from truename.workspace.files import contents, polling, sweep
from truename.workspace.files.tracker import FileTracker


@pytest.fixture(params=["feed", "sweep"])
def watch(request, monkeypatch, project):
    if request.param == "sweep":
        monkeypatch.setenv("TRUENAME_NO_FEED", "1")
    made = []

    def start(**settings):
        made.append(files := FileTracker(project.root, Settings(**settings), Catalog({})))
        return lambda: files.unchanged() or files.refresh()

    yield start
    for files in made:
        files.close()


def test_random_changes_match_the_disk(project, watch):
    rng, now = random.Random(3), watch()
    folders = ["", "a/", "a/b/", "c/"]
    snapshot, texts = now(), {}
    for step in range(250):
        for _ in range(rng.randint(1, 3)):
            path = project.root / f"{rng.choice(folders)}f{rng.randrange(3)}.py"
            other = project.root / rng.choice(["a", "c", "d"])
            action = rng.randrange(8)
            if action < 5:
                project.write({path: f"word{step:04} = {rng.randrange(10)}\n"})
            elif action == 5:
                path.unlink(missing_ok=True)
            elif action == 6:
                shutil.rmtree(other, ignore_errors=True)
            elif (project.root / "a").exists() and not other.exists():
                (project.root / "a").rename(other)
        earlier, before, snapshot, texts = snapshot, texts, now(), project.tree()
        assert {path: snapshot.document(path).text.encode() for path in snapshot.files} == texts
        differing = {path for path in before | texts if before.get(path) != texts.get(path)}
        assert differing <= snapshot.changes_since(earlier.generation).files.keys()
        word = f"word{step:04}"
        assert snapshot.containing(word) == sorted(path for path in texts if word.encode() in texts[path])
        # This search was made seven steps ago too.
        digit = str(step % 7)
        assert snapshot.containing(digit) == sorted(p for p in texts if digit.encode() in texts[p].split())


def test_calls_on_earlier_and_later_snapshots_each_find_their_own_words(project, watch):
    now = watch()
    project.write({"a.py": "one = two = 1\n", "b.py": "one = two = 2\n"})
    first = now()
    assert first.containing("one") == ["a.py", "b.py"]
    project.write({"a.py": "three = 3\n", "c.py": "one = two = 4\n"})
    second = now()
    assert second.containing("two") == ["b.py", "c.py"]
    assert first.containing("two") == ["a.py", "b.py"]
    assert second.containing("one") == ["b.py", "c.py"]


def test_a_search_that_an_edit_cut_short_leaves_no_file_out(project, watch):
    now = watch()
    project.write({"a.py": "one = 1\n", "b.py": "one = 2\n", "c.py": "one = 3\n"})
    first = now()
    project.write({"b.py": "other = 2\n"})
    with pytest.raises(Stale):
        first.containing("one")
    assert now().containing("one") == ["a.py", "c.py"]


def test_a_rewrite_that_leaves_the_stamp_alone_is_seen(project, watch, monkeypatch):
    # As on a file system whose clock ticks once a second.
    tick = time.time_ns() + 10**12
    for module in (contents, polling, sweep):
        monkeypatch.setattr(module, "stamp_of", lambda status: (tick, 0, status.st_size, status.st_ino))
    now = watch()
    project.write({"a.py": "one\n"})
    first = now()
    assert now() is first
    project.write({"a.py": "two\n"})
    assert now().changes_since(first.generation).files == {"a.py": "changed"}


@pytest.mark.skipif(os.name == "nt", reason="git's stamps are not Python's there")
def test_git_compares_the_stamps_of_a_large_project(project, monkeypatch):
    monkeypatch.setattr(polling, "_WORTH_AN_INDEX", 4)
    monkeypatch.setattr(polling, "YOUNG_NS", 0)
    names = ["a.py", "a/b.py", "a-b.py", "empty.py", "caf\u00e9 x.py", "gone.py", "kept_time.py", "z.py"]
    project.write({name: "" if name == "empty.py" else "one\n" for name in names})
    for name in names:
        os.utime(project.root / name, (1000, 1000))
    poller = polling.Poller()
    poller.track(f"{project.root}/", {name: contents.stamp_at(str(project.root / name)) for name in names})
    index = poller._index
    assert index.differing() == poller.drain() == set()

    def changed():
        return {f"{event.folder}/{event.name}".lstrip("/") for event in poller.drain()}

    project.write({"a/b.py": "two\n", "caf\u00e9 x.py": "two\n", "other.tmp": "two\n"})
    (project.root / "gone.py").unlink()
    os.utime(project.root / "other.tmp", (1000, 1000))
    (project.root / "other.tmp").replace(project.root / "kept_time.py")
    expected = {"a/b.py", "caf\u00e9 x.py", "gone.py", "kept_time.py"}
    assert index.differing() == changed() == expected
    # As when the system cleans its temporary folder. Git then finds an empty index, and no fault in it.
    os.unlink(f"{index._folder.name}/index")
    assert changed() == expected
    poller.close()


def test_an_overflow_of_the_feed_loses_nothing(project, watch):
    now = watch()
    now()
    for _ in range(9000):
        (project.root / "x").touch()
        (project.root / "x").unlink()
    project.write({"late.py": "x\n"})
    assert list(now().files) == ["late.py"]


def test_a_write_through_another_link_is_seen(project, watch):
    project.write({"a.py": "one\n"})
    os.link(project.root / "a.py", project.root.parent / "elsewhere.py")
    (project.root / "soft.py").symlink_to("a.py")
    now = watch()
    first = now()
    (project.root.parent / "elsewhere.py").write_text("three\n")
    assert now().changes_since(first.generation).files == {"a.py": "changed", "soft.py": "changed"}
    assert (now().containing("three"), now().real("soft.py")) == (["a.py"], "a.py")


@pytest.mark.parametrize("git", [True, False])
def test_what_is_searched_watched_and_left_alone(project, watch, git):
    names = [
        "own.py",
        "gen/a.py",
        "dist/a.py",
        "env/a.py",
        "web/node_modules/a.js",
        "skip/a.py",
        ".cache/a.py",
    ]
    project.write(dict.fromkeys(names, "word\n") | {"env/pyvenv.cfg": "", "run.log": ""})
    project.write({".gitignore": "gen/\ndist/\n.cache/\n*.log\n"})
    if not git:
        shutil.rmtree(project.root / ".git")
    now = watch(exclude=("skip",))
    first = now()
    assert (first.sources(), first.containing("word")) == (["own.py"], ["gen/a.py", "own.py"])
    assert (first.dependency_folders, first.is_project("dist/a.py")) == ({"env", "web/node_modules"}, False)
    project.write({"run.log": "more", "__pycache__/a.pyc": ""})
    assert now() is first
    project.write({".gitignore": "own.py\ndist/\n.cache/\n"})
    assert now().sources() == ["gen/a.py"]


def test_a_folder_of_ignored_files_is_not_itself_ignored(project, watch):
    project.write({".gitignore": "*.log\n", "build/a.log": ""})
    now = watch()
    assert now().sources() == []
    project.write({"build/tool.py": ""})
    assert now().sources() == ["build/tool.py"]


def test_an_installed_package_is_a_change(project, watch):
    project.write({".venv/pyvenv.cfg": "", ".venv/lib/python3.11/site-packages/old.py": ""})
    os.utime(project.root / ".venv/lib/python3.11/site-packages", (1, 1))
    now = watch()
    first = now()
    project.write({".venv/lib/python3.11/site-packages/new/__init__.py": ""})
    assert now().changes_since(first.generation).dependencies == {".venv"}


def test_words_outside_ascii_and_with_dollars(project, watch):
    project.write(
        {"a.js": "größe; $el; x$el", "b.py": "# coding: latin-1\ngröße".encode("latin-1"), "c.js": "gr e el"}
    )
    snapshot = watch()()
    assert (snapshot.containing("größe"), snapshot.containing("$el")) == (["a.js", "b.py"], ["a.js"])


async def test_outside_changes_show_in_the_next_answer(shop, ws):
    async def users():
        return {found.path for found in (await ws.find_references(symbol_name="fetch")).results}

    assert await users() == {"src/shop/api.py", "src/shop/cart.py"}
    shop.write({"src/shop/new/user.py": "from shop.cart import fetch\n"})
    (shop.root / "src/shop/api.py").rename(shop.root / "src/shop/moved.py")
    assert await users() == {"src/shop/moved.py", "src/shop/new/user.py", "src/shop/cart.py"}
    shop.git("stash", "--include-untracked")
    assert await users() == {"src/shop/api.py", "src/shop/cart.py"}


async def test_source_that_arrives_after_the_start(project):
    ws = await project.open()
    assert (await ws.find_references(symbol_name="f")).error.code == "not_found"
    project.write({"a.py": "def f(): ...\nf()\n"})
    assert lines((await ws.find_references(symbol_name="f")).results) == project.sites(
        "a.py", "def f", "\n^f()"
    )


async def test_reading_ahead_takes_the_nearest_files_within_its_budget(project, monkeypatch):
    monkeypatch.setattr(prefetch, "_BUDGET_BYTES", 10)
    engine = Engine(
        project.write(dict.fromkeys(["a/far.py", "b/gone.py", "b/near.py", "b/z.py"], "x = 1\n")).root
    )

    async def read(call):
        (project.root / "b/gone.py").unlink(missing_ok=True)
        prefetch.read(call.snapshot, "b/near.py", lambda: True)
        return Answer(
            [
                path
                for path in ("a/far.py", "b/near.py")
                if call.document(path).cache.get(HAS_ERRORS) is not None
            ]
        )

    assert (await engine.run(read, {}, print)).results == ["b/near.py"]
    await engine.close()


def test_a_log_that_keeps_growing_does_not_outdate_a_search(project, watch):
    project.write({"a.py": "word\n", "nohup.out": "one\n"})
    snapshot = watch()()
    project.write({"nohup.out": "one\nword\n"})
    assert snapshot.containing("word") == ["a.py"]


async def test_a_source_file_that_keeps_changing_is_named(project):
    engine = Engine(project.write({"a.py": "x = 0\n"}).root)

    async def read_too_late(call):
        project.write({"a.py": project.read("a.py") + "x = 1\n"})
        return Answer(text=call.document("a.py").text)

    answer = await engine.run(read_too_late, {}, lambda *_: None)
    await engine.close()
    assert (answer.status, answer.notes[0].message.split()[0]) == ("partial", "a.py")


def test_an_ignored_folder_past_the_limit_is_named(project, watch, monkeypatch):
    project.write({".gitignore": "gen\n", "gen/deep/a.py": ""} | {f"gen/{n}.py": "" for n in range(6)})
    monkeypatch.setattr(sweep, "_MOST_VISITED", 5)
    assert list(watch()().skipped) == ["gen"]


def test_a_file_whose_status_cannot_be_read_is_named(project, watch, monkeypatch):
    project.write({"a.py": "", "b.py": ""})
    lstat = os.lstat

    def failing(path, **options):
        if str(path).endswith("a.py"):
            raise OSError(5, "Input/output error")
        return lstat(path, **options)

    monkeypatch.setattr(os, "lstat", failing)
    assert watch()().skipped == {"a.py": "a.py cannot be read (Input/output error)."}


def test_a_file_rewritten_inside_a_package_is_a_change(project, watch):
    project.write({"node_modules/dep/lib/a.d.ts": "one", "node_modules/.cache/b.js": "one"})
    now = watch()
    first = now()
    project.write({"node_modules/.cache/b.js": "three"})
    assert now() is first
    project.write({"node_modules/dep/lib/a.d.ts": "three"})
    assert now().changes_since(first.generation).languages == {"typescript"}


async def test_a_text_that_a_call_holds_is_not_read_again_past_the_budget(project, monkeypatch):
    monkeypatch.setattr(contents, "_KEPT_CHARACTERS", 1)
    engine = Engine(project.write({"a.py": "x = 1\n", "b.py": "y = 1\n"}).root)

    async def read(call):
        held = call.document("a.py")
        call.document("b.py")
        return Answer([held is call.document("a.py")])

    assert (await engine.run(read, {}, print)).results == [True]
    await engine.close()


async def test_the_built_in_types_are_read_ahead_once_a_server_runs(project):
    engine = Engine(project.write({"a.py": "x = dict()\n"}).root)

    async def read(call):
        await prefetch.read_built_ins(call, "a.py")
        before = prefetch.lacks_built_ins(call.snapshot, "a.py")
        await call.server("a.py")
        await prefetch.read_built_ins(call, "a.py")
        read = any(path.endswith("builtins.pyi") for path in call.returned)
        return Answer([before, read, prefetch.lacks_built_ins(call.snapshot, "a.py")])

    assert (await engine.run(read, os.environ, lambda *_: None)).results == [True, True, False]
    await engine.close()

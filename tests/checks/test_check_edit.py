import asyncio

import pytest

from support import codes, lines, need, site_in

LIBRARY = "def total(n: int) -> int:\n    return n\n"
FILES = {"lib.py": LIBRARY, "user.py": "from lib import total\n\ntotal(1)\ntotal(1, 2)\n"}
WIDEN = {"file_path": "lib.py", "old_text": "n: int", "new_text": "n: int, m: int"}


async def test_it_tells_what_is_added_and_removed_and_needs_force(project):
    ws = await project.write(FILES).open(write=True)
    tree = project.tree()
    answer = await ws.check_edit([WIDEN])

    assert answer.status == "complete"
    assert (lines(answer.results), lines(answer.sections["removed"])) == (
        project.sites("user.py", "total(1)"),
        project.sites("user.py", "total(1, 2)"),
    )
    assert "+def total(n: int, m: int)" in answer.diff
    assert project.tree() == tree
    assert lines((await ws.get_diagnostics()).results) == project.sites("user.py", "total(1, 2)")
    assert (await ws.apply_edit(answer.edit_id)).error.code == "refused"
    assert (await ws.apply_edit(answer.edit_id, force=True)).applied
    assert lines((await ws.get_diagnostics()).results) == project.sites("user.py", "total(1)")


async def test_edits_build_on_each_other_and_keep_the_files_line_ends(project):
    ws = await project.write({"a.py": b"\xef\xbb\xbfa = 1\r\nb = 2\r\n", "b.py": b"old = 1\r\n"}).open(
        write=True
    )
    answer = await ws.check_edit(
        [
            {"file_path": "a.py", "old_text": "a = 1\nb", "new_text": "a = 1\nc = 3\nb", "content": ""},
            {"file_path": "./a.py", "old_text": "c = 3\n", "new_text": "c = a\n"},
            {"file_path": "b.py", "old_text": "", "new_text": "", "content": "new = 1\n"},
            {"file_path": "sub/new.py", "content": "from a import c\n"},
        ]
    )
    assert (answer.status, answer.results) == ("complete", [])
    assert (await ws.apply_edit(answer.edit_id)).applied
    assert project.tree() == {
        "a.py": b"\xef\xbb\xbfa = 1\r\nc = a\r\nb = 2\r\n",
        "b.py": b"new = 1\r\n",
        "sub/new.py": b"from a import c\n",
    }


async def test_a_new_file_is_checked_and_an_import_of_it_is_no_false_error(project):
    ws = await project.write(FILES).open()
    new = {"file_path": "new.py", "content": "from lib import total\n\ntotal()\n"}
    call = site_in("new.py", new["content"], "total()")
    answer = await ws.check_edit([new])
    assert (answer.status, lines(answer.results)) == ("complete", [call])
    answer = await ws.check_edit([new, {"file_path": "lib.py", "content": LIBRARY + "import new\n"}])
    assert (lines(answer.results), codes(answer)) == ([call], ["needs_force"] * 2 + ["overlay_limit"])
    assert (await ws.get_diagnostics()).files == {"clean": 1, "issues": 1, "pending": 0, "skipped": 0}


async def test_a_bad_edit_is_refused_in_one_sentence(project):
    ws = await project.write(FILES | {"folder/a.py": ""}).open()
    for edit, words in [
        ({"old_text": "int", "new_text": ""}, "matches 2 times"),
        ({"old_text": "nowhere", "new_text": ""}, "does not occur"),
        ({"old_text": "def"}, "has no new_text"),
        ({"new_text": "x"}, "needs old_text"),
        ({}, "needs old_text"),
        ({"old_text": "", "new_text": "", "content": ""}, "needs old_text"),
        ({"old_text": "def", "new_text": "", "content": "x"}, "both"),
        ({"content": "\0"}, "zero byte"),
        ({"file_path": "none.py", "old_text": "a", "new_text": "b"}, "does not exist"),
        ({"file_path": "folder", "content": "x"}, "is a folder"),
        ({"file_path": "lib.py/a.py", "content": "x"}, "is a file"),
        ({"file_path": "../out.py", "content": "x"}, "outside the root"),
        ({"file_path": ".git/config", "content": "x"}, ".git"),
    ]:
        assert words in (await ws.check_edit([{"file_path": "lib.py", **edit}])).error.message
    assert (await ws.check_edit([WIDEN, {**WIDEN, "old_text": "?"}])).error.message.startswith("Edit 2: ")
    assert (await ws.check_edit([])).error.code == "bad_argument"
    same = await ws.check_edit([{"file_path": "lib.py", "content": LIBRARY}])
    assert (same.summary, same.edit_id) == ("the edit changes nothing", "")


def test_try_takes_what_git_diff_prints(project):
    project.write(FILES | {"from.py": "a = 1\nb = 2\nc: int = ''\n", "gone.py": "x: int = ''\n"}).commit()
    before = project.tree()
    project.replace("lib.py", "n: int", "n: int, m: int")
    project.git("mv", "from.py", "to.py")
    project.git("rm", "-q", "gone.py")
    diff, after = project.git("diff", "HEAD"), project.tree()
    project.git("reset", "-q", "--hard")

    answer = project.json("try", stdin=diff)
    assert [(one["path"], one["line"]) for one in answer["results"]] == [("user.py", 3)]
    assert [(one["path"], one["line"]) for one in answer["removed"]] == [("gone.py", 1), ("user.py", 4)]
    assert (answer["status"], project.tree()) == ("complete", before)
    assert project.run("try", stdin=diff).returncode == 1
    project.run("apply", answer["edit_id"], "--force")
    assert project.tree() == after
    assert project.run("try", stdin=diff).returncode == 2


async def test_a_concurrent_call_never_sees_the_proposed_text(project):
    ws = await project.write(FILES).open()

    async def look():
        hover, found = await asyncio.gather(
            ws.hover(**project.at("user.py", "total(1)")), ws.get_diagnostics()
        )
        assert hover.results[0].text == "def total(n: int) -> int"
        assert lines(found.results) == project.sites("user.py", "total(1, 2)")

    async def propose():
        assert lines((await ws.check_edit([WIDEN])).results) == project.sites("user.py", "total(1)")

    for number in range(10):
        # A new generation, so that nothing is answered from memory.
        project.write({"other.py": f"n = {number}\n"})
        await asyncio.gather(propose(), look(), propose(), look())


@pytest.mark.parametrize("cancelled", [False, True])
async def test_a_call_that_comes_during_a_trial_sees_the_disk(project, reporter, cancelled):
    signals = reporter("held")
    ws = await project.write({"a.toy": "fine\n"}).open()
    proposed = "HOLD\nBAD\n"
    trial = asyncio.create_task(ws.check_edit([{"file_path": "a.toy", "content": proposed}]))
    while not (signals / "holding").exists():
        assert not trial.done()
        await asyncio.sleep(0.01)
    look = asyncio.create_task(ws.get_diagnostics())
    done, _ = await asyncio.wait([look], timeout=0.3)
    assert not done
    if cancelled:
        trial.cancel()
    else:
        (signals / "release").touch()
        assert lines((await trial).results) == [site_in("a.toy", proposed, "BAD")]
    answer = await look
    assert (answer.status, answer.results, answer.files["clean"]) == ("complete", [], 1)


async def test_without_a_place_for_the_preview_it_still_answers(project, tmp_path, monkeypatch):
    ws = await project.write(FILES).open()
    await ws.get_diagnostics()
    (tmp_path / "file").touch()
    monkeypatch.setenv("TRUENAME_STATE_DIR", str(tmp_path / "file/state"))
    answer = await ws.check_edit([WIDEN])
    assert (answer.status, lines(answer.results), answer.edit_id) == (
        "complete",
        project.sites("user.py", "total(1)"),
        "",
    )
    assert "cannot be stored" in answer.notes[0].message


async def test_no_file_is_compiled_before_the_trial_has_all_its_headers(project):
    need("clangd")
    files = {f"a{n}.c": f'#include "y.h"\nint f{n}(struct conn *c) {{ return c->fd; }}\n' for n in range(12)}
    files["y.h"] = '#pragma once\n#include "z.h"\nstatic inline int get(struct conn *c) { return c->fd; }\n'
    files["z.h"] = "#pragma once\nstruct conn { int fd; };\n"
    ws = await project.write(files | {"compile_flags.txt": "-xc\n"}).open()
    edits = [{"file_path": path, "content": text.replace("fd", "socket")} for path, text in files.items()]
    answer = await ws.check_edit(edits)
    assert (answer.status, answer.results, answer.files["clean"]) == ("complete", [], 14)

"""What only Windows does. `scripts/test_elsewhere.py windows` runs these under Wine."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from servers.helpers import SCRIPTED, explained

from support import TRUENAME, need
from truename.system import launcher

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
FILES = {"a.py": "def price(): ...\n", "b.py": "from a import price\nprice()\n"}


def test_an_answer_survives_stderr_sent_to_nul(project):
    project.write(FILES)
    with open(os.devnull, "w") as null:
        done = subprocess.run([*TRUENAME, "where", "price"], cwd=project.root, stdout=-1, stderr=null)
    assert (done.returncode, b"a.py" in done.stdout) == (0, True)


@pytest.mark.parametrize("folder", ["my tools", "R&D"])
async def test_a_server_behind_a_batch_file_gets_its_arguments_whole(project, tmp_path, folder):
    shim, log = tmp_path / folder / "serve.cmd", tmp_path / folder / "a log"
    shim.parent.mkdir()
    shim.write_text('@"%SERVER_PYTHON%" %*\n')
    arguments, python = json.dumps([SCRIPTED, f"log={log}"]), json.dumps(sys.executable)
    project.configure(
        f'[servers.fake]\ncommand = {json.dumps(str(shim))}\nargs = {arguments}\nextensions = [".fake"]\n'
        f"env.SERVER_PYTHON = {python}\n"
    )
    answer = await (await project.write({"a.fake": "def greet\n"}).open()).hover(
        **project.at("a.fake", "greet")
    )
    assert answer.results and log.exists(), explained(answer)


async def test_npms_shim_does_not_run_a_node_from_the_checkout(project):
    need("tsc")
    project.write({"a.ts": "export function price() {}\nprice();\n", "node.cmd": "@echo > ran\n"})
    answer = await (await project.open()).find_references(symbol_name="price")
    assert "node.cmd" in explained(answer) and not (project.root / "ran").exists(), explained(answer)


async def test_a_file_that_another_program_keeps_open_is_edited_and_restored(project):
    before, workspace = project.write(FILES).tree(), await project.open(write=True)
    with open(project.root / "b.py", "rb"):
        answer = await workspace.rename_symbol(symbol_name="price", new_name="cost", apply=True)
        assert answer.applied, explained(answer)
        assert project.tree() == {path: data.replace(b"price", b"cost") for path, data in before.items()}
        assert (await workspace.undo_edit()).error is None
    assert project.tree() == before


async def test_a_move_of_an_open_file_fails_whole_and_works_once_it_is_closed(project):
    before, workspace = project.write(FILES).tree(), await project.open(write=True)
    preview = await workspace.move_file(file_path="a.py", new_path="prices.py")
    with open(project.root / "a.py", "rb") as held:
        error = (await workspace.apply_edit(preview.edit_id)).error
        assert (error.code, "another program has it open" in error.message) == ("write_failed", True)
        assert project.tree() == before
        threading.Timer(0.3, held.close).start()
        assert (await workspace.apply_edit(preview.edit_id)).applied
    assert sorted(project.tree()) == ["b.py", "prices.py"]


async def test_a_folders_read_only_attribute_stops_no_move(project):
    project.write(FILES | {"lib/keep.txt": ""})
    subprocess.run(["attrib", "+r", project.root / "lib"], check=True)
    answer = await (await project.open(write=True)).move_file(
        file_path="b.py", new_path="lib/b.py", apply=True, force=True
    )
    assert answer.applied, explained(answer)


def test_the_hook_takes_the_paths_that_cursor_sends(project):
    root = "/" + project.write(FILES).root.as_posix().replace("C:", "c:")
    project.write({"a.py": "def price(item): ...\n"})
    change = {"file_path": f"{root}/a.py", "old_string": "price()", "new_string": "price(item)"}
    event = {"workspace_roots": [root], "tool_name": "Edit", "tool_input": change}
    assert project.site("b.py", "price()") in project.run("hook", "cursor", stdin=json.dumps(event)).stdout


@pytest.mark.parametrize(("client", "start"), [("gemini", '& "'), ("codex", '& "'), ("claude", '"')])
def test_a_hook_for_powershell_calls_its_quoted_program(project, monkeypatch, client, start):
    from truename.frontends import setup

    monkeypatch.setattr(launcher, "_own_script", lambda: Path("C:/My Tools/truename.exe"))
    monkeypatch.chdir(project.root)
    assert setup.main([client, "--hooks", "--scope", "project"]) == 0
    written = project.tree()
    assert (
        json.dumps(f'{start}C:/My Tools/truename.exe" hook {client}') in b"".join(written.values()).decode()
    )
    assert setup.main([client, "--hooks", "--scope", "project"]) == 0
    assert project.tree() == written


def test_a_compile_command_keeps_its_backslashes():
    line = r'"C:\Program Files\cl.exe" -IC:\a\b -DX=\"y\" -I"C:\c d" a.c'
    assert launcher.split_line(line) == [
        r"C:\Program Files\cl.exe",
        r"-IC:\a\b",
        '-DX="y"',
        r"-IC:\c d",
        "a.c",
    ]

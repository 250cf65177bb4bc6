"""Every front end answers where sockets are forbidden."""

import json
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from support import TRUENAME, need

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="the filter is for Linux on x86-64"
)
FILTER = Path(__file__).with_name("without_sockets.py")
ASK = "print(workspace.find_references(symbol_name='price').total)"


@pytest.fixture
def confined(project, monkeypatch):
    """A function that runs a command in a small project without sockets, and returns its output."""
    monkeypatch.delenv("TRUENAME_NO_DAEMON")
    project.write({"a.py": "def price(): ...\n", "b.py": "from a import price\nprice()\n"}).commit()

    def run(forbidden, *command, stdin=""):
        words = [sys.executable, FILTER, forbidden, *command]
        done = subprocess.run(
            words, cwd=project.root, input=stdin, capture_output=True, text=True, timeout=120
        )
        assert done.stderr == ""
        return done.stdout

    return run


@pytest.mark.parametrize("forbidden", ["use", "all"])
def test_a_command_answers_in_process(confined, forbidden):
    answer = json.loads(confined(forbidden, *TRUENAME, "references", "price", "--json"))
    assert (answer["status"], answer["total"]) == ("complete", 3)
    assert [note["code"] for note in answer["notes"]] == ["in_process"]


def test_a_server_that_runs_on_node_gets_its_input(confined, project):
    need("pyright-langserver")
    project.configure('[servers.python]\ncommand = "pyright"')
    answer = json.loads(confined("use", *TRUENAME, "references", "price", "--json"))
    assert (answer["status"], answer["total"]) == ("complete", 3)


def test_the_hook_reports(confined, project):
    project.write({"a.py": "def price(item): ...\n"})
    event = {"cwd": str(project.root), "tool_name": "Write", "tool_input": {"file_path": "a.py"}}
    assert project.site("b.py", "price()") in confined(
        "all", *TRUENAME, "hook", "claude", stdin=json.dumps(event)
    )


def test_the_library_answers_on_its_own_loop_and_on_the_callers(confined):
    blocking = f"import truename\nwith truename.open_blocking() as workspace:\n {ASK}"
    assert confined("all", sys.executable, "-c", blocking) == "3\n"
    awaited = (
        "import asyncio, truename\nasync def main():\n async with truename.open() as workspace:\n"
        "  print((await workspace.find_references(symbol_name='price')).total)\nasyncio.run(main())"
    )
    assert confined("use", sys.executable, "-c", awaited) == "3\n"

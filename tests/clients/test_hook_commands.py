"""The hook after a shell command, and at the end of a turn."""

import json
import subprocess
import sys

import pytest
from clients.drivers import SHOP
from clients.test_hook import CART, OLD_ERROR, payload_for

# These read the same in the shells of Unix and of Windows.
SCRIPT = (
    "import pathlib, sys; f = pathlib.Path(sys.argv[1]); f.write_text(f.read_text().replace(*sys.argv[2:]))"
)
RENAME = f'"{sys.executable}" -c "{SCRIPT}" {CART} total amount'
WHO = "git -c user.name=t -c user.email=t@example.invalid"


class Agent:
    """Sends a client's events, to a hook that uses the daemon."""

    def __init__(self, project, client="claude", session="one"):
        self.project, self.client, self.session = project, client, session

    def send(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.project.root)}
        done = self.project.run("hook", self.client, "--timeout", "120", stdin=json.dumps(payload | fields))
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def begin(self):
        assert self.send("UserPromptSubmit", prompt="Go.") == {}
        return self

    def after(self, event="PostToolUse", **fields):
        return self.send(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def shell(self, command, event="PostToolUse"):
        subprocess.run(command, shell=True, cwd=self.project.root, capture_output=True, check=True)
        return self.after(event, tool_name="Bash", tool_input={"command": command})

    def edit(self, path, old, new):
        return self.after(**payload_for("claude", self.project, path, old, new))


@pytest.fixture
def shop(project, monkeypatch):
    monkeypatch.delenv("TRUENAME_NO_DAEMON")
    yield project.write(SHOP).commit().write(OLD_ERROR)
    project.run("daemon", "stop")


def test_a_commands_errors_are_told_once(shop):
    agent = Agent(shop).begin()
    assert agent.shell("echo") == ""
    report = agent.shell(RENAME, "PostToolUseFailure")
    assert f"this command, or another change to {CART} since the last check, introduced 1 error." in report
    assert f"{shop.site('shop/api.py', 'due = cart.total()')}:" in report
    assert agent.shell("echo") == ""


def test_what_a_command_formats_or_moves_is_not_new_and_a_deletion_is(shop):
    agent = Agent(shop).begin()
    assert agent.shell("echo '# formatted' >> shop/old.py; mv shop/old.py shop/older.py") == ""
    assert f"{shop.site('shop/api.py', 'from shop.cart import Cart')}:" in agent.shell(f"rm {CART}")


def test_a_command_that_breaks_a_template_is_seen(shop):
    shop.write({"templates/cart.html": "{% if cart %}\n{% endif %}\n"})
    agent = Agent(shop).begin()
    assert "templates/cart.html:1:" in agent.shell("echo '{% if cart %}' > templates/cart.html")


def test_an_edit_that_breaks_a_config_is_seen(shop):
    shop.write({"rates.json": '{"vat": 20, "tip": 5}\n'})
    assert "Invalid JSON" in Agent(shop).begin().edit("rates.json", '"tip": 5', "")


def test_a_commit_hides_no_edit(shop):
    agent = Agent(shop).begin()
    assert f"{shop.site('shop/api.py', 'due = cart.total()')}:" in agent.shell(
        f"{RENAME} && {WHO} commit -qam rename"
    )
    assert agent.edit("shop/api.py", "total", "amount") == ""
    assert agent.shell(f"{WHO} commit -qam mend && git checkout -qb next") == ""
    assert f"{shop.site('shop/api.py', 'due = cart.amount()')}:" in agent.shell(
        "perl -pi -e s/amount/sum/ shop/api.py"
    )


def test_what_git_an_installer_or_the_user_has_done_is_not_blamed(shop):
    shop.git("checkout", "-qb", "broken")
    shop.replace(CART, "total", "amount")
    shop.git("commit", "-qam", "break")
    shop.git("checkout", "-q", "main")
    agent = Agent(shop).begin()
    for command in (
        "git checkout -q broken",
        "git checkout -q main",
        f"{WHO} merge -q --no-ff --no-commit broken",
        "git merge --abort",
        f"{WHO} stash -qu",
        "git stash pop -q",
        "mkdir -p node_modules/a && echo 'a(' > node_modules/a/index.py && echo {} > package.json",
    ):
        assert agent.shell(command) == "", command
    report = agent.shell("git checkout -q broken && echo 'len(1, 2)' > shop/__init__.py")
    assert f"{shop.site('shop/__init__.py', 'len(1, 2)')}:" in report
    assert "api.py" not in report
    shop.write({"shop/users.py": "len(1, 2)\n"})
    assert agent.begin().shell("echo") == ""


def test_without_git_and_without_a_daemon_a_script_is_seen(project):
    project.write(SHOP | OLD_ERROR | {"pyproject.toml": ""})
    (project.root / ".git").rename(project.root.parent / "git")
    assert "introduced 1 error.\nshop/api.py:5:" in Agent(project).begin().shell(RENAME)


def test_at_the_first_look_only_the_files_that_a_command_names_are_its_own(shop):
    assert "introduced 1 error.\nshop/api.py:5:" in Agent(shop).shell(RENAME)


def test_a_command_that_changed_nothing_is_answered_without_heavy_imports(shop):
    agent = Agent(shop).begin()
    assert agent.edit(CART, "return 1", "return 2") == ""
    shop.write({"run.log": "more"})
    script = "import sys; from truename.frontends import hook; hook.main(['claude']); print(*sys.modules)"
    payload = json.dumps({"cwd": str(shop.root), "tool_name": "Bash", "tool_input": {"command": "ls"}})
    loaded = subprocess.check_output([sys.executable, "-c", script], input=payload, text=True).split()
    assert "truename.link.frames" in loaded
    assert not {"asyncio", "argparse", "subprocess", "dataclasses", "truename.api"} & set(loaded)


def test_the_end_of_a_turn_tells_once_what_is_left(shop):
    agent, other = Agent(shop).begin(), Agent(shop, session="two")
    assert f"{shop.site('shop/cart.py', 'return 1')}:" in agent.edit(CART, "return 1", "return ''")
    assert f"{shop.site('shop/api.py', 'due = cart.total()')}:" in agent.shell(RENAME)
    assert agent.edit(CART, "return ''", "return 2") == ""
    assert other.send("Stop") == {}
    assert agent.send("Stop", stop_hook_active=True) == {}
    reply = agent.send("Stop")
    assert reply["decision"] == "block"
    assert "have left 1 error.\nshop/api.py:5:" in reply["reason"]
    # Even a client that does not say so is never held twice in a row.
    assert f"{shop.site('shop/cart.py', 'return 2')}:" in agent.edit(CART, "return 2", "return None")
    assert agent.send("Stop") == {}
    assert agent.begin().edit(CART, "return None", "return 2") == ""
    assert agent.send("Stop") == {}


@pytest.mark.parametrize(
    ("client", "event", "fields", "form"),
    [
        ("gemini", "AfterAgent", {}, '{"decision": "deny", "reason": "Truename: '),
        ("cursor", "stop", {"status": "completed", "loop_count": 0}, '{"followup_message": "Truename: '),
        ("vscode", "Stop", {}, '{"hookEventName": "Stop", "decision": "block", "reason": "Truename: '),
        ("antigravity", "", {"terminationReason": "model_stop"}, '{"decision": "continue", "reason": "'),
    ],
)
def test_each_client_is_held_in_its_own_way(project, client, event, fields, form):
    Agent(project.write(SHOP).commit()).edit(CART, "return 1", "return ''")
    agent = Agent(project, client)
    assert agent.send(event, **fields | {"status": "aborted", "error": "stopped"}) == {}
    assert form in json.dumps(agent.send(event, **fields))


def test_of_two_agents_in_one_file_only_the_one_who_broke_it_is_blamed(shop):
    harmless = payload_for("claude", shop, CART, "class Cart:", "class Cart:  # A cart.")
    breaking = payload_for("claude", shop, CART, "return 1", "return ''")
    assert Agent(shop).after(**harmless) == ""
    assert "this edit introduced 1 error." in Agent(shop, session="two").after(**breaking)
    original = shop.read("shop/api.py")
    shop.write({"shop/api.py": f"{original}# written\nlen(1, 2)\n"})
    written = {"file_path": "shop/api.py", "content": f"{original}# written\n"}
    report = Agent(shop).after(
        tool_name="Write", tool_input=written, tool_response={"originalFile": original}
    )
    assert "this edit, or another change to shop/api.py" in report


def test_uses_that_no_checker_judges_are_printed(shop):
    shop.write({"shop/loose.py": "def due(anything):\n    return anything.total()\n"})
    agent = Agent(shop).begin()
    agent.edit("shop/api.py", "cart.total()", "0")
    report = agent.edit(CART, "def total", "def amount").splitlines()
    assert report[0] == "Truename: no new problems; 1 use not checked."
    assert (
        report[2]
        == f"{shop.site('shop/loose.py', 'return anything.total()')} [untyped] return anything.total()"
    )
    assert agent.send("Stop") == {}

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from clients.drivers import SHOP

from support import TRUENAME, need
from truename.frontends.hook import CLIENTS, wording
from truename.frontends.hook.events import Event
from truename.frontends.hook.old_text import undo
from truename.frontends.hook.payloads import Swap, edits_in
from truename.model import Answer, Diagnostic, Note

CART = "shop/cart.py"
# An error that is there before any edit, and that git does not know of.
OLD_ERROR = {"shop/old.py": "number: int = 'text'\n"}


@pytest.fixture
def shop(project):
    return project.write(SHOP).commit().write(OLD_ERROR)


def hook(project, client, payload, *options, **keywords):
    """What reaches the model."""
    done = project.run("hook", client, "--timeout", "120", *options, stdin=json.dumps(payload), **keywords)
    assert done.returncode == 0, done.stderr
    reply = json.loads(done.stdout or "{}")
    if not reply:
        assert done.stdout == ("{}\n" if client == "antigravity" else "")
        return ""
    if client == "antigravity":
        return reply["injectSteps"][0]["ephemeralMessage"]
    if client in ("cursor", "opencode") or "cursor_version" in payload:
        return reply["additional_context"]
    assert reply["hookSpecificOutput"]["hookEventName"] == (
        "AfterTool" if client == "gemini" else "PostToolUse"
    )
    return reply["hookSpecificOutput"]["additionalContext"]


def payload_for(client, project, path, old, new):
    """Replace whole lines in a file, and give the event that this client sends for it."""
    original, root, file = project.read(path), str(project.root), str(project.root / path)
    project.replace(path, old, new)
    swap = {"file_path": file, "old_string": old, "new_string": new}
    hunk = "".join(f"{mark}{line}\n" for mark, text in (("-", old), ("+", new)) for line in text.splitlines())
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n{hunk}*** End Patch\n"
    chunk = {"TargetFile": file, "TargetContent": old, "ReplacementContent": new}
    tool, arguments, response = {
        "claude": ("Edit", swap, {"originalFile": original}),
        "codex": ("apply_patch", {"command": patch}, "Success."),
        "gemini": ("replace", swap, {"returnDisplay": {"originalContent": original}}),
        "antigravity": ("replace_file_content", chunk, None),
        "cursor": ("Write", {"file_path": file}, None),
        "vscode": ("replace_string_in_file", {"filePath": file, "oldString": old, "newString": new}, "Done"),
        "opencode": ("apply_patch", {"patchText": patch}, None),
    }[client]
    if client == "antigravity":
        return {
            "conversationId": "c",
            "workspacePaths": [root],
            "toolCall": {"name": tool, "args": arguments},
        }
    where = {"workspace_roots": [root]} if client == "cursor" else {"cwd": root}
    return where | {"tool_name": tool, "tool_input": arguments, "tool_response": response}


def edit(client, project, path, old, new, *options):
    report = hook(project, client, payload_for(client, project, path, old, new), *options)
    if client != "antigravity":
        return report
    assert report == ""
    return hook(project, client, {"conversationId": "c", "invocationNum": 1}, *options)


@pytest.mark.parametrize("client", CLIENTS)
def test_an_edits_errors_are_told_once_with_its_dependents(shop, client):
    report = edit(client, shop, CART, "    def total(self) -> int:\n", "    def amount(self) -> int:\n")
    assert "introduced 1 error" in report
    assert f"{shop.site('shop/api.py', 'due = cart.total()')}:" in report
    assert "old.py" not in report
    assert edit(client, shop, CART, "        return 1\n", "        unused = 2\n        return 3\n") == ""


def write_event(project, path, **more):
    return {"cwd": str(project.root), "tool_name": "Write", "tool_input": {"file_path": path}} | more


def test_an_old_error_in_the_edited_file_is_not_the_edits(shop):
    shop.write({CART: shop.read(CART).replace("\n", "\r\n").encode() + b"bad: int = ''\r\n"})
    event = payload_for("claude", shop, CART, "class Cart:", "import os\r\nclass Cart:")
    event["tool_response"]["originalFile"] = event["tool_response"]["originalFile"].replace("\r\n", "\n")
    assert hook(shop, "claude", event) == ""


def test_a_flood_is_cut_and_counted(shop):
    shop.write({"shop/new.py": "".join(f"print(len.missing_{'x' * 300}_{n})\n" for n in range(200))})
    report = hook(shop, "claude", write_event(shop, "shop/new.py", tool_response={"type": "create"}))
    assert "introduced 200 errors" in report
    assert f"{200 - report.count('shop/new.py')} more" in report
    assert len(report) < 6000


def test_a_patch_that_moves_or_deletes_a_file_breaks_its_importers(shop):
    (shop.root / CART).rename(shop.root / "shop/basket.py")
    for body in (f"*** Update File: {CART}\n*** Move to: shop/basket.py\n", f"*** Delete File: {CART}\n"):
        shop.git("commit", "-q", "--allow-empty", "-m", "next")
        patch = {"command": f"*** Begin Patch\n{body}*** End Patch"}
        event = {"cwd": str(shop.root), "tool_name": "apply_patch", "tool_input": patch}
        state = {"TRUENAME_STATE_DIR": str(shop.root.parent / f"state{len(body)}")}
        assert f"{shop.site('shop/api.py', 'from shop.cart import Cart')}:" in hook(
            shop, "codex", event, env=state
        )


def test_a_moved_files_old_errors_stay_old(shop):
    (shop.root / "shop/old.py").rename(shop.root / "shop/older.py")
    patch = "*** Begin Patch\n*** Update File: shop/old.py\n*** Move to: shop/older.py\n*** End Patch"
    assert hook(shop, "codex", {"cwd": str(shop.root), "tool_input": {"command": patch}}) == ""


def test_an_empty_old_text_is_a_text(shop):
    shop.write({"shop/__init__.py": "number: int = ''\n"})
    event = write_event(shop, "shop/__init__.py", tool_response={"originalFile": ""})
    assert "introduced 1 error.\nshop/__init__.py:1:" in hook(shop, "claude", event)


def test_the_severity_is_the_configs(shop):
    old = "import warnings\n@warnings.deprecated('old')\ndef stale(): ...\n"
    shop.write({"a.py": old.replace("warnings", "typing_extensions") + "pass\n"})
    assert edit("claude", shop, "a.py", "pass", "stale()") == ""
    shop.configure('hook_severity = "warning"')
    shop.replace("a.py", "\nstale()", "\npass")
    assert f"{shop.site('a.py', 'pass')}:1 warning" in edit("claude", shop, "a.py", "pass", "stale()")


def test_one_edit_that_two_hooks_see_is_told_once(shop):
    event = payload_for("vscode", shop, CART, "return 1", "return ''") | {"tool_use_id": "call-1"}
    assert f"{shop.site('shop/cart.py', 'return')}:" in hook(shop, "claude", event)
    assert hook(shop, "vscode", event) == ""
    assert f"{shop.site('shop/cart.py', 'return')}:" in hook(
        shop, "claude", event | {"tool_use_id": "call-2", "cursor_version": "3"}
    )


def test_antigravity_hears_the_net_result_in_its_own_conversation(shop):
    hook(shop, "antigravity", payload_for("antigravity", shop, CART, "def total", "def amount"))
    hook(
        shop, "antigravity", payload_for("antigravity", shop, "shop/api.py", "cart.total()", "cart.amount(7)")
    )
    assert hook(shop, "antigravity", {"conversationId": "other"}) == ""
    assert hook(shop, "antigravity", {"conversationId": "c", "stepIdx": 4, "toolCall": None}) == ""
    assert "too-many-positional" in hook(shop, "antigravity", {"conversationId": "c"})
    assert hook(shop, "antigravity", {"conversationId": "c"}) == ""


def test_an_edit_in_a_nested_worktree_is_checked_there(shop):
    shop.git("worktree", "add", "-q", ".claude/worktrees/w")
    report = edit("claude", shop, f".claude/worktrees/w/{CART}", "def total", "def amount")
    assert "\nshop/api.py:5:" in report


def test_after_a_commit_git_is_newer_than_the_last_sight(shop):
    assert edit("cursor", shop, CART, "return 1", "return 2") == ""
    shop.write({CART: shop.read(CART) + "bad: int = ''\n"}).commit()
    assert edit("cursor", shop, CART, "return 2", "return 3") == ""


def test_what_is_no_edit_of_the_projects_code_is_silent(shop, tmp_path):
    shop.write({"notes.md": "text", "logo.png": b"\x89PNG\0\0\1", "../scratch.py": "broken("})
    for path in ("notes.md", "logo.png", str(tmp_path / "scratch.py"), "shop"):
        assert hook(shop, "claude", write_event(shop, path)) == ""
    for other in (
        {"tool_name": "read_file"},
        {"tool_name": "mcp__truename__edit_symbol"},
        {"error": "failed"},
    ):
        assert hook(shop, "claude", write_event(shop, "shop/old.py") | other) == ""


def test_only_source_files_are_remembered(shop):
    shop.write({".env": "KEY=hunter2"})
    assert (
        hook(
            shop,
            "cursor",
            write_event(shop, ".env", session_id="s", tool_response={"originalFile": "KEY=hunter2!"}),
        )
        == ""
    )
    assert edit("cursor", shop, CART, "return 1", "return 271828") == ""
    stored = "".join(file.read_text() for file in Path(os.environ["TRUENAME_STATE_DIR"]).rglob("*.json"))
    assert "271828" in stored
    assert "hunter2" not in stored


@pytest.mark.parametrize("stdin", ["", "{", "[]", '{"tool_input": 3, "cwd": [], "toolCall": "x"}'])
def test_a_bad_payload_does_not_fail_the_edit(shop, stdin):
    done = shop.run("hook", "claude", stdin=stdin)
    assert (done.returncode, done.stdout) == (0, "")


def test_bad_usage_does_not_use_the_exit_code_that_blocks(shop):
    done = shop.run("hook", "claud")
    assert (done.returncode, done.stdout) == (1, "")
    assert "claude" in done.stderr


@pytest.mark.parametrize(
    "config",
    [
        "not toml [",
        '[servers.python]\ncommand = "no-such-server"\nfallbacks = []',
        f"[servers.python]\ncommand = '{sys.executable}'\nargs = ['-c', 'open(0).read()']\nfallbacks = []",
    ],
    ids=["broken config", "missing server", "silent server"],
)
def test_a_check_that_cannot_finish_says_so(shop, config):
    shop.configure(config)
    report = edit("claude", shop, CART, "return 1", "return ''", "--timeout", "3")
    assert report.startswith("Truename could not")
    assert len(report) < 700


def test_what_was_found_before_time_ran_out_is_told_as_a_part():
    found = [Diagnostic("a.py", 1, 2, "error", "Wrong.")]
    answer = Answer(found, total=1, files={"pending": 3}, notes=[Note("timeout", "Raise callTimeoutMs.")])
    assert wording.of_tool([answer], "edit", [], [], lambda message: True).splitlines() == [
        "Truename: this edit introduced at least 1 error.",
        "a.py:1:2 error Wrong.",
        "Truename could not fully check this edit: time ran out with 3 files left. "
        "Call get_diagnostics with scope=new.",
    ]


def test_a_language_that_is_switched_off_is_silent(shop):
    shop.configure('disabled = ["python"]')
    assert edit("claude", shop, CART, "return 1", "return ''") == ""


def test_a_client_that_never_closes_stdin_is_not_kept_waiting(shop):
    command = [*TRUENAME, "hook", "claude", "--timeout", "0.1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.wait(30) == 0
        assert "could not check" in process.stdout.read()


def test_the_command_that_setup_installs_runs_in_a_shell(shop):
    assert shop.run("setup", "claude", "--hooks").returncode == 0
    (group,) = json.loads(shop.read(".claude/settings.json"))["hooks"]["PostToolUse"]
    event = payload_for("claude", shop, CART, "return 1", "return ''") | {"cwd": str(shop.root / "shop")}
    command = group["hooks"][0]["command"]
    done = subprocess.run(
        command, shell=True, cwd="/", input=json.dumps(event), capture_output=True, text=True
    )
    assert f"{shop.site('shop/cart.py', 'return')}:" in done.stdout


def test_the_opencode_plugin_adds_the_report_to_the_tools_output(shop):
    assert shop.run("setup", "opencode", "--hooks").returncode == 0
    script = """
        import { writeFileSync } from "node:fs";
        import { Truename } from "./plugin.mjs";
        const hooks = await Truename({ directory: process.cwd() });
        const input = { tool: "write", sessionID: "s", callID: "c", args: { filePath: "shop/old.py" } };
        await hooks["tool.execute.before"](input, { args: input.args });
        writeFileSync("shop/old.py", "number: int = 'text'\\nlen.missing()\\n");
        const output = { output: "Wrote file." };
        await hooks["tool.execute.after"](input, output);
        console.log(output.output);
    """
    shop.write({"../plugin.mjs": shop.read(".opencode/plugins/truename.js"), "../run.mjs": script})
    command = [need("node"), os.path.join("..", "run.mjs")]
    printed = subprocess.run(command, cwd=shop.root, capture_output=True, text=True).stdout
    assert printed.startswith("Wrote file.\n\nTruename: this edit introduced 1 error.\nshop/old.py:2:1")


@pytest.mark.parametrize(
    ("now", "hunks", "earlier"),
    [
        ("a\nB\nc\nD\n", "@@\n a\n-b\n+B\n@@\n c\n-d\n+D\n", "a\nb\nc\nd\n"),
        ("a\r\nc", " a\n-b\n c\n*** End of File\n", "a\nb\nc"),
        ("a\n\nb\n", "@@\n a\n\n+b\n\n", "a\n\n"),
        ("xa\na\n", "@@\n-b\n+a\n", "xa\nb\n"),
        ("def f\n x\ndef g\n x\n", "@@ def g\n- y\n+ x\n", "def f\n x\ndef g\n y\n"),
        ("x\nx\n", "@@\n-y\n+x\n", None),
        ("a\n", "@@\n-b\n", None),
        ("reformatted\n", "@@\n-a\n+b\n", None),
    ],
)
def test_a_patch_is_undone_only_beyond_doubt(now, hunks, earlier):
    patch = f"*** Begin Patch\n*** Update File: f\n{hunks}*** End Patch\n"
    (change,) = edits_in(
        Event({"tool_name": "apply_patch", "tool_input": {"command": ["apply_patch", patch]}}, "codex")
    )
    assert undo(now, change.swaps) == earlier


def test_replacements_are_undone_last_first():
    assert undo("x = 3", [Swap("1", "2"), Swap("2", "3")]) == "x = 1"
    assert undo("2 + 2", [Swap("1", "2")]) is None

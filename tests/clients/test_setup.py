import codecs
import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support import Project
from truename.frontends.cli.main import main
from truename.frontends.setup import NAMES
from truename.system import launcher
from truename.text import jsonc

SCRIPT = str(Path(sys.executable).with_name("truename.exe" if sys.platform == "win32" else "truename"))


@pytest.fixture
def setup(project, monkeypatch, capsys):
    """Runs `truename setup` in the project, with no client on PATH."""
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("PATH", "")

    def run(*arguments, code=0):
        assert main(["setup", *arguments]) == code
        printed = capsys.readouterr()
        return printed.out + printed.err

    return run


def tree(folder):
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in paths}


def load(file):
    text = file.read_text(encoding="utf-8")
    return tomllib.loads(text) if file.suffix == ".toml" else jsonc.loads(text)


CONFIGS = {
    "claude": (".mcp.json", ".claude.json", "mcpServers"),
    "codex": (".codex/config.toml", ".codex/config.toml", "mcp_servers"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json", "mcpServers"),
    "antigravity": (".agents/mcp_config.json", ".gemini/config/mcp_config.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"),
    "vscode": (".vscode/mcp.json", "Code/User/mcp.json", "servers"),
    "opencode": ("opencode.json", ".config/opencode/opencode.json", "mcp"),
}


@pytest.mark.parametrize("scope", ["project", "user"])
@pytest.mark.parametrize("name", NAMES)
def test_setup_registers_repeats_and_removes(setup, project, home, name, scope):
    top, other = (project.root, home) if scope == "project" else (home, project.root)
    arguments = (name, "--scope", scope, "--hooks", "--write")
    assert "created" in setup(*arguments, "--dry-run")
    assert tree(top) == {}

    setup(*arguments)
    (file,) = top.rglob(CONFIGS[name][scope == "user"])
    entry = load(file)[CONFIGS[name][2]]["truename"]
    words = entry["command"] if name == "opencode" else [entry["command"], *entry["args"]]
    assert words == [SCRIPT, "mcp", "--write"]
    assert len(list(top.rglob("skills/truename/SKILL.md"))) == 1
    assert tree(other) == {}

    first = tree(top)
    assert "already set up (writing on, hook on)" in setup(*arguments)
    assert tree(top) == first
    setup(name, "--scope", scope, "--remove")
    assert tree(top) == {}


def test_each_hook_has_its_clients_form(setup, project):
    setup(*NAMES, "--hooks")

    def handler(name, timeout=30):
        command = launcher.shell_line([SCRIPT, "hook", name], powershell=name in ("codex", "gemini"))
        return {"type": "command", "timeout": timeout, "command": command}

    def hooks(path):
        return load(project.root / path)["hooks"]

    def groups(own, **matchers):
        return {
            event: [{"hooks": [own]} | ({"matcher": one} if one else {})] for event, one in matchers.items()
        }

    turn = {"UserPromptSubmit": "", "Stop": ""}
    assert hooks(".claude/settings.json") == groups(
        handler("claude"),
        PostToolUse="Edit|Write|NotebookEdit|Bash|PowerShell",
        PostToolUseFailure="Bash|PowerShell",
        **turn,
    )
    assert hooks(".codex/hooks.json") == groups(handler("codex"), PostToolUse="apply_patch|Bash", **turn)
    assert hooks(".gemini/settings.json") == groups(
        handler("gemini", 30_000),
        AfterTool="write_file|replace|run_shell_command",
        BeforeAgent="",
        AfterAgent="",
    )
    assert hooks(".github/hooks/truename.json") == {
        event: [handler("vscode")] for event in ("PostToolUse", *turn)
    }
    cursor = [{"command": handler("cursor")["command"]}]
    assert load(project.root / ".cursor/hooks.json") == {
        "version": 1,
        "hooks": dict.fromkeys(("postToolUse", "beforeSubmitPrompt", "stop"), cursor),
    }
    antigravity = load(project.root / ".agents/hooks.json")["truename"]
    assert antigravity["PostToolUse"][0]["hooks"] == antigravity["PreInvocation"] == [handler("antigravity")]
    assert antigravity["Stop"] == antigravity["PreInvocation"]
    assert "trigger: always_on" in project.read(".agents/rules/truename.md")


def test_an_earlier_hook_gains_the_new_events_and_keeps_its_wrapper(setup, project):
    own = {"type": "command", "command": "uv run truename hook claude --timeout 9"}
    earlier = {"hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [own]}]}}
    project.write({".claude/settings.json": json.dumps(earlier)})
    setup("claude")
    hooks = load(project.root / ".claude/settings.json")["hooks"]
    assert "Bash" in hooks["PostToolUse"][0]["matcher"].split("|")
    assert [group["hooks"][0]["command"] for (group,) in hooks.values()] == [own["command"]] * 4


GEMINI = """\
// Mine, café.
{
\t"theme": "dark", /* keep */
\t"mcpServers": {
\t\t"other": {"command": "other"}, // theirs
\t},
\t"hooks": {
\t\t"AfterTool": [
\t\t\t{"matcher": "x", "hooks": [{"type": "command", "command": "lint"}]}
\t\t]
\t}
}"""
CODEX = """\
# Mine, café.
model = "m"

[mcp_servers.other] # theirs
command = "other"

# About the profile.
[profiles.quick]
model = "q"
"""


@pytest.mark.parametrize(
    ("bom", "codec", "newline"),
    [
        (b"", "utf-8", "\n"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (b"", "latin-1", "\n"),
    ],
)
def test_files_keep_their_form_and_come_back_byte_for_byte(setup, project, bom, codec, newline):
    texts = {".gemini/settings.json": GEMINI, ".codex/config.toml": CODEX}
    project.write({path: bom + text.replace("\n", newline).encode(codec) for path, text in texts.items()})
    before = tree(project.root)
    setup("gemini", "codex", "--hooks")
    setup("gemini", "codex", "--write")
    for path, text in texts.items():
        data = (project.root / path).read_bytes()
        assert data.startswith(bom)
        now = data.removeprefix(bom).decode(codec)
        assert now.count("\n") == now.count(newline)
        assert now.count("\r") == now.count("\n") * newline.count("\r")
        assert "--write" in now
        assert {line.rstrip(",") for line in text.splitlines()} <= {
            line.rstrip(",") for line in now.splitlines()
        }
    setup("--remove")
    assert tree(project.root) == before


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { other = { command = "x" } } # note\n',
        'mcp_servers.other.command = "x" # note\n[a]\nb = 1',
        '[mcp_servers] # note\nother = { command = "x" }\n'
        'truename = { command = "truename", args = ["mcp"] }\n',
        '[mcp_servers.truename]\ncommand = "truename"\nargs = ["mcp"]\n\n# note\n[mcp_servers.other]\n'
        'command = "x"\n[mcp_servers."truename".env]\nA = "b"\n',
        'text = """\n[mcp_servers.truename]\n"""\nwhen = 2026-01-01\nn = nan\n# note\n'
        '[mcp_servers.other]\ncommand = "x"',
    ],
)
def test_every_layout_of_toml_is_edited(setup, project, text):
    file = project.write({".codex/config.toml": text}).root / ".codex/config.toml"
    setup("codex", "--write")
    assert load(file)["mcp_servers"]["truename"]["args"] == ["mcp", "--write"]
    assert "VIRTUAL_ENV" in load(file)["mcp_servers"]["truename"]["env_vars"]
    setup("codex", "--remove")
    assert load(file)["mcp_servers"] == {"other": {"command": "x"}}
    assert load(file).get("text") == tomllib.loads(text).get("text")
    assert "# note" in file.read_text()


@pytest.mark.parametrize(
    ("name", "path", "content", "cause"),
    [
        ("claude", ".mcp.json", '{\n"mcpServers": {\n"a": }}', "line 3"),
        ("claude", ".mcp.json", "[]", "does not hold an object"),
        ("claude", ".mcp.json", '{"mcpServers": []}', "`mcpServers` that is not an object"),
        ("claude", ".mcp.json", b"\0\1\2\3binary\0\0", "is not text"),
        ("claude", ".mcp.json/inner", "", "no regular file"),
        ("claude", ".claude/settings.json", '{"hooks": {"PostToolUse": {}}}', "not a list"),
        ("claude", ".claude", "a file", "cannot be read"),
        ("codex", ".codex/config.toml", "a = 1\n[broken", "cannot be parsed"),
    ],
)
def test_a_file_that_cannot_be_parsed_stops_its_client_alone(setup, project, name, path, content, cause):
    before = project.write({path: content}).tree()
    assert cause in setup(name, "vscode", "--hooks", code=2)
    after = project.tree()
    assert {key: after[key] for key in before} == before
    assert after.keys() - before.keys() == {
        ".vscode/mcp.json",
        ".github/hooks/truename.json",
        ".agents/skills/truename/SKILL.md",
    }


@pytest.mark.parametrize("text", ["", "\n", "// nothing yet", "{}", '{"mcpServers": {\n// none\n}}'])
def test_a_file_with_no_entries_is_filled(setup, project, text):
    file = project.write({".mcp.json": text.encode()}).root / ".mcp.json"
    setup("claude")
    assert list(load(file)["mcpServers"]) == ["truename"]
    setup("claude", "--remove")
    assert file.exists() == ("//" in text)


def test_the_users_changes_to_our_entries_stay(setup, project):
    mine = {"command": "/old/truename", "args": ["mcp", "--toolsets", "all", "--write"], "env": {"A": "b"}}
    ours = {"type": "command", "command": "'/old place/truename' hook claude --timeout 9"}
    lint = {"type": "command", "command": "lint"}
    hooks = {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [ours, lint]}]}}
    project.write({".mcp.json": json.dumps({"mcpServers": {"truename": mine}})})
    project.write({".claude/settings.json": json.dumps(hooks)})

    def state():
        (group,) = load(project.root / ".claude/settings.json")["hooks"]["PostToolUse"]
        return load(project.root / ".mcp.json")["mcpServers"]["truename"], group["hooks"]

    assert "writing on, hook on" in setup("claude")
    entry = mine | {"command": SCRIPT, "type": "stdio"}
    assert state() == (entry, [ours | {"command": f"{shlex.quote(SCRIPT)} hook claude --timeout 9"}, lint])
    assert "read-only, no hook" in setup("claude", "--no-write", "--no-hooks")
    assert state() == (entry | {"args": ["mcp", "--toolsets", "all"]}, [lint])


@pytest.mark.parametrize(
    "entry",
    [
        {"type": "http", "url": "http://127.0.0.1:1/mcp"},
        {"command": "uv", "args": ["run", "truename", "mcp"]},
    ],
)
def test_another_way_to_reach_the_server_is_kept(setup, project, entry):
    project.write({".cursor/mcp.json": json.dumps({"mcpServers": {"truename": entry}})})
    assert "kept" in setup("cursor")
    assert load(project.root / ".cursor/mcp.json")["mcpServers"]["truename"] == entry


def test_an_edited_skill_is_neither_replaced_nor_removed(setup, project):
    skill = ".claude/skills/truename/SKILL.md"
    setup("claude")
    project.replace(skill, "\n", "\r\n")
    assert "already set up" in setup("claude")
    project.replace(skill, "# Truename", "# My notes")
    assert "was edited" in setup("claude")
    setup("claude", "--remove")
    assert list(project.tree()) == [skill]
    assert "# My notes" in project.read(skill)


def test_a_shared_skill_goes_with_its_last_client(setup, project):
    setup("codex", "gemini")
    setup("codex", "--remove")
    assert project.tree().keys() == {".gemini/settings.json", ".agents/skills/truename/SKILL.md"}
    assert "codex" not in setup("--remove")
    assert project.tree() == {}


def test_with_no_names_it_takes_the_clients_that_it_finds(setup, project, home):
    assert "No client was found" in setup(code=2)
    (home / ".codex").mkdir()
    project.write({".vscode/settings.json": "{}", "opencode.jsonc": "// mine\n{}"})
    for _ in range(2):
        results = json.loads(setup("--json"))["results"]
        assert [result["client"] for result in results] == ["codex", "vscode", "opencode"]
    assert "truename" in load(project.root / "opencode.jsonc")["mcp"]
    assert not (project.root / "opencode.json").exists()


def test_the_project_is_found_from_below_and_home_is_refused(setup, project, home, monkeypatch):
    monkeypatch.chdir(project.write({"src/a.py": ""}).root / "src")
    setup("claude")
    assert (project.root / ".mcp.json").exists()
    monkeypatch.chdir(home)
    assert "--scope user" in setup("claude", code=2)
    assert "is no folder" in setup("claude", "--root", "missing", code=2)
    assert "did you mean claude?" in setup("claude-code", "--scope", "user", code=2)
    assert tree(home) == {}


def test_clients_own_variables_move_their_files(setup, home, monkeypatch):
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(home / "moved"))
    setup("claude", "codex", "gemini", "opencode", "--scope", "user")
    moved = {".claude.json", "config.toml", ".gemini/settings.json", "opencode/opencode.json"}
    assert moved <= tree(home / "moved").keys()


def test_links_and_modes_stay(setup, home):
    real = home / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o600)
    (home / ".claude.json").symlink_to(real)
    setup("claude", "--scope", "user")
    assert (home / ".claude.json").is_symlink()
    assert "truename" in load(real)["mcpServers"]
    assert real.stat().st_mode & 0o777 == 0o600
    setup("claude", "--scope", "user", "--remove")
    assert (home / ".claude.json").read_text() == "{}"
    real.chmod(0o400)
    assert "read-only" in setup("claude", "--scope", "user", code=2)


def test_a_projects_link_to_the_outside_is_not_followed(setup, project, home):
    (project.root / ".claude").symlink_to(home)
    assert "leads out of the project" in setup("claude", code=2)
    assert tree(home) == project.tree() == {}


def test_a_dry_run_shows_the_change_and_no_neighbours_secret(setup, project):
    project.write({".mcp.json": json.dumps({"mcpServers": {"a": {"key": "hunter2"}}}, indent=2)})
    printed = setup("claude", "--dry-run")
    assert '"truename": {' in printed
    assert "hunter2" not in printed


def test_it_prints_utf8_whatever_the_code_page(tmp_path):
    done = Project(tmp_path / "zoë 日本").run(
        "setup", "claude", "--dry-run", env={"PYTHONIOENCODING": "cp1252"}
    )
    assert (done.returncode, "zoë 日本" in done.stdout) == (0, True), done.stderr


def test_only_a_lasting_path_entry_gives_the_bare_name(tmp_path, monkeypatch):
    (tmp_path / "truename").symlink_to(SCRIPT)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert launcher.command(shared=True) == ["truename"]
    assert launcher.command(shared=False) == [str(tmp_path / "truename")]
    (tmp_path / "truename").unlink()
    (tmp_path / "truename").touch(0o755)
    assert launcher.command(shared=True) == [SCRIPT]
    monkeypatch.setenv("PATH", os.path.dirname(SCRIPT))
    monkeypatch.setattr(sys, "base_prefix", "/elsewhere")
    assert launcher.command(shared=True) == [SCRIPT]


def test_without_a_script_the_module_is_run_and_the_project_cannot_shadow_it(project, monkeypatch):
    monkeypatch.setattr(launcher, "_own_script", lambda: None)
    project.write({"truename.py": "raise SystemExit(9)"})
    done = subprocess.run(
        [*launcher.command(shared=True), "--version"], cwd=project.root, capture_output=True
    )
    assert done.returncode == 0

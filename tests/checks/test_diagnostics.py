import sys
from dataclasses import replace

import pytest

from support import Project, codes, lines, need
from truename.languages import catalog

BROKEN = "x: int = 'a'\n"
TSCONFIG = '{"compilerOptions": {"strict": true, "noEmit": true, "jsx": "preserve"}}'


async def test_a_file_a_folder_the_workspace_and_what_changed(project):
    project.write(
        {"a.py": BROKEN, "pkg/b.py": f"def f():\n    {BROKEN}\n{BROKEN}", "pkg/c.py": "", "notes.md": ""}
    )
    project.write({".gitignore": "gen/\n", "gen/d.py": BROKEN}).commit()
    ws = await project.open()

    inside, below = project.sites("pkg/b.py", "    ^x", "\n\n^x")
    whole = await ws.get_diagnostics()
    assert (whole.status, lines(whole.results)) == ("complete", [project.site("a.py", "x"), inside, below])
    assert whole.files == {"clean": 1, "issues": 2, "pending": 0, "skipped": 0}
    inner = whole.results[1]
    assert (inner.severity, inner.column, inner.container, inner.text) == ("error", 14, "f", "x: int = 'a'")
    assert lines((await ws.get_diagnostics("pkg")).results) == [inside, below]
    assert lines((await ws.get_diagnostics("pkg/b.py", line_start=3)).results) == [below]
    assert lines((await ws.get_diagnostics("pkg/b.py", line_end=3)).results) == [inside]
    assert lines((await ws.get_diagnostics("gen")).results) == project.sites("gen/d.py", "x: int")
    assert (await ws.get_diagnostics(scope="changed")).summary == "no source file has changed since HEAD"

    project.write({"pkg/c.py": BROKEN}).git("add", "-A")
    project.write({"a.py": "\n" + "#\n" + BROKEN, "new.py": BROKEN})
    assert lines((await ws.get_diagnostics(scope="changed")).results) == [
        project.site("a.py", "x: int"),
        project.site("new.py", "x: int"),
        project.site("pkg/c.py", "x: int"),
    ]
    assert lines((await ws.get_diagnostics("pkg", scope="changed")).results) == project.sites(
        "pkg/c.py", "x: int"
    )
    assert lines((await ws.get_diagnostics(scope="new")).results) == [
        project.site("new.py", "x: int"),
        project.site("pkg/c.py", "x: int"),
    ]

    for arguments, code in [
        ({"line_start": 1}, "bad_argument"),
        ({"file_path": "pkg/b.py", "line_start": 3, "line_end": 2}, "bad_argument"),
        ({"file_path": "a.py", "line_start": 9}, "bad_argument"),
        ({"file_path": "nope.py"}, "no_such_file"),
        ({"scope": "new", "base": "--output=x"}, "bad_argument"),
        ({"scope": "changed", "base": "nope"}, "git"),
    ]:
        assert (await ws.get_diagnostics(**arguments)).error.code == code
    assert (await ws.get_diagnostics("notes.md")).status == "unavailable"


async def test_each_answer_is_of_its_moment(project):
    ws = await project.open()
    assert (await ws.get_diagnostics()).summary == "no source file to check"
    for _ in range(20):
        for text, wrong in (BROKEN, ["x: int"]), ("x: str = 'a'\n", []):
            answer = await ws.get_diagnostics(project.write({"a.py": text}).root / "a.py")
            assert (answer.status, lines(answer.results)) == ("complete", project.sites("a.py", *wrong))

    project.write({"a.py": BROKEN, "ty.toml": "[rules]\ninvalid-assignment = 'warn'\n"})
    assert [found.severity for found in (await ws.get_diagnostics()).results] == ["warning"]
    assert (await ws.get_diagnostics(severity="error")).files["clean"] == 1
    (project.root / "a.py").unlink()
    assert (await ws.get_diagnostics()).results == []


@pytest.mark.parametrize("way", ["late", "pull", "mute"])
async def test_silence_is_never_clean(project, reporter, way):
    reporter(way, "request_timeout_ms = 1000" if way == "mute" else "")
    answer = await (await project.write({"a.toy": "fine\nBAD\n"}).open()).get_diagnostics()
    expected = [] if way == "mute" else project.sites("a.toy", "BAD")
    assert (answer.status, lines(answer.results)) == ("complete" if expected else "partial", expected)
    assert (answer.files["clean"], answer.files["pending"]) == (0, 0 if expected else 1)


async def test_a_file_that_the_server_has_lost_is_sent_again(project, reporter, monkeypatch):
    monkeypatch.setattr("truename.workspace.servers.diagnostics._RESEND_SECONDS", 0.05)
    reporter("lossy")
    answer = await (await project.write({"a.toy": "fine\nBAD\n"}).open()).get_diagnostics()
    assert (answer.status, lines(answer.results)) == ("complete", project.sites("a.toy", "BAD"))


async def test_files_are_checked_again_after_a_text_that_the_server_has_dropped(
    project, reporter, monkeypatch
):
    configured = catalog._configured
    monkeypatch.setattr(
        catalog, "_configured", lambda entry: replace(configured(entry), drops_texts=True, follow_up_ms=0)
    )
    monkeypatch.setattr("truename.workspace.servers.diagnostics._RESEND_SECONDS", 0.5)
    reporter("dropping")
    ws = await project.write({"a.toy": "fine\n", "b.toy": "USE\n"}).open()
    answer = await ws.check_edit(
        [{"file_path": "a.toy", "content": "GONE DROP\n"}, {"file_path": "b.toy", "content": "USE\nmore\n"}]
    )
    assert lines(answer.results) == project.sites("b.toy", "USE")


@pytest.mark.parametrize("server", ["", "typescript-language-server"])
async def test_typescript_follows_the_disk_under_an_odd_root(tmp_path, server):
    need("node", server or "tsc")
    project = Project(tmp_path / "a b#%20é")
    project.configure(f"[servers.typescript]\ncommand = '{server}'\nargs = ['--stdio']" if server else "")
    page = "app/(auth)/[id]/page.tsx"
    jsx = "declare namespace JSX { interface IntrinsicElements { p: {} } }\n"
    project.write({"tsconfig.json": TSCONFIG, "jsx.d.ts": jsx, page: "export const n: number = '';\n"})
    project.write({"a.ts": "import { b } from './b';\nb();\n", "ok.tsx": "export const p = <p></p>;\n"})
    if sys.platform != "win32":
        (tmp_path / "link").symlink_to(project.root)
        project.root = tmp_path / "link"
    try:
        ws = await project.open()
        assert lines((await ws.get_diagnostics()).results) == [
            project.site("a.ts", "import { b } from"),
            f"{page}:1",
        ]
        assert lines((await ws.get_diagnostics(project.root / page)).results) == [f"{page}:1"]
        project.write({"b.ts": "export function b() {}\n"})
        for comment in "", "// still clean\n":
            project.write({"a.ts": project.read("a.ts") + comment} if comment else {})
            answer = await ws.get_diagnostics("a.ts")
            assert (answer.status, answer.results, answer.files["clean"]) == ("complete", [], 1)
    finally:
        await project.close()


@pytest.mark.skipif(sys.platform == "win32", reason="lays out environments as POSIX does")
async def test_each_project_is_checked_in_its_own_environment(project):
    import venv

    for app in "a", "b":
        project.write({f"apps/{app}/pyproject.toml": "", f"apps/{app}/main.py": f"import only_{app}\n"})
        venv.create(project.root / f"apps/{app}/.venv", symlinks=True)
        [packages] = project.root.glob(f"apps/{app}/.venv/lib/*/site-packages")
        (packages / f"only_{app}.py").touch()
    # Truename's own environment has this one.
    project.write({"apps/b/other.py": "import only_a\nimport psutil\n"})
    answer = await (await project.open()).get_diagnostics()
    assert (answer.status, lines(answer.results)) == (
        "complete",
        project.sites("apps/b/other.py", "import only_a", "import psutil"),
    )


async def test_a_header_is_checked_with_a_database_below_build(project):
    need("clangd")
    entry = (
        f'{{"directory": "{project.root.as_posix()}", "file": "a.cpp", "command": "c++ -DSIZE=1 -c a.cpp"}}'
    )
    project.write({"build/debug/compile_commands.json": f"[{entry}]", ".gitignore": "build/\n"})
    project.write(
        {"a.cpp": '#include "a.h"\nint n = size();\n', "a.h": "inline int size() { return SIZE; }\n"}
    )
    answer = await (await project.open()).get_diagnostics("a.h")
    assert (answer.status, answer.results, answer.files["clean"]) == ("complete", [], 1)


async def test_a_missing_server_spoils_only_its_own_files(project):
    project.configure("servers.python.companions = []\nservers.lua.command = 'no-such-server'")
    ws = await project.write({"a.py": BROKEN, "b.lua": "", "c.razor": ""}).open()
    mixed = await ws.get_diagnostics()
    assert (mixed.status, lines(mixed.results), set(codes(mixed))) == (
        "partial",
        project.sites("a.py", "x: int"),
        {"not_covered"},
    )
    assert mixed.files == {"clean": 0, "issues": 1, "pending": 0, "skipped": 2}
    assert (await ws.get_diagnostics(scope="new")).status == "partial"
    alone = await ws.get_diagnostics("b.lua")
    assert (alone.status, codes(alone), alone.summary) == (
        "unavailable",
        ["not_installed"],
        "nothing was checked, 1 skipped",
    )


async def test_a_file_over_the_limit_is_not_clean(project):
    project.configure("max_file_bytes = 1000\nservers.python.companions = []")
    answer = await (await project.write({"a.py": "", "big.py": BROKEN * 200}).open()).get_diagnostics()
    assert (answer.status, codes(answer), answer.files["skipped"]) == ("partial", ["skipped_file"], 1)


async def test_a_linter_is_merged_in_and_its_echo_folded(project):
    need("ruff")
    project.configure("")
    project.write({"a.py": "import os\n\nprint(nowhere)\n", "ruff.toml": "lint.select = ['F']\n"})
    found = (await (await project.open()).get_diagnostics()).results
    assert [(one.line, one.code, one.folded) for one in found] == [
        (1, "F401", 0),
        (3, "unresolved-reference", 1),
    ]


async def test_a_flood_is_counted_and_its_errors_are_not_lost(project):
    project.write({f"a{number}.py": "nowhere\n" * 200 for number in range(100)})
    project.write({"ty.toml": "[rules]\nunresolved-reference = 'warn'\n"})
    project.write({"z.py": f"s = '{'x' * 1_000_000}'; {BROKEN}"})
    async with project.mcp() as client:
        default, every, errors = [
            (await client.call_tool("get_diagnostics", arguments)).content[0].text
            for arguments in ({}, {"limit": 0}, {"severity": "error"})
        ]
    assert default.startswith("1 error, 20000 warnings in 101 of 101 files checked; some errors come after")
    assert len(default) < 8000 < len(every) < 40_000
    assert len(errors) < 600 and BROKEN.strip() in errors


def test_the_exit_code_counts_errors_past_the_limit(project):
    project.write(
        {"ty.toml": "[rules]\nunresolved-reference = 'warn'\n", "a.py": "nowhere\n", "z.py": BROKEN}
    )
    assert project.run("check", "--limit", "1").returncode == 1
    assert project.run("check", "a.py").returncode == 0

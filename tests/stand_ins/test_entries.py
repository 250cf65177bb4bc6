"""The entries of servers that the suite cannot run, against stand-ins."""

import json
import sys
from pathlib import Path

import pytest
from servers.helpers import explained

from support import codes, lines
from truename.lsp import readiness

STAND_IN = str(Path(__file__).with_name("stand_in.py"))
APP = {"App/App.csproj": "<Project />\n", "App/Main.cs": "class Main {\n  int a = 1;\n}\n"}
SOLUTION = {"All.sln": 'Project("{1}") = "App", "App\\App.csproj", "{2}"\n'}
BREAK = {"file_path": "App/Main.cs", "old_text": "= 1", "new_text": "= BAD"}


@pytest.fixture
def serve(project, monkeypatch):
    """A function that writes files and opens them, with the stand-in for a language's server."""
    monkeypatch.setattr(readiness, "_QUIET_AT_START", 0.01)

    def open_with(language, name, files):
        command, arguments = json.dumps(sys.executable), json.dumps([STAND_IN, name])
        project.configure(f"[servers.{language}]\ncommand = {command}\nargs = {arguments}\n")
        return project.write(files).open()

    return open_with


@pytest.mark.parametrize("name", ["csharp-ls", "roslyn", "omnisharp"])
async def test_an_edit_in_memory_is_checked(serve, project, name):
    workspace = await serve("csharp", name, APP | SOLUTION)
    for _ in range(2):
        answer = await workspace.check_edit(edits=[BREAK])
        assert lines(answer.results) == project.sites("App/Main.cs", "= 1"), explained(answer)
    assert (await workspace.lsp_status()).details["pool"]["starts"] == 1


async def test_a_solution_that_failed_to_load_is_not_clean(serve):
    files = APP | {"All.sln": SOLUTION["All.sln"] + "damaged\n"}
    answer = await (await serve("csharp", "csharp-ls", files)).get_diagnostics()
    assert "no_build_config" in codes(answer) and "InvalidProjectFileException" in explained(answer)


async def test_a_project_outside_the_loaded_solution_is_not_clean(serve):
    tool = {"Tool/Tool.csproj": "<Project />\n", "Tool/Tool.cs": "class Tool { int a = BAD; }\n"}
    answer = await (await serve("csharp", "csharp-ls", APP | SOLUTION | tool)).get_diagnostics()
    assert answer.status == "partial" and "leaves out Tool.csproj" in explained(answer), explained(answer)
    assert "Main.cs" not in explained(answer)


async def test_a_file_in_no_project_is_not_clean(serve):
    answer = await (
        await serve("csharp", "roslyn", APP | {"Loose.cs": "class A { int a = BAD; }\n"})
    ).get_diagnostics()
    assert answer.status == "partial" and "Loose.cs" in explained(answer), explained(answer)


async def test_a_definition_in_a_library_is_found(serve, project):
    workspace = await serve("csharp", "csharp-ls", APP | {"App/Log.cs": "class Log { int a = Console.X; }\n"})
    answer = await workspace.go_to_definition(**project.at("App/Log.cs", "Console"))
    assert "System.Console" in explained(answer), explained(answer)


async def test_roslyn_without_a_project_is_not_waited_for(serve):
    answer = await (await serve("csharp", "roslyn", {"Main.cs": "class Main {}\n"})).get_diagnostics()
    assert "no_build_config" in codes(answer) and not {"indexing", "timeout"} & set(codes(answer))


async def test_a_restore_of_packages_is_seen(serve, project):
    files = APP | {"App/Use.cs": "using Package;\n", ".gitignore": "obj/\n"}
    workspace = await serve("csharp", "roslyn", files)
    assert lines((await workspace.get_diagnostics()).results) == project.sites("App/Use.cs", "using Package;")
    project.write({"App/obj/project.assets.json": "{}"})
    assert (await workspace.get_diagnostics()).results == []


async def test_a_server_that_is_silent_on_a_clean_file_does_not_run_out_of_time(serve, project):
    workspace = await serve("dart", "dart", {"a.dart": "int a = 1;\n"})
    for text, expected in (
        ("1", []),
        ("BAD", project.sites("a.dart", "int a = 1;")),
        ("BAD ", project.sites("a.dart", "int a = 1;")),
        ("2", []),
    ):
        project.write({"a.dart": f"int a = {text};\n"})
        answer = await workspace.get_diagnostics()
        assert (lines(answer.results), "timeout" in codes(answer)) == (expected, False), explained(answer)


async def test_a_server_without_type_errors_says_so_in_each_check(serve):
    workspace = await serve("zig", "zls", {"a.zig": "const a = BAD;\n"})
    for _ in range(2):
        answer = await workspace.get_diagnostics()
        assert (answer.status, answer.total) == ("partial", 1)
        assert "zls reports no type errors" in explained(answer)


async def test_status_and_doctor_mark_a_server_that_was_never_run(serve, project):
    await serve("zig", "zls", {"a.zig": "", "a.py": ""})
    for command in ("status", "doctor"):
        rows = project.json(command)["results"]
        assert {row["language"]: row.get("untested") for row in rows} == {"python": None, "zig": True}
    assert "never been run against" in project.run("status").stdout


async def test_names_that_differ_in_their_last_sign_stay_apart(serve, project):
    names = ["save", "save!", "save?", "save="]
    files = {
        "a.rb": "".join(f"def {name}\nend\n" for name in names),
        "b.rb": "a.save\na.save!\na.save?\na.save = 1\n",
    }
    workspace = await serve("ruby", "solargraph", files)
    assert [symbol.name for symbol in (await workspace.document_symbols("a.rb")).results] == names
    for line, name in enumerate(names, 1):
        for target in ({"symbol_name": name}, {"file_path": "b.rb", "line": line, "character": 3}):
            answer = await workspace.find_references(**target, include_declaration=False)
            found = (answer.symbol and answer.symbol.name, lines(answer.results))
            assert found == (name, [f"b.rb:{line}"]), explained(answer)
            assert set(lines(answer.possible)) <= {project.site("b.rb", "a.save = 1")}, explained(answer)
    preview = await workspace.rename_symbol(symbol_name="save", new_name="store")
    added = [line for line in preview.diff.split("\n") if line.startswith("+") and "+++" not in line]
    assert added == ["+def store", "+a.store"], explained(preview)

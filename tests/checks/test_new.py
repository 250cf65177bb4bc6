"""`scope=new` and `problems_since`."""

import json

import pytest

from support import codes, lines, need
from truename.analysis.diagnostics import affected_files, compare
from truename.errors import ServerError

# Each has an old error in `old`, a direct caller in `near`, and in `far` a user of the function's result
# that never names it. `idle` depends on the library, and cannot be broken by it.
PROJECTS = {
    "python": {
        "lib/__init__.py": "from .core import *\n",
        "lib/core.py": "def total(n: int) -> int:\n    return 0\n\n\ndef other() -> None: ...\n",
        "near.py": "from lib import other, total as sum_up\n\nDUE = sum_up(1)\n\n\ndef calm() -> None: ...\n",
        "far.py": "from near import DUE\n\nn: int = DUE\n",
        "old.py": "from lib import total\n\nbad: int = ''\n",
        "idle.py": "from near import calm\n",
    },
    "typescript": {
        "tsconfig.json": '{"compilerOptions": {"strict": true, "noEmit": true}}',
        "lib/index.ts": "export * from './core';\n",
        "lib/core.ts": "export function total(n: number): number {\n  return 0;\n}\n",
        "near.ts": "import { total as sumUp } from './lib';\n\nexport default sumUp(1);\n",
        "far.ts": "import due from './near';\n\nexport const n: number = due;\n",
        "old.ts": "import { total } from './lib';\n\nexport const bad: number = '';\n",
        "idle.ts": "import './far';\n",
    },
    "go": {
        "go.mod": "module m\n\ngo 1.21\n",
        "lib/core.go": "package lib\n\nfunc Total(n int) int {\n\treturn 0\n}\n",
        "lib/near.go": "package lib\n\nvar Due = Total(1)\n",
        "far/far.go": 'package far\nimport "m/lib"\nvar N int = lib.Due\n',
        "old/old.go": 'package old\nimport "m/lib"\nvar Bad int = ""\nvar _ = lib.Total\n',
        "idle/idle.go": 'package idle\nimport _ "m/far"\n',
    },
    "cpp": {
        "core.h": "#pragma once\nint total(int n);\nint other();\n",
        "near.h": '#pragma once\n#include "core.h"\ninline auto due() { return total(1); }\n',
        "far.cpp": '#include "near.h"\n\nint n = due();\n',
        "old.cpp": '#include "core.h"\n\nint bad = "";\nint o = other();\n',
        "idle.cpp": '#include "near.h"\nint i = other();\n',
    },
}
# The programs, the library's file, and the edits that add a parameter and change the result's type.
CHANGES = {
    "python": (
        (),
        "lib/core.py",
        ("n: int", "n: int, m: int"),
        ("int:\n    return 0", "str:\n    return ''"),
    ),
    "typescript": (
        ("node", "tsc"),
        "lib/core.ts",
        ("n: number", "n: number, m: number"),
        ("number {\n  return 0", "string {\n  return ''"),
    ),
    "go": (
        ("gopls", "go"),
        "lib/core.go",
        ("n int", "n, m int"),
        ("int {\n\treturn 0", 'string {\n\treturn ""'),
    ),
    "cpp": (("clangd",), "core.h", ("int n", "int n, int m"), ("int total", "char *total")),
}
BROKEN = "x: int = 'a'\n"


def named(answer):
    return [place.rpartition("/")[2].split(".")[0] + place[-2:] for place in lines(answer.results)]


@pytest.mark.parametrize("language", PROJECTS)
async def test_only_what_a_change_broke_is_reported(project, monkeypatch, language):
    programs, library, parameter, result = CHANGES[language]
    need(*programs)
    # As in a large project, where the dependents are too many to check them all.
    monkeypatch.setattr(affected_files, "FEW_DEPENDENTS", 0)
    project.write(PROJECTS[language] | {".gitignore": ".cache\n"})
    if language == "cpp":
        units = [path for path in PROJECTS[language] if path.endswith(".cpp")]
        entries = [
            {"directory": str(project.root), "file": u, "command": f"c++ -std=c++17 -c {u}"} for u in units
        ]
        project.write({"compile_commands.json": json.dumps(entries)})
    ws = await project.commit().open()

    for (old, new), expected in (parameter, "near:3"), (result, "far:3"):
        tried = await ws.check_edit([{"file_path": library, "old_text": old, "new_text": new}])
        project.replace(library, old, new)
        tree, index = project.tree(), (project.root / ".git/index").read_bytes()
        answer = await ws.get_diagnostics(scope="new", severity="error")

        assert (answer.status, named(answer)) == ("complete", [expected]), answer
        assert [one for one in tried.results if one.severity == "error"] == answer.results
        sources = [path for path in PROJECTS[language] if path not in ("go.mod", "tsconfig.json")]
        assert answer.files["clean"] + answer.files["issues"] < len(sources)
        assert (project.tree(), (project.root / ".git/index").read_bytes()) == (tree, index)
        project.git("checkout", ".")


async def test_old_errors_stay_old_wherever_they_go(project):
    first, second = f"def first():\n    {BROKEN}", "def second():\n    return len(1, 2)\n"
    body = "".join(f"v{n} = {n}\n" for n in range(9))
    project.write({"a.py": f"{first}\n\n{second}", "from.py": body + BROKEN, "b.py": BROKEN}).commit()
    ws = await project.open()

    project.write({"a.py": f"# more\n{second}\n\n{first}".replace("x: int", "renamed: int")})
    (project.root / "from.py").rename(project.root / "to.py")
    answer = await ws.get_diagnostics(scope="new")
    assert (answer.status, answer.results) == ("complete", [])

    project.write({"a.py": first, "c.py": second, "b.py": BROKEN * 2})
    again = project.sites("b.py", f"{BROKEN}^{BROKEN}")
    assert lines((await ws.get_diagnostics(scope="new")).results) == again
    project.commit()
    assert (await ws.get_diagnostics(scope="new")).results == []
    assert lines((await ws.get_diagnostics("b.py", scope="new", base="HEAD~")).results) == again


async def test_a_subclass_and_its_users_are_reached(project, monkeypatch):
    monkeypatch.setattr(affected_files, "FEW_DEPENDENTS", 0)
    project.write(
        {
            "base.py": "class Base:\n    def setup(self) -> None:\n        self.size = 1\n"
            "def f() -> int:\n    return 1\n",
            "child.py": "import base\n\n\nclass Child(base.Base): ...\n",
            "make.py": "from child import Child\n\n\ndef make() -> 'list[Child]':\n    return []\n",
            "user.py": "from make import make\n\nmake()[0].size\n",
        }
    )
    ws = await project.commit().open()
    project.replace("base.py", "return 1", "return 2")
    assert (await ws.get_diagnostics(scope="new")).files["clean"] == 1
    project.replace("base.py", "self.size", "self.length")
    assert lines((await ws.get_diagnostics(scope="new")).results) == project.sites(
        "user.py", "make()[0].size"
    )


async def test_a_deleted_module_breaks_its_importers(project):
    project.write({"gone.py": "def f(): ...\n", "a.py": f"from gone import f\n{BROKEN}"})
    ws = await project.commit().open()
    (project.root / "gone.py").unlink()
    answer = await ws.get_diagnostics(scope="new")
    assert (lines(answer.results), codes(answer)) == (project.sites("a.py", "from gone import f"), [])


async def test_a_new_go_file_leaves_the_old_errors_of_its_package_old(project):
    need("gopls", "go")
    project.write({"go.mod": "module m\n\ngo 1.21\n", "a.go": 'package m\nvar Bad int = ""\n'})
    ws = (
        await project.write({"b.go": "package m\nfunc B() {}\n", "c.go": "package m\nvar C = B\n"})
        .commit()
        .open()
    )
    project.write({"new.go": "package m\nvar New string = 1\n"})
    (project.root / "b.go").unlink()
    answer = await ws.get_diagnostics(scope="new")
    assert (answer.status, lines(answer.results)) == (
        "complete",
        [project.site("c.go", "var C = B"), project.site("new.go", "var New string = 1")],
    )


@pytest.mark.parametrize(("times", "is_noted"), [(4, False), (5, True)])
async def test_an_error_that_its_file_is_full_of_is_new_and_noted(project, times, is_noted):
    old = "class Db: ...\n\n\ndb = Db()\n" + "".join(f"c{number} = db.Column\n" for number in range(times))
    ws = await project.write({"a.py": old}).commit().open()
    project.write({"a.py": old + "added = db.Column\ntypo = db.Colunm\n"})
    answer = await ws.get_diagnostics(scope="new")
    assert (answer.status, len(answer.results)) == ("complete", 2)
    assert [f"or more: a.py:{times + 5}. " in note.message for note in answer.notes] == [True] * is_noted


async def test_a_changed_manifest_is_not_passed_over(project):
    ws = await project.write({"a.py": "", "pyproject.toml": "", "README.md": ""}).commit().open()
    project.write({"README.md": "more"})
    assert (await ws.get_diagnostics(scope="new")).status == "complete"
    project.write({"pyproject.toml": "[project]\nname = 'a'\n"})
    answer = await ws.get_diagnostics(scope="new")
    assert (answer.status, codes(answer)) == ("partial", ["overlay_limit"])


@pytest.mark.parametrize(
    ("path", "old", "new", "status"),
    [
        ("pyproject.toml", '"1.0"', '"1.1"', "complete"),
        ("pyproject.toml", "# more", "[tool.black]\nline-length = 99", "complete"),
        ("pyproject.toml", "# more", "[tool.ty.rules]\nall = 'ignore'", "partial"),
        ("pyproject.toml", "# more", "[tool.black", "partial"),
        ("package.json", '"version": "1.0"', '"version": "1.1", "scripts": {"go": "node ."}', "complete"),
        ("package.json", '"version": "1.0"', '"version": "1.0", "type": "module"', "partial"),
        (
            "package.json",
            '"import": "./a.ts", "types": "./b.ts"',
            '"types": "./b.ts", "import": "./a.ts"',
            "partial",
        ),
    ],
)
async def test_only_the_keys_of_a_manifest_that_servers_read_count(project, path, old, new, status):
    files = {
        "pyproject.toml": {"a.py": "", path: '[project]\nname = "a"\nversion = "1.0"\n# more\n'},
        "package.json": {
            "a.ts": "",
            path: '{"version": "1.0", "exports": {"import": "./a.ts", "types": "./b.ts"}}',
        },
    }[path]
    ws = await project.write(files).commit().open()
    project.write({path: files[path].replace(old, new)})
    assert (await ws.get_diagnostics(scope="new")).status == status


async def test_a_file_whose_old_text_got_no_answer_is_pending(project, reporter):
    reporter("held", "request_timeout_ms = 500")
    ws = await project.write({"a.toy": "HOLD\nBAD\n"}).commit().open()
    project.write({"a.toy": "BAD\n"})
    answer = await ws.get_diagnostics(scope="new")
    assert (answer.status, answer.results, answer.files["pending"]) == ("partial", [], 1)


async def test_problems_since_knows_of_renames_and_moves(project):
    old = "def old(n: int): ...\n\n\nold()\n"
    project.write({"b.py": old.replace("old", "new"), "user.py": "from b import new\nimport os\nnew(1, 2)\n"})
    ws = await project.open()
    files = [{"file_path": "a.py", "content": old, "moved_to": "b.py"}, {"file_path": "user.py"}]
    answer = await ws.call("problems_since", files=files, old_name="old", new_name="new", seconds=30)
    assert (answer.status, lines(answer.results)) == ("complete", project.sites("user.py", "new(1, 2)"))
    untold = await ws.call("problems_since", files=files)
    assert lines(untold.results) == project.sites("user.py", "new(1, 2)")


async def test_when_time_runs_out_the_nearest_errors_are_still_told(project, reporter, monkeypatch):
    reporter("held", "request_timeout_ms = 500")
    monkeypatch.setattr(compare, "_NEAREST", 0)
    project.write({"a.toy": "fine\n", "b.toy": "BAD\n", "c.toy": "HOLD\n"})
    ws = await project.commit().open()
    project.write({"a.toy": "BAD\n"})
    answer = await ws.get_diagnostics(scope="new")
    assert (answer.status, lines(answer.results)) == ("partial", project.sites("a.toy", "BAD"))
    assert answer.files == {"clean": 1, "issues": 1, "pending": 1, "skipped": 0}


async def test_a_change_that_the_build_leaves_out_is_named(project):
    need("clangd")
    text = "#ifdef OTHER_SYSTEM\nint a = 1;\n#else\nint a = 2; // a comment\n#endif\n"
    ws = await project.write({"compile_flags.txt": "-xc\n", "a.c": text}).commit().open()
    for old, noted in (("2", []), ("1", project.sites("a.c", "int a = 1;"))):
        tried = await ws.check_edit([{"file_path": "a.c", "old_text": old, "new_text": "3"}])
        project.replace("a.c", old, "3")
        for answer in (tried, await ws.get_diagnostics(scope="new")):
            assert [note.message.split()[5][:-1] for note in answer.notes] == noted
            assert answer.status == ("partial" if noted else "complete")
        project.write({"a.c": text})


async def test_untyped_calls_of_a_changed_method_are_named(project):
    library = "class Store:\n    def cycle(self): ...\n    def other(self): ...\n"
    user = "def login(request):\n    request.session.cycle()\n    request.session.other()\n"
    ws = await project.write({"a.py": library, "b.py": user}).commit().open()
    for new in ("cycle(self, key)", "renamed(self)"):
        tried = await ws.check_edit([{"file_path": "a.py", "old_text": "cycle(self)", "new_text": new}])
        project.replace("a.py", "cycle(self)", new)
        for answer in (tried, await ws.get_diagnostics(scope="new")):
            assert (answer.status, answer.results, answer.notes) == ("complete", [], [])
            assert answer.summary == "no new problems in 2 files checked; 1 use not checked"
            assert [(use.path, use.line, use.reason) for use in answer.possible] == [("b.py", 2, "untyped")]
        project.write({"a.py": library})


@pytest.mark.parametrize("described", ["command", "arguments", "flags"])
async def test_many_old_errors_hide_no_new_one_in_c(project, described):
    need("clangd")
    command = {"command": "cc -c a.c", "arguments": ["cc", "-c", "--", "a.c"]}.get(described)
    database = json.dumps([{"directory": str(project.root), "file": "a.c", described: command}])
    project.write({"compile_commands.json": database} if command else {"compile_flags.txt": "-xc\n"})
    project.write(
        {"a.c": "".join(f"int a{n} = missing{n};\n" for n in range(30)) + "int last = 1;\n"}
    ).commit()
    project.replace("a.c", "last = 1", "last = nowhere")
    answer = await (await project.open()).get_diagnostics(scope="new")
    assert (answer.status, lines(answer.results)) == ("complete", project.sites("a.c", "int last = nowhere;"))


@pytest.mark.parametrize(
    ("server", "step", "files"),
    [
        ("ty", "look_up", {"a.py": "class A:\n    def go(self, x1): ...\ndef f(a): a.go(x1=0)\n"}),
        (
            "clangd",
            "inactive_lines",
            {"a.c": "#ifdef X\nint a = 1;\n#endif\n", "compile_flags.txt": "-xc\n"},
        ),
    ],
)
async def test_a_failure_after_the_comparison_is_not_passed_over(project, monkeypatch, server, step, files):
    async def fail(*arguments):
        raise ServerError("timeout", "Too slow.")

    need(*[server] * (server != "ty"))
    monkeypatch.setattr(f"truename.workspace.servers.session.Session.{step}", fail)
    project.write(files).commit().replace(next(iter(files)), *(("x1)", "x2)") if server == "ty" else "12"))
    answer = await (await project.open()).get_diagnostics(scope="new")
    assert (answer.status, codes(answer)) == ("partial", ["timeout"])


CLASSES = {
    "base.py": "class Base:\n    def __init__(self):\n        n = 1\n        self.size = n\n\n"
    "    def grow(self):\n        step = 2\n        return step\n",
    "make.py": "from base import Base\n\nONE = Base()\n",
    "sized.py": "from make import ONE\n\nn: int = ONE.size\n",
    "grower.py": "from make import ONE\n\nONE.grow()\n",
}


async def checked_after(project, ws, path, old, new):
    """Return the new errors of an edit, and how many files were checked for it."""
    project.replace(path, old, new)
    answer = await ws.get_diagnostics(scope="new", severity="error")
    project.git("checkout", ".")
    assert answer.status == "complete", answer
    return lines(answer.results), answer.files["clean"] + answer.files["issues"]


async def test_only_the_files_that_a_changed_type_or_member_reaches_are_checked(project, monkeypatch):
    monkeypatch.setattr(affected_files, "FEW_DEPENDENTS", 0)
    ws = await project.write(CLASSES).commit().open()
    for old, new, expected in (
        ("step = 2", "step = 3", ([], 1)),
        ("n = 1\n", "n = 1\n        print(n)\n", ([], 1)),
        ("n = 1\n", "n = 1\n        self.more = n\n", ([], 1)),
        ("grow(self)", "grow(self, by)", (project.sites("grower.py", "ONE.grow()"), 2)),
        ("n = 1", "n = ''", (project.sites("sized.py", "n: int = ONE.size"), 4)),
    ):
        assert await checked_after(project, ws, "base.py", old, new) == expected, new
    protocol = "from typing import Protocol\nclass Grows(Protocol):\n    def grow(self): ...\n"
    user = "from make import ONE\nfrom wants import Grows\nit: Grows = ONE\n"
    project.write({"wants.py": protocol, "gives.py": user}).commit()
    errors, _ = await checked_after(project, ws, "base.py", "grow(self)", "grow(self, by)")
    assert errors == [project.site("gives.py", "it: Grows = ONE"), project.site("grower.py", "ONE.grow()")]


async def test_the_words_of_an_import_with_an_alias_are_not_changed_names(project, monkeypatch):
    monkeypatch.setattr(affected_files, "FEW_DEPENDENTS", 0)
    files = {
        "codec.py": "from json import loads as read\nVALUE = 1\n",
        "idle.py": "import json\nimport codec\nTEXT = json.dumps(codec.VALUE)\n",
        "user.py": "import codec\ncodec.read('1', parse_int=int)\n",
    }
    ws = await project.write(files).commit().open()
    assert await checked_after(project, ws, "codec.py", "VALUE", "from json import load as _one\nVALUE") == (
        [],
        1,
    )
    errors, _ = await checked_after(project, ws, "codec.py", "json import loads", "math import sqrt")
    assert set(errors) == {project.site("user.py", "codec.read(")}


async def test_an_inferred_result_is_followed_only_if_it_changes(project, monkeypatch):
    need("node", "tsc")
    monkeypatch.setattr(affected_files, "FEW_DEPENDENTS", 0)
    library = "export function total() {\n  const sum = [1];\n  return sum;\n}\n"
    user = "import { total } from './a';\nconst all: number[] = total();\n"
    ws = await project.write({"tsconfig.json": "{}", "a.ts": library, "b.ts": user}).commit().open()
    assert await checked_after(project, ws, "a.ts", "[1]", "[2, 3]") == ([], 1)
    assert await checked_after(project, ws, "a.ts", "[1]", "['1']") == (
        project.sites("b.ts", "all: number[] = total();"),
        2,
    )


async def test_a_server_that_misses_a_plain_error_gives_no_clean_verdict(project):
    rules = "[rules]\nall = 'ignore'\n"
    ws = await project.write({"a.py": "a = 1\n", "b.py": "", "ty.toml": rules}).commit().open(write=True)
    tried = await ws.check_edit([{"file_path": "a.py", "content": "a: int = ''\n"}])
    assert (await ws.apply_edit(tried.edit_id)).applied
    for answer in (tried, await ws.get_diagnostics(scope="new"), await ws.get_diagnostics()):
        assert (answer.status, answer.files["clean"]) == ("partial", 0)
        assert "a.py" in answer.notes[0].message
        assert "does not report a plain error" in answer.notes[0].message


async def test_a_file_that_is_too_large_to_search_for_a_deleted_path_is_named(project):
    files = {"seed.json": "{}\n", "deploy.yaml": "load: seed.json\n" + "# more\n" * 400}
    project.write(files).commit().configure("max_file_bytes = 2000\n")
    ws = await project.open()
    project.git("rm", "-q", "seed.json")
    answer = await ws.get_diagnostics(scope="new")
    assert answer.status == "partial"
    assert any("deploy.yaml" in note.message for note in answer.notes)

"""Repositories as they really are: several projects, environments, build folders and odd names."""

import json
import shutil
import sys
import venv
from pathlib import Path

import pytest
from servers.cases import CPP, GO, PYTHON, RUST, TYPESCRIPT
from servers.helpers import explained, require

import truename
from support import Project, codes, lines, need
from truename.lsp import LspClient


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def environment(folder, package):
    venv.create(folder, symlinks=sys.platform != "win32")
    (site,) = folder.glob("[lL]ib/**/site-packages")
    (site / f"{package}.py").write_text("value = 1\n")
    return site


async def callers(workspace, **target):
    answer = await workspace.find_references(include_declaration=False, **target)
    assert (answer.status, answer.possible) == ("complete", []), explained(answer)
    return sorted({one.path for one in answer.results})


async def errors(workspace, **arguments):
    answer = await workspace.get_diagnostics(severity="error", **arguments)
    assert answer.status == "complete", explained(answer)
    return lines(answer.results)


async def test_each_project_has_its_own_environment(project):
    for name in "ab":
        project.write(
            {f"apps/{name}/pyproject.toml": "", f"apps/{name}/main.py": "import only_a\nimport only_b\n"}
        )
        site = environment(project.root / f"apps/{name}/.venv", f"only_{name}")
    workspace = await project.open()
    assert await errors(workspace) == [
        project.site("apps/a/main.py", "import only_b"),
        project.site("apps/b/main.py", "import only_a"),
    ]
    rows = [row.fields["interpreter"] for row in (await workspace.lsp_status()).results]
    assert [Path(row).parents[1] for row in rows] == [project.root / f"apps/{name}/.venv" for name in "ab"]

    found = await workspace.go_to_definition(**project.at("apps/b/main.py", "only_b"))
    assert found.results[0].path == (site / "only_b.py").as_posix()
    (site / "only_a.py").write_text("")
    assert await errors(workspace) == project.sites("apps/a/main.py", "import only_b")


async def test_installed_stubs_that_hide_the_projects_own_package_are_named(project):
    project.write({"shop/__init__.py": "def total(): ...\n", "use.py": "import shop\nshop.total()\n"})
    stubs = environment(project.root / ".venv", "other") / "shop-stubs"
    project.write({stubs / "__init__.pyi": "", stubs.with_name("other-stubs") / "__init__.pyi": ""})
    workspace = await project.open()
    answer = await workspace.find_references(symbol_name="total")
    assert (answer.status, str(stubs) in answer.notes[0].message) == ("partial", True), explained(answer)
    shutil.rmtree(stubs)
    assert await callers(workspace, symbol_name="total") == ["use.py"]


@pytest.mark.skipif(sys.prefix == sys.base_prefix, reason="Truename has no environment of its own here")
async def test_truenames_own_packages_are_not_the_projects(project, monkeypatch):
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:/usr/bin:/bin")
    workspace = await project.write({"main.py": "import tree_sitter_swift\n"}).open()
    assert await errors(workspace) == project.sites("main.py", "import tree_sitter_swift")


async def test_an_active_environment_is_used_by_the_client_that_has_it(project, tmp_path, monkeypatch):
    environment(tmp_path / "elsewhere", "special")
    workspace = await project.write({"main.py": "import special\n"}).open()
    assert await errors(workspace) == project.sites("main.py", "import special")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "elsewhere"))
    assert await errors(workspace) == []


async def test_python_packages_see_each_other_but_not_each_others_modules(project):
    project.write(
        {"packages/core/pyproject.toml": "", "packages/core/src/core/__init__.py": "def greet(): ...\n"}
    )
    for name in "ab":
        main = f"from core import greet\nfrom util import {name}\n\ngreet()\n"
        project.write(
            under(f"apps/{name}", {"pyproject.toml": "", "main.py": main, "util.py": f"{name} = 1\n"})
        )
    workspace = await project.open()
    assert await callers(workspace, symbol_name="greet") == ["apps/a/main.py", "apps/b/main.py"]
    assert await errors(workspace) == []


@pytest.mark.parametrize(
    "table", ['exclude = ["old/", "**/*_gen.py", "!new/b_gen.py"]', 'include = ["./new"]', ""]
)
async def test_a_file_that_ty_skips_is_not_clean(project, table):
    paths = ["a.py", "old/a.py", "new/a_gen.py", "new/b_gen.py", "new/old/a.py", "new/dist/a.py"]
    project.write(dict.fromkeys(paths, "len(1)\n") | {"ty.toml": f"[src]\n{table}"}).commit()
    answer = await (await project.open()).get_diagnostics(severity="error")
    assert answer.files.get("clean", 0) == 0 and "Not checked" in explained(answer)
    assert project.site("new/b_gen.py", "len(1)") in lines(answer.results)


async def test_a_script_is_not_clean_without_shellcheck(project, tmp_path, monkeypatch):
    require("bash-language-server", project.root)
    (tmp_path / "bin").mkdir()
    for name in ("bash-language-server", "node"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr("truename.system.processes.usual_folders", lambda env: [])
    answer = await (await project.write({"a.sh": "if then\n"}).open()).get_diagnostics(file_path="a.sh")
    assert answer.status == "partial" and "shellcheck" in explained(answer)


async def test_go_modules(project):
    require("gopls", project.root)
    project.write(under("lib", GO.files()))
    manifest = "module app\n\ngo 1.22\n\nrequire sample v0.0.0\n\nreplace sample => ../lib\n"
    project.write(under("app", {"go.mod": manifest} | GO.caller_file("user")))
    found = await callers(await project.open(), symbol_name="Greet")
    assert found == ["app/user/user.go", *(f"lib/{GO.path(name)}" for name in ("first", "odd", "second"))]


async def test_a_go_file_for_another_system_is_loaded_when_it_is_the_subject(project):
    require("gopls", project.root)
    project.write(
        {"go.mod": "module m\n", "m.go": "package m\n", "a_plan9.go": "package m\n\nfunc greet() {}\n"}
    )
    project.write({"b_plan9.go": "package m\n\nfunc f() { greet() }\n"})
    assert await callers(await project.open(), symbol_name="greet") == ["b_plan9.go"]


async def test_typescript_packages_linked_by_exports(project):
    require("tsc", project.root)
    config = '{"compilerOptions": {"module": "preserve"}, "include": ["src"]}'
    manifest = '{"name": "lib", "exports": "./src/index.ts"}'
    project.write(
        under(
            "lib",
            {"package.json": manifest, "tsconfig.json": config, "src/index.ts": "export function greet() {}"},
        )
    )
    project.write(under("app", {"package.json": "{}", "tsconfig.json": config, ".gitignore": "node_modules"}))
    project.write({"app/src/main.ts": 'import { greet } from "lib";\ngreet();\n'})
    (project.root / "app/node_modules").mkdir()
    (project.root / "app/node_modules/lib").symlink_to("../../lib")
    assert await callers(await project.open(), symbol_name="greet") == ["app/src/main.ts"]


async def test_crates_in_no_workspace(project):
    require("rust-analyzer", project.root)
    manifest = '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n'
    manifest += '[dependencies]\nsample.path = "../lib"\n'
    project.write(under("deep/lib", RUST.files())).configure("call_timeout_ms = 120000")
    project.write(
        under(
            "deep/app", {"Cargo.toml": manifest, "src/main.rs": "fn main() { sample::library::greet(1); }\n"}
        )
    )
    workspace = await project.open()
    found = await callers(workspace, symbol_name="greet")
    assert found == [
        "deep/app/src/main.rs",
        *(f"deep/lib/src/{name}.rs" for name in ("first", "odd", "second")),
    ]
    assert not list(project.root.rglob("target"))
    project.write({"deep/app/src/stray.rs": "fn f() { nowhere }"})
    assert (await workspace.get_diagnostics(file_path="deep/app/src/stray.rs")).status != "complete"
    project.replace("deep/lib/src/first.rs", "(1)", "({ let a = vec![1]; drop(a); a[0] })")
    assert await errors(workspace, file_path="deep/lib/src/first.rs") == project.sites(
        "deep/lib/src/first.rs", "a = vec![1]; drop(a); a[0]"
    )
    assert "stopped at errors" in explained(await workspace.get_diagnostics(file_path="deep/app/src/main.rs"))


async def test_a_compile_database_is_asked_for_and_used_once_it_is_there(project):
    require("clangd", project.root)
    project.write({".gitignore": "build/\n", "CMakeLists.txt": "", "a.c": "int value = SET_BY_THE_BUILD;\n"})
    workspace = await project.open()
    answer = await workspace.get_diagnostics(file_path="a.c")
    assert codes(answer) == ["no_build_config"] and "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON" in explained(answer)
    entry = {"directory": str(project.root), "file": "a.c", "command": "cc -DSET_BY_THE_BUILD=1 -c a.c"}
    project.write({"build/debug/compile_commands.json": json.dumps([entry])[:-9]})
    assert "no valid compile database" in explained(await workspace.get_diagnostics(file_path="a.c"))
    project.write({"build/debug/compile_commands.json": json.dumps([entry])})
    assert await errors(workspace, file_path="a.c") == []
    project.write({"windows.c": "#include <windows.h>\n"})
    assert "leaves out windows.c" in explained(await workspace.get_diagnostics(file_path="windows.c"))


async def test_references_past_clangds_own_cap(project):
    require("clangd", project.root)
    project.write(
        CPP.files() | {"many.cpp": '#include "library.h"\nvoid many() {\n' + "greet(1);\n" * 1400 + "}\n"}
    )
    answer = await (await project.open()).find_references(
        symbol_name="greet", include_declaration=False, audit="off"
    )
    assert answer.total == 1403


async def test_three_languages_side_by_side(project):
    require("gopls", project.root)
    require("tsc", project.root)
    cases = {"api": PYTHON, "web": TYPESCRIPT, "cli": GO}
    for folder, case in cases.items():
        project.write(under(folder, case.files()))
    workspace = await project.write({"api/pyproject.toml": ""}).open()
    for folder, case in cases.items():
        answer = await workspace.call_hierarchy(**project.at(f"{folder}/{case.library[0]}", case.call))
        assert [one.path for one in answer.results] == [
            f"{folder}/{case.path(name)}" for name in ("first", "odd", "second")
        ]
    assert [row.fields["state"] for row in (await workspace.lsp_status()).results] == ["RUNNING"] * 3


async def test_a_missing_import_that_appears(project):
    require("tsc", project.root)
    project.write({"tsconfig.json": "{}", "a.ts": 'import { b } from "./b";\nexport const a = b;\n'})
    workspace = await project.open()
    assert await errors(workspace) == project.sites("a.ts", "import { b } from")
    project.write({"b.ts": "export const b = 1;\n"})
    assert await errors(workspace) == []


@pytest.mark.parametrize(
    ("server", "files"),
    [
        (
            "tsc",
            {
                "tsconfig.json": '{"compilerOptions": {"jsx": "preserve", "strict": false}}',
                "app/(auth)/[id]/page.tsx": "export const a = <b />;\nnowhere;\n",
            },
        ),
        ("ty", {"app/(auth)/[id]/page.py": "a = 1\nnowhere\n"}),
        ("clangd", {"compile_flags.txt": "", "app/(auth)/[id]/page.c": "int a;\nint b = nowhere;\n"}),
    ],
)
async def test_odd_names_through_a_link(tmp_path, server, files):
    project = Project(tmp_path / "a b#%20é").write(files)
    require(server, project.root)
    (tmp_path / "link").symlink_to(project.root)
    async with truename.open(tmp_path / "link") as workspace:
        assert await errors(workspace) == [f"{list(files)[-1]}:2"]


async def test_a_file_stays_in_a_project_when_its_only_importer_is_closed(project):
    project.write({"first.js": "exports.a = 1\n", "user.js": "require('./used')\n", "used.js": "let b = (\n"})
    script = Path(truename.__file__).with_name("languages") / "javascript/server/main.cjs"
    async with LspClient([need("node"), str(script), need("tsserver")], project.root) as client:

        async def problems(path):
            params = {"textDocument": client.open(path, "javascript")}
            return (await client.request("textDocument/diagnostic", params, timeout=60))["items"]

        await problems("first.js")
        await problems("user.js")
        client.close("user.js")
        assert [one["severity"] for one in await problems("used.js")][:1] == [1]

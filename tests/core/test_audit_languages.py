"""Whole answers, where each language has its own ways to hide a use."""

from pathlib import Path

from cases import archive

from support import codes, lines, need


async def test_typescript_packages_linked_by_their_built_output(project):
    need("typescript-language-server")
    project.write({
        ".gitignore": "node_modules/\ndist/\n",
        "lib/package.json": '{"name": "lib", "types": "dist/index.d.ts"}',
        "lib/tsconfig.json": '{"include": ["src"]}',
        "lib/dist/index.d.ts": "export declare function work(): void;\n",
        "app/package.json": '{"name": "app"}',
        "app/tsconfig.json": '{"include": ["src"]}',
    })  # fmt: skip
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/lib").symlink_to(project.root / "lib")
    project.write({
        "lib/src/index.ts": "export function work(): void {}\n",
        "app/src/main.ts": 'import { work } from "lib";\nwork();\n',
    })  # fmt: skip
    answer = await (await project.open()).find_references(symbol_name="work")
    assert lines(answer.results) == [
        project.site("app/src/main.ts", "import { work } from"),
        project.site("app/src/main.ts", "work();"),
        project.site("lib/src/index.ts", "function work(): void {}"),
    ]


async def test_a_commonjs_module_is_its_function(project):
    need("tsc")
    project.write(
        {
            "a.js": "function work() {}\nmodule.exports = work;\n",
            "b.js": 'const run = require("./a");\nrun();\n',
        }
    )
    answer = await (await project.open()).find_references(symbol_name="work")
    assert project.site("b.js", "run();") in lines(answer.results)


async def test_go_functions_that_nothing_names_get_a_note(project):
    need("gopls")
    source = (
        "package m\ntype T struct{}\nfunc (T) String() string { return string(rune(T{}.Used())) }\n"
        "func (T) Len() int { return 0 }\nfunc (T) Used() int { return 0 }\nfunc (T) dead() {}\n"
        "//export Linked\nfunc Linked() {}\n"
    )
    ws = await project.write({"go.mod": "module m\n\ngo 1.22\n", "a.go": source}).open()
    for name, unseen in {"String": True, "Len": True, "Linked": True, "Used": False, "dead": False}.items():
        assert ("implicit" in codes(await ws.find_references(symbol_name=name))) == unseen, name


async def test_cpp_overloads_are_merged_for_references_but_not_for_a_rename(project):
    need("clangd")
    files = archive.parse(
        (Path(__file__).parents[1] / "cases/cpp/prototypes-and-virtuals.txtar").read_text()
    ).files
    ws = await project.write(
        {path: text.replace("$CASE_ROOT", project.root.as_posix()) for path, text in files.items()}
    ).open()
    merged = await ws.find_references(symbol_name="Square::area")
    labels = {found.line: found.via for found in merged.results if found.path == "main.cpp"}
    assert (labels[5], labels[6]) == ("overload at line 2", "overload at line 3")
    assert codes(merged)[0] == "overloads"
    assert (await ws.rename_symbol(symbol_name="Square::area", new_name="size")).error.code == "ambiguous"

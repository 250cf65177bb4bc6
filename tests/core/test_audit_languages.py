"""Whole answers, where each language has its own ways to hide a use."""

import json

import pytest
from core.marks import check

from support import codes, lines, need

TSCONFIG = {
    "tsconfig.json": json.dumps(
        {"compilerOptions": {"allowJs": True, "noEmit": True, "jsx": "preserve"}, "include": ["src"]}
    )
}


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
    assert lines(answer.results) == ["app/src/main.ts:1", "app/src/main.ts:2", "lib/src/index.ts:1"]


async def test_go_interfaces_and_build_tags(project):
    need("gopls")
    project.write({"go.mod": "module example.com/m\n\ngo 1.22\n"})
    await check(project, {
        "db/conn.go": """
            package db

            type Closer interface{ Close() } // via base
            type Conn struct{}
            type File struct{}

            func (c *Conn) Close() {} // hit
            func (f File) Close(n int) {}

            func Use(c *Conn, any Closer, f File) {
            	c.Close()   // hit
            	any.Close() // via Closer.Close
            	f.Close(1)
            }
            """,
        "db/tagged.go": "//go:build special\n\npackage db\n\nfunc tagged(c *Conn) {\n\tc.Close() // possible untyped\n}\n",
    }, "db.Conn.Close")  # fmt: skip


async def test_typescript_members(project):
    need("typescript-language-server")
    await check(project.write(TSCONFIG), {
        "src/a.ts": """
            export interface Closer { close(): void } // via base
            export class Conn implements Closer {
              close(): void {} // hit
            }
            export class Pooled extends Conn {
              close(): void { // via override
                super.close(); // hit
              }
            }
            export class Door { close(n: number): void {} }
            export function use(conn: Conn, closer: Closer, door: Door, loose: any) {
              conn.close(); // hit
              conn?.["close"](); // hit
              closer.close(); // via Closer.close
              door.close(1);
              loose.close(); // possible untyped
              const { close: shut } = conn; // hit
              shut(); // via shut
            }
            """,
        "src/b.js": "export function f(thing) {\n  thing.close(); // possible untyped\n}\n",
        "scripts/outside.ts": 'import { Conn } from "../src/a";\nnew Conn().close(); // hit\n',
    }, "Conn.close")  # fmt: skip


async def test_typescript_exports_under_other_names(project):
    need("typescript-language-server")
    await check(project.write(TSCONFIG), {
        "src/a.tsx": "export default function Widget() { return null; } // hit\n",
        "src/index.ts": 'export { default as Gadget } from "./a"; // via Gadget\n',
        "src/b.tsx": """
            import Thing from "./a"; // via Thing
            export const one = <Thing />; // via Thing
            """,
        "src/c.tsx": """
            import { Gadget } from "./index"; // via Gadget
            export const two = <Gadget />; // via Gadget
            """,
    }, "Widget")  # fmt: skip


async def test_cpp_prototypes_virtuals_and_inactive_code(project):
    need("clangd")
    commands = [
        {"directory": str(project.root), "file": name, "command": f"c++ -c {name}"}
        for name in ("shape.cpp", "main.cpp")
    ]
    await check(project.write({"compile_commands.json": json.dumps(commands)}), {
        "shape.h": """
            namespace geo {
            struct Shape { virtual int area() const = 0; }; // via base
            struct Square : Shape {
              int area() const override; // hit
              int area(int scale) const;
            };
            struct Field { int area() const; };
            }
            """,
        "shape.cpp": """
            #include "shape.h"
            int geo::Square::area() const { return 1; } // hit
            int geo::Square::area(int scale) const { return scale; }
            """,
        "main.cpp": """
            #include "shape.h"
            template <class T> int any(T t) { return t.area(); } // possible untyped
            #define AREA(x) (x).area() // possible untyped
            int use(geo::Square &square, geo::Shape &shape, geo::Field field) {
              square.area(); // hit
              square.area(2);
              shape.area(); // via geo.Shape.area
            #ifdef OTHER
              square.area(); // possible untyped
            #endif
              return field.area();
            }
            """,
    }, "shape.cpp:2")  # fmt: skip
    ws = await project.open()
    merged = await ws.find_references(symbol_name="Square::area")
    labels = {found.line: found.via for found in merged.results if found.path == "main.cpp"}
    assert (labels[5], labels[6], codes(merged)[0]) == (
        "overload at line 2",
        "overload at line 3",
        "overloads",
    )
    assert (await ws.rename_symbol(symbol_name="Square::area", new_name="size")).error.code == "ambiguous"


async def test_rust_traits_macros_and_inactive_code(project):
    need("rust-analyzer", "cargo")
    project.write({"Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n'})
    await check(project, {"src/lib.rs": """
        pub trait Shape { fn area(&self) -> i32; } // via base
        pub struct Square;
        pub struct Disc;
        impl Shape for Square {
            fn area(&self) -> i32 { 1 } // hit
        }
        impl Shape for Disc {
            fn area(&self) -> i32 { 3 }
        }
        pub fn all(square: Square, disc: Disc, shape: &dyn Shape) {
            square.area(); // hit
            println!("{}", square.area()); // hit
            disc.area();
            shape.area(); // via Shape.area
        }
        #[cfg(target_os = "none")]
        pub fn bare(square: Square) { square.area(); } // possible untyped
        """}, "Square::area")  # fmt: skip


@pytest.mark.parametrize(
    "export",
    ["export default function work() {} // hit", "function work() {} // hit\nexport default work; // hit"],
)
async def test_a_default_export_is_followed_outside_its_project(project, export):
    need("tsc")
    await check(project.write(TSCONFIG), {
        "src/a.ts": f"{export}\nexport const other = 1;\n",
        "tests/b.ts": 'import run from "../src/a"; // via run\nrun(); // via run\n',
        "tests/c.ts": 'import { other } from "../src/a";\nexport default other;\n',
        "src/d.vue": '<script>\nimport Job from "./a" // possible other_language\n</script>\n',
    }, "work")  # fmt: skip


async def test_a_commonjs_module_is_its_function(project):
    need("tsc")
    project.write(
        {
            "a.js": "function work() {}\nmodule.exports = work;\n",
            "b.js": 'const run = require("./a");\nrun();\n',
        }
    )
    answer = await (await project.open()).find_references(symbol_name="work")
    assert "b.js:2" in lines(answer.results)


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

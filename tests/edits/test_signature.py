"""`change_signature` against real servers."""

import json

import pytest
from edits.marked import applies, blockers, side

from support import need

TSCONFIG = json.dumps({"compilerOptions": {"strict": True, "allowJs": True, "noEmit": True}})


def change(name, **arguments):
    return "change_signature", {"symbol_name": name, **arguments}


PYTHON = {
    "a default changes no call but the recursive one": (
        "def f(a«|, log: bool = False»):\n    return f(a - 1«|, log=log») if a else 0\nf(1)\nlist(map(f, []))\n",
        change("f", add=["log: bool = False"]),
    ),
    "a required parameter goes before the defaults": (
        "def f(a, «|c, »b=0, **kw): ...\nf(1, «2|b=2, c=3»)\nf(1, «|c=3, »**{})\nf(«x for x in []|(x for x in []), c=3»)\n",
        change("f", add=["c"], values=["c=3"]),
    ),
    "after a star it is a keyword": (
        "def f(a, /, *rest«|, c»): ...\nf(1, 2, *[3]«|, c=0»)\n",
        change("f", add=["c"], values=["c=0"]),
    ),
    "markers go with the last parameter that needs them": (
        "def f(«a, /, |»b«, *, c|»): ...\nf(«1, |»2«, c=3|»)\n",
        change("f", remove=["a", "c"]),
    ),
    "keywords, nested calls and unbound calls": (
        """
        class A:
            def f(self, «a, b|b, a»): ...
            @classmethod
            def g(cls, x: "A"): cls.f(x, «1, 2|2, 1»)
        a = A()
        a.f(«1, b=2|a=1, b=2»); a.f(b=1, a=2); A.f(a, «1, 2|2, 1»)
        a.f(«a.f(1, 2), 3|3, a.f(2, 1)»)
        """,
        change("A.f", order=["b,a"]),
    ),
    "an override that ignores its further arguments spells out what now comes first": (
        """
        class A:
            def f(self, «a, b|b, a»): ...
        class B(A):
            def f(self, «|b, »a, *args): return a
        B().f(«1, 2|2, 1»)
        """,
        change("A.f", order=["b,a"]),
    ),
    "comments, line breaks and trailing commas": (
        """
        def f(«a, b, c|c, a, d=0»): ...
        f(
            «1,  # one
            # about two
            2,
            3,  # three|3,  # three
            1,  # one
            d=4,»
        )
        f(«1, 2,|3,»
          «3|1, d=4»)  # end
        """,
        change("f", remove=["b"], add=["d=0"], order=["c", "a", "d"], values=["d=4"]),
    ),
    "the override family, with other names and catch-alls": (
        """
        class A:
            def f(self, a«|, c: int»): ...
        class B(A):
            def f(self, a, «|c: int, »extra=1):
                super().f(a«|, c=c»)
        class C(A):
            def f(self, *args, **kwargs):
                super().f(*args, **kwargs)
        B().f(1, «2|extra=2, c=5»); C().f(1«|, c=5»)
        """,
        change("A.f", add=["c: int"], values=["c=5"]),
    ),
    "overloads": (
        """
        from typing import overload
        @overload
        def f(a: int«|, *, c: int = 0») -> int: ...
        @overload
        def f(a: str, b: int«|, c: int = 0») -> str: ...
        def f(a, b=0«|, c: int = 0»): return a
        f(1«|, c=1»); f("", 2«|, c=1»)
        """,
        change("f", add=["c: int = 0"], values=["c=1"]),
    ),
    "a constructor": (
        """
        class A:
            def __init__(self, «a, b|b, a»): ...
            @classmethod
            def make(cls) -> "A": return cls(«1, 2|2, 1»)
            def copy(self): return type(self)(«1, 2|2, 1»)
        class B(A):
            def __init__(self): super().__init__(«1, 2|2, 1»); A.__init__(self, «1, 2|2, 1»)
        class C(A): ...
        assert isinstance(A(«1, 2|2, 1»), (A, C)), (B(), C(«1, 2|2, 1»))
        """,
        change("A", order=["b", "a"]),
    ),
    "__new__ gets the arguments of __init__": (
        """
        class A:
            def __new__(cls, «a, b|b, a»): return object.__new__(cls)
            def __init__(self, «a, b|b, a»): ...
        A(«1, 2|2, 1»)
        """,
        change("A", order=["b", "a"]),
    ),
    "a value for a parameter that was added by hand": (
        "def f(a, new, b): ...\nf(1, «2|b=2, new=0»)\nf(1, 5, 2)\n",
        change("f", values=["new=0"]),
    ),
    "doc entries and unused imports": (
        '''
        «from pathlib import Path
        |»import os
        def f(a«, b: Path|»):
            """Do it.

            Args:
                a: The first.«
                b (Path): The second,
                    at length.|»
            """
        def g(«b|»):
            """Do it.«

            :param b: Gone.
            :type b: int|»
            """
        f(os.name«, Path("x")|»); g(«1|»)
        ''',
        change("f", remove=["b"]),
        change("g", remove=["b"]),
    ),
    "a line that grows too long is broken": (
        f"def f(a«|, b=0»): ...\nf(«'{'x' * 80}'|\n    '{'x' * 80}',\n    b=1,\n»)\n",
        change("f", add=["b=0"], values=["b=1"]),
    ),
}


@pytest.mark.parametrize("case", PYTHON)
async def test_python(project, case):
    text, *edits = PYTHON[case]
    await applies(project, {"a.py": text}, *edits)


async def test_stubs_imports_notebooks_and_line_ends(project):
    cell = {"cell_type": "code", "metadata": {}, "source": ["from lib import f\n", 'f("é"«|, c=MODE»)']}
    notebook = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, ensure_ascii=False)
    files = {
        "lib.py": "MODE = 1\ndef f(a«|, c: int = MODE»): ...\n",
        "lib.pyi": "MODE: int\ndef f(a: str«|, c: int = MODE») -> None: ...\n",
        "use.py": '«|from lib import MODE\r\n»from lib import f as g\r\ng(\r\n\t"é",«|\r\n\tc=MODE,»\r\n)',
        "tests/use.py": "from lib import f\nf('')\n",
        "n.ipynb": notebook.replace("import f", "import «|MODE, »f"),
    }
    edit = change("lib.f", add=["c: int = MODE"], values=["c=MODE"], within="!tests/**")
    await applies(project, files, edit)


TYPESCRIPT = {
    "interfaces, overloads and shorter overrides": (
        """
        interface I { f(a: number, b?: string«|, log?: boolean»): void }
        class A implements I {
          f(a: number, b?: string«|, log = false») {}
        }
        class B extends A { f(a: number) { super.f(a«|, undefined, true») } }
        export const use = (i: I) => { i.f(1«|, undefined, true»); new B().f(1) }
        """,
        change("A.f", add=["log = false"], values=["log=true"]),
    ),
    "patterns, rest parameters and call": (
        """
        /**
        « * @param n - One.
         *   More.
        |» * @param rest Others.
         */
        export const f = («n: number, |»{ a, b }: { a: 1; b: 2 }, ...rest: number[]) => a + b
        f(«/* n */ 1, |»{ a: 1, b: 2 }, ...[3]); f.call(null, «1, |»{ a: 1, b: 2 })
        export type R = ReturnType<typeof f>
        """,
        change("f", remove=["n"]),
    ),
    "a constructor": (
        """
        export class A { constructor(«private a: number, b: string|b: string, private a: number») {} }
        class B extends A { constructor() { super(«1, ""|"", 1») } }
        class C extends A { static make() { return new this(«1, ""|"", 1») } }
        export const all: A[] = [new A(«1, ""|"", 1»), new B(), new C(«1, ""|"", 1»)]
        """,
        change("A", order=["b", "a"]),
    ),
}


@pytest.mark.parametrize("case", TYPESCRIPT)
async def test_typescript(project, case):
    text, *edits = TYPESCRIPT[case]
    await applies(project, {"tsconfig.json": TSCONFIG, "a.ts": text}, *edits)


async def test_commonjs(project):
    files = {
        "package.json": "{}",
        "lib.js": "const f = «a|(a, b)» => a\nmodule.exports = { f }\n",
        "use.js": "const { f } = require('./lib')\nf(1«|, 2»); f(«|undefined, 2»)\n",
    }
    await applies(project, files, change("f", add=["b"], values=["b=2"]))


async def test_go(project):
    need("go", "gopls")
    files = {
        "go.mod": "module example.test/m\n\ngo 1.22\n",
        "a.go": """
            package m
            «|
            import "context"
            »
            type I interface{ F(«int, int, ...string|context.Context, int, ...string») }
            type T struct{}

            func (T) F(«a, b int|ctx context.Context, a int», rest ...string) {}

            func G[K any](«a, b K, c int|a K, c, d int, b K») {}
            """,
        "b.go": """
            package m
            «|
            import "context"
            »
            func use(i I, t T, all []string) {
            \ti.F(«1, 2|context.TODO(), 1», all...)
            \tT.F(t, «1, 2|context.TODO(), 1»)
            \tG[int](1, «2, 3|3, 0, 2»)
            }
            """,
    }
    first = change(
        "T.F", add=["ctx context.Context"], remove=["b"], order=["ctx", "a"], values=["ctx=context.TODO()"]
    )
    await applies(project, files, first, change("G", add=["d int"], order=["a,c,d,b"], values=["d=0"]))


async def test_rust(project):
    need("cargo", "rust-analyzer")
    files = {
        "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": """
            pub trait T { fn f(&self, «a: u8, b: u8|b: u8, a: u8, c: bool») -> u8; }
            pub struct S;
            impl T for S { fn f(&self, «x: u8, _: u8|_: u8, x: u8, c: bool») -> u8 { x } }
            pub fn g(s: S) {
                s.f(«1, 2|2, 1, true»);
                <S as T>::f(&s, «1, 2|2, 1, true»);
                assert_eq!(S::f(&s, «1, 2|2, 1, true»), s.f(«1, 2|2, 1, true»));
            }
            """,
    }
    await applies(project, files, change("T.f", add=["c: bool"], order=["b,a,c"], values=["c=true"]))


async def test_c_and_cpp(project):
    need("clangd")
    files = {
        "compile_flags.txt": "-xc++\n",
        "a.h": """
            struct A {
              A(«int a, char b|char b, int a»);
              virtual int f(int«|, bool log = false»);
              int g(int a);
              int g(int a, long b);
            };
            """,
        "a.cpp": """
            #include "a.h"
            A::A(«int a, char b|char b, int a») {}
            int A::f(int n«|, bool log») { return n ? f(n - 1«|, log») : 0; }
            struct B : A { B() : A(«1, 'b'|'b', 1») {} int f(int«|, bool log = false») override; };
            int use() { A a(«1, 'b'|'b', 1»); return a.f(1«|, true») + A{«1, 'b'|'b', 1»}.g(1) + a.g(1, 2); }
            """,
    }
    edits = change("A.f", add=["bool log = false"], values=["log=true"]), change("A.A", order=["b", "a"])
    await applies(project, files, *edits)
    workspace = await project.open()
    answer = await workspace.change_signature(file_path="a.h", line=4, add=["int b"], values=["b=0"])
    assert "another overload of g" in blockers(answer)


async def test_a_macro_that_expands_to_a_call_keeps_its_own_arguments(project):
    need("clangd")
    files = {
        "compile_flags.txt": "-std=c11\n",
        "a.c": """
            int sub(«int a, int b|int b, int a») { return a - b; }
            #define MINUS(x, y) sub(«x, y|y, x»)
            int none(«int a|void») { return MINUS(1, 2); }
            int main(void) { return none(«0|»); }
            """,
    }
    await applies(
        project, files, change("sub", order=["b,a"], accept=["a.c:2"]), change("none", remove=["a"])
    )


async def test_java(project):
    need("jdtls")
    project.configure("call_timeout_ms = 200000")
    files = {
        "src/A.java": """
            public class A {
                A(«int a, String b|String b, int a») {}
                A() { this(«1, ""|"", 1»); }
                /**
                « * @param a gone
                | » * @param rest kept
                 */
                void f(«int a|long c», String... rest) {}
                static class B extends A {
                    B() { super(«1, ""|"", 1»); }
                    @Override void f(«int a|long c», String... rest) { super.f(«a|c», rest); }
                }
                void use() { new A(«1, ""|"", 1») {}.f(«1|0L», "x", "y"); }
            }
            """.replace("| » *", "|» *"),
    }
    order = "change_signature", {"file_path": "src/A.java", "line": 2, "order": ["b", "a"]}
    await applies(project, files, order, change("A.f", add=["long c"], remove=["a"], values=["c=0L"]))


@pytest.mark.parametrize(
    ("text", "arguments", "words"),
    [
        ("def f(a, b): ...\nf(1, input())", {"remove": ["b"]}, "side effect (a.py:2)"),
        ("def f(a, b): ...\nf(input(), input())", {"order": ["b", "a"]}, "another order"),
        ("def f(a, b): ...\nx = [1]\nf(len(x), x.pop())", {"order": ["b", "a"]}, "another order"),
        ("def f(a, b):\n    return f'{b}'", {"remove": ["b"]}, "b is still used in the body (a.py:2)"),
        ("log = 1\ndef f(a):\n    return log", {"add": ["log=0"]}, "would hide the log"),
        ("def f(**k):\n    return k['log']", {"add": ["log=0"]}, "among its keywords"),
        ("def d(g): return g\n@d\ndef f(a, b): ...", {"remove": ["b"]}, "marked @d"),
        ("def f(a, b): ...\nsorted([], key=f)", {"order": ["b", "a"]}, "1 possible site"),
        ("class f:\n def __init__(s, a, b): ...\n def __reduce__(s): ...", {"order": ["b,a"]}, "a.py:3"),
        (
            "class f(type):\n def __init__(s, a, b, c): ...\nclass A(metaclass=f): ...",
            {"order": ["b,a,c"]},
            "possible site",
        ),
        ("def f(a, b): ...\nf(*[1, 2])", {"order": ["b", "a"]}, "1 possible site"),
        ("def f(a, b=0): ...\nf(1, **{})", {"remove": ["b"]}, "1 possible site"),
        ("class f:\n    def __init__(self, a, b): ...\nmap(f, [], [])", {"order": ["b", "a"]}, "a.py:3"),
    ],
)
async def test_what_may_change_behaviour_needs_force(project, text, arguments, words):
    before = project.write({"a.py": text + "\n"}).tree()
    workspace = await project.open(write=True)
    answer = await workspace.change_signature(symbol_name="f", apply=True, **arguments)
    assert (answer.error.code, project.tree()) == ("refused", before)
    assert words in answer.error.message


async def test_a_wrong_request_gets_one_sentence(project):
    before = project.write({"a.py": "def f(a, b=0): ...\nx = 1\n", "a.sh": "g() { :; }\n"}).tree()
    workspace = await project.open(write=True)
    for arguments, words in [
        ({}, "nothing to change"),
        ({"remove": ["c"]}, "no parameter 'c'; it has a, b."),
        ({"add": ["a=1"]}, "has a parameter a already"),
        ({"add": ["c: = 1"]}, "does not parse as a parameter"),
        ({"add": ["c"]}, "c has no default"),
        ({"add": ["c"], "values": ["c=1 +"]}, "does not parse as one expression"),
        ({"add": ["c"], "values": ["c=1"], "within": "a.py"}, "every call must pass it"),
        ({"values": ["b=1"], "within": "b/*"}, "matches no file"),
        ({"order": ["b"]}, "order lacks a"),
        ({"order": ["b", "a"]}, "a has no default, so it cannot follow b"),
        ({"remove": ["b"], "accept": ["a.py:9"]}, "matches nothing"),
        ({"symbol_name": "x", "remove": ["a"]}, "no function"),
    ]:
        answer = await workspace.change_signature(apply=True, **{"symbol_name": "f", **arguments})
        assert words in answer.error.message
    other = await workspace.change_signature(file_path="a.sh", line=1, add=["a"], apply=True)
    assert (other.status, other.notes[0].code, project.tree()) == ("unavailable", "unsupported", before)


def test_possible_calls_are_settled_on_the_command_line(project):
    project.write(
        {"a.py": "class A:\n    def f(self, a): ...\ndef g(x, y):\n    x.f(y.f(1))\n    A().f(*x)\n"}
    )
    command = ("signature", "A.f", "--add", "b", "--value", "b=0", "--no-daemon")
    assert [site["reason"] for site in project.json(*command)["possible"]] == [
        "arguments",
        "untyped",
        "untyped",
    ]
    answer = project.json(*command, "--accept", "all", "--reject", "receiver:y", "--apply")
    assert answer["applied"]
    assert project.read("a.py").endswith("x.f(y.f(1), b=0)\n    A().f(*x, b=0)\n")


async def test_an_accepted_example_is_rewritten_and_an_unused_local_is_named(project):
    source = 'def f(a, b):\n    """\n    >>> f(1, 2)\n    """\ndef g():\n    x = 1\n    f(0, x)\n'
    workspace = await project.write({"a.py": source}).open()
    answer = await workspace.change_signature(
        symbol_name="f", remove=["b"], accept=project.sites("a.py", "f(1, 2)")
    )
    assert ("+    >>> f(1)\n" in answer.diff, answer.possible) == (True, [])
    assert [note.message for note in answer.notes] == ["These variables are no longer used: x (a.py:7)."]


ADAPT = {"accept": ["reason:value"]}


async def test_accepted_python_callbacks_get_adapters(project):
    files = {
        "a.py": """
            def key(a, b=1, *, d=None«|, c»): ...
            def run(post): return post(1)
            class A:
                def m(self, «a, b|b, a»): ...
                def all(self): return {"m": «self.m|lambda a, b: self.m(b, a)»}
            def post(a«|, c»): ...
            run(«post|lambda a: post(a, c=0)»)
            sorted([], key=«key|lambda a, b=1, *, d=None: key(a, b, d=d, c=0)»)
            """
    }
    await applies(
        project,
        files,
        change("key", add=["c"], values=["c=0"], **ADAPT),
        change("A.m", order=["b,a"], **ADAPT),
        # The call of the parameter is accepted too, and stays, as it reaches the adapter.
        (
            "change_signature",
            {"file_path": "a.py", "line": 6, "add": ["c"], "values": ["c=0"], "accept": ["all"]},
        ),
    )


async def test_accepted_typescript_callbacks_get_adapters(project):
    files = {
        "tsconfig.json": TSCONFIG,
        "a.ts": """
            export function f(«a: number, b: number|b: number, a: number») { return a - b; }
            function g([x]: number[], «|c: number, »...rest: number[]) {}
            [2, 1].sort(«f|(a, b) => f(b, a)»);
            export const all = { g: «g|(arg1: number[], ...rest: number[]) => g(arg1, 0, ...rest)» };
            """,
    }
    edits = change("f", order=["b,a"], **ADAPT), change("g", add=["c: number"], values=["c=0"], **ADAPT)
    await applies(project, files, *edits)


async def test_accepted_go_callbacks_get_adapters(project):
    need("gopls")
    files = {
        "go.mod": "module m\n\ngo 1.21\n",
        "a.go": """
            package m

            type R struct{}

            func (r *R) render(a int«, _ string|») (int, error) { return a, nil }
            func register(func(int, string) (int, error)) {}
            func (r *R) All() {
            \tregister(«r.render|func(a int, arg2 string) (int, error) {
            \t\treturn r.render(a)
            \t}»)
            }
            """,
    }
    await applies(project, files, change("R.render", remove=["2"], **ADAPT))


async def test_accepted_rust_callbacks_get_adapters(project):
    need("rust-analyzer")
    files = {
        "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": """
            fn twice(a: i32«|, _by: i32») -> i32 { a * 2 }
            pub fn all(x: Option<i32>) -> Option<i32> { x.map(«twice||a| twice(a, 0)») }
            """,
    }
    await applies(project, files, change("twice", add=["_by: i32"], values=["_by=0"], **ADAPT))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def f(a, b): ...\ndef on(g): ...\ndef off(g): ...\non(f)\noff(f)", "no longer be equal"),
        ("import pickle\ndef f(a, b): ...\npickle.dumps(f)", "dumps (a.py:3) may do more"),
        ("async def f(a, b): ...\nmap(f, [], [])", "1 possible site"),
        ("def f(a, b): ...\nall_of_them = {1: 2}\nall_of_them[1] = f", "1 possible site"),
        ("class A:\n def f(s, a, b): ...\nfor x in [A()]:\n map(x.f, [], [])", "1 possible site"),
        ("class A:\n def f(s, a, b): ...\nmap(A.f, [], [], [])", "1 possible site"),
    ],
)
async def test_an_adapter_that_would_behave_differently_needs_force(project, text, words):
    before = project.write({"a.py": text + "\n"}).tree()
    workspace = await project.open(write=True)
    answer = await workspace.change_signature(symbol_name="f", order=["b,a"], accept=["all"], apply=True)
    assert (answer.error.code, project.tree()) == ("refused", before)
    assert words in answer.error.message


async def test_plug_ins_change_together_with_the_call_that_they_share(project):
    files = {
        "rules/__init__.py": "from rules import long, wide, odd\n\nALL = [long, wide, odd]\n",
        "rules/long.py": "def check(«conf, line|line, conf»): ...\n",
        "rules/wide.py": "def check(«conf, text|text, conf»): ...\n",
        "rules/odd.py": "def check(conf): ...\n",
        "run.py": "def run(rule, other):\n    rule.check(«1, 2|2, 1»)\n    other.check(1)\n",
    }
    request = {"file_path": "rules/long.py", "line": 1, "order": ["line,conf"]}
    workspace = await project.write(side(files, after=False)).open()
    assert "1 possible site could not be decided (run.py:2)" in blockers(
        await workspace.change_signature(**request)
    )
    assert "(rules/wide.py:1)" in blockers(await workspace.change_signature(**request, accept=["run.py"]))
    await applies(project, files, ("change_signature", request | {"accept": ["all"]}))


async def test_the_unrelated_methods_that_a_changed_call_may_reach_are_named(project):
    files = {
        "a.py": "class A:\n def f(s, a): ...\nclass B:\n def f(s, a): ...\ndef g(x): x.f(1)\n",
        "test_a.py": "class Fake:\n def f(s, a): ...\n",
    }
    workspace = await project.write(files).open()
    for selectors, named in (({"accept": ["all"]}, "B.f"), ({"reject": ["all"]}, "Fake.f")):
        answer = await workspace.change_signature(symbol_name="A.f", remove=["a"], **selectors)
        # The double is a possible site of its own, so it changes with the method if it is accepted.
        assert ("test_a.py" in answer.diff) == ("accept" in selectors)
        assert [note.message.replace(" and", ",") for note in answer.notes] == [
            f"A changed call may also reach these, which keep their parameters: {named}."
        ]

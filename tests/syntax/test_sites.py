"""Each case is a piece of code, and what every `it` in it is: `receiver|role`, `=` if written, `>alias`."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from truename import syntax
from truename.languages import Catalog
from truename.languages.python.dialect import Python
from truename.syntax.source import is_parsed

CASES = [
    ("a.py", "def it(it, *a, k=it): it(it=1)", "declaration, binding, use>k, call, keyword"),
    (
        "a.py",
        "self.model.objects.it(); super().it; get(1,\n  2).it = 3",
        "self.model.objects|call, super()|use, get(...)|use=",
    ),
    ("a.py", "from a import it as b, c as it\nimport a.it", "import>b, binding, a|import"),
    ("a.py", "other = x.it\n@it\nclass A: ...", "x|use>other, call"),
    ("a.py", "def f():\n  it = 1\ndef g():\n  global it\n  it = 2", "binding=, use, use="),
    ("a.py", "f'it {a.it()} {x:{it}}'  # it", "prose, a|call, use, prose"),
    ("a.py", "def f(a: 'list[it]', b: Literal['it'], c: Optional['m.it']): ...", "use, string, m|use"),
    (
        "a.py",
        "__all__ = ['it']\npatch('a.b.it'); getattr(a, 'it'); 'it is'",
        "export, a.b|string, string, prose",
    ),
    ("a.py", "type(it).x = its, _it, éit, it\u0301", "use"),
    (
        "a.ts",
        "import {it as b} from './it'; export {it}; export default it",
        "import>b, prose, import, use>default",
    ),
    ("a.ts", "export default function it() {}", "declaration>default"),
    ("a.ts", "function f() { const {it: b} = x, {it} = y; return {it: 1, it} }", "use>b, use, keyword, use"),
    (
        "a.ts",
        "new m.it<T>(); a?.it!(); `it ${it}`; $it; a.it++; /it/",
        "m|call, a|call, prose, use, a|use=, prose",
    ),
    ("a.js", "const {it} = require('a'); x = {a: it => 1}", "import, binding"),
    ("a.tsx", "<a.it it={it}>it</a.it>", "a|call, keyword, use, prose, a|use"),
    (
        "a.go",
        "func f(it int) { a, b := x.it, it(); _ = &p.it{it: 1}; s.it++ }",
        "binding, x|use>a, call, p|call, keyword, s|use=",
    ),
    (
        "a.rs",
        "use a::{it as b}; fn f() { let it = a::it::<u8>(); x.it = 1; it!() }",
        "import>b, binding, a|call, x|use=, call",
    ),
    ("a.rs", 'fn f() { print!("it {it} {{it}} {:it$}", a.it(), it) }', "prose, use, prose, use, a|call, use"),
    (
        "a.cc",
        "void f(int* it) { p->q.it<int>(); a::b::it(); it x(1); new it; }",
        "binding, p->q|call, a::b|call, call, call",
    ),
    ("a.cc", "using other = n::it; using n::it; typedef it more;", "n|use>other, n|import, use>more"),
    ("a.c", '#define A(x) x->it("it") /* it */\n#ifdef it\n#endif\n', "x|call, string, prose, use"),
    ("a.c", "void f() {\n#if A\nif (a) {\n#else\nif (it()) {\n#endif\n}}", "call"),
    ("a.h", "int f() LOCKS(it);", "use"),
    (
        "A.java",
        "class A { void f(int it) { a.b().it(it); new it<>(); g(A::it); } }",
        "binding, a.b()|call, use, call, A|use",
    ),
    ("a.cs", 'class A { void F() { a?.it<int>(it: $"it {it}"); } }', "a|call, keyword, prose, use"),
    ("a.swift", 'func f(it: it) { a.it(it: "it \\(it)") }', "binding, use, a|call, keyword, prose, use"),
    ("a.sh", 'it() { local it=1; it "it $it"; it-other; }', "declaration, binding=, call, prose, use"),
    ("a.lua", "function f(it) a:it({it = 1}) end -- it", "binding, a|call, keyword, prose"),
    ("a.ex", "a.b(1).it (2); it; x?.it // it", "a.b(...)|call, use, x|use, use"),
]


def described(site):
    receiver = f"{site.receiver}|" if site.receiver else ""
    return receiver + site.role + "=" * site.write + (f">{site.alias[0]}" if site.alias else "")


@pytest.mark.parametrize(("path", "source", "expected"), CASES)
def test_roles(path, source, expected):
    file = Catalog().document(path, source)
    found = syntax.sites(file, "it")
    assert ", ".join(map(described, found)) == expected
    code = [site for site in found if site.role in syntax.CODE_ROLES]
    assert [site for site in syntax.identifiers(file, 0, len(source)) if site.word == "it"] == code
    assert all(source.startswith(*site.alias) for site in found if site.alias)


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        ("a.py", "async def total(self): return await price('text')  # note", "total self price"),
        ("a.ts", "export type Id = string | $Key; class A { #a = this.#a }", "Id $Key A #a #a"),
        ("a.go", "func Total(n int) (error, Cart)", "Total n Cart"),
        ("a.cc", "#ifdef FAST\nstatic unsigned total(size_t n);\n#endif", "FAST total n"),
        ("a.sh", "echo ${name:-x}", "echo name x"),
    ],
)
def test_identifiers_leave_out_keywords_and_prose(path, source, expected):
    assert [
        site.word for site in syntax.identifiers(Catalog().document(path, source), 0, len(source))
    ] == expected.split()


def test_a_span_takes_in_the_names_that_it_cuts():
    assert [
        site.word for site in syntax.identifiers(Catalog().document("a.py", "one(two, three)"), 1, 5)
    ] == [
        "one",
        "two",
    ]


@pytest.mark.parametrize(
    ("path", "source", "expected"),
    [
        (
            "a.py",
            "import a.b as c\nfrom .. import (x as y, z)\n"
            "if TYPE_CHECKING:\n  from t import *\ndef f():\n  import late",
            ["a.b", ".. x:y z:z", "t *:* deferred", "late deferred"],
        ),
        ("a.py", 'import a\nS = """\nimport no\nclass A: ...\n"""\n' + "x = 1\n" * 20, ["a"]),
        ("a.py", "def f(): ...\n" * 20 + "if a: from b \\\n import c\n" + "def f(): ...\n" * 40, ["b c:c"]),
        (
            "a.ts",
            "import D, {a as b} from './a'; import type {T} from 't'; export * from './c'; import('./d');"
            "const {e} = require('e'); 'from \"no\"'; // import 'no'",
            ["./a default:D a:b", "t T:T deferred", "./c *:*", "./d deferred", "e e:e"],
        ),
        ("a.js", "({1: function (require, module) { require('./bundled') }})", []),
        ("a.go", 'package a\nimport (\n f "fmt"\n "net/http"\n)', ["fmt *:f", "net/http"]),
        (
            "a.rs",
            "use crate::a::{self, b as c, d::*}; mod m; // use no;\nextern crate e;",
            ["crate::a self:a b:c", "crate::a::d *:*", "m declares", "e self:e"],
        ),
        (
            "a.c",
            '#include <a/b.h>\n#if A\n # include "c.h"\n#endif\n/*\n#include "no.h"\n*/',
            ["a/b.h system", "c.h"],
        ),
        ("A.java", "import a.b.C; import static a.D.*;", ["a.b C:C", "a.D *:*"]),
        ("a.cs", "using A.B; using C = D;", ["A.B *:*", "D *:C"]),
        ("a.swift", "import Foundation", ["Foundation *:*"]),
        ("a.sh", '. "lib.sh"', ["lib.sh"]),
        ("a.lua", 'local a = require "a.b" -- require "no"', ["a.b"]),
    ],
)
def test_imports(path, source, expected):
    def shown(found):
        flags = [flag for flag in ("system", "deferred", "declares") if getattr(found, flag)]
        return " ".join((found.module, *map(":".join, found.names), *flags))

    assert list(map(shown, syntax.imports(Catalog().document(path, source)))) == expected


def test_no_parser_is_loaded_until_one_is_needed():
    code = "import sys; from truename import syntax, languages; syntax.is_keyword(languages.Catalog().kind_of('a.py'), 'if'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "truename.syntax" in loaded and "tree_sitter" not in loaded


def test_every_base_and_aliased_word_is_known_without_a_parse():
    text = (
        "from m import (A as B, Plain)\nC = m.D\nE, F = (G), H\nJ = load().K\n"
        "class L(  # odd):\n    M, make(N),\n    O[int]): pass\nclass P[T](Q): ...\nPlain(Unrelated.x)\n"
    )
    bases, aliased = syntax.extended_words(Catalog().document("a.py", text))
    assert bases >= set("MNOQ") and aliased >= set("ADGHK")
    assert not (bases | aliased) & {"Plain", "Unrelated"} and not aliased & set("MNOQ")


def test_a_site_reads_the_same_from_a_piece_as_from_the_whole_file():
    awkward = (
        "try:\n    import it\n    def f(): return it\nexcept it:\n    it = 1\n__all__ = ['it']\n"
        "class A(it):\n    it: 'it' = it\n    @it.x\n    def g(self, it):\n        'é it'\n        it = it\n"
        "        # it\n    y = it\ndef h():\n    global it\n    it = 2\n"
    )
    texts = [awkward, *(case[1] for case in CASES if case[0].endswith(".py"))]
    texts.append(Path(syntax.__file__).with_name("occurrences.py").read_text(encoding="utf-8"))
    from_pieces = 0
    for text in texts:
        for word in sorted(set(re.findall(r"[a-z]\w+", text)))[:60]:
            ahead = Catalog().document("a.py", text)
            syntax.read_ahead(ahead)
            assert syntax.sites(ahead, word) == syntax.sites(Catalog().document("a.py", text), word)
            from_pieces += not is_parsed(ahead)
    assert from_pieces > 60


def test_skimming_gives_the_sites_that_a_parse_gives(monkeypatch):
    awkward = (
        '"""it"""\nfrom a import it, b\nfrom a import (\n    b,\n    it,\n)\nclass A(m.it, it): ...\n'
        'def it(a):\n    """it does.\n\n    >>> it(1)\n    """\n    not(a).it(); f(")").it(); "a".it()  # it(1)\n'
        '    x = f"{d[\'#\'].it(1)}"; a.it[0] = b.it.c; (a\n    .it()).it()\n    y = """\n# it\n    a.it()"""\n'
        "    match a:\n        case b.it(): ...\n    1 .it(); a.\\\n    it(); é.it()\n"
    )
    texts = [awkward, awkward.replace("\n", "\r\n"), *(case[1] for case in CASES if case[0].endswith(".py"))]
    texts.append(Path(syntax.__file__).with_name("prose.py").read_text(encoding="utf-8"))

    def every_site():
        documents = [Catalog().document("a.py", text) for text in texts]
        return [syntax.sites(d, word) for d in documents for word in sorted(set(re.findall(r"\w+", d.text)))]

    skimmed = every_site()
    calls = Catalog().document("a.py", "a.b(1).it(2)  # it\n")
    assert [site.receiver for site in syntax.sites(calls, "it")] == ["a.b(...)", ""]
    assert not is_parsed(calls)
    monkeypatch.setattr(Python, "lexicon", None)
    assert skimmed == every_site()

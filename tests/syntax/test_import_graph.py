"""Each case is a project, the files that each file imports, and the imports that should have resolved."""

import os
import time
from pathlib import Path

import pytest

from truename.analysis import imports
from truename.languages import Catalog
from truename.workspace.call import Call
from truename.workspace.config.settings import Settings
from truename.workspace.files.tracker import FileTracker

CASES = {
    "python": (
        {
            "apps/shop/pyproject.toml": "",
            "apps/shop/src/shop/__init__.py": "from .cart import Cart",
            "apps/shop/src/shop/cart.py": "import json, requests\nfrom . import tax, X\nimport shop.a",
            "apps/shop/src/shop/tax.py": "from acme.money import Money\nfrom .gone import x",
            "apps/shop/src/shop/json.py": "",
            "apps/shop/src/shop/requests.py": "import requests",
            "apps/shop/tests/test_cart.py": "import helpers\nfrom shop import Cart",
            "apps/shop/tests/helpers.py": "",
            "libs/money/pyproject.toml": "",
            "libs/money/acme/money.py": "",
            "libs/money/acme/money.pyi": "",
        },
        {
            "apps/shop/src/shop/__init__.py": "apps/shop/src/shop/cart.py",
            "apps/shop/src/shop/cart.py": "apps/shop/src/shop/__init__.py apps/shop/src/shop/tax.py",
            "apps/shop/src/shop/tax.py": "libs/money/acme/money.py libs/money/acme/money.pyi",
            "apps/shop/tests/test_cart.py": "apps/shop/src/shop/__init__.py apps/shop/tests/helpers.py",
        },
        ["shop.a", ".gone"],
    ),
    "kotlin": (
        {
            "a/Cart.kt": "package shop\nimport tax.rate as vat\nimport money.*\nclass Cart(val sum: Money) : Base()",
            "b/Base.kt": "package shop\nopen class Base\nval x = tax.Table.size + listOf(1).second()",
            "b/Lists.kt": "package shop\nfun <T> List<T>.second() = this[1]",
            "c/Rate.kt": "package tax\nfun rate() = 1",
            "c/Table.java": "package tax; class Table {} class Money {}",
            "d/Money.kt": "package money\nimport kotlin.math.abs\nclass Money",
        },
        {"a/Cart.kt": "b/Base.kt c/Rate.kt d/Money.kt", "b/Base.kt": "b/Lists.kt c/Table.java"},
        [],
    ),
    "csharp": (
        {
            "Web/Web.csproj": '<ProjectReference Include="..\\Core\\Core.csproj" /><Using Include="Shop.Marks" />',
            "Web/Usings.cs": "global using Shop.Text;",
            "Web/Page.cs": "using Shop.Core; namespace Shop.Web; [Cached] class Page { Cart c = a.Parse(); }",
            "Web/Other.cs": "namespace Shop.Web { class Other { Core.Cart F(Page p) => x.Cart; Tool t; } }",
            "Core/Core.csproj": '<!-- <ProjectReference Include="../Tools/Tools.csproj" /> -->',
            "Core/Cart.cs": "namespace Shop.Core; public partial class Cart {}",
            "Core/Parts/Cart.cs": "namespace Shop { namespace Core { partial class Cart {} } }",
            "Core/Cached.cs": "namespace Shop.Marks; class CachedAttribute {}",
            "Core/Text.cs": "namespace Shop.Text; static class E { public static Cart Parse(this string s) {} }",
            "Tools/Tools.csproj": "",
            "Tools/Tool.cs": "namespace Shop; class Tool {}",
        },
        {
            "Web/Page.cs": "Core/Cached.cs Core/Cart.cs Core/Parts/Cart.cs Core/Text.cs",
            "Web/Other.cs": "Core/Cart.cs Core/Parts/Cart.cs Web/Page.cs",
            "Core/Cart.cs": "Core/Parts/Cart.cs",
            "Core/Parts/Cart.cs": "Core/Cart.cs",
        },
        [],
    ),
    "php": (
        {
            "main.php": r"<?php use A\{Cart as C}; require __DIR__ . '/lib/f.php'; require './gone.php';",
            "lib/f.php": r"<?php function f() { return new \A\B\Tax; }",
            "src/Cart.php": r"<?php namespace A; class Cart extends Base { const X = B\Tax::X; }",
            "src/Base.php": r"<?php namespace A; use Psr\Cart; class Base { function g() { f($x->Cart); } }",
            "src/B/Tax.php": r"<?php namespace A\B; class Tax {}",
        },
        {
            "main.php": "lib/f.php src/Cart.php",
            "lib/f.php": "src/B/Tax.php",
            "src/Cart.php": "src/B/Tax.php src/Base.php",
            "src/Base.php": "lib/f.php",
        },
        ["./gone.php"],
    ),
    "hosts": (
        {
            "a.vue": '<script>import B from "./b.svelte"</script>',
            "b.svelte": '<script>import "./c.js"</script>',
            "c.ts": 'import "./d.astro"',
            "d.astro": '---\nimport A from "./a.vue"\n---',
            "e.ipynb": '{"cells": [{"cell_type": "code", "source": "x\\nimport f"}]}',
            "f.py": "",
        },
        {"a.vue": "b.svelte", "b.svelte": "c.ts", "c.ts": "d.astro", "d.astro": "a.vue", "e.ipynb": "f.py"},
        [],
    ),
    "typescript": (
        {
            "tsconfig.base.json": '{"compilerOptions": {"paths": {"@/*": ["./app/*"],'
            '"cfg": ["./app/settings"]}}} // a',
            "app/tsconfig.json": '{"extends": "../tsconfig.base"}',
            "app/main.ts": "import './a.js'; import '@/parts'; import 'cfg'; "
            "import '@acme/lib'; import 'react';",
            "app/a.ts": "import '@acme/lib/extra'; import './data.json'; import './gone'; import '@/gone';",
            "app/data.json": "{}",
            "app/settings.ts": "",
            "app/parts/index.tsx": "",
            "app/parts/deep/one.ts": "import '..'",
            "lib/package.json": '{"name": "@acme/lib", "exports": {".": {"types": "./dist/entry.d.ts"},'
            '"./extra": "./dist/esm/more.js"}, "imports": {"#own": "./src/more.ts"}}',
            "lib/src/entry.ts": "import '#own'",
            "lib/src/more.ts": "",
            "old/jsconfig.json": '{"compilerOptions": {"baseUrl": "src"}}',
            "old/package.json": "[broken",
            "old/src/a.js": "require('util/b')",
            "old/src/util/b.js": "",
        },
        {
            "app/main.ts": "app/a.ts app/parts/index.tsx app/settings.ts lib/src/entry.ts",
            "app/a.ts": "app/data.json lib/src/more.ts",
            "app/parts/deep/one.ts": "app/parts/index.tsx",
            "lib/src/entry.ts": "lib/src/more.ts",
            "old/src/a.js": "old/src/util/b.js",
        },
        ["./gone", "@/gone"],
    ),
    "go": (
        {
            "go.mod": "module example.test/shop\nrequire example.test/shop/apart v1.0.0",
            "main.go": 'package main\nimport ("fmt"; "example.test/shop/db"; "example.test/tax"\n'
            '"example.test/shop/gone"\n"example.test/shop/apart"\n)',
            "db/a.go": "package db",
            "db/b.go": "package db",
            "db/a_test.go": "package db",
            "rates/go.mod": "module example.test/tax",
            "rates/vat.go": "package tax",
        },
        {
            "main.go": "db/a.go db/b.go rates/vat.go",
            "db/a.go": "db/b.go",
            "db/b.go": "db/a.go",
            "db/a_test.go": "db/a.go db/b.go",
        },
        ["example.test/shop/gone"],
    ),
    "rust": (
        {
            "app/Cargo.toml": '[package]\nname = "app"',
            "app/src/main.rs": "use std::fmt; fn main() { shop_core::cart::make(); }",
            "core/Cargo.toml": '[package]\nname = "shop-core"\n[dependencies]\nserde = "1"',
            "core/src/lib.rs": "pub mod cart; mod gone; mod serde; mod tax;",
            "core/src/serde.rs": "",
            "core/src/tax/mod.rs": '#[path = "../odd.rs"]\nmod rates;',
            "core/src/cart.rs": "mod item; use crate::{tax::Rate, Top};\nmod tests { use super::*; }",
            "core/src/cart/item.rs": "use super::super::tax; use serde::Serialize;",
            "core/src/odd.rs": "",
        },
        {
            "app/src/main.rs": "core/src/cart.rs",
            "core/src/lib.rs": "core/src/cart.rs core/src/serde.rs core/src/tax/mod.rs",
            "core/src/cart.rs": "core/src/cart/item.rs core/src/lib.rs core/src/tax/mod.rs",
            "core/src/cart/item.rs": "core/src/tax/mod.rs",
            "core/src/tax/mod.rs": "core/src/odd.rs",
        },
        ["gone"],
    ),
    "c": (
        {
            "src/a.cc": '#include "util.h"\n#include <shop/cart.h>\n#include <time.h>\n#include "gone.h"\n'
            '#include "absl/x.h"\n',
            "src/util.h": '#include "../include/shop/cart.h"\n',
            "other/util.h": "",
            "other/time.h": "",
            "include/shop/cart.h": "",
        },
        {"src/a.cc": "include/shop/cart.h src/util.h", "src/util.h": "include/shop/cart.h"},
        ["gone.h"],
    ),
}


@pytest.fixture
def call_on(project):
    """Makes calls on the project as it is then. With `cold`, nothing is remembered from earlier ones."""
    made = []

    def make(cold=False, seconds=60, **options):
        settings, catalog = Settings(**options), Catalog({})
        if cold or not made:
            made.append(FileTracker(Path(project.root), settings, catalog))
        deadline = time.monotonic() + seconds
        return Call(
            root=project.root,
            settings=settings,
            catalog=catalog,
            snapshot=made[-1].refresh(),
            pool=None,
            env=os.environ,
            deadline=deadline,
            progress=None,
        )

    yield make
    for files in made:
        files.close()


@pytest.mark.parametrize("name", CASES)
async def test_resolution(project, call_on, name):
    files, expected, broken = CASES[name]
    project.write(files)
    graph = await imports.graph(call_on())
    assert {path: " ".join(sorted(found)) for path, found in graph.imports.items() if found} == expected
    assert [found.module for _, found in graph.unresolved] == broken


@pytest.mark.parametrize("name", CASES)
async def test_the_importers_of_a_file_are_the_same_cold_warm_and_once_it_is_gone(project, call_on, name):
    project.write(CASES[name][0])
    warm = call_on()
    graph = await imports.graph(warm)
    expected = {target: await imports.importers_of(warm, target) for target in graph.importers}
    for target, found in expected.items():
        if name != "go":
            assert {path for path, _ in found} == graph.importers[target]
        assert await imports.importers_of(call_on(cold=True), target) == found
        if not imports.covers(warm.kind(next(iter(graph.importers[target])))):
            continue
        (project.root / target).unlink()
        assert await imports.importers_of(call_on(), target) == found
        project.write({target: CASES[name][0][target]})


async def test_the_graph_follows_the_disk(project, call_on):
    project.write({"a.ts": "import 'b'", "b.ts": "import './c'", "d.ts": ""})
    assert (await imports.graph(call_on())).dependents(["c.ts"]) == {}
    project.write({"c.ts": ""})
    assert (await imports.graph(call_on())).dependents(["c.ts"]) == {"b.ts": 1}
    project.write({"tsconfig.json": '{"compilerOptions": {"baseUrl": "."}}'})
    graph = await imports.graph(call_on())
    assert graph.dependents(["c.ts"]) == {"b.ts": 1, "a.ts": 2}
    assert graph.dependents(["c.ts"], depth=1) == {"b.ts": 1}
    project.replace("tsconfig.json", '"."', '"x"')
    assert (await imports.graph(call_on())).dependents(["c.ts"]) == {"b.ts": 1}
    project.replace("b.ts", "./c", "./d")
    assert (await imports.graph(call_on())).importers["c.ts"] == set()


async def test_gaps_are_noted(project, call_on):
    project.write({"a.py": "", "b.py": "import a\n" + "# filler\n" * 500})
    small = call_on(max_file_bytes=1000)
    assert await imports.importers_of(small, "a.py") == []
    assert [note.code for note in small.notes] == ["skipped_file"]
    late = call_on(cold=True, seconds=-1)
    await imports.graph(late)
    assert [note.code for note in late.notes] == ["timeout"]
    assert (await imports.graph(call_on())).importers["a.py"] == {"b.py"}

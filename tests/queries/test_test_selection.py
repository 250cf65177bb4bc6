"""`impact` names the tests that a change can reach, by ids that their runners take."""

import os
import subprocess
import sys

import pytest

from support import need

SHOP = {
    "shop/__init__.py": "",
    "shop/prices.py": """
        def rate():
            return 2

        def price_of(n):
            return n * rate()

        def unrelated():
            return 0
    """,
    "shop/cart.py": """
        from shop.prices import price_of as cost

        class Base:
            def total(self):
                return self.subtotal()

        class Cart(Base):
            def subtotal(self):
                return cost(1)

        class Gift(Base):
            def subtotal(self):
                return 0
    """,
    "shop/web.py": """
        ROUTES = {}

        def route(path):
            return lambda handler: ROUTES.setdefault(path, handler)

        @route("/quote")
        def show():
            return "a quote"

        def get(path):
            return ROUTES[path]()
    """,
    "tests/conftest.py": """
        import pytest
        from shop.cart import Cart

        @pytest.fixture(name="total")
        def cart_total():
            return Cart().total()
    """,
    "tests/test_prices.py": """
        from shop import prices

        def helper():
            return prices.price_of(1)

        def test_through_a_helper():
            assert helper() == 2

        def test_rate():
            assert prices.rate() == 2

        def test_unrelated():
            assert prices.unrelated() == 0
    """,
    "tests/test_cart.py": """
        import unittest
        from shop.cart import Cart, Gift

        def test_fixture(total):
            assert total == 2

        class Shared:
            def test_total(self):
                assert self.cart.total() == self.expected

        class CartCase(Shared, unittest.TestCase):
            expected = 2
            def setUp(self):
                self.cart = Cart()

        class TestGift:
            def test_free(self):
                assert Gift().total() == 0
    """,
    "tests/test_web.py": """
        from shop.web import get

        def test_computed():
            assert get("/quo" + "te")

        def test_route():
            assert get("/quote")
    """,
}


def ids(project, *words):
    done = project.run("impact", *words, "--tests")
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_tests_are_named_at_any_depth_and_the_nearest_first(project):
    project.write(SHOP).commit().replace("shop/prices.py", "return 2", "return 3")
    named = ids(project)
    assert named == [
        "tests/test_prices.py::test_rate",
        "tests/test_prices.py::test_through_a_helper",
        "tests/test_cart.py::test_fixture",
        "tests/test_cart.py::CartCase",
    ]
    env = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST")}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    for selection, summary in ((named, "4 failed in"), ([], "4 failed, 4 passed in")):
        ran = subprocess.run(
            [*command, *selection], cwd=project.root, env=env, capture_output=True, text=True
        )
        assert summary in ran.stdout


def test_a_registered_handler_widens_the_list_and_says_so(project):
    answer = project.write(SHOP).commit().json("impact", "show")
    assert [(test["name"], test["via"]) for test in answer["tests"]] == [
        ("test_route", "possible"),
        ("test_computed", "imports"),
    ]
    assert any("widened by the last 1" in note["message"] for note in answer["notes"])


def test_a_test_that_the_diff_adds_is_named_and_old_errors_are_not(project):
    project.write(SHOP | {"shop/old.py": "x: int = ''\n"}).commit()
    project.write(
        {"shop/old.py": "x: int = ''\ndef f(): ...\n", "tests/test_new.py": "def test_new(): ...\n"}
    )
    answer = project.json("impact")
    assert [(test["id"], test["via"]) for test in answer["tests"]] == [
        ("tests/test_new.py::test_new", "changed")
    ]
    assert answer["diagnostics"] == []


@pytest.mark.parametrize(
    ("path", "number"),
    [
        ("shop/page.html", 8),
        ("NOTES.md", 0),
        ("docs/guide.md", 0),
        ("tests/golden/out.txt", 8),
        ("shop/terms.txt", 8),
        ("shop/posts/first.md", 8),
    ],
)
def test_a_file_that_a_program_may_read_names_every_test(project, path, number):
    reading = "# See NOTES.md.\nPATHS = 'terms.txt', 'posts', '/docs'\n"
    project.write(SHOP | {"shop/files.py": reading}).commit().write({path: "new"})
    assert len([line for line in ids(project) if line]) == number


def test_a_deleted_module_names_the_tests_that_load_its_importers(project):
    project.write(SHOP).commit().git("rm", "-q", "shop/web.py")
    assert sorted(ids(project)) == ["tests/test_web.py::test_computed", "tests/test_web.py::test_route"]


def test_a_test_that_starts_a_process_is_always_named(project):
    spawns = "import subprocess\ndef test_command():\n    subprocess.run(['shop'])\n"
    project.write(SHOP | {"tests/test_cli.py": spawns}).commit().replace(
        "shop/prices.py", "return 0", "return 1"
    )
    assert ids(project) == ["tests/test_prices.py::test_unrelated", "tests/test_cli.py::test_command"]


COMMANDS = {
    "app/__init__.py": "",
    "app/more.py": "def stop():\n    return 1\n",
    "app/commands.py": "from app.more import *\ndef start():\n    return 2\n",
    "app/apart.py": "def idle():\n    return 3\n",
    "app/shell.py": """
        from app import apart, commands

        def run(name):
            return getattr(commands, name)()

        class Shell:
            def send(self, name):
                return getattr(self, name)()

        class Admin(Shell):
            def wipe(self):
                return 4
    """,
    "tests/test_shell.py": """
        from app import apart, commands, shell

        def test_named():
            assert commands.start() + commands.stop() + apart.idle() + shell.Admin().wipe()

        def test_module(word):
            assert shell.run(word)

        def test_class(word):
            assert shell.Admin().send(word)
    """,
}


@pytest.mark.parametrize(
    ("path", "number", "further"),
    [("more", 1, ["module"]), ("commands", 2, ["module"]), ("apart", 3, []), ("shell", 4, ["class"])],
)
def test_a_computed_name_reaches_all_of_the_module_or_class_that_it_searches(project, path, number, further):
    project.write(COMMANDS).commit().replace(f"app/{path}.py", f"return {number}", "return 0")
    assert ids(project) == [f"tests/test_shell.py::test_{name}" for name in ("named", *further)]


def test_doctests_are_named_where_pytest_runs_them(project):
    project.write(
        {
            "rate.py": "def rate():\n    return 2\n",
            "price.py": '"""\n>>> from rate import rate\n>>> rate()\n2\n"""\n',
            "other.py": '"""\n>>> 1\n1\n"""\n',
            "guide.rst": ">>> import rate\n>>> rate.rate()\n2\n",
            "test_rate.py": "def test_nothing(): ...\n",
            "pytest.ini": "[pytest]\naddopts = -ra\n",
        }
    ).commit().replace("rate.py", "return 2", "return 3")
    assert not any(ids(project))
    project.replace("pytest.ini", "-ra", "--doctest-modules --doctest-glob=*.rst")
    project.git("commit", "-m", "Run the examples", "pytest.ini")
    assert ids(project) == ["price.py", "guide.rst"]


def test_typescript_files_are_reached_through_barrels_and_default_exports(project):
    project.write(
        {
            "src/rate.ts": "export const rate = () => 2\nexport function other() { return 0 }\n",
            "src/index.ts": "export { rate as factor, other } from './rate'\n",
            "src/page.ts": "import { rate } from './rate'\nexport default function page() { return rate() }\n",
            "test/a.test.ts": "import { factor } from '../src'\nit('a', () => factor())\n",
            "test/b.test.ts": "import render from '../src/page'\nit('b', () => render())\n",
            "test/c.test.ts": "import { it } from 'vitest'\nit('c', () => 1)\n",
            "test/helper.ts": "import { rate } from '../src/rate'\nexport const twice = () => rate()\n",
        }
    ).commit().replace("src/rate.ts", "=> 2", "=> 3")
    assert sorted(ids(project)) == ["test/a.test.ts", "test/b.test.ts"]


def test_a_dollar_sign_is_part_of_a_name(project):
    project.write(
        {
            "src/url.ts": "export class $URL { get host$() { return 1 } }\nexport const user$ = () => 2\n",
            "test/a.test.ts": "import { $URL } from '../src/url'\nit('a', () => new $URL().host$)\n",
            "test/b.test.ts": "import { user$ } from '../src/url'\nit('b', () => user$())\n",
        }
    ).commit().replace("src/url.ts", "return 1", "return 3")
    assert ids(project) == ["test/a.test.ts"]
    project.commit().replace("src/url.ts", "=> 2", "=> 4")
    assert ids(project) == ["test/b.test.ts"]


LOADERS = {
    "src/plugins/a.ts": "export const start = () => { return 1 }\n",
    "src/pages/b.ts": "export function show() { return 1 }\n",
    "src/aliased.ts": "export function name() { return 1 }\n",
    "src/plugins.ts": "export const all = () => import.meta.glob('./plugins/*.ts')\n",
    "src/pages.ts": "export const page = (n: string) => import(`./pages/${n}.ts`)\n",
    "test/plugins.test.ts": "import { all } from '../src/plugins'\nit('a', () => all())\n",
    "test/pages.test.ts": "import { page } from '../src/pages'\nit('b', () => page(word))\n",
    "test/alias.test.ts": "import { name } from '~/aliased'\nit('c', () => name())\n",
    "app/__init__.py": "",
    "app/backends/disk.py": "def save():\n    return 1\n",
    "app/store.py": "import importlib\ndef use(n):\n    return importlib.import_module(f'app.backends.{n}').save()\n",
    "test/test_disk.py": "from app.backends.disk import save\ndef test_disk():\n    save()\n",
    "test/test_store.py": "from app.store import use\ndef test_store(word):\n    use(word)\n",
}


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("src/plugins/a.ts", ["test/plugins.test.ts"]),
        ("src/pages/b.ts", ["test/pages.test.ts"]),
        ("src/aliased.ts", ["test/alias.test.ts"]),
        ("app/backends/disk.py", ["test/test_disk.py::test_disk", "test/test_store.py::test_store"]),
    ],
)
def test_a_module_is_reached_by_a_glob_a_computed_import_or_an_alias(project, path, named):
    project.write(LOADERS).commit().replace(path, "return 1", "return 2")
    assert ids(project) == named


def test_go_takes_its_ids(project):
    go = need("go")
    project.write(
        {
            "go.mod": "module m\n\ngo 1.22\n",
            "p/p.go": "package p\n\nfunc rate() int { return 2 }\n\ntype Cart struct{}\n\nfunc (Cart) Price() int { return rate() }\n",
            "p/p_test.go": 'package p\n\nimport "testing"\n\nfunc TestPrice(t *testing.T) {\n\tif (Cart{}).Price() != 2 {\n\t\tt.Fail()\n\t}\n}\n\nfunc TestOther(t *testing.T) {}\n',
        }
    ).commit().replace("p/p.go", "return 2", "return 3")
    named = ids(project)
    assert named == ["./p -run ^TestPrice$"]
    ran = subprocess.run([go, "test", *named[0].split()], cwd=project.root, capture_output=True, text=True)
    assert "--- FAIL: TestPrice" in ran.stdout


def test_cargo_takes_its_ids(project):
    cargo = need("cargo")
    project.write(
        {
            ".gitignore": "target\nCargo.lock\n",
            "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "pub mod price;\n",
            "src/price.rs": """
                /// ```
                /// assert_eq!(m::price::rate(), 2);
                /// ```
                pub fn rate() -> u8 { 2 }

                #[cfg(test)]
                mod tests {
                    use super::*;

                    #[test]
                    fn doubles() { assert_eq!(rate(), 2) }

                    #[test]
                    fn other() {}
                }
            """,
        }
    ).commit().replace("src/price.rs", "{ 2 }", "{ 3 }")
    named = ids(project)
    assert named == ["--doc src/price.rs", "price::tests::doubles"]
    for test in named:
        command = [cargo, "test", "--offline", *test.split()]
        ran = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
        assert "0 passed; 1 failed" in ran.stdout

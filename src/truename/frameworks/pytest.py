"""pytest's fixtures: a parameter of a test or of a fixture stands for the nearest fixture of its name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from truename import syntax
from truename.frameworks import decorators
from truename.frameworks.base import Declared, Framework, Mismatch, Project, Supply, Tie
from truename.syntax import CALLABLE_KINDS, Declaration, Site
from truename.syntax.dialect import words
from truename.text.document import Document
from truename.text.paths import folder_of, folders_above, join, name_of

_REQUESTED = re.compile(
    r"""\b(?:usefixtures|getfixturevalue|lazy_fixture)\((?:\s*["']\w+["']\s*,)*\s*["']\Z"""
)

_HOOK = re.compile(
    r"pytest_\w+|pytestmark|collect_ignore(?:_glob)?|(?:setup|teardown)_(?:module|function|class|method)"
    r"|(?:setUp|tearDown)Module|load_tests"
)
_TEST_MODULE = re.compile(r"test_\w*\.py|\w+_test\.py")
# A fixture of pytest's own, or of a plug-in.
_IN_A_PLUGIN = r"""fixture\b(?:(?!\bdef )[\s\S])*(?:def NAME\(|name=["']NAME["'])"""
# The words of code that makes fixtures, or fills parameters, under names that it need not spell.
_MAKERS = ("pytest_generate_tests", "pytest_factoryboy", "pytest_bdd", "pytest_cases")
# What applies to each test of its module.
_FOR_A_MODULE = re.compile(r"pytestmark|(?:setup|teardown)_(?:module|function)|(?:setUp|tearDown)Module")
# The fixtures of pytest that give only paths, text and their own helpers.
_OWN_FIXTURES = words("""
    tmp_path tmp_path_factory tmpdir tmpdir_factory monkeypatch capsys capsysbinary capfd capfdbinary""")
_MARK = re.compile(r"\bmark\.(\w+)")


class Pytest(Framework):
    def providers(self, project: Project, document: Document, parameter: Site) -> list[Declared]:
        function = syntax.enclosing(document, parameter.offset)
        if function is None or not _is_injected(document, function, parameter):
            return []
        return _visible(project, document, function, parameter.word)[:1]

    def gives_its_own(self, project: Project, document: Document, parameter: Site) -> bool:
        function = syntax.enclosing(document, parameter.offset) if parameter.word in _OWN_FIXTURES else None
        if function is None or not _is_injected(document, function, parameter):
            return False
        return not _may_be_provided(project, Declared(document, function), parameter)

    def supply(self, symbol: Declared) -> Supply:
        if not _is_fixture(symbol.declaration):
            return "unasked" if _FOR_A_MODULE.fullmatch(symbol.declaration.name) else ""
        if "autouse" in _decorators(*symbol):
            return "unasked"
        return "labelled" if _has_own_name(symbol) else "asked"

    def mismatch(self, project: Project, function: Declared) -> Mismatch | None:
        document, declared = function
        is_a_test = declared.name.startswith("test") and _TEST_MODULE.fullmatch(name_of(document.path))
        if (
            declared.local
            or not (is_a_test or _is_fixture(declared))
            or any(map(project.containing, _MAKERS))
        ):
            return None
        owners = [function, *([Declared(document, declared.parent)] if declared.parent else ())]
        marks = [one for owner in owners for one in decorators.of(owner)]
        tables = [one for one in marks if one.name == "parametrize" and one.strings]
        given = [
            Site(name[0], one.strings[0].offset + name.start(), "string")
            for one in tables
            for name in re.finditer(r"\w+", one.strings[0].word)
        ]
        plain = {"fixture", "yield_fixture", *_MARK.findall("".join(_decorators(*one) for one in owners))} - {
            "parametrize"
        }
        untaken, empty = decorators.unmatched(function, given)
        sites = [site for site in (*untaken, *empty) if not _may_be_provided(project, function, site)]
        wrappers = frozenset(one.name for one in marks if one not in tables) - plain
        return Mismatch(sites, wrappers, "_pytest", _IN_A_PLUGIN)

    def hidden_caller(self, project: Project, symbol: Declared) -> str | None:
        name = symbol.declaration.name
        if _HOOK.fullmatch(name) and "test" in symbol.document.path and not _is_fixture(symbol.declaration):
            return f"A test runner looks up {name} by that name."
        if not _is_fixture(symbol.declaration):
            return None
        if _has_own_name(symbol) or "autouse" in _decorators(*symbol) or self.ties(project, symbol, ()):
            return ""
        return "It is a fixture that no test asks for, so it may replace one that a plugin asks for by name."

    def ties(
        self, project: Project, symbol: Declared, possible: Sequence[tuple[Document, Site]]
    ) -> list[Tie]:
        if not _is_fixture(symbol.declaration) or _has_own_name(symbol):
            return []
        documents = map(project.document, project.containing(symbol.declaration.name))
        return [tie for document in documents for tie in self._ties_in(project, document, symbol)]

    def _ties_in(self, project: Project, document: Document, symbol: Declared) -> Iterator[Tie]:
        name = symbol.declaration.name
        sites = syntax.sites(document, name) if document.kind.family == "python" else []
        for site in sites:
            function = syntax.enclosing(document, site.offset)
            asked = site.role == "string" and _REQUESTED.search(
                document.text[max(0, site.offset - 300) : site.offset]
            )
            if not (
                asked or (function and site.role == "binding" and _is_injected(document, function, site))
            ):
                continue
            visible = _visible(project, document, function, name)
            if not visible:
                # It may come through a plugin, a base class or a chain of imports.
                yield Tie(document, site, ours=None)
                continue
            ours = (
                visible[0].document.path == symbol.document.path
                and visible[0].declaration.offset == symbol.declaration.offset
            )
            yield Tie(document, site, ours)
            if function and ours and not asked:
                yield from (Tie(document, use, ours=True) for use in _uses_in(document, function, sites))


def _may_be_provided(project: Project, function: Declared, site: Site) -> bool:
    """Return whether the project gives a name a meaning for a test or a fixture, other than by its marks."""
    own, name = function.document, site.word
    table = _table_giving(name)
    imported = {local for one in syntax.imports(own) for _, local in one.names}
    if name in ("request", *imported) or ("pytestmark" in own.text and table.search(own.text)):
        return True
    if _visible(project, own, function.declaration, name):
        return True
    paths = {*project.containing(name)} & {*project.containing("fixture"), *project.containing("parametrize")}
    for document in map(project.document, sorted(paths)):
        is_private = document.path != own.path and _TEST_MODULE.fullmatch(name_of(document.path))
        # Any decorator may be one that makes a fixture.
        marked = (
            one
            for one in syntax.declarations(document)
            if _is_fixture(one) or (one.decorators and one.name == name)
        )
        fixtures = (Declared(document, one) for one in marked)
        reachable = (one for one in fixtures if one.declaration.scope or "*" in imported or not is_private)
        if (
            any(_answers_to(fixture, site) for fixture in reachable)
            or (site.role == "binding" and _is_in_a_table(function, document, table))
            # A function of the project may make fixtures.
            or re.search(rf"(?m)^{name} ?=.*\(", document.text)
        ):
            return True
    return False


def _table_giving(name: str) -> re.Pattern[str]:
    """Return a pattern for a call of `parametrize` that gives values to a name."""
    return re.compile(rf"""parametrize\(\s*[(\[]?[\w\s,"']*\b{re.escape(name)}\b""")


def _answers_to(fixture: Declared, site: Site) -> bool:
    """Return whether a fixture has a name, or asks for one that a table gives."""
    asked = (one.name for one, _ in decorators.parameters(fixture)) if site.role == "string" else ()
    return site.word == _name_of(fixture) or site.word in asked


def _is_in_a_table(function: Declared, document: Document, table: re.Pattern[str]) -> bool:
    """Return whether a file has a table that reaches a fixture, or a test that other classes inherit."""
    if _is_fixture(function.declaration):
        return bool(table.search(document.text))
    heirs = (one for one in syntax.declarations(document) if one.bases and function.declaration.parent)
    return any(table.search(_decorators(document, one)) for one in heirs)


def _name_of(fixture: Declared) -> str:
    """Return the name by which a fixture is asked for."""
    given = re.search(r"""\bname\s*=\s*["'](\w+)""", _decorators(*fixture))
    return given[1] if given else fixture.declaration.name


def _uses_in(document: Document, function: Declaration, sites: list[Site]) -> Iterator[Site]:
    """Yield the uses of a parameter in its function's body, but not in an inner function that has its own."""
    body = [
        site for site in sites if function.signature[1] <= site.offset < function.end and not site.receiver
    ]
    inner = (syntax.enclosing(document, site.offset) for site in body if site.role == "binding")
    hiding = [one for one in inner if one and one is not function]
    for site in body:
        if site.role in ("use", "call", "binding") and not any(
            one.start <= site.offset < one.end for one in hiding
        ):
            yield site


def _visible(project: Project, document: Document, asker: Declaration | None, name: str) -> list[Declared]:
    """Return the fixtures of a name that a function can be given, the nearest first."""
    configs = (join(folder, "conftest.py") for folder in folders_above(document.path))
    documents = [
        document,
        *(project.document(p) for p in configs if p in project.files and p != document.path),
    ]
    scope = asker.scope if asker else ()
    found = []
    for each in documents:
        fixtures = (one for one in syntax.declarations(each) if one.name == name and _is_fixture(one))
        # A fixture that asks for its own name is given the one that it overrides.
        near = (
            one
            for one in fixtures
            if one is not asker and one.scope == (scope if each is document else ())[: len(one.scope)]
        )
        found += [Declared(each, one) for one in sorted(near, key=lambda one: -len(one.scope))]
        found += _imported(project, each, name)
    inherits = asker and asker.parent and any(base.name != "object" for base in asker.parent.bases)
    if inherits and not (found and found[0].declaration.scope):
        # A base class may have a fixture of that name too, which would be nearer.
        everywhere = (
            one for p in project.containing(name) for one in syntax.declarations(project.document(p))
        )
        if any(one.name == name and one.scope and _is_fixture(one) for one in everywhere):
            return []
    return [one for one in found if not _has_own_name(one)]


def _imported(project: Project, document: Document, name: str) -> list[Declared]:
    """Return the fixture of a name that a test's module or a `conftest.py` takes from another module."""
    imports = (one for one in syntax.imports(document) if {(name, name), ("*", "*")} & {*one.names})
    modules = [_module_path(document.path, one.module) for one in imports if not one.deferred]
    paths = [
        path
        for path in (project.containing(name) if modules else ())
        if any(f"/{path}".removesuffix(".py").removesuffix("/__init__").endswith(each) for each in modules)
    ]
    found = [
        Declared(each, one)
        for each in map(project.document, paths)
        for one in syntax.outline(each)
        if one.name == name and _is_fixture(one)
    ]
    return found if len(found) == 1 else []


def _module_path(importer: str, module: str) -> str:
    """Return how the path of an imported module ends, with a leading slash and no extension."""
    name = module.lstrip(".")
    dots = len(module) - len(name)
    package = join(folder_of(importer), *[".."] * (dots - 1)) if dots else ""
    return f"/{join(package, name.replace('.', '/'))}"


def _is_injected(document: Document, function: Declaration, parameter: Site) -> bool:
    if (
        function.kind not in CALLABLE_KINDS
        or not function.signature[0] <= parameter.offset < function.signature[1]
    ):
        return False
    if not (_is_fixture(function) or (function.name.startswith("test") and not function.local)):
        return False
    marks = _decorators(document, function) + (
        _decorators(document, function.parent) if function.parent else ""
    )
    given = _table_giving(parameter.word).search(marks)
    has_default = re.match(
        r"\s*(?::[^,=()]*)?=", document.text[parameter.offset + len(parameter.word) : function.signature[1]]
    )
    return not (given or has_default)


def _is_fixture(declaration: Declaration) -> bool:
    return any(name.rpartition(".")[2] in ("fixture", "yield_fixture") for name in declaration.decorators)


def _has_own_name(fixture: Declared) -> bool:
    return bool(re.search(r"\bname\s*=", _decorators(*fixture)))


def _decorators(document: Document, declaration: Declaration) -> str:
    return document.text[declaration.start : declaration.signature[0]]

"""The architecture's invariants, most of which are absences."""

import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import truename
from truename.languages import Catalog

SOURCE = Path(truename.__file__).parent
# From the top down. A module may import its own layer and those below.
LAYERS = [
    {"__init__", "__main__"},
    {"frontends"},
    {"delegate"},
    {"api"},
    {"link", "tools"},
    {"refactor"},
    {"queries"},
    {"analysis"},
    {"workspace"},
    {"frameworks"},
    {"languages"},
    {"syntax"},
    {"lsp"},
    {"rpc", "process", "git", "logs"},
    {"system", "text", "redact"},
    {"errors"},
    {"model", "version"},
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}
UNKNOWN_TO = {
    "frontends": {"lsp", "rpc"},
    "delegate": {"refactor", "queries", "analysis", "lsp", "rpc"},
    "syntax": {"languages", "lsp", "rpc", "process", "git"},
    "text": {"system"},
}


def modules():
    for file in sorted(SOURCE.rglob("*.py")):
        yield file.relative_to(SOURCE), ast.parse(file.read_text("utf-8"))


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down():
    wrong = []
    for path, tree in modules():
        layer = path.parts[0].removesuffix(".py")
        for name in imported(tree):
            package, _, rest = name.partition(".")
            other = rest.partition(".")[0]
            if package == "truename" and other in RANK:
                if RANK[other] < RANK[layer] or other in UNKNOWN_TO.get(layer, ()):
                    wrong.append(f"{path} imports {name}")
            elif package in ("mcp", "mcp_types") and layer != "frontends":
                wrong.append(f"{path} imports {name}")
    assert wrong == []


def module_name(path):
    return ".".join(("truename", *path.with_suffix("").parts)).removesuffix(".__init__")


def test_there_is_no_import_cycle():
    """Imports inside functions and under `TYPE_CHECKING` count too."""
    trees = {module_name(path): tree for path, tree in modules()}
    imports = {
        name: {other if other in trees else other.rpartition(".")[0] for other in imported(tree)}
        & trees.keys() - {name}
        for name, tree in trees.items()
    }
    assert "truename.workspace.context" in imports["truename.workspace.call"]
    TopologicalSorter(imports).prepare()


def strings_in_code(tree):
    """Yield every string but the docstrings."""
    docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in docstrings:
            yield node.value


def test_the_shared_machinery_names_no_language_and_no_extension():
    catalog = Catalog()
    languages = [catalog[language_id] for language_id in catalog.ids()]
    names = {name for one in languages for name in (one.id, one.family, *one.aliases) if name}
    extensions = {re.escape(extension) for one in languages for extension in one.extensions}
    # Also inside a pattern or a file's name, as in `\.py$` and `_test.go`.
    has_extension = re.compile(rf"(?:{'|'.join(extensions)})(?![\w.(])")
    wrong = [
        f"{path}: {text[:60]!r}"
        for path, tree in modules()
        if path.parts[0] in ("analysis", "queries", "refactor", "syntax", "workspace")
        for text in strings_in_code(tree)
        if text in names or (" " not in text and has_extension.search(text) and path.name != "root.py")
    ]
    folders = {
        f"truename.languages.{folder.name}" for folder in (SOURCE / "languages").iterdir() if folder.is_dir()
    }
    wrong += [
        f"{path} imports {name}"
        for path, tree in modules()
        if path.parts[0] not in ("languages", "frameworks")
        for name in imported(tree)
        if ".".join(name.split(".")[:3]) in folders - {"truename.languages.semantics"}
    ]
    assert wrong == []


def test_lsp_methods_are_named_only_where_servers_are_spoken_to():
    method = re.compile(r"(?:textDocument|workspace|window|codeAction|typeHierarchy|callHierarchy)/")
    naming = {path.as_posix() for path, tree in modules() if any(map(method.match, strings_in_code(tree)))}
    assert "workspace/servers/session.py" in naming
    assert [
        path for path in naming if not path.startswith(("lsp/", "workspace/servers/", "languages/"))
    ] == []


def test_notes_are_added_through_gap_and_remark_alone():
    change = re.compile(r"\b(?:call|context)\.(?:note\(|notes(?:\[|\.\w+\(| \+?= ))")
    assert [path for path, _ in modules() if change.search((SOURCE / path).read_text("utf-8"))] == []


def test_no_copy_of_a_call_has_notes_of_its_own():
    """Its gaps would be lost. `aside` is the one place, and hands them all back."""
    copying = [
        path.as_posix()
        for path, tree in modules()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and any(keyword.arg == "notes" for keyword in node.keywords)
        if re.match(r"replace\((?!answer|preview|scope)|\w*(?:Call|Context)\(", ast.unparse(node))
    ]
    assert copying == ["workspace/context.py"]


def test_no_folder_has_more_than_about_twenty_modules():
    sizes = Counter(path.parent for path, _ in modules() if path.name != "__init__.py")
    assert {folder: size for folder, size in sizes.items() if size > 22} == {}


def test_platform_code_stays_in_one_place():
    pattern = re.compile(r"sys\.platform|os\.name\b|platform\.system")
    files = [path for path, _ in modules() if pattern.search((SOURCE / path).read_text("utf-8"))]
    assert files
    assert [path for path in files if path.parts[0] != "system"] == []


def test_no_server_is_named_outside_the_language_data():
    servers = {"ty", "pyright", "basedpyright", "gopls", "clangd", "ccls", "jdtls", "rust-analyzer", "vtsls"}
    naming = [
        path
        for path, tree in modules()
        if any(isinstance(node, ast.Constant) and node.value in servers for node in ast.walk(tree))
    ]
    assert [path for path in naming if path.parts[0] != "languages"] == []


def test_every_public_name_exists():
    assert all(getattr(truename, name) for name in truename.__all__)
    assert not hasattr(truename, "Engine")


def loaded_by(statement):
    code = f"import sys; before = set(sys.modules); {statement}; print(*set(sys.modules) - before)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_a_warm_command_imports_nothing_heavy():
    loaded = loaded_by("import truename.frontends.entry")
    assert "truename.link.frames" in loaded
    assert not loaded & {"asyncio", "argparse", "json", "re", "typing", "socket", "pathlib", "dataclasses"}


def test_a_client_of_the_daemon_loads_neither_servers_nor_grammars():
    loaded = loaded_by("import truename.frontends.cli.main")
    assert not loaded & {"truename.lsp", "truename.syntax", "truename.workspace.servers.pool"}


def test_the_daemon_and_the_library_import_neither_the_sdk_nor_delegation():
    loaded = loaded_by("import truename.frontends.daemon")
    assert "truename.api" in loaded
    assert not loaded & {"mcp", "pydantic", "truename.delegate", "tree_sitter"}

"""The layout of TypeScript projects: which compiler each one has, and the tools for its components."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from truename.languages import discovery
from truename.languages.catalog import known_servers
from truename.languages.javascript.manifests.packages import Packages, read_json
from truename.languages.javascript.manifests.workspace_sources import source_redirects
from truename.languages.projects import LanguageFiles, ServerScope, Supplement, by_project
from truename.model import Note
from truename.system import processes
from truename.text.document import Document
from truename.text.paths import ancestors, name_of, nearest

# From this version on TypeScript is a native program, which runs no plug-ins and has dropped many options.
_NATIVE = (7, 0)
# Beyond this many, a compiler that differs only in its minor version gets no server of its own.
_MOST_SERVERS = 3
# Programs that are installed together with a TypeScript that is not native.
_COME_WITH_TYPESCRIPT = (
    "tsserver",
    "vue-language-server",
    "svelteserver",
    "typescript-language-server",
    "vtsls",
)
# The extension of each kind of component, with the name of the server that reads it.
_ADD_ONS = {".vue": "vue-language-server", ".svelte": "svelteserver"}
# What TypeScript 7 no longer follows: a class made of prototypes, and `var name = require("./file").name`.
_OLD_STYLE = re.compile(r"""\.prototype(\.\w+)? = |= require\(["']\.[^)]*\)\.\w""")
_MOST_SAMPLED = 100
_COMPONENT_IMPORT = re.compile(r"""[Mm]odule '"?[^'"]*?([^'"/]+(\.vue|\.svelte))"?'""")


@dataclass(frozen=True)
class _Installed:
    """An installed npm package."""

    folder: Path
    version: tuple[int, ...]


def layout(tree: LanguageFiles) -> list[ServerScope]:
    """Return a server for the root, and one for each project whose TypeScript differs from its parent's."""
    shares = by_project(tree.sources, {"", *tree.projects})
    own = {folder: _local(tree, [folder], "typescript") for folder in {"", *tree.projects}}
    weights: Counter[tuple[int, ...]] = Counter()
    for folder, paths in shares.items():
        if compiler := own[folder]:
            weights[compiler.version] += len(paths)
    # In a workspace each package may have the compiler, and the root none.
    usual = weights.most_common(1)[0][0] if weights else None
    compilers = {"": own[""] or next((one for one in own.values() if one and one.version == usual), None)}
    for folder in sorted(shares):
        compiler, outer = own[folder], compilers[nearest(folder, compilers)]
        exact = 2 if len(compilers) < _MOST_SERVERS else 1
        if folder and compiler and outer and compiler.version[:exact] != outer.version[:exact]:
            compilers[folder] = compiler
    packages, served = Packages(tree), by_project(tree.sources, compilers)
    return [_scope(packages, folder, compilers[folder], served.get(folder, [])) for folder in compilers]


def _scope(packages: Packages, folder: str, own: _Installed | None, sources: list[str]) -> ServerScope:
    tree = packages.tree
    homes = {nearest(path, packages.manifests) for path in sources if path.endswith(tuple(_ADD_ONS))}
    tools = _component_tools(tree, sorted(homes), sources)
    declared = None if own else packages.declared_compiler(folder)
    dropped = "" if own else packages.dropped_option(folder)
    old_style = not own and _is_old_style(tree, sources)
    older = bool(dropped) or old_style or (declared is not None and declared < _NATIVE[0])
    compiler = own
    if (not own and older) or (any(tools.values()) and not (own and own.version < _NATIVE)):
        compiler = next(_global_compilers(tree), own)
    scripted = compiler is not None and compiler.version < _NATIVE
    notes = []
    if dropped and not scripted:
        message = (
            f"{dropped}, which TypeScript 7 has dropped, and no older TypeScript is installed: errors may be "
            f"false or missing. Run `{packages.install_command(folder, 'typescript@5', declared)}`."
        )
        notes.append(Note("no_build_config", message))
    elif old_style and not scripted:
        message = "TypeScript 7 does not follow prototypes or `require().name`; older releases do. Run"
        notes.append(Note("info", f"{message} `npm install -g typescript@6`, and then `truename restart`."))
    found = {".vue": tools.get("vue_plugin"), ".svelte": tools.get("svelte_server")}
    add_ons = {
        extension: "" if found[extension] and scripted else _missing(extension) for extension in _ADD_ONS
    }
    programs = {}
    if compiler:
        name = "tsserver" if scripted else "tsc"
        if program := _program(compiler, name):
            programs[name] = program
    values = {"vue_plugin": None, "svelte_server": None, "svelte_plugin": None} | tools
    unread = {name_of(path) for path in sources if add_ons.get(os.path.splitext(path)[1])}
    if not tools.get("svelte_plugin"):
        unread |= {name_of(path) for path in sources if path.endswith(".svelte")}
    redirects = source_redirects(packages)
    return ServerScope(
        folder,
        values=values,
        notes=tuple(notes),
        programs=programs,
        add_ons=add_ons,
        supplement=partial(_TypeScript, redirects, unread),
        stamp=redirects,
    )


def _is_old_style(tree: LanguageFiles, sources: list[str]) -> bool:
    """Return whether a project that is mostly JavaScript has classes or imports in the style of ES5."""
    scripts = [path for path in sources if path.endswith((".js", ".cjs")) and ".min." not in path]
    sample = (
        sorted(scripts, key=lambda path: path.count("/"))[:_MOST_SAMPLED]
        if len(scripts) * 2 > len(sources)
        else []
    )
    return any(_OLD_STYLE.search(tree.read(path)) for path in sample)


def _missing(extension: str) -> str:
    command = known_servers()[_ADD_ONS[extension]].install[0]
    return f"No {extension[1:].title()} server was found. Run `{command}`, and then `truename restart`."


def _program(compiler: _Installed, name: str) -> str:
    """Return the path of one of a compiler's programs that can be run on this platform, or ""."""
    script = compiler.folder / "bin" / name
    if name == "tsserver":
        return str(script)
    return processes.executable(compiler.folder.parent / ".bin", name) or ""


def _component_tools(tree: LanguageFiles, homes: list[str], sources: list[str]) -> dict[str, str | None]:
    """Return the folders of the packages that read components: the project's own, or else global ones."""

    def find(package: str, program: str) -> str | None:
        found = _local(tree, homes, package) or next(_beside(tree, [program], package), None)
        return found.folder.as_posix() if found else None

    tools: dict[str, str | None] = {}
    if any(path.endswith(".vue") for path in sources):
        checker = _local(tree, homes, "vue-tsc")
        usable = checker and checker.version >= (2, 1) and not _local(tree, homes, "@vue/typescript-plugin")
        plugin = checker.folder.as_posix() if checker and usable else None
        tools["vue_plugin"] = plugin or find("@vue/typescript-plugin", "vue-language-server")
    if any(path.endswith(".svelte") for path in sources):
        tools["svelte_server"] = find("svelte-language-server", "svelteserver")
        tools["svelte_plugin"] = find("typescript-svelte-plugin", "svelteserver")
    return tools


def _local(tree: LanguageFiles, folders: Iterable[str], package: str) -> _Installed | None:
    """Return the package as the first of these folders that has it would import it."""
    places = (tree.root / above for folder in folders for above in ancestors(folder))
    return _first(tree, places, package)


def _beside(tree: LanguageFiles, programs: Iterable[str], package: str) -> Iterator[_Installed]:
    """Yield the package wherever one of these programs on PATH would import it from."""
    for folder in (*discovery.path_folders(tree.env), *processes.usual_folders(tree.env)):
        for program in filter(None, (processes.executable(folder, name) for name in programs)):
            real = Path(os.path.realpath(program))
            # A global install has the package inside the program's own, or next to it.
            inner = real.parent / "node_modules/@vue/language-server"
            if found := _first(tree, (*real.parents, inner), package):
                yield found


def _global_compilers(tree: LanguageFiles) -> Iterator[_Installed]:
    return (one for one in _beside(tree, _COME_WITH_TYPESCRIPT, "typescript") if one.version < _NATIVE)


def _first(tree: LanguageFiles, places: Iterable[Path], package: str) -> _Installed | None:
    for place in places:
        manifest = place / "node_modules" / package / "package.json"
        version = re.match(r"(\d+)\.(\d+)", str(read_json(manifest).get("version")))
        if version and discovery.may_run(tree.root, str(manifest)):
            return _Installed(manifest.parent, tuple(map(int, version.groups())))
    return None


class _TypeScript(Supplement):
    def __init__(self, redirects: Mapping[str, str], unread: set[str]) -> None:
        """`unread` has the names of the components that TypeScript has no plug-in for."""
        self._redirects = redirects
        self._unread = unread

    def texts(self, changed: Mapping[str, str | None]) -> Mapping[str, str]:
        return self._redirects

    def revised(self, diagnostic: dict[str, Any], document: Document) -> dict[str, Any]:
        """Return a diagnostic, as a warning if it only says that TypeScript cannot read a component."""
        imported = _COMPONENT_IMPORT.search(str(diagnostic.get("message")))
        unread = imported and (imported[1] in self._unread or (imported[1].startswith("*") and self._unread))
        return diagnostic | {"severity": max(2, diagnostic.get("severity", 1))} if unread else diagnostic

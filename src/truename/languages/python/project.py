"""Python's layout: which interpreter each project has, and which projects can share a server."""

from __future__ import annotations

import os
import posixpath
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from truename.languages.discovery import may_run, path_folders
from truename.languages.projects import LanguageFiles, ServerScope, by_project
from truename.languages.python.dependencies import site_folders
from truename.languages.python.django import supplement as django
from truename.lsp.capabilities import dig
from truename.model import Note
from truename.system import processes
from truename.text import globs
from truename.text.paths import ancestors, nearest

_USUAL_NAMES = (".venv", "venv", "env", ".env")
# Top-level modules that every project has and none imports.
_SCRIPTS = {"setup", "conftest", "noxfile"}
_OWN_SETTINGS = re.compile(r"^\[tool\.(?:ty|pyright|basedpyright)\b", re.MULTILINE)
_TY_EXCLUDES = ("**/{.direnv,.eggs,.nox,.tox,.venv,_build,buck-out,dist,node_modules,venv}",)


def layout(tree: LanguageFiles) -> list[ServerScope]:
    """Return as few servers as will do, as one server sees all references at once.

    A project gets its own if it has its own environment or checker settings, or top-level names that clash.
    Without an environment of its own, a project can import the repository's other packages.
    """
    environments = _environments(tree)
    sources = set(tree.sources)
    projects = {folder for folder in tree.projects if posixpath.join(folder, "__init__.py") not in sources}
    projects |= {"", *environments}
    shares = by_project(tree.sources, projects)
    tops = {folder: _top(folder, shares.get(folder, [])) for folder in projects}
    names = {folder: _names(tops[folder], shares.get(folder, [])) for folder in projects}
    uses = Counter(name for found in names.values() for name in found)
    libraries = [
        folder for folder in sorted(shares) if _is_library(folder, tops[folder], names[folder], sources)
    ]
    apart = {
        folder
        for folder in shares
        if folder not in libraries
        or any(uses[name] > 1 for name in names[folder])
        or _configured(tree, folder)
    }
    apart |= {"", *environments}
    served = by_project(tree.sources, apart)
    scopes = []
    for folder in sorted(apart):
        owner = next((above for above in ancestors(folder) if above in environments), None)
        interpreter = _ambient(tree) if owner is None else environments[owner]
        visible = [other for other in libraries if other != folder]
        if folder and folder in environments:
            visible = [other for other in visible if nearest(other + "/", environments) == folder]
        # Its own modules come first, so that another project's `tests` cannot hide its own.
        paths = dict.fromkeys([tops[folder], folder, *(tops[other] for other in visible)])
        settings = _ty_settings(tree, folder)
        named = dig(settings, "environment.python")
        values = {
            "interpreter": interpreter,
            "environment": None if named else interpreter,
            "search_paths": [str(tree.root / path) for path in paths] if visible else None,
        }
        importable = {name for other in (folder, *visible) for name in names[other]}
        notes = () if named else _hidden_by_stubs(interpreter, importable)
        scope = ServerScope(folder, values=values, notes=notes, excludes=partial(_excluded, folder, settings))
        if django.is_used(tree, own := served.get(folder, [])):
            supplement = partial(django.Django, tree, own, list(paths), interpreter)
            scope = replace(scope, supplement=supplement, stamp="django")
        scopes.append(scope)
    return scopes


def _hidden_by_stubs(interpreter: str, names: set[str]) -> tuple[Note, ...]:
    """Return a gap for each module of the project for which stubs are installed, as checkers prefer those."""
    sites = dict.fromkeys(site.resolve() for site in site_folders(interpreter))
    installed = (stubs for site in sites for stubs in site.glob("*-stubs"))
    return tuple(
        Note(
            "not_covered",
            f"Imports of the project's own `{name}` lead to the stubs in {stubs}, so uses and errors may be "
            "missing. Uninstall those stubs, or give the project a virtual environment without them.",
        )
        for stubs in installed
        if (name := stubs.name.removesuffix("-stubs")) in names
    )


def _ty_settings(tree: LanguageFiles, folder: str) -> Mapping[str, Any]:
    own = tree.toml(posixpath.join(folder, "ty.toml"))
    return own or dig(tree.toml(posixpath.join(folder, "pyproject.toml")), "tool.ty") or {}


def _excluded(folder: str, settings: Mapping[str, Any], path: str) -> bool:
    """Return whether ty's settings leave a file out. Of the excludes, the last that matches wins."""
    inside = path.removeprefix(folder + "/") if folder else path

    def fits(pattern: str) -> bool:
        top = posixpath.normpath(pattern.strip("/"))
        return top == "." or globs.matches(top + "/**", inside)

    include, exclude = dig(settings, "src.include"), dig(settings, "src.exclude")
    if isinstance(include, list) and not any(fits(str(pattern)) for pattern in include):
        return True
    patterns = (*_TY_EXCLUDES, *map(str, exclude if isinstance(exclude, list) else ()))
    matching = [pattern for pattern in patterns if fits(pattern.removeprefix("!"))]
    return bool(matching) and not matching[-1].startswith("!")


def _top(folder: str, paths: list[str]) -> str:
    """Return the folder from which a project's modules are imported."""
    src = posixpath.join(folder, "src")
    is_layout = f"{src}/__init__.py" not in paths and any(path.startswith(src + "/") for path in paths)
    return src if is_layout else folder


def _names(top: str, paths: list[str]) -> set[str]:
    prefix = top + "/" if top else ""
    inside = (path.removeprefix(prefix) for path in paths if path.startswith(prefix))
    return {path.partition("/")[0].partition(".")[0] for path in inside} - _SCRIPTS


def _is_library(folder: str, top: str, names: set[str], sources: set[str]) -> bool:
    packages = (
        name for name in names - {"test", "tests"} if posixpath.join(top, name, "__init__.py") in sources
    )
    return (top != folder or any(packages)) and not names & (sys.stdlib_module_names - {"test"})


def _configured(tree: LanguageFiles, folder: str) -> bool:
    if any(posixpath.join(folder, name) in tree.markers for name in ("ty.toml", "pyrightconfig.json")):
        return True
    return bool(_OWN_SETTINGS.search(tree.read(posixpath.join(folder, "pyproject.toml"))))


def _environments(tree: LanguageFiles) -> dict[str, str]:
    """Return each folder that holds a virtual environment, with that environment's interpreter."""
    projects = {"", *tree.projects}
    places = [posixpath.join(folder, name) for folder in sorted(projects) for name in _USUAL_NAMES]
    for place in sorted(tree.dependency_folders):
        if posixpath.dirname(place) in projects or posixpath.basename(place) in _USUAL_NAMES:
            places.append(place)
    found: dict[str, str] = {}
    for place in places:
        environment = tree.root / place
        if os.path.exists(environment / "pyvenv.cfg") or os.path.exists(environment / "conda-meta"):
            interpreter = _interpreter_of(environment)
            if may_run(tree.root, interpreter):
                found.setdefault(posixpath.dirname(place), interpreter)
    return found


def _interpreter_of(environment: Path) -> str:
    """Return an environment's interpreter, or its folder if that is a dead link."""
    folders = (processes.scripts_folder(environment), environment)
    return next(
        filter(None, (processes.executable(folder, "python") for folder in folders)), str(environment)
    )


def _ambient(tree: LanguageFiles) -> str:
    """Return the interpreter that the user's shell would run, other than Truename's own."""
    for key in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if os.path.isdir(active := tree.env.get(key, "")):
            return _interpreter_of(Path(active))
    own = processes.scripts_folder(Path(sys.prefix)) if sys.prefix != sys.base_prefix else None
    for folder in path_folders(tree.env):
        program = processes.executable(folder, "python3") or processes.executable(folder, "python")
        if program and folder != own and may_run(tree.root, program) and (real := _behind_shim(program)):
            return real
    return _interpreter_of(Path(sys.base_prefix)) if own else sys.executable


@lru_cache(maxsize=32)
def _behind_shim(program: str) -> str:
    """Return the interpreter that a version manager's shim runs, or any other program as it is."""
    if not processes.is_python_launcher(program):
        return program
    command = [program, "-I", "-c", "import os, sys; sys.stdout.buffer.write(os.fsencode(sys.executable))"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else os.fsdecode(done.stdout.strip())

"""Rust's imports. Each crate's tree of modules is followed from its root through `mod` statements."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from truename.errors import InputError
from truename.languages.resolver import ProjectView, Resolver, mapping, strings
from truename.syntax import Import
from truename.text.paths import folder_of, join, nearest

# A crate's root file, then the names of the modules that lead down from it.
Module = tuple[str, ...]

_ROOT = re.compile(r"src/main\.rs|build\.rs|(src/bin|tests|examples|benches)/[^/]+(/main)?\.rs")
_TARGETS = ("bin", "test", "example", "bench")
_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")


class Rust(Resolver):
    stable = False

    def __init__(self, project: ProjectView) -> None:
        super().__init__(project)
        self._crates: dict[str, str] = {}
        # The names of the dependencies of each manifest, by its folder.
        self._dependencies: dict[str, set[str]] = {}
        self._file_of: dict[Module, str] = {}
        self._module_of: dict[str, Module] = {}
        # Files that `#[path]` names, whose submodules lie beside them.
        self._placed: set[str] = set()
        sources = sorted(path for path in self.paths if path.endswith(".rs"))
        for root in self._roots(sources):
            if root in self.paths and (root,) not in self._file_of:
                self._follow(root)
        # A file that no manifest leads to is taken for a crate's root. Usual names of roots come first.
        for path in sorted(
            sources, key=lambda path: (not path.endswith(("lib.rs", "main.rs")), path.count("/"))
        ):
            if path not in self._module_of:
                self._follow(path)

    def _roots(self, sources: list[str]) -> list[str]:
        roots: list[str] = []
        renamed: dict[str, str] = {}
        for path in self.project.named("Cargo.toml"):
            manifest, folder = self.project.manifest(path), folder_of(path)
            library = mapping(manifest.get("lib"))
            roots.append(join(folder, *strings(library.get("path", "src/lib.rs"))))
            for name in strings([library.get("name"), mapping(manifest.get("package")).get("name")]):
                if roots[-1] in self.paths:
                    self._crates.setdefault(name.replace("-", "_"), roots[-1])
            for targets in (manifest.get(kind) for kind in _TARGETS):
                listed = targets if isinstance(targets, list) else []
                roots += (
                    join(folder, file) for each in listed for file in strings(mapping(each).get("path"))
                )
            prefix = f"{folder}/" if folder else ""
            roots += (
                each for each in sources if each.startswith(prefix) and _ROOT.fullmatch(each, len(prefix))
            )
            own = self._dependencies[folder] = set()
            for table in (manifest, mapping(manifest.get("workspace"))):
                for name, wanted in (
                    pair for key in _DEPENDENCIES for pair in mapping(table.get(key)).items()
                ):
                    own.add(name.replace("-", "_"))
                    for package in strings(mapping(wanted).get("package")):
                        renamed[name.replace("-", "_")] = package.replace("-", "_")
        self._crates |= {name: self._crates[real] for name, real in renamed.items() if real in self._crates}
        return roots

    def _follow(self, root: str) -> None:
        pending: deque[tuple[str, Module]] = deque([(root, (root,))])
        seen = set()
        while pending:
            path, module = pending.popleft()
            self._file_of.setdefault(module, path)
            self._module_of.setdefault(path, module)
            if path in seen:
                continue
            seen.add(path)
            # The graph reports a file that cannot be read.
            with suppress(InputError):
                for found in self._statements(path):
                    for depth in range(len(found.scope)):
                        self._file_of.setdefault((*module, *found.scope[: depth + 1]), path)
                    if found.declares and (file := self._declared(path, found)):
                        pending.append((file, (*module, *found.scope, found.module)))
                        if found.file:
                            self._placed.add(file)

    def _statements(self, path: str) -> Sequence[Import]:
        """Return a file's imports. One that is gone is taken to have declared the modules in its folder."""
        if path != self.project.gone:
            return self.project.imports(path)
        modules = (
            each.removesuffix(".rs").removesuffix("/mod")
            for each in sorted(self.paths)
            if each.endswith(".rs")
        )
        names = (each.rpartition("/")[2] for each in modules if folder_of(each) == self._home(path))
        return [Import(name, 0, declares=True) for name in names if name not in ("lib", "main")]

    def _home(self, path: str) -> str:
        """Return the folder of a file's submodules."""
        beside = (
            path.rpartition("/")[2] == "mod.rs" or len(self._module_of[path]) == 1 or path in self._placed
        )
        return folder_of(path) if beside else path.removesuffix(".rs")

    def _declared(self, path: str, found: Import) -> str | None:
        home = join(self._home(path), *found.scope)
        candidates = [join(home, f"{found.module}.rs"), join(home, found.module, "mod.rs")]
        if found.file:
            candidates.insert(0, join(home if found.scope else folder_of(path), found.file))
        return next((each for each in candidates if each in self.paths), None)

    def resolve(self, path: str, found: Import) -> Sequence[str] | None:
        if found.declares:
            return [file] if (file := self._declared(path, found)) else None
        first, *rest = found.module.split("::")
        here = (*self._module_of[path], *found.scope)
        if first in ("self", "super") or (*here, first) in self._file_of:
            module, rest = here, [first, *rest]
        elif first == "crate":
            module = here[:1]
        elif first in self._crates:
            module = (self._crates[first],)
        elif (here[0], first) in self._file_of and found.names and not self._is_dependency(first, here[0]):
            # The 2015 edition starts every `use` at the root.
            module = (here[0], first)
        else:
            return ()
        taken = [name for name, _ in found.names] or ["self"]
        return list(dict.fromkeys(self._file(module, [*rest, name]) for name in taken))

    def _is_dependency(self, name: str, root: str) -> bool:
        """Return whether a name is that of the standard library, or of a dependency of a crate's package."""
        named = self._dependencies.get(nearest(root, self._dependencies), ())
        return name in ("std", "core", "alloc") or name in named

    def module_of(self, path: str) -> Module:
        """Return the module that a file is."""
        return self._module_of[path]

    def file_of(self, module: Module) -> str:
        """Return the file that holds a module, or "" if there is no such module."""
        return self._file_of.get(module, "")

    def parent_in(self, folder: str) -> str:
        """Return the file whose submodules lie in a folder, a library's root before a program's, or ""."""
        parents = [path for path in self._module_of if self._home(path) == folder]
        return min(
            parents,
            key=lambda path: (len(self._module_of[path]) == 1, not path.endswith("lib.rs")),
            default="",
        )

    def follow(self, here: Module, names: Sequence[str]) -> Module:
        """Return where a path of modules leads from the module `here`, whether or not its end exists."""
        first, *rest = names
        if first == "crate":
            module = here[:1]
        elif first in self._crates and (*here, first) not in self._file_of:
            module = (self._crates[first],)
        else:
            module, rest = here, list(names)
        for name in rest:
            module = module[:-1] if name == "super" else module if name == "self" else (*module, name)
        return module

    def _file(self, module: Module, names: list[str]) -> str:
        """Return the file of the last module on a path."""
        for name in names:
            if name == "super":
                module = module[:-1] or module
            elif (*module, name) in self._file_of:
                module = (*module, name)
            elif name != "self":
                break
        while module not in self._file_of:
            module = module[:-1]
        return self._file_of[module]

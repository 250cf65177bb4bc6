"""What its place makes of a Python module: its project, whether a wheel holds it, and what it hides."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Iterator

from truename.languages.python.imports import Python, module_of
from truename.languages.resolver import ProjectView, Resolver
from truename.languages.semantics.packaging import Packaging, Shipment
from truename.text.paths import folder_of, folders_above, is_under, join, name_of

_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_IS_BUILT = re.compile(r"(?m)^\[(?:build-system|tool\.setuptools|options)\b|\bsetup\(")
_IS_A_PROJECT = re.compile(r"(?m)^\[(?:project|tool\.poetry|options)\]|\bsetup\(")
_IS_NOT_BUILT = re.compile(r"(?m)^package(?:-mode)? *= *false")
# With KEY for an option of setuptools: its value as a plain list, or as the lines of a `setup.cfg`.
_LIST = r"""(?m)(?<![\w.-])KEY *= *\[([\s\w.,"']*)\](?! *\+)|^KEY =((?:[\w., ]*\n)(?:[ \t]+[\w., ]+\n)*)"""
_FINDS_ALL = re.compile(r"\bfind(?:_namespace)?(?:_packages\(|:)|packages\.find\b")


class PythonPackaging(Packaging):
    def shipments(self, project: ProjectView, path: str, earlier: Collection[str]) -> Iterator[Shipment]:
        for folder in folders_above(path):
            if manifests := [file for name in _MANIFESTS if (file := join(folder, name)) in project.paths]:
                wheel = _Wheel(folder, [project.text(one) for one in manifests], earlier)
                built = [one for one in manifests if _IS_BUILT.search(project.text(one))]
                if built and not _IS_NOT_BUILT.search(wheel.text):
                    yield Shipment(built[-1], wheel.holds)
                return

    def manifest_of(self, project: ProjectView, path: str) -> str:
        files = (join(folder, name) for folder in folders_above(path) for name in _MANIFESTS)
        return next(
            (one for one in files if one in project.paths and _IS_A_PROJECT.search(project.text(one))), ""
        )

    def search_root(self, resolver: Resolver, path: str) -> str:
        assert isinstance(resolver, Python)
        located = (resolver.locate(path, one.module) for one in resolver.project.imports(path))
        if homes := {found[1] for found in located if found and found[1] is not None}:
            return homes.pop() if len(homes) == 1 else ""
        is_a_script = "__main__" in resolver.project.text(path) and not resolver.is_package(folder_of(path))
        return folder_of(path) if is_a_script else resolver.home_of(module_of(path))

    def hidden_by(self, project: ProjectView, path: str) -> str:
        name, package = name_of(path).partition(".")[0], join(folder_of(path), "__init__.py")
        if package not in project.paths:
            is_at_the_top = name_of(folder_of(path)) in ("", "src")
            is_taken = is_at_the_top and name in sys.stdlib_module_names
            return f"{path} would hide the library {name}." if is_taken else ""
        # To import a module sets the attribute of that name on its package.
        word = re.escape(name)
        binding = re.compile(rf"(?m)^(?:(?:async def|def|class) {word}\b|{word} *(?::[^=\n]+)?=)")
        return (
            f"Once it is imported, {path} would replace {name} of {package}."
            if binding.search(project.text(package))
            else ""
        )


class _Wheel:
    """The modules that some manifests list, or that their build finds by itself."""

    def __init__(self, folder: str, texts: list[str], earlier: Collection[str]) -> None:
        self.text = "\n".join(texts).replace("\r\n", "\n") + "\n"
        self._folder, self._earlier = folder, earlier
        # Other builders take a listed package with all that is below it.
        self._packages = (
            self._listed("packages") if "setuptools" in self.text or "[options" in self.text else []
        )
        self._modules = self._listed("py[_-]modules")

    def holds(self, path: str) -> bool:
        home = next((one for one in (join(self._folder, "src"), self._folder) if is_under(path, one)), None)
        if home is None:
            return False
        *packages, file = path.removeprefix(home).lstrip("/").split("/")
        top = packages[0] if packages else file.rpartition(".")[0]
        if not packages and (self._modules or self._packages):
            return top in self._modules
        if self._packages:
            return ".".join(packages) in self._packages
        is_known = join(home, top, "__init__.py") in self._earlier or _FINDS_ALL.search(self.text)
        is_named = re.search(rf"""(?i)["'/]{re.escape(top).replace("_", "[-_]")}["'/]""", self.text)
        return bool((packages and is_known) or is_named)

    def _listed(self, key: str) -> list[str]:
        """Return the names that an option lists. There are none if it computes them."""
        found = re.search(_LIST.replace("KEY", key), self.text)
        return re.findall(r"[\w.]+", found[1] or found[2] or "") if found else []

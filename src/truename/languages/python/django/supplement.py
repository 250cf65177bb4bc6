"""What the server of a Django project gets beyond the project's files."""

from __future__ import annotations

import contextlib
import importlib.util
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from truename.languages.projects import LanguageFiles, Supplement
from truename.languages.python.dependencies import site_folders
from truename.languages.python.django import models, project_stub, stubs
from truename.lsp.capabilities import dig
from truename.system import folders
from truename.text.document import Document
from truename.text.paths import folder_of, is_under, name_of

_USUAL_FILES = ("manage.py", "models.py", "settings.py", "urls.py", "apps.py", "admin.py", "views.py")
_IMPORTS_DJANGO = re.compile(r"^\s*(?:from|import) django\b", re.MULTILINE)
_MOST_SAMPLED = 40
# What Django reads from the functions of a model or an admin class.
_FUNCTION_ATTRIBUTE = re.compile(r"attribute `\w+` on type `(def |property)")
_MISSING = re.compile(r"(?:has no (?:attribute|member)|Unresolved attribute) `(\w+)`")
# What ty says of an attribute that the project's stub module does not list.
_NOT_DERIVED = re.compile(
    r"(?:Invalid access|Cannot assign object of type `[^`]*`) to attribute `(?P<name>\w+)` "
    r"on type `(?P<type>[^`]*)`.*(?:`For\w+\.__[gs]etattr__`|Expected `Literal\[\"|`__setattr__`)",
    re.DOTALL,
)
# A relation that may be empty, or an attribute that a class sets to None for its subclasses to fill.
_MAY_BE_NONE = re.compile(
    r"is not defined on `None` in union `(?P<receiver>[^`]+)`"
    r"|Expected `(?P<expected>[^`]+)`, found `(?P<found>[^`]+)`"
)
# Annotations that no checker has ever read: a request class that only documents, and `name: str = None`.
_LOOSE_ANNOTATION = re.compile(
    r"Expected `[\w.]*Request`, found `[\w.]*Request`|^Default value of type `None`"
)
_MISSING_IN_DJANGO = re.compile(r"Module `(django[\w.]*)` has no member")
# The stubs promise less than Django takes, and Django does not hold overrides to their signatures.
_STRICTER_THAN_DJANGO = (
    *("invalid-argument-type", "no-matching-overload"),
    *("incompatible-method-override", "lost-keyword-for-regular-parameter"),
)


def is_used(tree: LanguageFiles, sources: Sequence[str]) -> bool:
    """Return whether these files are a project that uses Django, and are not Django itself."""
    if any(f"/{path}".endswith("/django/db/models/base.py") for path in sources):
        return False
    usual = [path for path in sources if name_of(path) in _USUAL_FILES or "models/" in path]
    sample = sorted(usual or sources, key=lambda path: path.count("/"))[:_MOST_SAMPLED]
    return any(_IMPORTS_DJANGO.search(tree.read(path)) for path in sample)


class Django(Supplement):
    """The project's own django-stubs if it has them, else ours, with a stub module for its models."""

    def __init__(
        self, tree: LanguageFiles, sources: Sequence[str], tops: Sequence[str], interpreter: str
    ) -> None:
        """`tops` are the folders from which the project's modules are imported."""
        self._tops = sorted(tops, key=len, reverse=True)
        self._packages = {folder_of(path) for path in sources if name_of(path) == "__init__.py"}
        self._sites = site_folders(interpreter)
        own = next((site / stubs.PACKAGE for site in self._sites if (site / stubs.PACKAGE).is_dir()), None)
        source = own or _bundled_stubs()
        parent = folders.project_folder(tree.root) / "stubs-v1"
        self._lenient = own is None
        self._folder = None
        # Where nothing can be written, the server still answers, from Django's own source.
        with contextlib.suppress(OSError):
            self._folder = stubs.copy(source, parent, lenient=self._lenient) if source else None
        self._modules: dict[str, models.Module] = {}
        self._stub = ""
        self.texts({path: tree.read(path) for path in sources})

    def values(self, values: Mapping[str, Any]) -> Mapping[str, Any]:
        if self._folder is None:
            return values
        return {**values, "search_paths": [*(values["search_paths"] or ()), str(self._folder)]}

    def texts(self, changed: Mapping[str, str | None]) -> Mapping[str, str]:
        if self._folder is None:
            return {}
        before = dict(self._modules)
        for path, text in changed.items():
            name = self._module_name(path)
            # A file with a syntax error keeps what was last read from it.
            if name and "/migrations/" not in path and (module := models.read(text or "")):
                self._modules[name] = module
        if not self._stub or self._modules != before:
            self._stub = project_stub.text(self._modules)
        return {(self._folder / stubs.PROJECT_STUB).as_posix(): self._stub}

    def revised(self, diagnostic: dict[str, Any], document: Document) -> dict[str, Any]:
        """Return a diagnostic in plain words, and as a warning if working Django code also draws it."""
        message = str(diagnostic.get("message"))
        if found := _NOT_DERIVED.match(message):
            message = f"Object of type `{found['type']}` has no attribute `{found['name']}`"
            diagnostic = diagnostic | {"message": message, "code": "missing-attribute"}
        doubtful = diagnostic.get("severity", 1) == 1 and self._is_doubtful(diagnostic, message, document)
        return diagnostic | {"severity": 2} if doubtful else diagnostic

    def _is_doubtful(self, diagnostic: Mapping[str, Any], message: str, document: Document) -> bool:
        if diagnostic.get("code") in _STRICTER_THAN_DJANGO:
            related = diagnostic.get("relatedInformation") or ()
            if any(f"/{stubs.PACKAGE}/" in str(dig(one, "location.uri")) for one in related):
                return True
        if self._lenient and _LOOSE_ANNOTATION.search(message):
            return True
        if self._lenient and (optional := _MAY_BE_NONE.search(message)):
            members = set((optional["receiver"] or optional["found"]).split(" | "))
            if optional["found"]:
                # It would fit but for `None`.
                members -= set(optional["expected"].split(" | "))
                return (
                    "None" in members
                    and members <= {"None", "Unknown", "Any"}
                    and optional["found"] != "None"
                )
            return bool(members & {"Unknown", "Any", *self._classes()})
        if not (missing := _MISSING.search(message)):
            return False
        if module := _MISSING_IN_DJANGO.search(message):
            return self._django_has(module[1], missing[1])
        if re.search("Self@|<super:", message):
            return self._is_in_mixin(document, dig(diagnostic, "range.start.line") or 0)
        # Views and tests hang attributes of their own on objects.
        return bool(_FUNCTION_ATTRIBUTE.search(message) or re.search(rf"\.{missing[1]} *= ", document.text))

    def _classes(self) -> dict[str, models.Class]:
        return {one.name: one for module in self._modules.values() for one in module.classes}

    def _is_in_mixin(self, document: Document, line: int) -> bool:
        """Return whether a line, counted from 0, is in a class that gets members from its subclasses."""
        names = re.findall(r"(?m)^class (\w+)", document.text[: document.line_span(line + 1)[0]])
        known = self._classes().get(names[-1]) if names else None
        return bool(names) and ("Mixin" in names[-1] or bool(known and known.abstract))

    def _django_has(self, module: str, name: str) -> bool:
        """Return whether the installed Django's module binds a name that the stubs leave out."""
        stem = module.replace(".", "/")
        files = (site / path for site in self._sites for path in (f"{stem}.py", f"{stem}/__init__.py"))
        binding = rf"(?m)^(?:(?:async )?def |class |from .* import .*| {{4}})?\b{name}\b".encode()
        return any(file.is_file() and re.search(binding, file.read_bytes()) for file in files)

    def _module_name(self, path: str) -> str:
        """Return the name under which a file is imported, or "" if it has none."""
        top = folder_of(path)
        while top and top in self._packages:
            top = folder_of(top)
        top = next((one for one in self._tops if is_under(top, one)), top)
        parts = path[len(top) :].lstrip("/").removesuffix(".py").removesuffix("/__init__").split("/")
        return ".".join(parts) if all(part.isidentifier() for part in parts) else ""


def _bundled_stubs() -> Path | None:
    helpers = importlib.util.find_spec("django_stubs_ext")
    return Path(helpers.origin).parent.with_name(stubs.PACKAGE) if helpers and helpers.origin else None

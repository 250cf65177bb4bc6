"""The tags and filters of a Django template that none of its loaded libraries has."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from truename.frameworks import template_tags
from truename.frameworks.base import Project
from truename.syntax import Site
from truename.text.document import Document

_BUILT_IN = ("defaulttags", "defaultfilters", "loader_tags")
_DECLARED = re.compile(r"""def (\w+)|["'](\w+)["']""")
# A library whose names all stand in its own text.
_SELF_CONTAINED = re.compile(r"\A(?!.*(?:import \*|register\.(?:tags|filters)\b)).*\bLibrary\(\)", re.DOTALL)
# A setting that gives all templates further names, or another engine.
_OTHER_NAMES = re.compile(r"""["'](?:builtins|libraries)["']\s*[:\]]|[jJ]inja""")


class Templates:
    """The templates of a project, with the installed packages. Its methods block."""

    def __init__(self, project: Project, installed: Sequence[Path]) -> None:
        self._project = project
        self._installed = installed
        self._texts_of = cache(self._read_library)

    def unknown_names(self, template: Document) -> list[Site]:
        """Return the libraries, tags and filters that the engine would not find, each at its first use."""
        if not self._built_in or "/templates/" not in f"/{template.path}":
            return []
        return list({site.word: site for site in reversed([*self._unknown(template)])}.values())

    def has_precedent(self, word: str, apart_from: Sequence[str]) -> bool:
        """Return whether another template does without a name too, and so has it from where we cannot see."""
        paths = [path for path in self._project.mentioning(word) if path not in apart_from]
        others = (self._project.document(path) for path in paths if "/templates/" in f"/{path}")
        return any(site.word == word for one in others for site in self._unknown(one))

    def _unknown(self, template: Document) -> Iterator[Site]:
        known = set(self._built_in)
        for tag in template_tags.tags(template.text):
            if tag.name == "load":
                names = tag.arguments.split()
                chosen, libraries = (names[:-2], names[-1:]) if names[-2:-1] == ["from"] else ([], names)
                for name in libraries:
                    texts = self._texts_of(name)
                    if not texts and not self._lacks_applications:
                        yield Site(name, tag.arguments_offset + tag.arguments.rfind(name), "use")
                    if not (texts and all(map(_SELF_CONTAINED.match, texts))):
                        return
                    known |= {*chosen} or {word for text in texts for word in re.findall(r"\w+", text)}
                continue
            named = [(tag.name, tag.offset)] if tag.name and not tag.name.startswith("end") else []
            yield from (Site(word, at, "use") for word, at in (*named, *tag.filters()) if word not in known)

    @cached_property
    def _built_in(self) -> set[str]:
        """Return the names that need no `load`. It is empty if they cannot be told."""
        engine = next((one / "template" for one in self._installed if one.name == "django"), None)
        settings = map(self._project.document, self._project.containing("TEMPLATES"))
        texts = [one.text for one in settings if "DjangoTemplates" in one.text]
        if engine is None or not texts or any(map(_OTHER_NAMES.search, texts)):
            return set()
        code = [_read(engine / f"{name}.py") for name in _BUILT_IN]
        return {name for text in code if all(code) for pair in _DECLARED.findall(text) for name in pair}

    @cached_property
    def _lacks_applications(self) -> bool:
        """Return whether the settings list an application that is neither installed nor the project's."""
        settings = (self._project.document(path).text for path in self._project.containing("INSTALLED_APPS"))
        lists = (one for text in settings for one in re.findall(r"_APPS\b[^\n]*[\[(]([^\])]*)", text))
        listed = {name for one in lists for name in re.findall(r"""["'](\w+)[\w.]*["']""", one)}
        there = {one.stem for one in self._installed} | {
            p for path in self._project.files for p in path.split("/")
        }
        return not listed <= there

    def _read_library(self, library: str) -> list[str]:
        """Return the code of each library of a name."""
        if not library.isidentifier():
            return [""]
        ending = f"templatetags/{library}"
        own = (path for path in self._project.files if ending in path and path.endswith(".py"))
        ours = [path for path in own if path.endswith(f"{ending}.py") or f"{ending}/" in path]
        theirs = (
            file
            for package in self._installed
            for depth in ("", "*/", "contrib/*/")
            for file in package.glob(f"{depth}{ending}*")
            if file.stem == library
        )
        return [*(self._project.document(path).text for path in ours), *map(_read, theirs)]


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""

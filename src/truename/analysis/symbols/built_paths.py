"""The paths that a loader puts together while the program runs, and that may lead to a module."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from functools import cached_property, partial

from truename import syntax
from truename.errors import InputError
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.syntax import arguments
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.text.paths import folder_of
from truename.workspace.call import Call

_LOADS = CacheKey[bool]()
# A module's path with an open start: `"%s.NAME"`.
_OPEN_START = r"""(?:%s|\}|\+\s*["'`])[./]NAME(?:\.\w+)?["'`]"""
# The start of a path into the file's own folder: `"./"` as the argument of a LOADER, or `"{__package__}."`.
_OWN_FOLDER = r"""(?:(?=LOADER)[\w.]+\(\s*f?["'`]\./?|\{__\w+__\}\.)"""
# The open end of a path: `{name}`, `" + name` or `*`.
_OPEN_END = r"""(?:["'`]\s*\+|\$?\{|%s|[\w-]*\*)"""
# The rest of a path after its open part, if that ends in a file's extension.
_EXTENSION = re.compile(r"""(?:[\w.]*\})?(\.\w+)["'`]""")
# A string that ends in the FOLDER, and then a further part that is no string.
_OPEN_AFTER = (
    r"""["'`./]FOLDER[./]?["'`][\s)}]*(?:[,+]\s*["'`][./]["'`]\s*)?"""
    r"""(?:[./]?\$?\{|[,+/]\s*(?:f?["'`]\$?\{|(?!globals\(|None\b)[A-Za-z_]))"""
)
# An open path that is relative to a later argument, which ends in the FOLDER.
_OPEN_BEFORE = r"""["']\.(?:["']\s*\+|\{|%s).*,\s*(?:\w+=)?["'](?:\w+\.)*FOLDER["']"""
# The statement that gives a variable its value.
_ASSIGNMENT = r"(?m)^[ \t]*(?:(?:export|const|let|var) )*(?P<name>NAME)(?:: [^=\n]+)? = (?P<value>VALUE)"
_VARIABLE = re.compile(r"(?:[\w$]+\.)*?(?:([\w$]+)\.__name__|([\w$]+)(?![\w$.(=]))")
# A path is followed back through this many variables.
_VARIABLES = 2


def to(call: Call, path: str) -> Iterator[tuple[Document, re.Match[str]]]:
    """Yield where code that loads modules has a path with an open part that fits a module's. Blocks."""
    loader = Uses.of(call.kind(path)).computed_import
    if loader:
        search = _Search(call, path, loader)
        yield from search.in_one_string()
        yield from search.in_parts()


class _Search:
    def __init__(self, call: Call, path: str, loader: re.Pattern[str]) -> None:
        self._call = call
        self._path = path
        self._kind = call.kind(path)
        self._loader = loader
        *folders, self._name = Symbols.of(self._kind).module_parts(path)
        self._folder = folders[-1] if folders else ""

    def in_one_string(self) -> Iterator[tuple[Document, re.Match[str]]]:
        """Yield the strings such as `"plugins/" + name` and `f"{app}.admin"`."""
        snapshot, folder = self._call.snapshot, folder_of(self._path)
        beside = snapshot.starting_with(self._kind.language, f"{folder}/" if folder else "")
        relative = _OWN_FOLDER.replace("LOADER", self._loader.pattern) + _OPEN_END
        searches = (
            (snapshot.containing(self._name), _OPEN_START.replace("NAME", re.escape(self._name))),
            ([one for one in beside if folder_of(one) == folder], relative),
            (self._naming_the_folder, rf"\b{re.escape(self._folder)}[./]{_OPEN_END}"),
        )
        for files, pattern in searches:
            for document in self._loading(files):
                yield from ((document, one) for one in re.finditer(pattern, document.text) if self._fits(one))

    def in_parts(self) -> Iterator[tuple[Document, re.Match[str]]]:
        """Yield the calls that get the module's folder apart from the rest, perhaps through a constant."""
        fitting = re.compile(f"{_OPEN_AFTER}|{_OPEN_BEFORE}".replace("FOLDER", re.escape(self._folder)))
        users = (path for name in self._constants for path in self._call.snapshot.containing(name))
        for document in self._loading(sorted({*self._naming_the_folder, *users})):
            for found in self._loader.finditer(document.text):
                start, end = arguments.span_after(document, document.text.find("(", found.start()))
                if fitting.search(self._expanded(document, start, end, _VARIABLES)):
                    yield document, found

    @cached_property
    def _naming_the_folder(self) -> list[str]:
        return self._call.snapshot.containing(self._folder) if self._folder else []

    @cached_property
    def _constants(self) -> dict[str, str]:
        """The values of the variables that are given a path which ends in the module's folder, by name."""
        ending = rf"""["'`./]{re.escape(self._folder)}[./]?["'`]"""
        pattern = re.compile(
            _ASSIGNMENT.replace("NAME", r"[\w$]+").replace("VALUE", rf".*{ending}\)*(?=;?\r?$)")
        )
        texts = (one.text for one in self._documents(self._naming_the_folder) if re.search(ending, one.text))
        return {found["name"]: found["value"] for text in texts for found in pattern.finditer(text)}

    def _expanded(self, document: Document, start: int, end: int, levels: int) -> str:
        """Return some code with its value in place of each variable that holds a path or a module's name."""
        used = {site.offset for site in syntax.identifiers(document, start, end) if site.role == "use"}

        def value(variable: re.Match[str]) -> str:
            module, name = variable.groups()
            if start + variable.start(1 if module else 2) not in used:
                return variable[0]
            if module:
                return f'"{module}"'
            pattern = _ASSIGNMENT.replace("NAME", re.escape(name)).replace(
                "VALUE", r"""[^;\r\n]*["'`][^;\r\n]*"""
            )
            given = re.search(pattern, document.text) if levels else None
            if given:
                return self._expanded(document, *given.span("value"), levels - 1)
            return self._constants.get(name, variable[0]) if name.isupper() else variable[0]

        return _VARIABLE.sub(value, document.text[start:end])

    def _fits(self, start: re.Match[str]) -> bool:
        """Return False for a path that ends in the extension of another language."""
        extension = _EXTENSION.match(start.string, start.end()) if "/" in start[0] else None
        return extension is None or self._call.kind(f"{self._name}{extension[1]}").family == self._kind.family

    def _documents(self, paths: Iterable[str]) -> Iterator[Document]:
        for path in (path for path in paths if self._call.kind(path).family == self._kind.family):
            # The note on files that were not searched names one that cannot be read.
            with contextlib.suppress(InputError):
                yield self._call.document(path)

    def _loading(self, paths: Iterable[str]) -> Iterator[Document]:
        """Yield those of some files that load a module by a path which they do not spell."""
        files, family = self._call.snapshot.files, self._kind.family

        def loads(path: str) -> bool:
            return any(self._loader.search(one.text) for one in self._documents([path]))

        return self._documents(
            one for one in paths if files[one].cache.compute(_LOADS, partial(loads, one), family)
        )

"""Searches the installed dependencies and the standard library for the names that they look up."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import filterfalse
from pathlib import Path

from truename import syntax
from truename.languages.semantics.dependencies import Dependencies, Environment
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import spelling
from truename.syntax.spelling import Template
from truename.text.cache import CacheKey
from truename.text.paths import folders_above
from truename.workspace.call import Call

_INSTALLED = CacheKey[list[Path]]()
_FILES = CacheKey[list[str]]()
_MATCHES = CacheKey[bool]()
_HOLDING = CacheKey[list[str]]()
_IMPORTS = CacheKey[bool]()
_NAMING = CacheKey[list[str]]()
_UNREADABLE = CacheKey[dict[str, str | None]]()
_OWN_NAMES = CacheKey[list[str]]()
# The package at the start of an import, without its scope. A path, an alias and `node:fs` have none.
_PACKAGE = re.compile(r"(?:@[\w.-]+/)?(\w[\w-]*+)(?!:)")
_TEMPLATES = CacheKey[list[Template]]()
# How far from a word a pattern for it may reach.
_REACH = 160
# Patterns for a library's code, in which NAME stands for a name.
QUOTED = r"""["'`]NAME["'`]"""
LOOKED_UP = rf"attr\([^,()]+,\s*{QUOTED}"
ON_ANOTHER = r"\.NAME\b(?<!self\.NAME)(?<!this\.NAME)"
# Folders of a library whose code never runs for its users.
_NOT_RUN = frozenset(
    {"tests", "__tests__", "examples", "locale", "__pycache__", "node_modules", "site-packages"}
)


def pattern_for(name: str, *patterns: str) -> str:
    """Return a pattern that matches any of these, with a name in the place of NAME."""
    return "|".join(patterns).replace("NAME", re.escape(name))


class Libraries:
    """The libraries that one file of the project can use. Its methods block, and their results are cached."""

    def __init__(self, call: Call, path: str) -> None:
        self._call = call
        self._path = path
        self._family = call.kind(path).family
        self._facet = Dependencies.of(call.kind(path))
        self._cache = call.snapshot.layout_cache

    def installed(self, *, standard: bool = True) -> list[Path]:
        """Return every package and module that is installed, and then those of the standard library."""
        call = self._call
        language, folder = call.pool.place(call, self._path)
        scopes = call.pool.scopes(call, language) if language else []
        values = next((scope.values for scope in scopes if scope.folder == folder), {})
        environment = Environment(call.root, tuple(folders_above(self._path)), values, call.env)
        key = (self._family, environment.folders, repr(values), call.env.get("PATH"))
        found = self._cache.compute(_INSTALLED, lambda: self._facet.library_folders(environment), *key)
        return (
            [*found, *self._cache.compute(_INSTALLED, self._facet.standard_library, self._family)]
            if standard
            else found
        )

    def serving(self, *, standard: bool = True) -> list[Path]:
        """Return those of `installed` that may call the file's code.

        One that only tests name cannot, unless a library that the program names needs it.
        """
        is_test = Testing.of(self._call.kind(self._path)).is_test_code
        installed = self.installed(standard=standard)
        if is_test(self._path):
            return installed
        packages = set(self.installed(standard=False))

        def naming_code(library: Path) -> list[str]:
            # The code of pytest is in `_pytest`. A manifest such as `setup.py` names the tests' packages too.
            paths = self._call.snapshot.containing(library.stem.lstrip("_"))
            return list(filterfalse(self._call.catalog.is_manifest, paths))

        naming = {one: naming_code(one) for one in packages}
        for_tests = {one for one, paths in naming.items() if paths and all(map(is_test, paths))}
        needed = [one for one, paths in naming.items() if paths and one not in for_tests] if for_tests else []
        needed = self.with_requirements(needed)
        return [library for library in installed if library in needed or library not in for_tests]

    def with_requirements(self, libraries: Iterable[Path]) -> list[Path]:
        """Return some libraries, and the installed ones that they require at any depth."""
        needed, packages = [*libraries], self.installed(standard=False)
        for library in needed:
            names = self._facet.requirements(library)
            needed += [one for one in packages if one.stem.lower() in names and one not in needed]
        return needed

    def file_of(self, module: str) -> str:
        """Return a file of the installed package that an import names, or "" if there is none."""
        packages = (one for one in self.installed(standard=False) if one.as_posix().endswith(f"/{module}"))
        return next((file for package in packages for file in self._files(package)), "")

    def implementing(self, paths: Iterable[str]) -> list[Path]:
        """Return the code behind the files to which a server leads, which are often stubs."""
        installed = self.installed()
        found = (self._facet.implementation((self._call.root / path).as_posix(), installed) for path in paths)
        return [path for path in dict.fromkeys(found) if path]

    def around(self, modules: Iterable[Path]) -> list[Path]:
        """Return the whole packages of which these modules are parts."""
        installed = set(self.installed())
        return [*{next((p for p in module.parents if p in installed), module): None for module in modules}]

    def spelling(self, word: str, pattern: str, libraries: Sequence[Path]) -> str:
        """Return the name of the first library whose code matches a pattern, or "".

        In the pattern, the word must follow a dot or a quote, or be followed by `(`, `=` or `:`.
        """
        compiled, name = re.compile(pattern), re.escape(word)
        # A search that starts with the word is quick. The pattern is tried only around what that finds.
        anchor = re.compile(rf"""{name}\b(?:(?<=[.'"`]{name})|(?<!\w{name})(?= ?[(=:]))""")

        def matches(library: Path) -> bool:
            texts = map(self._read, self._holding(library, word))
            near = ((text, one) for text in texts for one in anchor.finditer(text))
            return any(
                compiled.search(text, max(0, one.start() - _REACH), one.end() + _REACH) for text, one in near
            )

        for library in self._in_time(libraries, word):
            if self._cache.compute(_MATCHES, partial(matches, library), library, word, pattern):
                return self._name(library)
            self._note_unreadable(library)
        return ""

    def declaring(self, word: str) -> str:
        """Return the name of the first library in which some type has a member of this name, or "".

        An installed copy of the project does not count, nor a standard module that the project never imports.
        """
        pattern = Inference.of(self._call.kind(self._path)).member_pattern.replace("NAME", re.escape(word))
        packages = [one for one in self.installed(standard=False) if not self._is_our_copy(one)]
        standard = self._cache.compute(_INSTALLED, self._facet.standard_library, self._family)
        declaring = (one for one in standard if self.spelling(word, pattern, [one]))
        return self.spelling(word, pattern, packages) or next(
            (o.stem for o in declaring if self._is_imported(o)), ""
        )

    def files_naming(self, package: str) -> list[str]:
        """Return the files of the installed libraries that seem to import a package, less its own copy.

        If another package of that name is installed, they mean that one, and there are none.
        """
        installed = self.installed(standard=False)
        within = f"/{self._path}".partition(f"/{package}/")[2]
        if any(one.stem == package and not (one / within).is_file() for one in installed):
            return []
        importing = re.compile(rf"(?m)^[ \t]*(?:from|import) {re.escape(package)}\b")

        def scan(library: Path) -> list[str]:
            holding = self._holding(library, package)
            return [Path(file).as_posix() for file in holding if importing.search(self._read(file))]

        found: list[str] = []
        for library in self._in_time((one for one in installed if one.stem != package), package):
            found += self._cache.compute(_NAMING, partial(scan, library), package, library)
            self._note_unreadable(library)
        return found

    def missing(self) -> list[str]:
        """Return the packages that the file imports, and that are neither installed nor the project's own."""
        call, document = self._call, self._call.document(self._path)

        def own() -> list[str]:
            stem = Symbols.of(document.kind).stem
            return [*{part: None for path in call.snapshot.sources() for part in stem(path).split("/")}]

        known = {*self._cache.compute(_OWN_NAMES, own, self._family), *(one.stem for one in self.installed())}
        known |= Signatures.of(document.kind).standard_modules
        named = (_PACKAGE.match(one.module) for one in syntax.imports(document))
        return [package[1] for package in named if package and package[1] not in known]

    def provides(self, name: str) -> bool:
        """Return whether the file imports a name from a package, whether or not that is installed."""
        package = self._package_of(name)
        return package in self.missing() or any(each.stem == package for each in self.installed())

    def lacks(self, name: str) -> bool:
        """Return whether the file imports a name from a package that is not installed."""
        return self._package_of(name) in self.missing()

    def _package_of(self, name: str) -> str:
        """Return the package from which the file imports a name, or that it imports as that name, or ""."""
        for one in syntax.imports(self._call.document(self._path)):
            names = [local for _, local in one.names] or [one.module.partition(".")[0]]
            if name in names and (package := _PACKAGE.match(one.module)):
                return package[1]
        return ""

    def entry_points(self) -> str:
        """Return the text of the files in which the installed packages register commands and plug-ins."""
        folders = dict.fromkeys(library.parent for library in self.installed(standard=False))
        files = (
            file for folder in folders for name in self._facet.entry_point_files for file in folder.glob(name)
        )
        text = "".join(self._read(str(file)) for file in files)
        for folder in folders:
            self._note_unreadable(folder)
        return text

    def templates(
        self, libraries: Sequence[Path], *, looked_up: bool = True
    ) -> Iterator[tuple[str, Template]]:
        """Yield the strings from which these libraries may build names, each with its library's name.

        With `looked_up`, only the files count that also look up a computed name.
        """

        def scan(library: Path) -> list[Template]:
            texts = map(self._read, self._files(library))
            lookup = Uses.of(self._call.kind(self._path)).computed_lookup
            looking = (text for text in texts if not looked_up or (lookup and lookup.search(text)))
            return [*{one._replace(offset=0): None for text in looking for one in spelling.templates(text)}]

        for library in libraries:
            for template in self._cache.compute(_TEMPLATES, partial(scan, library), library, looked_up):
                yield self._name(library), template
            self._note_unreadable(library)

    def _is_imported(self, library: Path) -> bool:
        """Return whether some file of the project imports a library."""
        call, name = self._call, library.stem
        statement = re.compile(rf"(?:import|from) (?:[\w.]+, )*{re.escape(name)}\b")

        def imports_it(path: str) -> bool:
            cache = call.snapshot.files[path].cache
            return cache.compute(_IMPORTS, lambda: bool(statement.search(call.document(path).text)), name)

        return any(map(imports_it, call.snapshot.containing(name)))

    def _in_time(self, libraries: Iterable[Path], word: str) -> Iterator[Path]:
        """Yield libraries to search for a word while the call has time, and record a gap if some are left."""
        for library in libraries:
            if not self._call.remaining:
                self._call.gap(
                    "timeout", f"Not all dependencies were searched for {word} in time; ask again."
                )
                return
            yield library

    def _is_our_copy(self, library: Path) -> bool:
        """Return whether a library is an installed copy of the package that holds our file."""
        package, _, rest = self._path.removeprefix("src/").partition("/")
        return package == library.name and (library / rest).is_file()

    def _name(self, library: Path) -> str:
        return self.around([library])[0].stem.partition("@")[0]

    def _holding(self, library: Path, word: str) -> list[str]:
        def scan() -> list[str]:
            return [file for file in self._files(library) if word.encode() in self._bytes(file)]

        return self._cache.compute(_HOLDING, scan, library, word)

    def _files(self, library: Path) -> list[str]:
        def walk() -> list[str]:
            found = [str(library)] if library.is_file() else []
            for folder, below, names in os.walk(library):
                below[:] = sorted(name for name in below if name not in _NOT_RUN)
                found += (os.path.join(folder, name) for name in sorted(names))
            return [file for file in found if self._facet.is_library_code(file)]

        return self._cache.compute(_FILES, walk, library)

    def _read(self, file: str) -> str:
        return self._bytes(file).decode(errors="replace")

    def _bytes(self, file: str) -> bytes:
        try:
            with open(file, "rb", buffering=0) as stream:
                return stream.readall()
        except FileNotFoundError:
            return b""  # A dead link holds no code.
        except OSError as error:
            self._cache.compute(_UNREADABLE, dict)[file] = error.strerror
            return b""

    def _note_unreadable(self, folder: Path) -> None:
        """Record a gap for each file in a folder that this search, or an earlier one, could not read."""
        for file, why in [*self._cache.compute(_UNREADABLE, dict).items()]:
            if Path(file).is_relative_to(folder):
                self._call.gap("skipped_file", f"{file} of a dependency cannot be read ({why}).")

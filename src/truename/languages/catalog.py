"""The built-in languages, with the user's overrides laid over them."""

from __future__ import annotations

import fnmatch
import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from truename.errors import InputError
from truename.languages.spec import Language, Server
from truename.text.document import Document
from truename.text.file_kind import UNKNOWN, FileKind

# The tables of `languages.toml` that are no language.
_OTHER_FILES, _HOSTS = "other_files", "hosts"

FolderRole = Literal["version_control", "cache", "dependency", "build", "template", "translation", "table"]


class Catalog:
    def __init__(self, overrides: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        overrides = overrides or {}
        self._languages = dict(_languages())
        for language_id, override in overrides.items():
            base = self._languages.get(language_id) or Language(language_id, language_id)
            self._languages[language_id] = _overridden(base, override)
        every = self._languages.values()
        self._by_extension, self._by_name = (dict(kinds) for kinds in _other_kinds())
        self._by_extension |= {key: language.kind(key) for language in every for key in language.extensions}
        self._by_name |= {key: language.kind() for language in every for key in language.file_names}
        for language_id, override in overrides.items():
            extensions = map(_dotted, override.get("extensions", ()))
            self._by_extension |= {key: self._languages[language_id].kind(key) for key in extensions}
        built_in = {key: one.kind(key) for one in _languages().values() for key in one.extensions}
        for extension, host in _read("languages.toml")[_HOSTS].items():
            code = built_in[host["code"]]
            self._by_extension[extension] = replace(
                code,
                language=self._by_extension.get(extension, UNKNOWN).language,
                role="host",
                host=f"truename.languages.{code.family}.host:{host['reader']}",
            )
        # The kinds of the files with no extension whose first line names an interpreter, by path.
        self._scripts: dict[str, FileKind] = {}
        patterns = {pattern for one in every for pattern in (*one.root_markers, *one.manifests)}
        self._manifest = re.compile("|".join(map(fnmatch.translate, sorted(patterns))))

    def __getitem__(self, language_id: str) -> Language:
        return self._languages[language_id]

    def __contains__(self, language_id: object) -> bool:
        return language_id in self._languages

    def ids(self) -> list[str]:
        return list(self._languages)

    def known(self, given: str) -> str:
        """Return the id that a user means by a language's id or common name. Raises `InputError`."""
        aliased = (language.id for language in self._languages.values() if given.lower() in language.aliases)
        for language_id in (given, given.lower(), *aliased):
            if language_id in self._languages:
                return language_id
        ids = ", ".join(self._languages)
        raise InputError("bad_argument", f"{given[:60]!r} is no known language; give one of {ids}.")

    def kind_of(self, path: str) -> FileKind:
        """Return the kind of file that a path is, by its name, its extension or an earlier `recognize`."""
        name = path[path.rfind("/") + 1 :]
        if found := self._by_name.get(name):
            return found
        dot = name.rfind(".")
        if dot <= 0:
            return self._scripts.get(path, UNKNOWN)
        found = self._by_extension.get(name[dot:]) or self._by_extension.get(name[dot:].lower())
        # Some kinds are told by two extensions in a row, as that of `app.js.map` is.
        return found or self._by_extension.get(name[max(name.rfind(".", 0, dot), 0) :], UNKNOWN)

    def may_be_a_script(self, path: str) -> bool:
        """Return whether only its first line can tell the kind of a file."""
        name = path[path.rfind("/") + 1 :]
        return "." not in name and name not in self._by_name

    def recognize(self, path: str, start: str) -> FileKind:
        """Return the kind of such a file by the start of its text. That is that of its path from now on."""
        # An archive that can be run has such a line too.
        is_script = start.startswith("#!") and "\0" not in start
        words = re.split(r"[\s/]+", start.partition("\n")[0]) if is_script else []
        for language in self._languages.values():
            if any(fnmatch.filter(words, pattern) for pattern in language.interpreters):
                self._scripts[path] = language.kind()
                return self._scripts[path]
        self._scripts.pop(path, None)
        return UNKNOWN

    def language_of(self, path: str) -> str:
        """Return the id of a file's language, or ""."""
        return self.kind_of(path).language

    def document(self, path: str, text: str) -> Document:
        """Return a document for a text that is not the disk's, of the kind that its path has."""
        return Document(path, text, self.kind_of(path))

    def is_manifest(self, path: str) -> bool:
        """Return whether a file describes a project or its dependencies, in any language."""
        return self._manifest.match(path[path.rfind("/") + 1 :]) is not None

    def depends_on(self, language: Language, folder: str) -> bool:
        """Return whether a dependency folder holds this language's packages."""
        name = folder[folder.rfind("/") + 1 :]
        if name in language.dependency_folders:
            return True
        named = any(name in other.dependency_folders for other in self._languages.values())
        return "*" in language.dependency_folders and not named


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Return two nested tables joined. Where both have a value, the second's wins."""
    result = dict(base)
    for key, value in over.items():
        both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both else value
    return result


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


@cache
def known_servers() -> dict[str, Server]:
    tables = dict(_read("servers.toml"))
    for name, table in tables.items():
        if "like" in table:
            tables[name] = merged(tables[table.pop("like")], table)
    return {name: Server(name=name, **table) for name, table in tables.items()}


@cache
def _languages() -> dict[str, Language]:
    found = {}
    for language_id, table in _read("languages.toml").items():
        if language_id in (_OTHER_FILES, _HOSTS):
            continue
        for key in ("servers", "companions"):
            table[key] = tuple(known_servers()[name] for name in table.get(key, ()))
        for key in ("extensions", "file_names", "dialects"):
            table[key] = {name: group for group, names in table.get(key, {}).items() for name in names}
        found[language_id] = Language(id=language_id, **table)
    return found


@cache
def _other_kinds() -> tuple[dict[str, FileKind], ...]:
    """Return the kinds of the files that belong to no language: by extension, and by name."""
    tables = _read("languages.toml")[_OTHER_FILES]
    return tuple(
        {name: FileKind(role=role) for role, names in tables[key].items() for name in names}
        for key in ("extensions", "file_names")
    )


def vendor_markers() -> frozenset[str]:
    """Return the names of the files that show a folder `vendor` to be a package manager's."""
    return frozenset(_read("languages.toml")[_OTHER_FILES]["vendor_markers"])


def takes_comments(path: str) -> bool:
    """Return whether the program that reads a JSON file is known to accept comments in it."""
    patterns = _read("languages.toml")[_OTHER_FILES]["json_with_comments"]
    return any(fnmatch.fnmatchcase(part, one) for part in path.split("/") for one in patterns)


@cache
def folder_names(*roles: FolderRole) -> frozenset[str]:
    """Return the names by which folders with these roles are known."""
    table = _read("languages.toml")[_OTHER_FILES]["folders"]
    return frozenset(name for role in roles for name in table[role])


def _dotted(extension: str) -> str:
    return "." + extension.lstrip("*.")


def _overridden(base: Language, override: Mapping[str, Any]) -> Language:
    servers = list(base.servers)
    if override.get("command"):
        # A server that the user chose is never swapped for another behind their back.
        servers = [_configured(override)]
    elif servers and override.get("args"):
        servers[0] = replace(servers[0], args=tuple(override["args"]))
    if "fallbacks" in override:
        servers[1:] = map(_configured, override["fallbacks"])
    companions = base.companions
    if "companions" in override:
        companions = tuple(map(_configured, override["companions"]))
    return replace(
        base,
        extensions=dict.fromkeys(map(_dotted, override.get("extensions", ())), base.id) | {**base.extensions},
        root_markers=tuple(override.get("root_markers", base.root_markers)),
        servers=tuple(_tuned(server, override) for server in servers),
        companions=companions,
        fingerprint=json.dumps(override, sort_keys=True, default=str),
    )


def _tuned(server: Server, override: Mapping[str, Any]) -> Server:
    options = override.get("initialization_options", {})
    return replace(
        server,
        env={**server.env, **override.get("env", {})},
        settings=merged(server.settings, override.get("settings", {})),
        initialization_options=merged(server.initialization_options, options),
    )


def _configured(entry: Mapping[str, Any]) -> Server:
    """Return the user's command, with what is known of the server that it runs."""
    command, args = entry["command"], tuple(entry.get("args") or ())
    if known := _recognised(command):
        if command == known.name and not args:
            return known
        # Our options lift the server's silent caps, so they stay unless the user sets the same ones.
        given = {arg.partition("=")[0] for arg in args}
        kept = [arg for arg in known.args if "=" in arg and arg.partition("=")[0] not in given]
        args = (*args, *kept) if args else tuple(known.args)
        return replace(known, programs=(command,), args=args, configured=True, accept="")
    # A launcher, such as `npx NAME` or `python -m NAME`.
    known = next(filter(None, map(_recognised, args)), None)
    base = known or Server(name=_program_name(command), programs=())
    return replace(base, programs=(command,), args=args, configured=True, accept="")


def _program_name(command: str) -> str:
    return re.sub(r"\.(exe|cmd|bat)$", "", re.split(r"[\\/]", command)[-1], flags=re.IGNORECASE)


def _recognised(command: str) -> Server | None:
    name = _program_name(command)
    for server in known_servers().values():
        if name == server.name or any(fnmatch.fnmatchcase(name, program) for program in server.programs):
            return server
    return None

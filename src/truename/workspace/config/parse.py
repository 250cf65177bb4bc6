"""Reading one config file into checked, snake_case values."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Collection
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from truename.errors import InputError
from truename.model import SEVERITIES, Note
from truename.text import tables
from truename.text.encoding import decode
from truename.workspace.config.settings import Settings

FORMAT_VERSION = 1
_MAX_BYTES = 1024 * 1024
_DEFAULTS = {field.name: field.default for field in fields(Settings) if field.name != "notes"}
_MAY_BE_ZERO = ("max_results", "snippet_context_lines", "max_restart_attempts", "server_startup_timeout_ms")
_SERVER_KEYS = (
    "command", "args", "fallbacks", "companions", "env", "extensions", "root_markers", "settings",
    "initialization_options",
)  # fmt: skip


class ConfigFile:
    """`values` holds what the file sets. Raises `InputError` with the file's name, line and cause."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: list[Note] = []
        self._text = self._read()
        table = self._parse()
        version = table.pop("version", FORMAT_VERSION)
        table.pop("$schema", None)
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise self._broken("version", f"format {version} is newer than this Truename; upgrade it")
        self.values = {
            name: self._setting(key, name, value) for key, name, value in self._known(table, _DEFAULTS)
        }

    def _read(self) -> str:
        try:
            if self.path.stat().st_size > _MAX_BYTES:
                raise InputError("bad_config", f"{self.path} is over the limit of 1 MiB; shorten it.")
            decoded = decode(self.path.read_bytes())
        except OSError as error:
            raise InputError(
                "bad_config", f"{self.path} cannot be read ({error.strerror}); fix that."
            ) from error
        if decoded is None:
            raise InputError("bad_config", f"{self.path} is not text; save it as UTF-8, or remove it.")
        # DOS editors end a file with Ctrl-Z.
        return re.sub(r"\r\n?", "\n", decoded[0]).removesuffix("\x1a")

    def _parse(self) -> dict[str, Any]:
        if not self._text.strip():
            return {}
        try:
            table = tables.loads(self.path.name, self._text)
        except json.JSONDecodeError as error:
            raise self._error(error.lineno, error.msg) from error
        except tomllib.TOMLDecodeError as error:
            cause, _, where = str(error).rpartition(" (at ")
            line = re.search(r"line (\d+)", where)
            raise self._error(int(line[1]) if line else self._text.count("\n") + 1, cause) from error
        except (RecursionError, ValueError) as error:
            raise self._error(1, "it is nested too deeply, or holds a number that is too long") from error
        if not isinstance(table, dict):
            raise self._error(1, "the file must hold one object")
        return table

    def _known(self, table: dict[str, Any], names: Collection[str]) -> list[tuple[str, str, Any]]:
        """Return each known key as it is written, its name in snake case, and its value."""
        found = []
        for key, value in table.items():
            name = re.sub(r"(?<=[a-z])([A-Z])", r"_\1", key).lower().replace("-", "_")
            if name not in names:
                near = [self._as_written(match) for match in get_close_matches(name, names, 1, 0.5)]
                hint = f"; did you mean {near[0]}?" if near else "."
                self.notes.append(Note("config", f"{self.path} has the unknown key {key}{hint}"))
            elif value is not None:
                found.append((key, name, value))
        return found

    def _as_written(self, name: str) -> str:
        return name if self.path.suffix == ".toml" else re.sub(r"_(.)", lambda found: found[1].upper(), name)

    def _setting(self, key: str, name: str, value: Any) -> Any:
        default = _DEFAULTS[name]
        if name == "servers":
            return {
                language: self._server(language, entry) for language, entry in self._table(key, value).items()
            }
        if isinstance(default, tuple):
            return tuple(self._strings(key, [value] if isinstance(value, str) else value))
        if isinstance(default, bool):
            if not isinstance(value, bool):
                raise self._broken(key, f"{key} must be true or false")
        elif isinstance(default, int):
            least = int(name not in _MAY_BE_ZERO)
            if type(value) not in (int, float) or not least <= value < 2**53 or value % 1:
                raise self._broken(key, f"{key} must be a whole number, at least {least}")
            return int(value)
        elif not isinstance(value, str):
            raise self._broken(key, f"{key} must be a string")
        elif name == "hook_severity" and value not in SEVERITIES:
            raise self._broken(key, f"{key} must be one of {', '.join(SEVERITIES)}")
        return value

    def _server(self, language: str, entry: Any) -> dict[str, Any]:
        if isinstance(entry, list):
            command = self._strings(language, entry)
            if not command:
                raise self._broken(language, f"the command of {language} is empty")
            return {"command": command[0], "args": command[1:]}
        server: dict[str, Any] = {}
        for key, name, value in self._known(self._table(language, entry), _SERVER_KEYS):
            if name == "command":
                if not (isinstance(value, str) and value):
                    raise self._broken(key, "command must be one string, with its arguments under args")
                server[name] = value
            elif name in ("args", "extensions", "root_markers"):
                server[name] = self._strings(key, value)
            elif name in ("fallbacks", "companions"):
                others = [self._server(key, other) for other in value] if isinstance(value, list) else [{}]
                if not all("command" in other for other in others):
                    raise self._broken(key, f"{key} must be a list of entries that each have a command")
                server[name] = [{"args": []} | other for other in others]
            else:
                # Through JSON, as a server gets it: TOML's dates become text.
                server[name] = json.loads(json.dumps(self._table(key, value), default=str))
                if name == "env":
                    self._strings(key, list(value.values()))
        return server

    def _table(self, key: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise self._broken(key, f"{key} must be a table of keys and values")
        return value

    def _strings(self, key: str, value: Any) -> list[str]:
        if not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
            raise self._broken(key, f"{key} must hold only strings, in a list or table as the manual shows")
        return value

    def _broken(self, key: str, cause: str) -> InputError:
        found = re.search(rf"(?m)^[^#/\n]*?(?<!\w){re.escape(key)}(?!\w)", self._text)
        return self._error(self._text.count("\n", 0, found.end()) + 1 if found else 1, cause)

    def _error(self, line: int, cause: str) -> InputError:
        return InputError("bad_config", f"{self.path}, line {line}: {cause}; correct the file or remove it.")

"""The configs, data files and templates that no longer parse after a change. No server reads those."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from xml.parsers import expat

from truename.analysis.diagnostics.own_errors import repeated_keys
from truename.analysis.diagnostics.problems import Problem
from truename.analysis.diagnostics.versions import Change
from truename.frameworks import template_tags
from truename.languages.catalog import folder_names, takes_comments
from truename.languages.semantics.testing import Testing
from truename.text import jsonc
from truename.text.document import Document
from truename.text.paths import name_of

# What shows that a config is made into one by a template engine first.
_TEMPLATED = re.compile(r"\{%|<%|^\s*\{\{|\{\{[- ]?\s*[.$]|\{\{-", re.MULTILINE)


class Fault(NamedTuple):
    offset: int
    message: str


_Parser = Callable[[Document], Fault | None]


def introduced(change: Change) -> Iterator[Problem]:
    """Yield the first fault of each file that had none, or else the keys that it now repeats. Blocks.

    That of a new file is only a warning, as its name may not tell its format.
    """
    for old, new in change.pairs():
        parse = _parser(old, new) if new and not new.kind.language and not new.kind.family else None
        # A new file among the tests is often meant to be invalid.
        if not (new and parse and (old or not Testing.of(new.kind).is_test_code(new.path))):
            continue
        if old and parse is _in_json and parse(old):
            parse = _in_json_with_comments
        if (fault := parse(new)) and not (old and parse(old)):
            start = min(fault.offset, len(new.text.rstrip()))
            yield Problem(
                new, start, start, "error" if old else "warning", fault.message, "syntax", "truename"
            )
        elif not fault and (read := _KEY_READERS.get(parse)) and not (old and parse(old)):
            for key, start in repeated_keys.introduced(read, old.text if old else "", new.text):
                message = f"The key {key} is in this mapping twice; a parser refuses that, or keeps the last."
                yield Problem(
                    new, start, start, "error" if old else "warning", message, "duplicate-key", "truename"
                )


def _parser(old: Document | None, document: Document) -> _Parser | None:
    """Return what reads the new version of a file, or None if nothing here does."""
    extension = name_of(document.path).rpartition(".")[2].lower()
    folders = {*document.path.split("/")[:-1]}
    is_kept_with_templates = bool(folders & folder_names("template"))
    is_about_templates = document.kind.role == "prose" and folders & {"doc", "docs"}
    if document.kind.role == "data" or is_about_templates or not (old or document.text.strip()):
        return None
    if extension in ("json", "jsonc"):
        parser: _Parser | None = _in_json_with_comments if takes_comments(document.path) else _in_json
    else:
        parser = {"toml": _in_toml, "yaml": _in_yaml, "yml": _in_yaml, "xml": _in_xml}.get(extension)
    if parser and not is_kept_with_templates:
        marks = len(_TEMPLATED.findall(document.text))
        # The marks of a file that parsed with them are in its strings.
        if not marks or (old and marks <= len(_TEMPLATED.findall(old.text)) and not parser(old)):
            return parser
    is_a_template = document.kind.role in ("template", "other") or is_kept_with_templates
    return _in_template if is_a_template else None


def _in_json(document: Document, loads: Callable[[str], object] = json.loads) -> Fault | None:
    try:
        loads(document.text)
    except json.JSONDecodeError as error:
        return Fault(error.pos, f"Invalid JSON: {error.msg}.")
    except (ValueError, RecursionError):  # The parser's own limits.
        pass
    return None


def _in_json_with_comments(document: Document) -> Fault | None:
    return None if jsonc.is_blank(document.text) else _in_json(document, jsonc.loads)


def _in_toml(document: Document) -> Fault | None:
    # Unlike the standard library's parser, this one reads TOML 1.1.
    import tomlkit

    try:
        tomlkit.parse(document.text)
    except tomlkit.exceptions.TOMLKitError as error:
        line = error.line if isinstance(error, tomlkit.exceptions.ParseError) else 1
        why = str(error).partition(" at line ")[0].replace(r"character: '\x00'", "end of file")
        return Fault(_start_of(document, line), f"Invalid TOML: {why}.")
    except RecursionError:
        pass
    return None


def _in_yaml(document: Document) -> Fault | None:
    import yaml

    anchors = set()
    try:
        for event in yaml.parse(document.text, yaml.SafeLoader):
            if isinstance(event, yaml.AliasEvent) and event.start_mark and event.anchor not in anchors:
                return Fault(event.start_mark.index, f"Invalid YAML: there is no anchor `&{event.anchor}`.")
            anchors.add(getattr(event, "anchor", None))
    except yaml.MarkedYAMLError as error:
        return Fault(error.problem_mark.index if error.problem_mark else 0, f"Invalid YAML: {error.problem}.")
    except yaml.YAMLError:  # A character that other parsers accept.
        pass
    return None


def _in_xml(document: Document) -> Fault | None:
    try:
        expat.ParserCreate().Parse(document.text.encode(errors="replace").decode(), True)
    except expat.ExpatError as error:
        return Fault(_start_of(document, error.lineno), f"Invalid XML: {expat.ErrorString(error.code)}.")
    return None


def _in_template(document: Document) -> Fault | None:
    found = template_tags.misnested(document.text)
    return Fault(*found) if found else None


def _start_of(document: Document, line: int) -> int:
    return document.line_span(min(line, document.line_count))[0]


_KEY_READERS: dict[_Parser, repeated_keys.Reader] = {
    _in_json: repeated_keys.in_json,
    _in_json_with_comments: repeated_keys.in_json,
    _in_yaml: repeated_keys.in_yaml,
}

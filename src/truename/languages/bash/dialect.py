"""Bash."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.syntax import textual
from truename.syntax.dialect import DeclarationContext, Dialect, table, words
from truename.syntax.facts import Declaration, Form, Import, Reading, Role, Site
from truename.syntax.trail import Trail, field

if TYPE_CHECKING:
    from truename.syntax.source import Source

_NAME = re.compile(r"[\w:.+@][\w:.+@-]*")
_RUNS = re.compile(r"\b(?:trap|eval|(?:ba|z|da)?sh(?: -\w+)* -\w*c) +\Z")


class Bash(Dialect):
    grammar = "tree_sitter_bash"
    keywords = words("case coproc do done elif else esac fi for function if in select then time until while")
    name_extras = "-:"
    identifiers = words("word variable_name")
    strings = words("string raw_string ansi_c_string heredoc_body")
    calls = table("command_name")
    bindings = table("for_statement.variable")
    writes = table("variable_assignment.name")
    declaring = words("function_definition variable_assignment")

    def spells_name(self, word: str) -> bool:
        return _NAME.fullmatch(word) is not None

    def declare(self, place: DeclarationContext) -> Iterator[Declaration]:
        name = field(place.node, "name")
        if name is None:
            return
        if place.node.type == "function_definition":
            yield place.new(name, "function", body=field(place.node, "body"))
        elif not place.in_body and name.type == "variable_name" and place.trail.type(1) != "command":
            whole = place.trail[place.trail.climb(0, {"declaration_command"})]
            if place.state.setdefault(place.source[name], name) == name:
                fixed = place.source[whole].startswith(("readonly", "declare -r"))
                yield place.new(name, "constant" if fixed else "variable", whole=whole)

    def refine(self, site: Site, source: Source, trail: Trail) -> Site:
        statement = trail[trail.climb(0, {"variable_assignment"}) + 1]
        if (
            site.role == "use"
            and statement.type == "declaration_command"
            and trail.type(0) == "variable_name"
        ):
            return replace(site, role="binding") if statement.child(0).type == "local" else site
        return replace(site, form="argument") if site.role == "use" and _is_argument(trail) else site

    def part_of_identifier(self, text: str, word: str, offset: int, trail: Trail) -> Site | None:
        """Read an argument such as `shop.wsgi:application` as the program that gets it would."""
        if not _is_argument(trail):
            return super().part_of_identifier(text, word, offset, trail)
        before, after = text[trail[0].start_byte : offset], text[offset + len(word) : trail[0].end_byte]
        if before.endswith("-") or after.startswith("-"):
            return None
        if textual.is_in_a_path(before, after):
            return Reading("path").site(word, offset)
        receiver = textual.qualifier(before)
        form: Form = "setting" if after.startswith("=") else "name" if receiver else "argument"
        return Reading(form, receiver).site(word, offset)

    def string_role(self, source: Source, trail: Trail, level: int, start: int, end: int) -> Role | None:
        """Read as code a string that `trap`, `eval` or another shell runs."""
        opening = trail[level].start_byte
        return "string" if _RUNS.search(source.text, max(0, opening - 80), opening) else None

    def imports(self, source: Source) -> Iterator[Import]:
        for command in source.find({"command"}):
            if source.field(command, "name") in ("source", ".") and (path := field(command, "argument")):
                quoted = path.type in self.strings
                yield Import(source[path].strip("\"'"), path.start_byte + quoted)


def _is_argument(trail: Trail) -> bool:
    """Return whether the token at the trail's end is an unquoted word that the shell only passes on."""
    return trail.type(0) == "word" and trail.type(1) not in ("subscript", "command_name")

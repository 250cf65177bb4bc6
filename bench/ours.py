"""Truename, as an agent meets it: over MCP with its daemon, and as a command."""

from __future__ import annotations

import re
from typing import Any

from bench import tree
from bench.channel import Mcp
from bench.contestant import PEER_SERVERS, Contestant
from bench.corpus import Corpus, Function, Line
from bench.prepare import Work


class Truename(Contestant):
    def __init__(self, work: Work, corpus: Corpus, *, peer_server: bool = False, audit: bool = True) -> None:
        super().__init__(work, corpus)
        self._peer_server = peer_server
        self._audit = {} if audit else {"audit": "off"}
        if not audit:
            self.questions = ("references",)

    def start(self) -> None:
        if self._peer_server:
            config = self.home / ".config/truename/config.toml"
            config.parent.mkdir(parents=True)
            config.write_text(f'[servers.{self.language}]\ncommand = "{PEER_SERVERS[self.language]}"\n')
        self.mcp = self.connect()

    def connect(self, *options: str) -> Mcp:
        """One more client of the same checkout."""
        mcp = Mcp([self.work.own("truename"), "mcp", str(self.root), *options], self.root, self.env)
        self.cleanup.callback(mcp.close)
        return mcp

    def references(self, function: Function) -> Any:
        site = function.declaration
        return self.mcp.call("find_references", symbol_name=site.name, file_path=site.path, **self._audit)

    def definition(self, function: Function) -> Any:
        site = function.call
        return self.mcp.call("go_to_definition", file_path=site.path, line=site.line, character=site.column)

    def hover(self, function: Function) -> Any:
        site = function.call
        return self.mcp.call("hover", file_path=site.path, line=site.line, character=site.column)

    def outline(self, path: str) -> Any:
        return self.mcp.call("document_symbols", file_path=path, limit=0)

    def diagnostics(self, path: str) -> Any:
        return self.mcp.call("get_diagnostics", file_path=path)

    def lines(self, answer: Any) -> set[Line]:
        """Results only: the sites under `possible` are not claimed."""
        headline, *rows = self.text(answer).split("\n")
        # Lines under no path of their own are in the file that the headline names.
        named = re.search(r"(\S+):\d+\)", headline)
        found, path = set(), named[1] if named else ""
        for row in rows:
            if numbered := re.match(r" +(\d+)\b", row):
                found.add((path, int(numbered[1])))
            elif re.match(r"possible\b", row, re.IGNORECASE):
                break
            elif not row.startswith((" ", "note:")):
                path = row.strip()
        return found

    def failed(self, answer: Any) -> bool:
        headline = self.text(answer).partition("\n")[0]
        return "checked" not in headline or bool(
            re.search("partial|approximate|unavailable", headline.lower())
        )


class Command(Truename):
    """A whole process for each question."""

    questions: tuple[str, ...] = ("references", "definition")

    def start(self) -> None:
        pass

    def references(self, function: Function) -> Any:
        return self.run(self.work.own("truename"), "references", function.declaration.name)

    def definition(self, function: Function) -> Any:
        site = function.call
        return self.run(self.work.own("truename"), "definition", f"{site.path}:{site.line}:{site.column}")

    def run(self, *command: str) -> str:
        return tree.output(command, self.root, self.env)

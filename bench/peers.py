"""The other bridges, each asked in its own words, with its dashboard, reports and downloads off."""

from __future__ import annotations

import json
import re
from typing import Any

from bench.channel import STALL_SECONDS, Mcp
from bench.contestant import PEER_SERVERS, Contestant
from bench.corpus import Function, Line, Site


class Peer(Contestant):
    @property
    def server(self) -> str:
        return self.work.program(PEER_SERVERS[self.language])

    def launch(self, *command: object, **variables: str) -> None:
        self.mcp = Mcp([str(word) for word in command], self.root, self.env | variables)
        self.cleanup.callback(self.mcp.close)


class Serena(Peer):
    questions: tuple[str, ...] = ("references", "definition", "outline", "diagnostics")

    def start(self) -> None:
        config = self.home / ".serena/serena_config.yml"
        config.parent.mkdir()
        settings = {
            "projects": [],
            "agent_interface": "tools",
            "base_modes": ["interactive", "editing"],
            "ls_specific_settings": {self.language: {"ls_path": self.server}},
        } | dict.fromkeys(("gui_log_window", "web_dashboard", "web_dashboard_open_on_launch"), False)
        config.write_text(json.dumps(settings))
        program = self.work.tool("serena") / "bin/serena"
        options = ("--project", self.root, "--context", "claude-code")
        self.launch(program, "start-mcp-server", *options, SERENA_USAGE_REPORTING="false")

    def references(self, function: Function) -> Any:
        site = function.declaration
        return self.mcp.call("find_referencing_symbols", relative_path=site.path, name_path=site.name)

    def definition(self, function: Function) -> Any:
        site, line = function.call, self.corpus.line(function.call)
        before, after = line[: site.column - 1], line[site.column - 1 + len(site.name) :]
        pattern = rf"{re.escape(before)}({site.name}){re.escape(after)}\n"
        return self.mcp.call("find_declaration", relative_path=site.path, regex=pattern)

    def outline(self, path: str) -> Any:
        return self.mcp.call("get_symbols_overview", relative_path=path, depth=1)

    def diagnostics(self, path: str) -> Any:
        return self.mcp.call("get_diagnostics_for_file", relative_path=path)

    def lines(self, answer: Any) -> set[Line]:
        """Its lines count from 0."""
        found, path = set(), ""
        mark = "  >" if "content_around_reference" in answer else '"start_line":'
        for named, line in re.findall(rf'"([\w/.-]+\.(?:py|ts))"|{mark} *(\d+)', answer):
            path = named or path
            if line:
                found.add((path, int(line) + 1))
        return found


class AgentLsp(Peer):
    def start(self) -> None:
        self._opened: set[str] = set()
        self.launch(self.work.tool("agent-lsp") / "bin/agent-lsp", f"{self.language}:{self.server},--stdio")
        self.mcp.call("start_lsp", root_dir=str(self.root), ready_timeout_seconds=60)

    def references(self, function: Function) -> Any:
        return self._at("find_references", function.declaration)

    def definition(self, function: Function) -> Any:
        return self._at("go_to_definition", function.call)

    def hover(self, function: Function) -> Any:
        return self._at("inspect_symbol", function.call)

    def outline(self, path: str) -> Any:
        return self.mcp.call("list_symbols", **self._file(path), format="outline")

    def diagnostics(self, path: str) -> Any:
        if path not in self._opened:
            self._opened.add(path)
            self.mcp.call("open_document", **self._file(path))
        return self.mcp.call("get_diagnostics", file_path=str(self.root / path))

    def lines(self, answer: Any) -> set[Line]:
        rows = re.findall(r"(?m)^\d+\|\d+\|([^|]+)\|\d+\|(\d+)$", self.text(answer))
        return {(path, int(line)) for path, line in rows}

    def _file(self, path: str) -> dict[str, str]:
        return {"file_path": str(self.root / path), "language_id": self.language}

    def _at(self, tool: str, site: Site) -> str:
        return self.mcp.call(tool, **self._file(site.path), line=site.line, column=site.column)


class Cclsp(Peer):
    questions: tuple[str, ...] = ("references", "definition", "hover", "diagnostics")

    def start(self) -> None:
        server: dict[str, Any] = {
            "command": [self.server, "--stdio"],
            "rootDir": str(self.root),
            "extensions": [self.corpus.subject.suffix.lstrip(".")],
        }
        if self.language == "typescript":
            server["initializationOptions"] = {"disableAutomaticTypingAcquisition": True}
        config = self.home / "cclsp.json"
        config.write_text(json.dumps({"servers": [server]}))
        script = self.work.tool("cclsp") / "node_modules/cclsp/dist/index.js"
        self.launch(self.work.program("node"), script, CCLSP_CONFIG_PATH=str(config))
        # It loses replies, and would wait 30 to 45 s for each.
        self.mcp.patience = STALL_SECONDS

    def references(self, function: Function) -> Any:
        return self._named("find_references", function.declaration)

    def definition(self, function: Function) -> Any:
        """It finds a definition only when given the file that holds it."""
        return self._named("find_definition", function.declaration)

    def hover(self, function: Function) -> Any:
        site = function.call
        return self.mcp.call(
            "get_hover", file_path=str(self.root / site.path), line=site.line, character=site.column
        )

    def diagnostics(self, path: str) -> Any:
        return self.mcp.call("get_diagnostics", file_path=str(self.root / path))

    def _named(self, tool: str, site: Site) -> str:
        return self.mcp.call(tool, file_path=str(self.root / site.path), symbol_name=site.name)

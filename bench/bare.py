"""The baselines: a language server with no bridge, and text search."""

from __future__ import annotations

import json
import re
from typing import Any
from urllib.parse import unquote

from bench import tree
from bench.channel import Channel, Message
from bench.contestant import DEFAULT_SERVERS, PEER_SERVERS, Contestant
from bench.corpus import Corpus, Function, Line, Site
from bench.prepare import Work

_CAPABILITIES = {
    "workspace": {"configuration": True, "didChangeWatchedFiles": {"dynamicRegistration": True}},
    "textDocument": {
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "diagnostic": {"dynamicRegistration": True},
    },
}
_TSSERVER_OPTIONS = {"disableAutomaticTypingAcquisition": True, "tsserver": {"useSyntaxServer": "never"}}
_SETTINGS = {section: {"disableAutomaticTypeAcquisition": True} for section in ("typescript", "js/ts")}
_ARGUMENTS = {"ty": ["server"], "tsc": ["--lsp", "--stdio"]}
_CHANGED = 2


class Server(Contestant):
    """The least that a correct client does: it opens a file only if it has to, and reports each edit."""

    def __init__(self, work: Work, corpus: Corpus, *, peer_server: bool = False) -> None:
        super().__init__(work, corpus)
        self._name = (PEER_SERVERS if peer_server else DEFAULT_SERVERS)[self.language]

    def start(self) -> None:
        program = self.work.own("ty") if self._name == "ty" else self.work.program(self._name)
        command = [program, *_ARGUMENTS.get(self._name, ["--stdio"])]
        if self._name == "ty":
            # Else it would take the Django stubs that are installed beside it for the project's own package.
            self.env["VIRTUAL_ENV"] = str(self.work.tool("python"))
        self._versions: dict[str, int] = {}
        self._indexed = self._name != "pyright-langserver"
        self._lsp = Channel(command, self.root, self.env, headers=True, serve=self._serve)
        self.cleanup.callback(self._lsp.close)
        self._lsp.request(
            "initialize",
            {
                "processId": None,
                "rootUri": self.root.as_uri(),
                "workspaceFolders": [{"uri": self.root.as_uri(), "name": self.root.name}],
                "capabilities": _CAPABILITIES,
                "initializationOptions": _TSSERVER_OPTIONS if self._name.startswith("typescript") else {},
            },
        )
        self._lsp.notify("initialized", {})
        if not self._indexed:
            self._lsp.notify("workspace/didChangeConfiguration", {"settings": {}})
            self._lsp.wait_for(lambda _: self._indexed)

    def _serve(self, message: Message) -> Any:
        if message["method"] == "workspace/configuration":
            return [_SETTINGS.get(item.get("section", "")) for item in message["params"]["items"]]
        if message["method"] == "window/logMessage":
            self._indexed |= bool(re.search(r"Found \d+ source files", message["params"]["message"]))
        return None

    def changed(self, path: str) -> None:
        uri = (self.root / path).as_uri()
        if path in self._versions:
            self._versions[path] += 1
            change = {
                "textDocument": {"uri": uri, "version": self._versions[path]},
                "contentChanges": [{"text": (self.root / path).read_text("utf-8")}],
            }
            self._lsp.notify("textDocument/didChange", change)
        elif self._name.startswith("typescript"):
            # This server takes no file events: it learns of an edit at once only by way of an open file.
            self._document(path)
        else:
            self._lsp.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": uri, "type": _CHANGED}]})

    def references(self, function: Function) -> Any:
        return self._at("references", function.declaration, context={"includeDeclaration": True})

    def definition(self, function: Function) -> Any:
        return self._at("definition", function.call)

    def hover(self, function: Function) -> Any:
        return self._at("hover", function.call)

    def outline(self, path: str) -> Any:
        return self._lsp.request("textDocument/documentSymbol", {"textDocument": self._document(path)})

    def diagnostics(self, path: str) -> Any:
        document = self._document(path, must_open=True)
        if not self._name.startswith("typescript"):
            return self._lsp.request("textDocument/diagnostic", {"textDocument": document})
        arguments = ["semanticDiagnosticsSync", {"file": document["uri"]}]
        command = {"command": "typescript.tsserverRequest", "arguments": arguments}
        return self._lsp.request("workspace/executeCommand", command)

    def text(self, answer: Any) -> str:
        return json.dumps(answer.get("result"), separators=(",", ":")).replace(f"{self.root.as_uri()}/", "")

    def lines(self, answer: Any) -> set[Line]:
        found = json.loads(self.text(answer)) or []
        places = found if isinstance(found, list) else [found]
        return {(unquote(place["uri"]), place["range"]["start"]["line"] + 1) for place in places}

    def failed(self, answer: Any) -> bool:
        return "error" in answer

    def _document(self, path: str, *, must_open: bool = False) -> dict[str, str]:
        uri = (self.root / path).as_uri()
        if path not in self._versions and (must_open or self._name != "ty"):
            self._versions[path] = 1
            text = (self.root / path).read_text("utf-8")
            opened = {"uri": uri, "languageId": self.language, "version": 1, "text": text}
            self._lsp.notify("textDocument/didOpen", {"textDocument": opened})
        return {"uri": uri}

    def _at(self, method: str, site: Site, **more: Any) -> Any:
        position = {"line": site.line - 1, "character": site.column - 1}
        params = {"textDocument": self._document(site.path), "position": position, **more}
        return self._lsp.request(f"textDocument/{method}", params)


class Search(Contestant):
    questions: tuple[str, ...] = ("references",)

    def __init__(self, work: Work, corpus: Corpus, program: str, *arguments: str) -> None:
        super().__init__(work, corpus)
        self._command = (work.program(program), *arguments)

    def references(self, function: Function) -> Any:
        return tree.output([*self._command, function.declaration.name], self.root, self.env)

    def lines(self, answer: Any) -> set[Line]:
        return {(path, int(line)) for path, line in re.findall(r"(?m)^([^:\n]+):(\d+):", answer)}

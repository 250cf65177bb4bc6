"""What we tell a server that we can do, and what it says that it can."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from truename.text import columns, globs, uri

_MARKUP = ["markdown", "plaintext"]
_SYMBOL_KINDS = {"valueSet": list(range(1, 27))}
_ACTION_KINDS = ["", "quickfix", "refactor", "refactor.extract", "refactor.inline", "refactor.rewrite"]
_ACTION_KINDS += ["source", "source.organizeImports", "source.fixAll"]

CLIENT: dict[str, Any] = {
    "general": {"positionEncodings": list(columns.ENCODINGS)},
    "window": {"workDoneProgress": True},
    "workspace": {
        "applyEdit": True,
        "configuration": True,
        "workspaceFolders": True,
        "workspaceEdit": {"documentChanges": True, "resourceOperations": ["create", "rename", "delete"]},
        "didChangeWatchedFiles": {"dynamicRegistration": True, "relativePatternSupport": True},
        "symbol": {"symbolKind": _SYMBOL_KINDS},
        "executeCommand": {},
        "fileOperations": {"willRename": True},
    },
    "textDocument": {
        "synchronization": {"didSave": True},
        "publishDiagnostics": {
            "versionSupport": True,
            "relatedInformation": True,
            "dataSupport": True,
            # Without the tag "unnecessary", some servers do not say which code they take for unreachable.
            "tagSupport": {"valueSet": [1]},
        },
        "diagnostic": {"dynamicRegistration": True, "relatedInformation": True},
        "hover": {"contentFormat": _MARKUP},
        "definition": {"linkSupport": True},
        "declaration": {"linkSupport": True},
        "typeDefinition": {"linkSupport": True},
        "implementation": {"linkSupport": True},
        "references": {},
        "documentHighlight": {},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True, "symbolKind": _SYMBOL_KINDS},
        "callHierarchy": {},
        "typeHierarchy": {},
        "selectionRange": {},
        "formatting": {},
        "rangeFormatting": {},
        "rename": {"prepareSupport": True},
        "completion": {"completionItem": {"documentationFormat": _MARKUP, "labelDetailsSupport": True}},
        "signatureHelp": {"signatureInformation": {"documentationFormat": _MARKUP}},
        "codeAction": {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": _ACTION_KINDS}},
            "isPreferredSupport": True,
            "dataSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        },
    },
}

# Each request, with the path to the static capability that offers it.
PROVIDERS: dict[str, str] = {
    **{
        f"textDocument/{name}": f"{name}Provider"
        for name in (
            *("definition", "declaration", "typeDefinition", "implementation", "references", "hover"),
            *("documentSymbol", "documentHighlight", "completion", "signatureHelp", "selectionRange"),
            *("rename", "codeAction", "diagnostic", "foldingRange", "inlayHint"),
        )
    },
    "textDocument/prepareRename": "renameProvider.prepareProvider",
    "textDocument/formatting": "documentFormattingProvider",
    "textDocument/rangeFormatting": "documentRangeFormattingProvider",
    "textDocument/prepareCallHierarchy": "callHierarchyProvider",
    "callHierarchy/incomingCalls": "callHierarchyProvider",
    "callHierarchy/outgoingCalls": "callHierarchyProvider",
    "textDocument/prepareTypeHierarchy": "typeHierarchyProvider",
    "typeHierarchy/supertypes": "typeHierarchyProvider",
    "typeHierarchy/subtypes": "typeHierarchyProvider",
    "codeAction/resolve": "codeActionProvider.resolveProvider",
    "completionItem/resolve": "completionProvider.resolveProvider",
    "workspace/symbol": "workspaceSymbolProvider",
    "workspace/executeCommand": "executeCommandProvider",
    "workspace/diagnostic": "diagnosticProvider.workspaceDiagnostics",
    "workspace/willRenameFiles": "workspace.fileOperations.willRename",
}


def dig(table: Any, dotted: str) -> Any:
    """Return the value at a dotted path, or None. A key may itself hold dots."""
    if not dotted:
        return table
    if not isinstance(table, Mapping):
        return None
    if dotted in table:
        return table[dotted]
    first, _, rest = dotted.partition(".")
    return dig(table.get(first), rest) if rest else None


class Capabilities:
    """A server's static capabilities and its live registrations."""

    def __init__(self) -> None:
        self.static: dict[str, Any] = {}
        self._registered: dict[tuple[str, str], Mapping[str, Any]] = {}

    def register(self, params: Any) -> None:
        for entry in params["registrations"]:
            self._registered[entry["method"], str(entry["id"])] = dict(entry.get("registerOptions") or {})

    def unregister(self, params: Any) -> None:
        # The specification itself misspells the field.
        for entry in params.get("unregisterations") or params.get("unregistrations") or ():
            self._registered.pop((entry["method"], str(entry["id"])), None)

    def registrations(self, method: str) -> list[Mapping[str, Any]]:
        return [options for (name, _), options in self._registered.items() if name == method]

    def supports(self, method: str) -> bool:
        """Return whether the server offers a method. One that has no capability counts as offered."""
        if method not in PROVIDERS:
            return True
        provider, _, option = PROVIDERS[method].partition(".")
        if self.static.get(PROVIDERS[method]):
            return True
        offers = [dig(self.static, PROVIDERS[method]), *self.registrations(method)]
        for parent in (name for name, path in PROVIDERS.items() if path == provider and name != method):
            offers += [dig(options, option) for options in self.registrations(parent)]
        # An empty options object means yes.
        return any(offer is not None and offer is not False for offer in offers)

    def diagnostic_identifiers(self) -> list[str | None]:
        offers = [self.static.get("diagnosticProvider"), *self.registrations("textDocument/diagnostic")]
        named = (dig(offer, "identifier") for offer in offers if offer is not None)
        return list(dict.fromkeys(name if isinstance(name, str) else None for name in named)) or [None]

    def watches(self, path: str, relative: str) -> bool:
        """Return whether the server watches a file, given by its absolute path and its path in the root."""
        for options in self.registrations("workspace/didChangeWatchedFiles"):
            watchers = options.get("watchers")
            for watcher in watchers if isinstance(watchers, list) else ():
                pattern = dig(watcher, "globPattern")
                if isinstance(pattern, str):
                    if globs.matches(pattern, path) or globs.matches(pattern, relative):
                        return True
                    continue
                base = uri.to_path(str(dig(pattern, "baseUri.uri") or dig(pattern, "baseUri"))) or "\0"
                inside = path.removeprefix(base.rstrip("/") + "/")
                if inside != path and globs.matches(str(dig(pattern, "pattern")), inside):
                    return True
        return False

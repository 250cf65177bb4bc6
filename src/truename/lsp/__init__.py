"""One language server: handshake, capabilities, documents and readiness. Knows nothing of workspaces."""

from truename.lsp.client import LspClient
from truename.lsp.readiness import Signals
from truename.rpc import ResponseError

__all__ = ["LspClient", "ResponseError", "Signals"]

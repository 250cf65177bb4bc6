"""What a compiler knows, for coding agents. Only the names in `__all__` are public."""

from truename.version import __version__

# Not imported from `typing`: a warm command must start without that module.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from truename.api import BlockingWorkspace, Workspace, open, open_blocking
    from truename.errors import TruenameError
    from truename.lsp import LspClient
    from truename.model import Answer, Diagnostic, Location, Note, Record, Status, Symbol

__all__ = [
    "Answer",
    "BlockingWorkspace",
    "Diagnostic",
    "Location",
    "LspClient",
    "Note",
    "Record",
    "Status",
    "Symbol",
    "TruenameError",
    "Workspace",
    "__version__",
    "open",
    "open_blocking",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name in __all__:
            for module in ("model", "errors", "api", "lsp"):
                found = getattr(import_module(f"truename.{module}"), name, None)
                if found is not None:
                    return found
        raise AttributeError(f"module 'truename' has no attribute {name!r}")

"""The directive at the top of a module that says where its code runs."""

from __future__ import annotations

import re

from truename.text.document import Document

DIRECTIVE = re.compile(r"""(?m)^(["'])use (client|server|strict)\1;?""")


def runs_on(document: Document) -> str:
    """Return "client" or "server" if a module says so, and else ""."""
    return next((found[2] for found in DIRECTIVE.finditer(document.text) if found[2] != "strict"), "")

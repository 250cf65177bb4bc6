"""The components that run in a browser, and the modules that frameworks and bundlers keep out of it."""

from __future__ import annotations

import re

from truename import syntax
from truename.frameworks.base import Framework, Stage
from truename.languages.javascript.readers.directives import runs_on
from truename.text.document import Document

_SERVERS_FILE = re.compile(r"(?:^|/)(?:lib/server|\.server)/|\.server\.\w+\Z")
_SERVERS_MODULE = re.compile(
    r"server-only|next/headers|\$env/\w+/private|node:.*|(?:fs|child_process|net|tls|dns)(?:/promises)?"
)


def _is_a_component(document: Document) -> bool:
    return runs_on(document) == "client" or document.path.endswith((".vue", ".svelte"))


def _needs_a_server(document: Document) -> bool:
    imported = (one.module for one in syntax.imports(document) if not one.deferred)
    return bool(_SERVERS_FILE.search(document.path)) or any(map(_SERVERS_MODULE.fullmatch, imported))


class Browser(Framework):
    stages = (
        Stage("runs in a browser", _is_a_component, _needs_a_server, lambda one: runs_on(one) == "server"),
    )

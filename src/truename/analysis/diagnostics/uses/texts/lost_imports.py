"""The strings that still name something through a module which no longer imports it.

`patch("shop.cart.send")` fails once `cart.py` has dropped its import of `send`, and no checker reads it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.versions import Change
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.syntax import Site, readings
from truename.text.document import Document
from truename.workspace.call import Call


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield those strings, in the texts after the change. Blocks."""
    for old, new in change.pairs():
        if not (old and new and old.path == new.path and Uses.of(new.kind).has_dotted_modules):
            continue
        kept = _imported(new)
        lost = _imported(old) - kept - {"*"}
        if not lost or "*" in kept or syntax.has_errors(new):
            continue
        module = Symbols.of(new.kind).module_parts(new.path)
        near = {*call.snapshot.mentioning(module[-1]), *change.versions}
        for name in sorted(lost - {one.name for one in syntax.outline(new)}):
            paths = near.intersection((*call.snapshot.mentioning(name), *change.versions))
            for document in filter(None, map(change.new, sorted(paths))):
                yield from (Hit(document, site, reason="string") for site in _naming(document, module, name))


def _imported(document: Document) -> set[str]:
    """Return the names that a file's imports bind."""
    return {
        local
        for one in syntax.imports(document)
        for _, local in one.names or (("", one.module.partition(".")[0]),)
    }


def _naming(document: Document, module: list[str], name: str) -> Iterator[Site]:
    """Yield the strings that spell a name after a module's path, or give it to a lookup in that module."""
    last, word = re.escape(module[-1]), re.escape(name)
    pattern = rf"""["']((?:\w+\.)*{last})[.:]({word})["'.]|\((?:\w+\.)*{last},\s*["']({word})["']"""
    for found in re.finditer(pattern, document.text):
        offset, written = found.start(found.lastindex or 0), (found[1] or module[-1]).split(".")
        sites = (site for site in readings.text_sites(document, name) if site.offset == offset)
        if module[-len(written) :] == written:
            yield from (site for site in sites if site.form != "prose")

"""The strings that still name something through a module which no longer imports it, or uses it.

`patch("shop.cart.send")` fails once `cart.py` has dropped its import of `send`, and no checker reads it.
It does nothing once the code that calls `send` has moved to another module.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.versions import Change
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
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
        if "*" in kept or syntax.has_errors(new):
            continue
        lost = _imported(old) - kept - {"*", *(one.name for one in syntax.outline(new))}
        idle = {name for name in kept if _is_used_elsewhere_now(change, old, new, name)}
        module = Symbols.of(new.kind).module_parts(new.path)
        near = {*call.snapshot.mentioning(module[-1]), *change.versions} if lost or idle else set()
        for name in sorted(lost | idle):
            paths = near.intersection((*call.snapshot.mentioning(name), *change.versions))
            for document in filter(None, map(change.new, sorted(paths))):
                for site in _naming(document, module, name):
                    # A member of what is still imported is the same object in any module.
                    is_whole = not document.text.startswith(".", site.offset + len(name))
                    if name in lost or (is_whole and Testing.of(document.kind).is_test_code(document.path)):
                        yield Hit(document, site, reason="string")


def _is_used_elsewhere_now(change: Change, old: Document, new: Document, name: str) -> bool:
    """Return whether the code that used a name has gone to another file, while its import stays."""

    def uses(document: Document | None) -> int:
        sites = syntax.sites(document, name) if document and name in document.text else ()
        return sum(site.role in ("use", "call") and not site.receiver for site in sites)

    if new.text.count(name) >= old.text.count(name) or uses(new) or not uses(old):
        return False
    return any(uses(after) > uses(before) for before, after in change.pairs())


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

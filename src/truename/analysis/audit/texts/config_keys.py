"""Whether a config's key that is named like a field is meant for it."""

from __future__ import annotations

import re

from truename.analysis.audit import text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.usage import Use
from truename.languages.catalog import folder_names
from truename.syntax import spelling

_KEY = re.compile(r"""^([ \t]*(?:- )?)(?:export +)?["']?(?:[\w-]+\.)*([\w-]+)["']?\s*[:=]""", re.MULTILINE)
# How far the keys beside one are read.
_REACH = 8000


def may_fill(exposed: Exposure, use: Use) -> bool:
    """Return whether the key of a config may fill a field, by its name or by the keys beside it."""
    document, site = use
    # A catalog of messages names each after what it labels.
    is_catalog = not folder_names("translation").isdisjoint(document.path.split("/"))
    if len(spelling.parts(site.word)) > 1 and not is_catalog:
        return True
    fields = {
        "".join(spelling.parts(member.name))
        for owner in exposed.owners[:1]
        for member in (owner.declaration.children if owner.declaration else ())
    }
    line = document.line_span(document.line_of(site.offset))[0]
    own = _KEY.match(document.text, line)
    near = _KEY.findall(document.text, max(0, line - _REACH), line + _REACH)
    keys = {"".join(spelling.parts(key)) for indent, key in near if own and len(indent) == len(own[1])}
    shared = {key for key in keys if any(key.endswith(name) for name in fields)}
    if text_sites.is_for_a_tool(exposed.found.call, document.path):
        return site.word.isupper() and len(shared) > 1
    return (len(shared) > 2 and not is_catalog) or 2 * len(shared) >= len(keys) or site.word.isupper()

"""The strings that a checker reads as the renamed name, as it shows by an error once they are left."""

from __future__ import annotations

import re
from collections.abc import Sequence

from truename.model import Diagnostic
from truename.refactor.changeset import ChangeSet
from truename.refactor.proposal import Undecided
from truename.refactor.rename.replacements import Sites

_PLAIN_STRING = re.compile(r"""(["'`])[\w.\[\]-]+\1""")


def take_along(
    sites: Sites, changes: ChangeSet, undecided: Sequence[Undecided], errors: Sequence[Diagnostic]
) -> list[Undecided]:
    """Return the open sites in strings that new errors mark exactly, and count them among `sites`. Blocks."""
    marked = [
        one for one in undecided if one.hit.reason == "string" and _is_marked(sites, changes, one, errors)
    ]
    for one in marked:
        assert one.edits
        sites.put_edit(one.hit.document, one.hit.site.offset, one.edits[0])
    return marked


def _is_marked(sites: Sites, changes: ChangeSet, site: Undecided, errors: Sequence[Diagnostic]) -> bool:
    path, offset = sites.after(site.hit.key)
    own = [error for error in errors if error.path == path and error.end_line == error.line]
    if not (own and site.edits):
        return False
    document = changes.document(path)
    spans = ((document.offset(e.line, e.column), document.offset(e.line, e.end_column)) for e in own)
    return any(
        start < offset < end and _PLAIN_STRING.fullmatch(document.text, start, end) for start, end in spans
    )

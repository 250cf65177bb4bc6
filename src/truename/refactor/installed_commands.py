"""The entry points that an edit changes in a manifest, while the installed project still has the old ones."""

from __future__ import annotations

import re

from truename.analysis.libraries import Libraries
from truename.refactor.changeset import ChangeSet
from truename.text.wording import listed
from truename.workspace.call import Call

# After `=`: a module, perhaps with a name in it.
_ENTRY_POINT = re.compile(r"""=[ "']*([\w.]+(?::[\w.]+)?)""")


def note_outdated(call: Call, changes: ChangeSet) -> None:
    """Tell the caller to install the project again, if an edit calls for that. Blocks."""
    texts, gone = changes.texts(), set[str]()
    for path, text in texts.items():
        if text and call.catalog.is_manifest(path) and path in call.snapshot.files:
            gone |= {*_ENTRY_POINT.findall(call.document(path).text)} - {*_ENTRY_POINT.findall(text)}
    sources = {call.kind(path).family: path for path in (*texts, *changes.moves) if call.kind(path).dialect}
    installed = "".join(Libraries(call, path).entry_points() for path in sources.values()) if gone else ""
    if outdated := sorted(gone.intersection(_ENTRY_POINT.findall(installed))):
        message = f"The entry points of the installed project still lead to {listed(outdated)}."
        call.remark(f"{message} Install it again after this edit, or they fail.", "reinstall")

"""The tags and filters that a changed template uses, and that its engine will not find."""

from __future__ import annotations

from collections.abc import Iterator

from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.overlaid_call import snapshot_with
from truename.analysis.diagnostics.versions import Change
from truename.analysis.libraries import Libraries
from truename.frameworks.django_templates import Templates
from truename.workspace.call import Call


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield the first use of each such name, in the texts after the change. Blocks."""
    pairs = [(old, new) for old, new in change.pairs() if new and not new.kind.family and "{" in new.text]
    settings = call.snapshot.containing("DjangoTemplates") if pairs else []
    if not settings:
        return
    project = snapshot_with(call, change.after) if change.after else call.snapshot
    templates = Templates(project, Libraries(call, settings[0]).installed(standard=False))
    for old, new in pairs:
        earlier = {site.word for site in templates.unknown_names(old)} if old else set()
        for site in (site for site in templates.unknown_names(new) if site.word not in earlier):
            if not templates.has_precedent(site.word, [*change.versions]):
                yield Hit(new, site, reason="unknown")

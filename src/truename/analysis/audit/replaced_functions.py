"""The calls of a module's function that code has replaced with ours: `time.sleep = clock.sleep`."""

from __future__ import annotations

import re

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.audit.verdict import Resolution


def review(found: Findings) -> None:
    """Make such calls possible. They keep the other function's name, so they stop no edit."""
    assigning = re.compile(rf"{re.escape(found.main.name)} = (?:[\w.]+\.)?(?={re.escape(found.main.name)}\b)")
    replaced = {
        target
        for key, (document, site) in found.uses.items()
        if site.write and site.receiver and (value := assigning.match(document.text, site.offset))
        if (document.path, value.end()) in found.verdicts
        for target in found.resolutions.get(key, Resolution()).targets
        if target.kind == "function"
    }
    for key, use in found.uses.items() if replaced else ():
        is_replaced = not replaced.isdisjoint(found.resolutions.get(key, Resolution()).targets)
        if is_replaced and use.site.role == "call" and key not in found.verdicts:
            found.verdicts[key] = Hit(*use, reason="indirect", harmless=True)

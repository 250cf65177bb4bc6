"""The values that depend on their place among a module's statements, as those change some state in turn."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from truename.analysis.symbols import places
from truename.languages.semantics.scopes import Reference
from truename.refactor.move_symbol.transfer import Source, Transfer
from truename.text.document import Document

# What follows a collection that changes in a way which tells the order of the changes.
_IN_ORDER = re.compile(r"\.(?:append(?:left)?|extend|insert|push|unshift|pop(?:left)?|shift|next)\(")


def blockers(transfer: Transfer, source: Source) -> Iterator[str]:
    """Yield why moved code would meet another state as it loads, which is then after all that stays."""
    document, units = source.document, transfer.facet.units(source.document)
    staying = {name for unit in units for name in unit.names} - {*source.names}
    uses = [
        use for use in transfer.scopes.references(document, staying) if not (use.types_only or use.export)
    ]
    variables = {name for unit in units if unit.is_variable for name in unit.names}
    changing = {use for use in uses if use.name in variables and _changes(document, use)}

    @cache
    def within(function: str) -> list[Reference]:
        """Return the uses in the body of a function."""
        bodies = [unit for unit in units if function in unit.names]
        return [use for use in uses if not use.at_load and any(unit.holds(use.offset) for unit in bodies)]

    def touched(start: Reference) -> tuple[set[str], set[str]]:
        """Return the names that a use reaches, through the functions that it calls, and those it changes."""
        found, seen = [start], set[str]()
        for use in found:
            if use.name not in seen and _is_called(document, use):
                seen.add(use.name)
                found += within(use.name)
        return {use.name for use in found}, {use.name for use in found if use in changing}

    # The assignments at the top level are not marked as uses at load time.
    running = [
        use
        for use in uses
        if use.at_load or (use.write and not places.enclosing_callable(document, use.offset))
    ]
    later = [(use, touched(use)) for use in running if not source.moves(use.offset)] if changing else []
    for first in (use for use in running if later and source.moves(use.offset)):
        reached, changed = touched(first)
        for then, (other_reached, other_changed) in later:
            shared = (reached & other_changed) | (changed & other_reached)
            if shared and then.offset > first.offset:
                lines = f"Lines {document.line_of(first.offset)} and {document.line_of(then.offset)}"
                yield f"{lines} of {source.path} share {min(shared)} as it loads, and would change places."
                return


def _changes(document: Document, use: Reference) -> bool:
    is_used_up = _IN_ORDER.match(document.text, use.end) or document.text.endswith("next(", 0, use.offset)
    return use.write or bool(is_used_up)


def _is_called(document: Document, use: Reference) -> bool:
    return document.text.startswith("(", use.end) or document.text.endswith("@", 0, use.offset)

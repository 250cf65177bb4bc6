"""The settings and tests that name a logger, which moved code would no longer write to."""

from __future__ import annotations

import re

from truename.languages.semantics.moves import Moves
from truename.languages.semantics.symbol_moves import SymbolMoves
from truename.refactor.move_symbol.transfer import Source, Transfer
from truename.refactor.pending_project import files_holding, site_at
from truename.text.document import Document

_AS_KEY = re.compile(r"""["']?\s*:\s*[{\n]""")


def doubt_their_names(transfer: Transfer, source: Source) -> None:
    """List the strings that name the old module's logger or a parent that the new one's lacks. Blocks."""
    facet, text = transfer.facet, source.document.text
    if not any(facet.own_logger.search(text, one.head, one.end) for one in (*source.units, *source.copied)):
        return
    old, new = (facet.dotted_name(transfer.resolver, path) for path in (source.path, transfer.target.path))
    parts = old.split(".")
    for name in (".".join(parts[:length]) for length in range(len(parts), 0, -1)):
        if f"{new}.".startswith(f"{name}."):
            return
        whole = re.compile(rf"(?<![\w./-]){re.escape(name)}(?![\w./-])")
        for document in files_holding(transfer.call, name):
            sites = (found for found in whole.finditer(document.text) if _is_a_logger(facet, document, found))
            transfer.proposal.undecided += (site_at(document, one.start(), name, "string") for one in sites)


def _is_a_logger(facet: SymbolMoves, document: Document, name: re.Match[str]) -> bool:
    """Return whether a string is given for a logger's name, or is a key among the settings of loggers."""
    text, (start, end) = document.text, name.span()
    is_set_up = facet.logger_settings.search(text, 0, start) and _AS_KEY.match(text, end)
    is_given = is_set_up or facet.logger_argument.search(text, max(0, start - 80), start)
    return bool(is_given) and Moves.of(document.kind).context(document, start) == "string"

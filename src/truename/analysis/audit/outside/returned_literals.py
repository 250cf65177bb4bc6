"""Where a literal goes that a function returns, as a plug-in returns its hooks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Use
from truename.analysis.symbols import places
from truename.syntax import arguments

_MOST_VALUES = 200
# What precedes a value that is given to a variable, and one that is taken apart at once.
_KEPT = re.compile(r"\b(?:const|let|var) ([\w$]+)(?::[^=\n]+)? = (?:await )?(?:[\w$]+\.)*\Z")
_UNPACKED = re.compile(r"\{[^{}.]*\} = (?:await )?(?:[\w$]+\.)*\Z")
_REACH = 300


@dataclass
class Results:
    # The calls whose result holds the literal, and the uses of the variables that keep such a result.
    values: list[Use] = field(default_factory=list)
    # The first place from which it could not be followed.
    lost: Use | None = None


def follow(found: Findings, holding: list[Use]) -> Results:
    """Return what becomes of a key's literal, or of the variables that hold it, once returned. Blocks."""
    results = Results()
    pending = [use for use in holding if arguments.returning(use.document, use.site.offset)]
    seen = {use.key for use in pending}
    for use in pending:
        following = [*_next_values(found, use)]
        if not following or len(seen) > _MOST_VALUES:
            results.lost = results.lost or use
            continue
        for value in (one for one in following if one.key not in seen and not _gives_a_member(one)):
            seen.add(value.key)
            pending.append(value)
            results.values.append(value)
    return results


def _next_values(found: Findings, value: Use) -> Iterator[Use]:
    """Yield the uses of the function that returns a value, or of the variable that keeps it."""
    (document, site), call = value, found.call
    if function := arguments.returning(document, site.offset):
        name = "" if function.name is None else places.word_at(document, function.name)
        paths = text_sites.files_outside_tests(call, found.main, name) if name else ()
        uses = text_sites.code_sites(call, paths, name)
    elif kept := _KEPT.search(document.text, max(0, site.offset - _REACH), site.offset):
        uses = text_sites.code_sites(call, [document.path], kept[1])
    else:
        uses = []
    yield from (use for use in uses if use.site.role in ("call", "use"))


def _gives_a_member(value: Use) -> bool:
    """Return whether code only takes members from a variable, or from the result of a call."""
    (document, site), text = value, value.document.text
    end = site.offset + len(site.word)
    if text.startswith("(", end):
        end = arguments.span_after(document, end)[1]
    is_unpacked = _UNPACKED.search(text, max(0, site.offset - _REACH), site.offset)
    return bool(is_unpacked) or text.startswith((".", "?."), end)

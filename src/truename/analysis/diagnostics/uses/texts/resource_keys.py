"""The code that takes a name from a style sheet, a catalog of messages or a layout which no longer has it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.diagnostics.uses.texts import placeholders, program_files
from truename.analysis.diagnostics.versions import Change, changed_spans
from truename.languages.catalog import folder_names
from truename.syntax import Site, spelling
from truename.text.document import Document
from truename.text.paths import folder_of, join, name_of
from truename.workspace.call import Call

_MOST_KEYS = 100
_SCOPED_SHEET = re.compile(r"\.module\.(?:s?css|less|sass)\Z")
# A class, an id, an animation or a value that a sheet exports.
_IN_A_SHEET = re.compile(r"(?:[.#]|@keyframes |@value )([A-Za-z_][\w-]*)")
# With these a sheet has names that it does not spell.
_BUILDS_NAMES = re.compile(r"&[_-]|[#@]\{|@(?:import|include|forward)\b|:export\b")
_BLOCK = re.compile(r"\{%-? *block +(\w+)")


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield those uses, in the texts after the change. Blocks."""
    for old, new in change.pairs():
        if new and new.kind.family:
            yield from _of_scoped_sheets(change, new, changed_spans(old, new))
        elif old and new and _SCOPED_SHEET.search(new.path):
            lost = _names_in_sheet(old) - _names_in_sheet(new)
            for user in program_files.texts_holding(call, change, name_of(new.path)) if lost else ():
                uses = _of_scoped_sheets(change, user, [(0, len(user.text))])
                yield from (hit for hit in uses if _word(hit.site.word) in lost)
        elif old and new and new.kind.role == "template":
            yield from _of_blocks(call, change, old, new)
        elif old and new and not folder_names("translation").isdisjoint(new.path.split("/")):
            yield from _of_messages(call, change, old, new)


def _word(name: str) -> str:
    """Return what the spellings `nav-item` and `navItem` have in common."""
    return "".join(spelling.parts(name))


def _names_in_sheet(sheet: Document) -> set[str]:
    return set(map(_word, _IN_A_SHEET.findall(sheet.text)))


def _of_scoped_sheets(change: Change, user: Document, spans: list[tuple[int, int]]) -> Iterator[Hit]:
    """Yield the members that some spans take from an imported sheet, and that the sheet lacks."""
    for one in syntax.imports(user) if ".module." in user.text else ():
        is_sheet = one.module.startswith(".") and _SCOPED_SHEET.search(one.module)
        sheet = change.new(join(folder_of(user.path), one.module)) if is_sheet else None
        if sheet is None or _BUILDS_NAMES.search(sheet.text):
            continue
        holders = "|".join(re.escape(local) for name, local in one.names if name in ("default", "*"))
        taken = re.compile(rf"""(?<![\w./-])(?:{holders})(?:\.(\w+)|\[["']([\w-]+)["']\])""")
        for found in (each for span in spans for each in taken.finditer(user.text, *span)) if holders else ():
            group = found.lastindex or 0
            if _word(found[group]) not in _names_in_sheet(sheet):
                yield Hit(user, Site(found[group], found.start(group), "use"), reason="unknown")


def _of_blocks(call: Call, change: Change, old: Document, new: Document) -> Iterator[Hit]:
    """Yield the blocks that templates fill for a layout which has lost them, and has no base of its own."""
    lost = set(_BLOCK.findall(old.text)) - set(_BLOCK.findall(new.text))
    if not lost or re.search(r"\{%-? *extends\b", new.text):
        return
    for heir in program_files.texts_holding(call, change, name_of(new.path)):
        base = re.search(r"""\{%-? *extends +["']([\w./-]+)["']""", heir.text)
        if base and f"/{new.path}".endswith(f"/{base[1]}"):
            filling = (found for found in _BLOCK.finditer(heir.text) if found[1] in lost)
            yield from (
                Hit(heir, Site(one[1], one.start(1), "string"), reason="other_language") for one in filling
            )


def _of_messages(call: Call, change: Change, old: Document, new: Document) -> Iterator[Hit]:
    """Yield the arguments that ask for a message which a catalog in JSON has lost, or given a placeholder."""
    try:
        before, after = (dict(_messages(json.loads(one.text), "")) for one in (old, new))
    except ValueError:
        return
    # A message with plural forms is asked for without their suffix.
    lost = sorted(before.keys() - after.keys() - {one.rpartition("_")[0] for one in after})
    gained = {key: placeholders.new_in_message(before[key], after[key]) for key in after if key in before}
    what = "messages that a catalog has lost or changed were searched for uses; check a smaller change."
    for key in call.capped([*lost, *filter(gained.get, gained)], _MOST_KEYS, what):
        for user, site in _asking_for(call, change, key):
            if key not in gained:
                yield Hit(user, site, reason="string")
            elif lacking := placeholders.first_lacking(user, site.offset, gained[key]):
                yield Hit(user, site, reason="unfilled", via=lacking)


def _asking_for(call: Call, change: Change, key: str) -> Iterator[Use]:
    asking = re.compile(rf"""(?:\(\s*|=\{{?)["'`](?:[\w-]+:)?({re.escape(key)})["'`]""")
    for user in program_files.texts_holding(call, change, key):
        matches = asking.finditer(user.text) if user.kind.family or user.kind.role == "template" else ()
        yield from (Use(user, Site(key, found.start(1), "string")) for found in matches)


def _messages(catalog: object, above: str) -> Iterable[tuple[str, str]]:
    """Yield the dotted path and the text of each message. A group of them has no text."""
    for key, value in catalog.items() if isinstance(catalog, dict) else ():
        yield above + key, value if isinstance(value, str) else ""
        yield from _messages(value, f"{above}{key}.")

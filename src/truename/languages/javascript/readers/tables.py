"""The code that takes the keys of a JavaScript object as data: it lists them, or looks one up."""

from __future__ import annotations

import re

from truename import syntax
from truename.syntax import readings
from truename.text.document import Document

_QUALIFIER = r"(?:[\w$]+\.)*\Z"
_LISTING = re.compile(rf"\b(?:Object\.(keys|entries|getOwnPropertyNames)|Reflect\.ownKeys)\({_QUALIFIER}")
_LOOP = re.compile(rf"\bfor \((?:\w+ )?(\[?)([\w$]*)[^()]*? (in|of) (?:[\w.]+\()?{_QUALIFIER}")
# The methods that follow a listing, up to the first parameter of a callback.
_CALLBACK = re.compile(
    r"\)(?: as [^()]*\))?(?:\s*\.(?:sort|reverse)\(\))?"
    r"\s*\.(?:(?P<fold>reduce)|map|flatMap|forEach|some|every)"
    r"\((?:async )?(?:function ?\w*)?\(?(?(fold)[^,]*, )(?P<pair>\[?)(?P<key>[\w$]*)(?=[,:)\]]| =>)"
)
_TESTED = re.compile(rf"""([\w$.)\]"']+) in {_QUALIFIER}""")
_OWN_TEST = re.compile(rf"\bhasOwn(?:Property\.call)?\({_QUALIFIER}")
_ASKED = re.compile(r"(?:\.hasOwnProperty\(|, )([^()]+)")
_INDEX = re.compile(r"(?: as [^()\n]*\))?(?:\?\.)?\[(?P<index>(?:[^\[\]\n]|\[\w*\])*)\](?! = )")
_LITERAL = re.compile(r"""(?:(["'`])[^"'`$]*\1|\d+)\Z""")
_BOUND_TO_KEYS = (
    r"\bfor \(\w* ?\[?KEY\b[^()]*(?: in |Object\.)|\bObject\.(?:keys|entries)\([^;]*[(\[ ]KEY[ ,):]"
)
# With KEY for a listed key: the uses that only reach a value, or compare the key with a string in the code.
_KEPT_INSIDE = (
    r"""\[KEY(?: as [^\]]*)?\]|\bhas(?:Own\w*)?(?:\.call)?\((?:[\w$.]+, )?KEY\)|\bKEY in """
    r"""|\bkey=\{KEY\}|\bKEY [!=]==? ["']"""
)
_REACH = 200


def is_listed(document: Document, start: int, end: int) -> bool:
    """Return whether code takes the keys of the object in a span, and does more with them than index."""
    text = document.text
    before = text, max(0, start - _REACH), start
    listing, loop = _LISTING.search(*before), _LOOP.search(*before)
    if not text.startswith((")", " as "), end) or text.startswith(").length", end):
        return False
    if loop and (listing or loop[3] == "in"):
        return _is_taken(document, loop.start(2), loop[2], "for_in_statement")
    if listing and (callback := _CALLBACK.match(text, end)):
        is_the_key = bool(callback["pair"]) == (listing[1] == "entries")
        return not is_the_key or _is_taken(document, callback.start("key"), callback["key"], "arguments")
    return listing is not None


def computed_key(document: Document, start: int, end: int) -> str:
    """Return the computed key that the object in a span is asked for, if no checker ties it to its keys."""
    key = _key_asked_for(document, start, end)
    if not key or _LITERAL.match(key):
        return ""
    # The keys that an object itself gives follow a rename.
    name, around = re.escape(key.partition(" ")[0]), syntax.enclosing(document, start)
    bound = re.compile(_BOUND_TO_KEYS.replace("KEY", name))
    return "" if bound.search(document.text, around.start if around else 0, end) else key


def _key_asked_for(document: Document, start: int, end: int) -> str:
    """Return the expression that the object in a span is tested for or indexed by, if that is unchecked."""
    text = document.text
    before = text, max(0, start - _REACH), start
    if tested := _TESTED.search(*before):
        return "" if text.startswith((".", "["), end) else tested[1]
    if asked := _ASKED.match(text, end):
        return asked[1] if text[end] == "." or _OWN_TEST.search(*before) else ""
    indexed = _INDEX.match(text, end)
    is_checked = document.path.endswith(("ts", "tsx")) or 'lang="ts"' in text
    return indexed["index"] if indexed and (not is_checked or " as " in indexed[0]) else ""


def _is_taken(document: Document, offset: int, key: str, scope: str) -> bool:
    """Return whether the variable that an offset binds to each key has a use that lets the key out."""
    trail = readings.trail_at(document, offset)
    level = trail.above({scope}, len(trail.nodes)) if key else None
    if level is None:
        return False
    name = re.escape(key)
    code = re.sub(
        _KEPT_INSIDE.replace("KEY", name), "", document.text[offset + len(key) : trail[level].end_byte]
    )
    return bool(re.search(rf"(?<![\w$.]){name}(?![\w$]|:|=[{{\"])", code))

"""The calls in a variable's initializer that are made for their effect, which would go with the variable."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import syntax
from truename.languages.semantics.inference import Inference
from truename.syntax import Declaration, Site
from truename.text.comma_list import line_start
from truename.text.document import Document

# A call that sets something up, or makes an extension of an application.
_LASTING = re.compile(
    r"(?:(?i:(?:must_?)?(?:register|subscribe|listen|observe|watch|schedule|install|mount|spawn|serve|setup))"
    r"(?![a-z])\w*|on|once|use|start|init(?:_app)?|set(?:Interval|Timeout)|load_dotenv"
    r"|add_?(?i:\w*(?:listener|handler|callback|hook|argument|parser|route|job)))\("
    r"|[A-Z]\w*\(\s*(?:app=)?(?:app|application|server)\s*[,)]"
)
# What a search of some text has found, whose `start` is a position.
_MATCH = re.compile(r"(?i:match|search)(?:\(\.*\))?\Z")
# What stands before a call whose result is not used. Group 1 is the variable on which it is made.
_STATEMENT = re.compile(r"\s*(?:await )?(?:(\w+)\.(?:\w+\.)*)?")


def lasting_call(document: Document, variable: Declaration) -> str:
    """Return what such a call names, as that name or its code in the same file suggests, or "". Blocks."""
    for site in _calls_in(document, variable.offset, variable.end):
        own = (one for one in syntax.outline(document) if one.name == site.word and one.kind == "function")
        is_acting = not site.receiver and any(_acts(document, function) for function in own)
        if is_acting or (_LASTING.match(document.text, site.offset) and not _MATCH.search(site.receiver)):
            return site.word
    return ""


def _acts(document: Document, function: Declaration) -> bool:
    """Return whether a function has a statement that is only a call, and not on its own variable."""
    start, text = function.signature[1], document.text
    local = {
        site.word for site in syntax.identifiers(document, start, function.end) if site.role == "binding"
    }
    for site in _calls_in(document, start, function.end):
        before = _STATEMENT.fullmatch(text, max(start + 1, line_start(text, site.offset)), site.offset)
        kinds = [kind for kind, _, _ in syntax.ranges(document, site.offset)]
        is_an_operand = any("argument" in kind or "assignment" in kind or "return" in kind for kind in kinds)
        if before and before[1] not in local and not is_an_operand:
            return True
    return False


def _calls_in(document: Document, start: int, end: int) -> Iterator[Site]:
    """Yield the calls between two offsets, but for those in a function that starts there."""
    functions = Inference.of(document.kind).functions
    for site in syntax.identifiers(document, start, end):
        around = syntax.ranges(document, site.offset) if site.role == "call" else None
        if around and not any(kind in functions and first > start for kind, first, _ in around):
            yield site

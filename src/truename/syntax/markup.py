"""How a word reads in markup: in a template's tag or directive, in an attribute, or in a script."""

from __future__ import annotations

import re
from functools import lru_cache

from truename.syntax.facts import PROSE, Reading
from truename.syntax.textual import is_translated, qualifier

# How far the text around a word is read.
_REACH = 400
_TAGS = (
    ("{{", "}}"), ("{%", "%}"), ("<%", "%>"), ("${", "}"), ("#{", "}"), ("*{", "}"), ("@{", "}"),
    ("<?", "?>"), ("{!!", "!!}"), ("@php", "@endphp"),
)  # fmt: skip
_TEMPLATE_COMMENT = re.compile(r"\s*-?\s*(?:/\*|!(?![\s$])|comment\b)|--\s")
# A section of Mustache or Handlebars makes an object's members the variables inside it.
_SECTION = re.compile(r"\{\{~?#(?!if\b|unless\b)")
_ATTRIBUTE = re.compile(r"""([\w:@*#.()\[\]-]+)=(?:"([^"]*)|'([^']*))\Z""")
_FORM_METHOD = re.compile(r"""<form\s(?:[^<]*\s)?method=["']\Z""")
_BINDING = re.compile(
    r"[\[(*@:#]|on-?[a-zA-Z]+$|(?:v|x|n|ng|data-ng|hx-on|wire|bind)[-:]|th:|tal:|data-(?:bind|action)$"
    r"|[\w-]+\.[a-z-]+$"
)
_PRESENTATION = re.compile(
    r"class|id|type|rel|for|href|src|style|role|title|alt|placeholder|content|lang|aria-.*"
)
_COMPARISON = re.compile(r"[=!]=|&[lg]t;|&amp;&amp;|\|\|")
_DIRECTIVE = re.compile(r"(?<!\w)@(?!media|supports|container)(?:(?:else )?[a-zA-Z]+ ?\(|let\b(?=[^;]*\Z))")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'|`[^`]*`""")
_MARKUP = re.compile(r"""<[a-zA-Z][\w:.-]*[\s/>]|@(?:if|for|switch) ?\(|\bon[a-z]+=\\?["']""")
_SCRIPT = re.compile(r"<script\b(?![^>]*(?:json|template|html|handlebars|importmap))[^>]*>", re.IGNORECASE)
_SCRIPT_END = re.compile("</script", re.IGNORECASE)
_IMPORT_LIST = re.compile(r"\bimport\s[\w\s,]*\{[^{}]*\Z")


def is_in_a_comment(text: str, offset: int) -> bool:
    return _is_between(text, offset, "<!--", "-->")


def is_in_a_tag(text: str, offset: int) -> bool:
    """Return whether an offset is in a tag of the kind that a server fills before it sends a page."""
    return any(_is_between(text, offset, *marks) for marks in _TAGS[:3])


def in_tag(text: str, start: int, end: int, first: int, last: int) -> Reading | None:
    """Return how a word reads in a template's tag, or None if it is in none.

    The template lies between the offsets `first` and `last`.
    """
    for opening, closing in _TAGS:
        if (
            _is_between(text, start, opening, closing, first)
            and text.find(closing, end, min(last, end + _REACH)) >= 0
        ):
            before = text[text.rfind(opening, 0, start) + len(opening) : start]
            if _TEMPLATE_COMMENT.match(before):
                return PROSE
            if len(opening) == 2 and closing == "}" and not before and text[start:end].isupper():
                return Reading("setting")
            after = text[end : end + _REACH]
            is_alone = not before.strip(" {#^&") and after.lstrip().startswith(("}", "."))
            if is_alone and _selects_a_member(text, opening, first, start):
                return Reading("template", ".")
            return _in_expression(before, after)
    return None


def in_element(before: str, after: str, is_page: bool) -> Reading | None:
    """Return how a word reads inside a tag of HTML or XML or in a directive, or None if it is in neither."""
    if is_page and _FORM_METHOD.search(before):
        return PROSE
    if attribute := _ATTRIBUTE.search(before):
        return _in_attribute(attribute[1], attribute[2] or attribute[3] or "", after, is_page)
    if re.search(r"\s[\[(*#@:]+\Z", before) and re.match(r"[\])]*=", after):
        return Reading("template")
    for directive in _DIRECTIVE.finditer(before):
        code = before[directive.end() :]
        if directive[0].endswith("let") or _stays_open(code):
            return _in_expression(code, after)
    if re.search(r"</?\Z", before):
        return PROSE if is_page else Reading("setting")
    # The whole text of an element is a method's signature.
    is_signature = not is_page and before.endswith(">") and re.match(r"\([\w ,*]*\)<", after)
    return Reading("name") if is_signature else None


@lru_cache(maxsize=4)
def holds(pattern: re.Pattern[str], text: str, first: int, last: int) -> bool:
    """Return whether a string has a match. It is searched once, and not for each of its many words."""
    return bool(pattern.search(text, first, last))


def in_quoted_markup(text: str, start: int, after: str, first: int, last: int) -> Reading | None:
    """Return how a word reads in a handler or a bound attribute of a string's markup, or None."""
    if not holds(_MARKUP, text, first, last):
        return None
    reading = in_element(text[max(first, start - _REACH) : start].replace("\\", ""), after, is_page=True)
    return reading if reading and reading.form == "template" else None


def in_script(text: str, start: int, line: str) -> Reading | None:
    """Return how a word reads in the code of a page's script, or None if it is in none, or in a string.

    `line` is the text before it on its line.
    """
    opened = max(text.rfind("<script", 0, start), text.rfind("<SCRIPT", 0, start))
    tag = _SCRIPT.match(text, opened, start) if opened >= 0 else None
    if tag is None or _SCRIPT_END.search(text, tag.end(), start):
        return None
    code = _QUOTED.sub("", line[-(start - tag.end()) :] if start > tag.end() else "")
    if re.search("[\"'`]", code):
        return None
    if "//" in code or _is_between(text, start, "/*", "*/", tag.end()):
        return PROSE
    if _IMPORT_LIST.search(text, max(tag.end(), start - _REACH), start):
        return Reading("code")
    return Reading(
        "script", qualifier(line) or ("." if line.endswith(".") and not line.endswith("..") else "")
    )


def _in_attribute(name: str, value: str, after: str, is_page: bool) -> Reading:
    """Return how a word reads in an attribute, given the part of the value that stands before it."""
    ends = after.startswith(("'", '"'))
    if ends and (value.endswith("callback=") or (value == "#" and name.startswith("on"))):
        return Reading("name")
    if name.startswith("tal:"):
        return _in_expression(value.replace("/", "."), after)
    if _BINDING.match(name) or value.startswith("javascript:"):
        return _in_expression(value.removeprefix("javascript:"), after)
    if is_page and _PRESENTATION.fullmatch(name):
        return PROSE
    if ends and re.fullmatch(r"\.*(?:[\w$]+[.:#$]+)*", value):
        return Reading("name", qualifier(value))
    # A condition is evaluated on some object.
    is_condition = not is_page and _COMPARISON.search(value + re.split("[\"']", after)[0])
    reading = _in_expression(value, after) if is_condition else PROSE
    return reading._replace(receiver=reading.receiver or ".") if reading.form == "template" else reading


def _in_expression(before: str, after: str) -> Reading:
    """Return how a word reads in a template's expression, which may hold strings of its own."""
    quoted = _QUOTED.sub("", before)
    if opened := re.search("[\"']", quoted):
        inside = quoted[opened.end() :]
        if is_translated(before):
            return PROSE
        if re.fullmatch(r"[-\w.:\\]*", inside) and after.startswith(opened[0]) and not inside.endswith("-"):
            return Reading("name", qualifier(inside))
        # The string is a handler, as in `onclick: "save()"`.
        is_call = not inside and after.startswith("(")
        return Reading("expression") if is_call else PROSE
    return Reading("template", qualifier(before) or ("." if before.endswith(".") else ""))


def _selects_a_member(text: str, opening: str, first: int, start: int) -> bool:
    """Return whether a name that fills a tag is a member of some object, and no variable."""
    if opening == "{{":
        return bool(_SECTION.search(text, first, start))
    return opening == "*{" or (opening == "#{" and text.startswith("<?xml") and "<html" not in text)


def _stays_open(code: str) -> bool:
    """Return whether the code that follows an opening bracket never closes it."""
    depth = 1
    for bracket in re.findall(r"[()]", _QUOTED.sub("", code)):
        depth += 1 if bracket == "(" else -1
        if not depth:
            return False
    return True


def _is_between(text: str, offset: int, opening: str, closing: str, first: int = 0) -> bool:
    opened = text.rfind(opening, max(first, offset - _REACH), offset)
    return opened >= 0 and text.find(closing, opened + len(opening), offset) < 0

"""A scanner for the HTML-like markup of components. It blanks out all that is not code.

The code keeps its offsets. The punctuation that makes each expression a statement is written over the
markup around it: `:title="name"` becomes `;[name]`. No grammar for HTML takes the braces of Svelte and Astro.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from truename.syntax.host import Embedded, Piece, Span
from truename.text.document import Document

# The parts of a style sheet that name other files.
_STYLE_LINK = re.compile(r"@(?:use|forward|import)\b[^;\n]*|\burl\([^()]*\)")
_TAG = re.compile(r"<(/?)([A-Za-z][^\s/>{]*)")
_ATTRIBUTE_NAME = re.compile(r"[\s/]*+([^\s=>/{]*)(\s*=\s*)?")
_UNQUOTED = re.compile(r"[^\s>]*")
# A quote after a letter is an apostrophe in the text of JSX.
_SCRIPT_TOKEN = re.compile(
    r"""[{}]|(?<!\w)(["'])(?:\\.|[^\\\n])*?\1|`(?:\\.|[^\\])*?`|(?<![:\\])//[^\n]*|/\*.*?\*/""", re.DOTALL
)


@dataclass(frozen=True, slots=True)
class Attribute:
    # Empty for an expression that stands alone, such as `{...rest}`.
    name: str
    start: int
    # Without its quotes, but with its braces.
    value: Span | None


@dataclass(slots=True)
class Tag:
    """An opening or a closing tag."""

    text: str = field(repr=False)
    name: str
    start: int
    name_start: int
    end: int = 0
    attributes: list[Attribute] = field(default_factory=list)

    def value(self, name: str) -> str:
        """Return the text of an attribute's value, or ""."""
        span = next((each.value for each in self.attributes if each.name == name), None)
        return self.text[slice(*span)] if span else ""


class Markup:
    """Reads one file. A subclass says which elements, attributes and interpolations are code."""

    # What starts an expression in text.
    opener: str

    def __init__(self, document: Document) -> None:
        self.text = document.text
        self.found = Embedded(document)
        self.code = list(re.sub(r"[^\r\n]", " ", self.text))

    def read(self, offset: int = 0) -> Embedded:
        """Return the code of the markup from an offset on."""
        text = self.text
        marks = re.compile(rf"<!--.*?(?:-->|\Z)|{_TAG.pattern}|{re.escape(self.opener)}", re.DOTALL)
        while mark := marks.search(text, offset):
            self._prose(offset, mark.start())
            if mark[0] == self.opener:
                offset = self.interpolation(mark.start(), len(text))
            elif not mark[2]:
                self._prose(*mark.span())
                offset = mark.end()
            else:
                tag = self._tag(mark)
                offset = tag.end
                if mark[1] or not self.is_raw(tag):
                    self.element(tag)
                elif text.endswith("/>", 0, offset):
                    self.raw_element(tag, offset - 1, offset - 1)
                else:
                    closing = re.compile(rf"</{tag.name}\s*>|\Z").search(text, offset)
                    assert closing
                    self.raw_element(tag, offset, closing.start())
                    for link in (
                        _STYLE_LINK.finditer(text, offset, closing.start()) if tag.name == "style" else ()
                    ):
                        self._prose(*link.span())
                    offset = closing.end()
        self._prose(offset, len(text))
        return self.finish()

    def is_raw(self, tag: Tag) -> bool:
        """Return whether an element's content is not markup."""
        return tag.name in ("script", "style")

    def raw_element(self, tag: Tag, start: int, end: int) -> None:
        """Read an element whose content, between these offsets, is not markup."""

    def element(self, tag: Tag) -> None:
        """Read any other tag."""

    def interpolation(self, start: int, limit: int) -> int:
        """Read the expression whose opener is at an offset, and return the offset after it."""
        raise NotImplementedError

    def finish(self) -> Embedded:
        self.found.pieces = [Piece(0, "".join(self.code))]
        return self.found

    def content(self, start: int, end: int) -> None:
        """Read text that may hold interpolations."""
        while (opener := self.text.find(self.opener, start, end)) >= 0:
            self._prose(start, opener)
            start = self.interpolation(opener, end)
        self._prose(start, end)

    def keep(self, start: int, end: int) -> None:
        """Make a span of the file code."""
        self.code[start:end] = self.text[start:end]

    def put(self, offset: int, code: str) -> None:
        """Write code that the file does not hold."""
        if 0 <= offset <= len(self.code) - len(code):
            self.code[offset : offset + len(code)] = code

    def script(self, start: int, end: int) -> None:
        self.put(start - 1, ";")
        self.keep(start, end)
        self.put(end, ";")

    def expression(self, start: int, end: int, brackets: str = "[]") -> None:
        """Make a span a statement. An array literal takes a list, a spread or nothing as well as a value."""
        if self.code[start - 2 : start - 1] == [" "]:
            self.put(start - 2, ";")
        self.put(start - 1, brackets[0])
        self.keep(start, end)
        self.put(end, brackets[1])

    def _prose(self, start: int, end: int) -> None:
        if self.text[start:end].strip():
            self.found.prose.append((start, end))

    def _tag(self, opening: re.Match[str]) -> Tag:
        text, offset = self.text, opening.end()
        tag = Tag(text, opening[2], opening.start(), opening.start(2))
        while found := _ATTRIBUTE_NAME.match(text, offset):
            offset, value = found.end(), None
            if found[2] or (not found[1] and text.startswith("{", offset)):
                value, offset = self._value(offset)
            elif not found[1]:
                break
            tag.attributes.append(Attribute(found[1], found.start(1), value))
        tag.end = min(offset + 1, len(text))
        return tag

    def _value(self, start: int) -> tuple[Span, int]:
        """Return the span of the attribute value at an offset, and the offset after it."""
        text, quote = self.text, self.text[start : start + 1]
        if quote == "{":
            end = max(closing_brace(text, start, len(text)), start) + 1
            return (start, end), end
        if quote not in ("'", '"'):
            unquoted = _UNQUOTED.match(text, start)
            assert unquoted
            return unquoted.span(), unquoted.end()
        end = start + 1
        while end < len(text) and text[end] != quote:
            end = (max(closing_brace(text, end, len(text)), end) if text[end] == self.opener else end) + 1
        return (start + 1, end), min(end + 1, len(text))


def closing_brace(text: str, start: int, limit: int) -> int:
    """Return the offset of the brace that closes the one at `start`, or -1 if none does before `limit`."""
    depth = 0
    for token in _SCRIPT_TOKEN.finditer(text, start, limit):
        depth += (token[0] == "{") - (token[0] == "}")
        if not depth:
            return token.start()
    return -1


def camel_case(name: str) -> str:
    """Return a name with hyphens as code writes it: `onPick` for `on-pick`."""
    return re.sub(r"-(\w)", lambda found: found[1].upper(), name)

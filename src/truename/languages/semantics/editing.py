"""What a rename, an insertion and a deletion must know of a language's syntax."""

from __future__ import annotations

import re

from truename import syntax
from truename.languages.facet import Facet
from truename.syntax import Declaration, Site
from truename.text.document import Document
from truename.text.splice import Edit

_MAY_HOLD_A_LONG_STRING = re.compile(r"\"\"\"|'''|`|\[=*\[|[rR@]#*\"|<<|\\\n")


class Editing(Facet):
    module = "editing"

    # The statement that a block needs when it holds nothing else. Empty if a block may be empty.
    empty_block = ""
    # The blank lines between two declarations at the top level, if the language's style fixes them.
    top_level_gap: int | None = None
    # Commas part the members of an enum.
    enum_commas = True
    # Matches the start of a comment.
    comment = re.compile(r"//|/\*|--|#(?![\[!]|\s*(?:define|if|include|pragma))")
    # Matches a line that closes a declaration, and one that leads up to it. Both are as deep as its head.
    closer = re.compile(r"[})\]]|end\b")
    prefix = re.compile(r"@|#|//|/\*|--|\[|template\b")

    def renamed(self, document: Document, site: Site, new: str, *, member: bool) -> str:
        """Return what replaces a site in a rename. A shorthand names two things, of which one changes."""
        return new

    def is_shorthand_key(self, document: Document, offset: int) -> bool:
        """Return whether a name in a literal is both a key and the variable that gives its value."""
        return False

    def is_shorthand_pattern(self, document: Document, offset: int) -> bool:
        """Return whether a name both reads a member and declares a variable, as in `{ name } = value`."""
        return False

    def is_hidden_shorthand(self, document: Document, site: Site) -> bool:
        """Return whether a site is a shorthand that servers take for a plain name."""
        return False

    def is_in_an_assigned_pattern(self, document: Document, offset: int) -> bool:
        """Return whether a name takes a member as in `({ total } = cart)`, which no server follows."""
        return False

    def passes_the_name_on(self, document: Document, site: Site) -> bool:
        """Return whether a use of a top-level name exports or takes it in a way that a server may not follow.

        The server then leads from later uses to that site, as if it declared a symbol of its own.
        """
        return False

    def is_exported(self, document: Document, offset: int) -> bool:
        """Return whether a name stands in a list, or an assignment, that only exports it under that name."""
        return False

    def is_reference_in_comment(self, document: Document, site: Site) -> bool:
        """Return whether the language's tools resolve a word of a comment, so that a rename changes it."""
        return False

    def documenting(self, document: Document, parameter: int) -> list[int]:
        """Return where a comment that the checker reads names the parameter which is bound at an offset."""
        return []

    def is_key_string(self, document: Document, site: Site) -> bool:
        """Return whether a string is how the language writes a member: `cart["total"]`."""
        return False

    def rebinds(self, document: Document, site: Site) -> bool:
        """Return whether a site binds a name that all the bindings in its scope share."""
        return False

    def read_as(self, document: Document, offset: int, name: str) -> str:
        """Return what the language would take a name for in the place of the identifier at an offset."""
        return name

    def objection_to(self, document: Document, declaration: Declaration, new: str) -> str:
        """Return why the language or an encoder would treat a declaration anew under a name, or ""."""
        return ""

    def file_name_after(self, document: Document, declaration: Declaration, new: str) -> str | None:
        """Return the path that a file must get when this declaration gets a new name, if it must move."""
        return None

    def gives_position(self, document: Document, declaration: Declaration) -> bool:
        """Return whether what follows a declaration takes its value, or its argument, from its position."""
        following = next_sibling(document, declaration)
        if declaration.kind != "enum_member" or following is None or following.kind != "enum_member":
            return False
        return "=" not in document.text[following.offset : following.end]

    def placeholder(self, document: Document, declaration: Declaration) -> Edit | None:
        """Return the edit that deletes a declaration's name and keeps its position, if there is one."""
        return None

    def lines_in_strings(self, snippet: Document) -> set[int]:
        """Return the lines, from 0, that begin inside a string, whose value their indentation is part of."""
        if not _MAY_HOLD_A_LONG_STRING.search(snippet.text):
            return set()
        docs = {declaration.docs for declaration in syntax.declarations(snippet)}
        found = set()
        for number, offset in enumerate(snippet.line_starts):
            around = syntax.ranges(snippet, offset)
            spans = [(start, end) for kind, start, end in around if "string" in kind or "heredoc" in kind]
            if any(start < offset for start, _ in spans) and docs.isdisjoint(spans):
                found.add(number)
        return found


def node_types(document: Document, offset: int) -> list[str]:
    """Return the types of the named nodes around an offset, the innermost first."""
    return [kind for kind, _, _ in syntax.ranges(document, offset)]


def next_sibling(document: Document, declaration: Declaration) -> Declaration | None:
    """Return the next member of the same kind in a declaration's type."""
    members = declaration.parent.children if declaration.parent else syntax.declarations(document)
    later = (one for one in members if one.offset > declaration.offset and one.kind == declaration.kind)
    found = next(later, None)
    # The members of a type without a name have no parent.
    in_another = found and not declaration.parent and "}" in document.text[declaration.end : found.offset]
    return None if in_another else found

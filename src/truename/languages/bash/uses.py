"""How a shell script reaches a function by a name that it builds, and what it can name of a program."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.languages.semantics.uses import Uses
from truename.syntax.spelling import Template
from truename.text.document import Document

# A word of a command, quoted or not, with an expansion in it.
_EXPANDED = re.compile(r"""(?<![^\s"(`])(\w*)(?:\$\{[^{}\n]*\}|\$\w+)(\w*)(?![^\s")`;])""")


class BashUses(Uses):
    # A command is a program or a function of the shell. Its arguments may name anything.
    calls_foreign_code = False
    has_one_namespace = True
    global_lookup = re.compile(r"\$")

    def templates(self, document: Document, start: int, end: int) -> Iterator[Template]:
        words = (one for one in _EXPANDED.finditer(document.text, start, end) if one[1] or one[2])
        return (Template(one[1], one[2], one.start(1 if one[1] else 2)) for one in words)

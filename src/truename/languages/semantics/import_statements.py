"""Import statements as data, and a run of them as lines that can be added, changed and removed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from truename.languages.semantics.scopes import TOP_LEVEL
from truename.text.document import Document
from truename.text.splice import Edit

_COMMENTS = re.compile(r"(?:\s+|(?:#|//)[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
BLANK_LINES = re.compile(r"(?:[ \t]*(?:\r\n|\r|\n))*")
_UP_TO_LAST_BLANK_LINE = re.compile(r".*(?<![^\n])[ \t]*\r?\n", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Binding:
    """One thing that an import brings into a file, or that a re-export passes on."""

    # As it is written.
    module: str
    # What is taken from the module. "" is the module itself, and "*" is everything in it.
    name: str
    # What it is called here, which may be a dotted name. Empty if nothing is named.
    local: str
    types_only: bool = False
    # It is only passed on, and the file's own code cannot use it.
    reexport: bool = False
    # Which of the language's kinds of statement it is written in. Empty for the usual one.
    form: str = ""
    # Where the local name stands, or else the module. A binding that is yet to be added has none.
    offset: int = field(default=-1, compare=False)
    # It is bound in a function, or only under a condition.
    nested: bool = field(default=False, compare=False)
    # What follows the module and says how to load it, such as ` with { type: "json" }`.
    attributes: str = field(default="", compare=False)

    @property
    def root(self) -> str:
        """The identifier that it binds."""
        return "" if self.reexport else self.local.partition(".")[0]


@dataclass(frozen=True, slots=True)
class Statement:
    start: int
    end: int
    module_span: tuple[int, int]
    bindings: tuple[Binding, ...]
    # The spans of the bindings that are items of its list. They are the last of `bindings`.
    items: tuple[tuple[int, int], ...] = ()
    # Where the block that holds it starts.
    block: int = TOP_LEVEL


@dataclass(frozen=True, slots=True)
class Style:
    """How a file, or else its project, writes imports."""

    newline: str = "\n"
    width: int = 88
    indent: str = "    "
    quote: str = '"'
    terminator: str = ""
    # What stands inside the brackets of a list on one line.
    padding: str = ""
    trailing_comma: bool = True
    # Whether a blank line separates the sections: the standard library, dependencies and the project.
    sections: bool = True
    # The form of a new statement, and whether a type is marked within a list and not on its statement.
    form: str = ""
    inline_types: bool = False
    # How many of the language's usual orders of sorting the project has switched off.
    skipped_orders: int = 0
    # A changed import keeps its place though the others are sorted, as the order of loading matters.
    in_place: bool = False
    # Whether a module, as it is written, is the project's own.
    is_own: Callable[[str], bool] = lambda module: False


@dataclass(eq=False)
class Entry:
    """A statement of a run, with the comment lines above it and the comment after it."""

    bindings: list[Binding]
    text: str
    # What it was read from. A new one has none.
    statement: Statement | None = None
    above: str = ""
    after: str = ""


@dataclass(eq=False)
class Group:
    entries: list[Entry]
    # The blank lines, and the comments between them, that separate it from the group before.
    gap: str = ""


@dataclass(eq=False)
class Run:
    """Statements of one block with nothing but comments and blank lines between them."""

    start: int
    end: int
    groups: list[Group]
    indent: str = ""
    block: int = TOP_LEVEL
    # Its one statement shares a line with other code.
    inline: bool = False
    changed: bool = False

    @property
    def entries(self) -> list[Entry]:
        return [entry for group in self.groups for entry in group.entries]

    def remove(self, entry: Entry) -> None:
        next(group for group in self.groups if entry in group.entries).entries.remove(entry)
        self.changed = True

    def edit(self, document: Document) -> Edit:
        """Return the edit that writes the run as it now is."""
        text, newline = document.text, document.newline
        if self.inline:
            return Edit(self.start, self.end, "; ".join(e.text for e in self.entries).replace(";; ", "; "))
        written = ""
        for group in self.groups:
            if group.gap.strip() or (written and group.entries):
                written += (group.gap or newline) if written else group.gap.lstrip("\r\n")
            written += "".join(f"{e.above}{self.indent}{e.text}{e.after}{newline}" for e in group.entries)
        if (
            not written
            and self.block == self.start + len(self.indent)
            and (blank := BLANK_LINES.match(text, self.end))
        ):
            return Edit(self.start, blank.end(), "")
        if not written and not text[max(self.start - 2 * len(newline), 0) : self.start].strip():
            # One of the two stretches of blank lines around the run goes with it: the shorter.
            above = text[len(text[: self.start].rstrip()) : self.start]
            below = BLANK_LINES.match(text, self.end)
            assert below
            spare = below[0][: len(above) - len(newline)] if text[: self.start].strip() else below[0]
            return Edit(self.start, self.end + len(spare), "")
        if self.start < self.end == len(text) and not text.endswith(("\n", "\r")):
            written = written.removesuffix(newline)
        return Edit(self.start, self.end, written)


def runs_of(document: Document, statements: Sequence[Statement]) -> Iterator[Run]:
    """Yield the runs that a document's statements form."""
    text = document.text
    run: Run | None = None
    for statement in statements:
        start = document.line_span(document.line_of(statement.start))[0]
        last_line = document.line_of(statement.end - 1)
        indent, after = text[start : statement.start], text[statement.end : document.line_span(last_line)[1]]
        entry = Entry(list(statement.bindings), text[statement.start : statement.end], statement)
        if indent.strip() or not _COMMENTS.fullmatch(after):
            yield Run(statement.start, statement.end, [Group([entry])], "", statement.block, inline=True)
            continue
        entry.after = after
        if run and run.block == statement.block and _COMMENTS.fullmatch(text, run.end, start):
            between = text[run.end : start]
            gap = _UP_TO_LAST_BLANK_LINE.match(between)
            entry.above = between[gap.end() :] if gap else between
            if gap:
                # A comment at the top of a group is the group's heading.
                run.groups.append(Group([], between))
                entry.above = ""
            run.groups[-1].entries.append(entry)
            run.end = document.line_span(last_line + 1)[0]
        else:
            run = Run(start, document.line_span(last_line + 1)[0], [Group([entry])], indent, statement.block)
            yield run

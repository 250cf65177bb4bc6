"""Answers and their parts: plain data in the user's vocabulary.

Lines and columns are 1-based, and columns count Unicode code points. Paths are relative to the root,
with `/`; a dependency's path is absolute.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Generic, Literal, TypeVar


class Status(StrEnum):
    """From best to worst."""

    COMPLETE = "complete"
    PARTIAL = "partial"
    APPROXIMATE = "approximate"
    UNAVAILABLE = "unavailable"
    ERROR = "error"


# Each note's code, with the best status that an answer carrying it can have, and its meaning.
NOTE_CODES: dict[str, tuple[Status, str]] = {
    "indexing": (Status.PARTIAL, "The server had not finished loading. Ask again."),
    "timeout": (Status.PARTIAL, "A request or the whole call ran out of time."),
    "server_error": (Status.PARTIAL, "The server replied with an error, or off the protocol."),
    "crashed": (Status.PARTIAL, "The server died during the call."),
    "stale": (Status.PARTIAL, "The server's picture did not match the disk, or files kept changing."),
    "not_covered": (Status.PARTIAL, "Some files or a language could not be covered."),
    "skipped_file": (Status.PARTIAL, "A file that could matter is too large or unreadable."),
    "no_build_config": (Status.PARTIAL, "The server lacks a build description that it needs."),
    "overlay_limit": (Status.PARTIAL, "The server cannot try this kind of change in memory."),
    "no_server": (Status.APPROXIMATE, "No server could be used: the answer comes from syntax alone."),
    "not_installed": (Status.UNAVAILABLE, "No server could be started. Gives the install command."),
    "disabled": (Status.UNAVAILABLE, "The language is switched off in the configuration."),
    "unsupported": (Status.UNAVAILABLE, "The server or the language lacks this capability."),
    "snapped": (Status.COMPLETE, "The position was moved to the identifier named."),
    "overloads": (Status.COMPLETE, "Several overloads were merged."),
    "implicit": (Status.COMPLETE, "The language or a framework may call this without naming it."),
    "comments": (Status.COMPLETE, "How often the name stands in comments and prose."),
    "unchecked": (Status.COMPLETE, "Sites past the audit's cap are listed under `possible`, undecided."),
    "unresolved_imports": (Status.COMPLETE, "How many imports could not be traced to a file."),
    "needs_force": (Status.COMPLETE, "Why this edit will not be applied without `force`."),
    "reinstall": (Status.COMPLETE, "The edit changes an entry point, which an installed copy still has."),
    "recovered": (Status.COMPLETE, "An interrupted edit was rolled back or finished."),
    "untrusted_config": (Status.COMPLETE, "Keys of the project's config wait for `truename trust`."),
    "config": (Status.COMPLETE, "A config file has a key that is not known."),
    "in_process": (Status.COMPLETE, "The daemon could not start, so this call ran without it."),
    "other_root": (Status.COMPLETE, "The question was moved to another worktree or root."),
    "info": (Status.COMPLETE, "Anything else worth knowing."),
}

# Why a site is listed under `possible`.
REASONS: dict[str, str] = {
    "untyped": "The server cannot resolve the name here: an untyped receiver, or code outside the build.",
    "indirect": "A variable or parameter of this name is used, and may hold the symbol.",
    "protocol": "It resolves to a protocol, abstract or mixin member that the symbol could stand in for.",
    "value": "The symbol is passed or stored here, so it may be called from elsewhere.",
    "string": "A string that a program may read: the name, a path, an expression or a format field.",
    "compound": "The name is a part of this word, or is in another case: `placed__gt`, `getName`, `my-prop`.",
    "key": "A key of a literal with no declared type, or a keyword of a fake, which may become this member.",
    "computed": "The name may be put together or chosen here at run time.",
    "other_language": "A file of another language spells the name.",
    "unchecked": "The server was not asked, or gave no answer: past the audit's cap, or there is no server.",
    "silent": "The server reports nothing here even for a broken declaration: a wrapper or a suppression.",
    "inactive": "The code here is unreachable or left out of this build, so the server does not check it.",
    "arguments": "The call's arguments are spread, do not fit, or now fill other parameters than before.",
    "result": "The function's result or the variable's value has another shape, which may not suit this use.",
    "unseen": "This declaration has changed or gone, and a framework or the language may depend on it.",
    "override": "This member no longer overrides its base, as one of the two has another name or head now.",
    "abstract": "This class lacks a new abstract member of its base, so no object of it can be made.",
    "uncaught": "This handler no longer catches what it did: another class is raised, or has lost this base.",
    "unknown": "Nothing has this name: a member of an object with no type, or what a string should lead to.",
    "rebound": "The declaration that this meant has been renamed, and it now means another of the old name.",
    "replaced": "A string, a config or a template that shared this name has another now, which `via` gives.",
    "dropped": "Nothing declares this key, flag, column, route, script or enum's value any more.",
    "unmatched": "A framework passes this name and no parameter takes it, or passes nothing for this one.",
    "unhandled": "This code has a branch or an entry for each member of an enum, but the new one in `via`.",
    "unmigrated": "This field of a stored class is new, and no migration gives it a column.",
    "unfilled": "The string that is filled here has other placeholders now. `via` gives a new one's name.",
    "skipped": "This constructor does not run its base's, which sets the field in `via` or is a library's.",
    "unloaded": "Nothing loads this module, so what it would register here is not registered.",
    "error": "The server failed to answer for this site.",
    "template": "A config, a script or a template may name the old place of what moves.",
    "cycle": "The move makes an import cycle. Accepted, the imports go into the functions that use them.",
    "importer": "An import that leads to no file, or that will break and could not be rewritten.",
}

Severity = Literal["error", "warning", "info", "hint"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info", "hint")


@dataclass(frozen=True, slots=True)
class Note:
    code: str
    message: str

    def __post_init__(self) -> None:
        if self.code not in NOTE_CODES:
            raise ValueError(f"unknown note code {self.code!r}")

    @property
    def is_gap(self) -> bool:
        """Whether it says that the answer lacks something."""
        return NOTE_CODES[self.code][0] is not Status.COMPLETE


@dataclass(frozen=True, slots=True)
class Location:
    """A place in a file, with what a reader needs so as not to open it."""

    path: str
    line: int
    column: int
    container: str = ""
    text: str = ""
    declaration: bool = False
    via: str = ""
    reason: str = ""
    receiver: str = ""
    snippet: str = ""
    end_line: int = 0
    end_column: int = 0
    # In a hierarchy: the symbol that is called here, and the distance from the symbol asked about.
    name: str = ""
    depth: int = 0


@dataclass(frozen=True, slots=True)
class Symbol:
    """A declaration. `line` and `column` are those of its name."""

    name: str
    kind: str
    path: str
    line: int
    column: int
    end_line: int = 0
    signature: str = ""
    docs: str = ""
    source: str = ""
    source_line: int = 0
    children: tuple[Symbol, ...] = ()
    fields_count: int = 0
    # Among candidates: a TARGET that means this symbol alone.
    target: str = ""
    # In a hierarchy: the type that leads to this one, and the distance from the type asked about.
    via: str = ""
    depth: int = 0


@dataclass(frozen=True, slots=True)
class Diagnostic:
    path: str
    line: int
    column: int
    severity: Severity
    message: str
    code: str = ""
    source: str = ""
    end_line: int = 0
    end_column: int = 0
    container: str = ""
    text: str = ""
    # How many duplicates and cascades were folded into this one.
    folded: int = 0


@dataclass(frozen=True, slots=True)
class Record:
    """Any other row. Text output shows `text`; JSON shows `fields`."""

    text: str
    fields: dict[str, Any]


Item = Location | Symbol | Diagnostic | Record
ItemT = TypeVar("ItemT", bound=Item)


@dataclass(frozen=True, slots=True)
class Refusal:
    code: str
    message: str


@dataclass(slots=True)
class Answer(Generic[ItemT]):
    """What every tool returns. Read `status` before trusting an empty `results`."""

    results: list[ItemT] = field(default_factory=list)
    status: Status = Status.COMPLETE
    symbol: Symbol | None = None
    # The counts of the first line of text output, such as "7 references".
    summary: str = ""
    possible: list[Location] = field(default_factory=list)
    total: int = 0
    possible_total: int = 0
    offset: int = 0
    truncated: bool = False
    notes: list[Note] = field(default_factory=list)
    # A body that is no list: a hover, a map, a diagram.
    text: str = ""
    # Further lists, such as `removed` or `callers`. Each is a key of the JSON form.
    sections: dict[str, list[Item]] = field(default_factory=dict)
    # Further keys of the JSON form, such as `root`, or a section's total.
    details: dict[str, Any] = field(default_factory=dict)
    files: dict[str, int] = field(default_factory=dict)
    edit_id: str = ""
    diff: str = ""
    applied: bool = False
    error: Refusal | None = None
    candidates: list[Symbol] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, without empty keys."""
        data: dict[str, Any] = {"status": str(self.status), "results": _plain(self.results)}
        for name in self.__slots__:
            value = getattr(self, name)
            if value and name not in ("status", "results", "sections", "details"):
                data[name] = _plain(value)
        if self.error is None:
            data |= {"total": self.total, "truncated": self.truncated}
        if self.edit_id:
            data["applied"] = self.applied
        return data | {name: _plain(items) for name, items in self.sections.items()} | self.details


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Record):
        return value.fields
    if isinstance(value, Location | Symbol | Diagnostic | Note | Refusal):
        return {name: _plain(part) for name in value.__slots__ if (part := getattr(value, name))}
    return value


def worst(*statuses: Status) -> Status:
    return max(statuses, key=list(Status).index)


def count(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun: `count(2, "file")` is "2 files"."""
    return f"{number} {noun if number == 1 else plural or noun + 's'}"

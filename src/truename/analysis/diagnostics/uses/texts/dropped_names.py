"""The code that still needs what a change has dropped: a key, a flag, a route or the like."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.uses.texts import program_files
from truename.analysis.diagnostics.versions import Change, changed_lines
from truename.languages.semantics.testing import Testing
from truename.syntax import Site, readings, spelling
from truename.text.document import Document
from truename.text.paths import name_of
from truename.workspace.call import Call

_MOST_NAMES = 1000
# More keys than this go from one file when a tool writes data anew.
_MOST_KEYS = 100
# In each pattern, NAME stands for a name, or for any.
_ANY = r"[A-Za-z][\w-]*"
_ANY_SCRIPT = r"[A-Za-z][\w-]*(?::[\w-]+)*"
_SETTING = r"""(?m)(?:^[ \t-]*(?:export )?|[{,] ?)["']?(NAME)["']? *[:=]"""
_FLAG = (
    r"""(?:add_(?:argument|option)|[oO]ption)\(\s*["'`](?:-\w["'`]?,? ["'`]?)?--(NAME)(?![\w-])"""
    r"""|\b[pP]?[fF]lags?(?:\(\))?\.[A-Z]\w+\((?:&[\w.]+, )?"(NAME)", """
)
_COLUMN = (
    r"""(?i)[(,]\s*["`]?(NAME)["`]?\s+"""
    r"(?:(?:big|small)?int|integer|text|(?:var)?char|bool|boolean|real|float|numeric|decimal|date|datetime"
    r"|timestamp|timestamptz|blob|jsonb?|uuid)\b"
)
# The last segment of a route's path that is no placeholder, where a decorator or a router's call has it.
_ROUTE = (
    r"""(?:@[\w.]+\(\s*|\b(?:app|api|r|mux|\w*[rR]outer)\.(?i:get|post|put|patch|delete|handle(?:func)?)\()"""
    r"""["'](?:[A-Z]+ )?(?=/)[^"'\s]*/(NAME)(?:/[<{:][^"'/]+)*/?["']"""
)
# A path that a decorator, an option or a call may serve. A client's call is no route.
_MAY_BE_A_ROUTE = (
    r"""(?:@[\w.]+\(|prefix ?= ?"""
    r"""|(?<![\w.])(?!(?i:[\w.]*(?:axios|client|requests?|session)\.|fetch))[\w.]+\("""
    r"""(?=\s*["'][^"']*["']\)?[,.]))\s*["'](?:[A-Z]+ )?[^"'\s]*\b(NAME)\b"""
)
# A key in a literal.
_KEY = r"""["'](NAME)["']: """
# The value of a constant, and that of an enum's member, which may also be its argument.
_CONSTANT = r"""\b[A-Z]\w*(?: \w+)? = \(?["'](NAME)["']"""
_VALUE = rf"""{_CONSTANT}|\b[A-Z]\w*\(["'](NAME)["']"""
# A script of a package or a target of make, and by the file that has them, the commands that run one.
_SCRIPT = r"""(?m)^(?:\s*"(NAME)": ?"|(NAME) ?:(?!=))"""
_RUNNERS = {
    "package.json": r"\b(?:(?:npm|pnpm|yarn|bun) run|run-[sp]|(?:pnpm|yarn)(?= \w+:))",
    "Makefile": r"(?m:(?:^[ \t@-]*|run: |RUN |&& |; )(?:make|\$\(MAKE\)))",
}
_SEGMENT = re.compile(r"/[^/]*[^\w/-][^/]*")
_TABLE = re.compile(r"""(?i)\bcreate table (?:if not exists )?["`]?([\w.]+)""")
# A read that fails, or gives nothing, without the key.
_NEEDS_KEY = r"""\[["'](NAME)["']\](?! ?=[^=]| \|\|| \?\?)"""
# Code that does without a key, or gives it itself.
_SPARES_KEY = (
    r"""["']NAME["'](?::| (?:not )?in |\] ?=[^=])|(?:get|setdefault|pop)\(\s*["']NAME["']|\bNAME ?=[^=]"""
)
# The objects that have a member for each flag.
_NEEDS_FLAG = r"\b(?:args|argv|opts|options|flags|namespace)\.(NAME)\b(?! ?=[^=]|\()"


class _Dropped(NamedTuple):
    name: str
    # The file as it was, and where it declared the name.
    document: Document
    offset: int


_Search = Callable[[Call, Change, _Dropped], Iterator[Hit]]


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield those uses, in the texts after the change. Blocks."""
    dropped: dict[tuple[_Search, str, str], _Dropped] = {}
    for old, new in change.pairs():
        if not (old and new and program_files.is_one(old)) or Testing.of(old.kind).is_test_code(old.path):
            continue
        for pattern, search in _kinds_in(old):
            named = _lost(old, new, pattern)
            if len(named) > _MOST_KEYS and search in (_of_key, _of_entry, _of_value, _of_script):
                call.remark(
                    f"{new.path} drops over {_MOST_KEYS} keys, as generated data does; none was searched for."
                )
                continue
            for name, offset in named.items():
                # A key of several words is searched for once, though each language's catalog may drop it.
                is_shared = search is _of_key and len(spelling.parts(name)) > 1
                dropped[search, name, "" if is_shared else old.path] = _Dropped(name, old, offset)
    what = "keys, flags and columns that have gone were searched for uses; check a smaller change."
    for (search, *_), one in call.capped([*dropped.items()], _MOST_NAMES, what):
        yield from search(call, change, one)


def _kinds_in(document: Document) -> Iterator[tuple[str, _Search]]:
    """Yield the pattern of each kind of name that a file may declare, with the search for its uses."""
    if document.kind.family:
        yield from ((_FLAG, _of_flag), (_ROUTE, _of_route), (_KEY, _of_entry))
        if any(one.kind == "enum_member" for one in syntax.declarations(document)):
            yield _VALUE, _of_value
    else:
        yield _SETTING, _of_key
    if _TABLE.search(document.text):
        yield _COLUMN, _of_column
    if name_of(document.path) in _RUNNERS:
        yield _SCRIPT.replace("NAME", _ANY_SCRIPT), _of_script


def _lost(old: Document, new: Document, pattern: str) -> dict[str, int]:
    """Return the names that a pattern finds on the changed lines of a file's old text, and not in its new."""
    declaring = re.compile(pattern.replace("NAME", _ANY))
    removed = {line for lines in changed_lines(new, old) for line in lines}
    names = (found.span(found.lastindex or 0) for found in declaring.finditer(old.text))
    lost = {old.text[start:end]: start for start, end in names if old.line_of(start) in removed}
    for found in declaring.finditer(new.text) if lost else ():
        group = found.lastindex or 0
        if found[group] in lost and not program_files.is_in_a_comment(new, found.start(group)):
            del lost[found[group]]
    return {name: offset for name, offset in lost.items() if not program_files.is_in_a_comment(old, offset)}


def _matches(document: Document, pattern: str, name: str) -> Iterator[Site]:
    """Yield the sites of a name that a pattern finds, outside comments."""
    for found in re.finditer(pattern.replace("NAME", name), document.text):
        group = found.lastindex or 0
        if not program_files.is_in_a_comment(document, found.start(group)):
            yield Site(found[group], found.start(group), "string")


def _hits(documents: list[Document], pattern: str, name: str) -> Iterator[Hit]:
    return (Hit(one, site, reason="dropped") for one in documents for site in _matches(one, pattern, name))


def _of_key(call: Call, change: Change, key: _Dropped) -> Iterator[Hit]:
    """Yield the reads of a key that no config has any more, if no code gives it or does without it."""
    word = re.findall(r"\w+", key.name)[-1]
    if all(site.form != "setting" for site in readings.text_sites(key.document, word)):
        return
    holding = [*program_files.holding(call, change, key.name)]
    code = [one for one in holding if one.kind.family and not Testing.of(one.kind).is_test_code(one.path)]
    configs = [one for one in holding if not one.kind.family]
    if any(_hits(configs, _SETTING, key.name)) or any(_hits(code, _SPARES_KEY, key.name)):
        return
    # A common word is this key only in code that names its file.
    is_common = len(spelling.parts(key.name)) < 2
    readers = [one for one in code if not is_common or name_of(key.document.path) in one.text]
    yield from _hits(readers, _NEEDS_KEY, key.name)


def _of_entry(call: Call, change: Change, key: _Dropped) -> Iterator[Hit]:
    """Yield the reads of a literal's key, if they are all that is left of its name."""
    holding = [*program_files.holding(call, change, key.name)] if len(spelling.parts(key.name)) > 1 else []
    reads = [*_hits(holding, _NEEDS_KEY, key.name)]
    if len(reads) == sum(one.text.count(key.name) for one in holding):
        yield from reads


def _of_route(call: Call, change: Change, segment: _Dropped) -> Iterator[Hit]:
    """Yield the requests for a path whose route has gone, if no route has its last word any more."""
    text, name = segment.document.text, segment.name
    holding = [*program_files.holding(call, change, name)]
    family = segment.document.kind.family
    code = [
        one
        for one in holding
        if one.kind.family == family and not Testing.of(one.kind).is_test_code(one.path)
    ]
    if any(_hits(code, _MAY_BE_A_ROUTE, name)):
        return
    before = re.split(r"""["' ]""", text[text.rfind("\n", 0, segment.offset) + 1 : segment.offset])[-1]
    after = re.split(r"""["']""", text[segment.offset + len(name) :], maxsplit=1)[0].rstrip("/")
    start, end = (_SEGMENT.sub(r"""/[^/"'`]+""", part) for part in (before, after))
    yield from _hits(holding, rf"""["'`}}][\w/]*{start}(NAME){end}/?["'`?]""", name)


def _of_flag(call: Call, change: Change, flag: _Dropped) -> Iterator[Hit]:
    """Yield the members that held the value of a flag which nothing declares any more."""
    holding = [*program_files.holding(call, change, flag.name)]
    if any(_hits(holding, _FLAG, flag.name)):
        return
    for word in dict.fromkeys(spelling.conventions(flag.name)[:2]):
        code = [
            one
            for one in program_files.holding(call, change, word)
            if one.kind.family == flag.document.kind.family
        ]
        # An option such as `dest`, a default or a field gives the member too.
        sites = (site for one in code for site in readings.text_sites(one, word))
        if not any(
            site.role in ("string", "declaration") or (site.write and site.receiver) for site in sites
        ):
            yield from _hits(code, _NEEDS_FLAG, word)
    # Another program may have a flag of one common word.
    if len(spelling.parts(flag.name)) > 1:
        yield from _hits(
            [one for one in holding if one.path != flag.document.path],
            r"(?<=[\s\"'])--?(NAME)(?![\w-])",
            flag.name,
        )


def _of_column(call: Call, change: Change, column: _Dropped) -> Iterator[Hit]:
    """Yield the queries that name a table, and a column that no table has any more."""
    tables = _TABLE.findall(column.document.text, 0, column.offset)
    holding = [*program_files.holding(call, change, column.name)]
    now = change.new(column.document.path)
    # A whole table that goes has most likely moved to a migration.
    if (
        tables
        and now
        and tables[-1] in _TABLE.findall(now.text)
        and not any(_hits(holding, _COLUMN, column.name))
    ):
        table = rf"""(?i:\b(?:from|into|update|join)\s+["`]?{re.escape(tables[-1])}\b)"""
        within = r"""[^"'`;]*?"""
        for pattern in (rf"\b(NAME)\b(?={within}{table})", rf"{table}{within}\b(NAME)\b"):
            yield from _hits(holding, pattern, column.name)


def _of_value(call: Call, change: Change, value: _Dropped) -> Iterator[Hit]:
    """Yield the strings that hold the value of an enum's member which has gone, if no constant has it now."""
    member = syntax.enclosing(value.document, value.offset)
    enum = member.parent if member and member.kind == "enum_member" else None
    now = change.new(value.document.path)
    kept = (
        [one for one in syntax.declarations(now) if enum and one.qualified == enum.qualified] if now else []
    )
    # A member that stays has only been given another value, which is a replaced name.
    if not (member and kept) or any(one.name == member.name for one in kept[0].children):
        return
    holding = [*program_files.holding(call, change, value.name)]
    if any(_hits(holding, _CONSTANT, value.name)):
        return
    # A common word is this value only after a word of the enum's name.
    noun = spelling.parts(kept[0].name)[-1]
    before = "" if len(spelling.parts(value.name)) > 1 else rf"(?i:{noun})\W{{1,6}}"
    yield from _hits(holding, rf"""{before}["'](NAME)["']""", value.name)


def _of_script(call: Call, change: Change, script: _Dropped) -> Iterator[Hit]:
    """Yield the commands that run a script or a target which no file of its kind has any more."""
    file, holding = name_of(script.document.path), [*program_files.holding(call, change, script.name)]
    if not any(_hits([one for one in holding if name_of(one.path) == file], _SCRIPT, script.name)):
        yield from _hits(holding, rf"{_RUNNERS[file]}(?: -[\w-]+)* (NAME)(?![\w:-])", script.name)

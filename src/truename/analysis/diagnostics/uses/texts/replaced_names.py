"""What is left of a name that a change has replaced in a string, a config or a template.

Environment variables, keys, columns, flags and URLs are tied to their users by spelling alone. A change that
puts a new name in the place of one, and reaches only some of its sites, is a rename left half done.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.diagnostics.uses.texts import program_files
from truename.analysis.diagnostics.versions import Change, line_map
from truename.analysis.minified import is_minified_at
from truename.languages.catalog import folder_names
from truename.languages.semantics.moves import Moves
from truename.languages.semantics.testing import Testing
from truename.syntax import CODE_ROLES, readings, spelling
from truename.text.document import Document
from truename.workspace.call import Call

_MOST_NAMES = 100
_LONGEST_LINE = 400
# A word, perhaps with hyphens; a flag; or a segment of a URL's path.
_NAME = re.compile(r"(?:(?<![\w-])--|(?<![/<*])/|(?<![\w-]))[A-Za-z_]\w*(?:-\w+)*")
# What leads up to a segment of a path from the root of a site, and what follows one of a file's path.
_ROUTE_START = re.compile(r"""["'`](?:/[^"'`\s/]+)*\Z""")
_FILE_END = re.compile(r"[\w/-]*\.\w")
# The callee, the container or the option to which a string is given; or else the word before a name.
_LEAD = re.compile(r"""([\w.]+) ?[(\[=:] ?[a-z]?["'`][^"'`]*\Z|(\w+) \Z""")
# The forms in which a common word is taken for a key.
_KEYS = ("setting", "key")
# The objects that have a member for each flag or data attribute.
_HOLDERS = ("args", "argv", "opts", "options", "flags", "values", "namespace", "dataset")


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield those sites, in the texts after the change, each `via` the new name. Blocks."""
    replaced: defaultdict[tuple[str, str], list[Use]] = defaultdict(list)
    for old, new in change.pairs():
        if old and new and _may_rename(call, old):
            for use, name in _replacements(call, old, new):
                replaced[use.site.word, name].append(use)
    what = "names that strings and configs have replaced were searched for; check a smaller change."
    for (_, name), changed in call.capped([*replaced.items()], _MOST_NAMES, what):
        left = _left_behind(call, change, changed, name)
        yield from (Hit(*use, reason="replaced", via=name) for use in left)


def _may_rename(call: Call, document: Document) -> bool:
    """Return False for a test or a translation, whose words are only data, and for the config of a tool."""
    path = document.path
    is_translated = not (document.kind.family or folder_names("translation").isdisjoint(path.split("/")))
    is_data = is_translated or Testing.of(document.kind).is_test_code(path)
    return program_files.is_one(document) and not (is_data or text_sites.is_for_a_tool(call, path))


def _replacements(call: Call, old: Document, new: Document) -> Iterator[tuple[Use, str]]:
    """Yield the old sites of the names that a file has replaced, each with the new name."""
    pairs = [*_differing_names(old, new)]
    # So many names change when a tool writes data anew, such as ids or hashes.
    if not old.kind.family and len({lost[0] for lost, _ in pairs}) > _MOST_NAMES:
        call.remark(
            f"{new.path} replaces over {_MOST_NAMES} names, as generated data does; none was searched for."
        )
        return
    for lost, gained in pairs:
        use = _site(old, lost[0], lost.start())
        if use and _is_untied(use) and _is_a_name(use):
            yield use, gained


def _differing_names(old: Document, new: Document) -> Iterator[tuple[re.Match[str], str]]:
    """Yield the names that are all that differs between an old line and a new one."""
    for each in line_map(old, new).differences:
        before = _names_by_line(old, range(each.old_start + 1, each.old_end + 1))
        after = _names_by_line(new, range(each.new_start + 1, each.new_end + 1)) if before else {}
        kept = {found[0] for found in before.values()} & {found[0] for found in after.values()}
        pairs = ((found, after[line][0]) for line, found in before.items() if line in after)
        yield from ((lost, gained) for lost, gained in pairs if kept.isdisjoint((lost[0], gained)))


def _names_by_line(document: Document, lines: range) -> dict[str, re.Match[str]]:
    """Return each name of some lines, under what is left of its line without it."""
    named = {}
    for start, end in map(document.line_span, lines):
        for found in _NAME.finditer(document.text, start, end) if end - start <= _LONGEST_LINE else ():
            named[document.text[start:end].strip().replace(found[0], "\0")] = found
    return named


def _is_untied(use: Use) -> bool:
    """Return whether a site is text, or a member that perhaps nothing declares."""
    return use.site.role not in CODE_ROLES or bool(use.site.receiver and use.site.role == "use")


def _is_a_name(use: Use) -> bool:
    """Return whether a site is a compound, a flag, a route's segment, a key or the value of an enum."""
    (document, site), text = use, use.document.text
    if site.word.startswith("/"):
        is_rooted = _ROUTE_START.search(text, max(0, site.offset - _LONGEST_LINE), site.offset)
        return bool(is_rooted and document.kind.family and not _FILE_END.match(text, site.offset))
    if not _is_common(site.word) or site.form in _KEYS:
        return True
    around = syntax.enclosing(document, site.offset) if site.role == "string" else None
    return around is not None and around.kind == "enum_member"


def _is_common(name: str) -> bool:
    return name.isidentifier() and len(spelling.parts(name)) < 2


def _left_behind(call: Call, change: Change, changed: list[Use], new: str) -> list[Use]:
    """Return the sites that still have a name, if its replacement is a rename and no choice of another.

    It is one if the new name was unknown, and the old one is no longer used in one of the ways that it was.
    """
    old, ways = changed[0].site.word, {*map(_way_of_use, changed)}
    left = [*_sites(program_files.holding(call, change, old), old)]
    if ways <= {*map(_way_of_use, left)}:
        return []
    earlier = [*filter(None, map(change.old, {*(use.document.path for use in left), *change.versions}))]
    families = {use.document.kind.family for use in changed}
    own = _sites((one for one in earlier if one.kind.family in families), old)
    # The uses of a symbol are left to its audit.
    if any(use.site.role == "declaration" for use in own):
        return []
    left = [use for use in left if _may_share_the_name(call, use, changed[0])]
    left += _in_other_spellings(call, change, changed[0])
    paths = {use.document.path for use in (*changed, *left)}
    if any(_sites((one for one in earlier if one.path in paths), new)):
        return []
    # Where the new name has been added beside the old, both work.
    answered = {*map(_way_of_use, _sites(filter(None, map(change.new, change.versions)), new))} - ways
    return [use for use in left if _way_of_use(use) not in answered]


def _may_share_the_name(call: Call, use: Use, changed: Use) -> bool:
    """Return whether two sites of one spelling may mean the same. A common word needs more to show it."""
    document, site = use
    if not _is_common(site.word):
        is_given = site.role == "keyword" and changed.site.form == "template"
        return _is_untied(use) or is_given or site.role == "declaration"
    if changed.site.form not in _KEYS:
        return site.role == "string"
    if changed.document.kind.family:
        is_a_config = not (document.kind.family or text_sites.is_for_a_tool(call, document.path))
        return is_a_config and site.form == "setting"
    return (site.role, site.form) == ("string", "key")


def _in_other_spellings(call: Call, change: Change, changed: Use) -> Iterator[Use]:
    """Yield the members and parameters that code gets for a flag or a data attribute: `args.dry_run`."""
    document, site = changed
    bare = re.sub(r"\A(?:--|data-)", "", site.word)
    decorated = syntax.enclosing(document, site.offset)
    decorating = decorated.name if decorated and site.offset < decorated.signature[0] else ""
    for word in dict.fromkeys(spelling.conventions(bare)[:2]) if bare != site.word else ():
        uses = [*_sites(program_files.holding(call, change, word), word)]
        # An option such as `dest` gives the name, whatever the flag is.
        if any(use.site.role == "string" and use.document.path == document.path for use in uses):
            continue
        for use in uses:
            if decorating and use.site.role == "binding" and use.document.path == document.path:
                function = syntax.enclosing(use.document, use.site.offset)
                yield from [use] if function and function.name == decorating else ()
            elif use.site.role == "use" and spelling.last_name(use.site.receiver) in _HOLDERS:
                yield use


def _sites(documents: Iterable[Document], name: str) -> Iterator[Use]:
    pattern = re.compile(("" if name[0] == "/" else r"(?<![\w-])") + re.escape(name) + r"(?![\w-])")
    found = (_site(one, name, each.start()) for one in documents for each in pattern.finditer(one.text))
    return filter(None, found)


def _site(document: Document, name: str, offset: int) -> Use | None:
    """Return the site of a name at an offset, or None in a comment, in running prose or in minified code."""
    word = re.findall(r"\w+", name)[-1]
    start = offset + len(name) - len(word)
    sites = () if is_minified_at(document, offset) else readings.text_sites(document, word)
    site = next((one for one in sites if one.offset == start), None)
    # A compound in a string or a schema may be part of a query or a tag, which reads like prose.
    may_hide = document.kind.role in ("source", "other") and not _is_common(name)
    if site is None or ((site.role, site.form) == ("prose", "prose") and not may_hide):
        return None
    is_read = Moves.of(document.kind).context(document, offset) != "comment"
    return Use(document, replace(site, word=name, offset=offset)) if is_read else None


def _way_of_use(use: Use) -> tuple[object, ...]:
    """Return what the sites have in common that all give a name, or all take it in one way."""
    document, site = use
    lead = _LEAD.search(document.text, document.line_span(document.line_of(site.offset))[0], site.offset)
    is_a_test = Testing.of(document.kind).is_test_code(document.path)
    kind = document.kind.family or document.kind.role
    return kind, is_a_test, site.role, site.form, lead and lead.groups()

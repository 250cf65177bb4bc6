"""The strings that spell a field's name, and are one of the values that a status or a mode can have.

In `job.status == "error"` the string is a label, as `"idle"` is, and not the name of the field `error`. The
other labels of the same variable show that: none is a member of our type, and most are no type's field. As
that is no proof, such a string stays possible, but stops no edit.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from truename.analysis.audit import exposure, text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.texts import lookups
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.symbols import name_lookup, overrides, places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.signatures import Signatures
from truename.syntax import CALLABLE_KINDS, Site, arguments, spelling
from truename.syntax.dialect import words
from truename.text.document import Document

# A quick audit leaves the strings of a more common name as they are.
_QUICK_STRINGS = 60
_REACH = 300
_LABEL = r"""["'][\w-]+["']"""
_LIST = rf"[(\[{{]\s*(?:{_LABEL},\s*)*"
# A type that is a closed set of strings.
_CLOSED = rf"(?:\|?\s*(?:{_LABEL}\s*\|\s*)+{_LABEL}|[\w.]*Literal\[[^\]]*\])"
_CLOSED_SO_FAR = rf"(?:\|?\s*(?:{_LABEL}\s*\|\s*)*|[\w.]*Literal\[\s*(?:{_LABEL},\s*)*)"
# The other branches of a conditional expression, before a string.
_BRANCHES = r"(?:[^\n,;{}()]*(?:\s[?:]|\belse) )?"
# In each pattern, NAME stands for a variable. The first matches what precedes a string that it is tested for.
_TESTED = rf"\bNAME(?: [!=]==? | (?:not )?in {_LIST}|\)\.(?:not\.)?to(?:Be|Equal)\()"
_ASSERTED = r"\bassert(?:Not)?Equal\([\w.]*\bNAME, "
_GIVEN = rf"""\bNAME["']?(?:\??: [\w.]+ = | ?= ?|: ){_BRANCHES}"""
_SWITCH = r"\b(?:switch \(|match )[\w.?]*\bNAME(?:\) \{|:)"
_CASE = rf"\bcase (?:{_LABEL} \| )*"
_RETURNED = rf"\breturn {_BRANCHES}"
_DECLARED = rf"\bNAME(?:\??:|(?:: TypeAlias)? =)\s*{_CLOSED_SO_FAR}"
# What follows the name of a key or a keyword, which may set a member.
_SETTING = re.compile(r"""["']?\??:|=(?!=)""")
# Code that takes a member by a variable's value. A table with a constant's name is no object of a class.
_AS_A_KEY = r"(?:\b[a-z_]\w*|\))(?:\?\.)?\[[\w.?]*\bNAME\b|\b[gs]etattr\(.*\bNAME\b"
# The words of a variable that holds the name of a member.
_FOR_NAMES = words("""
    accessor attr attribute by col column field id index k key member name order ordering param path prop
    property sort source target""")


class _Variable(NamedTuple):
    name: str
    # The code in which that name means it.
    texts: tuple[str, ...]


async def settle(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the verdicts on a symbol's strings, with the labels among them made harmless."""
    main = found.main
    # A string seldom spells a name of several words by chance.
    if not (main.kind == "field" or main.declaration is None) or len(spelling.parts(main.name)) > 1:
        return hits
    open_ = [hit for hit in hits if hit.reason and _is_a_whole_string(found, hit)]
    if not (open_ and found.can_ask) or (found.mode != "full" and len(open_) > _QUICK_STRINGS):
        return hits
    exposed, labels = await exposure.of(found), set()
    with found.surviving():
        if members := await _members_beside(exposed):
            reader = _Labels(exposed, members)
            labels = await asyncio.to_thread(lambda: {hit.key for hit in open_ if reader.is_one(hit)})
    return [replace(hit, harmless=True) if hit.key in labels else hit for hit in hits]


async def _members_beside(exposed: Exposure) -> frozenset[str] | None:
    """Return the members of a field's type, or None for any other symbol. Raises `ServerError`."""
    main = exposed.found.main
    if await asyncio.to_thread(lambda: main.is_inline_member):
        key = Site(main.name, main.offset, "keyword")
        return await asyncio.to_thread(exposed.uses.keys_beside, main.document, key)
    if main.kind == "field" and exposed.owners:
        return (await overrides.shape_of(exposed.found.lineage, exposed.owners[0])).members
    return None


def _is_a_whole_string(found: Findings, hit: Hit) -> bool:
    document, site = hit.document, hit.site
    is_quoted = re.fullmatch(_LABEL, document.text[site.offset - 1 : site.offset + len(site.word) + 1])
    is_open = not hit.exact and site.form in ("name", "stored", "key")
    return is_open and bool(is_quoted) and document.kind.family == found.main.document.kind.family


class _Labels:
    """Tells the labels among the strings that spell one field's name. Its methods block."""

    def __init__(self, exposed: Exposure, members: frozenset[str]) -> None:
        self._exposed = exposed
        self._call, self._main = exposed.found.call, exposed.found.main
        self._members = members
        self._anywhere = cache(self._in_project)
        self._holds_labels = cache(self._judge)

    def is_one(self, hit: Hit) -> bool:
        if lookups.looks_up(self._exposed, Use(hit.document, hit.site)):
            return False
        document, start = hit.document, hit.site.offset - 1
        function = places.enclosing_callable(document, start)
        body = document.text[function.start : function.end] if function else document.text
        before = document.text[max(0, start - _REACH) : start]
        if function and re.search(rf"{_RETURNED}\Z", before):
            written = self._of_type(document.text[function.offset : function.signature[1]].rpartition(")")[2])
            callers = "\n".join(self._anywhere(function.name).texts)
            return not _holds_names(function.name, callers) and self._are_apart(
                {*written, *_after(_RETURNED, body)}
            )
        variables = [*self._variables(before, body, document.text[:start])] or self._parameters(
            document, start
        )
        return bool(variables) and all(map(self._holds_labels, variables))

    def _variables(self, before: str, body: str, so_far: str) -> Iterator[_Variable]:
        """Yield the variable or the type that the text before a string compares it with, or gives it to."""
        if re.search(rf"{_CASE}\Z", before):
            taken = [*re.finditer(_SWITCH.replace("NAME", r"(\w+)"), so_far)][-1:]
        else:
            patterns = (one.replace("NAME", r"(\w+)") for one in (_TESTED, _ASSERTED, _DECLARED, _GIVEN))
            taken = [*filter(None, (re.search(rf"(?:{one})\Z", before) for one in patterns))][:1]
        for found in taken:
            name, text = found[1], found.string
            is_a_member = text.endswith(".", 0, found.start(1)) or _SETTING.match(text, found.end(1))
            yield self._anywhere(name) if is_a_member or name[0].isupper() else _Variable(name, (body,))

    def _parameters(self, document: Document, start: int) -> list[_Variable]:
        """Return the parameter that gets a string, in each function of the project that is so named."""
        passed = arguments.passing(document, start + 1)
        site = passed and places.site_at(document, passed.callee)
        given = site and Signatures.of(document.kind).arguments(document, site)
        starts = (
            [one.value[0] for one in takewhile(lambda one: not one.spread, given.arguments)] if given else []
        )
        if not (site and start in starts):
            return []
        callees = name_lookup.declared_for(self._call, document, site.word)
        found = [_parameter_of(callee, starts.index(start)) for callee in callees]
        return [*filter(None, found)] if all(found) else []

    def _in_project(self, name: str) -> _Variable:
        return _Variable(name, tuple(self._call.document(path).text for path in self._files(name)))

    def _judge(self, variable: _Variable) -> bool:
        """Return whether a variable, or a type, holds labels that nothing is seen to take a member by."""
        name, text = variable.name, "\n".join(variable.texts)
        holders = {name, *re.findall(rf"\b(\w+)\??: {name}\b", text)}
        if any(_holds_names(one, text) for one in holders):
            return False
        tested = {*_after(f"(?:{_TESTED}|{_ASSERTED})".replace("NAME", name), text)}
        for declared in re.finditer(rf"\b{name}(?:\??:|(?:: TypeAlias)? =)\s*({_CLOSED}|[A-Z]\w*)", text):
            tested.update(self._of_type(declared[1]))
        for switch in re.finditer(_SWITCH.replace("NAME", name), text):
            tested.update(_cases(text, switch))
        # Code that only sets a variable may be giving a library the names of members.
        return bool(tested) and self._are_apart({*tested, *_after(_GIVEN.replace("NAME", name), text)})

    def _of_type(self, written: str) -> Iterator[str]:
        """Yield the strings of a closed set that a type spells, or that it names."""
        yield from (one[1:-1] for one in re.findall(_LABEL, written))
        for alias in re.findall(r"(?<![\w'\"])[A-Z]\w*", written):
            for text in self._anywhere(alias).texts:
                for closed in re.findall(rf"\b{alias}(?:: TypeAlias)? =\s*({_CLOSED})", text):
                    yield from (one[1:-1] for one in re.findall(_LABEL, closed))

    def _are_apart(self, labels: set[str]) -> bool:
        """Return whether some labels, but for our name, are no members of ours, and mostly no fields."""
        others = labels - {self._main.name}
        if not others or others & self._members:
            return False
        return 2 * sum(map(self._is_a_field, others)) <= len(others)

    def _is_a_field(self, word: str) -> bool:
        reading = re.compile(rf"\.{word}\b(?!\()")
        return any(reading.search(self._call.document(path).text) for path in self._files(word))

    def _files(self, word: str) -> list[str]:
        return text_sites.files_of_family(self._call, self._main, word) if word.isidentifier() else []


def _parameter_of(function: Place, index: int) -> _Variable | None:
    """Return the parameter that takes the argument at a position of a call."""
    document, declared = function.document, function.declaration
    if not (declared and declared.kind in CALLABLE_KINDS):
        return None
    listed = Signatures.of(document.kind).parameters(document, declared)
    own = [one for one in listed.parameters if one.kind != "receiver"] if listed else []
    name = own[index].name if index < len(own) and not own[index].is_variadic else ""
    return _Variable(name, (document.text[declared.start : declared.end],)) if name else None


def _holds_names(name: str, code: str) -> bool:
    """Return whether a variable or a function is named like a key, or some code uses it as one."""
    is_named_so = any(part.removesuffix("s") in _FOR_NAMES for part in spelling.parts(name))
    return is_named_so or bool(re.search(_AS_A_KEY.replace("NAME", re.escape(name)), code))


def _after(pattern: str, text: str) -> Iterator[str]:
    """Yield the string that follows each match of a pattern, with those in the same list or conditional."""
    for found in re.finditer(
        rf"{pattern}{_LABEL}(?: if .* else {_LABEL}|(?:,\s*{_LABEL})+(?=,?\s*[)\]}}]))?", text
    ):
        yield from (one[1:-1] for one in re.findall(_LABEL, found[0]))


def _cases(text: str, switch: re.Match[str]) -> Iterator[str]:
    """Yield the strings of a switch's cases, which end at the first line that is indented no deeper."""
    line = text[text.rfind("\n", 0, switch.start()) + 1 : switch.start()]
    indent = len(line) - len(line.lstrip())
    end = re.compile(rf"\n[ \t]{{0,{indent}}}(?!case\b)\S|\Z").search(text, switch.end())
    yield from _after(_CASE, text[switch.end() : end and end.start()])

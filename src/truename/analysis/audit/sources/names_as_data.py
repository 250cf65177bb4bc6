"""The places at which a symbol's name meets data, so that no text need spell that name."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from truename import syntax
from truename.analysis.audit import exposure, text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration, Site, readings, spelling, textual
from truename.text.comma_list import line_start
from truename.text.document import Document
from truename.workspace.call import Call

# What follows a string that is made into a key, and what precedes one.
_RESPELLED = re.compile(r"\.(?:lower|upper|casefold|replace|remove\w+|to\w+Case|slice)\(|\[")
_RESPELLING = re.compile(r"(?i:snake|underscore|kebab|slug)\w*\(\Z|\bsub\(.*, \Z|\w(?:\[|\.get\()\Z")
# With NAME for a value: it is part of a path or a key with no space, or is stored as a record's kind.
_IN_DATA = re.compile(
    r"""(?<![\w}])f?(["'`])(?=[^\s"'`]*[/:.])[^\s"'`<]*\{NAME\}[^\s"'`(]*\1"""
    r"""|["'][^\s"']*[/:]["'] \+ NAME|NAME \+ ["'][/:.]\w+["']|(?i:type|kind|class)_*["']?: NAME"""
)

# What follows a value that is stored, returned or passed whole, and is no part of a message.
_ENDS_A_VALUE = re.compile(r"""\s*(?:[,;)\n]|\}(?![^\n]*["'`]))""")
# A name that ends an argument, and the callee of the call that is still open before it.
_WHOLE_NAME = re.compile(r"(?<=[.>])name(?=(?:\(\))?[,)])")
_OPEN_CALL = re.compile(r"(?<![\w.])([\w.:>$-]+\()(?:[^()\[\]]|\([^()]*\))*\Z")


async def find(found: Findings) -> list[Hit]:
    """Return the lookups of an enum's member, the options of a field, or the keys made of our name."""
    main = found.main
    owner = main.declaration and main.declaration.parent
    if not found.call.snapshot.is_project(main.path):
        return []
    if main.kind == "class" and found.can_ask:
        with found.surviving():
            line = [main, *await found.lineage.ancestors(main)]
            keys = chain(_keys_from_its_name(found.call, line), _choices_among_subclasses(found.call, line))
            tables = await asyncio.to_thread(_tables_by_name, await exposure.of(found))
            return [*await asyncio.to_thread(list, keys), *tables]
    if main.kind == "function":
        return await asyncio.to_thread(_tables_by_name, await exposure.of(found))
    if owner is None:
        return []
    if found.is_enum_member:
        return await asyncio.to_thread(list, enum_uses(found, Formats.of(main.document.kind).enum_lookup))
    if main.kind == "field" and not main.name.startswith("_"):
        return await asyncio.to_thread(_stored_options, await exposure.of(found), owner)
    return []


def options(call: Call, near: Place, name: str) -> Iterator[Hit]:
    """Yield the declarations of the option that a parser stores under a name: `--dry-run` for `dryRun`."""
    word, pattern = "-".join(spelling.parts(name)), Formats.of(near.document.kind).option
    if not (word and pattern):
        return
    declaring = re.compile(pattern.replace("NAME", re.escape(word)))
    for document in map(call.document, text_sites.files_of_family(call, near, word.partition("-")[0])):
        for found in declaring.finditer(document.text):
            yield Hit(document, Site(word, found.start(1), "string"), reason="compound")


def _stored_options(exposed: Exposure, owner: Declaration) -> list[Hit]:
    """Return a field's options, if its type is only claimed for what a parser gives, or is filled by one."""
    call, main = exposed.found.call, exposed.found.main
    if not (owner.kind in ("interface", "type") or exposed.bases.foreign):
        return []
    own = list(options(call, main, main.name))
    # One common word is another option by chance, unless the type has further ones.
    others = (child.name for child in owner.children if child.name != main.name)
    is_telling = len(spelling.parts(main.name)) > 1
    return own if own and (is_telling or any(any(options(call, main, name)) for name in others)) else []


def _tables_by_name(exposed: Exposure) -> list[Hit]:
    """Return the code that puts a function or a class in a table under its name, where it is handed on."""
    pattern = Formats.of(exposed.found.main.document.kind).keyed_by_name
    documents = sorted(exposed.registrars, key=lambda document: document.path) if pattern else ()
    keys = (
        (document, found) for document in documents if pattern for found in pattern.finditer(document.text)
    )
    return [Hit(document, Site("", found.start(), "string"), reason="computed") for document, found in keys]


def _keys_from_its_name(call: Call, line: list[Place]) -> Iterator[Hit]:
    """Yield the code near a class or its bases that makes a key of its name: `cls.__name__.lower()`.

    Where that code only hands the name on, yield the strings that may be compared with it.
    """
    is_given_out = False
    for document, found, function in _readings_of_its_name(call, line):
        if _becomes_a_key(document, found, function):
            yield Hit(document, Site("", found.start(), "string"), reason="computed")
        is_given_out |= function.name not in Uses.of(document.kind).describing_methods and bool(
            _ENDS_A_VALUE.match(document.text, found.end())
        )
    for document in text_sites.mentioning(call, line[0], line[0].name) if is_given_out else ():
        keys = (site for site in readings.text_sites(document, line[0].name) if site.form == "key")
        reason = "string" if document.kind.family == line[0].document.kind.family else "other_language"
        yield from (Hit(document, replace(site, role="string"), reason=reason) for site in keys)


def _choices_among_subclasses(call: Call, line: list[Place]) -> Iterator[Hit]:
    """Yield the code that chooses by name among the subclasses of one of a class's ancestors."""
    kind = line[0].document.kind
    lister, member = Uses.of(kind).subclass_lister, Formats.of(kind).name_member
    for document in map(call.document, call.snapshot.containing(lister) if lister else ()):
        for site in places.sites(document, lister):
            around = places.enclosing_callable(document, site.offset)
            is_inside = around and any(around.parent is base.declaration for base in line[1:])
            if is_inside or site.receiver in (base.name for base in line[1:]):
                choosing = rf"\.{member}(?:\.\w+\(\))?(?::| ==| in |\])|== \w+\.{member}"
                if re.search(choosing, document.text[slice(*places.span_around(document, site.offset))]):
                    yield Hit(document, Site("", site.offset, "string"), reason="computed")


def _readings_of_its_name(
    call: Call, line: list[Place]
) -> Iterator[tuple[Document, re.Match[str], Declaration]]:
    """Yield the code near a class or its bases that takes its name, each with the function around it."""
    formats, self_names = Formats.of(line[0].document.kind), (*line[0].symbols.self_names, "new", "")
    own = [kind for kind in line if kind.declaration and call.snapshot.is_project(kind.path)]
    nouns = {word for kind in own for word in spelling.parts(kind.name)[-1:]}
    for document in dict.fromkeys(kind.document for kind in own):
        for found in formats.type_names(document):
            holder, at = found[found.lastindex or 0], found.start()
            around = places.enclosing_callable(document, at) or places.enclosing(document, at)
            is_inside = around and any(around.parent is kind.declaration for kind in own)
            is_ours = is_inside if holder in self_names else not nouns.isdisjoint(spelling.parts(holder))
            if is_ours and around:
                yield document, found, around


def _becomes_a_key(document: Document, name: re.Match[str], function: Declaration) -> bool:
    """Return whether a string, or a variable that it is put in, is respelled or looked up, in no message."""
    text, message = document.text, Formats.of(document.kind).stays_inside
    spans, is_described = [name.span()], function.name in Uses.of(document.kind).describing_methods
    if variable := textual.assigned_to(text, name.start()):
        later = re.compile(rf"(?<![\w.]){re.escape(variable)}\b").finditer(text, name.end(), function.end)
        spans += (one.span() for one in later)
    for start, end in spans:
        before = text[document.line_span(document.line_of(start))[0] : start]
        is_key = _RESPELLED.match(text, end) or _RESPELLING.search(before)
        line = f"{before}NAME{text[end : document.line_span(document.line_of(end))[1]]}"
        is_data = _IN_DATA.search(line) and not (is_described or "Logger(" in before)
        if (is_key or is_data) and not (message and message.search(before)):
            return True
    return False


def enum_uses(found: Findings, pattern: str) -> Iterator[Hit]:
    """Yield the code that matches a pattern in which OWNER stands for the enum of MEMBER. Blocks."""
    call, member = found.call, found.main
    enum = member.declaration and member.declaration.parent
    if not (pattern and enum):
        return
    pattern = pattern.replace("MEMBER", re.escape(member.name))
    outside = re.compile(pattern.replace("OWNER", re.escape(enum.name)))
    own = (name.removeprefix(member.symbols.sigil) for name in member.symbols.self_names or ["this"])
    inside = re.compile(pattern.replace("OWNER", f"(?:{'|'.join(own)})"))
    documents = map(call.document, text_sites.files_outside_tests(call, member, enum.name))
    named = ((d, one) for d in documents for one in outside.finditer(_without_logged_names(d)))
    lookups = [(document, one) for document, one in named if enum.name in one[0]]
    bases = (base for base in found.ancestors if call.snapshot.is_project(base.path))
    for document, kind in ((member.document, enum), *((one.document, one.declaration) for one in bases)):
        within = inside.finditer(_without_logged_names(document), kind.start, kind.end) if kind else ()
        lookups += ((document, one) for one in within)
    for document, one in lookups:
        start = one.start("site") if one.groupdict().get("site") else one.start()
        if syntax.identifiers(document, start, one.end()):
            yield Hit(document, Site("", start, "string"), reason="computed")


def _without_logged_names(document: Document) -> str:
    """Return a file's text, with a blank for each `name` that is passed straight to a log or an error."""
    text, message = document.text, Formats.of(document.kind).stays_inside

    def blanked(name: re.Match[str]) -> str:
        call = _OPEN_CALL.search(text, line_start(text, name.start()), name.start())
        return "_" * len(name[0]) if call and message and message.search(call[1]) else name[0]

    return _WHOLE_NAME.sub(blanked, text)

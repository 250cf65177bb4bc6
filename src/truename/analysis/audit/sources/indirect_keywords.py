"""The keywords and keys that may reach a parameter through a call that does not name its function."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.infer_receiver import libraries_have
from truename.analysis.audit.texts import lookups
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.uses import Uses
from truename.syntax import CALLABLE_KINDS, FIELD_KINDS, Site
from truename.text.cache import CacheKey
from truename.text.document import Document

_NAMES_A_KEY = re.compile(r"dest=|add_argument|option\(|argument\(|zip\(|dict\(|fields|keys|args")
_COMPUTED_KEY = re.compile(r"\w\[[a-z_]\w*\] = |\{\s*[a-z_]\w*: |\.setdefault\([a-z_]\w*,")
# What follows a key that is given a value, and what precedes one that is.
_WRITTEN = re.compile(r"""\\?["'](?:\s*:|\] = )""")
_DEFAULTED = re.compile(r"""setdefault\(["']\Z""")
# A call that spreads a mapping. Its group is the last name of what is called, if that has one.
_SPREADING = re.compile(r"(?:(\w+)|[)\]])\((?:[^()]|\([^()]*\))*?(?<=[(,\s])\*\*[\w{]")
# The functions of libraries that collect their keywords, and those that call or hold a registered function.
_COLLECTING = re.compile(r"\w*[dD]ict|update|setdefault|\w*Namespace|set_defaults")
_DISPATCHING = re.compile(
    r"a?(?:send|emit|dispatch|fire|publish|notify|trigger|call|invoke|apply|run|enqueue|delay|schedule|submit)\w*"
    r"|partial\w*|add_(?:job|task)|si?|\w*(?:callback|handler|hook|func|fn)"
)
_ROUTING = re.compile(r"url_\w*for|reverse\w*|redirect")
# A call whose first argument is a string or a name.
_FIRST_ARGUMENT = re.compile(
    r"""(?P<callee>\w+)\(\s*(?:(?P<text>"[^"\n]*"|'[^'\n]*')|(?:\w+\.)*(?P<name>\w+))\s*,"""
)
# So many functions in a row are followed that pass their keywords on.
_FORWARDERS = 3
_SPREADS = CacheKey[bool]()


class IndirectKeywords:
    def __init__(self, found: Findings, function: Place, handing: set[str] | None) -> None:
        """`handing` are the files that hand the function on. None: a call is known to spread a mapping."""
        self._found = found
        self._call = found.call
        self._function = function
        self._handing = handing
        self._names = (function.name, *(function.declaration.scope[-1:] if function.declaration else ()))
        starts = (r"(?<=[.\"'])" if function.is_member else r"\b", r"\b")
        named = "|".join(start + re.escape(name) for start, name in zip(starts, self._names, strict=False))
        # Matches the function or its class as a value or a label, and not as a keyword or a key of that name.
        self._is_an_argument = re.compile(rf"""(?:{named})\b(?!=[^=]|["']\])""")

    async def find(self) -> list[Hit]:
        return [hit for hit in await resolve.each(await asyncio.to_thread(self._keys), self._judge) if hit]

    def _keys(self) -> list[Use]:
        main = self._found.main
        documents = map(self._call.document, text_sites.files_of_family(self._call, main, main.name))
        uses = (Use(document, site) for document in documents for site in places.sites(document, main.name))
        return [use for use in uses if self._may_be_passed(*use)]

    def _may_be_passed(self, document: Document, site: Site) -> bool:
        near = self._handing is None or document.path in self._handing
        if site.role != "string":
            is_field = site.form == "field" and not site.receiver and (near or not self._handing)
            return site.role == "keyword" or (is_field and lookups.is_left_open(Use(document, site)))
        text, start = document.text, site.offset
        if site.form == "key":
            is_set = _WRITTEN.match(text, start + len(site.word))
            is_key = bool(is_set or _DEFAULTED.search(text, max(0, start - 20), start))
        else:
            is_key = site.form != "name" or _may_become_a_key(document, start)
        return is_key and not site.receiver and (near or self._spreads_into_a_value(document))

    def _spreads_into_a_value(self, document: Document) -> bool:
        """Return whether a file spreads a mapping into a call of something that may hold any function."""
        called = (found[1] for found in _SPREADING.finditer(document.text))
        given = (
            not word or any(one.role == "binding" or one.write for one in places.sites(document, word))
            for word in called
        )
        return document.cache.compute(_SPREADS, lambda: any(given))

    async def _judge(self, use: Use) -> Hit | None:
        found = self._found
        if use.site.role != "keyword":
            return Hit(use.document, replace(use.site, role="string"), reason="string")
        if found.can_ask:
            with found.surviving():
                return await self._resolved(use)
        return Hit(*use, reason="unchecked" if found.no_server else "error")

    async def _resolved(self, keyword: Use) -> Hit | None:
        main = self._found.main
        targets = await resolve.definitions(self._call, keyword.document, keyword.site.offset)
        if main in targets:
            return Hit(*keyword, textual=True) if targets == [main] else Hit(*keyword, reason="indirect")
        # A field may only give the type of a keyword that `**arguments` collects.
        is_anothers = any(
            one.name == main.name and one.key != keyword.key and not one.is_member for one in targets
        )
        return (
            Hit(*keyword, reason="indirect") if not is_anothers and await self._may_arrive(keyword) else None
        )

    async def _may_arrive(self, keyword: Use) -> bool:
        """Return whether the call that has a keyword may pass it on to our function."""
        document = keyword.document
        callee, span = await asyncio.to_thread(Uses.of(document.kind).call_around, document, keyword.site)
        if callee is None or any(
            one.start() != callee for one in self._is_an_argument.finditer(document.text, *span)
        ):
            return True
        if await self._is_consumed(keyword, callee, span):
            return False
        first = _FIRST_ARGUMENT.match(document.text, callee, span[1])
        if first and first["name"] and first["callee"] == "partial":
            callee = first.start("name")
        return await self._may_forward(document, callee, _FORWARDERS)

    async def _is_consumed(self, keyword: Use, callee: int, span: tuple[int, int]) -> bool:
        """Return whether a call's first argument has a placeholder or a parameter for a keyword."""
        document, name = keyword.document, re.escape(keyword.site.word)
        first = _FIRST_ARGUMENT.match(document.text, callee, span[1])
        if first is None:
            return False
        if first["text"]:
            return bool(re.search(rf"%\({name}\)|(?<!\{{)\{{{name}[}}!:]", first["text"])) and (
                "/" not in first["text"] or " " in first["text"]
            )
        if not _DISPATCHING.fullmatch(first["callee"]):
            return False
        targets = await resolve.definitions(self._call, document, first.start("name"))
        heads = [
            one.document.text[slice(*one.declaration.signature)]
            for one in targets
            if one.declaration and one.kind in CALLABLE_KINDS and one.name != self._function.name
        ]
        is_taken = all(re.search(rf"[(,\s]{name}\b\s*[,:=)]", head) for head in heads)
        return is_taken and len(heads) == len(targets) > 0

    async def _may_forward(self, document: Document, callee: int, levels: int) -> bool:
        """Return whether what is called at an offset may be our function, or give its keywords to that."""
        site = await asyncio.to_thread(places.site_at, document, callee)
        if site is None or not levels:
            return True
        reached = await resolve.definitions(self._call, document, callee)
        targets = [one for one in reached if not resolve.is_dead_end(one)]
        if site.word in self._names:
            return not self._is_a_librarys_constructor(site, targets)
        if all(one.declaration is None or one.kind in FIELD_KINDS for one in targets):
            targets = await self._found.callees.at(document, callee) or targets
        followed = [one for one in targets if self._call.snapshot.is_project(one.path) or one.kind == "field"]
        is_untyped = not targets and bool(site.receiver)
        if followed := followed or (await asyncio.to_thread(self._named, site.word) if is_untyped else []):
            return any([await self._passes_on(one, levels) for one in followed])
        return await asyncio.to_thread(self._may_be_forwarder, document, site.word, is_untyped=is_untyped)

    def _is_a_librarys_constructor(self, callee: Site, targets: list[Place]) -> bool:
        """Return whether a call is like `Base.__init__(self)`, which runs that base's code and no other."""
        is_named = callee.receiver.replace(".", "").isidentifier()
        foreign = (
            one.kind == "constructor" and not self._call.snapshot.is_project(one.path) for one in targets
        )
        return is_named and bool(targets) and all(foreign)

    def _may_be_forwarder(self, document: Document, word: str, *, is_untyped: bool) -> bool:
        """Return whether a callee that is not the project's may pass a keyword on, by its name. Blocks."""
        if _COLLECTING.fullmatch(word):
            return self._handing is None or self._spreads_into_a_value(document)
        if _DISPATCHING.fullmatch(word) or (_ROUTING.fullmatch(word) and not self._function.is_member):
            return True
        # A member that nothing is seen to have may hold anything.
        return is_untyped and not libraries_have(self._found, word)

    def _named(self, word: str) -> list[Place]:
        """Return where the project declares or sets a member of a name. Blocks."""
        uses = text_sites.code_sites(
            self._call, text_sites.files_of_family(self._call, self._function, word), word
        )
        giving = (use for use in uses if use.site.role in ("declaration", "keyword") or use.site.write)
        named = (Place.at(document, site.offset) for document, site in giving)
        # A field that is named like a method of a built-in type is seldom what such a call means.
        is_built_in = word in Inference.of(self._function.document.kind).builtin_members
        members = (place for place in named if place.is_member or not place.declaration)
        return [place for place in members if place.kind in CALLABLE_KINDS or not is_built_in]

    async def _passes_on(self, callee: Place, levels: int) -> bool:
        """Return whether a function, a class or a variable of the project may give a keyword to ours."""
        declared = callee.declaration
        if declared is None or declared.kind in (*FIELD_KINDS, "property"):
            is_a_class = callee.name[0].isupper() and not callee.name.isupper()
            return self._function.kind == "constructor" or not is_a_class
        bodies = [callee]
        if declared.kind == "class":
            line = (callee, *await self._found.lineage.ancestors(callee))
            own = (kind for kind in line if self._call.snapshot.is_project(kind.path))
            bodies = [one for kind in own for one in _constructors(kind)]
        return any([await self._spreads_on(body, levels) for body in bodies])

    async def _spreads_on(self, function: Place, levels: int) -> bool:
        """Return whether a function is ours, or takes any keyword and may spread it into a call of ours."""
        document, declared = function.document, function.declaration
        assert declared
        if function == self._function:
            return True
        head = document.text[slice(*declared.signature)]
        if "**" not in head or re.search(rf"[(,\s]{re.escape(self._found.main.name)}\b\s*[,:=)]", head):
            return False
        calls = list(_SPREADING.finditer(document.text, declared.signature[1], declared.end))
        # Keywords that are only kept may be spread later, in any place.
        if not calls:
            return self._handing is None or self._spreads_into_a_value(document)
        return any(
            [not one[1] or await self._may_forward(document, one.start(1), levels - 1) for one in calls]
        )


def _may_become_a_key(document: Document, offset: int) -> bool:
    """Return whether a string is given as a key, or stands where code makes keys of its variables."""
    function = places.enclosing_callable(document, offset)
    span = (function.start, function.end) if function else (0, len(document.text))
    is_given = _NAMES_A_KEY.search(places.excerpt(document, offset))
    return bool(is_given or _COMPUTED_KEY.search(document.text, *span))


def _constructors(kind: Place) -> list[Place]:
    members = kind.declaration.children if kind.declaration else []
    return [Place.of(kind.document, member) for member in members if member.kind == "constructor"]

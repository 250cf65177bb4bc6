"""What an object of unknown origin must be, going by the other members that the code uses on it."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import partial

from truename.analysis.inference import witnesses
from truename.analysis.inference.members import Members
from truename.analysis.inference.objects import UNKNOWN, Evaluate, Object, Objects, one, union
from truename.analysis.inference.questions import SHALLOW, Questions
from truename.analysis.inference.witnesses import Witness
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import calls, places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference, Member
from truename.syntax import Site, spelling
from truename.text.document import Document
from truename.workspace.call import Call

# A name that more files hold, or that more classes have, says too little to be worth looking into.
_MOST_FILES = 100
_MOST_HOLDERS = 24
# A name that speaks for itself is worth more, as most of its classes then override one member.
_MOST_OVERRIDERS = 120
_MOST_WITNESSES = 3
# In words.
_LONG_NAME = 3


def is_distinctive(word: str) -> bool:
    """Return whether a name is unlikely to be another library's by chance."""
    return _is_private(word) or (len(spelling.parts(word)) > 1 and not word.endswith("__"))


def _is_private(word: str) -> bool:
    return word.startswith(("_", "#")) and not word.endswith("__")


class DuckTyping:
    """Its methods raise `ServerError`."""

    def __init__(self, call: Call, members: Members, questions: Questions, evaluate: Evaluate) -> None:
        self._call = call
        self._members = members
        self._questions = questions
        self._evaluate = evaluate
        self._sees_all: dict[str, bool] = {}

    async def narrowed(self, document: Document, member: Member, holders: Objects) -> Objects:
        """Return the holders of a member, with the classes that their unknown part can be of."""
        if holders.foreign or (holders.by_name and holders.known):
            return holders
        if not (holders.open or await self._all_lack(holders, member.word)):
            return holders
        used = await asyncio.to_thread(self._witnesses, document, member)
        if await self._speaks_for_itself(document, member, holders):
            used.append(Witness(member.word, member.offset, is_certain=False))
        needed = [Witness(member.word, member.offset, is_certain=True), *(w for w in used if w.is_certain)]
        for word, _, is_certain in used:
            most = _MOST_OVERRIDERS if word == member.word else _MOST_HOLDERS
            having = await self._questions.once(("having", word, most), partial(self._having, word, most))
            fitting = [each for each in having.known if await self._allows(each, document, needed)]
            if fitting and not having.open:
                told = frozenset(fitting).difference(() if is_certain else holders.known)
                found = Objects(tuple(fitting), presumed=frozenset([word]), told=told, hinted=not is_certain)
                return found if is_certain else union((replace(holders, open=True, by_name=False), found))
        return holders

    async def _all_lack(self, holders: Objects, word: str) -> bool:
        """Return whether some objects are instances without a member, as of a mixin, and so cannot be all."""
        for each in holders.known:
            if each.kind != "instance" or (await self._members.look_up(each, word)).declarations:
                return False
        return bool(holders.known)

    async def _allows(self, holder: Object, document: Document, uses: list[Witness]) -> bool:
        """Return whether an object has a member for each of these uses, which also takes its arguments."""
        for word, offset, _ in uses:
            declared = (await self._members.look_up(holder, word)).declarations
            site = places.site_at(document, offset, word)
            if all(site and calls.would_fail(document, site, member) for member in declared):
                return False
        return True

    def _witnesses(self, document: Document, member: Member) -> list[Witness]:
        """Return the few members that say most about an object, the best first. Blocks."""
        inference, containing = Inference.of(document.kind), self._call.snapshot.containing
        found = [
            each
            for each in witnesses.of(document, member)
            if each.word not in inference.builtin_members
            and not each.word.endswith("__")
            and (is_distinctive(each.word) or is_distinctive(member.word))
            and len(containing(each.word)) <= _MOST_FILES
        ]
        found.sort(key=lambda each: (not each.is_certain, len(containing(each.word))))
        return found[:_MOST_WITNESSES] if found and self.sees_all_libraries(document) else []

    async def _speaks_for_itself(self, document: Document, member: Member, holders: Objects) -> bool:
        """Return whether a member's name alone shows that its holder is an object of the project's."""
        word, length = member.word, len(spelling.parts(member.word))
        if member.offset < 0 or not is_distinctive(word):
            return False
        if not _is_private(word):
            # A wrapper hands a call on under its own name.
            around = places.enclosing_callable(document, member.offset)
            wrapper = Place.of(document, around) if around and around.name == word else None
            if wrapper and not await self._wraps_another_class(wrapper, member):
                return False
            if length < _LONG_NAME and (
                holders.from_outside or not await self._is_own_call(document, member)
            ):
                return False
        return await asyncio.to_thread(self.sees_all_libraries, document)

    async def _wraps_another_class(self, wrapper: Place, member: Member) -> bool:
        """Return whether a receiver is named after a class with the member, and not after the wrapper's."""
        site, members = places.site_at(wrapper.document, member.offset, member.word), self._members
        if site is None or await members.gives_its_name(await members.class_of(wrapper), site.receiver):
            return False
        return await self._is_named_after_an_owner(site, await members.named(member.word, _MOST_OVERRIDERS))

    async def _is_named_after_an_owner(self, site: Site, declared: list[Place]) -> bool:
        members = self._members
        return any(
            [await members.gives_its_name(await members.class_of(one), site.receiver) for one in declared]
        )

    async def _is_own_call(self, document: Document, member: Member) -> bool:
        """Return whether a site calls what only plain methods declare, of which none wraps a namesake."""
        word = member.word
        site = places.site_at(document, member.offset, word)
        if not (Inference.of(document.kind).declares_its_members and site and site.role == "call"):
            return False
        named = await self._members.named(word, _MOST_OVERRIDERS)
        if not named or any(one.kind != "method" for one in named):
            return False
        plain = [one for one in named if not calls.hands_on(one)]
        # Where only some do, they hand the call on to one another, and not to a library.
        return plain == named or await self._is_named_after_an_owner(site, plain)

    def sees_all_libraries(self, document: Document) -> bool:
        """Return False if a file imports a package that is not installed, whose members nothing can list."""
        if document.path not in self._sees_all:
            self._sees_all[document.path] = not Libraries(self._call, document.path).missing()
        return self._sees_all[document.path]

    async def _having(self, word: str, most: int) -> Objects:
        """Return the project's objects whose class declares a member of this name, or that are given one."""
        named = await self._members.named(word, most)
        writes, whole = await self._members.writes(word, (), _MOST_HOLDERS)
        if len(named) > most or not whole:
            return UNKNOWN
        owners = [await self._members.class_of(place) for place in named]
        found = [one(Object("instance", owner)) if owner else UNKNOWN for owner in owners]
        if len(named) > _MOST_HOLDERS and all(owners):
            found = [Objects(await self._members.widened([each.known[0] for each in found]))]
        with self._questions.following(SHALLOW):
            written = [
                await self._evaluate(document, write.holder or "unknown") for document, write in writes
            ]
        # What is assigned from outside a class is taken to be a member that some class has already.
        found += (Objects(tuple(o for o in some.known if o.kind == "instance")) for some in written)
        return union(found)

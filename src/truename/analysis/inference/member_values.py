"""What a member of some objects may hold: by its declarations, its assignments, or else its name alone."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import partial
from typing import Protocol

from truename.analysis.inference import escapes
from truename.analysis.inference.duck_typing import DuckTyping, is_distinctive
from truename.analysis.inference.members import Members
from truename.analysis.inference.objects import SEALED, UNKNOWN, Object, Objects, one, union
from truename.analysis.inference.questions import SHALLOW, Questions
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference, Member, Name, Value
from truename.languages.semantics.uses import Uses
from truename.text.document import Document
from truename.text.paths import folder_of, join, name_of
from truename.workspace.call import Call

# No more assignments to a member are followed, nor more members of a name.
MOST_WRITES = 40
_MOST_NAMESAKES = 24
# More classes than this, found by a member's name alone, give way to those that they extend.
_FEW_CLASSES = 4


class Values(Protocol):
    """What is needed of the evaluator, which in turn asks about members."""

    async def evaluate(self, document: Document, value: Value) -> Objects: ...

    async def defined(self, document: Document, name: Name | Member) -> Objects: ...

    async def held_by(self, place: Place) -> Objects: ...


class MemberValues:
    """Its methods raise `ServerError`."""

    def __init__(
        self,
        call: Call,
        lineage: Lineage,
        members: Members,
        questions: Questions,
        duck_typing: DuckTyping,
        values: Values,
    ) -> None:
        self._call = call
        self._lineage = lineage
        self._members = members
        self._questions = questions
        self._duck_typing = duck_typing
        self._values = values

    async def of(
        self, document: Document, member: Member, holders: Objects, *, called: bool = False
    ) -> Objects:
        """Return what a member of some objects may hold. `called`: the code calls it."""
        found, word = [replace(holders, known=())], member.word
        for holder in holders.known:
            if holder.kind == "module":
                defined = await self._values.defined(document, member) if member.offset >= 0 else UNKNOWN
                found.append(defined if defined.known else self._submodule(holder, word) or defined)
            elif holder.kind in ("instance", "class", "bases"):
                found.append(
                    await self._questions.once(
                        (holder, word, called), partial(self._on, holder, word, called=called)
                    )
                )
            elif holder.kind == "function":
                found.append(await self._questions.once((holder, word), partial(self._kept_on, holder, word)))
            else:
                found.append(SEALED if holder.kind == "sealed" else UNKNOWN)
        if holders.open and not called:
            found += (
                one(Object("instance", kind)) for kind in await self._members.attached_as(document, word)
            )
        escaping = partial(escapes.from_member, self._call, word, document.kind.family)
        if not holders.open or holders.foreign:
            return await escapes.unless_it_does(union(found), escaping)
        is_telling = is_distinctive(word) and word not in Inference.of(document.kind).builtin_members
        is_telling = is_telling and await asyncio.to_thread(self._duck_typing.sees_all_libraries, document)
        if is_telling and (named := await self._anywhere(word, called=called)).known and not named.open:
            found = [named.presuming(word)]
        elif not any(part.known for part in found):
            found.append(await self._anywhere(word, called=called))
        return await escapes.unless_it_does(union(found), escaping)

    def _submodule(self, package: Object, word: str) -> Objects | None:
        """Return the module that a package has under a name once some file has imported it."""
        assert package.place
        symbols, (stem, _, extension) = package.place.symbols, package.place.path.rpartition(".")
        if (
            name_of(stem) not in symbols.index_names
            or not Uses.of(package.place.document.kind).has_dotted_modules
        ):
            return None
        paths = (join(folder_of(stem), f"{each}.{extension}") for each in (word, f"{word}/{name_of(stem)}"))
        path = next((each for each in paths if each in self._call.snapshot.files), "")
        return one(Object("module", Place(self._call.document(path), 0, None))) if path else None

    async def _on(self, holder: Object, word: str, *, called: bool) -> Objects:
        """Return what a member of an instance or a class holds."""
        declared = (await self._members.look_up(holder, word)).declarations
        if any(place.kind in ("method", "constructor") for place in declared):
            below, whole = await self._members.overriding(holder, word, _MOST_NAMESAKES)
            methods = union([await self._values.held_by(place) for place in (*declared, *below)])
            if (await self._members.writes(word, (), MOST_WRITES))[0]:
                methods = union((methods, await self._written(holder, word)))
            return methods if whole else methods.presuming(word)
        own = Objects() if declared or called else await self._written(holder, word)
        if own.known and not own.open:
            return own.presuming(word)
        if not declared and await self._members.is_made_by_the_project(holder):
            # Only a metaclass, a proxy or the like of the project's own can have put it there.
            if self._questions.levels == SHALLOW:
                return own.opened(not own.known)
            return replace(union((own, await self._anywhere(word, called=called))), by_name=True)
        below, whole = await self._members.overriding(holder, word, MOST_WRITES)
        found = [await self._values.held_by(place) for place in (*declared, *below)]
        if not (declared and all(place.kind == "property" for place in declared)):
            found.append(await self._written(holder, word))
        held = union(found).opened(not declared or not whole)
        return union([*[await self._described(each) for each in held.known], replace(held, known=())])

    async def _kept_on(self, function: Object, word: str) -> Objects:
        """Return what the project's code stores on one of its functions, as it may a single instance."""
        place = function.place
        is_plain = place and place.kind == "function" and self._call.snapshot.is_project(place.path)
        stored = await self._written(function._replace(exact=True), word) if is_plain else UNKNOWN
        return stored.opened(not stored.known)

    async def _written(self, holder: Object, word: str) -> Objects:
        """Return what is assigned to a member of objects that may be this one."""
        assert holder.place
        near = {kind.path for kind in (holder.place, *await self._lineage.ancestors(holder.place))}
        writes, whole = await self._members.writes(word, near, MOST_WRITES)
        # Of too many, those in the files of its own classes are taken for all, as a type checker takes them.
        is_all = whole and not await self._members.takes_any_option(holder)
        found = [Objects() if is_all else Objects().presuming(word)]
        found.append(Objects(open=await self._members.is_written_by_name(word)))
        for document, write in (each for each in writes if whole or each[0].path in near):
            self._questions.step()
            with self._questions.following(SHALLOW):
                targets = await self._values.evaluate(document, write.holder or "unknown")
            if any([t.place and await self._members.are_related(t.place, holder) for t in targets.known]):
                found.append(await self._values.evaluate(document, write.value))
            elif targets.open:
                # It may be this object that is written to.
                with self._questions.following(SHALLOW):
                    value = await self._values.evaluate(document, write.value)
                if given := tuple(each for each in value.known if each.kind != "builtin"):
                    found.append(Objects(given).presuming(word))
        return union(found)

    async def _described(self, held: Object) -> Objects:
        """Return a member's value. For a descriptor, that is what its getter gives, and perhaps more."""
        getters = await self._special(held._replace(exact=True), "get")
        own = (each for each in getters if self._call.snapshot.is_project(each.path) and each.declaration)
        results = [await self._values.evaluate(each.document, _result_of(each)) for each in own]
        # A getter gives the descriptor itself only to those who read it from the class.
        line = [held.place, *await self._lineage.ancestors(held.place)] if results and held.place else []
        given = (each for some in results for each in some.known if each.place not in line)
        return union((*map(one, given), UNKNOWN)) if getters else one(held)

    async def _special(self, holder: Object, operation: str) -> list[Place]:
        """Return the methods with which an instance's class carries out an operation of the language."""
        is_an_instance = holder.kind == "instance" and holder.place
        name = (
            holder.place
            and is_an_instance
            and Inference.of(holder.place.document.kind).special_methods.get(operation)
        )
        return (await self._members.look_up(holder, name)).declarations if name else []

    async def behind_proxies(self, holders: Objects, word: str) -> Objects:
        """Return some objects, with those to which they hand on the lookup of a member that they lack."""
        found = [holders]
        for holder in holders.known:
            forwarders = await self._special(holder._replace(exact=True), "missing")
            own = [each for each in forwarders if self._call.snapshot.is_project(each.path)]
            if own and not (await self._members.look_up(holder, word)).declarations:
                for document, declared in ((each.document, each.declaration) for each in own):
                    target = declared and Inference.of(document.kind).forwarded_to(document, declared)
                    found += [(await self._values.evaluate(document, target)).opened()] if target else []
        return union(found)

    async def _anywhere(self, word: str, *, called: bool) -> Objects:
        """Return what any member of this name holds, in any class of the project."""
        if self._questions.levels == SHALLOW:
            return UNKNOWN
        named = await self._members.named(word, _MOST_NAMESAKES)
        if called and (methods := [place for place in named if place.kind == "method"]):
            functions = tuple(Object("function", place) for place in methods[:_MOST_NAMESAKES])
            return Objects(functions, open=len(named) > _MOST_NAMESAKES or methods != named)

        async def gather() -> Objects:
            found = [await self._values.held_by(place) for place in named[:_MOST_NAMESAKES]]
            writes, whole = await self._members.writes(word, (), _MOST_NAMESAKES)
            held = union([*found, *[await self._values.evaluate(d, write.value) for d, write in writes]])
            known = await self._members.widened(held.known) if len(held.known) > _FEW_CLASSES else held.known
            return Objects(known, held.open or not (whole and known) or len(named) > _MOST_NAMESAKES)

        with self._questions.following(SHALLOW):
            return await self._questions.once(("anywhere", word), gather)


def _result_of(method: Place) -> Value:
    assert method.declaration
    return Inference.of(method.document.kind).result_of(method.document, method.declaration)

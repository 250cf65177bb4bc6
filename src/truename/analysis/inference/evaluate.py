"""Follows a value back through assignments, returns and arguments, to the objects that it may be."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import partial

from truename import syntax
from truename.analysis.inference import escapes
from truename.analysis.inference.duck_typing import DuckTyping
from truename.analysis.inference.member_values import MOST_WRITES, MemberValues
from truename.analysis.inference.members import Members
from truename.analysis.inference.objects import FOREIGN, SEALED, UNKNOWN, Object, Objects, holding, one, union
from truename.analysis.inference.parameters import Parameters
from truename.analysis.inference.questions import SHALLOW, Questions
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import (
    Argument,
    Choice,
    Derived,
    Inference,
    Inherited,
    Member,
    Name,
    Part,
    Receiver,
    Told,
    Tuple,
    Value,
)
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.syntax import FIELD_KINDS, TYPE_KINDS
from truename.text.document import Document
from truename.workspace.call import Call


class Evaluator:
    """Evaluates one value at a time, and remembers what it has learnt. Its methods raise `ServerError`."""

    def __init__(self, call: Call, lineage: Lineage, family: str) -> None:
        self._call = call
        self._lineage = lineage
        self.members = Members(call, lineage, family)
        self.questions = questions = Questions()
        self._duck_typing = DuckTyping(call, self.members, questions, self.evaluate)
        self._values = MemberValues(call, lineage, self.members, questions, self._duck_typing, self)
        self._parameters = Parameters(call, self.members, lineage, questions, self.evaluate)

    async def receivers(self, document: Document, member: Member) -> Objects:
        """Return the objects on which a site may look up its member."""
        return await self.questions.for_a_site(lambda: self._holders(document, member))

    async def objects(self, document: Document, value: Value) -> Objects:
        """Return the objects that an expression may give."""
        return await self.questions.for_a_site(lambda: self.evaluate(document, value))

    async def _holders(self, document: Document, member: Member) -> Objects:
        with self.questions.reserving():
            found = await self.evaluate(document, member.holder)
        found = found.as_holders(self._call.snapshot.is_project)
        if self.questions.levels == SHALLOW:
            return found
        found = await self._values.behind_proxies(found, member.word)
        return await self._duck_typing.narrowed(document, member, found)

    async def evaluate(self, document: Document, value: Value) -> Objects:
        """Return what an expression may give, within the steps that are left to the site in hand."""
        if self.questions.exhausted:
            return UNKNOWN
        match value:
            case Choice(values):
                return union([await self.evaluate(document, each) for each in values])
            case Name():
                return await self._name(document, value)
            case Member():
                return await self._values.of(document, value, await self._holders(document, value))
            case Derived("result", Member() as method):
                return await self._called(document, method)
            case Derived():
                return await self._derived(await self.evaluate(document, value.source), value)
            case Told(collection, by):
                told = await self.evaluate(document, collection)
                return replace(told, known=tuple(each._replace(told_by=by) for each in told.known))
            case Tuple(parts):
                held = [await self.evaluate(document, part) for part in parts]
                return holding("collection", union(held), held)
            case Part(source, index):
                return await self._part(await self.evaluate(document, source), index)
            case Argument():
                return await self.questions.once(
                    (document.path, value), lambda: self._parameters.passed(document, value)
                )
            case Inherited(kind, word, given, otherwise):
                is_a_librarys = await self._inherit_from_a_library(await self.evaluate(document, kind), word)
                return await self.evaluate(document, given if is_a_librarys else otherwise)
            case Receiver(offset):
                return await self._receiver(document, offset)
        return UNKNOWN if value == "unknown" else one(Object(value))

    async def _inherit_from_a_library(self, classes: Objects, word: str) -> bool:
        """Return whether some classes extend a library's, and the project gives none of them a member."""
        for each in classes.known:
            if each.kind != "class" or await self.members.is_made_by_the_project(each):
                return False
            declared = (await self.members.look_up(each, word)).declarations
            if any(self._call.snapshot.is_project(place.path) for place in declared):
                return False
        return bool(classes.known)

    async def _name(self, document: Document, name: Name) -> Objects:
        if local := Inference.of(document.kind).local_values(document, name):
            if name.word in Symbols.of(document.kind).self_names and len(local.values) == 1:
                return await self.evaluate(document, local)

            async def given() -> Objects:
                found = await self.evaluate(document, local)
                return await escapes.unless_it_does(found, partial(escapes.from_local, document, name))

            return await self.questions.once((document.path, local), given)
        # A word that no function or class of its file declares means the same all over the file.
        declared = [
            one for one in places.declarations(document) if one.name == name.word and (one.local or one.scope)
        ]
        return await self.questions.once(
            (document.path, name if declared else name.word), lambda: self.defined(document, name)
        )

    async def defined(self, document: Document, name: Name | Member) -> Objects:
        """Return what the declarations hold to which the server leads from a name."""
        reached = await resolve.definitions(self._call, document, name.offset)
        found = [place for place in reached if not resolve.is_dead_end(place)]
        found = [place for place in found if place.kind in TYPE_KINDS] or found
        # For a cached function, the server also names the method of the library's wrapper that runs it.
        found = [place for place in found if not _is_standard_method(place)] or found
        if found:
            return union([await self.held_by(place) for place in found])
        ends = (document, *(place.document for place in reached))
        is_foreign = await asyncio.to_thread(any, (self._may_be_foreign(one, name.word) for one in ends))
        return FOREIGN if is_foreign else UNKNOWN

    def _may_be_foreign(self, document: Document, word: str) -> bool:
        """Return whether a name that leads nowhere from a file may hold a dependency's object. Blocks."""
        if not self._call.snapshot.is_project(document.path):
            return not Inference.of(document.kind).is_standard(document.path)
        # A module of the project may hand on what it takes from a library that is not installed.
        giving = (one.module for one in syntax.imports(document) if any(word == to for _, to in one.names))
        standard = Signatures.of(document.kind).standard_modules
        is_imported = any(module.partition(".")[0] not in standard for module in giving)
        return is_imported or not self._duck_typing.sees_all_libraries(document)

    async def held_by(self, place: Place) -> Objects:
        """Return what a declaration stands for: itself, or for a variable or a property its values."""
        declared, inference = place.declaration, Inference.of(place.document.kind)
        if place.is_module:
            return one(Object("module", place))
        if declared is None:
            return UNKNOWN
        if declared.kind in TYPE_KINDS:
            return one(Object("class", place, exact=True))
        if declared.kind == "property":
            return await self._result(place)
        if declared.kind not in FIELD_KINDS:
            return one(Object("function", place))

        async def initial() -> Objects:
            if place.is_member:
                return await self.evaluate(
                    place.document, inference.initial_value(place.document, declared) or Choice()
                )
            own = await self.evaluate(place.document, inference.global_values(place.document, declared))
            found = union((own, await self._set_from_outside(place)))
            return await escapes.unless_it_does(found, partial(escapes.from_global, self._call, place))

        return await self.questions.once(("held", place), initial)

    async def _set_from_outside(self, variable: Place) -> Objects:
        """Return what other files assign to a variable of one of the project's modules."""
        if not self._call.snapshot.is_project(variable.path):
            return Objects()
        writes, whole = await self.members.writes(variable.name, (), MOST_WRITES)
        found = [Objects(open=not whole or await self.members.is_written_by_name(variable.name))]
        for document, write in writes:
            with self.questions.following(SHALLOW):
                targets = await self.evaluate(document, write.holder or "unknown")
            if not targets.known or any(each.kind == "module" for each in targets.known):
                found.append(await self.evaluate(document, write.value))
        return union(found)

    async def _result(self, function: Place) -> Objects:
        declared, document = function.declaration, function.document
        assert declared

        async def returned() -> Objects:
            found = await self.evaluate(document, Inference.of(document.kind).result_of(document, declared))
            body = document.text[declared.signature[1] : declared.end]
            wrapped = bool(Uses.of(document.kind).marks(declared)) or declared.abstract
            if Inference.of(document.kind).is_generator(body) and found.known:
                return replace(
                    one(Object("collection", elements=found)), open=wrapped or bool(declared.decorators)
                )
            # A stub or a dependency's code may say less than what it does.
            if not self._call.snapshot.is_project(function.path):
                found = found.opened(wrapped or not found.known)
                # The standard library mostly hands back what it was given.
                is_standard = Inference.of(document.kind).is_standard(function.path)
                return replace(found, foreign=found.open and not is_standard)
            return found.opened(wrapped)

        return await self.questions.once(("result", function), returned)

    async def _receiver(self, document: Document, offset: int) -> Objects:
        method = places.enclosing_callable(document, offset)
        while method and method.local and method.kind == "function" and method.parent:
            method = method.parent
        place = Place.of(document, method) if method else None
        kind = place and (await self.members.class_of(place) if place.is_member else place)
        if kind is None or not (kind.kind in TYPE_KINDS or kind.name[0].isupper()):
            return UNKNOWN
        of_class = method and Inference.of(document.kind).runs_on_its_class(method)
        return one(Object("class" if of_class else "instance", kind))

    async def _derived(self, source: Objects, value: Derived) -> Objects:
        if value.how == "collection" or value.how == "mapping":
            return holding(value.how, source)
        found = [await self._derived_from(each, value.how) for each in source.known]
        return union((*found, replace(source, known=())))

    async def _part(self, sequences: Objects, index: int) -> Objects:
        """Return what unpacking gives at a position."""
        found = [
            each.parts[index] if index < len(each.parts) else await self._derived_from(each, "element")
            for each in sequences.known
        ]
        return union((*found, replace(sequences, known=())))

    async def _derived_from(self, source: Object, how: str) -> Objects:
        place = source.place
        if source.elements:
            return (
                source.elements
                if how == "item" or (how, source.kind) == ("element", "collection")
                else UNKNOWN
            )
        if source.kind == "sealed":
            return SEALED
        if source.kind == "record" and how in ("result", "instance"):
            return one(source)
        if place is None or source.kind == "module":
            return UNKNOWN
        if how == "instance" and source.kind in ("class", "function"):
            return one(Object("instance", place))
        if how == "result" and source.kind in ("class", "function"):
            return await self._result(place) if source.kind == "function" else await self._made_by(source)
        if how == "subclass":
            return one(source._replace(exact=False)) if source.kind == "class" else UNKNOWN
        if how in ("type", "bases") and source.kind != "function":
            return one(source._replace(kind="class" if how == "type" else "bases"))
        special = Inference.of(place.document.kind).special_methods.get(how)
        methods = (
            (await self.members.look_up(source, special)).declarations
            if special and source.kind == "instance"
            else []
        )
        results = union([await self._result(method) for method in methods if method.kind == "method"])
        if not results.known:
            return UNKNOWN
        return await self._derived(results, Derived("item", "unknown")) if how == "element" else results

    async def _made_by(self, kind: Object) -> Objects:
        """Return what a call of a class gives. A class may have a method that chooses another object."""
        assert kind.place
        special = Inference.of(kind.place.document.kind).special_methods.get("new")
        makers = (
            (await self.members.look_up(kind._replace(exact=True), special)).declarations if special else []
        )
        chosen = [await self._result(each) for each in makers if self._call.snapshot.is_project(each.path)]
        instance = one(kind._replace(kind="instance", exact=kind.exact and not chosen))
        return union((instance, *(Objects(some.known) for some in chosen)))

    async def _called(self, document: Document, method: Member) -> Objects:
        """Return what a call of a member gives."""
        holders = await self._holders(document, method)
        inference = Inference.of(document.kind)
        found = []
        for holder in (each for each in holders.known if each.elements):
            assert holder.elements
            if method.word in inference.listers:
                found.append(one(holder._replace(kind="collection")))
            elif method.word in inference.pairers:
                pair = (UNKNOWN, holder.elements)
                found.append(holding("collection", holding("collection", union(pair), pair)))
            else:
                # The caller may give a default, which is of any type.
                found.append(
                    holder.elements.opened(holder.kind == "mapping")
                    if method.word in inference.getters
                    else UNKNOWN
                )
        others = replace(holders, known=tuple(each for each in holders.known if not each.elements))
        callees = await self._values.of(document, method, others, called=True)
        with self.questions.following(SHALLOW if len(callees.known) > 1 else self.questions.levels):
            return union((*found, await self._derived(callees, Derived("result", method))))


def _is_standard_method(place: Place) -> bool:
    return place.kind == "method" and Inference.of(place.document.kind).is_standard(place.path)

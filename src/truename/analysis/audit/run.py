"""The audit's loop: sources give sites, resolvers say what each means, and the judge gives the verdicts."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace

from truename import frameworks
from truename.analysis.audit import (
    borrowed_methods,
    guessed_types,
    head_start,
    held_namespaces,
    reached_sites,
    rename_safety,
    replaced_functions,
    text_sites,
)
from truename.analysis.audit.bound_names import BindingResolver
from truename.analysis.audit.findings import Findings, Mode, Once, SiteResolver, SiteSource
from truename.analysis.audit.infer_receiver import InferenceResolver, rivals
from truename.analysis.audit.outside import hidden_callers
from truename.analysis.audit.proofs import doubts
from truename.analysis.audit.ranking import Ranking
from truename.analysis.audit.resolvers import ServerResolver, SyntaxResolver
from truename.analysis.audit.sources import (
    alias_sites,
    compound_sites,
    computed_names,
    fakes,
    keyword_arguments,
    macro_names,
    mirrored_fields,
    mocked_exports,
    module_variants,
    names_as_data,
    printed_values,
    server_sites,
    spaced_names,
    string_sites,
)
from truename.analysis.audit.sources.default_exports import DefaultExports
from truename.analysis.audit.usage import Hit, Usage, Use
from truename.analysis.audit.verdict import Judge, Resolution
from truename.analysis.inference.evaluate import Evaluator
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.overrides import Relatives, Shape, shape_of
from truename.analysis.symbols.places import Key, Place
from truename.analysis.symbols.subject import Subject, note_no_server
from truename.frameworks.base import Declared
from truename.syntax import CODE_ROLES, TYPE_KINDS, Site
from truename.workspace.call import Call

__all__ = ["Mode", "audit"]

# How many sites a quick audit asks about. A count, never a time, so that an answer can be repeated.
QUICK_SITES = 1000


async def audit(
    call: Call,
    subject: Subject,
    mode: Mode = "quick",
    *,
    with_overrides: bool = False,
    renaming: bool = False,
    tied: Sequence[Place] = (),
) -> Usage:
    """Return every site of a symbol. What could not be read or asked becomes a gap of the call.

    `with_overrides` is for an edit. It adds every member that is tied to this one by overriding, however
    far, and export lists, and it checks the server's own list site by site. `renaming` leaves out those who
    import it as a module's default, as they choose its name themselves. `tied` are further members that count
    as tied to this one.
    """
    return await _Audit(call, subject, mode, with_overrides, tied).run(renaming=renaming)


class _Audit:
    def __init__(
        self, call: Call, subject: Subject, mode: Mode, with_overrides: bool, tied: Sequence[Place]
    ) -> None:
        async def audit_of(place: Place) -> Usage:
            return await audit(call, Subject((place,)), mode, with_overrides=place.kind == "method")

        self._call = call
        self._main = subject.place
        self._mode = mode
        self._tied = tied
        self._judge = Judge(call, subject.places, with_overrides)
        self._found = Findings(call, subject, with_overrides, self._judge, Lineage(call), audit_of, mode)
        self._ranking = Ranking(call, subject.place)
        self._relatives = Relatives(call, self._found.lineage, subject.places)
        self._resolvers: Sequence[SiteResolver] = (ServerResolver(), SyntaxResolver(), BindingResolver())
        self._evaluator = Evaluator(call, self._found.lineage, subject.place.document.kind.family)
        self._inference = InferenceResolver(self._evaluator)
        # The sites that their sources have judged.
        self._judged: dict[Key, Hit] = {}
        self._asked = 0
        self._owner_is_known = False

    async def run(self, *, renaming: bool) -> Usage:
        found, default_exports = self._found, DefaultExports(followed=not renaming)
        if self._mode == "off":
            await server_sites.find(found)
            if not found.no_server:
                message = "The audit is off: untyped, aliased and inherited uses may be missing."
                self._call.gap("not_covered", message)
                return Usage([self._judge.as_listed(use) for _, use in sorted(found.listed.items())])
        sources: Sequence[SiteSource] = (
            Once(server_sites.find),
            Once(lambda found: head_start.sites_in_code(found, QUICK_SITES)),
            Once(keyword_arguments.find),
            Once(fakes.find),
            Once(text_sites.in_other_languages),
            Once(string_sites.read_ahead),
            Once(computed_names.composed),
            alias_sites.Aliases(),
            default_exports,
        )
        # These need to know which sites are ours.
        last: Sequence[SiteSource] = (
            Once(string_sites.find),
            Once(compound_sites.find),
            Once(spaced_names.find),
            Once(mocked_exports.find),
            Once(mirrored_fields.find),
            Once(module_variants.find),
            Once(computed_names.chosen),
            Once(names_as_data.find),
            Once(printed_values.find),
            Once(macro_names.find),
            Once(default_exports.unresolved),
        )
        await self._gather(sources)
        while True:
            await self._relate()
            found.verdicts = await asyncio.to_thread(self._verdicts)
            if not (await self._gather(sources) or await self._gather(last)):
                break
        if found.no_server:
            note_no_server(self._call, found.no_server)
        else:
            self._check_known()
        await guessed_types.review(found, self._evaluator)
        await borrowed_methods.review(found)
        await doubts.drop_the_unreachable(found)
        await held_namespaces.review(found)
        replaced_functions.review(found)
        await reached_sites.review(found, self._evaluator.members)
        if renaming:
            await rename_safety.review(found)
        usage = await asyncio.to_thread(self._usage)
        usage.hidden_callers = [*await hidden_callers.of_symbol(found, usage), *found.hidden_callers]
        return usage

    async def _gather(self, sources: Sequence[SiteSource]) -> bool:
        """Ask the sources side by side, and resolve their sites. Return whether they gave any."""
        found = self._found
        given: dict[Key, Use] = {}
        active = [source for source in sources if not (isinstance(source, Once) and source.is_done)]
        for sites in await resolve.each(active, lambda source: source.sites(found)):
            for site in sites:
                if isinstance(site, Hit):
                    self._keep(site)
                else:
                    given.setdefault(site.key, site)
        fresh = {key: use for key, use in given.items() if key not in found.uses}
        found.uses |= fresh
        if fresh:
            await self._resolve(await self._worth_asking(fresh.values()))
        return bool(given)

    def _keep(self, hit: Hit) -> None:
        earlier = self._judged.get(hit.key)
        if earlier is None or _strength(hit) > _strength(earlier):
            self._judged[hit.key] = hit

    async def _worth_asking(self, uses: Iterable[Use]) -> list[Use]:
        """Return the sites to resolve: the likeliest, if there are more than the cap allows."""
        found = self._found
        if found.no_server:
            return list(uses)
        # What the server lists for a function needs no second look. For a member it tells the way there.
        recheck = found.with_overrides or self._main.is_member
        own = {place.key for place in self._judge.own}
        asked = [use for use in uses if use.key not in own and (recheck or use.key not in found.listed)]
        room = len(asked) if self._mode == "full" else max(0, QUICK_SITES - self._asked)
        if len(asked) > room:
            # Declarations come first, as an override matters more than any one call.
            await asyncio.to_thread(
                asked.sort,
                key=lambda use: (
                    use.site.role != "declaration",
                    use.key in found.listed,
                    self._ranking.key(Hit(*use)),
                ),
            )
            past = [use.key for use in asked[room:] if use.key not in found.listed]
            found.resolutions |= dict.fromkeys(past, Resolution(failure="unchecked"))
            found.unchecked += len(past)
            del asked[room:]
        self._asked += len(asked)
        return sorted(asked, key=lambda use: use.key)

    async def _resolve(self, uses: Sequence[Use]) -> None:
        found = self._found

        async def ask(numbered: tuple[int, Use]) -> None:
            number, use = numbered
            if number % 50 == 49:
                self._call.progress(f"Checking {len(uses)} sites of {self._main.name}", number / len(uses))
            for resolver in self._resolvers:
                if resolution := await resolver.resolve(found, use):
                    found.resolutions[use.key] = resolution

        await resolve.each(enumerate(uses), ask)
        found.resolutions |= await self._inference.resolve_all(found, uses)

    async def _relate(self) -> None:
        """Work out how the other members of this name stand to ours."""
        found, main, judge, relatives = self._found, self._main, self._judge, self._relatives
        if not (main.is_member and found.can_ask):
            return
        declared = [Place.at(d, site.offset) for d, site in found.uses.values() if site.role == "declaration"]
        reached = [place for resolution in found.resolutions.values() for place in resolution.targets]
        with found.surviving():
            await relatives.load()
            if found.with_overrides or len(found.listed) <= 1:
                await relatives.load_through_embedders()
            found.ancestors = relatives.ancestors
            self._owner_is_known = await self._knows_prototype_owner()
            if main.symbols.checks_shapes:
                judge.shape = await self._shape()
            named = dict.fromkeys((*declared, *reached, *relatives.bases, *relatives.served))
            others = [p for p in named if p.name == main.name and p.is_member and not judge.is_own(p)]
            if main.kind != "constructor":
                judge.relations = await relatives.relations(others)
                judge.relations |= {one: "base" if one.is_abstract else "override" for one in self._tied}
                found.siblings = await relatives.siblings(others)
                if found.with_overrides:
                    await relatives.add_distant_overrides(judge.relations, others, judge.is_own)
            for key, (document, site) in found.uses.items():
                if main.symbols.is_super(site.receiver):
                    targets = found.resolutions.get(key, Resolution()).targets
                    if not any(map(judge.is_own, targets)) and await relatives.is_mixed_in(
                        document, site.offset
                    ):
                        judge.crossing.add(key)

    async def _shape(self) -> Shape | None:
        """Return what a literal needs to stand in for the member's type, or for that of one of its bases."""
        lineage = self._found.lineage
        owner = await lineage.owner(self._main)
        shape = await shape_of(lineage, owner) if owner else None
        for base in (*self._relatives.bases, *self._tied):
            kind = await lineage.owner(base) if self._call.snapshot.is_project(base.path) else None
            if shape and kind:
                other = await shape_of(lineage, kind)
                shape = Shape(shape.members | other.members, shape.required & other.required)
        return shape

    async def _knows_prototype_owner(self) -> bool:
        """Return whether the symbol is put on a function or an object that the server can resolve."""
        declared = self._main.declaration
        if declared is None or (declared.parent and declared.parent.kind in TYPE_KINDS):
            return False
        offset = declared.parent.offset if declared.parent else declared.owner_offset
        found = (
            await resolve.definitions(self._call, self._main.document, offset) if offset is not None else []
        )
        return any(place.kind not in TYPE_KINDS for place in found)

    def _verdicts(self) -> dict[Key, Hit]:
        found = self._found
        if self._main.is_member and any(one.inferred and one.partial for one in found.resolutions.values()):
            self._judge.rivals = rivals(found)
        hits = (
            self._judge.verdict(use, found.resolutions.get(key), key in found.listed)
            for key, use in found.uses.items()
        )
        return {hit.key: hit for hit in hits if hit}

    def _check_known(self) -> None:
        """Record a gap if the server has never loaded the file: it then lists and resolves nothing."""
        main, call, found = self._main, self._call, self._found
        known = found.listed or any(
            place in self._judge.own for some in found.resolutions.values() for place in some.targets
        )
        # A server that does not understand a class still shows, by naming it, that it has read the file.
        known = known or bool(self._owner_is_known)
        if not known and call.snapshot.is_project(main.path) and call.whole and not main.is_module:
            message = f"The server does not know {main.qualified}: {main.path} may be outside the build."
            call.gap("not_covered", message)

    def _apply_frameworks(self) -> None:
        """Settle the sites whose meaning a framework knows."""
        main, judged = self._main, self._judged
        # A call is no lookup, and the sites of a very common name are too many to read again.
        doubtful = (hit for hit in judged.values() if hit.reason and hit.site.role != "call")
        possible = [] if self._found.unchecked else [Use(hit.document, hit.site) for hit in doubtful]
        for framework in frameworks.for_document(main.document) if main.declaration else ():
            assert main.declaration
            symbol = Declared(main.document, main.declaration)
            for document, site, ours, member in framework.ties(self._call.snapshot, symbol, possible):
                earlier = judged.get((document.path, site.offset))
                if member:
                    declaring = judged.get((member.document.path, member.declaration.offset))
                    if declaring and declaring.reason:
                        continue
                    ours = declaring is not None and declaring.link != "mention"
                if ours:
                    judged[document.path, site.offset] = Hit(document, site, textual=True)
                elif ours is None:
                    judged[document.path, site.offset] = Hit(document, site, reason="indirect")
                # A form lists a model's field, and its own field of that name too.
                elif earlier and earlier.reason and not _is_in_its_class(main, earlier):
                    del judged[earlier.key]

    def _usage(self) -> Usage:
        found, judge = self._found, self._judge
        for hit in found.verdicts.values():
            earlier = self._judged.get(hit.key)
            if earlier is None or _strength(hit) >= _strength(earlier):
                self._judged[hit.key] = replace(hit, exact=True) if earlier and earlier.exact else hit
        for place in judge.own:
            if self._call.snapshot.is_project(place.path) and not place.is_module:
                site = Site(place.name, place.offset, "declaration" if place.declaration else "binding")
                self._judged[place.key] = Hit(place.document, site, declaration=True)
        self._apply_frameworks()
        every = text_sites.without_doubts_in_copies(found, [hit for _, hit in sorted(self._judged.items())])
        hits = [_as_result(hit) for hit in every if not hit.reason and hit.link != "mention"]
        return Usage(
            hits=hits,
            possible=self._ranking.ranked([hit for hit in every if hit.reason], hits, found.namesakes()),
            mentions=[hit for hit in every if hit.link == "mention"],
            bases=[place for place, relation in judge.relations.items() if relation == "base"],
            overrides=[place for place, relation in judge.relations.items() if relation == "override"],
            unchecked=found.unchecked,
        )


def _is_in_its_class(member: Place, hit: Hit) -> bool:
    owner = member.declaration and member.declaration.parent
    is_inside = owner and hit.document.path == member.path and owner.start <= hit.site.offset < owner.end
    return bool(is_inside) and places.enclosing_callable(hit.document, hit.site.offset) is None


def _strength(hit: Hit) -> tuple[bool, ...]:
    """Return a key by which the stronger of two verdicts on one site is the greater."""
    return hit.link != "mention", not hit.reason, not hit.harmless, hit.textual


def _as_result(hit: Hit) -> Hit:
    """Return a hit as a result. One in a doc comment is shown, but no rename may rely on it."""
    return hit if hit.textual or hit.site.role in (*CODE_ROLES, "export") else replace(hit, alone=False)

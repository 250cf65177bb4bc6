"""The audit: find a symbol's name in the text, and account for every site that the server left out."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Iterable
from dataclasses import replace
from typing import Literal

from truename.errors import ServerError, Unavailable
from truename.features import names, places, resolve, served, survey
from truename.features.kin import Kin, Relation
from truename.features.lineage import Lineage
from truename.features.listed import listed
from truename.features.locate import Subject, note_no_server, note_unsearched
from truename.features.places import Key, Place
from truename.features.ranking import Ranking
from truename.features.survey import Survey, Use
from truename.features.usage import Hit, Usage
from truename.features.verdict import Judge
from truename.model import count
from truename.syntax import CODE_ROLES, FIELD_KINDS, TYPE_KINDS, Site
from truename.workspace.call import Call

Mode = Literal["quick", "full", "off"]
# How many sites a quick audit asks about. A count, never a time, so that an answer can be repeated.
QUICK_SITES = 1000
# After these, asking about further sites only wastes the time that is left.
_FATAL = ("timeout", "indexing", "crashed")
_PLAIN_DECORATORS = frozenset(
    ["staticmethod", "classmethod", "property", "cached_property", "abstractmethod", "overload", "override", "final", "setter", "getter", "deleter", "dataclass", "cache", "lru_cache", "wraps", "contextmanager", "asynccontextmanager", "deprecated", "Override", "Deprecated", "SuppressWarnings", "derive", "inline", "must_use", "allow", "doc", "cfg"]
)


async def audit(call: Call, subject: Subject, mode: Mode = "quick", *, family: bool = False) -> Usage:
    """Every site of a symbol, as a hit or as possible. What could not be asked goes to the call's notes.

    `family` is for a rename: it adds every member that is tied to this one by overriding, however far,
    and export lists, and it checks the server's own list site by site.
    """
    return await _Audit(call, subject, mode, family).run()


class _Audit:
    def __init__(self, call: Call, subject: Subject, mode: Mode, family: bool) -> None:
        self._call = call
        self._subject = subject
        self._main = subject.place
        self._mode = mode
        self._family = family
        self._judge = Judge(call, list(subject.places), family)
        self._lineage = Lineage(call)
        self._uses: dict[Key, Use] = {}
        self._listed: dict[Key, Use] = {}
        self._targets: dict[Key, list[Place]] = {}
        # Sites that have no answer from the server, with the reason that they get.
        self._open: dict[Key, str] = {}
        # The names of the subtypes of a constructor's class.
        self._heirs: frozenset[str] = frozenset()
        self._stopped = False
        self._usage = Usage()

    async def run(self) -> Usage:
        call, main = self._call, self._main
        surveying = asyncio.ensure_future(self._survey())
        try:
            missing = await self._ask_for_list()
            text = await surveying
        finally:
            surveying.cancel()
            await asyncio.gather(surveying, return_exceptions=True)
        if self._mode == "off" and not missing:
            call.note("not_covered", "The audit is off: untyped, aliased and inherited uses may be missing.")
            self._usage.hits = [self._as_listed(use) for _, use in sorted(self._listed.items())]
            return self._usage
        self._ranking = await asyncio.to_thread(Ranking, call, main)
        if missing:
            note_no_server(call, missing)
            verdicts = await asyncio.to_thread(self._guess, text.code)
        else:
            await self._resolve(await self._relevant(text.code) + list(self._listed.values()))
            await self._guarded(self._relate())
            verdicts = await self._settle()
            self._check_known()
        await asyncio.to_thread(self._finish, verdicts, text)
        return self._usage

    async def _survey(self) -> Survey:
        call, word = self._call, self._main.name
        paths = await asyncio.to_thread(call.snapshot.containing, word)
        own = survey.kinship(call, self._main.path)
        await served.outlines(call, [path for path in paths if survey.kinship(call, path) == own])
        await asyncio.to_thread(note_unsearched, call, word)
        return await asyncio.to_thread(survey.survey, call, self._main)

    async def _ask_for_list(self) -> Unavailable | None:
        subject = self._subject
        starts = [(place.document, Site(place.name, place.offset, "declaration")) for place in subject.places]
        if subject.use and (self._main.is_module or not self._call.snapshot.is_project(self._main.path)):
            starts = [subject.use]
        try:
            self._listed = await listed(self._call, subject.places, starts)
        except Unavailable as error:
            return error
        except ServerError as error:
            self._failed(error)
        return None

    async def _relevant(self, code: list[Use]) -> list[Use]:
        """The sites worth asking about. A constructor is called by the names of its classes."""
        main = self._main
        keyed = main.kind in (*FIELD_KINDS, "property")
        uses = [(d, site) for d, site in code if site.role != "keyword" or keyed]
        uses = [(d, s) for d, s in uses if s.role != "binding" or main.declaration is None]
        if main.kind != "constructor":
            return uses
        await self._guarded(self._find_classes())
        words = {place.name for place in self._judge.classes}

        def calls() -> list[Use]:
            snapshot, own = self._call.snapshot, survey.kinship(self._call, main.path)
            holding = {word: snapshot.containing(word) for word in sorted(words | self._heirs)}
            near = {path for paths in holding.values() for path in paths}
            found = [(d, site) for d, site in uses if d.path in near or not site.receiver.startswith("super")]
            for word in sorted(words - {main.name}):
                paths = [path for path in holding[word] if survey.kinship(self._call, path) == own]
                found += [(d, s) for d, s in survey.code_sites(self._call, paths, word) if s.role == "call"]
            return found

        return await asyncio.to_thread(calls)

    async def _find_classes(self) -> None:
        """The owner of our constructor, and the subtypes that have none of their own."""
        owner = await self._lineage.owner(self._main)
        if owner is None or self._main.name == owner.name:
            return
        self._judge.classes.add(owner)
        heirs = await self._lineage.descendants(owner)
        self._heirs = frozenset(heir.name for heir in heirs)
        for heir in heirs:
            line = [heir, *await self._lineage.ancestors(heir)]
            between = [kind for kind in line if kind in heirs]
            if not any([await self._lineage.members(kind, self._main.name) for kind in between]):
                self._judge.classes.add(heir)

    async def _resolve(self, uses: Iterable[Use]) -> None:
        """Ask where each new site leads, likeliest first and within the cap."""
        fresh = {
            (d.path, site.offset): (d, site) for d, site in uses if (d.path, site.offset) not in self._uses
        }
        self._uses |= fresh
        # What the server lists for a function needs no second look. For a member it tells the way there.
        recheck = self._family or self._main.is_member
        own = {place.key for place in self._judge.own}
        asked = [key for key in fresh if key not in own and (recheck or key not in self._listed)]
        asked.sort(key=lambda key: (key in self._listed, self._ranking.key(*fresh[key])))
        room = len(asked) if self._mode == "full" else max(0, QUICK_SITES - len(self._targets))
        self._open |= dict.fromkeys(asked[room:], "unchecked")
        total = len(asked[:room])

        async def ask(key: Key) -> None:
            document, site = fresh[key]
            try:
                if self._stopped:
                    self._open[key] = "error"
                else:
                    self._targets[key] = await resolve.definitions(self._call, document, site.offset)
            except Unavailable as error:
                self._open[key] = "unchecked"
                self._call.note("not_covered", error.message)
            except ServerError as error:
                self._open[key] = "error"
                self._failed(error)
            if total > 100 and len(self._targets) % 50 == 0:
                self._call.progress(
                    f"Checking {total} sites of {self._main.name}", min(len(self._targets) / total, 1)
                )

        await resolve.each(sorted(asked[:room]), ask)

    async def _relate(self) -> None:
        """Work out how the other members of this name stand to ours."""
        main, judge = self._main, self._judge
        if not main.is_member or main.kind == "constructor" or self._stopped:
            return
        declared = [Place.at(d, site.offset) for d, site in self._uses.values() if site.role == "declaration"]
        reached = [place for targets in self._targets.values() for place in targets]
        others = dict.fromkeys(p for p in (*declared, *reached) if p.is_member and p.name == main.name)
        kin = await Kin(self._call, self._lineage, judge.own).load()
        others |= dict.fromkeys((*kin.bases, *kin.served))
        judge.relations = await kin.relations(place for place in others if not judge.is_own(place))
        if self._family:
            await self._widen(others)
        for key, (document, site) in self._uses.items():
            if site.receiver.startswith("super") and any(
                p in judge.relations for p in self._targets.get(key, ())
            ):
                method = places.enclosing_callable(document, site.offset)
                inside = await self._lineage.owner(Place.of(document, method)) if method else None
                if inside and inside not in kin.ancestors and await kin.shares_a_subtype(inside):
                    judge.crossing.add(key)

    async def _widen(self, others: dict[Place, None]) -> None:
        """Follow overriding from each relative in turn, until the family is closed."""
        relations = self._judge.relations
        tied: tuple[Relation, ...] = ("base", "override", "mixin")
        members = [place for place, relation in relations.items() if relation in tied]
        for member in members:
            relations[member] = "override" if relations[member] == "mixin" else relations[member]
            if not self._call.snapshot.is_project(member.path):
                continue
            kin = await Kin(self._call, self._lineage, [member]).load()
            others |= dict.fromkeys((*kin.bases, *kin.served))
            rest = [place for place in others if place not in members and not self._judge.is_own(place)]
            for place, relation in (await kin.relations(rest)).items():
                if relation in tied:
                    members.append(place)
                if relation in tied or place not in relations:
                    relations[place] = relation

    async def _settle(self) -> dict[Key, Hit]:
        """Judge every site. An alias among the hits brings more sites, and so on."""
        followed: set[Key] = set()
        while True:
            verdicts = await asyncio.to_thread(self._verdicts)
            giving = [h for h in verdicts.values() if self._gives_a_name(h) and h.key not in followed]
            if not giving:
                return verdicts
            followed |= {hit.key for hit in giving}
            for hit in giving:
                assert hit.site.alias
                self._judge.aliases[hit.document.path, hit.site.alias[1]] = hit.site.alias[0]
            await self._resolve(await asyncio.to_thread(self._alias_sites, giving))

    def _gives_a_name(self, hit: Hit) -> bool:
        """`size = cart.size` copies a value; only a function or a type is renamed by assignment."""
        if hit.reason or not hit.site.alias or hit.site.alias[0] == "default":
            return False
        return hit.site.role == "import" or self._main.kind in (*TYPE_KINDS, "function", "method")

    def _alias_sites(self, giving: list[Hit]) -> list[Use]:
        """In the file that gives the name and, unless it is local there, in those that import or access it."""
        call, own = self._call, survey.kinship(self._call, self._main.path)
        uses: list[Use] = []
        shared: set[str] = set()
        for hit in giving:
            assert hit.site.alias
            word = hit.site.alias[0]
            around = places.enclosing_callable(hit.document, hit.site.offset)
            member = Place.at(hit.document, hit.site.alias[1]).is_member
            here = survey.code_sites(call, [hit.document.path], word)
            uses += [
                use for use in here if member or not around or around.start <= use[1].offset < around.end
            ]
            shared |= {word} if member or not around else set()
        for word in sorted(shared):
            paths = [path for path in call.snapshot.containing(word) if survey.kinship(call, path) == own]
            found = survey.code_sites(call, paths, word)
            importing = {document.path for document, site in found if site.role == "import"}
            uses += [(d, site) for d, site in found if site.receiver or d.path in importing]
        return [(document, site) for document, site in uses if site.role not in ("binding", "keyword")]

    def _verdicts(self) -> dict[Key, Hit]:
        verdicts = {}
        for key, use in self._uses.items():
            document, site = use
            if key in self._targets or key not in self._listed:
                if key in self._open:
                    hit: Hit | None = Hit(document, site, reason=self._open[key])
                else:
                    hit = self._judge.verdict(use, self._targets.get(key, []), key in self._listed)
            else:
                hit = self._as_listed(use)
            if hit:
                verdicts[key] = hit
        return verdicts

    def _as_listed(self, use: Use) -> Hit:
        document, site = use
        if site.word != self._main.name:
            constructs = self._main.kind == "constructor"
            return Hit(
                document, site, "constructor" if constructs else "alias", site.word or "implicit use", False
            )
        declares = self._judge.is_own(Place.at(document, site.offset))
        return Hit(document, site, alone=declares or not self._family, declaration=declares)

    def _guess(self, code: list[Use]) -> dict[Key, Hit]:
        """With no server: where the project declares the name only once, a use that looks right is a hit."""
        main = self._main
        declared = [Place.at(document, site.offset) for document, site in code if site.role == "declaration"]
        rivals = {
            p.path
            for p in declared
            if p.kind != "impl" and not self._judge.is_own(p) and p.qualified != main.qualified
        }
        rivals |= {group[0].path for group in names.grouped(declared)[1:]} - {main.path}
        verdicts = {}
        for document, site in code:
            place = Place.at(document, site.offset)
            if place in self._judge.own or (
                place.declaration and place.qualified == main.qualified and not rivals
            ):
                hit = Hit(document, site, declaration=place.kind != "impl")
            elif site.role in ("binding", "keyword") or (place.declaration and place.kind != "impl"):
                continue
            else:
                likely = not rivals or (document.path == main.path and main.path not in rivals)
                hit = Hit(document, site, alone=False, reason="" if likely else "unchecked")
            verdicts[hit.key] = hit
        return verdicts

    def _check_known(self) -> None:
        """A server that is dead inside, or never loaded the file, lists nothing and resolves nothing."""
        ours = self._call.snapshot.is_project(self._main.path)
        known = self._listed or any(
            place in self._judge.own for found in self._targets.values() for place in found
        )
        if ours and not known and self._call.whole and not self._main.is_module:
            self._call.note(
                "not_covered",
                f"The server does not know {self._main.qualified}: {self._main.path} may be outside the build.",
            )

    def _finish(self, verdicts: dict[Key, Hit], text: Survey) -> None:
        usage, call = self._usage, self._call
        for place in self._judge.own:
            if call.snapshot.is_project(place.path) and not place.is_module:
                site = Site(place.name, place.offset, "declaration" if place.declaration else "binding")
                verdicts[place.key] = Hit(place.document, site, declaration=True)
        reaching = {hit.document.path for hit in verdicts.values() if not hit.reason}
        declaring = {document.path for document, site in text.code if site.role in ("declaration", "import")}
        for document, site in text.strings:
            ours = document.path in reaching and not self._main.is_member
            if site.role == "export" and ours and self._family:
                verdicts[document.path, site.offset] = Hit(document, site)
            elif site.role == "string" or ours or not (self._main.is_member or document.path in declaring):
                verdicts.setdefault((document.path, site.offset), Hit(document, site, reason="string"))
        for document, site in text.foreign:
            verdicts.setdefault((document.path, site.offset), Hit(document, site, reason="other_language"))
        hits = [hit for _, hit in sorted(verdicts.items()) if not hit.reason]
        # A server may count a mention in a doc comment. It is shown, but no rename may rely on it.
        usage.hits = [h if h.site.role in (*CODE_ROLES, "export") else replace(h, alone=False) for h in hits]
        possible = (hit for hit in verdicts.values() if hit.reason)
        usage.possible = sorted(
            possible, key=lambda hit: self._ranking.key(hit.document, hit.site, hit.reason)
        )
        usage.bases = [place for place, relation in self._judge.relations.items() if relation == "base"]
        usage.overrides = [
            place for place, relation in self._judge.relations.items() if relation == "override"
        ]
        usage.prose = text.prose
        if unchecked := sum(
            reason == "unchecked" and key not in self._listed for key, reason in self._open.items()
        ):
            if self._mode != "full" and len(self._targets) >= QUICK_SITES:
                call.note(
                    "unchecked", f"{count(unchecked, 'site')} are unchecked; audit=full asks about all."
                )
        self._note_implicit()

    def _note_implicit(self) -> None:
        """Say so when code that we cannot see may call the symbol."""
        found, call = self._main.declaration, self._call
        if found is None:
            return
        foreign = [base.qualified for base in self._usage.bases if not call.snapshot.is_project(base.path)]
        marks = [name for name in found.decorators if name.rpartition(".")[2] not in _PLAIN_DECORATORS]
        if found.kind == "constructor":
            call.note("implicit", "A constructor also runs when its class is called through a variable.")
        elif found.implicit:
            call.note(
                "implicit", f"The language calls {found.name} without naming it; such uses may be missing."
            )
        elif foreign:
            call.note("implicit", f"It overrides {foreign[0]} of a dependency, whose own code may call it.")
        elif marks:
            call.note("implicit", f"It is marked @{marks[0]}, so a framework may call it without naming it.")

    async def _guarded(self, work: Awaitable[None]) -> None:
        try:
            await work
        except ServerError as error:
            self._failed(error)

    def _failed(self, error: ServerError) -> None:
        if isinstance(error, Unavailable):
            self._call.note("not_covered", error.message)
        elif not any(note.code == error.code for note in self._call.notes):
            self._call.note(error.code, error.message)
        self._stopped |= error.code in _FATAL

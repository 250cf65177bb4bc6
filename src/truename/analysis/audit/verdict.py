"""From what a site resolves to, to what it is for our symbol: a hit, a possible one, or nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from truename.analysis.audit.loose_keys import LooseKeys
from truename.analysis.audit.usage import Hit, Link, Use
from truename.analysis.symbols import calls, name_lookup
from truename.analysis.symbols.overrides import Relation, Shape
from truename.analysis.symbols.places import Key, Place
from truename.analysis.symbols.resolve import is_dead_end
from truename.languages.catalog import folder_names
from truename.languages.semantics.editing import Editing
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.uses import Uses
from truename.syntax import CALLABLE_KINDS, FIELD_KINDS, TYPE_KINDS
from truename.syntax.spelling import conventions
from truename.text.paths import folders_above
from truename.workspace.call import Call


@dataclass(frozen=True, slots=True)
class Resolution:
    """What a resolver makes of one site."""

    targets: tuple[Place, ...] = ()
    # The site may also mean something that is not among the targets.
    partial: bool = False
    # The targets were chosen by their name alone.
    guessed: bool = False
    # The targets follow from the project's own code, where the server has none.
    inferred: bool = False
    # On the way to them, an object was told by a member's name. That can prove a use, but not its absence.
    by_name: bool = False
    # The members of those objects that the receiver is shown to hold, whatever else it may.
    attested: tuple[Place, ...] = ()
    # The reason for a site that could not be asked about: one of `model.REASONS`.
    failure: str = ""
    # Syntax shows that the site means another symbol, whichever that is.
    another: bool = False
    # It has no definition, but the checker knows it as a member of its receiver's type.
    checked: bool = False


@dataclass
class Judge:
    call: Call
    own: Sequence[Place]
    # Whether every member that overriding ties to ours is wanted, as for a rename.
    with_overrides: bool
    relations: dict[Place, Relation] = field(default_factory=dict)
    # Where the symbol is given another name, and that name.
    aliases: dict[Key, str] = field(default_factory=dict)
    # The classes that a call of constructs through our constructor.
    classes: set[Place] = field(default_factory=set)
    # The `super()` sites that can lead to ours although they resolve to a base: through a mixin.
    crossing: set[Key] = field(default_factory=set)
    # The shape of the member's type, in a language whose literals can stand in for it.
    shape: Shape | None = None
    # The project's other members of this name, which the unknown part of a receiver may have. None if any
    # type may have one.
    rivals: list[Place] | None = None

    def verdict(self, use: Use, resolution: Resolution | None, listed: bool) -> Hit | None:
        """Return what a site is to the symbol, or None if it is another's. `listed`: the server lists it."""
        if (
            listed
            and use.document.kind.host
            and use.site.word != self.own[0].name
            and use.site.word in conventions(self.own[0].name)
        ):
            return Hit(*use, textual=True)
        if listed and (resolution is None or resolution.failure):
            return self.as_listed(use)
        resolution = resolution or Resolution()
        if resolution.another:
            return None
        if resolution.failure:
            return Hit(*use, reason=resolution.failure)
        inference = Inference.of(use.document.kind)
        is_access = use.site.receiver or not resolution.inferred
        is_taken = not is_access and inference.is_taken_apart(use.document, use.site.offset)
        use = Use(use.document, replace(use.site, role="use")) if is_taken else use
        hit = self._by_targets(use, list(resolution.targets), listed, is_taken=is_taken)
        if resolution.inferred:
            return self._by_inference(use, resolution, hit)
        if hit is None:
            return Hit(*use, reason="untyped") if resolution.partial else None
        # In a mixin, `super` leads nowhere by itself, but some class has our member next in its line.
        if hit.reason and use.key in self.crossing:
            return replace(hit, evidence=1)
        if resolution.checked:
            return replace(hit, checked=True)
        return replace(hit, alone=False) if resolution.guessed else hit

    def _by_inference(self, use: Use, resolution: Resolution, hit: Hit | None) -> Hit | None:
        """Return a result or nothing where all the evidence agrees. Otherwise the evidence only ranks."""
        if hit is None:
            unsure = resolution.partial or resolution.by_name
            return Hit(*use, reason="untyped", evidence=-1) if unsure else None
        if hit.reason:
            return hit
        # A class inherits both ours and a mixin's, so an edit changes them together.
        is_tied = all(self._link(use, p) or self.relations.get(p) == "mixin" for p in resolution.targets)
        if is_tied and not (resolution.partial and self._has_rivals(use)):
            return replace(hit, textual=True, by_name=resolution.by_name or resolution.partial)
        # Our class inherits the method that has the site. An edit must still reckon with the other heirs.
        is_inherited = use.site.receiver in self.own[0].symbols.self_names and hit.link == "own"
        if is_inherited and not (resolution.partial or resolution.by_name or self.with_overrides):
            return replace(hit, via="inherited code", alone=False)
        return Hit(*use, reason="untyped", evidence=1)

    def _has_rivals(self, use: Use) -> bool:
        """Return whether a site could work with a member that is not tied to ours."""
        return self.rivals is None or not all(calls.would_fail(*use, rival) for rival in self.rivals)

    def _by_targets(self, use: Use, targets: list[Place], listed: bool, *, is_taken: bool) -> Hit | None:
        document, site = use
        here = Place.at(document, site.offset)
        if self._is_named_by_an_option(use, here):
            return Hit(document, site, reason="key")
        if here.declaration and here.offset == site.offset and here.kind != "impl" and not is_taken:
            if hit := self._declared(use, here, targets):
                return hit
            return self._related(use, [here]) if listed and here not in self.relations else None
        # `const total = require("./cart").total` imports the symbol under its own name.
        if site.role == "import" and not site.receiver and self.aliases.get(use.key) == self.own[0].name:
            return Hit(document, site, textual=True)
        targets = [place for place in targets if not is_dead_end(place) or place.key in self.aliases]
        links = [self._link(use, place) for place in targets]
        if reaching := [link for link in links if link]:
            link, via = min(reaching, key=lambda found: found[0] != "own")
            if link == "base" and self._is_super(use) and not self.with_overrides:
                return Hit(document, site, reason="protocol") if here.key in self.crossing else None
            alone = all(found and found[0] != "alias" for found in links)
            renamed = site.word != self.own[0].name and link == "own"
            return Hit(
                document,
                site,
                "alias" if renamed else link,
                site.word if renamed else via,
                alone,
                here in self.own,
            )
        if listed:
            return None if self._fits_by_chance(targets) else self._related(use, targets)
        reason = self._doubt(use, targets)
        return Hit(document, site, reason=reason) if reason else None

    def _fits_by_chance(self, targets: list[Place]) -> bool:
        """Return whether a site calls a dependency's own method, which merely fits our interface."""
        main, is_project = self.own[0], self.call.snapshot.is_project
        is_implicit = main.is_abstract and not main.symbols.overrides and is_project(main.path)
        return is_implicit and bool(targets) and not any(is_project(p.path) or p.is_abstract for p in targets)

    def _is_named_by_an_option(self, use: Use, here: Place) -> bool:
        """Return whether a site is a key by which our own object names the member, as a watcher's is."""
        main = self.own[0]
        is_beside = use.site.role in ("keyword", "declaration") and here.path == main.path and here != main
        return is_beside and Uses.of(use.document.kind).names_a_member(*use)

    def as_listed(self, use: Use) -> Hit:
        """Return the hit for a site that the server lists and that was not asked about."""
        document, site = use
        if site.word != self.own[0].name:
            link: Link = "constructor" if self.own[0].kind == "constructor" else "alias"
            return Hit(document, site, link, site.word or "implicit use", alone=False)
        place = Place.at(document, site.offset)
        declares = place.kind != "impl" and self.is_own(place)
        if site.role == "declaration" and not declares and self._takes_a_value_apart(use):
            site = replace(site, role="use")
        return Hit(document, site, alone=declares or not self.with_overrides, declaration=declares)

    def is_own(self, place: Place) -> bool:
        main = self.own[0]
        if place in self.own:
            return True
        if place.declaration is None or place.qualified != main.qualified or place.declaration.local:
            return False
        # Only the server can tell an overload from a prototype.
        overloaded = main.symbols.overloads and main.kind in CALLABLE_KINDS
        return not overloaded and len(name_lookup.grouped([main, place])) == 1

    def _declared(self, use: Use, here: Place, targets: list[Place]) -> Hit | None:
        document, site = use
        main = self.own[0]
        takes_ours = not main.is_member and any(self._link(use, place) for place in targets if place != here)
        if takes_ours and here not in self.own and self._takes_a_value_apart(use):
            return Hit(document, replace(site, role="use"), "alias", site.word, alone=False)
        twin = here.qualified == main.qualified and any(place in self.own for place in targets)
        if twin or self.is_own(here):
            return Hit(document, site, declaration=True)
        if here.key in self.aliases:
            return None
        relation = self.relations.get(here)
        if relation in ("base", "override"):
            # To implement an abstract member is a use: it cannot go without breaking the type.
            counts = relation == "override" or here.is_abstract or self.with_overrides
            return Hit(document, site, relation, relation) if counts else None
        if relation in ("unknown", "mixin") or (relation == "protocol" and not here.is_abstract):
            return Hit(document, site, reason="untyped" if relation == "unknown" else "protocol")
        if relation == "protocol" and self.with_overrides:
            return Hit(document, site, reason="protocol")
        if self._constructs(here):
            return Hit(document, site)
        is_untyped = main.is_member and all(place == here for place in targets)
        if is_untyped and self._takes_a_value_apart(use):
            return Hit(document, replace(site, role="use"), reason="untyped")
        # A method of a literal with no declared type is a key like any other.
        if is_untyped and here.kind == "method" and self._doubt_key(use, resolved=True):
            return Hit(document, site, reason="key")
        # A prototype that the server cannot match, as its file is outside the build.
        same = here.qualified == main.qualified and here.symbols.unit == "project"
        return Hit(document, site, reason="untyped") if same and not targets else None

    @staticmethod
    def _takes_a_value_apart(use: Use) -> bool:
        """Return whether a site reads a member as it declares a variable, as in `const { total } = x`."""
        return Editing.of(use.document.kind).is_shorthand_pattern(use.document, use.site.offset)

    def _link(self, use: Use, place: Place) -> tuple[Link, str] | None:
        site = use.site
        if self.is_own(place):
            return ("constructor", site.word) if self.classes and site.word != place.name else ("own", "")
        if place in self.classes and site.role == "call":
            return "constructor", site.word
        if self._constructs(place) and site.word == self.own[0].name:
            return "own", ""
        if place.key in self.aliases:
            return "alias", self.aliases[place.key]
        relation = self.relations.get(place)
        # Most uses of a dependency's member, such as `dict.get`, never meet the project's override.
        if relation == "override" or (relation == "base" and self.call.snapshot.is_project(place.path)):
            return ("override" if relation == "override" else "base"), place.qualified
        if self._is_built_copy(place):
            return "own", place.path
        return None

    def _doubt(self, use: Use, targets: list[Place]) -> str:
        """Return why a site that does not resolve to our symbol may still mean it, or "" if it cannot."""
        document, site = use
        main = self.own[0]
        if site.role == "binding":
            return ""
        if Editing.of(document.kind).is_in_an_assigned_pattern(document, site.offset):
            return "untyped"
        if site.role == "keyword" and all(place.key == use.key for place in targets):
            return self._doubt_key(use, resolved=bool(targets))
        if all(place.key == use.key for place in targets) and self._loose_keys.may_listen(use):
            return "key"
        if self._is_untyped_shorthand(use, targets):
            return self._doubt_key(use, resolved=True)
        if not targets or (site.receiver and not any(self._proves(use, place) for place in targets)):
            short = Uses.of(document.kind).short_names(main.declaration) if main.declaration else ()
            # Markup may write a name with hyphens, which no identifier has.
            named = site.word in (main.name, *short) or "-" in site.word or site.receiver or self.classes
            return "untyped" if named else ""
        if (document.path, site.offset) in self.crossing:
            return "protocol"
        is_free = main.kind == "function" and not any(place.is_member for place in targets)
        if is_free and site.role == "call" and main.symbols.is_bound_late(document, site):
            return "untyped"
        if any(place in self.relations for place in targets):
            return "" if self._is_super(use) and not self.with_overrides else "protocol"
        if any(self._is_installed_copy(place) for place in targets):
            return "indirect"
        # A dependency's own variable is never given a function of ours.
        reachable = (one for one in targets if one.is_member or self.call.snapshot.is_project(one.path))
        holds = any(place.kind in FIELD_KINDS for place in reachable)
        # What is stored of a property is its value.
        callable_ = main.kind in CALLABLE_KINDS - {"property"} or main.kind in TYPE_KINDS
        return "indirect" if holds and callable_ and site.role == "call" and site.word == main.name else ""

    def _is_untyped_shorthand(self, use: Use, targets: list[Place]) -> bool:
        """Return whether a site is like `{ total }` with no declared type, and may set an optional member."""
        main, (document, site) = self.own[0], use
        is_optional = main.declaration and main.symbols.is_optional(main.document, main.declaration)
        if (
            not (main.is_member and is_optional and targets)
            or site.receiver
            or any(p.is_member for p in targets)
        ):
            return False
        return Editing.of(document.kind).is_shorthand_key(document, site.offset)

    def _proves(self, use: Use, target: Place) -> bool:
        """Return False for a definition such as a proxy's `__call__`, which any name would lead to."""
        renamed = target.is_module or (target.declaration is not None and not target.is_member)
        return (
            target.name == use.site.word
            or renamed
            or target.kind == "constructor"
            or not self.own[0].symbols.duck_typed
        )

    def _doubt_key(self, use: Use, *, resolved: bool) -> str:
        return self._loose_keys.reason(use, self.shape, resolved=resolved)

    @cached_property
    def _loose_keys(self) -> LooseKeys:
        return LooseKeys(self.call, self.own[0])

    def _related(self, use: Use, targets: list[Place]) -> Hit:
        document, site = use
        hit = Hit(document, site, "related", targets[0].qualified if targets else "", alone=False)
        if site.word != self.own[0].name:
            return replace(hit, link="alias", via=site.word or "implicit use")
        # The server says that it is ours, and knows no other meaning: a shorthand key, a keyword argument.
        unclaimed = all(place.key == hit.key and not place.declaration for place in targets)
        return replace(hit, link="own", via="", alone=True) if unclaimed else hit

    def _is_super(self, use: Use) -> bool:
        return self.own[0].symbols.is_super(use.site.receiver)

    def _constructs(self, place: Place) -> bool:
        """Return whether a place is a constructor or destructor of our class."""
        main = self.own[0]
        if (
            main.kind not in TYPE_KINDS
            or place.declaration is None
            or place.kind not in ("constructor", "method")
        ):
            return False
        special = place.kind == "constructor" or place.name == f"~{main.name}"
        near = place.path == main.path or main.symbols.unit == "project"
        return special and near and ".".join(place.declaration.scope) == main.qualified

    def _is_built_copy(self, place: Place) -> bool:
        """Return whether a place is the stub that the build makes of ours, in the same package."""
        main, file = self.own[0], self.call.snapshot.files.get(place.path)
        if file is None or file.standing == "project" or place.qualified != main.qualified:
            return False
        return place.is_prototype and self._package_of(place.path) == self._package_of(main.path)

    def _package_of(self, path: str) -> str:
        manifest, files = self.own[0].symbols.stub_manifest, self.call.snapshot.files
        return next((folder for folder in folders_above(path) if f"{folder}/{manifest}" in files), "")

    def _may_be_our_package(self, path: str) -> bool:
        """Return False for a file of a dependency that has another name than our package."""
        snapshot, main = self.call.snapshot, self.own[0]
        manifest = f"{self._package_of(main.path)}/{main.symbols.stub_manifest}".lstrip("/")
        if manifest not in snapshot.files or folder_names("dependency").isdisjoint(path.split("/")):
            return True
        names = main.symbols.package_names(self.call.document(manifest).text)
        return not names or any(f"/{name}/" in path for name in names)

    def _is_installed_copy(self, place: Place) -> bool:
        """Return whether a place is our own code, installed or built: the same name in the same module."""
        main, is_project = self.own[0], self.call.snapshot.is_project
        if place.qualified != main.qualified or not (main.declaration and is_project(main.path)):
            return False
        symbols = place.symbols
        ours, theirs = main.symbols.stem(main.path).split("/"), symbols.stem(place.path).split("/")
        if symbols.stub_manifest and symbols.is_stub(place.path):
            return theirs[-1] in (ours[-1], *symbols.index_names) and self._may_be_our_package(place.path)
        return ours[-2:] == theirs[-2:] and not is_project(place.path)

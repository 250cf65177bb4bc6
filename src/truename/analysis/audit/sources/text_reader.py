"""Whether a program could get from some text that spells a symbol's name to that symbol."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cached_property

from truename import syntax
from truename.analysis.audit import exposure, text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.sources import config_keys, strings_of_tests
from truename.analysis.audit.sources.exact_paths import ExactPaths
from truename.analysis.audit.sources.page_names import PageNames
from truename.analysis.audit.sources.related_files import RelatedFiles
from truename.analysis.audit.usage import Hit, Use, mention
from truename.analysis.symbols import module_uses, places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.mocks import Mocks
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import FIELD_KINDS, TYPE_KINDS, spelling
from truename.text.document import Document

_STATEMENT_REACH = 400
# What stands before a string that is one part of a file's path.
_PATH_CALL = re.compile(
    r"""(?:\b(?:(?:file)?path\.(?:[jJ]oin|resolve)|Path|joinpath)\([^()]*|[\w)] / )["']\Z"""
)
_MEMBER_CHAIN = re.compile(r"""["']\w+(?:\.\w+)+["']""")
_KEY_OR_SHORTHAND = re.compile(r"\s*[:}]|,[\w\s,]*\}")
_ARROW_KEY = re.compile(r"""["'] *=>""")
_FILE_NAME = re.compile(r"\.(?!delay|apply|run|call)[a-z]{1,4}\b(?![.(])")


def as_possible(use: Use, reason: str = "", *, harmless: bool = False) -> Hit:
    """Return the hit for text that a program may read as the symbol's name."""
    usual = "string" if use.document.kind.family else "other_language"
    return Hit(use.document, replace(use.site, role="string"), reason=reason or usual, harmless=harmless)


class TextReader:
    """Judges the text that spells one symbol's name. Its methods block."""

    def __init__(self, found: Findings, exposed: Exposure, module: module_uses.ModuleUses | None) -> None:
        self._found = found
        self._main = found.main
        self._exposed = exposed
        self._uses = exposed.uses
        self._module = module
        self._paths = ExactPaths(found)
        self._markup = PageNames(found.main, exposed)

    @classmethod
    async def of(cls, found: Findings) -> TextReader:
        exposed, main = await exposure.of(found), found.main
        in_module = exposed.uses.modules_are_values and not main.is_member and main.kind not in TYPE_KINDS
        known = in_module and found.call.snapshot.is_project(main.path)
        return cls(
            found,
            exposed,
            await module_uses.of(found.call, main.path, quick=found.mode == "quick") if known else None,
        )

    def verdict(self, use: Use) -> Hit | None:
        document, site = use
        if site.role == "export":
            return self._exported(use)
        if self.reaches(use):
            return replace(as_possible(use), exact=self._paths.holds(use, looked_up=self._looks_up(use)))
        # Where a string that is stored ends up is not known, though nothing is seen to look it up.
        stored = site.form == "stored" and document.path in self._reaching
        return as_possible(use, harmless=True) if stored else mention(*use)

    def reaches(self, use: Use) -> bool:
        """Return whether a program could get from an occurrence to the symbol."""
        form, declared = use.site.form, self._main.declaration
        if form == "path" and self._is_in_our_namespace(use):
            return True
        if self._related.may_name(use):
            return True
        if form in ("prose", "path") or (form == "script" and not self._uses.runs_in_pages):
            return False
        if text_sites.is_minified(use) and use.document.kind.family != self._main.document.kind.family:
            return False
        if strings_of_tests.is_in_a_title(use) or self._is_own_value(use):
            return False
        if self._looks_up(use) or (form == "template" and self._compiles_templates):
            return True
        if form == "name" and not use.site.receiver and strings_of_tests.names_something_beside_it(use):
            return False
        is_member = self._main.is_member or self._main.is_key
        if declared and declared.is_confined and not is_member and use.document.path != self._main.path:
            return False
        return self._reaches_member(use) if is_member else self._reaches_top_level(use)

    def _is_own_value(self, use: Use) -> bool:
        """Return whether a string is the value of the very member of an enum that it spells."""
        declared = self._main.declaration
        is_inside = (
            declared
            and use.document == self._main.document
            and declared.offset < use.site.offset < declared.end
        )
        return bool(is_inside) and self._main.kind == "enum_member"

    def _is_in_our_namespace(self, use: Use) -> bool:
        """Return whether a string is like `"cart/addItem"`, by which a store knows its module's members."""
        (document, site), main = use, self._main
        namespace = self._uses.namespace_of(document, site) if document.kind.family else ""
        if not namespace:
            return False
        is_registered = main.is_key or main.kind == "method" or self._is_searched
        is_inside = (
            main.declaration
            and document == main.document
            and main.offset < site.offset < main.declaration.end
        )
        is_ours = namespace in re.split(r"[/.]", main.path) or bool(places.sites(main.document, namespace))
        return is_registered and is_ours and not is_inside

    def _exported(self, use: Use) -> Hit | None:
        found, path = self._found, use.document.path
        if self._main.is_member:
            return None
        if path in self._reaching:
            return Hit(*use, reason="" if found.with_overrides else "string")
        own = (other for other in found.uses.values() if other.document.path == path)
        declares = any(other.site.role in ("declaration", "import") for other in own)
        return None if declares else Hit(*use, reason="string")

    def _reaches_member(self, use: Use) -> bool:
        (document, site), exposed = use, self._exposed
        holds_value = exposed.is_data or self._main.kind == "property"
        called = document.text.startswith("(", site.offset + len(site.word))
        if site.form == "code":
            return bool(site.receiver) or not document.kind.family or not called
        if not exposed.is_reflected:
            return False
        is_telling_key = site.form == "key" and holds_value and len(spelling.parts(site.word)) > 1
        if self._is_never_read and (is_telling_key or self._is_whole_path(use)):
            return True
        configured = Mocks.of(document.kind).configured
        if configured and configured.match(document.text, site.offset + len(site.word)):
            return True
        if site.receiver:
            return site.form in ("template", "field", "script") or self._is_path_to_member(use, holds_value)
        if site.form == "name" and _PATH_CALL.search(document.text, max(0, site.offset - 120), site.offset):
            return False
        if site.form in ("name", "stored") and not (holds_value or self._may_name_a_method(use)):
            return False
        if site.form in ("name", "stored"):
            return holds_value or bool(document.kind.family) or not self._is_for_a_tool(document)
        if site.form == "key":
            bracketed = document.text.endswith("[", 0, site.offset - 1) and self._uses.keys_are_members
            return exposed.is_key or bracketed or self._computes_names(document)
        if site.form == "field":
            return exposed.is_key and self._is_left_open(use) and (exposed.is_spread or exposed.is_managed)
        if site.form == "template":
            is_variable = exposed.is_key and (exposed.is_spread or self._is_plain_data)
            return bool(exposed.owner_marks) or is_variable or self._markup.may_name_member(use)
        if site.form == "setting":
            return exposed.is_key and config_keys.may_fill(exposed, use)
        if site.form == "value":
            return not self._is_for_a_tool(document)
        if site.form == "script" and not called:
            return exposed.is_key and bool(
                _KEY_OR_SHORTHAND.match(document.text, site.offset + len(site.word))
            )
        is_in_decorator = bool(exposed.owner_marks) and document.path == self._main.path
        return exposed.is_key or (called and (is_in_decorator or self._computes_names(document)))

    @cached_property
    def _related(self) -> RelatedFiles:
        return RelatedFiles(self._found, self._exposed, self._modules)

    @cached_property
    def _compiles_templates(self) -> bool:
        """Whether the project has templates that become code of its own language."""
        call, pattern = self._found.call, self._uses.compiled_template
        paths = call.snapshot.containing("template") if pattern else ()
        return any(pattern and pattern.search(call.document(path).text) for path in paths)

    @cached_property
    def _is_never_read(self) -> bool:
        """Whether no code is seen to use a member. It is then dead, or is found by a string."""
        reading = (hit for hit in self._found.verdicts.values() if hit.reads)
        return self._main.symbols.duck_typed and not any(reading)

    def _is_whole_path(self, use: Use) -> bool:
        """Return whether a string is only a chain of members that may be ours, as `"order.total"` is."""
        document, site = use
        start = site.offset - len(site.receiver) - bool(site.receiver)
        last = site.receiver.rpartition(".")[2]
        is_whole = bool(
            start and site.form in ("name", "expression") and _MEMBER_CHAIN.match(document.text, start - 1)
        )
        return is_whole and not (last in self._other_owners or (last and self._is_in_a_module(last)))

    def _may_name_a_method(self, use: Use) -> bool:
        """Return whether anything could look up a method by a string."""
        document, site = use
        is_test = Testing.of(document.kind).is_test_code(document.path)
        if _ARROW_KEY.match(document.text, site.offset + len(site.word)):
            return is_test or self._computes_names(document)
        looking = map(self._found.call.snapshot.containing, self._uses.lookup_words)
        return self._uses.names_methods or is_test or any(looking)

    def _is_path_to_member(self, use: Use, holds_value: bool) -> bool:
        """Return whether a dotted path may end in our member, and not in another class's or a module's."""
        last = re.split(r"[.:#]", use.site.receiver)[-1]
        if last in self._other_owners or self._is_in_a_module(last):
            return False
        owner = {part for owner in self._exposed.owners[:1] for part in spelling.parts(owner.name)}
        resembles = not owner.isdisjoint(spelling.parts(last)) or last == self._main.module_name
        if resembles or last[:1].isupper() or use.site.form == "expression":
            return resembles or not self._is_for_a_tool(use.document)
        return holds_value or "." in use.site.receiver

    def _is_in_a_module(self, name: str) -> bool:
        """Return whether the project has a module of a name that binds our word at its top level."""
        call, main = self._found.call, self._main
        paths = (
            p
            for p in call.snapshot.containing(main.name)
            if Symbols.of(call.kind(p)).module_parts(p)[-1] == name
        )
        sites = (Use(d, site) for d in map(call.document, paths) for site in places.sites(d, main.name))
        bound = (use for use in sites if use.site.role in ("import", "declaration"))
        return any(not Place.at(use.document, use.site.offset).is_member for use in bound)

    def _reaches_top_level(self, use: Use) -> bool:
        (document, site), exposed, main = use, self._exposed, self._main
        if site.form == "code":
            return True
        if _FILE_NAME.match(document.text, site.offset + len(site.word)) and main.kind not in TYPE_KINDS:
            return False
        if site.receiver.strip("."):
            last = re.split(r"[.:]", site.receiver)[-1]
            if last not in self._modules and (last, site.word) in self._module_ends:
                return False
            loaded = re.findall(r"""\(["'][^"']*?(\w+)["']\)\Z""", site.receiver)
            through_module = not self._modules.isdisjoint((last, *loaded)) or self._is_through_file(use)
            if site.form in ("template", "field"):
                return through_module or self._is_searched
            return through_module or exposed.is_registered or (main.kind in TYPE_KINDS and self._is_searched)
        if self._markup.may_name_global(use):
            return True
        # A page's scripts run elsewhere, and have no way to ask for a function of a server by its bare name.
        if document.kind.family != main.document.kind.family and Uses.of(document.kind).runs_in_pages:
            return False
        if site.form == "script":
            is_called = document.text.startswith("(", site.offset + len(site.word))
            return is_called and not (self._module and self._module.importers)
        if site.form == "setting":
            return main.kind in FIELD_KINDS and self._is_searched and self._module_is_configured(use)
        if site.form in ("key", "field"):
            searched = self._is_searched and (main.kind in FIELD_KINDS or self._computes_names(document))
            return exposed.is_registered_by_project or (searched and self._is_left_open(use))
        if (site.form == "template" and not self._is_used_as(use)) or exposed.has_label:
            return False
        is_searched = exposed.is_registered or self._is_searched or self._computes_names(document)
        return is_searched or (site.form in ("name", "stored", "value") and self._is_loadable_by(document))

    def _is_loadable_by(self, document: Document) -> bool:
        """Return whether the project has code that can load the symbol by a name which a file gives it."""
        call, main, lookup = self._found.call, self._main, self._uses.global_lookup
        is_callable = self._uses.strings_are_callable and main.kind == "function"
        if is_callable and len(spelling.parts(main.name)) > 1:
            return document.kind.family == main.document.kind.family
        if not (lookup and main.declaration and self._uses.is_public(main.document, main.declaration)):
            return False
        holding = (path for word in self._uses.global_lookup_words for path in call.snapshot.containing(word))
        own = [document.path] if document.kind.family == main.document.kind.family else []
        return any(lookup.search(call.document(path).text) for path in (*own, *holding))

    @cached_property
    def _module_ends(self) -> set[tuple[str, ...]]:
        """The last two parts of the paths of the modules that are named like the symbol."""
        snapshot, main = self._found.call.snapshot, self._main
        paths = (path for path in snapshot.sources(main.document.kind.language) if main.name in path)
        return {tuple(main.symbols.module_parts(path)[-2:]) for path in paths}

    def _is_used_as(self, use: Use) -> bool:
        """Return whether a bare name in a template is a filter, a tag or a call, if ours is a function."""
        text, offset = use.document.text, use.site.offset
        applied = re.search(r"(?:\||\{%-?|\bis)\s*\Z", text[max(0, offset - 20) : offset])
        return (
            self._main.kind != "function"
            or bool(applied)
            or text.startswith("(", offset + len(use.site.word))
        )

    def _module_is_configured(self, use: Use) -> bool:
        """Return whether our module may take its variables from a config without spelling their names."""
        return self._computes_names(self._main.document) and not self._is_for_a_tool(use.document)

    def _is_for_a_tool(self, document: Document) -> bool:
        return text_sites.is_for_a_tool(self._found.call, document.path)

    def _is_left_open(self, use: Use) -> bool:
        """Return False for a placeholder whose value is given by name in the same statement."""
        if use.site.form != "field":
            return True
        name, end = re.escape(use.site.word), use.site.offset + len(use.site.word)
        return not re.search(
            rf"""[(,]\s*{name}=|["']{name}["']:""", use.document.text[end : end + _STATEMENT_REACH]
        )

    def _looks_up(self, use: Use) -> bool:
        """Return whether a string stands in a call that finds a symbol by its name."""
        document, site = use
        lookup = Uses.of(document.kind).lookup if document.kind.family else None
        owner = site.receiver.rpartition(":")[2]
        is_anothers = (
            self._main.is_member and owner and not self._main.qualified.endswith(f"{owner}.{site.word}")
        )
        if lookup is None or is_anothers or site.form in ("field", "template"):
            return False
        is_foreign = document.kind.family != self._main.document.kind.family
        if is_foreign and self._main.is_member and not self._exposed.is_reflected:
            return False
        start, end = document.line_span(document.line_of(site.offset))
        start, end = max(start, site.offset - _STATEMENT_REACH), min(end, site.offset + _STATEMENT_REACH)
        if site.receiver and self._uses.modules_are_values:
            return False
        # In `patch(reverse("name"))` the string is another call's.
        between = (
            document.text[one.end() : site.offset] for one in lookup.finditer(document.text, start, end)
        )
        return any(text.count("(") - text.count(")") < 2 for text in between)

    def _computes_names(self, document: Document) -> bool:
        same = document.kind.family == self._main.document.kind.family
        lookups = self._uses.computed_lookups(document) if same else ()
        holders = [found.groupdict().get("holder") for found in lookups]
        if self._main.is_member or not all(holders):
            return bool(holders)
        # Where an import of our module leads to a lookup, the module counts as handed on.
        ways = [way for way in (self._uses.computed_import, self._uses.unimported_module) if way]
        if not holders or (ways and not any(way.search(document.text) for way in ways)):
            return False
        return any(holder not in self._main.symbols.self_names for holder in holders)

    def _is_through_file(self, use: Use) -> bool:
        """Return whether the name follows the path of one of its files, as in `tests/cart.py::total`."""
        before = use.document.text[max(0, use.site.offset - _STATEMENT_REACH) : use.site.offset].rstrip(":#")
        return any(before.endswith(path.rpartition("/")[2]) for path in self._reaching)

    @property
    def _is_plain_data(self) -> bool:
        """Whether a template may be given the fields of our type as its variables, with no conversion."""
        return self._uses.keys_are_members

    @cached_property
    def _is_searched(self) -> bool:
        """Whether something has our module as an object, in which it can look up any name."""
        module = self._module
        return bool(
            module and (module.named or module.handed_on or self._computes_names(self._main.document))
        )

    @cached_property
    def _reaching(self) -> set[str]:
        """The files that have a hit."""
        return {hit.document.path for hit in self._found.verdicts.values() if not hit.reason} | {
            self._main.path
        }

    @cached_property
    def _modules(self) -> set[str]:
        """The last names of the modules, packages and types through which a path can lead to the symbol."""
        call, main = self._found.call, self._main
        paths = self._reaching | (self._module.paths if self._module else set())
        names = {Symbols.of(call.kind(path)).module_parts(path)[-1] for path in paths}
        package = syntax.package(main.document).rpartition(".")[2]
        return names | {package, *(main.declaration.scope if main.declaration else ())} - {""}

    @cached_property
    def _other_owners(self) -> set[str]:
        """The names of the types that declare an unrelated member of our name."""
        found = self._found
        owners: dict[bool, set[str]] = {True: set(), False: set()}
        for key, (document, site) in found.uses.items():
            if site.role == "declaration" and (declared := places.declaration_at(document, site.offset)):
                related = key in found.verdicts or Place.of(document, declared) in found.judge.relations
                owners[related or key == self._main.key].update(declared.scope[-1:])
        return owners[False] - owners[True]

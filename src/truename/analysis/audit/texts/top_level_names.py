"""Whether a program could get from some text to a function, a type or a variable of a module."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import pairwise

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.texts import exact_paths, lookups
from truename.analysis.audit.texts.page_names import PageNames
from truename.analysis.audit.usage import Use
from truename.analysis.symbols import lazy_imports, module_uses, places
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.syntax import FIELD_KINDS, TYPE_KINDS, spelling
from truename.text.document import Document
from truename.text.paths import name_of

_ENTRY_KEY = re.compile(
    r"(?i)(?:entry[-_]?point|handler|operation_?id|function|callable|callback|class[-_]?name|--target)"
    r"""["']? ?[:= ] ?["']?\Z"""
)
# In the config of a tool, these words are the names of git's branches.
_BRANCHES = ("main", "master")
_NAME_LIST = re.compile(r"""[\[({]\s*(?:["']\w+["'],?\s*)+[\])}]""")
# The directives of a manual that take only members.
_OF_A_MEMBER = re.compile(r"\bauto(?:method|attribute|property)(?:::|\}) [\w.]*\Z")
_DOTTED = re.compile(r"(\w+)\.(\w+)")
_OF_THE_ENVIRONMENT = re.compile(r"""(?i)(?:\b(?:get|set|del)env\(|\benv(?:iron)?(?:\[|\.\w+\())["']\Z""")
_FILE_NAME = re.compile(r"\.(?!delay|apply|run|call)[a-z]{1,4}\b(?![.(])")


class TopLevelNames:
    """Judges the text that spells the name of a symbol which is no member. Its methods block."""

    def __init__(self, found: Findings, exposed: Exposure, module: module_uses.ModuleUses | None) -> None:
        self._found = found
        self._main = found.main
        self._exposed = exposed
        self._uses = exposed.uses
        self._module = module
        self._markup = PageNames(found.main, exposed)

    def is_out_of_reach(self, use: Use) -> bool:
        """Return whether text leads elsewhere, is for the environment, or has a name that no object has."""
        (document, site), main = use, self._main
        if self._leads_to_another_module(site.receiver) or self._starts_a_modules_path(use):
            return True
        if site.form == "code" and _OF_A_MEMBER.search(document.text, max(0, site.offset - 120), site.offset):
            return True
        if not document.kind.family or site.form not in ("name", "key", "stored"):
            return False
        if _OF_THE_ENVIRONMENT.search(document.text, max(0, site.offset - 30), site.offset):
            return True
        is_unnamed = main.kind in FIELD_KINDS or (main.kind == "function" and not self._exposed.is_registered)
        return bool(
            is_unnamed
            and main.declaration
            and self._uses.is_known_only_to_its_file(main.document, main.declaration)
            and not lookups.computes_names(main, main.document)
        )

    def reaches(self, use: Use) -> bool:
        (document, site), exposed, main = use, self._exposed, self._main
        if site.form == "code":
            return not site.receiver.endswith(")") or "require(" in site.receiver or "import" in site.receiver
        if _FILE_NAME.match(document.text, site.offset + len(site.word)) and main.kind not in TYPE_KINDS:
            return False
        if site.receiver.strip("."):
            last = re.split(r"[.:]", site.receiver)[-1]
            if last not in self.modules and (last, site.word) in self._module_pairs:
                return False
            loaded = re.findall(r"""\(["'][^"']*?(\w+)["']\)\Z""", site.receiver)
            through_module = not self.modules.isdisjoint((last, *loaded)) or self._is_through_file(use)
            if exposed.has_label and self._spells_its_label(use):
                return False
            if site.form in ("template", "field"):
                return through_module or self.is_searched
            return through_module or exposed.is_registered or (main.kind in TYPE_KINDS and self.is_searched)
        if site.form in ("name", "key", "stored") and document.path in self._importing_by_name:
            return True
        if site.form == "name" and self._is_listed_with_its_neighbours(use):
            return True
        if self._markup.may_name_global(use) or self._is_named_as_an_entry(use):
            return True
        if site.word in _BRANCHES and not document.kind.family and self._is_for_a_tool(use):
            return False
        if site.form == "selector":
            return self._is_registered_by_its_base
        if site.form == "argument":
            is_command = main.kind == "function" and (exposed.is_registered or self.is_searched)
            return is_command or main.kind in TYPE_KINDS or len(spelling.parts(main.name)) > 1
        # A page's scripts run elsewhere, and have no way to ask for a function of a server by its bare name.
        if document.kind.family != main.document.kind.family and Uses.of(document.kind).runs_in_pages:
            return False
        if site.form == "script":
            is_called = document.text.startswith("(", site.offset + len(site.word))
            return is_called and not (self._module and self._module.importers)
        if site.form == "setting":
            return main.kind in FIELD_KINDS and self.is_searched and self._module_is_configured(use)
        if site.form in ("key", "field"):
            searched = self.is_searched and (
                main.kind in FIELD_KINDS or lookups.computes_names(self._main, document)
            )
            return exposed.is_registered_by_project or (searched and lookups.is_left_open(use))
        if (site.form == "template" and not self._is_used_as(use)) or exposed.has_label:
            return False
        is_searched = (
            exposed.is_registered or self.is_searched or lookups.computes_names(self._main, document)
        )
        return is_searched or (site.form in ("name", "stored", "value") and self._is_loadable_by(document))

    def _is_listed_with_its_neighbours(self, use: Use) -> bool:
        """Return whether a string is in a list that mostly spells the other names of our module."""
        (document, site), main = use, self._main
        if document.kind.family != main.document.kind.family:
            return False
        start = max(document.text.rfind(bracket, 0, site.offset) for bracket in "[({")
        listed = _NAME_LIST.match(document.text, max(start, 0))
        others = (
            set(re.findall(r"\w+", listed[0])) - {main.name}
            if listed and site.offset < listed.end()
            else set()
        )
        imported = (local for one in syntax.imports(main.document) for _, local in one.names)
        own = others & {*imported, *(one.name for one in syntax.outline(main.document))}
        # Plain words may as well be the labels of commands, which code tells apart by hand.
        is_telling = any(len(spelling.parts(one)) > 1 or one[0].isupper() for one in own)
        return is_telling and len(own) > max(1, len(others) / 2)

    def _leads_to_another_module(self, path: str) -> bool:
        """Return whether a dotted path is a standard module's, or leads to another symbol of our name."""
        parts, main = path.split("."), self._main
        if parts[0] in Signatures.of(main.document.kind).standard_modules and self.modules.isdisjoint(parts):
            return self._uses.has_dotted_modules and parts[0] not in main.path.split("/")
        if len(parts) < 2 or not self._uses.has_dotted_modules:
            return False
        holding = self._found.call.snapshot.containing(main.name)
        fitting = [one for one in holding if main.symbols.module_parts(one)[-len(parts) :] == parts]
        return bool(fitting) and all(map(self._binds_another, fitting))

    def _binds_another(self, path: str) -> bool:
        """Return whether a module's top level declares or imports our name, and never as our symbol."""
        found, name = self._found, self._main.name
        document = found.call.document(path)
        imports = (site for site in places.sites(document, name) if site.role == "import")
        offsets = [site.offset for site in imports if places.enclosing(document, site.offset) is None]
        is_ours = any(place.path == path for place in found.subject.places) or any(
            (path, offset) in found.verdicts for offset in offsets
        )
        return not is_ours and bool(offsets or exact_paths.declares(document, name))

    def _spells_its_label(self, use: Use) -> bool:
        """Return whether a dotted name is the one that a route gives the symbol, and is no path to it."""
        *way, last = re.split(r"[.:]", use.site.receiver)
        *packages, module = self._main.symbols.module_parts(self._main.path)
        if last != module or way[-1:] == packages[-1:]:
            return False
        label = re.compile(rf"""\bname=["'](?:\w+\.)*{re.escape(last)}\.{re.escape(use.site.word)}["']""")
        return any(label.search(self._found.call.document(path).text) for path in self.reaching)

    def _starts_a_modules_path(self, use: Use) -> bool:
        """Return whether a word is the package at the start of a dotted path, and so no function."""
        path = _DOTTED.match(use.document.text, use.site.offset) if self._uses.has_dotted_modules else None
        return path is not None and not use.site.receiver and (path[1], path[2]) in self._module_pairs

    def _is_named_as_an_entry(self, use: Use) -> bool:
        """Return whether a word is the value of a key or an option that says which code to run."""
        (document, site), declared = use, self._main.declaration
        is_value = site.form in ("value", "argument")
        if not (is_value and declared and self._uses.is_public(self._main.document, declared)):
            return False
        return bool(_ENTRY_KEY.search(document.text, max(0, site.offset - 40), site.offset))

    @property
    def _is_registered_by_its_base(self) -> bool:
        """Whether the symbol is a library's subclass, which that library may know by its name."""
        return self._main.kind == "class" and bool(self._exposed.bases.foreign or self._exposed.bases.unknown)

    @cached_property
    def is_searched(self) -> bool:
        """Whether something has our module as an object, in which it can look up any name."""
        module = self._module
        return bool(
            module
            and (module.named or module.handed_on or lookups.computes_names(self._main, self._main.document))
        )

    @cached_property
    def reaching(self) -> set[str]:
        """The files that have a hit."""
        return {hit.document.path for hit in self._found.verdicts.values() if not hit.reason} | {
            self._main.path
        }

    @cached_property
    def _importing_by_name(self) -> set[str]:
        """The files that import by a string the symbol's module, or a package that passes the symbol on."""
        call, main = self._found.call, self._main
        packages = (
            one for one in self.reaching if name_of(main.symbols.stem(one)) in main.symbols.index_names
        )
        return {
            one.document.path for path in {main.path, *packages} for one in lazy_imports.of_file(call, path)
        }

    @cached_property
    def modules(self) -> set[str]:
        """The last names of the modules, packages and types through which a path can lead to the symbol."""
        call, main = self._found.call, self._main
        paths = self.reaching | (self._module.paths if self._module else set())
        names = {Symbols.of(call.kind(path)).module_parts(path)[-1] for path in paths}
        # A host that loads `index.handler` names the file, and not its folder.
        names |= {name_of(main.symbols.stem(main.path))}
        package = syntax.package(main.document).rpartition(".")[2]
        return names | {package, *(main.declaration.scope if main.declaration else ())} - {""}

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
    def _module_pairs(self) -> set[tuple[str, ...]]:
        """Each two parts in a row of the paths of the modules that have the symbol's name in theirs."""
        snapshot, main = self._found.call.snapshot, self._main
        paths = (path for path in snapshot.sources(main.document.kind.language) if main.name in path)
        return {pair for path in paths for pair in pairwise(main.symbols.module_parts(path))}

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
        return lookups.computes_names(self._main, self._main.document) and not self._is_for_a_tool(use)

    def _is_through_file(self, use: Use) -> bool:
        """Return whether the name follows the path of one of its files, as in `tests/cart.py::total`."""
        before = use.document.text[
            max(0, use.site.offset - lookups.STATEMENT_REACH) : use.site.offset
        ].rstrip(":#")
        return any(before.endswith(path.rpartition("/")[2]) for path in self.reaching)

    def _is_for_a_tool(self, use: Use) -> bool:
        return text_sites.is_for_a_tool(self._found.call, use.document.path)

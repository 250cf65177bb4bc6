"""Whether a program could get from some text that spells a member's name to that member."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path

from truename.analysis.audit import text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.proofs import component_properties
from truename.analysis.audit.texts import config_keys, exact_paths, lookups
from truename.analysis.audit.texts.page_names import PageNames
from truename.analysis.audit.usage import Use
from truename.analysis.libraries import Libraries
from truename.analysis.paths.text_references import from_folder
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.mocks import Mocks
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.syntax import Site, prose, spelling
from truename.syntax.dialect import words
from truename.text.comma_list import line_start
from truename.text.paths import name_of

_MEMBER_CHAIN = re.compile(r"""["']\w+(?:\.\w+)+["']""")
_KEY_OR_SHORTHAND = re.compile(r"\s*[:}]|,[\w\s,]*\}")
_EXTENSIONS = words("log json txt csv html xml yaml yml toml ini db py js css md pdf png zip")
# A key that is read, and neither given a value nor called.
_SUBSCRIPT = re.compile(r"""\[["']\w+["']\](?!\s*=[^=]|\()""")
# What precedes and follows an event's name in a call that gives the handler itself, as a function literal.
_SUBSCRIBING = re.compile(r"""\.(?:on|once|addListener|addEventListener)\(\s*["']\Z""")
_HANDLER = re.compile(r"""["'],\s*(?:async )?(?:function\b|lambda\b|(?:\w+|\([^()]*\)) ?=>)""")
_CLASS_NAME = re.compile(r"[A-Z][a-z]")
# What precedes the name of an element's attribute or class, or that which a decorator gives to a command.
_OF_ANOTHER_THING = re.compile(
    r"""(?:\.(?:(?:get|set|has|remove|toggle)Attribute|classList\.\w+)\(|@[\w.]+\.command\((?:name=)?)["']\Z"""
)
# The rest of a list that is a command line.
_OPTION_FOLLOWS = re.compile(r"""["'],[^\[\]]*["'](?:--\w[\w-]+|-\w)["']""")
_DESTINATION = re.compile(r"""\bdest=["']\Z""")
# A line that names a module, up to the end of that module's path.
_OF_A_MODULE = re.compile(r"\s*(?:(?:>>> )?from [\w.]+(?= import )|\.\. (?:auto|current)?module:: [\w.]+)")
_DOTTED = re.compile(r"[\w.]+")
_ARROW_KEY = re.compile(r"""["'] *=>""")


class MemberNames:
    """Judges the text that spells the name of a member or a key. Its methods block."""

    def __init__(self, found: Findings, exposed: Exposure) -> None:
        self._found = found
        self._main = found.main
        self._exposed = exposed
        self._uses = exposed.uses
        self._markup = PageNames(found.main, exposed)

    def reaches(self, use: Use) -> bool:
        (document, site), exposed = use, self._exposed
        holds_value = exposed.is_data or self._main.kind == "property"
        called = document.text.startswith("(", site.offset + len(site.word))
        module = site.receiver and _OF_A_MODULE.match(document.text, line_start(document.text, site.offset))
        if (module and site.offset < module.end()) or self._is_in_a_modules_path(use):
            return False
        if site.form == "code" and not site.receiver and prose.is_in_a_session(document, site.offset):
            # There a bare word is a variable, unless it is a keyword or is declared.
            return document.text.startswith("=", site.offset + len(site.word)) or document.text.endswith(
                ("def ", "."), 0, site.offset
            )
        if site.form == "code" and site.receiver.rpartition(".")[2] in self._other_owners:
            return False
        if site.form == "code":
            return bool(site.receiver) or not document.kind.family or not called
        if not exposed.is_reflected or component_properties.is_out_of_reach(self._found, document):
            return False
        declared = self._main.declaration if document == self._main.document else None
        if declared and declared.offset < site.offset < declared.end and exposed.is_filled_by_hand:
            return False
        is_telling = len(spelling.parts(site.word)) > 1 or site.word.isupper()
        if site.form in ("argument", "selector"):
            is_command = not holds_value and lookups.computes_names(self._main, self._main.document)
            return site.form == "argument" and (is_telling or is_command)
        is_telling_key = site.form == "key" and holds_value and is_telling
        if self._is_never_read and (is_telling_key or self._is_whole_path(use)):
            return True
        configured = Mocks.of(document.kind).configured
        if configured and configured.match(document.text, site.offset + len(site.word)):
            return True
        is_expression = site.receiver or site.form == "template"
        if is_expression and document.kind.role in ("config", "other") and self._is_for_a_tool(use):
            # Its expressions are the tool's own, so only a path through our class counts.
            return any(site.receiver.endswith(owner.name) for owner in exposed.owners[:1])
        if site.receiver:
            return site.form in ("template", "field", "script") or self._is_path_to_member(use, holds_value)
        if site.form == "name" and self._is_an_options_destination(use):
            return False
        # No code has the object of such a member, and so none can look into it.
        if site.form in ("name", "stored") and self._main.symbols.is_taken_apart(
            self._main.document, self._main.offset
        ):
            return False
        if site.form in ("name", "stored") and not (holds_value or self._may_name_a_method(use)):
            return False
        if site.form in ("name", "stored"):
            return holds_value or bool(document.kind.family) or not self._is_for_a_tool(use)
        if site.form == "key" and document.kind.family and name_of(document.path).startswith("."):
            return False
        if site.form == "key":
            if _SUBSCRIPT.match(document.text, max(site.offset - 2, 0)) and not holds_value:
                # What is read under a key is a value, and no name by which a method is looked up.
                return self._uses.keys_are_members
            bracketed = document.text.endswith("[", 0, site.offset - 1) and self._uses.keys_are_members
            return exposed.is_key or bracketed or lookups.computes_names(self._main, document)
        if site.form == "field" and self._is_in_a_log_format(use):
            return False
        if site.form == "field":
            return exposed.is_key and lookups.is_left_open(use) and (exposed.is_spread or exposed.is_managed)
        if site.form == "template":
            is_variable = exposed.is_key and (exposed.is_spread or self._uses.keys_are_members)
            # Where members are declared, a bare word that is not called is no method.
            is_offered = exposed.owner_marks and (holds_value or called or self._main.symbols.duck_typed)
            return bool(is_offered) or is_variable or self._markup.may_name_member(use)
        if site.form == "setting":
            return exposed.is_key and config_keys.may_fill(exposed, use)
        if site.form == "value":
            return not (self._is_for_a_tool(use) or from_folder(document.path, "translation"))
        if site.form == "script" and not called:
            return exposed.is_key and bool(
                _KEY_OR_SHORTHAND.match(document.text, site.offset + len(site.word))
            )
        is_in_decorator = bool(exposed.owner_marks) and document.path == self._main.path
        return exposed.is_key or (
            called and (is_in_decorator or lookups.computes_names(self._main, document))
        )

    @cached_property
    def _is_never_read(self) -> bool:
        """Whether no code is seen to use a member. It is then dead, or is found by a string."""
        reading = (hit for hit in self._found.verdicts.values() if hit.reads)
        return self._main.symbols.duck_typed and not any(reading)

    def _is_in_a_modules_path(self, use: Use) -> bool:
        """Return whether a word is one of three or more that spell a module's path, as in `app.mail.queue`.

        Two could as well be a variable and its member, unless a class of that module follows.
        """
        document, site = use
        if not (site.receiver and self._uses.has_dotted_modules) or site.form in (
            "template",
            "field",
            "script",
        ):
            return False
        rest = _DOTTED.match(document.text, site.offset)
        parts = f"{site.receiver}.{rest[0] if rest else ''}".split(".")
        length = site.receiver.count(".") + 2
        if length < 3 and not (len(parts) > 2 and _CLASS_NAME.match(parts[2])):
            length = 3
        own = f"/{'/'.join(parts[:length])}/"
        return len(parts) >= length and (
            any(own in one for one in self._modules) or self._is_a_librarys(site)
        )

    def _is_a_librarys(self, site: Site) -> bool:
        """Return whether a path spells a library's module or a name of one, and no variable of our class."""
        package, *inner = site.receiver.split(".")
        if any(package in spelling.parts(owner.name) for owner in self._exposed.owners):
            return False
        libraries = Libraries(self._found.call, self._main.path).installed()

        def declares(module: Path) -> bool:
            file = module.with_suffix(Path(self._main.path).suffix)
            return file.is_file() and exact_paths.declares(
                self._found.call.document(file.as_posix()), site.word
            )

        folders = (one.joinpath(*inner) for one in libraries if one.name == package)
        return any(
            (one / site.word).is_dir() or any(one.glob(f"{site.word}.*")) or declares(one) for one in folders
        )

    @cached_property
    def _modules(self) -> list[str]:
        """The modules whose paths hold our name, each with slashes between its parts and around them."""
        main = self._main
        paths = (path for path in self._found.call.snapshot.sources() if main.name in path)
        return [f"/{'/'.join(main.symbols.module_parts(path))}/" for path in paths]

    def _is_an_options_destination(self, use: Use) -> bool:
        """Return whether a string names a member of parsed options, which nothing copies to other objects."""
        (document, site), exposed = use, self._exposed
        if not _DESTINATION.search(document.text, max(0, site.offset - 20), site.offset):
            return False
        is_copied = exposed.is_key or exposed.is_set_by_name or "namespace" in document.text
        return self._main.kind == "method" or not (is_copied or self._main.is_declarative)

    def _is_in_a_log_format(self, use: Use) -> bool:
        pattern, document = self._uses.log_format, use.document
        return bool(pattern and pattern.search(document.line_text(document.line_of(use.site.offset))))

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
            return is_test or lookups.computes_names(self._main, document)
        if _OF_ANOTHER_THING.search(document.text, max(0, site.offset - 40), site.offset):
            return False
        is_first = document.text.endswith("[", 0, site.offset - 1)
        if is_test and is_first and _OPTION_FOLLOWS.match(document.text, site.offset + len(site.word)):
            return False
        is_an_event = _SUBSCRIBING.search(document.text, max(0, site.offset - 40), site.offset)
        if is_an_event and _HANDLER.match(document.text, site.offset + len(site.word)):
            return self._main.is_key or self._exposed.is_managed
        looking = map(self._found.call.snapshot.containing, self._uses.lookup_words)
        return self._uses.names_methods or is_test or any(looking)

    def _is_path_to_member(self, use: Use, holds_value: bool) -> bool:
        """Return whether a dotted path may end in our member, and not in another class's or a module's."""
        last = re.split(r"[.:#]", use.site.receiver)[-1]
        if last in self._other_owners or self._is_in_a_module(last):
            return False
        owner = {part for owner in self._exposed.owners[:1] for part in spelling.parts(owner.name)}
        resembles = not owner.isdisjoint(spelling.parts(last)) or last == self._main.module_name
        start = use.site.offset - len(use.site.receiver) - 1
        if use.site.word in _EXTENSIONS and (not resembles or use.document.text.endswith("/", 0, start)):
            return False
        if resembles or last[:1].isupper() or use.site.form == "expression":
            return resembles or not self._is_for_a_tool(use)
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

    def _is_for_a_tool(self, use: Use) -> bool:
        return text_sites.is_for_a_tool(self._found.call, use.document.path)

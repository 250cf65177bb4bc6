"""The ways in which a program reaches a symbol other than by spelling its name as an identifier."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from truename.languages.facet import Facet
from truename.languages.semantics.signatures import Signatures
from truename.syntax import Declaration, Import, Site, spelling
from truename.text.cache import CacheKey
from truename.text.document import Document

# It is exported again, called at once, or handed to other code.
DefaultUse = Literal["export", "call", "value", ""]
# What a compiler has written: one source's code, or a whole program's.
OutputKind = Literal["module", "bundle", ""]
_TRIGGER = re.compile(
    r"(?i:get|post|put|patch|delete|head|options|all|route|on|listen(?:s_for)?|cron|interval)"
    r"|(?:On|Before|After|Subscribe)[A-Z]\w*|\w+(?:Listener|Pattern)"
)
_COMMENT = re.compile(r"[ \t]*(?:#|//) ")
_LOOKUPS = CacheKey[list[re.Match[str]]]()


class NamedArguments(NamedTuple):
    sites: list[Site]
    # The call also spreads a mapping, whose keys name further arguments.
    spreads: bool


class Uses(Facet):
    module = "uses"

    # Decorators, annotations and attributes that hand their declaration to nobody.
    plain_decorators: frozenset[str] = frozenset()
    # Matches a format whose fields the language's logging fills from its own records.
    log_format: re.Pattern[str] | None = None
    # The paths of the library's modules whose types look up no member by its name.
    plain_modules: re.Pattern[str] | None = None
    # Bases that only inform a type checker, and that a server may resolve to no class.
    plain_bases: frozenset[str] = frozenset()
    # The receivers through which code calls a function of another language.
    foreign_receivers: tuple[str, ...] = ()
    # The objects that the language itself provides, whose members are never another language's.
    builtin_objects: frozenset[str] = frozenset()
    # The names of the objects that all code shares, and that no class of a project makes.
    global_objects: frozenset[str] = frozenset()
    # Each name has a declaration that the compiler sees: nothing is looked up while the program runs.
    resolves_every_name = False
    # What this language calls may be a function of another.
    calls_foreign_code = True
    # Matches code that gets at a symbol through a string. None if the language has no such code.
    lookup: re.Pattern[str] | None = re.compile(
        r"(?i)reflect|attr\b|get(?:method|field|property)|invoke|send\b"
    )
    # Matches such code where the string is no literal. Its group `holder` is what the symbol is taken from.
    computed_lookup: re.Pattern[str] | None = None
    # Where modules are no values: matches code that finds any public function or type by a computed name.
    global_lookup: re.Pattern[str] | None = None
    # A file with such code holds one of these words. If empty, only a string's own file is searched for it.
    global_lookup_words: tuple[str, ...] = ()
    # The operator that joins two strings.
    concatenation = "+"
    # A file with a computed lookup holds one of these words. Empty if any file may have one.
    lookup_words: tuple[str, ...] = ()
    # Matches the other code that lists an object's methods or finds one by a string.
    reflection: re.Pattern[str] | None = None
    # Each matches code that lists or sets the fields of its group `holder`, under names that it computes.
    conversions: tuple[re.Pattern[str], ...] = ()
    # A file with code of either kind holds one of these words, or of `lookup_words` or `spreading_words`.
    reflecting_words: frozenset[str] = frozenset()
    # The words with which code turns the fields of any object into keys, or keys into fields.
    spreading_words: tuple[str, ...] = ()
    # The functions that take an object, and then the name of one of its members.
    member_lookups: frozenset[str] = frozenset()
    # The paths of the standard library's modules that only consume strings: none becomes a member's name.
    inert_modules: re.Pattern[str] | None = None
    # Matches the callee by which a test runs the program, and whose strings are its command line.
    command_runner: re.Pattern[str] | None = None
    # Libraries look up methods by strings. Otherwise only the project's own lookups, and mocks, do.
    names_methods = True
    # A module is an object that can be loaded and searched by name at run time.
    modules_are_values = True
    # The functions that list a folder, and a match for code that loads a module whose name it has computed.
    listing_words: frozenset[str] = frozenset()
    computed_import: re.Pattern[str] | None = None
    # Matches the names of the module that has called a function. Group 1 is a variable that is given them.
    callers_scope: re.Pattern[str] | None = None
    # Matches code that gets at the names of a module as an object, without loading it.
    unimported_module: re.Pattern[str] | None = None
    # Matches the text before a module that is only loaded again.
    reloading: re.Pattern[str] | None = None
    # Matches code that looks up a name of its own module.
    own_scope: re.Pattern[str] | None = None
    # Matches code that can get at a local variable by a string.
    local_lookup: re.Pattern[str] | None = re.compile(r"(?<![\w.])eval\(")
    # Matches code that hands on all the local names of its function, other than to fill a string there.
    handed_scope: re.Pattern[str] | None = None
    # Matches code that runs another file, which then sees the variables of the function around that code.
    inclusion: re.Pattern[str] | None = None
    # A string names a module by its folders and its stem, with dots between them.
    has_dotted_modules = False
    # The functions that import such a module by its name.
    importing_words: frozenset[str] = frozenset()
    # A call can pass an argument under its parameter's name.
    names_arguments = True
    # Matches code that makes a document part of the docs whose examples are run. Group 1 is its path.
    included_document: re.Pattern[str] | None = None
    # A string in brackets after an object names one of its members.
    keys_are_members = False
    # The fields of any type can be read and written as keys, with no declaration of that.
    fields_are_keys = True
    # What joins the names of several fields into one word, as in `author__name`.
    field_joiner = ""
    # Its public names share one namespace, so any file or language can use one with no import.
    has_one_namespace = False
    # A string that spells the name of a function can be called wherever it goes.
    strings_are_callable = False
    # Its templates become code of its own, which can name any function or class.
    templates_see_globals = False
    # Matches what only this language's code holds, by which a file of no known type shows that it has some.
    own_code: re.Pattern[str] | None = None
    # A page's own scripts are in this language.
    runs_in_pages = False
    # The methods with which an object describes itself to people.
    describing_methods: frozenset[str] = frozenset({"toString", "ToString"})
    # The names of methods that the language's library calls on any object that it is given.
    library_methods: frozenset[str] = frozenset()
    # Matches the code of a decorator that reads the name of what it decorates.
    reads_name: re.Pattern[str] | None = None
    # Matches the code of a decorator that calls its function from a wrapper, and code by which it does more.
    wraps: re.Pattern[str] | None = None
    does_more_than_wrap: re.Pattern[str] | None = None
    # Matches a decorator that offers a function to templates under its own name alone.
    offers_to_templates: re.Pattern[str] | None = None
    # The functions with which a library reads the names of another function's parameters.
    signature_readers: tuple[str, ...] = ()
    # Decorators that record a function under its name by convention, whichever library they are from.
    naming_decorators: frozenset[str] = frozenset()
    # Those of them that offer it to people or to other programs, whatever else uses it.
    offering_decorators: frozenset[str] = frozenset()
    # The decorators by which a host finds the hook of a plug-in under its name.
    hook_decorators: frozenset[str] = frozenset()
    # The functions that let other programs call any method of an object, each with a pattern for its path.
    method_servers: tuple[tuple[str, str], ...] = ()
    # Matches where a manifest names the built file STEM as one from which the package's users import.
    package_entry = ""
    # The attributes that export a declaration to another language under its name.
    exporting_decorators: frozenset[str] = frozenset()
    # Where arguments have keywords: matches the code of a class that makes a member of any keyword.
    takes_any_member: re.Pattern[str] | None = None
    # An exported method can be called through an interface that its type never names.
    open_methods = False
    # Matches an interface of a library that no server can tie to a type, as it has no public name. NAME
    # stands for one of its methods.
    asserted_method = ""
    # Matches code that tests, while the program runs, whether a value implements the interface NAME.
    interface_test = ""
    # Matches what a parameter's type or default holds if that, and not its name, says what is injected.
    injection: re.Pattern[str] | None = None
    # A container may choose what to inject by the name of a parameter or a field.
    injects_by_name = False
    # A library can implement an interface while the program runs, from the names of its methods.
    implements_at_run_time = False
    # Matches code of a library's class that calls its own methods by computed names, and a word of that code.
    self_dispatch = ("", "")
    # The functions with which code lists the members of an object that it is given.
    member_listers: tuple[str, ...] = ()
    # Libraries call the methods of a subclass, or of a class that they get, in too many ways to search for.
    libraries_call_any_method = False
    # Matches the types of parameters that a request or a command line can fill.
    plain_type: re.Pattern[str] | None = None
    # Occurs in a class that runs code for each subclass as it is declared.
    records_subclasses: re.Pattern[str] | None = None
    # Where that is so: the member by which any class lists those of its subclasses that have been loaded.
    subclass_lister = ""
    # A build may take `map.ios.ts` or `map.prod.ts` where an import names `map`.
    has_variant_files = False
    # Matches the start of a call by which a test gets at a module's private name, up to the string's quote.
    private_lookup: re.Pattern[str] | None = None
    # Matches code that has a template compiled into the program, where any member is within its reach.
    compiled_template: re.Pattern[str] | None = None

    def marks(self, declaration: Declaration) -> list[str]:
        """Return the decorators that may register a declaration with a framework."""
        return [
            name for name in declaration.decorators if name.rpartition(".")[2] not in self.plain_decorators
        ]

    def is_triggered(self, declaration: Declaration) -> bool:
        """Return whether a decorator ties a method to a route or an event, so that its name means nothing."""
        return any(_TRIGGER.fullmatch(mark.rpartition(".")[2]) for mark in self.marks(declaration))

    def loads_a_value(self, document: Document, offset: int) -> bool:
        """Return whether the import at an offset is an expression whose module goes on to other code."""
        return False

    def only_reloads(self, document: Document, offset: int) -> bool:
        """Return whether the module that is named at an offset is loaded again, and goes nowhere."""
        return bool(self.reloading and self.reloading.search(document.text, max(0, offset - 120), offset))

    def offered_as(self, document: Document, offset: int) -> str:
        """Return the name under which the import at an offset only exports its whole module again, or ""."""
        return ""

    def is_public(self, document: Document, declaration: Declaration) -> bool:
        """Return whether code outside the project could name a declaration."""
        return not declaration.is_confined

    def public_names(self, document: Document, declaration: Declaration) -> set[str]:
        """Return the names, at least one, under which a module offers a public declaration."""
        return {declaration.name}

    def only_exports(self, document: Document, site: Site) -> bool:
        """Return whether a site only declares its symbol, or lists it among the exports of a module."""
        return site.role in ("declaration", "export")

    def is_global_in_pages(self, document: Document, declaration: Declaration) -> bool:
        """Return whether a page that loads a file can use one of its declarations by its bare name."""
        return False

    def shares_namespace(self, document: Document, declaration: Declaration) -> bool:
        """Return whether a public declaration takes the place of any other of its name, in whichever file."""
        return self.is_global_in_pages(document, declaration)

    def implemented(self, document: Document, kind: Declaration) -> set[str]:
        """Return the names of the bases that a class only claims to match, and that give it no behaviour."""
        return set()

    def names_a_local(self, document: Document, offset: int) -> bool:
        """Return whether a word of a string is one that a library looks up among its caller's variables."""
        return False

    def repeats_its_name(self, document: Document, declaration: Declaration, offset: int) -> bool:
        """Return whether the string at an offset gives a declaration's value the declaration's own name."""
        return False

    def is_never_a_member(self, document: Document, declaration: Declaration) -> bool:
        """Return whether no object, not even its module, has a top-level declaration under its name."""
        return False

    def is_known_only_to_its_file(self, document: Document, declaration: Declaration) -> bool:
        """Return whether no other file can use a top-level declaration by its name, even if by another."""
        return False

    def chooses_module(self, document: Document, module: str, name: str) -> bool:
        """Return whether a file takes a module only in some builds, and offers a name of it as its own."""
        return False

    def is_closed_to_other_languages(self, document: Document, declaration: Declaration) -> bool:
        """Return whether no code of another language can name a declaration, as nothing exports it."""
        return False

    def is_reflected(self, document: Document, declaration: Declaration) -> bool:
        """Return whether a running program can find a member by a string."""
        return True

    def is_library_method(self, document: Document, declaration: Declaration) -> bool:
        """Return whether libraries call such a method on any object that they are given."""
        return declaration.name in self.library_methods

    def test_prefix(self, path: str, declaration: Declaration) -> str:
        """Return the start of a name by which a test runner finds a declaration, or "" if none does."""
        start = declaration.name[:4]
        return start if start in ("test", "Test") and "test" in path.lower() else ""

    def is_inert(self, path: str, function: str) -> bool:
        """Return whether a library's function neither looks up nor keeps the names that it is given."""
        return bool(self.inert_modules and self.inert_modules.search(path))

    def name_readers(self, document: Document, declaration: Declaration) -> str:
        """Return why a declaration's name is part of an outside format, as the end of a sentence, or ""."""
        return ""

    def parameter_readers(self, document: Document, function: Declaration, offset: int) -> str:
        """Return why a framework reads the name of the parameter at an offset, as a predicate, or ""."""
        return ""

    def is_injected_by_name(self, document: Document, declaration: Declaration) -> bool:
        """Return whether a container gives what a factory makes to the parameters and fields of its name."""
        return False

    def module_of_directive(self, document: Document, offset: int) -> str:
        """Return the module in which a directive of the docs looks up the name at an offset, or ""."""
        return ""

    def tool_of_config(self, document: Document) -> str:
        """Return the package whose options a file of code sets, if it imports nothing of the project."""
        return ""

    def computed_lookups(self, document: Document) -> list[re.Match[str]]:
        """Return the matches of `computed_lookup` in a file, but for those on lines of comments."""
        pattern, text = self.computed_lookup, document.text

        def search() -> list[re.Match[str]]:
            found = pattern.finditer(text) if pattern else ()
            return [one for one in found if not _COMMENT.match(text, text.rfind("\n", 0, one.start()) + 1)]

        return document.cache.compute(_LOOKUPS, search)

    def templates(self, document: Document, start: int, end: int) -> Iterator[spelling.Template]:
        """Yield the text between two offsets that is a name with a part left open."""
        return spelling.templates(document.text, start, end, self.concatenation)

    def takes_spelled_names(self, document: Document, lookup: re.Match[str], start: int) -> bool:
        """Return whether a computed lookup only gets strings that the code from an offset on spells out."""
        return False

    def takes_any_name(self, document: Document, lookup: re.Match[str], function: Declaration) -> bool:
        """Return whether a computed lookup gets its name from outside, so that no string need spell it."""
        return False

    def is_script(self, document: Document) -> bool:
        """Return whether a file is meant to be run, not loaded for its names."""
        return document.text.startswith("#!")

    def output_kind(self, document: Document) -> OutputKind:
        """Return what a compiler has made a file of, or "" if it looks written by hand."""
        return ""

    def other_spellings(self, declaration: Declaration) -> Iterable[str]:
        """Return the words that the language itself derives from a member's name, and takes for it."""
        return ()

    def example_of(self, declaration: Declaration) -> re.Pattern[str] | None:
        """Return a match for an example that must be named after a declaration. Group 1 is that name."""
        return None

    def derived_names(self, document: Document, declaration: Declaration) -> re.Pattern[str] | None:
        """Return a match for the longer words that must follow a declaration's name, which is group 1."""
        return None

    def short_names(self, declaration: Declaration) -> Iterable[str]:
        """Return the further identifiers by which code of the same language names a declaration."""
        return ()

    def is_named_by_callers(self, document: Document, function: Declaration, parameter: Site) -> bool:
        """Return whether a call can pass this parameter by its name."""
        return self.names_arguments

    def named_arguments(self, document: Document, callee: Site, name: str) -> NamedArguments:
        """Return the arguments of one call that are passed under a name."""
        listed = Signatures.of(document.kind).arguments(document, callee)
        if listed is None:
            return NamedArguments([], spreads=True)
        starts = (one.span[0] for one in listed.arguments if one.keyword == name)
        sites = [Site(name, document.text.index(name, start), "keyword") for start in starts]
        return NamedArguments(sites, any(one.spread for one in listed.arguments))

    def call_around(self, document: Document, keyword: Site) -> tuple[int | None, tuple[int, int]]:
        """Return where the callee's name stands in the call that has a keyword, and the span of that call."""
        return None, (0, 0)

    def keys_beside(self, document: Document, key: Site) -> frozenset[str] | None:
        """Return all keys of the literal in which a key stands, or None if it is in no literal."""
        return None

    def names_a_member(self, document: Document, key: Site) -> bool:
        """Return whether the key of a literal stands for another member of the object around it."""
        return False

    def takes_property(self, document: Document, component: Declaration, name: str) -> bool:
        """Return whether a declaration is a component whose pattern of parameters takes a property apart."""
        return False

    def is_on_a_component(self, document: Document, site: Site) -> bool:
        """Return whether a site is an attribute of a tag that stands for a component."""
        return False

    def is_plain_tag(self, document: Document, site: Site) -> bool:
        """Return whether a site is the name of a tag into which nothing is spread."""
        return False

    def namespace_of(self, document: Document, string: Site) -> str:
        """Return `cart` for the last word of a string like `"cart/addItem"` that is no import, or ""."""
        return ""

    def lister_of_member(self, document: Document, offset: int) -> Declaration | None:
        """Return the class that tells the language, by the string at an offset, of a member that it has."""
        return None

    def mapping_of_key(self, document: Document, offset: int) -> int | None:
        """Return where the last name of the mapping stands whose method is given the key at an offset."""
        return None

    def declares_keys(self, kind: Declaration) -> bool:
        """Return whether a type describes a mapping, so that its fields are keys and no attributes."""
        return False

    def type_of_key(self, document: Document, offset: int) -> str:
        """Return the name of the type whose member a string selects in a type expression, or ""."""
        return ""

    def is_default_export(self, site: Site, *, declares: bool) -> bool:
        """Return whether a site makes its symbol what importers take under any name that they like."""
        return False

    def default_names(self, document: Document) -> tuple[str, ...]:
        """Return the names in `Import.names` under which an importer takes a module's default export."""
        return ()

    def use_of_default(self, document: Document, statement: Import, *, whole: bool) -> DefaultUse:
        """Return what an import does with a default export, other than name it.

        With `whole`, the module itself is that export.
        """
        return ""

"""How far the effect of an edit travels, and how to make a checker speak."""

from __future__ import annotations

import re
from collections.abc import Collection

from truename import syntax
from truename.languages.facet import Facet
from truename.languages.semantics.parameters import Parameter
from truename.languages.semantics.signatures import Signatures
from truename.syntax import Declaration, Site
from truename.text.document import Document
from truename.text.splice import Edit

# More arguments than any call passes.
_MANY_PARAMETERS = 16
# A licence may stand before a directive.
_TOP_CHARACTERS = 4000


class Checks(Facet):
    module = "checks"

    # Code with a plain error, which any checker must report. In a language with types it is a type error
    # in sound syntax, so that a server which only parses misses it.
    fault = ") ] }"
    # Code whose only error shows if the type of a function's result is inferred from its body.
    # Empty if that cannot be tried, and then it is taken to be inferred wherever `infers_result` says so.
    inference_fault = ""
    # The declaration of a required parameter, with `{}` for its number. Empty if none is known.
    parameter = ""
    # A call whose callee the server resolves is always held against its parameters.
    checks_every_call = False
    # Matches a comment by which a file is taken out of the check or the build, or put into it.
    directive: re.Pattern[str] | None = None
    # Matches the start of a line that holds only a comment.
    comment: re.Pattern[str] | None = None
    # Matches a preprocessor's condition.
    conditional: re.Pattern[str] | None = None
    # Matches what follows a method's parameters, and has no say in what the method overrides.
    promise: re.Pattern[str] | None = None
    # Words of a head that can be added with no effect on any use.
    harmless_modifiers: Collection[str] = ()
    # A constructor need not run its base's, and no checker says so.
    may_skip_base_constructor = False
    # The methods that the language calls unnamed, and for which it has nothing to fall back on.
    needed_methods: Collection[str] = ()
    # The modifiers and decorators by which a call gives something else than what the body returns.
    wrapping_words: Collection[str] = ("async",)
    # The decorators by which a method can be called on its class as well as on an object.
    class_level_marks: Collection[str] = ()
    # Matches, in a class or its head, the option by which its fields cannot be assigned.
    freezing: re.Pattern[str] | None = None
    # Matches code that raises an exception, with the name of its class as the group.
    raising = re.compile(r"\bthrow (?:new )?(?:\w*(?:\.|::|\\))*([A-Z]\w*)")
    # Matches what stands before the name of a class whose exceptions are caught or expected there.
    before_a_caught_type = re.compile(
        r"(?:\bcatch ?\([^()]*|(?:\binstanceof |\b(?:toThrow\w*|assertThrows|Catch)\()[\w.\\]*)\Z"
    )
    # A value that is no promise may be awaited too.
    awaits_any_value = False
    # The types that every value has.
    top_types: Collection[str] = ()
    # Patterns for one way to write a type, each with the other way.
    type_synonyms: Collection[tuple[str, str]] = ()
    # The value that `admit_null` adds to types, as a checker's messages call it.
    null = ""
    # Written types have no part in what a program does.
    erases_types = False
    # A field's type follows from what methods assign to it.
    infers_fields = True
    # Matches the code by which a function's body may change what names mean outside it, beyond its result
    # and its object's fields. None if any code may.
    reaches_out_of_a_body: re.Pattern[str] | None = None
    # An import brings in all that the imported file declares or imports.
    imports_everything = False
    # A file sees only those names of another that its imports list, unless they take the whole module.
    imports_list_names = False
    # The name of a module that is imported whole is a value, which can be passed on.
    modules_are_values = True
    # No value fits a type by its members alone, so a rename can break only the files that spell the name.
    is_nominal = False
    # A method overrides or implements another only if their types agree, and it need not say that it does.
    overrides_by_types = False
    # Types often say which strings a value may be, such as the names of another type's members.
    types_strings = False
    # Where some code must spell each member's name: matches those that libraries make up from other names.
    derived_member: re.Pattern[str] | None = None
    # Its web frameworks make a URL from a route's name, as in `reverse("home")`.
    names_routes = False
    # A file may offer its importers names that it has imported and never spells.
    passes_names_on = True

    def fault_in(self, document: Document, code: str) -> Edit | None:
        """Return the edit that adds this code to a file's top level. None if the file can hold no code."""
        return Edit(len(document.text), len(document.text), f"\n\n{code}\n")

    def is_code(self, line: str) -> bool:
        """Return whether a line is neither blank, nor a comment, nor a preprocessor's condition."""
        text = line.strip()
        return bool(text) and not any(mark and mark.match(text) for mark in (self.comment, self.conditional))

    def is_opted_out(self, document: Document) -> bool:
        """Return whether it may be the project's own choice that a file's types are not checked."""
        return bool(self.directive_in(document))

    def directive_in(self, document: Document) -> str:
        """Return the directive at the top of a file, or "" if it has none."""
        found = self.directive and self.directive.search(document.text, 0, _TOP_CHARACTERS)
        return found[0] if found else ""

    def break_calls(self, document: Document, declaration: Declaration) -> Edit | None:
        """Return an edit after which no call fits a function. None if none is known."""
        found = Signatures.of(document.kind).parameters(document, declaration)
        if not (found and self.parameter):
            return None
        added = list(map(self.parameter.format, range(_MANY_PARAMETERS)))
        receivers = [one.text for one in found.parameters if one.kind == "receiver"]
        # The body keeps its parameters, as it may use another declaration that is broken at the same time.
        kept = [
            syntax.code_text(document, *item) for item in found.items if found.has_body and found.parameters
        ]
        text = ", ".join((*receivers, *added, *kept[len(receivers) :]))
        return Edit(*found.span, text if found.bracketed else f"({text})")

    def declared_type(self, document: Document, declaration: Declaration) -> str | None:
        """Return the type that a function is declared with as a variable, if that is all its users see."""
        return None

    def canonical_type(self, written: str) -> str:
        """Return one spelling for the several that a type may have."""
        for pattern, other in self.type_synonyms:
            written = re.sub(pattern, other, written)
        return written

    def admit_null(self, document: Document) -> list[Edit]:
        """Return the edits that add the null to each written type whose default it is, within its line."""
        return []

    def infers_result(self, document: Document, declaration: Declaration) -> bool:
        """Return whether the type of a function may depend on its body."""
        return True

    def generated_parameters(self, document: Document, kind: Declaration) -> list[Parameter]:
        """Return the fields that a generated constructor, or a literal of a type, fills in their order."""
        return []

    def values_in_order(self, document: Document, kind: Site) -> int | None:
        """Return the most values without a key in any literal whose type a site gives, if it gives one."""
        return None

    def may_be_structural(self, name: str) -> bool:
        """Return whether a member of this name may be what makes its type fit an interface of a library."""
        return True

    def may_name_member(self, document: Document, name: str) -> bool:
        """Return whether a file that contains a word may use or declare a member of that name."""
        return True

    def may_have(self, module: Document, name: str) -> bool:
        """Return whether a module may have a name while the program runs."""
        return True

    def may_declare_interface(self, document: Document) -> bool:
        """Return whether a file may declare a type that others can fit without naming it."""
        return True

    def shows_whole_type(self, hover: str) -> bool:
        """Return whether two equal hovers with this text stand for equal types."""
        return False

    def gives_type(self, document: Document, site: Site) -> bool:
        """Return whether a word in a comment or a string may be read as a type."""
        return True

    def is_seen_without_import(self, imported: bool) -> bool:
        """Return whether files may use a file's names with no import. `imported`: some file imports it."""
        return True

    def augmentations(self, document: Document) -> list[tuple[int, int]]:
        """Return the spans that add to the types of other files, which code then uses without naming them."""
        return []

    def offers_modules(self, path: str) -> bool:
        """Return whether the modules that a file imports whole become members of its own module."""
        return True

    def stand_in(self, document: Document) -> str | None:
        """Return a text that has the same effect as the absence of a file, if there is one."""
        return None


def after_parameters(document: Document, declaration: Declaration) -> str | None:
    """Return what follows a function's parameters in its head. None if they cannot be read."""
    found = Signatures.of(document.kind).parameters(document, declaration)
    if found is None:
        return None
    return syntax.code_text(document, found.span[1] + found.bracketed, declaration.signature[1])


def fields_in_order(kind: Declaration) -> list[Parameter]:
    """Return a type's fields as parameters. None is required, as a compiler reports one that is left out."""
    fields = (one.name for one in kind.children if one.kind == "field")
    return [Parameter(name, "positional", name, optional=True) for name in fields]


def head_of(document: Document, declaration: Declaration) -> str:
    """Return the text of a declaration from its first decorator up to its body."""
    return syntax.code_text(document, declaration.start, declaration.signature[1])


class WrittenTypes(Checks):
    """For languages in which the types of all functions and fields are written out."""

    comment = re.compile(r"//|/\*|\*(?:[ /]|$)")
    checks_every_call = True
    infers_fields = False
    passes_names_on = False

    def infers_result(self, document: Document, declaration: Declaration) -> bool:
        return False

    def gives_type(self, document: Document, site: Site) -> bool:
        return False

"""The rules of a language for parameters and arguments. Without this facet, no signature is changed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from truename import syntax
from truename.languages.semantics.list_reader import ListReader
from truename.languages.semantics.parameters import (
    Item,
    Parameter,
    ParameterList,
)
from truename.syntax import Declaration, Site
from truename.text.document import Document
from truename.text.file_kind import FileKind

_AGAINST_A_CONSTANT = re.compile(
    r""" (?:[!=]==?|is(?: not)?) (?:(?i:true|false|none|null|undefined)\b|["'\d])"""
)


class Signatures(ListReader):
    module = "signatures"

    # A call can name its arguments, with this between the keyword and the value. Empty if it cannot.
    keyword_joint = ""
    # What a call passes in a position for which the default is to be used. Empty if nothing does that.
    omitted = ""
    # A function accepts more arguments than it has parameters, so an override may declare fewer.
    ignores_extra_arguments = False
    # A spread argument may fill plain parameters too, and not only the variadic one.
    spreads_anywhere = False
    # The word by which a body can read its arguments by position, if there is one.
    arguments_object = ""
    # A default is worked out at each call, and may read the parameters before it.
    defaults_see_parameters = False
    # The decorators that leave a function's parameters to its callers. None: all do.
    plain_decorators: re.Pattern[str] | None = None
    # The nodes, and the operators before a value, that only test it.
    testing: frozenset[str] = frozenset()
    # A class can be passed on, and then be called under another name.
    classes_are_values = False
    # A method that gets the arguments of each call of its class, as the constructor does.
    allocator = ""
    # Methods that return the arguments with which a copy of the object is constructed.
    reconstructors: tuple[str, ...] = ()
    # The modules of the standard library that are imported under their own name.
    standard_modules: frozenset[str] = frozenset()
    # Matches the start of a parameter's entry in a doc comment, with the name in its last group.
    doc_entry = re.compile(r"[@\\]param(?:\[[a-z, ]+\])?\s+(\w+)")

    def placed(self, parameters: Sequence[Parameter], added: Parameter) -> tuple[int, Parameter]:
        """Return where a new parameter goes, as late as the language allows, and what it is there."""
        later = (
            index
            for index, other in enumerate(parameters)
            if other.is_variadic or (other.optional and not added.optional)
        )
        return next(later, len(parameters)), added

    def problem(self, parameters: Sequence[Parameter]) -> str:
        """Return why the language does not allow these parameters in this order, or nothing if it does."""
        for first, second in pairwise(parameters):
            if first.is_variadic:
                return f"{first.name or first.text} takes all further arguments, so it must come last"
            if first.optional and not second.optional:
                return f"{second.name} has no default, so it cannot follow {first.name}, which has one"
        return ""

    def adapted(
        self, added: Parameter, document: Document, target: ParameterList, *, first: bool
    ) -> Parameter:
        """Return a new parameter as one declaration must write it. `first`: no prototype goes before it."""
        return added

    def items(self, document: Document, old: ParameterList, new: Sequence[Parameter]) -> list[Item]:
        """Return the entries of a list that has these parameters."""
        return [Item(one.index, one.text if one.index is None else None) for one in new]

    def takes_receiver_as_argument(self, declaration: Declaration, found: ParameterList) -> bool:
        """Return whether a call through the type gives the receiver as its first argument."""
        return any(one.kind == "receiver" for one in found.parameters)

    def is_neutral(self, document: Document, site: Site) -> bool:
        """Return whether a use of a function's name neither calls it nor lets other code call it."""
        trail, _ = self._trail(document, site.offset)
        if trail is None:
            return False
        level = trail.climb(int(bool(site.receiver)), {"parenthesized_expression"})
        is_compared = _AGAINST_A_CONSTANT.match(document.text, site.offset + len(site.word))
        return bool(is_compared) or not self.testing.isdisjoint(
            (trail.type(level + 1), trail[level + 1].children[0].type)
        )

    def is_spread(self, document: Document, site: Site) -> bool:
        """Return whether a variable is spread whole over the arguments of a call."""
        return document.text.endswith(("*", "..."), 0, site.offset)

    def keeps_arguments(self, document: Document, declaration: Declaration) -> bool:
        """Return whether an object shows the arguments of its constructor as they were passed."""
        return False

    def takes_lambdas(self, declaration: Declaration) -> bool:
        """Return whether a lambda, which names neither it nor its type, can implement a method."""
        return False

    def constructions(self, document: Document, kind: Declaration, *, own: bool) -> list[Site]:
        """Return the calls in a class that run its `own` constructor, or its base's, and name neither."""
        return []

    def unlisted_constructions(self, document: Document, name: str) -> list[Site]:
        """Return the places in a file that may run a constructor of a class, and that servers do not list.

        It serves the languages whose classes are no values. Only a site with the role `call` has arguments.
        """
        return []

    def passes_class(self, document: Document, site: Site) -> bool:
        """Return whether a use of a class hands it to code that may call it."""
        return True

    def free_names(self, kind: FileKind, code: str) -> list[str]:
        """Return the names in an expression or a type that its file must define or import."""
        sample, start = self._sample(kind, self.arguments_sample, code)
        sites = syntax.identifiers(sample, start, start + len(code))
        bound = {site.word for site in sites if site.role == "binding"}
        free = (site for site in sites if site.role in ("use", "call") and not site.receiver)
        return [site.word for site in free if site.word not in bound]

    def misses_undefined(self, document: Document, name: str) -> bool:
        """Return whether a name that a file does not bind is unknown, and no checker would say so."""
        return False

    def may_break(self, document: Document, offset: int) -> bool:
        """Return whether the usual formatter gives each item a line, if the list at an offset is too long."""
        return False

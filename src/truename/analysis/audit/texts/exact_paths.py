"""The texts that spell a whole path to a symbol, and so can mean nothing else."""

from __future__ import annotations

import re
from functools import cached_property

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.infer_receiver import libraries_have
from truename.analysis.audit.usage import Use
from truename.analysis.libraries import QUOTED, Libraries, pattern_for
from truename.analysis.symbols import name_lookup, places
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.uses import Uses
from truename.syntax import CODE_ROLES, prose, readings, spelling
from truename.syntax.textual import is_in_a_template_tag
from truename.text.document import Document

# What precedes the name in `patch.object(Cart, "total")`.
_HOLDER = re.compile(r"""\(\s*(?:[\w$]+\.)*([\w$]+?)(?:\.prototype)?,\s*["'`]\Z""")
# What precedes a name in a template that is no variable.
_AS_A_TAG_OR_FILTER = re.compile(r"(?:(?<!\|)\||\{%-?)\s*\Z")
_REACH = 200


def declares(document: Document, name: str) -> bool:
    """Return whether a file has a declaration of a name at its top level. Blocks."""
    return any(one.qualified == name and not one.local for one in places.declarations(document))


class ExactPaths:
    """Its methods block. The verdicts on the symbol's identifiers must be final."""

    def __init__(self, found: Findings) -> None:
        self._found = found
        self._main = found.main
        self._scope = list(found.main.declaration.scope) if found.main.declaration else []

    def holds(self, use: Use, *, looked_up: bool) -> bool:
        """Return whether a text is such a path. `looked_up`: it is an argument of a lookup by name."""
        (document, site), declared = use, self._main.declaration
        is_after_a_dot = site.form == "template" and document.text.endswith(".", 0, site.offset)
        if (
            is_after_a_dot
            and Uses.of(self._main.document.kind).resolves_every_name
            and self._main.name[0].isupper()
        ):
            # Data from outside seldom has keys that are written as a compiled type's members are.
            return self._is_the_only_member
        if site.form == "template" and not site.receiver:
            applied = _AS_A_TAG_OR_FILTER.search(document.text, max(0, site.offset - _REACH), site.offset)
            return bool(applied) and self._is_the_only_tag_or_filter
        if site.form == "template":
            return self._is_named_after_its_class(site.receiver) and self._is_the_only_member
        if declared is None or declared.local or site.form not in ("name", "expression", "code", "value"):
            return False
        if is_in_a_template_tag(document.text, site.offset):
            return False
        if self.is_its_own_label(use):
            return True
        is_an_example = site.form == "code" and site.receiver and prose.is_in_a_session(document, site.offset)
        if is_an_example and self._is_the_only_member:
            return True
        is_listed = document.line_text(document.line_of(site.offset)).lstrip().startswith(":members:")
        if (is_listed or is_an_example) and (last := site.receiver.rpartition(".")[2]) in self._types:
            return self._is_the_only_type(last)
        module = Uses.of(self._main.document.kind).module_of_directive(document, site.offset)
        if is_an_example:
            root = re.escape(site.receiver.partition(".")[0])
            module = "".join(
                {*re.findall(rf">>> from ([\w.]+) import [\w, ]*\b{root}\b(?! as)", document.text)}
            )
        if site.receiver:
            paths = (site.receiver, *([f"{module}.{site.receiver}"] if module else ()))
            return any(self._leads_here(re.split(r"[.:]+", path)) for path in paths)
        if site.form == "code" and module:
            return self._leads_here(module.split("."))
        if site.form == "code":
            return not self._scope and self._is_bound_in_examples(document, site.offset)
        if self._scope and (kind := Uses.of(document.kind).type_of_key(document, site.offset)):
            return self._is_holder(document, kind)
        holder = _HOLDER.search(document.text, max(0, site.offset - _REACH), site.offset)
        return bool(looked_up and holder and self._is_holder(document, holder[1]))

    def is_its_own_label(self, use: Use) -> bool:
        """Return whether a string is like that of `T = TypeVar("T")`, which must match the declared name."""
        (document, site), main = use, self._main
        repeats = Uses.of(document.kind).repeats_its_name
        return bool(
            main.declaration
            and document == main.document
            and repeats(document, main.declaration, site.offset)
        )

    def _leads_here(self, parts: list[str]) -> bool:
        """Return whether a dotted path is a module's, and then the types around the symbol or its base."""
        tied = self._types.items() if self._found.with_overrides else ()
        homes = [(self._scope, self._binding), *(([name], {path}) for name, path in tied)]
        return self._has_dotted_modules and any(self._leads_to(parts, *home) for home in homes)

    def _leads_to(self, parts: list[str], scope: list[str], files: set[str]) -> bool:
        """Return whether a dotted path is that of a module among some files, followed by a scope."""
        module = parts[: len(parts) - len(scope)]
        if not module or parts[len(module) :] != scope:
            return False
        call, name = self._found.call, (*scope, self._main.name)[0]
        symbols = self._main.symbols
        # One word could as well be a variable, unless it is the whole path from the root.
        fitting = {
            path
            for path in call.snapshot.containing(name)
            if symbols.module_parts(path.removeprefix("src/"))[-len(module) if len(module) > 1 else 0 :]
            == module
        }
        return bool(fitting) and fitting <= files

    def _is_bound_in_examples(self, document: Document, offset: int) -> bool:
        """Return whether a bare name in an example comes from the example's own module or its own import."""
        if not prose.is_in_a_session(document, offset):
            return False
        name = re.escape(self._main.name)
        if re.search(rf"(?:>>>|\.\.\.) +(?:(?:def|class|for) {name}\b|{name} *=[^=])", document.text):
            return False
        modules = re.findall(rf">>> from ([\w.]+) import [\w, ]*\b{name}\b", document.text)
        if modules:
            return all(self._leads_here(module.split(".")) for module in modules)
        return document.path in self._binding

    def _is_holder(self, document: Document, word: str) -> bool:
        """Return whether a name in a file's code surely stands for the symbol's own type or module."""
        call, main = self._found.call, self._main
        if not any(site.role in ("import", "declaration") for site in places.sites(document, word)):
            return False
        if self._scope:
            return word == self._scope[-1] and self._is_the_only_type(word)
        modules = {p for p in call.snapshot.containing(main.name) if main.symbols.module_parts(p)[-1] == word}
        # A module often exports an object of its own name, whose keys are not the module's names.
        return bool(modules) and modules <= self._binding and not name_lookup.declared(call, modules, word)

    def _is_the_only_type(self, name: str) -> bool:
        """Return whether the project declares the name of one of `_types` only once."""
        call = self._found.call
        named = name_lookup.declared(call, call.snapshot.containing(name), name)
        return [place.path for place in named] == [self._types.get(name)]

    @cached_property
    def _types(self) -> dict[str, str]:
        """By its name, the file of each type that declares the member or one that is tied to it."""
        tied = (self._main, *filter(self._found.is_tied, self._found.judge.relations))
        return {name: one.path for one in tied if one.declaration for name in one.declaration.scope[-1:]}

    def _is_named_after_its_class(self, receiver: str) -> bool:
        """Return whether a template's variable ends as the name of a member's class does."""
        ending = spelling.parts(receiver.rpartition(".")[2])[-1:]
        return bool(self._scope and ending) and ending == spelling.parts(self._scope[-1])[-1:]

    @cached_property
    def _is_the_only_member(self) -> bool:
        """Whether no other member, keyword or key of the project, nor a library's member, has its name."""
        found, main = self._found, self._main
        is_telling = len(spelling.parts(main.name)) > 1
        is_compiled = Uses.of(main.document.kind).resolves_every_name
        is_listable = is_compiled or Inference.of(main.document.kind).declares_its_members
        if not (main.is_member and is_telling and is_listable):
            return False
        for document in text_sites.mentioning(found.call, main, main.name):
            for site in readings.text_sites(document, main.name):
                hit = found.verdicts.get((document.path, site.offset))
                is_variable = site.role in ("binding", "use") and not site.receiver
                is_text = site.role not in CODE_ROLES and site.form in ("template", "prose", "code")
                if not (is_text or is_variable or (hit and not hit.reason)):
                    return False
        is_all_read = is_compiled or not Libraries(found.call, main.path).missing()
        return is_all_read and not libraries_have(found, main.name)

    @cached_property
    def _is_the_only_tag_or_filter(self) -> bool:
        """Whether templates know a function by its own name, and no other code may offer them that name."""
        call, main = self._found.call, self._main
        declared = main.declaration if main.kind == "function" else None
        offering = Uses.of(main.document.kind).offers_to_templates
        if not (
            declared
            and offering
            and offering.search(main.document.text, declared.start, declared.signature[0])
        ):
            return False
        namesakes = name_lookup.declared(call, call.snapshot.containing(main.name), main.name)
        if any(one != main and one.kind == "function" for one in namesakes):
            return False
        libraries, offered = Libraries(call, main.path), pattern_for(main.name, r"def NAME\(", QUOTED)
        return not libraries.spelling(main.name, offered, libraries.serving(standard=False))

    @property
    def _has_dotted_modules(self) -> bool:
        return Uses.of(self._main.document.kind).has_dotted_modules

    @cached_property
    def _binding(self) -> set[str]:
        """The files at whose top level the symbol has its own name: its own, and those that import it."""
        hits = (hit for hit in self._found.verdicts.values() if not hit.reason and hit.alone)
        keeping = (hit for hit in hits if not hit.site.alias or hit.site.alias[0] == self._main.name)
        imports = (hit for hit in keeping if hit.site.role == "import")
        importing = (
            hit.document.path
            for hit in imports
            if places.enclosing(hit.document, hit.site.offset) is None
            and not declares(hit.document, self._main.name)
        )
        return {*(place.path for place in self._found.subject.places), *(() if self._scope else importing)}

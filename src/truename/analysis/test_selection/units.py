"""One file as units of code, each with the events that make it run and the events that it causes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from truename import syntax
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Test, Testing, decorator_text
from truename.languages.semantics.uses import Uses
from truename.syntax import CALLABLE_KINDS, TYPE_KINDS, Declaration
from truename.text.document import Document
from truename.text.paths import folder_of, name_of

# An event is a word behind one of these marks.
TOP_LEVEL = "^"  # the name of another file's top-level declaration is used
MEMBER = "."  # a member's name is used
OWN = "#"  # a name that the same file declares is used
QUOTED = '"'  # a word stands in a string or a path
INJECTED = "?"  # a fixture is asked for by its name
TYPE = "@"  # a type of this name is in use
SEARCHED = "%"  # a computed name is looked up in this module or class; with no word, in some unknown object
LOADING = "$"  # a module with a computed name is loaded from this folder; with no word, from anywhere
# These two events stand alone: the unit's own file is loaded, and test code starts another process.
LOADED = "+"
SPAWNED = "!"
# The name of the unit that holds the examples in a file's docs.
EXAMPLES = "examples in the docs"

_WORD = re.compile(r"""([.:>'"`/{]?)\s?([^\W\d]\w*)""")
# Where a dollar sign may be part of a name, a word counts both with it and without.
_WITH_DOLLARS = re.compile(r"""([.:>'"`/{]?)\s?((?=\w*\$)(?<![\w$])[\w$]+)""")
_STRING = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`""")
_CALL = re.compile(r"[\w)\]>]\(")
_GROUPS = frozenset({"namespace", "module", "impl"})


@dataclass(frozen=True, slots=True)
class Unit:
    """A function, a type with its fields, a variable, or the code that runs when a file is loaded."""

    # The qualified name. Empty for the file's own code, and `EXAMPLES` for those.
    name: str
    start: int
    end: int
    line: int
    # Any one of these events makes it run. Like `causes`, they are joined by spaces to save memory.
    triggers: str
    causes: str
    # The name of the type that must be in use for it to run, if it is a member.
    owner: str = ""
    is_type: bool = False
    # The names of its bases, if it is a type.
    bases: tuple[str, ...] = ()
    # Its id and the suffix that a base must have, if a runner may take it for a test.
    test: tuple[str, str] | None = None

    @property
    def word(self) -> str:
        return self.name.rpartition(".")[2]


def units_of(document: Document) -> tuple[Unit, ...]:
    """Return a file's units. The first is the file's own code."""
    return tuple(_Reader(document).units())


def own_texts(document: Document) -> dict[str, str]:
    """Return the text of each unit by its name, without the units inside it, to compare two versions."""
    reader = _Reader(document)
    texts = {"": " ".join(reader.text_of(None, keep_inert=True).split())}
    if reader.examples:
        texts[EXAMPLES] = reader.examples
    for declaration in reader.declared:
        texts[declaration.qualified] = texts.get(declaration.qualified, "") + reader.text_of(declaration)
    return texts


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._facet = Testing.of(document.kind)
        self._all = list(_flattened(syntax.passing_outline(document)))
        self.declared = [each for each in self._all if _is_unit(each)]
        self._tests = {test.declaration: test for test in self._facet.tests(document, self._all)}
        self._own_names = {each.name for each in self.declared}
        self.examples = self._facet.examples(document.text)
        self._symbols = Symbols.of(document.kind)
        self._module = self._symbols.module_parts(document.path)[-1]
        self._imports = imports = syntax.imports(document)
        self._imported: dict[str, set[str]] = {}
        for name, local in (pair for each in imports for pair in each.names):
            self._imported.setdefault(local, set()).update({name, local} - {"*"})
        whole = any(not each.names or {"*", "default"} & {name for name, _ in each.names} for each in imports)
        self._has_modules = self._facet.names_may_be_modules or whole
        self._sees_all = not self._facet.names_need_import or "*" in self._imported

    def units(self) -> Iterator[Unit]:
        document, tests = self._document, self._tests
        texts = {each: self.text_of(each) for each in self.declared}
        on_load = [self.text_of(None), *(self._run_on_load(each, text) for each, text in texts.items())]
        # A test that is a whole file uses all that the file declares.
        causes = self._causes("\n".join([*on_load, *texts.values()] if None in tests else on_load), None)
        if None not in tests:
            # A decorator's string says under which name its declaration is offered. It does not ask for it.
            causes -= {event for each in texts for event in self._offered_as(each)}
        yield Unit("", 0, len(document.text), 1, "", " ".join(causes), test=_listed(tests.get(None)))
        yield from self._aliases()
        if self.examples:
            # An example imports what it needs by itself.
            named = {TOP_LEVEL + word for _, word in _WORD.findall(self.examples)}
            runners = " ".join(TOP_LEVEL + word for word in self._facet.example_runners)
            yield Unit(EXAMPLES, 0, 0, 1, runners, " ".join(named | self._causes(self.examples, None)))
        for each, text in texts.items():
            is_type = each.kind in TYPE_KINDS
            causes = self._causes(text, each) | ({TYPE + each.name} if is_type else set())
            yield Unit(
                each.qualified,
                each.start,
                each.end,
                document.line_of(each.offset),
                " ".join(self._triggers(each, is_test=each in tests and not is_type)),
                " ".join(causes),
                _owner(each),
                is_type,
                tuple(base.name for base in each.bases),
                _listed(tests.get(each)),
            )

    def text_of(self, declaration: Declaration | None, *, keep_inert: bool = False) -> str:
        """Return the text of a unit, or of the file's own code, without docs and the units inside it."""
        text = self._document.text
        start, end = (declaration.start, declaration.end) if declaration else (0, len(text))
        leaf = declaration is not None and declaration.kind in CALLABLE_KINDS
        inside = [] if leaf else _flattened(declaration.children) if declaration else self.declared
        holes = [(each.start, each.end) for each in inside if _is_unit(each)]
        holes += [each.docs for each in ([declaration] if declaration else self.declared) if each.docs]
        parts, at = [], start
        for first, last in sorted(holes):
            if at <= first < end:
                parts.append(text[at:first])
            at = max(at, min(last, end))
        joined = "\n".join([*parts, text[at:end]])
        return self._facet.inert.sub("", joined) if self._facet.inert and not keep_inert else joined

    def _run_on_load(self, declaration: Declaration, text: str) -> str:
        """Return what runs of a unit when its file is loaded: its decorators and computed values."""
        head = self._document.text[slice(*declaration.signature)]
        if declaration.kind in ("variable", "constant", "class"):
            body = text.replace(head, "", 1) if declaration.kind == "class" else text
            if _CALL.search(body):
                return body
        return decorator_text(self._document, declaration) if declaration.decorators else ""

    def _causes(self, text: str, declaration: Declaration | None) -> set[str]:
        facet = self._facet
        # A test, or a function that a decorator wraps, is given what its parameters name.
        in_tests = facet.is_test_code(self._document.path, declaration)
        injected = declaration is not None and (bool(declaration.decorators) or in_tests)
        if declaration is not None:
            if declaration.kind in CALLABLE_KINDS and not injected:
                # A type that is only named in an annotation is not in use for that.
                head = self._document.text[slice(*declaration.signature)]
                text = text.replace(head, facet.without_annotations(head), 1)
            name = re.escape(declaration.name)
            text = re.sub(rf"(?<![\w$]){name}(?![\w$])", "", text, count=1)
        found: set[str] = set()
        for mark, word in {*_WORD.findall(text), *(_WITH_DOLLARS.findall(text) if "$" in text else ())}:
            if mark or not facet.members_need_receiver:
                found.add(MEMBER + word)
            if injected and not mark:
                found.add(INJECTED + word)
            if self._sees_all or (mark and self._has_modules):
                found.add(TOP_LEVEL + word)
            if word in self._own_names and mark != ".":
                found.add(OWN + word)
            found.update(TOP_LEVEL + name for name in self._imported.get(word, ()))
            if in_tests and word in facet.spawning:
                found.add(SPAWNED)
        for _, word in set(_WORD.findall(" ".join(_STRING.findall(text)))):
            found.update((QUOTED + word, MEMBER + word, TOP_LEVEL + word, INJECTED + word))
        lookup = Uses.of(self._document.kind).computed_lookup
        for each in lookup.finditer(text) if lookup else ():
            holder = each.groupdict().get("holder") or ""
            found.update(SEARCHED + word for word in self._searched(holder, declaration))
        for each in facet.loader.finditer(text) if facet.loader else ():
            found.add(LOADING + self._folder_in(each[1] or ""))
        return found

    def _folder_in(self, start: str) -> str:
        """Return the name of the folder from which a module is loaded, given how its name starts, or ""."""
        folders = re.findall(r"[\w-]+(?=[./])", start)
        is_relative = start.startswith((".", "/")) and ".." not in start
        return folders[-1] if folders else name_of(folder_of(self._document.path)) if is_relative else ""

    def _searched(self, holder: str, around: Declaration | None) -> set[str]:
        """Return the names of the modules and classes that a lookup may search. "" is any other object."""
        kind = around.parent if around and _owner(around) else None
        own = {kind.name, *(base.name for base in kind.bases)} if kind else set()
        last = holder.rpartition(".")[2]
        if not holder or "__name__" in holder:
            return {self._module, *own}
        if last in self._symbols.self_names or "self" in re.findall(r"\((\w+)\)", last):
            return own
        modules = (each.module for each in self._imports if last in dict(each.names).values())
        return {last, *self._imported.get(last, ("",)), *map(last_part, modules)}

    def _aliases(self) -> Iterator[Unit]:
        """Yield a unit for each name that is imported under another, by which other files may take it.

        One more stands for all that the file imports, which a lookup in its module may find.
        """
        if self._imports:
            whole = (each.module for each in self._imports if not each.names or "*" in dict(each.names))
            causes = [TOP_LEVEL + name for names in self._imported.values() for name in names]
            causes += (SEARCHED + last_part(module) for module in whole)
            yield Unit("*", 0, 0, 1, SEARCHED + self._module, " ".join(causes))
        for local, names in self._imported.items():
            if others := names - {local}:
                yield Unit(local, 0, 0, 1, TOP_LEVEL + local, " ".join(TOP_LEVEL + name for name in others))

    def _triggers(self, declaration: Declaration, *, is_test: bool) -> set[str]:
        name, owner = declaration.name, _owner(declaration)
        found = {OWN + name, (MEMBER if owner else TOP_LEVEL) + name, *self._offered_as(declaration)}
        # Code may put the name together, as in `"visit_" + kind`.
        found.update(QUOTED + name[: cut.end()] for cut in re.finditer(r"(?<=[^_])_", name))
        trigger = "name" if is_test else self._facet.trigger(self._document, declaration)
        if trigger != "name":
            found.add(TYPE + owner if trigger == "owner" and owner else LOADED)
        return found

    def _offered_as(self, declaration: Declaration) -> set[str]:
        """Return the events by which a framework is asked for a declaration: a fixture's name, or a route."""
        if names := self._facet.fixture_names(self._document, declaration):
            return {INJECTED + name for name in names}
        if declaration in self._tests or self._facet.trigger(self._document, declaration) == "name":
            return set()
        strings = _STRING.findall(decorator_text(self._document, declaration))
        return {QUOTED + word for _, word in _WORD.findall(" ".join(strings))}


def last_part(module: str) -> str:
    """Return the name by which an import's module is known, without its folders or its extension."""
    return module.rpartition("/")[2].partition(".")[0] if "/" in module else module.rpartition(".")[2]


def _flattened(outline: Iterable[Declaration]) -> Iterator[Declaration]:
    for declaration in outline:
        yield declaration
        yield from _flattened(declaration.children)


def _is_unit(declaration: Declaration) -> bool:
    """Return whether a declaration runs by itself. A field is a part of its type, and a key of its object."""
    parent = declaration.parent
    if declaration.local or declaration.kind in ("namespace", "module"):
        return False
    if parent is None or parent.kind in _GROUPS:
        return True
    return parent.kind in TYPE_KINDS and declaration.kind in CALLABLE_KINDS | TYPE_KINDS and _is_unit(parent)


def _owner(declaration: Declaration) -> str:
    parent = declaration.parent
    if declaration.kind == "impl":
        return declaration.name
    in_type = parent is not None and parent.kind not in ("namespace", "module")
    scope: Sequence[str] = declaration.scope if in_type or declaration.owner_offset is not None else ()
    return scope[-1] if scope else ""


def _listed(test: Test | None) -> tuple[str, str] | None:
    return (test.id, test.base_suffix) if test else None

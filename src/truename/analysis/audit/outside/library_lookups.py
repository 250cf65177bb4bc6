"""The libraries whose own code spells the name of a member, or builds it, to find it on our objects."""

from __future__ import annotations

import re
from pathlib import Path

from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import BY_NAME, CALLED, HiddenCaller, Usage
from truename.analysis.libraries import LOOKED_UP, ON_ANOTHER, QUOTED, Libraries, pattern_for
from truename.analysis.symbols.places import Place
from truename.languages.semantics.uses import Uses
from truename.syntax import FIELD_KINDS, spelling
from truename.syntax.dialect import words

# Patterns for a library's code, in which NAME stands for the name.
_ON_ITSELF = r"\b(?:self|cls|this)\.NAME\b(?!\s*=[^=])"
_ON_ANYTHING = r"[\w)\]]\.NAME\b(?!\s*=[^=])"
_QUOTED_PIECE = r"""["'`](?:\w+\.)?NAME["'`(]"""
# Too many methods are named so for a library's habit to say anything about one that the project calls.
_ACCESSORS = words("get get_ _get set set_ _set is is_ has has_ add add_ to to_ as as_ on _id _url")


def of_member(found: Findings, exposed: Exposure, usage: Usage) -> HiddenCaller | None:
    """Return why the library of a base, or any library that is handed an instance, may use a member."""
    main, uses = found.main, exposed.uses
    assert main.declaration
    # What a decorator triggers is not idle, though no code calls it.
    name, unused = main.name, not (found.uses_that_count(usage) or uses.is_triggered(main.declaration))
    if not (main.symbols.duck_typed and exposed.is_reflected) or main.symbols.is_class_private(
        main.declaration
    ):
        return None
    public = uses.is_public(main.document, main.declaration)
    libraries = Libraries(found.call, main.path)
    if exposed.bases.foreign:
        first = exposed.bases.foreign[0]
        extends = (
            f"Its class {'is mixed with' if exposed.bases.is_only_mixed else 'extends'} {first.qualified}"
        )
        modules = libraries.implementing(base.path for base in exposed.bases.foreign)
        if how := _spelled_for_subclasses(libraries, modules, main, unused):
            return HiddenCaller(f"{extends}, and {how}.", CALLED)
        if unused and public and (not modules or main.is_declarative or uses.libraries_call_any_method):
            return HiddenCaller(f"{extends} of a dependency, which may find members by name.", BY_NAME)
    is_called = any(hit.site.role == "call" for hit in usage.possible)
    if unused and main.kind == "method" and exposed.bases.computed and not is_called:
        return HiddenCaller(
            f"A base of its class comes from {exposed.bases.computed[0]}, and may use it.", CALLED
        )
    if not (unused and public):
        return None
    for base in exposed.bases.unknown if not is_called else ():
        if how := _used_by_an_unknown_base(libraries, exposed.bases.built.get(base, []), main):
            return HiddenCaller(f"Its class extends {base}, {how}.", CALLED)
    if exposed.owner_marks and main.is_declarative:
        return HiddenCaller(f"Its class is marked @{exposed.owner_marks[0]}, which may read it.", BY_NAME)
    if uses.is_library_method(main.document, main.declaration):
        return HiddenCaller(f"The language's library calls {name} on objects that it is given.", CALLED)
    # Nothing ties the class to any library, so a test's use is enough to explain the method.
    if (
        usage.unused
        and found.mode == "full"
        and main.kind not in FIELD_KINDS
        and len(spelling.parts(name)) > 1
    ):
        pattern = pattern_for(name, LOOKED_UP, ON_ANOTHER)
        if library := libraries.spelling(name, pattern, libraries.serving()):
            return HiddenCaller(f"Nothing in the project uses it, and {library} looks up {name}.", CALLED)
    return None


def _used_by_an_unknown_base(libraries: Libraries, holders: list[Place], main: Place) -> str:
    """Return how a base that is no declared class may use an idle member, as a clause, or "".

    If a library builds the base, its code is somewhere in that library or in those that it requires.
    """
    packages = libraries.around(libraries.implementing(one.path for one in holders))
    if not packages or main.kind in FIELD_KINDS or (main.declaration and main.declaration.decorators):
        return "which is not known and may use it"
    packages = libraries.with_requirements(packages)
    if library := libraries.spelling(main.name, pattern_for(main.name, _ON_ANYTHING, QUOTED), packages):
        return f"and {library} spells {main.name}"
    how = _built_from_a_piece(libraries, packages, main, unused=True)
    return how and f"and {how}"


def _spelled_for_subclasses(libraries: Libraries, modules: list[Path], main: Place, unused: bool) -> str:
    """Return how the code of a member's foreign bases spells its name, as a clause, or ""."""
    name = main.name
    # A common word in a base's code is seldom about a field that the project itself reads.
    common = not unused and main.kind in FIELD_KINDS and len(spelling.parts(name)) == 1
    near = pattern_for(name, _ON_ITSELF, rf"attr\((?:self|cls),\s*{QUOTED}", *(() if common else (QUOTED,)))
    packages = libraries.around(modules)
    # A private name on `self`, in a class that is no base of ours, is that class's own.
    accessed = ON_ANOTHER if name.startswith("_") else _ON_ANYTHING
    wide = pattern_for(name, LOOKED_UP, *((accessed, QUOTED) if unused else ()))
    if library := libraries.spelling(name, near, modules):
        return f"{library} spells {name}"
    if (unused or len(spelling.parts(name)) > 1) and (library := libraries.spelling(name, wide, packages)):
        return f"{library} spells {name}"
    if main.kind not in FIELD_KINDS:
        if how := _built_from_a_piece(libraries, modules, main, unused):
            return how
        dispatch, word = Uses.of(main.document.kind).self_dispatch
        if unused and dispatch and (library := libraries.spelling(word, dispatch, modules)):
            return f"{library} calls its methods by computed names"
    return ""


def _built_from_a_piece(libraries: Libraries, modules: list[Path], main: Place, unused: bool) -> str:
    """Return how the library of a method's bases may build its name, as a clause, or "".

    For a method that the project calls, a base's own module must do so, or our file must quote the piece.
    """
    of_bases = {template for _, template in libraries.templates(modules)}
    for library, template in libraries.templates(libraries.around(modules)):
        piece = template.hole(main.name)
        if not piece or (not unused and template.prefix + template.suffix in _ACCESSORS):
            continue
        if unused or template in of_bases or re.search(pattern_for(piece, _QUOTED_PIECE), main.document.text):
            return f'{library} builds names such as "{template.prefix}...{template.suffix}"'
    return ""

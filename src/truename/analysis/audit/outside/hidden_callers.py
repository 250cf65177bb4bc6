"""Callers that no text of the project shows: the language itself, a framework, a dependency's own code."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from pathlib import Path

from truename import frameworks, syntax
from truename.analysis import imports
from truename.analysis.audit import exposure
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import (
    encoders,
    handed_functions,
    handed_types,
    literal_keys,
    open_methods,
    reading_bases,
    subclass_registries,
)
from truename.analysis.audit.sources import names_as_data
from truename.analysis.audit.usage import Action, HiddenCaller, Usage
from truename.analysis.libraries import LOOKED_UP, ON_ANOTHER, QUOTED, Libraries, pattern_for
from truename.analysis.symbols import module_uses, name_lookup, places
from truename.analysis.symbols.places import Place
from truename.frameworks.base import Declared
from truename.languages.semantics.editing import Editing
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import FIELD_KINDS, Declaration, spelling
from truename.syntax.dialect import words

_BY_NAME: tuple[Action, ...] = ("rename", "move", "delete")
_CALLED: tuple[Action, ...] = (*_BY_NAME, "signature")
# Patterns for a library's code, in which NAME stands for the name.
_ON_ITSELF = r"\b(?:self|cls|this)\.NAME\b(?!\s*=[^=])"
_ON_ANYTHING = r"[\w)\]]\.NAME\b(?!\s*=[^=])"
_QUOTED_PIECE = r"""["'`](?:\w+\.)?NAME["'`(]"""
# Too many methods are named so for a library's habit to say anything about one that the project calls.
_ACCESSORS = words("get get_ _get set set_ _set is is_ has has_ add add_ to to_ as as_ on _id _url")
_SETTINGS_TRIED = 5
_MODULE = r"\b\w*(?:[mM]od|[mM]odule|[sS]ettings|[cC]onf|[cC]onfig|\w[eE]xports|[uU]serland)"
_ON_A_MODULE = rf"{_MODULE}\.NAME\b(?!\s*=[^=])|attr\(\s*(?:self\.)?{_MODULE},\s*{QUOTED}"


async def of_symbol(found: Findings, usage: Usage) -> list[HiddenCaller]:
    """Return the reasons why something outside the project may use the symbol, the strongest first."""
    call, main = found.call, found.main
    if not call.snapshot.is_project(main.path):
        return []
    if main.declaration is None:
        if not main.is_key:
            return await asyncio.to_thread(_of_parameter, found)
        option = await literal_keys.of_key(found, usage)
        return [option] if option else []
    exposed = await exposure.of(found)
    callers = [*_by_declaration(found, exposed.uses, main.declaration, usage)]
    symbol, known = Declared(main.document, main.declaration), frameworks.for_document(main.document)
    reasons = (framework.hidden_caller(call.snapshot, symbol) for framework in known)
    reason = await asyncio.to_thread(next, (one for one in reasons if one is not None), None)
    if reason is not None:
        return [HiddenCaller(reason, _BY_NAME), *callers] if reason else callers
    if any("rename" in caller.stops for caller in callers) or main.kind == "constructor":
        return callers
    if main.kind == "enum_member" and usage.unused:
        callers += await asyncio.to_thread(_of_listed, found)
    if usage.unused:
        callers += await asyncio.to_thread(_of_its_effect, found, main.declaration)
    if main.declaration.parent or main.is_member:
        further = (
            await encoders.of_field(found, exposed, thorough=found.mode == "full" or usage.unused)
            or await reading_bases.of_field(found, exposed)
            or reading_bases.filler_of(found, exposed)
            or _of_unimplemented(found, exposed, usage)
            or await open_methods.of_method(found, exposed, usage)
            or (await asyncio.to_thread(_of_injected, found) if main.kind == "field" else None)
            or await asyncio.to_thread(_of_member, found, exposed, usage)
            or await handed_functions.of_name(found, usage)
            or await handed_types.of_member(found, exposed, usage)
            or (await literal_keys.of_key(found, usage) if usage.unused and not exposed.owners else None)
            or open_methods.caution(found, exposed, usage)
        )
    else:
        further = await handed_functions.of_name(found, usage) or await _of_top_level(
            found, exposed.uses, usage
        )
    if main.kind == "class" and not further:
        further = await reading_bases.of_class(found, exposed)
    if main.kind == "struct" and not further:
        further = await handed_types.of_type(found)
    return [*callers, further] if further else callers


def _by_declaration(
    found: Findings, uses: Uses, declared: Declaration, usage: Usage
) -> Iterator[HiddenCaller]:
    """Yield the reasons that the declaration and its overrides show by themselves."""
    place, name = found.main, declared.name
    if declared.kind == "constructor":
        yield HiddenCaller(
            "A constructor also runs when its class is called through a variable.", ("delete",)
        )
    elif declared.implicit:
        yield HiddenCaller(f"The language or its library calls {name} without naming it.", _CALLED)
    if foreign := [base for base in usage.bases if not found.call.snapshot.is_project(base.path)]:
        message = (
            f"It overrides or implements {foreign[0].qualified} of a dependency, which calls it by that name."
        )
        yield HiddenCaller(message, _CALLED)
    marks = uses.marks(declared)
    if exporting := [mark for mark in marks if mark.rpartition(".")[2] in uses.exporting_decorators]:
        yield HiddenCaller(
            f"It is marked {exporting[0]}, so code in another language may call it by name.", _CALLED
        )
    elif marks:
        yield HiddenCaller(
            f"It is marked @{marks[0]}, so a framework may call it without naming it.", ("delete",)
        )
    if readers := uses.name_readers(place.document, declared):
        yield HiddenCaller(f"{name} {readers}.", _BY_NAME)
    if prefix := uses.test_prefix(place.path, declared):
        yield HiddenCaller("A test runner may find it by its name.", ("rename", "delete"), prefix)
    if uses.open_methods and declared.kind == "method" and uses.is_library_method(place.document, declared):
        yield HiddenCaller(f"Libraries call {name} on any value that has it.", _CALLED)


def _of_listed(found: Findings) -> list[HiddenCaller]:
    """Return why the program may get at a member of an enum that no code names. Blocks."""
    main = found.main
    listing = next(
        names_as_data.enum_uses(found.call, main, Formats.of(main.document.kind).enum_listing), None
    )
    if listing is None:
        return []
    return [HiddenCaller(f"Its enum is gone through, or searched by value, at {listing.where}.", ("delete",))]


def _of_its_effect(found: Findings, declared: Declaration) -> list[HiddenCaller]:
    """Return why a declaration that nothing uses does something by being there. Blocks."""
    document = found.main.document
    if declared.kind == "class" and (base := subclass_registries.above(found.call, document, [declared])):
        return [HiddenCaller(f"{base} keeps track of its subclasses.", ("delete",))]
    if declared.kind in FIELD_KINDS and (word := Editing.of(document.kind).lasting_call(document, declared)):
        return [HiddenCaller(f"Its value comes from {word}(), whose effect would go with it.", ("delete",))]
    return []


def _of_parameter(found: Findings) -> list[HiddenCaller]:
    """Return why a framework reads a parameter's name, as far as declarations show. Blocks."""
    main = found.main
    function = places.enclosing_callable(main.document, main.offset)
    if function is None or main.offset >= function.signature[1]:
        return []
    why = Uses.of(main.document.kind).parameter_readers(main.document, function, main.offset)
    if why:
        return [HiddenCaller(f"{main.name} {why}, so a framework may pass it by name.", ("rename",))]
    injected = (function.decorators or function.kind == "constructor") and _of_injected(found)
    return [injected] if injected else []


def _of_injected(found: Findings) -> HiddenCaller | None:
    """Return why a parameter or a field may choose, by its name, what is injected into it. Blocks."""
    call, name, uses = found.call, found.main.name, Uses.of(found.main.document.kind)
    for place in (
        name_lookup.declared(call, call.snapshot.containing(name), name) if uses.injects_by_name else ()
    ):
        if place.declaration and uses.is_injected_by_name(place.document, place.declaration):
            return HiddenCaller(
                f"Its name may choose {place.qualified} among the factories of its type.", ("rename",)
            )
    return None


def _of_unimplemented(found: Findings, exposed: Exposure, usage: Usage) -> HiddenCaller | None:
    """Return why a library may work out what a method of an interface does from the method's name."""
    declared = found.main.declaration
    assert declared
    is_open = exposed.uses.implements_at_run_time and declared.abstract and declared.kind == "method"
    bases = [*(base.name for base in exposed.foreign_bases), *exposed.unknown_bases]
    if not (is_open and bases) or usage.overrides or exposed.uses.marks(declared):
        return None
    message = f"Nothing in the project implements it, so the library of {bases[0]} may do so from its name."
    return HiddenCaller(message, ("rename",))


def _of_member(found: Findings, exposed: Exposure, usage: Usage) -> HiddenCaller | None:
    """Return why the library of a base, or any library that is handed an instance, may use a member."""
    main, uses = found.main, exposed.uses
    assert main.declaration
    # What a decorator triggers is not idle, though no code calls it.
    name, unused = main.name, usage.unused and not uses.is_triggered(main.declaration)
    if not (main.symbols.duck_typed and exposed.is_reflected) or main.symbols.is_class_private(
        main.declaration
    ):
        return None
    public = uses.is_public(main.document, main.declaration)
    libraries = Libraries(found.call, main.path)
    if exposed.foreign_bases:
        extends = f"Its class extends {exposed.foreign_bases[0].qualified}"
        modules = libraries.implementing(base.path for base in exposed.foreign_bases)
        if how := _spelled_for_subclasses(libraries, modules, main, unused):
            return HiddenCaller(f"{extends}, and {how}.", _CALLED)
        if unused and public and (not modules or main.is_declarative or uses.libraries_call_any_method):
            return HiddenCaller(f"{extends} of a dependency, which may find members by name.", _BY_NAME)
    if not (unused and public):
        return None
    is_called = any(hit.site.role == "call" for hit in usage.possible)
    if exposed.unknown_bases and not is_called:
        message = f"Its class extends {exposed.unknown_bases[0]}, which is not known and may use it."
        return HiddenCaller(message, _CALLED)
    if exposed.owner_marks and main.is_declarative:
        return HiddenCaller(f"Its class is marked @{exposed.owner_marks[0]}, which may read it.", _BY_NAME)
    if uses.is_library_method(main.document, main.declaration):
        return HiddenCaller(f"The language's library calls {name} on objects that it is given.", _CALLED)
    if found.mode == "full" and main.kind not in FIELD_KINDS and len(spelling.parts(name)) > 1:
        pattern = pattern_for(name, LOOKED_UP, ON_ANOTHER)
        if library := libraries.spelling(name, pattern, libraries.serving()):
            return HiddenCaller(f"Nothing in the project uses it, and {library} looks up {name}.", _CALLED)
    return None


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


async def _of_top_level(found: Findings, uses: Uses, usage: Usage) -> HiddenCaller | None:
    """Return why whatever loads a module that the project does not import may use one of its names."""
    call, main = found.call, found.main
    assert main.declaration
    if not (
        uses.modules_are_values
        and main.document.kind.dialect
        and uses.is_public(main.document, main.declaration)
    ):
        return None
    elsewhere = any(hit.document.path != main.path for hit in usage.hits)
    if elsewhere and found.mode != "full":
        return None
    if not imports.traces(main.document.kind):
        message = f"Nothing in the project uses it, so whatever loads {main.path} may look that name up."
        is_idle = usage.unused and not (usage.possible or uses.is_script(main.document))
        return HiddenCaller(message, _CALLED, conjectured=True) if is_idle else None
    module = await module_uses.of(call, main.path)
    if not (module.named or module.is_imported_by_tests_alone(call)):
        return None
    is_test = Testing.of(main.document.kind).is_test_code(main.path)
    is_run = uses.is_script(main.document) and not module.named
    exports = await asyncio.to_thread(uses.public_names, main.document, main.declaration)
    inside = (hit for hit in usage.hits if not (hit.declaration or uses.only_exports(hit.document, hit.site)))
    used = any(
        not main.declaration.start <= hit.site.offset < main.declaration.end or elsewhere for hit in inside
    )
    # A string that spells the whole path to it shows how it is loaded, and follows an edit.
    used = used or any(hit.exact and hit.site.receiver and hit.site.form != "code" for hit in usage.possible)
    where = (
        f"Nothing imports {main.path}" if not module.importers else f"{main.path} may be loaded by its name"
    )
    # Its own name means nothing to a loader if it is exported only under others, such as `default`.
    is_aliased = main.name not in exports
    if found.mode == "full" and not (is_aliased or (is_run and used)):
        library = await asyncio.to_thread(_library_that_loads, found, used or bool(module.importers))
        if library:
            return HiddenCaller(f"{where}, and {library} looks up {main.name}.", _CALLED)
    may_be_a_setting = used and main.kind in FIELD_KINDS and not (module.importers or is_run or is_test)
    if found.mode == "full" and may_be_a_setting and await asyncio.to_thread(_is_for_an_unseen_tool, found):
        return HiddenCaller(
            f"{where}, which may hold the settings of a tool that is not installed.", _BY_NAME
        )
    is_imported = module.importers and not (module.named and module.is_imported_by_tests_alone(call))
    if used or is_imported or is_run or is_test or uses.marks(main.declaration):
        return None
    taken = f"take it as {min(exports)}" if is_aliased else "look that name up"
    message = f"{where} and it does not use {main.name} itself, so whatever loads it may {taken}."
    has_manifest = any(map(call.catalog.is_manifest, call.snapshot.files))
    stops = ("move", "delete", "signature") if is_aliased else _CALLED
    return HiddenCaller(message, stops, conjectured=not (has_manifest or module.named))


def _is_for_an_unseen_tool(found: Findings) -> bool:
    """Return whether a module sets several values that it never reads, and no library takes them. Blocks."""
    document, libraries = found.main.document, Libraries(found.call, found.main.path)
    values = (
        one for one in syntax.outline(document) if one.kind in FIELD_KINDS and not one.name.startswith("_")
    )
    unread = [one.name for one in values if len(places.sites(document, one.name)) == 1]
    used = [one for one in libraries.serving(standard=False) if found.call.snapshot.mentioning(one.stem)]
    return len(unread) > 1 and not any(
        libraries.spelling(name, pattern_for(name, _ON_A_MODULE, QUOTED), used)
        for name in unread[:_SETTINGS_TRIED]
    )


def _library_that_loads(found: Findings, has_other_uses: bool) -> str:
    """Return the name of a library that takes the symbol's name from a module, or ""."""
    name = found.main.name
    libraries = Libraries(found.call, found.main.path)
    # A name of several words that a library quotes is no coincidence, unless the project itself uses it.
    quoted = (QUOTED,) if len(spelling.parts(name)) > 1 and not has_other_uses else ()
    installed = libraries.serving(standard=not has_other_uses)
    if has_other_uses:
        # An environment may be shared, so only a library that the project names is likely to load it.
        installed = [one for one in installed if found.call.snapshot.mentioning(one.stem)]
    return libraries.spelling(name, pattern_for(name, _ON_A_MODULE, *quoted), installed)

"""Callers that no text of the project shows: the language itself, a framework, a dependency's own code."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from dataclasses import replace

from truename import frameworks
from truename.analysis.audit import exposure
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import (
    chosen_members,
    dependents,
    descriptors,
    encoders,
    handed_functions,
    handed_types,
    initializers,
    library_lookups,
    listed_tables,
    literal_keys,
    loaded_names,
    open_methods,
    reading_bases,
    scope_readers,
    subclass_registries,
    takers,
    unnamed_types,
)
from truename.analysis.audit.outside.flow import followed_names
from truename.analysis.audit.sources import names_as_data
from truename.analysis.audit.usage import BY_NAME, CALLED, HiddenCaller, Usage
from truename.analysis.symbols import name_lookup, places
from truename.frameworks.base import Declared
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.uses import Uses
from truename.syntax import FIELD_KINDS, Declaration


async def of_symbol(found: Findings, usage: Usage) -> list[HiddenCaller]:
    """Return the reasons why something outside the project may use the symbol, the strongest first."""
    call, main = found.call, found.main
    if not call.snapshot.is_project(main.path):
        return []
    thorough = found.mode == "full" or usage.unused
    if caller := await unnamed_types.of_member(found, thorough=thorough):
        return [caller]
    if main.declaration is None:
        if tested := open_methods.of_written_out(main):
            return [tested]
        if not main.is_key:
            return await asyncio.to_thread(_of_parameter, found)
        option = await literal_keys.of_key(found, usage) or await listed_tables.of_entry(found)
        return [option] if option else []
    exposed = await exposure.of(found)
    callers = [*_by_declaration(found, exposed.uses, main.declaration, usage)]
    symbol, known = Declared(main.document, main.declaration), frameworks.for_document(main.document)
    reasons = (framework.hidden_caller(call.snapshot, symbol) for framework in known)
    reason = await asyncio.to_thread(next, (one for one in reasons if one is not None), None)
    if reason is not None:
        return [HiddenCaller(reason, BY_NAME), *callers] if reason else callers
    if any("rename" in caller.stops for caller in callers) or main.kind == "constructor":
        return callers
    if found.is_enum_member and usage.unused:
        callers += await asyncio.to_thread(_of_listed, found)
    if usage.unused:
        callers += await asyncio.to_thread(_of_its_effect, found, main.declaration)
    if main.declaration.parent or main.is_member:
        is_a_loose_hook = not exposed.owners and await asyncio.to_thread(literal_keys.is_idle, usage)
        further = (
            await encoders.of_field(found, exposed, thorough=thorough)
            or await reading_bases.of_field(found, exposed)
            or (await chosen_members.of_member(found, exposed) if thorough else None)
            or await descriptors.of_field(found)
            or (reading_bases.lister_of(found, exposed) if not found.uses_that_count(usage) else None)
            or await asyncio.to_thread(_of_unimplemented, found, exposed, usage)
            or await open_methods.of_method(found, exposed, usage)
            or await open_methods.of_interface(found, exposed, usage)
            or (await asyncio.to_thread(_of_injected, found) if main.kind == "field" else None)
            or await asyncio.to_thread(library_lookups.of_member, found, exposed, usage)
            or await handed_functions.of_name(found, usage)
            or await handed_types.of_member(found, exposed, usage)
            or (await literal_keys.of_key(found, usage) if is_a_loose_hook else None)
            or await listed_tables.of_entry(found)
            or open_methods.caution(found, exposed, usage)
        )
    else:
        further = (
            await handed_functions.of_name(found, usage)
            or await loaded_names.of_top_level(found, exposed.uses, usage)
            or await scope_readers.of_top_level(found, usage)
            or await listed_tables.of_top_level(found)
        )
    if main.kind == "class" and not further:
        further = await reading_bases.of_class(found, exposed)
    if main.kind in ("class", "struct") and not further and found.mode == "full":
        further = await encoders.of_class(found)
    if main.kind == "class" and not further and found.mode == "full":
        further = await followed_names.of_class(found)
    if found.is_enum_member and not further and found.mode == "full":
        further = await followed_names.of_enum_member(found)
    if main.kind in ("function", "method") and not further:
        further = await asyncio.to_thread(followed_names.of_function, main)
    if main.kind == "struct" and not further:
        further = await handed_types.of_type(found)
    if not further and thorough:
        further = await asyncio.to_thread(dependents.of_symbol, found, usage)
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
        yield HiddenCaller(f"The language or its library calls {name} without naming it.", CALLED)
    if foreign := [base for base in usage.bases if not found.call.snapshot.is_project(base.path)]:
        message = (
            f"It overrides or implements {foreign[0].qualified} of a dependency, which calls it by that name."
        )
        yield HiddenCaller(message, CALLED)
    marks = uses.marks(declared)
    if exporting := [mark for mark in marks if mark.rpartition(".")[2] in uses.exporting_decorators]:
        yield HiddenCaller(
            f"It is marked {exporting[0]}, so code in another language may call it by name.", CALLED
        )
    elif hook := next((mark for mark in marks if mark.rpartition(".")[2] in uses.hook_decorators), ""):
        yield HiddenCaller(f"It is marked @{hook}, so a host and its plug-ins find it by its name.", CALLED)
    elif marks:
        yield HiddenCaller(
            f"It is marked @{marks[0]}, so a framework may call it without naming it.", ("delete",)
        )
    # The base of an enum may make the values of all that extend it.
    bases = (base.declaration for base in found.ancestors if found.call.snapshot.is_project(base.path))
    inherited = [replace(declared, parent=base, kind="enum_member") for base in bases if found.is_enum_member]
    if readers := next(
        filter(None, (uses.name_readers(place.document, d) for d in (declared, *inherited))), ""
    ):
        yield HiddenCaller(f"{name} {readers}.", BY_NAME)
    if prefix := uses.test_prefix(place.path, declared):
        yield HiddenCaller("A test runner may find it by its name.", ("rename", "delete"), prefix)
    if uses.open_methods and declared.kind == "method" and uses.is_library_method(place.document, declared):
        yield HiddenCaller(f"Libraries call {name} on any value that has it.", CALLED)


def _of_listed(found: Findings) -> list[HiddenCaller]:
    """Return why the program may get at a member of an enum that no code names. Blocks."""
    main = found.main
    listing = next(names_as_data.enum_uses(found, Formats.of(main.document.kind).enum_listing), None)
    if listing is None:
        return []
    return [HiddenCaller(f"Its enum is gone through, or searched by value, at {listing.where}.", ("delete",))]


def _of_its_effect(found: Findings, declared: Declaration) -> list[HiddenCaller]:
    """Return why a declaration that nothing uses does something by being there. Blocks."""
    document = found.main.document
    if declared.kind == "class" and (base := subclass_registries.above(found.call, document, [declared])):
        return [HiddenCaller(f"{base} keeps track of its subclasses.", ("delete",))]
    if declared.kind in FIELD_KINDS and (word := initializers.lasting_call(document, declared)):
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
    """Return why a library may work out what a method of an interface does from its name. Blocks."""
    declared = found.main.declaration
    assert declared
    is_open = exposed.uses.implements_at_run_time and declared.abstract and declared.kind == "method"
    bases = [*(base.name for base in exposed.bases.foreign), *exposed.bases.unknown]
    if not is_open or usage.overrides or exposed.uses.marks(declared):
        return None
    pattern, owner = Formats.of(found.main.document.kind).type_as_value, declared.scope[-1]
    naming = takers.naming(found, exposed.owners[0]) if pattern and exposed.owners else ()
    as_value = re.compile(pattern.replace("OWNER", re.escape(owner)))
    proxies = (
        f"a proxy at {one.where}" for one in naming if as_value.match(one.document.text, one.site.offset)
    )
    maker = f"the library of {bases[0]}" if bases else next(proxies, "")
    message = f"Nothing in the project implements it, so {maker} may do so from its name."
    return HiddenCaller(message, ("rename",)) if maker else None

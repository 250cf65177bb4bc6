"""Where a parameter's name matters outside its function: in the calls that name their arguments."""

from __future__ import annotations

import asyncio
import re

from truename import frameworks
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import handed_functions, wrappers
from truename.analysis.audit.outside.flow import followed_data
from truename.analysis.audit.sources import mock_arguments, spread_settings
from truename.analysis.audit.sources.indirect_keywords import IndirectKeywords
from truename.analysis.audit.usage import HiddenCaller, Hit, Usage, Use
from truename.analysis.libraries import Libraries, pattern_for
from truename.analysis.symbols import name_lookup, places
from truename.analysis.symbols.places import Place
from truename.frameworks.base import Declared
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.parameters import Parameter
from truename.languages.semantics.scopes import Scopes
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import FIELD_KINDS, Site

# A call of a variable that holds a function, with a keyword; and any call that sends a keyword on.
_CALLED_BACK = r"\b\w*(?:callback|handler|hook|func|fn|view|receiver)(?:\(\))?\((?:[^()]*,)?\s*NAME="
_ANY_CALL = r"(?:\)|(?<!def )(?<![\w.])_?[a-z]\w*)\((?:[^()]*,)?\s*NAME="
_SENT = rf"{_CALLED_BACK}|\.(?:a?send|emit|dispatch|fire)\w*\((?:[^()]|\([^()]*\))*\bNAME="
# Decorators that, in any library, call their function with one value by position.
_TAKING_ONE_VALUE = re.compile(r"(?:(?:error|exception)_?handler|_loader|\.filter|validator|\.display)\Z")


async def find(found: Findings) -> list[Use | Hit]:
    """Look at every use of the parameter's function, as a server sees only the calls that it can type."""
    function = None if found.main.declaration else await asyncio.to_thread(_function_of, found.main)
    if function is None:
        return []
    usage = await found.audit_of(function)
    found.unchecked += usage.unchecked
    found.hidden_callers += await _hidden_callers(found, function, usage)
    sites, spreads = await asyncio.to_thread(_in_calls, found, function, usage)
    sites += await asyncio.to_thread(
        mock_arguments.find, found.call, found.main, function, usage, is_passed_by_name=spreads or bool(sites)
    )
    sites += await asyncio.to_thread(spread_settings.find, found.call, found.main, function, spreads=spreads)
    found.hidden_callers += await _of_outside_data(found, usage) if spreads else []
    every = [*usage.hits, *usage.possible]
    # A path in a test only tells a mock what to replace.
    every = [
        hit for hit in every if not (hit.exact and Testing.of(hit.document.kind).is_test_code(hit.key[0]))
    ]
    handed_on = [
        hit for hit in every if hit.site.role == "string" or (hit.site.role == "use" and not hit.reason)
    ]
    is_called = any(map(_is_called_by_the_program, every))
    # A string that is only the name of a function which the program calls is seldom meant for a library.
    is_given = any(
        hit.site.role == "use" or hit.exact or hit.site.receiver or not is_called for hit in handed_on
    )
    if (is_given or usage.blockers("signature")) and found.mode == "full":
        is_loaded = any(hit.exact for hit in every) and not is_called
        found.hidden_callers += await asyncio.to_thread(_passing_libraries, found, function, is_loaded)
    if not is_called and found.mode == "full":
        paths = await _paths_to(found, function, usage)
        found.hidden_callers += await asyncio.to_thread(handed_functions.of_loaded, found, function, paths)
    if usage.unused and usage.blockers("signature"):
        sites += await asyncio.to_thread(_in_its_class, found.main, function)
    if spreads or handed_on or usage.hidden_callers:
        handing = None if spreads else {hit.document.path for hit in handed_on}
        sites += await IndirectKeywords(found, function, handing).find()
    is_ever_named = spreads or found.hidden_callers or any(hit.site.role == "keyword" for hit in sites)
    if is_ever_named or any(hit.reason not in ("", "protocol") for hit in sites):
        return [*sites]
    # The parameter of a mere namesake is tied to ours only by a call that names it.
    namesakes = (hit for hit in usage.possible if hit.site.role == "declaration")
    theirs = {twin.key for one in namesakes for twin in _in_override(found.main, one)}
    return [hit for hit in sites if hit.key not in theirs]


async def _paths_to(found: Findings, function: Place, usage: Usage) -> list[Hit]:
    """Return where the program's own texts give the path of a function, or of a constructor's class."""
    owner = function.declaration and function.declaration.parent
    if owner and function.kind == "constructor":
        usage = await found.audit_of(Place.of(function.document, owner))
    paths = (hit for hit in usage.possible if hit.exact and hit.document.kind.role != "prose")
    return [hit for hit in paths if not Testing.of(hit.document.kind).is_test_code(hit.document.path)]


def _function_of(parameter: Place) -> Place | None:
    """Return the function of a parameter that callers can name."""
    document = parameter.document
    function = places.enclosing_callable(document, parameter.offset)
    if function is None or not function.signature[0] <= parameter.offset < function.signature[1]:
        return None
    site = Site(parameter.name, parameter.offset, "binding")
    named = Uses.of(document.kind).is_named_by_callers(document, function, site)
    return Place.of(document, function) if named else None


async def _hidden_callers(found: Findings, function: Place, usage: Usage) -> list[HiddenCaller]:
    declared, uses = function.declaration, Uses.of(function.document.kind)
    assert declared
    foreign = [base for base in usage.bases if not found.call.snapshot.is_project(base.path)]
    marks = uses.marks(declared)
    symbol, known = Declared(function.document, declared), frameworks.for_document(function.document)
    is_by_position = any(framework.passes_by_position(symbol) for framework in known)
    is_first = [one.name for one in _declared_parameters(function)[:1]] == [found.main.name]
    is_by_position |= is_first and all(_TAKING_ONE_VALUE.search(mark) for mark in marks)
    # Each decorator like `pass_context` puts one value before the arguments that come by name.
    leading = _declared_parameters(function)[
        : sum(mark.rpartition(".")[2].startswith("pass_") for mark in marks)
    ]
    is_injected = await asyncio.to_thread(_is_injected_by_its_type, found, function)
    if is_injected or any(one.name == found.main.name for one in leading):
        return []
    # A function that the project never calls is a framework's, which may name all but its first argument.
    may_be_wrapped = is_first or any(hit.site.role == "call" for hit in usage.hits)
    if marks and not (
        is_by_position or (may_be_wrapped and await wrappers.only_wrap(found, function, found.main.name))
    ):
        cause = f"is marked @{marks[0]}"
    elif uses.test_prefix(function.path, declared):
        cause = "is a test"
    elif base := next((base for base in foreign if _takes_by_name(base, found.main.name)), None):
        cause = f"overrides {base.qualified} of a dependency"
    else:
        # A first parameter that takes any object is a callback's, and gets its argument by position.
        is_callback = is_first and function.kind != "constructor"
        is_plain = is_callback and not _takes_text(uses, _declared_parameters(function)[0])
        reader = None if is_plain or marks else await handed_functions.of_parameter(found, function, usage)
        return [reader] if reader else []
    message = f"{function.name} {cause}, so a framework may pass {found.main.name} by name."
    return [HiddenCaller(message, ("rename", "delete"))]


def _is_injected_by_its_type(found: Findings, function: Place) -> bool:
    """Return whether a parameter's default or type, or the alias for that, says what to inject. Blocks."""
    call, marker = found.call, Uses.of(function.document.kind).injection
    parameter = next((one for one in _declared_parameters(function) if one.name == found.main.name), None)
    if not (marker and parameter):
        return False
    alias = parameter.type if parameter.type.isidentifier() else ""
    declared = name_lookup.declared_for(call, function.document, alias) if alias else []
    aliased = [
        one.document.text[one.offset : one.declaration.end]
        for one in declared
        if one.kind in FIELD_KINDS and one.declaration
    ]
    return bool(marker.search(f"{parameter.type} {parameter.default}")) or bool(
        aliased and all(map(marker.search, aliased))
    )


def _takes_text(uses: Uses, parameter: Parameter) -> bool:
    """Return whether a parameter is written so that a request or a command line could fill it."""
    return bool(parameter.default or (uses.plain_type and uses.plain_type.match(parameter.type)))


def _in_its_class(parameter: Place, method: Place) -> list[Hit]:
    """Return where a class's body spells a parameter of a method that only a library calls, as an option."""
    document, owner = method.document, method.declaration and method.declaration.parent
    sites = places.sites(document, parameter.name) if owner else ()
    inside = (site for site in sites if owner and owner.start <= site.offset < owner.end)
    options = (site for site in inside if site.role == "keyword" or site.form in ("name", "stored"))
    return [
        Hit(document, site, reason="indirect" if site.role == "keyword" else "string")
        for site in options
        if places.enclosing_callable(document, site.offset) is None
    ]


def _declared_parameters(function: Place) -> list[Parameter]:
    """Return a function's parameters, without its receiver."""
    assert function.declaration
    listed = Signatures.of(function.document.kind).parameters(function.document, function.declaration)
    return [one for one in listed.parameters if one.kind != "receiver"] if listed else []


def _is_called_by_the_program(hit: Hit) -> bool:
    return hit.site.role == "call" and not Testing.of(hit.document.kind).is_test_code(hit.document.path)


def _passing_libraries(found: Findings, function: Place, is_loaded: bool) -> list[HiddenCaller]:
    """Return why a library that is handed a function may pass one of its arguments by name.

    `is_loaded`: only its path in a string leads to it, so nothing shows which library calls it, or how.
    """
    name, libraries = found.main.name, Libraries(found.call, function.path)
    parameters = _declared_parameters(function)
    # A function that accepts any further keyword is written for a caller that passes keywords.
    takes_keywords = any(one.kind == "keywords" for one in parameters)
    pattern = pattern_for(name, _ANY_CALL if is_loaded else _SENT if takes_keywords else _CALLED_BACK)
    if not takes_keywords and parameters and parameters[0].name == name:
        return []
    library = libraries.spelling(name, pattern, libraries.serving(standard=False))
    message = f"{function.name} is handed to other code, and {library} passes {name} by name."
    return [HiddenCaller(message, ("rename", "delete"))] if library else []


async def _of_outside_data(found: Findings, usage: Usage) -> list[HiddenCaller]:
    """Return why data from outside the program may hold a parameter's name as a key."""
    calls = [Use(hit.document, hit.site) for hit in usage.hits if hit.site.role == "call"]
    direct = (use for use in calls if Formats.of(use.document.kind).spreads_outside_data(*use))
    filled = await asyncio.to_thread(next, direct, None)
    if filled is None and found.mode == "full":
        own = [use for use in calls if not Testing.of(use.document.kind).is_test_code(use.document.path)]
        filled = await followed_data.spread_into(found, own)
    message = f"Outside data is spread into the call at {{}}, and would keep the key {found.main.name}."
    return [HiddenCaller(message.format(filled.where), ("rename",))] if filled else []


def _in_calls(found: Findings, function: Place, usage: Usage) -> tuple[list[Hit], bool]:
    """Return the sites in a function's calls and overrides, and whether a call spreads a mapping."""
    hits: list[Hit] = []
    parameter, spreads = found.main, False
    for use in (*usage.hits, *usage.possible):
        document = use.document
        if use.site.role == "declaration":
            hits += _in_override(parameter, use)
        elif use.site.role == "call":
            named = Uses.of(document.kind).named_arguments(document, use.site, parameter.name)
            spreads |= named.spreads
            sure = not use.reason and use.alone and use.link in ("own", "constructor", "base", "override")
            reason = "" if sure else use.reason or "untyped"
            hits += (Hit(document, site, reason=reason, textual=sure) for site in named.sites)
            if named.spreads:
                hits += spread_settings.spread_names(found.call, parameter, function, Use(document, use.site))
    return hits, spreads


def _in_override(parameter: Place, declared: Hit) -> list[Hit]:
    """Return the sites of the same parameter in an override, a base or an overload, which callers name alike.

    They are only possible if the relation is, or if a decorator may pass the parameter by name.
    """
    document, name = declared.document, parameter.name
    function = Place.at(document, declared.site.offset)
    twins = [site for site in _parameters(function, name) if (document.path, site.offset) != parameter.key]
    if not (twins and function.declaration):
        return []
    is_sure = not (declared.reason or Uses.of(document.kind).marks(function.declaration))
    offsets = Scopes.of(document.kind).offsets_of_local(document, name, twins[0].offset)
    sites = (site for site in places.sites(document, name) if site.offset in offsets)
    if is_sure:
        return [Hit(document, site, "related", function.qualified, textual=True) for site in sites]
    return [Hit(document, site, reason="protocol") for site in sites]


def _takes_by_name(function: Place, word: str) -> bool:
    declared, uses = function.declaration, Uses.of(function.document.kind)
    sites = _parameters(function, word)
    return any(declared and uses.is_named_by_callers(function.document, declared, site) for site in sites)


def _parameters(function: Place, word: str) -> list[Site]:
    """Return a function's parameter of this name, if it has one."""
    start, end = function.declaration.signature if function.declaration else (0, 0)
    return [
        s for s in places.sites(function.document, word) if s.role == "binding" and start <= s.offset < end
    ]

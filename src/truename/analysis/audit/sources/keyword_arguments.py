"""Where a parameter's name matters outside its function: in the calls that name their arguments."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace

from truename import frameworks
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import handed_functions, wrappers
from truename.analysis.audit.sources import mock_arguments, spread_settings
from truename.analysis.audit.usage import HiddenCaller, Hit, Usage, Use
from truename.analysis.libraries import Libraries, pattern_for
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Place
from truename.frameworks.base import Declared
from truename.languages.semantics.parameters import Parameter
from truename.languages.semantics.scopes import Scopes
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Site
from truename.text.document import Document

# A call of a variable that holds a function, with a keyword; and any call that sends a keyword on.
_CALLED_BACK = r"\b\w*(?:callback|handler|hook|func|fn|view|receiver)\((?:[^()]*,)?\s*NAME="
_SENT = rf"{_CALLED_BACK}|\.(?:a?send|emit|dispatch|fire)\w*\((?:[^()]|\([^()]*\))*\bNAME="
_NAMES_A_KEY = re.compile(r"dest=|add_argument|option\(|argument\(|zip\(|dict\(|fields|keys|args")
_SPREAD = re.compile(r"[(,]\s*\*\*(?!kw)[\w{]")


async def find(found: Findings) -> list[Use | Hit]:
    """Look at every use of the parameter's function, as a server sees only the calls that it can type."""
    function = None if found.main.declaration else await asyncio.to_thread(_function_of, found.main)
    if function is None:
        return []
    usage = await found.audit_of(function)
    found.unchecked += usage.unchecked
    found.hidden_callers += await _hidden_callers(found, function, usage)
    sites, spreads = await asyncio.to_thread(_in_calls, found.main, usage)
    sites += await asyncio.to_thread(
        mock_arguments.find, found.call, found.main, function, is_passed_by_name=spreads or bool(sites)
    )
    sites += await asyncio.to_thread(spread_settings.find, found.call, found.main, function, spreads=spreads)
    every = [*usage.hits, *usage.possible]
    # A path in a test only tells a mock what to replace.
    every = [
        hit for hit in every if not (hit.exact and Testing.of(hit.document.kind).is_test_code(hit.key[0]))
    ]
    handed_on = [
        hit for hit in every if hit.site.role == "string" or (hit.site.role == "use" and not hit.reason)
    ]
    if (handed_on or usage.blockers("signature")) and found.mode == "full":
        found.hidden_callers += await asyncio.to_thread(_passing_libraries, found, function)
    if usage.unused and usage.blockers("signature"):
        sites += await asyncio.to_thread(_in_its_class, found.main, function)
    if spreads or handed_on or usage.hidden_callers:
        return [
            *sites,
            *await _anywhere(found, None if spreads else {hit.document.path for hit in handed_on}),
        ]
    return [*sites]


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
    # A function that the project never calls is a framework's, which may name all but its first argument.
    may_be_wrapped = is_first or any(hit.site.role == "call" for hit in usage.hits)
    if marks and not (
        is_by_position or (may_be_wrapped and await wrappers.only_wrap(found, function, found.main.name))
    ):
        cause = f"is marked @{marks[0]}"
    elif uses.test_prefix(function.path, declared):
        cause = "is a test"
    elif base := next((base for base in foreign if _parameters(base, found.main.name)), None):
        cause = f"overrides {base.qualified} of a dependency"
    else:
        # A first parameter that takes any object is a callback's, and gets its argument by position.
        is_plain = is_first and not _takes_text(uses, _declared_parameters(function)[0])
        reader = None if is_plain or marks else await handed_functions.of_parameter(found, function, usage)
        return [reader] if reader else []
    message = f"{function.name} {cause}, so a framework may pass {found.main.name} by name."
    return [HiddenCaller(message, ("rename", "delete"))]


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


def _passing_libraries(found: Findings, function: Place) -> list[HiddenCaller]:
    """Return why a library that is handed a function may pass one of its arguments by name."""
    name, libraries = found.main.name, Libraries(found.call, function.path)
    parameters = _declared_parameters(function)
    # A function that accepts any further keyword is written for a caller that passes keywords.
    takes_keywords = any(one.kind == "keywords" for one in parameters)
    pattern = pattern_for(name, _SENT if takes_keywords else _CALLED_BACK)
    if not takes_keywords and parameters and parameters[0].name == name:
        return []
    library = libraries.spelling(name, pattern, libraries.serving(standard=False))
    message = f"{function.name} is handed to other code, and {library} passes {name} by name."
    return [HiddenCaller(message, ("rename", "delete"))] if library else []


def _in_calls(parameter: Place, usage: Usage) -> tuple[list[Hit], bool]:
    """Return the sites in a function's calls and overrides, and whether a call spreads a mapping."""
    hits: list[Hit] = []
    spreads = False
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


async def _anywhere(found: Findings, handing: set[str] | None) -> list[Hit]:
    """Return the keys of this name that may reach a function by a call that does not name it.

    `handing` are the files that hand the function on. None: a call is known to spread a mapping.
    """
    call, main = found.call, found.main

    def may_be_passed(document: Document, site: Site) -> bool:
        near = handing is None or document.path in handing
        if site.role == "string":
            is_key = site.form != "name" or bool(_NAMES_A_KEY.search(places.excerpt(document, site.offset)))
            return is_key and not site.receiver and (near or bool(_SPREAD.search(document.text)))
        return site.role == "keyword" or (
            site.form == "field" and not site.receiver and (near or not handing)
        )

    def keys() -> list[Use]:
        documents = map(call.document, text_sites.files_of_family(call, main, main.name))
        return [
            Use(d, site) for d in documents for site in places.sites(d, main.name) if may_be_passed(d, site)
        ]

    async def judge(use: Use) -> Hit | None:
        if use.site.role != "keyword":
            return Hit(use.document, replace(use.site, role="string"), reason="string")
        if found.can_ask:
            with found.surviving():
                targets = await resolve.definitions(call, use.document, use.site.offset)
                if targets == [main]:
                    return Hit(*use, textual=True)
                others = [t for t in targets if t.name == main.name and t.key != use.key]
                if (others and main not in targets) or await asyncio.to_thread(_is_taken_by_name, found, use):
                    return None
                is_another = handing is not None and await _is_in_call_of_a_function(found, use)
                return None if is_another else Hit(*use, reason="indirect")
        return Hit(*use, reason="unchecked" if found.no_server else "error")

    return [hit for hit in await resolve.each(await asyncio.to_thread(keys), judge) if hit]


def _is_taken_by_name(found: Findings, use: Use) -> bool:
    """Return whether a keyword goes to a method of the project's that declares it, on whichever object.

    That holds if all that bears the callee's name is such a method, and nothing is ever given that name.
    """
    call, main, document = found.call, found.main, use.document
    offset, span = Uses.of(document.kind).call_around(document, use.site)
    callee, function = None if offset is None else places.site_at(document, offset), _function_of(main)
    if not (callee and callee.receiver and function) or function.name in (
        callee.word,
        *re.findall(r"\w+", document.text[slice(*span)]),
    ):
        return False
    named = text_sites.code_sites(call, text_sites.files_of_family(call, main, callee.word), callee.word)
    declared = [Place.at(d, site.offset) for d, site in named if site.role == "declaration"]
    if not declared or any(site.write or site.role == "keyword" for _, site in named):
        return False
    return all(place.kind == "method" and _parameters(place, main.name) for place in declared)


async def _is_in_call_of_a_function(found: Findings, use: Use) -> bool:
    """Return whether a keyword goes to a named function or class that is not given ours to call."""
    document = use.document
    callee, span = await asyncio.to_thread(Uses.of(document.kind).call_around, document, use.site)
    function = _function_of(found.main)
    if callee is None or function is None or _SPREAD.search(document.text):
        return False
    names = (function.name, *(function.declaration.scope[-1:] if function.declaration else ()))
    targets = await resolve.definitions(found.call, document, callee)
    declared = [p for p in targets if p.kind in ("class", "function", "method", "constructor")]
    foreign = bool(declared) and not any(found.call.snapshot.is_project(place.path) for place in declared)
    return foreign and not any(name in document.text[span[0] : span[1]] for name in names)


def _parameters(function: Place, word: str) -> list[Site]:
    """Return a function's parameter of this name, if it has one."""
    start, end = function.declaration.signature if function.declaration else (0, 0)
    return [
        s for s in places.sites(function.document, word) if s.role == "binding" and start <= s.offset < end
    ]

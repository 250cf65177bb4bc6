"""Whether a declaration's new head suits the uses of its old one, as far as syntax can tell."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile, zip_longest

from truename import syntax
from truename.analysis.symbols.places import Place
from truename.languages.semantics.checks import Checks, after_parameters
from truename.languages.semantics.parameters import Argument, Parameter
from truename.languages.semantics.signatures import Signatures
from truename.syntax import CALLABLE_KINDS, FIELD_KINDS, Site
from truename.text.document import Document

_TOKEN = re.compile(r"\w+|\S")
_AWAITED = re.compile(r"\bawait [\w$.?!]*\Z")
_ASSIGNMENT = re.compile(r"=(?!>)")


def head(place: Place) -> tuple[str, ...]:
    """Return the tokens of all that a declaration tells its users. A type's members speak for it."""
    document, declaration = place.document, place.declaration
    if declaration is None or place.kind not in CALLABLE_KINDS | FIELD_KINDS:
        return ()
    text = syntax.code_text(document, *declaration.signature)
    if place.kind in FIELD_KINDS:
        text = _ASSIGNMENT.split(text, 1)[0]
    return _tokens(Checks.of(document.kind).declared_type(document, declaration) or text)


def keeps_uses(old: Place, new: Place) -> bool:
    """Return whether every use that suited the old declaration suits the new one."""
    checks = Checks.of(new.document.kind)
    if old.kind in FIELD_KINDS and new.kind in FIELD_KINDS:
        # A field may be declared in its type's body or by an assignment, so only the types are compared.
        same_value = _only_retyped(old, new) and bool(_body(new))
        return same_value or not _field_type(new) or _keeps_type(checks, _field_type(old), _field_type(new))
    before, after = _parameters(old), _parameters(new)
    if before is None or after is None or not _keeps_all_but_parameters(old, new):
        return False
    names = {parameter.name for parameter in before}
    positioned = [parameter for parameter in after if parameter.has_position]
    kept = []
    for index, parameter in enumerate(before):
        if parameter.has_position:
            twin = next(iter(positioned[index : index + 1]), None)
        elif parameter.is_variadic:
            twin = next((other for other in after if other.kind == parameter.kind), None)
        else:
            twin = next((other for other in after if other.name == parameter.name), None)
        if twin is None or not _takes_over(parameter, twin, names, checks):
            return False
        kept.append(twin)
    added = [parameter for parameter in after if parameter not in kept]
    takes_from_rest = any(one.kind == "rest" for one in before) and any(one.has_position for one in added)
    return all(parameter.optional for parameter in added) and not takes_from_rest


def types_of(method: Place) -> tuple[tuple[str, ...], ...]:
    """Return the tokens of a method's parameter types, and of what follows them but for a mere promise."""
    types = (f"{one.type}{'...' * one.is_variadic}" for one in _parameters(method) or ())
    promise = Checks.of(method.document.kind).promise
    return (*map(_tokens, types), _tokens(promise.sub("", _result(method)) if promise else _result(method)))


def differ_in_receiver(old: Place, new: Place) -> bool:
    """Return whether two methods with the same head take other parameters, as only one has a receiver."""
    before, after = _parameters(old), _parameters(new)
    return before is not None and after is not None and head(old) == head(new) and len(before) != len(after)


def wrapping(function: Place) -> set[str]:
    """Return the modifiers and decorators by which a call gives something else than the body returns."""
    marks = (
        (mark.rpartition(".")[2] for mark in function.declaration.decorators) if function.declaration else ()
    )
    # The head of a function literal has its modifiers after the name.
    words = {*marks, *takewhile("(".__ne__, head(function))}
    return words.intersection(Checks.of(function.document.kind).wrapping_words)


def mistakes_result(old: Place, new: Place, document: Document, site: Site) -> bool:
    """Return whether a call may take a function's result for what it was before its wrapping changed.

    A checker lets a promise be dropped, printed or tested, and accepts any use of an unknown type.
    """
    gained, lost = wrapping(new) - wrapping(old), wrapping(old) - wrapping(new)
    checks, start = Checks.of(document.kind), document.line_span(document.line_of(site.offset))[0]
    if (gained, lost) == (set(), {"async"}):
        return not checks.awaits_any_value
    if (gained, lost) == ({"async"}, set()):
        return not (checks.awaits_any_value and _AWAITED.search(document.text, start, site.offset))
    return bool(gained or lost)


def kept_positions(before: Sequence[Parameter], after: Sequence[Parameter]) -> int | None:
    """Return how many positions lead to the same parameters as before, or None if none has moved."""
    olds, news = ([one.name for one in side if one.has_position] for side in (before, after))
    kept = {one.name for one in after}
    pairs = enumerate(zip_longest(olds, news[: len(olds)]))
    return next((index for index, (a, b) in pairs if a != b and (a in kept or b in olds)), None)


def only_adds_parameters(old: Place, new: Place) -> bool:
    """Return whether two heads of a function differ in nothing but further parameters."""
    before, after = _parameters(old), _parameters(new)
    if before is None or after is None or not (old.declaration and new.declaration):
        return False
    same_result = _tokens(_result(old)) == _tokens(_result(new)) and _before_name(old) == _before_name(new)
    same_decorators = old.declaration.decorators == new.declaration.decorators
    return same_result and same_decorators and {one.text for one in before} <= {one.text for one in after}


def only_renames_parameters(old: Place, new: Place) -> bool:
    """Return whether two heads of a function differ in nothing but the names of parameters."""
    before, after = _parameters(old), _parameters(new)
    if before is None or after is None or not _keeps_all_but_parameters(old, new):
        return False
    shapes = ([(one.kind, one.type, one.optional) for one in side] for side in (before, after))
    return next(shapes) == next(shapes) and kept_positions(before, after) is None


def is_call_settled(
    old: Place, new: Place, document: Document, site: Site, *, edited: bool, sure: bool
) -> bool:
    """Return whether the arguments of a call show that the change from `old` to `new` has not broken it.

    `edited`: the change has touched the call. `sure`: it is known to call this function.
    """
    signatures = Signatures.of(document.kind)
    before, after, given = _parameters(old), _parameters(new), signatures.arguments(document, site)
    if before is None or after is None or given is None or not _keeps_all_but_parameters(old, new):
        return False
    # A call through the type may pass the receiver, and a decorator may pass arguments of its own.
    through_type = new.is_member and site.receiver.rpartition(".")[2][:1].isupper()
    if through_type or given.skipped or any(argument.spread for argument in given.arguments):
        return False
    was, now = _bind(before, given.arguments), _bind(after, given.arguments)
    if was is not None and now is not None:
        return all(
            a.name == b.name and _accepts(Checks.of(new.document.kind), a.type, b.type)
            for a, b in zip(was, now, strict=True)
        )
    if was is not None or (old.declaration and old.declaration.decorators):
        return False
    # It did not fit the old head. So it has been made to fit the new one, or calls something else.
    return now is not None if edited else not (sure or signatures.ignores_extra_arguments)


def shifts_arguments(old: Place, new: Place, document: Document, site: Site) -> bool:
    """Return whether a call still fits, though an argument now fills another parameter than before."""
    given = Signatures.of(document.kind).arguments(document, site)
    before, after = _parameters(old), _parameters(new)
    if before is None or after is None or given is None or any(one.spread for one in given.arguments):
        return False
    was, now = _bind(before, given.arguments), _bind(after, given.arguments)
    old_names, new_names = {one.name for one in before}, {one.name for one in after}
    # A parameter that has only got another name has not moved.
    pairs = zip(was, now, strict=True) if was is not None and now is not None else ()
    return any(a.name != b.name and (a.name in new_names or b.name in old_names) for a, b in pairs)


def _bind(parameters: Sequence[Parameter], arguments: Sequence[Argument]) -> list[Parameter] | None:
    """Return the parameter that each argument fills, or None if they do not fit."""
    positioned = iter([one for one in parameters if one.has_position])
    by_kind = {one.kind: one for one in parameters}
    by_keyword = {one.name: one for one in parameters if one.kind in ("either", "keyword")}
    bound: list[Parameter] = []
    for argument in arguments:
        if argument.keyword:
            parameter = by_keyword.get(argument.keyword, by_kind.get("keywords"))
        else:
            parameter = next(positioned, by_kind.get("rest"))
        if parameter is None or (parameter in bound and not parameter.is_variadic):
            return None
        bound.append(parameter)
    return bound if all(one.optional or one in bound for one in parameters) else None


def _takes_over(old: Parameter, new: Parameter, old_names: set[str], checks: Checks) -> bool:
    """Return whether a parameter accepts whatever calls passed to an old one."""
    if old.kind in ("either", "keyword"):
        reachable = new.name == old.name and new.kind in (old.kind, "either")
    else:
        reachable = new.name == old.name or new.name not in old_names
    return reachable and _accepts(checks, old.type, new.type) and (new.optional or not old.optional)


def _accepts(checks: Checks, old: str, new: str) -> bool:
    """Return whether a parameter of the new type takes every argument that one of the old type took."""
    is_top = new.rpartition(".")[2] in checks.top_types or (checks.erases_types and not new)
    return is_top or _keeps_type(checks, old, new)


def _keeps_type(checks: Checks, old: str, new: str) -> bool:
    """Return whether a type is the same, a wider union, or only now written out."""
    spelled = map(checks.canonical_type, (old, new))
    members, wider = ({_tokens(member) for member in text.split("|")} for text in spelled)
    return not _tokens(old) or members <= wider


def _keeps_all_but_parameters(old: Place, new: Place) -> bool:
    same_result = _result_type(old) in ((), _result_type(new)) or _only_retyped(old, new)
    same_call = wrapping(old) == wrapping(new) and _is_class_level(old) <= _is_class_level(new)
    return old.kind == new.kind and same_call and same_result and _keeps_modifiers(old, new)


def _is_class_level(method: Place) -> bool:
    marks = Checks.of(method.document.kind).class_level_marks
    return method.declaration is not None and any(one in marks for one in method.declaration.decorators)


def _only_retyped(old: Place, new: Place) -> bool:
    """Return whether a declaration yields the same values as before, whatever its written type."""
    return Checks.of(new.document.kind).erases_types and _body(old) == _body(new)


def _body(place: Place) -> tuple[str, ...]:
    """Return the tokens of a function's body, or of a variable's value."""
    document, declaration = place.document, place.declaration
    if declaration is None:
        return ()
    if place.kind in FIELD_KINDS:
        parts = _ASSIGNMENT.split(syntax.code_text(document, declaration.offset, declaration.end), 1)
        return _tokens(parts[1]) if len(parts) > 1 else ()
    return _tokens(syntax.code_text(document, declaration.signature[1], declaration.end))


def _keeps_modifiers(old: Place, new: Place) -> bool:
    before, after = set(_before_name(old)), set(_before_name(new))
    return before <= after and after - before <= {*Checks.of(new.document.kind).harmless_modifiers, "(", ")"}


def _parameters(place: Place) -> list[Parameter] | None:
    document, declaration = place.document, place.declaration
    if declaration is None or Checks.of(document.kind).declared_type(document, declaration):
        return None
    found = Signatures.of(document.kind).parameters(document, declaration)
    return [one for one in found.parameters if one.kind != "receiver"] if found else None


def _result(place: Place) -> str:
    return (place.declaration and after_parameters(place.document, place.declaration)) or ""


def _result_type(place: Place) -> tuple[str, ...]:
    written = re.sub(r"\A\s*(?:->|:)|:\s*\Z", "", _result(place))
    return _tokens(Checks.of(place.document.kind).canonical_type(written))


def _before_name(place: Place) -> tuple[str, ...]:
    start = place.declaration.signature[0] if place.declaration else place.offset
    return _tokens(syntax.code_text(place.document, start, place.offset))


def _field_type(place: Place) -> str:
    """Return the type that is written for a field, on whichever side of its name."""
    before = _before_name(place)
    after = head(place)[len(before) + 1 :]
    erased = Checks.of(place.document.kind).erases_types
    return " ".join(after[1:] if erased and after[:1] == (":",) else after if erased else (*before, *after))


def _tokens(text: str) -> tuple[str, ...]:
    """Return the tokens of some code, without those in which formatters differ."""
    return tuple(_TOKEN.findall(re.sub(r",(?=\s*[)\]}>])|;", "", text).replace("'", '"')))

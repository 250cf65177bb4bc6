"""What becomes of a list of parameters: as the caller asked for it, and in each related declaration."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from truename import syntax
from truename.errors import InputError
from truename.languages.semantics.parameters import Parameter
from truename.languages.semantics.signatures import Signatures
from truename.refactor.proposal import LONGEST_TEXT
from truename.text.file_kind import FileKind
from truename.text.wording import listed

_RANKS = {"rest": 1, "keyword": 2, "keywords": 3}


@dataclass(frozen=True, slots=True)
class Request:
    """The arguments of `change_signature`, as they were given."""

    add: Sequence[str] = ()
    remove: Sequence[str] = ()
    order: Sequence[str] = ()
    values: Sequence[str] = ()
    within: str = ""

    @property
    def names(self) -> list[str]:
        """The names in `order`, of which one entry may hold several with commas between."""
        return [name for entry in self.order for name in _split(entry)]


class Slot(NamedTuple):
    """A parameter of the new list, and its index in the old one unless it is new."""

    parameter: Parameter
    old: int | None


@dataclass(frozen=True, slots=True)
class Change:
    """One list of parameters before and after. A receiver is in neither."""

    old: tuple[Parameter, ...]
    new: tuple[Slot, ...]
    # What a call passes that gives no such argument, by the parameter's index in `new`.
    values: Mapping[int, str] = field(default_factory=dict)

    @property
    def removed(self) -> list[Parameter]:
        kept = {slot.old for slot in self.new}
        return [one for index, one in enumerate(self.old) if index not in kept]

    @property
    def added(self) -> list[Parameter]:
        return [slot.parameter for slot in self.new if slot.old is None]

    @property
    def only_appends(self) -> bool:
        """Whether each old parameter is still there, and those with a position still have the same."""
        before = [index for index, one in enumerate(self.old) if one.has_position or one.kind == "rest"]
        after = [
            slot.old for slot in self.new if slot.parameter.has_position or slot.parameter.kind == "rest"
        ]
        return not self.removed and after[: len(before)] == before

    @property
    def keeps_calls_valid(self) -> bool:
        """Whether every call that was right is still right, and means the same."""
        return self.only_appends and all(one.optional for one in self.added)


def requested(kind: FileKind, function: str, old: Sequence[Parameter], request: Request) -> Change:
    """Return the change that a request makes to these parameters. Raises `InputError` for a wrong one."""
    facet = Signatures.of(kind)
    if any(len(text) > LONGEST_TEXT for text in (*request.add, *request.values)):
        raise InputError("limit", f"A parameter or a value is longer than {LONGEST_TEXT:,} characters.")
    slots = [Slot(one, index) for index, one in enumerate(old)]
    for name in dict.fromkeys(name for entry in request.remove for name in _split(entry)):
        del slots[_index_of(name, slots, function)]
    for added in (one for text in request.add for one in _parsed(kind, text)):
        if any(added.name == slot.parameter.name for slot in slots):
            raise _bad(f"{function} has a parameter {added.name} already; choose another name.")
        index, added = facet.placed([slot.parameter for slot in slots], added)
        slots.insert(index, Slot(added, None))
    if request.names:
        slots = _ordered(slots, request.names, function)
    if problem := facet.problem([slot.parameter for slot in slots]):
        raise _bad(f"The parameters of {function} cannot be so: {problem}.")
    values = dict(_value(kind, entry, slots, function) for entry in request.values)
    if len(values) < len(request.values):
        raise _bad("A parameter was given two values; give each once.")
    for index, (parameter, origin) in enumerate(slots):
        if parameter.optional:
            continue
        if origin is None and index not in values:
            way_out = f"give values={parameter.name}=EXPR for the calls to pass"
            raise _bad(f"{parameter.name} has no default; {way_out}.")
        if request.within and index in values:
            raise _bad(f"{parameter.name} has no default, so every call must pass it; leave out within.")
    if request.within and not values:
        raise _bad("within only says which calls get values, and none were given; give values too.")
    return Change(tuple(old), tuple(slots), values)


def followed(
    facet: Signatures, main: Change, own: Sequence[Parameter], *, has_body: bool, reads_further: bool
) -> Change | str:
    """Return the change for an override, an overload or a prototype, or else why it cannot follow.

    `reads_further`: its body uses a variadic parameter, so nothing may be taken out of that.
    """
    twins = _twins(main.old, own)
    further = [one.kind for index, one in enumerate(own) if one.is_variadic and index not in twins.values()]
    slots: list[Slot] = []
    sources: list[int] = []
    # The main declaration's parameters so far that this one lacks, each with its index in `main.new`.
    lacking: list[tuple[int, Parameter]] = []
    for number, (parameter, origin) in enumerate(main.new):
        if origin is not None and origin not in twins:
            lacking += [(number, parameter)] if parameter.has_position else []
            continue
        if origin is None:
            explicit = any(slot.old in twins and slot.parameter.has_position for slot in main.new[number:])
            catches = ("keywords" if facet.keyword_joint else "rest") in further
            if not explicit and (catches or (lacking and has_body and facet.ignores_extra_arguments)):
                continue
            if facet.keyword_joint and parameter.kind == "either" and not explicit and (lacking or further):
                parameter = replace(parameter, kind="keyword")
        else:
            parameter = own[twins[origin]]
        if lacking and parameter.has_position:
            if further and reads_further:
                return f"{parameter.name} would come after what it takes as further arguments"
            slots += [Slot(replace(one, index=None), None) for _, one in lacking]
            sources += [source for source, _ in lacking]
            lacking = []
        slots.append(Slot(parameter, None if origin is None else twins[origin]))
        sources.append(number)
    values = {id(slot): main.values[n] for slot, n in zip(slots, sources, strict=True) if n in main.values}
    slots += [Slot(one, index) for index, one in enumerate(own) if index not in twins.values()]
    slots.sort(key=lambda slot: _RANKS.get(slot.parameter.kind, 0))
    if problem := facet.problem([slot.parameter for slot in slots]):
        return problem
    placed = {index: values[id(slot)] for index, slot in enumerate(slots) if id(slot) in values}
    return Change(tuple(own), tuple(slots), placed)


def _twins(main: Sequence[Parameter], own: Sequence[Parameter]) -> dict[int, int]:
    """Return the index in `own` of each parameter of `main` that it has, by position or else by name."""
    ours, theirs = ([i for i, one in enumerate(some) if one.has_position] for some in (main, own))
    by_position = list(zip(ours, theirs, strict=False))
    pairs = [(i, j) for i in range(len(main)) for j in range(len(own))]
    by_name = [(i, j) for i, j in pairs if not main[i].is_variadic and main[i].name == own[j].name != ""]
    by_kind = [(i, j) for i, j in pairs if main[i].is_variadic and main[i].kind == own[j].kind]
    twins: dict[int, int] = {}
    first = by_position if len(ours) == len(theirs) else []
    for i, j in (*first, *by_name, *by_position, *by_kind):
        if i not in twins and j not in twins.values():
            twins[i] = j
    return twins


def _parsed(kind: FileKind, text: str) -> tuple[Parameter, ...]:
    found = Signatures.of(kind).parse_parameters(kind, text.strip())
    if not found or any(one.kind == "receiver" for one in found):
        raise _bad(f"{text[:80]!r} does not parse as a parameter; write it as the declaration would have it.")
    for one in found:
        if not one.name and not one.is_variadic:
            raise _bad(f"The parameter {text[:80]!r} needs both a name and a type.")
        if syntax.is_keyword(kind, one.name):
            raise _bad(f"{one.name} is a keyword; choose another name.")
    return found


def _value(kind: FileKind, entry: str, slots: Sequence[Slot], function: str) -> tuple[int, str]:
    name, equals, text = (part.strip() for part in entry.partition("="))
    if not equals:
        raise _bad(f"The value {entry[:80]!r} names no parameter; give it as NAME=EXPR.")
    index = _index_of(name, slots, function)
    if slots[index].parameter.is_variadic:
        raise _bad(f"{name} takes any number of arguments, so it gets no value; leave it out.")
    if Signatures.of(kind).parse_argument(kind, text) is None:
        raise _bad(f"The value of {name}, {text[:80]!r}, does not parse as one expression.")
    return index, text


def _ordered(slots: list[Slot], names: Sequence[str], function: str) -> list[Slot]:
    """Return the slots in the order of these names. A variadic one that is not named keeps its place."""
    names = [name for name in names if name.strip("*/")]
    if (
        names
        and not any(_is_named(slot.parameter, names[0]) for slot in slots)
        and names[0] in ("self", "cls")
    ):
        names = names[1:]
    indexes = [_index_of(name, slots, function) for name in names]
    if len(set(indexes)) < len(indexes):
        raise _bad("order names a parameter twice; give each once.")
    left = [index for index in range(len(slots)) if index not in indexes]
    if missing := [slots[index].parameter.name for index in left if not slots[index].parameter.is_variadic]:
        raise _bad(f"order lacks {listed(missing, 8)}; give all parameters, in their new order.")
    ordered = [slots[index] for index in indexes]
    for position in reversed(range(len(ordered) - 1)):
        # A new parameter is given as the one after it is: only by position, say, or not only by keyword.
        (parameter, origin), following = ordered[position], ordered[position + 1].parameter
        if origin is None and not parameter.is_variadic and following.has_position:
            ordered[position] = Slot(replace(parameter, kind=following.kind), None)
    for index in left:
        rank = _RANKS[slots[index].parameter.kind]
        later = (at for at, slot in enumerate(ordered) if _RANKS.get(slot.parameter.kind, 0) > rank)
        ordered.insert(next(later, len(ordered)), slots[index])
    return ordered


def _index_of(name: str, slots: Sequence[Slot], function: str) -> int:
    found = [index for index, slot in enumerate(slots) if _is_named(slot.parameter, name)]
    if len(found) == 1:
        return found[0]
    if not found and name.isdecimal() and 1 <= int(name) <= len(slots):
        return int(name) - 1
    known = listed((slot.parameter.name or slot.parameter.text for slot in slots), 12) or "none"
    if found:
        raise _bad(f"Several parameters of {function} are called {name}; give its position, counted from 1.")
    raise _bad(f"{function} has no parameter {name[:80]!r}; it has {known}.")


def _is_named(parameter: Parameter, name: str) -> bool:
    """Return whether a user's word means this parameter: its name, its pattern, or its pattern's variable."""
    bare = name.lstrip("*.") if parameter.is_variadic else name
    return "".join(bare.split()) in ("".join(parameter.name.split()), *parameter.variables)


def _split(entry: str) -> list[str]:
    """Return the names between the commas of an entry. A comma inside a pattern's brackets parts nothing."""
    names, depth = [""], 0
    for character in entry:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth:
            names.append("")
        else:
            names[-1] += character
    return [name.strip() for name in names if name.strip()]


def _bad(message: str) -> InputError:
    return InputError("bad_argument", message)

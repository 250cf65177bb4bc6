"""The declarations that a change removes, or gives a head or a result that some uses may not suit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest

from truename import syntax
from truename.analysis.diagnostics import compatibility
from truename.analysis.diagnostics.uses import changed_results, generated_constructors
from truename.analysis.diagnostics.uses.changed_results import Reshaping
from truename.analysis.diagnostics.versions import Change, changed_spans, line_map, touches
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.checks import Checks
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.symbols import Symbols
from truename.syntax import CALLABLE_KINDS, FIELD_KINDS, TYPE_KINDS, Declaration, spelling, unnamed_types
from truename.text.document import Document


@dataclass(frozen=True, slots=True)
class ChangedDeclaration:
    old: Place
    # None if it is gone.
    new: Place | None = None
    # It is gone from its module, and the change declares its name in another.
    relocated: bool = False
    # For one that is gone: what stands in its place, if that looks like the same under another name.
    renamed: Place | None = None
    # A field that is still declared but has lost an assignment that its reads may need, unseen by checkers.
    unset: bool = False
    # A field that can no longer be assigned.
    frozen: bool = False
    # A class that has lost a base.
    rebased: bool = False
    # A function that no longer raises an exception of some class.
    reraised: bool = False
    # A type whose generated constructor, or whose literal, takes other values or takes them in another order.
    refielded: bool = False
    # A method with other parameters, where that can part it from its base or its overrides in silence.
    retyped: bool = False
    # The members that a class newly leaves to its subclasses, where no checker holds each of those to it.
    demanded: tuple[str, ...] = ()
    # A function whose result has another shape.
    reshaped: tuple[Reshaping, ...] = ()

    @property
    def has_new_head(self) -> bool:
        others = self.unset, self.rebased, self.refielded, self.retyped, self.demanded, self.reshaped
        return bool(self.new) and not (self.frozen or self.reraised or any(others))


def find(change: Change) -> list[ChangedDeclaration]:
    """Return the declarations whose uses the change may break. Blocks.

    The members of a type that is gone are left out, as their users must get at them through that type.
    """
    changed: list[ChangedDeclaration] = []
    gone: list[Place] = []
    arrived: set[tuple[str, bool, tuple[str, ...]]] = set()
    for old, new in change.pairs():
        if old and new and syntax.has_errors(new) and not syntax.has_errors(old):
            # What the parser has lost would count as gone, and the server reports the syntax error.
            continue
        changed += map(ChangedDeclaration, _lost_keys(old, new) if old and new else ())
        changed += map(ChangedDeclaration, _lost_fields(old, new) if old and new else ())
        changed += _renamed_hooks(change, old, new) if old and new else ()
        before, after = _by_name(old), _by_name(new)
        moved = bool(old and new and old.path != new.path)
        imported = {alias for each in syntax.imports(new) for _, alias in each.names} if new else set()
        arrived.update(_identity(one) for name in after if moved or name not in before for one in after[name])
        fresh = [named[0] for name, named in after.items() if name not in before and named[0].kind == "field"]
        for name, olds in before.items():
            owner = name.rpartition(".")[0]
            if name in after:
                for one, other in _differing(olds, after[name]):
                    changed += [ChangedDeclaration(one, other)] if other else []
                    gone += [] if other else [one]
                if _is_left_unset(olds[0], after[name][0]) or _is_half_renamed(
                    olds[0], after[name][0], fresh
                ):
                    changed.append(ChangedDeclaration(olds[0], after[name][0], unset=True))
                if _is_frozen(after[name][0]) and not _is_frozen(olds[0]):
                    changed.append(ChangedDeclaration(olds[0], after[name][0], frozen=True))
                if _drops_a_base(olds[0], after[name][0]):
                    changed.append(ChangedDeclaration(olds[0], after[name][0], rebased=True))
                changed += (ChangedDeclaration(*pair, retyped=True) for pair in _retyped(olds, after[name]))
                if demanded := _newly_abstract(olds[0], after[name][0]):
                    changed.append(ChangedDeclaration(olds[0], after[name][0], demanded=demanded))
                if generated_constructors.may_break_calls(olds[0], after[name][0]):
                    changed.append(ChangedDeclaration(olds[0], after[name][0], refielded=True))
                # Of several declarations of one name, the last has the body that runs.
                if raised_by(olds[-1]).keys() - raised_by(after[name][-1]).keys():
                    changed.append(ChangedDeclaration(olds[-1], after[name][-1], reraised=True))
                if reshaped := changed_results.find(olds[-1], after[name][-1]):
                    changed.append(ChangedDeclaration(olds[-1], after[name][-1], reshaped=tuple(reshaped)))
            is_top = not owner or owner not in before
            if (name not in after and name not in imported and (is_top or owner in after)) or (
                moved and is_top
            ):
                gone.append(olds[0])
    for place in dict.fromkeys(gone):
        is_needed = place.name in Checks.of(place.document.kind).needed_methods
        if place.declaration and place.declaration.is_confined:
            continue
        renamed = _renamed(change, place)
        is_cut_off = renamed is not None and _is_no_longer_implicit(place, renamed)
        if place.declaration and place.declaration.implicit and not (is_needed or is_cut_off):
            # The language calls it only while it is there.
            continue
        relocated = _identity(place) in arrived
        # A member that has moved to another type, such as a base, still serves the untyped uses.
        if not (relocated and place.is_member):
            changed.append(ChangedDeclaration(place, None, relocated, renamed))
    types = new_names(one for one in changed if one.old.kind in TYPE_KINDS)
    return [one for one in changed if not _only_follows(one, types)]


def new_names(changed: Iterable[ChangedDeclaration]) -> dict[str, str]:
    """Return the new name of each declaration that looks renamed, by its old one."""
    return {one.old.name: one.renamed.name for one in changed if one.renamed}


def _only_follows(changed: ChangedDeclaration, types: Mapping[str, str]) -> bool:
    """Return whether a head differs in nothing but the new names of some types."""
    if not (types and changed.new and changed.has_new_head):
        return False
    before, after = compatibility.head(changed.old), compatibility.head(changed.new)
    is_wrapped_alike = compatibility.wrapping(changed.old) == compatibility.wrapping(changed.new)
    return is_wrapped_alike and before != after == tuple(types.get(token, token) for token in before)


def remains_of(change: Change, gone: Place) -> Place | None:
    """Return the line of the new text at which a removed declaration stood. None if its file is gone."""
    new = change.new(change.moves.get(gone.path, gone.path))
    if new is None:
        return None
    line = gone.document.line_of(gone.offset)
    stretch = next((each for each in line_map(gone.document, new).differences if line <= each.old_end), None)
    if stretch is None:
        return None
    # Where each line of the stretch has become one line, it is that one.
    is_even = stretch.new_end - stretch.new_start == stretch.old_end - stretch.old_start
    kept = stretch.new_start + (max(line - stretch.old_start, 1) if is_even else 1)
    return Place(new, new.offset(min(kept, new.line_count), 1), None)


def raised_by(function: Place) -> dict[str, int]:
    """Return the names of the classes that a function's own code raises, each with an offset that has it."""
    declared, document = function.declaration, function.document
    if declared is None or declared.kind not in CALLABLE_KINDS:
        return {}
    found = Checks.of(document.kind).raising.finditer(document.text, declared.offset, declared.end)
    return {one[1]: one.start(1) for one in found}


def _renamed(change: Change, gone: Place) -> Place | None:
    """Return the new declaration of the same kind and owner that has a removed one's place, or its code."""
    if not (gone.declaration and (start := remains_of(change, gone))):
        return None
    known = {declaration.qualified for declaration in syntax.declarations(gone.document)}
    later = [one for one in syntax.declarations(start.document) if one.offset >= start.offset]
    line_of = start.document.line_of
    on_one_line = (one for one in later if line_of(one.offset) == line_of(later[0].offset))
    following = [one for one in on_one_line if one.qualified not in known][:1]
    # Many fields have the same value.
    code = None if gone.kind in FIELD_KINDS else _code_after_name(gone.document, gone.declaration)
    fresh = (one for one in syntax.declarations(start.document) if one.qualified not in known)
    alike = (one for one in fresh if _code_after_name(start.document, one) == code)
    same = (
        one for one in (*following, *alike) if (one.kind, one.scope) == (gone.kind, gone.declaration.scope)
    )
    return next((Place.of(start.document, one) for one in same), None)


def _is_no_longer_implicit(old: Place, new: Place) -> bool:
    """Return whether the same code now has a name by which the language does not call it."""
    if not (old.declaration and new.declaration) or new.declaration.implicit:
        return False
    return _code_after_name(old.document, old.declaration) == _code_after_name(new.document, new.declaration)


def _code_after_name(document: Document, declaration: Declaration) -> str:
    return document.text[declaration.offset + len(declaration.name) : declaration.end]


def _lost_keys(old: Document, new: Document) -> Iterator[Place]:
    """Yield the lost members of nameless types, and the lost keys outside a component's functions."""
    symbols = Symbols.of(old.kind)
    for span in changed_spans(new, old) if symbols.checks_shapes else ():
        for site in (site for site in syntax.identifiers(old, *span) if site.role == "keyword"):
            is_offered = old.kind.host and not places.enclosing_callable(old, site.offset)
            if not (is_offered or symbols.is_inline_member(old, site.offset)):
                continue
            if all(each.role not in ("keyword", "declaration") for each in syntax.sites(new, site.word)):
                yield Place(old, site.offset, None)


def _lost_fields(old: Document, new: Document) -> Iterator[Place]:
    """Yield the lost fields of the structs with no name that functions write out, which no outline has."""
    symbols = Symbols.of(old.kind)
    has_structs = Formats.of(old.kind).library and not (symbols.duck_typed or symbols.checks_shapes)
    for span in changed_spans(new, old) if has_structs else ():
        for site in (site for site in syntax.identifiers(old, *span) if site.role == "binding"):
            if not syntax.sites(new, site.word) and unnamed_types.member_at(old, site.offset):
                yield Place(old, site.offset, None)


def _renamed_hooks(change: Change, old: Document, new: Document) -> Iterator[ChangedDeclaration]:
    """Yield the methods of a function's own literals that have kept their code under another name."""
    kept = {one.qualified for one in syntax.declarations(new)}
    for one in syntax.declarations(old):
        if one.kind == "method" and one.is_confined and one.qualified not in kept:
            renamed = _renamed(change, Place.of(old, one))
            code = renamed and renamed.declaration and _code_after_name(new, renamed.declaration)
            if code == _code_after_name(old, one):
                yield ChangedDeclaration(Place.of(old, one), renamed=renamed)


def _retyped(olds: list[Place], news: list[Place]) -> Iterator[tuple[Place, Place]]:
    """Yield the methods of one name that now override, or are overridden by, other ones than before."""
    if olds[0].kind != "method" or not Checks.of(olds[0].document.kind).overrides_by_types:
        return
    before, after = ({compatibility.types_of(one): one for one in side} for side in (olds, news))
    lost = (one for types, one in before.items() if types not in after)
    yield from zip(lost, (one for types, one in after.items() if types not in before), strict=False)


def _newly_abstract(old: Place, new: Place) -> tuple[str, ...]:
    if not (old.declaration and new.declaration and new.symbols.duck_typed) or new.symbols.checks_shapes:
        return ()
    known = {one.name for one in old.declaration.children if one.abstract}
    marked = (one for one in new.declaration.children if one.abstract and one.decorators)
    return tuple(one.name for one in marked if one.name not in known)


def _is_frozen(field: Place) -> bool:
    """Return whether a declaration is a field that an option of its own or of its class freezes."""
    owner, pattern = field.declaration and field.declaration.parent, Checks.of(field.document.kind).freezing
    if not (field.kind == "field" and owner and pattern):
        return False
    fields = (one for one in owner.children if one.kind == "field" and one.name != field.name)
    others = [one for one in fields if "config" not in spelling.parts(one.name)]
    options = (found.start() for found in pattern.finditer(field.document.text, owner.start, owner.end))
    return any(all(not one.start <= at < one.end for one in others) for at in options)


def _drops_a_base(old: Place, new: Place) -> bool:
    if not (old.declaration and new.declaration):
        return False
    return not {base.name for base in old.declaration.bases} <= {base.name for base in new.declaration.bases}


def _is_left_unset(old: Place, new: Place) -> bool:
    """Return whether a field has lost the assignment by which each new object got it, and gained no other."""
    if not (old.kind == new.kind == "field" and Checks.of(new.document.kind).infers_fields):
        return False
    owner, checks = new.declaration and new.declaration.parent, Checks.of(new.document.kind)
    if owner and new.name in (one.name for one in checks.generated_parameters(new.document, owner)):
        return False
    before, after = _assignments(old), _assignments(new)
    return any(before) and not any(after) and len(after) < len(before)


def _is_half_renamed(old: Place, new: Place, fresh: list[Place]) -> bool:
    """Return whether an assignment to a field or a property now goes to a new field that is never read."""
    if not (
        fresh and old.kind == new.kind in ("field", "property") and Checks.of(new.document.kind).infers_fields
    ):
        return False
    unread = (
        one
        for one in fresh
        if all(s.write or s.role == "declaration" for s in syntax.sites(one.document, one.name))
    )
    lines = [one.document.line_of(one.offset) for one in unread]
    if not lines or len(_assignments(new)) >= len(_assignments(old)):
        return False
    written = [
        old.document.line_of(s.offset)
        for s in syntax.sites(old.document, old.name)
        if s.write or s.role == "declaration"
    ]
    return any(
        any(each.old_start < line <= each.old_end for line in written)
        and any(each.new_start < line <= each.new_end for line in lines)
        for each in line_map(old.document, new.document).differences
    )


def _assignments(field: Place) -> list[bool]:
    """Return for each assignment to a field in its own type whether it runs for every new object."""
    document, owner = field.document, field.declaration and field.declaration.parent
    found = []
    for site in syntax.sites(document, field.name) if owner else ():
        assert owner
        if not owner.start <= site.offset < owner.end:
            continue
        function = places.enclosing_callable(document, site.offset)
        declared = places.declaration_at(document, site.offset)
        if function and site.receiver in field.symbols.self_names and (site.write or declared):
            found.append(function.kind == "constructor")
        elif declared and not function and "=" in document.text[declared.offset : declared.end]:
            found.append(True)
    return found


def _by_name(document: Document | None) -> dict[str, list[Place]]:
    found: dict[str, list[Place]] = {}
    for declaration in syntax.declarations(document) if document else ():
        is_seen = not declaration.is_confined or declaration.kind in TYPE_KINDS
        if document and is_seen and declaration.kind != "impl":
            found.setdefault(declaration.qualified, []).append(Place.of(document, declaration))
    return found


def _identity(place: Place) -> tuple[str, bool, tuple[str, ...]]:
    """Return what a declaration keeps when it moves."""
    return place.name, place.is_member, compatibility.head(place)


def _differing(olds: list[Place], news: list[Place]) -> Iterator[tuple[Place, Place | None]]:
    """Yield the declarations of one name whose uses may break, each with its successor if it has one."""
    if all(map(_is_untouched, olds, news)) and len(olds) == len(news):
        return
    bodies = [place for place in olds if not place.is_prototype]
    if bodies and olds[0].symbols.preprocessed and all(place.is_prototype for place in news):
        yield bodies[0], None
    heads = {place: compatibility.head(place) for place in olds}, {p: compatibility.head(p) for p in news}
    lost = [place for place, head in heads[0].items() if head not in heads[1].values()]
    fresh = [place for place, head in heads[1].items() if head not in heads[0].values()]
    lost = [old for old in lost if not any(compatibility.keeps_uses(old, new) for new in news)]
    for old, new in zip_longest(lost, fresh[: len(lost)]):
        if new or old.kind in CALLABLE_KINDS:
            yield old, new
    # A decorator can make a method a property, wrap its result or take its receiver away, with the same head.
    kinds = {olds[0].kind, news[0].kind}
    is_rewrapped = compatibility.wrapping(olds[0]) != compatibility.wrapping(news[0])
    if not lost and (
        kinds == {"method", "property"} or is_rewrapped or compatibility.differ_in_receiver(olds[0], news[0])
    ):
        yield olds[0], news[0]


def _is_untouched(old: Place, new: Place) -> bool:
    if not (old.declaration and new.declaration):
        return False
    return not touches(old.document, new.document, old.declaration.start, old.declaration.signature[1])

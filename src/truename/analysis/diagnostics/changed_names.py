"""What the edit of one file means for others, in terms of the top-level names that it touches."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from truename import syntax
from truename.analysis.diagnostics import changed_members, compatibility
from truename.analysis.diagnostics.changed_members import ChangedMembers
from truename.analysis.diagnostics.inferred_types import Inference
from truename.analysis.diagnostics.versions import line_map
from truename.analysis.symbols.places import Place
from truename.languages.semantics.checks import Checks
from truename.syntax import Declaration
from truename.text.document import Document

# Kinds of declaration whose members count as top-level.
TRANSPARENT = ("namespace", "module")
WORD = re.compile(r"[^\W\d]\w*")


@dataclass
class ChangedNames:
    # More has changed than the inside of functions, so other files must be checked.
    outward: bool = False
    names: set[str] = field(default_factory=set)
    # Those of the names that are functions which have only gained parameters. Their calls keep their types.
    same_result: set[str] = field(default_factory=set)
    # Those of the names that are classes whose change only concerns code that names certain members.
    members: dict[str, ChangedMembers] = field(default_factory=dict)
    # Names whose import has changed. They mean something else here, and in whoever takes them from here.
    rebound: set[str] = field(default_factory=set)
    # The change cannot be put in names, such as a removed `#include` or `export *`.
    wide: bool = False
    # It adds to the types of other files, or takes from them. Any file may use those, with no import.
    ambient: bool = False


def read(old: Document | None, new: Document | None, inference: Inference) -> ChangedNames:
    """Return what the change from one version of a file to another touches. Blocks."""
    documents = [document for document in (old, new) if document]
    if not all(syntax.supports(document.kind) for document in documents):
        return ChangedNames(wide=True)
    change = ChangedNames()
    if old is None or new is None:
        change.outward = True
        for document in documents:
            change.names.update(*map(offered_names, top_level(syntax.outline(document))))
            change.wide = any(alias == "*" for _, _, alias in _bindings(document))
            change.ambient = bool(Checks.of(document.kind).augmentations(document))
        return change
    differences = line_map(old, new).differences
    _read_lines(change, old, (n + 1 for each in differences for n in range(*each[:2])), inference)
    _read_lines(change, new, (n + 1 for each in differences for n in range(*each[2:])), inference)
    aliases = {alias for _, _, alias in _bindings(old) ^ _bindings(new)}
    change.rebound = aliases - {"*"}
    change.wide |= "*" in aliases or syntax.has_errors(old) != syntax.has_errors(new)
    change.outward |= bool(aliases) or syntax.has_errors(new)
    for name in change.names:
        olds, news = (
            [Place.of(d, one) for one in top_level(syntax.outline(d)) if one.name == name] for d in (old, new)
        )
        if len(olds) != 1 or len(news) != 1 or olds[0].kind != news[0].kind:
            continue
        if olds[0].kind == "function" and _keeps_result(olds[0], news[0], inference):
            change.same_result.add(name)
        elif olds[0].kind == "class" and (members := changed_members.find(olds[0], news[0], inference)):
            change.members[name] = members
    return change


def top_level(declarations: Iterable[Declaration]) -> Iterator[Declaration]:
    """Yield the top-level declarations, seen through namespaces."""
    for declaration in declarations:
        if declaration.kind in TRANSPARENT and declaration.children:
            yield from top_level(declaration.children)
        else:
            yield declaration


def offered_names(declaration: Declaration) -> set[str]:
    """Return the names by which other code gets at a top-level declaration."""
    names = {declaration.name, *(base.name for base in declaration.bases if declaration.kind == "impl")}
    if declaration.owner_offset is not None and declaration.scope:
        names = {declaration.scope[-1], *(() if declaration.kind in ("method", "constructor") else names)}
    if declaration.kind == "enum":  # In some languages its members stand beside it.
        names |= {child.name for child in declaration.children}
    return names - {""}


def _keeps_result(old: Place, new: Place, inference: Inference) -> bool:
    inferred = inference.decided_by(old) or inference.decided_by(new)
    return not inferred and compatibility.only_adds_parameters(old, new)


def _bindings(document: Document) -> set[tuple[str, str, str]]:
    """Return each import's module, what is taken from it and the name that it gets; `*` for all names."""
    found = set()
    for each in syntax.imports(document):
        whole = (
            "" if Checks.of(document.kind).imports_everything else each.module.split("/")[-1].split(".")[0]
        )
        found |= {(each.module, name, alias) for name, alias in each.names or (("", whole or "*"),)}
    return found


def _read_lines(change: ChangedNames, document: Document, lines: Iterable[int], inference: Inference) -> None:
    checks = Checks.of(document.kind)
    declarations = list(top_level(syntax.outline(document)))
    bindings = _bindings(document)
    own = {alias for _, _, alias in bindings}.union(*map(offered_names, declarations))
    imported = {word for binding in bindings for word in WORD.findall(" ".join(binding))}
    import_lines = {document.line_of(each.offset) for each in syntax.imports(document)}
    augmentations = checks.augmentations(document)
    for line in lines:
        start, end = document.line_span(line)
        text = document.text[start:end].strip()
        start = document.text.find(text, start)
        if not text or inference.hides(document, start, start + len(text), edited=True):
            continue
        change.outward = True
        change.ambient |= any(first < end and start <= last for first, last in augmentations)
        words = {word for word in WORD.findall(text) if not syntax.is_keyword(document.kind, word)}
        touched = [
            one for one in declarations if min(one.start, *one.docs or (end,)) < end and start < one.end
        ]
        for declaration in touched:
            change.names |= offered_names(declaration)
            if declaration.kind in syntax.FIELD_KINDS:  # It may be a list of exports.
                change.names |= words & own
        in_import_list = bindings and words <= imported and text.endswith((",", "{", "(", ")", *words))
        is_comment = checks.comment and checks.comment.match(text)
        if not (touched or is_comment or line in import_lines or (in_import_list and text[0] != "#")):
            change.wide = True

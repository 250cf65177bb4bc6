"""Following PHP's classes to their new namespaces. Composer's PSR-4 rules tie those to folders."""

from __future__ import annotations

import re
from collections.abc import Iterator
from posixpath import relpath

from truename import syntax
from truename.languages.php.imports import Php
from truename.languages.semantics.moves import Doubt, Moves, OwnPlace, Relocation
from truename.syntax import CODE_ROLES, TYPE_KINDS
from truename.text.document import Document
from truename.text.paths import folder_of, join, name_of
from truename.text.splice import Edit, splice

_NAMESPACE = re.compile(r"^(?:<\?php\b.*?)?[ \t]*\bnamespace\s+([\w\\]+)\s*([;{])", re.MULTILINE)
_QUALIFIER = re.compile(r"[\w\\]*\Z")
_IMPORT_LINE = re.compile(r"^use\s", re.MULTILINE)
_LONGEST_NAME = 300


class PhpMoves(Moves):
    rewrites = True
    has_resources = True

    def rewrite(self, relocation: Relocation) -> None:
        # The new namespace of each file that gets one, and the new name of each class in them.
        namespaces: dict[str, str] = {}
        classes: dict[str, str] = {}
        for old, new in relocation.move.files.items():
            if old in relocation.involved and (namespace := _new_namespace(relocation, old, new)):
                namespaces[old] = namespace
                names = relocation.before.project.declared(old)
                classes |= {"\\".join(name): f"{namespace}\\{name[-1]}" for name in names}
        users = {path for name in classes for path in relocation.holding(name.rpartition("\\")[2])}
        for path in sorted({*users, *relocation.involved}):
            document = relocation.code(path)
            edits = _edits(relocation, document, namespaces.get(path), classes)
            if edits := [*edits, *_includes(relocation, document)]:
                relocation.texts[path] = splice(document.text, edits)
        for old, new in classes.items():
            relocation.names |= {old: new, old.replace("\\", "\\\\"): new.replace("\\", "\\\\")}

    def means_module(self, relocation: Relocation, name: str, document: Document, end: int) -> bool | None:
        longer = re.search(r"\w\\+\Z", document.text[max(end - len(name) - 3, 0) : end - len(name)])
        return not (longer or re.match(r"\\+\w", document.text[end : end + 3]))

    def own_places(self, document: Document) -> Iterator[OwnPlace]:
        included = {document.line_of(each.offset) for each in syntax.imports(document) if each.file}
        return (
            each for each in super().own_places(document) if document.line_of(each.offset) not in included
        )


def _includes(relocation: Relocation, document: Document) -> Iterator[Edit]:
    """Yield the edits of the paths that a file includes from its own folder."""
    move, folder = relocation.move, folder_of(document.path)
    for each in syntax.imports(document):
        target = join(folder, each.file)
        # `__DIR__` is followed by a slash, which the import has as `./`.
        lead = "/" if document.text.startswith("/", each.offset) else ""
        if each.file and (target in relocation.before.paths or (lead and each.file.startswith("."))):
            new = relpath(f"/{move.new(target)}", f"/{folder_of(move.new(document.path))}")
            if new != relpath(f"/{target}", f"/{folder}"):
                yield Edit(each.offset, each.offset + len(each.file) - len(lead), lead + new)


def _new_namespace(relocation: Relocation, old: str, new: str) -> str:
    """Return the namespace that a moving file needs, or "" if it keeps its own or cannot be moved."""
    before, after, document = relocation.before, relocation.after, relocation.code(old)
    assert isinstance(before, Php) and isinstance(after, Php)
    declared = syntax.outline(document)
    names = {"\\".join((*each.scope, each.name)) for each in declared if each.kind in TYPE_KINDS}
    if not names or names.intersection(after.autoloaded(new)):
        return ""
    if names.isdisjoint(before.autoloaded(old)):
        if not before.is_listed(old) and names.pop().endswith(name_of(old).partition(".")[0]):
            relocation.blockers.append(
                f"An autoloader may find {old} by its path, and no composer.json says how."
            )
        elif before.is_listed(old) and not after.is_listed(new):
            relocation.blockers.append(f"{new} is outside the classmap of composer.json.")
        return ""
    namespace = next(iter(after.autoloaded(new)), "").rpartition("\\")[0]
    clauses = [found[2] for found in _NAMESPACE.finditer(document.text)]
    if name_of(old) != name_of(new):
        problem = f"{name_of(old)} must keep the name of its class; rename the class instead."
    elif not namespace:
        problem = f"No PSR-4 rule of composer.json gives {new} a namespace."
    elif clauses != [";"] or len(names) < len(declared):
        problem = f"{old} holds more than the classes of one namespace, so that cannot be changed."
    else:
        return namespace
    relocation.blockers.append(problem)
    return ""


def _edits(
    relocation: Relocation, document: Document, moved_to: str | None, classes: dict[str, str]
) -> list[Edit]:
    """Return the edits after which each name in a file means what it did."""
    clauses = list(_NAMESPACE.finditer(document.text))
    own = clauses[0][1] if clauses else ""
    namespace = moved_to or own
    edits = [Edit(*clauses[0].span(1), namespace)] if moved_to else []
    imported = {
        each.names[0][1]: f"{each.module}\\{each.names[0][0]}".lstrip("\\")
        for each in syntax.imports(document)
        if each.names
    }
    assert isinstance(relocation.before, Php)
    # A file that moves leaves behind all that it used through its own namespace.
    left = {"\\".join(name) for name in relocation.before.declared if moved_to} & set(_below(document, own))
    needed = set()
    for old in sorted({*classes, *left}):
        new, word = classes.get(old, old), old.rpartition("\\")[2]
        for start, end, role in _written(document, word):
            written = document.text[start:end]
            head, _, rest = written.partition("\\")
            grouped = role == "import" and re.search(r"\\\s*\{[^;}]*\Z", document.text[:start])
            if not head or (role == "import" and not grouped):
                edits += [Edit(end - len(old), end, new)] if written.lstrip("\\") == old != new else []
            elif grouped or len(clauses) > 1:
                if old != new and (len(clauses) > 1 or old in imported.values()):
                    relocation.doubts.append(Doubt(document, end - len(word), word))
            elif head in imported:
                edits += [Edit(start, end, f"\\{new}")] if f"{imported[head]}\\{rest}" == old != new else []
            elif f"{own}\\{written}".lstrip("\\") == old and f"{namespace}\\{written}" != new:
                if rest or not clauses or clauses[0][2] != ";" or role == "function":
                    edits.append(Edit(start, end, f"\\{new}"))
                else:
                    needed.add(new)
    if needed:
        edits.append(_added_imports(document, clauses[0], sorted(needed)))
    return edits


def _below(document: Document, namespace: str) -> Iterator[str]:
    """Yield the names that the words of a file would have in a namespace, those of its comments too."""
    return (f"{namespace}\\{written}" for written in set(re.findall(r"\w[\w\\]*", document.text)))


def _written(document: Document, word: str) -> Iterator[tuple[int, int, str]]:
    """Yield the span of each name that ends in a word and is no member's, and what stands there."""
    text = document.text
    for site in syntax.sites(document, word):
        qualifier = _QUALIFIER.search(text, max(site.offset - _LONGEST_NAME, 0), site.offset)
        start, end = qualifier.start() if qualifier else site.offset, site.offset + len(word)
        other = text.endswith(("$", "->", "::"), 0, start) or text.startswith("\\", end)
        if site.role in CODE_ROLES - {"declaration", "binding", "keyword"} and not other:
            constructed = re.search(r"(?:\bnew\s+|#\[\s*)\Z", text[max(start - 20, 0) : start])
            yield start, end, "function" if site.role == "call" and not constructed else site.role


def _added_imports(document: Document, clause: re.Match[str], names: list[str]) -> Edit:
    """Return the edit that imports classes, before the file's first import or else after its namespace."""
    lines = [f"use {name};" for name in names]
    newline = document.newline
    if first := _IMPORT_LINE.search(document.text, clause.end()):
        return Edit(first.start(), first.start(), newline.join((*lines, "")))
    return Edit(clause.end(), clause.end(), newline.join(("", "", *lines)))

"""Following Go packages to their new folders: import paths, and a package's name where it is its folder's."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from truename import syntax
from truename.languages.go.import_edits import NAMED
from truename.languages.go.imports import Go
from truename.languages.semantics.import_edits import ImportChanges, ImportEdits
from truename.languages.semantics.moves import Context, Doubt, Moves, OwnPlace, Relocation
from truename.languages.semantics.scopes import Scopes
from truename.syntax import Import
from truename.syntax.dialect import words
from truename.text.comma_list import line_start
from truename.text.document import Document
from truename.text.paths import folder_of, is_under, name_of
from truename.text.splice import Edit

_PLATFORMS = words("""
    aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows
    zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm""")
_CONSTRAINT = re.compile(r"^//go:build .*\S", re.MULTILINE)


def build_condition(path: str, text: str) -> set[str]:
    """Return what a file's name and its `//go:build` line ask of a build that includes it."""
    parts = name_of(path).removesuffix(".go").split("_")[1:]
    condition = {parts.pop()} if parts[-1:] == ["test"] else set()
    while parts and parts[-1] in _PLATFORMS:
        condition.add(parts.pop())
    condition |= {"ignore"} if name_of(path).startswith(("_", ".")) else set()
    return condition | set(_CONSTRAINT.findall(text))


def may_import(importer: str, folder: str) -> bool:
    """Return whether a file may import a folder's package, which it may not from outside `internal`."""
    parent, internal, _ = f"/{folder}/".rpartition("/internal/")
    return not internal or is_under(importer, parent.lstrip("/"))


class GoMoves(Moves):
    rewrites = True

    def rewrite(self, relocation: Relocation) -> None:
        before, after, move = relocation.before, relocation.after, relocation.move
        assert isinstance(before, Go) and isinstance(after, Go)
        folder, new_folder = move.source, move.target
        if move.source in move.files:
            if build_condition(move.source, "") != build_condition(move.target, ""):
                relocation.blockers.append(
                    f"The name {name_of(move.target)} changes which builds include the file."
                )
            folder, new_folder = folder_of(move.source), folder_of(move.target)
            if folder == new_folder and (passed := _passed_initializer(relocation, before.files_in(folder))):
                relocation.blockers.append(
                    f"Files run init in the order of their names, and it would change places with {passed}."
                )
            if folder == new_folder or before.files_in(folder) != [move.source]:
                return
        old_path, new_path = before.import_path(folder), after.import_path(new_folder)
        if old_path and old_path != new_path:
            relocation.names[old_path] = new_path
        files = [relocation.code(path) for path in before.files_in(folder)]
        old_name, name = name_of(folder), name_of(new_folder)
        follows = any(syntax.package(file) == old_name for file in files) and old_name != "main"
        renamed = name if follows and name != old_name and syntax.is_identifier(files[0].kind, name) else ""
        for path in sorted({*relocation.involved, *(file.path for file in files)}):
            document = relocation.code(path)
            clause = re.compile(rf"^(?:package|// Package) ({re.escape(old_name)})(?:_test)?\b", re.MULTILINE)
            own = clause.finditer(document.text) if renamed and folder_of(path) == folder else ()
            edits = [Edit(*found.span(1), renamed) for found in own]
            _rewrite_file(relocation, document, edits, {folder: renamed})

    def means_module(self, relocation: Relocation, name: str, document: Document, end: int) -> bool | None:
        return not re.search(r"^module\s+\Z", document.text[: end - len(name)], re.MULTILINE)

    def is_relative_to_file(self, document: Document, offset: int) -> bool:
        return document.text.startswith(("//go:embed", "//go:generate"), line_start(document.text, offset))

    def own_places(self, document: Document) -> Iterator[OwnPlace]:
        pattern = re.compile(r"^//go:embed\b|\bruntime\.Caller\(0\)", re.MULTILINE)
        return (OwnPlace(found.start(), found[0], 1) for found in pattern.finditer(document.text))

    def context(self, document: Document, offset: int) -> Context:
        directive = document.text.startswith("//go:", line_start(document.text, offset))
        return "string" if directive else super().context(document, offset)


def _passed_initializer(relocation: Relocation, package: Sequence[str]) -> str:
    """Return a file whose `init` would change places with the moving file's, and that shares a variable."""
    move = relocation.move
    first, last = sorted((move.source, move.target))

    def used_in_init(path: str) -> set[str]:
        document = relocation.code(path)
        functions = (one for one in syntax.outline(document) if one.name == "init" and not one.scope)
        return {word for one in functions for word in re.findall(r"\w+", document.text[one.start : one.end])}

    own = used_in_init(move.source)
    declared = (one for path in package for one in syntax.outline(relocation.code(path))) if own else ()
    variables = own.intersection(one.name for one in declared if one.kind == "variable")
    return next((path for path in package if first < path < last and variables & used_in_init(path)), "")


def _rewrite_file(
    relocation: Relocation, document: Document, edits: list[Edit], renamed: dict[str, str]
) -> None:
    """Retarget a file's imports. `renamed` has the new name of a package, if it gets one, by its folder."""
    before, after, move = relocation.before, relocation.after, relocation.move
    assert isinstance(before, Go) and isinstance(after, Go)
    editor, scopes, changes = ImportEdits.of(document.kind), Scopes.of(document.kind), ImportChanges()
    for binding in editor.bindings(document):
        targets = before.resolve(document.path, Import(binding.module, 0))
        if not targets:
            continue
        folder = folder_of(move.new(targets[0]))
        module = after.import_path(folder)
        if not module or (
            may_import(document.path, folder_of(targets[0]))
            and not may_import(move.new(document.path), folder)
        ):
            relocation.doubts.append(Doubt(document, binding.offset, binding.module))
        if module in ("", binding.module):
            continue
        local = binding.local if binding.form else syntax.package(relocation.code(targets[0]))
        name = "" if binding.form else renamed.get(folder_of(targets[0]), "")
        uses = scopes.references(document, [local])
        taken = name in (each.local for each in editor.bindings(document)) or _declares(
            relocation, document, name
        )
        if name and not taken and not any(scopes.is_hidden(document, name, use.offset) for use in uses):
            edits += (Edit(use.offset, use.end, name) for use in uses)
            local = name
        changes.retarget(
            binding, module=module, local=local, form=NAMED if name and local != name else binding.form
        )
    if edits or changes:
        style = replace(editor.style(document), is_own=after.has_package)
        relocation.texts[document.path] = editor.rewrite_with(document, edits, changes, style)


def _declares(relocation: Relocation, document: Document, name: str) -> bool:
    """Return whether a file's package declares a name, which no import of that file may then have."""
    peers = (
        (path for path in relocation.holding(name) if folder_of(path) == folder_of(document.path))
        if name
        else ()
    )
    return any(
        each.name == name and not each.scope
        for path in peers
        for each in syntax.outline(relocation.code(path))
    )

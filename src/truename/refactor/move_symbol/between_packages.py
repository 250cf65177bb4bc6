"""Moving declarations where a folder's files share their names, and other packages qualify them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from truename import syntax
from truename.errors import InputError
from truename.languages.semantics.import_edits import ImportChanges
from truename.languages.semantics.import_statements import Binding
from truename.languages.semantics.symbol_moves import member_use
from truename.refactor.move_symbol.layout import cut, paste
from truename.refactor.move_symbol.named_members import follow_dotted_names
from truename.refactor.move_symbol.transfer import Source, Transfer, unshared_helpers
from truename.text.document import Document
from truename.text.paths import folder_of
from truename.text.splice import Edit
from truename.text.wording import listed

# A package's folder and its name. A folder's tests may form a second package.
Package = tuple[str, str]


def package_of(document: Document) -> Package:
    return folder_of(document.path), syntax.package(document)


class PackageMove:
    """Fills in the proposal of a transfer. Raises `InputError` if a name would clash."""

    def __init__(self, transfer: Transfer) -> None:
        self._transfer, self._facet, self._editor = transfer, transfer.facet, transfer.editor
        self._home = package_of(transfer.target)
        self._edits: dict[str, list[Edit]] = defaultdict(list)
        self._imports: dict[str, ImportChanges] = defaultdict(ImportChanges)
        self._documents = {transfer.target.path: transfer.target}
        self._appended: dict[str, str] = {}
        # The declarations that get another name so as to be exported, by their package and old name.
        self._renamed: dict[tuple[Package, str], str] = {}

    def run(self) -> None:
        transfer = self._transfer
        packages = list(dict.fromkeys(package_of(source.document) for source in transfer.sources))
        leaving = [package for package in packages if package != self._home]
        for package in leaving:
            self._gather(package)
        for source in transfer.sources:
            source.units = self._facet.regrouped(source.document, source.units)
        for package in leaving:
            self._cross(package)
        for source in transfer.sources:
            self._carry_imports(source)
        transfer.check_hazards()
        self._write()

    def _files(self, package: Package) -> list[Document]:
        """Return the files of a package, as they are on disk."""
        call = self._transfer.call
        paths = call.snapshot.sources(self._transfer.target.kind.language, package[0])
        documents = (call.document(path) for path in paths if folder_of(path) == package[0])
        return [each for each in documents if package_of(each) == package]

    def _sources(self, package: Package) -> list[Source]:
        return [source for source in self._transfer.sources if package_of(source.document) == package]

    def _declared(self, package: Package) -> set[str]:
        return {name for each in self._files(package) for name in self._facet.bound_names(each)}

    def _source(self, path: str) -> Source | None:
        return next((source for source in self._transfer.sources if source.path == path), None)

    def _moving(self, package: Package) -> set[str]:
        return {name for source in self._sources(package) for name in source.names}

    def _take(self, package: Package, names: set[str]) -> None:
        """Add the declarations of some names, and the methods of those that are types, from any file."""
        for document in self._files(package):
            if units := self._transfer.with_attached(document, names):
                source = self._source(document.path) or Source(document, [])
                source.units = sorted({*source.units, *units}, key=lambda unit: unit.start)
                if source not in self._transfer.sources:
                    self._transfer.sources.append(source)

    def _gather(self, package: Package) -> None:
        """Take along the methods of moving types, and the private helpers that only the moving code uses."""
        transfer, files = self._transfer, self._files(package)
        moving = self._moving(package)
        owners = {unit.owner for source in self._sources(package) for unit in source.units}
        if staying := owners - moving - {""}:
            message = f"A method cannot leave the package of its type; move {min(staying)} too."
            raise InputError("refused", message)
        self._take(package, moving)

        def needs(names: set[str]) -> set[str]:
            parts = (Source(each, transfer.with_attached(each, names)) for each in files)
            return {name for part in parts for name in part.free_names()}

        private = {name for name in self._declared(package) if name != self._facet.exported_name(name)}
        helpers = unshared_helpers(needs, transfer.holders(files, private), moving)
        self._take(package, helpers)
        transfer.remark_along(sorted(helpers), "as they are not exported and nothing else uses them")

    def _cross(self, package: Package) -> None:
        """Qualify the names that end up on the other side of the packages' border, and export them."""
        transfer, files, moving = self._transfer, self._files(package), self._moving(package)
        sources = self._sources(package)
        needed = {name for source in sources for name in source.free_names()} & self._declared(
            package
        ) - moving
        transfer.left_behind += sorted(needed)
        rests = (self._source(each.path) or Source(each, []) for each in files)
        self._export(
            package, moving, needed | {use.name for rest in rests for use in rest.staying_uses(moving)}
        )
        for document in files:
            self._qualify_within(package, document, moving, needed)
        for path in sorted({path for each in files for path in transfer.graph.importers[each.path]}):
            document = transfer.call.document(path)
            if package_of(document) != package:
                self._requalify(document, package, moving)
        follow_dotted_names(transfer, sources[0], moving, lambda name, replaces: "follows")
        for source in sources if transfer.keep_export else ():
            self._forward(source)

    def _export(self, package: Package, moving: set[str], crossing: set[str]) -> None:
        """Choose exported names for those that are used across the border. Raises `InputError` on a clash."""
        here, there = self._declared(package), self._declared(self._home)
        for name in sorted(moving | crossing):
            new = self._facet.exported_name(name) if name in crossing else name
            clashes_there = name in moving and new in there
            if clashes_there or (new != name and new in here):
                folder = (self._home if clashes_there else package)[0] or "."
                why = f", which {name} needs so as to be exported" if new != name else ""
                raise InputError(
                    "refused", f"The package in {folder} already has the name {new}{why}; rename one first."
                )
            if new != name:
                self._renamed[package, name] = new
        exported = [f"{name} as {new}" for (where, name), new in self._renamed.items() if where == package]
        if exported:
            self._transfer.call.remark(f"Exported, as another package now uses them: {listed(exported, 6)}.")

    def _qualify_within(
        self, package: Package, document: Document, moving: set[str], needed: set[str]
    ) -> None:
        transfer, source = self._transfer, self._source(document.path)
        for use in transfer.scopes.references(document, moving | needed):
            moves = bool(source and source.moves(use.offset))
            name = self._renamed.get((package, use.name), use.name)
            if moves != (use.name in moving):
                holder, reached = (transfer.target, document) if moves else (document, transfer.target)
                name = f"{self._qualifier(holder, reached, (document, use.offset))}.{name}"
            self._edit(document, Edit(use.offset, use.end, name))
        for declaration in syntax.outline(document):
            if not declaration.scope and (new := self._renamed.get((package, declaration.name))):
                start, end = declaration.docs or (0, 0)
                comment = re.compile(rf"\b{declaration.name}\b").search(document.text, start, end)
                for offset in (declaration.offset, *([comment.start()] if comment else [])):
                    self._edit(document, Edit(offset, offset + len(declaration.name), new))

    def _requalify(self, document: Document, package: Package, names: set[str] | None) -> None:
        """Rewrite a file's `package.name` for the names that end up in the target's package. None is all."""
        transfer, source = self._transfer, self._source(document.path)
        for binding in self._bindings(document):
            origin = self._facet.origin(transfer.resolver, document.path, binding)
            if not origin or folder_of(origin.path) != package[0]:
                continue
            if binding.name:
                for use in transfer.scopes.references(document, names or ()):
                    transfer.doubt(document, use.offset, use.name, "importer")
            for use in transfer.scopes.references(document, [binding.local]):
                start, end, member = member_use(document, use.offset, use.end)
                moves = bool(source and source.moves(start))
                if member and (moves if names is None else member in names):
                    inside = moves or package_of(document) == self._home
                    qualifier = (
                        "" if inside else self._qualifier(document, transfer.target, (document, start))
                    )
                    self._edit(document, Edit(start, end, qualifier and f"{qualifier}."))

    def _bindings(self, document: Document) -> Iterator[Binding]:
        """Yield a file's imports. That of a project's package binds the name which the package declares."""
        call = self._transfer.call
        for binding in self._editor.bindings(document):
            origin = self._facet.origin(self._transfer.resolver, document.path, binding)
            if origin and not binding.form and call.snapshot.exists(origin.path):
                yield replace(binding, local=syntax.package(call.document(origin.path)))
            else:
                yield binding

    def _is_taken(self, name: str, holder: Document, user: Document) -> bool:
        """Return whether a file cannot import a package under a name, for code that comes from `user`."""
        roles = {site.role for each in (holder, user) for site in syntax.sites(each, name)}
        return bool(roles & {"binding", "declaration"}) or name in self._declared(package_of(holder))

    def _qualifier(self, holder: Document, reached: Document, use: tuple[Document, int]) -> str:
        """Return the name by which one file reaches another's package, and import that if need be."""
        transfer = self._transfer
        module = self._facet.specifier(transfer.resolver, holder.path, reached.path, (holder, ""))
        changes = self._imports[holder.path]
        known = [*self._bindings(holder), *(each for each, _ in changes.added)]
        name = next((each.local for each in known if each.module == module and each.local), "")
        if not name:
            name = syntax.package(reached)
            if self._is_taken(name, holder, use[0]) or any(each.local == name for each in known):
                name = self._facet.module_alias(name)
            changes.add(Binding(module, "", name))
            self._documents[holder.path] = holder
        if transfer.scopes.is_hidden(use[0], name, use[1]):
            transfer.doubt(use[0], use[1], name, "importer")
        return name

    def _edit(self, document: Document, edit: Edit) -> None:
        source = self._source(document.path)
        if document.text[edit.start : edit.end] != edit.text:
            (source.edits if source and source.moves(edit.start) else self._edits[document.path]).append(edit)
            self._documents[document.path] = document

    def _forward(self, source: Source) -> None:
        """Leave a declaration for each exported name that leads to its new place."""
        document, transfer = source.document, self._transfer
        lines = []
        declared = ((each, name) for each in source.units for name in each.names)
        for unit, name in (pair for pair in declared if pair[1] == self._facet.exported_name(pair[1])):
            qualified = f"{self._qualifier(document, transfer.target, (document, 0))}.{name}"
            if line := self._facet.forwarder(document, unit, name, qualified):
                lines.append(document.newline + line + document.newline)
            else:
                transfer.proposal.blockers.append(
                    f"{name} is a variable or is generic, so its old name cannot be kept."
                )
        self._appended[source.path] = "".join(lines)

    def _carry_imports(self, source: Source) -> None:
        """Repeat in the target the imports that a source's moving code uses."""
        transfer, document, target = self._transfer, source.document, self._transfer.target
        if package_of(document) != self._home:
            self._requalify(document, self._home, None)
        replaced = {edit.start for edit in source.edits}
        used = {
            name
            for name, uses in source.free_names().items()
            if any(use.offset not in replaced for use in uses)
        }
        changes = self._imports[target.path]
        wanted = [
            each
            for each in self._bindings(document)
            if each.local in used or (transfer.whole and not each.local) or each.name
        ]
        for binding in (*wanted, *self._facet.implied_imports(document, source.units)):
            known = [*self._bindings(target), *(each for each, _ in changes.added)]
            same = next(
                (
                    each
                    for each in known
                    if each.module == binding.module and bool(each.local) == bool(binding.local)
                ),
                None,
            )
            local = same.local if same else binding.local
            if not same and local and any(each.local == local for each in known):
                local = self._facet.module_alias(local)
            if not same:
                changes.add(replace(binding, local=local))
            uses = source.free_names().get(binding.local, []) if local != binding.local else []
            source.edits += (Edit(use.offset, use.end, local) for use in uses if use.offset not in replaced)

    def _write(self) -> None:
        transfer, target = self._transfer, self._transfer.target
        self._documents |= {source.path: source.document for source in transfer.sources}
        self._edits[target.path].append(paste(transfer, len(target.text)))
        for path, document in self._documents.items():
            source = self._source(path)
            if source and transfer.whole and source is transfer.sources[0]:
                transfer.proposal.changes.delete(path)
                continue
            edits = [*self._edits[path], *(cut(document, source.units) if source else ())]
            after = transfer.rewrite(document, edits, self._imports[path])
            transfer.write(path, self._facet.tidied(document, after.text + self._appended.get(path, "")))
            self._drop_unused_imports(document)

    def _drop_unused_imports(self, before: Document) -> None:
        transfer, after = self._transfer, self._transfer.code(before.path)
        used = {
            each.module for each in self._bindings(before) if transfer.scopes.references(before, [each.local])
        }
        known = (each for each in self._bindings(after) if each.module in used)
        unused = [each for each in known if not transfer.scopes.references(after, [each.local])]
        transfer.rewrite(after, (), ImportChanges(unused))

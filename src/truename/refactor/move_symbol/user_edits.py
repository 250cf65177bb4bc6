"""Making each user take the moved names from the target, in the manner in which it took them before."""

from __future__ import annotations

from dataclasses import replace

from truename import syntax
from truename.languages.semantics.import_edits import ImportChanges
from truename.languages.semantics.import_statements import Binding
from truename.languages.semantics.symbol_moves import Export, MemberUse, Origin
from truename.languages.semantics.uses import Uses
from truename.refactor.move_symbol.transfer import Source, Transfer
from truename.refactor.move_symbol.users import Users, local_name, named_member, replaces_member, true_origin
from truename.refactor.pending_project import files_holding
from truename.text.document import Document
from truename.text.splice import Edit


def rewrite_users(transfer: Transfer, users: Users) -> None:
    """Make every user, the sources and the target among them, take the moved names from the target."""
    paths = {transfer.target.path}
    for source in transfer.sources if not transfer.whole else ():
        paths |= users.importers(source, users.publics[source.path]) | {
            each.path for each in users.qualifying(source)
        }
        transfer.proposal.reads |= transfer.graph.importers[source.path]
    for path in sorted(paths):
        _User(transfer, users, transfer.code(path)).rewrite()


class _User:
    def __init__(self, transfer: Transfer, users: Users, document: Document) -> None:
        self._transfer, self._users, self._document = transfer, users, document
        self._facet, self._editor = transfer.facet, transfer.editor
        self._is_target = document.path == transfer.target.path
        self._changes = ImportChanges()
        self._edits: list[Edit] = []
        # What the target passed on under another name, and now exports under it.
        self._exports: list[Export] = []

    def rewrite(self) -> None:
        transfer, document = self._transfer, self._document
        publics = self._users.publics
        for binding in self._editor.bindings(document):
            origin = self._facet.origin(transfer.resolver, document.path, binding)
            if origin is None:
                continue
            merged = transfer.whole and origin.path in publics
            if self._is_target and (origin.path == document.path or merged):
                self._drop_own(binding, origin)
            elif self._is_target and binding.name and (name := self._arriving_name(binding)):
                self._drop_own(binding, Origin(document.path, name))
            elif origin.name == "*" and origin.path in publics:
                self._from_star(binding, origin.path)
            elif origin.name in publics.get(origin.path, ()):
                self._changes.retarget(
                    binding, module=self._specifier(binding.module), name=publics[origin.path][origin.name]
                )
            elif binding.reexport and not binding.name and origin.path in publics:
                transfer.doubt_module(document, binding.offset, binding.local)
        for source in transfer.sources if not transfer.whole else ():
            self._members(source)
            self._module_texts(source)
        if self._edits or self._changes:
            rewritten = transfer.rewrite(document, self._edits, self._changes)
            if self._exports:
                transfer.write(document.path, self._facet.with_exports(rewritten, self._exports, document))

    def _specifier(self, like: str) -> str:
        transfer = self._transfer
        return self._facet.specifier(
            transfer.resolver, self._document.path, transfer.target.path, (self._document, like)
        )

    def _arriving_name(self, binding: Binding) -> str:
        """Return the name of the moved declaration that an import leads to, if there is one."""
        origin = true_origin(self._transfer, self._document.path, binding)
        sources = (source for source in self._transfer.sources if origin and source.path == origin.path)
        return origin.name if origin and any(origin.name in source.names for source in sources) else ""

    def _drop_own(self, binding: Binding, origin: Origin) -> None:
        """Remove the target's import of itself, and have its code use its own names."""
        document, transfer = self._document, self._transfer
        if binding.reexport and binding.local not in ("", origin.name):
            if origin.name in ("", "*") or self._facet.exports_everything:
                transfer.doubt(document, binding.offset, binding.local, "importer")
            else:
                self._changes.removed.append(binding)
                self._exports.append(Export(local_name(self._facet, document, origin.name), binding.local))
            return
        self._changes.removed.append(binding)
        if not origin.name:
            for use in self._facet.member_uses(transfer.resolver, document, binding, origin.path):
                self._unqualify(use)
            return
        if (name := local_name(self._facet, document, origin.name)) != binding.local:
            for each in self._editor.uses(document, binding):
                self._unqualify(MemberUse(each.offset, each.end, name), name)

    def _unqualify(self, use: MemberUse, written: str = "") -> None:
        if use.member and not self._transfer.scopes.is_hidden(self._document, use.member, use.start):
            self._edits.append(Edit(use.start, use.end, written))
        else:
            self._transfer.doubt(self._document, use.start, use.member, "importer")

    def _from_star(self, binding: Binding, path: str) -> None:
        """Name what `*` no longer brings, if the file uses it or passes it on."""
        transfer, document = self._transfer, self._document
        origins = (
            self._facet.origin(transfer.resolver, document.path, each)
            for each in self._editor.bindings(document)
        )
        if (
            self._is_target
            or transfer.keep_export
            or (binding.reexport and Origin(transfer.target.path, "*") in origins)
        ):
            return
        source = next(each for each in transfer.sources if each.path == path)
        listed = (
            [each.public for each in self._facet.exports(source.document)]
            if self._facet.exports_everything
            else []
        )
        own = self._facet.bound_names(document) | {each.local for each in self._editor.bindings(document)}
        for public, new in self._users.publics[path].items():
            offered = (
                public in listed
                if listed
                else public != "default" and not (self._facet.exports_everything and public[0] == "_")
            )
            if offered and public not in own:
                is_type = any(unit.is_type for unit in source.units if public in unit.names)
                added = replace(
                    binding,
                    module=self._specifier(binding.module),
                    name=new,
                    local=public,
                    types_only=binding.types_only or is_type,
                )
                if transfer.scopes.references(document, [public]):
                    self._changes.add(added, binding)
                elif self._facet.passes_on_star(document, binding) or self._is_imported(public):
                    self._changes.add(self._facet.forwarded(document, added, public) or added, binding)

    def _is_imported(self, name: str) -> bool:
        """Return whether another file may take a name from this one."""
        graph, path = self._transfer.graph, self._document.path
        return any(each.path in graph.importers[path] for each in files_holding(self._transfer.call, name))

    def _members(self, source: Source) -> None:
        """Rewrite the uses of a source as a whole module, and drop an import of it that has none left."""
        document, publics = self._document, self._users.publics[source.path]
        rewritten: dict[Binding, set[int]] = {}
        for binding, use in self._users.member_uses(document, source.path):
            name = use.member or named_member(document, use)
            follows = name in publics
            if replaces_member(document, use):
                follows = self._users.follows.get((document.path, name), follows)
            if not name and document.text.startswith("(", use.end):
                continue  # The module is a function, and a call takes none of its names.
            if not name and Uses.of(document.kind).only_reloads(document, use.start) and not source.has_state:
                continue
            if not name:
                self._transfer.doubt_module(document, use.start, document.text[use.start : use.end])
            elif follows and self._is_target:
                self._unqualify(use)
            elif follows:
                member = f".{publics.get(name, name)}" if use.member else ""
                self._edits.append(
                    Edit(use.start, use.end + len(use.member), self._qualifier(binding, use.start) + member)
                )
            if follows:
                rewritten.setdefault(binding, set()).add(use.start)
        for binding in self._editor.bindings(document):
            uses = (
                {use.offset for use in self._editor.uses(document, binding)} if binding in rewritten else None
            )
            if uses and uses <= rewritten[binding] and not self._editor.is_passed_on(document, binding):
                self._changes.removed.append(binding)

    def _qualifier(self, like: Binding, offset: int) -> str:
        """Return the name by which code at an offset reaches the target, imported if need be."""
        transfer, document = self._transfer, self._document
        bindings = self._editor.bindings(document)
        for each in bindings:
            usable = each.root and not each.nested and (like.types_only or not each.types_only)
            same = usable and self._facet.origin(transfer.resolver, document.path, each) == Origin(
                transfer.target.path, ""
            )
            if same and not transfer.scopes.is_hidden(document, each.root, offset):
                return each.local
        added = self._facet.module_binding(transfer.resolver, document, like, transfer.target.path)
        package = "." in added.local and any(
            each.root == added.root and each.local == each.module for each in bindings
        )
        bound = added.root in self._facet.bound_names(document) or any(
            each.root == added.root for each in bindings
        )
        used = any(
            not site.receiver and site.role in syntax.CODE_ROLES - {"import", "keyword"}
            for site in syntax.sites(document, added.root)
        )
        if (bound or used or not syntax.is_identifier(document.kind, added.root)) and not package:
            added = replace(added, local=self._facet.module_alias(added.local.rpartition(".")[2]))
        self._changes.add(added, like)
        return added.local

    def _module_texts(self, source: Source) -> None:
        """Follow the paths outside import statements, such as a mock's, if all that they take has moved."""
        transfer, document, publics = self._transfer, self._document, self._users.publics[source.path]
        for found in self._facet.module_texts(transfer.resolver, document, source.path):
            written = document.text[found.start : found.end]
            edit = Edit(found.start, found.end, self._specifier(written))
            names = found.names
            if names is None and found.is_mock:
                origins = (
                    self._facet.origin(transfer.resolver, document.path, each)
                    for each in self._editor.bindings(document)
                )
                taken = [each.name for each in origins if each and each.path == source.path]
                names = taken if taken and publics.keys() >= set(taken) else None
            if names is not None and publics.keys().isdisjoint(names):
                continue
            # Mocking the target in place of the source would also replace what the target had before.
            alone = not found.is_mock or not self._facet.units(transfer.target)
            if names is not None and alone and all(publics.get(name) == name for name in names):
                self._edits.append(edit)
            elif publics and (found.is_mock or not transfer.keep_export):
                transfer.doubt(document, found.start, written, "string", [edit])

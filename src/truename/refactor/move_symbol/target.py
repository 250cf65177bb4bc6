"""The file that declarations move to: its names, what it must import and export, and where the code goes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from truename import syntax
from truename.errors import InputError
from truename.languages.semantics.import_edits import ImportChanges
from truename.languages.semantics.import_statements import Binding
from truename.languages.semantics.scopes import Reference
from truename.languages.semantics.symbol_moves import Export, Origin, Unit
from truename.refactor.move_symbol import layout
from truename.refactor.move_symbol.transfer import Source, Transfer
from truename.refactor.move_symbol.users import true_origin
from truename.text.splice import Edit


class Target:
    """Collects what the target file gets from each source, and then writes it."""

    def __init__(self, transfer: Transfer) -> None:
        self._transfer, self._facet = transfer, transfer.facet
        self._document = document = transfer.target
        self._imports = ImportChanges()
        self._exports: list[tuple[Export, Source]] = []
        self._made_named: set[Unit] = set()
        # What each name at the top level means afterwards.
        self._meanings: dict[str, object] = {
            name: Origin(document.path, name) for name in self._facet.bound_names(document)
        }
        bindings = (each for each in transfer.editor.bindings(document) if each.root and not each.nested)
        self._meanings |= {each.local: self._meaning(document.path, each) for each in bindings}
        self._arriving = {
            Origin(source.path, name) for source in transfer.sources for name in self._arriving_names(source)
        }
        # The names that the target imports from each source.
        self.needed: dict[str, list[str]] = {}
        for source in transfer.sources:
            if transfer.whole:
                source.units = [
                    unit for unit in source.units if not (unit.per_file and self._has_same(source, unit))
                ]
            for name in self._arriving_names(source):
                self._claim(name, Origin(source.path, name), source, declares=True)

    def receive(self, source: Source) -> dict[str, str]:
        """Take in a source's statements, and return the name that each of their exports has in the target."""
        transfer, facet, document = self._transfer, self._facet, source.document
        self.needed[source.path] = []
        bound = facet.bound_names(document)
        bindings = [each for each in transfer.editor.bindings(document) if not each.nested]
        shared = [unit for unit in facet.units(document) if unit.per_file and self._has_same(source, unit)]
        provided = {name for unit in (*source.units, *source.copied, *shared) for name in unit.names}
        provided |= {name for unit in source.copied for name in unit.chosen}
        for name, uses in source.free_names().items():
            imported = [each for each in bindings if each.root == name]
            if name in provided or (name in bound and transfer.whole):
                continue
            if name in bound:
                self._import_declared(source, name, uses)
            elif imported:
                used = [
                    each
                    for each in imported
                    if any(document.text.startswith(each.local, use.offset) for use in uses)
                ]
                for binding in used or imported:
                    self._copy(source, binding, for_types=all(use.types_only for use in uses))
            else:
                self._import_unknown(source, name, bindings)
        for binding in bindings if transfer.whole else facet.implied_imports(document, source.units):
            self._copy(source, binding)
        for found in (each for each in syntax.imports(document) if source.moves(each.offset)):
            written = facet.respecified(transfer.resolver, document, found.module, self._document.path)
            source.edits.append(Edit(found.offset, found.offset + len(found.module), written))
        return self._publish(source)

    def _arriving_names(self, source: Source) -> list[str]:
        """Return the names that the moving code binds. A whole file may have conditional ones."""
        if not self._transfer.whole:
            return source.names
        declared = {name for unit in self._facet.units(source.document) for name in unit.names}
        conditional = self._facet.bound_names(source.document) - declared
        # Two files may well import the same thing under the same condition.
        imported = {each.root for each in self._transfer.editor.bindings(source.document)}
        return [*source.names, *sorted(conditional - imported)]

    def _publish(self, source: Source) -> dict[str, str]:
        facet, document = self._facet, source.document
        inline = [export for unit in source.units for export in unit.exports]
        listed = [
            each for each in facet.exports(document) if each.local in source.names or self._transfer.whole
        ]
        publics = {name: name for name in source.names} if facet.exports_everything else {}
        units = facet.units(self._document)
        taken = {
            each.public: each.local
            for each in (*facet.exports(self._document), *(e for unit in units for e in unit.exports))
        }
        for local, public in (*inline, *listed):
            new = public
            # A default export stays one only in a file of its own, or when its whole file moves.
            if public == "default" != local and (units or public in taken) and not self._transfer.whole:
                new = local
                self._made_named.update(unit for unit in source.units if local in unit.names)
            if taken.setdefault(new, local) != local or (new == "default" == local and units):
                raise InputError(
                    "refused", f"{self._document.path} already exports {new}; rename one of them first."
                )
            publics[public] = new
            self._exports.append((Export(local, new), source))
        for name in dict.fromkeys(use.name for use in source.staying_uses(source.names)):
            if all(export.local != name for export, _ in self._exports):
                self._exports.append((Export(name, name), source))
        return publics

    def _meaning(self, path: str, binding: Binding) -> object:
        return true_origin(self._transfer, path, binding) or (binding.module, binding.name)

    def _claim(self, name: str, meaning: object, source: Source, *, declares: bool = False) -> bool:
        """Give a name its meaning in the target, and return whether it is new. A clash raises."""
        known, document = self._meanings.get(name), self._document
        captured = known is None and any(
            not use.export for use in self._transfer.scopes.references(document, [name])
        )
        bindings = self._transfer.editor.bindings(document)
        provided = any(each.root == name or (each.name == "*" and not each.reexport) for each in bindings)
        if (captured and not provided) or known not in (None, meaning):
            why = "" if declares else f", and the code from {source.path} needs a different one"
            raise InputError(
                "refused", f"{document.path} already has the name {name}{why}; rename one of them first."
            )
        self._meanings[name] = meaning
        return known is None

    def _has_same(self, source: Source, unit: Unit) -> bool:
        text = source.document.text[unit.head : unit.end].strip()
        return any(
            self._document.text[each.head : each.end].strip() == text
            for each in self._facet.units(self._document)
        )

    def _copy(self, source: Source, binding: Binding, *, for_types: bool = False) -> None:
        """Repeat one of the source's imports in the target."""
        transfer, meaning = self._transfer, self._meaning(source.path, binding)
        if binding.root and not self._claim(binding.local, meaning, source):
            if not for_types:
                self._make_value(binding)
            return
        module = self._facet.respecified(
            transfer.resolver, source.document, binding.module, self._document.path
        )
        self._imports.add(replace(binding, module=module))

    def _import_declared(self, source: Source, name: str, uses: list[Reference]) -> None:
        """Import into the target what stays in the source."""
        transfer, facet = self._transfer, self._facet
        is_type = any(unit.is_type for unit in facet.units(source.document) if name in unit.names)
        uncertain = transfer.scopes.uncertain_names(source.document)
        typed = name in uncertain.for_checker or (
            all(use.types_only for use in uses)
            and (transfer.is_cyclic(source) or facet.prefers_type_import(source.document, is_type))
        )
        if name in uncertain.conditional and not typed:
            why = f"The code needs {name}, which {source.path} binds only under a condition"
            transfer.proposal.blockers.append(
                f"{why}, so its import may fail. Bind it in every branch first."
            )
        publics = [each.public for each in facet.exports(source.document) if each.local == name]
        publics += (
            unit.public
            for unit in facet.units(source.document)
            if unit.public == "default" and name in unit.names
        )
        model = self._document if transfer.graph.imports[self._document.path] else source.document
        module = facet.specifier(transfer.resolver, self._document.path, source.path, (model, ""))
        if not module:
            raise InputError(
                "refused", f"The code needs {name}, and {source.path} cannot be imported; move that too."
            )
        binding = Binding(module, next(iter(publics), name), name, typed)
        if self._claim(name, Origin(source.path, name), source):
            self._imports.add(binding)
        elif not all(use.types_only for use in uses):
            self._make_value(binding)
        self.needed[source.path] += [] if publics else [name]
        transfer.left_behind += [] if typed else [name]

    def _make_value(self, needed: Binding) -> None:
        """Turn the target's import of a name for types only into a plain one, if the new code needs that."""
        for each in self._transfer.editor.bindings(self._document):
            if each.local == needed.local and each.types_only and not needed.types_only:
                self._imports.add(replace(each, types_only=False, form=""))

    def _import_unknown(self, source: Source, name: str, bindings: list[Binding]) -> None:
        """Provide a name that the source neither declares nor names in an import: built in, or from `*`."""
        stars = [each for each in bindings if each.name == "*" and not each.reexport]
        if stars and name not in self._facet.built_ins:
            for binding in stars if name not in self._meanings else ():
                self._copy(source, binding)
        elif name in self._meanings:
            self._claim(name, "built in", source)

    def write(self) -> None:
        transfer = self._transfer
        pasted = layout.paste(transfer, self._place(), self._made_named)
        document = transfer.rewrite(self._document, [pasted], self._imports)
        for source in transfer.sources:
            exports = [export for export, origin in self._exports if origin is source]
            transfer.write(
                document.path,
                self._facet.with_exports(transfer.code(document.path), exports, source.document),
            )

    def _place(self) -> int:
        """Return where the new code goes: after what it needs while loading, and before what so needs it."""
        transfer, document = self._transfer, self._document
        units = self._facet.units(document)
        early = list(self._early_uses())
        users = [unit.start for unit in units if any(map(unit.holds, early))]
        at = min([layout.end_of_code(transfer), *users])
        needed = {
            name
            for source in transfer.sources
            for name, uses in source.free_names().items()
            if any(use.at_load for use in uses)
        }
        for unit in units:
            if unit.start >= at and (late := needed & set(unit.names)):
                transfer.proposal.blockers.append(
                    f"The code needs {min(late)} while {document.path} loads, and is needed before it."
                )
        return at

    def _early_uses(self) -> Iterator[int]:
        """Yield where the target uses the arriving code while it loads, directly or by calling its own."""
        transfer, document = self._transfer, self._document
        names = {name for name, meaning in self._meanings.items() if meaning in self._arriving}
        names |= {
            name
            for name, meaning in self._meanings.items()
            if isinstance(meaning, Origin)
            and not meaning.name
            and any(meaning.path == s.path for s in transfer.sources)
        }
        seen: set[str] = set()
        while names := names - seen:
            seen |= names
            uses = transfer.scopes.references(document, {name.partition(".")[0] for name in names})
            yield from (use.offset for use in uses if use.at_load and not use.export)
            names = {
                name
                for unit in self._facet.units(document)
                if any(unit.holds(use.offset) for use in uses)
                for name in unit.names
            }

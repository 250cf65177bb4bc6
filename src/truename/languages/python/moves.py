"""Following Python modules to their new places: imports, the dotted names that use them, and strings."""

from __future__ import annotations

import builtins
import keyword
import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import replace

from truename import syntax
from truename.languages.python.imports import Python, module_of
from truename.languages.semantics.import_edits import ImportChanges, ImportEdits
from truename.languages.semantics.import_statements import Binding
from truename.languages.semantics.moves import Context, Doubt, Moves, OwnPlace, Relocation
from truename.languages.semantics.scopes import Reference, Scopes
from truename.languages.semantics.testing import Testing
from truename.text.document import Document
from truename.text.paths import folder_of, is_under, join, name_of
from truename.text.splice import Edit

_MEMBER = re.compile(r"[.:](\w+)")
_MAIN = re.compile(r"^if __name__\s*==", re.MULTILINE)
# `__name__` tells a place only to the functions that look for a package's data.
_OWN_PLACE = re.compile(
    r"\b__(?:file|path|package)__\b|\b(?:get_data|files|resource_\w+|Flask|Blueprint|PackageLoader)\([^()]*__name__"
)
_LEVEL_UP = re.compile(r"\.parent\b|\bdirname\(|\.\.(?=[/\"'])|\bpardir\b|\.with_name\(|\.parents\[(\d+)\]")
_LOADER = re.compile(
    r"(?:\b(?:import_module|__import__|importorskip|run_module|include)\(|\s-m\b,?)[\s\"',]*\Z"
)


class PythonMoves(Moves):
    rewrites = True
    loaded_by_name = True
    special_names = ("__main__.py", "sitecustomize.py")

    def rewrite(self, relocation: Relocation) -> None:
        before, after, move = relocation.before, relocation.after, relocation.move
        assert isinstance(before, Python) and isinstance(after, Python)
        module = source = move.source
        if source in move.files:
            module = module_of(source)
        new = _new_module(relocation, before, module)
        if before.files_of(module) is None:
            return
        if (old_name := before.name_of(module)) and new != module and module != folder_of(source):
            relocation.names[old_name] = after.name_of(new, before.home_of(module))
        if new != module and move.target not in before.paths:
            relocation.blockers += _objections(relocation, before, after, module, new)
        for path in sorted({*relocation.involved, *relocation.holding(name_of(module))}):
            _Importer(relocation, before, after, path).rewrite()
        missing = before.missing_packages(move.target)
        relocation.created |= {path: "" for path in missing if path not in after.paths}

    def companions(self, source: str, target: str, paths: Collection[str]) -> Iterator[tuple[str, str]]:
        if source.endswith(".py") and target.endswith(".py") and f"{source}i" in paths:
            yield f"{source}i", f"{target}i"

    def means_module(self, relocation: Relocation, name: str, document: Document, end: int) -> bool | None:
        before, source = relocation.before, relocation.move.source
        assert isinstance(before, Python)
        module = module_of(source) if source in relocation.move.files else source
        start = end - len(name)
        if member := _MEMBER.match(document.text, end):
            if before.files_of(join(module, member[1])) is not None:
                return True
            files = map(relocation.code, before.files_of(module) or ())
            # A test may replace a built-in function for one module.
            is_replaced = hasattr(builtins, member[1]) and Testing.of(document.kind).is_test_code(
                document.path
            )
            if any(_binds(file, member[1]) for file in files) or ("." in name and is_replaced):
                return True
            # `shop.Order` may be a model's label, and `shop.html` is a file.
            return None if "." in name or not member[1].islower() else False
        if _LOADER.search(document.text, max(start - 60, 0), start):
            return True
        if re.search(r"\b(?:from|import) \Z", document.text[max(start - 7, 0) : start]):
            return True if "." in name or document.text.startswith(" import ", end) else None
        if "." not in name:
            whole = re.fullmatch(r"([\"'])\w+\.?\1", document.text[start - 1 : end + 2].rstrip(",)]} \r\n"))
            return None if whole else False
        # A framework may label a class of the package so: `shop.cart` for `Cart`.
        labelled = name.count(".") == 1 and document.kind.role == "source"
        pattern = re.compile(rf"^class {name_of(module)}\b", re.MULTILINE | re.IGNORECASE)
        others = (path for path in before.paths if is_under(path, folder_of(module)) and path.endswith(".py"))
        return (
            None if labelled and any(pattern.search(relocation.code(path).text) for path in others) else True
        )

    def context(self, document: Document, offset: int) -> Context:
        # A notebook's outputs and settings are neither code nor prose.
        code = syntax.embedded(document)
        spans = (*code.unread, *code.prose) if code else ()
        is_output = code and not (code.holds(offset) or any(start <= offset < end for start, end in spans))
        return "comment" if is_output else super().context(document, offset)

    def is_entry_point(self, document: Document) -> bool:
        return super().is_entry_point(document) or bool(_MAIN.search(document.text))

    def own_places(self, document: Document) -> Iterator[OwnPlace]:
        for found in _OWN_PLACE.finditer(document.text):
            is_anothers = found[0].startswith("__") and document.text.endswith(".", 0, found.start())
            if is_anothers or self.context(document, found.start()) != "code":
                continue
            spans = syntax.ranges(document, found.start())
            start, end = next((span for kind, *span in spans if kind.endswith("statement")), found.span())
            steps = _LEVEL_UP.finditer(document.text, start, end)
            levels = sum(int(step[1] or 0) + 1 for step in steps)
            yield OwnPlace(found.start(), found[0].partition("(")[0], levels if found[0] == "__file__" else 1)


def _binds(document: Document, name: str) -> bool:
    """Return whether the top level of a module binds a name."""
    declared = any(each.name == name and not each.scope for each in syntax.declarations(document))
    return declared or any(each.root == name for each in ImportEdits.of(document.kind).bindings(document))


def _new_module(relocation: Relocation, before: Python, module: str) -> str:
    """Return the path of a module after the move."""
    files = before.files_of(module)
    return module_of(relocation.move.new(files[0])) if files else relocation.move.new(module)


def _objections(relocation: Relocation, before: Python, after: Python, old: str, new: str) -> list[str]:
    """Return why a module's new name would be that of another, the project's own or a library's."""
    move, taken = relocation.move, before.files_of(new)
    if taken or (taken is not None and new != folder_of(move.target)):
        return [f"An import cannot tell {move.target} from {min(taken) if taken else f'the folder {new}'}."]
    name = after.name_of(new, before.home_of(old))
    if not name.isidentifier():
        return []
    is_imported = any(
        one.module.partition(".")[0] == name and not before.locate(path, name)
        for path in relocation.holding(name)
        for one in syntax.imports(relocation.code(path))
        if after.locate(move.new(path), name) or path in move.files
    )
    is_taken = is_imported or name in sys.stdlib_module_names
    return [f"{move.target} would hide the library {name}."] if is_taken else []


class _Importer:
    """Rewrites one file's imports, and the names in its code that lead through them."""

    def __init__(self, relocation: Relocation, before: Python, after: Python, path: str) -> None:
        self._relocation, self._before, self._after = relocation, before, after
        self._path, self._new_path = path, relocation.move.new(path)
        self._document = relocation.code(path)
        self._editor = ImportEdits.of(self._document.kind)
        self._changes = ImportChanges()
        self._edits: dict[int, Edit] = {}

    def rewrite(self) -> None:
        for binding in self._editor.bindings(self._document):
            if found := self._before.locate(self._path, binding.module):
                (self._from_import if binding.name else self._plain_import)(binding, *found)
        if self._changes or self._edits:
            style = self._editor.style(self._document, self._before.project)
            style = replace(style, is_own=self._is_own, in_place=self._relocation.in_place)
            text = self._editor.rewrite_with(self._document, self._edits.values(), self._changes, style)
            self._relocation.texts[self._path] = text

    def _is_own(self, top: str) -> bool:
        return bool(self._before.locate(self._path, top) or self._after.locate(self._new_path, top))

    def _new(self, module: str) -> str:
        return _new_module(self._relocation, self._before, module)

    def _written(self, binding: Binding, old: str, new: str, home: str | None) -> str:
        """Return how the import names a module afterwards, or "" if it cannot."""
        if home is not None and old == new:
            beside = home == folder_of(self._path) != folder_of(self._new_path)
            if beside and PythonMoves().is_entry_point(self._document):
                # A script finds the modules of its own folder, and no longer those of the old one.
                self._doubt(binding)
            return binding.module
        found = self._after.locate(self._new_path, binding.module)
        if found and found[0] == new:
            return binding.module
        known = self._before.home_of(old) if home is None else home
        return self._after.specifier(
            self._new_path, new, relative=home is None, known=self._relocation.move.new(known)
        )

    def _doubt(self, binding: Binding) -> None:
        self._relocation.doubts.append(Doubt(self._document, binding.offset, binding.local))

    def _from_import(self, binding: Binding, package: str, home: str | None) -> None:
        module = join(package, binding.name)
        own = [path for path in self._before.files_of(package) or () if path != self._path]
        if self._before.files_of(module) is None or any(self._hides(path, binding.name) for path in own):
            written = self._written(binding, package, self._new(package), home)
            if written and written != binding.module:
                self._changes.retarget(binding, module=written)
            return
        new = self._new(module)
        if not name_of(new).isidentifier() or keyword.iskeyword(name_of(new)):
            self._doubt(binding)
            return
        local = self._local(binding, name_of(new))
        if folder_of(new) == self._after.home_of(new, home) and not self._after.is_package(folder_of(new)):
            self._changes.retarget(binding, module=name_of(new), name="", local=local)
        else:
            written = self._written(binding, package, folder_of(new), home)
            if written and (written, name_of(new)) != (binding.module, binding.name):
                self._changes.retarget(binding, module=written, name=name_of(new), local=local)
        self._follow_uses(binding, module, local, home)

    def _hides(self, package_file: str, name: str) -> bool:
        """Return whether a package binds the name of a submodule to something in that submodule."""
        document = self._relocation.code(package_file)
        return any(
            each.local == name and each.module.strip(".").endswith(name)
            for each in self._editor.bindings(document)
        )

    def _plain_import(self, binding: Binding, module: str, home: str | None) -> None:
        written = self._written(binding, module, self._new(module), home)
        if not written:
            return
        local = self._local(binding, written) if binding.local == binding.module else binding.local
        if written != binding.module:
            if "." in local and local != written:
                self._doubt(binding)
                return
            self._changes.retarget(binding, module=written, local=local)
        self._follow_uses(binding, module, local, home)

    def _local(self, binding: Binding, wanted: str) -> str:
        """Return what a module is called here afterwards: its new name, unless that would clash."""
        root = wanted.partition(".")[0]
        if binding.local not in (binding.name, binding.module) or not root.isidentifier():
            return binding.local
        if root == binding.root:
            return wanted
        scopes, bindings = Scopes.of(self._document.kind), self._editor.bindings(self._document)
        package = any(each.root == root and not each.name and each.local == each.module for each in bindings)
        same = any(each.local == root == each.name and self._same_package(each, binding) for each in bindings)
        taken = not (package or same) and (
            _binds(self._document, root) or scopes.references(self._document, [root])
        )
        hidden = any(scopes.is_hidden(self._document, root, use.offset) for use in self._uses(binding))
        return binding.local if taken or hidden or self._is_taken_from_here(binding.root) else wanted

    def _is_taken_from_here(self, local: str) -> bool:
        """Return whether another file gets at an imported name through this module: `cart.tax`."""
        own, relocation = name_of(module_of(self._path)), self._relocation
        if self._before.files_of(join(module_of(self._path), local)) is not None:
            return False  # What a package has as a module of its own follows the move.
        for path in {*relocation.holding(own)} & {*relocation.holding(local)} - {self._path}:
            document = relocation.code(path)
            bindings = self._editor.bindings(document)
            if any(each.name == local and each.module.rpartition(".")[2] == own for each in bindings):
                return True
            aliases = (
                each.local for each in bindings if (each.name or each.module).rpartition(".")[2] == own
            )
            holders = "|".join(map(re.escape, (own, *aliases)))
            if re.search(rf"""\b(?:{holders})(?:\.|,\s*["']){local}\b""", document.text):
                return True
        return False

    def _same_package(self, one: Binding, moving: Binding) -> bool:
        """Return whether an import takes from the package that the module of another import moves to."""
        there, old = (self._before.locate(self._path, each.module) for each in (one, moving))
        return bool(there and old and there[0] == folder_of(self._new(join(old[0], moving.name))))

    def _uses(self, binding: Binding) -> list[Reference]:
        return self._editor.uses(self._document, binding)

    def _follow_uses(self, binding: Binding, module: str, local: str, home: str | None) -> None:
        """Rewrite each dotted name that starts with a binding, up to the last module in it."""
        text, new = self._document.text, self._new(module)
        if new == module and not is_under(self._relocation.move.source, module):
            return
        for use in self._uses(binding):
            end, reached = use.offset + len(binding.local), module
            while (member := _MEMBER.match(text, end)) and member[0][0] == ".":
                if self._before.files_of(join(reached, member[1])) is None:
                    break
                end, reached = member.end(), join(reached, member[1])
            if any(self._hides(path, name_of(reached)) for path in self._package_files(reached, module)):
                end, reached = end - len(name_of(reached)) - 1, folder_of(reached)
            target = self._new(reached)
            if is_under(target, new):
                written = local + target.removeprefix(new).replace("/", ".")
            else:
                written = self._after.name_of(target, home)
                self._changes.add(Binding(written, "", written), binding)
            if written != text[use.offset : end]:
                self._edits[use.offset] = Edit(use.offset, end, written)
        self._keep_root(binding, local)

    def _package_files(self, reached: str, start: str) -> list[str]:
        return [] if reached == start else self._before.files_of(folder_of(reached)) or []

    def _keep_root(self, binding: Binding, local: str) -> None:
        """Import the top package by itself, if only `import top.moved` bound it for its other uses."""
        if binding.root in (binding.local, local.partition(".")[0]):
            return
        staying = [
            each for each in self._editor.bindings(self._document) if each not in self._changes.removed
        ]
        uses = self._uses(replace(binding, local=binding.root))
        if any(use.offset not in self._edits for use in uses) and all(
            each.root != binding.root for each in staying
        ):
            self._changes.add(Binding(binding.root, "", binding.root), binding)

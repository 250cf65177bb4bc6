"""Following a Rust module to its new place: its `mod` statement, and the paths that lead through it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise

from truename import syntax
from truename.languages.rust.imports import Module, Rust
from truename.languages.semantics.moves import Doubt, Moves, Relocation
from truename.languages.semantics.scopes import parsed
from truename.syntax.trail import Trail, field
from truename.text.comma_list import line_start
from truename.text.document import Document
from truename.text.paths import folder_of, is_under, name_of
from truename.text.splice import Edit, splice

_PREFIX = re.compile(r"(?:\w+::)*\Z")
_ITEM_END = re.compile(r"\s*(?:,\s*|(?=[;}]))")
_MOD = re.compile(r"^(?:pub(?:\([^)]*\))? )?mod (\w+);[^\r\n]*(?:\r?\n|\Z)", re.MULTILINE)
_ABOVE_MOD = re.compile(r"(?:^(?:#\[|///).*\n)*\Z", re.MULTILINE)
_BEFORE_OWN_PATH = re.compile(r"(?:\binclude\w*!\s*\(|#\[path\s*=)\s*r?#*\"\Z")


def _module_path(path: str) -> str:
    """Return the folder in which the submodules of a file, or of a folder, lie."""
    return path.removesuffix(".rs").removesuffix("/mod")


class RustMoves(Moves):
    rewrites = True
    own_place = None

    def rewrite(self, relocation: Relocation) -> None:
        before, move = relocation.before, relocation.move
        assert isinstance(before, Rust)
        old_path, new_path = _module_path(move.source), _module_path(move.target)
        file = next((path for path in (f"{old_path}.rs", f"{old_path}/mod.rs") if path in move.files), "")
        old = before.module_of(file) if file else ()
        if len(old) < 2 or old_path == new_path or old[-1] != name_of(old_path):
            return
        parent = before.parent_in(folder_of(new_path)) if folder_of(new_path) != folder_of(old_path) else ""
        new = (*(before.module_of(parent) if parent else old[:-1]), name_of(new_path))
        if (not parent and folder_of(new_path) != folder_of(old_path)) or new[0] != old[0]:
            relocation.blockers.append(
                f"{folder_of(new_path)} holds no module of this crate; create its mod.rs first."
            )
            return
        if not syntax.is_identifier(relocation.code(file).kind, new[-1]):
            relocation.blockers.append(f"{new[-1]} cannot be the name of a module.")
            return
        edits: dict[str, list[Edit]] = defaultdict(list)
        _move_declaration(relocation, before.file_of(old[:-1]), parent, old, new, edits)
        for path in sorted({*relocation.holding(old[-1]), *relocation.involved}):
            paths = _Paths(relocation, before, relocation.code(path), old, new)
            edits[path] += (*paths.through_module(), *paths.out_of_module())
        relocation.texts |= {
            path: splice(relocation.code(path).text, made) for path, made in edits.items() if made
        }

    def companions(self, source: str, target: str, paths: Collection[str]) -> Iterator[tuple[str, str]]:
        """Yield the folder of a file's submodules, or the file of a folder's module."""
        old, new = _module_path(source), _module_path(target)
        if old != new and source == f"{old}.rs" and any(is_under(path, old) for path in paths):
            yield old, new
        elif old != new and source == old and f"{old}.rs" in paths:
            yield f"{old}.rs", f"{new}.rs"

    def is_relative_to_file(self, document: Document, offset: int) -> bool:
        return bool(_BEFORE_OWN_PATH.search(document.text, max(offset - 80, 0), offset))


def _move_declaration(
    relocation: Relocation,
    old_parent: str,
    parent: str,
    old: Module,
    new: Module,
    edits: dict[str, list[Edit]],
) -> None:
    """Rename the `mod` statement or, given a new parent, take it there with its attributes."""
    document = relocation.code(old_parent)
    found = next((each for each in _MOD.finditer(document.text) if each[1] == old[-1]), None)
    if found is None or not parent:
        declared = (each for each in syntax.imports(document) if each.declares and each.module == old[-1])
        edits[old_parent] += (Edit(each.offset, each.offset + len(old[-1]), new[-1]) for each in declared)
        return
    above = _ABOVE_MOD.search(document.text, 0, found.start())
    start = above.start() if above else found.start()
    edits[old_parent].append(Edit(start, found.end(), ""))
    host = relocation.code(parent)
    # A private module is seen by all below its parent, and those must still see it.
    mark = "pub(crate) " if found[0].startswith("mod") and old[: len(new) - 1] != new[:-1] else ""
    statement = found[0].rstrip().replace(f"mod {old[-1]};", f"{mark}mod {new[-1]};") + host.newline
    siblings = list(_MOD.finditer(host.text))
    earlier = [each.end() for each in siblings if each[1] < new[-1]]
    header = re.match(r"(?:(?://!|#!\[).*\n+)*", host.text)
    first = _ABOVE_MOD.search(host.text, 0, siblings[0].start()) if siblings else None
    at = earlier[-1] if earlier else first.start() if first else header.end() if header else 0
    gap = host.newline if not siblings and at < len(host.text) else ""
    lead = host.newline if at and host.text[at - 1] != "\n" else ""
    edits[parent].append(Edit(at, at, lead + document.text[start : found.start()] + statement + gap))


class _Paths:
    """The paths in one file that the move of a module changes."""

    def __init__(
        self, relocation: Relocation, resolver: Rust, document: Document, old: Module, new: Module
    ) -> None:
        self._relocation, self._resolver, self._document = relocation, resolver, document
        self._old, self._new = old, new
        self._source = parsed(document)
        self._trail = Trail(self._source.root)

    def through_module(self) -> Iterator[Edit]:
        """Yield the edits of the paths that name the module."""
        text, old, new = self._document.text, self._old, self._new
        unqualified, imported = [], False
        for found in re.finditer(rf"(?<![\w.]){old[-1]}\b", text):
            in_use = self._seek(found.start()) and self._trail.above({"use_declaration"}, 16) is not None
            continues = text.startswith("::", found.end())
            if self._trail.type(0) != "identifier" or not (in_use or continues):
                continue
            start, group, names = self._path_before(found.start())
            if self._resolver.follow(self._here(), [*group, *names, old[-1]]) != old:
                unqualified += [] if group or names else [Edit(*found.span(), new[-1])]
                continue
            alone = _ITEM_END.match(text, found.end()) if in_use else None
            imported |= bool(alone) or (in_use and text.startswith("::{self", found.end()))
            if alone and self._here() == new[:-1] != old[:-1]:
                # The `mod` statement now brings the name here.
                line = self._document.line_of(start)
                lines = (self._document.line_span(each)[0] for each in (line, line + 1))
                yield Edit(start, alone.end(), "") if group else Edit(next(lines), next(lines), "")
                continue
            written = new[-1:] if old[:-1] == new[:-1] else self._written(group, names)
            if not written:
                yield from self._out_of_its_braces(start, found)
            else:
                yield Edit(found.start() if old[:-1] == new[:-1] else start, found.end(), "::".join(written))
        if imported:
            yield from unqualified
        elif unqualified and re.search(r"::\*", text) and self._here()[0] == old[0]:
            # A glob import may have brought the module's name here.
            whole = "::".join(new[-1:] if old[:-1] == new[:-1] else ("crate", *new[1:]))
            doubted = ((edit.start, [Edit(edit.start, edit.end, whole)]) for edit in unqualified)
            self._relocation.doubts += (
                Doubt(self._document, at, old[-1], edits=edits) for at, edits in doubted
            )

    def _out_of_its_braces(self, start: int, name: re.Match[str]) -> Iterator[Edit]:
        """Yield the edits that give an item of a `use` a statement of its own, as it leaves that path."""
        text, nodes = self._document.text, self._trail.nodes
        statement = next(node for node in nodes if node.type == "use_declaration")
        item = [child for node, child in pairwise(nodes) if node.type == "use_list"][-1]
        indent = text[line_start(text, statement.start_byte) : statement.start_byte]
        is_marked = statement.prev_named_sibling and statement.prev_named_sibling.type == "attribute_item"
        if is_marked or indent.strip() or self._here()[0] != self._new[0]:
            self._relocation.doubts.append(Doubt(self._document, name.start(), name[0]))
            return
        after = _ITEM_END.match(text, item.end_byte)
        yield Edit(start, after.end() if after else item.end_byte, "")
        keyword = text[statement.start_byte : text.index("use", statement.start_byte)]
        path = "::".join(("crate", *self._new[1:])) + text[name.end() : item.end_byte]
        yield Edit(
            statement.end_byte, statement.end_byte, f"{self._document.newline}{indent}{keyword}use {path};"
        )

    def out_of_module(self) -> Iterator[Edit]:
        """Yield the edits of the `super` paths that leave the module, once it has another parent."""
        old, text = self._old, self._document.text
        if old[:-1] == self._new[:-1] or self._resolver.module_of(self._document.path)[: len(old)] != old:
            return
        for found in re.finditer(r"\bsuper(?:::super)*\b(?!::" + old[-1] + r"\b)", text):
            if not self._seek(found.start()):
                continue
            reached = self._resolver.follow(self._here(), found[0].split("::"))
            if reached[: len(old)] == old:
                continue
            visibility = text.endswith("pub(", 0, found.start())
            yield Edit(*found.span(), "crate" if visibility else "::".join(("crate", *reached[1:])))
            names = re.findall(
                r"\w+|\*", re.split(r"[;(\s](?<!, )", text[found.end() : found.end() + 200])[0]
            )
            outer = self._relocation.code(self._resolver.file_of(reached)).text if reached else ""
            private = any(
                name == "*" or re.search(rf"(?m)^(?!pub)\w[\w ]*[ :]{name}\b(?!::)", outer)
                for name in names[:1]
            )
            if private and self._new[: len(reached)] != reached:
                self._relocation.doubts.append(Doubt(self._document, found.start(), found[0]))

    def _seek(self, offset: int) -> bool:
        """Go to a word, and return whether it is code."""
        self._trail.seek(offset, offset + 1)
        dialect = self._source.dialect
        return self._trail.above(dialect.comments | dialect.strings, 2) is None

    def _here(self) -> Module:
        inline = (node for node in self._trail.nodes if node.type == "mod_item" and field(node, "body"))
        return (
            *self._resolver.module_of(self._document.path),
            *(self._source.field(each, "name") for each in inline),
        )

    def _path_before(self, offset: int) -> tuple[int, list[str], list[str]]:
        """Return where a word's path starts, the path of the braces around it, and its earlier names."""
        text = self._document.text
        prefix = _PREFIX.search(text, line_start(text, offset), offset)
        assert prefix
        lists = (
            node
            for node in self._trail.nodes
            if node.type == "scoped_use_list" and node.start_byte < prefix.start()
        )
        group = [name for node in lists for name in self._source.field(node, "path").split("::") if name]
        return prefix.start(), group, prefix[0].split("::")[:-1]

    def _written(self, group: list[str], names: list[str]) -> Module:
        """Return the module's new path as it is written here, or nothing if its braces lead elsewhere."""
        here, new = self._here(), self._new
        if group:
            base = self._resolver.follow(here, group)
            return new[len(base) :] if new[: len(base)] == base else ()
        if here[0] != new[0]:
            return (names[0], *new[1:])
        return new[len(here) :] if not names and new[: len(here)] == here else ("crate", *new[1:])

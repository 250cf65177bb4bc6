"""Moving Go's package-level declarations."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from truename import syntax
from truename.errors import InputError
from truename.languages.go.import_edits import assumed_name
from truename.languages.go.imports import Go
from truename.languages.go.moves import build_condition, may_import
from truename.languages.resolver import Resolver
from truename.languages.semantics.import_edits import ImportEdits
from truename.languages.semantics.import_statements import Binding
from truename.languages.semantics.scopes import parsed
from truename.languages.semantics.symbol_moves import SymbolMoves, Unit, unit_for
from truename.syntax.source import Source
from truename.syntax.trail import child, children, field
from truename.text.document import Document
from truename.text.paths import folder_of, name_of, nearest

if TYPE_CHECKING:
    from tree_sitter import Node

_GROUP = re.compile(r"^(?:const|var) \(.*?^\)", re.MULTILINE | re.DOTALL)
_PLAIN_SPECS = re.compile(r"(?:^\t\w+ += [^\n]*[^{(,`+\s]\r?\n)+", re.MULTILINE)
_SPECS = ("const_spec", "var_spec", "type_spec", "type_alias")


class GoSymbolMoves(SymbolMoves):
    supported = True
    packages = True
    initializer = re.compile(r"func init\(")
    registering_modules = re.compile(
        r"^image/(?:png|jpeg|gif)$|/x/image/\w+$|^expvar$|/pprof$|/pq$|/pgx/.*stdlib$|driver|sqlite|mssql"
    )

    def read(self, document: Document) -> Iterator[Unit]:
        source = parsed(document)
        for node in children(source.root):
            specs = children(child(node, "var_spec_list") or node, *_SPECS)
            if node.type == "method_declaration":
                receiver = field(child(field(node, "receiver"), "parameter_declaration"), "type")
                yield replace(unit_for(document, node, ()), owner=source[source.dialect.last_name(receiver)])
            elif node.type == "function_declaration":
                yield unit_for(document, node, _names(source, [node]))
            # The constants of a group that counts, or that repeats a value, cannot be parted.
            elif (
                len(specs) > 1
                and "iota" not in source[node]
                and all(each.type != "const_spec" or field(each, "value") for each in specs)
            ):
                yield from (_unit(document, source, each, [each]) for each in specs)
            elif specs:
                yield _unit(document, source, node, specs)

    def text_of(self, document: Document, unit: Unit, text: str) -> str:
        """Give a member of a group the group's keyword."""
        if not document.text[unit.start].isspace():
            return text
        keyword = re.findall(r"(?m)^(const|var|type) \(", document.text[: unit.start])[-1]
        text = text if "`" in text else textwrap.dedent(text.replace("\r\n", "\n"))
        return re.sub(r"(?m)^\t?(?!\s*//)(\w+) *", rf"{keyword} \1 ", text, count=1).replace(" ,", ",")

    def regrouped(self, document: Document, units: list[Unit]) -> list[Unit]:
        for node in children(parsed(document).root):
            members = [each for each in self.units(document) if node.start_byte < each.head < node.end_byte]
            if members and all(each in units for each in members):
                whole = unit_for(document, node, (name for each in members for name in each.names))
                units = [*(each for each in units if each not in members), whole]
        return units

    def tidied(self, before: Document, text: str) -> str:
        text = _GROUP.sub(
            lambda group: group[0] if group[0] in before.text else _PLAIN_SPECS.sub(_aligned, group[0]), text
        )
        return re.sub(r"(?m)^((?:const|var|type) \(\r?\n)(?:\r?\n)+", r"\1", text)

    def module_alias(self, name: str) -> str:
        return f"{name}pkg"

    def header(self, resolver: Resolver, path: str, like: Document) -> str:
        assert isinstance(resolver, Go)
        others = [
            each
            for each in resolver.files_in(folder_of(path))
            if each != path and not each.endswith("_test.go")
        ]
        found = (re.search(r"(?m)^package (\w+)", resolver.project.text(each)) for each in others)
        name = next((each[1] for each in found if each), assumed_name(name_of(folder_of(path))))
        if folder_of(path) == folder_of(like.path):
            name = syntax.package(like)
        elif syntax.package(like).endswith("_test") and path.endswith("_test.go"):
            name += "_test"
        if not syntax.is_identifier(like.kind, name):
            raise InputError(
                "bad_argument", f"{folder_of(path) or 'The root'} cannot name a package; give another path."
            )
        # The comments that are set apart above the package clause are a licence and build constraints.
        above = re.match(r"(?:(?://.*\n)+\r?\n)*", like.text)
        return f"{above[0] if above else ''}package {name}{like.newline}"

    def hazards(
        self, source: Document, units: Sequence[Unit], target: Document, paths: Collection[str]
    ) -> Iterator[str]:
        if build_condition(source.path, source.text) != build_condition(target.path, target.text):
            yield f"{source.path} and {target.path} are not part of the same builds."
        modules = {folder_of(path) for path in paths if name_of(path) == "go.mod"}
        if nearest(source.path, modules) != nearest(target.path, modules):
            yield f"{target.path} is in another module, whose requirements are not changed."
        if not may_import(source.path, folder_of(target.path)):
            yield f"{folder_of(target.path)} is internal to another part of the project."
        text = "".join(source.text[unit.start : unit.end] for unit in units)
        if re.search(r"\bC\.\w", text):
            yield f"The code uses cgo, whose preamble stays in {source.path}."
        if folder_of(source.path) != folder_of(target.path) and re.search(r"(?m)^func (?:init|main)\(", text):
            yield "init and main run with their package, so they would run at another time, or never."

    def specifier(self, resolver: Resolver, importer: str, target: str, like: tuple[Document, str]) -> str:
        assert isinstance(resolver, Go)
        if not (path := resolver.import_path(folder_of(target))):
            raise InputError("bad_argument", f"{target} lies in no Go module, so nothing could import it.")
        return path

    def is_own(self, resolver: Resolver, path: str, module: str) -> bool:
        return isinstance(resolver, Go) and resolver.has_package(module)

    def implied_imports(self, document: Document, units: Sequence[Unit]) -> Iterable[Binding]:
        embeds = any("//go:embed" in document.text[unit.start : unit.end] for unit in units)
        unnamed = (each for each in ImportEdits.of(document.kind).bindings(document) if not each.local)
        return [each for each in unnamed if embeds and each.module == "embed"]

    def dotted_name(self, resolver: Resolver, path: str) -> str:
        return resolver.import_path(folder_of(path)) if isinstance(resolver, Go) else ""

    def exported_name(self, name: str) -> str:
        bare = name.lstrip("_")
        return bare[:1].upper() + bare[1:]

    def forwarder(self, document: Document, unit: Unit, name: str, qualified: str) -> str | None:
        head = self.text_of(document, unit, document.text[unit.start : unit.end])
        keyword = re.findall(r"(?m)^(const|var|type|func)\b", head)[0]
        if keyword == "var" or re.search(rf"\b{name}\[", head):
            return None
        return f"{'var' if keyword == 'func' else keyword} {name} = {qualified}"


def _names(source: Source, specs: Sequence[Node]) -> list[str]:
    names = (source[each] for spec in specs for each in spec.children_by_field_name("name") if each.is_named)
    return [name for name in names if name not in ("_", "init")]


def _unit(document: Document, source: Source, node: Node, specs: Sequence[Node]) -> Unit:
    is_type = specs[0].type.startswith("type")
    return replace(unit_for(document, node, _names(source, specs)), is_type=is_type, is_variable=not is_type)


def _aligned(lines: re.Match[str]) -> str:
    """Return lines of the form `name = value` with their equals signs in one column, as gofmt has them."""
    width = max(map(len, re.findall(r"(?m)^\t\w+", lines[0])))
    return re.sub(r"(?m)^(\t\w+) +", lambda name: name[1].ljust(width + 1), lines[0])

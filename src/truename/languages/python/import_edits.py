"""Editing Python's imports, in the order and the layout that isort and ruff give them."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.languages.resolver import ProjectView
from truename.languages.semantics.import_edits import ImportChanges, ImportEdits
from truename.languages.semantics.import_statements import Binding, Run, Statement, Style, runs_of
from truename.languages.semantics.scopes import TOP_LEVEL, Scopes, parsed
from truename.syntax.source import Source
from truename.syntax.trail import Trail, child, children, field
from truename.text.document import Document
from truename.text.paths import folders_above, join, name_of
from truename.text.splice import Edit, splice

if TYPE_CHECKING:
    from tree_sitter import Node

_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
_CONFIGS = ("ruff.toml", ".ruff.toml", "pyproject.toml", ".isort.cfg", "setup.cfg", "tox.ini", ".flake8")
_WIDTH = re.compile(r"^(?:max[-_])?line[-_]length\s*=\s*(\d+)", re.MULTILINE)
_ONE_A_LINE = re.compile(r"^force[-_]single[-_]line\s*=\s*[tT]rue|reorder[-_]python[-_]imports", re.MULTILINE)
_NOT_BY_CASE = re.compile(r"^order[-_]by[-_]type\s*=\s*[fF]alse", re.MULTILINE)
_SINGLE = "single"
# The form of `from module import name as name`, which marks a re-export.
REPEATED = "repeated"


def _by_module(binding: Binding) -> tuple[int, str]:
    name = binding.module.lstrip(".")
    return len(name) - len(binding.module), name.lower()


def _by_case(name: str) -> tuple[int, str]:
    """Sort constants first, then classes, then the rest."""
    return 0 if name.isupper() and len(name) > 1 else 1 if name[:1].isupper() else 2, name.lower()


class PythonImportEdits(ImportEdits):
    statement_orders = (
        lambda binding: (bool(binding.name), _by_module(binding), _by_case(binding.name)),
        lambda binding: (bool(binding.name), _by_module(binding), binding.name.lower()),
        lambda binding: (bool(binding.name), _by_module(binding)),
        _by_module,
    )
    name_orders = (_by_case, str.lower, str)

    def read(self, document: Document) -> list[Statement]:
        source = parsed(document)
        trail = Trail(source.root)
        found: list[Statement] = []
        for keyword in re.finditer(r"\bimport\b", document.text):
            if trail.seek(*keyword.span()).type == "import" and trail.type(1) in _IMPORTS:
                guarded = trail.type(4) == "module" and _guards_types(source, trail[3], trail[2])
                block = TOP_LEVEL if trail.type(2) == "module" else trail[2].start_byte
                found += _statement(source, trail[1], block, guarded)
        return found

    def style(
        self, document: Document, project: ProjectView | None = None, like: Document | None = None
    ) -> Style:
        paths = [join(folder, name) for folder in folders_above(document.path) for name in _CONFIGS]
        configs = (
            "\n".join(project.text(path) for path in (*paths, ".pre-commit-config.yaml")) if project else ""
        )
        width = _WIDTH.search(configs)
        shown = next((each for each in (document, like) if each and self.statements(each)), document)
        listing = [each.bindings for each in self.statements(shown) if each.bindings[0].name]
        modules = [bindings[0].module for bindings in listing if not bindings[0].nested]
        repeats = len(set(modules)) < len(modules) and all(len(bindings) == 1 for bindings in listing)
        return Style(
            newline=document.newline,
            width=int(width[1]) if width else 88,
            indent="\t" if "\n\t" in shown.text else "    ",
            skipped_orders=int(bool(_NOT_BY_CASE.search(configs))),
            form=_SINGLE if repeats or _ONE_A_LINE.search(configs) else "",
        )

    def render(self, bindings: Sequence[Binding], style: Style, indent: str | None = None) -> str:
        first = bindings[0]
        if not first.name:
            return "import " + ", ".join(_aliased(each.module, each) for each in bindings)
        items = [_aliased(binding.name, binding) for binding in bindings]
        if indent is None or first.name == "*":
            return f"from {first.module} import {', '.join(items)}"
        lines = "".join(f"{indent}{style.indent}{item},{style.newline}" for item in items)
        return f"from {first.module} import ({style.newline}{lines}{indent})"

    def item(self, binding: Binding, others: Sequence[Binding]) -> str:
        return "" if binding.name in ("", "*") else _aliased(binding.name, binding)

    def joins(self, binding: Binding, others: Sequence[Binding], style: Style) -> bool:
        every = (binding, *others)
        # isort gives each `as` a statement of its own, unless the file shows otherwise.
        plain = [each.local == each.name and not each.form for each in every]
        mixed = all(plain) or (len(others) > 1 and not all(plain[1:]))
        return style.form != _SINGLE and mixed and all(self.item(each, others) for each in every)

    def section(self, binding: Binding, style: Style) -> int:
        top = binding.module.partition(".")[0]
        if top in ("", "__future__"):
            return 0 if top else 4
        return 1 if top in sys.stdlib_module_names else 3 if style.is_own(top) else 2

    def is_head(self, document: Document, run: Run) -> bool:
        definitions = children(
            parsed(document).root, "function_definition", "class_definition", "decorated_definition"
        )
        return super().is_head(document, run) and not (definitions and definitions[0].start_byte < run.start)

    def first_import(self, document: Document, text: str) -> Edit:
        newline, statements = document.newline, children(parsed(document).root)
        if statements and [each.type for each in statements[0].children] == ["string"]:
            line = document.line_of(statements.pop(0).end_byte - 1) + 1
        else:
            # Comments at the top are the file's, unless they lead straight to a definition.
            lines = range(1, document.line_count + 2)
            line = next(line for line in lines if not document.line_text(line).startswith("#"))
            if document.line_text(line).strip():
                line = next(at for at in lines if not re.match(r"#(!|.*coding[:=])", document.line_text(at)))
        start = document.line_span(line)[0]
        rest = document.text[start:].lstrip("\r\n")
        before = "" if not start else newline if document.text[start - 1] in "\r\n" else newline * 2
        defines = statements and statements[0].type.endswith("_definition")
        after = newline * (2 if defines else 1) if rest else ""
        return Edit(start, len(document.text) - len(rest), before + text + after)

    def emptied(self, document: Document, run: Run) -> Edit:
        source = parsed(document)
        trail = Trail(source.root)
        trail.seek(run.start + len(run.indent), run.start + len(run.indent) + 1)
        level = trail.above({"block"}, 3)
        alone = level is not None and all(
            run.start <= each.start_byte < run.end for each in children(trail[level])
        )
        holder = trail[(level or 0) + 1]
        if alone and _guards_types(source, holder, trail[level or 0]) and not field(holder, "alternative"):
            return replace(run, start=holder.start_byte, groups=[]).edit(document)
        if run.inline or alone:
            return Edit(run.start, run.end, "pass" if run.inline else f"{run.indent}pass{document.newline}")
        return run.edit(document)

    def is_passed_on(self, document: Document, binding: Binding) -> bool:
        in_package = name_of(document.path).startswith("__init__.") and binding.module.startswith(".")
        noted = "noqa" in document.line_text(document.line_of(binding.offset))
        return binding.form == REPEATED or noted or (in_package and "__all__" not in document.text)

    def rewrite(self, document: Document, changes: ImportChanges, style: Style) -> str:
        """Also keep `if TYPE_CHECKING:` and its own import in step with the imports under it."""
        bindings = self.bindings(document)
        plain = {
            (each.module, each.name, each.local)
            for each in bindings
            if not each.nested and not each.types_only
        }
        # An import in a function binds its name only there.
        at_top = [
            each for each, beside in changes.added if not (each.types_only or (beside and beside.nested))
        ]
        plain |= {(each.module, each.name, each.local) for each in at_top}
        plain -= {(each.module, each.name, each.local) for each in changes.removed}
        guarded = [each for each in bindings if each.types_only]
        now, homeless = ImportChanges(list(changes.removed)), []
        for binding, beside in changes.added:
            if not binding.types_only:
                now.add(binding, None if beside and beside.types_only else beside)
                same = (each for each in guarded if each == replace(binding, types_only=True))
                now.removed += () if beside and beside.nested else same
            elif (binding.module, binding.name, binding.local) in plain:
                continue
            elif guarded:
                now.add(binding, beside if beside and beside.types_only else guarded[0])
            else:
                homeless.append(binding)
        flagged = any(each.local == "TYPE_CHECKING" for each in bindings)
        arriving = [*bindings, *(each for each, _ in now.added)]
        typing = next(
            (
                each.local
                for each in arriving
                if (each.module, each.name, each.nested) == ("typing", "", False)
            ),
            "",
        )
        flag = f"{typing}.TYPE_CHECKING" if typing and not flagged else "TYPE_CHECKING"
        if homeless and not (flagged or typing):
            now.add(Binding("typing", "TYPE_CHECKING", "TYPE_CHECKING"))
        after = document.with_text(super().rewrite(document, now, style))
        if homeless:
            return self._with_guard(after, flag, homeless, style)
        if guarded and flagged and not Scopes.of(after.kind).references(after, ["TYPE_CHECKING"]):
            flags = [each for each in self.bindings(after) if each.local == "TYPE_CHECKING"]
            return super().rewrite(after, ImportChanges(flags), style)
        return after.text

    def _with_guard(self, document: Document, flag: str, bindings: list[Binding], style: Style) -> str:
        """Return the text with a new `if TYPE_CHECKING:` block that imports some bindings."""
        runs = list(runs_of(document, self.statements(document)))
        end = next(
            run.end
            for run in runs
            if any(b.local == flag.partition(".")[0] for e in run.entries for b in e.bindings)
        )
        first = self.render(bindings[:1], style)
        block = f"{style.newline}if {flag}:{style.newline}{style.indent}{first}{style.newline}"
        guarded = document.with_text(splice(document.text, [Edit(end, end, block)]))
        return self.rewrite(guarded, ImportChanges(added=[(each, None) for each in bindings[1:]]), style)


def _aliased(name: str, binding: Binding) -> str:
    plain = binding.local in ("", name) and binding.form != REPEATED
    return name if plain else f"{name} as {binding.local}"


def _guards_types(source: Source, statement: Node, block: Node) -> bool:
    """Return whether a block is the body of `if TYPE_CHECKING:`."""
    condition = source.field(statement, "condition")
    return condition.rpartition(".")[2] == "TYPE_CHECKING" and field(statement, "consequence") == block


def _statement(source: Source, node: Node, block: int, guarded: bool) -> Iterator[Statement]:
    origin = field(node, "module_name") or child(node, "__future__")
    listed = node.children_by_field_name("name")
    module, nested = "".join(source[origin].split()), block != TOP_LEVEL and not guarded
    bindings = []
    for item in listed:
        name, alias = "".join(source[field(item, "name") or item].split()), field(item, "alias")
        taken = (module, name) if origin else (name, "")
        form = REPEATED if source[alias] == name else ""
        offset = (alias or item).start_byte
        bindings.append(
            Binding(*taken, source[alias] or name, guarded, form=form, offset=offset, nested=nested)
        )
    if origin and not listed:
        bindings.append(Binding(module, "*", "", guarded, offset=origin.start_byte, nested=nested))
    if bindings:
        span = (origin or field(listed[0], "name") or listed[0]).byte_range
        items = tuple(item.byte_range for item in listed) if origin else ()
        yield Statement(node.start_byte, node.end_byte, span, tuple(bindings), items, block)

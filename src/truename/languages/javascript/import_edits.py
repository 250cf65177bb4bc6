"""Editing the imports of JavaScript and TypeScript, with the quotes, semicolons and layout of the file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from truename import syntax
from truename.languages.javascript.statements.imports import DYNAMIC, EQUALS, INLINE, REQUIRE, statement_at
from truename.languages.resolver import ProjectView
from truename.languages.semantics.import_edits import ImportChanges, ImportEdits
from truename.languages.semantics.import_statements import Binding, Run, Statement, Style, runs_of
from truename.languages.semantics.scopes import Reference, parsed
from truename.syntax.dialect import words
from truename.syntax.trail import Trail, children
from truename.text.document import Document
from truename.text.paths import folders_above, join
from truename.text.splice import Edit

_CONFIGS = words("""
    .prettierrc .prettierrc.json .prettierrc.yaml .prettierrc.yml .prettierrc.js .prettierrc.cjs
    .prettierrc.mjs prettier.config.js prettier.config.mjs biome.json package.json .editorconfig""")
_WIDTH = re.compile(r"(?:printWidth|lineWidth|max_line_length)[\"']?\s*[:=]\s*(\d+)")
_COMMONJS = re.compile(r"^\s*(?:module\.exports|exports\.[\w$]+)\b|\brequire\(", re.MULTILINE)
_MODULE = re.compile(r"^(?:import|export)\b(?!\()", re.MULTILINE)
_BUILT_IN = words("""
    assert buffer child_process crypto events fs http https module net os path process stream url util""")
# What holds for a whole file only if it stands before the code.
_PRAGMA = re.compile(
    r"""^(?:#!|///|["']use )|@ts-\w*check|eslint-disable\s"""
    r"""|@(?:jsx|flow|\w+-environment)|(?i:copyright|licen[sc]e)"""
)


def _by_depth(binding: Binding) -> tuple[int, str]:
    return -binding.module.count("../"), binding.module.lower()


class JavaScriptImportEdits(ImportEdits):
    statement_orders = (_by_depth, lambda binding: binding.module.lower())

    def read(self, document: Document) -> list[Statement]:
        source = parsed(document)
        trail = Trail(source.root)
        found: list[Statement] = []
        for offset in sorted({each.offset for each in syntax.imports(document)}):
            trail.seek(offset, offset + 1)
            found += statement_at(source, trail)
        return found

    def style(
        self, document: Document, project: ProjectView | None = None, like: Document | None = None
    ) -> Style:
        shown = [each for each in (document, like) if each]
        texts = [each.text[one.start : one.end] for each in shown for one in self.statements(each)]
        whole = "\n".join(each.text for each in shown)
        paths = [join(folder, name) for folder in folders_above(document.path) for name in sorted(_CONFIGS)]
        width = _WIDTH.search("\n".join(map(project.text, paths)) if project else "")
        # With no formatter's setting, a long line among the imports shows that they are not wrapped.
        longest = max((len(line) for text in texts for line in text.splitlines() if "," in line), default=0)
        quote = re.search(r"[\"']", texts[0] if texts else re.sub(r"//.*|/\*[\s\S]*?\*/", "", whole))
        braces = next(filter(None, (re.search(r"\{( ?)[^\r\n]", text) for text in texts)), None)
        broken = [text for text in texts if "\n" in text]
        indent = re.search(r"[{(]\r?\n([ \t]+)", "\n".join((*broken, whole)))
        ended = texts[0].endswith(";") if texts else bool(re.search(r";\r?$", whole, re.MULTILINE))
        telling = next(
            (each.text for each in shown if _MODULE.search(each.text) or _COMMONJS.search(each.text)), ""
        )
        runs = (run for each in shown for run in runs_of(each, self.statements(each)))
        return Style(
            newline=document.newline,
            width=int(width[1]) if width else 80 if longest <= 80 else 10_000,
            indent=indent[1] if indent else "  ",
            quote=quote[0] if quote else '"',
            terminator=";" if ended else "",
            padding=braces[1] if braces else " ",
            trailing_comma=not broken or bool(re.search(r",\s*\}", broken[0])),
            sections=any(len(run.groups) > 1 for run in runs),
            form=REQUIRE if telling and not _MODULE.search(telling) else "",
            inline_types=any(each.form == INLINE for each in self.bindings(document)),
        )

    def render(self, bindings: Sequence[Binding], style: Style, indent: str | None = None) -> str:
        if all(each.types_only for each in bindings):
            bindings = [replace(each, form=each.form.replace(INLINE, "")) for each in bindings]
        first = bindings[0]
        module = f"{style.quote}{first.module}{style.quote}"
        parts = [each.local for each in bindings if each.name == "default" and not self.item(each, bindings)]
        items = list(filter(None, (self.item(each, bindings) for each in bindings)))
        if indent is None or len(bindings) == 1:
            listed = f"{{{style.padding}{', '.join(items)}{style.padding}}}"
        else:
            lines = f",{style.newline}".join(f"{indent}{style.indent}{item}" for item in items)
            listed = f"{{{style.newline}{lines}{',' if style.trailing_comma else ''}{style.newline}{indent}}}"
        if first.form in (REQUIRE, DYNAMIC, EQUALS):
            keyword = "import" if first.form == EQUALS else "const"
            loaded = f"{'await import' if first.form == DYNAMIC else 'require'}({module})"
            bound = listed if items else first.local
            return (f"{keyword} {bound} = {loaded}" if bound else loaded) + style.terminator
        parts += (f"* as {each.local}" for each in bindings if not each.name and each.local)
        parts += ["*"] if first.name == "*" else [listed] if items else []
        keyword = ("export" if first.reexport else "import") + (" type" if _for_types(bindings) else "")
        statement = f"{keyword} {', '.join(parts)} from {module}" if parts else f"import {module}"
        return statement + first.attributes + style.terminator

    def item(self, binding: Binding, others: Sequence[Binding]) -> str:
        destructured = binding.form in (REQUIRE, DYNAMIC)
        if binding.name in ("", "*") or (
            binding.name == "default" and not binding.reexport and not destructured
        ):
            return ""
        mark = "type " if binding.types_only and not _for_types(others) else ""
        joint = ": " if destructured else " as "
        return mark + (
            binding.name if binding.local == binding.name else binding.name + joint + binding.local
        )

    def joins(self, binding: Binding, others: Sequence[Binding], style: Style) -> bool:
        every, first = (binding, *others), others[0]
        if any(each.name in ("", "*") for each in every) or binding.reexport != first.reexport:
            return False
        if binding.form.replace(INLINE, "") != first.form.replace(INLINE, ""):
            return False
        unlisted = sum(not self.item(each, others) for each in every)
        if _for_types(others):
            return binding.types_only and not unlisted
        return unlisted < 2 and (
            not binding.types_only or (style.inline_types and bool(self.item(binding, others)))
        )

    def section(self, binding: Binding, style: Style) -> int:
        module = binding.module
        if binding.reexport:
            return 4
        if module.startswith("node:") or module.partition("/")[0] in _BUILT_IN:
            return 0
        return 3 if module.startswith(".") else 2 if style.is_own(module) else 1

    def is_head(self, document: Document, run: Run) -> bool:
        """`require` is not hoisted, so it must come before the code. Re-exports may stand anywhere."""
        earlier = [node for node in children(parsed(document).root) if node.end_byte <= run.start]
        first = all(node.type in ("expression_statement", "hash_bang_line") for node in earlier)
        hoisted = any(not (each.reexport or each.form) for entry in run.entries for each in entry.bindings)
        return super().is_head(document, run) and (first or hoisted)

    def first_import(self, document: Document, text: str) -> Edit:
        start, newline = _end_of_header(document), document.newline
        rest = document.text[start:].lstrip("\r\n")
        return Edit(
            start,
            len(document.text) - len(rest),
            (newline if start else "") + text + (newline if rest else ""),
        )

    def uses(self, document: Document, binding: Binding) -> list[Reference]:
        """Under the classic transform, each JSX element uses `React`."""
        found = super().uses(document, binding)
        if binding.root == "React" and not binding.types_only and re.search(r"/>|</", document.text):
            elements = parsed(document).find(["jsx_element", "jsx_self_closing_element"])
            found += (Reference("", element.start_byte) for element in elements)
        return found

    def rewrite(self, document: Document, changes: ImportChanges, style: Style) -> str:
        """Write what is added at the top in the file's own module system."""

        def fitted(binding: Binding) -> Binding:
            if (
                binding.reexport
                or binding.form == EQUALS
                or (binding.form == REQUIRE) == (style.form == REQUIRE)
            ):
                return binding
            swapped = {"": "default", "default": ""}.get(binding.name, binding.name)
            # Unlike `require`, Node's `import` must be told that a file is JSON.
            if binding.module.endswith(".json") and document.path.endswith("js"):
                binding = replace(binding, attributes=f" with {{ type: {style.quote}json{style.quote} }}")
            return replace(binding, form=style.form, name=swapped if binding.local else "", types_only=False)

        def kept(binding: Binding, old: Binding) -> Binding:
            whole = (binding.form, binding.name, old.name) == (REQUIRE, "default", "")
            return replace(binding, name="") if whole else binding

        added = [(kept(binding, old) if old else fitted(binding), old) for binding, old in changes.added]
        return super().rewrite(document, ImportChanges(changes.removed, added), style)


def _end_of_header(document: Document) -> int:
    """Return where the directives, and the comments that are about the whole file, end."""
    source, end = parsed(document), 0
    for node in source.root.named_children:
        is_pragma = _PRAGMA.search(source[node])
        if not (node.is_extra or (is_pragma and is_pragma.start() == 0)):
            break
        following = document.line_of(node.end_byte - 1) + 1
        if is_pragma or not document.line_text(following).strip():
            end = document.line_span(following)[0]
    return end


def _for_types(bindings: Sequence[Binding]) -> bool:
    """Return whether the statement of some bindings is marked `type` as a whole."""
    return all(each.types_only for each in bindings) and any(each.form != INLINE for each in bindings)

"""Components of Vue, Svelte and Astro. Their scripts and template expressions are read as one module."""

from __future__ import annotations

import re

from truename.languages.javascript.readers.markup import Attribute, Markup, Tag, camel_case, closing_brace
from truename.syntax.host import Embedded, Host, Shorthand
from truename.text.document import Document

_WITH_JSX = "truename.languages.javascript.dialect:Tsx"
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/typescript", "ts")

_VUE_DIRECTIVE = re.compile(r"(?:v-([\w-]+):?|([:.@#]))(\[.*\]|[^.]*)")
_VUE_SHORTHANDS = {":": "bind", ".": "bind", "@": "on", "#": "slot"}
_VUE_LOOP = re.compile(r"\s*(\(.*\)|[\w$]+|.*?)\s+(in|of)\s", re.DOTALL)
_VUE_STYLE_BINDING = re.compile(r"""v-bind\(\s*(?:"([^"]*)"|'([^']*)'|([^)]*))""")

_SVELTE_BLOCK = re.compile(r"\s*(?:[#:@](\w+)(?:\s+if\b)?|/\w+\s*$)")
_SVELTE_CLAUSE = re.compile(r"\s(as(?!\s+const\b)|then|catch)\s")
_SVELTE_KEY = re.compile(r"\s\(")
_SVELTE_STORE = re.compile(r"(?<![\w$.])\$(?=[a-zA-Z_])([\w$]+)")
_SVELTE_RUNES = frozenset({"state", "derived", "effect", "props", "bindable", "inspect", "host"})
# Directives whose argument is a function, and those that have a shorthand with no value.
_SVELTE_CALLS = frozenset({"use", "transition", "in", "out", "animate"})
_SVELTE_SHORTHANDS = frozenset({"bind", "class", "style", "let"})

_BRACED_ATTRIBUTE = "KEY={VALUE}"
_FRONTMATTER = re.compile(r"\s*---(.*?)(?:^---|\Z)", re.DOTALL | re.MULTILINE)


class _Component(Markup):
    """What the three formats share."""

    def raw_element(self, tag: Tag, start: int, end: int) -> None:
        if tag.name != "script":
            return
        if tag.value("type") not in _SCRIPT_TYPES:
            self.found.prose.append((start, end))
        elif tag.value("lang") in ("", "js", "ts", "jsx", "tsx", "typescript", "javascript"):
            self.script(start, end)
        else:
            self.found.unread.append((start, end))
        if tag.value("lang") in ("jsx", "tsx"):
            self.found.dialect = _WITH_JSX
        for attribute in tag.attributes:
            if attribute.name in ("generic", "generics") and attribute.value:
                self.found.unread.append(attribute.value)
            elif attribute.name == "src" and attribute.value and tag.value("src").startswith((".", "@")):
                self.put(tag.start, ";import")
                self.keep(attribute.value[0] - 1, attribute.value[1] + 1)
                self.put(attribute.value[1] + 1, ";")

    def element(self, tag: Tag) -> None:
        if self.is_component(tag):
            self.put(tag.start, ";")
            self.keep(tag.name_start, tag.name_start + len(tag.name))
        for attribute in tag.attributes:
            self.attribute(tag, attribute)

    def is_component(self, tag: Tag) -> bool:
        return re.fullmatch(r"[A-Z][\w$]*|[\w$]+(\.[\w$]+)+", tag.name) is not None

    def attribute(self, tag: Tag, attribute: Attribute) -> None:
        """Read an attribute whose name and text are not code. On a component, it names a property."""
        if attribute.name and (self.is_component(tag) or "-" in tag.name):
            self.name(attribute.start, attribute.start + len(attribute.name))
        if attribute.value:
            self.content(*attribute.value)

    def name(self, start: int, end: int) -> None:
        """Record markup that names something."""
        if "-" not in self.text[start:end]:
            self.found.unread.append((start, end))


class _Vue(_Component):
    opener = "{{"

    def is_raw(self, tag: Tag) -> bool:
        return super().is_raw(tag) or (tag.name == "template" and tag.value("lang") not in ("", "html"))

    def raw_element(self, tag: Tag, start: int, end: int) -> None:
        super().raw_element(tag, start, end)
        if tag.name == "template":
            self.found.unread.append((start, end))
        elif tag.name == "script" and tag.value("lang") in ("", "js") and not tag.value("type"):
            # Babel reads JSX in a plain script.
            self.found.dialect = _WITH_JSX
        elif tag.name == "style":
            for bound in _VUE_STYLE_BINDING.finditer(self.text, start, end):
                self.expression(*bound.span(bound.lastindex or 0))

    def element(self, tag: Tag) -> None:
        super().element(tag)
        if "-" in tag.name:
            span, name = (tag.name_start, tag.name_start + len(tag.name)), camel_case(tag.name)
            self.found.respelled += ((span, name), (span, name[0].upper() + name[1:]))

    def name(self, start: int, end: int) -> None:
        super().name(start, end)
        if "-" in self.text[start:end]:
            self.found.respelled.append(((start, end), camel_case(self.text[start:end])))

    def interpolation(self, start: int, limit: int) -> int:
        end = self.text.find("}}", start, limit)
        if end >= 0:
            self.expression(start + 2, end)
        return end + 2 if end >= 0 else start + 2

    def attribute(self, tag: Tag, attribute: Attribute) -> None:
        directive = _VUE_DIRECTIVE.match(self.text, attribute.start, attribute.start + len(attribute.name))
        if directive is None:
            if attribute.name == "ref" and attribute.value:
                self.found.unread.append(attribute.value)
            else:
                super().attribute(tag, attribute)
            return
        kind, (start, end) = directive[1] or _VUE_SHORTHANDS[directive[2]], directive.span(3)
        if directive[1]:
            self.found.respelled.append(((attribute.start, directive.end(1)), camel_case(f"v-{kind}")))
        if directive[3].startswith("["):
            self.expression(start + 1, end - 1)
        elif self.is_component(tag) or "-" in tag.name or kind == "slot" or not attribute.value:
            self.name(start, end)
            self.found.listeners.update([start] if kind in ("on", "slot") else ())
        if kind == "bind" and not attribute.value and end == attribute.start + len(attribute.name):
            self.found.shorthands[start] = Shorthand((start, end), 'KEY="VALUE"')
        if attribute.value:
            self.expression(*attribute.value, brackets="{}" if kind == "on" else "[]")
            if kind == "for" and (loop := _VUE_LOOP.match(self.text, *attribute.value)):
                # As an arrow function, the loop binds its variables.
                self.put(loop.start(2), ", " if loop[1].startswith(("{", "[")) else "=>")


class _Braced(_Component):
    """A format whose expressions stand in single braces, in attributes as in text."""

    opener = "{"

    def interpolation(self, start: int, limit: int) -> int:
        end = closing_brace(self.text, start, limit)
        if end >= 0:
            self.braced(start + 1, end)
        return max(start, end) + 1

    def braced(self, start: int, end: int) -> None:
        self.expression(start, end)

    def attribute(self, tag: Tag, attribute: Attribute) -> None:
        inner = attribute.value and (attribute.value[0] + 1, attribute.value[1] - 1)
        if attribute.value and inner and not attribute.name and self.text[slice(*inner)].isidentifier():
            self.found.unread.append(inner)
            self.found.shorthands[inner[0]] = Shorthand(attribute.value, _BRACED_ATTRIBUTE)
        else:
            super().attribute(tag, attribute)


class _Svelte(_Braced):
    def braced(self, start: int, end: int) -> None:
        block = _SVELTE_BLOCK.match(self.text, start, end)
        if block is None:
            self.expression(start, end)
        elif block[1] == "snippet":
            self.keep(block.end(), end)
            self.put(block.end() - len(";function"), ";function")
            self.put(end, ";")
        elif self.text[block.end() : end].strip():
            self.expression(block.end(), end)
            clause = block[1] in ("each", "await") and _SVELTE_CLAUSE.search(self.text, block.end(), end)
            if clause:
                self.put(clause.start(1), ",".ljust(len(clause[1])))
                if key := _SVELTE_KEY.search(self.text, clause.end(), end):
                    self.put(key.start(), ",")

    def attribute(self, tag: Tag, attribute: Attribute) -> None:
        directive, colon, rest = attribute.name.partition(":")
        start = attribute.start + len(directive) + 1
        end = start + len(rest.partition("|")[0])
        if colon and directive == "on" and self.is_component(tag):
            self.found.listeners.add(start)
        if colon and directive in _SVELTE_CALLS:
            self.expression(start, end, brackets="  ")
        elif colon and directive in _SVELTE_SHORTHANDS and not attribute.value:
            self.found.unread.append((start, end))
            modifiers = self.text[end : attribute.start + len(attribute.name)]
            long_form = _BRACED_ATTRIBUTE.replace("=", f"{modifiers}=")
            self.found.shorthands[start] = Shorthand((start, end + len(modifiers)), long_form)
        super().attribute(tag, attribute)

    def finish(self) -> Embedded:
        """`$name` reads the store `name`, so the sign is blanked out where that is declared."""
        code = "".join(self.code)
        for store in _SVELTE_STORE.finditer(code):
            if store[1] not in _SVELTE_RUNES and re.search(rf"(?<![\w$.]){re.escape(store[1])}\b", code):
                self.put(store.start(), " ")
        return super().finish()


class Vue(Host):
    def in_markup(self, name: str) -> str:
        return re.sub(r"(?<=.)(?=[A-Z])", "-", name).lower()

    def read(self, document: Document) -> Embedded:
        return _Vue(document).read()


class Svelte(Host):
    def read(self, document: Document) -> Embedded:
        return _Svelte(document).read()


class Astro(Host):
    def read(self, document: Document) -> Embedded:
        markup = _Braced(document)
        markup.found.dialect = _WITH_JSX
        frontmatter = _FRONTMATTER.match(document.text)
        if frontmatter:
            markup.script(*frontmatter.span(1))
        return markup.read(frontmatter.end() if frontmatter else 0)

"""The tuples and dictionaries that Python functions return, and the ways in which callers read them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.languages.semantics.results import Reading, Results, Shape
from truename.syntax import Declaration, Site, readings
from truename.syntax.dialect import words
from truename.syntax.trail import children, field
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

_SCOPES = words("function_definition lambda class_definition")
_TUPLES = words("tuple expression_list")
_PATTERNS = words("pattern_list tuple_pattern list_pattern")
_WRAPPERS = words("parenthesized_expression await")
_COMPREHENSIONS = words("list_comprehension generator_expression")
_LOOPS = words("for_statement for_in_clause")
# Code that only asks whether there is a value.
_TESTS = words("if_statement elif_clause while_statement not_operator")
_GETTERS = words("get pop")
_NEED_A_LENGTH = words("len reversed")
_ADDERS = words("update setdefault")


class PythonResults(Results):
    def shapes(self, document: Document, declaration: Declaration) -> set[Shape]:
        trail = readings.trail_at(document, declaration.offset)
        level = int(trail.type(1) == "attribute")
        if trail.type(level + 1) == "assignment" and (value := field(trail[level + 1], "right")):
            # A checker knows the length of a variable's tuple.
            return {shape for shape in _Returns(document.text, value).of(value) if shape.kind == "mapping"}
        body = field(trail[1], "body") if trail.type(1) == "function_definition" else None
        return _Returns(document.text, body).shapes() if body and not body.has_error else set()

    def readings(self, document: Document, site: Site) -> list[Reading]:
        trail = readings.trail_at(document, site.offset)
        level = int(trail.type(1) == "attribute" and trail.fills(0, "attribute"))
        return list(_Reader(document.text).uses(trail[level + (site.role == "call")], site))


class _Returns:
    """Reads the shapes in the body of one function."""

    def __init__(self, text: str, body: Node) -> None:
        self._text = text
        self._nodes = list(_inside(body))
        self._may_end = all(last.type != "raise_statement" for last in children(body)[-1:])

    def shapes(self) -> set[Shape]:
        if yields := [node for node in self._nodes if node.type == "yield" and node.is_named]:
            given = (replace(shape, each=True) for node in yields for shape in self._given_by(node))
            return {Shape("generator"), *given}
        returns = [node for node in self._nodes if node.type == "return_statement"]
        if not returns:
            return {Shape("nothing")} if self._may_end else set()
        return {shape for node in returns for shape in self._given_by(node)}

    def _given_by(self, statement: Node) -> list[Shape]:
        values = children(statement)
        return self.of(values[0], follow=True) if values else [Shape("nothing")]

    def of(self, node: Node, *, follow: bool = False) -> list[Shape]:
        """Return the shapes of an expression. `follow`: a variable stands for what it is given."""
        parts, code = children(node), self._code(node)
        if node.type == "parenthesized_expression" and parts:
            return self.of(parts[0], follow=follow)
        if node.type == "conditional_expression":
            return [shape for part in parts[::2] for shape in self.of(part, follow=follow)]
        if node.type == "none":
            return [Shape("nothing")]
        if node.type in _TUPLES and all(part.type != "list_splat" for part in parts):
            return [Shape("tuple", tuple(map(self._code, parts)))]
        if node.type == "dictionary" or (
            node.type == "call" and self._code(field(node, "function")) == "dict"
        ):
            return [self._mapping(parts if node.type == "dictionary" else children(field(node, "arguments")))]
        if node.type in _COMPREHENSIONS:
            whole = [Shape("generator")] if node.type == "generator_expression" else []
            return [*whole, *(replace(shape, each=True) for shape in self.of(parts[0]))]
        held = self._held_by(code) if follow and node.type == "identifier" else []
        return held or [Shape("other", (code,))]

    def _mapping(self, entries: list[Node]) -> Shape:
        keys = [
            self._code(name) if (name := field(entry, "name")) else _string(self._text, field(entry, "key"))
            for entry in entries
        ]
        rest = (self._code(entry) for entry, key in zip(entries, keys, strict=True) if not key)
        return Shape("mapping", tuple(sorted(filter(None, keys))), frozenset(rest))

    def _held_by(self, variable: str) -> list[Shape]:
        """Return the shapes that a local variable is given or built up to. Empty if it shows none."""
        given: list[Shape] = []
        rows: list[Shape] = []
        keys: set[str] = set()
        rest: set[str] = set()
        for node in self._nodes:
            holder = node.parent if node.type == "identifier" and self._code(node) == variable else None
            if holder is None or (above := holder.parent) is None:
                continue
            method = self._code(field(holder, "attribute")) if above.type == "call" else ""
            if field(holder, "left") == node and holder.type.endswith("assignment"):
                value = field(holder, "right") if holder.type == "assignment" else holder
                given += self.of(value) if value else ()
            elif holder.type == "subscript" and above.type == "assignment" and field(above, "left") == holder:
                key = _string(self._text, field(holder, "subscript"))
                (keys if key else rest).add(key or self._code(holder))
            elif method == "append":
                rows += (s for row in children(field(above, "arguments")) for s in self.of(row))
            elif holder.type == "argument_list" or method in _ADDERS:
                rest.add(self._code(above))
        if keys or any(shape.kind == "mapping" and not shape.each for shape in given):
            for shape in given:
                (keys if shape.kind == "mapping" else rest).update(shape.items)
                rest |= shape.rest
            return [Shape("mapping", tuple(sorted(keys)), frozenset(rest))]
        if rows:
            return [replace(shape, each=True) for shape in rows]
        return given if all(shape.kind != "other" for shape in given) else []

    def _code(self, node: Node | None) -> str:
        return "".join(_text_of(self._text, node).split())


class _Reader:
    """Follows a result to its uses, through one variable and one loop."""

    def __init__(self, text: str) -> None:
        self._text = text

    def uses(self, value: Node, site: Site, *, each: bool = False, follow: bool = True) -> Iterator[Reading]:
        while value.parent and value.parent.type in _WRAPPERS:
            value = value.parent
        holder = value.parent
        if holder is None or holder.type == "expression_statement" or self._only_tests(holder):
            return
        is_loop = holder.type in _LOOPS and not each
        is_given = field(holder, "right") == value and (is_loop or holder.type == "assignment")
        target = field(holder, "left") if is_given else None
        if target and target.type in _PATTERNS:
            starred = len(children(target, "list_splat_pattern"))
            number = len(children(target)) - starred
            yield Reading("unpack", site, number, bool(starred), each=each or is_loop)
        elif target and target.type == "identifier" and (follow or is_loop):
            for read in self._reads_of(target, holder):
                variable = Site(_text_of(self._text, read), read.start_byte, "use")
                yield from self.uses(read, variable, each=each or is_loop, follow=False)
        elif reading := self._part_taken(value, holder, site):
            yield replace(reading, each=each)

    def _part_taken(self, value: Node, holder: Node, site: Site) -> Reading | None:
        """Return how an expression reads the value in it. None if it only stores something there."""
        above, selector = holder.parent, None
        if holder.type == "subscript" and field(holder, "value") == value:
            if above and above.type == "assignment" and field(above, "left") == holder:
                return None
            selector = field(holder, "subscript")
        elif _text_of(self._text, field(holder, "attribute")) in _GETTERS:
            selector = next(iter(children(field(above, "arguments"))), None)
        elif (
            holder.type == "argument_list"
            and _text_of(self._text, field(above, "function")) in _NEED_A_LENGTH
        ):
            return Reading("length", site)
        if key := _string(self._text, selector):
            return Reading("key", site, key=key)
        index = _text_of(self._text, selector)
        is_number = index.removeprefix("-").isdecimal()
        return Reading("index", site, int(index)) if is_number else Reading("whole", site)

    def _only_tests(self, holder: Node) -> bool:
        compares = holder.type == "comparison_operator"
        return holder.type in _TESTS or (compares and bool(children(holder, "none")))

    def _reads_of(self, variable: Node, giving: Node) -> Iterator[Node]:
        """Yield the reads of a variable that follow a statement, up to one that surely gives it anew."""
        name = _text_of(self._text, variable)
        is_loop = giving.type in _LOOPS
        scope = (giving.parent or giving) if giving.type == "for_in_clause" else giving
        while not is_loop and scope.parent and scope.type not in _SCOPES:
            scope = scope.parent
        end, block = scope.end_byte, giving.parent and giving.parent.parent
        for node in _inside(scope):
            holder = node.parent if node.type == "identifier" and _text_of(self._text, node) == name else None
            if (
                holder is None
                or node == variable
                or node in (field(holder, "attribute"), field(holder, "name"))
            ):
                continue
            if not (is_loop or giving.end_byte <= node.start_byte < end):
                continue
            if field(holder, "left") != node or holder.type not in ("assignment", *_LOOPS):
                yield node
            elif holder.parent and holder.parent.parent == block:
                end = holder.end_byte


def _inside(scope: Node) -> Iterator[Node]:
    """Yield the nodes of a scope in order, without those of the functions and classes in it."""
    pending = scope.children[::-1]
    while pending:
        yield (node := pending.pop())
        if node.type not in _SCOPES:
            pending += node.children[::-1]


def _text_of(text: str, node: Node | None) -> str:
    return text[node.start_byte : node.end_byte] if node else ""


def _string(text: str, node: Node | None) -> str:
    """Return the content of a plain string, or "" for any other node."""
    parts = children(node) if node and node.type == "string" else []
    return _text_of(text, parts[1]) if len(parts) == 3 and parts[1].type == "string_content" else ""

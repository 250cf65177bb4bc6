"""Reading lists of parameters and of arguments from a syntax tree, by tables of its node types."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.languages.facet import Facet
from truename.languages.semantics.parameters import (
    Argument,
    ArgumentList,
    Listing,
    Parameter,
    ParameterList,
    Span,
)
from truename.syntax import Declaration, Site, occurrences
from truename.syntax.dialect import words
from truename.syntax.host import aligned
from truename.syntax.loading import dialect_of
from truename.syntax.source import Source, parse
from truename.syntax.trail import Trail, children
from truename.text.document import Document
from truename.text.file_kind import FileKind

if TYPE_CHECKING:
    from tree_sitter import Node


_OPENING = re.compile(r"\s*(?:::\s*<[^(){};]*>|<[^(){};]*>|\[[^(){};]*\])?\s*\(")
_BRACKET_OR_LITERAL = re.compile(r"""[()]|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|//.*|/\*(?s:.*?)\*/""")


class ListReader(Facet):
    """The half of the facet `Signatures` that reads."""

    # Whether the tables below describe a language.
    supported = False
    # Whole files in which `§` stands for a list of parameters, and for one of arguments. `f` has them.
    parameters_sample = ""
    arguments_sample = ""
    # The grammar's node types.
    parameter_lists = words("")
    argument_lists = words("")
    # What may stand between a name and its list.
    type_lists = words("")
    # Nodes whose last child is the name that they call, and nodes that stand for their first child.
    paths = words("")
    wrappers = words("")
    calls = words("")
    # What may change something when it is evaluated, and code that is not evaluated where it stands.
    effects = words("")
    closures = words("")
    variables = words("identifier")
    # Callees that are known to change nothing.
    pure_calls = re.compile(r"(?!)")
    # The grammar leaves some calls unparsed, or misreads them, so any name before a bracket may be one.
    misses_calls = False

    def parameters(self, document: Document, declaration: Declaration) -> ParameterList | None:
        """Return the parameters of a declaration, or None if it has no list of them that can be read."""
        if not (self.supported and dialect_of(document.kind)):
            return None
        trail, source = occurrences.parsed_at(aligned(document), declaration.offset)
        return self._parameters(source, trail, declaration)

    def arguments(self, document: Document, site: Site) -> ArgumentList | None:
        """Return the arguments with which the name at a site is called, or None if it is no plain call."""
        if not (self.supported and dialect_of(document.kind)):
            return None
        trail, source = occurrences.parsed_at(aligned(document), site.offset)
        found = self._arguments(source, trail)
        if found is None and self.misses_calls:
            return self.arguments_in_text(document.kind, document.text, site)
        return found

    def arguments_in_text(self, kind: FileKind, text: str, site: Site) -> ArgumentList | None:
        """Return the arguments of a call that no grammar has seen, by parsing their text alone."""
        opening = _OPENING.match(text, site.offset + len(site.word))
        if not opening:
            return None
        depth = 1
        for token in _BRACKET_OR_LITERAL.finditer(text, opening.end()):
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if depth == 0:
                return self._parse_arguments(kind, text[opening.end() : token.start()], opening.end())
        return None

    def parse_parameters(self, kind: FileKind, text: str) -> tuple[Parameter, ...] | None:
        """Return the parameters that a user's text declares, or None if it does not parse as such."""
        sample, start = self._sample(kind, self.parameters_sample, text)
        trail, source = self._trail(sample, sample.text.rindex("f", 0, start))
        found = self._parameters(source, trail, None) if source and trail else None
        if found is None or source is None or source.root.has_error or not _fills(found, start, text):
            return None
        return tuple(replace(parameter, index=None) for parameter in found.parameters)

    def parse_argument(self, kind: FileKind, text: str) -> Argument | None:
        """Return the one plain argument that a user's text is, or None if it is anything else."""
        found = self._parse_arguments(kind, text, 0)
        if found is None or len(found.items) != 1 or found.shares_brackets or not _fills(found, 0, text):
            return None
        return None if found.arguments[0].keyword or found.arguments[0].spread else found.arguments[0]

    def _parameter(self, source: Source, nodes: list[Node]) -> Parameter | None:
        """Return the parameter that one item of a list declares, or None for a mere marker."""
        raise NotImplementedError

    def _argument(self, source: Source, node: Node, argument: Argument) -> Argument:
        """Return an argument with its keyword, its spread and its value told apart."""
        return argument

    def _with_receiver(self, source: Source, trail: Trail, found: ArgumentList) -> ArgumentList:
        """Return a call's arguments with how it gives the receiver. The trail ends at the callee's name."""
        return found

    def _has_effect(self, source: Source, node: Node) -> bool:
        """Return whether evaluating this node, apart from its children, may change something."""
        if node.type in self.calls:
            callee = source[node].partition("(")[0].strip()
            return not self.pure_calls.fullmatch(callee)
        return node.type in self.effects

    def _parameters(
        self, source: Source, trail: Trail, declaration: Declaration | None
    ) -> ParameterList | None:
        node = self._list_after(trail, self.parameter_lists)
        return self._parameter_list(source, node) if node else None

    def _parameter_list(self, source: Source, node: Node) -> ParameterList | None:
        if node.has_error:
            return None
        groups = split_at_commas(node)
        read = (self._parameter(source, nodes) for nodes in groups)
        return ParameterList(
            span=inside(node),
            items=tuple(map(span_of, groups)),
            parameters=tuple(replace(one, index=index) for index, one in enumerate(read) if one),
            has_body=self._has_body(node),
        )

    def _has_body(self, node: Node) -> bool:
        return node.parent is not None and node.parent.child_by_field_name("body") is not None

    def _arguments(self, source: Source, trail: Trail) -> ArgumentList | None:
        node = self._list_after(trail, self.argument_lists)
        found = self._argument_list(source, node) if node else None
        return found and self._with_receiver(source, trail, found)

    def _argument_list(self, source: Source, node: Node) -> ArgumentList | None:
        if node.has_error:
            return None
        groups = split_at_commas(node)
        arguments = tuple(self._read_argument(source, nodes[-1], span_of(nodes)) for nodes in groups)
        return ArgumentList(
            span=inside(node), items=tuple(one.span for one in arguments), arguments=arguments
        )

    def _read_argument(self, source: Source, node: Node, span: Span) -> Argument:
        evaluated = list(self._evaluated(node))
        has_effect = any(self._has_effect(source, one) for one in evaluated)
        variables = frozenset(source[one] for one in evaluated if one.type in self.variables)
        return self._argument(source, node, Argument(span, span, "", "", has_effect, variables))

    def _evaluated(self, node: Node) -> Iterator[Node]:
        """Yield the nodes of an expression that run where it stands. The names of members are left out."""
        pending = [node]
        while pending:
            if (one := pending.pop()).type not in self.closures:
                yield one
                parts = children(one)
                pending += parts[:-1] if one.type in self.paths and len(parts) > 1 else parts

    def _list_after(self, trail: Trail, types: frozenset[str]) -> Node | None:
        """Return the list of one of these types that follows the name at the trail's end."""
        for level in range(len(trail.nodes) - 1):
            node, parent = trail[level], trail[level + 1]
            following = node.next_sibling
            while following is not None and (following.is_extra or following.type in self.type_lists):
                following = following.next_sibling
            if following is not None and following.type in types:
                return following
            parts = children(parent)
            names_it = parent.type in self.paths and parts[-1:] == [node]
            if not (names_it or (parent.type in self.wrappers and parts[:1] == [node])):
                break
        return None

    def _parse_arguments(self, kind: FileKind, text: str, offset: int) -> ArgumentList | None:
        """Return the arguments that a text holds, with the positions that they have if it is at `offset`."""
        sample, start = self._sample(kind, self.arguments_sample, re.sub(r"\\(?=\r?\n)", " ", text))
        trail, source = self._trail(sample, sample.text.rindex("f", 0, start))
        found = self._arguments(source, trail) if source and trail else None
        if (
            found is None
            or source is None
            or source.root.has_error
            or found.span != (start, start + len(text))
        ):
            return None

        def moved(span: Span) -> Span:
            return span[0] + offset - start, span[1] + offset - start

        arguments = tuple(
            replace(one, span=moved(one.span), value=moved(one.value)) for one in found.arguments
        )
        return replace(
            found, span=moved(found.span), items=tuple(map(moved, found.items)), arguments=arguments
        )

    def _sample(self, kind: FileKind, sample: str, text: str) -> tuple[Document, int]:
        plain = FileKind(kind.language, kind.family, kind.dialect, "source")
        return Document("sample", sample.replace("§", text), plain), sample.find("§")

    def _trail(self, document: Document, offset: int) -> tuple[Trail | None, Source | None]:
        dialect = dialect_of(document.kind)
        if dialect is None or not self.supported:
            return None, None
        source = parse(document, dialect)
        trail = Trail(source.root)
        trail.seek(offset, offset + 1)
        return trail, source


def split_at_commas(node: Node) -> list[list[Node]]:
    """Return the children of a bracketed list, without comments, in one group for each item."""
    groups: list[list[Node]] = [[]]
    for part in node.children[1:-1]:
        if part.type == ",":
            groups.append([])
        elif not part.is_extra:
            groups[-1].append(part)
    return [group for group in groups if group]


def span_of(nodes: Sequence[Node]) -> Span:
    """Return the offsets from the start of the first node to the end of the last."""
    return nodes[0].start_byte, nodes[-1].end_byte


def inside(node: Node) -> Span:
    """Return the offsets between the brackets of a list."""
    return node.start_byte + 1, node.end_byte - 1


def _fills(found: ParameterList | ArgumentList, start: int, text: str) -> bool:
    """Return whether a list's items are all of a text, which so cannot close the list or end in a comment."""
    return bool(found.items) and found.span[1] == found.items[-1][1] == start + len(text)


def listing_of(node: Node) -> Listing:
    """Return the items of any bracketed list that commas separate."""
    return Listing(span=inside(node), items=tuple(map(span_of, split_at_commas(node))))

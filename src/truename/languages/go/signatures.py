"""Go's parameters and arguments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import TYPE_CHECKING

from truename.languages.semantics.list_reader import inside, span_of
from truename.languages.semantics.parameters import (
    Argument,
    ArgumentList,
    Item,
    Parameter,
    ParameterKind,
    ParameterList,
)
from truename.languages.semantics.signatures import Signatures
from truename.syntax import Declaration
from truename.syntax.dialect import words
from truename.syntax.trail import Trail, children, field
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source


class GoSignatures(Signatures):
    supported = True
    standard_modules = words(
        "bufio bytes context errors fmt io log math os regexp sort strconv strings sync time"
    )
    parameters_sample = "package p\nfunc f(§) {}\n"
    arguments_sample = "package p\nvar _ = f(§)\n"
    parameter_lists = words("parameter_list")
    argument_lists = words("argument_list")
    type_lists = words("type_arguments type_parameter_list")
    paths = words("selector_expression")
    wrappers = words("parenthesized_expression index_expression")
    calls = words("call_expression")
    closures = words("func_literal")
    pure_calls = re.compile(
        r"len|cap|make|new|string|bool|byte|rune|u?int\d*|float\d+|context\.(?:Background|TODO)"
        r"|fmt\.(?:Sprint\w*|Errorf)|errors\.New|(?:strings|strconv)\.\w+|(?:file)?path\.Join"
    )
    # `f[T](x)` reads as a conversion to a generic type.
    misses_calls = True

    def adapted(
        self, added: Parameter, document: Document, target: ParameterList, *, first: bool
    ) -> Parameter:
        """Return the parameter without its name if the others have none, as all or none must have one."""
        if target.parameters and not any(one.name for one in target.parameters):
            return replace(added, text=added.type, variables=())
        return added

    def items(self, document: Document, old: ParameterList, new: Sequence[Parameter]) -> list[Item]:
        """Return the entries. Names share a type as they did, and a new one joins a list that shares."""
        bare = {
            one.index
            for one in old.parameters
            if document.text[slice(*old.items[one.index or 0])] == one.name
        }
        items = []
        for one, following in zip_longest(new, new[1:]):
            alike = following is not None and following.type == one.type and bool(one.name)
            joins = bool(bare) and alike and None in (one.index, following.index)
            shares = alike and (one.index in bare or following.index in bare or joins)
            as_written = one.index is not None and shares == (one.index in bare)
            items.append(Item(one.index, None if as_written else one.name if shares else one.text))
        return items

    def _has_effect(self, source: Source, node: Node) -> bool:
        receives = node.type == "unary_expression" and source.field(node, "operator") == "<-"
        return receives or super()._has_effect(source, node)

    def _parameter_list(self, source: Source, node: Node) -> ParameterList | None:
        """Return the list with one item for each name: `a, b int` has the items `a` and `b int`."""
        if node.has_error:
            return None
        parameters: list[Parameter] = []
        items = []
        for group in children(node):
            rest = group.type == "variadic_parameter_declaration"
            type_ = ("..." if rest else "") + source.field(group, "type")
            names = [name for name in group.children_by_field_name("name") if name.is_named]
            for name in names or [group]:
                word = source[name] if names else ""
                last = not names or name == names[-1]
                items.append((name.start_byte, group.end_byte if last else name.end_byte))
                variables = (word,) if word not in ("", "_") else ()
                kind: ParameterKind = "rest" if rest else "positional"
                text = f"{word} {type_}".lstrip()
                parameters.append(
                    Parameter(word, kind, text, type_, "", rest, variables, index=len(parameters))
                )
        return ParameterList(
            span=inside(node), items=tuple(items), parameters=tuple(parameters), has_body=self._has_body(node)
        )

    def _argument(self, source: Source, node: Node, argument: Argument) -> Argument:
        if node.type == "variadic_argument":
            return replace(argument, spread="rest", value=span_of(children(node)))
        return argument

    def _with_receiver(self, source: Source, trail: Trail, found: ArgumentList) -> ArgumentList:
        """Return the call as a possible method expression, `Cart.Total(cart)` or `(*Cart).Total(cart)`."""
        owner = field(trail[1], "operand") if trail.type(1) == "selector_expression" else None
        while owner is not None and owner.type in (*self.wrappers, "unary_expression"):
            owner = children(owner)[0]
        name = source.dialect.last_name(owner)
        return replace(found, receiver="if_type", qualifier=name.start_byte) if name else found

    def takes_receiver_as_argument(self, declaration: Declaration, found: ParameterList) -> bool:
        return declaration.kind == "method"

"""Python's parameters and arguments."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from truename import syntax
from truename.languages.semantics.editing import node_types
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
from truename.syntax import CALLABLE_KINDS, Declaration, Site
from truename.syntax.dialect import words
from truename.syntax.trail import Trail, children, field
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source

_ORDER: tuple[ParameterKind, ...] = ("positional", "either", "rest", "keyword", "keywords")
_KINDS: dict[str, ParameterKind] = {"": "either", "*": "rest", "**": "keywords"}
_NAME = re.compile(r"(\**)\s*(\w+)")
_A_CLASS = re.compile(r"cls|type\(.*\)|.*\.__class__", re.DOTALL)
_INTROSPECTION = re.compile(r"\s*\.\s*(?:__(?:name|qualname|doc|module)__|cache_(?:clear|info))\b")

# RECEIVER stands for the name of a method's first parameter.
_CLASS_CALL = r"(?<![\w.])(RECEIVER)\("
_OWN_CLASS_CALL = r"(?<![\w.])(?:RECEIVER\.(__class__)|(type)\(RECEIVER\))\("
_RECEIVER = re.compile(r"[^(]*\(\s*(\w+)")
_SETS_ARGUMENTS = re.compile(r"\.__init__\(|\.args = ")
_NOT_VALUES = words("type comparison_operator class_pattern")
_TAKES_A_TYPE = re.compile(r"(?:.*\.)?(?:isinstance|issubclass|super|cast|TypeVar|raises|assert\w+|object)")


class PythonSignatures(Signatures):
    testing = words("not_operator assert_statement if_statement elif_clause")
    supported = True
    keyword_joint = "="
    classes_are_values = True
    allocator = "__new__"
    reconstructors = ("__reduce__", "__reduce_ex__", "__getnewargs__", "__getnewargs_ex__")
    standard_modules = frozenset(sys.stdlib_module_names)
    spreads_anywhere = True
    arguments_object = "locals"
    plain_decorators = re.compile(
        r"(static|class|abstract)method|overload|override|final|(lru_)?cache|(async)?contextmanager"
        r"|deprecated|no_type_check"
    )
    # Sphinx and Epydoc, then Google's style, then NumPy's.
    doc_entry = re.compile(
        r"[:@](?:param|arg|keyword|type)\s+(?:[^:\n]*\s)?\\?\*{0,2}(\w+)\s*:"
        r"|\*{0,2}(\w+)(?: \([^\n]*?\))?:(?=\s)|\*{0,2}(\w+) :"
    )
    parameters_sample = "def f(§): pass"
    arguments_sample = "f(§)"
    parameter_lists = words("parameters")
    argument_lists = words("argument_list generator_expression")
    type_lists = words("type_parameter")
    paths = words("attribute")
    wrappers = words("parenthesized_expression subscript")
    calls = words("call")
    effects = words("await yield named_expression")
    closures = words("lambda")
    pure_calls = re.compile(
        r"len|str|int|float|bool|repr|type|isinstance|abs|range|dict|object|(?:pathlib\.)?Path|Decimal"
        r"|os\.path\.(?:join|dirname|basename)|.*\.(?:lower|upper|strip|format|encode|decode|keys|values|items)"
        r"|.*\.(?:[lr]strip|r?split|splitlines|r?find|(?:starts|ends)with)"
    )

    def placed(self, parameters: Sequence[Parameter], added: Parameter) -> tuple[int, Parameter]:
        kinds = [one.kind for one in parameters]
        if added.kind == "either" and ("rest" in kinds or "keyword" in kinds):
            added = replace(added, kind="keyword")
        rank = _ORDER.index(added.kind)
        for index, other in enumerate(parameters):
            if added.has_position and other.has_position and other.optional and not added.optional:
                return index, replace(added, kind=other.kind)
            if _ORDER.index(other.kind) > rank:
                return index, added
        return len(parameters), added

    def problem(self, parameters: Sequence[Parameter]) -> str:
        for first, second in pairwise(parameters):
            if _ORDER.index(first.kind) > _ORDER.index(second.kind):
                return f"{second.name} cannot follow {first.name}, as calls give the two in different ways"
            if first.kind == second.kind and first.is_variadic:
                return f"{first.name} and {second.name} would both take the further arguments"
        return super().problem([one for one in parameters if one.has_position])

    def items(self, document: Document, old: ParameterList, new: Sequence[Parameter]) -> list[Item]:
        """Return the entries, with `/` and `*` where the kinds of the parameters call for them."""
        markers = {document.text[start:end]: index for index, (start, end) in enumerate(old.items)}
        items = super().items(document, old, new)
        kinds = [one.kind for one in new]
        if "keyword" in kinds and "rest" not in kinds:
            items.insert(kinds.index("keyword"), Item(markers.get("*"), "*"))
        leading = kinds.count("receiver") + kinds.count("positional")
        if "positional" in kinds or (leading and "/" in markers):
            items.insert(leading, Item(markers.get("/"), "/"))
        return items

    def is_neutral(self, document: Document, site: Site) -> bool:
        is_inspected = _INTROSPECTION.match(document.text, site.offset + len(site.word))
        return bool(is_inspected) or super().is_neutral(document, site)

    def keeps_arguments(self, document: Document, declaration: Declaration) -> bool:
        owner = declaration.parent
        if not (owner and declaration.name == "__init__"):
            return False
        is_an_exception = any(base.name.endswith(("Error", "Exception", "Warning")) for base in owner.bases)
        sets_them = _SETS_ARGUMENTS.search(document.text, declaration.signature[1], declaration.end)
        return is_an_exception and not sets_them and all(one.name != "__str__" for one in owner.children)

    def constructions(self, document: Document, kind: Declaration, *, own: bool) -> list[Site]:
        found = (one for method in kind.children if own for one in _own_class_calls(document, method))
        calls = (Site(one[one.lastindex or 0], one.start(one.lastindex or 0), "call") for one in found)
        return [site for site in calls if _is_code(document, site) and _class_at(document, site) is kind]

    def passes_class(self, document: Document, site: Site) -> bool:
        """Return whether a class is an argument or a value, and not a type, a base or a mere qualifier."""
        trail, source = self._trail(document, site.offset)
        assert trail and source
        level = 1 if trail.type(1) == "attribute" and trail.fills(0, "attribute") else 0
        if trail.type(level + 1) in ("attribute", "subscript") or trail.above(_NOT_VALUES, 12) is not None:
            return False
        holder = trail[
            trail.climb(level, {"tuple", "binary_operator", "argument_list", "keyword_argument"}) + 1
        ]
        # A class statement calls its metaclass.
        if holder.type == "class_definition" and trail.type(level + 1) == "keyword_argument":
            return True
        asks = holder.type == "call" and _TAKES_A_TYPE.fullmatch(source.field(holder, "function"))
        return not asks and holder.type not in ("class_definition", "except_clause", "as_pattern")

    def may_break(self, document: Document, offset: int) -> bool:
        return "string" not in node_types(document, offset)

    def _arguments(self, source: Source, trail: Trail) -> ArgumentList | None:
        """Return a call's arguments. Those of `type(self)(...)` are in its second pair of brackets."""
        if (
            source[trail[0]] == "type"
            and trail.type(2) == "call"
            and (listed := field(trail[2], "arguments"))
        ):
            return self._argument_list(source, listed)
        return super()._arguments(source, trail)

    def _parameters(
        self, source: Source, trail: Trail, declaration: Declaration | None
    ) -> ParameterList | None:
        found = super()._parameters(source, trail, declaration)
        if found is None:
            return None
        written = [source.text[start:end] for start, end in found.items]
        slash = written.index("/") if "/" in written else -1
        star = next((index for index, text in enumerate(written) if text.startswith("*")), len(written))
        parameters = []
        for one in found.parameters:
            index = one.index or 0
            kind = "positional" if index < slash else "keyword" if index > star else one.kind
            if index == 0 and declaration and _takes_receiver(declaration):
                kind = "receiver"
            parameters.append(one if one.is_variadic else replace(one, kind=kind))
        return replace(found, parameters=tuple(parameters))

    def _parameter(self, source: Source, nodes: list[Node]) -> Parameter | None:
        node = nodes[0]
        named = _NAME.match(source[node])
        if named is None:
            return None
        default, name = source.field(node, "value"), named[2]
        optional = bool(default or named[1])
        return Parameter(
            name, _KINDS[named[1]], source[node], source.field(node, "type"), default, optional, (name,)
        )

    def _argument_list(self, source: Source, node: Node) -> ArgumentList | None:
        if node.type != "generator_expression":
            return super()._argument_list(source, node)
        only = self._read_argument(source, node, span_of(children(node)))
        return ArgumentList(span=inside(node), items=(only.span,), arguments=(only,), shares_brackets=True)

    def _read_argument(self, source: Source, node: Node, span: tuple[int, int]) -> Argument:
        if node.type == "keyword_argument" and (value := field(node, "value")):
            argument = super()._read_argument(source, value, value.byte_range)
            return replace(argument, span=span, keyword=source.field(node, "name"))
        return super()._read_argument(source, node, span)

    def _argument(self, source: Source, node: Node, argument: Argument) -> Argument:
        if node.type == "list_splat":
            return replace(argument, spread="rest", value=span_of(children(node)))
        if node.type == "dictionary_splat":
            return replace(argument, spread="keywords", value=span_of(children(node)))
        return argument

    def _with_receiver(self, source: Source, trail: Trail, found: ArgumentList) -> ArgumentList:
        owner = field(trail[1], "object") if trail.type(1) == "attribute" else None
        if owner is None or _A_CLASS.fullmatch(source[owner]):
            return replace(found, receiver="argument")
        name = source.dialect.last_name(field(owner, "value") if owner.type == "subscript" else owner)
        if name is None or source[owner] == "self":
            return found
        return replace(found, receiver="if_type", qualifier=name.start_byte)

    def takes_receiver_as_argument(self, declaration: Declaration, found: ParameterList) -> bool:
        of_class = "classmethod" in declaration.decorators or declaration.name == "__init_subclass__"
        return not of_class and super().takes_receiver_as_argument(declaration, found)


def _own_class_calls(document: Document, method: Declaration) -> Iterable[re.Match[str]]:
    """Return what reads as a call, in a method, of the class on which that method runs."""
    receiver = _RECEIVER.match(document.text, *method.signature)
    if receiver is None or method.kind not in CALLABLE_KINDS or not _takes_receiver(method):
        return ()
    on_class = "classmethod" in method.decorators or method.name in ("__new__", "__init_subclass__")
    pattern = (_CLASS_CALL if on_class else _OWN_CLASS_CALL).replace("RECEIVER", receiver[1])
    return re.compile(pattern).finditer(document.text, method.signature[1], method.end)


def _is_code(document: Document, site: Site) -> bool:
    return node_types(document, site.offset)[:1] == ["identifier"]


def _class_at(document: Document, site: Site) -> Declaration | None:
    around = syntax.enclosing(document, site.offset)
    while around and around.kind != "class":
        around = around.parent
    return around


def _takes_receiver(declaration: Declaration) -> bool:
    return declaration.kind != "function" and "staticmethod" not in declaration.decorators

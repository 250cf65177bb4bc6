"""Where a Python value comes from."""

from __future__ import annotations

import ast
import re
from typing import TYPE_CHECKING

from truename.languages.python.dialect import matched_class
from truename.languages.python.readers import queries
from truename.languages.semantics.inference import (
    Argument,
    Choice,
    Derived,
    Inference,
    Inherited,
    Member,
    Name,
    Part,
    Receiver,
    Told,
    Tuple,
    Value,
)
from truename.syntax import CALLABLE_KINDS, Declaration, readings
from truename.syntax.dialect import words
from truename.syntax.trail import Trail, children, field

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.text.document import Document

# The parts of a shown type that do not say what class it is: type arguments, a protocol that `hasattr` has
# added, a signature, and what a test has ruled out, as in `Unknown & ~None`.
_ASIDE = re.compile(
    r"\[[^\[\]]*\]|(?: & ~?)?<[^<>]*>|(?<=\w)\([^()]*\)|\([^()]*->[^()]*\)| & (?:~|Always)\w+"
)
_UNKNOWN_PART = re.compile(r"(?:^|: |\| )\(?(?:Unknown|Any)\)?(?: \||$)|omitted \d+ union")
_STANDARD_FOLDER = re.compile(r"/stdlib/|/(?:lib(?:64)?/python3\.\d+t?|Lib)/(?!(?:site|dist)-packages/)")
# What stands before the name in `setattr(cart, "total", 0)` or `patch("a.total")`, and in `vars()["total"]`.
_IN_A_SETTER = re.compile(r"""(?:setattr_*|patch(?:\.object)?)\((?:[^,\n]+,)?\s*["'](?:[\w.]+\.)?\Z""")
_IN_A_NAMESPACE = re.compile(r"""(?:__dict__|(?:vars|globals)\(\w*\))\[["']\Z""")
# A method's first parameter after `self`, and the object on which its body looks that name up.
_FORWARDING = re.compile(r"\(self, (\w+)[^()]*\)[\s\S]*?\bgetattr\(([\w.]+), \1\b")
_SETTER_REACH = 120
_YIELD_FROM = re.compile(r"yield\s+from\b")
_ANNOTATED = re.compile(r"\w+: (?![\w.]*Any\b|object\b|Final =)")
_PLAIN_ANNOTATION = re.compile(r"\w+: (?:int|float|str|bytes|bool|list|dict|set|tuple)\b(?![^=\n]*Callable)")
_RESULT_TYPE = re.compile(r"\)\s*-> (?![\w.]*Any\b|object\b)")
_LITERALS = words("string concatenated_string integer float true false comparison_operator not_operator")
_LISTS = words("list tuple set expression_list")
_COMPREHENSIONS = words("list_comprehension set_comprehension generator_expression")
_PASSING = words("parenthesized_expression await return_statement yield")
_PATTERNS = words("pattern_list tuple_pattern list_pattern list_splat_pattern")
_PARAMETERS = words("parameters lambda_parameters default_parameter typed_parameter typed_default_parameter")
# Functions that give the elements of their first argument again, and those that give a copy of it.
_REPEATING = words("list tuple set frozenset sorted reversed iter")
_COPYING = words("copy.copy copy.deepcopy deepcopy")
_RECORD_MAKERS = words("namedtuple NamedTuple TypedDict")
_OPERATORS = {"|": "__or__", "&": "__and__", "^": "__xor__", "~": "__invert__"}
_SEQUENCE_TYPES = words("list List set Set frozenset Sequence Iterable Iterator Generator Collection")
_MAPPING_TYPES = words("dict Dict Mapping MutableMapping defaultdict OrderedDict")


class PythonInference(Inference):
    reads_values = True
    gradual = True
    copiers = re.compile(r"/(?:dataclasses|copy)\.pyi?:replace$|/attrs?/\w+\.pyi?:evolve$")
    record_types = re.compile(r"(?:^|: )(?:Namespace|Values)$")
    special_methods = {  # noqa: RUF012
        "result": "__call__",
        "item": "__getitem__",
        "element": "__iter__",
        "get": "__get__",
        "new": "__new__",
        "missing": "__getattr__",
    }
    member_pattern = r"def NAME\((?:\s*self|\s*cls)\b|\bself\.NAME\s*=[^=]|\n    NAME\s*[:=]"
    declares_its_members = True
    builtin_members = frozenset(
        name for kind in (str, bytes, int, float, list, dict, set) for name in dir(kind)
    )
    own_constructions = ("cls(", "__class__(", "type(self)(")
    copies_options = re.compile(r"\bsetattr\(\s*self, \w|\b(?:self\.__dict__|vars\(self\))\.update\(")
    sets_any_member = re.compile(
        r"""setattr_*\(\s*+([\w.]*+)(?!, ["']\w+["'],)|\bvars\(([\w.]*)\)(?:\.update|\[)"""
        r"|(?<![\w.])([\w.]*)\.__dict__(?:\.update|\[| \|?= )"
    )
    adders = words("append add insert appendleft")
    getters = words("pop popleft get setdefault")
    listers = words("values")
    pairers = words("items")
    reading_members = words(
        "clear copy count discard get index items keys pop popleft remove reverse sort values"
    )
    reading_functions = _REPEATING | words("all any bool dict enumerate len max min print repr str sum zip")
    reading_nodes = words("""
        for_statement for_in_clause subscript comparison_operator binary_operator not_operator if_statement
        elif_clause while_statement assert_statement list_splat dictionary_splat interpolation dotted_name""")
    assigning = words("assignment named_expression")
    choosing = words("""
        if_statement for_statement while_statement try_statement case_clause conditional_expression
        boolean_operator list_comprehension set_comprehension
        dictionary_comprehension generator_expression""")
    type_test = r"\b(?:isinstance|hasattr|getattr|callable|type)\(\s*NAME\b|\bmatch NAME\b|AttributeError"
    member_tests = (
        r"""\bhasattr\(\s*(?P<holder>[\w.]+),\s*["']NAME["']""",
        r"""\bgetattr\(\s*(?P<holder>[\w.]+),\s*["']NAME["'],""",
    )
    borrowing = re.compile(
        r"(?m)(?:(?P<borrower>[A-Z_]\w*+)\.\w++ = )?"
        r"(?P<lender>[A-Z_]\w*+)\.(?P<method>\w++)(?:\(self\b|\r?$)"
    )
    functions = words("function_definition lambda")
    returning = words("return_statement yield")

    def has_unknown_part(self, shown: str) -> bool:
        while (shorter := _ASIDE.sub("", shown)) != shown:
            shown = shorter
        union = shown.partition(" -> ")[0]
        return "|" in union and bool(_UNKNOWN_PART.search(union))

    def is_standard(self, path: str) -> bool:
        return bool(_STANDARD_FOLDER.search(path))

    def holds_plain_value(self, document: Document, declared: Declaration) -> bool:
        is_annotated = _PLAIN_ANNOTATION.match(document.text, declared.offset)
        return declared.kind == "field" and bool(is_annotated or _is_given_a_literal(document, declared))

    def states_type(self, document: Document, offset: int, declared: Declaration | None) -> bool:
        if declared and declared.kind in CALLABLE_KINDS:
            return bool(_RESULT_TYPE.search(document.text, *declared.signature))
        return bool(_ANNOTATED.match(document.text, offset))

    def is_generator(self, body: str) -> bool:
        return bool(re.search(r"\byield\b", body))

    def runs_on_its_class(self, method: Declaration) -> bool:
        return "classmethod" in method.decorators

    def may_write(self, text: str, word: str) -> bool:
        adding = "|".join(sorted((*self.adders, "extend")))
        return bool(
            re.search(
                rf"\.{word}(?:[\s)\]]*(?::[^=\n]+)?[|+]?=[^=]|, [\w., ]+ = |\.(?:{adding})\(|\[.*\] = )",
                text,
            )
        )

    def writes_by_name(self, text: str, word: str) -> bool:
        # A search that starts with the word is quick. The rest is tried only where a string ends in it.
        for found in re.finditer(rf"""{re.escape(word)}["'](\]\s*=[^=])?""", text):
            before = _IN_A_NAMESPACE if found[1] else _IN_A_SETTER
            if before.search(text, max(0, found.start() - _SETTER_REACH), found.start()):
                return True
        return False

    def forwarded_to(self, document: Document, method: Declaration) -> Value | None:
        found = _FORWARDING.search(document.text, method.offset, method.end)
        if found is None:
            return None
        nodes = readings.trail_at(document, found.start(2)).nodes
        return self.value(document.text, next((n for n in nodes if n.byte_range == found.span(2)), None))

    def value(self, text: str, node: Node | None) -> Value:
        if node is None:
            return "unknown"
        rows = queries.model_of(text, node) if node.type in ("attribute", "call") else None
        if rows is None:
            return self._as_written(text, node)
        model = self.value(text, rows[0])
        row = Derived("instance", model)
        return Inherited(
            model, "query", Derived("collection", row) if rows[1] else row, self._as_written(text, node)
        )

    def _as_written(self, text: str, node: Node) -> Value:
        kind, parts = node.type, children(node)
        if kind == "identifier":
            return Name(_text(text, node), node.start_byte)
        if kind == "attribute" and (name := field(node, "attribute")):
            holder = self.value(text, field(node, "object"))
            word = _text(text, name)
            if word == "__dict__":
                return Derived("mapping", "unknown")
            return Derived("type", holder) if word == "__class__" else Member(holder, word, name.start_byte)
        if kind == "call":
            return self._called(text, node)
        if kind == "subscript":
            source = self.value(text, parts[0])
            return source if parts[-1].type == "slice" else Derived("item", source)
        if kind == "yield" and parts and _YIELD_FROM.match(text, node.start_byte):
            return Derived("element", self.value(text, parts[0]))
        if kind in _PASSING:
            return Choice(tuple(self.value(text, part) for part in parts))
        if kind in ("conditional_expression", "boolean_operator"):
            return Choice((self.value(text, parts[0]), self.value(text, parts[-1])))
        if kind in ("named_expression", "assignment"):
            return self.value(text, parts[-1])
        if kind in ("tuple", "expression_list") and not any(part.type == "list_splat" for part in parts):
            return Tuple(tuple(self.value(text, part) for part in parts))
        if kind == "list_splat":
            return Derived("element", self.value(text, parts[0]))
        if kind in _LISTS or kind in _COMPREHENSIONS:
            held = parts[:1] if kind in _COMPREHENSIONS else parts
            return Derived("collection", Choice(tuple(self.value(text, part) for part in held)))
        if kind in ("dictionary", "dictionary_comprehension"):
            pairs = parts[:1] if kind == "dictionary_comprehension" else parts
            return Derived("mapping", Choice(tuple(self.value(text, field(pair, "value")) for pair in pairs)))
        if kind.endswith("ary_operator") and (method := _OPERATORS.get(_text(text, field(node, "operator")))):
            # A set, a flag or a query mostly gives one of its own kind.
            operand = self.value(text, parts[0])
            return Choice((operand, Derived("result", Member(operand, method, -1))))
        if kind == "binary_operator" and _text(text, field(node, "operator")) == "/":
            return Derived("result", Member(self.value(text, parts[0]), "__truediv__", -1))
        return Choice() if kind == "none" else "builtin" if kind in _LITERALS else "unknown"

    def _called(self, text: str, call: Node) -> Value:
        callee, arguments = field(call, "function"), field(call, "arguments")
        name = _text(text, callee)
        first = (
            next(iter(children(arguments)), None)
            if arguments and arguments.type == "argument_list"
            else arguments
        )
        if name == "super":
            return Derived("bases", Receiver(call.start_byte))
        if name.rpartition(".")[2] in _RECORD_MAKERS:
            return "record"
        if first is None and name in ("dict", "list", "set"):
            return Derived("mapping" if name == "dict" else "collection", Choice())
        if first is not None and (name in _REPEATING or name == "next"):
            element = Derived("element", self.value(text, first))
            defaults = (self.value(text, default) for default in children(arguments)[1:])
            return Choice((element, *defaults)) if name == "next" else Derived("collection", element)
        if name in ("enumerate", "zip") and arguments and arguments.type == "argument_list":
            given = (each for each in children(arguments) if each.type != "keyword_argument")
            elements: list[Value] = [Derived("element", self.value(text, each)) for each in given]
            return Derived("collection", Tuple(("builtin", *elements[:1]) if name != "zip" else (*elements,)))
        if name == "getattr" and len(listed := children(arguments)) > 1:
            word = _text(text, listed[1])[1:-1]
            if listed[1].type == "string" and word.isidentifier():
                member = Member(self.value(text, listed[0]), word, -1)
                return Choice((member, *(self.value(text, default) for default in listed[2:])))
        if first is not None and name == "type" and len(children(arguments)) == 1:
            return Derived("type", self.value(text, first))
        if name == "type" and len(children(arguments)) == 3:
            return Derived("subclass", Derived("element", self.value(text, children(arguments)[1])))
        return self.value(text, first) if name in _COPYING else Derived("result", self.value(text, callee))

    def holder(self, text: str, trail: Trail) -> Value | None:
        if trail.type(1) == "attribute" and trail.fills(0, "attribute"):
            return self.value(text, field(trail[1], "object"))
        kind = matched_class(trail)
        return Derived("instance", self.value(text, children(kind)[-1])) if kind else None

    def bound(self, text: str, trail: Trail, level: int) -> Value | None:
        parent, kind = trail[level + 1], trail.type(level + 1)
        if kind in _PARAMETERS and (kind.endswith("parameters") or trail[level] == parent.named_child(0)):
            return self._parameter(text, trail, level)
        if kind == "assignment" and trail.fills(level, "left"):
            declared = field(parent, "type")
            return self._of_type(text, declared) if declared else self.value(text, field(parent, "right"))
        if kind == "named_expression" and trail.fills(level, "name"):
            return self.value(text, field(parent, "value"))
        if kind in ("for_statement", "for_in_clause") and trail.fills(level, "left"):
            return Derived("element", self.value(text, field(parent, "right")))
        if kind == "as_pattern_target" and trail.type(level + 3) == "with_item":
            entered = self.value(text, trail[level + 2].named_child(0))
            return Derived("result", Member(entered, "__enter__", -1))
        if kind == "subscript" and trail.fills(level, "value") and trail.type(level + 2) == "assignment":
            stored = self.value(text, field(trail[level + 2], "right"))
            return Told(Derived("mapping", stored), "use") if trail.fills(level + 1, "left") else None
        if kind == "list_splat_pattern" and trail.type(level + 2) in _PARAMETERS:
            declared = field(trail[level + 2], "type")
            passed = Argument(_text(text, trail[level]), trail[level].start_byte)
            return Derived("collection", self._of_type(text, declared)) if declared else passed
        if kind in _PATTERNS:
            return self._unpacked(text, trail, level)
        if (
            kind == "attribute"
            and _text(text, parent).endswith(".__class__")
            and trail.fills(level, "object")
        ):
            is_set = trail.type(level + 2) == "assignment" and trail.fills(level + 1, "left")
            return Derived("instance", self.value(text, field(trail[level + 2], "right"))) if is_set else None
        if kind == "attribute" and trail.type(level + 2) == "call" and trail.fills(level, "object"):
            added = children(field(trail[level + 2], "arguments"))[-1:]
            method = _text(text, field(parent, "attribute"))
            if method in self.adders and added:
                return Told(Derived("collection", self.value(text, added[0])), "use")
            if method == "extend" and added:
                return Told(Derived("collection", Derived("element", self.value(text, added[0]))), "use")
            return None
        rebinds = kind in (
            "as_pattern_target",
            "dictionary_splat_pattern",
            "case_pattern",
            "splat_pattern",
        ) or (kind == "dotted_name" and trail.type(level + 2) in ("case_pattern", "keyword_pattern"))
        if kind == "augmented_assignment" and trail.fills(level, "left"):
            keeps_kinds = _text(text, field(parent, "operator")) in ("|=", "&=")
            return self.value(text, field(parent, "right")) if keeps_kinds else "unknown"
        return "unknown" if rebinds else None

    def declares(self, text: str, trail: Trail) -> bool:
        if trail.type(1) in ("attribute", "subscript"):
            return False
        function = next(node for node in reversed(trail.nodes) if node.type in self.functions)
        shared = re.compile(rf"\b(?:global|nonlocal) [\w, ]*\b{_text(text, trail[0])}\b")
        return not shared.search(text, function.start_byte, trail[0].start_byte)

    def declared_result(self, text: str, function: Node) -> Value | None:
        if declared := field(function, "return_type"):
            return self._of_type(text, declared)
        body = field(function, "body")
        return self.value(text, body) if function.type == "lambda" else None

    def _parameter(self, text: str, trail: Trail, level: int) -> Value:
        name, parent = trail[level], trail[level + 1]
        if declared := field(parent, "type"):
            return self._of_type(text, declared)
        if trail.above({"lambda_parameters"}, level + 2) is not None:
            return "unknown"
        passed = Argument(_text(text, name), name.start_byte)
        return Choice((passed, self.value(text, default))) if (default := field(parent, "value")) else passed

    def _unpacked(self, text: str, trail: Trail, level: int) -> Value:
        """Return the value of one name in `a, b = pair`, or in `for a, b in pairs`."""
        targets = children(trail[level + 1])
        if any(one.type == "list_splat_pattern" for one in (*targets, trail[level + 1])):
            return "unknown"
        whole = self.bound(text, trail, level + 1)
        return Part(whole, targets.index(trail[level])) if whole and trail[level] in targets else "unknown"

    def _of_type(self, text: str, node: Node) -> Value:
        """Return a value of the type that an annotation names."""
        parts, written = children(node), _text(text, node)
        if node.type in ("type", "binary_operator", "union_type", "type_parameter"):
            return Choice(tuple(self._of_type(text, part) for part in parts))
        if node.type in ("generic_type", "subscript") and len(parts) > 1:
            head = _text(text, parts[0]).rpartition(".")[2]
            inside = Choice(tuple(self._of_type(text, part) for part in parts[1:]))
            if head in ("Optional", "Union"):
                return inside
            if head in _SEQUENCE_TYPES:
                return Told(Derived("collection", inside), "annotation")
            given = children(parts[1]) if node.type == "generic_type" else parts[1:]
            if head in _MAPPING_TYPES and len(given) == 2:
                return Told(Derived("mapping", self._of_type(text, given[1])), "annotation")
            if head.lower() == "tuple" and len(given) == 2 and _text(text, given[1]) == "...":
                return Told(Derived("collection", self._of_type(text, given[0])), "annotation")
            return self._of_type(text, parts[0])
        if written.rpartition(".")[2] in ("Self", "Any", "object"):
            return Receiver(node.start_byte) if written.endswith("Self") else "unknown"
        if node.type == "string" and written[1:-1].isidentifier():
            return Derived("instance", Name(written[1:-1], node.start_byte + 1))
        return (
            Derived("instance", self.value(text, node))
            if node.type in ("identifier", "attribute", "none")
            else "unknown"
        )


def _text(text: str, node: Node | None) -> str:
    return text[node.start_byte : node.end_byte] if node else ""


def _is_given_a_literal(document: Document, field: Declaration) -> bool:
    """Return whether a field is declared as a string, or as a collection of constants."""
    try:
        value = ast.literal_eval(document.text[field.offset : field.end].partition("=")[2].strip())
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return False
    # An empty one may only hold the place of a function.
    return bool(value) and isinstance(value, str | tuple | list | dict | set)

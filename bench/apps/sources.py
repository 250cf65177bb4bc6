"""The declarations of an application, found without Truename, so that every version gets the same sample."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_rust
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser, Query, QueryCursor


@dataclass(frozen=True)
class Grammar:
    load: Callable[[], object]
    # Each capture is the name of a declaration, and is called after its kind.
    query: str
    # A required parameter, and a value for it.
    parameter: str
    value: str = "0"


_PYTHON = Grammar(
    tree_sitter_python.language,
    """
    (module [(function_definition name: (_) @function)
             (decorated_definition (function_definition name: (_) @function))
             (class_definition name: (_) @type)
             (decorated_definition (class_definition name: (_) @type))])
    (module (expression_statement (assignment left: (identifier) @constant)))
    (class_definition body: (block [(function_definition name: (_) @method)
                                    (decorated_definition (function_definition name: (_) @method))]))
    (class_definition body: (block (expression_statement (assignment left: (identifier) @field))))
    ((assignment left: (attribute object: (identifier) @_self attribute: (_) @field)) (#eq? @_self "self"))
    (parameters [(identifier) @parameter (typed_parameter . (identifier) @parameter)
                 (default_parameter name: (_) @parameter) (typed_default_parameter name: (_) @parameter)])
    """,
    "added: int",
)
_TYPESCRIPT_QUERY = """
    (function_declaration name: (_) @function)
    (export_statement (lexical_declaration
        (variable_declarator name: (identifier) @function value: (arrow_function))))
    (program (lexical_declaration (variable_declarator name: (identifier) @function value: (arrow_function))))
    [(class_declaration name: (_) @type) (interface_declaration name: (_) @type)
     (type_alias_declaration name: (_) @type)]
    [(method_definition name: (property_identifier) @method)
     (method_signature name: (property_identifier) @method)]
    [(public_field_definition name: (property_identifier) @field)
     (property_signature name: (property_identifier) @field)]
    [(required_parameter pattern: (identifier) @parameter)
     (optional_parameter pattern: (identifier) @parameter)]
"""
_JAVASCRIPT = Grammar(
    tree_sitter_javascript.language,
    """
    (function_declaration name: (_) @function)
    (export_statement (lexical_declaration
        (variable_declarator name: (identifier) @function value: (arrow_function))))
    (program (lexical_declaration (variable_declarator name: (identifier) @function value: (arrow_function))))
    (class_declaration name: (_) @type)
    (method_definition name: (property_identifier) @method)
    (field_definition property: (property_identifier) @field)
    (assignment_expression left: (member_expression object: (this) property: (property_identifier) @field))
    (formal_parameters [(identifier) @parameter (assignment_pattern left: (identifier) @parameter)])
    """,
    "added",
)
_GO = Grammar(
    tree_sitter_go.language,
    """
    (function_declaration name: (_) @function)
    [(method_declaration name: (_) @method) (method_elem name: (_) @method)]
    (type_spec name: (_) @type)
    (source_file (const_declaration (const_spec name: (identifier) @constant)))
    (field_declaration name: (_) @field)
    (_ parameters: (parameter_list (parameter_declaration name: (_) @parameter)))
    """,
    "added int",
)
_RUST = Grammar(
    tree_sitter_rust.language,
    """
    (source_file (function_item name: (_) @function))
    (declaration_list [(function_item name: (_) @method) (function_signature_item name: (_) @method)])
    [(struct_item name: (_) @type) (enum_item name: (_) @type) (const_item name: (_) @constant)]
    (field_declaration name: (_) @field)
    (parameter pattern: (identifier) @parameter)
    """,
    "added: i32",
)
_JAVA = Grammar(
    tree_sitter_java.language,
    """
    (method_declaration name: (_) @method)
    [(class_declaration name: (_) @type) (interface_declaration name: (_) @type)]
    (field_declaration declarator: (variable_declarator name: (_) @field))
    (formal_parameter name: (_) @parameter)
    """,
    "int added",
)
GRAMMARS = {
    ".py": _PYTHON,
    ".ts": Grammar(tree_sitter_typescript.language_typescript, _TYPESCRIPT_QUERY, "added: number"),
    ".tsx": Grammar(tree_sitter_typescript.language_tsx, _TYPESCRIPT_QUERY, "added: number"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), _JAVASCRIPT),
    ".go": _GO,
    ".rs": _RUST,
    ".java": _JAVA,
}
# Nobody would rename these: the language gives them their meaning.
_RESERVED = re.compile(r"__\w+__|_|self|cls|constructor")
# Tests are part of the judge, and generated or vendored code is not edited by hand.
_NOT_EDITED = re.compile(
    r"(^|/)(tests?|__tests__|fixtures|migrations|vendor|docs?)/|(^|/)(test_\w*|tests|conftest)\.py$"
    r"|[._](test|spec|d|min)\.\w+$|(^|/)(static|dist)/"
)


@dataclass(frozen=True)
class Declaration:
    kind: str
    name: str
    path: str
    line: int
    column: int
    # The byte offset of the end of the name.
    end: int
    # Where a new first parameter goes, after any receiver, and the text to put there. None for no function.
    new_parameter: tuple[int, str] | None

    @property
    def target(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"

    @property
    def grammar(self) -> Grammar:
        return GRAMMARS[PurePosixPath(self.path).suffix]


class Sources:
    def __init__(self, root: Path, paths: Iterable[str], under: tuple[str, ...]) -> None:
        code = {path: (root / path).read_bytes() for path in paths if PurePosixPath(path).suffix in GRAMMARS}
        self.files = [path for path in code if path.startswith(under) and not _NOT_EDITED.search(path)]
        self.declarations = [found for path in self.files for found in _declarations(path, code[path])]
        self._words = Counter(word for text in code.values() for word in re.findall(rb"\w+", text))

    def of_kind(self, *kinds: str) -> list[Declaration]:
        return [declaration for declaration in self.declarations if declaration.kind in kinds]

    def is_named_elsewhere(self, declaration: Declaration) -> bool:
        """Return whether source code, tests included, holds the name a second time."""
        return self._words[declaration.name.encode()] > 1


def _declarations(path: str, text: bytes) -> list[Declaration]:
    grammar = GRAMMARS[PurePosixPath(path).suffix]
    language = Language(grammar.load())
    captures = QueryCursor(Query(language, grammar.query)).captures(Parser(language).parse(text).root_node)
    found = set()
    for kind, nodes in captures.items():
        for node in nodes:
            name = text[node.start_byte : node.end_byte].decode()
            if not kind.startswith("_") and not _RESERVED.fullmatch(name):
                before = text[: node.start_byte].decode("utf-8-sig").split("\n")
                slot = _new_parameter(node, grammar) if kind in ("function", "method") else None
                found.add(
                    Declaration(kind, name, path, len(before), len(before[-1]) + 1, node.end_byte, slot)
                )
    return sorted(found, key=lambda declaration: (declaration.end, declaration.kind))


def _new_parameter(name: Node, grammar: Grammar) -> tuple[int, str] | None:
    function = name.parent and (name.parent.child_by_field_name("value") or name.parent)
    parameters = function and function.child_by_field_name("parameters")
    if parameters is None:
        return None
    first = next(iter(parameters.named_children), None)
    if first and (first.type == "self_parameter" or first.text in (b"self", b"cls")):
        return first.end_byte, f", {grammar.parameter}"
    return parameters.start_byte + 1, f"{grammar.parameter}, " if first else grammar.parameter

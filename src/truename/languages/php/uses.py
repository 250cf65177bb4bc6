"""How PHP code reaches a symbol without spelling its name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.syntax.dialect import words
from truename.text.document import Document


class PhpUses(Uses):
    plain_decorators = words(
        "Override Deprecated ReturnTypeWillChange AllowDynamicProperties SensitiveParameter"
    )
    # A string or a pair can be called like a function.
    lookup = re.compile(
        r"\b(?:call_user_func\w*|\w+_exists|is_callable|is_a|is_subclass_of|constant|Reflection\w+|array_\w+|u\w*sort"
        r"|\w+_callback|register_\w+|set_\w+_handler|add_action|add_filter|method|onlyMethods|shouldReceive)\b"
        r"|\[\s*(?:\$\w+|[\w\\]+::class|__CLASS__)\s*,"
    )
    computed_lookup = re.compile(r"(?P<holder>\$?\w+)(?:\??->|::)(?:\{|\$\w+\s*\()|(?<=->)\$\w")
    global_lookup = re.compile(
        r"\b(?:new |(?:function|class)_exists\(|call_user_func\w*\(|make\()[$(]|\$\w+(?:\(|::)"
    )
    libraries_call_any_method = True
    strings_are_callable = True
    templates_see_globals = True
    own_code = re.compile(r"<\?php\b")
    handed_scope = re.compile(r"\bget_defined_vars\(")
    inclusion = re.compile(r"(?<![\w$>])(?:include|require)(?:_once)?\b")
    concatenation = "."
    spreading_words = ("get_object_vars", "json_encode", "serialize")
    modules_are_values = False
    fields_are_keys = False

    def is_public(self, document: Document, declaration: Declaration) -> bool:
        head = document.text[declaration.signature[0] : declaration.offset]
        return super().is_public(document, declaration) and not re.search(r"\bprivate\b(?!\()", head)

    def other_spellings(self, declaration: Declaration) -> Iterator[str]:
        # Templates, forms and serialisers know an accessor by the name of its property.
        accessor = re.fullmatch(r"(?:get|set|is|has)([A-Z])(\w*)", declaration.name)
        if accessor and declaration.kind == "method":
            yield accessor[1].lower() + accessor[2]

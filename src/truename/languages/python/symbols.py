"""Python's symbols."""

from __future__ import annotations

from truename.languages.semantics.symbols import Symbols
from truename.syntax import Declaration


class PythonSymbols(Symbols):
    index_names = ("__init__",)
    stub_suffixes = (".pyi",)
    self_names = ("self", "cls")
    types_are_members = True
    common_type = "dict"
    record_makers = ("namedtuple(", "collections.namedtuple(", "NamedTuple(", "typing.NamedTuple(")

    def is_class_private(self, declaration: Declaration) -> bool:
        return declaration.name.startswith("__") and not declaration.name.endswith("__")

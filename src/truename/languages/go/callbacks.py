"""Go's adapters, which are function literals."""

from __future__ import annotations

from truename.languages.semantics.callbacks import Adapter, Callbacks
from truename.languages.semantics.parameters import Parameter
from truename.syntax.dialect import words
from truename.syntax.trail import Trail


class GoCallbacks(Callbacks):
    paths = words("selector_expression")
    holders = words("argument_list literal_element expression_list")
    argument_lists = words("argument_list")

    def argument(self, parameter: Parameter) -> str:
        return f"{parameter.name}..." if parameter.is_variadic else parameter.name

    def written(self, adapter: Adapter) -> str | None:
        results = adapter.document.text[adapter.list_end + 1 : adapter.declaration.signature[1]].strip()
        parameters = ", ".join(f"{one.name} {one.type}" for one in adapter.parameters)
        head = f"func({parameters}) {results}".rstrip()
        statement = f"return {adapter.call}" if results else adapter.call
        return f"{head} {{{adapter.margin}\t{statement}{adapter.margin}}}"

    def _is_handed_on(self, trail: Trail, level: int) -> bool:
        return trail.type(level + 1) != "expression_list" or trail.type(level + 2) == "return_statement"

"""The adapters of JavaScript and TypeScript, which are arrow functions."""

from __future__ import annotations

import re

from truename.languages.semantics.callbacks import Adapter, Callbacks
from truename.languages.semantics.parameters import Parameter
from truename.syntax.dialect import words

_THIS = re.compile(r"\bthis\b")


class JavaScriptCallbacks(Callbacks):
    paths = words("member_expression")
    holders = words("arguments array return_statement jsx_expression")
    pairs = words("pair")
    argument_lists = words("arguments")
    has_identity = True

    def argument(self, parameter: Parameter) -> str:
        return f"...{parameter.name}" if parameter.is_variadic else parameter.name

    def written(self, adapter: Adapter) -> str | None:
        declaration = adapter.declaration
        # Whoever calls a plain function chooses its `this`, which an arrow function does not hand on.
        if declaration.kind == "function" and _THIS.search(
            adapter.document.text, declaration.start, declaration.end
        ):
            return None
        items = (self._parameter(one, typed=not adapter.is_argument) for one in adapter.parameters)
        return f"({', '.join(items)}) => {adapter.call}"

    def _parameter(self, parameter: Parameter, *, typed: bool) -> str:
        if not (typed and parameter.type):
            return self.argument(parameter)
        mark = "?" if parameter.optional and not parameter.is_variadic else ""
        return f"{self.argument(parameter)}{mark}: {parameter.type}"

"""Rust's adapters, which are closures."""

from __future__ import annotations

from truename.languages.semantics.callbacks import Adapter, Callbacks
from truename.syntax.dialect import words


class RustCallbacks(Callbacks):
    paths = words("scoped_identifier")
    holders = words("arguments")
    pairs = words("field_initializer")
    argument_lists = words("arguments")

    def written(self, adapter: Adapter) -> str | None:
        return f"|{', '.join(one.name for one in adapter.parameters)}| {adapter.call}"
